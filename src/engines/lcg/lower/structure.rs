//! What lowering has seen of a model that optimises, kept for its relaxations and neighbourhoods.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::sum::LinearSum;
use crate::engines::lcg::solver::{Trail, Var, View};

/// Rows are kept only if their coefficients and values are no larger, so that multiples of them fit in 128 bits.
pub(crate) const MODEST: i64 = 1 << 44;

/// `sum <= 0`, or `sum == 0`, in every solution.
#[derive(Clone, Debug)]
pub(crate) struct LinearRow {
    pub(crate) sum: LinearSum,
    pub(crate) is_equation: bool,
}

/// `result == values[index]`
#[derive(Clone, Debug)]
pub(crate) struct ConstantLookup {
    pub(crate) result: View,
    pub(crate) index: View,
    pub(crate) values: Rc<[i64]>,
}

#[derive(Debug, Default)]
pub(crate) struct Structure {
    pub(crate) rows: Vec<LinearRow>,
    /// Those on the model's own Booleans.
    pub(crate) clauses: Vec<LinearRow>,
    /// By the unsigned variable of the result.
    pub(crate) lookups: FxHashMap<Var, ConstantLookup>,
    /// The successors of each.
    pub(crate) circuits: Vec<Vec<View>>,
    /// Each has different values.
    pub(crate) groups: Vec<Vec<View>>,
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
        (self.rows, self.clauses, self.groups) = Default::default();
        self.lookups.values_mut().for_each(|lookup| lookup.values = Rc::default());
    }

    pub(super) fn note_row(&mut self, sum: &LinearSum, is_equation: bool, trail: &Trail) {
        let is_wanted = match sum.terms.len() {
            0 | 1 => false,
            2 => is_equation || self.rows.len() < trail.params().relax_short_rows,
            _ => true,
        };
        if is_wanted && sum.is_modest(trail) {
            self.rows.push(LinearRow { sum: sum.clone(), is_equation });
        }
    }

    /// At least one of the indicators is 1.
    pub(super) fn note_clause(&mut self, indicators: &[LinearSum], trail: &Trail) {
        if self.clauses.len() < trail.params().relax_short_rows {
            let sum = LinearSum::combine(indicators.iter().map(|indicator| (-1, indicator)), trail).plus(1);
            self.clauses.push(LinearRow { sum, is_equation: false });
        }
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
