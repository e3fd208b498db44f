//! Between routes and the graph's variables.

use crate::graph::{Graph, VarId};
use crate::presolve::routing::{RouteFrame, Routing, Vehicle};

pub(super) struct RouteVariables<'a> {
    graph: &'a Graph,
    problem: &'a Routing,
    /// By frame and node: the frame's own node.
    own_nodes: Vec<Vec<u32>>,
}

impl<'a> RouteVariables<'a> {
    pub(super) fn new(graph: &'a Graph, problem: &'a Routing) -> Self {
        let inverse = |frame: &RouteFrame| {
            let mut own = vec![u32::MAX; problem.nodes()];
            frame.nodes.iter().zip(0..).for_each(|(&node, at)| own[node as usize] = at);
            own
        };
        Self { graph, problem, own_nodes: problem.frames.iter().map(inverse).collect() }
    }

    /// Every stop absent, and every other variable at its least.
    pub(super) fn blank(&self) -> Vec<i64> {
        let mut values: Vec<_> =
            self.graph.domains.iter().map(|it| it.bounds().map_or(0, |it| it.0)).collect();
        let mut set = |variable: VarId, value| values[variable.index()] = value;
        for (at, vehicle) in self.problem.vehicles.iter().enumerate() {
            if at == 0 || self.problem.frames.len() > 1 {
                self.clear(vehicle, &self.problem.stops, &mut set);
            }
            self.write(vehicle, &[vehicle.start, vehicle.end], &mut set);
        }
        self.problem.pinned.iter().for_each(|&[from, to]| self.link(0, from, to, &mut set));
        values
    }

    /// For each variable, whether the routes decide it; and if it belongs to one stop, that stop.
    pub(super) fn owners(&self) -> Vec<Option<Option<u32>>> {
        let mut owners = vec![None; self.graph.domains.len()];
        for frame in &self.problem.frames {
            frame.collection.iter().for_each(|it| owners[it.variables.clone()].fill(Some(None)));
            for (at, &node) in frame.nodes.iter().enumerate() {
                let rank = frame
                    .collection
                    .as_ref()
                    .and_then(|it| self.graph.exprs.as_variable(*it.ranks.get(at.checked_sub(1)?)?));
                frame.links[at]
                    .map(|it| it.0)
                    .into_iter()
                    .chain(rank)
                    .for_each(|it| owners[it.index()] = Some(Some(node)));
            }
        }
        for levels in self.problem.profiles.iter().flat_map(|it| &it.levels) {
            levels
                .variables
                .iter()
                .zip(0..)
                .for_each(|(it, node)| it.iter().for_each(|it| owners[it.index()] = Some(Some(node))));
        }
        self.problem.defined.iter().for_each(|it| owners[it.0.index()] = Some(None));
        owners
    }

    fn link(&self, frame: usize, from: u32, to: u32, set: &mut impl FnMut(VarId, i64)) {
        let own = &self.own_nodes[frame];
        if let Some(&Some((link, offset))) = self.problem.frames[frame].links.get(own[from as usize] as usize)
        {
            // A stop that the frame lacks is on a forbidden arc, and any value will do.
            set(link, i64::from(own[to as usize]) % i64::from(u32::MAX) - offset);
        }
    }

    /// Gives a stop its place, and the place its stop. Without `is_there` both get 0.
    fn rank(&self, frame: usize, stop: u32, place: usize, is_there: bool, set: &mut impl FnMut(VarId, i64)) {
        let (Some(sequence), own) =
            (&self.problem.frames[frame].collection, self.own_nodes[frame][stop as usize] as usize)
        else {
            return;
        };
        let first = sequence.variables.start + sequence.links.len();
        if own <= sequence.ranks.len() {
            set(VarId((first + own - 1) as u32), (place * usize::from(is_there)) as i64);
        }
        if place <= sequence.places.len() && own <= sequence.ranks.len() {
            set(
                VarId((first + sequence.ranks.len() + place - 1) as u32),
                (own * usize::from(is_there)) as i64,
            );
        }
    }

    /// Makes absent the stops that a route had.
    pub(super) fn clear(&self, vehicle: &Vehicle, stops: &[u32], set: &mut impl FnMut(VarId, i64)) {
        for (&stop, place) in stops.iter().zip(1..) {
            self.link(vehicle.frame, stop, stop, set);
            self.rank(vehicle.frame, stop, place, false, set);
            for levels in &self.problem.profiles[vehicle.profile].levels {
                levels.variables[stop as usize]
                    .into_iter()
                    .for_each(|it| set(it, levels.sign * levels.clock.windows[stop as usize].0));
            }
        }
    }

    /// Each level is as low as the order allows, but never above its window.
    pub(super) fn write(&self, vehicle: &Vehicle, nodes: &[u32], set: &mut impl FnMut(VarId, i64)) {
        nodes.windows(2).for_each(|arc| self.link(vehicle.frame, arc[0], arc[1], set));
        (1..nodes.len() - 1).for_each(|place| self.rank(vehicle.frame, nodes[place], place, true, set));
        for levels in &self.problem.profiles[vehicle.profile].levels {
            let mut level = levels.clock.windows[nodes[0] as usize].0;
            for (at, &node) in
                nodes.iter().enumerate().filter(|&(at, &node)| at + 1 < nodes.len() || self.is_own_end(node))
            {
                level = if at == 0 { level } else { levels.clock.arrive(level, nodes[at - 1], node).0 };
                if let Some(variable) = levels.variables[node as usize] {
                    let domain = &self.graph.domains[variable.index()];
                    level = if levels.sign > 0 { domain.at_or_above(level).unwrap_or(level) } else { level };
                    set(variable, levels.sign * level);
                }
            }
        }
    }

    /// Whether a route's end is no route's start.
    fn is_own_end(&self, node: u32) -> bool {
        self.problem.pinned.iter().any(|arc| arc[0] == node)
    }

    /// By vehicle: its stops in a solution. `None` if the solution passes the depots in a way that no plan does.
    pub(super) fn read(&self, solution: &[i64]) -> Option<Vec<Vec<u32>>> {
        let routes = self.problem.vehicles.iter().map(|vehicle| {
            let frame = &self.problem.frames[vehicle.frame];
            if let Some(sequence) = &frame.collection {
                let value = |id| self.graph.exprs.as_variable(id).map_or(0, |it| solution[it.index()]);
                return sequence.read(value).into_iter().map(|element| frame.nodes[element]).collect();
            }
            let next = |&node: &u32| {
                frame.next(node as usize, solution).filter(|it| self.problem.stops.binary_search(it).is_ok())
            };
            std::iter::successors(next(&vehicle.start), next).take(frame.nodes.len()).collect()
        });
        let routes: Vec<Vec<u32>> = routes.collect();
        let required =
            |stops: &[u32]| stops.iter().filter(|&&it| self.problem.is_required[it as usize]).count();
        (routes.iter().map(|it| required(it)).sum::<usize>() == required(&self.problem.stops))
            .then_some(routes)
    }
}
