//! The expressions that factors are made of.
//!
//! A value is an integer, a real or undefined. A *condition* is an integer expression that is always
//! 0 or 1 and never undefined. Unless its documentation says otherwise, an undefined operand makes a
//! condition false and any other expression undefined.

use std::sync::Arc;

use super::{Adjacency, IntSet, VarId};

/// Expressions form a DAG in which each operand has a lower id than its user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ExprId(pub(super) u32);

impl ExprId {
    /// The constant 0.
    pub(crate) const FALSE: Self = Self(0);
    /// The constant 1.
    pub(crate) const TRUE: Self = Self(1);
    pub(crate) const UNDEFINED: Self = Self(2);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Const(i64),
    Undefined,
    Var(VarId),
    /// The sum of `coefficient * operand`, plus a constant. An operand may repeat.
    Linear(Box<[(i64, ExprId)]>, i64),
    Arithmetic(Arithmetic, ExprId, ExprId),
    Abs(ExprId),
    /// The least of the items that take part; undefined if none does.
    Min(Box<[Optional<ExprId>]>),
    Max(Box<[Optional<ExprId>]>),
    CountDistinct(Box<[Optional<ExprId>]>),
    /// The operand if it lies in `low..=high`, and otherwise undefined.
    Within(ExprId, i64, i64),
    /// Condition, then, else. Only the chosen branch matters. The branches are both integer or both real.
    If(ExprId, ExprId, ExprId),
    /// The option at an index from 0, undefined outside. Only the chosen option matters.
    Element(ExprId, Arc<[ExprId]>),

    Compare(Relation, ExprId, ExprId),
    In(ExprId, Arc<IntSet>),
    /// Whether the operand has a value.
    Defined(ExprId),
    /// The operands of `Not`, `And` and `Or` are conditions.
    Not(ExprId),
    And(Box<[ExprId]>),
    Or(Box<[ExprId]>),
    Global(Box<Global>),

    /// Reals occur only below a weight factor. A result that is not finite is undefined.
    Real(Real),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Multiply,
    /// Rounds down. Undefined for a divisor of 0.
    Div,
    /// Takes the divisor's sign. Undefined for a divisor of 0.
    Mod,
    /// The exponent is a constant, 2 or more.
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

impl Relation {
    /// Two values fail this relation exactly when, swapped, they stand in the one given.
    pub(crate) fn negated_converse(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::LessOrEqual,
            Self::LessOrEqual => Self::Less,
        }
    }

    pub(crate) fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Real {
    Const(f64),
    FromInt(ExprId),
    Unary(RealUnary, ExprId),
    Binary(RealBinary, ExprId, ExprId),
    /// A condition on two reals.
    Compare(Relation, ExprId, ExprId),
    /// An integer from a real.
    Round(Rounding, ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RealUnary {
    Abs,
    Sqrt,
    Exp,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RealBinary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The exponent is a whole constant, 0 or more.
    Power,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    /// Halves go away from 0.
    Nearest,
    Down,
    Up,
}

/// An item that takes part only when its condition holds. Otherwise it may be undefined without harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Optional<T> {
    pub(crate) when: ExprId,
    pub(crate) item: T,
}

impl<T> Optional<T> {
    pub(crate) fn always(item: T) -> Self {
        Self { when: ExprId::TRUE, item }
    }
}

/// Occupies `start..start + length`, the end excluded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub(crate) start: ExprId,
    pub(crate) length: ExprId,
}

/// A condition on many operands. A negative length, demand or capacity makes it false.
#[derive(Clone, Debug)]
pub(crate) enum Global {
    AllDifferent(Vec<Optional<ExprId>>),
    /// The operands equal some row.
    Table(Vec<ExprId>, Arc<Table>),
    /// Dictionary order, in which a proper prefix is less.
    Lex {
        left: Vec<ExprId>,
        right: Vec<ExprId>,
        strict: bool,
    },
    /// Two lists of one length, of positions from 0: `f[i] == j` exactly when `g[j] == i`.
    Inverse(Vec<ExprId>, Vec<ExprId>),
    /// The successors, which are positions from 0, form one loop through every position.
    Circuit(Vec<ExprId>),
    /// As `Circuit`, for the positions that are not their own successor, if there are any.
    Subcircuit(Vec<ExprId>),
    /// An interval of length 0 meets nothing.
    NoOverlap(Vec<Optional<Interval>>),
    /// Each box is an interval on each axis; one with no area meets nothing.
    NoOverlap2d(Vec<Optional<[Interval; 2]>>),
    /// Each task is an interval and a demand.
    Cumulative {
        tasks: Vec<Optional<(Interval, ExprId)>>,
        capacity: ExprId,
    },
    /// Some path through the automaton reads the operands.
    Regular(Vec<ExprId>, Arc<Automaton>),
    /// The nodes whose conditions hold hang together through the edges between them, if there are any.
    Connected(Vec<ExprId>, Arc<Adjacency>),
}

/// Invariant: the rows are ascending and distinct, and `arity` is at least 1.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    arity: usize,
    cells: Vec<i64>,
}

impl Table {
    pub(crate) fn new(arity: usize, cells: &[i64]) -> Self {
        let mut rows: Vec<_> = cells.chunks_exact(arity).collect();
        rows.sort_unstable();
        rows.dedup();
        Self { arity, cells: rows.concat() }
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, i64> {
        self.cells.chunks_exact(self.arity)
    }

    pub(crate) fn contains(&self, row: &[i64]) -> bool {
        let (mut low, mut high) = (0, self.cells.len() / self.arity);
        while low < high {
            let middle = (low + high) / 2;
            match self.cells[middle * self.arity..][..self.arity].cmp(row) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return true,
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        false
    }
}

/// A finite automaton, not always deterministic, whose states are `0..accepting.len()`.
#[derive(Debug)]
pub(crate) struct Automaton {
    pub(crate) first: usize,
    pub(crate) accepting: Vec<bool>,
    /// `(state, value, next state)`
    pub(crate) moves: Vec<(usize, i64, usize)>,
}

impl Automaton {
    /// Whether some accepting path reads a word, where `may_be` tells if a letter can have a value.
    pub(crate) fn may_accept<T: Copy>(&self, word: &[T], may_be: impl Fn(T, i64) -> bool) -> bool {
        let mut reached = vec![false; self.accepting.len()];
        let mut next = reached.clone();
        reached[self.first] = true;
        for &letter in word {
            next.fill(false);
            for &(from, value, to) in &self.moves {
                next[to] |= reached[from] && may_be(letter, value);
            }
            std::mem::swap(&mut reached, &mut next);
        }
        reached.iter().zip(&self.accepting).any(|(&reached, &accepting)| reached && accepting)
    }
}

/// Lists the operands once, for a shared or a mutable reference. The caller adds the arms that differ.
macro_rules! visit_operands {
    ($expr:expr, $visit:expr, $($other_arms:tt)*) => {
        match $expr {
            Expr::Const(_) | Expr::Undefined | Expr::Var(_) | Expr::Real(Real::Const(_)) => {}
            Expr::Abs(a) | Expr::Within(a, ..) | Expr::In(a, _) | Expr::Defined(a) | Expr::Not(a) => $visit(a),
            Expr::Real(Real::FromInt(a) | Real::Unary(_, a) | Real::Round(_, a)) => $visit(a),
            Expr::Arithmetic(_, a, b)
            | Expr::Compare(_, a, b)
            | Expr::Real(Real::Binary(_, a, b) | Real::Compare(_, a, b)) => [a, b].into_iter().for_each($visit),
            Expr::If(a, b, c) => [a, b, c].into_iter().for_each($visit),
            Expr::Linear(terms, _) => terms.into_iter().map(|(_, operand)| operand).for_each($visit),
            Expr::Min(items) | Expr::Max(items) | Expr::CountDistinct(items) => {
                items.into_iter().flat_map(|Optional { when, item }| [when, item]).for_each($visit)
            }
            Expr::And(parts) | Expr::Or(parts) => parts.into_iter().for_each($visit),
            $($other_arms)*
        }
    };
}

/// The same for a global.
macro_rules! visit_global_operands {
    ($global:expr, $visit:expr) => {
        match $global {
            Global::AllDifferent(items) => {
                items.into_iter().flat_map(|Optional { when, item }| [when, item]).for_each($visit)
            }
            Global::Table(list, _) | Global::Regular(list, _) | Global::Connected(list, _) => {
                list.into_iter().for_each($visit)
            }
            Global::Circuit(next) | Global::Subcircuit(next) => next.into_iter().for_each($visit),
            Global::Lex { left, right, .. } | Global::Inverse(left, right) => {
                left.into_iter().chain(right).for_each($visit)
            }
            Global::NoOverlap(tasks) => {
                for Optional { when, item: Interval { start, length } } in tasks {
                    [when, start, length].into_iter().for_each(&mut $visit);
                }
            }
            Global::NoOverlap2d(boxes) => {
                for Optional { when, item } in boxes {
                    $visit(when);
                    item.into_iter()
                        .flat_map(|Interval { start, length }| [start, length])
                        .for_each(&mut $visit);
                }
            }
            Global::Cumulative { tasks, capacity } => {
                for Optional { when, item: (Interval { start, length }, demand) } in tasks {
                    [when, start, length, demand].into_iter().for_each(&mut $visit);
                }
                $visit(capacity)
            }
        }
    };
}

impl Expr {
    pub(crate) fn is_constant(&self) -> bool {
        matches!(self, Self::Const(_) | Self::Undefined | Self::Real(Real::Const(_)))
    }

    /// Calls `visit` with each direct operand, repeats included.
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        let mut read = |operand: &ExprId| visit(*operand);
        visit_operands!(self, read,
            Self::Element(index, options) => std::iter::once(index).chain(&**options).for_each(read),
            Self::Global(global) => global.for_each_operand(visit),
        )
    }

    /// The same expression on other operands.
    pub(crate) fn map_operands(mut self, mut new: impl FnMut(ExprId) -> ExprId) -> Self {
        let mut replace = |operand: &mut ExprId| *operand = new(*operand);
        visit_operands!(&mut self, replace,
            Self::Element(index, options) => std::iter::once(index).chain(Arc::make_mut(options)).for_each(replace),
            Self::Global(global) => visit_global_operands!(&mut **global, replace),
        );
        self
    }
}

impl Global {
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        let mut read = |operand: &ExprId| visit(*operand);
        visit_global_operands!(self, read)
    }
}
