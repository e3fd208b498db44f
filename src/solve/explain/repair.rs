//! The fewest rules to drop. Disjoint conflicts give a bound and say where to look. The whole portfolio then looks
//! there, as local search mends a large roster far sooner than a core-guided search does.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use super::mus::minimise;
use super::oracle::{MusOracle, OracleAnswer};
use super::rules::OriginRules;
use crate::base::Control;
use crate::graph::Graph;
use crate::solve::{EngineChoice, Outcome, Request, Status, Wanted, solve};

/// Optimises on one thread, for about so much work, and shows `visit` each better solution.
pub(super) fn optimum(
    graph: &Graph,
    work: u64,
    control: &Control,
    mut visit: impl FnMut(&[i64]) -> ControlFlow<()>,
) -> Option<Outcome> {
    let (wanted, threads) = (Wanted::by_model(false), NonZeroUsize::new(1));
    let request = Request {
        engine: EngineChoice::Auto,
        wanted,
        threads,
        seed: 0,
        gap: None,
        control: control.part(work),
    };
    solve(graph, &request, &mut |_, found| visit(found.assignment)).ok()
}

struct RepairSearch<'a> {
    control: &'a Control,
    /// The fewest rules that a known assignment breaks, and that assignment.
    best: Option<(Vec<usize>, Vec<i64>)>,
    bound: usize,
}

impl RepairSearch<'_> {
    fn is_done(&self) -> bool {
        self.best.as_ref().is_some_and(|it| it.0.len() <= self.bound) || self.control.is_cancelled()
    }

    /// Gives the fewest so far.
    fn note(&mut self, rules: &OriginRules<'_>, assignment: &[i64]) -> usize {
        let broken = rules.broken_by(assignment);
        self.best.take_if(|best| broken.len() < best.0.len());
        self.best.get_or_insert_with(|| (broken, assignment.to_vec())).0.len()
    }

    fn learn_from(&mut self, oracle: &MusOracle<'_>) {
        if let Some((_, assignment)) = &oracle.closest {
            self.note(&oracle.rules, assignment);
        }
    }

    /// Lets only these rules break. Gives a bound on how many of them must.
    fn soften(&mut self, rules: &OriginRules<'_>, soft: &[usize], work: u64) -> Option<usize> {
        let graph = (!self.is_done()).then(|| rules.softened(soft))??;
        let outcome = optimum(&graph, work, self.control, |assignment| {
            if self.note(rules, assignment) <= self.bound {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        let bound =
            if outcome.status == Status::Optimal { outcome.score.objective[0] } else { outcome.bound? };
        bound.try_into().ok()
    }
}

/// The fewest rules found without which there is a solution, and a lower bound on their number. Unless it
/// `is_timed`, each step has a limited effort, as this is far harder than a conflict and should not keep the user from one.
pub(super) fn fewest_to_drop(
    mut oracle: MusOracle<'_>,
    conflict: &[usize],
    is_timed: bool,
    control: &Control,
) -> (Option<Vec<usize>>, usize) {
    let (params, mut search) = (&control.params().lcg, RepairSearch { control, best: None, bound: 1 });
    let (everything, mut suspects) = (Vec::from_iter(0..oracle.rules.len()), conflict.to_vec());
    loop {
        search.learn_from(&oracle);
        suspects.sort_unstable();
        let rest: Vec<_> =
            everything.iter().copied().filter(|it| suspects.binary_search(it).is_err()).collect();
        if search.is_done() || search.bound >= params.repair_most_conflicts {
            break;
        }
        let OracleAnswer::Conflict(core) = oracle.ask(&rest, params.mus_guess_conflicts) else { break };
        suspects
            .extend(minimise(&mut oracle, core, params.mus_guess_conflicts).unwrap_or_else(|so_far| so_far));
        search.bound += 1;
    }
    search.learn_from(&oracle);
    search.soften(&oracle.rules, &suspects, params.repair_work);
    let (rules, switched) = oracle.into_solver();
    if !search.is_done() {
        let conflicts = if is_timed && rules.is_weighted() { u64::MAX } else { params.repair_conflicts };
        let bound = switched.fewest_off(conflict, conflicts, |solution| search.note(&rules, solution));
        search.bound = search.bound.max(bound);
    }
    let bound = search.soften(&rules, &everything, if is_timed { u64::MAX } else { params.repair_work });
    (search.best.map(|it| it.0), search.bound.max(bound.unwrap_or(0)))
}
