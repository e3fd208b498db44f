//! The inner loop: from a batch of nodes to a batch of their children, with no branch on the data.
//!
//! Whether a child survives and whether a node has another value are close to coin tosses, so a branch on
//! either would often be mispredicted. Instead every child is stored, and the outcomes only move cursors.

use std::hint::select_unpredictable;

use super::lanes::{self, Block, Lanes, MOST_LANES, Portable, Width};
#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Avx512};

/// A partial assignment that leaves every other variable a value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BitsetNode {
    /// The untried values of the variable to branch on.
    pub(super) choices: u64,
    /// The row of that variable's first value.
    pub(super) first_row: u32,
    /// The position in the level above.
    pub(super) parent: u16,
    /// The row that made this node from its parent.
    pub(super) row: u16,
}

/// Nodes of one depth, in the order of a depth-first search. Those in `next..end` are still to be expanded.
#[derive(Clone, Debug, Default)]
pub(super) struct TreeLevel {
    pub(super) nodes: Vec<BitsetNode>,
    /// The same number of blocks for each node.
    pub(super) domains: Vec<Block>,
    pub(super) next: usize,
    pub(super) end: usize,
}

impl TreeLevel {
    pub(super) fn pending(&self) -> &[BitsetNode] {
        &self.nodes[self.next..self.end]
    }

    /// Makes room for so many nodes, and for the one beyond that the kernel reads ahead.
    pub(super) fn reserve(&mut self, nodes: usize, blocks: usize) {
        if self.nodes.len() <= nodes {
            self.nodes.resize(nodes + 1, BitsetNode::default());
            self.domains.resize((nodes + 1) * blocks, Block::default());
        }
    }
}

/// One call's work: replace `children` by the next children of `parents`.
pub(super) struct Batch<'a> {
    pub(super) rows: &'a [Block],
    /// The blocks in a row or a node.
    pub(super) blocks: usize,
    pub(super) parents: &'a mut TreeLevel,
    pub(super) children: &'a mut TreeLevel,
    /// The variables that a child leaves unassigned. One with fewer occupied lanes has lost a domain.
    pub(super) unassigned: usize,
    /// The most children to make, at least 1.
    pub(super) capacity: usize,
}

/// # Safety
/// The kernel was chosen for these rows. Both levels have reserved room for their nodes, each pending
/// parent has a choice, and each choice, like each value in a domain, has a row.
pub(super) type Kernel = unsafe fn(Batch<'_>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "wasm32")]
    Simd128,
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instructions(Family);

impl Instructions {
    /// Fastest first. The last is always the portable one.
    pub(super) fn available() -> impl Iterator<Item = Self> {
        let families = [
            #[cfg(target_arch = "x86_64")]
            Avx512::is_available().then_some(Family::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::is_available().then_some(Family::Avx2),
            #[cfg(target_arch = "wasm32")]
            Some(Family::Simd128),
            Some(Family::Portable),
        ];
        families.into_iter().flatten().map(Self)
    }

    pub(super) fn kernel(self, width: Width, blocks: usize) -> Kernel {
        match width {
            Width::Bits8 => self.sized_kernel::<1>(blocks),
            Width::Bits16 => self.sized_kernel::<2>(blocks),
            Width::Bits32 => self.sized_kernel::<4>(blocks),
            Width::Bits64 => self.sized_kernel::<8>(blocks),
        }
    }

    fn sized_kernel<const BYTES: usize>(self, blocks: usize) -> Kernel {
        match blocks {
            1 => self.compiled_kernel::<BYTES, 1>(),
            2 => self.compiled_kernel::<BYTES, 2>(),
            _ => self.compiled_kernel::<BYTES, ANY_BLOCKS>(),
        }
    }

    fn compiled_kernel<const BYTES: usize, const BLOCKS: usize>(self) -> Kernel {
        match self.0 {
            Family::Portable => expand::<Portable, BYTES, BLOCKS>,
            #[cfg(target_arch = "x86_64")]
            Family::Avx2 => expand_avx2::<BYTES, BLOCKS>,
            #[cfg(target_arch = "x86_64")]
            Family::Avx512 => expand_avx512::<BYTES, BLOCKS>,
            #[cfg(target_arch = "wasm32")]
            Family::Simd128 => expand_simd128::<BYTES, BLOCKS>,
        }
    }
}

/// In place of a number of blocks: the loops over them are not unrolled.
const ANY_BLOCKS: usize = 0;

#[cfg(target_arch = "wasm32")]
#[target_feature(enable = "simd128")]
unsafe fn expand_simd128<const BYTES: usize, const BLOCKS: usize>(batch: Batch<'_>) {
    // SAFETY: the contract of `Kernel`.
    unsafe { expand::<super::wasm::Simd128, BYTES, BLOCKS>(batch) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,popcnt")]
unsafe fn expand_avx2<const BYTES: usize, const BLOCKS: usize>(batch: Batch<'_>) {
    // SAFETY: the contract of `Kernel`.
    unsafe { expand::<Avx2, BYTES, BLOCKS>(batch) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,popcnt,avx512f,avx512vl,avx512bw,avx512bitalg,avx512vpopcntdq")]
unsafe fn expand_avx512<const BYTES: usize, const BLOCKS: usize>(batch: Batch<'_>) {
    // SAFETY: the contract of `Kernel`.
    unsafe { expand::<Avx512, BYTES, BLOCKS>(batch) }
}

#[inline(always)]
unsafe fn expand<Set: Lanes, const BYTES: usize, const BLOCKS: usize>(mut batch: Batch<'_>) {
    if BLOCKS != ANY_BLOCKS {
        batch.blocks = BLOCKS;
    }
    // SAFETY: the contract of `Kernel`.
    unsafe {
        forward_check::<Set, BYTES>(&mut batch);
        choose_variables::<Set, BYTES>(batch.children, batch.blocks);
    }
}

/// Tries the parents' choices in order, and keeps the children that lose no domain.
#[inline(always)]
unsafe fn forward_check<Set: Lanes, const BYTES: usize>(batch: &mut Batch<'_>) {
    let Batch { rows, blocks, unassigned, capacity, .. } = *batch;
    let (parents, parent_domains) = (&batch.parents.nodes[..], &batch.parents.domains[..]);
    let (children, child_domains) = (&mut batch.children.nodes[..], &mut batch.children.domains[..]);
    let (mut parent, end, mut child) = (batch.parents.next, batch.parents.end, 0);
    let mut choices = parents[parent].choices;
    while parent < end && child < capacity {
        // SAFETY: by the contract of `Kernel`, the levels reach to `end` and `capacity` inclusive, and the
        // row exists.
        unsafe {
            let row = parents.get_unchecked(parent).first_row as usize + choices.trailing_zeros() as usize;
            let mut occupied = 0;
            for block in 0..blocks {
                occupied += Set::narrow::<BYTES>(
                    parent_domains.get_unchecked(parent * blocks + block),
                    rows.get_unchecked(row * blocks + block),
                    child_domains.get_unchecked_mut(child * blocks + block),
                );
            }
            let node = children.get_unchecked_mut(child);
            (node.parent, node.row) = (parent as u16, row as u16);
            child += usize::from(occupied == unassigned);

            let following = parents.get_unchecked(parent + 1).choices;
            choices &= choices - 1;
            parent += usize::from(choices == 0);
            choices = select_unpredictable(choices == 0, following, choices);
        }
    }
    batch.parents.nodes[parent].choices = choices;
    batch.parents.next = parent;
    (batch.children.next, batch.children.end) = (0, child);
}

/// Gives each node its most constrained variable to branch on.
#[inline(always)]
unsafe fn choose_variables<Set: Lanes, const BYTES: usize>(level: &mut TreeLevel, blocks: usize) {
    for (node, domains) in level.nodes[..level.end].iter_mut().zip(level.domains.chunks_exact(blocks)) {
        // SAFETY: the caller vouches for the instructions, and a key holds the index of one of the lanes.
        let (index, lane) = unsafe {
            let index = usize::from(Set::least_key::<BYTES>(domains)) % MOST_LANES;
            (index, &*domains.as_ptr().cast::<[u8; BYTES]>().add(index))
        };
        node.choices = lanes::read(lane);
        node.first_row = (index * BYTES * 8) as u32;
    }
}
