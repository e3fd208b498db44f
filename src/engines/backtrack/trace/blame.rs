//! Finds which of the constraints that were merged into one factor is at fault.

use super::Cause;
use crate::engines::backtrack::check::{Check, Obligation};
use crate::graph::{Exprs, IntSet, Origin};
use crate::presolve::split::Subconstraint;

/// Among more constraints than this, no smaller group is sought for a fault that they share.
const MOST_SHRUNK: usize = 32;

/// Divides `values`, which fail the parts together, by cause. `passing` gives those that may pass a check.
pub(super) fn share_blame(
    exprs: &Exprs,
    parts: &[Subconstraint],
    mut values: IntSet,
    mut passing: impl FnMut(&Check, &IntSet) -> IntSet,
) -> Vec<(IntSet, Cause)> {
    let mut parts = parts.to_vec();
    parts.sort_by_key(|part| part.origin);
    let mut suspects: Vec<&[Subconstraint]> = parts.chunk_by(|a, b| a.origin == b.origin).collect();
    let mut failing = |suspects: &[&[Subconstraint]], values: &IntSet| {
        let demands = suspects.iter().copied().flatten().map(|part| Obligation::Rule(part.rule));
        values.difference(&passing(&Check::new(exprs, demands), values))
    };
    let mut shares = Vec::new();
    if suspects.len() > 1 {
        for suspect in &suspects {
            let own = failing(&[suspect], &values);
            if own.len() > 0 {
                values = values.difference(&own);
                shares.push((own, Cause::Rules(vec![suspect[0].origin])));
            }
        }
    }
    if values.len() > 0 {
        if (3..=MOST_SHRUNK).contains(&suspects.len()) {
            for index in (0..suspects.len()).rev() {
                let suspect = suspects.remove(index);
                if suspects.is_empty() || failing(&suspects, &values) != values {
                    suspects.insert(index, suspect);
                }
            }
        }
        shares.push((values, Cause::Rules(suspects.iter().map(|parts| parts[0].origin).collect())));
    }
    shares
}

/// All the constraints that these causes name, as one cause.
pub(super) fn joint<'a>(causes: impl IntoIterator<Item = &'a Cause>) -> Cause {
    let mut origins: Vec<Origin> = Vec::new();
    for cause in causes {
        match cause {
            Cause::Rules(own) => origins.extend(own),
            _ => return cause.clone(),
        }
    }
    origins.sort_unstable();
    origins.dedup();
    if origins.is_empty() { Cause::Various } else { Cause::Rules(origins) }
}
