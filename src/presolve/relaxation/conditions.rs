//! Conditions as rows. Each is enforced *unless* some form is above 0, which for a constraint is never.

use super::{Form, Linearizer};
use crate::base::stack::with_stack;
use crate::graph::{Expr, ExprId, Relation};
use crate::presolve::SmallScope;

impl Linearizer<'_> {
    /// Whether its rows are on the columns of values, whatever columns the rest of the program has.
    pub(super) fn is_on_values(&self, id: ExprId, holds: bool) -> bool {
        match self.graph.exprs[id] {
            Expr::Global(_) => true,
            Expr::Compare(relation, ..) => {
                relation == if holds { Relation::NotEqual } else { Relation::Equal }
            }
            _ => false,
        }
    }

    /// Writes what it can of `unless == 0 → condition == holds`. `unless` is never negative.
    pub(super) fn enforce(&mut self, unless: &Form, id: ExprId, holds: bool) -> Option<()> {
        let exprs = &self.graph.exprs;
        with_stack(|| match (&exprs[id], holds) {
            (&Expr::Not(operand), _) => self.enforce(unless, operand, !holds),
            (Expr::And(parts), true) | (Expr::Or(parts), false) => {
                self.spend(parts.len())?;
                parts.iter().for_each(|&part| _ = self.enforce_part(unless, part, holds));
                Some(())
            }
            _ if self.is_tabulated(id) => self.enforce_form(unless, id, holds),
            _ if self.is_pair_on_values(id) && self.enforce_pair(unless, id, holds).is_some() => Some(()),
            (Expr::And(_) | Expr::Or(_), _) => self.enforce_any(unless, id, holds),
            (&Expr::Compare(Relation::Equal | Relation::NotEqual, ..), _) if self.is_on_values(id, holds) => {
                self.enforce_unequal(unless, id, holds)
            }
            (&Expr::Compare(Relation::Equal | Relation::NotEqual, a, b), _) => {
                let difference = self.compared(a, b, holds)?;
                if self.bounds(unless).1 == 0 {
                    return self.add_row(&difference, true);
                }
                self.add_implied(unless, &difference)?;
                self.add_implied(unless, &difference.times(-1))
            }
            (Expr::Compare(..), _) => {
                let test = self.test(id, holds)?;
                self.add_implied(unless, &test)
            }
            (&Expr::In(operand, ref set), true) => {
                let (form, (low, high)) = (self.form(operand)?, set.bounds()?);
                self.add_implied(unless, &form.times(-1).plus(low.into()))?;
                self.add_implied(unless, &form.plus((-high).into()))
            }
            (Expr::Global(global), true) => self.enforce_global(unless, global),
            (&Expr::Element(index, ref options), _) if !exprs.range(id).partial => {
                for (at, chosen) in self.indicators(index)? {
                    let unless = self.total([unless, &chosen.signed(false)])?;
                    self.enforce_part(&unless, *options.get(usize::try_from(at).ok()?)?, holds);
                }
                Some(())
            }
            (Expr::In(..) | Expr::Global(_) | Expr::Defined(_) | Expr::Real(_), _) => None,
            _ => self.enforce_form(unless, id, holds),
        })
    }

    /// A part that has a form already is not spelt out again, so a shared one costs its rows once.
    fn enforce_part(&mut self, unless: &Form, id: ExprId, holds: bool) -> Option<()> {
        if self.forms.contains_key(&id) {
            self.enforce_form(unless, id, holds)
        } else {
            self.enforce(unless, id, holds)
        }
    }

    fn enforce_form(&mut self, unless: &Form, id: ExprId, holds: bool) -> Option<()> {
        let fails = self.form(id)?.signed(!holds);
        self.add_implied(unless, &fails)
    }

    /// A condition on two variables that both have columns for several values.
    fn is_pair_on_values(&self, id: ExprId) -> bool {
        let SmallScope::Two(a, b) = self.graph.small_scope(id) else { return false };
        let is_linear =
            matches!(self.graph.exprs[id], Expr::Compare(Relation::Less | Relation::LessOrEqual, ..));
        !is_linear
            && [a, b].iter().all(|it| self.encodings.contains_key(it))
            && self.size(a).max(self.size(b)) > 2
    }

    /// Some alternative holds. The last one without a form of its own needs none: it is enforced unless another holds.
    fn enforce_any(&mut self, unless: &Form, id: ExprId, holds: bool) -> Option<()> {
        let (mut waiting, mut alternatives) = (vec![(id, holds)], Vec::new());
        while let Some((part, holds)) = waiting.pop() {
            self.spend(1)?;
            match (&self.graph.exprs[part], holds) {
                (&Expr::Not(operand), _) => waiting.push((operand, !holds)),
                (Expr::Or(parts), true) | (Expr::And(parts), false)
                    if part == id || !self.forms.contains_key(&part) =>
                {
                    waiting.extend(parts.iter().rev().map(|&it| (it, holds)));
                }
                _ => alternatives.push((part, holds)),
            }
        }
        let last = alternatives.iter().rposition(|it| !self.is_tabulated(it.0)).unwrap_or(0);
        let (last, last_holds) = (last < alternatives.len()).then(|| alternatives.swap_remove(last))?;
        let forms = alternatives.into_iter().map(|(part, holds)| Some(self.form(part)?.signed(holds)));
        let forms: Vec<_> = forms.collect::<Option<_>>()?;
        self.enforce_part(&self.total(forms.iter().chain([unless]))?, last, last_holds)
    }

    /// `a - b`. A comparison that fails says nothing of a side that may be undefined.
    fn compared(&mut self, a: ExprId, b: ExprId, holds: bool) -> Option<Form> {
        (holds || !(self.graph.exprs.range(a).partial || self.graph.exprs.range(b).partial)).then_some(())?;
        let (a, b) = (self.form(a)?, self.form(b)?);
        self.difference(&a, &b)
    }

    /// For an inequality: a form that is at most 0 if it has this truth value.
    pub(super) fn test(&mut self, id: ExprId, holds: bool) -> Option<Form> {
        match self.graph.exprs[id] {
            Expr::Not(operand) => with_stack(|| self.test(operand, !holds)),
            Expr::Compare(relation @ (Relation::Less | Relation::LessOrEqual), a, b) => {
                let test = self.compared(a, b, holds)?.plus((relation == Relation::Less).into());
                Some(test.signed(holds))
            }
            _ => None,
        }
    }

    /// Linear only if the sides are conditions, or one never exceeds the other.
    fn enforce_unequal(&mut self, unless: &Form, id: ExprId, holds: bool) -> Option<()> {
        let Expr::Compare(_, a, b) = self.graph.exprs[id] else { return None };
        let ranges = [a, b].map(|side| self.graph.exprs.range(side));
        if ranges.iter().all(|it| it.low >= 0 && it.high <= 1 && !it.partial) {
            let (a, b) = (self.form(a)?, self.form(b)?);
            let excess = self.total([&a, &b])?.plus(-1);
            self.add_implied(unless, &excess)?;
            return self.add_implied(unless, &excess.times(-1));
        }
        let sign = match ranges {
            [a, b] if a.high <= b.low => 1,
            [a, b] if b.high <= a.low => -1,
            _ => return None,
        };
        let difference = self.compared(a, b, holds)?;
        self.add_implied(unless, &difference.times(sign).plus(1))
    }
}
