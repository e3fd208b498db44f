//! The core of lazy clause generation (Ohrimenko, Stuckey and Codish 2009). Unlike there, the trail holds bounds and not
//! Booleans. It knows clauses and linear inequalities itself, and runs propagators for all else.

mod analyze;
mod atoms;
#[cfg(test)]
mod audit;
mod branch;
mod cdcl;
mod clause_exchange;
mod clauses;
mod core;
mod edges;
mod encoding;
mod guarded_assumptions;
mod hint;
mod literal;
mod memory;
mod post;
mod probe;
mod propagate;
mod propagator;
mod reduce_db;
mod restart;
mod sums;
#[cfg(test)]
mod tests;
mod trail;
mod vsids;

use rustc_hash::FxHashMap;

use crate::base::{Control, LcgParams, Method, MethodTotals};

pub(crate) use branch::Snapshot;
pub(crate) use cdcl::CdclResult;
pub(crate) use clause_exchange::{ClauseExchange, SharedClause};
pub(crate) use literal::{Literal, Var, View};
pub(crate) use propagator::{Guide, Priority, Propagator};
pub(crate) use restart::Trust;
pub(crate) use trail::{Conflict, Past, Trail, TrailedInt};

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
    pub(crate) exchange: ClauseExchange,
    /// Whether the root is contradictory. Constraints may still be added, to no effect.
    is_refuted: bool,
    /// The work that `Control` has been told of, and the work that is in the ledger.
    reported_work: u64,
    recorded_work: u64,
    memory: memory::Memory,

    clauses: clauses::Clauses,
    edges: Vec<edges::DifferenceEdge>,
    sums: sums::Sums,
    propagators: propagator::Propagators,
    /// By signed variable.
    hooks: Vec<Option<Box<propagate::Hooks>>>,
    /// How many events have been passed to their hooks.
    counted: usize,
    encoding: encoding::EqualityEncoding,
    indicators: FxHashMap<Literal, Var>,

    analysis: analyze::Analysis,
    vsids: vsids::Vsids,
    schedule: restart::RestartSchedule,
    limits: reduce_db::DatabaseLimits,
    orders: Vec<branch::BranchingOrder>,
    /// The signed variables before this one are fixed.
    settled: TrailedInt,
    /// By signed variable: the value to try first. Empty until there is a solution.
    target: Vec<i64>,
    hint: Option<hint::Hint>,
    guarded: Option<guarded_assumptions::GuardedAssumptions>,
    random: fastrand::Rng,
}

impl Solver {
    pub(crate) fn new(control: &Control) -> Self {
        let (mut trail, params) = (Trail::new(control.clone()), &control.params().lcg);
        Self {
            settled: trail.new_cell(0),
            trail,
            counters: Counters::default(),
            sequences: FxHashMap::default(),
            is_refuted: false,
            reported_work: 0,
            recorded_work: 0,
            memory: memory::Memory::default(),
            clauses: clauses::Clauses::default(),
            edges: Vec::new(),
            sums: sums::Sums::default(),
            propagators: propagator::Propagators::default(),
            hooks: vec![None, None],
            counted: 0,
            encoding: encoding::EqualityEncoding::default(),
            indicators: FxHashMap::default(),
            analysis: analyze::Analysis::default(),
            vsids: vsids::Vsids::new(params.vsids_decay),
            schedule: restart::RestartSchedule::new(params),
            limits: reduce_db::DatabaseLimits::new(params),
            orders: Vec::new(),
            target: Vec::new(),
            hint: None,
            guarded: None,
            exchange: ClauseExchange::default(),
            random: fastrand::Rng::with_seed(0),
        }
    }

    pub(crate) fn params(&self) -> &LcgParams {
        self.trail.params()
    }

    pub(crate) fn control(&self) -> &Control {
        &self.trail.control
    }

    pub(crate) fn allows(&self, method: Method) -> bool {
        self.trail.control.params().allows(method)
    }

    /// Ends a turn in the ledger. The method is charged all the work since the last, but for the relaxations'.
    pub(crate) fn record_turn(&mut self, method: Method, mut own: MethodTotals) {
        self.report_work(0);
        let (work, relaxations) = (self.work(), std::mem::take(&mut self.trail.relaxations));
        own.work += work - std::mem::replace(&mut self.recorded_work, work);
        own.work -= relaxations.values().map(|it| it.work).sum::<u64>();
        for (method, more) in relaxations.into_iter().chain([(method, own)]) {
            self.trail.control.ledger().record(method, |totals| {
                totals.work += more.work;
                totals.solutions += more.solutions;
                totals.bounds += more.bounds;
            });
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
