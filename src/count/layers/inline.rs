//! Fields whose contents are in the key itself.
//!
//! Numbering a field's contents pays when many states share each. A graph's frontier, or a large set of an
//! automaton's states, is nearly the whole state, and numbering it would hash every state three times. Such a field
//! is *inline*: it takes whole words of the key, belongs to no class, and its reader runs on every edge.

use std::ops::Range;

use super::field::{BitField, Field};
use super::{Frontier, Layer};
use crate::count::reader::Reader;
use crate::count::residual::Width;
use crate::count::scheduler::{CHUNK, CountResult, CountScheduler, bytes_of};
use crate::propagator::REFUSED;

/// Longer contents cost more to carry in every key than to number.
const MAX_INLINE_WORDS: usize = 4;
/// Fewer contents than this are numbered within the cache. A field that goes inline stays so.
const MIN_INLINE_CONTENTS: usize = 1 << 13;

/// Some edges on their way into the next layer.
#[derive(Default)]
pub struct Batch {
    pub keys: Vec<u64>,
    pub sources: Vec<u32>,
    /// The rank of each edge's value. Written only where it is needed.
    pub ranks: Vec<u32>,
}

impl Batch {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.keys) + bytes_of(&self.sources) + bytes_of(&self.ranks)
    }

    /// Lets `reader` update the words `state` of the first `len` keys. Returns how many edges it leaves.
    #[inline(always)]
    pub fn read(
        &mut self,
        (len, words): (usize, usize),
        reader: &Reader,
        state: Range<usize>,
        indices: &[u64],
    ) -> usize {
        let (keys, sources, ranks) =
            (&mut self.keys[..len * words], &mut self.sources[..len], &mut self.ranks[..len]);
        reader.read_each(keys, words, state.clone(), indices, ranks);
        if reader.is_at_last() {
            keys.chunks_exact_mut(words).for_each(|key| key[state.clone()].fill(0));
        }
        // Which edges are refused is unpredictable, so it is not branched on.
        let mut kept_count = 0;
        for edge in 0..len {
            (0..words).for_each(|word| keys[kept_count * words + word] = keys[edge * words + word]);
            (sources[kept_count], ranks[kept_count]) = (sources[edge], ranks[edge]);
            kept_count += usize::from(ranks[edge] != REFUSED);
        }
        kept_count
    }
}

impl Frontier<'_> {
    /// Lists in `self.inline` the inline fields that the variable touches, after moving there those that gain by it.
    pub(super) fn find_inline_fields(
        &mut self,
        layer: &mut Layer,
        var: usize,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        self.inline.clear();
        for &scope in self.residual.scopes_of.get(var) {
            let number = self.residual.len() + scope as usize;
            let Some(field) = &mut self.fields[number] else { continue };
            let is_unshared = match self.residual.scopes[scope as usize].width {
                Width::Unmerged => false,
                Width::Frontier => true,
                _ => field.len >= MIN_INLINE_CONTENTS.max(layer.len() / 2),
            };
            let merges = field.reader.as_ref().is_some_and(|reader| reader.merges);
            if !field.is_inline && is_unshared && merges && (1..=MAX_INLINE_WORDS).contains(&field.words) {
                move_inline(field, layer, &mut self.next.keys, scheduler)?;
            }
            self.inline.extend(field.is_inline.then_some(number));
        }
        Ok(())
    }

    /// Moves the readers of `self.inline` to their next variables.
    pub(super) fn finish_inline_fields(&mut self, layer: &mut Layer, scheduler: &mut CountScheduler) {
        while let Some(number) = self.inline.pop() {
            let field = self.fields[number].as_mut().expect("an inline field is open");
            match &mut field.reader {
                Some(reader) if !reader.is_at_last() => reader.move_on(),
                _ => {
                    layer.used[field.list_words()].fill(0);
                    self.close_field(number, scheduler);
                }
            }
        }
    }
}

fn move_inline(
    field: &mut Field,
    layer: &mut Layer,
    buffer: &mut Vec<u64>,
    scheduler: &mut CountScheduler,
) -> CountResult<()> {
    let (old, old_words, state_count) = (field.place, layer.used.len(), layer.len());
    layer.used[old.word] &= !old.mask;
    let is_free = |&word: &usize| layer.used[word..].iter().take(field.words).all(|&used| used == 0);
    let word = (0..old_words).find(is_free).unwrap_or(old_words);
    (field.place, field.is_inline) = (BitField { word, shift: 0, mask: u64::MAX }, true);
    let new_words = old_words.max(field.list_words().end);
    layer.used.resize(new_words, 0);
    layer.used[field.list_words()].fill(u64::MAX);
    scheduler.refill(buffer, state_count * new_words)?;
    for keys in layer.keys.chunks(CHUNK * old_words) {
        scheduler.spend(4 * keys.len())?;
        for key in keys.chunks_exact(old_words) {
            let start = buffer.len();
            buffer.extend(key.iter().copied().chain(std::iter::repeat(0)).take(new_words));
            buffer[start + old.word] &= !old.mask;
            buffer[start..][field.list_words()].copy_from_slice(field.content(old.read(key)));
        }
    }
    std::mem::swap(&mut layer.keys, buffer);
    scheduler.held -= field.bytes();
    field.contents = Vec::new();
    Ok(())
}
