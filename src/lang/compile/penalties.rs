//! Preferences, and the totals of their prices.

use super::compiled::Compiled;
use super::compiler::Compiler;
use super::error::Eval;
use super::outputs::known;
use super::terms::{is_real, term};
use crate::base::diagnostic::Span;
use crate::graph::{ExprId, Preference, Unit, Valuation};
use crate::lang::check::ir::IrExpr;
use crate::lang::value::{Sort, Val};

impl Compiler<'_> {
    pub(super) fn preference(
        &mut self,
        name: Option<&str>,
        condition: &IrExpr,
        price: Option<&IrExpr>,
        span: Span,
    ) -> Eval<()> {
        let condition = self.exact_condition(condition)?;
        let price = match price {
            Some(price) => self.evaluator.evaluate(price).and_then(|it| self.quantity(&it, price.span))?,
            None => (ExprId::TRUE, Unit::Whole),
        };
        if self.open_loop.is_some() {
            return self.add_round(name, condition, Some(price), span);
        }
        let preference = self.priced(name, condition, price, self.loop_variables.len(), span)?;
        let charge = self.charge_of(preference);
        self.add_preference(preference, &charge, span)
    }

    /// With the bindings of so many loop variables.
    pub(super) fn priced(
        &mut self,
        name: Option<&str>,
        condition: ExprId,
        (price, unit): (ExprId, Unit),
        loops: usize,
        span: Span,
    ) -> Eval<Preference> {
        let origin = self.origin_within(loops, name, span)?;
        self.price_units.extend((unit != Unit::Whole).then_some((origin, unit)));
        Ok(Preference { condition, price, origin })
    }

    /// The price if it is broken, and otherwise 0.
    pub(super) fn charge_of(&mut self, Preference { condition, price, origin }: Preference) -> Val {
        let exprs = &mut self.evaluator.graph.exprs;
        let charge = if exprs.as_constant(price).is_some() {
            let broken = exprs.not(condition);
            exprs.multiply(price, broken)
        } else {
            exprs.choose(condition, ExprId::FALSE, price)
        };
        term(charge, self.price_units.get(&origin).map_or(Sort::Int, |&unit| unit.into()))
    }

    pub(super) fn add_preference(&mut self, preference: Preference, charge: &Val, span: Span) -> Eval<()> {
        let expr = self.evaluator.integer(charge, span)?;
        self.keep_defined(expr, preference.origin);
        self.charges.push(charge.clone());
        self.evaluator.graph.preferences.push(preference);
        Ok(())
    }

    pub(super) fn total(&mut self, charges: &[Val], span: Span) -> Eval<Val> {
        if charges.iter().any(is_real) {
            self.evaluator.sum_of_reals(charges, span)
        } else {
            self.evaluator.sum_of_integers(charges, span)
        }
    }

    pub(super) fn total_penalties(&mut self) -> Eval<()> {
        let (labels, charges) =
            (&self.evaluator.program.preference_labels, std::mem::take(&mut self.charges));
        let preferences = &self.evaluator.graph.preferences;
        let Some(span) = preferences.last().map(|it| self.origins.span(it.origin)) else {
            self.evaluator.penalties = vec![Val::Int(0); labels.len() + 1];
            return Ok(());
        };
        let mut by_label: indexmap::IndexMap<_, Vec<_>> =
            labels.iter().map(|it| (it.as_str(), Vec::new())).collect();
        for (preference, charge) in preferences.iter().zip(&charges) {
            let own = self.origins.name(preference.origin).and_then(|label| by_label.get_mut(label));
            own.into_iter().for_each(|own| own.push(charge.clone()));
        }
        let groups: Vec<_> = [charges].into_iter().chain(by_label.into_values()).collect();
        self.evaluator.penalties = groups.iter().map(|group| self.total(group, span)).collect::<Eval<_>>()?;
        Ok(())
    }
}

impl Compiled {
    /// What a preference costs, given the value of its price's expression.
    pub(crate) fn price(&self, preference: &Preference, units: i64) -> Val {
        self.price_units.get(&preference.origin).map_or(Sort::Int, |&unit| unit.into()).decode(units)
    }

    /// The total for each label of a preference.
    pub(crate) fn penalties(&self, valuation: &Valuation) -> Vec<(&str, Val)> {
        let totals = self.penalties[1..].iter().map(|total| known(total, valuation, &mut |_, _| {}));
        self.program.preference_labels.iter().map(String::as_str).zip(totals).collect()
    }
}
