//! Integer expressions as forms, and the rows that tie a column to its expression.

use super::{Form, Linearizer, Meaning, Side};
use crate::base::greatest_common_divisor;
use crate::base::stack::with_stack;
use crate::graph::{Arithmetic, Expr, ExprId, Optional, Relation};

/// A variable of no more values gets columns for them even for a function that has rows without.
const NARROW: u64 = 64;
/// A square gets at most so many secants from below.
const MOST_SECANTS: i128 = 64;

impl Linearizer<'_> {
    /// It equals the expression wherever that is defined. `None` if it is not modest, or does not fit.
    pub(super) fn form(&mut self, id: ExprId) -> Option<Form> {
        if let Some(value) = self.graph.exprs.range(id).fixed() {
            return self.total([&Form::constant(value)]);
        }
        if !self.forms.contains_key(&id) {
            let form = with_stack(|| self.new_form(id));
            self.forms.insert(id, form);
        }
        let form = self.forms[&id].clone()?;
        self.spend(form.terms.len() / 4)?;
        Some(form)
    }

    /// Whether it is best read as a function of one variable's values.
    pub(super) fn is_tabulated(&self, id: ExprId) -> bool {
        let Some(variable) = self.only_variable(id) else { return false };
        match self.graph.exprs[id] {
            Expr::Var(_) | Expr::Linear(..) | Expr::Within(..) => self.size(variable) <= 2,
            Expr::Element(..) | Expr::In(..) | Expr::Compare(Relation::Equal | Relation::NotEqual, ..) => {
                self.may_encode(variable)
            }
            _ => self.size(variable) <= NARROW || self.encodings.contains_key(&variable),
        }
    }

    fn new_form(&mut self, id: ExprId) -> Option<Form> {
        let exprs = &self.graph.exprs;
        match exprs[id] {
            Expr::Var(variable) => self.variable_form(variable, id),
            Expr::Linear(ref terms, offset) => {
                let parts: Vec<_> = terms.iter().map(|term| self.form(term.1)).collect::<Option<_>>()?;
                let terms = terms.iter().zip(&parts).map(|(term, part)| (term.0.into(), part));
                self.sum(terms.chain([(1, &Form::constant(offset))]))
            }
            Expr::Not(operand) => Some(self.form(operand)?.signed(false)),
            Expr::Within(operand, ..) => self.form(operand),
            Expr::If(test, then, otherwise)
                if let (Some(then), Some(otherwise)) =
                    (exprs.as_constant(then), exprs.as_constant(otherwise)) =>
            {
                let test = self.form(test)?;
                self.sum([(i128::from(then) - i128::from(otherwise), &test), (1, &Form::constant(otherwise))])
            }
            _ if self.is_tabulated(id) => self.tabulated(id),
            _ if exprs.is_real(id) || exprs.range(id).is_empty() => None,
            Expr::If(_, then, otherwise) => {
                let branches = [self.form(then)?, self.form(otherwise)?];
                let [first, second] = self.branch_bounds(id, [&branches[0], &branches[1]]);
                let unit = greatest_common_divisor(branches.iter().map(Form::unit)).max(1);
                self.defined_column(id, unit, (first.0.min(second.0), first.1.max(second.1)))
            }
            Expr::Abs(operand) => {
                let (low, high) = self.form(operand).map(|it| self.bounds(&it))?;
                self.defined_column(id, 1, (low.max(-high).max(0), high.max(-low)))
            }
            Expr::Min(ref items) | Expr::Max(ref items) => {
                let ends = items.iter().map(|it| self.form(it.item).map(|it| self.bounds(&it)));
                let hull = ends.reduce(|a, b| Some((a?.0.min(b?.0), a?.1.max(b?.1))))??;
                self.defined_column(id, 1, hull)
            }
            Expr::Arithmetic(operator @ (Arithmetic::Div | Arithmetic::Mod), dividend, divisor)
                if let Some(divisor @ 1..) = exprs.as_constant(divisor) =>
            {
                self.division(operator, dividend, divisor.into())
            }
            _ if let Some([a, b]) = self.factors(id) => {
                let (a, b) = (self.bounds(&a), self.bounds(&b));
                let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
                self.defined_column(id, 1, (corners.into_iter().min()?, corners.into_iter().max()?))
            }
            _ => self.defined_column(id, 1, (exprs.range(id).low.into(), exprs.range(id).high.into())),
        }
    }

    fn division(&mut self, operator: Arithmetic, dividend: ExprId, divisor: i128) -> Option<Form> {
        let dividend = self.form(dividend)?;
        let (low, high) = self.bounds(&dividend);
        let quotient =
            self.new_column((low.div_euclid(divisor), high.div_euclid(divisor)), Meaning::Auxiliary)?;
        let remainder = self.sum([(1, &dividend), (-divisor, &Form::column(quotient))])?;
        // The dividend's rows are needed on both sides, whichever column is being defined.
        self.add_row(&remainder.times(-1), false);
        self.add_row(&remainder.clone().plus(1 - divisor), false);
        Some(if operator == Arithmetic::Div { Form::column(quotient) } else { remainder })
    }

    /// The two factors of a product or a square.
    fn factors(&mut self, id: ExprId) -> Option<[Form; 2]> {
        let (a, b) = match self.graph.exprs[id] {
            Expr::Arithmetic(Arithmetic::Multiply, a, b) => (a, b),
            Expr::Arithmetic(Arithmetic::Power, a, power)
                if self.graph.exprs.as_constant(power) == Some(2) =>
            {
                (a, a)
            }
            _ => return None,
        };
        Some([self.form(a)?, self.form(b)?])
    }

    /// The bounds of one form where an `if` takes its first branch, and of another where it takes its second.
    fn branch_bounds(&mut self, id: ExprId, forms: [&Form; 2]) -> [(i128, i128); 2] {
        let Expr::If(test, ..) = self.graph.exprs[id] else { return forms.map(|form| self.bounds(form)) };
        [(forms[0], true), (forms[1], false)].map(|(form, holds)| {
            let test = self.test(test, holds);
            self.bounds_given(form, test.as_ref())
        })
    }

    /// Writes the rows that keep an expression's column from straying to one side.
    pub(super) fn define(&mut self, column: u32, id: ExprId, side: Side) -> Option<()> {
        // Each row below says that `sign · (something - result) <= 0`.
        let (result, sign) = (self.form(id)?, if side == Side::NotBelow { 1 } else { -1 });
        match self.graph.exprs[id] {
            Expr::If(test, then, otherwise) => self.define_choice(id, &result, sign, test, [then, otherwise]),
            Expr::Abs(operand) => {
                let operand = self.form(operand)?;
                let (low, high) = self.bounds(&operand);
                if side == Side::NotAbove {
                    let chord = [(high - low, &result), (low.abs() - high.abs(), &operand)];
                    return self.add_row(&self.sum(chord)?.plus(low * high.abs() - high * low.abs()), false);
                }
                self.add_row(&self.difference(&operand, &result)?, false);
                self.add_row(&self.sum([(-1, &operand), (-1, &result)])?, false)
            }
            Expr::Max(ref items) => self.define_maximum(&result, items, 1, side == Side::NotBelow),
            Expr::Min(ref items) => self.define_maximum(&result.times(-1), items, -1, side == Side::NotAbove),
            Expr::CountDistinct(ref items) if !self.graph.exprs.range(id).partial => {
                self.define_distinct_count(&result, items, side)
            }
            _ if let Some(factors) = self.factors(id) => self.define_product(&result, sign, factors),
            Expr::Compare(..) | Expr::In(..) | Expr::And(_) | Expr::Or(_) | Expr::Global(_) => {
                // Not above its truth: the condition holds unless the column is 0.
                let holds = side == Side::NotAbove;
                self.enforce(&Form::column(column).signed(!holds), id, holds)
            }
            Expr::Element(index, ref options) if self.only_variable(index).is_some() => {
                self.define_element(id, &result, sign, index, options)
            }
            _ => self.define_by_table(id, &result, sign),
        }
    }

    /// The result strays from one branch by no more than the other branch can, and only when that one is taken.
    fn define_choice(
        &mut self,
        id: ExprId,
        result: &Form,
        sign: i128,
        test: ExprId,
        ids: [ExprId; 2],
    ) -> Option<()> {
        let branches = [self.form(ids[0])?, self.form(ids[1])?];
        let lead = self.difference(&branches[0], &branches[1])?.times(sign);
        let leads = self.branch_bounds(id, [&lead.times(-1), &lead]);
        for (own, other) in [(0, 1), (1, 0)] {
            let (excess, most) = (self.difference(&branches[own], result)?.times(sign), leads[other].1);
            let taken = if most > 0 { self.form(test)?.signed(other == 0) } else { Form::default() };
            self.add_row(&self.sum([(1, &excess), (-most, &taken)])?, false);
        }
        Some(())
    }

    /// `result` is the maximum of the items times `sign`.
    fn define_maximum(
        &mut self,
        result: &Form,
        items: &[Optional<ExprId>],
        sign: i128,
        from_below: bool,
    ) -> Option<()> {
        let forms: Vec<_> =
            items.iter().map(|it| Some(self.form(it.item)?.times(sign))).collect::<Option<_>>()?;
        if from_below {
            for (item, form) in items.iter().zip(&forms) {
                let absent = self.form(item.when)?.signed(false);
                self.add_implied(&absent, &self.difference(form, result)?);
            }
            return Some(());
        }
        // It exceeds the least that any item can be by no more than all the items together do.
        let floor = forms.iter().map(|form| self.bounds(form).0).min()?;
        let excess = self.difference(result, &self.total(&forms)?)?;
        self.add_row(&excess.plus(floor * (forms.len() as i128 - 1)), false)
    }

    /// McCormick's envelope (1976), or for a square from below, its secants between neighbouring integers.
    fn define_product(&mut self, result: &Form, sign: i128, [a, b]: [Form; 2]) -> Option<()> {
        let ((a_low, a_high), (b_low, b_high)) = (self.bounds(&a), self.bounds(&b));
        let corners = match sign {
            1 if a == b => {
                let step = ((a_high - a_low) / MOST_SECANTS + 1) as usize;
                (a_low..a_high).step_by(step).chain([a_high - 1]).map(|at| (at, at + 1)).collect()
            }
            1 => vec![(a_low, b_low), (a_high, b_high)],
            _ => vec![(a_low, b_high), (a_high, b_low)],
        };
        for (x, y) in corners {
            let plane = self.sum([(y, &a), (x, &b), (-1, result), (-x, &Form::constant(y))])?;
            self.add_row(&plane.times(sign), false);
        }
        Some(())
    }

    fn define_element(
        &mut self,
        id: ExprId,
        result: &Form,
        sign: i128,
        index: ExprId,
        options: &[ExprId],
    ) -> Option<()> {
        (!self.graph.exprs.range(id).partial).then_some(())?;
        let (mut ends, mut indicators) = (Vec::new(), Vec::new());
        for (at, chosen) in self.indicators(index)? {
            let option = self.form(*options.get(usize::try_from(at).ok()?)?)?.times(sign);
            if !option.terms.is_empty() {
                self.add_implied(&chosen.clone().signed(false), &self.sum([(1, &option), (-sign, result)])?);
            }
            ends.push(self.bounds(&option).0);
            indicators.push(chosen);
        }
        self.add_row(&self.sum(ends.into_iter().zip(&indicators).chain([(-sign, result)]))?, false)
    }

    /// A function of two variables is no further out than each variable's value allows.
    fn define_by_table(&mut self, id: ExprId, result: &Form, sign: i128) -> Option<()> {
        (!self.graph.exprs.range(id).partial).then_some(())?;
        for ([own, _], rows) in self.pair_tables(id)? {
            let end = |row: &Vec<Option<i64>>| {
                row.iter().flatten().copied().min_by_key(|&it| sign * i128::from(it))
            };
            let ends: Vec<_> = rows.iter().map(end).collect::<Option<_>>()?;
            self.add_row(&self.difference(&own.form(&ends), result)?.times(sign), false);
        }
        Some(())
    }
}
