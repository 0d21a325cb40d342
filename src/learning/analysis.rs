//! Conflict analysis to the first unique implication point (UIP), and minimisation of the clause: recursive (after
//! Sörensson and Biere), and semantic, where one atom on a variable implies another.
//!
//! Invariant: the needs on the marked events that have not been resolved cannot all hold.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::LONG_CLAUSE;
use super::atoms::Lit;
use super::explain::{NO_REMOVAL, Premise, Premises};
use super::learner::Learner;
use crate::store::history::{Cause, NO_EVENT};
use crate::store::ranges::{CELLS_PER_RANGE, FIXED, HOLES, MIN};
use crate::store::{Atom, Literal};
use crate::util::bits::{Ones, is_single};
use crate::util::budget::StopReason;
use crate::util::ids::VarId;

const MAX_DEPTH: usize = 32;
const POLL_ADVANCE_PER_RESOLUTION: i64 = 64;
/// An analysis with more marked events rewinds the store as it goes. Otherwise each premise would be found by a
/// walk back from the conflict, which is quadratic when bounds have moved in many small steps.
const MAX_MARKED_WITHOUT_REWIND: usize = if cfg!(debug_assertions) { 2 } else { 256 };
/// Minimisation does not explain a cause that is longer than this.
const MAX_MINIMISED_CAUSE: usize = 24;
/// A bound takes the place of the removals that it implies, once they are more than this.
const MAX_REMOVALS: u32 = 4;

#[derive(Clone, Copy, Default)]
struct Mark {
    /// 0 unless it is in the conflict.
    need: u64,
    /// For a bound, the removals that need it. If it is not needed as a bound, the clause has these instead.
    removals: u64,
    is_bound_needed: bool,
    /// Whether the whole event follows from the rest of the clause, once that is known.
    is_redundant: Option<bool>,
}

#[derive(Clone, Default)]
pub struct Analysis {
    /// By event.
    marks: Vec<Mark>,
    marked: Vec<u32>,
    heap: BinaryHeap<u32>,
    premises: Premises,
    /// The events of the clause: the UIP first.
    events: Vec<u32>,
    /// By cell, the latest event of the clause that is needed as a bound or fixes its variable.
    strongest: Vec<u32>,
    /// By level and by atom, the last conflict that met it.
    level_stamps: Vec<u32>,
    atom_stamps: Vec<u32>,
    stamp: u32,
    /// The events that are [rewound](crate::store::ranges::Ranges::rewind), up to the end of the trail.
    rewound: Range<usize>,
    /// The atoms that cannot all hold, each with its event.
    pub nogood: Vec<(Literal, u32)>,
    pub work: usize,
}

impl Analysis {
    fn begin(&mut self, learner: &Learner) {
        let store = learner.engine.store();
        self.marked.drain(..).for_each(|event| self.marks[event as usize] = Mark::default());
        self.marks.resize(self.marks.len().max(store.ranges().trail().len()), Mark::default());
        self.strongest.resize(CELLS_PER_RANGE * learner.engine.network.layout.slots.len(), NO_EVENT);
        self.level_stamps.resize(self.level_stamps.len().max(store.depth() + 1), 0);
        self.atom_stamps.resize(learner.atoms.len(), 0);
        self.premises.first_event = store.event_count_at(learner.root_level) as u32;
        (self.stamp, self.work) = (self.stamp.wrapping_add(1), 0);
        self.rewound = store.ranges().trail().len()..store.ranges().trail().len();
        self.events.clear();
        self.nogood.clear();
    }

    /// Whether this is the atom's first time in the present conflict.
    #[inline(always)]
    pub fn is_first_bump(&mut self, atom: usize) -> bool {
        self.atom_stamps.get_mut(atom).is_none_or(|stamp| std::mem::replace(stamp, self.stamp) != self.stamp)
    }

    /// Marks the collected premises.
    #[inline(always)]
    fn absorb(&mut self, learner: &mut Learner) {
        self.work += 2 + self.premises.list.len();
        while let Some(Premise { need, event, lit, removal }) = self.premises.list.pop() {
            let ranges = learner.engine.store().ranges();
            let ((var, side), mark) =
                (ranges.describe(ranges.trail()[event as usize].cell), &mut self.marks[event as usize]);
            if mark.need == 0 {
                self.heap.push(event);
                self.marked.push(event);
            }
            mark.need = if side == HOLES { mark.need | need } else { mark.need.max(need) };
            mark.is_bound_needed |= removal == NO_REMOVAL;
            mark.removals |= u64::from(removal != NO_REMOVAL) << (removal % 64);
            let lit = if lit == Lit::TRUE { learner.atoms.find_boolean(var).unwrap_or(lit) } else { lit };
            if self.is_first_bump(lit.atom()) {
                learner.activity.bump(lit.atom());
            }
        }
    }

    #[inline(always)]
    fn resolve(&mut self, learner: &mut Learner, event: u32) -> Result<(), StopReason> {
        if self.marked.len() > MAX_MARKED_WITHOUT_REWIND {
            let end = std::mem::replace(&mut self.rewound.start, event as usize + 1);
            learner.engine.ranges_mut().0.rewind(self.rewound.start..end);
        }
        let cause = learner.engine.store().ranges().history.records[event as usize].cause;
        if cause.source == LONG_CLAUSE {
            learner.touch_clause(cause.position);
        }
        let cause_length = learner.measure_cause(cause);
        self.work += cause_length / 4;
        learner.explain(event, self.marks[event as usize].need, &mut self.premises, |it| {
            self.marks[it as usize].need != 0
        });
        debug_assert!(self.premises.list.iter().all(|premise| premise.event < event));
        self.absorb(learner);
        learner.engine.meter().poll_after(POLL_ADVANCE_PER_RESOLUTION + cause_length as i64)
    }

    /// Fills `nogood` for the conflict that the learner is in. Returns its LBD; it is empty if the root fails.
    pub fn analyze(&mut self, learner: &mut Learner) -> Result<u32, StopReason> {
        self.begin(learner);
        learner.explain_conflict(&mut self.premises);
        self.absorb(learner);
        while let Some(event) = self.heap.pop() {
            let ranges = learner.engine.store().ranges();
            let level_of = |event: u32| ranges.history.records[event as usize].level;
            let is_last = self.heap.peek().is_none_or(|&next| level_of(next) < level_of(event));
            if is_last
                && (ranges.describe(ranges.trail()[event as usize].cell).1 != HOLES
                    || is_single(self.marks[event as usize].need))
            {
                let mark = &mut self.marks[event as usize];
                mark.is_bound_needed |= !is_single(mark.removals);
                self.events.push(event);
                self.events.extend(self.heap.drain());
                break;
            }
            self.resolve(learner, event)?;
        }
        self.minimise(learner)?;
        learner.engine.ranges_mut().0.replay(self.rewound.clone());
        Ok(self.write_nogood(learner))
    }

    /// The decisions that make `lit` true.
    pub fn find_decisions(&mut self, learner: &mut Learner, lit: Lit) -> Result<Vec<Lit>, StopReason> {
        let mut decisions = Vec::new();
        self.begin(learner);
        learner.require_lit(lit, &mut self.premises);
        self.absorb(learner);
        while let Some(event) = self.heap.pop() {
            let record = learner.engine.store().ranges().history.records[event as usize];
            if record.cause.source == Cause::DECISION {
                decisions.push(Lit(record.cause.position));
            } else {
                self.resolve(learner, event)?;
            }
        }
        learner.engine.ranges_mut().0.replay(self.rewound.clone());
        Ok(decisions)
    }

    fn minimise(&mut self, learner: &mut Learner) -> Result<(), StopReason> {
        let ranges = learner.engine.store().ranges();
        let cell_of = |event: u32| ranges.trail()[event as usize].cell as usize;
        let mut events = std::mem::take(&mut self.events);
        for &event in &events {
            let mark = &mut self.marks[event as usize];
            mark.is_bound_needed |= mark.removals.count_ones() > MAX_REMOVALS;
            self.level_stamps[ranges.history.records[event as usize].level as usize] = self.stamp;
            if mark.is_bound_needed && ranges.describe(cell_of(event) as u32).1 != HOLES {
                let strongest = &mut self.strongest[cell_of(event)];
                *strongest = if *strongest == NO_EVENT { event } else { event.max(*strongest) };
            }
        }
        // An atom that a later one implies goes first, and must not then count as a reason for that one.
        let mut is_kept = vec![true; events.len()];
        for (&event, is_kept) in events.iter().zip(&mut is_kept).skip(1) {
            *is_kept = !self.narrow_to_unimplied(learner, event);
        }
        for (&event, is_kept) in events.iter().zip(&mut is_kept).skip(1).filter(|it| *it.1) {
            *is_kept = !self.follows_from_clause(learner, event, self.marks[event as usize].need, 0);
            learner.engine.meter().poll_after(POLL_ADVANCE_PER_RESOLUTION)?;
        }
        let trail = learner.engine.store().ranges().trail();
        for cell in events.iter().map(|&event| trail[event as usize].cell as usize) {
            self.strongest.get_mut(cell).into_iter().for_each(|strongest| *strongest = NO_EVENT);
        }
        let mut is_kept = is_kept.into_iter();
        events.retain(|_| is_kept.next() == Some(true));
        self.events = events;
        Ok(())
    }

    /// Drops from an event's mark what later atoms of the clause on its variable imply. Returns whether that is all.
    fn narrow_to_unimplied(&mut self, learner: &Learner, event: u32) -> bool {
        let ranges = learner.engine.store().ranges();
        let cell = ranges.trail()[event as usize].cell;
        let (var, side) = ranges.describe(cell);
        let find_need = |side: usize| {
            self.marks.get(self.strongest[CELLS_PER_RANGE * var + side] as usize).map(|mark| mark.need)
        };
        let is_implied = match side {
            FIXED => false,
            _ if find_need(FIXED).is_some() => true,
            HOLES => {
                let bounds = [MIN, MIN + 1].map(|side| Learner::to_atom(side, find_need(side).unwrap_or(0)));
                self.marks[event as usize].need &=
                    bounds[0].mask(ranges.hole_word(cell)) & bounds[1].mask(ranges.hole_word(cell));
                self.marks[event as usize].need == 0
            }
            _ => (event + 1..NO_EVENT).contains(&self.strongest[cell as usize]),
        };
        if is_implied {
            self.marks[event as usize] = Mark::default();
            self.strongest
                .get_mut(cell as usize)
                .filter(|it| **it == event)
                .into_iter()
                .for_each(|it| *it = NO_EVENT);
        }
        is_implied
    }

    /// Whether the atoms of the clause that are before an event imply the `need` on it.
    fn follows_from_clause(&mut self, learner: &Learner, event: u32, need: u64, depth: usize) -> bool {
        let ranges = learner.engine.store().ranges();
        let record = &ranges.history.records[event as usize];
        if depth > MAX_DEPTH
            || self.level_stamps[record.level as usize] != self.stamp
            || learner.measure_cause(record.cause) > MAX_MINIMISED_CAUSE
        {
            return false;
        }
        let start = self.premises.list.len();
        learner.explain(event, need, &mut self.premises, |it| self.marks[it as usize].need != 0);
        self.work += 2 + self.premises.list.len() - start;
        let follows = (start..self.premises.list.len()).all(|index| {
            let premise = self.premises.list[index];
            let (mark, earlier) =
                (self.marks[premise.event as usize], ranges.trail()[premise.event as usize]);
            let is_hole = ranges.describe(earlier.cell).1 == HOLES;
            let is_in_clause = if is_hole {
                premise.need & !mark.need == 0
            } else {
                (mark.is_bound_needed && premise.need <= mark.need)
                    || (premise.removal != NO_REMOVAL && mark.removals >> premise.removal & 1 != 0)
                    || (premise.event + 1..event).contains(&self.strongest[earlier.cell as usize])
            };
            is_in_clause
                || mark.is_redundant.unwrap_or_else(|| {
                    let whole = ranges.history.records[premise.event as usize].new
                        & if is_hole { !earlier.old } else { u64::MAX };
                    let follows = self.follows_from_clause(learner, premise.event, whole, depth + 1);
                    self.marks[premise.event as usize].is_redundant = Some(follows);
                    self.marked.push(premise.event);
                    follows
                })
        });
        self.premises.list.truncate(start);
        follows
    }

    fn write_nogood(&mut self, learner: &Learner) -> u32 {
        let (ranges, mut lbd) = (learner.engine.store().ranges(), 0);
        for &event in &self.events {
            let (cell, mark) = (ranges.trail()[event as usize].cell, self.marks[event as usize]);
            let (var, side) = ranges.describe(cell);
            let mut add = |atom| self.nogood.push((Literal { var: VarId(var as u32), atom }, event));
            match side {
                HOLES => Ones(mark.need)
                    .for_each(|bit| add(Atom::NotEqual(64 * ranges.hole_word(cell) + bit as u64))),
                _ if mark.is_bound_needed => add(Learner::to_atom(side, mark.need)),
                _ => Ones(mark.removals).for_each(|index| add(Atom::NotEqual(index as u64))),
            }
            let stamp = &mut self.level_stamps[ranges.history.records[event as usize].level as usize];
            lbd += u32::from(std::mem::take(stamp) == self.stamp);
        }
        lbd
    }
}
