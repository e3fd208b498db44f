//! Lets several engines take turns, until one of them gets somewhere.
//!
//! Each turn is longer than the last, and is counted in work and not in time, so a run repeats exactly. The first
//! engine to find a solution, or to prove that there is none, does the rest of the job. In an optimisation
//! they share their solutions, and go on until one proves the optimum.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::EngineName;
use crate::base::Control;
use crate::engines::{Ending, Engine, Progress, Statistics};

type Start<'a> = Box<dyn FnOnce() -> Option<Box<dyn Engine + 'a>> + 'a>;

pub(super) struct Contender<'a> {
    name: EngineName,
    /// Set up at its first turn. `None` if it does not suit the graph.
    engine: LazyCell<Option<Box<dyn Engine + 'a>>, Start<'a>>,
    /// The work of its next turn.
    turn: u64,
}

impl<'a> Contender<'a> {
    pub(super) fn new<E: Engine + 'a>(
        name: EngineName,
        first_turn: u64,
        start: impl FnOnce() -> Option<E> + 'a,
    ) -> Self {
        let start: Start<'a> = Box::new(|| start().map(|engine| Box::new(engine) as Box<dyn Engine>));
        Self { name, engine: LazyCell::new(start), turn: first_turn }
    }

    pub(super) fn name(&self) -> &EngineName {
        &self.name
    }

    pub(super) fn lengthen_turn(&mut self, least: u64) {
        self.turn = self.turn.max(least);
    }
}

pub(super) struct Turns<'a> {
    /// The first is the one whose turn it is. At least one suits the graph.
    contenders: Vec<Contender<'a>>,
    control: Control,
    /// The operations of the engines that have dropped out.
    spent: u64,
}

impl<'a> Turns<'a> {
    pub(super) fn new(contenders: Vec<Contender<'a>>, control: &Control) -> Self {
        Self { contenders, control: control.clone(), spent: 0 }
    }

    pub(super) fn name(&self) -> EngineName {
        self.contenders[0].name.clone()
    }

    fn current(&mut self) -> &mut dyn Engine {
        while self.contenders[0].engine.is_none() {
            self.contenders.remove(0);
        }
        LazyCell::force_mut(&mut self.contenders[0].engine).as_deref_mut().expect("the loop has found it")
    }

    /// Gives turns until `attempt` ends a search, or calls its second argument to claim the job.
    fn take_turns(&mut self, mut attempt: impl FnMut(&mut dyn Engine, &mut dyn FnMut()) -> Ending) -> Ending {
        let control = self.control.clone();
        loop {
            self.current();
            let mut claimed = self.contenders.len() == 1;
            control.limit_turn((!claimed).then_some(self.contenders[0].turn));
            let ending = attempt(self.current(), &mut || {
                claimed = true;
                control.limit_turn(None);
            });
            control.limit_turn(None);
            if claimed || ending == Ending::Exhausted || control.is_stopped() {
                self.spent += self
                    .contenders
                    .drain(1..)
                    .filter_map(|it| statistics(&it))
                    .map(|it| it.operations)
                    .sum::<u64>();
                return ending;
            }
            self.contenders[0].turn = self.contenders[0].turn.saturating_mul(2);
            self.contenders.rotate_left(1);
        }
    }
}

fn statistics(contender: &Contender<'_>) -> Option<Statistics> {
    LazyCell::get(&contender.engine)?.as_ref().map(|engine| engine.statistics())
}

impl Engine for Turns<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let mut best: Option<Vec<i64>> = None;
        self.take_turns(|engine, _| {
            best.iter().for_each(|best| engine.offer(best));
            engine.optimize(&mut |progress| {
                if let Progress::Improved(solution) = progress {
                    best = Some(solution.to_vec());
                }
                report(progress);
            })
        })
    }

    fn enumerate(
        &mut self,
        optimum: Option<&[i64]>,
        report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Ending {
        self.take_turns(|engine, claim| {
            engine.enumerate(optimum, &mut |solution| {
                claim();
                report(solution)
            })
        })
    }

    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        self.current();
        if self.contenders.len() > 1 {
            let mut solved = false;
            let ending = self.enumerate(optimum, &mut |_| {
                solved = true;
                ControlFlow::Break(())
            });
            if !solved {
                return (BigUint::ZERO, ending);
            }
        }
        self.current().count(optimum)
    }

    fn statistics(&self) -> Statistics {
        let mut total = statistics(&self.contenders[0]).unwrap_or_default();
        total.operations = total.operations.saturating_add(self.spent);
        total.first_solution_operations = total.first_solution_operations.map(|first| first + self.spent);
        total
    }
}

#[cfg(test)]
mod tests {
    use super::{Contender, Control, EngineName, Turns};
    use crate::engines::backtrack::{Backtrack, Strategies};
    use crate::engines::bitset::Bitset;
    use crate::engines::lcg::Lcg;
    use crate::engines::wcsp::Wcsp;
    use crate::engines::{Engine, Settings};
    use crate::graph::{Factor, Global, Graph, IntSet, Optional, Origin, random};

    /// Turns of one operation end as early as an engine can notice.
    fn in_short_turns<'a>(graph: &'a Graph, settings: &'a Settings) -> Turns<'a> {
        let name = || EngineName { name: "any", strategies: Vec::new() };
        let contenders = vec![
            Contender::new(name(), 1, || {
                (!graph.optimizes()).then(|| Backtrack::new(graph, Strategies::default(), settings))
            }),
            Contender::new(name(), 1, move || Some(Lcg::new(graph, settings))),
            Contender::new(name(), 1, || Bitset::new(graph, settings)),
            Contender::new(name(), 1, || graph.over.is_none().then(|| Wcsp::new(graph, settings))?),
        ];
        Turns::new(contenders, &settings.control)
    }

    fn settings() -> Settings {
        Settings { threads: 1, seed: 0, control: Control::default() }
    }

    #[test]
    fn taking_turns_loses_and_repeats_nothing() {
        for seed in 0..300 {
            let (graph, settings) = (random::any_graph(seed), settings());
            random::assert_agrees_with_enumeration(
                &graph,
                &mut in_short_turns(&graph, &settings),
                &format!("seed {seed}"),
            );
        }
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
