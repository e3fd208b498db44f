//! Comparisons.

use smallvec::SmallVec;

use super::error::{Outcome, Problem};
use super::evaluate::Evaluator;
use super::terms::{is_constant, is_real, is_single, is_string, truth};
use crate::check::ir::{Comparison, Expr};
use crate::diagnostic::Span;
use crate::graph::{self, ExprId, Formula, Real, Relation};
use crate::value::{Sort, Symbolic, Value};

impl Evaluator<'_> {
    /// A chain is an `and` of its links, so a link that is constantly false guards what follows.
    pub(super) fn comparisons(
        &mut self,
        first: &Expr,
        rest: &[(Comparison, Expr)],
        span: Span,
    ) -> Outcome<ExprId> {
        let mut left = self.evaluate(first)?;
        let mut links = SmallVec::<[ExprId; 2]>::new();
        for (comparison, operand) in rest {
            let right = self.evaluate(operand)?;
            let (relation, a, b) = match comparison {
                Comparison::Equal => (Relation::Equal, &left, &right),
                Comparison::NotEqual => (Relation::NotEqual, &left, &right),
                Comparison::Less => (Relation::Less, &left, &right),
                Comparison::LessOrEqual => (Relation::LessOrEqual, &left, &right),
                Comparison::Greater => (Relation::Less, &right, &left),
                Comparison::GreaterOrEqual => (Relation::LessOrEqual, &right, &left),
            };
            match self.compare(relation, a, b, span)? {
                ExprId::FALSE => return Ok(ExprId::FALSE),
                ExprId::TRUE => {}
                link => links.push(self.undivided(link)),
            }
            left = right;
        }
        Ok(if links.is_empty() { ExprId::TRUE } else { self.graph.exprs.and(&links) })
    }

    /// The textbook search splits only the `and`s that a model writes. This hides from it one that the
    /// compiler has made, where the split would change the search: on two variables.
    pub(super) fn undivided(&mut self, condition: ExprId) -> ExprId {
        let exprs = &mut self.graph.exprs;
        let is_small = |parts: &[ExprId]| parts.len() <= 8 && exprs.depth(condition) <= 8;
        match &exprs[condition] {
            graph::Expr::And(parts) if is_small(parts) && Formula::new(exprs, parts).scope.len() == 2 => {
                exprs.add(graph::Expr::Or([condition].into()))
            }
            _ => condition,
        }
    }

    pub(super) fn compare(
        &mut self,
        relation: Relation,
        a: &Value,
        b: &Value,
        span: Span,
    ) -> Outcome<ExprId> {
        let constant = |holds: bool| Ok(if holds { ExprId::TRUE } else { ExprId::FALSE });
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => constant(relation.holds(a, b)),
            (Value::Symbolic(Symbolic::Choice(index, options)), _) => {
                let result = self.for_each_option(*index, options, span, |this, a| {
                    this.compare(relation, a, b, span).map(truth)
                })?;
                self.as_condition(&result, span)
            }
            (_, Value::Symbolic(Symbolic::Choice(index, options))) => {
                let result = self.for_each_option(*index, options, span, |this, b| {
                    this.compare(relation, a, b, span).map(truth)
                })?;
                self.as_condition(&result, span)
            }
            _ if let (Some(left), Some(right)) = (a.parts(), b.parts()) => {
                self.spend((left.len() + right.len()) as u64, span)?;
                let holds = self.compare_parts(relation, left, right, span)?;
                let parts = [self.all_defined(a, span)?, self.all_defined(b, span)?, holds];
                Ok(self.graph.exprs.and(&parts))
            }
            _ if is_constant(a) && is_constant(b) => constant(relation.holds(a, b)),
            (Value::Undefined, _) | (_, Value::Undefined) => constant(false),
            _ if is_single(a) && is_single(b) => self.compare_singles(relation, a, b, span),
            _ => Err(Problem::VariableShape.at(span)),
        }
    }

    fn compare_singles(&mut self, relation: Relation, a: &Value, b: &Value, span: Span) -> Outcome<ExprId> {
        let (a, b) = if is_real(a) || is_real(b) || is_string(a) {
            let (ids, sort) = self.encode([a, b].into_iter(), span)?;
            if let Sort::Real = sort {
                return Ok(self.graph.exprs.add(graph::Expr::Real(Real::Compare(relation, ids[0], ids[1]))));
            }
            (ids[0], ids[1])
        } else {
            (self.integer(a, span)?, self.integer(b, span)?)
        };
        Ok(self.graph.exprs.add(graph::Expr::Compare(relation, a, b)))
    }

    /// Dictionary order on parts that are all defined.
    pub(super) fn compare_parts(
        &mut self,
        relation: Relation,
        left: &[Value],
        right: &[Value],
        span: Span,
    ) -> Outcome<ExprId> {
        let mut holds = self.graph.exprs.constant(relation.holds(left.len(), right.len()).into());
        let pairs = left.iter().zip(right);
        if let Relation::Equal | Relation::NotEqual = relation {
            let mut parts =
                pairs.map(|(a, b)| self.compare(relation, a, b, span)).collect::<Outcome<Vec<_>>>()?;
            parts.push(holds);
            let exprs = &mut self.graph.exprs;
            return Ok(if relation == Relation::Equal { exprs.and(&parts) } else { exprs.or(&parts) });
        }
        for (a, b) in pairs.rev() {
            let less = self.compare(Relation::Less, a, b, span)?;
            let at_most = self.compare(Relation::LessOrEqual, a, b, span)?;
            let decided = self.graph.exprs.or(&[less, holds]);
            holds = self.graph.exprs.and(&[at_most, decided]);
        }
        Ok(holds)
    }
}
