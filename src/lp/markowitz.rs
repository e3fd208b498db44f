//! Sparse Gaussian elimination: singletons first, then pivots by Markowitz's rule (1957) with a threshold for
//! stability, as Suhl and Suhl (1990) arrange it.

use super::sparse::{NEGLIGIBLE, Nonzero, SparseMatrix};

/// A pivot is at least this share of the largest entry in its column.
const THRESHOLD: f64 = 0.1;
/// A column with no larger entry is dependent on the others.
const SMALLEST_PIVOT: f64 = 1e-9;
/// So many of the shortest lines are searched for a pivot.
const LINES_SEARCHED: usize = 4;

/// The steps of an elimination. Columns and rows that it leaves out are dependent.
#[derive(Default)]
pub(super) struct GaussianElimination {
    /// The row, the column and the value of each pivot.
    pub(super) pivots: Vec<(u32, u32, f64)>,
    /// By step: the multiples of the pivot's row that were taken from other rows.
    pub(super) lower: SparseMatrix,
    /// By step: the rest of the pivot's row, by column.
    pub(super) upper: SparseMatrix,
    pub(super) steps: usize,
}

/// There may be more or fewer columns than rows.
pub(super) fn eliminate(columns: &SparseMatrix, height: usize) -> GaussianElimination {
    let mut result =
        GaussianElimination { steps: 8 * (columns.nonzeros() + height), ..GaussianElimination::default() };
    let [row_counts, column_counts] = take_singletons(columns, height, &mut result);
    let mut nucleus = Nucleus::new(columns, &row_counts, &column_counts);
    while let Some((row, column)) = nucleus.choose_pivot() {
        nucleus.pivot(row, column, &mut result);
    }
    result.steps += 3 * nucleus.steps;
    result
}

/// Pivots that cause no fill. Gives the entries left in each row and column, with 0 for those that are done.
fn take_singletons(columns: &SparseMatrix, height: usize, result: &mut GaussianElimination) -> [Vec<u32>; 2] {
    let matrices = [&columns.transposed(height), columns];
    let mut counts =
        matrices.map(|it| (0..it.lines()).map(|at| it.line(at).len() as u32).collect::<Vec<_>>());
    // A singleton column shortens only columns, and a singleton row only rows.
    for (own, cross) in [(1, 0), (0, 1)] {
        let mut waiting: Vec<_> =
            (0..counts[own].len() as u32).filter(|&it| counts[own][it as usize] == 1).collect();
        let mut rest = Vec::new();
        while let Some(line) = waiting.pop() {
            let is_usable =
                |&(at, value): &Nonzero| counts[cross][at as usize] > 0 && value.abs() > SMALLEST_PIVOT;
            let Some((other, pivot)) = matrices[own].line(line as usize).find(is_usable) else { continue };
            (counts[own][line as usize], counts[cross][other as usize]) = (0, 0);
            rest.extend(matrices[cross].line(other as usize).filter(|it| counts[own][it.0 as usize] > 0));
            for &(at, _) in &rest {
                counts[own][at as usize] -= 1;
                waiting.extend((counts[own][at as usize] == 1).then_some(at));
            }
            if own == 1 {
                result.pivots.push((other, line, pivot));
                result.lower.push_line([]);
                result.upper.push_line(rest.drain(..));
            } else {
                result.pivots.push((line, other, pivot));
                result.lower.push_line(rest.drain(..).map(|(row, value)| (row, value / pivot)));
                result.upper.push_line([]);
            }
        }
    }
    counts
}

/// Lines by their number of entries. A line whose count changes is listed anew, and its old place goes stale.
#[derive(Default)]
struct CountBuckets(Vec<Vec<u32>>);

impl CountBuckets {
    fn insert(&mut self, line: u32, count: usize) {
        if self.0.len() <= count {
            self.0.resize_with(count + 1, Vec::new);
        }
        self.0[count].push(line);
    }

    /// Some of the lines with this count.
    fn newest(&mut self, count: usize, count_of: impl Fn(u32) -> usize, found: &mut Vec<u32>) {
        found.clear();
        let Some(bucket) = self.0.get_mut(count) else { return };
        while found.len() < LINES_SEARCHED
            && let Some(line) = bucket.pop()
        {
            if count_of(line) == count && !found.contains(&line) {
                found.push(line);
            }
        }
        bucket.extend_from_slice(found);
    }
}

/// What is left to eliminate: the columns with their values, and the pattern of each row.
struct Nucleus {
    columns: Vec<Vec<Nonzero>>,
    rows: Vec<Vec<u32>>,
    by_count: [CountBuckets; 2],
    /// By row: the multiple of the pivot's row to take from it, or 0.
    multiples: Vec<f64>,
    found: Vec<u32>,
    steps: usize,
}

impl Nucleus {
    fn new(matrix: &SparseMatrix, row_counts: &[u32], column_counts: &[u32]) -> Self {
        let (mut rows, mut columns) = (vec![Vec::new(); row_counts.len()], vec![Vec::new(); matrix.lines()]);
        let mut by_count = <[CountBuckets; 2]>::default();
        for (at, column) in (0..).zip(&mut columns).filter(|(at, _)| column_counts[*at as usize] > 0) {
            column.extend(matrix.line(at as usize).filter(|it| row_counts[it.0 as usize] > 0));
            column.iter().for_each(|&(row, _)| rows[row as usize].push(at));
            by_count[1].insert(at, column.len());
        }
        (0..)
            .zip(&rows)
            .filter(|it| !it.1.is_empty())
            .for_each(|(at, row)| by_count[0].insert(at, row.len()));
        Self { multiples: vec![0.0; rows.len()], columns, rows, by_count, found: Vec::new(), steps: 0 }
    }

    fn choose_pivot(&mut self) -> Option<(u32, u32)> {
        let Self { columns, rows, by_count, found, steps, .. } = self;
        let (mut best, mut least, mut searched) = (None, usize::MAX, 0);
        for count in 1..by_count[0].0.len().max(by_count[1].0.len()) {
            let mut consider = |column: u32, only_row: Option<u32>| {
                let entries = &columns[column as usize];
                if only_row.is_some() && (entries.len() - 1) * (count - 1) >= least {
                    return;
                }
                *steps += entries.len();
                let floor = THRESHOLD * entries.iter().fold(0.0, |most, it| it.1.abs().max(most));
                for &(row, value) in entries.iter().filter(|it| only_row.is_none_or(|row| row == it.0)) {
                    let fill = (entries.len() - 1) * (rows[row as usize].len() - 1);
                    if fill < least && value.abs() >= floor.max(SMALLEST_PIVOT) {
                        (best, least) = (Some((row, column)), fill);
                    }
                }
            };
            by_count[1].newest(count, |it| columns[it as usize].len(), found);
            found.iter().for_each(|&column| consider(column, None));
            searched += found.len();
            if searched < LINES_SEARCHED {
                by_count[0].newest(count, |it| rows[it as usize].len(), found);
                for &row in &*found {
                    rows[row as usize].iter().for_each(|&column| consider(column, Some(row)));
                }
                searched += found.len();
            }
            if best.is_some() && (searched >= LINES_SEARCHED || least <= count * count) {
                break;
            }
        }
        best
    }

    fn pivot(&mut self, row: u32, column: u32, result: &mut GaussianElimination) {
        let Self { columns, rows, by_count, multiples, steps, .. } = self;
        let mut below = std::mem::take(&mut columns[column as usize]);
        let pivot = take_entry(&mut below, row);
        for (other, value) in &mut below {
            *value /= pivot;
            rows[*other as usize].retain(|&it| it != column);
        }
        let beside = std::mem::take(&mut rows[row as usize]).into_iter().filter(|&it| it != column);
        result.upper.push_line(beside.map(|at| {
            let entries = &mut columns[at as usize];
            let times = take_entry(entries, row);
            *steps += entries.len() + 2 * below.len();
            below.iter().for_each(|&(other, multiple)| multiples[other as usize] = multiple);
            entries.retain_mut(|(other, value)| {
                *value -= times * std::mem::take(&mut multiples[*other as usize]);
                let is_kept = value.abs() > NEGLIGIBLE;
                if !is_kept {
                    rows[*other as usize].retain(|&it| it != at);
                }
                is_kept
            });
            for &(other, _) in &below {
                let fill = -times * std::mem::take(&mut multiples[other as usize]);
                if fill.abs() > NEGLIGIBLE {
                    entries.push((other, fill));
                    rows[other as usize].push(at);
                }
            }
            by_count[1].insert(at, entries.len());
            (at, times)
        }));
        below.iter().for_each(|&(other, _)| by_count[0].insert(other, rows[other as usize].len()));
        result.lower.push_line(below);
        result.pivots.push((row, column, pivot));
    }
}

fn take_entry(column: &mut Vec<Nonzero>, row: u32) -> f64 {
    let at = column.iter().position(|it| it.0 == row).expect("the rows' patterns match the columns");
    column.swap_remove(at).1
}
