//! The syntax tree: a model as it was written, with a span on every part.

use std::sync::Arc;

use crate::base::calendar::Calendar;
use crate::base::diagnostic::Span;
use crate::lang::value::Val;

/// Whatever the text, its statements and comments together cover all of it but white space.
#[derive(Debug, Default)]
pub(crate) struct SyntaxTree {
    pub(crate) statements: Vec<AstStatement>,
    /// In order, each with its marker, those inside statements and those in other languages' styles too.
    pub(crate) comments: Vec<Span>,
    /// What the spans point into.
    pub(crate) text: String,
}

impl SyntaxTree {
    /// The text with spaces in place of its comments, so that spans still hold.
    pub(crate) fn uncommented(&self) -> String {
        let mut code = self.text.clone();
        for &Span { start, end, .. } in &self.comments {
            code.replace_range(start as usize..end as usize, &" ".repeat((end - start) as usize));
        }
        code
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Ident {
    /// In NFC.
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct AstStatement {
    pub(crate) kind: AstStatementKind,
    /// From the keyword to the closing `;` or `}`.
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum AstStatementKind {
    /// Data may add members if `open`.
    Enum {
        name: Ident,
        members: Vec<Ident>,
        open: bool,
    },
    /// Several have no default.
    Param {
        declared: Vec<Declarator>,
        ty: AstParamType,
        default: Option<AstExpr>,
    },
    /// The domain is `None` for `bool`.
    Var {
        declared: Vec<Declarator>,
        /// If there is one, the domain is its base.
        collection: Option<crate::graph::CollectionKind>,
        domain: Option<AstExpr>,
    },
    /// With indexes, the pattern is one name.
    Let {
        pattern: AstPattern,
        indexes: Option<AstLoops>,
        value: AstExpr,
    },
    Def {
        name: Ident,
        arguments: Vec<Ident>,
        body: AstExpr,
    },
    Require {
        condition: AstExpr,
        message: Option<AstExpr>,
    },
    Constraint {
        label: Option<Ident>,
        condition: AstExpr,
    },
    Prefer {
        label: Option<Ident>,
        condition: AstExpr,
        price: Option<AstExpr>,
    },
    Factor {
        label: Option<Ident>,
        weight: AstExpr,
    },
    Objective {
        maximize: bool,
        value: AstExpr,
    },
    Solve {
        all: bool,
        over: Vec<Ident>,
    },
    Output {
        declared: Declarator,
        value: AstExpr,
    },
    Include {
        path: String,
    },
    For {
        loops: AstLoops,
        body: Vec<AstStatement>,
    },
    If {
        branches: Vec<(AstExpr, Vec<AstStatement>)>,
        otherwise: Vec<AstStatement>,
    },
    /// A lone `;`, which is allowed because people write one after a block.
    Empty,
    /// A statement with a syntax error, and the names that it may have meant to declare.
    Faulty {
        names: Vec<Ident>,
    },
    /// A block whose header has a syntax error, and the names that it may have meant to bind.
    FaultyBlock {
        names: Vec<Ident>,
        body: Vec<AstStatement>,
    },
}

/// `name` or `name[index sets]`.
#[derive(Debug)]
pub(crate) struct Declarator {
    pub(crate) name: Ident,
    pub(crate) indexes: Option<AstLoops>,
}

/// The type of a parameter's values. Each stage has its own form of the sets in it.
#[derive(Clone, Debug)]
pub(crate) enum ValueType<S> {
    Bool,
    Int,
    Real,
    Str,
    Calendar(Calendar),
    Within(S),
    Tuple(Parts<Self>),
    Set(Box<Self>),
    List(Box<Self>),
}

/// The parts of a tuple. Those of a *record* have names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Parts<T> {
    pub(crate) items: Vec<T>,
    pub(crate) names: Option<Arc<[String]>>,
}

impl<T> Parts<T> {
    /// Other parts under the same names.
    pub(crate) fn with<U>(&self, items: Vec<U>) -> Parts<U> {
        Parts { items, names: self.names.clone() }
    }
}

impl<T> std::ops::Deref for Parts<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> FromIterator<T> for Parts<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), names: None }
    }
}

impl<'a, T> IntoIterator for &'a Parts<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

pub(crate) type AstParamType = ValueType<AstExpr>;

/// `i in I, (a, b) in J where c`: a generator's tail, a `for` header, or a declaration's brackets.
#[derive(Debug)]
pub(crate) struct AstLoops {
    pub(crate) clauses: Vec<AstClause>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct AstClause {
    /// `AstPattern::Ignore` for an index set with no name.
    pub(crate) pattern: AstPattern,
    pub(crate) source: AstExpr,
    pub(crate) filter: Option<AstExpr>,
}

#[derive(Debug)]
pub(crate) enum AstPattern {
    Ignore,
    Bind(Ident),
    Tuple(Vec<AstPattern>, Span),
}

impl AstPattern {
    pub(crate) fn names(&self) -> Vec<&Ident> {
        match self {
            Self::Ignore => Vec::new(),
            Self::Bind(name) => vec![name],
            Self::Tuple(parts, _) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct AstExpr {
    pub(crate) kind: AstExprKind,
    /// Includes any parentheses around the expression.
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum AstExprKind {
    Bool(bool),
    /// From 0 to 2^62: a minus sign is `Negate`.
    Int(i64),
    /// Not negative.
    Real(Val),
    /// In NFC, with escapes resolved.
    Str(String),
    /// A string with insertions.
    Format(Vec<AstPiece>),
    Name(Ident),
    /// `Color.red`, or a part of a record.
    Member {
        owner: Ident,
        member: Ident,
    },
    /// Two parts or more.
    Tuple(Vec<AstExpr>),
    Record(Parts<AstExpr>),
    /// A part of a record that is more than a name.
    Part(Box<AstExpr>, Ident),
    List(Vec<AstExpr>),
    Set(Vec<AstExpr>),
    /// In `[ ]`, or bare as a call's only argument.
    ListGenerator(Box<AstExpr>, Box<AstLoops>),
    SetGenerator(Box<AstExpr>, Box<AstLoops>),
    /// `a..b`, or `a..<b` if not `inclusive`.
    Range {
        from: Box<AstExpr>,
        to: Box<AstExpr>,
        inclusive: bool,
    },
    /// A `Range`, and its step.
    Stepped(Box<AstExpr>, Box<AstExpr>),
    /// An index is `None` for `_`.
    Index(Box<AstExpr>, Vec<Option<AstExpr>>),
    Call(Ident, Vec<AstExpr>),
    Not(Box<AstExpr>),
    Negate(Box<AstExpr>),
    And(Vec<AstExpr>),
    Or(Vec<AstExpr>),
    Implies(Box<AstExpr>, Box<AstExpr>),
    Iff(Box<AstExpr>, Box<AstExpr>),
    /// `a < b <= c`
    Compare(Box<AstExpr>, Vec<(CompareOp, AstExpr)>),
    In {
        item: Box<AstExpr>,
        container: Box<AstExpr>,
        negated: bool,
    },
    /// A run of operators of one precedence, applied from the left. Kept flat, so a long sum is not deep.
    Chain(Box<AstExpr>, Vec<(ChainOp, AstExpr)>),
    Power(Box<AstExpr>, Box<AstExpr>),
    /// A condition and a value for the `if` and for each `else if`.
    If {
        branches: Vec<(AstExpr, AstExpr)>,
        otherwise: Box<AstExpr>,
    },
}

#[derive(Debug)]
pub(crate) enum Piece<E> {
    Text(String),
    Insert(E, FormatSpec),
}

pub(crate) type AstPiece = Piece<AstExpr>;

/// What follows `:` in `{expr:>4}` or `{expr:.2}`, as in Rust.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FormatSpec {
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
pub(crate) enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChainOp {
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
