//! The dual simplex method on a dense tableau, with the bound-flipping ratio test.
//!
//! The variables are the columns, and then one for the value of each row. All have finite bounds, so any basis is
//! dual feasible once each non-basic variable is at the right bound, and a solve starts from where the last ended.

const FEASIBILITY: f64 = 1e-7;
const SMALLEST_PIVOT: f64 = 1e-9;
const ZERO_COST: f64 = 1e-12;
/// Errors gather in the tableau, so it is made anew after so many pivots for each row.
const PIVOTS_BETWEEN_RESETS: usize = 400;
/// Most ratio tests end sooner, and need only a scan for each candidate.
const FLIPS_BEFORE_SORTING: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LpStatus {
    Optimal,
    /// Stopped early, at the cutoff or for lack of pivots. The duals still give a bound.
    Bounded,
    /// This row of the tableau cannot move in this direction, 1 or -1, as far as it must.
    Infeasible(usize, f64),
}

#[derive(Debug)]
pub(crate) struct Simplex {
    width: usize,
    /// The rows, and then the costs.
    original: Vec<f64>,
    /// The same, in terms of the non-basic variables.
    tableau: Vec<f64>,
    /// By variable.
    pub(crate) bounds: Vec<(f64, f64)>,
    /// By row: its variable, and that variable's value. The last value is the objective's.
    basic: Vec<usize>,
    values: Vec<f64>,
    /// By place in a row: its variable, the bound that this is at, and the way to its other bound.
    non_basic: Vec<usize>,
    levels: Vec<f64>,
    rooms: Vec<f64>,
    candidates: Vec<(f64, usize)>,
    pivot_row: Vec<f64>,
    pivots: usize,
    /// Roughly, the multiplications since the caller last took this.
    pub(crate) steps: usize,
}

/// In lanes, so that the compiler may use vectors.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

impl Simplex {
    /// `cells` has each row and then the costs, all of `width`, which is above 0.
    pub(crate) fn new(width: usize, cells: Vec<f64>) -> Self {
        let height = cells.len() / width - 1;
        Self {
            width,
            tableau: cells.clone(),
            original: cells,
            bounds: vec![(0.0, 0.0); width + height],
            basic: (width..width + height).collect(),
            values: vec![0.0; height + 1],
            non_basic: (0..width).collect(),
            levels: vec![0.0; width],
            rooms: vec![0.0; width],
            candidates: Vec::new(),
            pivot_row: Vec::new(),
            pivots: 0,
            steps: 0,
        }
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.tableau[row * self.width..][..self.width]
    }

    fn reduced_costs(&self) -> &[f64] {
        self.row(self.basic.len())
    }

    pub(crate) fn objective(&self) -> f64 {
        self.values[self.basic.len()]
    }

    pub(crate) fn solve(
        &mut self,
        cutoff: f64,
        most_pivots: usize,
        is_cancelled: impl Fn() -> bool,
    ) -> LpStatus {
        if self.pivots > PIVOTS_BETWEEN_RESETS * (self.basic.len() + 1) || !self.objective().is_finite() {
            let fresh = Self::new(self.width, std::mem::take(&mut self.original));
            *self = Self { bounds: std::mem::take(&mut self.bounds), ..fresh };
        }
        self.move_to_bounds();
        for _ in 0..most_pivots {
            if self.objective() > cutoff || is_cancelled() {
                break;
            }
            let Some((row, bound)) = self.leaving() else { return LpStatus::Optimal };
            let Some(place) = self.entering(row, bound) else {
                return LpStatus::Infeasible(row, (bound - self.values[row]).signum());
            };
            self.pivot(row, place, bound);
        }
        LpStatus::Bounded
    }

    fn move_to_bounds(&mut self) {
        let costs = &self.tableau[self.basic.len() * self.width..];
        for (place, &cost) in costs.iter().enumerate() {
            let (low, high) = self.bounds[self.non_basic[place]];
            let is_high = cost < if self.rooms[place] < 0.0 { ZERO_COST } else { -ZERO_COST };
            (self.levels[place], self.rooms[place]) =
                if is_high { (high, low - high) } else { (low, high - low) };
        }
        for (value, row) in self.values.iter_mut().zip(self.tableau.chunks_exact(self.width)) {
            *value = dot(row, &self.levels);
        }
        self.steps += self.tableau.len() + 4 * self.width;
    }

    /// The row whose variable is furthest outside its bounds, by steepest edge, and the bound that it breaks.
    fn leaving(&mut self) -> Option<(usize, f64)> {
        let (mut best, mut steepest) = (None, 0.0);
        for row in 0..self.basic.len() {
            let ((low, high), value) = (self.bounds[self.basic[row]], self.values[row]);
            let bound = value.max(low).min(high);
            let square = (value - bound).powi(2);
            if (value - bound).abs() > FEASIBILITY * (1.0 + bound.abs()).sqrt() && square > steepest {
                let slope = square / (1.0 + dot(self.row(row), self.row(row)));
                self.steps += self.width;
                if slope > steepest {
                    (best, steepest) = (Some((row, bound)), slope);
                }
            }
        }
        best
    }

    /// The places that can move a row in a direction, each with what a unit of that adds to the objective.
    fn prices(&self, row: usize, direction: f64) -> impl Iterator<Item = (f64, usize)> {
        let places = self.row(row).iter().zip(&self.rooms).zip(self.reduced_costs()).enumerate();
        places
            .filter(move |&(_, ((&entry, &room), _))| {
                entry * room * direction > 0.0 && entry.abs() > SMALLEST_PIVOT
            })
            .map(|(place, ((&entry, _), &cost))| (((cost.abs() + ZERO_COST) / entry).abs(), place))
    }

    /// The cheapest places go to their other bound, until one has room enough to bring the row to `bound`.
    fn entering(&mut self, row: usize, bound: f64) -> Option<usize> {
        let direction = (bound - self.values[row]).signum();
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.clear();
        candidates.extend(self.prices(row, direction));
        self.steps += 8 * self.width;
        let mut flips = 0;
        let entering = loop {
            if flips == FLIPS_BEFORE_SORTING {
                candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            }
            let first = if flips < FLIPS_BEFORE_SORTING { 0 } else { candidates.len().saturating_sub(1) };
            let cheapest = candidates[first..].iter().zip(first..).min_by(|a, b| a.0.0.total_cmp(&b.0.0));
            let Some((_, at)) = cheapest else { break None };
            let (_, place) = candidates.swap_remove(at);
            let room = self.rooms[place];
            if (self.row(row)[place] * room).abs() + FEASIBILITY >= (bound - self.values[row]).abs() {
                break Some(place);
            }
            self.shift(place, room);
            self.rooms[place] = -room;
            self.steps += candidates.len() - first + self.values.len();
            flips += 1;
        };
        self.candidates = candidates;
        entering
    }

    fn shift(&mut self, place: usize, by: f64) {
        self.levels[place] += by;
        for (value, row) in self.values.iter_mut().zip(self.tableau.chunks_exact(self.width)) {
            *value += row[place] * by;
        }
    }

    fn pivot(&mut self, row: usize, place: usize, bound: f64) {
        let entry = self.row(row)[place];
        self.shift(place, (bound - self.values[row]) / entry);
        self.values[row] = std::mem::replace(&mut self.levels[place], bound);
        let (low, high) = self.bounds[self.basic[row]];
        self.rooms[place] = if bound == low { high - low } else { low - high };
        std::mem::swap(&mut self.basic[row], &mut self.non_basic[place]);

        let scale = -1.0 / entry;
        self.pivot_row.clear();
        self.pivot_row
            .extend(self.tableau[row * self.width..][..self.width].iter().map(|other| other * scale));
        self.pivot_row[place] = -scale;
        for (at, cells) in self.tableau.chunks_exact_mut(self.width).enumerate() {
            let factor = std::mem::take(&mut cells[place]);
            if at == row {
                cells.copy_from_slice(&self.pivot_row);
            } else if factor.abs() > ZERO_COST / 100.0 {
                cells.iter_mut().zip(&self.pivot_row).for_each(|(cell, step)| *cell += factor * step);
                self.steps += self.width;
            }
        }
        self.pivots += 1;
    }

    /// The multiple of each original row that, added up, proves the outcome. Unless that is `Infeasible`, the costs
    /// are to be added too. A row's upper bound serves a multiple above 0, and its lower bound any other.
    pub(crate) fn multipliers(&self, outcome: LpStatus) -> impl Iterator<Item = (usize, f64)> {
        let (row, sign) = match outcome {
            LpStatus::Infeasible(row, direction) => (row, direction),
            LpStatus::Optimal | LpStatus::Bounded => (self.basic.len(), -1.0),
        };
        let own = self.basic.get(row).map(|&variable| (variable, -sign));
        let others =
            self.non_basic.iter().zip(self.row(row)).map(move |(&variable, entry)| (variable, sign * entry));
        others
            .chain(own)
            .filter_map(|(variable, multiple)| Some((variable.checked_sub(self.width)?, multiple)))
    }

    /// Each basic column, with its row and its value.
    pub(crate) fn basic_columns(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let rows = self.basic.iter().zip(&self.values).enumerate();
        rows.filter(|(_, (variable, _))| **variable < self.width)
            .map(|(row, (&column, &value))| (column, row, value))
    }

    /// Each other column, with its value.
    pub(crate) fn other_columns(&self) -> impl Iterator<Item = (usize, f64)> {
        self.non_basic
            .iter()
            .copied()
            .zip(self.levels.iter().copied())
            .filter(|&(variable, _)| variable < self.width)
    }

    /// The least that moving a row by so much adds to the objective (Driebeek's penalty).
    pub(crate) fn penalty(&self, row: usize, by: f64) -> f64 {
        self.prices(row, by)
            .fold(f64::INFINITY, |least, (price, _)| if price < least { price } else { least })
            * by.abs()
    }
}
