//! A view for propagators that reason on single values, whether or not it has literals for them.

use std::rc::Rc;

use crate::engines::lcg::solver::{Conflict, Literal, Solver, Trail, Var, View};

pub(super) struct Operand {
    pub(super) view: View,
    /// Those of the view's variable, ascending.
    equalities: Option<Rc<[(i64, Literal)]>>,
}

impl Operand {
    /// Only a small domain may ask for literals.
    pub(super) fn new(solver: &mut Solver, view: View, with_literals: bool) -> Self {
        Self { view, equalities: with_literals.then(|| solver.shared_values(view.var)) }
    }

    pub(super) fn triggers(&self) -> [Var; 2] {
        [self.view.var, -self.view.var]
    }

    /// The literal for `view == value`, if there is one.
    pub(super) fn equality(&self, value: i64) -> Option<Literal> {
        let (all, inner) = (self.equalities.as_ref()?, value.saturating_sub(self.view.offset));
        Some(all.binary_search_by_key(&inner, |&(value, _)| value).map_or(Literal::FALSE, |at| all[at].1))
    }

    /// Why the view, which is fixed, has this value.
    pub(super) fn why_fixed(
        &self,
        value: i64,
        is_true: impl Fn(Literal) -> bool,
    ) -> impl Iterator<Item = Literal> {
        match self.equality(value).filter(|&equal| is_true(equal)) {
            Some(equal) => [equal; 2].into_iter().take(1),
            None => [self.view.at_least(value), self.view.at_most(value)].into_iter().take(2),
        }
    }

    /// A true literal that rules out the value.
    pub(super) fn why_not(&self, trail: &Trail, value: i64) -> Option<Literal> {
        let bounds = [self.view.at_least(value), self.view.at_most(value)];
        self.equality(value).into_iter().chain(bounds).find(|&it| trail.is_false(it)).map(|it| !it)
    }

    /// Without a literal, a value can go only while it is a bound.
    pub(super) fn remove(&self, trail: &mut Trail, value: i64, reason: &[Literal]) -> Result<(), Conflict> {
        let (from, to) = (self.view.at_least(value), self.view.at_most(value));
        let reason = reason.iter().copied();
        match self.equality(value) {
            Some(equal) => trail.infer(!equal, reason),
            None if trail.is_true(from) => trail.infer(!to, reason.chain([from])),
            None if trail.is_true(to) => trail.infer(!from, reason.chain([to])),
            None => Ok(()),
        }
    }
}

/// Keeps each view within `0..count`, and tells whether literals for all their values are affordable.
pub(super) fn restrict_to_positions(solver: &mut Solver, views: &[View], count: usize) -> bool {
    for view in views {
        solver.add_clause([view.at_least(0)]);
        solver.add_clause([view.at_most(count as i64 - 1)]);
    }
    // A view with no position refutes the root, and keeps its whole domain.
    views.iter().all(|&view| solver.domain(view).len() <= count as u64) && are_affordable(solver, views)
}

/// Whether one constraint may have literals for all values of some views.
pub(super) fn are_affordable(solver: &Solver, views: &[View]) -> bool {
    views.iter().map(|&view| solver.domain(view).len()).fold(0, u64::saturating_add)
        <= solver.params().constraint_literals
        && solver.can_afford(views.iter().map(|&view| solver.missing_literals(view)).sum())
}

#[test]
fn a_wide_view_with_no_position_gets_no_literals() {
    let mut solver = Solver::new(&crate::base::Control::default());
    let [near, far] = [0, 2].map(|low| solver.new_variable(low, 1_000_000).into());
    assert!(restrict_to_positions(&mut solver, &[near], 2));
    assert!(!restrict_to_positions(&mut solver, &[far], 2));
}
