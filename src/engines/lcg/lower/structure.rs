//! What lowering has seen of a model that optimises, kept for its relaxations and neighbourhoods.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::sum::Sum;
use crate::engines::lcg::solver::{Trail, Var, View};

/// Rows are kept only if their coefficients and values are no larger, so that multiples of them fit in 128 bits.
pub(in crate::engines::lcg) const MODEST: i64 = 1 << 44;
/// Once there are so many rows, inequalities of two variables are left out. So are further clauses.
const MOST_SHORT_ROWS: usize = 4096;

/// `sum <= 0`, or `sum == 0`, in every solution.
#[derive(Clone, Debug)]
pub(in crate::engines::lcg) struct Row {
    pub(in crate::engines::lcg) sum: Sum,
    pub(in crate::engines::lcg) is_equation: bool,
}

/// `result == values[index]`
#[derive(Clone, Debug)]
pub(in crate::engines::lcg) struct Lookup {
    pub(in crate::engines::lcg) result: View,
    pub(in crate::engines::lcg) index: View,
    pub(in crate::engines::lcg) values: Rc<[i64]>,
}

#[derive(Debug, Default)]
pub(in crate::engines::lcg) struct Structure {
    pub(in crate::engines::lcg) rows: Vec<Row>,
    /// Those on the model's own Booleans.
    pub(in crate::engines::lcg) clauses: Vec<Row>,
    /// By the unsigned variable of the result.
    pub(in crate::engines::lcg) lookups: FxHashMap<Var, Lookup>,
    /// The successors of each.
    pub(in crate::engines::lcg) circuits: Vec<Vec<View>>,
    /// Each has different values.
    pub(in crate::engines::lcg) groups: Vec<Vec<View>>,
    /// The unsigned variables that start tasks of a `cumulative`.
    pub(in crate::engines::lcg) loading_starts: Vec<Var>,
    pub(in crate::engines::lcg) has_tasks: bool,
}

impl Sum {
    pub(in crate::engines::lcg) fn is_modest(&self, trail: &Trail) -> bool {
        let is_small = |&(coefficient, var): &(i128, Var)| {
            coefficient.abs() <= MODEST.into() && trail.upper(var).max(-trail.lower(var)) <= MODEST
        };
        self.terms.iter().all(is_small) && self.constant.abs() <= i64::MAX.into()
    }
}

impl Structure {
    /// Frees what only relaxations read.
    pub(in crate::engines::lcg) fn drop_rows(&mut self) {
        (self.rows, self.clauses, self.groups) = Default::default();
        self.lookups.values_mut().for_each(|lookup| lookup.values = Rc::default());
    }

    pub(super) fn note_row(&mut self, sum: &Sum, is_equation: bool, trail: &Trail) {
        let is_wanted = match sum.terms.len() {
            0 | 1 => false,
            2 => is_equation || self.rows.len() < MOST_SHORT_ROWS,
            _ => true,
        };
        if is_wanted && sum.is_modest(trail) {
            self.rows.push(Row { sum: sum.clone(), is_equation });
        }
    }

    /// At least one of the indicators is 1.
    pub(super) fn note_clause(&mut self, indicators: &[Sum], trail: &Trail) {
        if self.clauses.len() < MOST_SHORT_ROWS {
            let sum = Sum::combine(indicators.iter().map(|indicator| (-1, indicator)), trail).plus(1);
            self.clauses.push(Row { sum, is_equation: false });
        }
    }

    pub(super) fn note_element(&mut self, index: View, options: &[View], result: View, trail: &Trail) {
        if let Some(values) = options.iter().map(|&option| trail.fixed(option)).collect() {
            self.note_lookup(index, values, result);
        }
    }

    pub(super) fn note_lookup(&mut self, index: View, values: Rc<[i64]>, result: View) {
        self.lookups.insert(result.var.unsigned(), Lookup { result, index, values });
    }
}

impl Lookup {
    /// The value of the result's unsigned variable when a view of the index's variable has some value.
    pub(in crate::engines::lcg) fn inner_result(&self, view: View, value: i64) -> Option<i64> {
        let position = self.index.value_at(view.inner_value(value));
        Some(self.result.inner_value(*self.values.get(usize::try_from(position).ok()?)?))
    }
}
