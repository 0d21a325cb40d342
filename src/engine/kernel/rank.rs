//! Finds the open variable with the smallest weighted domain.
//!
//! ```text
//!  a key    | tier: 3 bits | log(size) + score_offset: 21 bits | lane mod 256: 8 bits |
//! ```

use std::ops::Range;

use fearless_simd::Simd;

use super::lanes::Lanes;
use crate::compile::Network;
use crate::store::{Slot, Store};
use crate::util::bits::Ones;
use crate::util::lane::Lane;

const TIER_SHIFT: u32 = 29;
const LANE_BITS: u32 = 8;
/// Larger sizes would overflow into the tier.
const MAX_RANKED_SIZE: u64 = 1 << 32;

/// How the search ranks variables: all of the key but the size, by first lane and then for each range.
#[derive(Clone)]
pub struct Ranking(Vec<u32>);

impl Ranking {
    /// The key when no variable is open.
    pub const NONE: u32 = u32::MAX;
    /// The part of a key that tells the lane.
    pub const LANE_MASK: u32 = (1 << LANE_BITS) - 1;
    /// What doubling a domain adds to its score. A score offset must be less than 100 of these.
    pub const OCTAVE: u32 = 1 << 13;

    pub fn new(entry_count: usize) -> Self {
        Self((0..entry_count as u32).map(|lane| lane & Self::LANE_MASK).collect())
    }

    #[inline(always)]
    pub(super) fn key(entry: u32, size: u64) -> u32 {
        if size > 1 { (Self::log(size.min(MAX_RANKED_SIZE) as f32) << LANE_BITS) + entry } else { Self::NONE }
    }

    /// Counting a large range at every node would make search quadratic, so its width stands in.
    #[inline(always)]
    pub fn range_key(&self, entry: usize, store: &Store, slot: Slot) -> u32 {
        Self::key(self.0[entry], store.size_up_to(slot, 1 << 11))
    }

    /// A monotone, piecewise linear stand-in for `OCTAVE × log2`, give or take a constant: a float's own bits.
    #[inline(always)]
    pub fn log(number: f32) -> u32 {
        number.to_bits() >> 10
    }

    /// Variables in a lower tier, from 0 to 6, always come first.
    pub fn set_tier(&mut self, entry: usize, tier: u8) {
        let key = &mut self.0[entry];
        *key = *key & !(u32::MAX << TIER_SHIFT) | u32::from(tier) << TIER_SHIFT;
    }

    #[inline(always)]
    pub fn set_score_offset(&mut self, entry: usize, score_offset: u32) {
        self.0[entry] =
            self.0[entry] & (u32::MAX << TIER_SHIFT | Self::LANE_MASK) | score_offset << LANE_BITS;
    }

    pub fn tier_of(&self, entry: usize) -> u8 {
        Self::tier(self.0[entry])
    }

    pub fn tier(key: u32) -> u8 {
        (key >> TIER_SHIFT) as u8
    }
}

#[inline(always)]
pub fn min_key<S: Simd, L: Lane>(
    lanes: Lanes<S, L>,
    network: &Network,
    store: &Store,
    blocks: Range<usize>,
    ranking: &Ranking,
) -> u32 {
    let (layout, mut min, mut min_wide) = (&network.layout, lanes.start_min_key(), Ranking::NONE);
    for block in blocks {
        let (entries, mut wide) = (&ranking.0[block * L::COUNT..][..L::COUNT], None);
        if layout.has_wide {
            let facts = &network.facts[block];
            wide = Some(facts.wide);
            for lane in Ones(facts.wide_heads) {
                let slot = layout.slot(layout.owners[block * L::COUNT + lane]);
                min_wide = min_wide.min(Ranking::key(entries[lane], store.size(slot)));
            }
        }
        lanes.lower_min_key(&mut min, &store.blocks()[block], wide, entries);
    }
    min.finish().min(min_wide)
}
