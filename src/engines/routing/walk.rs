//! The Metropolis walk over plans, and the prices of what they break.

use fastrand::Rng;

use super::map::StopMap;
use super::plan::{ABSENT, FaultPrices, RoutePlan};
use super::ruin::Opening;
use super::side::RouteRules;
use crate::base::RoutingParams;
use crate::presolve::routing::{FORBIDDEN, Routing};

/// So many moves show the size of a change in the side costs.
const SAMPLES: usize = 200;
/// No price of a fault leaves its first value by more than this factor.
const WIDEST_PRICE: f64 = 1e9;

/// A plan that breaks nothing, as far as the walk knows.
#[derive(Clone, Debug)]
pub(super) struct KeptPlan {
    pub(super) cost: i128,
    /// By vehicle.
    pub(super) stops: Vec<Vec<u32>>,
    /// The values of the variables that the side rules are free to choose.
    pub(super) choices: Vec<i64>,
}

pub(super) struct RouteWalk<'a> {
    pub(super) params: &'a RoutingParams,
    pub(super) plan: RoutePlan<'a>,
    pub(super) map: StopMap,
    pub(super) is_priced: bool,
    pub(super) prices: FaultPrices,
    /// `None` while no side rule has been seen to matter.
    pub(super) side: Option<RouteRules<'a>>,
    pub(super) random: Rng,
    /// The size of a typical change in cost.
    pub(super) scale: f64,
    /// The cost and the penalties of the plan that was last kept, and the side's part of that.
    energy: f64,
    side_part: f64,
    /// The steps spent on ruining, and on small moves.
    spent: [u64; 2],
    pub(super) best: Option<KeptPlan>,
    pub(super) operations: u64,
    removed: Vec<u32>,
    pub(super) openings: Vec<Opening>,
    /// By vehicle.
    pub(super) hopes: Vec<f64>,
}

impl<'a> RouteWalk<'a> {
    pub(super) fn new(problem: &'a Routing, params: &'a RoutingParams, seed: u64) -> Self {
        let most = |count: fn(&crate::presolve::routing::VehicleProfile) -> usize| {
            problem.profiles.iter().map(count).max().unwrap_or(0)
        };
        let (map, is_priced) = (StopMap::new(problem, params.routing_neighbours), problem.is_priced());
        // Steps between neighbours, as a start: the walk measures its own scale once it has a plan.
        let steps = problem
            .stops
            .iter()
            .filter_map(|&it| Some(problem.profiles[0].costs.get(it, *map.nearest[it as usize].last()?)));
        let scale = median(steps.filter(|&it| it != FORBIDDEN).map(|it| it.abs() as f64).collect());
        Self {
            params,
            plan: RoutePlan::new(problem),
            map,
            is_priced,
            prices: FaultPrices {
                loads: vec![scale; most(|it| it.loads.len())],
                clocks: vec![scale; most(|it| it.clocks.len())],
            },
            side: None,
            random: Rng::with_seed(seed),
            scale,
            energy: 0.0,
            side_part: 0.0,
            spent: [0, 0],
            best: None,
            operations: 0,
            removed: Vec::new(),
            openings: Vec::new(),
            hopes: Vec::new(),
        }
    }

    /// Inserts each stop that is absent, if it is required or pays.
    pub(super) fn complete(&mut self) {
        let mut absent = self.plan.problem.stops.clone();
        absent.retain(|&stop| self.plan.places[stop as usize].0 == ABSENT);
        self.recreate(&mut absent);
        self.settle(f64::INFINITY);
    }

    /// Goes back to the best plan, if there is one, and takes the measure of the moves from there.
    pub(super) fn begin_run(&mut self) {
        if let Some(best) = &self.best {
            self.plan.reset(&best.stops);
            self.side.iter_mut().for_each(|side| side.choose(&best.choices));
        }
        self.settle(f64::INFINITY);
        let RoutePlan { routes, problem, .. } = &self.plan;
        let legs = routes.iter().flat_map(|route| {
            let inner = route.costs.windows(2).zip(&route.nodes).skip(1);
            inner.map(|(costs, &from)| costs[1] - costs[0] - self.map.least_detour[from as usize])
        });
        let mut changes: Vec<_> = legs.filter(|&it| it < FORBIDDEN / 2).map(|it| it as f64).collect();
        if !self.is_priced && !problem.side_costs.is_empty() {
            changes = (0..SAMPLES).filter_map(|_| self.sample_side_cost()).collect();
        }
        self.scale = median(changes);
    }

    fn sample_side_cost(&mut self) -> Option<f64> {
        let (splices, side) = (self.draw_move()?, self.side.as_mut()?);
        side.follow(&mut self.plan, &mut self.random);
        let before = side.cost();
        self.plan.apply(&splices);
        side.follow(&mut self.plan, &mut self.random);
        let after = side.cost();
        self.undo();
        Some((after - before).abs() as f64 * self.params.routing_side_scale)
    }

    /// The side costs and the price of the broken side rules, for the plan as it is.
    pub(super) fn side_energy(&mut self) -> f64 {
        self.side.as_mut().map_or(0.0, |side| {
            side.follow(&mut self.plan, &mut self.random);
            side.cost() as f64 + side.penalty()
        })
    }

    fn undo(&mut self) {
        self.plan.undo();
        self.side.iter_mut().for_each(RouteRules::undo);
    }

    /// Keeps the plan if its energy has risen by no more than the allowance, and otherwise undoes it.
    fn settle(&mut self, allowance: f64) {
        let (arcs, penalty) = self.plan.totals(&self.prices);
        let side_part = self.side_energy();
        if penalty == 0.0 && arcs < FORBIDDEN / 2 && self.side.as_ref().is_none_or(RouteRules::holds) {
            let cost = self.plan.problem.constant
                + i128::from(arcs)
                + self.side.as_ref().map_or(0, RouteRules::cost);
            if self.best.as_ref().is_none_or(|best| cost < best.cost) {
                let stops = self.plan.routes.iter().map(|route| route.stops().to_vec()).collect();
                self.best = Some(KeptPlan {
                    cost,
                    stops,
                    choices: self.side.as_ref().map_or(Vec::new(), RouteRules::choices),
                });
                self.plan.steps += (self.plan.places.len() + 50 * self.plan.routes.len()) as u64;
            }
        }
        let energy = arcs as f64 + penalty + side_part;
        if energy - self.energy <= allowance {
            (self.energy, self.side_part) = (energy, side_part);
            self.plan.keep();
            self.side.iter_mut().for_each(RouteRules::keep);
        } else {
            self.undo();
        }
    }

    /// One ruin or one small move, whichever has had less than its share.
    pub(super) fn step(&mut self, temperature: f64) {
        let share = if self.side.is_some() {
            self.params.routing_side_move_share
        } else {
            self.params.routing_move_share
        };
        let is_move = (self.spent[1] as f64) < share * (self.spent[0] + self.spent[1]) as f64;
        let (before, allowance) = (self.plan.steps, -temperature * (1.0 - self.random.f64()).ln());
        if !is_move {
            let mut removed = std::mem::take(&mut self.removed);
            self.ruin(&mut removed);
            self.recreate(&mut removed);
            self.removed = removed;
            self.settle(allowance);
        } else if self.side.as_mut().is_some_and(|side| side.vary(&mut self.random)) {
            self.settle(allowance);
        } else if let Some(splices) = self.draw_move() {
            self.plan.steps += splices.iter().map(|it| 25 + 6 * it.middle.len() as u64).sum::<u64>();
            let price: f64 = splices.iter().map(|it| self.plan.price(it, &self.prices)).sum();
            if price <= allowance + self.side.as_ref().map_or(0.0, |side| self.side_part - side.least_cost) {
                self.plan.apply(&splices);
                self.settle(allowance);
            }
        }
        self.plan.steps += 40;
        self.spent[usize::from(is_move)] += self.plan.steps - before;
        self.operations += 1;
    }

    /// What is broken gets dearer and all else cheaper, which keeps the walk near the edge of what is allowed.
    pub(super) fn adapt_prices(&mut self) {
        let FaultPrices { loads, clocks } = &mut self.prices;
        let mut is_broken = vec![false; loads.len() + clocks.len()];
        for vehicle in 0..self.plan.routes.len() {
            let (excess, warps) = self.plan.faults(vehicle);
            excess
                .zip(0..)
                .chain(warps.zip(loads.len()..))
                .for_each(|(amount, at)| is_broken[at] |= amount > 0);
        }
        let (rise, fall, scale) =
            (self.params.routing_price_rise, self.params.routing_price_fall, self.scale);
        let adapt = |price: &mut f64, is_broken: bool| {
            *price = (*price * if is_broken { 1.0 + rise } else { 1.0 - fall })
                .clamp(scale / WIDEST_PRICE, scale * WIDEST_PRICE);
        };
        loads.iter_mut().chain(clocks).zip(is_broken).for_each(|(price, is_broken)| adapt(price, is_broken));
        self.side_energy();
        self.side.iter_mut().for_each(|side| side.adapt_prices(adapt, rise));
        self.settle(f64::INFINITY);
    }
}

/// Of those above 0, or 1 if there are none.
fn median(mut values: Vec<f64>) -> f64 {
    values.retain(|&it| it > 0.0);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(1.0)
}
