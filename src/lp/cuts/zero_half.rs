//! {0, ½}-cuts (Caprara and Fischetti 1996), found by Gaussian elimination modulo 2 (Koster, Zymolka and Kutschka
//! 2009): a set of rows whose sum has an odd side, little slack, and even coefficients on the columns that are off
//! their bounds.

use super::Optimum;
use super::mir::{Rounder, is_nearer_high};
use crate::lp::{INTEGRALITY, Row};

/// Only so many of the tightest rows take part.
const MOST_ROWS: usize = 3000;
const MOST_CUTS: usize = 200;

/// A sum of rows, modulo 2.
#[derive(Clone)]
struct ParityRow {
    /// Bits for the odd columns, and then for the rows that were added.
    bits: Vec<u64>,
    is_odd: bool,
    /// At most this, as a row that was added twice still counts.
    slack: f64,
    is_used: bool,
}

fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    let of_word = |(at, &word): (usize, &u64)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| 64 * at + rest.trailing_zeros() as usize)
    };
    words.iter().enumerate().flat_map(of_word)
}

pub(super) fn separate(optimum: Optimum<'_>, rounder: &mut Rounder<'_>) -> Vec<Row> {
    let Optimum { rows, bounds, point } = optimum;
    // As the rounder chooses it: each column's nearer bound, and its distance from it.
    let nearer = |column: usize| {
        let ((low, high), value) = (bounds[column], point[column]);
        if value - low as f64 <= high as f64 - value {
            (low, value - low as f64)
        } else {
            (high, high as f64 - value)
        }
    };
    let mut columns: Vec<_> = (0..point.len()).filter(|&column| nearer(column).1 > INTEGRALITY).collect();
    columns.sort_by(|&a, &b| nearer(b).1.total_cmp(&nearer(a).1));
    let mut places = vec![None; point.len()];
    columns.iter().enumerate().for_each(|(place, &column)| places[column] = Some(place));
    let has_odd_place =
        |row: &Row| row.terms.iter().any(|it| it.1 % 2 != 0 && places[it.0 as usize].is_some());
    let sides = rows.iter().enumerate().filter(|it| has_odd_place(&it.1.row));
    let mut tight: Vec<_> =
        sides.map(|(at, it)| (at, is_nearer_high(&it.row, point))).filter(|it| it.1.1 < 0.9).collect();
    tight.sort_by_key(|&(at, (_, slack))| ((slack * 1e4) as u32, rows[at].row.terms.len()));
    tight.truncate(MOST_ROWS);
    let width = columns.len().div_ceil(64);
    let parity_row = |(number, &(at, (is_high, slack))): (usize, &(usize, (bool, f64)))| {
        let (row, mut bits) = (&rows[at].row, vec![0; width + tight.len().div_ceil(64)]);
        let mut is_odd = (if is_high { row.high } else { row.low }) % 2 != 0;
        for &(column, _) in row.terms.iter().filter(|it| it.1 % 2 != 0) {
            is_odd ^= nearer(column as usize).0 % 2 != 0;
            places[column as usize].inspect(|place| bits[place / 64] |= 1 << (place % 64));
        }
        bits[width + number / 64] |= 1 << (number % 64);
        ParityRow { bits, is_odd, slack, is_used: false }
    };
    let mut sums: Vec<_> = tight.iter().enumerate().map(parity_row).collect();
    *rounder.steps += 10 * rows.iter().map(|it| it.row.terms.len()).sum::<usize>();
    for (place, &column) in columns.iter().enumerate() {
        let has = |sum: &ParityRow| sum.bits[place / 64] >> (place % 64) & 1 == 1;
        let Some(at) = sums.iter().position(|it| !it.is_used && it.slack < INTEGRALITY && has(it)) else {
            continue;
        };
        let pivot = sums[at].clone();
        for (_, sum) in sums.iter_mut().enumerate().filter(|it| it.0 != at && has(it.1)) {
            sum.bits.iter_mut().zip(&pivot.bits).for_each(|(own, other)| *own ^= other);
            sum.is_odd ^= pivot.is_odd;
            *rounder.steps += pivot.bits.len();
        }
        // No other row has the column now, so it is as good as this one's slack.
        sums[at].bits[place / 64] ^= 1 << (place % 64);
        (sums[at].slack, sums[at].is_used) = (pivot.slack + nearer(column).1, true);
        *rounder.steps += 2 * sums.len();
    }
    let weight =
        |sum: &ParityRow| sum.slack + ones(&sum.bits[..width]).map(|it| nearer(columns[it]).1).sum::<f64>();
    sums.retain(|sum| sum.is_odd && weight(sum) < 0.95);
    sums.sort_by_cached_key(|sum| ((weight(sum) * 10.0) as u32, ones(&sum.bits[width..]).count()));
    let cut =
        |sum: &ParityRow| rounder.round_half_sum(ones(&sum.bits[width..]).map(|number| tight[number].0));
    sums.iter().take(MOST_CUTS).filter_map(cut).collect()
}
