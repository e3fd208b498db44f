//! The core of the learning engine: lazy clause generation (Ohrimenko, Stuckey and Codish) on a trail of
//! bounds. It knows clauses and linear inequalities itself, and runs propagators for all else.

mod activity;
mod analyze;
mod atoms;
#[cfg(test)]
mod audit;
mod branch;
mod clauses;
mod core;
mod edges;
mod encoding;
mod hint;
mod literal;
mod memory;
mod post;
mod propagate;
mod propagator;
mod scaffold;
mod search;
mod sharing;
mod sums;
#[cfg(test)]
mod tests;
mod trail;

use rustc_hash::FxHashMap;

use crate::base::Control;

pub(crate) use branch::Snapshot;
pub(crate) use literal::{Literal, Var, View};
pub(crate) use propagator::{Cost, Propagator};
pub(crate) use search::{Trust, Verdict};
pub(crate) use sharing::{Mail, SharedClause};
pub(crate) use trail::{Cell, Conflict, Past, Trail};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub(crate) decisions: u64,
    pub(crate) conflicts: u64,
    pub(crate) propagations: u64,
    pub(crate) restarts: u64,
    pub(crate) learned_literals: u64,
}

impl std::ops::AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        self.decisions += other.decisions;
        self.conflicts += other.conflicts;
        self.propagations += other.propagations;
        self.restarts += other.restarts;
        self.learned_literals += other.learned_literals;
    }
}

pub(crate) struct Solver {
    pub(crate) trail: Trail,
    pub(crate) counters: Counters,
    /// For two tasks, each a presence, a start and a length: the literal that puts them in that order.
    pub(crate) sequences: FxHashMap<[(Literal, View, View); 2], Literal>,
    pub(crate) mail: sharing::Mail,
    /// Whether the root is contradictory. Constraints may still be added, to no effect.
    is_refuted: bool,
    reported_work: u64,
    memory: memory::Memory,

    clauses: clauses::Clauses,
    edges: Vec<edges::Edge>,
    sums: sums::Sums,
    propagators: propagator::Propagators,
    /// By signed variable.
    hooks: Vec<Option<Box<propagate::Hooks>>>,
    /// How many events have been passed to their hooks.
    counted: usize,
    encoding: encoding::Encoding,
    indicators: FxHashMap<Literal, Var>,

    analysis: analyze::Analysis,
    activity: activity::Activity,
    schedule: search::Schedule,
    orders: Vec<branch::Order>,
    /// The signed variables before this one are fixed.
    settled: Cell,
    /// By signed variable: the value to try first. Empty until there is a solution.
    target: Vec<i64>,
    hint: Option<hint::Hint>,
    /// The propagator whose relaxation suggests decisions.
    guide: Option<u32>,
    scaffold: Option<scaffold::Scaffold>,
    random: fastrand::Rng,
}

impl Solver {
    pub(crate) fn new(control: &Control) -> Self {
        let mut trail = Trail::new(control.clone());
        Self {
            settled: trail.new_cell(0),
            trail,
            counters: Counters::default(),
            sequences: FxHashMap::default(),
            is_refuted: false,
            reported_work: 0,
            memory: memory::Memory::default(),
            clauses: clauses::Clauses::default(),
            edges: Vec::new(),
            sums: sums::Sums::default(),
            propagators: propagator::Propagators::default(),
            hooks: vec![None, None],
            counted: 0,
            encoding: encoding::Encoding::default(),
            indicators: FxHashMap::default(),
            analysis: analyze::Analysis::default(),
            activity: activity::Activity::default(),
            schedule: search::Schedule::default(),
            orders: Vec::new(),
            target: Vec::new(),
            hint: None,
            guide: None,
            scaffold: None,
            mail: sharing::Mail::default(),
            random: fastrand::Rng::with_seed(0),
        }
    }

    pub(crate) fn seed(&mut self, seed: u64) {
        self.random.seed(seed);
    }

    pub(crate) fn fork_random(&mut self) -> fastrand::Rng {
        self.random.fork()
    }

    /// Each `(enforcer, x, y)` such that the enforcer keeps `x` some way below `y`, and may be false.
    pub(crate) fn conditional_orders(&self) -> impl Iterator<Item = (Literal, Var, Var)> {
        let edges = self.edges.iter().step_by(2).map(|edge| (edge.enforcer, edge.from, edge.to));
        let tasks = self.sequences.iter().map(|([a, b], &literal)| (literal, a.1.var, b.1.var));
        edges
            .chain(tasks)
            .filter(|&(enforcer, ..)| !self.trail.is_true(enforcer) && !self.trail.is_false(enforcer))
    }

    /// The decision of a level above the root, unless it was true already.
    pub(crate) fn decision(&self, level: usize) -> Option<Literal> {
        let first = self.trail.events.get(self.trail.level_start(level))?;
        (first.level as usize == level).then(|| first.var.at_least(first.new))
    }
}
