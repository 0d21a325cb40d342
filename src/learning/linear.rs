//! Bounds propagation for linear inequalities, each with a guard literal, in flat arrays.
//!
//! A term is a positive coefficient times a cell of the store, read as an `i64`: a minimum, or the complement of a
//! maximum. So every term only grows, and the opposite bound of cell `c` is cell `c ^ 1`.
//!
//! A *row* keeps its slack up to date as events are dispatched. A difference of two variables is also an *edge* of
//! each of its cells, which needs no such state.

use super::ROW;
use super::atoms::{Atoms, Lit};
use crate::store::Slot;
use crate::store::history::Cause;
use crate::store::ranges::{CELLS_PER_RANGE, Ranges};
use crate::util::sorting::CompactSort;

/// In place of a term's index in a cause: the guard was made false, or the row failed.
pub const GUARD: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct RowTerm {
    pub coefficient: i64,
    /// The most that the term could grow when the row was added. Terms are in descending order of this.
    pub width: i64,
    pub cell: u32,
}

/// `Σ terms ≤ bound` wherever `guard` is true.
#[derive(Clone, Copy)]
pub struct Row {
    pub bound: i64,
    start: u32,
    len: u32,
    pub guard: Lit,
    is_edge: bool,
}

#[derive(Clone, Copy)]
struct Counter {
    slack: i64,
    /// With at least this much slack the row cannot prune. It is `i64::MIN` while the row is queued.
    threshold: i64,
}

/// Where its guard is true, cell `target` is at least the source cell plus `offset`.
#[derive(Clone, Copy)]
struct Edge {
    offset: i64,
    target: u32,
    guard: Lit,
    /// Twice the row, plus the index in it of the target's term.
    row_and_term: u32,
}

#[derive(Clone, Default)]
struct Watchers {
    rows: Vec<(u32, i64)>,
    edges: Vec<Edge>,
    is_queued: bool,
}

#[derive(Clone, Default)]
pub struct LinearSystem {
    pub rows: Vec<Row>,
    terms: Vec<RowTerm>,
    counters: Vec<Counter>,
    /// By bound, which is twice a variable plus a side: 0, or an index into `watchers`.
    watchers_of: Vec<u32>,
    watchers: Vec<Watchers>,
    cell_queue: std::collections::VecDeque<u32>,
    row_queue: std::collections::VecDeque<u32>,
    /// The events that the counters reflect.
    pub dispatched_count: usize,
}

#[inline(always)]
fn bound_of(cell: u32) -> usize {
    cell as usize / CELLS_PER_RANGE * 2 + cell as usize % 2
}

/// Everything that a step changes.
pub struct Target<'a> {
    pub atoms: &'a mut Atoms,
    pub ranges: &'a mut Ranges,
    pub slots: &'a [Slot],
}

impl Target<'_> {
    #[inline(always)]
    fn read(&self, cell: u32) -> i64 {
        self.ranges.cells()[cell as usize] as i64
    }

    #[inline(always)]
    fn raise(&mut self, cell: u32, value: i64, cause: Cause) {
        self.ranges.raise_bound(
            self.slots[cell as usize / CELLS_PER_RANGE],
            cell as usize,
            value as u64,
            cause,
        );
    }

    /// For a row that cannot hold.
    #[inline]
    fn refute(&mut self, guard: Lit, row: u32) -> Result<(), Cause> {
        let cause = Cause::new(ROW, row, GUARD);
        self.atoms.channel(self.ranges);
        match self.atoms.values.sign(guard) {
            1 => return Err(cause),
            0 => self.atoms.assign(!guard, cause, self.ranges, self.slots),
            _ => {}
        }
        Ok(())
    }
}

impl LinearSystem {
    pub fn new(var_count: usize) -> Self {
        Self { watchers_of: vec![0; 2 * var_count], watchers: vec![Watchers::default()], ..Self::default() }
    }

    #[inline(always)]
    pub fn terms(&self, row: u32) -> &[RowTerm] {
        let Row { start, len, .. } = self.rows[row as usize];
        &self.terms[start as usize..][..len as usize]
    }

    fn watch(&mut self, cell: u32) -> &mut Watchers {
        let entry = &mut self.watchers_of[bound_of(cell)];
        if *entry == 0 {
            *entry = self.watchers.len() as u32;
            self.watchers.push(Watchers::default());
        }
        &mut self.watchers[*entry as usize]
    }

    /// Adds and queues a row of coefficients and cells. All events must have been dispatched.
    pub fn add(
        &mut self,
        terms: impl Iterator<Item = (i64, u32)>,
        bound: i64,
        guard: Lit,
        ranges: &Ranges,
    ) -> u32 {
        let (row, start, read) =
            (self.rows.len() as u32, self.terms.len(), |cell: u32| ranges.cells()[cell as usize] as i64);
        self.terms.extend(terms.map(|(coefficient, cell)| RowTerm {
            coefficient,
            width: coefficient * (!read(cell ^ 1) - read(cell)),
            cell,
        }));
        self.terms[start..].compact_sort_by_key(|term| -term.width);
        let is_edge = matches!(self.terms[start..], [a, b] if a.coefficient == 1 && b.coefficient == 1);
        let mut slack = bound;
        for index in start..self.terms.len() {
            let RowTerm { coefficient, cell, .. } = self.terms[index];
            slack -= coefficient * read(cell);
            if is_edge {
                let other = (index - start) ^ 1;
                let (target, row_and_term) = (self.terms[start + other].cell ^ 1, 2 * row + other as u32);
                self.watch(cell).edges.push(Edge { offset: !bound, target, guard, row_and_term });
            } else {
                self.watch(cell).rows.push((row, coefficient));
            }
        }
        self.rows.push(Row {
            bound,
            start: start as u32,
            len: (self.terms.len() - start) as u32,
            guard,
            is_edge,
        });
        self.counters.push(Counter { slack, threshold: 0 });
        self.enqueue(row);
        row
    }

    /// Adds and queues a row that no cell watches, so that it is propagated once. `find_width` bounds a cell's growth.
    pub fn add_unwatched(
        &mut self,
        terms: &[(i64, u32)],
        bound: i64,
        ranges: &Ranges,
        find_width: impl Fn(u32) -> i64,
    ) {
        let (start, len) = (self.terms.len() as u32, terms.len() as u32);
        self.terms.extend(terms.iter().map(|&(coefficient, cell)| RowTerm {
            coefficient,
            width: coefficient * find_width(cell),
            cell,
        }));
        self.terms[start as usize..].sort_unstable_by_key(|term| -term.width);
        let slack =
            bound - terms.iter().map(|&(it, cell)| it * ranges.cells()[cell as usize] as i64).sum::<i64>();
        self.rows.push(Row { bound, start, len, guard: Lit::TRUE, is_edge: false });
        self.counters.push(Counter { slack, threshold: 0 });
        self.enqueue(self.rows.len() as u32 - 1);
    }

    /// Removes the last row, which is unwatched and not queued.
    pub fn pop_unwatched(&mut self) {
        self.counters.pop();
        self.rows.pop().into_iter().for_each(|row| self.terms.truncate(row.start as usize));
    }

    #[inline(always)]
    pub fn enqueue(&mut self, row: u32) {
        if std::mem::replace(&mut self.counters[row as usize].threshold, i64::MIN) != i64::MIN {
            self.row_queue.push_back(row);
        }
    }

    #[inline(always)]
    fn dequeue(&mut self) -> Option<u32> {
        let row = self.row_queue.pop_front()?;
        self.counters[row as usize].threshold = self.terms(row).first().map_or(0, |term| term.width);
        Some(row)
    }

    /// Visits the bound events in `events`, with how far each raised its cell and the index of its watchers.
    #[inline(always)]
    fn for_each_change(
        watchers_of: &[u32],
        ranges: &Ranges,
        events: std::ops::Range<usize>,
        mut visit: impl FnMut(u32, i64, usize),
    ) {
        for (event, record) in ranges.trail()[events.clone()].iter().zip(&ranges.history.records[events]) {
            if event.cell & 2 == 0
                && let Some(&index) = watchers_of.get(bound_of(event.cell))
                && index != 0
            {
                visit(event.cell, (record.new - event.old) as i64, index as usize);
            }
        }
    }

    /// Updates the counters for the new events, and queues what may prune. Returns the work.
    #[inline(always)]
    pub fn dispatch(&mut self, ranges: &Ranges) -> usize {
        let (events, mut work) =
            (std::mem::replace(&mut self.dispatched_count, ranges.trail().len())..ranges.trail().len(), 0);
        Self::for_each_change(&self.watchers_of, ranges, events, |cell, rise, index| {
            let watchers = &mut self.watchers[index];
            for &(row, coefficient) in &watchers.rows {
                let counter = &mut self.counters[row as usize];
                counter.slack -= coefficient * rise;
                if counter.slack < counter.threshold {
                    counter.threshold = i64::MIN;
                    self.row_queue.push_back(row);
                }
            }
            work += watchers.rows.len();
            if !watchers.edges.is_empty() && !std::mem::replace(&mut watchers.is_queued, true) {
                self.cell_queue.push_back(cell);
            }
        });
        work
    }

    /// Takes back the events from `event_count` on, which are about to be undone, and empties the queues.
    pub fn undo(&mut self, ranges: &Ranges, event_count: usize) {
        let events = event_count.min(self.dispatched_count)..self.dispatched_count;
        self.dispatched_count = events.start;
        Self::for_each_change(&self.watchers_of, ranges, events, |_, rise, index| {
            self.watchers[index]
                .rows
                .iter()
                .for_each(|&(row, coefficient)| self.counters[row as usize].slack += coefficient * rise);
        });
        self.clear_queues();
    }

    /// Removes the rows after the first `row_count`, whose guards must be constant.
    pub fn truncate(&mut self, row_count: usize) {
        self.clear_queues();
        while let Some(row) = self.rows.pop_if(|_| self.counters.len() > row_count) {
            self.counters.pop();
            for term in self.terms.drain(row.start as usize..) {
                let watchers = &mut self.watchers[self.watchers_of[bound_of(term.cell)] as usize];
                if row.is_edge { _ = watchers.edges.pop() } else { _ = watchers.rows.pop() }
            }
        }
    }

    fn clear_queues(&mut self) {
        while let Some(cell) = self.cell_queue.pop_front() {
            self.watchers[self.watchers_of[bound_of(cell)] as usize].is_queued = false;
        }
        while self.dequeue().is_some() {}
    }

    /// Propagates until there is a new event or nothing is queued. Adds to `work`, and fails with the cause.
    #[inline(always)]
    pub fn step(&mut self, mut target: Target, work: &mut usize) -> Result<(), Cause> {
        while target.ranges.trail().len() == self.dispatched_count {
            if let Some(cell) = self.cell_queue.pop_front() {
                *work += self.propagate_edges(cell, &mut target)?;
            } else if let Some(row) = self.dequeue() {
                *work += self.propagate_row(row, &mut target)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn propagate_edges(&mut self, cell: u32, target: &mut Target) -> Result<usize, Cause> {
        let (watchers, source) =
            (&mut self.watchers[self.watchers_of[bound_of(cell)] as usize], target.read(cell));
        watchers.is_queued = false;
        for edge in &watchers.edges {
            let (value, sign) = (source + edge.offset, target.atoms.values.sign(edge.guard));
            if sign < 0 || value <= target.read(edge.target) {
                continue;
            } else if value > !target.read(edge.target ^ 1) {
                target.refute(edge.guard, edge.row_and_term / 2)?;
            } else if sign > 0 {
                target.raise(
                    edge.target,
                    value,
                    Cause::new(ROW, edge.row_and_term / 2, edge.row_and_term % 2),
                );
            }
        }
        Ok(2 + watchers.edges.len())
    }

    #[inline(always)]
    fn propagate_row(&self, row: u32, target: &mut Target) -> Result<usize, Cause> {
        let Row { bound, guard, is_edge, .. } = self.rows[row as usize];
        let (sign, terms) = (target.atoms.values.sign(guard), self.terms(row));
        let slack = if is_edge {
            bound - target.read(terms[0].cell) - target.read(terms[1].cell)
        } else {
            self.counters[row as usize].slack
        };
        if slack < 0 && sign >= 0 {
            target.refute(guard, row)?;
        }
        if slack < 0 || sign <= 0 {
            return Ok(3);
        }
        let mut work = 4;
        for (&RowTerm { coefficient, cell, .. }, index) in
            terms.iter().take_while(|term| term.width > slack).zip(0..)
        {
            let min = target.read(cell);
            if coefficient * (!target.read(cell ^ 1) - min) > slack {
                let room = if coefficient == 1 {
                    slack
                } else if coefficient > slack {
                    0
                } else {
                    slack / coefficient
                };
                target.raise(cell ^ 1, !(min + room), Cause::new(ROW, row, index));
            }
            work += 1;
        }
        Ok(work)
    }
}
