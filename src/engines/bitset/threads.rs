//! Shares a search among threads, and hands its results to the caller in the order of a single thread.
//!
//! The work is a list of jobs in search order. A worker takes the first job that can run, does a slice of
//! it and puts it back, dividing it first if another worker has nothing to do. The caller takes results
//! from the first job alone. A job with many results waiting does not run, so memory stays flat.

use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::tree::{Harvest, Tree};
use crate::base::Control;
use crate::engines::Ending;

/// A job rests while this many rows of its solutions wait for the caller.
const MOST_WAITING_ROWS: usize = 1 << 16;
/// Room for the resting jobs that repeated halving leaves, besides two jobs for each worker.
const SPARE_JOBS: usize = 32;
/// Workers visit the list after so many slices, to keep its lock quiet.
const SLICES_PER_TURN: usize = 8;

enum State<'a> {
    Waiting(Tree<'a>),
    /// With the number of the worker that has the tree.
    Running(usize),
    Finished,
}

struct Job<'a> {
    state: State<'a>,
    harvest: Harvest,
}

impl<'a> Job<'a> {
    fn new(tree: Tree<'a>) -> Self {
        Self { state: State::Waiting(tree), harvest: Harvest::default() }
    }

    fn can_run(&self) -> bool {
        matches!(self.state, State::Waiting(_)) && self.harvest.rows.len() < MOST_WAITING_ROWS
    }

    fn is_finished(&self) -> bool {
        matches!(self.state, State::Finished)
    }

    fn has_news(&self) -> bool {
        self.is_finished() || !self.harvest.rows.is_empty()
    }
}

struct Board<'a> {
    jobs: Vec<Job<'a>>,
    idle_workers: usize,
    closed: bool,
}

impl Board<'_> {
    /// Joins each finished job to the next if that holds no more solutions in memory, as when counting.
    fn merge_finished(&mut self) {
        self.jobs.dedup_by(|later, earlier| {
            let merges = earlier.is_finished()
                && earlier.harvest.rows.len() + later.harvest.rows.len() < MOST_WAITING_ROWS;
            if merges {
                earlier.state = std::mem::replace(&mut later.state, State::Finished);
                earlier.harvest.absorb(std::mem::take(&mut later.harvest));
            }
            merges
        });
    }
}

struct Team<'a> {
    board: Mutex<Board<'a>>,
    work_ready: Condvar,
    news_ready: Condvar,
    most_jobs: usize,
    control: &'a Control,
}

/// Whoever leaves, even by a panic, releases everyone who waits.
struct CloseOnDrop<'team, 'a>(&'team Team<'a>);

impl Drop for CloseOnDrop<'_, '_> {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.work_ready.notify_all();
        self.0.news_ready.notify_all();
    }
}

pub(super) type Receiver<'a> = dyn FnMut(Harvest) -> ControlFlow<()> + 'a;

/// Finishes the search on `threads` workers, or gives the tree back if the system allows none.
///
/// After an early end, `receive` still gets the operations done and the solutions that were only counted.
pub(super) fn finish<'a>(
    tree: Tree<'a>,
    threads: usize,
    control: &'a Control,
    receive: &mut Receiver<'_>,
) -> Result<Ending, Tree<'a>> {
    let team = Team {
        board: Mutex::new(Board { jobs: Vec::new(), idle_workers: 0, closed: false }),
        work_ready: Condvar::new(),
        news_ready: Condvar::new(),
        most_jobs: 2 * threads + SPARE_JOBS,
        control,
    };
    let ending = thread::scope(|scope| {
        let team = &team;
        let _close = CloseOnDrop(team);
        let start = |worker| thread::Builder::new().spawn_scoped(scope, move || team.work(worker)).ok();
        if (0..threads).map_while(start).count() == 0 {
            return Err(tree);
        }
        team.lock().jobs.push(Job::new(tree));
        team.work_ready.notify_one();
        Ok(team.deliver(receive))
    })?;
    for job in std::mem::take(&mut team.lock().jobs) {
        let Harvest { operations, solutions, rows } = job.harvest;
        let solutions = if rows.is_empty() { solutions } else { 0 };
        let _ = receive(Harvest { operations, solutions, rows: Vec::new() });
    }
    Ok(ending)
}

impl<'a> Team<'a> {
    /// A panic closes the board and then surfaces when the threads are joined, so poison needs no care.
    fn lock(&self) -> MutexGuard<'_, Board<'a>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, receive: &mut Receiver<'_>) -> Ending {
        loop {
            let quiet = |board: &mut Board<'_>| {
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
            let harvest = std::mem::take(&mut board.jobs[0].harvest);
            if board.jobs[0].is_finished() {
                board.jobs.remove(0);
            }
            drop(board);
            self.work_ready.notify_one();
            if receive(harvest).is_break() {
                return Ending::Stopped;
            }
        }
    }

    fn work(&self, worker: usize) {
        let _close = CloseOnDrop(self);
        while let Some(mut tree) = self.take(worker) {
            let mut harvest = Harvest::default();
            for _ in 0..SLICES_PER_TURN {
                if harvest.rows.len() < MOST_WAITING_ROWS && !self.control.is_stopped() {
                    harvest.absorb(tree.advance(false));
                }
            }
            self.control.add_operations(harvest.operations);
            self.put_back(worker, tree, harvest);
        }
    }

    /// Waits for a job, until the search ends.
    fn take(&self, worker: usize) -> Option<Tree<'a>> {
        let mut board = self.lock();
        while !board.closed && !self.control.is_stopped() {
            if let Some(position) = board.jobs.iter().position(Job::can_run)
                && let State::Waiting(mut tree) =
                    std::mem::replace(&mut board.jobs[position].state, State::Running(worker))
            {
                if board.idle_workers > 0 {
                    if board.jobs.len() < self.most_jobs
                        && let Some(later) = tree.split_off()
                    {
                        board.jobs.insert(position + 1, Job::new(later));
                    }
                    if board.jobs.iter().any(Job::can_run) {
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

    fn put_back(&self, worker: usize, tree: Tree<'a>, harvest: Harvest) {
        let mut board = self.lock();
        let is_mine = |job: &&mut Job<'_>| matches!(job.state, State::Running(owner) if owner == worker);
        let job = board.jobs.iter_mut().find(is_mine).expect("a running job stays on the board");
        job.state = if tree.is_finished() { State::Finished } else { State::Waiting(tree) };
        job.harvest.absorb(harvest);
        board.merge_finished();
        if board.jobs[0].has_news() {
            self.news_ready.notify_one();
        }
    }
}
