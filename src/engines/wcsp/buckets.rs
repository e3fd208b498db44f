//! Gives the eliminated variables their values: lists the ways, or counts them.

use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::table::{Cost, CostTable, FORBIDDEN, place, plus};

/// An eliminated variable, with the tables that it had then.
pub(super) struct VariableBucket {
    pub(super) variable: usize,
    /// Ascending. They were eliminated later, or never.
    pub(super) neighbours: Vec<usize>,
    pub(super) tables: Vec<CostTable>,
}

impl VariableBucket {
    /// The values that cost at most `slack` more than the best, each with that excess. The best is last.
    fn choices(&self, sizes: &[usize], assignment: &mut [usize], slack: Cost) -> Vec<(Cost, usize)> {
        let priced = (0..sizes[self.variable]).map(|value| {
            assignment[self.variable] = value;
            (self.tables.iter().fold(0, |total, table| plus(total, table.cost(sizes, assignment))), value)
        });
        let mut choices: Vec<_> = priced.filter(|&(cost, _)| cost < FORBIDDEN).collect();
        let least = choices.iter().min().map_or(0, |&(cost, _)| cost);
        choices.iter_mut().for_each(|(cost, _)| *cost -= least);
        choices.retain(|&(excess, _)| excess <= slack);
        choices.sort_unstable_by(|a, b| b.cmp(a));
        choices
    }

    /// Sets the neighbours to their assignment at a place, and gives the choices then.
    fn choices_at(
        &self,
        mut at: usize,
        sizes: &[usize],
        assignment: &mut [usize],
        slack: Cost,
    ) -> Vec<(Cost, usize)> {
        for &neighbour in self.neighbours.iter().rev() {
            (assignment[neighbour], at) = (at % sizes[neighbour], at / sizes[neighbour]);
        }
        self.choices(sizes, assignment, slack)
    }
}

/// Visits each way to extend an assignment that costs at most `slack` more than the best, the best first.
pub(super) fn for_each_extension(
    buckets: &[VariableBucket],
    sizes: &[usize],
    assignment: &mut [usize],
    mut slack: Cost,
    visit: &mut dyn FnMut(&[usize]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    // The choices not yet taken: a bucket, a value, and the slack that it leaves.
    let (mut untried, mut left) = (Vec::new(), buckets.len());
    loop {
        if let Some(next) = left.checked_sub(1) {
            let choices = buckets[next].choices(sizes, assignment, slack);
            untried.extend(choices.into_iter().map(|(excess, value)| (next, value, slack - excess)));
        } else {
            visit(assignment)?;
        }
        let Some((at, value, rest)) = untried.pop() else { return ControlFlow::Continue(()) };
        (assignment[buckets[at].variable], left, slack) = (value, at, rest);
    }
}

/// A number of extensions, and the greatest excess among them.
pub(super) type TieCount = (BigUint, Cost);

/// Counts the extensions in which each variable on its own keeps within `slack`. If the greatest excess
/// does too, they are those that `for_each_extension` visits.
pub(super) fn count_extensions(
    buckets: &[VariableBucket],
    sizes: &[usize],
    given: &[usize],
    slack: Cost,
) -> TieCount {
    let mut bucket_of = vec![buckets.len(); sizes.len()];
    buckets.iter().enumerate().for_each(|(at, bucket)| bucket_of[bucket.variable] = at);
    // The last entry is for the buckets that hang on no other.
    let mut children = vec![Vec::new(); buckets.len() + 1];
    for (at, bucket) in buckets.iter().enumerate() {
        children[bucket.neighbours.iter().map(|&it| bucket_of[it]).min().unwrap_or(buckets.len())].push(at);
    }
    let context = |at: usize, assignment: &[usize]| place(&buckets[at].neighbours, sizes, assignment);
    // By bucket, the assignments of its neighbours that occur, ascending.
    let (mut contexts, mut assignment) = (vec![Vec::new(); buckets.len()], given.to_vec());
    children[buckets.len()].iter().for_each(|&root| contexts[root].push(context(root, given)));
    for (at, bucket) in buckets.iter().enumerate().rev() {
        let (earlier, [own, ..]) = contexts.split_at_mut(at) else { break };
        own.sort_unstable();
        own.dedup();
        for &place in own.iter() {
            for (_, value) in bucket.choices_at(place, sizes, &mut assignment, slack) {
                assignment[bucket.variable] = value;
                children[at].iter().for_each(|&child| earlier[child].push(context(child, &assignment)));
            }
        }
    }
    let mut tallies: Vec<Vec<TieCount>> = Vec::new();
    let product = |tallies: &[Vec<TieCount>], parent: usize, assignment: &[usize]| {
        children[parent].iter().fold((BigUint::from(1_u8), 0), |(count, excess): TieCount, &child| {
            let (more, further) =
                &tallies[child][contexts[child].partition_point(|&it| it < context(child, assignment))];
            (count * more, plus(excess, *further))
        })
    };
    for (at, bucket) in buckets.iter().enumerate() {
        let tally = |&place: &usize| {
            let choices = bucket.choices_at(place, sizes, &mut assignment, slack);
            choices.into_iter().fold((BigUint::ZERO, 0), |(total, most): TieCount, (excess, value)| {
                assignment[bucket.variable] = value;
                let (count, further) = product(&tallies, at, &assignment);
                (total + count, most.max(plus(excess, further)))
            })
        };
        let own = contexts[at].iter().map(tally).collect();
        // Counts can have as many digits as there are variables, so only those still needed are kept.
        children[at].iter().for_each(|&child| tallies[child] = Vec::new());
        tallies.push(own);
    }
    product(&tallies, buckets.len(), given)
}
