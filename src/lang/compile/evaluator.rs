//! The evaluator's state, and its account of work and memory.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{Eval, EvalError, Halt};
use super::index_cache::{OptionLists, SparseOrders};
use super::inexact::InexactReals;
use super::limits::{SizeLimit, Usage};
use crate::base::Control;
use crate::base::diagnostic::Span;
use crate::graph::{ExprId, Graph, Table};
use crate::lang::check::ir::{Program, SlotId};
use crate::lang::value::{Set, Symbolic, Val};

pub(super) struct ModelEvaluator<'a> {
    pub(super) program: &'a Program,
    pub(super) control: &'a Control,
    pub(super) graph: Graph,
    pub(super) slots: Vec<Option<Val>>,
    /// The total of all preferences, and then that of each label. They are known once every preference is.
    pub(super) penalties: Vec<Val>,
    /// There reals are doubles, so that the engines can take a weight apart.
    pub(super) in_factor: bool,
    pub(super) inexact: InexactReals,
    /// The comparisons whose integers are not the numbers that the model writes.
    pub(super) in_other_units: FxHashSet<ExprId>,
    /// In an output every value is a constant, and an undefined one is no error.
    pub(super) in_output: bool,
    /// How many loops over collections are running.
    pub(super) collection_loops: usize,
    /// From the size of a sequence to the number of its first element.
    pub(super) sequence_sizes: FxHashMap<ExprId, ExprId>,
    /// In an output, by the address of a collection's value, which the entry keeps alive: its base.
    pub(super) bases: FxHashMap<usize, (Val, Arc<Set>)>,
    /// By the address of its parts, which the entry keeps alive: a variable of tuples, and its domain.
    pub(super) tuple_variables: FxHashMap<usize, (Val, ExprId, Arc<Vec<Val>>)>,
    pub(super) usage: Usage,
    /// By the address of the set or list of rows, which the entry keeps alive.
    pub(super) tables: FxHashMap<usize, (Val, Arc<Table>)>,
    pub(super) sparse_orders: SparseOrders,
    /// Outside factors, and in them.
    pub(super) option_lists: [OptionLists; 2],
}

impl<'a> ModelEvaluator<'a> {
    pub(super) fn new(program: &'a Program, control: &'a Control, slots: Vec<Option<Val>>) -> Self {
        Self {
            program,
            control,
            graph: Graph::default(),
            slots,
            penalties: Vec::new(),
            in_factor: false,
            inexact: InexactReals::default(),
            in_other_units: FxHashSet::default(),
            in_output: false,
            collection_loops: 0,
            sequence_sizes: FxHashMap::default(),
            bases: FxHashMap::default(),
            tuple_variables: FxHashMap::default(),
            usage: Usage::default(),
            tables: FxHashMap::default(),
            sparse_orders: SparseOrders::default(),
            option_lists: Default::default(),
        }
    }

    pub(super) fn read(&self, slot: SlotId) -> Eval<&Val> {
        self.slots[slot.0 as usize].as_ref().ok_or(Halt::Unavailable)
    }

    pub(super) fn write(&mut self, slot: SlotId, value: Val) {
        self.slots[slot.0 as usize] = Some(value);
    }

    /// Refuses an expression that takes the graph past a limit.
    pub(super) fn check_size(&self, id: ExprId, span: Span) -> Eval<()> {
        let exprs = &self.graph.exprs;
        if exprs.range(id).exceeds_limit() {
            return Err(EvalError::RangeOverflow.at(span));
        }
        SizeLimit::Depth.check(exprs.depth(id).into(), span)?;
        SizeLimit::GraphSize.check(exprs.size(), span)
    }

    /// In an output, replaces an undefined outcome.
    pub(super) fn absorbing<T>(&self, outcome: Eval<T>, instead: T) -> Eval<T> {
        match outcome {
            Err(halt) if self.in_output && halt.is_undefined() => Ok(instead),
            other => other,
        }
    }

    pub(super) fn bindings(&self, slots: &[SlotId]) -> Vec<(SlotId, Val)> {
        slots.iter().filter_map(|&slot| Some((slot, self.read(slot).ok()?.clone()))).collect()
    }

    /// Accounts for work before it is done. Every long loop comes through here, so it also heeds a stop.
    pub(super) fn spend(&mut self, steps: u64, span: Span) -> Eval<()> {
        if self.control.is_cancelled() {
            self.usage.grace = self.usage.grace.checked_sub(1).ok_or(Halt::Stopped)?;
        }
        self.usage.steps = self.usage.steps.saturating_add(steps);
        SizeLimit::Steps.check(self.usage.steps, span)
    }

    /// Accounts for elements before they are stored.
    pub(super) fn hold(&mut self, elements: u64, span: Span) -> Eval<()> {
        self.usage.elements = self.usage.elements.saturating_add(elements);
        SizeLimit::Elements.check(self.usage.elements, span)
    }

    /// Lists share their parts, so a few of them can stand for more elements than could ever be compared or
    /// shown. Refuses the items of a new container if they do.
    pub(super) fn check_nested(&mut self, items: &[Val], span: Span) -> Eval<()> {
        let mut nested = 0;
        count_nested(items, &mut nested, span)?;
        self.spend(nested, span)
    }

    pub(super) fn hold_text(&mut self, bytes: usize, span: Span) -> Eval<()> {
        self.make(bytes as u64 / 16 + 1, span)
    }

    /// Accounts for elements that are both computed and stored.
    pub(super) fn make(&mut self, elements: u64, span: Span) -> Eval<()> {
        self.hold(elements, span)?;
        self.spend(elements, span)
    }
}

fn count_nested(items: &[Val], count: &mut u64, span: Span) -> Eval<()> {
    for item in items {
        let parts: &[Val] = match item {
            Val::Tuple(parts) => parts,
            Val::Array(array) => &array.items,
            Val::Set(set) if let Set::Items(members) = &**set => members,
            Val::Symbolic(Symbolic::Choice(_, options)) => options,
            Val::Symbolic(Symbolic::Optional(_, item)) => std::slice::from_ref(item),
            _ => continue,
        };
        *count += parts.len() as u64;
        SizeLimit::Elements.check(*count, span)?;
        count_nested(parts, count, span)?;
    }
    Ok(())
}

#[inline]
pub(super) fn defined(value: Val, span: Span) -> Eval<Val> {
    if matches!(value, Val::Undefined) { Err(EvalError::Undefined.at(span)) } else { Ok(value) }
}
