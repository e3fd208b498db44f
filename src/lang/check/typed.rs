//! A checked expression, with its type and the ways in which it depends on variables.

use super::ir::{ExprKind, IfUndefined, IrExpr, Type};
use crate::base::diagnostic::Span;

pub(super) struct Typed {
    pub(super) expr: IrExpr,
    pub(super) ty: Type,
    pub(super) traits: Traits,
}

impl Typed {
    pub(super) fn new(kind: ExprKind, span: Span, ty: Type, traits: Traits) -> Self {
        let if_undefined = match ty {
            _ if !traits.varies() => IfUndefined::Error,
            Type::Bool => IfUndefined::False,
            _ => IfUndefined::Undefined,
        };
        Self { expr: IrExpr { kind, span, if_undefined }, ty, traits }
    }

    pub(super) fn constant(kind: ExprKind, span: Span, ty: Type) -> Self {
        Self::new(kind, span, ty, Traits::default())
    }

    pub(super) fn varies(&self) -> bool {
        self.traits.varies()
    }

    pub(super) fn boxed(self) -> Box<IrExpr> {
        Box::new(self.expr)
    }
}

pub(super) fn expressions(items: Vec<Typed>) -> Vec<IrExpr> {
    items.into_iter().map(|item| item.expr).collect()
}

/// The default is a constant's.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Traits {
    /// For an array, that of its elements.
    pub(super) dependence: Dependence,
    /// A list whose items take part only when a condition on variables holds.
    pub(super) optional: bool,
    /// An array that variables choose among several, so that its indexes are not known.
    pub(super) chosen: bool,
}

impl Traits {
    /// Those of a plain value that depends on variables throughout, or not at all.
    pub(super) fn varying(varies: bool) -> Self {
        Self {
            dependence: if varies { Dependence::Variable } else { Dependence::Constant },
            ..Self::default()
        }
    }

    /// Those of a single value that is computed from the operands.
    pub(super) fn computed<'a>(operands: impl IntoIterator<Item = &'a Typed>) -> Self {
        Self::varying(operands.into_iter().any(Typed::varies))
    }

    /// Those of something that may hold any of the items.
    pub(super) fn merged<'a>(items: impl IntoIterator<Item = &'a Typed>) -> Self {
        items.into_iter().fold(Self::default(), |merged, item| Self {
            dependence: merged.dependence.merge(&item.traits.dependence),
            optional: merged.optional || item.traits.optional,
            chosen: merged.chosen || item.traits.chosen,
        })
    }

    pub(super) fn varies(&self) -> bool {
        self.optional || self.chosen || self.dependence.varies()
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) enum Dependence {
    #[default]
    Constant,
    Variable,
    /// A tuple's, so that `length` is constant after `let (start, length) = (x, 3)`.
    Parts(Vec<Dependence>),
}

impl Dependence {
    pub(super) fn varies(&self) -> bool {
        match self {
            Self::Constant => false,
            Self::Variable => true,
            Self::Parts(parts) => parts.iter().any(Self::varies),
        }
    }

    pub(super) fn part(&self, position: usize) -> &Self {
        match self {
            Self::Parts(parts) => parts.get(position).unwrap_or(self),
            _ => self,
        }
    }

    fn merge(self, other: &Self) -> Self {
        match (self, other) {
            (Self::Constant, _) => other.clone(),
            (kept, Self::Constant) => kept,
            (Self::Parts(parts), Self::Parts(others)) => {
                Self::Parts(parts.into_iter().zip(others).map(|(part, other)| part.merge(other)).collect())
            }
            _ => Self::Variable,
        }
    }
}
