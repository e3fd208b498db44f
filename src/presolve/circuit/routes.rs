//! The q-route bound (Christofides, Mingozzi and Toth 1981) on a circuit that its depots cut into routes.
//!
//! A route must keep a resource within its windows, but may visit a customer again, though not straight after the next
//! one. Each customer pays a prize for a visit, and the cheapest routes with different last customers give a bound for
//! any prizes. The volume algorithm (Barahona and Anbil 2000) moves the prizes. Levels are rounded down to a coarse grid.

use super::MOST_PENALTY;
use super::arcs::ArcCosts;
use super::resources::Resource;
use crate::base::{BoundParams, Control};

/// A route has at most one customer for each level, so its cost fits in 64 bits.
const MOST_LEVELS: i64 = 1 << 13;
const MOST_STATES: usize = 1 << 21;
const NOBODY: u32 = u32::MAX;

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
    /// By level and customer.
    states: Vec<[PathLabel; 2]>,
    steps: u64,
}

/// The least cost of a circuit, and the steps that it took.
pub(super) fn bound(costs: &ArcCosts, resources: &[Resource], control: &Control) -> (Option<i64>, u64) {
    let (scale, params) = (costs.scale(), &control.params().bounds);
    let usable = resources.iter().filter_map(|it| RouteRelaxation::new(costs, it, scale, params));
    let mut ascents: Vec<_> = usable.take(params.route_resources).map(VolumeAscent::new).collect();
    let (mut best, mut steps) = (None, 0);
    // After a trial, only the resource with the best bound goes on.
    for parts in [params.route_trial_parts, 1] {
        for ascent in &mut ascents {
            while ascent.rounds < params.route_rounds / parts
                && ascent.relaxation.steps < params.route_steps / parts
                && !control.is_cancelled()
                && ascent.advance(params)
            {}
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
    fn new(costs: &ArcCosts, resource: &Resource, scale: i64, params: &BoundParams) -> Option<Self> {
        let Resource { customers, windows, rises } = resource;
        let (low, high) = (windows.iter().map(|it| it.0).min()?, windows.iter().map(|it| it.1).max()?);
        let unit = ((high - low) / params.route_levels + 1).min(*rises.iter().flatten().flatten().min()?);
        // An empty window leaves no solution, which the search finds at once.
        if windows.iter().any(|it| it.0 > it.1) || (high - low) / unit >= MOST_LEVELS {
            return None;
        }
        let level = |value: i64| ((value - low) / unit) as usize;
        let states = Some((level(high) + 1) * customers.len()).filter(|&it| it <= MOST_STATES)?;
        let depots: Vec<_> = (0..costs.size).filter(|node| customers.binary_search(node).is_err()).collect();
        let cost = |from, to| costs.get(from, to).map(|cost| cost * scale);
        let from_depot = |to| depots.iter().filter_map(|&depot| cost(depot, to)).min();
        let legs_from = |from: usize| {
            let legs = (0..customers.len()).filter_map(|to| {
                let rise = (rises[from][to]? / unit) as usize;
                Some(Leg {
                    latest: level(windows[to].1).checked_sub(rise)? as u16,
                    cost: cost(customers[from], customers[to])?,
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
            depots: depots.len(),
            idle: depots.iter().filter_map(|&depot| from_depot(depot)).min(),
            first_levels: windows.iter().map(|it| level(it.0)).collect(),
            outward: customers.iter().map(|&it| from_depot(it)).collect(),
            homeward: customers
                .iter()
                .map(|&it| depots.iter().filter_map(|&to| cost(it, to)).min())
                .collect(),
            legs: (0..customers.len()).map(legs_from).collect(),
            states: vec![[NO_PATH; 2]; states],
            steps: 0,
        })
    }

    /// By customer: the cost of the cheapest path to it, less its prizes, and where its label is. `None` if that
    /// takes more steps than are allowed.
    fn cheapest_paths(&mut self, prizes: &[i64], allowed: u64) -> Option<Vec<(i64, u32)>> {
        let (size, most_steps) = (prizes.len(), self.steps + allowed);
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
                for leg in self.legs[from].iter().take_while(|leg| usize::from(leg.latest) >= level) {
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
    fn solve(&mut self, prizes: &[i64], allowed: u64) -> Option<(i128, Vec<f64>)> {
        let paths = self.cheapest_paths(prizes, allowed)?.into_iter().zip(&self.homeward);
        let routes = paths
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
    best: Option<i128>,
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
        Self { relaxation, best: None, direction: vec![0.0; centre.len()], centre, step, rounds: 0 }
    }

    /// One round. False if no more can help.
    fn advance(&mut self, params: &BoundParams) -> bool {
        let norm = (self.direction.iter().map(|it| it * it).sum::<f64>() / self.centre.len() as f64).sqrt();
        let length = if norm > 0.0 { self.step / norm } else { 0.0 };
        let moved = self.centre.iter().zip(&self.direction).map(|(prize, by)| (prize + length * by) as i64);
        let prizes: Vec<_> = moved.map(|it| it.clamp(-MOST_PENALTY, MOST_PENALTY)).collect();
        let Some((bound, visits)) = self.relaxation.solve(&prizes, params.route_round_steps) else {
            return false;
        };
        let lacks: Vec<_> = visits.iter().map(|visits| 1.0 - visits).collect();
        // The weight that makes the new direction shortest, within limits.
        let pairs = || self.direction.iter().zip(&lacks);
        let shortest = pairs().map(|(old, new)| old * (old - new)).sum::<f64>()
            / pairs().map(|(old, new)| (old - new).powi(2)).sum::<f64>().max(f64::MIN_POSITIVE);
        let weight = shortest.max(params.route_least_weight).min(params.route_most_weight);
        self.direction.iter_mut().zip(&lacks).for_each(|(old, new)| *old += weight * (new - *old));
        if Some(bound) > self.best {
            (self.best, self.centre) = (Some(bound), prizes.iter().map(|&it| it as f64).collect());
            self.step *= params.route_step_growth;
        } else {
            self.step *= params.route_step_shrink;
        }
        self.rounds += 1;
        lacks.iter().any(|&it| it != 0.0)
    }
}
