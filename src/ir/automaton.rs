//! The data of a regular constraint: a nondeterministic finite automaton whose symbols are value indices.

use std::sync::Arc;

use crate::util::bits::has;
use crate::util::csr::CsrLists;

/// For each state, the pairs of a value index and a next state, in ascending order.
pub type Moves = CsrLists<(u32, u32)>;

/// The start is state 0.
pub struct Automaton {
    /// For each position. Variables with the same domain share them.
    pub moves: Vec<Arc<Moves>>,
    pub state_count: usize,
    /// A bit for each state.
    pub accepting: Vec<u64>,
}

impl Automaton {
    /// Whether `suffix`, which starts at `position`, is accepted from `state`. It recurses for each symbol.
    pub fn accepts_from(&self, position: usize, state: usize, suffix: &[u64]) -> bool {
        let Some((&index, rest)) = suffix.split_first() else { return has(&self.accepting, state) };
        let moves = filter_moves(self.moves[position].get(state), index as u32);
        moves.iter().any(|&(_, next)| self.accepts_from(position + 1, next as usize, rest))
    }
}

/// Those of a state's moves that read this value.
pub fn filter_moves(moves: &[(u32, u32)], index: u32) -> &[(u32, u32)] {
    &moves[moves.partition_point(|it| it.0 < index)..moves.partition_point(|it| it.0 <= index)]
}
