//! A network after exact elimination: the buckets, and the parts that are left to search.

use std::ops::ControlFlow;

use fastrand::Rng;
use num_bigint::BigUint;

use super::buckets::{TieCount, count_extensions, for_each_extension};
use super::effort::{EFFORT_OF_A_UNIT, Effort};
use super::elimination::Elimination;
use super::min_fill::EliminationOrder;
use super::network::CostNetwork;
use super::subproblem::Subproblem;
use super::table::{Cost, FORBIDDEN, plus};
use crate::base::Method;
use crate::base::stack::with_stack;

pub(super) struct Reduced {
    /// By variable: the values of the whole network that are kept.
    kept: Vec<Vec<usize>>,
    elimination: Elimination,
    pub(super) parts: Vec<Subproblem>,
    pub(super) ceiling: Cost,
}

impl Reduced {
    /// If the run is cancelled the result is of no use.
    pub(super) fn new(mut network: CostNetwork, seed: u64, effort: &mut Effort<'_>) -> Self {
        let (mut random, ceiling) = (Rng::with_seed(seed), network.ceiling);
        let Some(kept) = network.prune() else {
            let elimination = Elimination::new(CostNetwork::default(), 0);
            return Self { kept: Vec::new(), elimination, parts: Vec::new(), ceiling: 0 };
        };
        let params = effort.control.params();
        let mut elimination = Elimination::new(network, params.wcsp.wcsp_room);
        if params.allows(Method::Elimination) {
            elimination.eliminate_low_degrees(effort.control);
        }
        let mut parts = Vec::new();
        for (variables, network) in elimination.components((ceiling - elimination.floor).max(0)) {
            let order = EliminationOrder::min_fill(&network, 0, &mut random, effort.control);
            parts.push(Subproblem::new(variables, network, order, random.fork()));
        }
        let mut reduced = Self { kept, elimination, parts, ceiling };
        reduced
            .eliminate_parts(|part| params.wcsp.wcsp_elimination_work * part.variables.len() as f64, effort);
        reduced
    }

    fn eliminate_parts(&mut self, most_work: impl Fn(&Subproblem) -> f64, effort: &mut Effort<'_>) {
        if !effort.control.params().allows(Method::Elimination) {
            return;
        }
        let elimination = &mut self.elimination;
        self.parts.retain(|part| {
            if part.order.work > most_work(part) || part.order.entries > elimination.room as f64 {
                return true;
            }
            for &variable in part.order.variables.iter().rev().take_while(|_| !effort.control.is_cancelled())
            {
                elimination.eliminate(part.variables[variable]);
            }
            false
        });
        let steps = std::mem::take(&mut elimination.steps);
        let is_solved = steps > 0 && self.parts.is_empty();
        effort.control.ledger().record(Method::Elimination, |totals| {
            totals.work += steps / EFFORT_OF_A_UNIT;
            totals.solutions += u64::from(is_solved && elimination.floor < self.ceiling);
            totals.bounds += u64::from(is_solved || (steps > 0 && elimination.floor > 0));
        });
    }

    pub(super) fn eliminated(&self) -> usize {
        self.elimination.buckets.len()
    }

    /// The entries that each part's search may make.
    pub(super) fn room_for_each_part(&self) -> usize {
        self.elimination.room / self.parts.len().max(1)
    }

    /// No solution costs less.
    pub(super) fn bound(&self) -> Cost {
        self.parts.iter().fold(self.elimination.floor, |total, part| plus(total, part.bound()))
    }

    /// Of the parts' best solutions together. It may reach the ceiling.
    pub(super) fn cost(&self) -> Cost {
        let cost = |part: &Subproblem| if part.best.is_some() { part.cost } else { FORBIDDEN };
        self.parts.iter().fold(self.elimination.floor, |total, part| plus(total, cost(part)))
    }

    pub(super) fn offer(&mut self, solution: &[usize]) {
        for part in &mut self.parts {
            let kept = part.variables.iter().map(|&it| self.kept[it].binary_search(&solution[it]).ok());
            kept.collect::<Option<_>>().into_iter().for_each(|assignment| part.offer(assignment));
        }
    }

    /// The parts' best solutions, extended. `cost` is below the ceiling.
    pub(super) fn best(&self) -> Vec<usize> {
        let (mut assignment, mut best) = (vec![0; self.kept.len()], Vec::new());
        for part in &self.parts {
            for (&variable, &value) in part.variables.iter().zip(part.best.iter().flatten()) {
                assignment[variable] = value;
            }
        }
        let Elimination { buckets, sizes, .. } = &self.elimination;
        let _ = for_each_extension(buckets, sizes, &mut assignment, 0, &mut |solution| {
            best = unpruned(&self.kept, solution);
            ControlFlow::Break(())
        });
        best
    }

    /// Visits the solutions that cost at most `slack` more than the optimum, which has been proved.
    pub(super) fn for_each_tie(
        &mut self,
        slack: Cost,
        effort: &mut Effort<'_>,
        visit: &mut dyn FnMut(Vec<usize>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { kept, elimination: Elimination { buckets, sizes, .. }, parts, .. } = self;
        combine(hardest_first(parts), &mut vec![0; kept.len()], slack, effort, &mut |assignment, slack| {
            for_each_extension(buckets, sizes, assignment, slack, &mut |solution| {
                visit(unpruned(kept, solution))
            })
        })
    }

    /// Counts them, and perhaps dearer ones: the greatest excess tells. After a `Break` the count is partial.
    pub(super) fn count_ties(&mut self, slack: Cost, effort: &mut Effort<'_>) -> (TieCount, ControlFlow<()>) {
        let most_work = effort.control.params().wcsp.wcsp_counting_work;
        self.eliminate_parts(|_| most_work, effort);
        let Self { kept, elimination: Elimination { buckets, sizes, .. }, parts, .. } = self;
        let (mut total, mut most, control) = (BigUint::ZERO, 0, effort.control);
        let flow = combine(
            hardest_first(parts),
            &mut vec![0; kept.len()],
            slack,
            effort,
            &mut |assignment, left| {
                if control.is_stopped() {
                    return ControlFlow::Break(());
                }
                let (count, excess) = count_extensions(buckets, sizes, assignment, left);
                total += count;
                most = most.max(slack - left + excess);
                ControlFlow::Continue(())
            },
        );
        ((total, most), flow)
    }
}

fn unpruned(kept: &[Vec<usize>], assignment: &[usize]) -> Vec<usize> {
    kept.iter().zip(assignment).map(|(kept, &value)| kept[value]).collect()
}

/// Visits each way to take a tie of every part within the slack, with the slack that is left. A part is
/// searched again for each tie of those before it.
fn combine(
    parts: &mut [Subproblem],
    assignment: &mut [usize],
    slack: Cost,
    effort: &mut Effort<'_>,
    visit: &mut dyn FnMut(&mut [usize], Cost) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let [first, rest @ ..] = parts else { return visit(assignment, slack) };
    let (variables, mut inner) = (first.variables.clone(), Effort::new(effort.control));
    let flow = first.for_each_tie(slack, effort, &mut |solution, excess| {
        variables.iter().zip(solution).for_each(|(&variable, &value)| assignment[variable] = value);
        with_stack(|| combine(rest, assignment, slack - excess, &mut inner, visit))
    });
    effort.nodes += inner.nodes;
    flow
}

/// The order in which `combine` repeats the least work.
fn hardest_first(parts: &mut [Subproblem]) -> &mut [Subproblem] {
    parts.sort_by_key(|part| std::cmp::Reverse(part.effort));
    parts
}
