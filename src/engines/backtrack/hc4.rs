//! HC4-revise (Benhamou, Goualard, Granvilliers and Puget 1999), on integers: passes what a constraint demands
//! down its expressions to the domains. Unlike the original it works on a DAG, and can make holes.

use super::check::{Check, Obligation, RangeView};
use super::domains::{Inconsistency, Propagated, TrailedDomains, conflict_if};
use crate::base::BacktrackParams;
use crate::graph::{Arithmetic, Expr, ExprId, Exprs, Global, Optional, Range, Relation};
use crate::presolve::Affine;
use crate::presolve::split::Requirement;

pub(super) struct Hc4Revise<'a> {
    pub(super) exprs: &'a Exprs,
    /// Up to date for the check in hand.
    pub(super) ranges: &'a mut [Range],
    /// Marks the expressions whose operands have yet to hear that their range shrank.
    pub(super) narrowed: &'a mut [bool],
    pub(super) domains: &'a mut TrailedDomains,
    pub(super) params: &'a BacktrackParams,
}

const LEAST: i128 = i64::MIN as i128;
const GREATEST: i128 = i64::MAX as i128;

impl Hc4Revise<'_> {
    pub(super) fn enforce(&mut self, check: &Check) -> Propagated {
        check.formula.steps.iter().for_each(|id| self.narrowed[id.index()] = false);
        check.demands.iter().try_for_each(|&demand| self.demand(demand))?;
        for &id in check.formula.steps.iter().rev() {
            if self.narrowed[id.index()] {
                self.pass_down(id)?;
            }
        }
        Ok(())
    }

    pub(super) fn view(&self) -> RangeView<'_> {
        RangeView {
            exprs: self.exprs,
            ranges: self.ranges,
            domains: self.domains,
            pins: &[],
            params: self.params,
        }
    }

    pub(super) fn range(&self, id: ExprId) -> Range {
        self.ranges[id.index()]
    }

    fn ends(&self, id: ExprId) -> (i128, i128) {
        (self.range(id).low.into(), self.range(id).high.into())
    }

    fn demand(&mut self, demand: Obligation) -> Propagated {
        match demand {
            Obligation::Between(id, low, high) => self.require(id, low.into(), high.into()),
            Obligation::Rule(Requirement::Holds(condition)) => self.settle(condition, true),
            Obligation::Rule(Requirement::Differ(a, b))
                if self.view().is_present(&a) && self.view().is_present(&b) =>
            {
                self.relate(Relation::NotEqual, a.item, b.item)
            }
            Obligation::Rule(Requirement::Defined(it)) if self.view().is_present(&it) => self.define(it.item),
            Obligation::Rule(_) => Ok(()),
        }
    }

    /// The expression must be defined, and lie in `low..=high`.
    fn require(&mut self, id: ExprId, low: i128, high: i128) -> Propagated {
        let (least, greatest) = self.ends(id);
        let (low, high) = (low.max(least), high.min(greatest));
        conflict_if(low > high)?;
        let range = Range::new(low as i64, high as i64);
        self.narrowed[id.index()] |= std::mem::replace(&mut self.ranges[id.index()], range) != range;
        Ok(())
    }

    pub(super) fn define(&mut self, id: ExprId) -> Propagated {
        self.require(id, LEAST, GREATEST)
    }

    fn settle(&mut self, condition: ExprId, holds: bool) -> Propagated {
        self.require(condition, holds.into(), holds.into())
    }

    /// The expression must be defined, and differ from `value`.
    pub(super) fn exclude(&mut self, id: ExprId, value: i64) -> Propagated {
        let Range { low, high, .. } = self.range(id);
        match Affine::shift(self.exprs, id) {
            _ if value < low || high < value => Ok(()),
            Some((variable, offset)) => self.domains.remove(variable, value - offset),
            None => self.require(
                id,
                (low + i64::from(low == value)).into(),
                (high - i64::from(high == value)).into(),
            ),
        }
    }

    fn may_lie_in(&self, id: ExprId, low: i128, high: i128) -> bool {
        let (least, greatest) = self.ends(id);
        low.max(least) <= high.min(greatest)
    }

    fn pass_down(&mut self, id: ExprId) -> Propagated {
        let (low, high) = self.ends(id);
        let holds = low == 1;
        match self.exprs[id] {
            Expr::Var(variable) => self.domains.restrict(variable, low as i64, high as i64),
            Expr::Linear(ref terms, offset) => {
                self.sum(terms, low - i128::from(offset), high - i128::from(offset))
            }
            Expr::Arithmetic(operator, a, b) => self.arithmetic(operator, a, b, low, high),
            Expr::Abs(operand) => {
                let (least, greatest) = self.ends(operand);
                self.require(
                    operand,
                    if least > -low { low } else { -high },
                    if greatest < low { -low } else { high },
                )
            }
            Expr::Min(ref items) => self.extreme(items, (low, GREATEST), (low, high)),
            Expr::Max(ref items) => self.extreme(items, (LEAST, high), (low, high)),
            Expr::Within(operand, ..) => self.require(operand, low, high),
            Expr::If(test, then, otherwise) => self.element(test, &[otherwise, then], low, high),
            Expr::Element(index, ref options) => self.element(index, options, low, high),
            Expr::Compare(relation, a, b) if holds => self.relate(relation, a, b),
            Expr::Compare(relation, a, b) if !self.range(a).partial && !self.range(b).partial => {
                self.relate(relation.negated_converse(), b, a)
            }
            Expr::In(operand, ref set) => match self.exprs.as_variable(operand) {
                Some(variable) if holds => self.domains.keep(variable, set),
                Some(variable) => self.domains.remove_all(variable, set),
                None if holds => {
                    let (least, greatest) = set.bounds().ok_or(Inconsistency)?;
                    self.require(operand, least.into(), greatest.into())
                }
                None => Ok(()),
            },
            Expr::Defined(operand) if holds => self.define(operand),
            Expr::Not(operand) => self.settle(operand, !holds),
            Expr::And(ref parts) if holds => parts.iter().try_for_each(|&part| self.settle(part, true)),
            Expr::Or(ref parts) if !holds => parts.iter().try_for_each(|&part| self.settle(part, false)),
            Expr::And(ref parts) | Expr::Or(ref parts) => self.settle_one_of(parts, holds),
            Expr::Global(ref global) if holds && let Global::AllDifferent(items) = &**global => {
                self.all_different(items)
            }
            _ => Ok(()),
        }
    }

    fn settle_one_of(&mut self, parts: &[ExprId], holds: bool) -> Propagated {
        let mut able = parts.iter().filter(|&&part| self.may_lie_in(part, holds.into(), holds.into()));
        match (*able.next().ok_or(Inconsistency)?, able.next()) {
            (only, None) => self.settle(only, holds),
            _ => Ok(()),
        }
    }

    fn relate(&mut self, relation: Relation, a: ExprId, b: ExprId) -> Propagated {
        let ((a_low, a_high), (b_low, b_high)) = (self.ends(a), self.ends(b));
        match relation {
            Relation::Equal => {
                self.require(a, b_low, b_high)?;
                self.require(b, a_low, a_high)
            }
            Relation::NotEqual => [(a, b), (b, a)].into_iter().try_for_each(|(one, other)| {
                self.define(one)?;
                self.define(other)?;
                self.range(one).fixed().map_or(Ok(()), |value| self.exclude(other, value))
            }),
            Relation::Less | Relation::LessOrEqual => {
                let gap = i128::from(relation == Relation::Less);
                self.require(a, LEAST, b_high - gap)?;
                self.require(b, a_low + gap, GREATEST)
            }
        }
    }

    fn term_ends(&self, coefficient: i64, operand: ExprId) -> (i128, i128) {
        let (low, high) = self.ends(operand);
        let [a, b] = [low, high].map(|end| end * i128::from(coefficient));
        (a.min(b), a.max(b))
    }

    fn sum(&mut self, terms: &[(i64, ExprId)], low: i128, high: i128) -> Propagated {
        // How far the terms may rise above their least values, and fall below their greatest.
        let (mut rise, mut fall) = (high, -low);
        for &(coefficient, operand) in terms {
            self.define(operand)?;
            let (least, greatest) = self.term_ends(coefficient, operand);
            let Some(slack) = rise.checked_sub(least).zip(fall.checked_add(greatest)) else { return Ok(()) };
            (rise, fall) = slack;
        }
        conflict_if(rise < 0 || fall < 0)?;
        for &(coefficient, operand) in terms {
            let (least, greatest) = self.term_ends(coefficient, operand);
            if greatest - least > rise.min(fall) {
                let (low, high) = (greatest.saturating_sub(fall), least.saturating_add(rise));
                self.require_multiple(coefficient.into(), operand, low, high)?;
            }
        }
        Ok(())
    }

    /// `factor * operand` must lie in `low..=high`, and the factor is not 0.
    fn require_multiple(&mut self, factor: i128, operand: ExprId, low: i128, high: i128) -> Propagated {
        let (low, high) = if factor > 0 { (low, high) } else { (-high, -low) };
        self.require(operand, -(-low).div_euclid(factor.abs()), high.div_euclid(factor.abs()))
    }

    fn arithmetic(
        &mut self,
        operator: Arithmetic,
        a: ExprId,
        b: ExprId,
        low: i128,
        high: i128,
    ) -> Propagated {
        self.define(a)?;
        self.define(b)?;
        match (operator, self.ends(b)) {
            (Arithmetic::Multiply, _) => {
                self.factor_of(a, b, low, high)?;
                self.factor_of(b, a, low, high)
            }
            (Arithmetic::Div, (divisor, greatest)) if divisor > 0 && divisor == greatest => {
                self.require(a, low * divisor, (high + 1) * divisor - 1)
            }
            (Arithmetic::Div | Arithmetic::Mod, _) => self.exclude(b, 0),
            (Arithmetic::Power, _) => Ok(()),
        }
    }

    /// `operand * other` must lie in `low..=high`.
    fn factor_of(&mut self, operand: ExprId, other: ExprId, low: i128, high: i128) -> Propagated {
        match self.ends(other) {
            (least, greatest) if least == greatest && least != 0 => {
                self.require_multiple(least, operand, low, high)
            }
            (least, greatest) if least >= 0 && greatest > 0 && low > 0 => {
                self.require(operand, (low + greatest - 1) / greatest, high / least.max(1))
            }
            (least, _) if least > 0 && high >= 0 => self.require(operand, LEAST, high / least),
            _ => Ok(()),
        }
    }

    /// Every item that takes part lies in `each`, and one in `some`.
    fn extreme(&mut self, items: &[Optional<ExprId>], each: (i128, i128), some: (i128, i128)) -> Propagated {
        for it in items {
            if self.view().is_present(it) {
                self.require(it.item, each.0, each.1)?;
            } else if !self.may_lie_in(it.item, each.0, each.1) {
                self.settle(it.when, false)?;
            }
        }
        let mut able = items
            .iter()
            .filter(|it| self.range(it.when).high == 1 && self.may_lie_in(it.item, some.0, some.1));
        if let (only, None) = (able.next().ok_or(Inconsistency)?, able.next()) {
            self.settle(only.when, true)?;
            self.require(only.item, some.0, some.1)?;
        }
        Ok(())
    }

    fn element(&mut self, index: ExprId, options: &[ExprId], low: i128, high: i128) -> Propagated {
        self.require(index, 0, options.len() as i128 - 1)?;
        let mut able = None;
        for at in self.range(index).low..=self.range(index).high {
            if !self.may_lie_in(options[at as usize], low, high) {
                self.exclude(index, at)?;
            } else if self.view().may_equal(index, at) {
                able = Some((able.map_or(at, |(first, _)| first), at));
            }
        }
        let (first, last) = able.ok_or(Inconsistency)?;
        self.require(index, first.into(), last.into())?;
        if first == last { self.require(options[first as usize], low, high) } else { Ok(()) }
    }
}
