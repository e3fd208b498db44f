//! The rules and costs that the routes' own totals do not cover, evaluated by difference.
//!
//! Variables that neither give the order nor follow from it are *free*. They are changed to mend broken rules.

use fastrand::Rng;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::live::LiveValuation;
use super::mend::Mender;
use super::plan::{ABSENT, RoutePlan};
use super::variables::RouteVariables;
use crate::base::RoutingParams;
use crate::engines::lists::Lists;
use crate::engines::shortfall::shortfall;
use crate::graph::{Expr, ExprId, Graph, Scopes, Valuation, VarId};
use crate::presolve::routing::{RouteRule, Routing};

/// A rule on more stops says little about which belong together.
const MOST_PARTNERS: usize = 4;

/// What a change of a root means.
#[derive(Clone, Copy, Debug)]
enum RootRole {
    Rule(u32),
    Cost(i64),
}

pub(super) struct RouteRules<'a> {
    graph: &'a Graph,
    problem: &'a Routing,
    params: &'a RoutingParams,
    variables: RouteVariables<'a>,
    live: LiveValuation<'a>,
    /// By vehicle: the stops that the valuation has.
    written: Vec<Vec<u32>>,
    /// By expression.
    roles: Lists<RootRole>,
    is_open: Vec<bool>,
    broken: IndexSet<u32, FxBuildHasher>,
    /// An undefined term counts as 0, as some rule is then broken.
    cost: i128,
    /// The side costs are never lower.
    pub(super) least_cost: f64,
    /// The price of a broken rule is this times its own weight.
    price: f64,
    weights: Vec<f64>,
    /// By rule: its stops, if they are few.
    partners: FxHashMap<u32, Vec<u32>>,
    free: Vec<VarId>,
    /// The free variables that have changed since the plan was last kept, each with its value before.
    trail: Vec<(VarId, i64)>,
}

impl<'a> RouteRules<'a> {
    /// With every stop absent. `None` if the rules are too large.
    pub(super) fn new(graph: &'a Graph, problem: &'a Routing, params: &'a RoutingParams) -> Option<Self> {
        let (exprs, variables) = (problem.exprs(graph), RouteVariables::new(graph, problem));
        let rules = problem.side_rules.iter().zip(0..).map(|(rule, at)| (rule.0, RootRole::Rule(at)));
        let roots = rules.chain(problem.side_costs.iter().map(|&(by, id)| (id, RootRole::Cost(by))));
        let live = LiveValuation::new(
            exprs,
            roots.clone().map(|it| it.0),
            variables.blank(),
            params.routing_most_operands,
        )?;
        let owners = variables.owners();
        let is_free = |it: VarId| owners[it.index()].is_none() && graph.domains[it.index()].len() > 1;
        let (mut is_open, mut lists) = (Vec::<bool>::with_capacity(exprs.len()), FxHashMap::default());
        for id in exprs.ids() {
            let mut reads = exprs.as_variable(id).is_some_and(is_free);
            match &exprs[id] {
                Expr::Element(index, options) => {
                    let of_list = || options.iter().any(|it| is_open[it.index()]);
                    reads = is_open[index.index()] || *lists.entry(options.as_ptr()).or_insert_with(of_list);
                }
                expr => expr.for_each_operand(|operand| reads |= is_open[operand.index()]),
            }
            is_open.push(reads);
        }
        let mut scopes = Scopes::new(exprs);
        let partners = problem
            .side_rules
            .iter()
            .zip(0..)
            .filter(|_| problem.side_rules.len() <= params.routing_most_studied)
            .filter_map(|(rule, at)| {
                let stops: IndexSet<_> =
                    scopes.of(&[rule.0]).iter().filter_map(|it| owners[it.index()].flatten()).collect();
                (2..=MOST_PARTNERS).contains(&stops.len()).then(|| (at, Vec::from_iter(stops)))
            });
        let broken =
            problem.side_rules.iter().zip(0..).filter(|(rule, _)| live.valuation.holds(rule.0) != rule.1);
        let term =
            |&(by, id): &(i64, ExprId)| i128::from(by) * i128::from(live.valuation.int(id).unwrap_or(0));
        let least = |&(by, id): &(i64, ExprId)| {
            (by as f64 * exprs.range(id).low as f64).min(by as f64 * exprs.range(id).high as f64)
        };
        Some(Self {
            graph,
            problem,
            params,
            variables,
            written: vec![Vec::new(); problem.vehicles.len()],
            roles: Lists::new(exprs.len(), roots.map(|(id, role)| (id.index(), role))),
            is_open,
            broken: broken.map(|it| it.1).collect(),
            cost: problem.side_costs.iter().map(term).sum(),
            least_cost: problem.side_costs.iter().map(least).sum(),
            price: 1.0,
            weights: vec![1.0; problem.side_rules.len()],
            partners: partners.collect(),
            free: (0..owners.len() as u32).map(VarId).filter(|&it| is_free(it) && live.is_read(it)).collect(),
            trail: Vec::new(),
            live,
        })
    }

    pub(super) fn set_price(&mut self, price: f64) {
        self.price = price;
    }

    /// Takes on new routes for some vehicles.
    pub(super) fn write<'r>(&mut self, changed: impl Iterator<Item = (usize, &'r [u32])> + Clone) -> u64 {
        let (vehicles, live, mut steps) = (&self.problem.vehicles, &mut self.live, 0);
        let mut set = |variable, value| {
            live.set(variable, value);
            steps += 6;
        };
        changed.clone().for_each(|(at, _)| self.variables.clear(&vehicles[at], &self.written[at], &mut set));
        for (at, nodes) in changed {
            self.variables.write(&vehicles[at], nodes, &mut set);
            self.written[at].clear();
            self.written[at].extend(&nodes[1..nodes.len() - 1]);
        }
        steps + self.update()
    }

    /// Catches up with a plan, and mends what it can.
    pub(super) fn follow(&mut self, plan: &mut RoutePlan<'_>, random: &mut Rng) {
        let steps = self.write(plan.stale.iter().map(|&at| (at, &plan.routes[at].nodes[..])));
        plan.steps += steps + self.mend(self.params.routing_mending, random);
        plan.clear_stale();
    }

    fn update(&mut self) -> u64 {
        let Self { live, roles, broken, cost, problem, .. } = self;
        live.update(|id, old, new| {
            for &role in roles.of(id.index()) {
                match role {
                    RootRole::Cost(by) => {
                        *cost +=
                            i128::from(by) * (i128::from(new.unwrap_or(0)) - i128::from(old.unwrap_or(0)))
                    }
                    RootRole::Rule(at) if (new == Some(1)) == problem.side_rules[at as usize].1 => {
                        _ = broken.swap_remove(&at)
                    }
                    RootRole::Rule(at) => _ = broken.insert(at),
                }
            }
        })
    }

    fn mender<'m>(&'m self, random: &'m mut Rng) -> Mender<'m, 'a> {
        Mender { live: &self.live, domains: &self.graph.domains, is_open: &self.is_open, random }
    }

    fn change(&mut self, (variable, value): (VarId, i64)) -> u64 {
        self.trail.push((variable, self.live.assignment[variable.index()]));
        self.live.set(variable, value);
        self.update()
    }

    /// So many tries for each broken rule. A change stays unless it breaks more rules than it mends.
    pub(super) fn mend(&mut self, tries: usize, random: &mut Rng) -> u64 {
        let mut steps = 0;
        for _ in 0..if self.free.is_empty() { 0 } else { tries * self.broken.len() } {
            let Some(rule) = random.choice(0..self.broken.len()).map(|at| self.broken[at]) else { break };
            let ((id, holds), broken) = (self.problem.side_rules[rule as usize], self.broken.len());
            let Some(change) = self.mender(random).toward(id, (holds.into(), holds.into())) else { continue };
            steps += 200 + self.change(change);
            if self.broken.len() > broken
                && let Some((variable, value)) = self.trail.pop()
            {
                self.live.set(variable, value);
                steps += self.update();
            }
        }
        steps
    }

    /// Now and then changes a free variable, mostly so as to lower a side cost. True if it does.
    pub(super) fn vary(&mut self, random: &mut Rng) -> bool {
        let costs = &self.problem.side_costs;
        let term = random
            .choice(costs)
            .filter(|it| self.is_open[it.1.index()] && random.f64() < self.params.routing_vary_share);
        let change = term.and_then(|&(by, id)| {
            let (value, leap) = (self.live.valuation.int(id)?, 1_i64 << random.u32(..8).saturating_sub(3));
            self.mender(random)
                .toward(id, if by > 0 { (i64::MIN / 4, value - leap) } else { (value + leap, i64::MAX / 4) })
        });
        change.map(|change| self.change(change)).is_some()
    }

    pub(super) fn keep(&mut self) {
        self.trail.clear();
    }

    /// The next `follow` evaluates what that changes.
    pub(super) fn undo(&mut self) {
        self.trail.drain(..).rev().for_each(|(variable, value)| self.live.set(variable, value));
    }

    pub(super) fn holds(&self) -> bool {
        self.broken.is_empty()
    }

    pub(super) fn cost(&self) -> i128 {
        self.cost
    }

    fn price_of(&self, rule: u32) -> f64 {
        let distance =
            distance(self.live.exprs, &self.live.valuation, self.problem.side_rules[rule as usize]);
        self.price * self.weights[rule as usize] * (distance as f64).sqrt().max(1.0)
    }

    pub(super) fn penalty(&self) -> f64 {
        self.broken.iter().map(|&rule| self.price_of(rule)).sum()
    }

    /// Adds, by vehicle, the prices of the broken rules that an absent stop shares with a stop on its route.
    pub(super) fn add_hopes(&self, stop: u32, places: &[(u32, u32)], hopes: &mut [f64]) {
        for &rule in &self.broken {
            let partners = self.partners.get(&rule).filter(|it| it.contains(&stop)).into_iter().flatten();
            let vehicles = partners.map(|&it| places[it as usize].0).filter(|&it| it != ABSENT);
            vehicles.for_each(|vehicle| hopes[vehicle as usize] += self.price_of(rule));
        }
    }

    /// A rule that stays broken also gains on the others.
    pub(super) fn adapt_prices(&mut self, adapt: impl Fn(&mut f64, bool), rise: f64) {
        adapt(&mut self.price, !self.broken.is_empty());
        for &rule in &self.broken {
            self.weights[rule as usize] =
                (self.weights[rule as usize] + rise).min(self.params.routing_most_weight);
        }
    }

    /// The values of the free variables.
    pub(super) fn choices(&self) -> Vec<i64> {
        self.choices_in(&self.live.assignment)
    }

    pub(super) fn choices_in(&self, assignment: &[i64]) -> Vec<i64> {
        self.free.iter().map(|it| assignment[it.index()]).collect()
    }

    /// The reverse.
    pub(super) fn choose(&mut self, choices: &[i64]) {
        self.free.iter().zip(choices).for_each(|(&variable, &value)| self.live.set(variable, value));
        self.keep();
    }

    /// The value of each of the graph's variables.
    pub(super) fn assignment(&self) -> Vec<i64> {
        let mut assignment = self.live.assignment.clone();
        if !self.problem.defined.is_empty() {
            let valuation = Valuation::of(self.live.exprs, &assignment);
            self.problem
                .defined
                .iter()
                .for_each(|&(it, id)| assignment[it.index()] = valuation.int(id).unwrap_or(0));
        }
        assignment
    }
}

/// How far a rule that fails is from holding.
fn distance(exprs: &crate::graph::Exprs, valuation: &Valuation, (id, holds): RouteRule) -> u64 {
    let of = |&part: &ExprId| {
        if valuation.holds(part) == holds { 0 } else { distance(exprs, valuation, (part, holds)) }
    };
    let found = match (&exprs[id], holds) {
        _ if exprs.depth(id) > 12 => None,
        (&Expr::Not(inner), _) => Some(distance(exprs, valuation, (inner, !holds))),
        (&Expr::Compare(_, a, b), _) => valuation.int(a).zip(valuation.int(b)).map(|(a, b)| a.abs_diff(b)),
        (Expr::And(parts), true) | (Expr::Or(parts), false) => {
            Some(parts.iter().map(of).fold(0, u64::saturating_add))
        }
        // The premise of an implication is always one step from failing, which would hide the conclusion.
        (Expr::Or(parts), true) | (Expr::And(parts), false) => parts.last().map(of),
        (Expr::Global(global), true) => shortfall(global, valuation),
        _ => None,
    };
    found.unwrap_or(1).max(1)
}
