//! `result = |operand|`: the greater of `operand` and `-operand`, where the sign tells which.

use super::reach::reach;
use crate::engines::lcg::solver::{Literal, Solver, View};

pub(crate) fn absolute(solver: &mut Solver, operand: View, result: View) {
    solver.add_clause([result.at_least(0)]);
    for side in [operand, -operand] {
        solver.add_precedence(Literal::TRUE, side, 0, result);
        solver.add_precedence(side.at_least(0), result, 0, side);
    }
    if solver.trail.lower(operand) < 0 && solver.trail.upper(operand) > 0 {
        reach(solver, vec![operand, -operand], vec![operand.at_least(0), operand.at_most(0)], result);
    }
}
