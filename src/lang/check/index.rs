//! Checks indexes and slices.

use super::error::{CheckError, Need};
use super::ir::{ExprKind, Index, IrExpr, Type};
use super::typed::{Traits, Typed};
use super::types::{array_of, element_of, fits, is_ordered, set_of, spread};
use super::{Checked, Checker, all};
use crate::base::diagnostic::{Reported, Span};
use crate::lang::syntax::ast::AstExpr;

/// An index as written: `None` for `_`.
type Written = Option<Typed>;

/// The type of one index value: for a slice, that of its elements.
fn index_type(index: &Written) -> &Type {
    index.as_ref().map_or(&Type::Unknown, |index| element_of(&index.ty).unwrap_or(&index.ty))
}

/// How many dimensions an index covers.
fn width(index: &Written) -> usize {
    spread(index_type(index)).len()
}

fn is_slice(index: &Written) -> bool {
    index.as_ref().is_none_or(|index| matches!(index.ty, Type::Set(_) | Type::Array { .. }))
}

/// The type that has the same tuples as `written`, with the next dimensions as its parts.
fn shaped_like<'t>(written: &Type, dimensions: &mut impl Iterator<Item = &'t Type>) -> Type {
    match written {
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(|part| shaped_like(part, dimensions)).collect()),
        _ => dimensions.next().cloned().unwrap_or(Type::Unknown),
    }
}

impl Checker<'_> {
    pub(super) fn index(
        &mut self,
        array: &AstExpr,
        indexes: &[Option<AstExpr>],
        span: Span,
    ) -> Checked<Typed> {
        let array = self.value(array);
        let indexes =
            all(indexes.iter().map(|index| index.as_ref().map(|index| self.value(index)).transpose()));
        let (mut array, mut indexes) = (array?, indexes?);
        while !indexes.is_empty() {
            if matches!(array.ty, Type::Collection(..)) {
                array = self.place_in(array, indexes.remove(0), span)?;
                continue;
            }
            if array.ty == Type::Str {
                array = self.character(array, indexes.remove(0), span)?;
                continue;
            }
            let count = self.indexes_taken(&array, &indexes, span)?;
            let rest = indexes.split_off(count);
            array = self.apply_indexes(array, std::mem::replace(&mut indexes, rest), span)?;
        }
        Ok(array)
    }

    fn character(&mut self, text: Typed, place: Written, span: Span) -> Checked<Typed> {
        let Some(place) = place.filter(|it| fits(&it.ty, &Type::Int)) else {
            let help =
                Some("for several characters, slice their list, as in `join(chars(s)[2..4])`".to_owned());
            let (expected, found) = ("an integer".to_owned(), "something else".to_owned());
            return Err(self.fail_on(
                span,
                &text,
                CheckError::IndexType { array: self.subject(&text.expr), expected, found, help },
            ));
        };
        let place = self.convert(place, &Type::Int)?;
        let traits = Traits::computed([&text, &place]);
        Ok(Typed::new(ExprKind::Character(text.boxed(), place.boxed()), span, Type::Str, traits))
    }

    /// How many of the indexes belong to this array. Any others go to the list that is its element.
    fn indexes_taken(&mut self, array: &Typed, indexes: &[Written], span: Span) -> Checked<usize> {
        let (dimensions, element) = match &array.ty {
            Type::Array { indexes, element } => (indexes.len(), element),
            Type::Unknown => return Ok(indexes.len()),
            _ => return Err(self.not_an_array(array)),
        };
        let mut covered = 0;
        let last = indexes.iter().position(|index| {
            covered += width(index);
            covered >= dimensions
        });
        let nested =
            matches!(**element, Type::Array { .. } | Type::Collection(..) | Type::Str | Type::Unknown);
        match last.map(|last| last + 1).filter(|_| covered == dimensions) {
            Some(count) if count == indexes.len() || nested && !indexes[..count].iter().any(is_slice) => {
                Ok(count)
            }
            // An element of an empty literal may stand for a tuple of any length.
            None if indexes.iter().flatten().any(|index| index.ty == Type::Unknown)
                && self.findings.ambiguous.is_empty() =>
            {
                Ok(indexes.len())
            }
            _ => {
                let given = indexes.iter().map(width).sum();
                let error = CheckError::IndexCount { array: self.subject(&array.expr), dimensions, given };
                Err(self.fail_on(span, array, error))
            }
        }
    }

    fn not_an_array(&mut self, value: &Typed) -> Reported {
        let help = match value.ty {
            Type::Tuple(_) => "take the tuple apart, as in `let (a, b) = pair;` or `for (a, b) in pairs`",
            Type::Set(_) => {
                "a set has no positions; write its values as a list, with `[` and `]` in place of the braces, or as in `[v for v in s]`"
            }

            _ => "remove the brackets, or declare an array, as in `var x[1..n]: 1..9;`",
        };
        let (subject, found) = (self.subject(&value.expr), self.describe(&value.ty));
        self.fail_at(value, CheckError::NotAnArray { subject, found, help })
    }

    /// How a message refers to an expression.
    fn subject(&self, expr: &IrExpr) -> String {
        match &expr.kind {
            ExprKind::Slot(slot) => format!("`{}`", self.program.name(*slot).text),
            ExprKind::Index(array, _) => {
                format!("this element of {}", self.subject(array).trim_start_matches("this element of "))
            }
            _ => "this expression".to_owned(),
        }
    }

    fn apply_indexes(&mut self, array: Typed, indexes: Vec<Written>, span: Span) -> Checked<Typed> {
        let (dimensions, element) = match &array.ty {
            Type::Array { indexes, element } => (indexes.as_slice(), (**element).clone()),
            _ => (&[][..], Type::Unknown),
        };
        let variable_index = indexes.iter().flatten().any(Typed::varies);
        let (mut dimensions, mut kept) = (dimensions.iter(), Vec::new());
        let indexes = all(indexes.into_iter().map(|index| {
            let expected = shaped_like(index_type(&index), &mut dimensions);
            if is_slice(&index) {
                kept.extend(spread(&expected));
            }
            self.one_index(index, expected, &array)
        }))?;
        let mut traits =
            if variable_index || array.traits.chosen { Traits::varying(true) } else { array.traits.clone() };
        traits.chosen = variable_index && !is_ordered(&element)
            || array.traits.chosen && !(kept.is_empty() && is_ordered(&element));
        let ty = if kept.is_empty() { element } else { array_of(kept, element) };
        Ok(Typed::new(ExprKind::Index(array.boxed(), indexes), span, ty, traits))
    }

    fn one_index(&mut self, index: Written, expected: Type, array: &Typed) -> Checked<Index> {
        let (slice, found) = (is_slice(&index), index_type(&index).clone());
        let Some(index) = index else { return Ok(Index::All) };
        if !fits(&found, &expected) {
            let help = match (&found, &expected) {
                (Type::Int | Type::Real, Type::Calendar(calendar)) => {
                    Some(format!("write it in quotes, as in {}", calendar.example()))
                }
                (Type::Real, _) => Some("divide with `div` rather than `/`, or use `round`".to_owned()),
                _ => None,
            };
            let (expected, found) = (self.describe(&expected), self.describe(&found));
            let error = CheckError::IndexType { array: self.subject(&array.expr), expected, found, help };
            return Err(self.fail_on(index.expr.span, array, error));
        }
        if slice {
            let set = self.constant(index, Need::Slice)?;
            return Ok(Index::Slice(self.convert(set, &set_of(expected))?.expr));
        }
        Ok(Index::At(self.convert(index, &expected)?.expr))
    }
}
