//! A valuation that follows changes of a few variables, by evaluating only what reads them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::engines::lists::Lists;
use crate::graph::{Expr, ExprId, Exprs, Valuation, VarId};
use crate::presolve::routing::reached_from;

/// A longer sum, conjunction or disjunction is kept up by differences.
const LONGEST_REREAD: usize = 6;

/// The operands of a long expression, as a running sum.
#[derive(Clone, Copy, Debug, Default)]
struct OperandTotal {
    /// It may wrap on the way, as it fits again once all operands have changed.
    sum: i64,
    undefined: i32,
}

pub(super) struct LiveValuation<'a> {
    pub(super) exprs: &'a Exprs,
    /// Up to date after `update`, for what the roots read.
    pub(super) valuation: Valuation,
    pub(super) assignment: Vec<i64>,
    /// By variable: its expression, if the roots read it.
    leaves: Vec<Option<ExprId>>,
    /// By expression: each reader, with the coefficient if that is long.
    readers: Lists<(ExprId, Option<i64>)>,
    totals: Vec<OperandTotal>,
    is_waiting: Vec<bool>,
    waiting: BinaryHeap<Reverse<ExprId>>,
}

/// Each operand with its coefficient, if the expression is long.
fn long_terms(expr: &Expr) -> Option<Vec<(i64, ExprId)>> {
    match expr {
        Expr::Linear(terms, _) if terms.len() > LONGEST_REREAD => Some(terms.to_vec()),
        Expr::And(parts) | Expr::Or(parts) if parts.len() > LONGEST_REREAD => {
            Some(parts.iter().map(|&it| (1, it)).collect())
        }
        _ => None,
    }
}

impl OperandTotal {
    fn add(&mut self, by: i64, value: Option<i64>, sign: i32) {
        match value {
            Some(value) => self.sum = self.sum.wrapping_add(by.wrapping_mul(value).wrapping_mul(sign.into())),
            None => self.undefined += sign,
        }
    }
}

impl<'a> LiveValuation<'a> {
    /// `None` if the roots read more than so many operands.
    pub(super) fn new(
        exprs: &'a Exprs,
        roots: impl Iterator<Item = ExprId>,
        assignment: Vec<i64>,
        most: usize,
    ) -> Option<Self> {
        let (is_read, mut valuation) = (reached_from(exprs, roots), Valuation::new(exprs));
        let read = || exprs.ids().filter(|id| is_read[id.index()]);
        valuation.evaluate(exprs, read(), &assignment);
        let (mut leaves, mut totals, mut edges) =
            (vec![None; assignment.len()], vec![OperandTotal::default(); exprs.len()], Vec::new());
        let mut lists = rustc_hash::FxHashMap::<_, Vec<ExprId>>::default();
        for id in read() {
            let mut note = |operand: ExprId, by| {
                edges.extend((!exprs[operand].is_constant()).then_some((operand.index(), (id, by))))
            };
            match (&exprs[id], long_terms(&exprs[id])) {
                (Expr::Var(variable), _) => leaves[variable.index()] = Some(id),
                (Expr::Element(index, options), _) => {
                    let open = || options.iter().copied().filter(|&it| !exprs[it].is_constant()).collect();
                    lists
                        .entry(options.as_ptr())
                        .or_insert_with(open)
                        .iter()
                        .chain([index])
                        .for_each(|&it| note(it, None));
                }
                (_, Some(terms)) => terms.into_iter().for_each(|(by, operand)| {
                    totals[id.index()].add(by, valuation.int(operand), 1);
                    note(operand, Some(by));
                }),
                (expr, None) => expr.for_each_operand(|operand| note(operand, None)),
            }
            (edges.len() <= most).then_some(())?;
        }
        let (readers, is_waiting) =
            (Lists::new(exprs.len(), edges.iter().copied()), vec![false; exprs.len()]);
        Some(Self {
            exprs,
            valuation,
            assignment,
            leaves,
            readers,
            totals,
            is_waiting,
            waiting: BinaryHeap::new(),
        })
    }

    pub(super) fn is_read(&self, variable: VarId) -> bool {
        self.leaves[variable.index()].is_some()
    }

    #[inline]
    pub(super) fn set(&mut self, variable: VarId, value: i64) {
        self.assignment[variable.index()] = value;
        if let Some(leaf) = self.leaves[variable.index()].filter(|&it| self.valuation.int(it) != Some(value))
            && !std::mem::replace(&mut self.is_waiting[leaf.index()], true)
        {
            self.waiting.push(Reverse(leaf));
        }
    }

    /// Calls `note` with each expression that changes, and its value before and after. Gives the steps that it took.
    pub(super) fn update(&mut self, mut note: impl FnMut(ExprId, Option<i64>, Option<i64>)) -> u64 {
        let mut steps = 0;
        while let Some(Reverse(id)) = self.waiting.pop() {
            self.is_waiting[id.index()] = false;
            let (old, OperandTotal { sum, undefined }) = (self.valuation.int(id), self.totals[id.index()]);
            match &self.exprs[id] {
                Expr::Linear(terms, offset) if terms.len() > LONGEST_REREAD => {
                    self.valuation.assume(id, (undefined == 0).then(|| sum.wrapping_add(*offset)));
                }
                Expr::And(parts) if parts.len() > LONGEST_REREAD => {
                    self.valuation.assume(id, Some((sum == parts.len() as i64).into()))
                }
                Expr::Or(parts) if parts.len() > LONGEST_REREAD => {
                    self.valuation.assume(id, Some((sum > 0).into()))
                }
                expr => {
                    if matches!(expr, Expr::Global(_) | Expr::Min(_) | Expr::Max(_) | Expr::CountDistinct(_))
                    {
                        expr.for_each_operand(|_| steps += 2);
                    }
                    self.valuation.evaluate(self.exprs, std::iter::once(id), &self.assignment);
                }
            }
            steps += 30;
            let new = self.valuation.int(id);
            if new == old {
                continue;
            }
            note(id, old, new);
            for &(reader, by) in self.readers.of(id.index()) {
                match (by, &self.exprs[reader]) {
                    (Some(by), _) => [(old, -1), (new, 1)]
                        .into_iter()
                        .for_each(|(value, sign)| self.totals[reader.index()].add(by, value, sign)),
                    // If the index changes too, that wakes the lookup.
                    (_, Expr::Element(index, options))
                        if *index != id && self.valuation.chosen(*index, options) != Some(id) =>
                    {
                        continue;
                    }
                    _ => {}
                }
                if !std::mem::replace(&mut self.is_waiting[reader.index()], true) {
                    self.waiting.push(Reverse(reader));
                }
            }
            steps += 4 * self.readers.of(id.index()).len() as u64;
        }
        steps
    }
}

#[test]
fn it_agrees_with_a_fresh_valuation() {
    use crate::graph::random::{any_graph, assignments, for_all};

    for_all(300, |random| {
        let mut graph = any_graph(random);
        let integers: Vec<_> = graph
            .exprs
            .ids()
            .filter(|&id| {
                !graph.exprs.is_real(id)
                    && graph.exprs.range(id).high < 1 << 40
                    && graph.exprs.range(id).low > -(1 << 40)
            })
            .collect();
        let terms: Vec<_> = (0..9).map(|_| (random.i64(-3..4), random.pick(&integers))).collect();
        let conditions: Vec<_> = terms.iter().map(|it| graph.exprs.defined(it.1)).collect();
        for expr in
            [Expr::Linear(terms.into(), 5), Expr::And(conditions[..].into()), Expr::Or(conditions.into())]
        {
            graph.exprs.add(expr);
        }
        let (all, exprs) = (assignments(&graph), &graph.exprs);
        let mut live = LiveValuation::new(exprs, exprs.ids(), all[0].clone(), usize::MAX).unwrap();
        for _ in 0..6 {
            let next = &all[random.usize(..all.len())];
            next.iter().zip(0..).for_each(|(&value, variable)| live.set(VarId(variable), value));
            live.update(|_, _, _| {});
            let fresh = Valuation::of(exprs, next);
            assert!(exprs.ids().all(|id| live.valuation.int(id) == fresh.int(id)));
        }
    });
}
