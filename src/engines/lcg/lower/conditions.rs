//! Conditions, by polarity: each direction of a condition's literal is posted when it is first needed.

use std::sync::Arc;

use super::Lowering;
use super::comparisons::Comparands;
use super::logic::signed;
use super::sum::{Sign, SignTest};
use crate::base::stack::with_stack;
use crate::engines::lcg::solver::Literal;
use crate::graph::{Expr, ExprId, IntSet, LIMIT};

/// A literal for a condition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reified {
    literal: Literal,
    /// Whether its falsity, and its truth, are known to imply the condition's.
    posted: [bool; 2],
}

impl Reified {
    pub(super) fn new(literal: Literal) -> Self {
        Self { literal, posted: [false; 2] }
    }

    /// The literal for one truth value, and whether the caller has yet to post what it implies.
    pub(super) fn side(&mut self, holds: bool) -> (Literal, bool) {
        (signed(self.literal, holds), !std::mem::replace(&mut self.posted[usize::from(holds)], true))
    }
}

impl Lowering<'_> {
    /// Posts that a condition has a truth value.
    pub(super) fn require(&mut self, id: ExprId, holds: bool) {
        let is_shared = self.readers.get(id.index()).is_none_or(|&readers| readers > 1);
        if !is_shared || self.required.insert((id, holds)) {
            self.enforce(Literal::TRUE, id, holds);
        }
    }

    /// `enforcer → condition == holds`, with the condition's own literal if others may want one too.
    pub(super) fn imply(&mut self, enforcer: Literal, id: ExprId, holds: bool) {
        match self.solver.simplified(enforcer) {
            Literal::FALSE => {}
            Literal::TRUE => self.require(id, holds),
            _ if self.readers.get(id.index()) == Some(&1) => self.enforce(enforcer, id, holds),
            _ => {
                let literal = self.sufficient(id, holds);
                self.solver.add_clause([!enforcer, literal]);
            }
        }
    }

    /// Spells out `enforcer → condition == holds`.
    fn enforce(&mut self, enforcer: Literal, id: ExprId, holds: bool) {
        let enforcer = self.solver.simplified(enforcer);
        if enforcer == Literal::FALSE || self.is_cancelled() {
            return;
        }
        if let Some(value) = self.exprs.range(id).fixed() {
            return self.solver.add_clause([!enforcer, signed(Literal::TRUE, (value == 1) == holds)]);
        }
        with_stack(|| match (self.exprs[id].clone(), holds) {
            (Expr::Not(operand), _) => self.imply(enforcer, operand, !holds),
            (Expr::And(parts), true) | (Expr::Or(parts), false) => {
                parts.iter().for_each(|&part| self.imply(enforcer, part, holds));
            }
            (Expr::And(parts) | Expr::Or(parts), _) => {
                self.enforce_any(enforcer, parts.iter().map(|&part| (part, holds)).collect());
            }
            (Expr::Compare(relation, left, right), _) => {
                self.enforce_comparison(enforcer, Comparands { relation, left, right }, holds);
            }
            (Expr::Global(global), _) => self.enforce_global(enforcer, id, &global, holds),
            (Expr::In(operand, set), _) if enforcer == Literal::TRUE => {
                self.require_membership(id, operand, set, holds);
            }
            (Expr::Defined(operand), true) if enforcer == Literal::TRUE => self.require_defined(operand),
            _ => {
                let literal = self.sufficient(id, holds);
                self.solver.add_clause([!enforcer, literal]);
            }
        });
    }

    /// The enforcer implies that some part has its truth value.
    pub(super) fn enforce_any(&mut self, enforcer: Literal, mut parts: Vec<(ExprId, bool)>) {
        if enforcer == Literal::TRUE
            && parts.len() == 2
            && let Some(at) = self.selector([parts[0].0, parts[1].0])
        {
            let (guard, holds) = parts.swap_remove(at);
            let guard = self.sufficient(guard, holds);
            return self.imply(!guard, parts[0].0, parts[0].1);
        }
        let mut clause = vec![!enforcer];
        for (part, holds) in parts {
            let literal = self.sufficient(part, holds);
            if self.solver.trail.is_true(literal) {
                return;
            }
            clause.push(literal);
        }
        self.solver.add_clause(clause);
    }

    /// Which of two alternatives has a literal that can choose between them, so that the other needs none:
    /// a variable, or one of two inequalities, such as the two orders of a pair of tasks.
    fn selector(&mut self, parts: [ExprId; 2]) -> Option<usize> {
        let variable = parts.iter().position(|&part| self.is_variable_or_its_negation(part));
        let mut is_inequality = |part| {
            self.as_test(part).is_some_and(|it| it.sign == Sign::NotPositive && it.sum.terms.len() > 1)
        };
        variable.or_else(|| parts.into_iter().all(&mut is_inequality).then_some(0))
    }

    pub(super) fn is_variable_or_its_negation(&self, id: ExprId) -> bool {
        self.exprs.as_variable(if let Expr::Not(operand) = self.exprs[id] { operand } else { id }).is_some()
    }

    fn require_membership(&mut self, id: ExprId, operand: ExprId, set: Arc<IntSet>, holds: bool) {
        if holds {
            let view = self.operand(Literal::TRUE, operand);
            self.solver.restrict(view, &set);
        } else if let (view, Literal::TRUE) = self.view(operand) {
            self.solver.restrict(view, &IntSet::range(-LIMIT, LIMIT).difference(&set));
        } else {
            let literal = self.sufficient(id, false);
            self.solver.add_clause([literal]);
        }
    }

    /// A literal that implies `condition == holds`, and that can be true whenever that is so.
    pub(super) fn sufficient(&mut self, id: ExprId, holds: bool) -> Literal {
        if let Some(value) = self.exprs.range(id).fixed() {
            return signed(Literal::TRUE, (value == 1) == holds);
        }
        if let Some(test) = self.as_test(id) {
            return self.test_literal(test.signed(holds));
        }
        with_stack(|| match self.exprs[id] {
            Expr::Var(variable) => signed(self.variables[variable.index()].at_least(1), holds),
            Expr::Not(operand) => self.sufficient(operand, !holds),
            Expr::Defined(operand) => signed(self.value(operand).defined, holds),
            Expr::In(operand, ref set) => signed(self.membership(id, operand, &Arc::clone(set)), holds),
            Expr::Compare(..) | Expr::And(_) | Expr::Or(_) | Expr::Global(_) => {
                let entry = self.conditions.entry(id);
                let (literal, is_new) =
                    entry.or_insert_with(|| Reified::new(self.solver.new_boolean())).side(holds);
                if is_new {
                    self.enforce(literal, id, holds);
                }
                literal
            }
            _ => {
                let is_zero = SignTest::new(self.value(id).sum, Sign::NotPositive);
                self.test_literal(is_zero.signed(!holds))
            }
        })
    }

    fn membership(&mut self, id: ExprId, operand: ExprId, set: &IntSet) -> Literal {
        if let Some(known) = self.conditions.get(&id) {
            return known.literal;
        }
        let (view, defined) = self.view(operand);
        let member = self.member(view, set);
        let literal = self.all_of([defined, member]);
        self.conditions.insert(id, Reified { literal, posted: [true; 2] });
        literal
    }

    /// A literal that is true exactly when the condition is.
    pub(super) fn exact(&mut self, id: ExprId) -> Literal {
        let (holds, fails) = (self.sufficient(id, true), self.sufficient(id, false));
        if fails != !holds {
            self.solver.add_clause([holds, fails]);
        }
        self.solver.simplified(holds)
    }

    /// Posts `literal ↔ condition`. If the condition has no literal yet, it needs no other.
    pub(super) fn bind(&mut self, literal: Literal, id: ExprId) {
        let test = self.as_test(id);
        match self.exprs[id] {
            Expr::Not(operand) => return with_stack(|| self.bind(!literal, operand)),
            _ if let Some(test) = test => self.adopt_for_test(test, literal),
            Expr::Compare(..) | Expr::And(_) | Expr::Or(_) | Expr::Global(_) => {
                self.conditions.entry(id).or_insert(Reified::new(literal));
            }
            _ => {}
        }
        let own = self.exact(id);
        self.enforce_same(Literal::TRUE, own, literal);
    }
}
