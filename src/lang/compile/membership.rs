//! `in` and `not in`, tables included.

use std::sync::Arc;

use super::collections::address;
use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use super::terms::{codes, is_constant, is_inexact, is_real, is_single, is_string, truth};
use crate::base::diagnostic::Span;
use crate::graph::{self, ExprId, Global, LIMIT, RealBinary, Relation, Rounding, Table};
use crate::lang::check::ir::{ExprKind, IrExpr, Type};
use crate::lang::value::{Sort, Symbolic, Val};

impl ModelEvaluator<'_> {
    pub(super) fn membership(
        &mut self,
        item: &IrExpr,
        container: &IrExpr,
        negated: bool,
        span: Span,
    ) -> Eval<Val> {
        // A real is looked for among integers as they are, since a wide range could not be listed as reals.
        let container = match &container.kind {
            ExprKind::Convert(integers, Type::Set(element)) if **element == Type::Real => integers,
            _ => container,
        };
        let (item, container) = (self.evaluate(item)?, self.evaluate(container)?);
        self.test_membership(&item, &container, negated, span)
    }

    fn test_membership(&mut self, item: &Val, container: &Val, negated: bool, span: Span) -> Eval<Val> {
        if let Val::Symbolic(Symbolic::Choice(index, options)) = container {
            let test = |this: &mut Self, option: &Val| this.test_membership(item, option, negated, span);
            let chosen = self.for_each_option(*index, options, span, test)?;
            return self.as_condition(&chosen, span).map(truth);
        }
        let mut parts = vec![self.all_defined(container, span)?, self.contains(container, item, span)?];
        if negated {
            parts[1] = self.graph.exprs.not(parts[1]);
            parts.push(self.all_defined(item, span)?);
        }
        let condition = self.graph.exprs.and(&parts);
        Ok(truth(self.undivided(condition)))
    }

    pub(super) fn contains(&mut self, container: &Val, item: &Val, span: Span) -> Eval<ExprId> {
        match (container, item) {
            (Val::Symbolic(Symbolic::Collection(collection)), _) => {
                self.collection_contains(collection, item, span)
            }
            (Val::Set(set), _) if is_constant(item) => {
                Ok(self.graph.exprs.constant(set.contains(item).into()))
            }
            (Val::Set(set), _) if is_real(item) && set.codes().is_some() => {
                self.contains_whole(container, item, span)
            }
            (Val::Symbolic(Symbolic::Between(_)), _) if is_real(item) => {
                self.contains_whole(container, item, span)
            }
            (Val::Symbolic(Symbolic::Between(ends)), _) => {
                let above = self.compare(Relation::LessOrEqual, &ends[0], item, span)?;
                let below = self.compare(Relation::LessOrEqual, item, &ends[1], span)?;
                Ok(self.graph.exprs.and(&[above, below]))
            }
            (_, Val::Symbolic(Symbolic::Term(id, sort))) if !is_real(item) && is_constant(container) => {
                let set = self.as_set(container, span)?;
                let allowed = match (&*set, sort) {
                    (_, Sort::Str(strings)) => {
                        (0..).zip(&**strings).filter_map(|(at, it)| set.contains(it).then_some(at)).collect()
                    }
                    (set, _) => codes(set),
                };
                self.spend(allowed.ranges().len() as u64, span)?;
                Ok(self.graph.exprs.add(graph::Expr::In(*id, Arc::new(allowed))))
            }
            (_, Val::Tuple(parts)) if fits_table(parts) && !is_constant(item) && is_constant(container) => {
                self.table(parts, container, span)
            }
            (Val::Set(_) | Val::Array(_), _) => {
                let candidates = self.items(container, span)?;
                let equal =
                    candidates.iter().map(|candidate| self.compare(Relation::Equal, item, candidate, span));
                let equal = equal.collect::<Eval<Vec<_>>>()?;
                Ok(self.graph.exprs.or(&equal))
            }
            _ => Err(EvalError::VariableShape.at(span)),
        }
    }

    /// Whether a real equals one of a set of integers.
    fn contains_whole(&mut self, integers: &Val, real: &Val, span: Span) -> Eval<ExprId> {
        let mut capped = real.clone();
        if is_inexact(real) {
            capped = self.real_binary(RealBinary::Min, real, &Val::Int(LIMIT), span)?;
            capped = self.real_binary(RealBinary::Max, &capped, &Val::Int(-LIMIT), span)?;
        }
        let floor = self.round(Rounding::Down, &capped, span)?;
        let parts =
            [self.compare(Relation::Equal, &floor, real, span)?, self.contains(integers, &floor, span)?];
        Ok(self.graph.exprs.and(&parts))
    }

    fn table(&mut self, parts: &[Val], rows: &Val, span: Span) -> Eval<ExprId> {
        let columns = parts.iter().map(|part| self.encode(std::iter::once(part), span));
        let (operands, sorts): (Vec<_>, Vec<_>) =
            columns.map(|column| column.map(|(ids, sort)| (ids[0], sort))).collect::<Eval<_>>()?;
        // The encoding of a string depends on the operand, so such a table is not shared.
        let address = address(rows).filter(|_| !parts.iter().any(is_string));
        if let Some((_, known)) = address.and_then(|address| self.tables.get(&address)) {
            return Ok(self.graph.exprs.global(Global::Table(operands, known.clone())));
        }
        let mut cells = Vec::new();
        for row in self.items(rows, span)?.iter().filter_map(Val::parts) {
            let encoded: Option<Vec<_>> = sorts.iter().zip(row).map(|(sort, cell)| sort.code(cell)).collect();
            cells.extend(encoded.into_iter().flatten());
        }
        let table = self.graph.exprs.table(Table::new(parts.len(), &cells));
        // Rows that nothing else holds will not be seen again.
        if let Some(address) = address.filter(|_| is_shared(rows)) {
            self.tables.insert(address, (rows.clone(), table.clone()));
        }
        Ok(self.graph.exprs.global(Global::Table(operands, table)))
    }
}

fn fits_table(parts: &[Val]) -> bool {
    parts.iter().all(|part| is_single(part) && !is_real(part))
}

fn is_shared(rows: &Val) -> bool {
    match rows {
        Val::Set(set) => Arc::strong_count(set) > 1,
        Val::Array(array) => Arc::strong_count(array) > 1,
        _ => false,
    }
}
