//! What indexing keeps, so that a loop does not read one array again in every round.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::ExprId;
use crate::lang::value::{ArrayVal, Shape, Sort, Val};

/// For a sparse shape, by its address, and a dimension: the positions in order of that index. They keep
/// `flow[_, b]` from reading every element. An entry keeps its shape alive.
#[derive(Default)]
pub(super) struct SparseOrders(FxHashMap<(usize, usize), (Arc<Shape>, Vec<usize>)>);

impl SparseOrders {
    /// A smaller array is as quick to scan.
    pub(super) const SMALLEST: usize = 256;
    const MOST_KEPT: usize = 32;

    pub(super) fn with_index(&mut self, shape: &Arc<Shape>, dimension: usize, index: &Val) -> Vec<usize> {
        if self.0.len() > Self::MOST_KEPT {
            self.0.clear();
        }
        let of = |position: usize| shape.index(position, dimension);
        let (_, order) = self.0.entry((Arc::as_ptr(shape).addr(), dimension)).or_insert_with(|| {
            let mut order: Vec<_> = (0..shape.len()).collect();
            order.sort_by_key(|&position| of(position));
            (shape.clone(), order)
        });
        let first = order.partition_point(|&position| of(position) < *index);
        order[first..].iter().copied().take_while(|&position| of(position) == *index).collect()
    }
}

/// The elements of a dense array that variable indexes choose among.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Choosable {
    /// The address of the array.
    pub(super) array: usize,
    pub(super) first: usize,
    /// The length and the stride of each dimension, from the last.
    pub(super) dimensions: SmallVec<[(usize, usize); 2]>,
}

impl Choosable {
    pub(super) fn len(&self) -> usize {
        self.dimensions.iter().fold(1, |count, &(length, _)| count.saturating_mul(length))
    }

    pub(super) fn position(&self, option: usize) -> usize {
        let step = |(position, rest), &(length, stride): &(usize, usize)| {
            (position + rest % length * stride, rest / length)
        };
        self.dimensions.iter().fold((self.first, option), step).0
    }
}

/// They keep `c[x[i]]` from reading all of `c` for each `i`. An entry keeps its array's address from being reused.
pub(super) type OptionLists = FxHashMap<Choosable, (Weak<ArrayVal>, Arc<[ExprId]>, Sort)>;
