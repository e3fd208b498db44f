//! The optimum of the linear relaxation, and the decisions that it suggests.

use crate::engines::lcg::solver::{Literal, Trail, TrailedInt, Var};
use crate::lp::Simplex;

const INTEGRALITY: f64 = 1e-6;
const MOST_COMPARED: usize = 12;

#[derive(Debug)]
pub(super) struct Point {
    /// By column. Empty unless the last solve reached an optimum.
    values: Vec<f64>,
    /// The columns, and how many at the front of them are non-basic, and so at a bound.
    order: Vec<usize>,
    non_basic: usize,
    /// How many at the front of `order` are fixed.
    settled: TrailedInt,
    /// The number of this point, and that of the last that backtracking has left.
    number: i64,
    standing: TrailedInt,
}

impl Point {
    pub(super) fn new(trail: &mut Trail) -> Self {
        let (settled, standing) = (trail.new_cell(0), trail.new_cell(0));
        Self { values: Vec::new(), order: Vec::new(), non_basic: 0, settled, number: 0, standing }
    }

    pub(super) fn forget(&mut self) {
        self.values.clear();
    }

    pub(super) fn read(&mut self, simplex: &Simplex, trail: &mut Trail) {
        self.order.clear();
        self.order.extend(simplex.other_columns().map(|(column, _)| column));
        self.non_basic = self.order.len();
        self.order.extend(simplex.basic_columns().map(|(column, ..)| column));
        self.values.resize(self.order.len(), 0.0);
        simplex.other_columns().for_each(|(column, value)| self.values[column] = value);
        simplex.basic_columns().for_each(|(column, _, value)| self.values[column] = value);
        self.number += 1;
        trail.write(self.standing, self.number);
        trail.write(self.settled, 0);
    }

    fn is_current(&self, trail: &Trail) -> bool {
        !self.values.is_empty() && trail.read(self.standing) == self.number
    }

    /// Whether it is still the optimum after some columns have narrowed. False if one of them is no column.
    pub(super) fn stands(
        &self,
        mut narrowed: impl Iterator<Item = usize>,
        columns: &[Var],
        trail: &mut Trail,
    ) -> bool {
        let is_within = |column: usize| {
            self.values.get(column).is_some_and(|&value| {
                let var = columns[column];
                value + INTEGRALITY >= trail.lower(var) as f64
                    && value - INTEGRALITY <= trail.upper(var) as f64
            })
        };
        let stands = self.is_current(trail) && narrowed.all(is_within);
        if stands {
            let first = trail.read(self.settled) as usize;
            let fixed =
                self.order[first..].iter().take_while(|&&column| trail.fixed(columns[column]).is_some());
            trail.write(self.settled, (first + fixed.count()) as i64);
        }
        stands
    }

    /// A step toward the point in a column that is at a bound or, if it `may_round`, in any.
    pub(super) fn approach(&self, may_round: bool, columns: &[Var], trail: &Trail) -> Option<Literal> {
        let first = if self.is_current(trail) { trail.read(self.settled) as usize } else { 0 };
        let end = self.values.len().min(if may_round { usize::MAX } else { self.non_basic });
        let mut sides = self.order.get(first..end)?.iter().flat_map(|&column| {
            let value = self.values[column].round() as i64;
            [columns[column].at_least(value), columns[column].at_most(value)]
        });
        sides.find(|&side| !trail.is_true(side) && !trail.is_false(side))
    }

    /// Splits the fractional column whose two sides raise the bound most, and takes the cheaper side.
    pub(super) fn split(&self, simplex: &Simplex, columns: &[Var], trail: &Trail) -> Option<Literal> {
        let basic = (!self.values.is_empty()).then(|| simplex.basic_columns())?;
        let fractional = basic.filter(|&(column, _, value)| {
            let (var, floor) = (columns[column], value.floor() as i64);
            (value - value.round()).abs() > INTEGRALITY
                && (trail.lower(var)..trail.upper(var)).contains(&floor)
        });
        let splits = fractional.take(MOST_COMPARED).map(|(column, row, value)| {
            let [down, up] =
                [value.floor(), value.ceil()].map(|side| simplex.penalty(row, side - value).min(1e9));
            let lower_half = columns[column].at_most(value.floor() as i64);
            ((down + 1e-9) * (up + 1e-9), if down < up { lower_half } else { !lower_half })
        });
        splits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, decision)| decision)
    }
}
