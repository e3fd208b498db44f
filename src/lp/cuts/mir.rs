//! Mixed-integer rounding (Nemhauser and Wolsey 1990; Marchand and Wolsey 2001) of a sum of whole multiples of rows.
//! On a row of the tableau it gives Gomory's cut (1960). Every slack is an integer here, so all terms are rounded.

use super::Optimum;
use crate::lp::{INTEGRALITY, Row};

/// A tableau's multipliers are rounded to multiples of one over this, which holds small fractions exactly.
const DENOMINATOR: i128 = 720_720 << 12;
/// The rounding function takes at most so many values between two multiples of the divisor.
const MOST_LEVELS: i128 = 600;
/// So many coefficients are tried as the divisor of a single row.
const MOST_DIVISORS: usize = 8;
/// A tableau's cut may have so many terms, and a tenth of the columns besides.
const LONGEST_CUT: usize = 500;

/// What a term stands for: `sign · (column or row's sum) + offset`, which is never negative.
#[derive(Clone, Copy)]
struct ShiftedColumn {
    /// A column, or the active row that has this slack.
    source: Result<u32, usize>,
    sign: i128,
    offset: i128,
    coefficient: i128,
    value: f64,
    width: i128,
}

/// A row's slack from its nearer side, with a coefficient of 1, and the magnitude of the row's numbers.
#[derive(Clone, Copy)]
struct RowExtent {
    slack: ShiftedColumn,
    magnitude: f64,
}

/// `Σ coefficient · term <= limit`
struct Base {
    terms: Vec<ShiftedColumn>,
    limit: i128,
}

/// The superadditive function `⌊levels · MIR(a / divisor)⌋`.
#[derive(Clone, Copy)]
struct MirRounding {
    divisor: i128,
    remainder: i128,
    levels: i128,
}

impl MirRounding {
    fn new(divisor: i128, limit: i128) -> Self {
        let remainder = limit.rem_euclid(divisor);
        Self { divisor, remainder, levels: (divisor - remainder).min(MOST_LEVELS) }
    }

    fn of(self, value: i128) -> i128 {
        let above = (value.rem_euclid(self.divisor) - self.remainder).max(0);
        self.levels * value.div_euclid(self.divisor) + self.levels * above / (self.divisor - self.remainder)
    }
}

pub(super) struct Rounder<'a> {
    optimum: Optimum<'a>,
    pub(super) steps: &'a mut usize,
    /// It makes no cut once `steps` passes this.
    end: usize,
    /// By column, all 0 between two sums.
    sums: Vec<i128>,
    /// By row, once it is known.
    extents: Vec<Option<RowExtent>>,
}

impl<'a> Rounder<'a> {
    pub(super) fn new(optimum: Optimum<'a>, steps: &'a mut usize, allowed: usize) -> Self {
        let (sums, extents) = (vec![0; optimum.point.len()], vec![None; optimum.rows.len()]);
        Self { optimum, end: *steps + allowed, steps, sums, extents }
    }

    /// The best rounding of an active row that is tight, and whose coefficients leave something to round.
    pub(super) fn round_row(&mut self, at: usize) -> Option<Row> {
        let (row, point) = (&self.optimum.rows[at].row, self.optimum.point);
        *self.steps += 2 * row.terms.len();
        if row.terms.iter().all(|term| term.1.abs() == 1) || row.violation(point) < -0.1 * row.norm() {
            return None;
        }
        let sum = row.sum_at(point);
        let base =
            self.combine([(at, if row.high as f64 - sum <= sum - row.low as f64 { 1 } else { -1 })])?;
        let inside = base.terms.iter().filter(|it| it.value > INTEGRALITY);
        let mut divisors: Vec<_> = inside.map(|it| it.coefficient.abs()).filter(|&it| it > 1).collect();
        divisors.sort_unstable();
        divisors.dedup();
        let tried = divisors.iter().rev().take(MOST_DIVISORS).flat_map(|&it| [it, it / 2, it / 4]);
        *self.steps += 60 * base.terms.len() * divisors.len().min(MOST_DIVISORS);
        let rated = tried.filter(|&it| it > 1).map(|divisor| (base.efficacy(divisor), divisor));
        self.round(&base, rated.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    pub(super) fn round_tableau_row(&mut self, multiples: &[(usize, f64)]) -> Option<Row> {
        let whole = |&(row, multiple): &(usize, f64)| (row, (multiple * DENOMINATOR as f64).round() as i128);
        multiples.iter().all(|it| it.1.abs() < 1e6).then_some(())?;
        let mut base = self.combine(multiples.iter().map(whole))?;
        // A basic column's coefficient is whole but for rounding, and a little short of that would cost a level.
        for term in &mut base.terms {
            let lack = (-term.coefficient).rem_euclid(DENOMINATOR);
            if lack.saturating_mul(term.width) < DENOMINATOR >> 14 {
                (term.coefficient, base.limit) = (term.coefficient + lack, base.limit + lack * term.width);
            }
        }
        let cut = self.round(&base, DENOMINATOR)?;
        (cut.terms.len() <= LONGEST_CUT + self.optimum.point.len() / 10).then_some(cut)
    }

    /// Chvátal's cut from half of each of these rows.
    pub(super) fn round_half_sum(&mut self, rows: impl Iterator<Item = usize>) -> Option<Row> {
        let Optimum { rows: all, point, .. } = self.optimum;
        let signed = rows.map(|at| (at, if is_nearer_high(&all[at].row, point).0 { 1 } else { -1 }));
        let base = self.combine(signed)?;
        self.round(&base, 2)
    }

    /// Each row is an equation with its slack, so a multiple may have either sign. Each column counts from its nearer
    /// bound. `None` if the numbers grow too large.
    fn combine(&mut self, multiples: impl IntoIterator<Item = (usize, i128)>) -> Option<Base> {
        let Optimum { rows, bounds, point } = self.optimum;
        let multiples: Vec<_> = multiples.into_iter().filter(|it| it.1 != 0).collect();
        let magnitude: f64 =
            multiples.iter().map(|&(at, by)| (by as f64).abs() * self.extent(at).magnitude).sum();
        (magnitude < 1e30 && *self.steps < self.end).then_some(())?;
        let (mut base, mut columns) = (Base { terms: Vec::new(), limit: 0 }, Vec::new());
        for (at, multiple) in multiples {
            let (row, slack) = (&rows[at].row, self.extent(at).slack);
            *self.steps += 3 * row.terms.len();
            self.add_row(row, multiple, &mut columns);
            base.limit -= multiple * slack.sign * slack.offset;
            base.terms.extend(
                (row.low < row.high)
                    .then_some(ShiftedColumn { coefficient: -slack.sign * multiple, ..slack }),
            );
        }
        for (column, by) in self.take_sums(columns) {
            let ((low, high), value) = (bounds[column as usize], point[column as usize]);
            let (sign, bound) = if value - low as f64 <= high as f64 - value { (1, low) } else { (-1, high) };
            base.limit -= by * i128::from(bound);
            let (offset, value, width) =
                (-sign * i128::from(bound), (value - bound as f64).abs(), (high - low).into());
            base.terms.push(ShiftedColumn {
                source: Ok(column),
                sign,
                offset,
                coefficient: sign * by,
                value,
                width,
            });
        }
        Some(base)
    }

    fn extent(&mut self, at: usize) -> RowExtent {
        let Optimum { rows, bounds, point } = self.optimum;
        *self.extents[at].get_or_insert_with(|| {
            let (row, (is_high, value)) = (&rows[at].row, is_nearer_high(&rows[at].row, point));
            let (least, most) = row.activity(bounds);
            let (sign, side, far) = if is_high { (-1, row.high, least) } else { (1, row.low, most) };
            let (offset, width) =
                (-sign * i128::from(side), (sign * (i128::from(far) - i128::from(side))).max(0));
            let sizes = row.terms.iter().map(|it| it.1.abs() as f64 * reach(bounds[it.0 as usize]).max(1.0));
            let slack = ShiftedColumn { source: Err(at), sign, offset, coefficient: 1, value, width };
            RowExtent { slack, magnitude: sizes.sum::<f64>() + (side as f64).abs() }
        })
    }

    fn add_row(&mut self, row: &Row, multiple: i128, columns: &mut Vec<u32>) {
        for &(column, by) in &row.terms {
            let sum = &mut self.sums[column as usize];
            columns.extend((*sum == 0).then_some(column));
            *sum += multiple * i128::from(by);
        }
    }

    fn take_sums(&mut self, columns: Vec<u32>) -> Vec<(u32, i128)> {
        let sums =
            columns.into_iter().map(|column| (column, std::mem::take(&mut self.sums[column as usize])));
        sums.filter(|sum| sum.1 != 0).collect()
    }

    fn round(&mut self, base: &Base, divisor: i128) -> Option<Row> {
        *self.steps += 60 * base.terms.len();
        (base.efficacy(divisor) > 0.0).then_some(())?;
        let rounding = MirRounding::new(divisor, base.limit);
        let rounded: Vec<_> = base.terms.iter().map(|term| rounding.of(term.coefficient)).collect();
        rounded.iter().all(|by| by.abs() < 1 << 40).then_some(())?;
        let (mut columns, mut limit) = (Vec::new(), rounding.of(base.limit));
        for (term, by) in base.terms.iter().zip(rounded).filter(|it| it.1 != 0) {
            limit -= by * term.offset;
            match term.source {
                Ok(column) => {
                    self.sums[column as usize] += by * term.sign;
                    columns.push(column);
                }
                Err(at) => self.add_row(&self.optimum.rows[at].row, by * term.sign, &mut columns),
            }
        }
        *self.steps += 30 * columns.len();
        Row::new(self.take_sums(columns), (None, Some(limit)), self.optimum.bounds)
    }
}

impl Base {
    /// How far the point is beyond the rounded inequality, before its slacks are written out.
    fn efficacy(&self, divisor: i128) -> f64 {
        let rounding = MirRounding::new(divisor, self.limit);
        let (sum, squares) = self.terms.iter().fold((0.0, 0.0), |(sum, squares), term| {
            let by = rounding.of(term.coefficient) as f64;
            (sum + by * term.value, squares + by * by)
        });
        (sum - rounding.of(self.limit) as f64) / squares.sqrt().max(1.0) - INTEGRALITY
    }
}

/// Whether the point is nearer to a row's upper side, and how far it is from the nearer one.
pub(super) fn is_nearer_high(row: &Row, point: &[f64]) -> (bool, f64) {
    let sum = row.sum_at(point);
    let (above, below) = (row.high as f64 - sum, sum - row.low as f64);
    (above <= below, above.min(below).max(0.0))
}

fn reach((low, high): (i64, i64)) -> f64 {
    high.max(-low) as f64
}
