//! Finds what grows along a route, such as a load or the time, in rules like `start[b] >= start[a] + amount`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::partial::LevelForm;
use super::reader::FrameTables;
use super::{ArcTable, Clock, FORBIDDEN, Levels, MOST_AMOUNT, MOST_LEVEL, NO_RISE, Vehicle};
use crate::graph::{IntSet, VarId};
use crate::presolve::UnionFind;

/// If the arc is taken, the form is at most 0. It follows from the frame's rule at this position.
pub(super) struct ArcTie {
    pub(super) arc: [u32; 2],
    pub(super) form: LevelForm,
    pub(super) rule: usize,
}

/// Variables that ties join, in one direction.
#[derive(Default)]
struct Chain {
    variables: FxHashMap<u32, VarId>,
    /// The ties between two of them, by position.
    ties: Vec<usize>,
    total_rise: i128,
}

/// The clocks of one frame, before its depots are known.
pub(super) struct ClockFinder<'a> {
    domains: &'a [IntSet],
    /// By variable.
    bounds: &'a [(i64, i64)],
    /// Each with its sign, the one of the most ties first.
    chains: Vec<(i64, Chain)>,
}

impl<'a> ClockFinder<'a> {
    pub(super) fn new(ties: &[ArcTie], domains: &'a [IntSet], bounds: &'a [(i64, i64)]) -> Self {
        let pairs = ties.iter().enumerate().filter_map(|(at, tie)| match tie.form.terms[..] {
            [a, b] if a.0.abs() == 1 && a.0 == -b.0 && tie.arc[0] != tie.arc[1] => {
                Some((at, tie.arc, [a, b]))
            }
            _ => None,
        });
        // A variable belongs to the node that all its ties have in common.
        let (mut owners, mut classes) = (FxHashMap::default(), UnionFind::new(bounds.len()));
        for (_, arc, terms) in pairs.clone() {
            classes.union(terms[0].1.index(), terms[1].1.index());
            for (_, variable) in terms {
                owners.entry(variable).or_insert_with(|| arc.to_vec()).retain(|node| arc.contains(node));
            }
        }
        let mut found = BTreeMap::<usize, [Chain; 2]>::new();
        for (at, arc, [a, b]) in pairs.filter(|it| ties[it.0].form.constant.abs() <= MOST_AMOUNT) {
            let owns = |end: usize, variable: VarId| owners[&variable].contains(&arc[end]);
            let Some([tail, head]) =
                [[a, b], [b, a]].into_iter().find(|[tail, head]| owns(0, tail.1) && owns(1, head.1))
            else {
                continue;
            };
            let chain = &mut found.entry(classes.find(tail.1.index())).or_default()[usize::from(tail.0 > 0)];
            if *chain.variables.entry(arc[0]).or_insert(tail.1) == tail.1
                && *chain.variables.entry(arc[1]).or_insert(head.1) == head.1
            {
                chain.ties.push(at);
                chain.total_rise += ties[at].form.constant;
            }
        }
        // An equation ties both ways. The way in which the level grows is the one that can break a window.
        let chosen = found.into_values().map(|[falling, rising]| {
            if (falling.ties.len(), falling.total_rise) > (rising.ties.len(), rising.total_rise) {
                (-1, falling)
            } else {
                (1, rising)
            }
        });
        let mut finder = Self { domains, bounds, chains: chosen.collect() };
        let is_modest = |(sign, chain): &(i64, Chain)| {
            chain.variables.values().all(|&it| window(bounds, *sign, it).0.abs() <= MOST_LEVEL >> 6)
        };
        finder.chains.retain(|it| !it.1.ties.is_empty() && is_modest(it));
        finder.chains.sort_by_key(|(_, chain)| std::cmp::Reverse((chain.total_rise > 0, chain.ties.len())));
        finder
    }

    /// By node: whether the chief clock starts afresh there, as at a depot. All false if there is no clock.
    pub(super) fn restarts(&self, FrameTables { costs, ties, .. }: &FrameTables) -> Vec<bool> {
        let Some((sign, chain)) = self.chains.first() else { return vec![false; costs.size] };
        let mut is_tied = vec![false; costs.size * costs.size];
        chain
            .ties
            .iter()
            .for_each(|&at| is_tied[ties[at].arc[0] as usize * costs.size + ties[at].arc[1] as usize] = true);
        let restarts = |to: u32| {
            let Some(&head) = chain.variables.get(&to) else { return true };
            // Two windows alone may force a rise, and then the rule has often been simplified away.
            chain.variables.iter().any(|(&from, &tail)| {
                let is_free = from != to
                    && costs.get(from, to) != FORBIDDEN
                    && !is_tied[from as usize * costs.size + to as usize];
                is_free && window(self.bounds, *sign, head).0 < window(self.bounds, *sign, tail).1
            })
        };
        (0..costs.size as u32).map(restarts).collect()
    }

    /// Marks the rules of the ties that it cannot take in as not exact.
    pub(super) fn finish(self, tables: &mut FrameTables, vehicles: &[Vehicle]) -> Vec<Levels> {
        let (size, ties) = (tables.costs.size, &tables.ties);
        let (mut is_start, mut is_end, mut is_taken) =
            (vec![false; size], vec![false; size], vec![false; ties.len()]);
        vehicles.iter().for_each(|it| (is_start[it.start as usize], is_end[it.end as usize]) = (true, true));
        let mut all = Vec::new();
        for (sign, chain) in self.chains {
            let variables: Vec<_> =
                (0..size as u32).map(|node| chain.variables.get(&node).copied()).collect();
            let windows: Vec<_> =
                variables.iter().map(|it| it.map_or((0, 0), |it| window(self.bounds, sign, it))).collect();
            let has_no_gap =
                variables.iter().flatten().all(|it| self.domains[it.index()].ranges().len() == 1);
            // At a depot, a tie on the other end alone is one from the opening or to the close of the depot's window.
            let lone = ties.iter().enumerate().filter_map(|(at, ArcTie { arc, form, .. })| {
                let (&[(by, variable)], [from, to]) = (&form.terms[..], arc.map(|it| it as usize)) else {
                    return None;
                };
                let rise = match by * sign {
                    -1 if is_start[from] && !is_start[to] && variables[to] == Some(variable) => {
                        form.constant - i128::from(windows[from].0)
                    }
                    1 if is_end[to] && !is_end[from] && variables[from] == Some(variable) => {
                        form.constant + i128::from(windows[to].1)
                    }
                    _ => return None,
                };
                (from != to && rise.abs() <= MOST_AMOUNT).then_some((at, rise))
            });
            let paired = chain.ties.iter().filter(|&&at| !is_start[ties[at].arc[1] as usize]);
            let mut rises = ArcTable::filled(size, NO_RISE);
            for (at, rise) in paired.map(|&at| (at, ties[at].form.constant)).chain(lone) {
                let cell = rises.at(ties[at].arc[0], ties[at].arc[1]);
                (*cell, is_taken[at]) = ((*cell).max(rise as i64), has_no_gap);
            }
            all.push(Levels { clock: Clock { rises: Arc::new(rises), windows }, variables, sign });
        }
        let holds_anyway = |form: &LevelForm| {
            let highest = form.terms.iter().map(|&(by, it)| {
                i128::from(by)
                    * i128::from(if by > 0 { self.bounds[it.index()].1 } else { self.bounds[it.index()].0 })
            });
            highest.sum::<i128>() + form.constant <= 0
        };
        ties.iter()
            .zip(is_taken)
            .filter(|(tie, is_taken)| !is_taken && !holds_anyway(&tie.form))
            .for_each(|(tie, _)| tables.is_exact[tie.rule] = false);
        all
    }
}

fn window(bounds: &[(i64, i64)], sign: i64, variable: VarId) -> (i64, i64) {
    let (low, high) = bounds[variable.index()];
    let (low, high) = if sign > 0 { (low, high) } else { (-high, -low) };
    (low, high.min(MOST_LEVEL))
}

/// The one value of them all, if there are any.
pub(super) fn common(mut values: impl Iterator<Item = i64>) -> Option<i64> {
    values.next().filter(|&first| values.all(|it| it == first))
}

impl Clock {
    /// Whether some route could miss a window.
    pub(super) fn can_bind(&self, stops: &[u32], vehicles: &[Vehicle]) -> bool {
        let (rises, window) = (&self.rises, |node: u32| self.windows[node as usize]);
        let greatest_rise = |from: u32| stops.iter().map(|&to| rises.get(from, to)).max().unwrap_or(0);
        let climb: i64 = stops.iter().map(|&from| greatest_rise(from).max(0)).sum();
        let latest_opening = stops.iter().map(|&it| window(it).0).max().unwrap_or(0);
        vehicles.iter().any(|&Vehicle { start, end, .. }| {
            let peak = latest_opening.max(window(start).0 + greatest_rise(start)) + climb;
            let misses = |&stop: &u32| peak > window(stop).1 || peak + rises.get(stop, end) > window(end).1;
            stops.iter().any(misses) || window(start).0 + rises.get(start, end) > window(end).1
        })
    }

    /// The amount of each node and the limit of each vehicle, if the rise depends on one end of an arc alone and
    /// nobody ever waits.
    pub(super) fn as_load(
        &self,
        costs: &ArcTable,
        stops: &[u32],
        vehicles: &[Vehicle],
    ) -> Option<(Vec<i64>, Vec<i64>)> {
        let (rises, window) = (&self.rises, |node: u32| self.windows[node as usize]);
        [true, false].into_iter().find_map(|is_on_arrival| {
            let mut amounts = vec![0; costs.size];
            for &stop in stops {
                let arcs = stops
                    .iter()
                    .filter(|&&it| it != stop)
                    .map(|&it| if is_on_arrival { (it, stop) } else { (stop, it) });
                let arcs = arcs.filter(|&(from, to)| costs.get(from, to) != FORBIDDEN);
                let amount =
                    common(arcs.clone().map(|(from, to)| rises.get(from, to)).filter(|&it| it != NO_RISE))?;
                let is_implied =
                    |(from, to)| rises.get(from, to) != NO_RISE || window(to).0 - window(from).1 >= amount;
                amounts[stop as usize] =
                    Some(amount).filter(|&it| it >= 0 && arcs.clone().all(is_implied))?;
            }
            // A stop's amount is in its own level, or only in the next one's.
            let [before, after] = [is_on_arrival, !is_on_arrival].map(|is_it| {
                let amounts = &amounts;
                move |stop: u32| if is_it { amounts[stop as usize] } else { 0 }
            });
            let first_level =
                |start: u32, stop: u32| window(stop).0.max(window(start).0 + rises.get(start, stop));
            let firsts = vehicles.iter().flat_map(|it| {
                stops
                    .iter()
                    .filter(|&&stop| costs.get(it.start, stop) != FORBIDDEN)
                    .map(|&stop| first_level(it.start, stop) - before(stop))
            });
            let base =
                common(firsts).filter(|&base| stops.iter().all(|&it| window(it).0 - before(it) <= base))?;
            let limits = vehicles.iter().map(|&Vehicle { end, .. }| {
                let last_level = |stop: u32| window(stop).1.min(window(end).1 - rises.get(stop, end));
                let most = common(
                    stops
                        .iter()
                        .filter(|&&it| costs.get(it, end) != FORBIDDEN)
                        .map(|&it| last_level(it) + after(it)),
                )?;
                stops.iter().all(|&it| window(it).1 + after(it) >= most).then_some(most - base)
            });
            let limits = limits.collect::<Option<_>>()?;
            Some((amounts, limits))
        })
    }
}
