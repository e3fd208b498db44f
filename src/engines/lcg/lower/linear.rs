//! Posts and reifies linear tests, and gives a sum a view.

use smallvec::SmallVec;

use super::Lowering;
use super::conditions::Reified;
use super::logic::signed;
use super::sum::{LinearSum, Sign, SignTest};
use crate::engines::lcg::propagators;
use crate::engines::lcg::solver::{Literal, Var, View};
use crate::graph::{IntSet, LIMIT, within_limit};

impl Lowering<'_> {
    /// A new variable, or a constant. No value lies between the bounds only if there is no solution.
    pub(super) fn fresh(&mut self, low: i128, high: i128) -> View {
        let [low, high] = [low, high].map(|end| end.clamp((-LIMIT).into(), LIMIT.into()) as i64);
        if low > high {
            self.solver.add_clause([]);
        }
        if low >= high { View::constant(low) } else { self.solver.new_variable(low, high).into() }
    }

    /// A view that always equals the sum.
    pub(super) fn view_of(&mut self, sum: &LinearSum) -> View {
        let sum = LinearSum::combine([(1, sum)], &self.solver.trail);
        match (&sum.terms[..], within_limit(sum.constant)) {
            ([], Some(value)) => return View::constant(value),
            (&[(1, var)], Some(offset)) => return View { var, offset },
            (&[(-1, var)], Some(offset)) => return View { var: -var, offset },
            _ => {}
        }
        if let Some(&known) = self.views.get(&sum) {
            return known;
        }
        let (low, high) = self.precedences.narrowed(
            &sum,
            sum.bounds(&self.solver.trail),
            self.solver.params().precedence_steps,
        );
        let view = self.fresh(low, high);
        self.equate(Literal::TRUE, &view.into(), &sum);
        self.views.insert(sum, view);
        view
    }

    /// `enforcer → left == right`
    pub(super) fn equate(&mut self, enforcer: Literal, left: &LinearSum, right: &LinearSum) {
        self.enforce_test(enforcer, SignTest::new(left.minus(right, &self.solver.trail), Sign::Zero));
    }

    /// `enforcer → test`
    pub(super) fn enforce_test(&mut self, enforcer: Literal, test: SignTest) {
        let enforcer = self.solver.simplified(enforcer);
        let is_outright = enforcer == Literal::TRUE;
        if enforcer == Literal::FALSE {
            return;
        }
        // Bounds alone can fix a variable for good.
        let needs_no_literal = is_outright && test.sign == Sign::Zero;
        if !needs_no_literal && let Some(literal) = self.plain_literal(&test) {
            return self.solver.add_clause([!enforcer, literal]);
        }
        let SignTest { sum, sign } = test;
        if is_outright && sign == Sign::Zero {
            self.record(|structure, trail| structure.note_equation(&sum, trail));
        }
        match (sign, &sum.terms[..]) {
            (Sign::NotPositive, _) => self.post_not_positive(enforcer, &sum),
            (Sign::Zero, _) => {
                self.post_not_positive(enforcer, &sum);
                self.post_not_positive(enforcer, &sum.clone().times(-1));
                if is_outright {
                    self.channel(enforcer, &sum);
                    self.channel_grid(&sum);
                }
            }
            (Sign::NotZero, &[(1, a), (-1, b)]) if is_outright && sum.constant == 0 => {
                self.differences.pairs.push([a, b]);
            }
            (Sign::NotZero, _) => {
                let terms = self.narrow_terms(&sum);
                propagators::not_equal(&mut self.solver, enforcer, &terms, -sum.constant);
            }
        }
    }

    fn post_not_positive(&mut self, enforcer: Literal, sum: &LinearSum) {
        if enforcer == Literal::TRUE {
            self.precedences.note(sum);
        }
        let terms = self.narrow_terms(sum);
        self.solver.add_linear(enforcer, terms, -sum.constant);
    }

    /// A coefficient beyond the limit is spread over copies of its variable.
    fn narrow_terms(&mut self, sum: &LinearSum) -> SmallVec<[(i64, View); 4]> {
        let mut terms = SmallVec::new();
        for &(mut coefficient, var) in &sum.terms {
            while within_limit(coefficient).is_none() {
                let (low, high) = self.bounds(var.into());
                let copy = self.fresh(low.into(), high.into());
                self.equate(Literal::TRUE, &copy.into(), &View::from(var).into());
                let share = if coefficient < 0 { -LIMIT } else { LIMIT };
                terms.push((share, copy));
                coefficient -= i128::from(share);
            }
            terms.push((coefficient as i64, var.into()));
        }
        terms
    }

    /// For `enforcer → sum == 0` on two small domains: each value of one variable implies one of the other.
    pub(super) fn channel(&mut self, enforcer: Literal, sum: &LinearSum) {
        let [first, second] = sum.terms[..] else { return };
        let width = |var: Var| self.solver.trail.upper(var).abs_diff(self.solver.trail.lower(var));
        let widths = [width(first.1), width(second.1)];
        if widths.iter().any(|&width| width > self.solver.params().widest_channelled)
            || widths.iter().all(|&width| width < 2)
        {
            return;
        }
        for ((own, from), (other, to)) in [(first, second), (second, first)] {
            let partner = |value: i64| {
                let rest = -(own * i128::from(value) + sum.constant);
                within_limit(rest / other).filter(|_| rest % other == 0)
            };
            if enforcer == Literal::TRUE {
                let reached: IntSet = self.solver.domain(from.into()).iter().filter_map(partner).collect();
                self.solver.restrict(to.into(), &reached);
            }
            for (value, taken) in self.solver.values(from.into()) {
                let follows = partner(value).map_or(Literal::FALSE, |it| self.solver.equals(to.into(), it));
                self.solver.add_clause([!enforcer, !taken, follows]);
            }
        }
    }

    /// The literal of a test that the bounds settle, or that is on one variable.
    fn plain_literal(&mut self, test: &SignTest) -> Option<Literal> {
        if let Some(truth) = test.truth(&self.solver.trail) {
            return Some(signed(Literal::TRUE, truth));
        }
        let [(coefficient, var)] = test.sum.terms[..] else { return None };
        // The test is open, so this lies within the variable's bounds.
        let (var, edge) = (if coefficient < 0 { -var } else { var }, -test.sum.constant as i64);
        Some(match test.sign {
            Sign::NotPositive => var.at_most(edge),
            sign => signed(self.solver.equals(var.into(), edge), sign == Sign::Zero),
        })
    }

    /// A literal that implies the test, and that can be true whenever the test is.
    pub(super) fn test_literal(&mut self, test: SignTest) -> Literal {
        if let Some(literal) = self.plain_literal(&test) {
            return literal;
        }
        let holds = test.is_canonical();
        let entry = self.tests.entry(test.clone().signed(holds));
        let (literal, is_new) = entry.or_insert_with(|| Reified::new(self.solver.new_boolean())).side(holds);
        if is_new {
            self.enforce_test(literal, test);
        }
        literal
    }

    /// A literal that is true exactly when the test is.
    pub(super) fn exact_test_literal(&mut self, test: SignTest) -> Literal {
        let (holds, fails) = (self.test_literal(test.clone()), self.test_literal(!test));
        self.solver.add_clause([holds, fails]);
        holds
    }

    /// Lets a literal that is known to be equivalent to the test stand for it.
    pub(super) fn adopt_for_test(&mut self, test: SignTest, literal: Literal) {
        let holds = test.is_canonical();
        self.tests.entry(test.signed(holds)).or_insert(Reified::new(signed(literal, holds)));
    }
}
