//! Shrinks a conflict to a minimal unsatisfiable subset (MUS) by deletion (Chinneck and Dravnieks 1991), and keeps only
//! the core of each refutation. Unlike there, it leaves out ever more rules at once while they prove needless.

use std::collections::BTreeSet;

use super::oracle::{MusOracle, OracleAnswer};
use crate::base::LcgParams;

/// A conflict of few statements, and whether it is proved minimal. `everything` cannot hold.
pub(super) fn simplest<S: Ord + Copy>(
    oracle: &mut MusOracle<'_>,
    everything: Vec<usize>,
    statement: impl Fn(usize) -> S,
    params: &LcgParams,
) -> (Vec<usize>, bool) {
    let statements_of = |rules: &[usize]| rules.iter().map(|&rule| statement(rule)).collect::<BTreeSet<_>>();
    let first = match oracle.ask(&everything, u64::MAX) {
        OracleAnswer::Conflict(core) => core,
        OracleAnswer::Hold | OracleAnswer::Undecided => return (everything, false),
    };
    let mut best = match minimise(oracle, first, u64::MAX) {
        Ok(minimal) => minimal,
        Err(so_far) => return (so_far, false),
    };
    for spared in statements_of(&best) {
        let mut others = statements_of(&best);
        if !others.remove(&spared) {
            continue;
        }
        let rounds: Vec<_> =
            everything.iter().copied().filter(|&it| others.contains(&statement(it))).collect();
        // More rounds of one statement read more easily than another statement, up to a point.
        if let OracleAnswer::Conflict(core) = oracle.ask(&rounds, params.mus_guess_conflicts)
            && let Ok(other) = minimise(oracle, core, u64::MAX)
            && other.len() <= best.len() + best.len() * params.mus_growth_percent / 100
        {
            best = other;
        }
    }
    (best, true)
}

/// If the run is stopped, or one question takes more than so many conflicts, the error has the smallest conflict so far.
pub(super) fn minimise(
    oracle: &mut MusOracle<'_>,
    mut doubtful: Vec<usize>,
    conflicts: u64,
) -> Result<Vec<usize>, Vec<usize>> {
    let mut needed = Vec::new();
    // How many to leave out at once. It grows while rules prove needless, as cores do not always help.
    let mut bite = 1;
    while !doubtful.is_empty() {
        bite = doubtful.len().min(bite);
        let rest = doubtful.len() - bite;
        match oracle.ask(&[&needed[..], &doubtful[..rest]].concat(), conflicts) {
            OracleAnswer::Conflict(mut core) => {
                core.sort_unstable();
                doubtful.retain(|rule| core.binary_search(rule).is_ok());
                bite *= 2;
            }
            OracleAnswer::Hold if bite > 1 => bite /= 2,
            OracleAnswer::Hold => needed.extend(doubtful.pop()),
            OracleAnswer::Undecided => return Err([needed, doubtful].concat()),
        }
    }
    Ok(needed)
}
