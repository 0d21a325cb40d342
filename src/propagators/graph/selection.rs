//! The elements that a filter has seen decided, as trailed bitsets. They may lag behind the domains.
//!
//! ```text
//! memory:  selected count | excluded count | first selected | selected bits ... | excluded bits ...
//! ```

use crate::ir::Subgraph;
use crate::propagator::{View, WipeOut};
use crate::util::bits::{Ones, has, range_in_word};

const SELECTED_COUNT: usize = 0;
const EXCLUDED_COUNT: usize = 1;
const FIRST_SELECTED: usize = 2;
const BITS: usize = 3;

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub selected: &'a [u64],
    pub excluded: &'a [u64],
    pub selected_count: usize,
    pub excluded_count: usize,
    /// The element that was selected before any other.
    pub first_selected: Option<usize>,
}

impl<'a> Selection<'a> {
    #[inline(always)]
    pub fn read(graph: &Subgraph, view: &'a View) -> Self {
        let (memory, word_count) = (view.memory(), graph.atoms.len().div_ceil(64));
        Self {
            selected: &memory[BITS..][..word_count],
            excluded: &memory[BITS + word_count..][..word_count],
            selected_count: memory[SELECTED_COUNT] as usize,
            excluded_count: memory[EXCLUDED_COUNT] as usize,
            first_selected: (memory[FIRST_SELECTED] as usize).checked_sub(1),
        }
    }

    #[inline(always)]
    pub fn is_open(&self, element: usize) -> bool {
        !has(self.selected, element) && !has(self.excluded, element)
    }

    /// The elements that are not excluded.
    pub fn list_remaining(&self, graph: &Subgraph) -> impl Iterator<Item = usize> {
        let element_count = graph.atoms.len();
        self.excluded.iter().enumerate().flat_map(move |(word, excluded)| {
            Ones(!excluded & range_in_word(0, element_count, word)).map(move |bit| 64 * word + bit)
        })
    }
}

/// The words of memory that a selection takes, from the first.
#[inline(always)]
pub fn count_words(graph: &Subgraph) -> usize {
    BITS + 2 * graph.atoms.len().div_ceil(64)
}

/// Records each element that has been decided since the last run, and then calls `on_decided` with it.
#[inline(always)]
pub fn update(
    graph: &Subgraph,
    view: &mut View,
    mut on_decided: impl FnMut(&mut View, usize, bool) -> Result<(), WipeOut>,
) -> Result<(), WipeOut> {
    let word_count = graph.atoms.len().div_ceil(64);
    for element in view.changed() {
        let (words, bit) = ([BITS + element / 64, BITS + word_count + element / 64], 1 << (element % 64));
        view.spend(6)?;
        if (view.recall(words[0]) | view.recall(words[1])) & bit != 0 {
            continue;
        }
        let Some(is_selected) = view.truth_at(element, graph.atoms[element]) else { continue };
        let (word, counter) =
            if is_selected { (words[0], SELECTED_COUNT) } else { (words[1], EXCLUDED_COUNT) };
        view.remember(word, view.recall(word) | bit);
        view.remember(counter, view.recall(counter) + 1);
        if is_selected && view.recall(FIRST_SELECTED) == 0 {
            view.remember(FIRST_SELECTED, element as u64 + 1);
        }
        on_decided(view, element, is_selected)?;
    }
    Ok(())
}

/// Selects or excludes an element in the domains. [`update`] records that in the next run.
#[inline(always)]
pub fn decide(
    graph: &Subgraph,
    view: &mut View,
    element: usize,
    is_selected: bool,
    hint: u32,
) -> Result<(), WipeOut> {
    view.set_hint(hint);
    view.apply_at(element, if is_selected { graph.atoms[element] } else { !graph.atoms[element] })
}
