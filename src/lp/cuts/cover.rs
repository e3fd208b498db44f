//! Cuts on a knapsack: a minimal cover, lifted as by Balas (1975), and the count of the items that fit.

use super::Optimum;
use crate::lp::{Bit, INTEGRALITY, Row};

pub(super) fn separate(row: &Row, optimum: Optimum<'_>, cuts: &mut Vec<Row>, steps: &mut usize) {
    *steps += row.terms.len();
    if row.terms.iter().all(|term| term.1.abs() == 1) {
        return;
    }
    for side in row.sides() {
        let (mut items, room) = row.knapsack(side, optimum.bounds);
        *steps += 60 * items.len();
        if room >= 0 {
            cuts.extend(cardinality(&mut items, room, optimum));
            cuts.extend(lifted_cover(&mut items, room, optimum));
        }
    }
}

/// Of the items from some weight on, no more fit than their lightest do. This gives the most violated such cut.
fn cardinality(items: &mut [(Bit, i64)], room: i64, optimum: Optimum<'_>) -> Option<Row> {
    items.sort_unstable_by_key(|item| item.1);
    let mut taken: f64 = items.iter().map(|item| item.0.value(optimum.point)).sum();
    let (mut best, mut most, mut end, mut load) = (None, INTEGRALITY, 0, 0);
    for (start, item) in items.iter().enumerate() {
        while end < items.len() && (end < start || load + items[end].1 <= room) {
            (load, end) = (load + items[end].1, end + 1);
        }
        let violation = (taken - (end - start) as f64) / ((items.len() - start) as f64).sqrt();
        if violation > most {
            (best, most) = (Some((start, end - start)), violation);
        }
        (taken, load) = (taken - item.0.value(optimum.point), load - item.1);
    }
    let (start, count) = best?;
    Row::of_bits(items[start..].iter().map(|item| (item.0, 1)), count as i128, optimum.bounds)
}

fn lifted_cover(items: &mut [(Bit, i64)], room: i64, optimum: Optimum<'_>) -> Option<Row> {
    let price = |item: &(Bit, i64)| (1.0 - item.0.value(optimum.point)) / item.1 as f64;
    items.sort_unstable_by(|a, b| price(a).total_cmp(&price(b)).then(b.1.cmp(&a.1)));
    let mut load = 0;
    let mut size = 1 + items.iter().position(|item| {
        load += item.1;
        load > room
    })?;
    for at in (0..size).rev() {
        if load - items[at].1 > room {
            (load, size) = (load - items[at].1, size - 1);
            items.swap(at, size);
        }
    }
    let (cover, others) = items.split_at_mut(size);
    cover.sort_unstable_by_key(|item| -item.1);
    let add_up = |sum: &mut i64, item: &(Bit, i64)| {
        *sum += item.1;
        Some(*sum)
    };
    let heaviest: Vec<_> = cover.iter().scan(0, add_up).collect();
    let lifted =
        others.iter().map(|&(bit, weight)| (bit, heaviest.partition_point(|&sum| sum <= weight) as i64));
    Row::of_bits(cover.iter().map(|item| (item.0, 1)).chain(lifted), size as i128 - 1, optimum.bounds)
}
