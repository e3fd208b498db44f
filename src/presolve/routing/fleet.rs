//! Sorts the rules and the costs by frame, and puts the vehicles together from what each frame says.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::clocks::{ClockFinder, common};
use super::frames::Orders;
use super::partial::PartialEvaluator;
use super::reach::{LinkReading, LinksRead, readings};
use super::reader::{ArcTerm, FrameParts, FrameReader, FrameTables};
use super::substitution::{Substituted, comparison};
use super::{
    ArcTable, Clock, FORBIDDEN, MOST_AMOUNT, MOST_LEVEL, RouteFrame, RouteRule, Routing, Vehicle,
    VehicleProfile,
};
use crate::base::Control;
use crate::graph::{Expr, ExprId, Exprs, Graph};
use crate::presolve::LinearForm;

/// The model, by frame.
struct Sorted {
    parts: Vec<FrameParts>,
    /// By frame and sum: its limit, and the rule that sets it.
    limits: Vec<Vec<(i128, RouteRule)>>,
    /// By variable, after the rules on it alone.
    bounds: Vec<(i64, i64)>,
    constant: i128,
    side_costs: Vec<(i64, ExprId)>,
    side_rules: Vec<RouteRule>,
}

/// Lexicographic objectives as one sum.
fn weighted(exprs: &Exprs, objectives: &[(i64, ExprId)]) -> Vec<(i128, ExprId)> {
    let (mut terms, mut span) = (Vec::<(i128, ExprId)>::new(), 1_i128);
    for &(sign, id) in objectives {
        let width = i128::from(exprs.range(id).high.abs_diff(exprs.range(id).low)) + 1;
        if !terms.is_empty() {
            span = span.saturating_mul(width);
            if span > MOST_AMOUNT >> 6 {
                break;
            }
            terms.iter_mut().for_each(|term| term.0 *= width);
        }
        terms.push((sign.into(), id));
    }
    terms
}

/// The terms, if they are functions of the links of one frame.
fn of_one_frame(form: &LinearForm, readings: &[LinkReading]) -> Option<(usize, Vec<ArcTerm>)> {
    let (frame, _) = readings[form.terms.first()?.1.index()].function_of()?;
    let terms = form.terms.iter().map(|&(by, id)| {
        readings[id.index()].function_of().filter(|it| it.0 == frame).map(|(_, node)| (node, by as i64, id))
    });
    Some((frame, terms.collect::<Option<_>>()?))
}

fn sort(graph: &Graph, model: &Substituted<'_>, readings: &[LinkReading], frames: usize) -> Option<Sorted> {
    let exprs = &*model.exprs;
    let mut sorted = Sorted {
        parts: (0..frames).map(|_| FrameParts::default()).collect(),
        limits: vec![Vec::new(); frames],
        bounds: graph.domains.iter().map(|it| it.bounds()).collect::<Option<_>>()?,
        constant: 0,
        side_costs: Vec::new(),
        side_rules: Vec::new(),
    };
    for (weight, objective) in weighted(exprs, &model.objectives) {
        let form = LinearForm::expanded(exprs, weight, objective)?;
        sorted.constant = sorted.constant.checked_add(form.constant)?;
        for (by, id) in form.terms {
            match (exprs.as_constant(id), readings[id.index()].function_of()) {
                (Some(value), _) => sorted.constant = sorted.constant.checked_add(by * i128::from(value))?,
                (_, Some((frame, node))) => sorted.parts[frame].costs.push((node, by as i64, id)),
                _ => sorted.side_costs.push((by as i64, id)),
            }
        }
    }
    for &rule in &model.rules {
        if let LinksRead::One(frame, node) = readings[rule.0.index()].links {
            sorted.parts[frame as usize].rules.push((node as usize, rule));
            continue;
        }
        let form = comparison(exprs, rule);
        if let Some((form, is_equation)) = &form {
            sorted.note_bound(exprs, form, *is_equation);
        }
        match form
            .as_ref()
            .filter(|it| !it.1)
            .and_then(|(form, _)| Some((of_one_frame(form, readings)?, -form.constant)))
        {
            Some(((frame, terms), limit)) => {
                sorted.parts[frame].sums.push(terms);
                sorted.limits[frame].push((limit, rule));
            }
            // An arc on which the cost is undefined is forbidden.
            None if matches!((&exprs[rule.0], &model.objectives[..]), (Expr::Defined(id), [only]) if *id == only.1)
                && sorted.side_costs.is_empty() => {}
            None => sorted.side_rules.push(rule),
        }
    }
    Some(sorted)
}

impl Sorted {
    fn note_bound(&mut self, exprs: &Exprs, form: &LinearForm, is_equation: bool) {
        let [(sign @ (1 | -1), id)] = form.terms[..] else { return };
        let Some((variable, value)) =
            exprs.as_variable(id).zip(crate::graph::within_limit(-sign * form.constant))
        else {
            return;
        };
        let (low, high) = &mut self.bounds[variable.index()];
        if sign > 0 || is_equation {
            *high = value.clamp(*low, *high);
        }
        if sign < 0 || is_equation {
            *low = value.clamp(*low, *high);
        }
    }
}

/// A frame's tables, once its depots are known.
struct Make {
    /// They differ in their depots.
    vehicles: Vec<Vehicle>,
    /// What the frame costs with all its stops absent and without its routes.
    constant: i128,
    /// By sum: the load that it is, and its value with all stops absent.
    sums: Vec<(SumRole, i128)>,
    is_exact: Vec<bool>,
}

#[derive(Clone, Copy)]
enum SumRole {
    Load(usize),
    /// Its limit is then part of the profile.
    Clock,
    /// It runs over several routes.
    RouteRule,
}

pub(super) fn assemble(
    graph: &Graph,
    orders: Orders,
    model: Substituted<'_>,
    control: &Control,
) -> Option<Routing> {
    let (exprs, Orders { frames, is_required, is_order, .. }) = (&*model.exprs, orders);
    let readings = readings(exprs, &frames);
    let Sorted { parts, limits, bounds, constant, side_costs, side_rules } =
        sort(graph, &model, &readings, frames.len())?;
    let evaluator = PartialEvaluator::new(exprs, &readings, &is_order);
    let mut reader =
        FrameReader { exprs, domains: &graph.domains, evaluator, is_required: &is_required, control };
    let mut routing = Routing {
        exprs: None,
        defined: Vec::new(),
        frames: Vec::new(),
        stops: (1..is_required.len() as u32).collect(),
        is_required: is_required.clone(),
        vehicles: Vec::new(),
        profiles: Vec::new(),
        pinned: Vec::new(),
        constant,
        side_costs,
        side_rules,
    };
    let mut makes = FxHashMap::<Vec<i64>, Vec<(Make, &[(i128, RouteRule)])>>::default();
    for (at, ((frame, parts), limits)) in frames.iter().zip(&parts).zip(&limits).enumerate() {
        let known = makes.entry(parts.signature(frame, &readings)).or_default();
        let agrees = |(make, theirs): &(Make, &[(i128, RouteRule)])| {
            make.sums
                .iter()
                .zip(limits.iter().zip(*theirs))
                .all(|(it, (a, b))| !matches!(it.0, SumRole::Clock) || a.0 == b.0)
        };
        let position = known.iter().position(agrees).unwrap_or(known.len());
        if position == known.len() {
            let tables = (routing.profiles.len() + 1) * (2 + parts.sums.len());
            (tables * is_required.len().pow(2) <= control.params().routing.routing_most_cells)
                .then_some(())?;
            let tables = reader.read(frame, parts)?;
            let finder = ClockFinder::new(&tables.ties, &graph.domains, &bounds);
            known.push((routing.add_profile(frame, tables, finder, limits)?, limits));
        }
        routing.add_vehicles(at, &known[position].0, parts, limits);
    }
    routing.sort_into_kinds();
    let exprs = if let Cow::Owned(exprs) = model.exprs { Some(exprs) } else { None };
    (!routing.stops.is_empty()).then_some(Routing { exprs, defined: model.defined, frames, ..routing })
}

/// Takes what it costs to be absent off each stop's arcs, and gives the total of that.
fn fold_absences(table: &mut ArcTable, allowed: &[bool], stops: &[u32]) -> i128 {
    let (size, mut total) = (table.size, 0);
    for &stop in stops.iter().filter(|&&it| allowed[it as usize]) {
        let absence = table.get(stop, stop);
        total += i128::from(absence);
        let row = table.cells[stop as usize * size..][..size].iter_mut();
        row.filter(|it| **it != FORBIDDEN).for_each(|it| *it -= absence);
    }
    total
}

impl Routing {
    /// A circuit is cut into routes at its depots, which keep their order. A node that can only go on to a depot ends
    /// the route before.
    fn cut_circuit(&mut self, costs: &ArcTable, restarts: Vec<bool>) -> Vec<[u32; 2]> {
        let nodes = || 0..costs.size as u32;
        self.is_required = nodes().map(|node| costs.get(node, node) == FORBIDDEN).collect();
        let sole_successor = |from: u32| {
            common(nodes().filter(|&to| costs.get(from, to) != FORBIDDEN).map(i64::from)).map(|it| it as u32)
        };
        let mut starts: Vec<_> =
            nodes().filter(|&node| restarts[node as usize] && sole_successor(node).is_none()).collect();
        if starts.is_empty() || 2 * starts.len() > costs.size {
            starts = vec![nodes().find(|&node| self.is_required[node as usize]).unwrap_or(0)];
        }
        let mut entries = starts.clone();
        for node in nodes().filter(|node| !starts.contains(node)) {
            if let Some(at) = sole_successor(node).and_then(|next| starts.iter().position(|&it| it == next)) {
                entries[at] = node;
            }
        }
        self.pinned.extend(
            entries.iter().zip(&starts).filter(|it| it.0 != it.1).map(|(&entry, &start)| [entry, start]),
        );
        self.stops = nodes().filter(|node| !starts.contains(node) && !entries.contains(node)).collect();
        starts.iter().zip(entries.iter().cycle().skip(1)).map(|(&start, &end)| [start, end]).collect()
    }

    fn add_profile(
        &mut self,
        frame: &RouteFrame,
        mut tables: FrameTables,
        finder: ClockFinder<'_>,
        limits: &[(i128, RouteRule)],
    ) -> Option<Make> {
        let ends = if frame.collection.is_some() {
            vec![[0, 0]]
        } else {
            self.cut_circuit(&tables.costs, finder.restarts(&tables))
        };
        let vehicle = |&[start, end]: &[u32; 2]| Vehicle {
            frame: 0,
            profile: self.profiles.len(),
            start,
            end,
            limits: Vec::new(),
            kind: 0,
        };
        let mut vehicles: Vec<_> = ends.iter().map(vehicle).collect();
        let levels = finder.finish(&mut tables, &vehicles);
        let FrameTables { mut costs, sums, is_exact, .. } = tables;
        let may_be_absent: Vec<_> =
            (0..costs.size as u32).map(|node| costs.get(node, node) != FORBIDDEN).collect();
        let pinned = |table: &ArcTable| {
            self.pinned.iter().map(|&[from, to]| i128::from(table.get(from, to))).sum::<i128>()
        };
        let constant = fold_absences(&mut costs, &may_be_absent, &self.stops) + pinned(&costs);
        self.stops.iter().for_each(|&stop| *costs.at(stop, stop) = FORBIDDEN);
        let (mut loads, mut clocks, mut roles) = (Vec::new(), Vec::new(), Vec::new());
        for (mut sum, &(limit, _)) in sums.into_iter().zip(limits) {
            let idle = fold_absences(&mut sum, &may_be_absent, &self.stops) + pinned(&sum);
            let amount = |from: u32| {
                let mut allowed = (0..costs.size as u32)
                    .filter(|&to| costs.get(from, to) != FORBIDDEN)
                    .map(|to| sum.get(from, to))
                    .peekable();
                if allowed.peek().is_none() {
                    Some(0)
                } else {
                    common(allowed).filter(|&it| it == 0 || self.stops.binary_search(&from).is_ok())
                }
            };
            let role = match (&ends[..], (0..costs.size as u32).map(amount).collect::<Option<Vec<_>>>()) {
                ([_], Some(amounts)) => {
                    loads.push(amounts);
                    vehicles[0].limits.push(0);
                    SumRole::Load(loads.len() - 1)
                }
                (&[[start, end]], None) => {
                    // The level starts from the limit's negation, and must end at or below 0.
                    let (mut windows, limit) =
                        (vec![(-MOST_LEVEL, MOST_LEVEL); costs.size], clamped(limit - idle));
                    (windows[start as usize].0, windows[end as usize].1) = (-limit, 0);
                    clocks.push(Clock { rises: Arc::new(sum), windows });
                    SumRole::Clock
                }
                _ => SumRole::RouteRule,
            };
            roles.push((role, idle));
        }
        for clock in levels
            .iter()
            .map(|it| &it.clock)
            .filter(|it| it.can_bind(&self.stops, &vehicles))
            .collect::<Vec<_>>()
        {
            match clock.as_load(&costs, &self.stops, &vehicles) {
                Some((amounts, limits)) => {
                    loads.push(amounts);
                    vehicles.iter_mut().zip(limits).for_each(|(vehicle, limit)| vehicle.limits.push(limit));
                }
                None => clocks.push(clock.clone()),
            }
        }
        let is_sound = self.pinned.iter().all(|&[from, to]| costs.get(from, to) != FORBIDDEN);
        self.profiles.push(VehicleProfile { costs, loads, clocks, levels });
        is_sound.then_some(Make { vehicles, constant, sums: roles, is_exact })
    }

    fn add_vehicles(&mut self, frame: usize, make: &Make, parts: &FrameParts, limits: &[(i128, RouteRule)]) {
        let first = self.vehicles.len();
        self.vehicles.extend(make.vehicles.iter().map(|it| Vehicle { frame, ..it.clone() }));
        self.constant += make.constant;
        for (&(role, idle), &(limit, rule)) in make.sums.iter().zip(limits) {
            match role {
                SumRole::Load(load) => self.vehicles[first].limits[load] = clamped(limit - idle),
                SumRole::Clock => {}
                SumRole::RouteRule => self.side_rules.push(rule),
            }
        }
        self.side_rules.extend(parts.rules.iter().zip(&make.is_exact).filter(|it| !it.1).map(|it| it.0.1));
    }

    fn sort_into_kinds(&mut self) {
        let mut kinds = FxHashMap::default();
        for (at, vehicle) in self.vehicles.iter_mut().enumerate() {
            let (profile, (start, end)) = (&self.profiles[vehicle.profile], (vehicle.start, vehicle.end));
            let mut traits = vec![vehicle.profile as i64];
            traits.extend(&vehicle.limits);
            for table in [&profile.costs].into_iter().chain(profile.clocks.iter().map(|it| &*it.rises)) {
                traits.extend(
                    self.stops.iter().flat_map(|&stop| [table.get(start, stop), table.get(stop, end)]),
                );
                traits.push(table.get(start, end));
            }
            traits.extend(
                profile
                    .clocks
                    .iter()
                    .flat_map(|it| [it.windows[start as usize].0, it.windows[end as usize].1]),
            );
            vehicle.kind = *kinds.entry(traits).or_insert(at);
        }
    }
}

/// A limit that no total can reach is as good as any greater one.
fn clamped(limit: i128) -> i64 {
    limit.clamp((-MOST_LEVEL / 2).into(), (MOST_LEVEL / 2).into()) as i64
}
