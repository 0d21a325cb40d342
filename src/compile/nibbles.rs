//! The support rows of a small network, with their unions precomputed (the method of Four Russians).
//!
//! A domain is read four bits at a time, and each such nibble picks one of sixteen unions. A revision is then
//! the same few steps whatever the domain, so the processor never mispredicts where its loop ends.

use super::Network;
use crate::store::{Slot, Undo};
use crate::util::bits::{Block, words, words_mut};

/// Tables that do not fit the second-level cache are slower than the loop: 512 KiB.
const MAX_BLOCKS: usize = 1 << 13;

pub struct Nibbles {
    /// Nibbles in the largest domain.
    pub count: usize,
    /// By lane, then nibble, then the nibble's bits: a row.
    pub rows: Vec<Block>,
}

impl Nibbles {
    pub fn new(network: &Network) -> Option<Self> {
        let (layout, supports) = (&network.layout, &network.arcs.supports);
        let has_rows = |slot: Slot| layout.is_narrow(slot) && network.arcs.wake_size(slot.var()) > 0;
        let slots = || layout.slots.iter().copied().filter(|&slot| has_rows(slot));
        let count = slots().map(|slot| slot.size() as usize).max()?.div_ceil(4);
        let (width, lane_blocks) = (layout.block_count, count * 16 * layout.block_count);
        let blocks = (layout.first_lane(slots().next_back()?) + 1) * lane_blocks;
        let loops = slots().any(|slot| network.arcs.wake_size(slot.var()) > 1);
        if network.undo != Undo::Copy || blocks > MAX_BLOCKS || !loops {
            return None;
        }
        let mut rows = vec![Block::EMPTY; blocks];
        for slot in slots() {
            let lane = layout.first_lane(slot);
            let singles =
                supports.blocks[supports.starts[lane] as usize..].chunks(width).take(slot.size() as usize);
            for (value, single) in singles.enumerate() {
                let unions = rows[lane * lane_blocks..].chunks_mut(width).skip(value / 4 * 16).take(16);
                for (_, union) in unions.enumerate().filter(|(bits, _)| bits >> (value % 4) & 1 != 0) {
                    words_mut(union)
                        .iter_mut()
                        .zip(words(single))
                        .for_each(|(union, single)| *union |= single);
                }
            }
        }
        Some(Self { count, rows })
    }
}
