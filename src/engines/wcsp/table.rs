//! Cost functions as dense tables, and the sums and minima that elimination is made of.

pub(super) type Cost = i64;

/// Is told of each assignment that ties with the best, and of how much more it costs.
pub(super) type OnTie<'a> = &'a mut dyn FnMut(&[usize], Cost) -> std::ops::ControlFlow<()>;

/// The cost of what is not allowed. Sums are cut off at it.
pub(super) const FORBIDDEN: Cost = 1 << 60;
/// So many costs can be added to a sum before it must be cut off.
const ADDED_AT_ONCE: usize = 6;
/// A network's greatest allowed costs add up to at most this, which leaves room to shift them.
pub(super) const MOST_IN_ALL: Cost = 1 << 56;
/// Entries are summed in blocks of about this many, which stay in the first-level cache.
const BLOCK: usize = 512;

pub(super) fn plus(a: Cost, b: Cost) -> Cost {
    (a + b).min(FORBIDDEN)
}

/// The number of assignments of some variables, or `usize::MAX` if it is more. `sizes` is by variable.
pub(super) fn volume(scope: &[usize], sizes: &[usize]) -> usize {
    scope.iter().fold(1, |volume, &variable| volume.saturating_mul(sizes[variable]))
}

/// The place of an assignment of the scope, in dictionary order.
pub(super) fn place(scope: &[usize], sizes: &[usize], assignment: &[usize]) -> usize {
    scope.iter().fold(0, |place, &variable| place * sizes[variable] + assignment[variable])
}

/// The variables of two ascending scopes, ascending.
pub(super) fn union(a: &[usize], b: &[usize]) -> Vec<usize> {
    let mut both = [a, b].concat();
    both.sort();
    both.dedup();
    both
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct CostTable {
    /// Ascending and distinct.
    pub(super) scope: Vec<usize>,
    /// In dictionary order of the scope's values, each within `0..=FORBIDDEN`.
    pub(super) costs: Vec<Cost>,
}

/// For each assignment of `walked`, in dictionary order, what it adds to the place in a table on `scope`.
fn offsets(walked: &[usize], scope: &[usize], sizes: &[usize]) -> Vec<usize> {
    let mut offsets = Vec::with_capacity(volume(walked, sizes));
    offsets.push(0);
    for variable in walked.iter().rev() {
        let stride =
            scope.iter().position(|it| it == variable).map_or(0, |at| volume(&scope[at + 1..], sizes));
        let known = offsets.len();
        for value in 1..sizes[*variable] {
            offsets.extend_from_within(..known);
            offsets[value * known..].iter_mut().for_each(|offset| *offset += value * stride);
        }
    }
    offsets
}

/// A walk through the assignments of some variables, a block at a time.
struct BlockWalk<'a> {
    outer: &'a [usize],
    inner: &'a [usize],
    sizes: &'a [usize],
}

impl<'a> BlockWalk<'a> {
    fn new(walked: &'a [usize], sizes: &'a [usize]) -> Self {
        let last = walked.len().saturating_sub(1);
        let split = (0..last).find(|&at| volume(&walked[at..], sizes) <= BLOCK).unwrap_or(last);
        Self { outer: &walked[..split], inner: &walked[split..], sizes }
    }

    /// The offsets of the blocks, and those within a block.
    fn layout(&self, scope: &[usize]) -> [Vec<usize>; 2] {
        [self.outer, self.inner].map(|walked| offsets(walked, scope, self.sizes))
    }

    /// Shows the sum of the tables for each block, with the block's number.
    fn sum(&self, tables: &[&CostTable], mut visit: impl FnMut(usize, &[Cost])) {
        let layouts: Vec<_> = tables.iter().map(|table| self.layout(&table.scope)).collect();
        let mut sums = vec![0; volume(self.inner, self.sizes)];
        for block in 0..volume(self.outer, self.sizes) {
            sums.fill(0);
            for (tables, layouts) in tables.chunks(ADDED_AT_ONCE).zip(layouts.chunks(ADDED_AT_ONCE)) {
                for (table, [outer, inner]) in tables.iter().zip(layouts) {
                    let costs = &table.costs[outer[block]..];
                    sums.iter_mut().zip(inner).for_each(|(sum, &offset)| *sum += costs[offset]);
                }
                sums.iter_mut().for_each(|sum| *sum = FORBIDDEN.min(*sum));
            }
            visit(block, &sums);
        }
    }
}

impl CostTable {
    pub(super) fn cost(&self, sizes: &[usize], assignment: &[usize]) -> Cost {
        self.costs[place(&self.scope, sizes, assignment)]
    }

    /// The sum of tables whose scopes lie within `scope`.
    pub(super) fn sum(tables: &[&CostTable], scope: Vec<usize>, sizes: &[usize]) -> Self {
        let mut costs = Vec::with_capacity(volume(&scope, sizes));
        BlockWalk::new(&scope, sizes).sum(tables, |_, sums| costs.extend_from_slice(sums));
        Self { scope, costs }
    }

    /// The least sum over the values of one variable. The tables' other variables lie within `scope`.
    pub(super) fn eliminating(
        variable: usize,
        tables: &[&CostTable],
        scope: Vec<usize>,
        sizes: &[usize],
    ) -> Self {
        let (walked, mut costs) =
            ([&scope[..], &[variable]].concat(), Vec::with_capacity(volume(&scope, sizes)));
        BlockWalk::new(&walked, sizes).sum(tables, |_, sums| {
            let rows = sums.chunks_exact(sizes[variable]);
            costs.extend(rows.map(|row| row.iter().fold(FORBIDDEN, |least, &cost| least.min(cost))));
        });
        Self { scope, costs }
    }

    /// The least sum for each assignment of `scope`. It, and the tables' scopes, lie within `joint`.
    pub(super) fn marginal(
        tables: &[&CostTable],
        joint: &[usize],
        scope: Vec<usize>,
        sizes: &[usize],
    ) -> Self {
        let (walk, mut costs) = (BlockWalk::new(joint, sizes), vec![FORBIDDEN; volume(&scope, sizes)]);
        let [outer, inner] = walk.layout(&scope);
        walk.sum(tables, |block, sums| {
            let costs = &mut costs[outer[block]..];
            sums.iter().zip(&inner).for_each(|(&sum, &offset)| costs[offset] = costs[offset].min(sum));
        });
        Self { scope, costs }
    }

    /// The same function under other numbers for its variables. `sizes` is by new number.
    pub(super) fn renumbered(&self, number: &[usize], sizes: &[usize]) -> Self {
        let old: Vec<_> = self.scope.iter().map(|&variable| number[variable]).collect();
        if old.is_sorted() {
            return Self { scope: old, costs: self.costs.clone() };
        }
        let scope = union(&old, &[]);
        Self { costs: offsets(&scope, &old, sizes).into_iter().map(|at| self.costs[at]).collect(), scope }
    }

    /// Takes out the least cost, and gives it.
    pub(super) fn normalise(&mut self) -> Cost {
        let least = self.costs.iter().copied().min().unwrap_or(FORBIDDEN);
        self.costs.iter_mut().filter(|cost| **cost < FORBIDDEN).for_each(|cost| *cost -= least);
        least
    }
}
