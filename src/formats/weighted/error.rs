//! What can be wrong with a `.wcsp` file, a `.uai` file or its evidence.

use super::Kind;
use crate::base::diagnostic::{Code, Diag, Span};

#[derive(Debug, thiserror::Error)]
pub(super) enum Malformed {
    #[error("the file ends before {0}")]
    Truncated(&'static str),
    #[error("expected {expected}, but found `{found}`")]
    Expected { expected: &'static str, found: String },
    #[error("{0} cannot be negative")]
    Negative(&'static str),
    #[error("the file goes on after {0}")]
    Trailing(&'static str),
    #[error("a domain of size 0 leaves its variable no value")]
    EmptyDomain,
    #[error("there is no variable {variable}: the number of variables is {count}")]
    NoSuchVariable { variable: i64, count: usize },
    #[error("variable {variable} has no value {value}: its domain is 0..{}", size - 1)]
    NoSuchValue { variable: usize, value: i64, size: i64 },
    #[error("the length of this table is given as {found}, but its scope needs {}", describe(*.needed))]
    TableLength { found: i64, needed: Option<i64> },
    #[error("shared cost function {0} is not defined before this point")]
    NoSuchShared(u64),
    #[error("this cost function differs from shared cost function {0} in its arity or domain sizes")]
    UnlikeShared(u64),
    #[error("variable {variable} is observed as both {first} and {second}")]
    Contradiction { variable: usize, first: i64, second: i64 },
    #[error("the evidence holds {0} samples, and a run takes one")]
    Samples(i64),
    #[error("the cost function `{0}` is not supported: cspc reads only tables")]
    Keyword(String),
    #[error("this number is out of range for {0}")]
    OutOfRange(&'static str),
    #[error("with this cost function, the costs below the upper bound can add up to more than 2^62")]
    CostsTooLarge,
    #[error("the graph is too large")]
    GraphTooLarge,
    #[error("the run was stopped")]
    Stopped,
}

fn describe(entries: Option<i64>) -> String {
    entries.map_or_else(|| "more than 2^63".to_owned(), |entries| entries.to_string())
}

impl Malformed {
    #[cold]
    pub(super) fn at(self, span: Span) -> WeightedError {
        WeightedError(Box::new((self, span)))
    }

    fn help(&self) -> &'static str {
        match self {
            Self::Truncated(_) => "check that the file was copied whole, and that its counts are right",
            Self::Trailing(_) => "correct the count, or remove the rest of the file",
            Self::Negative(_) | Self::EmptyDomain => "correct this number, or a wrong count before it",
            Self::NoSuchVariable { .. } | Self::NoSuchValue { .. } => {
                "variables and values are numbered from 0; a wrong count before this point has the same effect"
            }
            Self::TableLength { .. } => "give one entry for each combination of the values of its variables",
            Self::NoSuchShared(_) | Self::UnlikeShared(_) => {
                "a negative arity defines a shared function, and -N as a number of tuples repeats the Nth of those"
            }
            Self::Contradiction { .. } => "keep one of the two observations",
            Self::Samples(_) => "put each sample in a file of its own",
            Self::Keyword(_) => "list its tuples, or write the problem as a `.csp` model",
            Self::OutOfRange(_) => "keep integers below 2^63, and weights within 1e-100000 and 1e100000",
            Self::CostsTooLarge => {
                "use smaller units, and give forbidden tuples the upper bound as their cost"
            }
            Self::GraphTooLarge => "split the problem, or use fewer and smaller tables",
            Self::Expected { .. } | Self::Stopped => {
                "check this word and the counts before it; the format has no comments"
            }
        }
    }
}

/// Boxed, so that the result of reading a number stays small.
#[derive(Debug)]
pub(super) struct WeightedError(Box<(Malformed, Span)>);

pub(super) type WeightedResult<T> = Result<T, WeightedError>;

impl WeightedError {
    /// A stop has none.
    pub(super) fn diagnostic(self, kind: Kind) -> Option<Diag> {
        let (problem, span) = *self.0;
        let code = match (&problem, kind) {
            (Malformed::Stopped, _) => return None,
            (Malformed::GraphTooLarge, _) => Code("model-too-large"),
            (Malformed::Keyword(_) | Malformed::CostsTooLarge, _) => Code("unsupported-wcsp"),
            (_, Kind::Wcsp) => Code("invalid-wcsp"),
            (_, Kind::Uai) => Code("invalid-uai"),
        };
        Some(Diag::error(code, problem.to_string()).label(span, "").help(problem.help()))
    }
}

/// The counts cannot reveal a file that was cut inside its last number.
pub(super) fn open_end_warning(last_word: Span) -> Diag {
    let message = "the file has no line break at its end, so it may be cut short";
    Diag::warning(Code("unended-file"), message)
        .label(last_word, "")
        .help("if the file is whole, add a line break")
}
