//! Why a graph has no solution: a minimal conflict, and the fewest rules to drop.

mod mus;
mod oracle;
mod rules;
#[cfg(test)]
pub(crate) mod tests;

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use crate::base::Control;
use crate::base::diagnostic::Diag;
use crate::graph::{Graph, Origin};
use crate::solve::{EngineChoice, Request, Status, Wanted, solve};
use oracle::MusOracle;
use rules::OriginRules;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Diagnosis {
    Satisfiable,
    /// The run was stopped before it knew whether there is a solution.
    Unknown,
    Unsatisfiable(Mus, Repair),
}

/// Rules that cannot all hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mus {
    pub(crate) rules: Vec<Origin>,
    /// Whether it is proved that they can without any one of them.
    pub(crate) is_minimal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Repair {
    /// The fewest rules found without which there is a solution. `None` if the run was stopped too soon.
    pub(crate) rules: Option<Vec<Origin>>,
    /// Dropping fewer than this cannot do.
    pub(crate) bound: usize,
}

impl Repair {
    pub(crate) fn is_fewest(&self) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.len() == self.bound)
    }
}

/// `statement` tells the rounds of one statement from those of another. The search for a repair may spend
/// `repair_conflicts`. An error means that an engine contradicted the graph. Needs a deep stack.
pub(crate) fn explain<S: Ord + Copy>(
    graph: &Graph,
    statement: impl Fn(Origin) -> S,
    repair_conflicts: u64,
    control: &Control,
) -> Result<Diagnosis, Diag> {
    let mut rules = OriginRules::new(graph);
    let everything: Vec<_> = (0..rules.len()).collect();
    let wanted = Wanted { limit: Some(NonZeroU64::MIN), count_only: true };
    let request =
        Request { engine: EngineChoice::Auto, wanted, threads: None, seed: 0, control: control.clone() };
    // A weighted graph would go on to its optimum.
    let mut is_solved = false;
    let outcome = solve(rules.only(&everything), &request, &mut |_, _| {
        is_solved = true;
        ControlFlow::Break(())
    })?;
    match outcome.status {
        Status::Unsatisfiable if !is_solved => {}
        Status::Unknown if !is_solved => return Ok(Diagnosis::Unknown),
        _ => return Ok(Diagnosis::Satisfiable),
    }
    let origins = rules.origins.clone();
    let cite = |chosen: &[usize]| chosen.iter().map(|&rule| origins[rule]).collect();
    let Some(mut oracle) = MusOracle::new(rules, control) else {
        let conflict = Mus { rules: origins, is_minimal: false };
        return Ok(Diagnosis::Unsatisfiable(conflict, Repair { rules: None, bound: 1 }));
    };
    let (conflict, is_minimal) =
        mus::simplest(&mut oracle, everything, |rule| statement(origins[rule]), &control.params().lcg);
    let (dropped, bound) = oracle.fewest_to_drop(&conflict, repair_conflicts);
    let repair = Repair { rules: dropped.as_deref().map(cite), bound };
    Ok(Diagnosis::Unsatisfiable(Mus { rules: cite(&conflict), is_minimal }, repair))
}
