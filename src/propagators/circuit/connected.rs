//! Every node must be able to reach every other, which one depth-first walk decides (after Tarjan).
//!
//! ```text
//! scratch:  for each node: when it was found | the earliest found that it reaches | parent | next index
//! ```

use std::sync::Arc;

use super::Graph;
use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::util::bits::{Ones, low_bits};

pub struct Connected(pub Arc<Graph>);

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Visit {
    /// From 1; 0 until it is found.
    found: u32,
    earliest: u32,
    parent: u32,
    next_index: u32,
}

fn index_from(view: &View, node: usize, start: usize) -> Option<usize> {
    let words = view.words_at(node);
    (words.start.max(start / 64)..words.end).find_map(|word| {
        let rest = view.word_at(node, word) & !low_bits(start.saturating_sub(64 * word));
        Ones(rest).next().map(|bit| 64 * word + bit)
    })
}

impl Connected {
    fn check(&self, view: &View, visits: &mut [Visit]) -> Result<(), WipeOut> {
        bytemuck::fill_zeroes(visits);
        visits[0] = Visit { found: 1, earliest: 1, parent: 0, next_index: 0 };
        let (mut node, mut count) = (0, 1);
        loop {
            view.spend(4)?;
            let Visit { found, earliest, parent, next_index } = visits[node];
            // Once all are found, a node that reaches the first has nothing more to learn.
            let is_done = earliest == 1 && count as usize == visits.len();
            if !is_done && let Some(index) = index_from(view, node, next_index as usize) {
                visits[node].next_index = index as u32 + 1;
                match self.0.target(node, index) {
                    Some(target) if visits[target].found == 0 => {
                        count += 1;
                        visits[target] =
                            Visit { found: count, earliest: count, parent: node as u32, next_index: 0 };
                        node = target;
                    }
                    Some(target) => visits[node].earliest = earliest.min(visits[target].found),
                    None => {}
                }
            } else if node == 0 || earliest == found {
                return if node == 0 && count as usize == visits.len() { Ok(()) } else { Err(WipeOut) };
            } else {
                node = parent as usize;
                visits[node].earliest = visits[node].earliest.min(earliest);
            }
        }
    }
}

impl Filter for Connected {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_scratch(|view, visits| self.check(view, bytemuck::cast_slice_mut(visits)))
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().optional()
    }

    fn scratch_words(&self) -> usize {
        self.0.nodes() * size_of::<Visit>() / 8
    }
}
