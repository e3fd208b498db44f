//! Turns fixed charges into decisions, for local search.
//!
//! A cost that only counts the bins in use is flat: no single move changes it. So each bin gets a *gate*, a Boolean
//! that pays the charge and without which the bin has no room. A closed gate then makes every item in the bin a
//! broken rule, and each move out of the bin counts.

use rustc_hash::FxHashMap;

use super::{LinearForm, Presolved, SharedPresolved};
use crate::graph::{
    Expr, ExprId, Exprs, Factor, Graph, IntSet, Objective, Origin, Range, Relation, Valuation,
};

/// A charge on fewer conditions is felt by enough moves.
const FEWEST_CONDITIONS: usize = 8;
/// The most conditions that a count of distinct values is written out in.
const MOST_CONDITIONS: u64 = 1 << 20;

/// The graph with a gate for each charge, after its own variables. Without the gates, a solution of it is one of the
/// original, at no more cost.
#[derive(Debug)]
pub(crate) struct Gated {
    pub(crate) graph: SharedPresolved,
    /// By gate: the conditions of which any one opens it.
    users: Vec<Vec<ExprId>>,
}

/// A row `Σ weight · condition <= room`, with positive weights.
fn as_row(exprs: &Exprs, id: ExprId, holds: bool) -> Option<(Vec<(i64, ExprId)>, i64)> {
    let Expr::Compare(relation, left, right) = exprs[id] else { return None };
    let (sum, limit, is_strict) = match (relation, holds) {
        (Relation::LessOrEqual | Relation::Less, true) => (left, right, relation == Relation::Less),
        (Relation::LessOrEqual | Relation::Less, false) => (right, left, relation != Relation::Less),
        // A sum of conditions is never below 0.
        (Relation::Equal, true) | (Relation::NotEqual, false) if right == ExprId::FALSE => {
            (left, right, false)
        }
        (Relation::Equal, true) | (Relation::NotEqual, false) if left == ExprId::FALSE => {
            (right, left, false)
        }
        _ => return None,
    };
    let form = LinearForm::expanded(exprs, 1, sum)?;
    let room = i128::from(exprs.as_constant(limit)?) - form.constant - i128::from(is_strict);
    let is_load = |&(by, it): &(i128, ExprId)| {
        by > 0 && matches!(exprs.range(it), Range { low: 0.., high: ..=1, partial: false })
    };
    (form.constant == 0 && form.terms.iter().all(is_load)).then_some(())?;
    Some((form.terms.iter().map(|&(by, it)| (by as i64, it)).collect(), room.try_into().ok()?))
}

/// The conditions of which this one says that any holds.
fn any_of(exprs: &Exprs, id: ExprId, holds: bool) -> Option<Vec<ExprId>> {
    match exprs[id] {
        Expr::Or(ref conditions) if holds => Some(conditions.to_vec()),
        Expr::Not(inner) => any_of(exprs, inner, !holds),
        _ => as_row(exprs, id, !holds).filter(|it| it.1 == 0).map(|it| it.0.iter().map(|it| it.1).collect()),
    }
}

/// A term of the cost as charges, each with the conditions that incur it.
fn charges(exprs: &mut Exprs, id: ExprId) -> Option<Vec<Vec<ExprId>>> {
    let Expr::CountDistinct(items) = exprs[id].clone() else { return Some(vec![any_of(exprs, id, true)?]) };
    let ranges = items.iter().map(|it| exprs.range(it.item));
    let (low, high) = (ranges.clone().map(|it| it.low).min()?, ranges.map(|it| it.high).max()?);
    let is_plain = items.iter().all(|it| it.when == ExprId::TRUE && exprs.as_variable(it.item).is_some());
    (is_plain && high.abs_diff(low).saturating_mul(items.len() as u64) <= MOST_CONDITIONS).then_some(())?;
    let holders = |value| {
        let value = exprs.constant(value);
        items.iter().map(|it| exprs.compare(Relation::Equal, it.item, value)).collect()
    };
    Some((low..=high).map(holders).collect())
}

impl Gated {
    /// `None` unless the one objective is a sum of such charges.
    pub(super) fn of(original: &Presolved<'_>) -> Option<Self> {
        let [Objective { maximize, expr }] = original.objectives[..] else { return None };
        let cost = LinearForm::expanded(&original.exprs, if maximize { -1 } else { 1 }, expr)?;
        let is_charge = |&(by, id): &(i128, ExprId)| {
            let width = match &original.exprs[id] {
                Expr::CountDistinct(items) => items.len(),
                _ => any_of(&original.exprs, id, true).map_or(0, |it| it.len()),
            };
            by > 0 && width >= FEWEST_CONDITIONS
        };
        (!cost.terms.is_empty() && cost.terms.iter().all(is_charge)).then_some(())?;
        let (mut graph, mut users, mut prices) = (original.graph.clone(), Vec::new(), Vec::new());
        for &(price, id) in cost.terms.iter().rev() {
            for conditions in charges(&mut graph.exprs, id)? {
                prices.push((
                    if maximize { -price } else { price } as i64,
                    graph.add_variable(IntSet::range(0, 1)),
                ));
                users.push(conditions);
            }
        }
        let constant = i64::try_from(if maximize { -cost.constant } else { cost.constant }).ok()?;
        graph.objectives[0].expr = graph.exprs.linear(&prices, constant);
        let gates: Vec<_> = prices.iter().map(|it| it.1).collect();
        close_rows(original, &mut graph, &gates, &users);
        graph.hint.resize(if graph.hint.is_empty() { 0 } else { graph.domains.len() }, Some(1));
        Some(Self { graph: SharedPresolved::new(graph), users })
    }

    /// A solution of the original, with just the gates open that it needs.
    pub(crate) fn extended(&self, solution: &[i64]) -> Vec<i64> {
        let mut extended = solution.to_vec();
        extended.resize(solution.len() + self.users.len(), 0);
        let graph = self.graph.get();
        let valuation = Valuation::of(&graph.exprs, &extended);
        for (gate, users) in extended[solution.len()..].iter_mut().zip(&self.users) {
            *gate = users.iter().any(|&it| valuation.int(it) == Some(1)).into();
        }
        extended
    }

    pub(crate) fn gates(&self) -> usize {
        self.users.len()
    }
}

/// A gate takes the room from the rows on its conditions, and forbids those that are in no such row.
fn close_rows(original: &Presolved<'_>, graph: &mut Graph, gates: &[ExprId], users: &[Vec<ExprId>]) {
    let gate_of: FxHashMap<_, _> =
        users.iter().enumerate().flat_map(|(gate, users)| users.iter().map(move |&it| (it, gate))).collect();
    let (mut rows, mut closed) = (Vec::new(), FxHashMap::default());
    for (terms, room) in original.facts().iter().filter_map(|it| as_row(&original.exprs, it.expr, it.holds)) {
        let gate = terms.first().and_then(|it| gate_of.get(&it.1));
        if let Some(&gate) = gate.filter(|_| terms.iter().all(|it| gate_of.get(&it.1) == gate)) {
            closed.extend(terms.iter().map(|it| (it.1, gate)));
            rows.push((gate, terms, room));
        }
    }
    for (gate, users) in users.iter().enumerate() {
        let rest: Vec<_> =
            users.iter().filter(|it| closed.get(it) != Some(&gate)).map(|&it| (1, it)).collect();
        let count = rest.len() as i64;
        rows.extend((count > 0).then_some((gate, rest, count)));
    }
    for (gate, terms, room) in rows {
        let (load, room) = (graph.exprs.linear(&terms, 0), graph.exprs.linear(&[(room, gates[gate])], 0));
        let expr = graph.exprs.compare(Relation::LessOrEqual, load, room);
        graph.constraints.push(Factor { expr, origin: Origin(0) });
    }
}

#[test]
fn every_spelling_of_bins_in_use_gets_gates_that_cost_the_same() {
    let spellings = [
        "count(exists(bin[i] == b for i in 1..8) for b in 1..2)",
        "count(count(bin[i] == b for i in 1..8) > 0 for b in 1..2)",
        "sum(3 * (sum(i for i in 1..8 where bin[i] == b) != 0) for b in 1..2) + 5",
        "count_distinct(bin)",
    ];
    for (cost, room) in spellings.into_iter().flat_map(|it| [(it, 20), (it, 36)]) {
        let rule = format!("constraint sum(i for i in 2..8 where bin[i] == 1) <= {room};");
        let text = format!("var bin[1..8]: 1..2; {rule} minimize {cost};");
        let model = crate::lang::compile::tests::model(&text);
        let (original, gated) = (&model.graph, Gated::of(&(&model.graph).into()).expect(cost));
        let graph = gated.graph.get();
        let cost = |graph: &Graph, values: &[i64]| {
            let mut valuation = Valuation::new(&graph.exprs);
            graph.is_solution(values, &mut valuation).then(|| graph.objectives[0].cost(&valuation))
        };
        for values in crate::graph::random::assignments(&graph) {
            let (own, with_gates) = (cost(original, &values[..8]), cost(&graph, &values));
            assert!(with_gates.is_none() || (own.is_some() && own <= with_gates), "{text} at {values:?}");
            assert_eq!(cost(&graph, &gated.extended(&values[..8])), own);
        }
    }
}
