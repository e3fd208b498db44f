//! One connected part of a network. Two searches take turns on it, and share their solutions and bounds.
//!
//! Search on a tree decomposition wins where the width is modest, and soft arc consistency where it is not.

use std::ops::ControlFlow;

use fastrand::Rng;

use super::and_or::AndOr;
use super::diffusion::{diffused, sweep_effort};
use super::effort::Effort;
use super::mini_buckets::Plan;
use super::network::Network;
use super::order::Order;
use super::soft::SoftSearch;
use super::table::Cost;

/// The search with the weaker bound gets this many times less effort; the square, if its gap is thrice as wide.
const HANDICAP: u64 = 4;
/// Costs are diffused at the first turn that is as long as this many sweeps, for at most the next number.
const SWEEPS_IN_A_TURN: u64 = 8;
const MOST_SWEEPS: u64 = 300;
/// No mini-bucket has more assignments than this.
const LARGEST_BUCKET: usize = 1 << 26;

pub(super) struct Part {
    /// The numbers of its variables in the whole network.
    pub(super) variables: Vec<usize>,
    network: Network,
    pub(super) order: Order,
    soft: Option<SoftSearch>,
    /// With the order that it was made for.
    tree: Option<(AndOr, Vec<usize>)>,
    /// The limit on the mini-buckets that `tree` has.
    bucket_limit: usize,
    /// The bound of each search.
    soft_bound: Cost,
    tree_bound: Cost,
    is_diffused: bool,
    /// By how much the last turn on the tree, and of seeking an order, ran over.
    tree_debt: u64,
    order_debt: u64,
    pub(super) best: Option<Vec<usize>>,
    /// The cost of `best`, or the network's ceiling.
    pub(super) cost: Cost,
    /// What has been spent on it.
    pub(super) effort: u64,
    random: Rng,
}

impl Part {
    /// Finding the order took `order_debt` steps.
    pub(super) fn new(
        variables: Vec<usize>,
        network: Network,
        (order, order_debt): (Order, u64),
        random: Rng,
    ) -> Self {
        let cost = network.ceiling;
        Self {
            variables,
            network,
            order,
            soft: None,
            tree: None,
            bucket_limit: 0,
            soft_bound: 0,
            tree_bound: 0,
            is_diffused: false,
            tree_debt: 0,
            order_debt,
            best: None,
            cost,
            effort: 0,
            random,
        }
    }

    pub(super) fn bound(&self) -> Cost {
        self.soft_bound.max(self.tree_bound).min(self.cost)
    }

    pub(super) fn is_solved(&self) -> bool {
        self.bound() == self.cost
    }

    pub(super) fn offer(&mut self, assignment: Vec<usize>) {
        let cost = self.network.cost(&assignment);
        if cost < self.cost {
            // A solution from a weaker bound would lead it astray.
            self.soft
                .iter_mut()
                .filter(|_| self.soft_bound <= self.tree_bound)
                .for_each(|soft| soft.aim_at(&assignment));
            (self.best, self.cost) = (Some(assignment), cost);
        }
    }

    fn share(&self, length: u64, own_bound: Cost) -> u64 {
        let (own_gap, least_gap) = (self.cost - own_bound, self.cost - self.bound());
        length / HANDICAP.pow(u32::from(own_gap > least_gap) + u32::from(own_gap / 3 > least_gap))
    }

    /// Once a turn is long enough, tries for a far better bound. If there is one, both searches start again from it.
    pub(super) fn diffuse(&mut self, turn: u64, effort: &mut Effort<'_>) {
        let sweep = sweep_effort(&self.network);
        if self.is_diffused || self.is_solved() || turn < SWEEPS_IN_A_TURN * sweep {
            return;
        }
        self.is_diffused = true;
        effort.allow(MOST_SWEEPS * sweep);
        let (network, bound) = diffused(&self.network, (self.bound(), self.cost), effort);
        if bound > self.bound() {
            (self.network, self.soft, self.tree) = (network, None, None);
            (self.soft_bound, self.tree_bound) = (bound, bound);
        }
    }

    /// A turn of soft arc consistency, of about `length` at most.
    pub(super) fn search_softly(&mut self, length: u64, effort: &mut Effort<'_>) {
        let length = self.share(length, self.soft_bound);
        let Self { network, best, cost, .. } = self;
        let soft = self.soft.get_or_insert_with(|| SoftSearch::new(network));
        effort.allow(length);
        let bound = soft.run(*cost, effort, &mut |solution, new| {
            debug_assert_eq!(network.cost(solution), new);
            (*best, *cost) = (Some(solution.to_vec()), new);
            ControlFlow::Continue(new)
        });
        self.soft_bound = self.soft_bound.max(bound.unwrap_or(self.cost));
        if bound.is_none() {
            (self.soft, self.tree) = (None, None);
        }
    }

    /// A turn of search on the tree, with bounds as strong as the turn and `room` entries allow.
    pub(super) fn search_tree(&mut self, length: u64, room: usize, effort: &mut Effort<'_>) {
        let length = self.share(length, self.tree_bound);
        if !is_paid_off(&mut self.tree_debt, length) {
            return;
        }
        self.improve_order(length / 8, effort);
        if self.tree.as_ref().is_none_or(|(_, order)| *order != self.order.variables) {
            let tree = AndOr::new(self.network.reordered(&self.order.variables), room / 8);
            (self.tree, self.bucket_limit) = (Some((tree, self.order.variables.clone())), 0);
        }
        let Some((mut tree, order)) = self.tree.take() else { return };
        if let Some(plan) = self.stronger_plan(&tree.network, length as usize, room) {
            tree.set_messages(Vec::new());
            let Some(messages) = plan.messages(&tree.network, effort.control) else { return };
            tree.set_messages(messages);
            effort.spend(plan.work as u64);
            self.tree_debt = if self.tree_bound == 0 { plan.work as u64 } else { 0 };
            self.tree_bound = self.tree_bound.max(tree.bound());
            self.offer(restored(tree.dive(), &order));
        }
        effort.allow(length);
        if let Ok(least) = tree.least(self.cost, effort) {
            effort.allow(u64::MAX);
            if least < self.cost {
                let _ = tree.for_each_tie(least, 0, effort, &mut |solution, _| {
                    self.offer(restored(solution, &order));
                    ControlFlow::Break(())
                });
            }
            self.tree_bound = self.tree_bound.max(least);
        }
        self.soft.take_if(|_| self.tree_bound >= self.cost);
        self.tree = Some((tree, order));
    }

    /// A new order forfeits what the tree has remembered, so it must be much better.
    fn improve_order(&mut self, length: u64, effort: &mut Effort<'_>) {
        effort.allow(length);
        while !effort.is_over() && self.order.entries.is_finite() && is_paid_off(&mut self.order_debt, length)
        {
            let noise = self.random.choice([0, 20, 50]).unwrap_or(0);
            let (order, steps) = Order::by_least_fill(&self.network, noise, &mut self.random, effort.control);
            self.order_debt = steps;
            effort.spend(2 * steps + 300 * self.variables.len() as u64);
            if order.work < 0.8 * self.order.work {
                self.order = order;
            }
        }
    }

    /// The largest mini-buckets that the work and the room allow, unless the tree has them already.
    fn stronger_plan(&mut self, network: &Network, work: usize, room: usize) -> Option<Plan> {
        let mut best = (self.bucket_limit == 0).then(|| Plan::new(network, 1));
        self.bucket_limit = self.bucket_limit.max(1);
        while self.bucket_limit < LARGEST_BUCKET && !best.as_ref().is_some_and(Plan::is_exact) {
            let limit = (self.bucket_limit * 2).max(work / network.sizes.len() / 64).min(LARGEST_BUCKET);
            let plan = Plan::new(network, limit);
            // An exact plan ends the search, which is worth more work.
            if plan.entries > room || plan.work / if plan.is_exact() { 4 } else { 1 } > work {
                break;
            }
            (best, self.bucket_limit) = (Some(plan), limit);
        }
        best
    }

    /// Visits each assignment that costs at most `slack` more than the optimum, with its excess. The search
    /// that proved the optimum does it.
    pub(super) fn for_each_tie(
        &mut self,
        slack: Cost,
        effort: &mut Effort<'_>,
        visit: &mut dyn FnMut(&[usize], Cost) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        effort.allow(u64::MAX);
        if let Some((tree, order)) = &mut self.tree {
            return tree.for_each_tie(self.cost, slack, effort, &mut |solution, excess| {
                visit(&restored(solution, order), excess)
            });
        }
        let ceiling = self.cost + slack + 1;
        let mut visit =
            |solution: &[usize], cost| visit(solution, cost - self.cost).map_continue(|()| ceiling);
        match SoftSearch::new(&self.network).run(ceiling, effort, &mut visit) {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }
}

/// Pays a turn toward a debt.
fn is_paid_off(debt: &mut u64, turn: u64) -> bool {
    *debt = debt.saturating_sub(turn);
    *debt == 0
}

/// An assignment of the reordered network, in the part's own numbering.
fn restored(assignment: &[usize], order: &[usize]) -> Vec<usize> {
    let mut restored = vec![0; order.len()];
    order.iter().zip(assignment).for_each(|(&variable, &value)| restored[variable] = value);
    restored
}
