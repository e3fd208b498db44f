//! Turns a graph that optimises into a cost function network, if its factors fit in tables.

mod split;
mod tabulator;

use super::network::CostNetwork;
use super::table::{Cost, CostTable, FORBIDDEN, MOST_IN_ALL, volume};
use crate::base::Control;
use crate::graph::{Graph, WEIGHT_TIE};
use crate::presolve::Presolved;
use split::{CostTerm, CostTerms, weight_parts};
use tabulator::{Auxiliary, ExprRegion, Tabulator};

/// How the network's assignments and costs relate to the graph's.
pub(super) struct CostEncoding {
    /// By variable of the graph: its values, ascending.
    meanings: Vec<Vec<i64>>,
    sizes: Vec<usize>,
    auxiliaries: Vec<Auxiliary>,
    pub(super) scale: Scale,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Scale {
    /// The objective, negated if it is maximised, is the cost plus this.
    Exact { offset: i128 },
    /// A factor of 10 in the weight costs `units`, and a total is off by less than `error` from rounding.
    Logarithmic { units: f64, error: Cost },
}

impl Scale {
    /// The gap within which costs tie, and the greatest that rounding can make it.
    pub(super) fn tie(self) -> (Cost, Cost) {
        let Self::Logarithmic { units, error } = self else { return (0, 0) };
        let tie = (WEIGHT_TIE * units) as Cost;
        (tie, tie + 2 * error)
    }
}

impl CostEncoding {
    pub(super) fn decode(&self, assignment: impl Iterator<Item = usize>) -> Vec<i64> {
        self.meanings.iter().zip(assignment).map(|(meanings, value)| meanings[value]).collect()
    }

    pub(super) fn encode(&self, solution: &[i64]) -> Vec<usize> {
        let rank = |(meanings, value): (&Vec<i64>, &i64)| meanings.partition_point(|other| other < value);
        let mut assignment: Vec<_> = self.meanings.iter().zip(solution).map(rank).collect();
        self.auxiliaries
            .iter()
            .for_each(|auxiliary| assignment.push(auxiliary.value(&self.sizes, &assignment)));
        assignment
    }
}

/// A weighted graph's solutions that are lighter than `10^-heaviest_loss` times the product of the factors'
/// greatest values are left out, so that the rest are told apart more finely.
pub(super) fn tabulate(
    graph: &Presolved<'_>,
    heaviest_loss: f64,
    control: &Control,
) -> Option<(CostNetwork, CostEncoding)> {
    let params = &control.params().wcsp;
    let values = graph
        .domains
        .iter()
        .try_fold(0, |all, it| (it.len() <= params.wcsp_most_values).then(|| all + it.len()))?;
    let split = CostTerms::new(graph, params).filter(|_| values <= params.wcsp_most_values_in_all)?;
    let mut tabulator = Tabulator::new(graph, params);
    let outlines = outline_terms(graph, split.terms, &mut tabulator, control)?;
    let (mut tables, mut costs, mut losses) = (Vec::new(), Vec::new(), Vec::new());
    for (term, outline) in outlines {
        if control.is_cancelled() {
            return None;
        }
        let (exprs, scope) = (&graph.exprs, outline.scope.clone());
        let price = |holds: bool| if holds { 0 } else { FORBIDDEN };
        match term {
            CostTerm::Holds(id, truth) => {
                let costs = tabulator.map(&outline, |it| price(it.holds(id) == truth));
                tables.push(CostTable { scope, costs });
            }
            CostTerm::Rule(rule) => {
                tables.push(CostTable { scope, costs: tabulator.map(&outline, |it| price(rule.holds(it))) })
            }
            CostTerm::Cost(factor, id) => {
                costs.push((tabulator.map(&outline, |it| it.int(id)), factor, scope))
            }
            CostTerm::Weight(id) => {
                losses.push((tabulator.map(&outline, |it| Some(-it.log10_weight(exprs, id)?)), scope))
            }
            CostTerm::Log(by, id) => {
                losses.push((tabulator.map(&outline, |it| Some(-by * it.number(exprs, id)?)), scope))
            }
        }
    }
    let (scale, ceiling) = if graph.weighted {
        add_loss_tables(losses, heaviest_loss, &mut tables)?
    } else {
        add_cost_tables(costs, split.constant, split.ceiling, &mut tables)?
    };
    let Tabulator { meanings, sizes, auxiliaries, .. } = tabulator;
    tables.extend(
        (graph.domains.len()..)
            .zip(&auxiliaries)
            .map(|(variable, auxiliary)| auxiliary.definition(variable, &sizes)),
    );
    let meanings =
        meanings.into_iter().take(graph.domains.len()).map(|it| it.into_iter().flatten().collect()).collect();
    Some((
        CostNetwork { sizes: sizes.clone(), tables, ceiling },
        CostEncoding { meanings, sizes, auxiliaries, scale },
    ))
}

/// Nothing is tabulated until all is known to fit. Only a weighted graph, which no other engine bounds well,
/// is worth auxiliary variables.
fn outline_terms(
    graph: &Graph,
    mut terms: Vec<CostTerm>,
    tabulator: &mut Tabulator<'_>,
    control: &Control,
) -> Option<Vec<(CostTerm, ExprRegion)>> {
    let (mut outlines, mut entries, mut work) = (Vec::new(), 0, 0_usize);
    let params = &control.params().wcsp;
    terms.reverse();
    while let Some(term) = terms.pop() {
        let mut outline = tabulator.outline(&term.roots());
        let fits = |outline: &ExprRegion, sizes: &[usize], is_narrow: bool| {
            let most = if is_narrow || outline.scope.len() <= 3 {
                params.wcsp_narrow_table
            } else {
                params.wcsp_wide_table
            };
            volume(&outline.scope, sizes) <= most.max(outline.longest_list)
        };
        if graph.weighted && !fits(&outline, &tabulator.sizes, false) {
            if let Some(parts) = weight_parts(term, &graph.exprs) {
                work += outline.scope.len();
                terms.extend(parts);
                (work <= params.wcsp_tabulation_work && !control.is_cancelled()).then_some(())?;
                continue;
            }
            tabulator.cut_sums(&outline)?;
            outline = tabulator.outline(&term.roots());
        }
        // A shard's own constraint should not cost it the search that the whole graph gets.
        let is_shard = matches!(term, CostTerm::Holds(id, _) if Some(id) == graph.shard_condition());
        if !fits(&outline, &tabulator.sizes, graph.weighted || is_shard) || control.is_cancelled() {
            return None;
        }
        (entries, work) = (
            entries + volume(&outline.scope, &tabulator.sizes),
            work.saturating_add(outline.work(&tabulator.sizes)),
        );
        (entries <= params.wcsp_most_entries && work <= params.wcsp_tabulation_work)
            .then(|| outlines.push((term, outline)))?;
    }
    Some(outlines)
}

type Costs = (Vec<Option<i64>>, i128, Vec<usize>);

/// Gives the scale and the network's ceiling. `None` if the costs are too far apart.
fn add_cost_tables(
    terms: Vec<Costs>,
    mut offset: i128,
    limit: Option<i128>,
    tables: &mut Vec<CostTable>,
) -> Option<(Scale, Cost)> {
    let mut ceiling = 1_i128;
    for (values, factor, scope) in terms {
        let costs = || values.iter().map(|value| value.map(|value| factor * i128::from(value)));
        let least = costs().flatten().min().unwrap_or(0);
        offset = offset.checked_add(least)?;
        ceiling = ceiling.checked_add(costs().flatten().max().unwrap_or(0) - least)?;
        let costs =
            costs().map(|cost| cost.map_or(FORBIDDEN, |cost| (cost - least).min(FORBIDDEN.into()) as Cost));
        tables.push(CostTable { scope, costs: costs.collect() });
    }
    let ceiling = ceiling.min(limit.map_or(i128::MAX, |limit| limit.saturating_sub(offset))).max(0);
    (ceiling <= MOST_IN_ALL.into()).then_some((Scale::Exact { offset }, ceiling as Cost))
}

/// A loss is `-log10` of a weight. Gives the scale and the network's ceiling.
fn add_loss_tables(
    terms: Vec<(Vec<Option<f64>>, Vec<usize>)>,
    heaviest: f64,
    tables: &mut Vec<CostTable>,
) -> Option<(Scale, Cost)> {
    let end = |losses: &[Option<f64>], pick: fn(f64, f64) -> f64| {
        losses.iter().flatten().copied().reduce(pick).unwrap_or(0.0)
    };
    let total: f64 = terms.iter().map(|(losses, _)| end(losses, f64::max) - end(losses, f64::min)).sum();
    let units = (MOST_IN_ALL as f64 * 0.99) / total.is_finite().then_some(total)?.min(heaviest).max(1.0);
    // Half a unit for each table, and the error of doubles at the size of the total.
    let error = terms.len() as Cost + 64;
    for (losses, scope) in terms {
        let least = end(&losses, f64::min);
        let cost = |loss: f64| (((loss - least) * units).round() as Cost).min(FORBIDDEN);
        tables.push(CostTable {
            scope,
            costs: losses.iter().map(|loss| loss.map_or(FORBIDDEN, cost)).collect(),
        });
    }
    Some((Scale::Logarithmic { units, error }, MOST_IN_ALL))
}
