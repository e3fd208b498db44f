//! Arrays and lists.

use std::sync::Arc;

use super::{Set, Val};

/// The indexes of an array, numbered from 0 in dictionary order.
#[derive(Debug, PartialEq)]
pub(crate) enum Shape {
    /// Every combination of one element from each set.
    Dense(Vec<Arc<Set>>),
    /// `keys` holds the indexes of each element in turn, `rank` at a time, ascending.
    Sparse { rank: usize, keys: Vec<Val> },
}

impl Shape {
    /// The number of dimensions.
    pub(crate) fn rank(&self) -> usize {
        match self {
            Self::Dense(sets) => sets.len(),
            Self::Sparse { rank, .. } => *rank,
        }
    }

    /// The number of elements, saturating.
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Dense(sets) => sets
                .iter()
                .fold(1, |size, set| size.saturating_mul(set.len().try_into().unwrap_or(usize::MAX))),
            Self::Sparse { rank, keys } => keys.len() / rank,
        }
    }

    /// One index of the element at a position below `len`.
    pub(crate) fn index(&self, position: usize, dimension: usize) -> Val {
        match self {
            Self::Dense(sets) => {
                let stride: u64 = sets[dimension + 1..].iter().map(|set| set.len()).product();
                sets[dimension].get(position as u64 / stride % sets[dimension].len())
            }
            Self::Sparse { rank, keys } => keys[position * rank + dimension].clone(),
        }
    }

    /// All indexes of the element at a position below `len`.
    pub(crate) fn key(&self, position: usize) -> Vec<Val> {
        (0..self.rank()).map(|dimension| self.index(position, dimension)).collect()
    }

    /// The positions of a sparse array's elements whose first indexes are `prefix`.
    pub(crate) fn starting_with(&self, prefix: &[Val]) -> std::ops::Range<usize> {
        let Self::Sparse { rank, keys } = self else { return 0..0 };
        let count_while = |before: fn(&[Val], &[Val]) -> bool| {
            let (mut low, mut high) = (0, keys.len() / rank);
            while low < high {
                let middle = (low + high) / 2;
                if before(&keys[middle * rank..][..prefix.len()], prefix) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            low
        };
        count_while(|key, prefix| key < prefix)..count_while(|key, prefix| key <= prefix)
    }

    /// An element as a model writes it, such as `cost[ann, 3]`.
    pub(crate) fn element_name(&self, array: &str, position: usize) -> String {
        let indexes: Vec<_> = self.key(position).iter().map(Val::quoted).collect();
        format!("{array}[{}]", indexes.join(", "))
    }
}

/// Invariant: there is one item for each position of the shape.
#[derive(Debug)]
pub(crate) struct ArrayVal {
    pub(crate) shape: Arc<Shape>,
    pub(crate) items: Vec<Val>,
}

impl ArrayVal {
    pub(crate) fn list(items: Vec<Val>) -> Self {
        Self { shape: Arc::new(Shape::Dense(vec![Arc::new(Set::range(1, items.len() as i64))])), items }
    }
}
