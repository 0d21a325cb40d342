//! What counting needs to know of an automaton: the states after the word's known beginning, and those from
//! which its known ending is accepted. Sets of states make it count words rather than paths.
//!
//! A value that joins neither end yet is held until it does.

use smallvec::{SmallVec, smallvec};

use super::Regular;
use crate::ir::filter_moves;
use crate::propagator::{Summary, View, WipeOut};
use crate::util::bits::{has, insert, ones};
use crate::util::csr::CsrLists;

/// An order that would hold more values than this at once has no summary.
const MAX_HELD: usize = 64;

#[derive(Clone, Copy, Default)]
enum Source {
    /// The value being absorbed.
    #[default]
    Present,
    Held(usize),
    /// The only index that the variable has.
    Fixed(usize),
}

/// One end takes in a position.
#[derive(Clone, Copy, Default)]
struct Read {
    position: usize,
    backwards: bool,
    source: Source,
}

/// The state is the set at the beginning, the set at the ending, and the held values.
pub struct Ends<'a> {
    regular: &'a Regular,
    /// Layer by layer, the states that lie on some accepted word. Ignoring the others merges more states.
    useful: Vec<u64>,
    /// Under diagonals, for each layer: states from which every ending is accepted. One subsumes all others.
    universal: Vec<u64>,
    /// For each step, where its value is held, if it is.
    holds: Vec<Option<usize>>,
    reads: CsrLists<Read>,
    held: usize,
}

impl<'a> Ends<'a> {
    pub fn new(regular: &'a Regular, order: &[usize], view: &View) -> Option<Self> {
        let mut sources: Vec<_> =
            (0..order.len()).map(|position| view.fixed_at(position).map(Source::Fixed)).collect();
        let (mut holds, mut reads, mut free) = (vec![None; order.len()], CsrLists::default(), Vec::new());
        let (mut unread, mut held) = (0..order.len(), 0);
        for (step, &given) in order.iter().enumerate() {
            let was_open = sources[given].is_none();
            sources[given].get_or_insert(Source::Present);
            while !unread.is_empty() {
                let backwards = sources[unread.start].is_none();
                let position = if backwards { unread.end - 1 } else { unread.start };
                let Some(source) = sources[position] else { break };
                _ = if backwards { unread.next_back() } else { unread.next() };
                reads.push(step, Read { position, backwards, source });
                if let Source::Held(slot) = source {
                    free.push(slot);
                }
            }
            if was_open && unread.contains(&given) {
                let slot = free.pop().unwrap_or(held);
                held = Some(held.max(slot + 1)).filter(|&held| held <= MAX_HELD)?;
                (holds[step], sources[given]) = (Some(slot), Some(Source::Held(slot)));
            }
        }
        let (useful, universal) =
            (find_useful_states(regular, view).ok()?, find_universal_states(regular, view));
        Some(Self { regular, useful, universal, holds, reads, held })
    }

    fn useful(&self, layer: usize) -> &[u64] {
        let words = self.regular.accepting.len();
        &self.useful[layer * words..][..words]
    }
}

fn find_universal_states(regular: &Regular, view: &View) -> Vec<u64> {
    let mut layers = vec![regular.accepting[0]; regular.diagonals.len() + 1];
    for (position, diagonals) in regular.diagonals.iter().enumerate().rev() {
        let find_sources = |index: usize| diagonals.live([u64::MAX, layers[position + 1]], 1 << index).0[0];
        layers[position] = view.indices_at(position).map(find_sources).fold(u64::MAX, |all, it| all & it);
    }
    layers
}

fn find_useful_states(regular: &Regular, view: &View) -> Result<Vec<u64>, WipeOut> {
    let (words, length) = (regular.accepting.len(), regular.moves.len());
    let nexts = |position: usize, state: usize| {
        let moves = regular.moves[position].get(state).iter();
        moves.filter(move |it| view.contains_at(position, it.0 as usize)).map(|it| it.1 as usize)
    };
    let mut layers = vec![0; words * (length + 1)];
    layers[0] = 1;
    for position in 0..length {
        view.spend(regular.moves[position].items().len())?;
        let (before, after) = layers[words * position..].split_at_mut(words);
        ones(before).flat_map(|state| nexts(position, state)).for_each(|next| insert(after, next));
    }
    layers[words * length..].iter_mut().zip(&regular.accepting).for_each(|(word, mask)| *word &= mask);
    for position in (0..length).rev() {
        view.spend(regular.moves[position].items().len())?;
        let (before, after) = layers[words * position..].split_at_mut(words);
        let mut kept = vec![0; words];
        let leads_on = |&state: &usize| nexts(position, state).any(|next| has(after, next));
        ones(before).filter(leads_on).for_each(|state| insert(&mut kept, state));
        before.copy_from_slice(&kept);
    }
    Ok(layers)
}

impl Summary for Ends<'_> {
    fn start(&self) -> Vec<u64> {
        [self.useful(0), self.useful(self.holds.len()), &vec![0; self.held]].concat()
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let (beginning, rest) = state.split_at_mut(self.regular.accepting.len());
        let (ending, held) = rest.split_at_mut(beginning.len());
        for &Read { position, backwards, source } in self.reads.get(step) {
            let index = match source {
                Source::Present => index,
                Source::Held(slot) => std::mem::take(&mut held[slot]) as usize,
                Source::Fixed(index) => index,
            };
            let nexts = |state: usize| {
                filter_moves(self.regular.moves[position].get(state), index as u32)
                    .iter()
                    .map(|it| it.1 as usize)
            };
            if let Some(diagonals) = self.regular.diagonals.get(position) {
                if backwards {
                    ending[0] = diagonals.live([self.useful[position], ending[0]], 1 << index).0[0];
                } else {
                    let next = diagonals.live([beginning[0], self.useful[position + 1]], 1 << index).0[1];
                    let universal = self.universal[position + 1] & self.useful[position + 1];
                    beginning[0] =
                        if next & universal != 0 { universal & universal.wrapping_neg() } else { next };
                }
                if beginning[0] == 0 || ending[0] == 0 {
                    return false;
                }
                continue;
            }
            let mut states: SmallVec<[u64; 8]> = smallvec![0; beginning.len()];
            if backwards {
                let leads_on = |&state: &usize| nexts(state).any(|next| has(ending, next));
                ones(self.useful(position)).filter(leads_on).for_each(|state| insert(&mut states, state));
                ending.copy_from_slice(&states);
            } else {
                let is_useful = |&next: &usize| has(self.useful(position + 1), next);
                ones(beginning).flat_map(nexts).filter(is_useful).for_each(|next| insert(&mut states, next));
                beginning.copy_from_slice(&states);
            }
            if states.iter().all(|&word| word == 0) {
                return false;
            }
        }
        if let Some(slot) = self.holds[step] {
            held[slot] = index as u64;
        }
        step + 1 < self.holds.len() || beginning.iter().zip(ending).any(|(a, b)| a & *b != 0)
    }
}
