//! `result = a · b`, on bounds. Negating views reduces every case of signs to the rules for a factor that
//! is not negative (Schulte and Tack 2013).

use super::absolute::absolute;
use super::arithmetic::{is_wide, saturated, sum_is_zero};
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, Var, View};

pub(crate) fn product(solver: &mut Solver, a: View, b: View, result: View) {
    for (a, b) in [(a, b), (b, a)] {
        if let Some(factor) = solver.trail.fixed(a) {
            return sum_is_zero(solver, Literal::TRUE, &[(factor, b), (-1, result)]);
        }
    }
    for (a, b) in [(a, b), (b, a)] {
        if (solver.trail.lower(a), solver.trail.upper(a)) == (0, 1) {
            return switched(solver, a.at_least(1), b, result);
        }
    }
    if a == b || a == -b {
        return square(solver, a, if a == b { result } else { -result });
    }
    for (a, b) in [(a, b), (b, a)] {
        for result in [result, -result] {
            solver.add_clause([a.at_most(-1), a.at_least(1), result.at_most(0)]);
        }
        // As an edge, `a <= a · b` takes part in the core's search for cycles.
        if is_wide(solver, a) && solver.trail.lower(a) >= 0 {
            solver.add_precedence(b.at_least(1), a, 0, result);
        }
    }
    let triggers = both_bounds(&[a, b, result]);
    solver.add_propagator(triggers, Priority::Cheap, Product { a, b, result });
}

/// `result = if is_on { value } else { 0 }`
fn switched(solver: &mut Solver, is_on: Literal, value: View, result: View) {
    for (value, result) in [(value, result), (-value, -result)] {
        let enforcer = if solver.trail.lower(value) >= 0 { Literal::TRUE } else { is_on };
        solver.add_precedence(enforcer, result, 0, value);
        solver.add_clause([is_on, result.at_most(0)]);
        solver.add_clause([result.at_most(solver.trail.upper(value).max(0))]);
    }
}

fn square(solver: &mut Solver, operand: View, result: View) {
    let (low, high) = (solver.trail.lower(operand), solver.trail.upper(operand));
    let root = if low >= 0 {
        operand
    } else if high <= 0 {
        -operand
    } else {
        let magnitude = solver.new_variable(0, high.max(-low)).into();
        absolute(solver, operand, magnitude);
        magnitude
    };
    let triggers = both_bounds(&[root, result]);
    solver.add_propagator(triggers, Priority::Cheap, Square { root, result });
}

fn times(a: i64, b: i64) -> i64 {
    saturated(i128::from(a) * i128::from(b))
}

fn both_bounds(views: &[View]) -> Vec<Var> {
    views.iter().flat_map(|view| [view.var, -view.var]).collect()
}

#[derive(Clone, Copy)]
struct Product {
    a: View,
    b: View,
    result: View,
}

impl Product {
    /// `b` is not negative. With the same for `-a`, this leaves no bound of `a` or the result too wide.
    fn scale(self, trail: &mut Trail) -> Result<(), Conflict> {
        let Self { a, b, result } = self;
        let (a_low, a_high) = (trail.lower(a), trail.upper(a).max(0));
        let (b_low, b_high) = (trail.lower(b), trail.upper(b));
        if a_low >= 0 {
            trail.infer(result.at_least(times(a_low, b_low)), [a.at_least(a_low), b.at_least(b_low)])?;
        }
        let b_range = [b.at_least(0), b.at_most(b_high)];
        trail.infer(result.at_most(times(a_high, b_high)), b_range.into_iter().chain([a.at_most(a_high)]))?;
        let (low, high) = (trail.lower(result), trail.upper(result));
        if b_low > 0 && high >= 0 {
            let most = high / b_low;
            trail.infer(a.at_most(most), [b.at_least(b_low), result.at_most(times(most + 1, b_low) - 1)])?;
        }
        if low > 0 && b_high > 0 {
            let too_small = (low - 1) / b_high;
            let exceeds = result.at_least(too_small * b_high + 1);
            trail.infer(a.at_least(too_small + 1), b_range.into_iter().chain([exceeds]))?;
        }
        Ok(())
    }

    /// `b` may have either sign.
    fn enclose(self, trail: &mut Trail) -> Result<(), Conflict> {
        let Self { a, b, result } = self;
        let [a_low, b_low, low] = [a, b, result].map(|view| trail.lower(view));
        let [a_high, b_high, high] = [a, b, result].map(|view| trail.upper(view));
        if a_low < 0 && a_high > 0 {
            let corners = [a.at_least(a_low), a.at_most(a_high), b.at_least(b_low), b.at_most(b_high)];
            trail.infer(result.at_most(times(a_low, b_low).max(times(a_high, b_high))), corners)?;
        }
        if low > 0 {
            let range = [result.at_least(1), result.at_most(high)];
            trail.infer(a.at_most(high), range)?;
            trail.infer(a.at_least(-high), range)?;
        }
        Ok(())
    }
}

impl Propagator for Product {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        for (a, b) in [(self.a, self.b), (self.b, self.a)] {
            let (b, result) = if trail.upper(b) <= 0 { (-b, -self.result) } else { (b, self.result) };
            for case in [Self { a, b, result }, Self { a: -a, b, result: -result }] {
                if trail.lower(b) >= 0 { case.scale(trail)? } else { case.enclose(trail)? }
            }
        }
        Ok(())
    }
}

/// `result = root²`, where the root is never negative.
struct Square {
    root: View,
    result: View,
}

impl Propagator for Square {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        let Self { root, result } = *self;
        let (low, high) = (trail.lower(root), trail.upper(root));
        trail.infer(result.at_least(times(low, low)), [root.at_least(low)])?;
        trail.infer(result.at_most(times(high, high)), [root.at_most(high)])?;
        let too_large = trail.upper(result).isqrt() + 1;
        trail.infer(root.at_most(too_large - 1), [result.at_most(too_large * too_large - 1)])?;
        let Some(too_small) = (trail.lower(result) - 1).checked_isqrt() else { return Ok(()) };
        trail.infer(root.at_least(too_small + 1), [result.at_least(too_small * too_small + 1)])
    }
}
