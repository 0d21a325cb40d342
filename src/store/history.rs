//! Why and when each range was narrowed: the implication graph that conflict analysis walks.
//!
//! Invariant: there is one [`Record`] for each event of the range trail, and the events of one cell are chained
//! from the latest back. An atom that no event made true holds at the root.

use std::ops::Range;

use super::ranges::{CELLS_PER_RANGE, Event, FIXED, MAX, MIN, Ranges};
use super::{Atom, Literal, Slot};
use crate::util::bits::Ones;

pub const NO_EVENT: u32 = u32::MAX;

/// What made a change. The store gives a meaning only to the constants here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cause {
    pub source: u32,
    /// For a propagator, the position of the variable in its scope.
    pub position: u32,
    pub hint: u32,
}

impl Cause {
    pub const DECISION: u32 = u32::MAX;
    /// It follows from earlier changes to the same variable.
    pub const IMPLIED: u32 = u32::MAX - 1;
    /// The premises are the stored literals `position..hint`.
    pub const STORED: u32 = u32::MAX - 2;
    /// The greatest source that is free for others to define.
    pub const LAST_FREE: u32 = u32::MAX - 3;

    #[inline(always)]
    pub const fn new(source: u32, position: u32, hint: u32) -> Self {
        Self { source, position, hint }
    }
}

/// How a change was requested. A variable of two values records every request as a bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Request {
    #[default]
    Bound,
    Assignment,
    Removal,
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// What was written to the cell.
    pub new: u64,
    pub previous: u32,
    pub level: u32,
    pub cause: Cause,
    pub request: Request,
}

/// A request that would have emptied a domain.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub slot: Slot,
    /// `None` if it removed all the values at once.
    pub atom: Option<Atom>,
    pub cause: Cause,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub is_enabled: bool,
    pub records: Vec<Record>,
    /// For each cell, its latest event.
    pub latest: Vec<u32>,
    pub level: u32,
    /// The cause of the next changes.
    pub cause: Cause,
    /// The source of the propagator that is running.
    pub running: u32,
    pub failure: Option<Failure>,
    pub stored: Vec<Literal>,
}

impl Ranges {
    /// Takes `events`, the latest that are in effect, out of the cells and their chains. They stay on the trail.
    pub fn rewind(&mut self, events: Range<usize>) {
        for event in events.rev() {
            let Event { cell, old } = self.trail()[event];
            self.restore_cell(cell as usize, old, self.history.records[event].previous);
        }
    }

    /// Reverses [`rewind`](Self::rewind).
    pub fn replay(&mut self, events: Range<usize>) {
        for event in events {
            let cell = self.trail()[event].cell;
            self.restore_cell(cell as usize, self.history.records[event].new, event as u32);
        }
    }

    /// The value of a cell just before event `time`.
    #[inline(always)]
    pub fn cell_before(&self, cell: usize, time: u32) -> u64 {
        let (mut value, mut event) = (self.cells()[cell], self.history.latest[cell]);
        while event != NO_EVENT && event >= time {
            (value, event) =
                (self.trail()[event as usize].old, self.history.records[event as usize].previous);
        }
        value
    }

    #[inline(always)]
    pub fn min_before(&self, slot: Slot, time: u32) -> u64 {
        self.cell_before(CELLS_PER_RANGE * slot.range_index() + MIN, time)
    }

    #[inline(always)]
    pub fn max_before(&self, slot: Slot, time: u32) -> u64 {
        !self.cell_before(CELLS_PER_RANGE * slot.range_index() + MAX, time)
    }

    /// The indices from `64 * word` up, just before event `time`.
    #[inline]
    pub fn word_before(&self, slot: Slot, word: u64, time: u32) -> u64 {
        let (min, max) = (self.min_before(slot, time), self.max_before(slot, time));
        let within = Atom::AtLeast(min).mask(word) & Atom::AtMost(max).mask(word);
        let cell = if within == 0 { None } else { self.find_hole_cell(slot, word) };
        within & !cell.map_or(0, |cell| self.cell_before(cell, time))
    }

    /// The event that first raised a cell to `value` or more.
    #[inline(always)]
    pub fn find_raising_event(&self, cell: usize, value: u64) -> u32 {
        let mut event = self.history.latest[cell];
        while event != NO_EVENT && self.trail()[event as usize].old >= value {
            event = self.history.records[event as usize].previous;
        }
        event
    }

    /// The event that first made an atom hold. It must hold now.
    #[inline]
    pub fn find_event(&self, slot: Slot, atom: Atom) -> u32 {
        let base = CELLS_PER_RANGE * slot.range_index();
        match atom {
            Atom::AtLeast(index) => self.find_raising_event(base + MIN, index),
            Atom::AtMost(index) => self.find_raising_event(base + MAX, !index),
            Atom::Equal(_) if slot.size() > 2 => self.history.latest[base + FIXED],
            Atom::Equal(index) => self.history.latest[base + if index == 0 { MAX } else { MIN }],
            Atom::NotEqual(index) if index >= self.declared_size(slot) => NO_EVENT,
            Atom::NotEqual(index) => {
                let bit = 1 << (index % 64);
                match self.find_hole_cell(slot, index / 64).filter(|&cell| self.cells()[cell] & bit != 0) {
                    Some(cell) => {
                        let mut event = self.history.latest[cell];
                        while event != NO_EVENT && self.trail()[event as usize].old & bit != 0 {
                            event = self.history.records[event as usize].previous;
                        }
                        event
                    }
                    None if index < self.min(slot) => self.find_raising_event(base + MIN, index + 1),
                    None => self.find_raising_event(base + MAX, !(index - 1)),
                }
            }
        }
    }

    /// Appends atoms that together say what a domain was just before event `time`.
    pub fn describe_before(&self, slot: Slot, time: u32, atoms: &mut Vec<Literal>) {
        let (min, max) = (self.min_before(slot, time), self.max_before(slot, time));
        let mut add = |atom| atoms.push(Literal { var: slot.var(), atom });
        if min == max {
            return add(Atom::Equal(min));
        }
        add(Atom::AtLeast(min));
        add(Atom::AtMost(max));
        self.list_holes_before(slot, min, max, time).for_each(|index| add(Atom::NotEqual(index)));
    }

    /// The holes within `min..=max` that were made since the root and before event `time`.
    pub fn list_holes_before(&self, slot: Slot, min: u64, max: u64, time: u32) -> impl Iterator<Item = u64> {
        self.words_with_holes(slot, min / 64..=max / 64).flat_map(move |word| {
            let find_holes = |cell| self.cell_before(cell, time) & !self.cell_before(cell, 0);
            let holes = self.find_hole_cell(slot, word).map_or(0, find_holes);
            let within = Atom::AtLeast(min).mask(word) & Atom::AtMost(max).mask(word);
            Ones(holes & within).map(move |bit| 64 * word + bit as u64)
        })
    }
}
