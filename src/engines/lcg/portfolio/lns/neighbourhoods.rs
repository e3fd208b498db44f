//! Chooses the variables to free: at random, by their place or their value, or along the factors of the graph.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use indexmap::IndexSet;

use super::variables::LnsVariables;
use crate::base::LcgParams;
use crate::engines::lcg::portfolio::pooled_solver::PooledSolver;
use crate::engines::lcg::solver::Snapshot;
use crate::graph::{Expr, Graph, Scopes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Neighbourhood {
    Scattered,
    /// Variables that are declared side by side.
    Run,
    /// Variables whose values are close, as the tasks of one period are.
    Window,
    /// Variables that share factors, outward from one.
    Connected,
    /// Some scopes of a family, such as the rows of a roster.
    AnyOf(usize),
    /// Scopes of a family that follow each other.
    RunOf(usize),
    /// Where some scopes of one family cross a run of another's.
    Crossing(usize, usize),
}

pub(super) struct Neighbourhoods {
    scopes: Vec<Vec<usize>>,
    /// By variable.
    scopes_of: Vec<Vec<usize>>,
    /// Scopes of about one size, which mostly come from one statement of the model.
    families: Vec<Vec<usize>>,
    has_wide_domains: bool,
    fan_out: usize,
}

/// The distinct scopes of the constraints, the preferences, the weights and the terms of the objectives.
fn scopes(graph: &Graph, layout: &LnsVariables, pooled: &PooledSolver) -> Vec<Vec<usize>> {
    let terms = graph.objectives.iter().flat_map(|objective| match &graph.exprs[objective.expr] {
        Expr::Linear(terms, _) => &terms[..],
        _ => &[],
    });
    let factors = graph.constraints.iter().chain(&graph.weights).map(|factor| factor.expr);
    let roots =
        factors.chain(graph.preferences.iter().map(|it| it.condition)).chain(terms.map(|term| term.1));
    let (mut finder, mut scopes, mut entries) = (Scopes::new(&graph.exprs), IndexSet::new(), 0);
    for root in roots {
        let variables = finder.of(&[root]);
        entries += variables.len();
        if entries > pooled.params().lns_scope_entries {
            break;
        }
        let views = variables.iter().map(|variable| pooled.lowered.variables[variable.index()]);
        let scope: Vec<_> =
            views.filter_map(|view| layout.variables.get_index_of(&view.var.unsigned())).collect();
        if scope.len() > 1 && 2 * scope.len() <= layout.variables.len() {
            scopes.insert(scope);
        }
    }
    scopes.into_iter().collect()
}

/// The largest scopes, in families. One takes in the next smaller size while that is close, and adds new variables.
fn families(scopes: &[Vec<usize>], variables: usize, params: &LcgParams) -> Vec<Vec<usize>> {
    let mut by_size = BTreeMap::<usize, Vec<usize>>::new();
    for (at, scope) in scopes.iter().enumerate().filter(|(_, scope)| scope.len() >= params.lns_smallest_scope)
    {
        by_size.entry(scope.len()).or_default().push(at);
    }
    let (mut families, mut is_covered, mut last_size) = (Vec::<Vec<usize>>::new(), Vec::<bool>::new(), 0);
    for (size, members) in by_size.into_iter().rev() {
        let entries = || members.iter().flat_map(|&at| &scopes[at]);
        if families.is_empty()
            || 100 * size < params.lns_family_percent * last_size
            || 2 * entries().filter(|&&it| is_covered[it]).count() > entries().count()
        {
            families.push(Vec::new());
            is_covered = vec![false; variables];
        }
        entries().for_each(|&variable| is_covered[variable] = true);
        families.last_mut().into_iter().for_each(|family| family.extend(&members));
        last_size = size;
    }
    families.retain(|family| family.len() > 2);
    families.truncate(params.lns_families);
    families.iter_mut().for_each(|family| family.sort_unstable());
    families
}

/// At least one of the items that follow each other, as many as `share` asks on average.
fn run_of<'a, T>(items: &'a [T], share: f64, random: &mut Rng) -> &'a [T] {
    let length = portion(items.len(), share, random);
    // Starts beyond either end give the items there their due.
    let start = random.usize(..items.len() + 1).saturating_sub(length / 2).min(items.len() - length);
    &items[start..start + length]
}

fn portion(count: usize, share: f64, random: &mut Rng) -> usize {
    ((count as f64 * share + random.f64()) as usize).max(1).min(count)
}

impl Neighbourhoods {
    pub(super) fn new(graph: &Graph, layout: &LnsVariables, pooled: &PooledSolver) -> Self {
        let scopes = scopes(graph, layout, pooled);
        let mut scopes_of = vec![Vec::new(); layout.variables.len()];
        for (at, scope) in scopes.iter().enumerate() {
            scope.iter().for_each(|&variable| scopes_of[variable].push(at));
        }
        let trail = &pooled.lowered.solver.trail;
        let has_wide_domains =
            layout.variables.iter().any(|&var| trail.upper(var).abs_diff(trail.lower(var)) > 1);
        let families = families(&scopes, scopes_of.len(), pooled.params());
        Self { families, scopes, scopes_of, has_wide_domains, fan_out: pooled.params().lns_fan_out }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Neighbourhood> {
        let optional = [
            (Neighbourhood::Window, self.has_wide_domains),
            (Neighbourhood::Connected, !self.scopes.is_empty()),
            (Neighbourhood::Crossing(0, 1), self.families.len() > 1),
            (Neighbourhood::Crossing(1, 0), self.families.len() > 1),
        ];
        [Neighbourhood::Scattered, Neighbourhood::Run]
            .into_iter()
            .chain(optional.into_iter().filter_map(|(neighbourhood, suits)| suits.then_some(neighbourhood)))
            .chain(
                (0..self.families.len())
                    .flat_map(|family| [Neighbourhood::AnyOf(family), Neighbourhood::RunOf(family)]),
            )
    }

    /// By variable: whether it is free. About `share` of them are.
    pub(super) fn pick(
        &self,
        neighbourhood: Neighbourhood,
        share: f64,
        layout: &LnsVariables,
        solution: &Snapshot,
        random: &mut Rng,
    ) -> Vec<bool> {
        let mut all: Vec<_> = (0..self.scopes_of.len()).collect();
        let count = portion(all.len(), share, random);
        match neighbourhood {
            Neighbourhood::Scattered => self.marked(random.choose_multiple(all, count)),
            Neighbourhood::Run => self.marked(run_of(&all, share, random).iter().copied()),
            Neighbourhood::Window => {
                random.shuffle(&mut all);
                all.sort_by_key(|&at| solution.value(layout.variables[at].into()));
                self.marked(run_of(&all, share, random).iter().copied())
            }
            Neighbourhood::Connected => self.connected(count, random),
            Neighbourhood::AnyOf(family) => self.any_of(family, share, random),
            Neighbourhood::RunOf(family) => self.in_scopes(run_of(&self.families[family], share, random)),
            Neighbourhood::Crossing(some, run) => {
                let run = self.in_scopes(run_of(&self.families[run], share.sqrt(), random));
                self.any_of(some, share.sqrt(), random).into_iter().zip(run).map(|(a, b)| a && b).collect()
            }
        }
    }

    fn marked(&self, variables: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut is_marked = vec![false; self.scopes_of.len()];
        variables.into_iter().for_each(|variable| is_marked[variable] = true);
        is_marked
    }

    fn in_scopes(&self, scopes: &[usize]) -> Vec<bool> {
        self.marked(scopes.iter().flat_map(|&scope| &self.scopes[scope]).copied())
    }

    fn any_of(&self, family: usize, share: f64, random: &mut Rng) -> Vec<bool> {
        let count = portion(self.families[family].len(), share, random);
        self.in_scopes(&random.choose_multiple(self.families[family].iter().copied(), count))
    }

    /// Breadth first, through a few scopes of each variable. It starts afresh where it can go no further.
    fn connected(&self, mut count: usize, random: &mut Rng) -> Vec<bool> {
        let (mut is_free, mut waiting) = (self.marked([]), VecDeque::new());
        while count > 0 {
            let variable = waiting.pop_front().unwrap_or_else(|| random.usize(..is_free.len()));
            if std::mem::replace(&mut is_free[variable], true) {
                continue;
            }
            count -= 1;
            for _ in 0..if waiting.len() < count { self.fan_out } else { 0 } {
                let scope =
                    random.choice(&self.scopes_of[variable]).map_or(&[][..], |&scope| &self.scopes[scope]);
                waiting.extend(scope.iter().filter(|&&other| !is_free[other]));
            }
        }
        is_free
    }
}
