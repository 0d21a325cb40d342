//! Clauses over multi-valued variables: at least one variable takes one of its allowed values.
//!
//! A long clause has two watched members. The watches are in scratch space: a member that can still be satisfied
//! can also be after a backtrack.

use smallvec::SmallVec;

use super::marks::Marks;
use crate::propagator::{Filter, Schedule, Summary, View, WipeOut};
use crate::store::{Atom, Storage};
use crate::util::bits::{Ones, is_single};
use crate::util::sorting::CompactSort;

/// Up to this many members, scanning them for a new watch costs less than following their changes.
const MAX_SCANNED: usize = 256;
/// A longer gap is not removed from a sparse range, which only its bounds then avoid.
const MAX_SPARSE_GAP: u64 = 1 << 12;

/// The allowed indices of one variable, as inclusive intervals in ascending order with gaps between them.
pub struct Member(SmallVec<[[u64; 2]; 1]>);

fn interval_mask([min, max]: [u64; 2], word: u64) -> u64 {
    Atom::AtLeast(min).mask(word) & Atom::AtMost(max).mask(word)
}

impl Member {
    /// The union of `atoms`.
    pub fn new(atoms: impl Iterator<Item = Atom>) -> Self {
        let mut intervals = SmallVec::<[[u64; 2]; 1]>::new();
        for atom in atoms {
            match atom {
                Atom::Equal(index) => intervals.push([index; 2]),
                Atom::AtLeast(index) => intervals.push([index, u64::MAX]),
                Atom::AtMost(index) => intervals.push([0, index]),
                Atom::NotEqual(index) => {
                    intervals.extend(index.checked_sub(1).map(|max| [0, max]));
                    intervals.extend(index.checked_add(1).map(|min| [min, u64::MAX]));
                }
            }
        }
        intervals.compact_sort();
        intervals.dedup_by(|next: &mut [u64; 2], last| {
            let touches = next[0] <= last[1].saturating_add(1);
            last[1] = if touches { last[1].max(next[1]) } else { last[1] };
            touches
        });
        Self(intervals)
    }

    /// The intervals that overlap `min..=max`.
    #[inline(always)]
    fn overlapping(&self, min: u64, max: u64) -> &[[u64; 2]] {
        let rest = &self.0[self.0.partition_point(|interval| interval[1] < min)..];
        &rest[..rest.partition_point(|interval| interval[0] <= max)]
    }

    fn holds_for(&self, index: u64) -> bool {
        !self.overlapping(index, index).is_empty()
    }

    #[inline(always)]
    fn is_possible(&self, view: &View, position: usize) -> bool {
        let (min, max) = (view.min_at(position), view.max_at(position));
        self.overlapping(min, max).iter().any(|&interval @ [start, end]| {
            let has_value = |word| view.wide_word_at(position, word) & interval_mask(interval, word) != 0;
            start <= min || max <= end || (start / 64..=end / 64).any(has_value)
        })
    }

    /// Returns whether every value that is left is allowed.
    fn enforce(&self, view: &mut View, position: usize) -> Result<bool, WipeOut> {
        loop {
            let (min, max) = (view.min_at(position), view.max_at(position));
            let intervals = self.overlapping(min, max);
            let (first, last) = intervals.first().zip(intervals.last()).ok_or(WipeOut)?;
            view.apply_at(position, Atom::AtLeast(first[0]))?;
            view.apply_at(position, Atom::AtMost(last[1]))?;
            let mut is_complete = true;
            for gap @ [start, end] in intervals.windows(2).map(|pair| [pair[0][1] + 1, pair[1][0] - 1]) {
                if view.slots[position].storage() == Storage::SparseRange && end - start > MAX_SPARSE_GAP {
                    is_complete = false;
                    continue;
                }
                (start / 64..=end / 64)
                    .try_for_each(|word| view.keep_wide_word_at(position, word, !interval_mask(gap, word)))?;
            }
            if is_complete || (min, max) == (view.min_at(position), view.max_at(position)) {
                return Ok(is_complete);
            }
        }
    }
}

/// No variable is in two members. With no members it can never hold.
pub struct Clause(pub Vec<Member>);

impl Clause {
    /// The members known to be false. Only a clause that lists its changes marks any.
    #[inline(always)]
    fn falsified(&self) -> Marks {
        Marks::new(0, self.0.len())
    }

    /// The first member from `start` on, cyclically, that can be satisfied. The cyclic scan keeps a whole
    /// branch of the search linear in the clause.
    #[inline(always)]
    fn next_possible(&self, view: &View, start: usize, skipped: usize) -> Option<usize> {
        let (later, all) = (self.falsified().unmarked(view, start), self.falsified().unmarked(view, 0));
        (later.chain(all.take_while(|&position| position < start)))
            .find(|&position| position != skipped && self.0[position].is_possible(view, position))
    }
}

impl Filter for Clause {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        for position in view.changed().take_while(|_| self.0.len() > MAX_SCANNED) {
            self.falsified().add_if(view, position, !self.0[position].is_possible(view, position));
        }
        view.with_scratch(|view, watches| {
            let first = self.next_possible(view, watches[0] as usize, usize::MAX).ok_or(WipeOut)?;
            watches[0] = first as u64;
            if view.fixed_at(first).is_some() {
                view.retire();
            } else if let Some(second) = self.next_possible(view, watches[1] as usize, first) {
                watches[1] = second as u64;
            } else {
                view.retired = self.0[first].enforce(view, first)?;
            }
            Ok(())
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule { lists_changes: self.0.len() > MAX_SCANNED, ..Schedule::default().idempotent().exact() }
    }

    fn memory_words(&self) -> usize {
        self.falsified().end()
    }

    fn scratch_words(&self) -> usize {
        2
    }

    fn summary(&self, order: &[usize], _: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(Box::new(Satisfied(order.iter().map(|&position| &self.0[position]).collect())))
    }
}

/// A clause of a few one-word domains. Reading them all without a branch beats keeping watches.
pub struct ShortClause {
    clause: Clause,
    /// Each member's allowed indices.
    masks: SmallVec<[u64; 6]>,
}

impl ShortClause {
    pub const MAX_MEMBERS: usize = 16;

    pub fn new(clause: Clause) -> Self {
        let mask =
            |member: &Member| member.0.iter().fold(0, |mask, &interval| mask | interval_mask(interval, 0));
        Self { masks: clause.0.iter().map(mask).collect(), clause }
    }
}

impl Filter for ShortClause {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let (mut possible, mut holds) = (0, false);
        for (position, mask) in self.masks.iter().enumerate() {
            let bits = view.bits_at(position);
            possible |= u64::from(bits & mask != 0) << position;
            holds |= bits & !mask == 0;
        }
        view.retired = holds | is_single(possible);
        if !holds & is_single(possible) {
            let last = Ones(possible).next().ok_or(WipeOut)?;
            view.keep_bits_at(last, self.masks[last])?;
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        self.clause.schedule()
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        self.clause.summary(order, view)
    }
}

/// The state is whether a member is satisfied yet.
struct Satisfied<'a>(Vec<&'a Member>);

impl Summary for Satisfied<'_> {
    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        state[0] |= u64::from(self.0[step].holds_for(index as u64));
        state[0] != 0 || step + 1 < self.0.len()
    }
}
