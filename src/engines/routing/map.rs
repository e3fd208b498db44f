//! Which stops lie near each other.

use crate::presolve::routing::{ArcTable, FORBIDDEN, Routing};

pub(super) struct StopMap {
    /// By stop: the nearest others, nearest first.
    pub(super) nearest: Vec<Vec<u32>>,
    /// By profile: its costs by head and tail, so that the arcs into a node lie side by side.
    pub(super) incoming: Vec<ArcTable>,
    /// By stop: about the most that inserting it can gain, as a prize for the visit does. It is never positive.
    pub(super) least_detour: Vec<i64>,
    /// By stop: the way to it from a depot and back.
    pub(super) remoteness: Vec<i64>,
}

impl StopMap {
    /// Without costs, the rises of a clock tell what is near.
    pub(super) fn new(problem: &Routing, neighbours: usize) -> Self {
        let (size, profiles) = (problem.nodes(), &problem.profiles);
        let is_priced = problem.is_priced();
        let guides = profiles
            .iter()
            .map(|it| it.levels.first().filter(|_| !is_priced).map_or(&it.costs, |it| &*it.clock.rises));
        let guides: Vec<_> = guides.collect();
        let least_from = |from: u32| {
            profiles.iter().flat_map(|it| it.costs.row(from)).fold(0, |least, &cost| cost.min(least))
        };
        let least_detour: Vec<_> = (0..size as u32).map(least_from).collect();
        let transposed = |table: &ArcTable| ArcTable {
            size,
            cells: (0..size * size).map(|at| table.cells[at % size * size + at / size]).collect(),
        };
        let distance = |from: u32, to: u32| {
            let of = |table: &&ArcTable| {
                (table.get(from, to) - least_detour[from as usize])
                    .min(table.get(to, from) - least_detour[to as usize])
            };
            guides.iter().map(of).min().unwrap_or(FORBIDDEN)
        };
        let (mut nearest, mut remoteness) = (vec![Vec::new(); size], vec![0; size]);
        for &stop in &problem.stops {
            let mut others: Vec<_> =
                problem.stops.iter().filter(|&&it| it != stop).map(|&it| (distance(stop, it), it)).collect();
            if others.len() > neighbours {
                others.select_nth_unstable(neighbours);
                others.truncate(neighbours);
            }
            others.sort_unstable();
            nearest[stop as usize] = others.into_iter().map(|it| it.1).collect();
            remoteness[stop as usize] =
                problem.vehicles.iter().map(|it| distance(it.start, stop)).min().unwrap_or(0);
        }
        Self {
            nearest,
            incoming: profiles.iter().map(|it| transposed(&it.costs)).collect(),
            least_detour,
            remoteness,
        }
    }
}
