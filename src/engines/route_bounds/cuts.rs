//! Inequalities that a fractional point of the arcs breaks.
//!
//! A set of stops needs so many routes as its load fills, and at least one (Laporte and Nobert 1983). A path that
//! misses a window cannot be taken whole (Ascheuer, Fischetti and Grötschel 2000). At a whole point, one of each kind is
//! found if there is any.

use super::relaxed::RelaxedRoutes;

/// A cut must be broken by this much.
const LEAST_BREACH: f64 = 0.02;
/// So many paths are extended in one round, for each node.
const PATHS_FOR_A_NODE: usize = 200;

/// By node: those that it leads to, each with the flow.
pub(super) type Flows = Vec<Vec<(u32, f64)>>;

/// Sets of stops, each with the routes that it needs. They are grown greedily along `flows`, which count both ways.
pub(super) fn crowded_sets(routes: &RelaxedRoutes, flows: &Flows, steps: &mut usize) -> Vec<(Vec<u32>, i64)> {
    let (mut found, mut is_covered) = (Vec::new(), vec![false; flows.len()]);
    for seed in 1..flows.len() as u32 {
        if is_covered[seed as usize] {
            continue;
        }
        // By node: its flow to the set, or `None` if it is in it.
        let (mut attached, mut border) = (vec![Some(0.0); flows.len()], vec![seed]);
        let (mut set, mut inner, mut totals) = (Vec::new(), 0.0, vec![0; routes.loads.len()]);
        let mut best = (LEAST_BREACH, 0, 0);
        while let Some(at) = (0..border.len()).max_by(|&a, &b| {
            attached[border[a] as usize].partial_cmp(&attached[border[b] as usize]).unwrap_or(a.cmp(&b))
        }) {
            let node = border.swap_remove(at);
            inner += attached[node as usize].take().unwrap_or(0.0);
            set.push(node);
            for &(other, flow) in flows[node as usize].iter().filter(|it| it.0 != 0) {
                if let Some(sum) = &mut attached[other as usize] {
                    border.extend((*sum == 0.0).then_some(other));
                    *sum += flow;
                }
            }
            totals
                .iter_mut()
                .zip(&routes.loads)
                .for_each(|(total, (amounts, _))| *total += amounts[node as usize]);
            let needed = totals
                .iter()
                .zip(&routes.loads)
                .map(|(total, (_, limit))| (total + limit - 1) / limit)
                .fold(1, i64::max);
            let breach = inner - (set.len() as i64 - needed) as f64;
            best = if breach > best.0 + 1e-9 { (breach, set.len(), needed) } else { best };
            *steps += 30 + 4 * border.len();
        }
        set.truncate(best.1);
        set.iter().for_each(|&node| is_covered[node as usize] = true);
        found.extend((best.1 > 0).then_some((set, best.2)));
    }
    found
}

/// Paths that miss a window, and whose arcs together lack less than a whole one.
pub(super) fn late_paths(routes: &RelaxedRoutes, flows: &Flows, steps: &mut usize) -> Vec<Vec<u32>> {
    let mut found = Vec::new();
    for clock in &routes.clocks {
        // Each path with its level and what it lacks. A shorter one gives the stronger cut, so the depot comes last.
        let mut waiting: Vec<_> =
            (0..flows.len() as u32).map(|node| (vec![node], clock.windows[node as usize].0, 0.0)).collect();
        let mut allowed = PATHS_FOR_A_NODE * flows.len();
        while let Some((path, level, lack)) = waiting.pop().filter(|_| allowed > 0 || found.is_empty()) {
            let from = path[path.len() - 1];
            for &(to, flow) in flows[from as usize].iter().filter(|it| lack + 1.0 - it.1 < 1.0 - LEAST_BREACH)
            {
                let (opens, closes) = clock.windows[to as usize];
                let (level, longer) =
                    ((level + clock.rises.get(from, to)).max(opens), [&path[..], &[to]].concat());
                if to != 0 && path.contains(&to) {
                    continue;
                } else if level > closes {
                    found.push(longer);
                } else if to != 0 {
                    waiting.push((longer, level, lack + 1.0 - flow));
                }
                allowed = allowed.saturating_sub(1);
                *steps += 60;
            }
        }
    }
    found.sort_by_key(Vec::len);
    found.truncate(flows.len());
    found
}
