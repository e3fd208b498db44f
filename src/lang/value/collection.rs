//! A set or a list whose elements variables decide.

use std::sync::Arc;

use super::{Set, Val};
use crate::graph::{Collection, ExprId, Optional};
use crate::lang::check::ir::CollectionForm;

#[derive(Clone, Debug)]
pub(crate) struct CollectionVal {
    pub(crate) form: CollectionForm,
    pub(crate) base: Arc<Set>,
    /// One for each element of the base: itself, or the leg that leaves it. A leg from outside comes after them all.
    pub(crate) items: Arc<[Val]>,
    /// By item: whether it is there. The graph knows this list.
    pub(crate) conditions: Arc<[ExprId]>,
    pub(crate) size: ExprId,
    /// The variables that give it its order, unless it is a set.
    pub(crate) sequence: Option<Arc<Collection>>,
}

impl CollectionVal {
    pub(crate) fn optional_items(&self) -> impl Iterator<Item = Optional<&Val>> {
        self.conditions.iter().zip(&*self.items).map(|(&when, item)| Optional { when, item })
    }

    /// The positions of the items that are there, in their order. `value` gives that of an expression.
    pub(crate) fn present(&self, value: impl Fn(ExprId) -> i64) -> Vec<usize> {
        let mut order: Vec<_> = (self.base.len() as usize..self.items.len()).collect();
        match &self.sequence {
            Some(sequence) => order.extend(sequence.read(&value).into_iter().map(|element| element - 1)),
            None => order.extend(0..self.base.len() as usize),
        }
        order.retain(|&at| value(self.conditions[at]) == 1);
        order
    }

    /// The set or the list of some constant items.
    pub(crate) fn holding(&self, items: Vec<Val>) -> Val {
        if self.form == CollectionForm::Set { Set::from_values(items).into() } else { Val::list(items) }
    }
}
