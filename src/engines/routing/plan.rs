//! Routes, with the totals by which a change is priced in constant time (Vidal and others 2013).
//!
//! A route may break its limits and miss its windows. A late arrival is turned back to the window's close, and the
//! time so *warped* measures the fault (Nagata, Bräysy and Dullaert 2010).

use smallvec::SmallVec;

use crate::presolve::routing::{Clock, Routing};

pub(super) const ABSENT: u32 = u32::MAX;

/// One clock at one place of a route.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClockState {
    /// The level on coming from the start, and the warp up to here.
    pub(super) earliest: i64,
    pub(super) warp_before: i64,
    /// The level above which more is warped on the way to the end, and the warp from here on.
    pub(super) latest: i64,
    pub(super) warp_after: i64,
}

#[derive(Debug, Default)]
pub(super) struct Route {
    /// Its start, its stops and its end.
    pub(super) nodes: Vec<u32>,
    /// By place: the cost up to it.
    pub(super) costs: Vec<i64>,
    /// By load and place: the total up to it and with it.
    pub(super) loads: Vec<i64>,
    /// By clock and place.
    pub(super) moments: Vec<ClockState>,
}

/// The price of a unit too much, by load and by clock.
#[derive(Clone, Debug)]
pub(super) struct FaultPrices {
    pub(super) loads: Vec<f64>,
    pub(super) clocks: Vec<f64>,
}

/// A new route for a vehicle: its own up to a place, then some stops, then the rest of a route of the same kind.
pub(super) struct Splice {
    pub(super) vehicle: usize,
    pub(super) head: usize,
    pub(super) middle: SmallVec<[u32; 16]>,
    /// A vehicle, and the first place that is taken from its route.
    pub(super) tail: (usize, usize),
}

pub(super) struct RoutePlan<'a> {
    pub(super) problem: &'a Routing,
    /// By vehicle.
    pub(super) routes: Vec<Route>,
    /// By stop: its vehicle or `ABSENT`, and its place.
    pub(super) places: Vec<(u32, u32)>,
    /// By vehicle: its route when the plan was last kept, which is up to date only if it is in `changed`.
    kept: Vec<Route>,
    changed: Vec<usize>,
    /// The vehicles whose routes have changed since the caller last cleared this.
    pub(super) stale: Vec<usize>,
    is_stale: Vec<bool>,
    /// In about nanoseconds.
    pub(super) steps: u64,
}

impl Clock {
    /// The level at a node after an arc, and the warp that it takes.
    #[inline]
    pub(super) fn arrive(&self, level: i64, from: u32, to: u32) -> (i64, i64) {
        let (opens, closes) = self.windows[to as usize];
        let level = (level + self.rises.get(from, to)).max(opens);
        (level.min(closes), (level - closes).max(0))
    }
}

impl Route {
    pub(super) fn stops(&self) -> &[u32] {
        &self.nodes[1..self.nodes.len() - 1]
    }

    pub(super) fn cost(&self) -> i64 {
        self.costs[self.nodes.len() - 1]
    }

    #[inline]
    pub(super) fn load(&self, load: usize) -> i64 {
        self.loads[(load + 1) * self.nodes.len() - 1]
    }

    #[inline]
    pub(super) fn warp(&self, clock: usize) -> i64 {
        self.moments[(clock + 1) * self.nodes.len() - 1].warp_before
    }

    fn copy(&mut self, other: &Self) {
        self.nodes.clone_from(&other.nodes);
        self.costs.clone_from(&other.costs);
        self.loads.clone_from(&other.loads);
        self.moments.clone_from(&other.moments);
    }
}

impl<'a> RoutePlan<'a> {
    /// With every stop absent.
    pub(super) fn new(problem: &'a Routing) -> Self {
        let count = problem.vehicles.len();
        let empty =
            problem.vehicles.iter().map(|it| Route { nodes: vec![it.start, it.end], ..Route::default() });
        let mut plan = Self {
            problem,
            routes: empty.collect(),
            places: vec![(ABSENT, 0); problem.nodes()],
            kept: (0..count).map(|_| Route::default()).collect(),
            changed: Vec::new(),
            stale: Vec::from_iter(0..count),
            is_stale: vec![true; count],
            steps: 0,
        };
        (0..count).for_each(|vehicle| plan.refresh(vehicle));
        plan
    }

    /// Changes the nodes of a route. The caller marks as absent any stop that it takes out for good.
    pub(super) fn edit(&mut self, vehicle: usize, change: impl FnOnce(&mut Vec<u32>)) {
        if !self.changed.contains(&vehicle) {
            self.changed.push(vehicle);
            self.kept[vehicle].copy(&self.routes[vehicle]);
        }
        change(&mut self.routes[vehicle].nodes);
        self.mark_stale(vehicle);
        self.refresh(vehicle);
    }

    fn mark_stale(&mut self, vehicle: usize) {
        if !std::mem::replace(&mut self.is_stale[vehicle], true) {
            self.stale.push(vehicle);
        }
    }

    pub(super) fn clear_stale(&mut self) {
        self.stale.drain(..).for_each(|vehicle| self.is_stale[vehicle] = false);
    }

    /// Takes so many stops out, from a place on.
    pub(super) fn remove(&mut self, vehicle: usize, places: std::ops::Range<usize>, removed: &mut Vec<u32>) {
        let first = removed.len();
        self.edit(vehicle, |nodes| removed.extend(nodes.drain(places)));
        removed[first..].iter().for_each(|&stop| self.places[stop as usize].0 = ABSENT);
    }

    /// Takes on these stops for each vehicle, for good.
    pub(super) fn reset(&mut self, stops: &[Vec<u32>]) {
        self.places.fill((ABSENT, 0));
        for (vehicle, stops) in stops.iter().enumerate() {
            self.edit(vehicle, |nodes| drop(nodes.splice(1..nodes.len() - 1, stops.iter().copied())));
        }
        self.keep();
    }

    pub(super) fn keep(&mut self) {
        self.changed.clear();
    }

    /// Goes back to the plan that was last kept.
    pub(super) fn undo(&mut self) {
        for &vehicle in &self.changed {
            self.routes[vehicle].stops().iter().for_each(|&stop| self.places[stop as usize].0 = ABSENT);
        }
        while let Some(vehicle) = self.changed.pop() {
            std::mem::swap(&mut self.routes[vehicle], &mut self.kept[vehicle]);
            self.mark_stale(vehicle);
            self.note_places(vehicle);
        }
    }

    fn note_places(&mut self, vehicle: usize) {
        for (&stop, place) in self.routes[vehicle].stops().iter().zip(1..) {
            self.places[stop as usize] = (vehicle as u32, place);
        }
    }

    fn refresh(&mut self, vehicle: usize) {
        self.note_places(vehicle);
        let profile = &self.problem.profiles[self.problem.vehicles[vehicle].profile];
        let Route { nodes, costs, loads, moments } = &mut self.routes[vehicle];
        let running = |total: &mut i64, amount: i64| Some(*total + amount).inspect(|&it| *total = it);
        costs.clear();
        costs.push(0);
        costs.extend(nodes.windows(2).map(|arc| profile.costs.get(arc[0], arc[1])).scan(0, running));
        loads.clear();
        profile
            .loads
            .iter()
            .for_each(|amounts| loads.extend(nodes.iter().map(|&it| amounts[it as usize]).scan(0, running)));
        moments.resize(profile.clocks.len() * nodes.len(), ClockState::default());
        for (clock, moments) in profile.clocks.iter().zip(moments.chunks_exact_mut(nodes.len())) {
            let last = nodes.len() - 1;
            (moments[0].earliest, moments[0].warp_before) = (clock.windows[nodes[0] as usize].0, 0);
            (moments[last].latest, moments[last].warp_after) = (clock.windows[nodes[last] as usize].1, 0);
            for at in 1..=last {
                let (level, warp) = clock.arrive(moments[at - 1].earliest, nodes[at - 1], nodes[at]);
                (moments[at].earliest, moments[at].warp_before) = (level, moments[at - 1].warp_before + warp);
                let (back, next) = (last - at, moments[last - at + 1]);
                let (opens, closes) = clock.windows[nodes[back] as usize];
                let level = closes.min(next.latest - clock.rises.get(nodes[back], nodes[back + 1]));
                (moments[back].latest, moments[back].warp_after) =
                    (level.max(opens), next.warp_after + (opens - level).max(0));
            }
        }
        self.steps += 30 + (nodes.len() * (3 + profile.loads.len() + 6 * profile.clocks.len())) as u64;
    }

    /// By how much a route passes each limit, and how much it warps each clock.
    pub(super) fn faults(&self, vehicle: usize) -> (impl Iterator<Item = i64>, impl Iterator<Item = i64>) {
        let (route, limits) = (&self.routes[vehicle], &self.problem.vehicles[vehicle].limits);
        let excess = limits.iter().enumerate().map(|(load, limit)| (route.load(load) - limit).max(0));
        (excess, (0..route.moments.len() / route.nodes.len()).map(|clock| route.warp(clock)))
    }

    pub(super) fn penalty(&self, vehicle: usize, prices: &FaultPrices) -> f64 {
        let (excess, warps) = self.faults(vehicle);
        excess
            .zip(&prices.loads)
            .chain(warps.zip(&prices.clocks))
            .map(|(amount, price)| amount as f64 * price)
            .sum()
    }

    /// The cost of the arcs, and the penalties.
    pub(super) fn totals(&mut self, prices: &FaultPrices) -> (i64, f64) {
        self.steps += 8 * self.routes.len() as u64;
        let each = self
            .routes
            .iter()
            .enumerate()
            .map(|(vehicle, route)| (route.cost(), self.penalty(vehicle, prices)));
        each.fold((0, 0.0), |sum, it| (sum.0.saturating_add(it.0), sum.1 + it.1))
    }

    /// By how much the cost and the penalty of a vehicle would rise. It takes time for the middle only.
    pub(super) fn price(&self, Splice { vehicle, head, middle, tail }: &Splice, prices: &FaultPrices) -> f64 {
        let (own, other, driver) =
            (&self.routes[*vehicle], &self.routes[tail.0], &self.problem.vehicles[*vehicle]);
        // A route always ends at its own depot.
        let rest = if tail.1 + 1 == other.nodes.len() {
            own.nodes[own.nodes.len() - 1]
        } else {
            other.nodes[tail.1]
        };
        let profile = &self.problem.profiles[driver.profile];
        let arcs = || {
            [own.nodes[*head]]
                .into_iter()
                .chain(middle.iter().copied())
                .zip(middle.iter().copied().chain([rest]))
        };
        let between: i64 = arcs().map(|(from, to)| profile.costs.get(from, to)).sum();
        let mut change =
            (own.costs[*head] + between + (other.cost() - other.costs[tail.1]) - own.cost()) as f64;
        for (at, (amounts, limit)) in profile.loads.iter().zip(&driver.limits).enumerate() {
            let between: i64 = middle.iter().map(|&it| amounts[it as usize]).sum();
            let load = own.loads[at * own.nodes.len() + head] + between + other.load(at)
                - other.loads[at * other.nodes.len() + tail.1 - 1];
            change += prices.loads[at] * ((load - limit).max(0) - (own.load(at) - limit).max(0)) as f64;
        }
        for (at, clock) in profile.clocks.iter().enumerate() {
            let (before, after) =
                (own.moments[at * own.nodes.len() + head], other.moments[at * other.nodes.len() + tail.1]);
            let (mut level, mut warp) = (before.earliest, before.warp_before + after.warp_after);
            for (from, to) in arcs().take(middle.len()) {
                let (next, more) = clock.arrive(level, from, to);
                (level, warp) = (next, warp + more);
            }
            warp += (level + clock.rises.get(middle.last().map_or(own.nodes[*head], |&it| it), rest)
                - after.latest)
                .max(0);
            change += prices.clocks[at] * (warp - own.warp(at)) as f64;
        }
        change
    }

    /// Each stop that they leave out becomes absent.
    pub(super) fn apply(&mut self, splices: &[Splice]) {
        let spliced = splices.iter().map(|Splice { vehicle, head, middle, tail }| {
            let (own, other) = (&self.routes[*vehicle].nodes, &self.routes[tail.0].nodes);
            [&own[..=*head], middle, &other[tail.1..other.len() - 1], &own[own.len() - 1..]].concat()
        });
        let spliced: SmallVec<[Vec<u32>; 2]> = spliced.collect();
        for splice in splices {
            self.routes[splice.vehicle]
                .stops()
                .iter()
                .for_each(|&stop| self.places[stop as usize].0 = ABSENT);
        }
        splices.iter().zip(spliced).for_each(|(splice, new)| self.edit(splice.vehicle, |nodes| *nodes = new));
    }
}
