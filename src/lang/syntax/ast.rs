//! The syntax tree: a model as it was written, with a span on every part.

use crate::base::diagnostic::Span;

#[derive(Debug, Default)]
pub(crate) struct Model {
    pub(crate) statements: Vec<Statement>,
    /// What the spans point into, for messages that rewrite it.
    pub(crate) text: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// In NFC.
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    /// From the keyword to the closing `;` or `}`.
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    /// Data may add members if `open`.
    Enum {
        name: Name,
        members: Vec<Name>,
        open: bool,
    },
    Param {
        declared: Declared,
        ty: ParamType,
        default: Option<Expr>,
    },
    /// The domain is `None` for `bool`.
    Var {
        declared: Vec<Declared>,
        domain: Option<Expr>,
    },
    /// With indexes, the pattern is one name.
    Let {
        pattern: Pattern,
        indexes: Option<Loops>,
        value: Expr,
    },
    Def {
        name: Name,
        arguments: Vec<Name>,
        body: Expr,
    },
    Require {
        condition: Expr,
        message: Option<Expr>,
    },
    Constraint {
        label: Option<Name>,
        condition: Expr,
    },
    Prefer {
        label: Option<Name>,
        condition: Expr,
        price: Option<Expr>,
    },
    Factor {
        label: Option<Name>,
        weight: Expr,
    },
    Objective {
        maximize: bool,
        value: Expr,
    },
    Solve {
        all: bool,
        over: Vec<Name>,
    },
    Output {
        declared: Declared,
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
    /// A statement with a syntax error, and the names that it may have meant to declare.
    Faulty {
        names: Vec<Name>,
    },
    /// A block whose header has a syntax error, and the names that it may have meant to bind.
    FaultyBlock {
        names: Vec<Name>,
        body: Vec<Statement>,
    },
}

/// `name` or `name[index sets]`.
#[derive(Debug)]
pub(crate) struct Declared {
    pub(crate) name: Name,
    pub(crate) indexes: Option<Loops>,
}

#[derive(Debug)]
pub(crate) enum ParamType {
    Bool,
    Int,
    Real,
    Str,
    Within(Expr),
    Tuple(Vec<ParamType>),
    Set(Box<ParamType>),
    List(Box<ParamType>),
}

/// `i in I, (a, b) in J where c`: a generator's tail, a `for` header, or a declaration's brackets.
#[derive(Debug)]
pub(crate) struct Loops {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Clause {
    /// `Pattern::Ignore` for an index set with no name.
    pub(crate) pattern: Pattern,
    pub(crate) source: Expr,
    pub(crate) filter: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Ignore,
    Bind(Name),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    /// Includes any parentheses around the expression.
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Bool(bool),
    /// From 0 to 2^62: a minus sign is `Negate`.
    Int(i64),
    /// Finite, and not negative.
    Real(f64),
    /// In NFC, with escapes resolved.
    Str(String),
    /// A string with insertions.
    Format(Vec<Piece>),
    Name(Name),
    /// `Color.red`
    Member {
        owner: Name,
        member: Name,
    },
    /// Two parts or more.
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    /// In `[ ]`, or bare as a call's only argument.
    ListGenerator(Box<Expr>, Box<Loops>),
    SetGenerator(Box<Expr>, Box<Loops>),
    /// `a..b`, or `a..<b` if not `inclusive`.
    Range {
        from: Box<Expr>,
        to: Box<Expr>,
        inclusive: bool,
    },
    /// An index is `None` for `_`.
    Index(Box<Expr>, Vec<Option<Expr>>),
    Call(Name, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Box<Expr>, Box<Expr>),
    Iff(Box<Expr>, Box<Expr>),
    /// `a < b <= c`
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    In {
        item: Box<Expr>,
        container: Box<Expr>,
        negated: bool,
    },
    /// A run of operators of one precedence, applied from the left. Kept flat, so a long sum is not deep.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Power(Box<Expr>, Box<Expr>),
    /// A condition and a value for the `if` and for each `else if`.
    If {
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
}

#[derive(Debug)]
pub(crate) enum Piece {
    Text(String),
    Insert(Expr, Layout),
}

/// What follows `:` in `{expr:>4}` or `{expr:.2}`, as in Rust.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) fill: Option<char>,
    pub(crate) align: Option<Align>,
    pub(crate) plus_sign: bool,
    pub(crate) zero_pad: bool,
    pub(crate) width: u16,
    pub(crate) precision: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    /// `++`, on two constant strings or two arrays.
    Concatenate,
    Multiply,
    /// `/`, which gives a real.
    Divide,
    Div,
    Mod,
}
