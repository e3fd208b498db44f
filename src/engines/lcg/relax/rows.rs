//! Chooses the rows of the linear relaxation: those that the goal reaches, with the values of small domains spelt out.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engines::lcg::lower::{LinearRow, LinearSum, Structure};
use crate::engines::lcg::solver::{Solver, Trail, Var, View};

/// The tableau is dense, so a larger one would pivot too slowly to pay.
const MOST_CELLS: usize = 250_000;
/// With few rows it needs few pivots, and may be wider.
const FEW_ROWS: usize = 256;
const MOST_CELLS_IN_FEW_ROWS: usize = 1_000_000;
const MOST_VALUES: u64 = 64;

/// `None` if there are too many, or too few to say more than propagation does.
pub(super) fn gather(
    solver: &mut Solver,
    structure: &Structure,
    variables: &[View],
    objective: &LinearSum,
    goal: View,
) -> Option<Vec<LinearRow>> {
    // A row for the goal's own bound would only hide how far the costs are from it.
    let goal = Some(goal.var.unsigned()).filter(|&goal| objective.terms.iter().all(|term| term.1 != goal));
    // A clause is worth a row only if each way to meet it has a price.
    let priced = columns(&[], objective);
    let covers =
        structure.clauses.iter().filter(|row| row.sum.terms.iter().all(|term| priced.contains(&term.1)));
    let open = structure
        .rows
        .iter()
        .chain(covers)
        .map(|row| LinearRow { sum: LinearSum::combine([(1, &row.sum)], &solver.trail), ..*row });
    let mut rows: Vec<_> = open.filter(|row| is_binding(row, goal, &solver.trail)).collect();
    if !fits(&rows, objective, 0, 0) {
        rows.retain(|row| row.sum.terms.len() > 2);
    }
    rows.extend(value_rows(solver, structure, variables, &rows, objective));
    let rows = reached(rows, objective);
    (fits(&rows, objective, 0, 0) && rows.iter().any(|row| row.sum.terms.len() > 2)).then_some(rows)
}

fn is_binding(row: &LinearRow, goal: Option<Var>, trail: &Trail) -> bool {
    let is_open = row.sum.terms.len() > 1 && (row.is_equation || row.sum.bounds(trail).1 > 0);
    is_open && row.sum.terms.iter().all(|term| Some(term.1) != goal)
}

/// The variables, those of the objective first.
pub(super) fn columns(rows: &[LinearRow], objective: &LinearSum) -> IndexSet<Var> {
    let sums = [objective].into_iter().chain(rows.iter().map(|row| &row.sum));
    sums.flat_map(|sum| sum.terms.iter().map(|term| term.1)).collect()
}

fn fits(rows: &[LinearRow], objective: &LinearSum, more_rows: usize, more_columns: usize) -> bool {
    let height = rows.len() + more_rows + 1;
    let most = if height <= FEW_ROWS { MOST_CELLS_IN_FEW_ROWS } else { MOST_CELLS };
    height.saturating_mul(columns(rows, objective).len() + more_columns) <= most
}

fn reached(rows: Vec<LinearRow>, objective: &LinearSum) -> Vec<LinearRow> {
    let mut rows_of = FxHashMap::<Var, Vec<usize>>::default();
    for (at, row) in rows.iter().enumerate() {
        row.sum.terms.iter().for_each(|term| rows_of.entry(term.1).or_default().push(at));
    }
    let mut waiting: Vec<_> = objective.terms.iter().map(|term| term.1).collect();
    let mut is_reached = vec![false; rows.len()];
    while let Some(var) = waiting.pop() {
        for at in rows_of.remove(&var).unwrap_or_default() {
            if !std::mem::replace(&mut is_reached[at], true) {
                waiting.extend(rows[at].sum.terms.iter().map(|term| term.1));
            }
        }
    }
    rows.into_iter().zip(is_reached).filter_map(|(row, is_reached)| is_reached.then_some(row)).collect()
}

/// For each variable whose values the rows tell apart: it takes one value, which fixes it and what it looks up, and
/// which no other variable of its `all_different`s takes.
fn value_rows(
    solver: &mut Solver,
    structure: &Structure,
    variables: &[View],
    rows: &[LinearRow],
    objective: &LinearSum,
) -> Vec<LinearRow> {
    let columns = columns(rows, objective);
    let is_small = |view: View| (2..=MOST_VALUES).contains(&solver.domain(view).len());
    let is_told_apart = |&view: &View| {
        let indicator = |value| solver.existing_indicator(solver.known_equality(view, value)?);
        let is_column =
            |it: View| it.var.unsigned() != view.var.unsigned() && columns.contains(&it.var.unsigned());
        is_small(view) && solver.domain(view).iter().filter_map(indicator).any(is_column)
    };
    let lookups: Vec<_> =
        columns.iter().filter_map(|var| structure.lookups.get(var)).filter(|it| is_small(it.index)).collect();
    let views =
        lookups.iter().map(|lookup| lookup.index).chain(variables.iter().copied().filter(is_told_apart));
    let choices: IndexSet<Var> = views.map(|view| view.var.unsigned()).collect();
    let values = choices.iter().map(|&var| solver.domain(var.into()).len() as usize).sum();
    if !fits(rows, objective, choices.len() + lookups.len(), values) {
        return Vec::new();
    }
    let mut indicators = IndexMap::<Var, Vec<(i64, LinearSum)>>::default();
    for &var in &choices {
        let values = solver.values(var.into()).into_iter();
        indicators
            .insert(var, values.map(|(value, equal)| (value, solver.indicator(equal).into())).collect());
    }
    let trail = &solver.trail;
    let equation = |total: View, choice: Var, value_of: &dyn Fn(i64) -> Option<i64>| {
        let parts = indicators[&choice].iter().filter_map(|(value, it)| Some((value_of(*value)?.into(), it)));
        LinearRow { sum: LinearSum::combine(parts.chain([(-1, &total.into())]), trail), is_equation: true }
    };
    let mut more: Vec<_> =
        choices.iter().map(|&var| equation(View::constant(1), var, &|_| Some(1))).collect();
    more.extend(
        choices.iter().filter(|it| columns.contains(*it)).map(|&var| equation(var.into(), var, &Some)),
    );
    more.extend(lookups.iter().map(|lookup| {
        let index = lookup.index.var.unsigned();
        equation(lookup.result.var.unsigned().into(), index, &|value| {
            lookup.inner_result(index.into(), value)
        })
    }));
    for group in &structure.groups {
        let (mut takers, mut seen) = (IndexMap::<i64, Vec<&LinearSum>>::default(), FxHashSet::default());
        for view in group.iter().filter(|view| seen.insert(view.var.unsigned())) {
            for (value, indicator) in indicators.get(&view.var.unsigned()).into_iter().flatten() {
                takers.entry(view.value_at(*value)).or_default().push(indicator);
            }
        }
        let at_most_one = |takers: Vec<&LinearSum>| {
            LinearSum::combine(takers.into_iter().map(|it| (1, it)), trail).plus(-1)
        };
        more.extend(
            takers.into_values().map(|takers| LinearRow { sum: at_most_one(takers), is_equation: false }),
        );
    }
    more.retain(|row| row.sum.terms.len() > 1 && row.sum.is_modest(trail));
    more
}
