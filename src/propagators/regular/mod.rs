//! Pesant's layered graph: the variables spell a word that an automaton accepts.
//! Domain consistent if no variable is there twice.
//!
//! Layer `i` is the set of states that the automaton can be in after `i` symbols of an accepted word. A
//! change at one position spreads outwards only as far as layers shrink.
//!
//! ```text
//! memory:   started | layer 0 ... | layer 1 ... | ...
//! scratch:  sources ... | targets ... | symbols ...
//! ```

mod diagonals;
mod summary;

use std::sync::Arc;

pub use diagonals::Diagonals;

use crate::ir::{Moves, filter_moves};
use crate::propagator::{Filter, Schedule, Summary, View, WipeOut};
use crate::util::bits::{Ones, insert};

const STARTED: usize = 0;
const LAYERS: usize = 1;

/// The start is state 0. There is at least one variable.
pub struct Regular {
    /// For each position. Variables with the same domain share them.
    pub moves: Vec<Arc<Moves>>,
    /// The same moves for each position, where the automaton suits that form; otherwise empty.
    pub diagonals: Vec<Diagonals>,
    /// A bit for each state, so every layer has this many words.
    pub accepting: Vec<u64>,
    /// The size of the largest domain.
    pub widest: usize,
}

/// The two layers beside a position.
#[derive(Clone, Copy)]
struct Sides {
    before: bool,
    after: bool,
}

const BEFORE: Sides = Sides { before: true, after: false };
const AFTER: Sides = Sides { before: false, after: true };
const BOTH: Sides = Sides { before: true, after: true };

impl Regular {
    fn layer(&self, position: usize) -> usize {
        LAYERS + position * self.accepting.len()
    }

    /// Calls `visit` with each move at a position that starts in its layer and reads a value that is left.
    #[inline(always)]
    fn each_move(&self, view: &View, position: usize, mut visit: impl FnMut(usize, usize, usize)) {
        let moves = &*self.moves[position];
        let fixed = view.fixed_at(position).map(|index| index as u32);
        for word in 0..self.accepting.len() {
            for state in Ones(view.recall(self.layer(position) + word)).map(|bit| 64 * word + bit) {
                let own = moves.get(state);
                for &(index, next) in
                    fixed.filter(|_| own.len() > 8).map_or(own, |index| filter_moves(own, index))
                {
                    if view.contains_at(position, index as usize) {
                        visit(state, index as usize, next as usize);
                    }
                }
            }
        }
    }

    /// Moves `states` into a layer, and says whether that changed it.
    #[inline(always)]
    fn replace_layer(&self, view: &mut View, position: usize, states: &mut [u64]) -> bool {
        let mut changed = false;
        for (at, word) in (self.layer(position)..).zip(states) {
            changed |= view.recall(at) != *word;
            view.remember(at, std::mem::take(word));
        }
        changed
    }

    /// Keeps what lies on a move from the layer before a position to the layer after it, and says which
    /// layers shrank. A sweep narrows only the layer ahead, since it will not come back to follow up the
    /// other. Scratch is all zero before and after.
    fn revise(
        &self,
        view: &mut View,
        position: usize,
        narrowed: Sides,
        scratch: &mut [u64],
    ) -> Result<Sides, WipeOut> {
        if let Some(diagonals) = self.diagonals.get(position) {
            view.spend(16)?;
            return revise_diagonals(diagonals, view, position, narrowed);
        }
        view.spend(self.moves[position].items().len())?;
        let (sources, scratch) = scratch.split_at_mut(self.accepting.len());
        let (targets, symbols) = scratch.split_at_mut(self.accepting.len());
        self.each_move(view, position, |state, index, next| {
            let live = view.recall(self.layer(position + 1) + next / 64) >> (next % 64) & 1;
            sources[state / 64] |= (live & u64::from(narrowed.before)) << (state % 64);
            targets[next / 64] |= (live & u64::from(narrowed.after)) << (next % 64);
            symbols[index / 64] |= live << (index % 64);
        });
        // This fails only if there was no move, and then nothing was written.
        view.keep_words_at(position, 0..usize::MAX, |word| std::mem::take(&mut symbols[word]))?;
        let before = narrowed.before && self.replace_layer(view, position, sources);
        Ok(Sides { before, after: narrowed.after && self.replace_layer(view, position + 1, targets) })
    }

    /// Builds the layers forwards from the start, then prunes backwards from the accepting states.
    fn start(&self, view: &mut View, scratch: &mut [u64]) -> Result<(), WipeOut> {
        view.remember(STARTED, 1);
        view.remember(self.layer(0), 1);
        let reached = &mut scratch[..self.accepting.len()];
        for position in 0..self.moves.len() {
            view.spend(self.moves[position].items().len())?;
            self.each_move(view, position, |_, _, next| insert(reached, next));
            self.replace_layer(view, position + 1, reached);
        }
        for (at, accepting) in (self.layer(self.moves.len())..).zip(&self.accepting) {
            view.remember(at, view.recall(at) & accepting);
        }
        (0..self.moves.len())
            .rev()
            .try_for_each(|position| self.revise(view, position, BEFORE, scratch).map(drop))
    }

    fn spread(&self, view: &mut View, origin: usize, scratch: &mut [u64]) -> Result<(), WipeOut> {
        let Sides { mut before, mut after } = self.revise(view, origin, BOTH, scratch)?;
        let (mut left, mut right) = (origin, origin);
        while before && left > 0 {
            left -= 1;
            before = self.revise(view, left, BEFORE, scratch)?.before;
        }
        while after && right + 1 < self.moves.len() {
            right += 1;
            after = self.revise(view, right, AFTER, scratch)?.after;
        }
        Ok(())
    }
}

/// [`Regular::revise`] where a layer and a domain are each one word.
#[inline(always)]
fn revise_diagonals(
    diagonals: &Diagonals,
    view: &mut View,
    position: usize,
    narrowed: Sides,
) -> Result<Sides, WipeOut> {
    let old = [view.recall(LAYERS + position), view.recall(LAYERS + position + 1)];
    let (kept, symbols) = diagonals.live(old, view.bits_at(position));
    view.keep_bits_at(position, symbols)?;
    for side in (0..2).filter(|&side| [narrowed.before, narrowed.after][side]) {
        view.remember(LAYERS + position + side, kept[side]);
    }
    Ok(Sides { before: narrowed.before && kept[0] != old[0], after: narrowed.after && kept[1] != old[1] })
}

impl Filter for Regular {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_scratch(|view, scratch| match view.recall(STARTED) {
            0 => self.start(view, scratch),
            _ => view.changed().try_for_each(|position| self.spread(view, position, scratch)),
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().exact().listing_changes()
    }

    fn memory_words(&self) -> usize {
        self.layer(self.moves.len() + 1)
    }

    fn scratch_words(&self) -> usize {
        2 * self.accepting.len() + self.widest.div_ceil(64)
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(Box::new(summary::Ends::new(self, order, view)?))
    }
}
