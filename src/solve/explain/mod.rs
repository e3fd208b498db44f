//! Why a graph has no solution: a minimal conflict, and the fewest rules to drop.

mod mus;
mod oracle;
mod repair;
mod rules;
mod shortfall;
#[cfg(test)]
pub(crate) mod tests;

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use crate::base::Control;
use crate::base::diagnostic::Diag;
use crate::graph::{ExprId, Graph, Origin};
use crate::solve::{EngineChoice, Request, Status, Wanted, solve};
use oracle::MusOracle;
use rules::OriginRules;
pub(crate) use shortfall::Imbalance;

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
    pub(crate) imbalance: Option<Imbalance>,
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

/// `statement` tells the rounds of one statement from those of another. `is_plain` tells a comparison of whole
/// numbers from one in other units. The search for a repair goes on until it is stopped only if it `is_timed`.
/// An error means that an engine contradicted the graph. Needs a deep stack.
pub(crate) fn explain<S: Ord + Copy>(
    graph: &Graph,
    statement: impl Fn(Origin) -> S,
    is_plain: impl Fn(ExprId) -> bool,
    is_timed: bool,
    control: &Control,
) -> Result<Diagnosis, Diag> {
    let mut rules = OriginRules::new(graph);
    let everything: Vec<_> = (0..rules.len()).collect();
    let wanted = Wanted { limit: Some(NonZeroU64::MIN), count_only: true };
    let request = Request {
        engine: EngineChoice::Auto,
        wanted,
        threads: None,
        seed: 0,
        gap: None,
        control: control.clone(),
    };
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
    let (conflict, rest) = shrink(rules, statement, is_plain, control);
    let Some((oracle, rules)) = rest else {
        return Ok(Diagnosis::Unsatisfiable(conflict, Repair { rules: None, bound: 1 }));
    };
    let origins = oracle.rules.origins.clone();
    let (dropped, bound) = repair::fewest_to_drop(oracle, &rules, is_timed, control);
    let rules = dropped.map(|dropped| dropped.into_iter().map(|rule| origins[rule]).collect());
    Ok(Diagnosis::Unsatisfiable(conflict, Repair { rules, bound }))
}

/// The same first step, for a graph that is known to have no solution.
pub(crate) fn find_conflict<S: Ord + Copy>(
    graph: &Graph,
    statement: impl Fn(Origin) -> S,
    is_plain: impl Fn(ExprId) -> bool,
    control: &Control,
) -> Mus {
    shrink(OriginRules::new(graph), statement, is_plain, control).0
}

/// Unless the run is stopped too soon, it also gives the oracle, and the conflict as that knows it.
fn shrink<'a, S: Ord + Copy>(
    rules: OriginRules<'a>,
    statement: impl Fn(Origin) -> S,
    is_plain: impl Fn(ExprId) -> bool,
    control: &'a Control,
) -> (Mus, Option<(MusOracle<'a>, Vec<usize>)>) {
    let (origins, everything) = (rules.origins.clone(), Vec::from_iter(0..rules.len()));
    let Some(mut oracle) = MusOracle::new(rules, control) else {
        return (Mus { rules: origins, is_minimal: false, imbalance: None }, None);
    };
    let (conflict, is_minimal) =
        mus::simplest(&mut oracle, everything, |rule| statement(origins[rule]), &control.params().lcg);
    let mut statements = std::collections::BTreeMap::<_, Vec<_>>::new();
    conflict.iter().for_each(|&rule| statements.entry(statement(origins[rule])).or_default().push(rule));
    let imbalance =
        shortfall::find(&mut oracle.rules, &Vec::from_iter(statements.into_values()), is_plain, control);
    (
        Mus { rules: conflict.iter().map(|&rule| origins[rule]).collect(), is_minimal, imbalance },
        Some((oracle, conflict)),
    )
}
