//! The portfolio of engines (Gomes and Selman 2001), interleaved on one thread until one of them gets somewhere.
//!
//! Each turn is twice as long as the last, and is counted in work and not in time, so a run repeats exactly. The first
//! engine to find a solution, or to prove that there is none, does the rest of the job. In an optimisation
//! they share their solutions, and go on until one proves the optimum.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::EngineName;
use crate::base::{Control, EffortBudget, Interleaver, Method, MethodTotals};
use crate::engines::{Ending, Engine, OnSolution, Progress, Statistics};
use crate::graph::Graph;

type EngineMaker<'a> = Box<dyn FnOnce() -> Option<Box<dyn Engine + 'a>> + 'a>;

pub(super) struct LazyEngine<'a> {
    pub(super) method: Method,
    /// Only for the statistics.
    strategies: Vec<&'static str>,
    /// Set up at its first turn. `None` if it does not suit the graph.
    engine: LazyCell<Option<Box<dyn Engine + 'a>>, EngineMaker<'a>>,
}

pub(super) type BudgetedEngine<'a> = (LazyEngine<'a>, EffortBudget);

pub(super) fn budgeted<'a, E: Engine + 'a>(
    method: Method,
    strategies: &[&'static str],
    first_turn: u64,
    start: impl FnOnce() -> Option<E> + 'a,
) -> BudgetedEngine<'a> {
    boxed(method, strategies, first_turn, Box::new(|| start().map(|it| Box::new(it) as Box<dyn Engine>)))
}

pub(super) fn boxed<'a>(
    method: Method,
    strategies: &[&'static str],
    first_turn: u64,
    start: EngineMaker<'a>,
) -> BudgetedEngine<'a> {
    (
        LazyEngine { method, strategies: strategies.to_vec(), engine: LazyCell::new(start) },
        EffortBudget::new(first_turn),
    )
}

impl LazyEngine<'_> {
    fn statistics(&self) -> Option<Statistics> {
        LazyCell::get(&self.engine)?.as_ref().map(|engine| engine.statistics())
    }
}

pub(super) struct EnginePortfolio<'a> {
    engines: Interleaver<LazyEngine<'a>>,
    /// Suits every graph, and joins in if no complete search is left. Without it, one of the engines suits the graph.
    last_resort: Option<BudgetedEngine<'a>>,
    control: Control,
    /// The operations of the engines that have dropped out.
    spent: u64,
    /// Whether the first objective is.
    is_maximized: bool,
}

impl<'a> EnginePortfolio<'a> {
    pub(super) fn new(
        engines: Vec<BudgetedEngine<'a>>,
        last_resort: Option<BudgetedEngine<'a>>,
        graph: &Graph,
        control: &Control,
    ) -> Self {
        let mut portfolio = Self {
            engines: Interleaver(engines),
            last_resort,
            control: control.clone(),
            spent: 0,
            is_maximized: graph.objectives.first().is_some_and(|it| it.maximize),
        };
        portfolio.keep_complete();
        portfolio
    }

    fn keep_complete(&mut self) {
        if self.engines.0.iter().all(|(it, _)| it.method.is_heuristic()) {
            self.engines.0.splice(..0, self.last_resort.take());
        }
    }

    fn due(&self) -> &LazyEngine<'a> {
        &self.engines.0[self.engines.next_due()].0
    }

    pub(super) fn name(&self) -> EngineName {
        EngineName::new(self.due().method, self.due().strategies.clone())
    }

    /// Sets up the engine that is due, dropping those that do not suit, and tells whether it is the last one.
    fn is_alone(&mut self) -> bool {
        while self.due().engine.is_none() {
            self.engines.0.remove(self.engines.next_due());
            self.keep_complete();
        }
        self.engines.0.len() == 1
    }

    /// Runs the engine that is due, which is set up, and enters in the ledger what `attempt` has found.
    fn take_turn(&mut self, attempt: impl FnOnce(&mut dyn Engine, &mut MethodTotals) -> Ending) -> Ending {
        let (LazyEngine { method, engine, .. }, _) = self.engines.next_turn();
        let (before, mut found) = (self.control.work(), MethodTotals::default());
        let ending = attempt(LazyCell::force_mut(engine).as_deref_mut().expect("it suits"), &mut found);
        // These keep their own accounts, method by method.
        if !matches!(method, Method::Lcg | Method::RouteBounds) {
            self.control.ledger().record(*method, |totals| {
                totals.work += self.control.work() - before;
                totals.solutions = totals.solutions.saturating_add(found.solutions);
                totals.bounds += found.bounds + u64::from(ending == Ending::Exhausted);
            });
        }
        ending
    }

    /// Gives turns until `attempt` ends a search, or calls its last argument to claim the job.
    fn interleave(
        &mut self,
        longest_turn: u64,
        mut attempt: impl FnMut(Method, &mut dyn Engine, &mut MethodTotals, &mut dyn FnMut()) -> Ending,
    ) -> Ending {
        let control = self.control.clone();
        loop {
            let mut claimed = self.is_alone();
            control.limit_turn((!claimed).then_some(self.engines.next_turn().1.turn));
            let (before, mut merit, method) = (control.work(), 1.0, self.due().method);
            let ending = self.take_turn(|engine, found| {
                let ending = attempt(method, engine, found, &mut || {
                    claimed = true;
                    control.limit_turn(None);
                });
                merit = engine.merit();
                ending
            });
            // Among local searches alone, one that stops before its turn is over has given up.
            claimed |= !control.is_stopped() && self.engines.0.iter().all(|it| it.0.method.is_heuristic());
            control.limit_turn(None);
            if claimed || ending == Ending::Exhausted || control.is_stopped() {
                // The bounds on routes can prove an optimum, but cannot list the solutions that tie with it.
                let heir = self.engines.0.iter().position(|it| it.0.method == Method::Lcg);
                let winner = heir
                    .filter(|_| self.due().method == Method::RouteBounds)
                    .unwrap_or(self.engines.next_due());
                let winner = self.engines.0.remove(winner);
                let losers = std::mem::replace(&mut self.engines.0, vec![winner]);
                self.spent +=
                    losers.iter().filter_map(|(it, _)| Some(it.statistics()?.operations)).sum::<u64>();
                return ending;
            }
            // Short turns pass solutions on soon, but only some engines lose nothing by a pause.
            let (engine, budget) = self.engines.next_turn();
            let resumes = engine.method == Method::Lcg || engine.method.is_heuristic();
            let longest = if resumes { longest_turn } else { u64::MAX };
            budget.end_turn(control.work() - before, merit, longest);
        }
    }
}

impl Engine for EnginePortfolio<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let (mut best, mut best_bound, is_maximized) = (None::<Vec<i64>>, None, self.is_maximized);
        // By method: the count of solutions when it was last told of the best.
        let (mut solutions, mut told, control) = (0_u64, BTreeMap::new(), self.control.clone());
        self.interleave(self.control.params().solve.solve_longest_turn, |method, engine, found, _| {
            best.iter().filter(|_| told.get(&method) != Some(&solutions)).for_each(|best| engine.offer(best));
            best_bound.into_iter().for_each(|bound| engine.offer_bound(bound));
            let ending = engine.optimize(&mut |progress| {
                match progress {
                    Progress::Improved(solution) => {
                        if method != Method::Lcg {
                            control.ledger().note_finder(method);
                        }
                        (best, found.solutions, solutions) =
                            (Some(solution.to_vec()), found.solutions + 1, solutions + 1)
                    }
                    Progress::Bound(bound)
                        if best_bound.is_none_or(|it| if is_maximized { bound < it } else { bound > it }) =>
                    {
                        (best_bound, found.bounds) = (Some(bound), found.bounds + 1)
                    }
                    Progress::Bound(_) => {}
                }
                report(progress);
            });
            told.insert(method, solutions);
            ending
        })
    }

    fn enumerate(&mut self, optimum: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        self.interleave(u64::MAX, |_, engine, found, claim| {
            engine.enumerate(optimum, &mut |solution| {
                claim();
                found.solutions += u64::from(optimum.is_none());
                report(solution)
            })
        })
    }

    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        let mut count = BigUint::ZERO;
        if !self.is_alone() {
            let mut solved = false;
            let ending = self.interleave(u64::MAX, |_, engine, _, claim| {
                engine.enumerate(optimum, &mut |_| {
                    claim();
                    solved = true;
                    ControlFlow::Break(())
                })
            });
            if !solved {
                return (count, ending);
            }
        }
        let ending = self.take_turn(|engine, found| {
            let ending;
            (count, ending) = engine.count(optimum);
            found.solutions = optimum.map_or(u64::try_from(&count).unwrap_or(u64::MAX), |_| 0);
            ending
        });
        (count, ending)
    }

    fn statistics(&self) -> Statistics {
        let mut total = self.due().statistics().unwrap_or_default();
        total.operations = total.operations.saturating_add(self.spent);
        total.first_solution_operations = total.first_solution_operations.map(|first| first + self.spent);
        total
    }
}

#[cfg(test)]
mod tests {
    use super::{Control, EnginePortfolio, Method, budgeted};
    use crate::engines::backtrack::{Backtrack, Strategies};
    use crate::engines::bitset::Bitset;
    use crate::engines::lcg::Lcg;
    use crate::engines::wcsp::Wcsp;
    use crate::engines::{Engine, Settings};
    use crate::graph::random::for_all;
    use crate::graph::{Factor, Global, Graph, IntSet, Optional, Origin, random};

    /// Turns of one operation end as early as an engine can notice.
    fn in_short_turns<'a>(graph: &'a Graph, settings: &'a Settings) -> EnginePortfolio<'a> {
        let engines = vec![
            budgeted(Method::Backtrack, &[], 1, move || {
                (!graph.optimizes()).then(|| Backtrack::new(graph, Strategies::default(), settings))
            }),
            budgeted(Method::Lcg, &[], 1, move || Some(Lcg::new(graph, settings))),
            budgeted(Method::Bitset, &[], 1, move || Bitset::new(graph, settings)),
            budgeted(Method::Wcsp, &[], 1, move || {
                graph.over.is_none().then(|| Wcsp::new(graph, settings))?
            }),
        ];
        EnginePortfolio::new(engines, None, graph, &settings.control)
    }

    fn settings() -> Settings {
        Settings { threads: 1, seed: 0, control: Control::default() }
    }

    #[test]
    fn taking_turns_loses_and_repeats_nothing() {
        for_all(300, |random| {
            let (graph, settings) = (random::any_graph(random), settings());
            random::assert_agrees_with_enumeration(&graph, &mut in_short_turns(&graph, &settings));
        });
    }

    #[test]
    fn a_later_engine_ends_a_search_that_the_first_never_would() {
        let (mut graph, settings) = (Graph::default(), settings());
        let pigeons = (0..30).map(|_| Optional::always(graph.add_variable(IntSet::range(1, 29)))).collect();
        let expr = graph.exprs.global(Global::AllDifferent(pigeons));
        graph.constraints.push(Factor { expr, origin: Origin(0) });
        assert_eq!(
            in_short_turns(&graph, &settings).count(None),
            (0_u8.into(), crate::engines::Ending::Exhausted)
        );
        assert!(!settings.control.is_stopped());
    }
}
