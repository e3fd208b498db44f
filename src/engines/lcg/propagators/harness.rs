//! Tests a constraint against its plain definition, on many small random domains.
//!
//! ```text
//! check(|maker| {
//!     let (a, b) = (maker.view(), maker.view());
//!     absolute(&mut maker.solver, a, b);
//!     move |values: &Values| values.of(a).abs() == values.of(b)
//! });
//! ```

use std::collections::BTreeSet;

use crate::base::Control;
use crate::engines::lcg::solver::{Literal, Solver, Var, View};
use crate::graph::random::{Choices, for_all, note, product};
use crate::graph::{IntSet, LIMIT};

/// Once the domains have this many assignments, further views reuse variables or are constants.
const MOST_ASSIGNMENTS: u64 = 1500;

/// Makes the operands of one case.
pub(super) struct CaseMaker {
    pub(super) solver: Solver,
    pub(super) random: Choices,
    /// Small values in most cases, and in the others near ±2^62.
    far: i64,
    variables: Vec<(Var, IntSet)>,
    views: Vec<View>,
}

/// An assignment to the variables that a `CaseMaker` made.
pub(super) struct Values<'a> {
    variables: &'a [(Var, IntSet)],
    values: &'a [i64],
}

impl Values<'_> {
    /// Wide, so that a definition may add and multiply freely.
    pub(super) fn of(&self, view: View) -> i128 {
        let at = self.variables.iter().position(|(var, _)| *var == view.var.unsigned());
        assert!(at.is_some() || view.var.unsigned() == Var::ZERO, "{view:?} is not the maker's");
        let value = i128::from(at.map_or(0, |at| self.values[at]));
        i128::from(view.offset) + if view.var.is_negated() { -value } else { value }
    }

    pub(super) fn all(&self, views: &[View]) -> Vec<i128> {
        views.iter().map(|&view| self.of(view)).collect()
    }

    pub(super) fn holds(&self, literal: Literal) -> bool {
        self.of(literal.var.into()) >= literal.least.into()
    }
}

impl CaseMaker {
    fn new(random: &Choices) -> Self {
        let far = if random.one_in(6) { random.pick(&[LIMIT - 64, 64 - LIMIT]) } else { 0 };
        Self {
            solver: Solver::new(&Control::default()),
            random: random.clone(),
            far,
            variables: vec![],
            views: vec![],
        }
    }

    /// A view of a few values around 0.
    pub(super) fn view(&mut self) -> View {
        self.within(-3, 4)
    }

    /// As `view`, but in some cases every such view is moved to the same end of ±2^62.
    pub(super) fn far_view(&mut self) -> View {
        self.far_within(-3, 4)
    }

    /// As `within`, and moved as `far_view` is. The bounds lie within ±32.
    pub(super) fn far_within(&mut self, low: i64, high: i64) -> View {
        self.within(self.far + low, self.far + high)
    }

    /// A view whose values lie in the narrow range `low..=high`: a constant, a repeat, an alias or a new
    /// variable, which may have holes, an offset and a negation.
    pub(super) fn within(&mut self, low: i64, high: i64) -> View {
        let is_full = self.variables.iter().map(|(_, it)| it.len()).product::<u64>() > MOST_ASSIGNMENTS;
        let view = match self.random.u8(..if is_full { 3 } else { 20 }) {
            0 | 1 => self.alias(low, high),
            2 => None,
            _ => Some(self.fresh(low, high)),
        };
        let view = view.unwrap_or_else(|| View::constant(self.random.i64(low..=high)));
        self.views.push(view);
        view
    }

    /// `count` views of `within`.
    pub(super) fn list(&mut self, count: usize, low: i64, high: i64) -> Vec<View> {
        (0..count).map(|_| self.within(low, high)).collect()
    }

    /// Mostly a Boolean, but also a constant or a bound of a view that was made before.
    pub(super) fn literal(&mut self) -> Literal {
        match (self.random.u8(..8), self.random.choice(&self.views).copied()) {
            (0, Some(view)) => {
                view.at_least(self.random.i64(self.solver.trail.lower(view)..=self.solver.trail.upper(view)))
            }
            _ => self.within(0, 1).at_least(1),
        }
    }

    /// For a presence or an enforcer: `TRUE` more often than not.
    pub(super) fn mostly_true(&mut self) -> Literal {
        if self.random.one_in(3) { self.literal() } else { Literal::TRUE }
    }

    fn alias(&mut self, low: i64, high: i64) -> Option<View> {
        let old = *self.random.choice(&self.views)?;
        let view = match self.random.u8(..4) {
            0 => -old,
            1 => old + self.random.i64(-1..=1),
            _ => old,
        };
        (low <= self.solver.trail.lower(view) && self.solver.trail.upper(view) <= high).then_some(view)
    }

    fn fresh(&mut self, low: i64, high: i64) -> View {
        let values: IntSet = match self.random.u8(..4) {
            0 => IntSet::range(low, high),
            1 => (0..4).map(|_| self.random.i64(low..=high)).collect(),
            _ => {
                let from = self.random.i64(low..=low + (high - low) / 2);
                IntSet::range(from, high.min(from + self.random.i64(1..=4)))
            }
        };
        let offset = match self.random.u8(..4) {
            0 => low,
            1 => self.random.i64(-3..=3),
            _ => 0,
        };
        let sign = if self.random.one_in(4) { -1 } else { 1 };
        let domain: IntSet = values.iter().map(|value| sign * (value - offset)).collect();
        let (least, most) = domain.bounds().expect("a range is not empty");
        let var = self.solver.new_variable(least, most);
        self.solver.restrict(var.into(), &domain);
        self.variables.push((var, domain));
        View { var: if sign < 0 { -var } else { var }, offset }
    }
}

/// Runs many cases. `post` makes operands, posts the constraint, and gives its definition, which must
/// cover all that it posted. Asserts that the solutions are the definition's and the explanations follow.
pub(super) fn check<Definition: Fn(&Values) -> bool>(post: impl Fn(&mut CaseMaker) -> Definition) {
    check_cases(200, post);
}

/// As `check`, with another usual number of cases.
pub(super) fn check_cases<Definition: Fn(&Values) -> bool>(
    usual: u64,
    post: impl Fn(&mut CaseMaker) -> Definition,
) {
    let mut solvable = 0;
    let cases = for_all(usual, |random| {
        let mut maker = CaseMaker::new(random);
        let definition = post(&mut maker);
        let CaseMaker { mut solver, variables, views, .. } = maker;
        note(format_args!("views {views:?} of {variables:?}"));
        let own: Vec<View> = variables.iter().map(|&(var, _)| var.into()).collect();
        let Some(found) = solver.audit(&own, random.seed()) else { return };
        let expected: BTreeSet<_> = product(variables.iter().map(|(_, domain)| domain))
            .into_iter()
            .filter(|values| definition(&Values { variables: &variables, values }))
            .collect();
        assert_eq!(found.difference(&expected).next(), None, "not a solution");
        assert_eq!(expected.difference(&found).next(), None, "a solution is lost");
        solvable += u64::from(!found.is_empty());
    });
    assert!(solvable * 20 >= cases, "only {solvable} of {cases} cases were searched and had a solution");
}

#[test]
fn a_half_reified_precedence_meets_its_definition() {
    check(|maker| {
        let (before, after, enforcer) = (maker.far_view(), maker.far_view(), maker.literal());
        maker.solver.add_precedence(enforcer, before, 1, after);
        move |values: &Values| !values.holds(enforcer) || values.of(before) < values.of(after)
    });
}
