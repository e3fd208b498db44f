//! The searches of one thread, and whose turn it is.
//!
//! Branch and bound always has a full share of the work. Each other method has one for as long as it succeeds, and
//! then less and less.

use super::core_guided::CoreGuided;
use super::lns::Neighbourhoods;
use super::proof::Proof;
use super::seat::Seat;
use super::{Pace, Task};
use crate::base::Control;
use crate::graph::Graph;

/// A method that has never succeeded is down to a quarter of its share after so much work.
const FIRST_PATIENCE: f64 = 5000.0;
/// Two threads that seek a proof gain from clauses of so many levels. More of them divide this, so that none is swamped.
const LEVELS_FOR_A_PAIR: u32 = 8;

/// A method's work for each unit that branch and bound does: after long failure, and just after a success.
#[derive(Clone, Copy, Debug)]
struct Shares {
    least: f64,
    most: f64,
}

impl Shares {
    const CORES: Self = Self { least: 0.03, most: 1.0 };
    /// Every other thread leans toward them.
    const NEIGHBOURHOODS: [Self; 2] = [Self { least: 0.07, most: 2.0 }, Self { least: 0.25, most: 8.0 }];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Cores,
    Neighbourhoods,
}

enum Method {
    Cores(CoreGuided),
    Neighbourhoods(Box<Neighbourhoods>),
}

struct Member {
    kind: Kind,
    /// Set up at its first turn.
    search: Option<(Seat, Method)>,
    /// The lead's work, as it will be when this member's turn comes again.
    due: f64,
    /// Its own work at its last success.
    succeeded: u64,
    shares: Shares,
}

pub(super) struct Crew {
    /// 0 for the caller's.
    thread: usize,
    lead: Seat,
    proof: Proof,
    members: Vec<Member>,
}

impl Crew {
    pub(super) fn new(mut lead: Seat, thread: usize) -> Self {
        if thread > 0 {
            lead.lowered.solver.vary(thread);
        }
        let proof = Proof::new(thread == 0 && lead.lowered.solver.may_choose());
        Self { thread, lead, proof, members: Vec::new() }
    }

    pub(super) fn lead(&self) -> &Seat {
        &self.lead
    }

    pub(super) fn lead_mut(&mut self) -> &mut Seat {
        &mut self.lead
    }

    pub(super) fn into_lead(self) -> Seat {
        self.lead
    }

    /// Takes on this thread's part of the other methods, given the number of threads besides the caller's.
    pub(super) fn widen(&mut self, graph: &Graph, pace: Pace, helpers: usize) {
        let solver = &mut self.lead.lowered.solver;
        if graph.optimizes() {
            solver.mail.most_levels = LEVELS_FOR_A_PAIR.checked_div(helpers as u32).unwrap_or(0);
            if self.thread % 2 == 1 {
                solver.be_contrary();
            }
        }
        let set_up = solver.work() + pace.set_up_by_size * solver.trail.width() as u64;
        let member =
            |kind, due: u64, shares| Member { kind, search: None, due: due as f64, succeeded: 0, shares };
        if solver.fits_times(3) && CoreGuided::suits(&self.lead) && self.thread == helpers.min(2) {
            self.members.push(member(Kind::Cores, set_up, Shares::CORES));
        }
        if graph.optimizes() {
            let shares = Shares::NEIGHBOURHOODS[self.thread % 2];
            self.members.push(member(Kind::Neighbourhoods, set_up + pace.before_neighbourhoods, shares));
        }
    }

    /// One short turn of one search.
    pub(super) fn advance(&mut self, graph: &Graph, task: &Task, control: &Control) {
        let now = self.lead.lowered.solver.work() as f64;
        let has_solution = self.lead.pool.standing().best.is_some();
        for member in self.members.iter_mut().filter(|it| it.kind == Kind::Neighbourhoods && !has_solution) {
            member.due = member.due.max(now + 1.0);
        }
        let waiting = self.members.iter_mut().filter(|member| member.due <= now);
        let Some(member) = waiting.min_by(|a, b| a.due.total_cmp(&b.due)) else {
            self.proof.advance(&mut self.lead, task);
            self.lead.exchange();
            return;
        };
        if member.search.is_none() {
            let Some(mut seat) = Seat::new(graph, task, &self.lead.pool, control) else { return };
            let method = match member.kind {
                Kind::Cores => Method::Cores(CoreGuided::new(&seat)),
                Kind::Neighbourhoods => {
                    Method::Neighbourhoods(Box::new(Neighbourhoods::new(graph, &mut seat)))
                }
            };
            member.search = Some((seat, method));
        }
        member.advance(task);
    }
}

impl Member {
    fn advance(&mut self, task: &Task) {
        let Some((seat, method)) = &mut self.search else { return };
        let before = seat.lowered.solver.work();
        let is_success = match method {
            Method::Cores(cores) => cores.advance(seat, task),
            Method::Neighbourhoods(neighbourhoods) => neighbourhoods.advance(seat),
        };
        // No turn is free, so none can come round for ever.
        seat.lowered.solver.trail.extra_work += 1 + seat.lowered.variables.len() as u64 / 64;
        seat.exchange();
        let work = seat.lowered.solver.work();
        if is_success {
            self.succeeded = work;
        }
        let patience = FIRST_PATIENCE + self.succeeded as f64;
        let faith = (patience / (patience + (work - self.succeeded) as f64)).powi(2);
        self.due += (work - before) as f64 / (faith * self.shares.most).max(self.shares.least);
    }
}
