//! Shrinks a conflict by deletion, until every rule in it is needed.

use std::collections::BTreeSet;

use super::judge::{Judge, Ruling};

/// What a question may cost whose answer is not needed for a minimal conflict.
const CONFLICTS_FOR_A_GUESS: u64 = 1000;

/// A conflict of few statements, and whether it is proved minimal. `everything` cannot hold.
pub(super) fn simplest<S: Ord + Copy>(
    judge: &mut Judge<'_>,
    everything: Vec<usize>,
    statement: impl Fn(usize) -> S,
) -> (Vec<usize>, bool) {
    let statements_of = |rules: &[usize]| rules.iter().map(|&rule| statement(rule)).collect::<BTreeSet<_>>();
    let first = match judge.rule_on(&everything, u64::MAX) {
        Ruling::Conflict(core) => core,
        Ruling::Hold | Ruling::Undecided => return (everything, false),
    };
    let mut best = match minimise(judge, first) {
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
        if let Ruling::Conflict(core) = judge.rule_on(&rounds, CONFLICTS_FOR_A_GUESS)
            && let Ok(other) = minimise(judge, core)
            && other.len() <= best.len() + best.len() / 2
        {
            best = other;
        }
    }
    (best, true)
}

/// If the run is stopped, the error has the smallest conflict so far.
fn minimise(judge: &mut Judge<'_>, mut doubtful: Vec<usize>) -> Result<Vec<usize>, Vec<usize>> {
    let mut needed = Vec::new();
    // How many to leave out at once. It grows while rules prove needless, as cores do not always help.
    let mut bite = 1;
    while !doubtful.is_empty() {
        bite = doubtful.len().min(bite);
        let rest = doubtful.len() - bite;
        match judge.rule_on(&[&needed[..], &doubtful[..rest]].concat(), u64::MAX) {
            Ruling::Conflict(mut core) => {
                core.sort_unstable();
                doubtful.retain(|rule| core.binary_search(rule).is_ok());
                bite *= 2;
            }
            Ruling::Hold if bite > 1 => bite /= 2,
            Ruling::Hold => needed.extend(doubtful.pop()),
            Ruling::Undecided => return Err([needed, doubtful].concat()),
        }
    }
    Ok(needed)
}
