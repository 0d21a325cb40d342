//! The atoms that clauses mention, as Boolean variables that follow the domains.
//!
//! An atom is numbered on first use. Invariant: once the events of the trail have been *channelled*, a literal is
//! true exactly if the domains entail it.

use std::ops::Not;

use crate::store::history::{Cause, NO_EVENT};
use crate::store::ranges::{CELLS_PER_RANGE, FIXED, MAX, MIN, Ranges};
use crate::store::{Atom, Literal, Slot};
use crate::util::ids::VarId;

/// Twice the number of an atom, plus one for its negation.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Lit(pub u32);

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn atom(self) -> usize {
        self.0 as usize / 2
    }

    #[inline(always)]
    pub fn is_negative(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub fn of_atom(atom: usize, is_true: bool) -> Self {
        Self(2 * atom as u32 + u32::from(!is_true))
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `AtLeast(1)` on a variable of two values.
    Boolean,
    AtLeast,
    Equal,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub index: u64,
    pub var: VarId,
    pub shape: Shape,
}

/// The atoms of one variable, each list in order of index.
#[derive(Clone, Default)]
struct Lists {
    bounds: Vec<(u64, Lit)>,
    equalities: Vec<(u64, Lit)>,
}

/// The truth values.
#[derive(Clone)]
pub struct Values {
    /// By literal: 1 for true, -1 for false, and otherwise 0.
    signs: Vec<i8>,
    /// By atom, the event that gave it its value.
    pub events: Vec<u32>,
    /// The literals that are true, except by the root's events.
    pub trail: Vec<Lit>,
}

impl Values {
    #[inline(always)]
    pub fn sign(&self, lit: Lit) -> i8 {
        self.signs[lit.index()]
    }

    #[inline(always)]
    fn set(&mut self, lit: Lit, event: u32) {
        (self.signs[lit.index()], self.signs[(!lit).index()], self.events[lit.atom()]) = (1, -1, event);
        self.trail.push(lit);
    }

    /// Sets the literals of `list` with indices in `first..=last` that are open and pass `test`.
    #[inline(always)]
    fn set_between(
        &mut self,
        list: &[(u64, Lit)],
        [first, last]: [u64; 2],
        is_true: bool,
        event: u32,
        test: impl Fn(u64) -> bool,
    ) {
        for &(index, lit) in
            list[list.partition_point(|it| it.0 < first)..].iter().take_while(|it| it.0 <= last)
        {
            if self.sign(lit) == 0 && test(index) {
                self.set(if is_true { lit } else { !lit }, event);
            }
        }
    }
}

const IS_BOOLEAN: u32 = 1;

#[derive(Clone)]
pub struct Atoms {
    pub values: Values,
    pub definitions: Vec<Definition>,
    /// By variable: 0 if it has no atom; else its literal plus [`IS_BOOLEAN`], or twice an index into `lists`.
    entries: Vec<u32>,
    lists: Vec<Lists>,
    /// The events that have been channelled.
    pub channelled_count: usize,
}

impl Default for Atoms {
    fn default() -> Self {
        Self {
            values: Values { signs: vec![1, -1], events: vec![NO_EVENT], trail: Vec::new() },
            definitions: vec![Definition { index: 0, var: VarId(0), shape: Shape::AtLeast }],
            entries: Vec::new(),
            lists: vec![Lists::default()],
            channelled_count: 0,
        }
    }
}

impl Atoms {
    pub fn len(&self) -> usize {
        self.definitions.len()
    }

    #[inline(always)]
    pub fn literal(&self, lit: Lit) -> Literal {
        let Definition { index, var, shape } = self.definitions[lit.atom()];
        let atom = if shape == Shape::Equal { Atom::Equal(index) } else { Atom::AtLeast(index) };
        Literal { var, atom: if lit.is_negative() { !atom } else { atom } }
    }

    /// The literal that a variable of two values has index 1, if it has been numbered.
    #[inline(always)]
    pub fn find_boolean(&self, var: usize) -> Option<Lit> {
        self.entries.get(var).filter(|&entry| entry & IS_BOOLEAN != 0).map(|entry| Lit(entry ^ IS_BOOLEAN))
    }

    /// Numbers an atom on a variable of this `size`. A new one starts open.
    pub fn intern(&mut self, Literal { var, atom }: Literal, size: u64) -> Lit {
        let (index, shape, is_true) = match atom.normalize(size) {
            Err(value) => return Lit::of_atom(0, value),
            Ok(Atom::AtLeast(index)) => (index, Shape::AtLeast, true),
            Ok(Atom::AtMost(index)) => (index + 1, Shape::AtLeast, false),
            Ok(Atom::Equal(index)) => (index, Shape::Equal, true),
            Ok(Atom::NotEqual(index)) => (index, Shape::Equal, false),
        };
        let (new, shape) = (Lit::of_atom(self.len(), true), if size == 2 { Shape::Boolean } else { shape });
        if self.entries.len() <= var.index() {
            self.entries.resize(var.index() + 1, 0);
        }
        let entry = &mut self.entries[var.index()];
        if *entry == 0 {
            *entry = if size == 2 { new.0 | IS_BOOLEAN } else { 2 * self.lists.len() as u32 };
            self.lists.extend((size > 2).then(Lists::default));
        }
        let lit = if size == 2 {
            Lit(*entry ^ IS_BOOLEAN)
        } else {
            let lists = &mut self.lists[*entry as usize / 2];
            let list = if shape == Shape::Equal { &mut lists.equalities } else { &mut lists.bounds };
            let rank = list.binary_search_by_key(&index, |it| it.0).unwrap_or_else(|rank| {
                list.insert(rank, (index, new));
                rank
            });
            list[rank].1
        };
        if lit == new {
            self.definitions.push(Definition { index, var, shape });
            self.values.signs.extend([0, 0]);
            self.values.events.push(NO_EVENT);
        }
        Lit::of_atom(lit.atom(), is_true)
    }

    /// Gives an open atom the value that the domains entail, if any.
    pub fn initialize(&mut self, atom: usize, ranges: &Ranges, slot: Slot) {
        for lit in [true, false].map(|is_true| Lit::of_atom(atom, is_true)) {
            let atom = self.literal(lit).atom;
            if ranges.entails(slot, atom) {
                self.values.set(lit, ranges.find_event(slot, atom));
            }
        }
    }

    /// Makes an open literal true. All events must have been channelled, and are afterwards.
    #[inline(always)]
    pub fn assign(&mut self, lit: Lit, cause: Cause, ranges: &mut Ranges, slots: &[Slot]) {
        let Definition { var, shape, .. } = self.definitions[lit.atom()];
        if shape == Shape::Boolean {
            self.values.set(lit, self.channelled_count as u32);
            self.channelled_count += 1;
            return ranges.fix_boolean(CELLS_PER_RANGE * var.index() + usize::from(lit.is_negative()), cause);
        }
        self.assign_to_range(lit, cause, ranges, slots[var.index()]);
    }

    #[inline(never)]
    fn assign_to_range(&mut self, lit: Lit, cause: Cause, ranges: &mut Ranges, slot: Slot) {
        ranges.history.cause = cause;
        let outcome = ranges.apply(slot, self.literal(lit).atom);
        debug_assert_eq!(outcome, Ok(true));
        self.channel(ranges);
    }

    /// Sets the literals that the new events entail.
    #[inline(always)]
    pub fn channel(&mut self, ranges: &Ranges) {
        while let Some(event) = ranges.trail().get(self.channelled_count) {
            let ((var, cell), time) = (ranges.describe(event.cell), self.channelled_count as u32);
            self.channelled_count += 1;
            let entry = self.entries.get(var).copied().unwrap_or(0);
            if entry & IS_BOOLEAN != 0 {
                self.values.set(Lit(entry ^ u32::from(cell == MIN)), time);
                continue;
            } else if entry == 0 {
                continue;
            }
            let (old, new) = (event.old, ranges.history.records[time as usize].new);
            let (values, Lists { bounds, equalities }) = (&mut self.values, &self.lists[entry as usize / 2]);
            match cell {
                MIN => {
                    values.set_between(bounds, [old + 1, new], true, time, |_| true);
                    values.set_between(equalities, [old, new - 1], false, time, |_| true);
                }
                MAX => {
                    values.set_between(bounds, [!new + 1, !old], false, time, |_| true);
                    values.set_between(equalities, [!new + 1, !old], false, time, |_| true);
                }
                FIXED => values.set_between(equalities, [new - 1; 2], true, time, |_| true),
                _ => {
                    let (start, removed) = (64 * ranges.hole_word(event.cell), new & !old);
                    let span = [removed.trailing_zeros(), removed.ilog2()].map(|bit| start + u64::from(bit));
                    values
                        .set_between(equalities, span, false, time, |index| removed >> (index % 64) & 1 != 0);
                }
            }
        }
    }

    /// Opens the literals from `start` of the trail on that the first `event_count` events do not entail.
    #[inline(always)]
    pub fn undo(&mut self, start: usize, event_count: usize, mut on_open: impl FnMut(Lit)) {
        let (Values { signs, events, trail }, mut kept_count) = (&mut self.values, start);
        for index in start..trail.len() {
            let lit = trail[index];
            // An atom that was numbered late may have been true for several levels.
            if events[lit.atom()].wrapping_add(1) as usize <= event_count {
                trail[kept_count] = lit;
                kept_count += 1;
            } else {
                (signs[lit.index()], signs[(!lit).index()]) = (0, 0);
                on_open(lit);
            }
        }
        trail.truncate(kept_count);
        self.channelled_count = self.channelled_count.min(event_count);
    }

    /// Removes the atoms after the first `atom_count`. No clause may have one.
    pub fn truncate(&mut self, atom_count: usize) {
        for Definition { index, var, shape } in self.definitions.drain(atom_count..) {
            let entry = &mut self.entries[var.index()];
            if shape == Shape::Boolean {
                *entry = 0;
            } else {
                let lists = &mut self.lists[*entry as usize / 2];
                let list = if shape == Shape::Equal { &mut lists.equalities } else { &mut lists.bounds };
                list.remove(list.partition_point(|it| it.0 < index));
            }
        }
        self.values.signs.truncate(2 * atom_count);
        self.values.events.truncate(atom_count);
        self.values.trail.retain(|lit| lit.atom() < atom_count);
    }

    /// For when the events of level 0 are discarded.
    pub fn forget_events(&mut self) {
        self.values.trail.drain(..).for_each(|lit| self.values.events[lit.atom()] = NO_EVENT);
        self.channelled_count = 0;
    }
}
