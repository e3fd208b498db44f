//! Functions that reduce many items, perhaps optional, to one value.

use super::arithmetic::RunningSum;
use super::error::{Eval, EvalError};
use super::evaluator::{ModelEvaluator, defined};
use super::terms::{is_constant, is_real, is_single, term, truth, void};
use crate::base::diagnostic::Span;
use crate::graph::{Expr, ExprId, Optional, RealBinary, Relation};
use crate::lang::check::ir::Type;
use crate::lang::value::{Set, Sort, Symbolic, Val};

/// An item with the condition under which it takes part.
pub(super) fn optional(value: &Val) -> Optional<&Val> {
    match value {
        Val::Symbolic(Symbolic::Optional(when, item)) => Optional { when: *when, item },
        _ => Optional::always(value),
    }
}

/// Whether every item takes part and is one bool, integer, member or string, so that it has a code.
pub(super) fn have_codes(items: &[Val]) -> bool {
    items.iter().map(optional).all(|it| is_single(it.item) && !is_real(it.item))
}

impl ModelEvaluator<'_> {
    /// The same, or whether they are exact reals that one scale serves.
    pub(super) fn share_codes(&self, items: &[Val]) -> bool {
        let values = items.iter().map(|it| optional(it).item);
        have_codes(items) || (values.clone().all(is_single) && self.common_scale(values).is_some())
    }

    /// The item, or `neutral` when it does not take part.
    fn or_neutral(&mut self, value: &Val, neutral: i64, span: Span) -> Eval<Val> {
        match optional(value) {
            Optional { when: ExprId::TRUE, item } => defined(item.clone(), span),
            Optional { when, item }
                if neutral == 0 && item.as_fraction().is_some() && !(self.in_factor && is_real(item)) =>
            {
                self.multiply(item, &truth(when), span)
            }
            Optional { when, item } => self.select(when, &[Val::Int(neutral), item.clone()], span),
        }
    }

    pub(super) fn sum(&mut self, items: &[Val], result: &Type, span: Span) -> Eval<Val> {
        if *result == Type::Real {
            let items = items.iter().map(|item| self.or_neutral(item, 0, span)).collect::<Eval<Vec<_>>>()?;
            return self.sum_of_reals(&items, span);
        }
        let mut sum = RunningSum::default();
        for item in items {
            let item = self.or_neutral(item, 0, span)?;
            sum.add(self, 1, &item, span)?;
        }
        Ok(sum.total(self))
    }

    pub(super) fn product(&mut self, items: &[Val], result: &Type, span: Span) -> Eval<Val> {
        let items = items.iter().map(|item| self.or_neutral(item, 1, span)).collect::<Eval<Vec<_>>>()?;
        let product = self.reduce(&items, &|this, a, b| this.multiply(a, b, span))?;
        self.convert(&product.unwrap_or(Val::Int(1)), result, span)
    }

    /// Combines constants from the left, and anything else as a balanced tree, which stays shallow.
    pub(super) fn reduce(
        &mut self,
        items: &[Val],
        combine: &impl Fn(&mut Self, &Val, &Val) -> Eval<Val>,
    ) -> Eval<Option<Val>> {
        let Some((first, rest)) = items.split_first() else { return Ok(None) };
        if items.len() <= 2 || items.iter().all(is_constant) {
            return rest.iter().try_fold(first.clone(), |total, item| combine(self, &total, item)).map(Some);
        }
        let (left, right) = items.split_at(items.len() / 2);
        let halves = self.reduce(left, combine)?.zip(self.reduce(right, combine)?);
        halves.map(|(left, right)| combine(self, &left, &right)).transpose()
    }

    pub(super) fn extreme(&mut self, items: &[Val], greatest: bool, span: Span) -> Eval<Val> {
        if self.in_output || items.iter().all(is_constant) {
            items.iter().try_for_each(|item| self.all_defined(item, span).map(drop))?;
            let (function, found) =
                if greatest { ("max", items.iter().max()) } else { ("min", items.iter().min()) };
            return found.cloned().ok_or_else(|| EvalError::NoItems { function }.at(span));
        }
        if self.share_codes(items) {
            let (items, sort) = self.encode_optional(items, span)?;
            let extreme = if greatest { Expr::Max } else { Expr::Min };
            let id = self.graph.exprs.add(extreme(items.into()));
            let is_partial_bool = self.graph.exprs.range(id).partial && matches!(sort, Sort::Bool);
            return Ok(term(id, if is_partial_bool { Sort::Int } else { sort }));
        }
        let best = self.reduce(items, &|this, a, b| this.better(optional(a), optional(b), greatest, span))?;
        let best = best.ok_or_else(|| EvalError::Undefined.at(span))?;
        let Optional { when, item } = optional(&best);
        self.select(when, &[void(), item.clone()], span)
    }

    /// The greater or lesser of two reals or tuples, which takes part if either does.
    fn better(&mut self, a: Optional<&Val>, b: Optional<&Val>, greatest: bool, span: Span) -> Eval<Val> {
        let both = if is_real(a.item) || is_real(b.item) {
            self.real_binary(if greatest { RealBinary::Max } else { RealBinary::Min }, a.item, b.item, span)?
        } else {
            let (lesser, greater) = if greatest { (a.item, b.item) } else { (b.item, a.item) };
            let b_wins = self.compare(Relation::Less, lesser, greater, span)?;
            let winner = self.select(b_wins, &[a.item.clone(), b.item.clone()], span)?;
            let known = [self.all_defined(a.item, span)?, self.all_defined(b.item, span)?];
            let known = self.graph.exprs.and(&known);
            self.select(known, &[void(), winner], span)?
        };
        let with_a = self.select(b.when, &[a.item.clone(), both], span)?;
        let value = self.select(a.when, &[b.item.clone(), with_a], span)?;
        Ok(match self.graph.exprs.or(&[a.when, b.when]) {
            ExprId::TRUE => value,
            when => Val::Symbolic(Symbolic::Optional(when, value.into())),
        })
    }

    pub(super) fn encode_optional(
        &mut self,
        items: &[Val],
        span: Span,
    ) -> Eval<(Vec<Optional<ExprId>>, Sort)> {
        let (ids, sort) = self.encode(items.iter().map(|value| optional(value).item), span)?;
        let items = items.iter().zip(ids).map(|(value, item)| Optional { when: optional(value).when, item });
        Ok((items.collect(), sort))
    }

    /// For each item, the condition that it takes part and holds; or, if `vacuous`, that it holds if it does.
    pub(super) fn conditions(&mut self, items: &[Val], vacuous: bool, span: Span) -> Eval<Vec<ExprId>> {
        let each = items.iter().map(optional).map(|Optional { when, item }| {
            let holds = self.as_condition(item, span)?;
            let exprs = &mut self.graph.exprs;
            Ok(if vacuous { exprs.implies(when, holds) } else { exprs.and(&[when, holds]) })
        });
        each.collect()
    }

    pub(super) fn count(&mut self, conditions: &[ExprId]) -> Val {
        let terms: Vec<_> = conditions.iter().map(|&condition| (1, condition)).collect();
        let total = self.graph.exprs.linear(&terms, 0);
        self.int_value(total)
    }

    pub(super) fn count_distinct(&mut self, items: &[Val], span: Span) -> Eval<Val> {
        if items.iter().all(is_constant) {
            return Ok(Val::Int(Set::from_values(items.to_vec()).len() as i64));
        }
        if self.share_codes(items) {
            let (items, _) = self.encode_optional(items, span)?;
            return Ok(term(self.graph.exprs.add(Expr::CountDistinct(items.into())), Sort::Int));
        }
        let (firsts, known) = self.first_occurrences(items, span)?;
        let present_firsts =
            items.iter().zip(firsts).map(|(item, first)| self.graph.exprs.and(&[optional(item).when, first]));
        let present_firsts: Vec<_> = present_firsts.collect();
        let count = self.count(&present_firsts);
        self.select(known, &[void(), count], span)
    }

    /// For items without codes, such as tuples: whether each differs from all that take part before it, and
    /// whether all that take part are defined.
    pub(super) fn first_occurrences(&mut self, items: &[Val], span: Span) -> Eval<(Vec<ExprId>, ExprId)> {
        let (mut firsts, mut known) = (Vec::new(), Vec::new());
        for (at, current) in items.iter().map(optional).enumerate() {
            self.spend(at as u64, span)?;
            let mut differences = Vec::new();
            for earlier in items[..at].iter().map(optional) {
                let differs = self.compare(Relation::NotEqual, earlier.item, current.item, span)?;
                differences.push(self.graph.exprs.implies(earlier.when, differs));
            }
            firsts.push(self.graph.exprs.and(&differences));
            self.check_size(firsts[at], span)?;
            let is_defined = self.all_defined(current.item, span)?;
            known.push(self.graph.exprs.implies(current.when, is_defined));
        }
        Ok((firsts, self.graph.exprs.and(&known)))
    }
}
