//! AC-3 (Mackworth) over packed bitsets, written once for every lane width and instruction set.
//!
//! [`simd`] and [`lanes`] have the vector operations. [`dense`] and [`sparse`] are two schedules for them: over a few blocks
//! held in registers, and over only the blocks that changed.

mod dense;
mod lanes;
mod rank;
#[cfg_attr(unoptimized, path = "scalar.rs")]
mod simd;
mod sparse;
#[cfg(any(unoptimized, test))]
mod swar;

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Simd;

pub use rank::Ranking;

use self::lanes::Lanes;
use self::simd::Vector;
use super::{Halt, State};
use crate::compile::Network;
use crate::store::{Store, Undo};
use crate::util::lane::Lane;
use crate::util::simd::{detect_tuned, portable};

/// What to do before propagating. Under copying undo, the kernel opens and closes levels itself, so that the
/// domains stay in registers from one to the other.
#[derive(Clone, Copy)]
pub enum Move {
    Stay,
    /// Treat every lane as changed.
    Start,
    /// Open a level, then clear the bits `dropped` of a word of the domains.
    Push {
        word: u32,
        dropped: u64,
    },
    /// Close a level, then clear them.
    Pop {
        word: u32,
        dropped: u64,
    },
}

pub trait Kernel: Send + Sync {
    /// Reaches the fixpoint of the rows and arcs, and wakes the propagators of what it narrowed or found fixed.
    fn propagate_to_fixpoint(&self, network: &Network, state: &mut State, first: Move) -> Result<(), Halt>;

    fn min_key(&self, network: &Network, store: &Store, blocks: Range<usize>, ranking: &Ranking) -> u32;
}

/// The kernel for `N` blocks, or with `N = 0` for any number.
struct Specialised<S, L, const N: usize>(Lanes<S, L>);

impl<S: Simd, L: Lane, const N: usize> Kernel for Specialised<S, L, N> {
    fn propagate_to_fixpoint(&self, network: &Network, state: &mut State, first: Move) -> Result<(), Halt> {
        let lanes = self.0;
        lanes.simd.vectorize(
            #[inline(always)]
            move || {
                if const { N == 0 } {
                    sparse::propagate_to_fixpoint(lanes, network, state)
                } else {
                    dense::propagate_to_fixpoint::<S, L, N>(lanes, network, state, first)
                }
            },
        )
    }

    fn min_key(&self, network: &Network, store: &Store, blocks: Range<usize>, ranking: &Ranking) -> u32 {
        let lanes = self.0;
        lanes.simd.vectorize(
            #[inline(always)]
            move || rank::min_key(lanes, network, store, if N == 0 { blocks } else { 0..N }, ranking),
        )
    }
}

pub fn choose(network: &Network) -> Arc<dyn Kernel> {
    let Some(simd) = detect_tuned(network.level) else { return with_lanes::<_, 0>(portable(), network) };
    match (network.undo, network.layout.block_count) {
        (Undo::Trail, _) => with_lanes::<_, 0>(simd, network),
        (Undo::Copy, 1) => with_lanes::<_, 1>(simd, network),
        (Undo::Copy, 2) => with_lanes::<_, 2>(simd, network),
        (Undo::Copy, 3) => with_lanes::<_, 3>(simd, network),
        (Undo::Copy, _) => with_lanes::<_, 4>(simd, network),
    }
}

fn with_lanes<S: Simd, const N: usize>(simd: S, network: &Network) -> Arc<dyn Kernel> {
    match network.layout.lane_bits {
        8 => Arc::new(Specialised::<S, u8, N>(Lanes { simd, lane: PhantomData })),
        16 => Arc::new(Specialised::<S, u16, N>(Lanes { simd, lane: PhantomData })),
        32 => Arc::new(Specialised::<S, u32, N>(Lanes { simd, lane: PhantomData })),
        _ => Arc::new(Specialised::<S, u64, N>(Lanes { simd, lane: PhantomData })),
    }
}
