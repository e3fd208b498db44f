//! Turns the simplex's verdict into one exact inequality, from which a bound, reduced-cost fixing or a refutation
//! follows by plain arithmetic on the columns' bounds.

use super::{Lp, LpStatus};

/// No coefficient of a certificate is much larger, and no multiplier.
const LARGEST_COEFFICIENT: f64 = (1_u64 << 58) as f64;

/// `Σ coefficient · column <= limit + of_objective · objective` at every integer point of the program. The sum and the
/// limit fit in 126 bits.
#[derive(Debug, Default)]
pub(crate) struct Certificate {
    pub(crate) terms: Vec<(u32, i64)>,
    /// 0 in a refutation, and otherwise above 0.
    pub(crate) of_objective: i64,
    pub(crate) limit: i128,
}

impl Lp {
    /// By column, at an optimum. They are for guidance only.
    pub(crate) fn reduced_costs(&mut self) -> Vec<f64> {
        let mut costs = vec![0.0; self.point.len()];
        if let Some(Certificate { terms, of_objective, .. }) = self.certificate(LpStatus::Optimal) {
            terms
                .into_iter()
                .for_each(|(column, by)| costs[column as usize] = by as f64 / of_objective as f64);
        }
        costs
    }

    /// For the status that the last solve gave. `None` if the multipliers have outgrown all precision.
    pub(crate) fn certificate(&mut self, status: LpStatus) -> Option<Certificate> {
        let objective = if status == LpStatus::Infeasible { &[][..] } else { &self.objective };
        let multiples = self.simplex.multipliers(status).into_iter().filter_map(|(at, multiple)| {
            let pooled = &self.pool.active()[at as usize];
            let side = if multiple > 0.0 { pooled.row.high } else { pooled.row.low };
            let multiple = multiple * pooled.scale * self.scaling.objective;
            (side != i64::MIN && side != i64::MAX).then_some((&pooled.row.terms[..], side, multiple))
        });
        let multiples: Vec<_> = multiples.chain([(objective, 0, 1.0)]).collect();
        let (mut sizes, mut total) = (vec![0.0; self.point.len()], 0.0_f64);
        for &(terms, side, multiple) in &multiples {
            terms.iter().for_each(|&(column, by)| sizes[column as usize] += (multiple * by as f64).abs());
            total += multiple.abs() * (1.0 + (side as f64).abs() / LARGEST_COEFFICIENT);
            self.steps += 3 * terms.len();
        }
        let unit = (LARGEST_COEFFICIENT / sizes.into_iter().fold(total, f64::max)).floor();
        if !(unit >= 1.0 && total.is_finite()) {
            return None;
        }
        let (mut coefficients, mut limit) = (vec![0; self.point.len()], 0);
        for (terms, side, multiple) in multiples {
            let whole = (multiple * unit).round() as i64;
            limit += i128::from(whole) * i128::from(side);
            terms.iter().for_each(|&(column, by)| coefficients[column as usize] += whole * by);
        }
        self.steps += 2 * coefficients.len();
        let is_needed = |&(column, by): &(u32, i64)| {
            let (low, high) = self.root_bounds[column as usize];
            limit -= if low == high { i128::from(by) * i128::from(low) } else { 0 };
            by != 0 && low < high
        };
        let terms = (0..).zip(coefficients).filter(is_needed).collect();
        Some(Certificate {
            terms,
            of_objective: if status == LpStatus::Infeasible { 0 } else { unit as i64 },
            limit,
        })
    }
}
