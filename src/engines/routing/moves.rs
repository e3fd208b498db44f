//! Small moves between a stop and a neighbour: relocating a string (Or 1976), swapping two, reversing a path
//! (Croes 1958), and exchanging the tails of two routes (Potvin and Rousseau 1995).

use smallvec::{SmallVec, smallvec};

use super::plan::{ABSENT, Splice};
use super::walk::RouteWalk;

type Splices = SmallVec<[Splice; 2]>;

/// A vehicle and a place on its route.
type Spot = (usize, usize);

impl RouteWalk<'_> {
    /// `None` if what was drawn changes nothing.
    pub(super) fn draw_move(&mut self) -> Option<Splices> {
        let Self { plan, random, map, params, .. } = self;
        let stop = plan.problem.stops[random.usize(..plan.problem.stops.len())];
        let nearest = &map.nearest[stop as usize];
        let other = match random.f64() {
            draw if draw < params.routing_far_share || nearest.is_empty() => None,
            _ if !self.is_priced => random.choice(&plan.problem.stops),
            _ => random.choice(&nearest[..nearest.len().min(params.routing_move_neighbours)]),
        };
        let spot = |stop: u32| {
            Some(plan.places[stop as usize])
                .filter(|it| it.0 != ABSENT)
                .map(|it| (it.0 as usize, it.1 as usize))
        };
        // A route's start serves as a neighbour too, which is how an empty one is reached.
        let there = other.and_then(|&it| spot(it)).unwrap_or_else(|| (random.usize(..plan.routes.len()), 0));
        let size = |(vehicle, _): Spot| plan.routes[vehicle].nodes.len() - 1;
        let Some(here) = spot(stop) else {
            let replaces = there.1 > 0
                && random.bool()
                && !plan.problem.is_required[plan.routes[there.0].nodes[there.1] as usize];
            return Some(smallvec![Splice {
                vehicle: there.0,
                head: there.1 - usize::from(replaces),
                middle: smallvec![stop],
                tail: (there.0, there.1 + 1)
            }]);
        };
        let [own, theirs] = [here, there].map(|it| random.usize(1..=3).min(size(it) - it.1));
        let is_reversed = random.bool();
        match random.u8(..9) {
            0 if !plan.problem.is_required[stop as usize] => Some(smallvec![Splice {
                vehicle: here.0,
                head: here.1 - 1,
                middle: SmallVec::new(),
                tail: (here.0, here.1 + 1)
            }]),
            0..2 => self.swap((here, own), ((there.0, there.1 + 1), 0), is_reversed),
            2..4 => self.swap((here, own), ((there.0, there.1.max(1)), 0), is_reversed),
            4..6 if there.1 > 0 => self.swap((here, own), (there, theirs), false),
            _ if here.0 == there.0 => self.reverse(here, there, is_reversed),
            _ => Some(self.exchange_tails(here, there)),
        }
    }

    /// Two strings change places. The second may be empty.
    fn swap(
        &self,
        (a, a_length): (Spot, usize),
        (b, b_length): (Spot, usize),
        reverses_first: bool,
    ) -> Option<Splices> {
        let string = |(vehicle, place): Spot, length: usize| {
            SmallVec::from_slice(&self.plan.routes[vehicle].nodes[place..place + length])
        };
        let mut strings = [(a, string(a, a_length)), (b, string(b, b_length))];
        if reverses_first {
            strings[0].1.reverse();
        }
        if a.0 != b.0 {
            let [(_, first), (_, second)] = strings;
            let splice = |(vehicle, place): Spot, length, middle| Splice {
                vehicle,
                head: place - 1,
                middle,
                tail: (vehicle, place + length),
            };
            return Some(smallvec![splice(a, a_length, second), splice(b, b_length, first)]);
        }
        strings.sort_by_key(|(spot, string)| (spot.1, string.len()));
        let [((vehicle, early), first), ((_, late), mut middle)] = strings;
        let tail = (vehicle, late + middle.len());
        middle.extend_from_slice(self.plan.routes[vehicle].nodes.get(early + first.len()..late)?);
        middle.extend(first);
        (middle[..] != self.plan.routes[vehicle].nodes[early..tail.1])
            .then(|| smallvec![Splice { vehicle, head: early - 1, middle, tail }])
    }

    /// Makes the two neighbours, by reversing the path after the earlier or before the later.
    fn reverse(&self, (vehicle, a): Spot, (_, b): Spot, is_before: bool) -> Option<Splices> {
        let shift = usize::from(is_before && a.min(b) > 0);
        let (head, last) = (a.min(b) - shift, a.max(b) - shift);
        let middle = self.plan.routes[vehicle].nodes[head + 1..=last].iter().rev().copied();
        (last > head + 1)
            .then(|| smallvec![Splice { vehicle, head, middle: middle.collect(), tail: (vehicle, last + 1) }])
    }

    /// The first spot's stop comes to follow the second's.
    fn exchange_tails(&self, a: Spot, b: Spot) -> Splices {
        let (routes, vehicles) = (&self.plan.routes, &self.plan.problem.vehicles);
        let joined = |(vehicle, head): Spot, (other, from): Spot| {
            if vehicles[vehicle].kind == vehicles[other].kind {
                return Splice { vehicle, head, middle: SmallVec::new(), tail: (other, from) };
            }
            Splice {
                vehicle,
                head,
                middle: routes[other].stops()[from - 1..].into(),
                tail: (vehicle, routes[vehicle].nodes.len() - 1),
            }
        };
        smallvec![joined(b, a), joined((a.0, a.1 - 1), (b.0, b.1 + 1))]
    }
}
