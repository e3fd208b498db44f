//! The lane operations in AVX2 and in AVX-512, which counts and tests the bits of a lane directly.

use std::arch::x86_64::{self as arch, __m256i};

use super::lanes::{BLOCK_BYTES, Block, INDEX_BITS, Lanes};

pub(super) struct Avx2;
pub(super) struct Avx512;

impl Avx2 {
    pub(super) fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
    }
}

impl Avx512 {
    pub(super) fn is_available() -> bool {
        Avx2::is_available()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512bitalg")
            && is_x86_feature_detected!("avx512vpopcntdq")
    }
}

/// What the two instruction sets do differently. Both methods need the processor to have the set.
trait Counting {
    /// The number of lanes that are not empty.
    unsafe fn occupied<const BYTES: usize>(lanes: __m256i) -> u32;

    /// The number of set bits in each lane.
    unsafe fn sizes<const BYTES: usize>(lanes: __m256i) -> __m256i;
}

impl Counting for Avx2 {
    #[inline(always)]
    unsafe fn occupied<const BYTES: usize>(lanes: __m256i) -> u32 {
        // SAFETY: the caller vouches for the instructions.
        let empty_bytes = unsafe {
            let zero = arch::_mm256_setzero_si256();
            arch::_mm256_movemask_epi8(match BYTES {
                1 => arch::_mm256_cmpeq_epi8(lanes, zero),
                2 => arch::_mm256_cmpeq_epi16(lanes, zero),
                4 => arch::_mm256_cmpeq_epi32(lanes, zero),
                _ => arch::_mm256_cmpeq_epi64(lanes, zero),
            })
        };
        empty_bytes.count_zeros() / BYTES as u32
    }

    #[inline(always)]
    unsafe fn sizes<const BYTES: usize>(lanes: __m256i) -> __m256i {
        const NIBBLE_SIZES: __m256i = vector(Block([
            0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
        ]));
        // SAFETY: the caller vouches for the instructions.
        unsafe {
            let nibble = arch::_mm256_set1_epi8(0x0f);
            let low = arch::_mm256_and_si256(lanes, nibble);
            let high = arch::_mm256_and_si256(arch::_mm256_srli_epi16::<4>(lanes), nibble);
            let bytes = arch::_mm256_add_epi8(
                arch::_mm256_shuffle_epi8(NIBBLE_SIZES, low),
                arch::_mm256_shuffle_epi8(NIBBLE_SIZES, high),
            );
            let words = arch::_mm256_maddubs_epi16(bytes, arch::_mm256_set1_epi8(1));
            match BYTES {
                1 => bytes,
                2 => words,
                4 => arch::_mm256_madd_epi16(words, arch::_mm256_set1_epi16(1)),
                _ => arch::_mm256_sad_epu8(bytes, arch::_mm256_setzero_si256()),
            }
        }
    }
}

impl Counting for Avx512 {
    #[inline(always)]
    unsafe fn occupied<const BYTES: usize>(lanes: __m256i) -> u32 {
        // SAFETY: the caller vouches for the instructions.
        unsafe {
            match BYTES {
                1 => arch::_mm256_test_epi8_mask(lanes, lanes).count_ones(),
                2 => arch::_mm256_test_epi16_mask(lanes, lanes).count_ones(),
                4 => arch::_mm256_test_epi32_mask(lanes, lanes).count_ones(),
                _ => arch::_mm256_test_epi64_mask(lanes, lanes).count_ones(),
            }
        }
    }

    #[inline(always)]
    unsafe fn sizes<const BYTES: usize>(lanes: __m256i) -> __m256i {
        // SAFETY: the caller vouches for the instructions.
        unsafe {
            match BYTES {
                1 => arch::_mm256_popcnt_epi8(lanes),
                2 => arch::_mm256_popcnt_epi16(lanes),
                4 => arch::_mm256_popcnt_epi32(lanes),
                _ => arch::_mm256_popcnt_epi64(lanes),
            }
        }
    }
}

impl<Set: Counting> Lanes for Set {
    #[inline(always)]
    unsafe fn narrow<const BYTES: usize>(domains: &Block, row: &Block, narrowed: &mut Block) -> usize {
        // SAFETY: the caller vouches for the instructions, and a block has a vector's size and alignment.
        unsafe {
            let lanes = arch::_mm256_and_si256(vector(*domains), vector(*row));
            arch::_mm256_store_si256(std::ptr::from_mut(narrowed).cast(), lanes);
            Set::occupied::<BYTES>(lanes) as usize
        }
    }

    #[inline(always)]
    unsafe fn least_key<const BYTES: usize>(domains: &[Block]) -> u16 {
        // SAFETY: the caller vouches for the instructions.
        unsafe {
            let mut least = arch::_mm256_set1_epi16(-1);
            let mut empty_keys = const { empty_keys(BYTES, 0) };
            let step =
                arch::_mm256_sub_epi16(const { self::empty_keys(BYTES, BLOCK_BYTES / BYTES) }, empty_keys);
            for &block in domains {
                let sizes = Set::sizes::<BYTES>(vector(block));
                least = arch::_mm256_min_epu16(least, keys(sizes, empty_keys));
                if BYTES == 1 {
                    let odd_keys = arch::_mm256_add_epi16(empty_keys, arch::_mm256_set1_epi16(1));
                    least =
                        arch::_mm256_min_epu16(least, keys(arch::_mm256_srli_epi16::<8>(sizes), odd_keys));
                }
                empty_keys = arch::_mm256_add_epi16(empty_keys, step);
            }
            let high = arch::_mm256_extracti128_si256::<1>(least);
            let half = arch::_mm_min_epu16(arch::_mm256_castsi256_si128(least), high);
            arch::_mm_cvtsi128_si32(arch::_mm_minpos_epu16(half)) as u16
        }
    }
}

/// The key of each 16-bit word, for the size in its low byte.
#[inline]
#[target_feature(enable = "avx2")]
fn keys(sizes: __m256i, empty_keys: __m256i) -> __m256i {
    arch::_mm256_add_epi16(arch::_mm256_slli_epi16::<{ INDEX_BITS as i32 }>(sizes), empty_keys)
}

/// In each 16-bit word that starts a lane, the key of that lane when empty. Other words never win.
const fn empty_keys(lane_bytes: usize, first_index: usize) -> __m256i {
    let mut block = Block([u8::MAX; BLOCK_BYTES]);
    let mut byte = 0;
    while byte < BLOCK_BYTES {
        if byte % lane_bytes == 0 {
            let key = (u16::MAX << INDEX_BITS) | (first_index + byte / lane_bytes) as u16;
            [block.0[byte], block.0[byte + 1]] = key.to_le_bytes();
        }
        byte += 2;
    }
    vector(block)
}

#[inline(always)]
const fn vector(block: Block) -> __m256i {
    // SAFETY: both are 32 bytes, and any bits are valid in either.
    unsafe { std::mem::transmute(block) }
}
