//! The threads besides the caller's. They work on until the task is settled or they are dropped, and so also through
//! the turns of other engines.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::PortfolioTask;
use super::pool::Pool;
use super::pooled_solver::{LpUse, PooledSolver};
use super::worker::Worker;
use crate::base::stack::with_deep_stack;
use crate::base::{Control, cores};
use crate::engines::Settings;
use crate::presolve::Presolved;

pub(super) struct WorkerThreads {
    control: Control,
    threads: Vec<JoinHandle<()>>,
}

impl WorkerThreads {
    /// Starts as many as the system allows, of one fewer than `threads`.
    pub(super) fn start(
        graph: &Presolved<'_>,
        task: &PortfolioTask,
        pool: &Arc<Pool>,
        control: &Control,
        threads: usize,
        size: usize,
    ) -> Self {
        let threads = if threads == Settings::EVERY_CORE { cores() } else { threads };
        let count = (threads - 1).min((control.params().lcg.portfolio_size / size).max(1));
        let (control, mut shared) = (control.child(), None);
        let start = |thread| {
            let graph = shared.get_or_insert_with(|| graph.share()).clone();
            let (task, pool, control) = (task.clone(), Arc::clone(pool), control.clone());
            let work =
                move || with_deep_stack(|| run_worker(&graph.get(), &task, &pool, &control, [thread, count]));
            thread::Builder::new().spawn(work).ok()
        };
        let threads = (1..=count).map_while(start).collect();
        Self { control, threads }
    }

    pub(super) fn count(&self) -> usize {
        self.threads.len()
    }
}

fn run_worker(
    graph: &Presolved<'_>,
    task: &PortfolioTask,
    pool: &Arc<Pool>,
    control: &Control,
    [thread, count]: [usize; 2],
) {
    let Some(pooled) = PooledSolver::new(graph, task, pool, LpUse::None, control) else { return };
    let mut worker = Worker::new(graph, pooled, thread);
    worker.widen(graph, count);
    while !control.is_stopped() && !pool.standing().is_settled {
        if count - thread < control.borrowed_cores() {
            thread::sleep(Duration::from_millis(2));
        } else {
            worker.advance(graph, task, control);
        }
    }
}

impl Drop for WorkerThreads {
    fn drop(&mut self) {
        self.control.stop();
        for thread in self.threads.drain(..) {
            if let (Err(panic), false) = (thread.join(), thread::panicking()) {
                std::panic::resume_unwind(panic);
            }
        }
    }
}
