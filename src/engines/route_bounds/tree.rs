//! Branch and cut (Padberg and Rinaldi 1991) on a column for each arc, or for each edge if direction plays no part.
//!
//! The node of the least bound goes first. Every bound is worked out in integers from the relaxation's certificate.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cuts::{Flows, crowded_sets, late_paths};
use super::relaxed::RelaxedRoutes;
use crate::base::Control;
use crate::lp::{Certificate, INTEGRALITY, IntegerProgram, Lp, LpStatus, Row};

/// The steps of one solve, before other engines may get a turn.
const SOLVE_STEPS: usize = 4_000_000;
const TRIAL_PIVOTS: u64 = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct TreeNode {
    bound: i64,
    /// Columns with their bounds, each within any before it.
    branches: Vec<(usize, (i64, i64))>,
}

pub(super) struct ArcTree {
    lp: Lp,
    /// By column. An edge has its lesser end first.
    arcs: Vec<[u32; 2]>,
    /// By column: its bounds at the root.
    bounds: Vec<(i64, i64)>,
    is_directed: bool,
    /// The cost of the routes, less the relaxation's objective, in which all that follows is given.
    offset: i128,
    /// Only routes that cost less are sought.
    cutoff: i64,
    /// With its rounds of cuts so far.
    current: Option<(TreeNode, usize)>,
    open: BinaryHeap<Reverse<TreeNode>>,
    /// The least bound of the nodes that rounding errors kept from being closed.
    stuck: i64,
    root: Option<Certificate>,
    steps: usize,
}

impl ArcTree {
    /// `None` if there are too many arcs.
    pub(super) fn new(routes: &RelaxedRoutes, most_columns: usize) -> Option<Self> {
        let (size, idle, vehicles) = (routes.costs.size, routes.cost(0, 0), routes.vehicles as i128);
        let is_symmetric = (0..size).all(|a| (0..a).all(|b| routes.cost(a, b) == routes.cost(b, a)));
        let is_directed = !(is_symmetric && routes.clocks.is_empty() && idle.unwrap_or(0) == 0);
        let pairs = (0..size).flat_map(|a| (0..size).map(move |b| [a, b]));
        let pairs = pairs.filter(|&[a, b]| (a < b || (is_directed && a > b)) && routes.cost(a, b).is_some());
        let arcs: Vec<_> = pairs.take(most_columns + 1).map(|arc| arc.map(|it| it as u32)).collect();
        (arcs.len() <= most_columns).then_some(())?;
        // An edge at the depot is taken twice by a route of one stop.
        let bounds: Vec<_> = arcs.iter().map(|arc| (0, 1 + i64::from(arc[0] == 0 && !is_directed))).collect();
        let (sides, mut rows) = (1 + usize::from(is_directed), vec![Vec::new(); 2 * size]);
        for (arc, column) in arcs.iter().zip(0..) {
            (0..2).for_each(|end| rows[end % sides * size + arc[end] as usize].push((column, 1)));
        }
        let degree = 2 / sides as i128;
        let rows = rows.into_iter().take(sides * size).enumerate().filter_map(|(at, terms)| {
            let most = if at % size == 0 { degree * vehicles } else { degree };
            Row::new(terms, ((at % size > 0 || idle.is_none()).then_some(most), Some(most)), &bounds)
        });
        let program = IntegerProgram { rows: rows.collect(), bounds: bounds.clone(), tours: Vec::new() };
        let cost = |&[from, to]: &[u32; 2]| {
            routes.costs.get(from, to) - if from == 0 { idle.unwrap_or(0) } else { 0 }
        };
        let objective: Vec<_> = (0..).zip(arcs.iter().map(cost)).filter(|it| it.1 != 0).collect();
        Some(Self {
            lp: Lp::new(&program, &objective),
            arcs,
            bounds,
            is_directed,
            offset: vehicles * i128::from(idle.unwrap_or(0)),
            cutoff: i64::MAX,
            current: Some((TreeNode { bound: i64::MIN, branches: Vec::new() }, 0)),
            open: BinaryHeap::new(),
            stuck: i64::MAX,
            root: None,
            steps: 0,
        })
    }

    /// No routes cost less. `None` if there are none at all.
    pub(super) fn bound(&self) -> Option<i128> {
        let nodes = self.current.iter().map(|it| &it.0).chain(self.open.peek().map(|it| &it.0));
        let least = nodes.map(|it| it.bound).fold(self.stuck.min(self.cutoff), i64::min);
        (least < i64::MAX).then_some(i128::from(least) + self.offset)
    }

    pub(super) fn is_done(&self) -> bool {
        self.current.is_none() && self.open.peek().is_none_or(|it| it.0.bound >= self.cutoff)
    }

    /// In nanoseconds or two.
    pub(super) fn steps(&self) -> usize {
        self.steps + self.lp.steps()
    }

    /// Tells of routes of this cost.
    pub(super) fn note_cost(&mut self, cost: i128) {
        if let Some(cost) = i64::try_from(cost - self.offset).ok().filter(|&it| it < self.cutoff) {
            self.cutoff = cost;
            self.fix_by_reduced_costs();
        }
    }

    /// By how much the certificate's sum passes its limit at least, with no objective.
    fn excess(certificate: &Certificate, bounds: &[(i64, i64)]) -> i128 {
        let least = |&(column, by): &(u32, i64)| {
            i128::from(by)
                * i128::from(if by > 0 { bounds[column as usize].0 } else { bounds[column as usize].1 })
        };
        certificate.terms.iter().map(least).sum::<i128>() - certificate.limit
    }

    fn fix_by_reduced_costs(&mut self) {
        let Some(root) = self.root.as_ref().filter(|_| self.cutoff < i64::MAX) else { return };
        let slack =
            i128::from(root.of_objective) * i128::from(self.cutoff - 1) - Self::excess(root, &self.bounds);
        for &(column, by) in root.terms.iter().filter(|it| slack >= 0 && i128::from(it.1.abs()) > slack) {
            let (low, high) = self.bounds[column as usize];
            self.bounds[column as usize] = if by > 0 { (low, low) } else { (high, high) };
            self.lp.restrict(column as usize, self.bounds[column as usize]);
        }
    }

    /// One solve of one node, and then cuts or a branch.
    pub(super) fn advance(&mut self, routes: &RelaxedRoutes, control: &Control) {
        let Some((mut node, rounds)) = self.current.take().or_else(|| Some((self.open.pop()?.0, 0))) else {
            return;
        };
        let mut bounds = self.bounds.clone();
        for &(column, (low, high)) in &node.branches {
            bounds[column] = (low.max(bounds[column].0), high.min(bounds[column].1));
        }
        self.steps += 2 * bounds.len();
        if node.bound >= self.cutoff || bounds.iter().any(|it| it.0 > it.1) {
            return;
        }
        for at in 0..self.lp.open_columns().len() {
            let column = self.lp.open_columns()[at] as usize;
            self.lp.set_bounds(column, bounds[column]);
        }
        let status = self.lp.solve(self.float_cutoff(), SOLVE_STEPS, &|| control.is_cancelled());
        let certificate = self.lp.certificate(status);
        if let Some(it) = &certificate {
            let (excess, unit) = (Self::excess(it, &bounds), i128::from(it.of_objective));
            let proved = if unit > 0 {
                -(-excess).div_euclid(unit)
            } else if excess > 0 {
                i128::MAX
            } else {
                i128::MIN
            };
            node.bound = node.bound.max(proved.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        }
        match status {
            _ if node.bound >= self.cutoff => {}
            LpStatus::Unfinished => self.current = Some((node, rounds)),
            LpStatus::Infeasible | LpStatus::CutOff => self.stuck = self.stuck.min(node.bound),
            LpStatus::Optimal => {
                let (is_root, is_whole) = (node.branches.is_empty(), self.lp.fractional().next().is_none());
                let may_cut = is_root || is_whole || rounds < control.params().routing.route_cuts_rounds;
                if may_cut && self.add_cuts(routes) {
                    self.current = Some((node, rounds + 1));
                } else if is_whole {
                    // They keep all rules that are known here, so no bound from here can pass them.
                    self.stuck = self.stuck.min(node.bound);
                    self.cutoff = self.cutoff.min(node.bound.max(self.lp.objective().round() as i64));
                } else {
                    self.branch(node, &bounds, control);
                }
                if is_root {
                    self.root = certificate;
                    self.fix_by_reduced_costs();
                }
            }
        }
    }

    fn float_cutoff(&self) -> f64 {
        self.cutoff as f64 - 1.0 + 1e-3 + (self.cutoff as f64).abs() * 1e-12
    }

    /// False if the optimum breaks none.
    fn add_cuts(&mut self, routes: &RelaxedRoutes) -> bool {
        let size = routes.costs.size;
        let (mut onward, mut both): (Flows, Flows) = (vec![Vec::new(); size], vec![Vec::new(); size]);
        let mut columns = rustc_hash::FxHashMap::default();
        for (column, (&[from, to], &flow)) in
            self.arcs.iter().zip(self.lp.point()).enumerate().filter(|it| *it.1.1 > INTEGRALITY)
        {
            onward[from as usize].push((to, flow));
            both[from as usize].push((to, flow));
            both[to as usize].push((from, flow));
            columns.insert([from, to], column as u32);
        }
        let mut rows = Vec::new();
        for (set, needed) in crowded_sets(routes, &both, &mut self.steps) {
            let mut is_inside = vec![false; size];
            set.iter().for_each(|&node| is_inside[node as usize] = true);
            // Given the degrees, the arcs inside and those across say the same. The shorter row is taken.
            let (ends, sides) = match set.len() <= 2 * (size - set.len()) {
                true => (2, (None, Some(set.len() as i128 - i128::from(needed)))),
                false => (1, (Some(2 * i128::from(needed)), None)),
            };
            let terms = self
                .arcs
                .iter()
                .zip(0..)
                .filter(|(arc, _)| arc.iter().filter(|&&it| is_inside[it as usize]).count() == ends);
            rows.extend(Row::new(terms.map(|it| (it.1, 1)), sides, &self.bounds));
            self.steps += 3 * self.arcs.len();
        }
        for path in late_paths(routes, &onward, &mut self.steps).iter().filter(|_| self.is_directed) {
            let terms = path.windows(2).map(|arc| (columns[arc], 1));
            rows.extend(Row::new(terms, (None, Some(path.len() as i128 - 2)), &self.bounds));
        }
        let is_cut = !rows.is_empty();
        rows.into_iter().for_each(|row| self.lp.add_row(row));
        is_cut
    }

    /// On the column whose two sides raise the bound most, of the few that are furthest from whole.
    fn branch(&mut self, node: TreeNode, bounds: &[(i64, i64)], control: &Control) {
        let mut columns: Vec<_> =
            self.lp.fractional().map(|column| (column, self.lp.point()[column])).collect();
        columns.sort_by(|a, b| (a.1.fract() - 0.55).abs().total_cmp(&(b.1.fract() - 0.55).abs()));
        let (objective, cutoff) = (self.lp.objective(), self.float_cutoff());
        let tried =
            columns.into_iter().take(control.params().routing.route_cuts_trials).map(|(column, value)| {
                let sides =
                    [(bounds[column].0, value.floor() as i64), (value.ceil() as i64, bounds[column].1)];
                let rises = sides.map(|side| {
                    (self.lp.try_branch(column, side, cutoff, TRIAL_PIVOTS).min(cutoff) - objective).max(1e-6)
                });
                (rises[0] * rises[1], column, sides)
            });
        if let Some((_, column, sides)) = tried.max_by(|a, b| a.0.total_cmp(&b.0)) {
            let child = |side| TreeNode {
                bound: node.bound,
                branches: [&node.branches[..], &[(column, side)]].concat(),
            };
            self.open.extend(sides.map(child).map(Reverse));
        }
    }
}
