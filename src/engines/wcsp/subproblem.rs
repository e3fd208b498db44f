//! One connected part of a network. Two searches take turns on it, and share their solutions and bounds.
//!
//! Search on a tree decomposition wins where the width is modest, and soft arc consistency where it is not.

use std::ops::ControlFlow;

use fastrand::Rng;

use super::and_or::AndOr;
use super::effort::{EFFORT_OF_A_UNIT, Effort};
use super::min_fill::EliminationOrder;
use super::mini_buckets::Plan;
use super::network::CostNetwork;
use super::soft::HybridBestFirst;
use super::table::{Cost, OnTie};
use super::trws::{reparametrised, sweep_effort};
use crate::base::{Method, WcspParams};

pub(super) struct Subproblem {
    /// The numbers of its variables in the whole network.
    pub(super) variables: Vec<usize>,
    network: CostNetwork,
    pub(super) order: EliminationOrder,
    soft: Option<HybridBestFirst>,
    /// With the order that it was made for.
    tree: Option<(AndOr, Vec<usize>)>,
    /// The limit on the mini-buckets that `tree` has.
    bucket_limit: usize,
    /// The bound of each search.
    soft_bound: Cost,
    tree_bound: Cost,
    has_run_trws: bool,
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

impl Subproblem {
    /// Finding the order took `order_debt` steps.
    pub(super) fn new(
        variables: Vec<usize>,
        network: CostNetwork,
        (order, order_debt): (EliminationOrder, u64),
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
            has_run_trws: false,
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
            if let Some(soft) = self.soft.as_mut().filter(|_| self.soft_bound <= self.tree_bound) {
                soft.aim_at(&assignment);
            }
            (self.best, self.cost) = (Some(assignment), cost);
        }
    }

    /// Takes a turn, and enters what it cost and found in the ledger.
    pub(super) fn account<'a>(
        &mut self,
        method: Method,
        effort: &mut Effort<'a>,
        turn: impl FnOnce(&mut Self, &mut Effort<'a>),
    ) {
        let (spent, cost, bound) = (effort.spent, self.cost, self.bound());
        turn(self, effort);
        self.effort += effort.spent - spent;
        effort.control.ledger().record(method, |totals| {
            totals.work += (effort.spent - spent) / EFFORT_OF_A_UNIT;
            totals.solutions += u64::from(self.cost < cost);
            totals.bounds += u64::from(self.bound() > bound);
        });
    }

    fn share(&self, length: u64, own_bound: Cost, params: &WcspParams) -> u64 {
        let (own_gap, least_gap) = (self.cost - own_bound, self.cost - self.bound());
        let lags = u32::from(own_gap > least_gap) + u32::from(own_gap / params.wcsp_wide_gap > least_gap);
        length / params.wcsp_handicap.pow(lags)
    }

    /// Once a turn is long enough, tries for a far better bound. If there is one, both searches start again from it.
    pub(super) fn pass_messages(&mut self, turn: u64, effort: &mut Effort<'_>) {
        let (sweep, params) = (sweep_effort(&self.network), &effort.control.params().wcsp);
        if self.has_run_trws || self.is_solved() || turn < params.wcsp_trws_start * sweep {
            return;
        }
        self.has_run_trws = true;
        effort.allow(params.wcsp_trws_sweeps * sweep);
        self.account(Method::Trws, effort, |part, effort| {
            let (network, bound) = reparametrised(&part.network, (part.bound(), part.cost), effort);
            if bound > part.bound() {
                (part.network, part.soft, part.tree) = (network, None, None);
                (part.soft_bound, part.tree_bound) = (bound, bound);
            }
        });
    }

    /// A turn of soft arc consistency, of about `length` at most.
    pub(super) fn search_by_edac(&mut self, length: u64, effort: &mut Effort<'_>) {
        let length = self.share(length, self.soft_bound, &effort.control.params().wcsp);
        let Self { network, best, cost, .. } = self;
        let soft = self.soft.get_or_insert_with(|| HybridBestFirst::new(network));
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
    pub(super) fn search_and_or(&mut self, length: u64, room: usize, effort: &mut Effort<'_>) {
        let params = &effort.control.params().wcsp;
        let length = self.share(length, self.tree_bound, params);
        if !is_paid_off(&mut self.tree_debt, length) {
            return;
        }
        self.improve_order(length / params.wcsp_order_share, effort);
        if self.tree.as_ref().is_none_or(|(_, order)| *order != self.order.variables) {
            let tree =
                AndOr::new(self.network.reordered(&self.order.variables), room / params.wcsp_cache_share);
            (self.tree, self.bucket_limit) = (Some((tree, self.order.variables.clone())), 0);
        }
        let Some((mut tree, order)) = self.tree.take() else { return };
        if let Some(plan) = self.stronger_plan(&tree.network, length as usize, room, params) {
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
            let params = &effort.control.params().wcsp;
            let noise = self.random.choice([0, params.wcsp_low_noise, params.wcsp_high_noise]).unwrap_or(0);
            let (order, steps) =
                EliminationOrder::min_fill(&self.network, noise, &mut self.random, effort.control);
            self.order_debt = steps;
            effort.spend(2 * steps + 300 * self.variables.len() as u64);
            if order.work < params.wcsp_order_gain * self.order.work {
                self.order = order;
            }
        }
    }

    /// The largest mini-buckets that the work and the room allow, unless the tree has them already.
    fn stronger_plan(
        &mut self,
        network: &CostNetwork,
        work: usize,
        room: usize,
        params: &WcspParams,
    ) -> Option<Plan> {
        let mut best = (self.bucket_limit == 0).then(|| Plan::new(network, 1, params));
        self.bucket_limit = self.bucket_limit.max(1);
        while self.bucket_limit < params.wcsp_largest_bucket && !best.as_ref().is_some_and(Plan::is_exact) {
            let limit = (self.bucket_limit * 2)
                .max(work / network.sizes.len() / params.wcsp_bucket_passes)
                .min(params.wcsp_largest_bucket);
            let plan = Plan::new(network, limit, params);
            // An exact plan ends the search, which is worth more work.
            if plan.entries > room
                || plan.work / if plan.is_exact() { params.wcsp_exact_bonus } else { 1 } > work
            {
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
        visit: OnTie<'_>,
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
        match HybridBestFirst::new(&self.network).run(ceiling, effort, &mut visit) {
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
