//! Subtour elimination (Dantzig, Fulkerson and Johnson 1954): some arc leaves every proper subset of a tour's nodes.
//! The subsets are the cuts of each phase of Stoer and Wagner's minimum cut (1997).

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Optimum;
use crate::lp::{INTEGRALITY, Row, TourArc};

/// Flows are compared as whole multiples of one over this.
const UNIT: f64 = 1e6;
const MOST_CUTS: usize = 100;

pub(super) fn separate(arcs: &[TourArc], optimum: Optimum<'_>, cuts: &mut Vec<Row>, steps: &mut usize) {
    let nodes = arcs.iter().map(|arc| arc.from.max(arc.to) as usize + 1).max().unwrap_or(0);
    let mut flows = vec![FxHashMap::<u32, i64>::default(); nodes];
    for arc in arcs.iter().filter(|arc| arc.from != arc.to) {
        let flow = arc.taken.map_or(1.0, |bit| bit.value(optimum.point));
        for (a, b) in [(arc.from, arc.to), (arc.to, arc.from)].into_iter().filter(|_| flow > INTEGRALITY) {
            *flows[a as usize].entry(b).or_default() += (flow * UNIT) as i64;
        }
    }
    *steps += 4 * arcs.len();
    for subset in thin_cuts(flows, steps) {
        let mut is_inside = vec![2 * subset.len() > nodes; nodes];
        subset.iter().for_each(|&node| is_inside[node as usize] ^= true);
        // With one arc out of each node, this is the shorter way to say that an arc leaves the smaller side.
        let inner = arcs.iter().filter(|arc| is_inside[arc.from as usize] && is_inside[arc.to as usize]);
        let certain = inner.clone().filter(|arc| arc.taken.is_none()).count();
        let most = subset.len().min(nodes - subset.len()) as i128 - 1 - certain as i128;
        cuts.extend(Row::of_bits(inner.filter_map(|arc| Some((arc.taken?, 1))), most, optimum.bounds));
        *steps += 4 * arcs.len();
    }
}

/// Sets of nodes with a flow of less than 2 across their border.
fn thin_cuts(mut flows: Vec<FxHashMap<u32, i64>>, steps: &mut usize) -> Vec<Vec<u32>> {
    let mut members: Vec<Vec<u32>> = (0..flows.len() as u32).map(|node| vec![node]).collect();
    let (mut alive, mut found): (Vec<u32>, _) = ((0..flows.len() as u32).collect(), Vec::new());
    while alive.len() > 1 && found.len() < MOST_CUTS {
        let mut attached = vec![Some(0); flows.len()];
        let mut queue: BinaryHeap<_> = alive.iter().map(|&node| (0, node)).collect();
        let (mut before_last, mut last) = (0, 0);
        while let Some((_, node)) = queue.pop() {
            if attached[node as usize].take().is_some() {
                (before_last, last) = (last, node);
                for (&other, flow) in &flows[node as usize] {
                    queue.extend(attached[other as usize].as_mut().map(|sum| {
                        *sum += flow;
                        (*sum, other)
                    }));
                }
            }
            *steps += 30;
        }
        let (border, merged) =
            (std::mem::take(&mut flows[last as usize]), std::mem::take(&mut members[last as usize]));
        if border.values().sum::<i64>() < (1.99 * UNIT) as i64 {
            found.push(merged.clone());
        }
        for (other, flow) in border {
            flows[other as usize].remove(&last);
            for (a, b) in [(other, before_last), (before_last, other)].into_iter().filter(|it| it.0 != it.1) {
                *flows[a as usize].entry(b).or_default() += flow;
            }
        }
        members[before_last as usize].extend(merged);
        alive.retain(|&node| node != last);
    }
    found
}
