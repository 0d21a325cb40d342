//! A block as a vector of lanes, and the operations that both schedules are made of.
//!
//! Everything here must be inlined into a function compiled for the instruction set, so there are no closures.

use std::marker::PhantomData;

use fearless_simd::Simd;

use super::Vector;
use crate::compile::LaneFacts;
use crate::util::bits::Block;
use crate::util::lane::Lane;

/// What became of the lanes of a block, as masks with a bit for each lane.
#[derive(Default)]
pub struct Events {
    pub changed: u64,
    /// Narrow variables with no value left.
    pub emptied: u64,
    /// Narrow variables that changed and have one value left.
    pub fixed: u64,
    /// Narrow variables that changed and are small enough for their supports to prune.
    pub woken: u64,
    /// Lanes of wide variables that changed, and hold too few values to show that nothing follows.
    pub thinned: u64,
}

#[derive(Clone, Copy)]
pub struct Lanes<S, L> {
    pub simd: S,
    pub lane: PhantomData<L>,
}

impl<S: Simd, L: Lane> Lanes<S, L> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn load_all<const N: usize>(self, blocks: &[Block]) -> [Vector<S, L>; N] {
        let blocks = &blocks[..N];
        let mut vectors = [self.zero(); N];
        for index in 0..N {
            vectors[index] = self.load(&blocks[index]);
        }
        vectors
    }

    /// The lanes with more than one bit.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn open(self, domains: Vector<S, L>) -> u64 {
        self.differing(self.without_lowest(domains), self.zero())
    }

    /// `tables` says whether any variable has supports to wake. The lanes in `forced` count as changed.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn events(
        self,
        old: Vector<S, L>,
        new: Vector<S, L>,
        forced: u64,
        facts: &LaneFacts,
        tables: bool,
    ) -> Events {
        let changed = self.differing(old, new) | forced;
        if cfg!(unoptimized) && changed == 0 {
            return Events::default();
        }
        let narrow = changed & !facts.wide;
        let small = if tables { self.within_size(new, self.load(&facts.wake_sizes)) } else { 0 };
        Events {
            changed,
            emptied: narrow & self.empty(new),
            fixed: narrow & !self.open(new),
            woken: narrow & small,
            thinned: changed & facts.wide & small,
        }
    }

    /// What a variable fixed to `value` leaves of `domains`, given its `≠` row.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn exclude(self, domains: Vector<S, L>, row: &Block, value: L) -> Vector<S, L> {
        domains & !(self.load(row) & self.splat(value))
    }

    /// The union, over `values`, of the first `N` blocks of rows that are `stride` apart.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn supported<const N: usize>(
        self,
        rows: &[Block],
        stride: usize,
        values: impl Iterator<Item = usize>,
    ) -> [Vector<S, L>; N] {
        let mut union = [self.zero(); N];
        for value in values {
            let row = self.load_all::<N>(&rows[value * stride..]);
            for index in 0..N {
                union[index] |= row[index];
            }
        }
        union
    }
}
