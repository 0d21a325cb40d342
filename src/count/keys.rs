//! An open-addressing hash set that numbers distinct keys. A count spends most of its time here.

use crate::count::scheduler::{CHUNK, CountResult, CountScheduler, bytes_of};
use crate::util::budget::deferred_drop::impl_release;

/// 2^64 over the golden ratio: the high bits of a product with it depend on every bit of the key.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

/// A table of up to this many slots is cheap, so it is kept nearly empty.
const ROOMY: usize = 1 << 11;

/// Keys of equal length, numbered from 0 in order of arrival.
///
/// The table is told how many keys can come, so it never rehashes: a rehash of a large layer could not be
/// stopped in time.
#[derive(Default)]
pub struct KeySet {
    /// The distinct keys, end to end.
    pub keys: Vec<u64>,
    words: usize,
    len: u32,
    /// One more than a key's number, or zero. Collisions go to the next slot.
    slots: Vec<u32>,
    shift: u32,
    masked: Vec<u64>,
}

impl_release!(KeySet: keys, slots);

impl KeySet {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.keys) + bytes_of(&self.slots) + bytes_of(&self.masked)
    }

    /// Empties the set, ready for at most `most` distinct keys of this many words.
    pub fn reset(&mut self, words: usize, most: usize, scheduler: &mut CountScheduler) -> CountResult<()> {
        let slots =
            (2 * most).max((16 * most).min(ROOMY).min(scheduler.memory / 256)).max(2).next_power_of_two();
        // Not zeroed pages: every early probe would fault one in, at far more than it is charged.
        self.slots.clear();
        scheduler.lengthen(&mut self.slots, slots, 0)?;
        self.keys.clear();
        (self.words, self.len, self.shift) = (words, 0, 64 - slots.ilog2());
        Ok(())
    }

    /// Makes room for this many insertions.
    #[inline]
    pub fn reserve(&mut self, more: usize, scheduler: &mut CountScheduler) -> CountResult<()> {
        let words = (self.len() + more) * self.words;
        scheduler.reserve(&mut self.keys, words)
    }

    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn key(&self, number: usize) -> &[u64] {
        &self.keys[number * self.words..][..self.words]
    }

    /// The key's number.
    #[inline]
    pub fn insert(&mut self, key: &[u64]) -> u32 {
        self.keys.extend_from_slice(key);
        let number = probe(key, &mut self.slots, self.shift, &self.keys, &mut self.len);
        self.keys.truncate(self.len() * self.words);
        number
    }

    /// Inserts keys that lie end to end, and appends their numbers to `numbers`.
    pub fn insert_all(
        &mut self,
        keys: &[u64],
        numbers: &mut Vec<u32>,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let words = self.keys.len() + keys.len();
        scheduler.reserve(&mut self.keys, words)?;
        match self.words {
            1 => self.insert_each(1, keys, numbers),
            2 => self.insert_each(2, keys, numbers),
            words => self.insert_each(words, keys, numbers),
        }
        Ok(())
    }

    #[inline(always)]
    fn insert_each(&mut self, words: usize, keys: &[u64], numbers: &mut Vec<u32>) {
        let (start, mut len, shift) = (numbers.len(), self.len, self.shift);
        numbers.resize(start + keys.len() / words, 0);
        self.keys.resize(self.keys.len() + keys.len(), 0);
        let (slots, known) = (&mut self.slots[..], &mut self.keys[..]);
        for (number, key) in numbers[start..].iter_mut().zip(keys.chunks_exact(words)) {
            known[len as usize * words..][..words].copy_from_slice(key);
            *number = probe(key, slots, shift, known, &mut len);
        }
        self.len = len;
        self.keys.truncate(len as usize * words);
    }

    /// Starts again with the bits in `mask` of each of `keys`, and writes each one's number to `numbers`.
    pub fn number_masked(
        &mut self,
        keys: &[u64],
        mask: &[u64],
        numbers: &mut Vec<u32>,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        self.reset(mask.len(), max_distinct(keys.len() / mask.len(), mask), scheduler)?;
        scheduler.refill(numbers, keys.len() / mask.len())?;
        let mut masked = std::mem::take(&mut self.masked);
        for chunk in keys.chunks(CHUNK.next_multiple_of(mask.len())) {
            scheduler.spend(2 * chunk.len())?;
            masked.clear();
            match *mask {
                [mask] => masked.extend(chunk.iter().map(|key| key & mask)),
                _ => masked.extend(chunk.iter().zip(mask.iter().cycle()).map(|(key, mask)| key & mask)),
            }
            self.insert_all(&masked, numbers, scheduler)?;
        }
        self.masked = masked;
        Ok(())
    }
}

/// The number of `key`, a copy of which must follow the `len` keys of `known`. An empty slot is read as
/// holding that copy, so that whether the key is new, which no processor can predict, takes no branch.
#[inline(always)]
fn probe(key: &[u64], slots: &mut [u32], shift: u32, known: &[u64], len: &mut u32) -> u32 {
    let hash = key.iter().fold(0u64, |hash, word| (hash.rotate_left(29) ^ word).wrapping_mul(SPREAD));
    let mut slot = (hash >> shift) as usize;
    loop {
        let number = slots[slot].wrapping_sub(1).min(*len);
        if known[number as usize * key.len()..][..key.len()]
            .iter()
            .zip(key)
            .all(|(known, word)| known == word)
        {
            slots[slot] = number + 1;
            *len = (number + 1).max(*len);
            return number;
        }
        slot = (slot + 1) & (slots.len() - 1);
    }
}

/// The most distinct keys that `key_count` keys can be, if they differ only in the bits of `mask`.
pub fn max_distinct(key_count: usize, mask: &[u64]) -> usize {
    let bits = mask.iter().map(|word| word.count_ones()).sum();
    1usize.checked_shl(bits).map_or(key_count, |patterns| patterns.min(key_count))
}
