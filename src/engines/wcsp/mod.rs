//! Weighted constraint satisfaction (WCSP): exact optimisation of graphs whose factors fit in tables.
//!
//! `tabulate` makes a cost function network. `reduced` eliminates what is cheap to, and leaves independent
//! parts. Each `subproblem` is searched in turns by `and_or` and by `soft`.

mod and_or;
mod buckets;
mod effort;
mod elimination;
pub(crate) mod marginals;
mod min_fill;
mod mini_buckets;
mod network;
mod pseudo_tree;
mod reduced;
mod soft;
mod subproblem;
mod table;
mod tabulate;
#[cfg(test)]
mod tests;
mod trws;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use crate::base::{EffortBudget, Interleaver, Method, Params};
use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::graph::{Graph, Valuation, WEIGHT_TIE};
use crate::presolve::Presolved;
use effort::Effort;
use reduced::Reduced;
use table::Cost;
use tabulate::{CostEncoding, Scale, tabulate};

/// Weights are scaled again if that tells them apart so many times more finely.
const WORTHWHILE_ZOOM: Cost = 1 << 10;
/// Costs are trusted to tell ties apart if a tie spans so many units.
const FINE_TIE: Cost = 64;

/// An *operation* is a node of either search. It takes no graph with `over` to list or count.
pub(crate) struct Wcsp<'a> {
    graph: Presolved<'a>,
    settings: &'a Settings,
    encoding: CostEncoding,
    reduced: Reduced,
    effort: Effort<'a>,
    /// In its turn, a search visits every part.
    searches: Interleaver<Method>,
    /// The cost of the last solution that was considered for a report, and the effort spent by then.
    considered: (Cost, u64),
    /// The loss of the best solution known. Costs may be rounded, so the graph is the judge.
    least_loss: Option<(i64, f64)>,
    valuation: Valuation,
    first_solution_operations: Option<u64>,
}

impl<'a> Wcsp<'a> {
    /// `None` if the graph does not suit it, or the run is cancelled.
    pub(crate) fn new(graph: impl Into<Presolved<'a>>, settings: &'a Settings) -> Option<Self> {
        let graph = Some(graph.into()).filter(|graph| graph.optimizes())?;
        let (network, encoding) = tabulate(&graph, f64::INFINITY, &settings.control)?;
        let mut effort = Effort::new(&settings.control);
        let reduced = Reduced::new(network, settings.seed, &mut effort);
        let (considered, valuation) = ((reduced.ceiling, 0), Valuation::new(&graph.exprs));
        Some(Self {
            graph,
            settings,
            encoding,
            reduced,
            effort,
            searches: searches(settings.control.params()),
            considered,
            least_loss: None,
            valuation,
            first_solution_operations: None,
        })
    }

    /// Whether a solution is better than all before it.
    fn improves(&mut self, solution: &[i64]) -> bool {
        let loss = loss(&self.graph, solution, &mut self.valuation);
        let improves = self.least_loss.is_none_or(|least| loss < least);
        self.least_loss = if improves { Some(loss) } else { self.least_loss };
        improves
    }

    /// A report takes time in the size of the graph, so one that can wait does until the search has spent as much.
    fn publish(&mut self, can_wait: bool, report: &mut dyn FnMut(Progress<'_>)) {
        let ((last, then), now) = (self.considered, self.effort.spent);
        if can_wait
            && now - then
                < self.settings.control.params().wcsp.wcsp_report_ratio * self.graph.exprs.len() as u64
        {
            return;
        }
        let cost = self.reduced.cost();
        self.considered = (cost.min(last), now);
        if cost < last {
            let solution = self.encoding.decode(self.reduced.best().into_iter());
            if self.improves(&solution) {
                self.first_solution_operations.get_or_insert(self.effort.nodes);
                report(Progress::Improved(&solution));
            }
        }
        if let (Scale::Exact { offset }, [objective]) = (self.encoding.scale, &self.graph.objectives[..])
            && let Ok(bound) =
                i64::try_from(offset + i128::from(self.reduced.bound().min(self.reduced.ceiling)))
        {
            report(Progress::Bound(if objective.maximize { bound.saturating_neg() } else { bound }));
        }
    }

    fn search(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let control = &self.settings.control;
        while !control.is_cancelled() {
            self.publish(false, report);
            if self.reduced.bound() >= self.reduced.cost().min(self.reduced.ceiling) {
                return Ending::Exhausted;
            } else if control.is_stopped() {
                break;
            }
            let &mut (method, EffortBudget { turn, .. }) = self.searches.next_turn();
            (0..self.reduced.parts.len()).for_each(|part| self.take_turn(method, turn, part, report));
            if control.is_stopped() {
                self.publish(false, report);
            } else {
                self.searches.next_turn().1.end_round();
            }
        }
        Ending::Stopped
    }

    fn take_turn(&mut self, method: Method, turn: u64, at: usize, report: &mut dyn FnMut(Progress<'_>)) {
        let (control, room) = (&self.settings.control, self.reduced.room_for_each_part());
        let slices =
            if method == Method::Edac { turn.div_ceil(control.params().wcsp.wcsp_report_effort) } else { 1 };
        for _ in 0..slices {
            let (part, effort) = (&mut self.reduced.parts[at], &mut self.effort);
            if part.is_solved() || control.is_stopped() {
                break;
            }
            part.account(method, effort, |part, effort| match method {
                Method::AndOr => part.search_and_or(turn, room, effort),
                _ => part.search_by_edac(turn / slices, effort),
            });
            if method == self.searches.0[0].0 && control.params().allows(Method::Trws) {
                part.pass_messages(turn, effort);
            }
            self.publish(true, report);
        }
    }

    /// A few tiny weights can take up the whole range of costs. If the optimum avoids them, and rounding could
    /// have hidden a better one, this starts again without them.
    fn zoom(&mut self) -> bool {
        let Scale::Logarithmic { units, error } = self.encoding.scale else { return false };
        let (most, (tie, slack)) = (self.reduced.cost() + 2 * error, self.encoding.scale.tie());
        let heaviest_loss = (most + slack) as f64 / units;
        if error < tie || heaviest_loss.max(1.0) * units >= (self.reduced.ceiling / WORTHWHILE_ZOOM) as f64 {
            return false;
        }
        let Some((network, encoding)) = tabulate(&self.graph, heaviest_loss, &self.settings.control) else {
            return self.settings.control.is_cancelled();
        };
        self.reduced = Reduced::new(network, self.settings.seed, &mut self.effort);
        self.searches = searches(self.settings.control.params());
        (self.encoding, self.considered.0) = (encoding, self.reduced.ceiling);
        true
    }

    /// Whether the optimum is proved, and there is one.
    fn has_optimum(&mut self) -> Result<(), Ending> {
        match self.optimize(&mut |_| {}) {
            Ending::Exhausted if self.reduced.cost() < self.reduced.ceiling => Ok(()),
            ending => Err(ending),
        }
    }
}

/// Soft arc consistency runs in any case if the other search may not.
fn searches(params: &Params) -> Interleaver<Method> {
    let mut all = vec![
        (Method::AndOr, EffortBudget::new(params.wcsp.wcsp_and_or_turn)),
        (Method::Edac, EffortBudget::new(params.wcsp.wcsp_edac_turn)),
    ];
    all.retain(|&(it, _)| params.allows(it) || (it == Method::Edac && !params.allows(Method::AndOr)));
    Interleaver(all)
}

/// What is minimised: the objective or its negation, and `-log10` of the weight.
fn loss(graph: &Graph, solution: &[i64], valuation: &mut Valuation) -> (i64, f64) {
    valuation.evaluate_all(&graph.exprs, solution);
    let objective = graph.objectives.first().and_then(|it| it.cost(valuation));
    (objective.unwrap_or(0), -graph.log10_weight(valuation).unwrap_or(f64::NEG_INFINITY))
}

fn ending(flow: ControlFlow<()>) -> Ending {
    if flow.is_break() { Ending::Stopped } else { Ending::Exhausted }
}

impl Engine for Wcsp<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        loop {
            let ending = self.search(report);
            if ending == Ending::Stopped || !self.zoom() {
                return ending;
            }
        }
    }

    fn offer(&mut self, solution: &[i64]) {
        if self.improves(solution) {
            self.reduced.offer(&self.encoding.encode(solution));
        }
    }

    fn enumerate(&mut self, optimum: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        if let Err(ending) = self.has_optimum() {
            return ending;
        }
        let Self { graph, encoding, valuation, settings, .. } = self;
        let most =
            optimum.filter(|_| graph.weighted).map(|optimum| loss(graph, optimum, valuation).1 + WEIGHT_TIE);
        ending(self.reduced.for_each_tie(encoding.scale.tie().1, &mut self.effort, &mut |assignment| {
            let solution = encoding.decode(assignment.into_iter());
            match most {
                _ if settings.control.is_stopped() => ControlFlow::Break(()),
                Some(most) if loss(graph, &solution, valuation).1 > most => ControlFlow::Continue(()),
                _ => report(&solution),
            }
        }))
    }

    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        if let Err(ending) = self.has_optimum() {
            return (BigUint::ZERO, ending);
        }
        let (tie, slack) = self.encoding.scale.tie();
        if slack == 0 || tie >= FINE_TIE {
            let ((count, excess), flow) = self.reduced.count_ties(slack, &mut self.effort);
            if excess <= tie / 2 {
                return (count, ending(flow));
            }
        }
        // Some weights are near the edge of a tie, so each is judged on its own.
        self.count_one_by_one(optimum)
    }

    fn statistics(&self) -> Statistics {
        let details = vec![
            ("eliminated_variables", self.reduced.eliminated() as u64),
            ("searched_parts", self.reduced.parts.len() as u64),
        ];
        Statistics {
            operations: self.effort.nodes,
            first_solution_operations: self.first_solution_operations,
            details,
        }
    }
}
