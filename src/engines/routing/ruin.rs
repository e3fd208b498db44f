//! Ruin and recreate by string removals, or SISR (Christiaens and Vanden Berghe 2020).
//!
//! Unlike there, a stop may be put where it breaks a limit or a window, at a price. If side rules are being watched,
//! the best few places for each stop are tried out on them.

use std::cmp::Reverse;

use super::plan::ABSENT;
use super::walk::RouteWalk;
use crate::presolve::routing::FORBIDDEN;

/// A stop could follow this place of this vehicle's route, at this price.
#[derive(Clone, Copy, Debug)]
pub(super) struct Opening {
    price: f64,
    vehicle: usize,
    place: usize,
}

impl RouteWalk<'_> {
    /// Takes strings of stops out of some routes near a random stop, and lists them with the absent stops there.
    pub(super) fn ruin(&mut self, removed: &mut Vec<u32>) {
        let Self { plan, random, params, map, .. } = self;
        let used = plan.routes.iter().filter(|it| it.nodes.len() > 2).count().max(1);
        let mean_length = plan.routes.iter().map(|it| it.stops().len()).sum::<usize>() as f64 / used as f64;
        let longest = mean_length.clamp(1.0, params.routing_longest_string);
        let mut strings =
            (random.f64() * (4.0 * params.routing_removed / (1.0 + longest) - 1.0)) as usize + 1;
        let seed = plan.problem.stops[random.usize(..plan.problem.stops.len())];
        let mut ruined = smallvec::SmallVec::<[u32; 16]>::new();
        for &stop in [seed].iter().chain(&map.nearest[seed as usize]) {
            let (vehicle, place) = plan.places[stop as usize];
            plan.steps += 3;
            if vehicle == ABSENT {
                let is_new = !plan.problem.is_required[stop as usize] && !removed.contains(&stop);
                removed.extend(
                    (is_new && (removed.len() as f64) < 2.0 * params.routing_removed).then_some(stop),
                );
                continue;
            }
            let size = plan.routes[vehicle as usize].stops().len();
            // A long route may pass the same spot again.
            if ruined.contains(&vehicle) && (size as f64) < 4.0 * longest {
                continue;
            }
            let length = ((random.f64() * longest.min(size as f64)) as usize + 1).min(size);
            let is_split = length > 1 && length < size && random.f64() < params.routing_split_share;
            let spared =
                if is_split { random.usize(1..=(size - length).min(params.routing_most_spared)) } else { 0 };
            let (place, span) = (place as usize, length + spared);
            let first = random.usize(place.saturating_sub(span - 1).max(1)..=place.min(size + 1 - span));
            let before = if is_split { random.usize(1..length) } else { length };
            if is_split {
                plan.remove(vehicle as usize, first + before + spared..first + span, removed);
            }
            plan.remove(vehicle as usize, first..first + before, removed);
            ruined.push(vehicle);
            strings -= 1;
            if strings == 0 {
                break;
            }
        }
    }

    /// Puts the stops back in one of several orders, each where it costs least. One that is not required may stay out.
    pub(super) fn recreate(&mut self, stops: &mut Vec<u32>) {
        self.random.shuffle(stops);
        let (profile, remoteness) = (&self.plan.problem.profiles[0], &self.map.remoteness);
        match (
            self.random.u8(..if profile.clocks.is_empty() { 11 } else { 17 }),
            profile.loads.first(),
            profile.clocks.first(),
        ) {
            (4..8, Some(amounts), _) => stops.sort_by_key(|&it| Reverse(amounts[it as usize])),
            (8..10, ..) => stops.sort_by_key(|&it| Reverse(remoteness[it as usize])),
            (10, ..) => stops.sort_by_key(|&it| remoteness[it as usize]),
            (order @ 11.., _, Some(clock)) => stops.sort_by_key(|&it| {
                let (opens, closes) = clock.windows[it as usize];
                [closes - opens, opens, -closes][usize::from(order) % 3]
            }),
            _ => {}
        }
        // Far stops may be worth a visit only together.
        let is_bold = self.random.f64() < self.params.routing_bold_share;
        for stop in stops.drain(..) {
            let is_forced = self.plan.problem.is_required[stop as usize] || (is_bold && self.random.bool());
            let most = if is_forced { f64::INFINITY } else { 0.0 };
            let chosen = if self.side.is_some() {
                self.try_openings(stop, most)
            } else {
                self.cheapest_opening(stop, most)
            };
            if let Some(Opening { vehicle, place, .. }) = chosen {
                self.plan.edit(vehicle, |nodes| nodes.insert(place + 1, stop));
            }
        }
    }

    /// Calls `note` with each place in one route that costs less than it last gave, or than `most` at first.
    #[inline]
    fn scan(&mut self, stop: u32, vehicle: usize, mut most: f64, mut note: impl FnMut(Opening) -> f64) {
        let Self { plan, prices, map, random, .. } = self;
        let (route, driver) = (&plan.routes[vehicle], &plan.problem.vehicles[vehicle]);
        let profile = &plan.problem.profiles[driver.profile];
        let mut overload = 0.0;
        for (at, (amounts, limit)) in profile.loads.iter().zip(&driver.limits).enumerate() {
            let excess = route.load(at) - limit;
            overload += prices.loads[at] * ((excess + amounts[stop as usize]).max(0) - excess.max(0)) as f64;
        }
        plan.steps += 8;
        if overload + map.least_detour[stop as usize] as f64 >= most {
            return;
        }
        let (inward, outward) = (map.incoming[driver.profile].row(stop), profile.costs.row(stop));
        plan.steps += 2 * route.nodes.len() as u64;
        for (place, (arc, costs)) in route.nodes.windows(2).zip(route.costs.windows(2)).enumerate() {
            let mut price = (inward[arc[0] as usize] + outward[arc[1] as usize] - (costs[1] - costs[0]))
                as f64
                + overload;
            if price >= most {
                continue;
            }
            for (at, clock) in profile.clocks.iter().enumerate() {
                let moments = &route.moments[at * route.nodes.len() + place..];
                let (level, warp) = clock.arrive(moments[0].earliest, arc[0], stop);
                let late = (level + clock.rises.get(stop, arc[1]) - moments[1].latest).max(0);
                price += prices.clocks[at]
                    * (moments[0].warp_before + warp + late + moments[1].warp_after - route.warp(at)) as f64;
                plan.steps += 6;
            }
            // To overlook a place now and then varies the result, but some place must be found.
            if price < most && (most >= (FORBIDDEN / 2) as f64 || random.f32() >= self.params.routing_blink) {
                most = note(Opening { price, vehicle, place });
            }
        }
    }

    fn cheapest_opening(&mut self, stop: u32, most: f64) -> Option<Opening> {
        let (mut best, mut last_empty) = (None::<Opening>, usize::MAX);
        // A neighbour's route gives a low price early, by which most others are passed over.
        let near = self.map.nearest[stop as usize]
            .iter()
            .map(|&it| self.plan.places[it as usize].0)
            .find(|&it| it != ABSENT);
        let near = near.map(|it| it as usize);
        for vehicle in near.into_iter().chain((0..self.plan.routes.len()).filter(|&it| Some(it) != near)) {
            let kind = self.plan.problem.vehicles[vehicle].kind;
            if self.plan.routes[vehicle].nodes.len() > 2 || std::mem::replace(&mut last_empty, kind) != kind {
                self.scan(stop, vehicle, best.map_or(most, |it| it.price), |it| best.insert(it).price);
            }
        }
        best
    }

    /// The same with the side rules and the side costs. A route that has a stop with which this one shares a broken
    /// rule is tried first, as it may mend that.
    fn try_openings(&mut self, stop: u32, most: f64) -> Option<Opening> {
        let before = self.side_energy();
        let (mut openings, mut hopes) = (std::mem::take(&mut self.openings), std::mem::take(&mut self.hopes));
        hopes.clear();
        hopes.resize(self.plan.routes.len(), 0.0);
        self.side.iter().for_each(|side| side.add_hopes(stop, &self.plan.places, &mut hopes));
        for (vehicle, &hope) in hopes.iter().enumerate() {
            let first = openings.len();
            self.scan(stop, vehicle, f64::INFINITY, |it| {
                openings.push(it);
                (FORBIDDEN / 2) as f64
            });
            // Equal prices are not always to go to the first place.
            self.random.shuffle(&mut openings[first..]);
            openings[first..].sort_by(|a, b| a.price.total_cmp(&b.price));
            openings.truncate(first + self.params.routing_route_trials * if hope > 0.0 { 3 } else { 1 });
        }
        openings.sort_by(|a, b| (a.price - hopes[a.vehicle]).total_cmp(&(b.price - hopes[b.vehicle])));
        self.plan.steps += 30 * openings.len() as u64;
        let mut best = None::<Opening>;
        for (trial, Opening { price, vehicle, place }) in
            openings.drain(..).take(self.params.routing_trials).enumerate()
        {
            // A side cost may fall as well as rise, so the first place is always tried.
            if trial > 0 && price - hopes[vehicle] >= best.map_or(most, |it| it.price) {
                break;
            }
            self.plan.edit(vehicle, |nodes| nodes.insert(place + 1, stop));
            let price = price + self.side_energy() - before;
            self.plan.edit(vehicle, |nodes| _ = nodes.remove(place + 1));
            self.plan.places[stop as usize].0 = ABSENT;
            if price < best.map_or(most, |it| it.price) {
                best = Some(Opening { price, vehicle, place });
            }
        }
        (self.openings, self.hopes) = (openings, hopes);
        best
    }
}
