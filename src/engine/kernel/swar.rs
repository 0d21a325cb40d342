//! Arithmetic on the lanes of one 64-bit word (SIMD within a register).

use std::marker::PhantomData;

use crate::util::lane::Lane;

pub struct Swar<L>(PhantomData<L>);

impl<L: Lane> Swar<L> {
    pub const LANES_PER_WORD: usize = 64 / L::BITS;
    pub const LANE_MASK: u64 = u64::MAX >> (64 - L::BITS);
    /// The lowest and the highest bit of each lane.
    pub const LOW: u64 = u64::MAX / Self::LANE_MASK;
    const HIGH: u64 = Self::LOW << (L::BITS - 1);
    /// Multiplying by this moves the lowest bit of each lane to the top of the word, in order.
    const GATHER: u64 = {
        let (mut factor, mut lane) = (0, 0);
        while lane < Self::LANES_PER_WORD {
            factor |= 1 << (64 - Self::LANES_PER_WORD - lane * (L::BITS - 1));
            lane += 1;
        }
        factor
    };

    /// 1 in each lane that is not zero.
    #[inline(always)]
    pub fn test_nonzero(word: u64) -> u64 {
        (((word & !Self::HIGH) + !Self::HIGH) | word) >> (L::BITS - 1) & Self::LOW
    }

    /// 1 in each lane where `a < b`.
    #[inline(always)]
    pub fn test_less(a: u64, b: u64) -> u64 {
        (!a & b | !(a ^ b) & Self::subtract(a, b)) >> (L::BITS - 1) & Self::LOW
    }

    /// The results of a test as a mask with a bit for each lane.
    #[inline(always)]
    pub fn gather(results: u64) -> u64 {
        results.wrapping_mul(Self::GATHER) >> (64 - Self::LANES_PER_WORD)
    }

    /// Each lane wraps by itself.
    #[inline(always)]
    pub fn subtract(a: u64, b: u64) -> u64 {
        ((a | Self::HIGH) - (b & !Self::HIGH)) ^ (a ^ !b) & Self::HIGH
    }

    #[inline(always)]
    pub fn count_ones(word: u64) -> u64 {
        let pairs = word - (word >> 1 & 0x5555_5555_5555_5555);
        let nibbles = (pairs & 0x3333_3333_3333_3333) + (pairs >> 2 & 0x3333_3333_3333_3333);
        let bytes = (nibbles + (nibbles >> 4)) & 0x0f0f_0f0f_0f0f_0f0f;
        // The top byte of each lane receives the sum of the lane's bytes.
        bytes.wrapping_mul(Self::LANE_MASK / 0xff) >> (L::BITS - 8) & (Self::LOW * 0xff)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn compare_with_each_lane<L: Lane>() {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let (mask, lanes) = (Swar::<L>::LANE_MASK, 0..Swar::<L>::LANES_PER_WORD);
        let read = |word: u64, lane: usize| word >> (lane * L::BITS) & mask;
        for _ in 0..2000 {
            let mut draw_lane =
                || [0, 1, mask, mask / 2 + 1, random.random::<u64>() & mask][random.random_range(0..5)];
            let [a, b] =
                [(); 2].map(|()| lanes.clone().map(|lane| draw_lane() << (lane * L::BITS)).sum::<u64>());
            for (lane, x, y) in lanes.clone().map(|lane| (lane, read(a, lane), read(b, lane))) {
                assert_eq!(read(Swar::<L>::subtract(a, b), lane), x.wrapping_sub(y) & mask);
                assert_eq!(read(Swar::<L>::count_ones(a), lane), u64::from(x.count_ones()));
                assert_eq!(Swar::<L>::gather(Swar::<L>::test_nonzero(a)) >> lane & 1 == 1, x != 0);
                assert_eq!(Swar::<L>::gather(Swar::<L>::test_less(a, b)) >> lane & 1 == 1, x < y);
            }
        }
    }

    #[test]
    fn each_lane_gets_its_own_result() {
        compare_with_each_lane::<u8>();
        compare_with_each_lane::<u16>();
        compare_with_each_lane::<u32>();
        compare_with_each_lane::<u64>();
    }
}
