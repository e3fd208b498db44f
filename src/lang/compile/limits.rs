//! How large a model may grow. Together the limits keep a compilation under 4 GB.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SizeLimit {
    Variables,
    /// Constraints, preferences and factors, after unrolling.
    Rules,
    /// Operands in the factor graph, an operator counting as four.
    GraphSize,
    /// Operators on one path of an expression, with each `let` and `def` written out.
    Depth,
    /// Elements of lists, sets, arrays and tables that are held at one time.
    Elements,
    /// Rounds of loops, operators applied and elements read.
    Steps,
    Calls,
}

impl SizeLimit {
    pub(super) const fn most(self) -> u64 {
        match self {
            Self::Variables => 5_000_000,
            Self::Rules => 5_000_000,
            Self::GraphSize => 80_000_000,
            Self::Depth => 10_000,
            Self::Elements => 30_000_000,
            Self::Steps => 100_000_000,
            Self::Calls => 30_000_000,
        }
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
