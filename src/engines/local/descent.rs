//! Finds a variable to blame for a broken rule, by a random descent through its expression.

use fastrand::Rng;

use super::agenda::RuleId;
use super::rules::Expectation;
use super::shapes::saturated;
use super::state::Configuration;
use crate::graph::{Expr, ExprId, Optional, Relation, VarId};

/// An expression, and a value for it that would help, if one is known.
type Wish = (ExprId, Option<i64>);

pub(super) struct Descent<'s, 'a> {
    pub(super) state: &'s Configuration<'a>,
    pub(super) random: &'s mut Rng,
    pub(super) steps: u64,
}

impl Descent<'_, '_> {
    /// A variable that the rule reads, and perhaps a value that would help. `None` at a dead end.
    pub(super) fn at(&mut self, rule: RuleId) -> Option<(VarId, Option<i64>)> {
        let state = self.state;
        let mut wish = match rule {
            RuleId::Item(at) => {
                let Optional { when, item } = state.groups.items[at as usize].source;
                self.either((when, Some(0)), (item, None))
            }
            RuleId::Gap(at) => {
                let gap = state.gaps.all[at as usize];
                return Some((if self.random.bool() { gap.first } else { gap.second }, None));
            }
            RuleId::Condition(at) => match state.conditions[at as usize].source {
                Some((id, Expectation::Truth(truth))) => (id, Some(truth.into())),
                Some((id, Expectation::Weight)) => (id, None),
                None => self.better()?,
            },
        };
        loop {
            self.steps += 2;
            match state.graph.exprs.as_variable(wish.0) {
                Some(variable) => return Some((variable, wish.1)),
                None => wish = self.below(wish)?,
            }
        }
    }

    fn value(&self, id: ExprId) -> Option<i64> {
        self.state.network.valuation.int(id)
    }

    fn either(&mut self, a: Wish, b: Wish) -> Wish {
        let exprs = &self.state.graph.exprs;
        if exprs[b.0].is_constant() || (!exprs[a.0].is_constant() && self.random.bool()) { a } else { b }
    }

    /// A random item that passes the test, or else any.
    fn find<T: Copy>(&mut self, items: &[T], test: impl Fn(&Self, T) -> bool) -> Option<T> {
        let mut drawn = None;
        for _ in 0..self.state.params.local_longest_look.min(4 * items.len()) {
            self.steps += 1;
            let item = *drawn.insert(items[self.random.usize(..items.len())]);
            if test(self, item) {
                break;
            }
        }
        drawn
    }

    fn better(&mut self) -> Option<Wish> {
        let graph = self.state.graph;
        if graph.weighted {
            return self.find(&graph.weights, |_, _| true).map(|weight| (weight.expr, None));
        }
        // An earlier objective, which is on its target, may improve instead.
        let (last, excess) = self.state.goal.excess()?;
        let at = self.random.usize(..=last);
        let (objective, change) = (graph.objectives[at], if at == last { excess } else { 1 });
        let change = if objective.maximize { change } else { -change };
        Some((objective.expr, self.value(objective.expr).map(|value| saturated(i128::from(value) + change))))
    }

    fn below(&mut self, (id, wished): Wish) -> Option<Wish> {
        let expr = &self.state.graph.exprs[id];
        // Now and then any operand will do, so that no variable is out of reach.
        let known =
            self.value(id).zip(wished).filter(|_| self.random.u8(..self.state.params.local_blind_odds) != 0);
        Some(match (expr, known) {
            (Expr::Linear(terms, _), Some((value, wished))) => {
                self.in_sum(terms, i128::from(wished) - i128::from(value))?
            }
            (Expr::Linear(terms, _), None) => {
                let is_defined = self.value(id).is_some();
                (self.find(terms, |it, term| is_defined || it.value(term.1).is_none())?.1, None)
            }
            (&Expr::Not(operand), Some((_, wished))) => (operand, Some((wished == 0).into())),
            (Expr::And(parts) | Expr::Or(parts), _) => {
                (self.find(parts, |it, part| known.is_none() || it.value(part) != wished)?, wished)
            }
            (&Expr::Compare(relation, a, b), Some((_, wished))) => {
                let lead = match (relation, wished > 0) {
                    (Relation::Equal, false) | (Relation::NotEqual, true) => [-1, 1][self.random.usize(..2)],
                    (Relation::Less, true) => -1,
                    (Relation::LessOrEqual, false) => 1,
                    _ => 0,
                };
                self.either((a, self.value(b).map(|b| b + lead)), (b, self.value(a).map(|a| a - lead)))
            }
            (&Expr::Abs(operand), Some((_, wished))) => {
                (operand, Some(if self.random.bool() { wished } else { wished.saturating_neg() }))
            }
            (&Expr::In(operand, ref set), Some((0, _))) => {
                let above = self.value(operand).and_then(|value| set.at_or_above(value));
                (operand, above.or(set.bounds().map(|(_, high)| high)))
            }
            (&Expr::Within(operand, low, high), _) => (operand, wished.or(Some(low.midpoint(high)))),
            (Expr::Min(items) | Expr::Max(items) | Expr::CountDistinct(items), _) => {
                let is_count = matches!(expr, Expr::CountDistinct(_));
                let decides = |it: &Self, item: Optional<ExprId>| {
                    is_count || known.is_none() || it.value(item.item) == it.value(id)
                };
                let Optional { when, item } = self.find(items, decides)?;
                self.either((when, None), (item, wished.filter(|_| !is_count)))
            }
            (&Expr::If(test, then, otherwise), _) => {
                let holds = self.value(test) == Some(1);
                self.either((test, Some((!holds).into())), (if holds { then } else { otherwise }, wished))
            }
            (Expr::Element(index, options), _) => {
                let chosen = self.value(*index).and_then(|at| options.get(usize::try_from(at).ok()?));
                let elsewhere = (*index, Some(self.random.i64(0..=options.len() as i64)));
                chosen.map_or(elsewhere, |&option| self.either(elsewhere, (option, wished)))
            }
            _ => (self.any_operand(expr)?, None),
        })
    }

    /// A term that has room to move the sum in the direction of `change`.
    fn in_sum(&mut self, terms: &[(i64, ExprId)], change: i128) -> Option<Wish> {
        let wish = |it: &Self, (coefficient, operand): (i64, ExprId)| {
            let (value, range) = (it.value(operand)?, it.state.graph.exprs.range(operand));
            let least = change.signum() * i128::from(coefficient.signum());
            let by = change.checked_div(coefficient.into()).filter(|&by| by != 0).unwrap_or(least);
            Some(saturated(i128::from(value) + by).min(range.high).max(range.low)).filter(|&new| new != value)
        };
        let term = self.find(terms, |it, term| wish(it, term).is_some())?;
        Some((term.1, wish(self, term)))
    }

    fn any_operand(&mut self, expr: &Expr) -> Option<ExprId> {
        let (mut chosen, mut open) = (None, 0);
        expr.for_each_operand(|operand| {
            if !self.state.graph.exprs[operand].is_constant() {
                open += 1;
                chosen = if self.random.u64(..open) == 0 { Some(operand) } else { chosen };
            }
        });
        self.steps += open;
        chosen
    }
}
