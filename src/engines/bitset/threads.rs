//! Shares a search among threads, and hands its results to the caller in the order of a single thread.
//!
//! The work is a list of jobs in search order. A worker takes the first job that can run, does a slice of
//! it and puts it back, dividing it first if another worker has nothing to do. The caller takes results
//! from the first job alone. A job with many results waiting does not run, so memory stays flat.

use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::tree::{BatchedTree, SliceResult};
use crate::base::Control;
use crate::engines::Ending;

enum JobState<'a> {
    Waiting(BatchedTree<'a>),
    /// With the number of the worker that has the tree.
    Running(usize),
    Finished,
}

struct SubtreeJob<'a> {
    state: JobState<'a>,
    result: SliceResult,
}

impl<'a> SubtreeJob<'a> {
    fn new(tree: BatchedTree<'a>) -> Self {
        Self { state: JobState::Waiting(tree), result: SliceResult::default() }
    }

    fn can_run(&self, most_rows: usize) -> bool {
        matches!(self.state, JobState::Waiting(_)) && self.result.rows.len() < most_rows
    }

    fn is_finished(&self) -> bool {
        matches!(self.state, JobState::Finished)
    }

    fn has_news(&self) -> bool {
        self.is_finished() || !self.result.rows.is_empty()
    }
}

struct JobList<'a> {
    jobs: Vec<SubtreeJob<'a>>,
    idle_workers: usize,
    closed: bool,
}

impl JobList<'_> {
    /// Joins each finished job to the next if that holds no more solutions in memory, as when counting.
    fn merge_finished(&mut self, most_rows: usize) {
        self.jobs.dedup_by(|later, earlier| {
            let merges =
                earlier.is_finished() && earlier.result.rows.len() + later.result.rows.len() < most_rows;
            if merges {
                earlier.state = std::mem::replace(&mut later.state, JobState::Finished);
                earlier.result.absorb(std::mem::take(&mut later.result));
            }
            merges
        });
    }
}

struct WorkerPool<'a> {
    board: Mutex<JobList<'a>>,
    work_ready: Condvar,
    news_ready: Condvar,
    most_jobs: usize,
    most_rows: usize,
    control: &'a Control,
}

/// Whoever leaves, even by a panic, releases everyone who waits.
struct CloseOnDrop<'pool, 'a>(&'pool WorkerPool<'a>);

impl Drop for CloseOnDrop<'_, '_> {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.work_ready.notify_all();
        self.0.news_ready.notify_all();
    }
}

pub(super) type Receiver<'a> = dyn FnMut(SliceResult) -> ControlFlow<()> + 'a;

/// Finishes the search on `threads` workers, or gives the tree back if the system allows none.
///
/// After an early end, `receive` still gets the operations done and the solutions that were only counted.
pub(super) fn finish<'a>(
    tree: BatchedTree<'a>,
    threads: usize,
    control: &'a Control,
    receive: &mut Receiver<'_>,
) -> Result<Ending, BatchedTree<'a>> {
    let pool = WorkerPool {
        board: Mutex::new(JobList { jobs: Vec::new(), idle_workers: 0, closed: false }),
        work_ready: Condvar::new(),
        news_ready: Condvar::new(),
        most_jobs: 2 * threads + control.params().bitset.bitset_spare_jobs,
        most_rows: control.params().bitset.bitset_waiting_rows,
        control,
    };
    let ending = thread::scope(|scope| {
        let pool = &pool;
        let _close = CloseOnDrop(pool);
        let start = |worker| thread::Builder::new().spawn_scoped(scope, move || pool.work(worker)).ok();
        if (0..threads).map_while(start).count() == 0 {
            return Err(tree);
        }
        pool.lock().jobs.push(SubtreeJob::new(tree));
        pool.work_ready.notify_one();
        Ok(pool.deliver(receive))
    })?;
    for job in std::mem::take(&mut pool.lock().jobs) {
        let SliceResult { operations, solutions, rows } = job.result;
        let solutions = if rows.is_empty() { solutions } else { 0 };
        let _ = receive(SliceResult { operations, solutions, rows: Vec::new() });
    }
    Ok(ending)
}

impl<'a> WorkerPool<'a> {
    /// A panic closes the board and then surfaces when the threads are joined, so poison needs no care.
    fn lock(&self) -> MutexGuard<'_, JobList<'a>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, receive: &mut Receiver<'_>) -> Ending {
        loop {
            let quiet = |board: &mut JobList<'_>| {
                !board.closed && board.jobs.first().is_some_and(|job| !job.has_news())
            };
            let mut board =
                self.news_ready.wait_while(self.lock(), quiet).unwrap_or_else(PoisonError::into_inner);
            if board.jobs.is_empty() {
                return Ending::Exhausted;
            }
            if board.closed {
                return Ending::Stopped;
            }
            let result = std::mem::take(&mut board.jobs[0].result);
            if board.jobs[0].is_finished() {
                board.jobs.remove(0);
            }
            drop(board);
            self.work_ready.notify_one();
            if receive(result).is_break() {
                return Ending::Stopped;
            }
        }
    }

    fn work(&self, worker: usize) {
        let _close = CloseOnDrop(self);
        while let Some(mut tree) = self.take(worker) {
            let mut result = SliceResult::default();
            for _ in 0..self.control.params().bitset.bitset_slices_per_turn {
                if result.rows.len() < self.most_rows && !self.control.is_stopped() {
                    result.absorb(tree.advance(false));
                }
            }
            self.control.add_operations(result.operations);
            self.put_back(worker, tree, result);
        }
    }

    /// Waits for a job, until the search ends.
    fn take(&self, worker: usize) -> Option<BatchedTree<'a>> {
        let mut board = self.lock();
        while !board.closed && !self.control.is_stopped() {
            if let Some(position) = board.jobs.iter().position(|job| job.can_run(self.most_rows))
                && let JobState::Waiting(mut tree) =
                    std::mem::replace(&mut board.jobs[position].state, JobState::Running(worker))
            {
                if board.idle_workers > 0 {
                    if board.jobs.len() < self.most_jobs
                        && let Some(later) = tree.split_off()
                    {
                        board.jobs.insert(position + 1, SubtreeJob::new(later));
                    }
                    if board.jobs.iter().any(|job| job.can_run(self.most_rows)) {
                        self.work_ready.notify_one();
                    }
                }
                return Some(tree);
            }
            board.idle_workers += 1;
            board = self.work_ready.wait(board).unwrap_or_else(PoisonError::into_inner);
            board.idle_workers -= 1;
        }
        None
    }

    fn put_back(&self, worker: usize, tree: BatchedTree<'a>, result: SliceResult) {
        let mut board = self.lock();
        let is_mine =
            |job: &&mut SubtreeJob<'_>| matches!(job.state, JobState::Running(owner) if owner == worker);
        let job = board.jobs.iter_mut().find(is_mine).expect("a running job stays on the board");
        job.state = if tree.is_finished() { JobState::Finished } else { JobState::Waiting(tree) };
        job.result.absorb(result);
        board.merge_finished(self.most_rows);
        if board.jobs[0].has_news() {
            self.news_ready.notify_one();
        }
    }
}
