//! Comparisons: of two conditions, of an absolute value with a constant, and of any two integers.

use super::Lowering;
use super::logic::signed;
use super::sum::{LinearSum, Sign, SignTest};
use crate::engines::lcg::solver::Literal;
use crate::graph::{Expr, ExprId, Relation};

#[derive(Clone, Copy, Debug)]
pub(super) struct Comparands {
    pub(super) relation: Relation,
    pub(super) left: ExprId,
    pub(super) right: ExprId,
}

/// The test that `difference` has a relation to 0.
fn test_of(relation: Relation, difference: LinearSum) -> SignTest {
    match relation {
        Relation::Equal => SignTest::new(difference, Sign::Zero),
        Relation::NotEqual => SignTest::new(difference, Sign::NotZero),
        Relation::Less => SignTest::new(difference.plus(1), Sign::NotPositive),
        Relation::LessOrEqual => SignTest::new(difference, Sign::NotPositive),
    }
}

impl Lowering<'_> {
    /// Whether it is always 0 or 1, and so can serve as a condition.
    pub(super) fn is_boolean(&self, id: ExprId) -> bool {
        let range = self.exprs.range(id);
        !range.partial && range.low >= 0 && range.high <= 1
    }

    /// Whether both sides are best read as conditions. A variable and a constant make a plain test.
    fn is_logical(&self, Comparands { left, right, .. }: Comparands) -> bool {
        let is_plain = |a, b| self.exprs.as_variable(a).is_some() && self.exprs.as_constant(b).is_some();
        self.is_boolean(left) && self.is_boolean(right) && !is_plain(left, right) && !is_plain(right, left)
    }

    /// For `abs(operand)`, which is total, against a constant that is not negative: the operand and the
    /// constant, and whether the constant is on the right.
    fn as_distance(&self, Comparands { left, right, .. }: Comparands) -> Option<(ExprId, i64, bool)> {
        [(left, right, true), (right, left, false)].into_iter().find_map(|(a, b, is_on_right)| {
            let Expr::Abs(operand) = self.exprs[a] else { return None };
            let constant = self.exprs.as_constant(b).filter(|&it| it >= 0)?;
            (!self.exprs.range(operand).partial).then_some((operand, constant, is_on_right))
        })
    }

    /// The one linear test that a condition amounts to, if it does.
    pub(super) fn as_test(&mut self, id: ExprId) -> Option<SignTest> {
        let Expr::Compare(relation, left, right) = self.exprs[id] else { return None };
        let comparison = Comparands { relation, left, right };
        if self.is_logical(comparison) || self.as_distance(comparison).is_some() {
            return None;
        }
        let (test, defined) = self.test_on_stand_ins(comparison);
        defined.iter().all(|&it| self.solver.trail.is_true(it)).then_some(test)
    }

    /// The test, and whether each side is defined.
    fn test_on_stand_ins(&mut self, comparison: Comparands) -> (SignTest, [Literal; 2]) {
        let (left, right) = (self.value(comparison.left), self.value(comparison.right));
        let difference = left.sum.minus(&right.sum, &self.solver.trail);
        (test_of(comparison.relation, difference), [left.defined, right.defined])
    }

    pub(super) fn enforce_comparison(&mut self, enforcer: Literal, comparison: Comparands, holds: bool) {
        if self.is_logical(comparison) {
            return self.enforce_logical(enforcer, comparison, holds);
        }
        if let Some(distance) = self.as_distance(comparison) {
            return self.enforce_distance(enforcer, comparison.relation, distance, holds);
        }
        if enforcer == Literal::TRUE && holds {
            self.require_defined(comparison.left);
            self.require_defined(comparison.right);
        }
        let (test, defined) = self.test_on_stand_ins(comparison);
        if holds {
            defined.iter().for_each(|&it| self.solver.add_clause([!enforcer, it]));
            self.enforce_test(enforcer, test);
        } else {
            let applies = self.all_of([enforcer, defined[0], defined[1]]);
            self.enforce_test(applies, !test);
        }
    }

    fn enforce_logical(&mut self, enforcer: Literal, comparison: Comparands, holds: bool) {
        let Comparands { relation, left, right } = comparison;
        match (relation, holds) {
            (Relation::Equal | Relation::NotEqual, _) => {
                self.enforce_equivalence(enforcer, [left, right], holds == (relation == Relation::Equal));
            }
            (Relation::Less, true) | (Relation::LessOrEqual, false) => {
                self.imply(enforcer, left, !holds);
                self.imply(enforcer, right, holds);
            }
            _ => self.enforce_any(enforcer, vec![(left, !holds), (right, holds)]),
        }
    }

    fn enforce_equivalence(&mut self, enforcer: Literal, mut sides: [ExprId; 2], same: bool) {
        sides.sort_by_key(|&side| (self.exprs.range(side).fixed().is_none(), self.exprs.depth(side)));
        let [simpler, other] = sides;
        match signed(self.exact(simpler), same) {
            known @ (Literal::TRUE | Literal::FALSE) => self.imply(enforcer, other, known == Literal::TRUE),
            literal if enforcer == Literal::TRUE => self.bind(literal, other),
            literal => {
                let other = self.exact(other);
                self.enforce_same(enforcer, literal, other);
            }
        }
    }

    /// Tests the operand and its negation against the constant: both must pass, or either.
    fn enforce_distance(
        &mut self,
        enforcer: Literal,
        relation: Relation,
        (operand, constant, is_on_right): (ExprId, i64, bool),
        holds: bool,
    ) {
        let sum = self.value(operand).sum;
        let tests = [sum.clone(), sum.times(-1)].map(|side| {
            let excess = side.plus((-constant).into());
            test_of(relation, if is_on_right { excess } else { excess.times(-1) }).signed(holds)
        });
        let needs_both = match relation {
            Relation::Equal => false,
            Relation::NotEqual => true,
            Relation::Less | Relation::LessOrEqual => is_on_right,
        };
        if needs_both == holds {
            tests.into_iter().for_each(|test| self.enforce_test(enforcer, test));
        } else {
            let [a, b] = tests.map(|test| self.test_literal(test));
            self.solver.add_clause([!enforcer, a, b]);
        }
    }
}
