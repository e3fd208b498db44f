//! Checks what is said of sets and sequences that are variables, and the same functions on constants.

use super::builtin::Signature;
use super::error::Need;
use super::ir::{Builtin, CollectionForm, ExprKind, Index, Type};
use super::typed::{Traits, Typed};
use super::types::{element_of, fits, has_collection, is_number, list_of, unify};
use super::{Checked, Checker, all};
use crate::base::diagnostic::{Reported, Span};

/// The type of the elements of a set, an array or a collection.
pub(super) fn item_of(ty: &Type) -> Option<&Type> {
    if let Type::Collection(_, element) = ty { Some(element) } else { element_of(ty) }
}

impl Checker<'_> {
    /// A collection as a list of optional items. Anything else stays as it is.
    pub(super) fn as_items(&mut self, value: Typed) -> Checked<Typed> {
        let Type::Collection(_, element) = &value.ty else { return Ok(value) };
        let (ty, span) = (list_of((**element).clone()), value.expr.span);
        let kind = ExprKind::Convert(self.plain(value)?.boxed(), ty.clone());
        Ok(Typed::new(kind, span, ty, Traits { optional: true, ..Traits::varying(true) }))
    }

    /// Notes what an equation between values of this type asks of sequences.
    pub(super) fn note_equation(&mut self, ty: &Type) {
        self.program.sequence_uses.positions |=
            has_collection(ty) && !matches!(ty, Type::Collection(CollectionForm::Set, _));
    }

    /// Makes a value comparable with a collection's elements, which keep their type.
    pub(super) fn as_element(&mut self, item: Typed, collection: &Typed, element: &Type) -> Checked<Typed> {
        match fits(&item.ty, element) {
            true => self.convert(item, element),
            false if is_number(&item.ty) && is_number(element) => Ok(item),
            false => Err(self.incomparable((&item, &item.ty), (collection, element))),
        }
    }

    /// Two sets, lists or collections, whose order does not count.
    fn as_sets(&mut self, arguments: Vec<Typed>) -> Checked<Signature> {
        let types = all(arguments.iter().map(|it| match &it.ty {
            Type::Collection(CollectionForm::Legs, _) => {
                Err(self.mismatch(it, "a set or a sequence", "loop over the legs, as in `for (a, b) in $x`"))
            }
            ty => item_of(ty)
                .cloned()
                .ok_or_else(|| self.mismatch(it, "a set or a sequence", &self.set_help(it))),
        }))?;
        let Some(element) = unify(&types[0], &types[1]) else {
            return Err(self.incomparable((&arguments[0], &types[0]), (&arguments[1], &types[1])));
        };
        let ty = Type::Collection(CollectionForm::Set, element.clone().into());
        let converted = arguments.into_iter().map(|it| match it.ty {
            Type::Collection(..) => self.convert(it, &ty),
            _ => self.convert_elements(it, element.clone()),
        });
        Ok((all(converted)?, ty))
    }

    /// `union`, `intersection` or `difference`, of at least one collection.
    pub(super) fn set_operation(&mut self, arguments: Vec<Typed>) -> Checked<Signature> {
        let (arguments, ty) = self.as_sets(arguments)?;
        let sets = arguments.into_iter().map(|it| match it.ty {
            Type::Collection(..) => Ok(it),
            _ => self.constant_set(it, Need::Set),
        });
        Ok((all(sets)?, ty))
    }

    pub(super) fn subset(&mut self, arguments: Vec<Typed>) -> Checked<Signature> {
        Ok((self.as_sets(arguments)?.0, Type::Bool))
    }

    pub(super) fn expect_collections(&mut self, family: &Typed) -> Checked<()> {
        match element_of(&family.ty) {
            Some(Type::Collection(CollectionForm::Set | CollectionForm::Sequence, _) | Type::Unknown) => {
                Ok(())
            }
            Some(Type::Set(_) | Type::Array { .. }) if !family.varies() => Ok(()),
            _ => {
                let help = "pass several at once: an array of them, a list such as `[a, b]`, or a generator";
                Err(self.mismatch(family, "sets or sequences", help))
            }
        }
    }

    /// The element type of a sequence or a list.
    fn ordered_element(&mut self, sequence: &Typed) -> Checked<Type> {
        match &sequence.ty {
            Type::Collection(CollectionForm::Sequence, element) => Ok((**element).clone()),
            Type::Array { indexes, element } if indexes.len() == 1 && !has_collection(element) => {
                Ok((**element).clone())
            }
            Type::Unknown => Ok(Type::Unknown),
            _ => Err(self.not_a_sequence(sequence)),
        }
    }

    fn not_a_sequence(&mut self, value: &Typed) -> Reported {
        let help = match value.ty {
            Type::Collection(CollectionForm::Set, _) => {
                "a set has no order; declare it as `sequence of`, or take `min($x)` or `max($x)`"
            }
            Type::Collection(..) => "loop over the legs, as in `for (a, b) in $x`",
            Type::Set(_) => "a set has no order; write a list, as in `[v for v in $x]`",
            Type::Array { .. } => "pick one sequence or one row, as in `$x[i]`",
            _ => "pass a variable that is declared as `sequence of`, or a list such as `[a, b]`",
        };
        self.mismatch(value, "a sequence or a list", help)
    }

    /// `first`, `last`, `position` or `legs`.
    pub(super) fn sequence_function(
        &mut self,
        builtin: Builtin,
        mut arguments: Vec<Typed>,
    ) -> Checked<Signature> {
        let sequence = arguments.remove(0);
        let (mut element, is_variable) = (self.ordered_element(&sequence)?, has_collection(&sequence.ty));
        let sequence = if is_variable {
            sequence
        } else {
            element =
                arguments.iter().fold(element, |element, it| unify(&element, &it.ty).unwrap_or(element));
            self.convert_elements(sequence, element.clone())?
        };
        let others = all(arguments.into_iter().map(|it| match builtin {
            Builtin::Position => self.as_element(it, &sequence, &element),
            _ => self.convert(it, &element),
        }))?;
        let (uses, leg) = (
            &mut self.program.sequence_uses,
            Type::Tuple([element.clone(), element.clone()].into_iter().collect()),
        );
        let (is_used, ty) = match builtin {
            Builtin::Position => (&mut uses.positions, Type::Int),
            Builtin::Legs if is_variable => {
                (&mut uses.legs, Type::Collection(CollectionForm::Legs, leg.into()))
            }
            Builtin::Legs => (&mut uses.legs, list_of(leg)),
            _ => (&mut uses.ends, element),
        };
        *is_used |= is_variable;
        Ok(([sequence].into_iter().chain(others).collect(), ty))
    }

    /// `sequence[place]`. `None` stands for `_`.
    pub(super) fn place_in(&mut self, sequence: Typed, place: Option<Typed>, span: Span) -> Checked<Typed> {
        let sequence = self.plain(sequence)?;
        let element = self.ordered_element(&sequence)?;
        let Some(place) = place.filter(|it| item_of(&it.ty).is_none() || it.ty == Type::Unknown) else {
            let help = "a sequence takes one place at a time; loop over it, as in `for e in $x`";
            return Err(self.mismatch(&sequence, "an array to slice", help));
        };
        let place = Index::At(self.convert(place, &Type::Int)?.expr);
        self.program.sequence_uses.places = true;
        Ok(Typed::new(ExprKind::Index(sequence.boxed(), vec![place]), span, element, Traits::varying(true)))
    }
}
