//! Reads the first objective as the costs of a circuit's arcs, and a rest.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Control;
use crate::graph::{Expr, ExprId, Exprs, Relation, Valuation, VarId};
use crate::presolve::{LinearForm, Presolved, SmallScope};

/// With costs no larger, the sums of the bounds fit in 64 bits.
const MOST_COST: i128 = 1 << 44;
const NO_ARC: i64 = i64::MAX;

pub(super) struct ArcCosts {
    pub(super) size: usize,
    /// By tail and head.
    cells: Vec<i64>,
}

impl ArcCosts {
    /// `None` if no solution has the arc.
    pub(super) fn get(&self, from: usize, to: usize) -> Option<i64> {
        Some(self.cells[from * self.size + to]).filter(|&cost| cost != NO_ARC)
    }

    pub(super) fn remove(&mut self, from: usize, to: usize) {
        self.cells[from * self.size + to] = NO_ARC;
    }

    /// What brings the largest cost up to about `SCALED_COST`.
    pub(super) fn scale(&self) -> i64 {
        let largest = self.cells.iter().filter(|&&cost| cost != NO_ARC).map(|cost| cost.abs()).max();
        (super::SCALED_COST / largest.unwrap_or(1).max(1)).max(1)
    }
}

/// The objective, negated if it is maximised, is at least the costs of the arcs taken and the rest.
pub(super) struct PricedCircuit {
    pub(super) costs: ArcCosts,
    pub(super) rest: i128,
    /// By variable: the node that it leads from, and each value with the node that it leads to, ascending.
    choices: FxHashMap<VarId, (usize, Vec<(i64, usize)>)>,
}

impl PricedCircuit {
    /// `None` unless each successor has a variable of its own, and some have a price.
    pub(super) fn of(graph: &Presolved<'_>, successors: &[ExprId], control: &Control) -> Option<Self> {
        let (exprs, size) = (&graph.exprs, successors.len());
        let mut prices = FxHashMap::default();
        let mut variables = Vec::new();
        for &successor in successors {
            let SmallScope::One(variable) = graph.small_scope(successor) else { return None };
            if prices.insert(variable, Vec::new()).is_some()
                || graph.domains[variable.index()].len() > 4 * size as u64
            {
                return None;
            }
            variables.push(variable);
        }
        let rest = split_objective(graph, &mut prices)?;
        if prices.values().all(Vec::is_empty) {
            return None;
        }
        let (mut valuation, mut assignment) = (Valuation::new(exprs), vec![0; graph.domains.len()]);
        let (mut cells, mut choices, mut lists) =
            (vec![NO_ARC; size * size], FxHashMap::default(), FxHashMap::default());
        for (from, (&successor, variable)) in successors.iter().zip(variables).enumerate() {
            let (terms, mut heads) = (&prices[&variable], Vec::new());
            let parts =
                parts_of(exprs, terms.iter().map(|term| term.1).chain([successor]).collect(), &mut lists);
            for value in graph.domains[variable.index()].iter() {
                if control.is_cancelled() {
                    return None;
                }
                assignment[variable.index()] = value;
                valuation.evaluate(exprs, parts.iter().copied(), &assignment);
                let to = valuation.int(successor).and_then(|to| usize::try_from(to).ok());
                let cost = terms.iter().try_fold(0_i128, |sum, &(by, term)| {
                    Some(sum.saturating_add(by * i128::from(valuation.int(term)?)))
                });
                if let Some((to, cost)) = to.filter(|&to| to < size && to != from).zip(cost) {
                    // Two values for one arc would make a rule on one of them look like a rule on the arc.
                    if !(-MOST_COST..=MOST_COST).contains(&cost) || cells[from * size + to] != NO_ARC {
                        return None;
                    }
                    cells[from * size + to] = cost as i64;
                    heads.push((value, to));
                }
            }
            choices.insert(variable, (from, heads));
        }
        Some(Self { costs: ArcCosts { size, cells }, rest, choices })
    }

    /// The arc that is taken exactly when the variable has this value.
    pub(super) fn arc(&self, variable: VarId, value: i64) -> Option<[usize; 2]> {
        let (from, heads) = self.choices.get(&variable)?;
        Some([*from, heads[heads.binary_search_by_key(&value, |it| it.0).ok()?].1])
    }
}

/// Gives each variable of `prices` the terms that read it alone, and returns the least that the others add up to.
/// A variable that a constraint equates with an expression, or keeps above one, is read as that expression.
fn split_objective(
    graph: &Presolved<'_>,
    prices: &mut FxHashMap<VarId, Vec<(i128, ExprId)>>,
) -> Option<i128> {
    let (exprs, objective) = (&graph.exprs, graph.objectives.first()?);
    let mut definitions = FxHashMap::default();
    for fact in graph.facts().iter().filter(|fact| fact.holds) {
        let Expr::Compare(relation, a, b) = exprs[fact.expr] else { continue };
        let is_equation = relation == Relation::Equal;
        // The key is a name, and whether the expression bounds it from below.
        for (name, is_below, value) in [(b, true, a), (a, false, b), (a, true, b), (b, false, a)]
            .into_iter()
            .take(if is_equation { 4 } else { 2 })
        {
            let is_priced = match graph.small_scope(value) {
                SmallScope::One(variable) => prices.contains_key(&variable),
                scope => scope == SmallScope::Many && matches!(exprs[value], Expr::Linear(..)),
            };
            if relation != Relation::NotEqual && is_priced && exprs.as_variable(name).is_some() {
                definitions.entry((name, is_below)).or_insert(value);
            }
        }
    }
    let (mut waiting, mut rest) = (vec![(if objective.maximize { -1 } else { 1 }, objective.expr)], 0_i128);
    while let Some((factor, id)) = waiting.pop() {
        let form = LinearForm::expanded(exprs, factor, id)?;
        rest = rest.checked_add(form.constant)?;
        for (by, term) in form.terms {
            if let SmallScope::One(variable) = graph.small_scope(term)
                && let Some(terms) = prices.get_mut(&variable)
            {
                terms.push((by, term));
            } else if let Some(value) = definitions.remove(&(term, by > 0)) {
                waiting.push((by, value));
            } else {
                let range = exprs.range(term);
                rest = rest.checked_add(by * i128::from(if by > 0 { range.low } else { range.high }))?;
            }
        }
    }
    Some(rest)
}

/// What must be evaluated for these expressions, in ascending order. `lists` has the options that are no constants.
fn parts_of(
    exprs: &Exprs,
    mut waiting: Vec<ExprId>,
    lists: &mut FxHashMap<*const ExprId, Vec<ExprId>>,
) -> Vec<ExprId> {
    let mut seen = FxHashSet::default();
    while let Some(id) = waiting.pop() {
        match &exprs[id] {
            _ if !seen.insert(id) => {}
            Expr::Element(index, options) => {
                let open = || options.iter().copied().filter(|&it| exprs.as_constant(it).is_none()).collect();
                waiting.extend(lists.entry(options.as_ptr()).or_insert_with(open).iter().chain([index]));
            }
            expr => expr.for_each_operand(|operand| waiting.push(operand)),
        }
    }
    let mut parts = Vec::from_iter(seen);
    parts.sort_unstable();
    parts
}
