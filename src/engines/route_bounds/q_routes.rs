//! The q-route bound (Christofides, Mingozzi and Toth 1981) on routes along which a load or the time grows.
//!
//! A route must keep a resource within its windows, but may visit a customer again, though not straight after the next
//! one. Each customer pays a prize for a visit, and the cheapest routes with different last customers give a bound for
//! any prizes. The volume algorithm (Barahona and Anbil 2000) moves the prizes. Levels are rounded down to a coarse grid.
//!
//! Most rounds take only the few most promising legs from each customer. They guide the prizes, but only a round on
//! all legs gives a bound.

use super::relaxed::RelaxedRoutes;
use crate::base::{BoundParams, Control};
use crate::presolve::MOST_PENALTY;

/// A route has at most one customer for each level, so its cost fits in 64 bits.
const MOST_LEVELS: i64 = 1 << 13;
const MOST_STATES: usize = 1 << 21;
const NOBODY: u32 = u32::MAX;

/// A load or a clock. A *customer* is a node other than the depot, and they are numbered from 0.
struct Resource {
    /// By customer: its least and its greatest level.
    windows: Vec<(i64, i64)>,
    /// By tail and head: the least rise, if the arc may be taken.
    rises: Vec<Vec<Option<i64>>>,
}

fn resources(routes: &RelaxedRoutes) -> impl Iterator<Item = Resource> {
    let resource = |window: &dyn Fn(usize) -> (i64, i64), rise: &dyn Fn(usize, usize) -> i64| {
        let nodes = || 1..routes.costs.size;
        let least =
            |from, to| routes.cost(from, to).map(|_| rise(from, to).max(window(to).0 - window(from).1));
        Resource {
            windows: nodes().map(window).collect(),
            rises: nodes().map(|from| nodes().map(|to| least(from, to)).collect()).collect(),
        }
    };
    let loads = routes
        .loads
        .iter()
        .map(move |(amounts, limit)| resource(&|node| (amounts[node], *limit), &|_, to| amounts[to]));
    let clocks = routes
        .clocks
        .iter()
        .map(move |it| resource(&|node| it.windows[node], &|from, to| it.rises.get(from as u32, to as u32)));
    loads.chain(clocks)
}

/// A path from a depot to some customer.
#[derive(Clone, Copy)]
struct PathLabel {
    cost: i64,
    /// The customer before that one, and where its label is.
    previous: u32,
    parent: u32,
}

const NO_PATH: PathLabel = PathLabel { cost: i64::MAX, previous: NOBODY, parent: NOBODY };

/// Keeps the cheapest label, and the cheapest with another previous customer. True if it is one of them.
fn offer(labels: &mut [PathLabel; 2], new: PathLabel) -> bool {
    if new.cost >= labels[1].cost {
        return false;
    }
    match (new.cost < labels[0].cost, new.previous == labels[0].previous) {
        (true, true) => labels[0] = new,
        (true, false) => *labels = [new, labels[0]],
        (false, true) => return false,
        (false, false) => labels[1] = new,
    }
    true
}

#[derive(Clone, Copy)]
struct Leg {
    cost: i64,
    to: u32,
    rise: u16,
    /// The least level at its end, and the greatest at its start.
    earliest: u16,
    latest: u16,
}

struct RouteRelaxation {
    depots: usize,
    /// The least cost from a depot to another.
    idle: Option<i64>,
    /// By customer: its least level, the least costs from a depot and to one, and its legs by descending `latest`.
    first_levels: Vec<usize>,
    outward: Vec<Option<i64>>,
    homeward: Vec<Option<i64>>,
    legs: Vec<Vec<Leg>>,
    /// Those of them that have looked promising, in the same order.
    near_legs: Vec<Vec<Leg>>,
    /// By level and customer.
    states: Vec<[PathLabel; 2]>,
    steps: u64,
}

/// The least cost of the routes, and the steps that it took.
pub(super) fn bound(routes: &RelaxedRoutes, control: &Control) -> (Option<i64>, u64) {
    let (scale, params) = (routes.scale(), &control.params().bounds);
    let usable = resources(routes).filter_map(|it| RouteRelaxation::new(routes, &it, scale, params));
    let mut ascents: Vec<_> = usable.take(params.route_resources).map(VolumeAscent::new).collect();
    let (mut best, mut steps) = (None, 0);
    // After a trial, only the resource with the best bound goes on.
    for parts in [params.route_trial_parts, 1] {
        for ascent in &mut ascents {
            ascent.climb(params.route_rounds / parts, params.route_steps / parts, control);
            best = best.max(ascent.best);
        }
        ascents.sort_by_key(|it| std::cmp::Reverse(it.best));
        steps += ascents.drain(ascents.len().min(1)..).map(|it| it.relaxation.steps).sum::<u64>();
    }
    steps += ascents.first().map_or(0, |it| it.relaxation.steps);
    (best.and_then(|bound: i128| i64::try_from(-(-bound).div_euclid(scale.into())).ok()), steps)
}

impl RouteRelaxation {
    /// `None` if the rises are too fine for the windows.
    fn new(routes: &RelaxedRoutes, resource: &Resource, scale: i64, params: &BoundParams) -> Option<Self> {
        let (Resource { windows, rises }, customers) = (resource, resource.windows.len());
        let (low, high) = (windows.iter().map(|it| it.0).min()?, windows.iter().map(|it| it.1).max()?);
        let unit = ((high - low) / params.route_levels + 1).min(*rises.iter().flatten().flatten().min()?);
        // An empty window leaves no solution, which the search finds at once.
        if unit < 1 || windows.iter().any(|it| it.0 > it.1) || (high - low) / unit >= MOST_LEVELS {
            return None;
        }
        let level = |value: i64| ((value - low) / unit) as usize;
        let states = Some((level(high) + 1) * customers).filter(|&it| it <= MOST_STATES)?;
        let cost = |from, to| routes.cost(from, to).map(|cost| cost * scale);
        let legs_from = |from: usize| {
            let legs = (0..customers).filter_map(|to| {
                let rise = (rises[from][to]? / unit) as usize;
                Some(Leg {
                    latest: level(windows[to].1).checked_sub(rise)? as u16,
                    cost: cost(from + 1, to + 1)?,
                    to: to as u32,
                    rise: rise as u16,
                    earliest: level(windows[to].0) as u16,
                })
            });
            let mut legs: Vec<_> = legs.collect();
            legs.sort_by_key(|leg| std::cmp::Reverse(leg.latest));
            legs
        };
        Some(Self {
            depots: routes.vehicles,
            idle: cost(0, 0),
            first_levels: windows.iter().map(|it| level(it.0)).collect(),
            outward: (1..=customers).map(|to| cost(0, to)).collect(),
            homeward: (1..=customers).map(|from| cost(from, 0)).collect(),
            legs: (0..customers).map(legs_from).collect(),
            near_legs: vec![Vec::new(); customers],
            states: vec![[NO_PATH; 2]; states],
            steps: 0,
        })
    }

    /// Adds to the near legs of each customer so many of its cheapest, with and without the prize at their end.
    fn widen(&mut self, prizes: &[i64], count: usize) {
        for (near, all) in self.near_legs.iter_mut().zip(&self.legs) {
            for share in [0, 1] {
                let mut legs = all.clone();
                legs.sort_unstable_by_key(|leg| leg.cost - share * prizes[leg.to as usize]);
                near.extend(legs.into_iter().take(count));
            }
            self.steps += 8 * all.len() as u64;
        }
        self.sort_near_legs();
    }

    /// Adds the legs of the paths that the last round found.
    fn learn_paths(&mut self, paths: &[(i64, u32)]) {
        let size = paths.len();
        for mut at in paths.iter().map(|it| it.1) {
            while at != NOBODY {
                let (to, label) = (at as usize / 2 % size, self.states[at as usize / 2][at as usize % 2]);
                if let Some(near) = self.near_legs.get_mut(label.previous as usize)
                    && near.iter().all(|leg| leg.to as usize != to)
                {
                    near.extend(self.legs[label.previous as usize].iter().find(|leg| leg.to as usize == to));
                }
                at = label.parent;
            }
        }
        self.sort_near_legs();
    }

    fn sort_near_legs(&mut self) {
        for legs in &mut self.near_legs {
            legs.sort_unstable_by_key(|leg| (std::cmp::Reverse(leg.latest), leg.to));
            legs.dedup_by_key(|leg| leg.to);
        }
    }

    /// By customer: the cost of the cheapest path to it, less its prizes, and where its label is. `None` if that
    /// takes more steps than are allowed.
    fn cheapest_paths(&mut self, prizes: &[i64], is_whole: bool, allowed: u64) -> Option<Vec<(i64, u32)>> {
        let (size, most_steps) = (prizes.len(), self.steps + allowed);
        let legs = if is_whole { &self.legs } else { &self.near_legs };
        self.states.fill([NO_PATH; 2]);
        self.steps += 4 * self.states.len() as u64;
        for (to, cost) in self.outward.iter().enumerate().filter_map(|(to, cost)| Some((to, (*cost)?))) {
            self.states[self.first_levels[to] * size + to][0].cost = cost;
        }
        // By customer: its best labels up to this level, each with its own place as the parent.
        let mut leaders = vec![[NO_PATH; 2]; size];
        for level in 0..self.states.len() / size {
            if self.steps > most_steps {
                return None;
            }
            for (from, leader) in leaders.iter_mut().enumerate() {
                let (state, mut is_new) = (level * size + from, false);
                for (slot, label) in self.states[state].into_iter().enumerate() {
                    is_new |= offer(leader, PathLabel { parent: (2 * state + slot) as u32, ..label });
                }
                // Otherwise a lower level has gone everywhere for no more.
                if !is_new {
                    continue;
                }
                for leg in legs[from].iter().take_while(|leg| usize::from(leg.latest) >= level) {
                    let label = leader[usize::from(leader[0].previous == leg.to)];
                    let cost = label.cost.saturating_add(leg.cost - prizes[from]);
                    let next = (level + usize::from(leg.rise)).max(leg.earliest.into());
                    if label.cost != NO_PATH.cost {
                        let new = PathLabel { cost, previous: from as u32, parent: label.parent };
                        offer(&mut self.states[next * size + leg.to as usize], new);
                    }
                    self.steps += 1;
                }
            }
        }
        let ends = leaders.iter().zip(prizes);
        Some(ends.map(|([best, _], prize)| (best.cost.saturating_sub(*prize), best.parent)).collect())
    }

    /// The bound for these prizes, and how often its routes visit each customer. `None` if there are too few routes
    /// or steps.
    fn solve(&mut self, prizes: &[i64], is_whole: bool, allowed: u64) -> Option<(i128, Vec<f64>)> {
        let paths = self.cheapest_paths(prizes, is_whole, allowed)?;
        if is_whole {
            self.learn_paths(&paths);
        }
        let routes = paths
            .into_iter()
            .zip(&self.homeward)
            .filter(|it| it.0.1 != NOBODY)
            .filter_map(|((cost, end), home)| Some((cost + (*home)?, end)));
        let idle = self.idle.into_iter().flat_map(|cost| std::iter::repeat_n((cost, NOBODY), self.depots));
        let mut routes: Vec<_> = routes.chain(idle).collect();
        routes.sort_unstable();
        let (mut bound, mut visits) =
            (prizes.iter().map(|&it| i128::from(it)).sum::<i128>(), vec![0.0; prizes.len()]);
        for &(cost, mut at) in routes.get(..self.depots)? {
            bound += i128::from(cost);
            while at != NOBODY {
                visits[at as usize / 2 % prizes.len()] += 1.0;
                at = self.states[at as usize / 2][at as usize % 2].parent;
            }
        }
        Some((bound, visits))
    }
}

struct VolumeAscent {
    relaxation: RouteRelaxation,
    /// By all legs, and at the centre by the near ones.
    best: Option<i128>,
    estimate: Option<i128>,
    /// What a round on all legs takes.
    whole_steps: u64,
    /// By customer: its prize at the best bound, and an average of the visits that it lacks.
    centre: Vec<f64>,
    direction: Vec<f64>,
    /// How far a prize moves in a step, at the root of the mean square.
    step: f64,
    rounds: u64,
}

impl VolumeAscent {
    /// At first a prize is the cheapest way to the customer.
    fn new(relaxation: RouteRelaxation) -> Self {
        let mut least = relaxation.outward.clone();
        for leg in relaxation.legs.iter().flatten() {
            least[leg.to as usize] = Some(least[leg.to as usize].map_or(leg.cost, |it| it.min(leg.cost)));
        }
        let centre: Vec<_> = least.iter().map(|it| it.unwrap_or(0) as f64).collect();
        let step = (centre.iter().map(|it| it.abs()).sum::<f64>() / centre.len() as f64).max(1.0) / 4.0;
        let direction = vec![0.0; centre.len()];
        Self { relaxation, best: None, estimate: None, whole_steps: 0, direction, centre, step, rounds: 0 }
    }

    /// Goes on until it has had so many rounds or steps in all.
    fn climb(&mut self, rounds: u64, steps: u64, control: &Control) {
        let params = &control.params().bounds;
        let may_go_on =
            |it: &Self| it.rounds < rounds && it.relaxation.steps < steps && !control.is_cancelled();
        while may_go_on(self) {
            let prizes: Vec<_> = self.centre.iter().map(|&it| it as i64).collect();
            self.relaxation.widen(&prizes, params.route_near_legs);
            let (first_round, first_step) = (self.rounds, self.relaxation.steps);
            // A third of the work goes to rounds on all legs.
            let is_due = |it: &Self| {
                it.rounds >= first_round + params.route_near_rounds
                    && it.relaxation.steps >= first_step + 2 * it.whole_steps
            };
            while self.advance(params) && may_go_on(self) && !is_due(self) {}
            let (prizes, before) =
                (Vec::from_iter(self.centre.iter().map(|&it| it as i64)), self.relaxation.steps);
            let Some((bound, visits)) = self.relaxation.solve(&prizes, true, params.route_round_steps) else {
                return;
            };
            (self.whole_steps, self.estimate) = (self.relaxation.steps - before, Some(bound));
            self.best = self.best.max(self.estimate);
            if visits.iter().all(|&it| it == 1.0) {
                return;
            }
        }
    }

    /// One round on the near legs. False if no more can help.
    fn advance(&mut self, params: &BoundParams) -> bool {
        let norm = (self.direction.iter().map(|it| it * it).sum::<f64>() / self.centre.len() as f64).sqrt();
        let length = if norm > 0.0 { self.step / norm } else { 0.0 };
        let moved = self.centre.iter().zip(&self.direction).map(|(prize, by)| (prize + length * by) as i64);
        let prizes: Vec<_> = moved.map(|it| it.clamp(-MOST_PENALTY, MOST_PENALTY)).collect();
        self.rounds += 1;
        let Some((bound, visits)) = self.relaxation.solve(&prizes, false, params.route_round_steps) else {
            return false;
        };
        let lacks: Vec<_> = visits.iter().map(|visits| 1.0 - visits).collect();
        // The weight that makes the new direction shortest, within limits.
        let pairs = || self.direction.iter().zip(&lacks);
        let shortest = pairs().map(|(old, new)| old * (old - new)).sum::<f64>()
            / pairs().map(|(old, new)| (old - new).powi(2)).sum::<f64>().max(f64::MIN_POSITIVE);
        let weight = shortest.max(params.route_least_weight).min(params.route_most_weight);
        self.direction.iter_mut().zip(&lacks).for_each(|(old, new)| *old += weight * (new - *old));
        if Some(bound) > self.estimate {
            (self.estimate, self.centre) = (Some(bound), prizes.iter().map(|&it| it as f64).collect());
            self.step *= params.route_step_growth;
        } else {
            self.step *= params.route_step_shrink;
        }
        lacks.iter().any(|&it| it != 0.0)
    }
}
