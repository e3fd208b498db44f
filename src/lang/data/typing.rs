//! Gives one node of a document the type that the model declares.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::{Datum, NodeForm, shortened};
use super::error::ValueError;
use super::number::{self, NumberError};
use super::table::cell::{self, LooseMembers};
use super::{DataType, ERROR_LIMIT};
use crate::base::calendar::{Calendar, CalendarError, DateOrder, Moment};
use crate::base::diagnostic::{Diag, Reported, Span, nearest};
use crate::lang::check::ir::Parts;
use crate::lang::value::{Enumeration, Set, Shape, Sort, Val};

/// The part of a record that a key gives.
pub(super) fn part_named(names: &[String], key: &str) -> Option<usize> {
    let is_alike = |name: &String| cell::folded(name) == cell::folded(key);
    names.iter().position(|name| name == key).or_else(|| names.iter().position(is_alike))
}

/// What values are read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Parameter,
    /// An integer beyond the limit is read as a string of its digits, which no domain of integers holds.
    Solution,
    /// As `Solution`, but it may have gaps, and what the model has no place for is skipped.
    Hint,
    /// As `Hint`, but a value that is no member is read as a string.
    Plan,
}

impl Purpose {
    pub(super) fn may_have_gaps(self) -> bool {
        matches!(self, Self::Hint | Self::Plan)
    }
}

/// Reads the values of one parameter, and collects their errors.
pub(super) struct Typing<'a> {
    pub(super) name: &'a str,
    declaration: Span,
    /// The array element being read, if any.
    pub(super) element: Option<(&'a Shape, usize)>,
    /// The positions, from 1, of the list items being read inside that element.
    path: Vec<usize>,
    /// The node being read is an index, not a value.
    in_index: bool,
    /// Which index, and which parts of tuples, lead to the node. All dates with the same are one column.
    column: Vec<usize>,
    /// The order of day and month that each column has shown, or `None` if it has shown both.
    pub(super) orders: FxHashMap<Vec<usize>, Option<DateOrder>>,
    /// Whether a date with two readings waits for the rest of its column, and whether one has.
    pub(super) is_patient: bool,
    pub(super) has_waited: bool,
    loose: LooseMembers,
    /// A warning for each key of a record that nothing reads.
    unread: Vec<Diag>,
    pub(super) errors: Vec<Diag>,
    pub(super) purpose: Purpose,
    /// The first part of a hint that was skipped, and how many others were.
    pub(super) skipped: Option<(Diag, usize)>,
}

impl<'a> Typing<'a> {
    pub(super) fn new(name: &'a str, declaration: Span) -> Self {
        Self {
            name,
            declaration,
            element: None,
            path: Vec::new(),
            in_index: false,
            column: Vec::new(),
            orders: FxHashMap::default(),
            is_patient: true,
            has_waited: false,
            unread: Vec::new(),
            loose: LooseMembers::default(),
            errors: Vec::new(),
            purpose: Purpose::Parameter,
            skipped: None,
        }
    }

    /// Enough has been said about this parameter, so reading may stop.
    pub(super) fn is_saturated(&self) -> bool {
        self.errors.len() >= ERROR_LIMIT
    }

    /// Hands over the errors; what was read counts only if there are none.
    pub(super) fn finish<T>(self, read: T, diagnostics: &mut Vec<Diag>) -> Result<T, Reported> {
        let result = if self.errors.is_empty() { Ok(read) } else { Err(Reported) };
        // A label in a CSV file serves many elements, and a mistake in it is still one mistake.
        for error in self.errors.into_iter().chain(self.unread) {
            let is_same = |other: &Diag| other.code == error.code && other.span() == error.span();
            if !diagnostics.iter().any(is_same) {
                diagnostics.push(error);
            }
        }
        result
    }

    /// Reports an error in the value being read.
    pub(super) fn fail(&mut self, node: Datum<'_>, error: ValueError) -> Reported {
        let mut name = match self.element {
            Some((shape, position)) => shape.element_name(self.name, position),
            None => self.name.to_owned(),
        };
        name.extend(self.path.iter().map(|position| format!("[{position}]")));
        self.fail_in(&name, node, error)
    }

    /// Reports an error in a named part of the parameter.
    pub(super) fn fail_in(&mut self, part: &str, node: Datum<'_>, error: ValueError) -> Reported {
        if self.is_patient && self.has_waited {
            return Reported;
        }
        let is_skipped = self.purpose.may_have_gaps() && error.may_be_outdated();
        if let Some((_, others)) = self.skipped.as_mut().filter(|_| is_skipped) {
            *others += 1;
        } else if !self.is_saturated() {
            let subject = if self.in_index { format!("an index of `{part}`") } else { format!("`{part}`") };
            let fix = error.fix_in_solution().filter(|_| self.purpose != Purpose::Parameter);
            let mut diagnostic = error.diagnostic(&subject, node.place(), self.declaration);
            diagnostic.help = fix.or(diagnostic.help);
            if is_skipped {
                self.skipped = Some((diagnostic, 0));
            } else {
                self.errors.push(diagnostic);
            }
        }
        Reported
    }

    pub(super) fn index(
        &mut self,
        node: Datum<'_>,
        kind: &DataType,
        dimension: usize,
    ) -> Result<Val, Reported> {
        self.in_index = true;
        let index = self.in_column(usize::MAX - dimension, node, kind);
        self.in_index = false;
        index
    }

    fn in_column(&mut self, column: usize, node: Datum<'_>, kind: &DataType) -> Result<Val, Reported> {
        self.column.push(column);
        let value = self.value(node, kind);
        self.column.pop();
        value
    }

    fn moment(&mut self, node: Datum<'_>, calendar: Calendar) -> Result<Val, Reported> {
        match calendar
            .parse(node.text(), self.orders.get(&self.column).copied().flatten().filter(|_| !self.is_patient))
        {
            Ok((count, shown)) => {
                if let Some(shown) = shown.filter(|_| self.is_patient) {
                    self.orders
                        .entry(self.column.clone())
                        .or_insert(Some(shown))
                        .take_if(|order| *order != shown);
                }
                Ok(Val::Moment(Moment { calendar, count }))
            }
            Err(CalendarError::TwoReadings(_)) if self.is_patient => {
                self.has_waited = true;
                Err(Reported)
            }
            Err(cause) => {
                Err(self.fail(node, ValueError::NotAMoment { text: shortened(node.text()), calendar, cause }))
            }
        }
    }

    pub(super) fn value(&mut self, node: Datum<'_>, kind: &DataType) -> Result<Val, Reported> {
        match (kind, node.form()) {
            (_, NodeForm::Cell) if node.text() == cell::UNSAVED_FORMULA => {
                Err(self.fail(node, ValueError::UnsavedFormula))
            }
            (_, NodeForm::Cell) if cell::is_error_value(node.text()) => {
                Err(self.fail(node, ValueError::ErrorValue { text: shortened(node.text()) }))
            }
            (DataType::Bool, NodeForm::Blank) => Ok(Val::Bool(false)),
            (DataType::List(_), NodeForm::Blank) => Ok(Val::list(Vec::new())),
            (DataType::Set(_), NodeForm::Blank) => Ok(Set::from_values(Vec::new()).into()),
            (_, NodeForm::Blank) => Err(self.fail(node, ValueError::EmptyCell)),
            (DataType::Bool, NodeForm::Cell) => {
                cell::boolean(node.text()).map(Val::Bool).ok_or_else(|| self.wrong_type(node, kind))
            }
            (DataType::Int | DataType::Real, NodeForm::Cell) => {
                let plain = cell::plain_number(node.text(), node.decimals(), matches!(kind, DataType::Int))
                    .map_err(|doubt| {
                    self.fail(node, ValueError::Doubtful { text: shortened(node.text()), doubt })
                })?;
                self.number(node, kind, &plain)
            }
            (DataType::Bool, NodeForm::Bool | NodeForm::Word) => {
                node.text().parse().map(Val::Bool).map_err(|_| self.wrong_type(node, kind))
            }
            (DataType::Int | DataType::Real, NodeForm::Number | NodeForm::Word) => {
                self.number(node, kind, node.text())
            }
            (DataType::Str, NodeForm::Quoted | NodeForm::Word | NodeForm::Cell) => {
                Ok(Val::Str(node.text().into()))
            }
            (DataType::Real, NodeForm::Quotient) => {
                node.text().parse().map(Val::Exact).map_err(|_| self.wrong_type(node, kind))
            }
            (
                DataType::Calendar(calendar),
                NodeForm::Quoted | NodeForm::Word | NodeForm::Cell | NodeForm::Number,
            ) => self.moment(node, *calendar),
            (DataType::Tuple(parts @ Parts { names: Some(names), .. }), NodeForm::Object) => {
                self.record(node, names, parts)
            }
            (DataType::Within(set), _) => self.within(node, set),
            (DataType::Tuple(parts), NodeForm::List) => self.tuple(node, parts),
            (DataType::List(item), NodeForm::List) => self.items(node, item, true).map(Val::list),
            (DataType::Set(item), NodeForm::List | NodeForm::Set) => {
                Ok(Set::from_values(self.items(node, item, false)?).into())
            }
            (DataType::Set(item), NodeForm::Range | NodeForm::RangeBelow) => self.range(node, item, kind),
            _ => Err(self.wrong_type(node, kind)),
        }
    }

    fn wrong_type(&mut self, node: Datum<'_>, kind: &DataType) -> Reported {
        let example = kind.example();
        self.fail(node, ValueError::WrongType { expected: kind.describe(), found: node.describe(), example })
    }

    fn number(&mut self, node: Datum<'_>, kind: &DataType, text: &str) -> Result<Val, Reported> {
        let read = match kind {
            DataType::Int => number::integer(text).map(Val::Int),
            _ => number::real(text).map(|nearest| Val::written_real(text, nearest)),
        };
        let number = || shortened(node.text());
        read.or_else(|error| match error {
            NumberError::TooLarge if self.purpose != Purpose::Parameter && !self.in_index => {
                Ok(Val::Str(shortened(text).into()))
            }
            NumberError::TooLarge => Err(self.fail(node, ValueError::TooLarge { number: number() })),
            NumberError::Fraction => Err(self.fail(node, ValueError::Fraction { number: number() })),
            NumberError::NotANumber => Err(self.wrong_type(node, kind)),
        })
    }

    fn within(&mut self, node: Datum<'_>, set: &Arc<Set>) -> Result<Val, Reported> {
        let value = match (set.enumeration(), node.member_name()) {
            (Some(enumeration), Some(name)) => match self.member(node, name, enumeration)? {
                stranger @ Val::Str(_) => return Ok(stranger),
                member => member,
            },
            (Some(_), None) => return Err(self.wrong_type(node, &DataType::Within(set.clone()))),
            (None, _) if set.is_empty() => return Err(self.outside(node, shortened(node.text()), set)),
            (None, _) => self.value(node, &DataType::like_elements(set))?,
        };
        if set.contains(&value) {
            Ok(value)
        } else {
            Err(self.outside(node, shortened(&value.quoted()), set))
        }
    }

    fn outside(&mut self, node: Datum<'_>, value: String, set: &Set) -> Reported {
        let strings = if let Set::Items(items) = set { items.as_slice() } else { &[] };
        let strings =
            strings.iter().filter_map(|item| if let Val::Str(text) = item { Some(&**text) } else { None });
        let suggestion = nearest(node.text(), strings).map(shortened);
        self.fail(node, ValueError::Outside { value, set: set.describe(), suggestion })
    }

    fn member(&mut self, node: Datum<'_>, name: &str, of: &Arc<Enumeration>) -> Result<Val, Reported> {
        if let Some(member) = of.member(name) {
            return Ok(member);
        }
        let error = match if node.is_cell() { self.loose.matching(name, of) } else { &[] } {
            &[only] => return of.member(&of.members[only]).ok_or(Reported),
            &[first, second, ..] => {
                let members = [first, second].map(|position| shortened(&of.members[position]));
                ValueError::AmbiguousMember { name: shortened(name), members }
            }
            [] if self.purpose == Purpose::Plan && !self.in_index => return Ok(Val::Str(name.into())),
            [] => {
                let suggestion = nearest(name, of.members.iter().map(String::as_str)).map(shortened);
                ValueError::UnknownMember { name: shortened(name), of: of.clone(), suggestion }
            }
        };
        Err(self.fail(node, error))
    }

    /// Whether a node is several words that do not name one member together.
    fn is_several(&mut self, node: Datum<'_>, kind: &DataType) -> bool {
        let enumeration = if let DataType::Within(set) = kind { set.enumeration() } else { None };
        node.form() == NodeForm::Phrase
            && enumeration.is_none_or(|of| self.loose.matching(node.text(), of).is_empty())
    }

    fn tuple(&mut self, node: Datum<'_>, kinds: &[DataType]) -> Result<Val, Reported> {
        let found = node.items().count();
        if found != kinds.len() {
            return Err(self.fail(node, ValueError::TupleLength { expected: kinds.len(), found }));
        }
        self.parts(node.items(), kinds)
    }

    /// Goes on after a faulty part, which may only be waiting for its column.
    fn parts<'n>(
        &mut self,
        nodes: impl Iterator<Item = Datum<'n>>,
        kinds: &[DataType],
    ) -> Result<Val, Reported> {
        let parts: Vec<_> =
            nodes.zip(kinds).enumerate().map(|(at, (part, kind))| self.in_column(at, part, kind)).collect();
        parts.into_iter().collect::<Result<_, _>>().map(Val::Tuple)
    }

    fn record(&mut self, node: Datum<'_>, names: &[String], kinds: &[DataType]) -> Result<Val, Reported> {
        let mut given = vec![None; names.len()];
        for (key, value) in node.pairs() {
            if let Some(at) = part_named(names, key.text()) {
                if let Some(first) = given[at].replace(value) {
                    return Err(self.fail(key, ValueError::GivenTwice { first: first.place() }));
                }
                continue;
            }
            let warning =
                ValueError::UnreadPart { key: shortened(key.text()) }.describe(&format!("`{}`", self.name));
            if self.unread.len() < ERROR_LIMIT && self.unread.iter().all(|it| it.message != warning.message) {
                self.unread.push(warning.label(key.span(), ""));
            }
        }
        match given.iter().position(Option::is_none) {
            Some(at) => Err(self.fail(node, ValueError::MissingPart { part: names[at].clone() })),
            None => self.parts(given.into_iter().flatten(), kinds),
        }
    }

    /// Goes on after a faulty item, to report the others too. Messages name `numbered` items by position.
    fn items(&mut self, node: Datum<'_>, kind: &DataType, numbered: bool) -> Result<Vec<Val>, Reported> {
        let mut values = Vec::with_capacity(node.items().count());
        let mut outcome = Ok(());
        let depth = self.path.len();
        for (position, item) in node.items().enumerate() {
            self.path.extend(numbered.then_some(position + 1));
            let read = match self.is_several(item, kind) {
                true => {
                    item.words().try_for_each(|word| self.value(word, kind).map(|value| values.push(value)))
                }
                false => self.value(item, kind).map(|value| values.push(value)),
            };
            outcome = outcome.and(read);
            self.path.truncate(depth);
            if self.is_saturated() {
                return Err(Reported);
            }
        }
        outcome.map(|()| values)
    }

    fn range(&mut self, node: Datum<'_>, item: &DataType, kind: &DataType) -> Result<Val, Reported> {
        // The ends need not be allowed elements: `1..<4` and the empty `1..0` both fit `set of 1..3`.
        let end_kind =
            if let DataType::Within(set) = item { DataType::like_elements(set) } else { item.clone() };
        let left_out = i64::from(node.form() == NodeForm::RangeBelow);
        let range = match self.items(node, &end_kind, false)?.as_slice() {
            [first, last]
                if let (Some(of), Some(low), Some(high)) =
                    (Sort::of_coded(first), first.as_int(), last.as_int()) =>
            {
                Set::Range { of, low, high: high - left_out }
            }
            _ => return Err(self.wrong_type(node, kind)),
        };
        let range = range.into();
        match kind.misfit(&range) {
            Some((value, set)) => Err(self.outside(node, value.quoted(), &set)),
            None => Ok(range),
        }
    }
}
