//! Runs copies of a local search on other threads, each with a seed of its own. All start afresh from the best
//! solution that any has found.
//!
//! A copy borrows the core of one of learning's threads, for as much of the time as its merit earns.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use crate::base::stack::with_deep_stack;
use crate::base::{Control, Method, cores};
use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::graph::{Graph, Valuation};
use crate::presolve::Presolved;

/// Sets a local search up, if it suits the graph.
pub(super) type HeuristicMaker = for<'a> fn(&'a Presolved<'a>, &'a Settings) -> Option<Box<dyn Engine + 'a>>;

#[derive(Default)]
struct Noticeboard {
    /// The best solution, with the cost in each objective.
    best: Option<(Vec<i64>, Arc<[i64]>)>,
    bound: Option<i64>,
}

/// One search, and what it knows of the board.
struct Replica<'a> {
    graph: &'a Graph,
    engine: Box<dyn Engine + 'a>,
    board: Arc<Mutex<Noticeboard>>,
    /// The costs of the last solution that it reported or was offered.
    known: Option<Vec<i64>>,
}

pub(super) struct Replicated<'a> {
    own: Replica<'a>,
    /// Whose methods stop them.
    others: Control,
    threads: Vec<JoinHandle<()>>,
}

impl Replica<'_> {
    /// A thread's panic surfaces when it is joined, and leaves the board whole.
    fn board(board: &Mutex<Noticeboard>) -> MutexGuard<'_, Noticeboard> {
        board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the solution's costs.
    fn post(graph: &Graph, board: &Mutex<Noticeboard>, solution: &[i64]) -> Option<Vec<i64>> {
        let valuation = Valuation::of(&graph.exprs, solution);
        let costs: Vec<_> = graph.objectives.iter().map(|it| it.cost(&valuation)).collect::<Option<_>>()?;
        let best = &mut Self::board(board).best;
        if best.as_ref().is_none_or(|best| costs < best.0) {
            *best = Some((costs.clone(), solution.into()));
        }
        Some(costs)
    }

    /// Takes the best solution on the board, if that is news.
    fn catch_up(&mut self) -> Option<Arc<[i64]>> {
        let (best, bound) = {
            let board = Self::board(&self.board);
            (board.best.clone(), board.bound)
        };
        bound.into_iter().for_each(|bound| self.engine.offer_bound(bound));
        let (costs, solution) =
            best.filter(|best| self.known.as_ref().is_none_or(|known| best.0 < *known))?;
        self.engine.offer(&solution);
        self.known = Some(costs);
        Some(solution)
    }

    fn take_turn(&mut self, report: &mut dyn FnMut(Progress<'_>)) {
        self.engine.optimize(&mut |progress| {
            if let Progress::Improved(solution) = progress {
                self.known = Self::post(self.graph, &self.board, solution);
            }
            report(progress);
        });
    }
}

/// The search itself if there is one thread. Otherwise half of the other threads get a copy.
pub(super) fn replicated<'a>(
    method: Method,
    make: HeuristicMaker,
    graph: &'a Presolved<'a>,
    settings: &'a Settings,
) -> Option<Box<dyn Engine + 'a>> {
    let engine = make(graph, settings)?;
    let threads = if settings.threads == Settings::EVERY_CORE { cores() } else { settings.threads };
    if threads == 1 || graph.weighted {
        return Some(engine);
    }
    let (board, others, shared) = (Arc::<Mutex<_>>::default(), settings.control.child(), graph.share());
    let start = |copy: usize| {
        let (graph, board, stopper) = (shared.clone(), Arc::clone(&board), others.clone());
        let seed = settings.seed.wrapping_add(copy as u64);
        let own = Settings { threads: 1, seed, control: settings.control.child() };
        let work = move || run_copy(method, make, graph.get(), &own, board, &stopper);
        thread::Builder::new().spawn(move || with_deep_stack(work)).ok()
    };
    let threads = (1..=threads / 2).map_while(start).collect();
    Some(Box::new(Replicated {
        own: Replica { graph: graph.graph, engine, board, known: None },
        others,
        threads,
    }))
}

fn run_copy(
    method: Method,
    make: HeuristicMaker,
    graph: Presolved<'_>,
    settings: &Settings,
    board: Arc<Mutex<Noticeboard>>,
    stopper: &Control,
) {
    let Some(engine) = make(&graph, settings) else { return };
    let (mut replica, control) =
        (Replica { graph: graph.graph, engine, board, known: None }, &settings.control);
    while !stopper.is_cancelled() {
        replica.catch_up();
        let (began, before) = (Instant::now(), control.work());
        control.limit_turn(Some(control.params().solve.solve_lcg_turn));
        control.with_borrowed_core(|| replica.take_turn(&mut |_| {}));
        control.ledger().record(method, |totals| totals.work += control.work() - before);
        if control.work() == before {
            return;
        }
        // The owner of the core is only a second complete search, so it needs less than the first.
        let merit = replica.engine.merit();
        thread::park_timeout(began.elapsed().div_f64(merit * merit.max(1.0)));
    }
}

impl Replicated<'_> {
    fn join(&mut self) {
        self.others.stop();
        for thread in self.threads.drain(..) {
            thread.thread().unpark();
            if let (Err(panic), false) = (thread.join(), thread::panicking()) {
                std::panic::resume_unwind(panic);
            }
        }
    }
}

impl Drop for Replicated<'_> {
    fn drop(&mut self) {
        self.join();
    }
}

impl Engine for Replicated<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.own.take_turn(report);
        self.own.catch_up().into_iter().for_each(|solution| report(Progress::Improved(&solution)));
        Ending::Stopped
    }

    fn offer(&mut self, solution: &[i64]) {
        self.own.known = Replica::post(self.own.graph, &self.own.board, solution);
        self.own.engine.offer(solution);
    }

    fn offer_bound(&mut self, bound: i64) {
        Replica::board(&self.own.board).bound = Some(bound);
    }

    fn merit(&self) -> f64 {
        self.own.engine.merit()
    }

    fn enumerate(&mut self, optimum: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        self.own.engine.enumerate(optimum, report)
    }

    fn statistics(&self) -> Statistics {
        self.own.engine.statistics()
    }
}
