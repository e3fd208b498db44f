//! What can be wrong with a FlatZinc file.

use crate::base::diagnostic::{Code, Diag, Span, grouped};

#[derive(Debug, thiserror::Error)]
pub(super) enum FznFault {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("expected `{0}`")]
    ExpectedWord(String),
    #[error("this string is never closed")]
    UnclosedString,
    #[error("brackets are nested too deeply")]
    TooDeep,
    #[error("`{0}` is not declared")]
    UnknownName(String),
    #[error("`{0}` is given twice")]
    Repeated(String),
    #[error("`{0}` is an alias of itself")]
    CircularAlias(String),
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("`{name}` takes {expected} arguments, not {found}")]
    Arity { name: String, expected: usize, found: usize },
    #[error("argument {position} of `{name}` must be {expected}")]
    ArgumentType { name: String, position: usize, expected: &'static str },
    #[error("the value of `{0}` does not have its declared type")]
    DeclaredType(String),
    #[error("an array has {found} elements where {expected} are needed")]
    Length { expected: i128, found: usize },
    #[error("the index {0} is outside the array")]
    Index(i64),
    #[error("the last row of the table is incomplete")]
    RaggedTable,
    #[error("{0} is not a state of the automaton")]
    State(i64),
    #[error("cspc has no constraint `{0}`")]
    UnknownPredicate(String),
    #[error("cspc does not solve models with floats")]
    Floats,
    #[error("cspc does not read set variables")]
    SetVariables,
    #[error("a value here can lie beyond ±2^62")]
    TooLarge,
    #[error("the run was stopped")]
    Stopped,
}

impl FznFault {
    #[cold]
    pub(super) fn at(self, place: Span) -> FznError {
        FznError(Box::new((self, place)))
    }
}

/// Boxed, so that the result of each step of the parsers stays small.
#[derive(Debug)]
pub(super) struct FznError(Box<(FznFault, Span)>);

/// A fault has no place until the constraint that it belongs to gives it one.
pub(super) type Unplaced<T> = Result<T, FznFault>;

pub(super) type FznResult<T> = Result<T, FznError>;

impl FznError {
    /// A stop has none.
    pub(super) fn diagnostic(self) -> Option<Diag> {
        let (problem, place) = *self.0;
        let unsupported = Code("unsupported-flatzinc");
        let (code, help) = match problem {
            FznFault::Stopped => return None,
            FznFault::Floats => (unsupported, "scale the quantities to integers, or use a solver for floats"),
            FznFault::TooLarge => (unsupported, "give the variables tighter bounds, or use smaller units"),
            FznFault::UnknownPredicate(_) | FznFault::SetVariables => {
                (unsupported, "flatten the model with `minizinc -c --solver cspc`, which rewrites it")
            }
            _ => (Code("invalid-flatzinc"), "write the file again with `minizinc -c --solver cspc`"),
        };
        Some(Diag::error(code, problem.to_string()).label(place, "").help(help))
    }
}

/// For a search that ended without its proof. `first` is the place of one of the `count` open variables.
pub(super) fn unbounded_warning(first: Span, count: usize) -> Diag {
    let subject = match count {
        1 => "a variable has".to_owned(),
        count => format!("{} variables have", grouped(count as u64)),
    };
    let message = format!("{subject} no bounds, so solutions may lie beyond the values that were tried");
    let warning = Diag::warning(Code("unbounded-variable"), message).label(first, "");
    warning.help("declare each integer variable with a range, such as `var 0..1000`")
}
