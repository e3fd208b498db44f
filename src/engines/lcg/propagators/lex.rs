//! `left <= right` in dictionary order, as one inequality for each position:
//! `tied[i] → left[i] + 1 <= right[i] + tied[i + 1]`, where `tied[i]` says that the order rests on the
//! positions from `i` on. This propagates as the algorithm of Frisch, Hnich, Kiziltan, Miguel and Walsh (2002).

use crate::engines::lcg::solver::{Literal, Solver, View};

/// A proper prefix is less.
pub(crate) fn lex(solver: &mut Solver, left: &[View], right: &[View], strict: bool) {
    let may_tie = left.len() + usize::from(strict) <= right.len();
    let pairs: Vec<_> = left.iter().zip(right).filter(|(a, b)| a != b).collect();
    let mut tied = Literal::TRUE;
    for (at, &(&a, &b)) in pairs.iter().enumerate() {
        let next = if may_tie && at + 1 == pairs.len() { Literal::TRUE } else { solver.new_boolean() };
        let allowance = solver.indicator(next);
        solver.add_linear(tied, [(1, a), (-1, b), (-1, allowance)], -1);
        tied = next;
    }
    if !may_tie {
        solver.add_clause([!tied]);
    }
}
