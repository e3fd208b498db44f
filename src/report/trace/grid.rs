//! The rows of the page's grid. The page knows a value only by its *rank* in the declared domain, from 0,
//! and never calculates with the values, which a script could not hold exactly.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use crate::engines::backtrack::Removal;
use crate::graph::{IntSet, VarId};
use crate::report::Problem;
use crate::report::printable::one_line;

/// A domain with more values is drawn as a bar, and not as cells.
const MOST_CELLS: u64 = 40;
/// A gap narrower than this part of a bar cannot be seen.
const BAR_RESOLUTION: u64 = 400;
/// So many variables are rows even if no step names them.
const FIRST_ROWS: usize = 200;

/// The runs of ranks that `values` take in `domain`, each as its first rank and its length.
pub(super) fn ranks(domain: &IntSet, values: &IntSet) -> Vec<(u64, u64)> {
    let unseen_gap = domain.len() / BAR_RESOLUTION;
    let (mut runs, mut ranks_before) = (Vec::<(u64, u64)>::new(), 0);
    let mut rest = values.ranges().iter().peekable();
    for &(start, end) in domain.ranges() {
        while let Some(&(low, high)) = rest.next_if(|&&(low, _)| low <= end) {
            let (rank, length) = (ranks_before + low.abs_diff(start), high.abs_diff(low) + 1);
            match runs.last_mut() {
                Some((first, run)) if rank <= *first + *run + unseen_gap => *run = rank + length - *first,
                _ => runs.push((rank, length)),
            }
        }
        ranks_before += end.abs_diff(start) + 1;
    }
    runs
}

/// Such as `3` or `1..500`.
pub(super) fn range_label(problem: &dyn Problem, variable: VarId, (low, high): (i64, i64)) -> String {
    let name = |value| one_line(&problem.value_name(variable, value)).into_owned();
    if low == high { name(low) } else { format!("{}..{}", name(low), name(high)) }
}

/// The ends of what a removal leaves of a wide domain, which may be too thin to see on its bar.
pub(super) fn remains(problem: &dyn Problem, &Removal { variable, left, .. }: &Removal) -> Option<Json> {
    let domain = &problem.graph().domains[variable.index()];
    (domain.len() > MOST_CELLS).then(|| match left {
        Some((low, high)) => {
            json!({"label": range_label(problem, variable, (low, high)), "ranks": ranks(domain, &[low, high].into_iter().collect())})
        }
        None => json!({"label": "none", "ranks": []}),
    })
}

/// The rows, and the distinct domains that they refer to. A wide domain has labels only for its ends.
pub(super) fn rows(problem: &dyn Problem, mut shown: BTreeSet<VarId>) -> (Vec<Json>, Vec<Json>) {
    let declared = &problem.graph().domains;
    shown.extend((0..declared.len().min(FIRST_ROWS) as u32).map(VarId));
    let mut domains = IndexSet::new();
    let row = |variable: VarId| {
        let domain = &declared[variable.index()];
        let label = |value| one_line(&problem.value_name(variable, value)).into_owned();
        let labels: Vec<_> = match domain.bounds() {
            Some((low, high)) if domain.len() > MOST_CELLS => vec![label(low), label(high)],
            _ => domain.iter().map(label).collect(),
        };
        let (domain, _) = domains.insert_full((domain.len(), labels));
        json!({"id": variable.0, "name": one_line(&problem.variable_name(variable)), "domain": domain})
    };
    let rows = shown.into_iter().map(row).collect();
    (rows, domains.into_iter().map(|(size, labels)| json!({"size": size, "labels": labels})).collect())
}

#[cfg(test)]
mod tests {
    use super::ranks;
    use crate::graph::IntSet;

    #[test]
    fn ranks_pass_over_the_holes_of_a_domain() {
        let domain = IntSet::from_ranges([(-5, -3), (10, 11), (20, 29)]);
        assert_eq!(ranks(&domain, &IntSet::from_ranges([(-3, -3), (10, 10), (21, 23)])), [(2, 2), (6, 3)]);
    }
}
