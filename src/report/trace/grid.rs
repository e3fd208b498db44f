//! The rows of the page's grid. The page knows a value only by its *rank* in the declared domain, from 0,
//! and never calculates with the values, which a script could not hold exactly.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use crate::api::text::one_line;
use crate::api::{Model, VariableNode};

/// A domain with more values is drawn as a bar, and not as cells.
const MOST_CELLS: u64 = 40;
/// A gap narrower than this part of a bar cannot be seen.
const BAR_RESOLUTION: u64 = 400;
/// So many variables are rows even if no step names them.
const FIRST_ROWS: usize = 900;

/// The runs of ranks that `values` take in a `domain` of that `size`, each as its first rank and its length.
pub(super) fn ranks(domain: &[(i64, i64)], size: u64, values: &[(i64, i64)]) -> Vec<(u64, u64)> {
    let unseen_gap = size / BAR_RESOLUTION;
    let (mut runs, mut ranks_before) = (Vec::<(u64, u64)>::new(), 0);
    let mut rest = values.iter().peekable();
    for &(start, end) in domain {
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

fn label(variable: VariableNode<'_>, code: i64) -> String {
    one_line(&variable.value(code).quoted()).into_owned()
}

/// Such as `3` or `1..500`.
pub(super) fn range_label(variable: VariableNode<'_>, (low, high): (i64, i64)) -> String {
    if low == high {
        label(variable, low)
    } else {
        format!("{}..{}", label(variable, low), label(variable, high))
    }
}

pub(super) fn bounds(ranges: &[(i64, i64)]) -> Option<(i64, i64)> {
    Some((ranges.first()?.0, ranges.last()?.1))
}

/// The ends of what a removal leaves of a wide domain, which may be too thin to see on its bar.
pub(super) fn remains(variable: VariableNode<'_>, left: Option<(i64, i64)>) -> Option<Json> {
    (variable.size() > MOST_CELLS).then(|| match left {
        Some((low, high)) => {
            let ends = ranks(variable.ranges(), variable.size(), &[(low, low), (high, high)]);
            json!({"label": range_label(variable, (low, high)), "ranks": ends})
        }
        None => json!({"label": "none", "ranks": []}),
    })
}

/// The rows, and the distinct domains that they refer to. A wide domain has labels only for its ends.
pub(super) fn rows(model: &Model, mut shown: BTreeSet<usize>) -> (Vec<Json>, Vec<Json>) {
    shown.extend(0..model.variables().len().min(FIRST_ROWS));
    let mut domains = IndexSet::new();
    let row = |id: usize| {
        let variable = model.variable(id);
        let labels: Vec<_> = match bounds(variable.ranges()) {
            Some((low, high)) if variable.size() > MOST_CELLS => {
                vec![label(variable, low), label(variable, high)]
            }
            _ => variable.values().map(|value| one_line(&value.quoted()).into_owned()).collect(),
        };
        let (domain, _) = domains.insert_full((variable.size(), labels));
        let square = variable.element().and_then(|(array, key)| {
            let [row, column] = &key[..] else { return None };
            Some(json!([array, one_line(&row.to_string()), one_line(&column.to_string())]))
        });
        json!({"id": id, "name": one_line(&variable.name()), "domain": domain, "square": square})
    };
    let rows = shown.into_iter().map(row).collect();
    (rows, domains.into_iter().map(|(size, labels)| json!({"size": size, "labels": labels})).collect())
}

#[cfg(test)]
mod tests {
    use super::ranks;

    #[test]
    fn ranks_pass_over_the_holes_of_a_domain() {
        let domain = [(-5, -3), (10, 11), (20, 29)];
        assert_eq!(ranks(&domain, 15, &[(-3, -3), (10, 10), (21, 23)]), [(2, 2), (6, 3)]);
    }
}
