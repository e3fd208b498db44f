//! `enforcer → Σ coefficient · view != value`
//!
//! Two terms with few values become a clause for each forbidden pair. Otherwise a propagator waits until
//! one term is left open, and removes the value that would complete the sum.

use smallvec::SmallVec;

use super::operand::Operand;
use crate::base::LcgParams;
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, Var, View};

type ScaledVar = (i128, Var);

pub(crate) fn not_equal(solver: &mut Solver, enforcer: Literal, terms: &[(i64, View)], value: i128) {
    if solver.trail.is_false(enforcer) {
        return;
    }
    let (mut terms, value) = open_terms(&solver.trail, terms, value);
    terms.sort_by_key(|&(_, var)| width(&solver.trail, var));
    match terms[..] {
        [] if value == 0 => solver.add_clause([!enforcer]),
        [] => {}
        [only] => {
            let equal = term_equals(solver, only, value);
            solver.add_clause([!enforcer, !equal]);
        }
        [(coefficient, narrow), other]
            if width(&solver.trail, narrow) <= solver.params().not_equal_in_clauses =>
        {
            for &(taken, first) in solver.shared_values(narrow).iter() {
                let second = term_equals(solver, other, value - coefficient * i128::from(taken));
                solver.add_clause([!enforcer, !first, !second]);
            }
        }
        _ => {
            let &LcgParams { not_equal_pair_width, not_equal_sum_width, not_equal_headroom, .. } =
                solver.params();
            let widest = if terms.len() == 2 { not_equal_pair_width } else { not_equal_sum_width };
            let operand = |(coefficient, var): ScaledVar| {
                let width = width(&solver.trail, var);
                // Literals for one variable are always few, so it asks whether there is room for many such.
                let is_small = width <= not_equal_sum_width
                    || width <= widest && solver.can_afford(not_equal_headroom * width);
                (coefficient, Operand::new(solver, var.into(), is_small))
            };
            let terms = terms.into_iter().map(operand).collect();
            NotEqual { enforcer, terms, value }.post(solver);
        }
    }
}

fn width(trail: &Trail, var: Var) -> u64 {
    trail.upper(var).abs_diff(trail.lower(var))
}

/// One term for each open variable, and the value that is left for their sum.
fn open_terms(trail: &Trail, terms: &[(i64, View)], mut value: i128) -> (Vec<ScaledVar>, i128) {
    let mut open = Vec::new();
    for &(coefficient, view) in terms {
        let (coefficient, fixed) = (i128::from(coefficient), trail.fixed(view));
        value -= coefficient * i128::from(fixed.unwrap_or(view.offset));
        if fixed.is_none() {
            open.push((if view.var.is_negated() { -coefficient } else { coefficient }, view.var.unsigned()));
        }
    }
    open.sort_unstable_by_key(|&(_, var)| var);
    let merged = open.chunk_by(|a, b| a.1 == b.1).map(|same| (same.iter().map(|it| it.0).sum(), same[0].1));
    (merged.filter(|term| term.0 != 0).collect(), value)
}

fn exact_quotient(dividend: i128, divisor: i128) -> Option<i64> {
    let quotient = match divisor {
        1 | -1 => dividend * divisor,
        _ if dividend % divisor == 0 => dividend / divisor,
        _ => return None,
    };
    quotient.try_into().ok()
}

fn term_equals(solver: &mut Solver, (coefficient, var): ScaledVar, value: i128) -> Literal {
    exact_quotient(value, coefficient).map_or(Literal::FALSE, |value| solver.equals(var.into(), value))
}

struct NotEqual {
    enforcer: Literal,
    terms: Vec<(i128, Operand)>,
    value: i128,
}

impl NotEqual {
    fn post(self, solver: &mut Solver) {
        let operands = self.terms.iter().flat_map(|(_, operand)| operand.triggers());
        solver.add_propagator(operands.chain([self.enforcer.var]).collect(), Priority::Cheap, self);
    }

    fn why_fixed(&self, trail: &Trail) -> SmallVec<[Literal; 8]> {
        let fixed = self.terms.iter().filter_map(|(_, operand)| Some((operand, trail.fixed(operand.view)?)));
        fixed.flat_map(|(operand, value)| operand.why_fixed(value, |it| trail.is_true(it))).collect()
    }
}

impl Propagator for NotEqual {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        if trail.is_false(self.enforcer) {
            return Ok(());
        }
        let (mut rest, mut open) = (self.value, None);
        for term @ (coefficient, operand) in &self.terms {
            match trail.fixed(operand.view) {
                Some(value) => rest -= coefficient * i128::from(value),
                None if open.is_some() => return Ok(()),
                None => open = Some(term),
            }
        }
        let Some((coefficient, operand)) = open else {
            return if rest == 0 { trail.infer(!self.enforcer, self.why_fixed(trail)) } else { Ok(()) };
        };
        match exact_quotient(rest, *coefficient) {
            Some(value) if trail.is_true(self.enforcer) && operand.why_not(trail, value).is_none() => {
                let mut reason = self.why_fixed(trail);
                reason.push(self.enforcer);
                operand.remove(trail, value, &reason)
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::harness::{Values, check};
    use super::{Literal, NotEqual, Operand, Solver, View, not_equal, open_terms};

    fn check_sums(post: fn(&mut Solver, Literal, &[(i64, View)], i128)) {
        check(|maker| {
            let count = maker.random.usize(..5);
            let terms: Vec<_> = (0..count).map(|_| (maker.random.i64(-2..=2), maker.far_view())).collect();
            let least =
                |&(by, view): &(i64, View)| i128::from(by) * i128::from(maker.solver.trail.lower(view));
            let value = terms.iter().map(least).sum::<i128>() + i128::from(maker.random.i64(-2..=2));
            let enforcer = maker.mostly_true();
            post(&mut maker.solver, enforcer, &terms, value);
            move |values: &Values| {
                let sum: i128 = terms.iter().map(|&(by, view)| i128::from(by) * values.of(view)).sum();
                !values.holds(enforcer) || sum != value
            }
        });
    }

    #[test]
    fn it_meets_its_definition() {
        check_sums(not_equal);
    }

    #[test]
    fn bounds_alone_meet_the_definition() {
        check_sums(|solver, enforcer, terms, value| {
            let (terms, value) = open_terms(&solver.trail, terms, value);
            let terms =
                terms.iter().map(|&(by, var)| (by, Operand::new(solver, var.into(), false))).collect();
            NotEqual { enforcer, terms, value }.post(solver);
        });
    }
}
