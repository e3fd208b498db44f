//! A checked model: names resolved to slots, calls to their targets, and conversions written out.
//!
//! Every expression here is well typed, and is constant wherever the language needs a constant.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::calendar::Calendar;
use crate::base::diagnostic::Span;
use crate::graph::CollectionKind;
pub(crate) use crate::lang::syntax::ast::{Align, ChainOp, CompareOp, FormatSpec, Parts, Piece, ValueType};
use crate::lang::tabulated::tabulated;
use crate::lang::value::Val;

/// Where a name's value is kept. Nothing is recursive, so each declared name, loop variable and
/// function argument has a slot of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotId(pub(crate) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    Int,
    Real,
    Str,
    /// A member of the enum that is declared in this slot.
    Member(SlotId),
    Calendar(Calendar),
    Tuple(Parts<Type>),
    Set(Box<Type>),
    /// One index type for each dimension, with tuples spread into their parts. A list has one `Int`.
    Array {
        indexes: Vec<Type>,
        element: Box<Type>,
    },
    /// Variables decide its elements. In an output it is a set or a list.
    Collection(CollectionForm, Box<Type>),
    /// The element of an empty literal, or the type of something faulty. It fits anywhere.
    Unknown,
}

impl Type {
    /// What a declaration calls it, unless it is an enum.
    pub(crate) fn keyword(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Real => "real",
            Self::Str => "string",
            Self::Calendar(calendar) => calendar.name(),
            Self::Set(_) => "set",
            _ => "list",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CollectionForm {
    Set,
    Sequence,
    /// The neighbouring pairs of a sequence.
    Legs,
}

/// What a model asks of its sequences anywhere.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SequenceUses {
    pub(crate) legs: bool,
    /// `position`, or an equation in which order counts.
    pub(crate) positions: bool,
    pub(crate) places: bool,
    pub(crate) ends: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    /// In NFC.
    pub(crate) text: String,
    pub(crate) span: Span,
    pub(crate) ty: Type,
}

/// A statement with an error is left out, and so its slots never get a value.
#[derive(Debug, Default)]
pub(crate) struct Program {
    /// Indexed by slot.
    pub(crate) names: Vec<Symbol>,
    pub(crate) functions: Vec<DefInstance>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) sequence_uses: SequenceUses,
    /// In the model's order.
    pub(crate) preference_labels: Vec<String>,
    /// The labels of the rules that this run leaves out.
    pub(crate) dropped: Vec<String>,
    /// The condition that `why` asks about.
    pub(crate) question: Option<IrExpr>,
    /// The constraints and the loops that are the same for any data.
    pub(crate) same_for_any_data: rustc_hash::FxHashSet<Span>,
}

impl Program {
    pub(crate) fn name(&self, slot: SlotId) -> &Symbol {
        &self.names[slot.0 as usize]
    }
}

/// A `def`, checked for one combination of argument types.
#[derive(Debug)]
pub(crate) struct DefInstance {
    pub(crate) arguments: Vec<SlotId>,
    pub(crate) body: IrExpr,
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
        slot: SlotId,
        members: Vec<String>,
        open: bool,
    },
    Param {
        slot: SlotId,
        indexes: Option<Loops>,
        ty: ParamType,
        default: Option<ParamDefault>,
    },
    /// `var x, y: D` is two statements. `domain` is a set, or `None` for `bool`. A collection's is its base.
    Var {
        slot: SlotId,
        indexes: Option<Loops>,
        collection: Option<CollectionKind>,
        domain: Option<IrExpr>,
    },
    /// With indexes, the pattern is one name.
    Let {
        pattern: Pattern,
        indexes: Option<Loops>,
        value: IrExpr,
    },
    Require {
        condition: IrExpr,
        message: Option<IrExpr>,
    },
    Constraint {
        name: Option<String>,
        condition: IrExpr,
    },
    Prefer {
        name: Option<String>,
        condition: IrExpr,
        price: Option<IrExpr>,
    },
    /// The weight is a bool, an integer or a real.
    Factor {
        name: Option<String>,
        weight: IrExpr,
    },
    Objective {
        maximize: bool,
        value: IrExpr,
    },
    /// `over` holds the slots of `var` statements, and is empty if there is no `over`.
    Solve {
        all: bool,
        over: Vec<SlotId>,
    },
    Output {
        name: String,
        indexes: Option<Loops>,
        value: IrExpr,
        /// Of the whole.
        ty: Type,
    },
    For {
        loops: Loops,
        body: Vec<Statement>,
    },
    If {
        branches: Vec<(IrExpr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
}

/// A `Within` holds a constant set, which may depend on the parameter's named indexes.
pub(crate) type ParamType = ValueType<IrExpr>;

#[derive(Debug)]
pub(crate) enum ParamDefault {
    /// Evaluated for each element, with the named indexes bound. A single value has this form.
    Each(IrExpr),
    /// All elements at once: lists nested as deep as the array has dimensions, or an array with as many.
    Whole(IrExpr),
}

/// `i in I, (a, b) in J where c`: a generator's tail, a `for` header, or a declaration's brackets.
#[derive(Debug)]
pub(crate) struct Loops {
    pub(crate) clauses: Vec<LoopClause>,
    /// A declaration's array is sparse: a set uses an earlier name or holds tuples, or there is a `where`.
    pub(crate) sparse: bool,
    pub(crate) span: Span,
}

impl Loops {
    /// For each dimension, the name of its index and that of its set. A set of tuples that no pattern takes apart
    /// gives only one.
    pub(crate) fn index_names<'p>(&self, program: &'p Program) -> Vec<(Option<&'p str>, Option<&'p str>)> {
        let text = |slot: Option<SlotId>| slot.map(|slot| program.name(slot).text.as_str());
        let of_clause = |clause: &LoopClause| {
            let slots = clause.pattern.places();
            let set = text(clause.source.slot()).filter(|_| slots.len() == 1);
            slots.into_iter().map(move |slot| (text(slot), set))
        };
        self.clauses.iter().flat_map(of_clause).collect()
    }
}

/// `pattern in source`, with the `where` that follows it.
#[derive(Debug)]
pub(crate) struct LoopClause {
    /// `Pattern::Ignore` for an index set with no name.
    pub(crate) pattern: Pattern,
    /// A set, an array or a collection; in a declaration's brackets, always a set.
    pub(crate) source: IrExpr,
    pub(crate) is_over_collection: bool,
    /// Depends on variables only in a generator, whose items it then makes optional, or in a block over a collection.
    pub(crate) filter: Option<IrExpr>,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Ignore,
    Bind(SlotId),
    Tuple(Vec<Pattern>),
}

impl Pattern {
    /// From left to right, with `None` for each `_`.
    pub(crate) fn places(&self) -> Vec<Option<SlotId>> {
        match self {
            Self::Ignore => vec![None],
            Self::Bind(slot) => vec![Some(*slot)],
            Self::Tuple(parts) => parts.iter().flat_map(Self::places).collect(),
        }
    }

    pub(crate) fn slots(&self) -> Vec<SlotId> {
        self.places().into_iter().flatten().collect()
    }
}

#[derive(Debug)]
pub(crate) struct IrExpr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
    pub(crate) if_undefined: IfUndefined,
}

impl IrExpr {
    /// The name that it is, if it is no more than that.
    pub(crate) fn slot(&self) -> Option<SlotId> {
        match &self.kind {
            ExprKind::Slot(slot) => Some(*slot),
            ExprKind::Convert(inner, _) => inner.slot(),
            _ => None,
        }
    }
}

/// What becomes of an expression that is undefined for one element of a collection. The names that a loop over a
/// collection binds count as variables, although each round is compiled with constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IfUndefined {
    /// It is a constant.
    Error,
    False,
    Undefined,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Bool(bool),
    Int(i64),
    /// A real, a date or a time.
    Constant(Val),
    Str(Arc<str>),
    /// A string with insertions.
    Format(Vec<FormatPiece>),
    Slot(SlotId),
    /// A member by name. For an open enum, only the data can tell whether it exists.
    Member(SlotId, String),
    /// Converts to the type, inside containers too: bool to int to real, string to member, array to set,
    /// and a string or a count to a date or a time.
    /// Arithmetic, comparisons and indexing take any mix of bools and numbers without it.
    Convert(Box<IrExpr>, Type),
    Tuple(Vec<IrExpr>),
    /// The part of a tuple at this position.
    Part(Box<IrExpr>, usize),
    List(Vec<IrExpr>),
    /// The items are constant.
    Set(Vec<IrExpr>),
    /// Makes a list; `{ generator }` is this under `Convert`.
    Generator(Box<IrExpr>, Box<Loops>),
    /// `a..b`, or `a..<b` if not `inclusive`. The ends depend on variables only on the right of `in`.
    Range {
        from: Box<IrExpr>,
        to: Box<IrExpr>,
        inclusive: bool,
    },
    /// A constant `Range`, and its step.
    Stepped(Box<IrExpr>, Box<IrExpr>),
    /// A string's character at a place from 1.
    Character(Box<IrExpr>, Box<IrExpr>),
    /// One index for each dimension, where a tuple stands for as many as it has parts.
    /// On a list of lists, `a[i, j]` is two of these.
    Index(Box<IrExpr>, Vec<Index>),
    Not(Box<IrExpr>),
    Negate(Box<IrExpr>),
    And(Vec<IrExpr>),
    Or(Vec<IrExpr>),
    Implies(Box<IrExpr>, Box<IrExpr>),
    Iff(Box<IrExpr>, Box<IrExpr>),
    /// `a < b <= c`. Operands are numbers, members or strings, or tuples of them; `==` and `!=` also take
    /// constant sets, and arrays.
    Compare(Box<IrExpr>, Vec<(CompareOp, IrExpr)>),
    /// The container is a set or an array, and may depend on variables.
    In {
        item: Box<IrExpr>,
        container: Box<IrExpr>,
        negated: bool,
    },
    /// A run of operators of one precedence, applied from the left. Kept flat, so a long sum is not deep.
    Chain(Box<IrExpr>, Vec<(ChainOp, IrExpr)>),
    /// The exponent is a constant integer.
    Power(Box<IrExpr>, Box<IrExpr>),
    /// Both branches have one type.
    If {
        condition: Box<IrExpr>,
        then: Box<IrExpr>,
        otherwise: Box<IrExpr>,
    },
    /// An index into `Program::functions`.
    Call(usize, Vec<IrExpr>),
    /// The type is the result's: an empty `sum` of reals is a real.
    Builtin(Builtin, Vec<IrExpr>, Type),
}

#[derive(Debug)]
pub(crate) enum Index {
    /// One index, which may be variable.
    At(IrExpr),
    /// `_`
    All,
    /// A constant set.
    Slice(IrExpr),
}

pub(crate) type FormatPiece = Piece<IrExpr>;

tabulated! {
    /// Each row says how the function is called, how many arguments it takes, and what it means.
    ///
    /// Arguments are as the language reference lists them. `xs` is a set or an array; `min(a, b, ...)` and
    /// `max(a, b, ...)` arrive as one list. Arguments that are sets (`union`, the accepting states) are
    /// converted to sets.
    pub(crate) enum Builtin: (&'static str, RangeInclusive<usize>, &'static str) {
        Sum => ("sum(xs)", 1..=1,
            "The total of the items, or 0 if there are none."),
        Product => ("product(xs)", 1..=1,
            "The product of the items, or 1 if there are none."),
        Min => ("min(xs)", 1..=usize::MAX,
            "The least of the items, or of several arguments."),
        Max => ("max(xs)", 1..=usize::MAX,
            "The greatest of the items, or of several arguments."),
        Abs => ("abs(x)", 1..=1,
            "The number without its sign."),
        Count => ("count(conditions)", 1..=1,
            "How many of the conditions hold."),
        Forall => ("forall(conditions)", 1..=1,
            "Whether all the conditions hold."),
        Exists => ("exists(conditions)", 1..=1,
            "Whether at least one of the conditions holds."),
        CountDistinct => ("count_distinct(xs)", 1..=1,
            "How many different values the items have."),
        Size => ("size(xs)", 1..=1,
            "The number of elements, or of a string's characters."),
        Indexes => ("indexes(array)", 1..=1,
            "The set of an array's indexes."),
        Union => ("union(a, b)", 2..=2,
            "The elements that are in either set."),
        Intersection => ("intersection(a, b)", 2..=2,
            "The elements that are in both sets."),
        Difference => ("difference(a, b)", 2..=2,
            "The elements of the first set that are not in the second."),
        Ord => ("ord(member)", 1..=1,
            "A member's position in its enum, from 1."),
        Next => ("next(member)", 1..=1,
            "The member that comes after this one."),
        Prev => ("prev(member)", 1..=1,
            "The member that comes before this one."),
        Round => ("round(r)` or `round(r, digits)", 1..=2,
            "The nearest integer, or the nearest real with so many digits."),
        Floor => ("floor(r)", 1..=1,
            "The greatest integer that is not above the number."),
        Ceil => ("ceil(r)", 1..=1,
            "The least integer that is not below the number."),
        Sqrt => ("sqrt(r)", 1..=1,
            "The square root."),
        Exp => ("exp(r)", 1..=1,
            "The number e to this power."),
        Log => ("log(r)", 1..=1,
            "The natural logarithm."),
        Join => ("join(xs, separator)", 1..=2,
            "The items as one string, with the separator between them."),
        Chars => ("chars(s)", 1..=1,
            "The characters of a string, as a list."),
        Cycle => ("cycle(successor, first)", 2..=2,
            "The indexes in the order in which the successors visit them."),
        Penalty => ("penalty()` or `penalty(label)", 0..=1,
            "The total price of the broken preferences, or of those with this label."),
        AllDifferent => ("all_different(xs)", 1..=1,
            "No two items are equal."),
        AllEqual => ("all_equal(xs)", 1..=1,
            "All the items are equal."),
        Increasing => ("increasing(xs)", 1..=1,
            "No item is less than the one before it."),
        LexLess => ("lex_less(xs, ys)", 2..=2,
            "The first list comes before the second in dictionary order."),
        LexLessEq => ("lex_less_eq(xs, ys)", 2..=2,
            "The first list equals the second, or comes before it in dictionary order."),
        Inverse => ("inverse(f, g)", 2..=2,
            "`f[i] == j` exactly when `g[j] == i`."),
        Circuit => ("circuit(successor)", 1..=1,
            "The successors form one loop through every index."),
        Subcircuit => ("subcircuit(successor)", 1..=1,
            "The indexes that are not their own successor form one loop."),
        NoOverlap => ("no_overlap(tasks)", 1..=1,
            "No two `(start, length)` tasks run at the same time."),
        NoOverlap2d => ("no_overlap_2d(boxes)", 1..=1,
            "No two `(x, y, width, height)` boxes overlap."),
        Cumulative => ("cumulative(tasks, capacity)", 2..=2,
            "The `(start, length, demand)` tasks never need more than the capacity at once."),
        Regular => ("regular(xs, moves, first, accepting)", 4..=4,
            "An automaton with these `(state, value, next_state)` moves accepts the items."),
        // A `def` may hide those from here on, as models may have had their names first.
        Subset => ("subset(a, b)", 2..=2,
            "Every element of the first is in the second."),
        Disjoint => ("disjoint(collections)", 1..=1,
            "No element is in two of the collections."),
        Partition => ("partition(collections)", 1..=1,
            "Each element of the base is in exactly one of the collections."),
        First => ("first(sequence)", 1..=1,
            "The first element."),
        Last => ("last(sequence)", 1..=1,
            "The last element."),
        Position => ("position(sequence, element)", 2..=2,
            "The place of the element, from 1."),
        Legs => ("legs(sequence)` or `legs(sequence, from, to)", 1..=3,
            "The pairs of neighbours, perhaps with a start and an end added."),
        Int => ("int(text)", 1..=1,
            "The integer that a constant string spells."),
        Split => ("split(text, separator)", 2..=2,
            "The parts of a constant string between its separators."),
        Reverse => ("reverse(xs)", 1..=1,
            "The items as a list, in the opposite order."),
        Sort => ("sort(xs)", 1..=1,
            "The items as a list, in ascending order."),
        Argmin => ("argmin(array)", 1..=1,
            "The first index that has the least value."),
        Argmax => ("argmax(array)", 1..=1,
            "The first index that has the greatest value."),
        Decreasing => ("decreasing(xs)", 1..=1,
            "No item is greater than the one before it."),
        Connected => ("connected(chosen, edges)", 2..=2,
            "The indexes where `chosen` is true hang together through the edges between them."),
        Date => ("date(text)` or `date(datetime)", 1..=1,
            "The date that a text spells, or that of a datetime."),
        Time => ("time(text)` or `time(datetime)", 1..=1,
            "The time that a text spells, or that of a datetime."),
        DateTime => ("datetime(text)` or `datetime(date, time)", 1..=2,
            "The datetime that a text spells, or that a date and a time make."),
        Weekday => ("weekday(date)", 1..=1,
            "The day of the week, from 1 for Monday."),
        Year => ("year(date)", 1..=1,
            "The year of a date."),
        Month => ("month(date)", 1..=1,
            "The month of a date, from 1."),
        Day => ("day(date)", 1..=1,
            "The day of the month."),
        Week => ("week(date)", 1..=1,
            "The ISO number of the week."),
    }
}

impl Builtin {
    pub(crate) fn may_be_hidden(self) -> bool {
        self as usize >= Self::Subset as usize
    }

    pub(crate) fn is_of_calendar(self) -> bool {
        (Self::Date as usize..=Self::Week as usize).contains(&(self as usize))
    }

    /// Whether it reduces many items to one value.
    pub(crate) fn is_aggregate(self) -> bool {
        use Builtin::*;
        matches!(self, Sum | Product | Min | Max | Count | Forall | Exists | CountDistinct)
    }
}
