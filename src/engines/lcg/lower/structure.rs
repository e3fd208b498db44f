//! What lowering has seen of a model that optimises, kept for its relaxations and neighbourhoods.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::sum::LinearSum;
use crate::engines::lcg::solver::{Trail, Var, View};

/// Sums are kept only if their coefficients and values are no larger, so that multiples of them fit in 128 bits.
pub(crate) const MODEST: i64 = 1 << 44;

/// `result == values[index]`
#[derive(Clone, Debug)]
pub(crate) struct ConstantLookup {
    pub(crate) result: View,
    pub(crate) index: View,
    pub(crate) values: Rc<[i64]>,
}

#[derive(Debug, Default)]
pub(crate) struct Structure {
    /// Sums that are 0 in every solution.
    pub(crate) equations: Vec<LinearSum>,
    /// By the unsigned variable of the result.
    pub(crate) lookups: FxHashMap<Var, ConstantLookup>,
    /// The successors of each.
    pub(crate) circuits: Vec<Vec<View>>,
    /// The unsigned variables that start tasks of a `cumulative`.
    pub(crate) loading_starts: Vec<Var>,
    pub(crate) has_tasks: bool,
}

impl LinearSum {
    pub(crate) fn is_modest(&self, trail: &Trail) -> bool {
        let is_small = |&(coefficient, var): &(i128, Var)| {
            coefficient.abs() <= MODEST.into() && trail.upper(var).max(-trail.lower(var)) <= MODEST
        };
        self.terms.iter().all(is_small) && self.constant.abs() <= i64::MAX.into()
    }
}

impl Structure {
    /// Frees what only relaxations read.
    pub(crate) fn drop_rows(&mut self) {
        self.equations = Vec::new();
        self.lookups.values_mut().for_each(|lookup| lookup.values = Rc::default());
    }

    pub(super) fn note_equation(&mut self, sum: &LinearSum, trail: &Trail) {
        self.equations.extend((sum.terms.len() > 1 && sum.is_modest(trail)).then(|| sum.clone()));
    }

    pub(super) fn note_element(&mut self, index: View, options: &[View], result: View, trail: &Trail) {
        if let Some(values) = options.iter().map(|&option| trail.fixed(option)).collect() {
            self.note_lookup(index, values, result);
        }
    }

    pub(super) fn note_lookup(&mut self, index: View, values: Rc<[i64]>, result: View) {
        self.lookups.insert(result.var.unsigned(), ConstantLookup { result, index, values });
    }
}

impl ConstantLookup {
    /// The value of the result's unsigned variable when a view of the index's variable has some value.
    pub(crate) fn inner_result(&self, view: View, value: i64) -> Option<i64> {
        let position = self.index.value_at(view.inner_value(value));
        Some(self.result.inner_value(*self.values.get(usize::try_from(position).ok()?)?))
    }
}
