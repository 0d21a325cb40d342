//! A small set of numbers as one machine word, or two.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not, Shl, Shr, Sub};

use crate::propagator::{View, WipeOut};

pub trait Word:
    Copy
    + Eq
    + From<bool>
    + Send
    + Sync
    + 'static
    + Not<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitAndAssign
    + BitOrAssign
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;
    const EMPTY: Self;
    const ONE: Self;

    /// The indices left of a variable that was declared with at most `BITS` values.
    fn read(view: &View, position: usize) -> Self;

    /// For a variable with no index left beyond `BITS`.
    fn write(self, view: &mut View, position: usize) -> Result<(), WipeOut>;

    /// These two are for sets that are not empty.
    fn lowest(self) -> u32;

    fn highest(self) -> u32;

    fn reversed(self) -> Self;

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & (self - Self::ONE)
    }

    #[inline(always)]
    fn is_single(self) -> bool {
        self.without_lowest() == Self::EMPTY
    }

    /// The numbers `top - n`, for those that are not negative. `top` is below `BITS`.
    #[inline(always)]
    fn taken_from(self, top: u32) -> Self {
        self.reversed() >> (Self::BITS - 1 - top)
    }

    /// The numbers `least..=most` that a word can hold. `least` is below `BITS`, and `most` is not negative.
    #[inline(always)]
    fn range(least: i32, most: i32) -> Self {
        !Self::EMPTY << least.max(0) as u32 & !Self::EMPTY >> (Self::BITS as i32 - 1 - most).max(0) as u32
    }

    #[inline(always)]
    fn for_each(mut self, mut visit: impl FnMut(u32)) {
        while self != Self::EMPTY {
            visit(self.lowest());
            self = self.without_lowest();
        }
    }
}

macro_rules! bit_operations {
    () => {
        const BITS: u32 = Self::BITS;
        const EMPTY: Self = 0;
        const ONE: Self = 1;

        #[inline(always)]
        fn lowest(self) -> u32 {
            self.trailing_zeros()
        }

        #[inline(always)]
        fn highest(self) -> u32 {
            (self | 1).ilog2()
        }

        #[inline(always)]
        fn reversed(self) -> Self {
            self.reverse_bits()
        }
    };
}

impl Word for u64 {
    bit_operations!();

    #[inline(always)]
    fn read(view: &View, position: usize) -> Self {
        view.bits_at(position)
    }

    #[inline(always)]
    fn write(self, view: &mut View, position: usize) -> Result<(), WipeOut> {
        if view.slots[position].is_one_word() {
            view.keep_bits_at(position, self)
        } else {
            u128::from(self).write(view, position)
        }
    }
}

impl Word for u128 {
    bit_operations!();

    #[inline(always)]
    fn read(view: &View, position: usize) -> Self {
        view.double_word_at(position)
    }

    #[inline(always)]
    fn write(self, view: &mut View, position: usize) -> Result<(), WipeOut> {
        view.keep_double_word_at(position, self)
    }
}

/// For `a + b = c` over sets: what is left of each once every number without a match is dropped.
/// It takes a step for each number of `a`.
#[inline(always)]
pub fn match_sums<W: Word>(a: W, b: W, c: W) -> [W; 3] {
    let mut kept = [W::EMPTY; 3];
    a.for_each(|number| {
        let sums = b << number & c;
        kept[0] |= W::from(sums != W::EMPTY) << number;
        kept[1] |= sums >> number;
        kept[2] |= sums;
    });
    kept
}
