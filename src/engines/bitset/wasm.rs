//! The lane operations in WebAssembly's vectors of 128 bits, two to a block.

use std::arch::wasm32::{self as arch, v128};

use super::lanes::{BLOCK_BYTES, Block, INDEX_BITS, Lanes, Portable};

pub(super) struct Simd128;

#[inline(always)]
fn halves(block: &Block) -> [v128; 2] {
    // SAFETY: both types are 32 plain bytes.
    unsafe { std::mem::transmute(block.0) }
}

#[inline]
#[target_feature(enable = "simd128")]
fn empty_bytes<const BYTES: usize>(lanes: v128) -> usize {
    let zero = arch::u8x16_splat(0);
    let is_empty = match BYTES {
        1 => arch::u8x16_eq(lanes, zero),
        2 => arch::u16x8_eq(lanes, zero),
        4 => arch::u32x4_eq(lanes, zero),
        _ => arch::u64x2_eq(lanes, zero),
    };
    arch::u8x16_bitmask(is_empty).count_ones() as usize
}

/// For lanes of one or two bytes.
#[inline]
#[target_feature(enable = "simd128")]
fn least_narrow_key<const BYTES: usize>(domains: &[Block]) -> u16 {
    let (mut least, mut indexes) = (arch::u16x8_splat(u16::MAX), arch::u16x8(0, 1, 2, 3, 4, 5, 6, 7));
    let mut take = |sizes| {
        let rank = arch::u16x8_shl(arch::u16x8_sub(sizes, arch::u16x8_splat(1)), INDEX_BITS);
        least = arch::u16x8_min(least, arch::v128_or(rank, indexes));
        indexes = arch::u16x8_add(indexes, arch::u16x8_splat(8));
    };
    for block in domains {
        for half in halves(block) {
            let sizes = arch::u8x16_popcnt(half);
            if BYTES == 1 {
                take(arch::u16x8_extend_low_u8x16(sizes));
                take(arch::u16x8_extend_high_u8x16(sizes));
            } else {
                take(arch::u16x8_extadd_pairwise_u8x16(sizes));
            }
        }
    }
    least = arch::u16x8_min(least, arch::u64x2_shuffle::<1, 0>(least, least));
    least = arch::u16x8_min(least, arch::u64x2_shr(least, 32));
    arch::u16x8_extract_lane::<0>(arch::u16x8_min(least, arch::u64x2_shr(least, 16)))
}

impl Lanes for Simd128 {
    #[inline]
    #[target_feature(enable = "simd128")]
    unsafe fn narrow<const BYTES: usize>(domains: &Block, row: &Block, narrowed: &mut Block) -> usize {
        let ([a, b], [c, d]) = (halves(domains), halves(row));
        let kept = [arch::v128_and(a, c), arch::v128_and(b, d)];
        // SAFETY: both types are 32 plain bytes.
        narrowed.0 = unsafe { std::mem::transmute::<[v128; 2], [u8; BLOCK_BYTES]>(kept) };
        (BLOCK_BYTES - empty_bytes::<BYTES>(kept[0]) - empty_bytes::<BYTES>(kept[1])) / BYTES
    }

    #[inline(always)]
    unsafe fn least_key<const BYTES: usize>(domains: &[Block]) -> u16 {
        if BYTES <= 2 {
            least_narrow_key::<BYTES>(domains)
        } else {
            // SAFETY: the portable code needs no special instructions.
            unsafe { Portable::least_key::<BYTES>(domains) }
        }
    }
}
