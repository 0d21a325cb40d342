//! `entries[index] = result` on the bounds of the entries and the result, and on every value of the index.
//!
//! Only a change of the result visits every entry. Each bound of the result has a watched entry that supports it.

use crate::ir::Operand;
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::util::bits::Ones;

/// A selected entry and the result share their holes too, if they have no more values than this.
const MAX_SHARED_VALUES: i128 = 64;

pub struct ElementBounds {
    entries: Vec<Operand>,
    index: Operand,
    result: Operand,
    /// By position, the key of its entry.
    keys: Vec<u32>,
}

impl ElementBounds {
    pub fn new(entries: &[Operand], index: Operand, result: Operand) -> Self {
        let keys = (0..).zip(entries).filter(|it| it.1.position.is_some()).map(|it| it.0).collect();
        debug_assert!(entries.iter().filter_map(|it| it.position).zip(0..).all(|it| it.0 == it.1));
        Self { entries: entries.to_vec(), index, result, keys }
    }

    fn explain_minimum(&self, why: &mut Explanation, orient: fn(Operand) -> Operand, min: i128) {
        let (first, last) = self.index.bounds(why);
        let is_needed = |&entry: &Operand| orient(entry).min(why) < min;
        // The index has to be only as far from each end as the outermost entry that is too low.
        let before =
            self.entries[..first as usize].iter().rposition(|it| it.position.is_some() || is_needed(it));
        let after =
            self.entries[last as usize + 1..].iter().position(|it| it.position.is_some() || is_needed(it));
        before.into_iter().for_each(|key| why.require_min(self.index, key as i128 + 1));
        after.into_iter().for_each(|offset| why.require_max(self.index, last + offset as i128));
        for (key, &entry) in (first..=last).zip(&self.entries[first as usize..]) {
            if orient(entry).min(why) >= min {
                why.require_min(orient(entry), min);
            } else {
                why.require_not_equal(self.index, key);
            }
        }
    }

    fn equate(&self, view: &mut View, key: i128) -> Result<(), WipeOut> {
        let (entry, result) = (self.entries[key as usize], self.result);
        for [source, target] in [[entry, result], [result, entry], [-entry, -result], [-result, -entry]] {
            let min = source.min(view);
            target.raise(view, min, |why| {
                why.require_equal(self.index, key);
                why.require_min(source, min);
            })?;
        }
        let (min, max) = result.bounds(view);
        for value in (min + 1..max).take_while(|_| max - min < MAX_SHARED_VALUES) {
            for [source, target] in [[entry, result], [result, entry]] {
                if !source.contains(view, value) {
                    target.remove(view, value, |why| {
                        why.require_equal(self.index, key);
                        why.require_not_equal(source, value);
                    })?;
                }
            }
        }
        view.retired = entry.fixed(view).is_some_and(|value| result.fixed(view) == Some(value));
        Ok(())
    }

    /// Removes a key whose entry cannot equal the result.
    #[inline(always)]
    fn check_entry(
        &self,
        view: &mut View,
        key: usize,
        (result_min, result_max): (i128, i128),
    ) -> Result<(), WipeOut> {
        let (entry, result) = (self.entries[key], self.result);
        let (min, max) = entry.bounds(view);
        if min > result_max || max < result_min {
            let (upper, lower, gap) =
                if min > result_max { (entry, result, min) } else { (result, entry, max + 1) };
            return self.index.remove(view, key as i128, |why| {
                why.require_min(upper, gap);
                why.require_max(lower, gap - 1);
            });
        }
        for (fixed, other, value, is_fixed) in
            [(result, entry, result_min, result_min == result_max), (entry, result, min, min == max)]
        {
            if is_fixed && !other.contains(view, value) {
                return self.index.remove(view, key as i128, |why| {
                    why.require_equal(fixed, value);
                    why.require_not_equal(other, value);
                });
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn list_words(&self, view: &View) -> std::ops::Range<usize> {
        let (first, last) = self.index.bounds(view);
        first as usize / 64..last as usize / 64 + 1
    }

    #[inline(always)]
    fn raise_result(
        &self,
        view: &mut View,
        orient: fn(Operand) -> Operand,
        support: &mut u64,
    ) -> Result<(), WipeOut> {
        let min = orient(self.result).min(view);
        if orient(self.entries[*support as usize]).min(view) <= min
            && self.index.contains(view, (*support).into())
        {
            return Ok(());
        }
        let mut floor = i128::MAX;
        for word in self.list_words(view) {
            for key in Ones(self.index.word(view, word)).map(|bit| 64 * word + bit) {
                let own = orient(self.entries[key]).min(view);
                (floor, *support) = if own < floor { (own, key as u64) } else { (floor, *support) };
                view.add_effort(4);
                if floor <= min {
                    return Ok(());
                }
            }
        }
        orient(self.result).raise(view, floor, |why| self.explain_minimum(why, orient, floor))
    }
}

impl Filter for ElementBounds {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let Self { ref entries, index, result, .. } = *self;
        index.raise(view, 0, |_| {})?;
        index.lower(view, entries.len() as i128 - 1, |_| {})?;
        if let Some(key) = index.fixed(view) {
            return self.equate(view, key);
        }
        let (bounds, is_result) =
            (result.bounds(view), |position: usize| result.position == Some(position as u32));
        if view.changed().any(is_result) || view.changed().count() >= view.arity() {
            for word in self.list_words(view) {
                let keys = self.index.word(view, word);
                view.spend(8 * keys.count_ones() as usize)?;
                Ones(keys).try_for_each(|bit| self.check_entry(view, 64 * word + bit, bounds))?;
            }
        } else {
            for &key in view.changed().filter_map(|position| self.keys.get(position)) {
                view.add_effort(10);
                if index.contains(view, key.into()) {
                    self.check_entry(view, key as usize, bounds)?;
                }
            }
        }
        view.add_effort(30);
        view.with_scratch(|view, supports| {
            self.raise_result(view, |it| it, &mut supports[0])?;
            self.raise_result(view, |it| -it, &mut supports[1])
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().listing_changes()
    }

    fn scratch_words(&self) -> usize {
        2
    }
}
