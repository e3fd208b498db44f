//! Counts the solutions of independent components one at a time, and multiplies.

use num_bigint::BigUint;

use super::engine::{EngineChoice, EngineName, start};
use super::portfolio::EnginePortfolio;
use crate::base::Method;
use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::graph::Graph;
use crate::presolve::{Component, Components, Presolved};

/// The chosen engine, which counts by components unless it is the textbook search.
pub(super) struct ByComponents<'a> {
    graph: &'a Presolved<'a>,
    choice: EngineChoice,
    settings: &'a Settings,
    whole: EnginePortfolio<'a>,
    /// Of the engine that had the last and largest component.
    name: Option<EngineName>,
    /// Totals over the components.
    spent: Statistics,
}

/// Gives a lower bound on the number of a graph's optimal solutions.
type CountJob = fn(&Graph, &mut dyn Engine) -> (BigUint, Ending);

impl<'a> ByComponents<'a> {
    pub(super) fn new(graph: &'a Presolved<'a>, choice: EngineChoice, settings: &'a Settings) -> Self {
        let whole = start(graph, choice, settings);
        Self { graph, choice, settings, whole, name: None, spent: Statistics::default() }
    }

    pub(super) fn name(&self) -> EngineName {
        self.name.clone().unwrap_or_else(|| self.whole.name())
    }

    /// Every component shows a solution before any long count begins. So one without a solution ends
    /// the job early, and the product is a lower bound wherever a long count is stopped.
    fn multiplied(&mut self, Components { free, mut parts }: Components) -> (BigUint, Ending) {
        self.spent.details.push(("components", (free.len() + parts.len()) as u64));
        parts.sort_by_key(|part| part.assignments);
        let free = free.into_iter().filter(|&variable| self.graph.distinguishes(variable));
        let mut counts: Vec<_> = free.map(|it| BigUint::from(self.graph.domains[it.index()].len())).collect();
        let small = parts.partition_point(|part| self.is_small(part));
        let first_postponed = if small + 1 < parts.len() { small } else { parts.len() };
        let mut is_complete = true;
        for (at, part) in parts.iter().enumerate() {
            let is_postponed = at >= first_postponed;
            let (count, ending) =
                self.search(part, if is_postponed { any_solution } else { count_all }, true);
            if count == BigUint::ZERO {
                self.spent.first_solution_operations = None;
                return (count, ending);
            }
            is_complete &= is_postponed || ending == Ending::Exhausted;
            counts.push(count);
        }
        for part in &parts[first_postponed..] {
            let (count, ending) = self.search(part, count_all, false);
            is_complete &= ending == Ending::Exhausted;
            counts.push(count.max(1_u8.into()));
        }
        (product(&counts), if is_complete { Ending::Exhausted } else { Ending::Stopped })
    }

    fn is_small(&self, part: &Component) -> bool {
        part.assignments <= self.settings.control.params().solve.solve_few_assignments
    }

    fn search(&mut self, part: &Component, job: CountJob, is_first_visit: bool) -> (BigUint, Ending) {
        if self.settings.control.is_stopped() {
            return (BigUint::ZERO, Ending::Stopped);
        }
        let graph = part.graph(self.graph);
        let threads = if self.is_small(part) { 1 } else { self.settings.threads };
        let settings = Settings { threads, ..self.settings.clone() };
        let presolved = Presolved::from(&graph);
        let mut engine = start(&presolved, self.choice, &settings);
        let outcome = job(&graph, &mut engine);
        let statistics = engine.statistics();
        // The graph has a solution once the last component has one.
        if is_first_visit {
            let first = statistics.first_solution_operations;
            self.spent.first_solution_operations =
                first.map(|first| first.saturating_add(self.spent.operations));
        }
        add(&mut self.spent, statistics);
        self.name = Some(engine.name());
        outcome
    }
}

fn any_solution(graph: &Graph, engine: &mut dyn Engine) -> (BigUint, Ending) {
    if graph.optimizes() {
        // Ties are counted only once the whole graph has an optimum.
        return (1_u8.into(), Ending::Stopped);
    }
    let (first, ending) = engine.first(None);
    (first.is_some().into(), ending)
}

fn count_all(graph: &Graph, engine: &mut dyn Engine) -> (BigUint, Ending) {
    if !graph.optimizes() {
        return engine.count(None);
    }
    let mut optimum = None;
    let ending = engine.optimize(&mut |progress| {
        if let Progress::Improved(solution) = progress {
            optimum = Some(solution.to_vec());
        }
    });
    match optimum {
        Some(optimum) if ending == Ending::Exhausted => engine.count(Some(&optimum)),
        _ => (BigUint::ZERO, ending),
    }
}

/// Halving keeps the operands of like size, without which many factors would take quadratic time.
fn product(factors: &[BigUint]) -> BigUint {
    if factors.len() < 2 {
        return factors.iter().product();
    }
    let (front, back) = factors.split_at(factors.len() / 2);
    product(front) * product(back)
}

pub(super) fn add(total: &mut Statistics, more: Statistics) {
    total.operations = total.operations.saturating_add(more.operations);
    for (name, amount) in more.details {
        match total.details.iter_mut().find(|(known, _)| *known == name) {
            Some((_, sum)) => *sum = sum.saturating_add(amount),
            None => total.details.push((name, amount)),
        }
    }
}

impl Engine for ByComponents<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.whole.optimize(report)
    }

    fn enumerate(&mut self, optimum: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        self.whole.enumerate(optimum, report)
    }

    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        let control = &self.settings.control;
        let may_split = control.params().allows(Method::Components)
            && !matches!(self.choice, EngineChoice::Backtrack(_) | EngineChoice::BoundedBacktrack);
        let Some(components) = may_split.then(|| Components::of(self.graph)).flatten() else {
            return self.whole.count(optimum);
        };
        let (before, (count, ending)) = (control.work(), self.multiplied(components));
        control.ledger().record(Method::Components, |totals| {
            totals.work += control.work() - before;
            totals.solutions = u64::try_from(&count).unwrap_or(u64::MAX);
            totals.bounds += u64::from(ending == Ending::Exhausted);
        });
        (count, ending)
    }

    fn statistics(&self) -> Statistics {
        let mut total = self.whole.statistics();
        add(&mut total, self.spent.clone());
        total.first_solution_operations =
            total.first_solution_operations.or(self.spent.first_solution_operations);
        total
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::{ByComponents, Components, Ending, Engine, EngineChoice, Graph, Settings};
    use crate::base::{Control, Params};
    use crate::graph::random::{any_graph, assert_agrees_with_enumeration, for_all};
    use crate::graph::{ExprId, Factor, Global, IntSet, Optional, Origin, Relation};

    fn settings() -> Settings {
        Settings { threads: 1, seed: 0, control: Control::default() }
    }

    fn count(graph: &Graph, settings: &Settings) -> (BigUint, Ending) {
        ByComponents::new(&graph.into(), EngineChoice::Auto, settings).count(None)
    }

    /// Adds a component with the arrangements of `size` distinct values out of `values`.
    fn add_arrangement(graph: &mut Graph, size: usize, values: i64) {
        let items =
            (0..size).map(|_| Optional::always(graph.add_variable(IntSet::range(1, values)))).collect();
        let expr = graph.exprs.global(Global::AllDifferent(items));
        graph.constraints.push(Factor { expr, origin: Origin(0) });
    }

    #[test]
    fn counts_agree_with_enumeration() {
        let (settings, mut split) = (settings(), 0);
        let cases = for_all(600, |random| {
            let graph = any_graph(random);
            split += Components::of(&(&graph).into()).map_or(0, |it| it.parts.len().saturating_sub(1));
            let presolved = (&graph).into();
            let mut engine = ByComponents::new(&presolved, EngineChoice::Auto, &settings);
            assert_agrees_with_enumeration(&graph, &mut engine);
        });
        assert!(split > 0 || cases == 0);
    }

    #[test]
    fn any_switches_and_any_ends_of_the_ranges_give_right_answers() {
        let (list, mut ran) = (Params::default().list(), std::collections::BTreeSet::new());
        let switches = [
            "bitset",
            "backtrack",
            "lcg",
            "wcsp",
            "local",
            "components",
            "elimination",
            "and_or",
            "edac",
            "trws",
        ];
        let groups = ["solve_", "backtrack_", "bitset_", "wcsp_", "local_"];
        for_all(2048, |random| {
            let seed = random.seed();
            let mut params = Params::default();
            for (bit, name) in switches.iter().enumerate() {
                params.set(name, &(seed >> bit & 1 == 0).to_string()).unwrap();
            }
            for number in list.iter().filter(|it| groups.iter().any(|group| it.name.starts_with(group))) {
                if let Some(end) = number.range.split("..").nth(random.usize(..12)) {
                    params.set(number.name, end).unwrap();
                }
            }
            let graph = any_graph(random);
            let settings = Settings { control: Control::new(params), ..settings() };
            let presolved = (&graph).into();
            let mut engine = ByComponents::new(&presolved, EngineChoice::Auto, &settings);
            assert_agrees_with_enumeration(&graph, &mut engine);
            for (name, _) in settings.control.ledger().totals() {
                let is_off =
                    switches.iter().position(|&it| it == name).is_some_and(|bit| seed >> bit & 1 == 1);
                assert!(!is_off || ["backtrack", "edac"].contains(&name), "{name} ran");
                ran.insert(name);
            }
        });
        let expected = ["bitset", "backtrack", "wcsp", "components", "elimination", "and_or", "edac"];
        assert!(expected.iter().all(|name| ran.contains(name)), "{ran:?}");
    }

    #[test]
    fn one_conjunction_of_many_components_is_multiplied_out() {
        let mut graph = Graph::default();
        let pairs = (0..1000).map(|_| {
            let [a, b] = [(); 2].map(|()| graph.add_variable(IntSet::range(0, 9)));
            graph.exprs.compare(Relation::Less, a, b)
        });
        let pairs: Vec<ExprId> = pairs.collect();
        graph.constraints.push(Factor { expr: graph.exprs.and(&pairs), origin: Origin(0) });
        graph.add_variable(IntSet::range(1, 1 << 60));
        assert_eq!(count(&graph, &settings()), (BigUint::from(45_u8).pow(1000) << 60, Ending::Exhausted));
    }

    #[test]
    fn large_components_are_multiplied_and_one_without_a_solution_gives_zero() {
        let mut graph = Graph::default();
        (0..2).for_each(|_| add_arrangement(&mut graph, 7, 7));
        assert_eq!(count(&graph, &settings()), ((5040_u32 * 5040).into(), Ending::Exhausted));
        add_arrangement(&mut graph, 30, 30);
        add_arrangement(&mut graph, 8, 7);
        assert_eq!(count(&graph, &settings()), (BigUint::ZERO, Ending::Exhausted));
    }

    #[test]
    fn a_stopped_count_claims_nothing_for_components_that_it_has_not_seen() {
        let (mut graph, settings) = (Graph::default(), settings());
        graph.add_variable(IntSet::range(0, 9));
        add_arrangement(&mut graph, 3, 2);
        settings.control.stop();
        assert_eq!(count(&graph, &settings), (BigUint::ZERO, Ending::Stopped));
    }
}
