//! Clauses in one flat arena, with two watched literals and a blocker for each watch (as in MiniSat), and
//! deletion by literal block distance (LBD, after Audemard and Simon).
//!
//! Invariants: the watched literals are a clause's first two, and the literal that a clause made true is its
//! first. The model's clauses come before the learnt ones, and never move.

use super::atoms::{Atoms, Lit};
use super::{BINARY_CLAUSE, LONG_CLAUSE};
use crate::store::Slot;
use crate::store::history::Cause;
use crate::store::ranges::Ranges;

/// The words before a clause's literals.
const LENGTH: usize = 0;
const SCAN_START: usize = 1;
const LBD: usize = 2;
/// The conflict in which it was last used.
const LAST_USE: usize = 3;
const HEADER: usize = 4;

/// Learnt clauses up to the first LBD are deleted last, and those up to the second only once they fall out of use.
const CORE_LBD: u32 = 2;
const MID_LBD: u32 = 6;
const MID_LIFETIME: u32 = 30_000;

/// A `target` from this up is no clause: it is a binary clause, whose other literal is the blocker, or a row.
const FIRST_ROW: u32 = 1 << 31;
const BINARY: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Watch {
    blocker: Lit,
    target: u32,
}

#[derive(Clone, Default)]
pub struct Clauses {
    arena: Vec<u32>,
    /// By literal, what to visit when it becomes false.
    watches: Vec<Vec<Watch>>,
    /// Where each learnt clause of the arena starts, in ascending order.
    learnt: Vec<u32>,
    /// The literals of the trail whose watches have been visited.
    pub propagated_count: usize,
    /// The rows whose guards have become true.
    pub enabled_rows: Vec<u32>,
}

impl Clauses {
    pub fn reserve_atoms(&mut self, atom_count: usize) {
        self.watches.resize_with(2 * atom_count, Vec::new);
    }

    pub fn learnt_count(&self) -> usize {
        self.learnt.len()
    }

    /// The words that learnt clauses take.
    pub fn learnt_size(&self) -> usize {
        self.learnt.first().map_or(0, |&start| self.arena.len() - start as usize)
    }

    #[inline(always)]
    pub fn literals(&self, clause: u32) -> &[Lit] {
        bytemuck::cast_slice(
            &self.arena[clause as usize + HEADER..][..self.arena[clause as usize + LENGTH] as usize],
        )
    }

    pub fn watch_guard(&mut self, guard: Lit, row: u32) {
        self.watches[(!guard).index()].push(Watch { blocker: Lit::FALSE, target: FIRST_ROW + row });
    }

    fn attach(&mut self, [first, second]: [Lit; 2], target: u32) {
        self.watches[first.index()].push(Watch { blocker: second, target });
        self.watches[second.index()].push(Watch { blocker: first, target });
    }

    /// Adds a clause of two or more literals for good. Returns the cause by which it can make the first true.
    pub fn add_permanent(&mut self, literals: &[Lit]) -> Cause {
        if let &[first, second] = literals {
            self.attach([first, second], BINARY);
            return Cause::new(BINARY_CLAUSE, second.0, first.0);
        }
        // Among learnt clauses, it is one that is never deleted.
        self.add_long(literals, 0, 0, !self.learnt.is_empty())
    }

    pub fn add_learnt(&mut self, literals: &[Lit], lbd: u32, conflict: u32) -> Cause {
        self.add_long(literals, lbd.max(1), conflict, true)
    }

    fn add_long(&mut self, literals: &[Lit], lbd: u32, conflict: u32, is_movable: bool) -> Cause {
        let clause = self.arena.len() as u32;
        self.arena.extend([literals.len() as u32, 2, lbd, conflict]);
        self.arena.extend_from_slice(bytemuck::cast_slice(literals));
        self.learnt.extend(is_movable.then_some(clause));
        self.attach([literals[0], literals[1]], clause);
        Cause::new(LONG_CLAUSE, clause, 0)
    }

    /// Notes a use in a conflict. Returns its LBD if that is worth measuring again.
    #[inline(always)]
    pub fn touch(&mut self, clause: u32, conflict: u32) -> Option<u32> {
        self.arena[clause as usize + LAST_USE] = conflict;
        Some(self.arena[clause as usize + LBD]).filter(|lbd| (CORE_LBD + 1..=30).contains(lbd))
    }

    pub fn set_lbd(&mut self, clause: u32, lbd: u32) {
        self.arena[clause as usize + LBD] = lbd.max(1);
    }

    /// Unit propagation. Returns the number of watches visited, and the cause of a conflict if there is one.
    pub fn propagate(
        &mut self,
        atoms: &mut Atoms,
        ranges: &mut Ranges,
        slots: &[Slot],
    ) -> (usize, Option<Cause>) {
        let (mut visit_count, mut conflict) = (0, None);
        while conflict.is_none()
            && let Some(&lit) = atoms.values.trail.get(self.propagated_count)
        {
            self.propagated_count += 1;
            let falsified = !lit;
            if self.watches[falsified.index()].is_empty() {
                continue;
            }
            let mut list = std::mem::take(&mut self.watches[falsified.index()]);
            let (watches, mut read, mut kept) = (&mut list[..], 0, 0);
            while let Some(&watch) = watches.get(read) {
                read += 1;
                watches[kept] = watch;
                kept += 1;
                let sign = atoms.values.sign(watch.blocker);
                if sign > 0 {
                    continue;
                }
                let (unit, sign, cause) = if watch.target == BINARY {
                    (watch.blocker, sign, Cause::new(BINARY_CLAUSE, falsified.0, watch.blocker.0))
                } else if watch.target >= FIRST_ROW {
                    self.enabled_rows.push(watch.target - FIRST_ROW);
                    continue;
                } else {
                    let (header, rest) = self.arena[watch.target as usize..].split_at_mut(HEADER);
                    let literals: &mut [Lit] = bytemuck::cast_slice_mut(&mut rest[..header[LENGTH] as usize]);
                    let other = Lit(literals[0].0 ^ literals[1].0 ^ falsified.0);
                    let sign = atoms.values.sign(other);
                    watches[kept - 1].blocker = other;
                    if sign > 0 {
                        continue;
                    }
                    (literals[0], literals[1]) = (other, falsified);
                    let (start, is_possible) =
                        (header[SCAN_START] as usize, |lit: &Lit| atoms.values.sign(*lit) >= 0);
                    let later = literals[start..].iter().position(is_possible).map(|offset| start + offset);
                    visit_count += 3 + later.map_or(literals.len(), |found| found - start) / 4;
                    if let Some(found) =
                        later.or_else(|| Some(2 + literals[2..start].iter().position(is_possible)?))
                    {
                        header[SCAN_START] = found as u32;
                        literals.swap(1, found);
                        self.watches[literals[1].index()]
                            .push(Watch { blocker: other, target: watch.target });
                        kept -= 1;
                        continue;
                    }
                    (other, sign, Cause::new(LONG_CLAUSE, watch.target, 0))
                };
                if sign < 0 {
                    conflict = Some(cause);
                    break;
                }
                atoms.assign(unit, cause, ranges, slots);
            }
            visit_count += read + 2;
            list.drain(kept..read);
            self.watches[falsified.index()] = list;
        }
        (visit_count, conflict)
    }

    /// Deletes learnt clauses until about `kept_count` are left. No event that is yet to be explained may have one
    /// as its cause.
    pub fn reduce(&mut self, kept_count: usize, conflict: u32, is_satisfied: impl Fn(&[Lit]) -> bool) {
        let rank = |&clause: &u32| {
            let (lbd, age) = (
                self.arena[clause as usize + LBD],
                conflict.wrapping_sub(self.arena[clause as usize + LAST_USE]),
            );
            match lbd {
                ..=CORE_LBD => u64::from(lbd),
                ..=MID_LBD if age < MID_LIFETIME => 4 + u64::from(age / 4),
                _ => 4 + u64::from(age) + 16 * u64::from(lbd),
            }
        };
        let mut ranked: Vec<_> = self
            .learnt
            .iter()
            .filter(|&&it| !is_satisfied(self.literals(it)))
            .map(|it| (rank(it), *it))
            .collect();
        ranked.sort_unstable();
        ranked.truncate(kept_count + ranked.partition_point(|it| it.0 == 0));
        let mut kept: Vec<_> = ranked.into_iter().map(|it| it.1).collect();
        kept.sort_unstable();
        self.keep_only(0, &kept);
    }

    /// Of the learnt clauses after the first `fixed_count`, keeps those in `kept`, which is in ascending order.
    pub fn keep_only(&mut self, fixed_count: usize, kept: &[u32]) {
        let Some(&start) = self.learnt.get(fixed_count) else { return };
        let mut watched: Vec<_> =
            self.learnt[fixed_count..].iter().flat_map(|&it| &self.literals(it)[..2]).copied().collect();
        watched.sort_unstable();
        watched.dedup();
        watched
            .iter()
            .for_each(|lit| self.watches[lit.index()].retain(|it| !(start..FIRST_ROW).contains(&it.target)));
        self.learnt.truncate(fixed_count);
        let mut end = start;
        for &clause in kept {
            let size = HEADER + self.arena[clause as usize + LENGTH] as usize;
            self.arena.copy_within(clause as usize..clause as usize + size, end as usize);
            self.attach([self.literals(end)[0], self.literals(end)[1]], end);
            self.learnt.push(end);
            end += size as u32;
        }
        self.arena.truncate(end as usize);
    }
}
