//! The widths into which a block is cut, and the vector type of each.

use bytemuck::Pod;
use fearless_simd::{Simd, SimdIntElement, prelude::*, u8x64, u16x32, u32x16, u64x8};

use super::bits::{BLOCK_BITS, Block};

pub trait Lane: SimdIntElement + Pod + Into<u64> + Send + Sync {
    type Vector<S: Simd>: SimdInt<S, Element = Self, ByteVector = u8x64<S>>;

    /// Lanes in a block.
    const COUNT: usize = BLOCK_BITS / Self::BITS;

    /// The low bits of a word.
    #[cfg(unoptimized)]
    fn truncate(word: u64) -> Self;

    #[inline(always)]
    fn load<S: Simd>(simd: S, block: &Block) -> Self::Vector<S> {
        u64x8::load_array_ref(simd, &block.0).bitcast()
    }

    #[inline(always)]
    fn block<S: Simd>(vector: Self::Vector<S>) -> Block {
        Block(vector.bitcast::<u64x8<S>>().to_array())
    }
}

macro_rules! lanes {
    ($($lane:ty: $vector:ident),*) => {$(
        impl Lane for $lane {
            type Vector<S: Simd> = $vector<S>;

            #[cfg(unoptimized)]
            fn truncate(word: u64) -> Self {
                word as Self
            }
        }
    )*};
}

lanes!(u8: u8x64, u16: u16x32, u32: u32x16, u64: u64x8);

pub type Vector<S, L> = <L as Lane>::Vector<S>;
