//! Domains as lanes of bits in blocks, and the two operations that an instruction set supplies for them.
//!
//! Bit `k` of a lane stands for its variable's `k`th value. Assigned variables and spare lanes are empty.

pub(super) const BLOCK_BYTES: usize = 32;

/// A lane's *key* is its size less one, wrapping, above this many bits of its index. So the least key
/// names the first of the smallest domains, and empty lanes come last.
pub(super) const INDEX_BITS: u32 = 9;
pub(super) const MOST_LANES: usize = 1 << INDEX_BITS;

/// One vector of little-endian lanes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Block(pub(super) [u8; BLOCK_BYTES]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    Bits8 = 8,
    Bits16 = 16,
    Bits32 = 32,
    Bits64 = 64,
}

impl Width {
    /// The widths that hold so many values, narrowest first.
    pub(super) fn holding(values: usize) -> impl Iterator<Item = Self> {
        [Self::Bits8, Self::Bits16, Self::Bits32, Self::Bits64]
            .into_iter()
            .filter(move |it| values <= it.bits())
    }

    pub(super) fn bits(self) -> usize {
        self as usize
    }

    pub(super) fn bytes(self) -> usize {
        self.bits() / 8
    }

    /// The blocks that so many lanes take, at least one.
    pub(super) fn blocks(self, lanes: usize) -> usize {
        (lanes * self.bytes()).div_ceil(BLOCK_BYTES).max(1)
    }

    pub(super) fn write(self, blocks: &mut [Block], lane: usize, bits: u64) {
        let start = lane * self.bytes();
        let bytes = &mut blocks[start / BLOCK_BYTES].0[start % BLOCK_BYTES..][..self.bytes()];
        bytes.copy_from_slice(&bits.to_le_bytes()[..self.bytes()]);
    }
}

#[inline(always)]
pub(super) fn read<const BYTES: usize>(lane: &[u8; BYTES]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..BYTES].copy_from_slice(lane);
    u64::from_le_bytes(bytes)
}

/// The lowest `count` bits, up to all 64.
pub(super) fn first_bits(count: usize) -> u64 {
    ((1_u128 << count) - 1) as u64
}

/// The positions of the set bits, ascending.
pub(super) fn members(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Operations on lanes of `BYTES` bytes. Every implementation gives the same results.
pub(super) trait Lanes {
    /// Stores `domains & row` in `narrowed`, and counts the lanes that are not empty there.
    ///
    /// # Safety
    /// The processor has the instructions.
    unsafe fn narrow<const BYTES: usize>(domains: &Block, row: &Block, narrowed: &mut Block) -> usize;

    /// The least key of at most `MOST_LANES` lanes.
    ///
    /// # Safety
    /// The processor has the instructions.
    unsafe fn least_key<const BYTES: usize>(domains: &[Block]) -> u16;
}

/// Plain loops, which the compiler vectorises as far as the target allows.
pub(super) struct Portable;

impl Lanes for Portable {
    #[inline(always)]
    unsafe fn narrow<const BYTES: usize>(domains: &Block, row: &Block, narrowed: &mut Block) -> usize {
        *narrowed = Block(std::array::from_fn(|byte| domains.0[byte] & row.0[byte]));
        let lanes = narrowed.0.as_chunks::<BYTES>().0;
        lanes.iter().map(|lane| u8::from(read(lane) != 0)).sum::<u8>().into()
    }

    #[inline(always)]
    unsafe fn least_key<const BYTES: usize>(domains: &[Block]) -> u16 {
        let mut least = u16::MAX;
        for (position, block) in domains.iter().enumerate() {
            for (offset, lane) in block.0.as_chunks::<BYTES>().0.iter().enumerate() {
                let index = (position * (BLOCK_BYTES / BYTES) + offset) as u16;
                let size = read(lane).count_ones() as u16;
                least = least.min((size.wrapping_sub(1) << INDEX_BITS) | index);
            }
        }
        least
    }
}
