//! Range domains: two bounds and a set of holes, with constant cost for any width.
//!
//! ```text
//!  cells of one range:  | min | !max | 1 + value, once fixed | holes (up to 64 values), or where its hole words start |
//! ```
//!
//! Invariants: both bounds are in the domain, and a cell only grows until it is undone. Each write is an *event*
//! on the trail, which serves both to undo it and to tell the engine what changed. A range of two values has
//! events on its bounds only.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::history::{Cause, Failure, History, NO_EVENT, Record, Request};
use super::layout::{Slot, Storage};
use super::{Atom, WipeOut};

pub const CELLS_PER_RANGE: usize = 4;
pub const MIN: usize = 0;
pub const MAX: usize = 1;
pub const FIXED: usize = 2;
pub const HOLES: usize = 3;

const IMPLIED: Cause = Cause::new(Cause::IMPLIED, 0, 0);

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub struct Event {
    pub cell: u32,
    pub old: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Ranges {
    /// Those of each range, then the hole words of the ranges that have more than 64 values.
    cells: Vec<u64>,
    /// For each cell of the second kind, its range and its word.
    hole_owners: Vec<(u32, u64)>,
    sizes: Vec<u64>,
    /// The cell of each range and word of a sparse range.
    sparse_words: BTreeMap<(u32, u64), u32>,
    trail: Vec<Event>,
    pub history: History,
}

impl Ranges {
    pub fn new(sizes: impl Iterator<Item = u64>) -> Self {
        let sizes: Vec<_> = sizes.collect();
        let cells =
            sizes.iter().flat_map(|&size| [0, !size.saturating_sub(1), u64::from(size <= 1), 0]).collect();
        Self { sizes, cells, ..Self::default() }
    }

    /// From now on, every event gets a [`Record`]. The trail must be empty.
    pub fn enable_history(&mut self) {
        self.history =
            History { is_enabled: true, latest: vec![NO_EVENT; self.cells.len()], ..History::default() };
    }

    #[inline(always)]
    pub fn cells(&self) -> &[u64] {
        &self.cells
    }

    /// Writes a cell and its latest event, without a new event.
    pub(super) fn restore_cell(&mut self, cell: usize, value: u64, latest: u32) {
        (self.cells[cell], self.history.latest[cell]) = (value, latest);
    }

    #[inline(always)]
    pub fn declared_size(&self, slot: Slot) -> u64 {
        self.sizes[slot.range_index()]
    }

    #[inline(always)]
    fn base(slot: Slot) -> usize {
        CELLS_PER_RANGE * slot.range_index()
    }

    #[inline(always)]
    pub fn min(&self, slot: Slot) -> u64 {
        self.cells[Self::base(slot) + MIN]
    }

    #[inline(always)]
    pub fn max(&self, slot: Slot) -> u64 {
        !self.cells[Self::base(slot) + MAX]
    }

    #[inline(always)]
    pub fn bounds(&self, slot: Slot) -> (u64, u64) {
        let cells = &self.cells[Self::base(slot)..Self::base(slot) + 2];
        (cells[MIN], !cells[MAX])
    }

    /// The range that a cell belongs to, and which of [`MIN`], [`MAX`], [`FIXED`] and [`HOLES`] it is.
    #[inline(always)]
    pub fn describe(&self, cell: u32) -> (usize, usize) {
        match (cell as usize).checked_sub(CELLS_PER_RANGE * self.sizes.len()) {
            None => (cell as usize / CELLS_PER_RANGE, cell as usize % CELLS_PER_RANGE),
            Some(index) => (self.hole_owners[index].0 as usize, HOLES),
        }
    }

    /// The word of its domain that a cell of holes is for.
    #[inline(always)]
    pub fn hole_word(&self, cell: u32) -> u64 {
        (cell as usize)
            .checked_sub(CELLS_PER_RANGE * self.sizes.len())
            .map_or(0, |index| self.hole_owners[index].1)
    }

    #[inline(always)]
    pub fn entails(&self, slot: Slot, atom: Atom) -> bool {
        match atom {
            Atom::Equal(index) => self.min(slot) == index && self.max(slot) == index,
            Atom::NotEqual(index) => !self.contains(slot, index),
            Atom::AtLeast(index) => self.min(slot) >= index,
            Atom::AtMost(index) => self.max(slot) <= index,
        }
    }

    /// The cell with the holes from `64 * word` up, if it exists. `word` must be within the declared domain.
    #[inline(always)]
    pub fn find_hole_cell(&self, slot: Slot, word: u64) -> Option<usize> {
        let own = Self::base(slot) + HOLES;
        match self.cells[own] {
            _ if slot.size() <= 64 => Some(own),
            0 => None,
            start if slot.storage() == Storage::DenseRange => Some((start + word) as usize),
            _ => self.sparse_words.get(&(slot.range_index() as u32, word)).map(|&cell| cell as usize),
        }
    }

    #[cold]
    fn allocate_hole_cell(&mut self, slot: Slot, word: u64) -> usize {
        let (start, is_dense) = (self.cells.len(), slot.storage() == Storage::DenseRange);
        let count = if is_dense { slot.word_count() } else { 1 };
        self.cells[Self::base(slot) + HOLES] = start as u64;
        self.cells.resize(start + count, 0);
        self.history.latest.resize(usize::from(self.history.is_enabled) * self.cells.len(), NO_EVENT);
        let words = if is_dense { 0..count as u64 } else { word..word + 1 };
        self.hole_owners.extend(words.map(|word| (slot.range_index() as u32, word)));
        if !is_dense {
            self.sparse_words.insert((slot.range_index() as u32, word), start as u32);
        }
        start + if is_dense { word as usize } else { 0 }
    }

    #[inline(always)]
    fn holes(&self, slot: Slot, word: u64) -> u64 {
        self.find_hole_cell(slot, word).map_or(0, |cell| self.cells[cell])
    }

    /// The whole of a range of at most 64 values.
    #[inline(always)]
    pub fn bits(&self, slot: Slot) -> u64 {
        let cells = &self.cells[Self::base(slot)..][..CELLS_PER_RANGE];
        u64::MAX << (cells[MIN] % 64) & u64::MAX >> (cells[MAX] % 64) & !cells[HOLES]
    }

    /// The indices from `64 * word` up.
    #[inline(never)]
    pub fn word(&self, slot: Slot, word: u64) -> u64 {
        let (min, max) = (self.min(slot), self.max(slot));
        if word < min / 64 || word > max / 64 {
            return 0;
        }
        let low = if word == min / 64 { u64::MAX << (min % 64) } else { u64::MAX };
        let high = if word == max / 64 { u64::MAX >> (63 - max % 64) } else { u64::MAX };
        low & high & !self.holes(slot, word)
    }

    #[inline]
    pub fn contains(&self, slot: Slot, index: u64) -> bool {
        (self.min(slot)..=self.max(slot)).contains(&index)
            && self.holes(slot, index / 64) >> (index % 64) & 1 == 0
    }

    /// The number of values if it is at most `limit`, and otherwise some number above `limit`.
    pub fn size_up_to(&self, slot: Slot, limit: u64) -> u64 {
        let (min, max) = (self.min(slot), self.max(slot));
        let (mut size, mut seen) = (max - min + 1, 0);
        for word in self.words_with_holes(slot, min / 64..=max / 64) {
            let (within, live) =
                (Atom::AtLeast(min).mask(word) & Atom::AtMost(max).mask(word), self.word(slot, word));
            (size, seen) =
                (size - u64::from((within & !live).count_ones()), seen + u64::from(live.count_ones()));
            if seen > limit {
                break;
            }
        }
        size
    }

    /// Those of `words` in which a domain, of any representation, may have holes.
    pub fn words_with_holes(&self, slot: Slot, words: RangeInclusive<u64>) -> impl Iterator<Item = u64> {
        let has_holes = !slot.is_range() || self.cells[Self::base(slot) + HOLES] != 0;
        let (is_sparse, range) =
            (slot.storage() == Storage::SparseRange && slot.size() > 64, slot.range_index() as u32);
        let sparse = (has_holes && is_sparse)
            .then(|| self.sparse_words.range((range, *words.start())..=(range, *words.end())));
        let dense = (has_holes && !is_sparse).then_some(words);
        dense.into_iter().flatten().chain(sparse.into_iter().flatten().map(|(&(_, word), _)| word))
    }

    #[inline(always)]
    fn write(&mut self, cell: usize, new: u64, cause: Cause, request: Request) {
        let history = &mut self.history;
        if history.is_enabled {
            let previous = std::mem::replace(&mut history.latest[cell], self.trail.len() as u32);
            history.records.push(Record { new, previous, level: history.level, cause, request });
        }
        self.trail.push(Event { cell: cell as u32, old: std::mem::replace(&mut self.cells[cell], new) });
    }

    /// Fixes an open range of two values by one of its bounds, given as a cell.
    #[inline(always)]
    pub fn fix_boolean(&mut self, cell: usize, cause: Cause) {
        self.write(cell, self.cells[cell] + 1, cause, Request::Bound);
    }

    /// Raises the cell of a bound to a value that leaves the bounds in order, and then past any holes.
    #[inline(always)]
    pub fn raise_bound(&mut self, slot: Slot, cell: usize, value: u64, cause: Cause) {
        self.write(cell, value, cause, Request::Bound);
        let base = Self::base(slot);
        if self.cells[base + HOLES] != 0 {
            self.skip_holes(slot, cell - base);
        }
        let min = self.cells[base + MIN];
        if min == !self.cells[base + MAX] && slot.size() > 2 && self.cells[base + FIXED] == 0 {
            self.write(base + FIXED, min + 1, IMPLIED, Request::Bound);
        }
    }

    fn skip_holes(&mut self, slot: Slot, side: usize) {
        let start = if side == MIN { self.min(slot) } else { self.max(slot) };
        let index = self.find_value_from(slot, side, start);
        if index != start {
            self.write(
                Self::base(slot) + side,
                if side == MIN { index } else { !index },
                IMPLIED,
                Request::Bound,
            );
        }
    }

    /// The first index that is no hole, from `index` towards the bound opposite `side`.
    #[inline]
    fn find_value_from(&self, slot: Slot, side: usize, mut index: u64) -> u64 {
        loop {
            let (word, bit) = (index / 64, index % 64);
            let ahead = if side == MIN { u64::MAX << bit } else { u64::MAX >> (63 - bit) };
            index = match (!self.holes(slot, word) & ahead, side) {
                (0, MIN) => 64 * (word + 1),
                (0, _) => 64 * word - 1,
                (live, MIN) => return 64 * word + u64::from(live.trailing_zeros()),
                (live, _) => return 64 * word + u64::from(live.ilog2()),
            };
        }
    }

    #[cold]
    fn fail(&mut self, slot: Slot, atom: Option<Atom>) -> Result<bool, WipeOut> {
        self.history.failure =
            self.history.failure.or(Some(Failure { slot, atom, cause: self.history.cause }));
        Err(WipeOut)
    }

    /// Returns whether the domain changed.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn apply(&mut self, slot: Slot, atom: Atom) -> Result<bool, WipeOut> {
        let (base, min, max, cause) = (Self::base(slot), self.min(slot), self.max(slot), self.history.cause);
        match atom {
            Atom::AtLeast(index) if index <= min => return Ok(false),
            Atom::AtMost(index) if index >= max => return Ok(false),
            Atom::AtLeast(index) if index <= max => self.raise_bound(slot, base + MIN, index, cause),
            Atom::AtMost(index) if index >= min => self.raise_bound(slot, base + MAX, !index, cause),
            Atom::NotEqual(index) if index < min || index > max => return Ok(false),
            Atom::NotEqual(_) if min == max => return self.fail(slot, Some(atom)),
            Atom::NotEqual(index) => return self.narrow_word(slot, index / 64, !(1 << (index % 64))),
            Atom::Equal(index) if min == max && index == min => return Ok(false),
            Atom::Equal(index) if self.contains(slot, index) => self.assign(slot, index),
            _ => return self.fail(slot, Some(atom)),
        }
        Ok(true)
    }

    #[inline]
    fn assign(&mut self, slot: Slot, index: u64) {
        let (base, mut cause) = (Self::base(slot), self.history.cause);
        if slot.size() > 2 {
            self.write(base + FIXED, index + 1, std::mem::replace(&mut cause, IMPLIED), Request::Assignment);
        }
        for (cell, value) in [(base + MIN, index), (base + MAX, !index)] {
            if self.cells[cell] != value {
                self.write(cell, value, cause, Request::Assignment);
            }
        }
    }

    /// Of the indices from `64 * word` up, keeps those in `keep`. Returns whether the domain changed.
    pub fn narrow_word(&mut self, slot: Slot, word: u64, keep: u64) -> Result<bool, WipeOut> {
        let (base, min, max) = (Self::base(slot), self.min(slot), self.max(slot));
        let live = if slot.size() <= 64 && word == 0 { self.bits(slot) } else { self.word(slot, word) };
        let (mut holes, kept) = (live & !keep, live & keep);
        if holes == 0 {
            return Ok(false);
        } else if kept == 0 && min / 64 == max / 64 {
            return self.fail(slot, None);
        } else if slot.size() == 2 {
            let cell = base + if kept == 1 { MAX } else { MIN };
            self.write(cell, self.cells[cell] + 1, self.history.cause, Request::Removal);
            return Ok(true);
        }
        let below = if word == min / 64 { u64::from(kept.trailing_zeros()) } else { 0 };
        let above = if word == max / 64 { u64::from(kept.leading_zeros()) } else { 0 };
        // Removals next to a bound need only move it, but their cause can explain nothing but removals.
        if !self.history.is_enabled {
            holes &= Atom::AtLeast(below).mask(0) & Atom::below(64 - above).mask(0);
        }
        if holes != 0 {
            let cell = self.find_hole_cell(slot, word).unwrap_or_else(|| self.allocate_hole_cell(slot, word));
            self.write(cell, self.cells[cell] | holes, self.history.cause, Request::Removal);
        }
        if word == min / 64 && 64 * word + below > min {
            self.raise_bound(slot, base + MIN, 64 * word + below, IMPLIED);
        }
        if word == max / 64 && 64 * word + 63 - above < max {
            self.raise_bound(slot, base + MAX, !(64 * word + 63 - above), IMPLIED);
        }
        Ok(true)
    }

    #[inline(always)]
    pub fn trail(&self) -> &[Event] {
        &self.trail
    }

    /// Undoes the events from `start` on, and without a history calls `on_restore` with the range of each.
    #[inline]
    pub fn undo(&mut self, start: usize, mut on_restore: impl FnMut(usize)) {
        while self.trail.len() > start
            && let Some(Event { cell, old }) = self.trail.pop()
        {
            self.cells[cell as usize] = old;
            match self.history.records.pop() {
                Some(Record { previous, cause, .. }) => {
                    self.history.latest[cell as usize] = previous;
                    if cause.source == Cause::STORED {
                        self.history.stored.truncate(cause.position as usize);
                    }
                }
                None => on_restore(self.describe(cell).0),
            }
        }
    }

    /// Keeps only the first event of each cell from `start` on, which is all that undoing needs; at the root, none.
    pub fn compact(&mut self, start: Option<usize>) {
        let Some(start) = start else {
            let History { records, latest, stored, .. } = &mut self.history;
            self.trail
                .iter()
                .zip(records.drain(..))
                .for_each(|(event, _)| latest[event.cell as usize] = NO_EVENT);
            stored.clear();
            return self.trail.clear();
        };
        let mut seen = hashbrown::HashSet::new();
        let kept: Vec<_> = self.trail.drain(start..).filter(|event| seen.insert(event.cell)).collect();
        self.trail.extend(kept);
    }
}
