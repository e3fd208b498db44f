//! Routes from one depot, with vehicles as able as the best of the model's, and with no side rule.

use std::sync::Arc;

use crate::graph::{ExprId, Exprs};
use crate::presolve::SCALED_COST;
use crate::presolve::routing::{ArcTable, Clock, FORBIDDEN, Routing, Vehicle};

/// Each solution of the graph gives routes here that cost no more. Node 0 is the depot, and every other is visited.
pub(super) struct RelaxedRoutes {
    /// From the depot to itself is the cost of a vehicle that stays there.
    pub(super) costs: ArcTable,
    pub(super) vehicles: usize,
    /// By node: an amount that is not negative. And the most that a route carries.
    pub(super) loads: Vec<(Vec<i64>, i64)>,
    /// The depot's window is `(0, 0)`.
    pub(super) clocks: Vec<Clock>,
    /// The least that the objective adds to the costs.
    pub(super) rest: i128,
}

impl RelaxedRoutes {
    /// `None` if some stop may be left out.
    pub(super) fn of(problem: &Routing, exprs: &Exprs) -> Option<Self> {
        problem.is_required.iter().all(|&it| it).then_some(())?;
        let (stops, profiles) = (&problem.stops, &problem.profiles);
        let size = stops.len() + 1;
        // The least of a number over all vehicles that may take each arc.
        let least = |of: &dyn Fn(usize, u32, u32, [bool; 2]) -> i64| {
            let mut table = ArcTable::filled(size, FORBIDDEN);
            let mut lower = |profile: usize, [from, to]: [u32; 2], [a, b]: [u32; 2]| {
                if profiles[profile].costs.get(from, to) != FORBIDDEN {
                    *table.at(a, b) = table.get(a, b).min(of(profile, from, to, [a == 0, b == 0]));
                }
            };
            for (&from, a) in stops.iter().zip(1..) {
                (0..profiles.len())
                    .for_each(|it| stops.iter().zip(1..).for_each(|(&to, b)| lower(it, [from, to], [a, b])));
                for &Vehicle { profile, start, end, .. } in &problem.vehicles {
                    lower(profile, [start, from], [0, a]);
                    lower(profile, [from, end], [a, 0]);
                }
            }
            // In a circuit, a solution may pass the depots in any order.
            for (own, other) in
                problem.vehicles.iter().flat_map(|own| problem.vehicles.iter().map(move |it| (own, it)))
            {
                lower(own.profile, [own.start, other.end], [0, 0]);
            }
            table
        };
        let serves =
            |profile: usize, stop: u32| profiles[profile].costs.row(stop).iter().any(|&it| it != FORBIDDEN);
        let serving =
            |stop: u32| profiles.iter().enumerate().filter(move |it| serves(it.0, stop)).map(|it| it.1);
        let loads = (0..profiles.iter().map(|it| it.loads.len()).min()?).filter_map(|load| {
            let amounts = stops.iter().map(|&stop| {
                serving(stop).map(|it| it.loads[load][stop as usize]).min().filter(|&it| it >= 0)
            });
            let limit = problem.vehicles.iter().map(|it| it.limits[load]).max().filter(|&it| it > 0)?;
            Some(([Some(0)].into_iter().chain(amounts).collect::<Option<_>>()?, limit))
        });
        let clocks = (0..profiles.iter().map(|it| it.clocks.len()).min()?).map(|clock| {
            let window = |stop: u32| {
                let own = serving(stop).map(|it| it.clocks[clock].windows[stop as usize]);
                own.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
            };
            let rises = least(&|profile, from, to, [leaves, returns]| {
                let Clock { rises, windows } = &profiles[profile].clocks[clock];
                rises.get(from, to) + i64::from(leaves) * windows[from as usize].0
                    - i64::from(returns) * windows[to as usize].1
            });
            Clock {
                rises: Arc::new(rises),
                windows: [(0, 0)].into_iter().chain(stops.iter().map(|&it| window(it))).collect(),
            }
        });
        let lowest = |&(by, id): &(i64, ExprId)| {
            i128::from(by) * i128::from(if by > 0 { exprs.range(id).low } else { exprs.range(id).high })
        };
        let rest = problem.side_costs.iter().map(lowest).try_fold(problem.constant, i128::checked_add)?;
        let costs = least(&|profile, from, to, _| profiles[profile].costs.get(from, to));
        let mut relaxed = Self {
            costs,
            vehicles: problem.vehicles.len(),
            loads: loads.collect(),
            clocks: clocks.collect(),
            rest,
        };
        relaxed.forbid_impossible_arcs();
        Some(relaxed)
    }

    fn forbid_impossible_arcs(&mut self) {
        let stops = || 1..self.costs.size as u32;
        let is_impossible = |&(from, to): &(u32, u32)| {
            self.loads.iter().any(|(amounts, limit)| amounts[from as usize] + amounts[to as usize] > *limit)
                || self.clocks.iter().any(|it| {
                    it.windows[from as usize].0 + it.rises.get(from, to) > it.windows[to as usize].1
                })
        };
        let arcs: Vec<_> =
            stops().flat_map(|from| stops().map(move |to| (from, to))).filter(is_impossible).collect();
        arcs.into_iter().for_each(|(from, to)| *self.costs.at(from, to) = FORBIDDEN);
    }

    /// `None` if it is forbidden. A node past the last is another copy of the depot.
    pub(super) fn cost(&self, from: usize, to: usize) -> Option<i64> {
        let [from, to] = [from, to].map(|node| if node < self.costs.size { node as u32 } else { 0 });
        Some(self.costs.get(from, to)).filter(|&cost| cost != FORBIDDEN)
    }

    /// What brings the largest cost up to about `SCALED_COST`.
    pub(super) fn scale(&self) -> i64 {
        let largest = self.costs.cells.iter().filter(|&&cost| cost != FORBIDDEN).map(|cost| cost.abs()).max();
        (SCALED_COST / largest.unwrap_or(1).max(1)).max(1)
    }
}
