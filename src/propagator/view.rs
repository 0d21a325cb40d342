//! What a propagator sees of the search, by position in its scope and by value index.

use std::cell::RefCell;
use std::ops::Range;

use super::{Context, Explanation, Indices, Notifier, WipeOut};
use crate::store::history::Cause;
use crate::store::{Atom, Literal, Slot, Storage, Store};
use crate::util::budget::Meter;
use crate::util::value_cache::ValueCache;

/// A [`Propagator`](super::Propagator)'s window on the domains of its scope.
///
/// There are two ways in. The typed methods, such as [`values`](Self::values) and [`retain`](Self::retain),
/// take a variable and its values. The faster methods ending in `_at` take a *position* in the scope and a
/// value's *index* in [`Model::values`](crate::Model::values); integers are indexed in ascending order.
///
/// A domain is never empty while a propagator runs, unless it has ignored a [`WipeOut`].
///
/// # Panics
///
/// Every method panics if given a variable or position outside the scope, as indexing does. A method that
/// is limited to small domains panics on a larger one.
pub struct View<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) notifier: &'a mut Notifier,
    meter: RefCell<&'a mut Meter>,
    pub(crate) slots: &'a [Slot],
    pub(crate) context: &'a Context,
    pub(crate) scratch: &'a mut [u64],
    pub(crate) changed: Option<&'a [u32]>,
    pub(crate) retired: bool,
    /// Set by an idempotent filter after a run that may have stopped short of its fixpoint.
    pub(crate) needs_rerun: bool,
    /// The positions whose conflict weights grow after a wipe-out.
    pub(crate) blamed: Range<usize>,
    /// Holds the values of unlisted variables that a user's propagator borrows.
    pub(crate) cache: Option<&'a ValueCache>,
}

impl<'a> View<'a> {
    /// A view with no scratch space, in which every position counts as changed.
    #[inline(always)]
    pub(crate) fn new(
        store: &'a mut Store,
        notifier: &'a mut Notifier,
        meter: &'a mut Meter,
        context: &'a Context,
    ) -> Self {
        let (meter, slots) = (RefCell::new(meter), &context.slots[..]);
        let (scratch, blamed) = (&mut [][..], 0..slots.len());
        Self {
            store,
            notifier,
            meter,
            slots,
            context,
            scratch,
            changed: None,
            retired: false,
            needs_rerun: false,
            blamed,
            cache: None,
        }
    }

    /// The length of the scope.
    #[inline(always)]
    pub fn arity(&self) -> usize {
        self.slots.len()
    }

    /// The positions that may have changed since the last run, perhaps with repeats. That is all of them on
    /// the first run, or without [`Schedule::listing_changes`](super::Schedule::listing_changes).
    #[inline(always)]
    pub fn changed(&self) -> impl Iterator<Item = usize> + use<'a> {
        let (listed, all) = self.changed.map_or((&[][..], self.arity()), |listed| (listed, 0));
        listed.iter().map(|&position| position as usize).chain(0..all)
    }

    /// The number of values that the variable was declared with.
    #[inline(always)]
    pub fn declared_size_at(&self, position: usize) -> usize {
        let slot = self.slots[position];
        if slot.size() == u32::MAX {
            self.store.ranges().declared_size(slot) as usize
        } else {
            slot.size() as usize
        }
    }

    /// The number of values left.
    #[inline(always)]
    pub fn size_at(&self, position: usize) -> usize {
        self.store.size(self.slots[position]) as usize
    }

    /// The indices left, in ascending order.
    #[inline(always)]
    pub fn indices_at(&self, position: usize) -> Indices<'_> {
        self.store.indices(self.slots[position])
    }

    /// Whether this index is left.
    #[inline(always)]
    pub fn contains_at(&self, position: usize, index: usize) -> bool {
        self.store.contains(self.slots[position], index as u64)
    }

    /// The lowest index left.
    #[inline(always)]
    pub fn first_at(&self, position: usize) -> usize {
        self.min_at(position) as usize
    }

    /// The highest index left.
    #[inline(always)]
    pub fn last_at(&self, position: usize) -> usize {
        self.max_at(position) as usize
    }

    /// The index left, if there is only one.
    #[inline(always)]
    pub fn fixed_at(&self, position: usize) -> Option<usize> {
        self.store.fixed(self.slots[position]).map(|index| index as usize)
    }

    /// The whole domain as a mask of indices. Only for a variable declared with at most 64 values.
    #[inline(always)]
    pub fn bits_at(&self, position: usize) -> u64 {
        let slot = self.slots[position];
        if slot.is_one_word() { self.store.bits(slot) } else { self.read_small(position, 64) as u64 }
    }

    /// The indices from `64 * word` up, as a mask.
    #[inline(always)]
    pub fn word_at(&self, position: usize, word: usize) -> u64 {
        self.store.word(self.slots[position], word)
    }

    /// [`bits_at`](Self::bits_at) for a variable declared with at most 128 values.
    #[inline(always)]
    pub fn double_word_at(&self, position: usize) -> u128 {
        let slot = self.slots[position];
        if slot.storage() <= Storage::TwoWords {
            self.store.double_word(slot)
        } else {
            self.read_small(position, 128)
        }
    }

    /// [`keep_bits_at`](Self::keep_bits_at) for a variable declared with at most 128 values.
    #[inline(always)]
    pub fn keep_double_word_at(&mut self, position: usize, keep: u128) -> Result<(), WipeOut> {
        let slot = self.slots[position];
        if slot.storage() > Storage::TwoWords {
            return self.narrow_small(position, 128, keep);
        }
        self.notifier.record(slot, self.store.narrow_double_word(slot, keep))
    }

    /// The words outside which [`word_at`](Self::word_at) is zero.
    #[inline(always)]
    pub fn words_at(&self, position: usize) -> Range<usize> {
        self.store.window(self.slots[position])
    }

    /// Keeps the indices in the mask. Only for a variable declared with at most 64 values.
    #[inline(always)]
    pub fn keep_bits_at(&mut self, position: usize, keep: u64) -> Result<(), WipeOut> {
        let slot = self.slots[position];
        if !slot.is_one_word() {
            return self.narrow_small(position, 64, keep.into());
        }
        self.notifier.record(slot, self.store.narrow_bits(slot, keep))
    }

    /// In each of `words` that holds a value, keeps the indices in the mask `keep(word)`.
    #[inline(always)]
    pub fn keep_words_at(
        &mut self,
        position: usize,
        words: Range<usize>,
        mut keep: impl FnMut(usize) -> u64,
    ) -> Result<(), WipeOut> {
        let slot = self.slots[position];
        if slot.is_one_word() && words.contains(&0) {
            return self.keep_bits_at(position, keep(0));
        }
        self.note_position(position);
        self.notifier.record(slot, self.store.narrow_words(slot, words, |_, word| keep(word)))
    }

    /// Keeps the indices in the range.
    #[inline(always)]
    pub fn keep_range_at(&mut self, position: usize, indices: Range<usize>) -> Result<(), WipeOut> {
        self.keep_between_at(position, indices.start as u64..indices.end as u64)
    }

    /// Keeps the indices for which `keep` is true.
    #[inline]
    pub fn retain_at(&mut self, position: usize, keep: impl FnMut(usize) -> bool) -> Result<(), WipeOut> {
        self.note_position(position);
        self.notifier.record(self.slots[position], self.store.retain(self.slots[position], keep))
    }

    /// Keeps this index alone.
    #[inline(always)]
    pub fn assign_at(&mut self, position: usize, index: usize) -> Result<(), WipeOut> {
        self.apply_at(position, Atom::Equal(index as u64))
    }

    /// Removes this index, if it is there.
    #[inline(always)]
    pub fn remove_at(&mut self, position: usize, index: usize) -> Result<(), WipeOut> {
        self.apply_at(position, Atom::NotEqual(index as u64))
    }

    /// Reads a word of this propagator's memory.
    #[doc(alias = "trailed state")]
    #[inline(always)]
    pub fn recall(&self, word: usize) -> u64 {
        self.store.read_word(self.memory_index(word))
    }

    /// Writes a word of this propagator's memory. Backtracking undoes the write.
    #[inline(always)]
    pub fn remember(&mut self, word: usize, value: u64) {
        self.store.write_word(self.memory_index(word), value);
    }

    #[inline(always)]
    fn memory_index(&self, word: usize) -> usize {
        let count = (self.context.memory.end - self.context.memory.start) as usize;
        assert!(word < count, "trailed word index {word} is out of range: `memory_words()` returned {count}");
        self.context.memory.start as usize + word
    }

    /// Lends the propagator's scratch words. They keep their contents between runs and are never undone,
    /// so they suit buffers, and hints that are checked before use.
    #[inline(always)]
    pub fn with_scratch<R>(&mut self, work: impl FnOnce(&mut Self, &mut [u64]) -> R) -> R {
        let scratch = std::mem::take(&mut self.scratch);
        let result = work(self, scratch);
        self.scratch = scratch;
        result
    }

    /// Says that the constraint holds whatever happens from here on, so that the propagator need not run
    /// again until the search backtracks.
    #[doc(alias = "entailment")]
    #[inline(always)]
    pub fn retire(&mut self) {
        self.retired = true;
    }

    /// Sets the number that [`Explanation::hint`] gives for the following changes, or for a failure. It is 0 at
    /// the start of each run.
    #[inline(always)]
    pub fn set_hint(&mut self, hint: u32) {
        let history = &mut self.store.ranges_mut().history;
        history.cause = Cause::new(history.running, 0, hint);
    }

    /// Lets a time limit or a cancellation stop a long run. Call it as the run goes, with the work done since
    /// the last call, in about nanoseconds, and pass the error on with `?`. A stop is never taken for a proof.
    #[inline(always)]
    pub fn spend(&self, work: usize) -> Result<(), WipeOut> {
        self.meter.borrow_mut().spend(work.min(1 << 30)).map_err(|_| WipeOut)
    }
}

/// The methods for built-in filters. Their indices are `u64`s, so they serve any domain on any target.
impl View<'_> {
    /// Polls the limits now, after work whose duration its effort does not show.
    pub(crate) fn check_limits(&self) -> Result<(), WipeOut> {
        self.meter.borrow_mut().poll().map_err(|_| WipeOut)
    }

    #[inline(always)]
    pub(crate) fn min_at(&self, position: usize) -> u64 {
        self.store.min(self.slots[position])
    }

    #[inline(always)]
    pub(crate) fn max_at(&self, position: usize) -> u64 {
        self.store.max(self.slots[position])
    }

    /// All the words that [`recall`](Self::recall) reads.
    #[inline(always)]
    pub(crate) fn memory(&self) -> &[u64] {
        &self.store.memory()[self.context.memory.start as usize..self.context.memory.end as usize]
    }

    #[inline(always)]
    pub(crate) fn bounds_at(&self, position: usize) -> (u64, u64) {
        self.store.bounds(self.slots[position])
    }

    /// Keeps the indices from `index` up, and returns the new minimum.
    #[inline(never)]
    pub(crate) fn raise_min_at(&mut self, position: usize, index: u64) -> Result<u64, WipeOut> {
        self.apply_inlined_at(position, Atom::AtLeast(index)).map(|()| self.min_at(position))
    }

    /// Keeps the indices up to `index`, and returns the new maximum.
    #[inline(never)]
    pub(crate) fn lower_max_at(&mut self, position: usize, index: u64) -> Result<u64, WipeOut> {
        self.apply_inlined_at(position, Atom::AtMost(index)).map(|()| self.max_at(position))
    }

    /// [`apply_at`](Self::apply_at) with no call, so that it is specialised for the atom.
    #[inline(always)]
    fn apply_inlined_at(&mut self, position: usize, atom: Atom) -> Result<(), WipeOut> {
        let slot = self.slots[position];
        if !slot.is_range() {
            return self.notifier.record(slot, self.store.apply(slot, atom));
        }
        self.note_position(position);
        self.notifier.has_changes |= self.store.ranges_mut().apply(slot, atom)?;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn entails_at(&self, position: usize, atom: Atom) -> bool {
        self.store.entails(self.slots[position], atom)
    }

    /// Whether the atom holds, once that is certain.
    #[inline(always)]
    pub(crate) fn truth_at(&self, position: usize, atom: Atom) -> Option<bool> {
        if self.entails_at(position, !atom) {
            Some(false)
        } else {
            self.entails_at(position, atom).then_some(true)
        }
    }

    #[inline(always)]
    pub(crate) fn apply_at(&mut self, position: usize, atom: Atom) -> Result<(), WipeOut> {
        let slot = self.slots[position];
        if slot.is_range() {
            return self.apply_to_range(position, atom);
        }
        self.notifier.record(slot, self.store.apply(slot, atom))
    }

    #[inline(never)]
    fn apply_to_range(&mut self, position: usize, atom: Atom) -> Result<(), WipeOut> {
        self.apply_inlined_at(position, atom)
    }

    #[inline(always)]
    pub(crate) fn note_position(&mut self, position: usize) {
        let cause = &mut self.store.ranges_mut().history.cause;
        cause.position = if cause.source == Cause::STORED { cause.position } else { position as u32 };
    }

    /// Whether its changes may have to be explained.
    #[inline(always)]
    pub(crate) fn is_learning(&self) -> bool {
        self.store.ranges().history.is_enabled
    }

    /// Explains the following changes, or a failure, now and not through [`Filter::explain`](super::Filter::explain).
    #[inline(always)]
    pub(crate) fn store_reason(&mut self, explain: impl FnOnce(&mut Explanation)) {
        if self.is_learning() {
            let mut explain = Some(explain);
            self.record_reason(&mut |why| explain.take().map_or((), |explain| explain(why)));
        }
    }

    #[inline(never)]
    fn record_reason(&mut self, explain: &mut dyn FnMut(&mut Explanation)) {
        let mut stored = std::mem::take(&mut self.store.ranges_mut().history.stored);
        let (start, ranges) = (stored.len() as u32, self.store.ranges());
        explain(&mut Explanation::new(ranges, self.context, ranges.trail().len() as u32, &mut stored));
        let guard = self.context.guard.zip(self.context.slots.last());
        stored.extend(guard.map(|(atom, slot)| Literal { var: slot.var(), atom }));
        let history = &mut self.store.ranges_mut().history;
        (history.cause, history.stored) = (Cause::new(Cause::STORED, start, stored.len() as u32), stored);
    }

    /// Lends buffers that all the filters of one search share. They may hold anything.
    #[inline(always)]
    pub(crate) fn with_workspace<W: Default + Send + 'static, R>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut W) -> R,
    ) -> R {
        let mut buffers = self.store.workspace.take::<W>();
        let result = work(self, &mut buffers);
        self.store.workspace.put_back(buffers);
        result
    }

    /// Runs user code, which may borrow values that have no list to live in.
    #[inline(always)]
    pub(crate) fn with_value_cache<R>(&mut self, work: impl FnOnce(&mut View) -> R) -> R {
        if self.context.user_scope.as_ref().is_none_or(|scope| scope.is_listed) {
            return work(self);
        }
        let (cache, changed) = (ValueCache::default(), self.changed);
        let mut view = View { cache: Some(&cache), changed, ..self.prefix(self.arity()) };
        let (result, retired) = (work(&mut view), view.retired);
        self.retired = retired;
        result
    }

    #[inline(always)]
    pub(crate) fn keep_between_at(&mut self, position: usize, indices: Range<u64>) -> Result<(), WipeOut> {
        let atoms = [Atom::AtLeast(indices.start), Atom::below(indices.end)];
        if self.slots[position].is_one_word() {
            return self.keep_bits_at(position, atoms[0].mask(0) & atoms[1].mask(0));
        }
        self.apply_at(position, atoms[0])?;
        self.apply_at(position, atoms[1])
    }

    #[inline(always)]
    pub(crate) fn wide_word_at(&self, position: usize, word: u64) -> u64 {
        self.store.wide_word(self.slots[position], word)
    }

    pub(crate) fn keep_wide_word_at(&mut self, position: usize, word: u64, keep: u64) -> Result<(), WipeOut> {
        let slot = self.slots[position];
        self.note_position(position);
        self.notifier.record(slot, self.store.narrow_word(slot, word, keep))
    }

    #[inline(always)]
    pub(crate) fn add_effort(&mut self, effort: usize) {
        self.meter.get_mut().add_effort(effort);
    }

    fn check_size(&self, position: usize, max_size: usize) {
        let size = self.declared_size_at(position);
        assert!(
            size <= max_size,
            "position {position} has {size} values, but this method takes at most {max_size}"
        );
    }

    #[inline(never)]
    fn read_small(&self, position: usize, max_size: usize) -> u128 {
        let slot = self.slots[position];
        if slot.size() <= 64 {
            return self.store.ranges().bits(slot).into();
        }
        self.check_size(position, max_size);
        u128::from(self.word_at(position, 0)) | u128::from(self.word_at(position, 1)) << 64
    }

    #[inline(never)]
    fn narrow_small(&mut self, position: usize, max_size: usize, keep: u128) -> Result<(), WipeOut> {
        let slot = self.slots[position];
        if slot.size() <= 64 {
            return self.keep_wide_word_at(position, 0, keep as u64);
        }
        self.check_size(position, max_size);
        self.note_position(position);
        self.notifier
            .record(slot, self.store.narrow_words(slot, 0..2, |_, word| (keep >> (64 * word)) as u64))
    }

    /// The view that a filter over the first `arity` positions would have.
    pub(crate) fn prefix(&mut self, arity: usize) -> View<'_> {
        let view = View::new(self.store, self.notifier, self.meter.get_mut(), self.context);
        View { slots: &self.slots[..arity], scratch: self.scratch, ..view }
    }

    /// Runs `trial` on this view and then undoes all that it did.
    pub(crate) fn probe<R>(&mut self, trial: impl FnOnce(&mut View) -> R) -> R {
        let (slots, notifier) = (self.slots, &mut Notifier::default());
        self.store.probe(slots, |store| {
            let view = View::new(store, notifier, self.meter.get_mut(), self.context);
            trial(&mut View { slots, scratch: self.scratch, ..view })
        })
    }
}
