//! The moves of a small automaton, grouped by their symbol and by how far they go in the numbering of states.
//! One rotation of a set of states then makes all the moves of a group. A nonogram's clue has three groups.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::ir::Moves;

/// With more groups than this, it is quicker to visit the moves of the live states.
const MAX_DIAGONALS: usize = 48;

struct Diagonal {
    sources: u64,
    distance: u32,
    symbol: u32,
}

#[derive(Clone)]
pub struct Diagonals(Arc<[Diagonal]>);

impl Diagonals {
    /// `None` unless the states and the symbols each fit a word, and the groups are few.
    pub fn new(moves: &Moves, states: usize, symbols: usize) -> Option<Self> {
        if states.max(symbols) > 64 {
            return None;
        }
        let mut groups = BTreeMap::new();
        for state in 0..states {
            for &(symbol, next) in moves.get(state) {
                *groups.entry((symbol, next.wrapping_sub(state as u32) % 64)).or_insert(0) |= 1 << state;
            }
        }
        let diagonal = |((symbol, distance), sources)| Diagonal { sources, distance, symbol };
        (groups.len() <= MAX_DIAGONALS).then(|| Self(groups.into_iter().map(diagonal).collect()))
    }

    /// The states on either side, and the symbols, that lie on a move among those given.
    #[inline(always)]
    pub fn live(&self, [before, after]: [u64; 2], symbols: u64) -> ([u64; 2], u64) {
        let (mut starts, mut ends, mut read) = (0, 0, 0);
        for &Diagonal { sources, distance, symbol } in &*self.0 {
            let live =
                sources & before & after.rotate_right(distance) & (symbols >> symbol & 1).wrapping_neg();
            starts |= live;
            ends |= live.rotate_left(distance);
            read |= u64::from(live != 0) << symbol;
        }
        ([starts, ends], read)
    }
}
