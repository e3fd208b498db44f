//! The threads besides the caller's. They work on until the task is settled or they are dropped, and so also through
//! the turns of other engines.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::Task;
use super::crew::Crew;
use super::pool::Pool;
use super::seat::Seat;
use crate::base::stack::with_deep_stack;
use crate::base::{Control, cores};
use crate::engines::Settings;
use crate::graph::Graph;

/// Each helper has solvers of its own, so a large model gets fewer: this over its signed variables, but at least one.
const SIZE_FOR_ALL: usize = 1 << 23;

pub(super) struct Helpers {
    control: Control,
    threads: Vec<JoinHandle<()>>,
}

impl Helpers {
    /// Starts as many as the system allows, of one fewer than `threads`.
    pub(super) fn start(graph: &Graph, task: &Task, pool: &Arc<Pool>, threads: usize, size: usize) -> Self {
        let threads = if threads == Settings::EVERY_CORE { cores() } else { threads };
        let count = (threads - 1).min((SIZE_FOR_ALL / size).max(1));
        let (control, mut shared) = (Control::default(), None);
        let start = |thread| {
            let graph = Arc::clone(shared.get_or_insert_with(|| Arc::new(graph.clone())));
            let (task, pool, control) = (task.clone(), Arc::clone(pool), control.clone());
            let work = move || with_deep_stack(|| help(&graph, &task, &pool, &control, [thread, count]));
            thread::Builder::new().spawn(work).ok()
        };
        let threads = (1..=count).map_while(start).collect();
        Self { control, threads }
    }

    pub(super) fn count(&self) -> usize {
        self.threads.len()
    }
}

fn help(graph: &Graph, task: &Task, pool: &Arc<Pool>, control: &Control, [thread, count]: [usize; 2]) {
    let Some(seat) = Seat::new(graph, task, pool, control) else { return };
    let mut crew = Crew::new(seat, thread);
    crew.widen(graph, task.pace, count);
    while !control.is_stopped() && !pool.standing().is_settled {
        crew.advance(graph, task, control);
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.control.stop();
        for thread in self.threads.drain(..) {
            if let (Err(panic), false) = (thread.join(), thread::panicking()) {
                std::panic::resume_unwind(panic);
            }
        }
    }
}
