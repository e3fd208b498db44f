//! A checked model: names resolved to slots, calls to their targets, and conversions written out.
//!
//! Every expression here is well typed, and is constant wherever the language needs a constant.

use std::sync::Arc;

use crate::base::diagnostic::Span;
pub(crate) use crate::lang::syntax::ast::{Align, Comparison, Layout, Operator};

/// Where a name's value is kept. Nothing is recursive, so each declared name, loop variable and
/// function argument has a slot of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(pub(crate) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    Int,
    Real,
    Str,
    /// A member of the enum that is declared in this slot.
    Member(Slot),
    Tuple(Vec<Type>),
    Set(Box<Type>),
    /// One index type for each dimension, with tuples spread into their parts. A list has one `Int`.
    Array {
        indexes: Vec<Type>,
        element: Box<Type>,
    },
    /// The element of an empty literal, or the type of something faulty. It fits anywhere.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// In NFC.
    pub(crate) text: String,
    pub(crate) span: Span,
    pub(crate) ty: Type,
}

/// A statement with an error is left out, and so its slots never get a value.
#[derive(Debug, Default)]
pub(crate) struct Program {
    /// Indexed by slot.
    pub(crate) names: Vec<Name>,
    pub(crate) functions: Vec<Function>,
    pub(crate) statements: Vec<Statement>,
}

impl Program {
    pub(crate) fn name(&self, slot: Slot) -> &Name {
        &self.names[slot.0 as usize]
    }
}

/// A `def`, checked for one combination of argument types.
#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) arguments: Vec<Slot>,
    pub(crate) body: Expr,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    /// From the keyword to the closing `;` or `}`.
    pub(crate) span: Span,
}

/// In each declaration `indexes` is `None` for a single value.
#[derive(Debug)]
pub(crate) enum StatementKind {
    /// The slot holds the set of all members. Data may add members if `open`.
    Enum {
        slot: Slot,
        members: Vec<String>,
        open: bool,
    },
    Param {
        slot: Slot,
        indexes: Option<Loops>,
        ty: ParamType,
        default: Option<ParamDefault>,
    },
    /// `var x, y: D` is two statements. `domain` is a set, or `None` for `bool`.
    Var {
        slot: Slot,
        indexes: Option<Loops>,
        domain: Option<Expr>,
    },
    /// With indexes, the pattern is one name.
    Let {
        pattern: Pattern,
        indexes: Option<Loops>,
        value: Expr,
    },
    Require {
        condition: Expr,
        message: Option<Expr>,
    },
    Constraint {
        name: Option<String>,
        condition: Expr,
    },
    Prefer {
        name: Option<String>,
        condition: Expr,
        price: Option<Expr>,
    },
    /// The weight is a bool, an integer or a real.
    Factor {
        name: Option<String>,
        weight: Expr,
    },
    Objective {
        maximize: bool,
        value: Expr,
    },
    /// `over` holds the slots of `var` statements, and is empty if there is no `over`.
    Solve {
        all: bool,
        over: Vec<Slot>,
    },
    Output {
        name: String,
        indexes: Option<Loops>,
        value: Expr,
    },
    For {
        loops: Loops,
        body: Vec<Statement>,
    },
    If {
        branches: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
}

#[derive(Debug)]
pub(crate) enum ParamType {
    Bool,
    Int,
    Real,
    Str,
    /// An element of a constant set, which may depend on the parameter's named indexes.
    Within(Expr),
    Tuple(Vec<ParamType>),
    Set(Box<ParamType>),
    List(Box<ParamType>),
}

#[derive(Debug)]
pub(crate) enum ParamDefault {
    /// Evaluated for each element, with the named indexes bound. A single value has this form.
    Each(Expr),
    /// All elements at once: lists nested as deep as the array has dimensions, or an array with as many.
    Whole(Expr),
}

/// `i in I, (a, b) in J where c`: a generator's tail, a `for` header, or a declaration's brackets.
#[derive(Debug)]
pub(crate) struct Loops {
    pub(crate) clauses: Vec<Clause>,
    /// A declaration's array is sparse: a set uses an earlier name or holds tuples, or there is a `where`.
    pub(crate) sparse: bool,
    pub(crate) span: Span,
}

/// `pattern in source`, with the `where` that follows it.
#[derive(Debug)]
pub(crate) struct Clause {
    /// `Pattern::Ignore` for an index set with no name.
    pub(crate) pattern: Pattern,
    /// A set or an array; in a declaration's brackets, always a set.
    pub(crate) source: Expr,
    /// Depends on variables only in a generator, whose items it then makes optional.
    pub(crate) filter: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Ignore,
    Bind(Slot),
    Tuple(Vec<Pattern>),
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Bool(bool),
    Int(i64),
    Real(f64),
    Str(Arc<str>),
    /// A string with insertions.
    Format(Vec<Piece>),
    Slot(Slot),
    /// A member by name. For an open enum, only the data can tell whether it exists.
    Member(Slot, String),
    /// Converts to the type, inside containers too: bool to int to real, string to member, array to set.
    /// Arithmetic, comparisons and indexing take any mix of bools and numbers without it.
    Convert(Box<Expr>, Type),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// The items are constant.
    Set(Vec<Expr>),
    /// Makes a list; `{ generator }` is this under `Convert`.
    Generator(Box<Expr>, Box<Loops>),
    /// `a..b`, or `a..<b` if not `inclusive`. The ends depend on variables only on the right of `in`.
    Range {
        from: Box<Expr>,
        to: Box<Expr>,
        inclusive: bool,
    },
    /// One index for each dimension, where a tuple stands for as many as it has parts.
    /// On a list of lists, `a[i, j]` is two of these.
    Index(Box<Expr>, Vec<Index>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Box<Expr>, Box<Expr>),
    Iff(Box<Expr>, Box<Expr>),
    /// `a < b <= c`. Operands are numbers, members or strings, or tuples of them; `==` and `!=` also take
    /// constant sets, and arrays.
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    /// The container is a set or an array, and may depend on variables.
    In {
        item: Box<Expr>,
        container: Box<Expr>,
        negated: bool,
    },
    /// A run of operators of one precedence, applied from the left. Kept flat, so a long sum is not deep.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    /// The exponent is a constant integer.
    Power(Box<Expr>, Box<Expr>),
    /// Both branches have one type.
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// An index into `Program::functions`.
    Call(usize, Vec<Expr>),
    /// The type is the result's: an empty `sum` of reals is a real.
    Builtin(Builtin, Vec<Expr>, Type),
}

#[derive(Debug)]
pub(crate) enum Index {
    /// One index, which may be variable.
    At(Expr),
    /// `_`
    All,
    /// A constant set.
    Slice(Expr),
}

#[derive(Debug)]
pub(crate) enum Piece {
    Text(String),
    Insert(Expr, Layout),
}

/// Arguments are as the language reference lists them. `xs` is a set or an array; `min(a, b, ...)` and
/// `max(a, b, ...)` arrive as one list. Arguments that are sets (`union`, the accepting states) are
/// converted to sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Sum,
    Product,
    Min,
    Max,
    Abs,
    Count,
    Forall,
    Exists,
    CountDistinct,
    Size,
    Indexes,
    Union,
    Intersection,
    Difference,
    Ord,
    Next,
    Prev,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Exp,
    Log,
    Join,
    Chars,
    Cycle,
    Penalty,
    AllDifferent,
    AllEqual,
    Increasing,
    LexLess,
    LexLessEq,
    Inverse,
    Circuit,
    Subcircuit,
    NoOverlap,
    NoOverlap2d,
    Cumulative,
    Regular,
}
