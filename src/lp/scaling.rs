//! Scales by powers of two, which round nothing, so that the simplex's tolerances suit any units.

use super::IntegerProgram;

/// The rounds of geometric scaling.
const ROUNDS: usize = 3;

#[derive(Debug)]
pub(super) struct Scaling {
    /// By column: its value for a value of 1 in the simplex.
    pub(super) columns: Vec<f64>,
    /// The same for the objective.
    pub(super) objective: f64,
}

pub(super) fn nearest_power_of_two(value: f64) -> f64 {
    value.log2().round().exp2()
}

impl Scaling {
    /// A column of two values keeps its scale, and no other is scaled beyond its width.
    pub(super) fn new(program: &IntegerProgram, objective: &[(u32, i64)]) -> Self {
        let mut columns = vec![1.0; program.bounds.len()];
        let widths: Vec<_> =
            program.bounds.iter().map(|&(low, high)| (high.abs_diff(low) as f64).max(1.0)).collect();
        for _ in 0..if widths.iter().any(|&width| width > 1.0) { ROUNDS } else { 0 } {
            let mut extremes = vec![(f64::INFINITY, 0.0_f64); columns.len()];
            for row in &program.rows {
                let sizes = row.terms.iter().map(|&(column, by)| by.abs() as f64 * columns[column as usize]);
                let (least, most) = sizes.clone().fold((f64::INFINITY, 0.0_f64), widened);
                let mean = (least * most).sqrt();
                for (size, &(column, _)) in sizes.zip(&row.terms) {
                    extremes[column as usize] = widened(extremes[column as usize], size / mean);
                }
            }
            for ((scale, (least, most)), width) in columns.iter_mut().zip(extremes).zip(&widths) {
                if most > 0.0 {
                    *scale = nearest_power_of_two((*scale / (least * most).sqrt()).clamp(1.0, *width));
                }
            }
        }
        let logs = objective.iter().map(|&(column, by)| (by.abs() as f64 * columns[column as usize]).log2());
        Self { objective: (logs.sum::<f64>() / objective.len().max(1) as f64).round().exp2(), columns }
    }
}

fn widened((least, most): (f64, f64), size: f64) -> (f64, f64) {
    (least.min(size), most.max(size))
}
