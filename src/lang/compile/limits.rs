//! How large a model may grow. Together the limits keep a compilation under 4 GB.

use super::error::{Eval, EvalError};
use crate::base::diagnostic::Span;
use crate::lang::tabulated::tabulated;

tabulated! {
    /// Each row has the limit, what it counts, and the help.
    pub(super) enum SizeLimit: (u64, &'static str, &'static str) {
        Variables => (5_000_000, "variables", "check the sizes of the index sets"),
        /// Constraints, preferences and factors, after unrolling.
        Rules => (5_000_000, "constraints, preferences and factors",
            "check the loops' ranges; one global constraint, such as `all_different`, can replace many pairs"),
        /// Operands in the factor graph, an operator counting as four.
        GraphSize => (80_000_000, "terms in its unrolled constraints",
            "check the loops' ranges, and name a repeated expression once with `let`"),
        /// Operators on one path of an expression, with each `let` and `def` written out.
        Depth => (10_000, "levels in one expression, with each `let` and `def` written out",
            "use `sum`, `forall` or `max` for a long chain, or put a variable part way along it"),
        /// Elements of lists, sets, arrays and tables that are held at one time.
        Elements => (30_000_000, "elements in its lists, arrays and tables",
            "check the sizes of the sets; a sparse array stores only the elements that exist"),
        /// Rounds of loops, operators applied and elements read.
        Steps => (100_000_000, "steps to unroll its loops",
            "check the loops' ranges, and move what does not change out of them with `let`"),
        Calls => (30_000_000, "calls of `def` functions",
            "a function that calls another twice doubles the work at each level; name the repeated call with `let`"),
    }
}

impl SizeLimit {
    pub(super) fn check(self, amount: u64, span: Span) -> Eval<()> {
        if amount > self.row().0 { Err(EvalError::TooLarge(self).at(span)) } else { Ok(()) }
    }
}

/// What has been used so far.
#[derive(Debug, Default)]
pub(super) struct Usage {
    pub(super) steps: u64,
    pub(super) calls: u64,
    /// How many more rounds may run after a request to stop.
    pub(super) grace: u64,
    /// Whoever drops the values that it made puts this back as it was.
    pub(super) elements: u64,
}
