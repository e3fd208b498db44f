//! Lower bounds by mini-bucket elimination (Dechter and Rish 2003), with moment matching (Ihler, Flerova,
//! Dechter and Otten 2012).
//!
//! Variables are eliminated from the last to the first. A bucket that is too large is split, and each part
//! eliminates the variable on its own. Before that the parts share out their costs so that they agree on it.

use super::network::CostNetwork;
use super::table::{CostTable, FORBIDDEN, plus, union, volume};
use crate::base::{Control, WcspParams};

struct MiniBucket {
    /// The network's tables, and then the messages, are numbered in turn.
    members: Vec<usize>,
    /// Ascending, so the bucket's variable is last.
    scope: Vec<usize>,
}

/// How to split the buckets, and what that will cost.
pub(super) struct Plan {
    /// In the order of elimination. Each makes one message.
    buckets: Vec<(usize, Vec<MiniBucket>)>,
    pub(super) work: usize,
    pub(super) entries: usize,
}

/// A bound on the tables below a variable, as a function of variables above it.
pub(super) struct Message {
    pub(super) table: CostTable,
    pub(super) sender: usize,
}

impl Plan {
    /// No part has more than `limit` assignments, unless one table alone has.
    pub(super) fn new(
        CostNetwork { sizes, tables, .. }: &CostNetwork,
        limit: usize,
        params: &WcspParams,
    ) -> Self {
        let mut scopes: Vec<_> = tables.iter().map(|table| table.scope.clone()).collect();
        let mut waiting = vec![Vec::new(); sizes.len()];
        scopes.iter().enumerate().for_each(|(at, scope)| waiting[scope[scope.len() - 1]].push(at));
        let mut plan = Self { buckets: Vec::new(), work: 0, entries: 0 };
        while let Some(members) = waiting.pop() {
            let parts = partition(members, &scopes, sizes, limit, params.wcsp_buckets_tried);
            for MiniBucket { members, scope } in &parts {
                let rest = &scope[..scope.len() - 1];
                let passes = (members.len().min(4) + 1) * parts.len().min(2);
                plan.work = plan.work.saturating_add(volume(scope, sizes).saturating_mul(passes) + 500);
                plan.entries = plan.entries.saturating_add(volume(rest, sizes));
                rest.last().into_iter().for_each(|&receiver| waiting[receiver].push(scopes.len()));
                scopes.push(rest.to_vec());
            }
            plan.buckets.push((waiting.len(), parts));
        }
        plan
    }

    pub(super) fn is_exact(&self) -> bool {
        self.buckets.iter().all(|(_, parts)| parts.len() <= 1)
    }

    /// `None` if the run is cancelled.
    pub(super) fn messages(
        &self,
        CostNetwork { sizes, tables, .. }: &CostNetwork,
        control: &Control,
    ) -> Option<Vec<Message>> {
        let mut messages: Vec<Message> = Vec::new();
        for &(sender, ref parts) in &self.buckets {
            let table = |&at: &usize| tables.get(at).unwrap_or_else(|| &messages[at - tables.len()].table);
            let summands = |part: &MiniBucket| {
                with_small_summed(part.members.iter().map(table).collect(), &part.scope, sizes)
            };
            let summands: Vec<_> = parts.iter().map(summands).collect();
            let summands: Vec<Vec<_>> =
                summands.iter().map(|(large, small)| large.iter().copied().chain(small).collect()).collect();
            let (shifts, mut sent) = (matching_shifts(parts, &summands, sizes), Vec::new());
            for (at, (part, summands)) in parts.iter().zip(&summands).enumerate() {
                if control.is_cancelled() {
                    return None;
                }
                // The shift goes first, so that what it takes away is never taken from a sum that was cut off.
                let all: Vec<_> = shifts.get(at).into_iter().chain(summands.iter().copied()).collect();
                let mut table =
                    CostTable::eliminating(sender, &all, part.scope[..part.scope.len() - 1].to_vec(), sizes);
                for cost in table.costs.iter_mut().filter(|cost| **cost > FORBIDDEN / 2) {
                    *cost = FORBIDDEN;
                }
                sent.push(Message { table, sender });
            }
            messages.append(&mut sent);
        }
        Some(messages)
    }
}

/// Largest first, each table joins the part that it enlarges least.
fn partition(
    mut members: Vec<usize>,
    scopes: &[Vec<usize>],
    sizes: &[usize],
    limit: usize,
    tried: usize,
) -> Vec<MiniBucket> {
    members.sort_by_key(|&member| std::cmp::Reverse(volume(&scopes[member], sizes)));
    let mut parts: Vec<MiniBucket> = Vec::new();
    for member in members {
        let scope = &scopes[member];
        // Only the latest parts are tried, or a variable with very many tables would take quadratic time.
        let fits = parts.iter_mut().rev().take(tried).filter_map(|part| {
            let new = scope.iter().filter(|variable| !part.scope.contains(variable));
            let growth = new.fold(1_usize, |growth, &variable| growth.saturating_mul(sizes[variable]));
            (growth == 1 || growth.saturating_mul(volume(&part.scope, sizes)) <= limit)
                .then_some((growth, part))
        });
        match fits.min_by_key(|&(growth, _)| growth) {
            Some((_, part)) => {
                part.scope = union(&part.scope, scope);
                part.members.push(member);
            }
            None => parts.push(MiniBucket { members: vec![member], scope: scope.clone() }),
        }
    }
    parts
}

/// Sums the smallest tables first, which saves a pass over the whole scope for each. They come largest first.
fn with_small_summed<'a>(
    mut tables: Vec<&'a CostTable>,
    whole: &[usize],
    sizes: &[usize],
) -> (Vec<&'a CostTable>, Option<CostTable>) {
    let (mut scope, mut kept) = (Vec::new(), tables.len());
    while kept > 0 {
        let wider = union(&scope, &tables[kept - 1].scope);
        if volume(&wider, sizes) > volume(whole, sizes) / 4 {
            break;
        }
        (scope, kept) = (wider, kept - 1);
    }
    let sum = (tables.len() > kept + 1).then(|| CostTable::sum(&tables.split_off(kept), scope, sizes));
    (tables, sum)
}

/// For each part, what makes its least costs on the variables that all share equal to those of the others.
/// The shifts add up to 0 wherever no part forbids, and may be negative. A lone part gets none.
fn matching_shifts(parts: &[MiniBucket], summands: &[Vec<&CostTable>], sizes: &[usize]) -> Vec<CostTable> {
    let [first, _, ..] = parts else { return Vec::new() };
    let mut shared = first.scope.clone();
    shared.retain(|variable| parts.iter().all(|part| part.scope.contains(variable)));
    let marginal = |(part, tables): (&MiniBucket, &Vec<_>)| {
        CostTable::marginal(tables, &part.scope, shared.clone(), sizes)
    };
    let mut shifts: Vec<_> = parts.iter().zip(summands).map(marginal).collect();
    let count = parts.len() as i64;
    for at in 0..volume(&shared, sizes) {
        let total = shifts.iter().fold(0, |total, marginal| plus(total, marginal.costs[at]));
        for (rank, shift) in (0..).zip(&mut shifts) {
            let share = total / count + i64::from(rank < total % count);
            shift.costs[at] = if total == FORBIDDEN { FORBIDDEN } else { share - shift.costs[at] };
        }
    }
    shifts
}
