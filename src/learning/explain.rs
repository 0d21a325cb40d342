//! The premises of an event or a conflict, as earlier events.

use super::atoms::{Lit, Shape};
use super::learner::Learner;
use super::linear::GUARD;
use super::{BINARY_CLAUSE, LONG_CLAUSE, ROW};
use crate::compile::Network;
use crate::ir::Kind;
use crate::propagator::Explanation;
use crate::store::history::{Cause, Failure, NO_EVENT, Record, Request};
use crate::store::ranges::{CELLS_PER_RANGE, FIXED, HOLES, MAX, MIN, Ranges};
use crate::store::{Atom, Literal};
use crate::util::bits::{Ones, is_single};
use crate::util::ids::VarId;

/// The part of an event that is needed.
#[derive(Clone, Copy, Debug)]
pub struct Premise {
    /// For a bound, the least value of its cell that is enough. For holes, a mask of them.
    pub need: u64,
    pub event: u32,
    /// The literal that it came from, or [`Lit::TRUE`].
    pub lit: Lit,
    /// For a bound that only has to remove one of at most 64 values, that value's index. Otherwise [`NO_REMOVAL`].
    pub removal: u8,
}

pub const NO_REMOVAL: u8 = u8::MAX;
/// Removals by a short propagator that would cost more than this to explain one by one get its domains as their reason.
const MAX_SEPARATE_COST: u32 = 400;
const MAX_DESCRIBED_ARITY: usize = 4;

/// Buffers, and the premises as they are collected.
#[derive(Clone, Default)]
pub struct Premises {
    pub list: Vec<Premise>,
    /// Earlier events hold at the root, and are left out.
    pub first_event: u32,
    literals: Vec<Literal>,
}

impl Premises {
    #[inline(always)]
    fn is_relevant(&self, event: u32) -> bool {
        event.wrapping_add(1) > self.first_event
    }

    #[inline(always)]
    fn push(&mut self, event: u32, need: u64) {
        if self.is_relevant(event) {
            self.list.push(Premise { need, event, lit: Lit::TRUE, removal: NO_REMOVAL });
        }
    }

    /// For an atom that `event` made true.
    #[inline(always)]
    fn push_atom(&mut self, ranges: &Ranges, event: u32, atom: Atom, is_small: bool, lit: Lit) {
        if !self.is_relevant(event) {
            return;
        }
        let side = || ranges.describe(ranges.trail()[event as usize].cell).1;
        let (need, removal) = match atom {
            Atom::AtLeast(index) => (index, NO_REMOVAL),
            Atom::AtMost(index) => (!index, NO_REMOVAL),
            Atom::Equal(_) => (ranges.history.records[event as usize].new, NO_REMOVAL),
            Atom::NotEqual(index) => {
                let removal = if is_small { index as u8 } else { NO_REMOVAL };
                match side() {
                    MIN => (index + 1, removal),
                    MAX => (!(index - 1), removal),
                    _ => (1 << (index % 64), NO_REMOVAL),
                }
            }
        };
        self.list.push(Premise { need, event, lit, removal });
    }
}

pub fn estimate_explanation_cost(network: &Network, propagator: usize) -> u32 {
    let primitive = network.primitive_of(propagator);
    let cost = match primitive.kind {
        Kind::AllDifferent(_) => 2,
        Kind::Table(rows) => 2 * primitive.scope.len() + rows.count() / 32,
        Kind::Binary(_) => {
            4 + primitive.scope.iter().map(|&var| network.problem.size(var) / 8).sum::<usize>()
        }
        _ => 2 * primitive.scope.len(),
    };
    cost.min(1 << 20) as u32
}

impl Learner {
    #[inline(always)]
    fn ranges(&self) -> &Ranges {
        self.engine.store().ranges()
    }

    #[inline(always)]
    pub(super) fn require_lit(&self, lit: Lit, premises: &mut Premises) {
        let event = self.atoms.values.events[lit.atom()];
        if !premises.is_relevant(event) {
            return;
        }
        let definition = &self.atoms.definitions[lit.atom()];
        if definition.shape == Shape::Equal {
            let is_small = self.engine.slot(definition.var).size() <= 64;
            return premises.push_atom(self.ranges(), event, self.atoms.literal(lit).atom, is_small, lit);
        }
        let need = if lit.is_negative() { !(definition.index - 1) } else { definition.index };
        premises.list.push(Premise { need, event, lit, removal: NO_REMOVAL });
    }

    #[inline]
    pub(super) fn require(&self, Literal { var, atom }: Literal, premises: &mut Premises) {
        let slot = self.engine.slot(var);
        debug_assert!(self.ranges().entails(slot, atom), "the premise {atom:?} on {var:?} does not hold");
        premises.push_atom(
            self.ranges(),
            self.ranges().find_event(slot, atom),
            atom,
            (3..=64).contains(&slot.size()),
            Lit::TRUE,
        );
    }

    /// The atom that a need on a bound or on the fixing of a variable stands for.
    #[inline(always)]
    pub(super) fn to_atom(side: usize, need: u64) -> Atom {
        match side {
            MIN => Atom::AtLeast(need),
            MAX => Atom::AtMost(!need),
            _ => Atom::Equal(need - 1),
        }
    }

    /// The number of terms or literals in a cause, which is about what explaining it costs.
    #[inline(always)]
    pub(super) fn measure_cause(&self, cause: Cause) -> usize {
        match cause.source {
            Cause::DECISION => usize::MAX,
            Cause::STORED => (cause.hint - cause.position) as usize / 2,
            Cause::IMPLIED | BINARY_CLAUSE | LONG_CLAUSE => 1,
            ROW => self.linear.terms(cause.position).len(),
            index => self.explanation_costs[index as usize] as usize,
        }
    }

    /// Appends the premises of the `need` on an event, which is no decision. `is_free` tells the events that are
    /// in the conflict already, and so not worth avoiding.
    #[inline(always)]
    pub(super) fn explain(
        &self,
        event: u32,
        need: u64,
        premises: &mut Premises,
        is_free: impl Fn(u32) -> bool,
    ) {
        let cause = self.ranges().history.records[event as usize].cause;
        match cause.source {
            BINARY_CLAUSE => self.require_lit(!Lit(cause.position), premises),
            LONG_CLAUSE => self.clauses.literals(cause.position)[1..]
                .iter()
                .for_each(|&lit| self.require_lit(!lit, premises)),
            ROW => self.explain_row(cause, event, need, premises, is_free),
            Cause::IMPLIED => self.explain_implied(event, need, premises),
            Cause::STORED => self.require_stored(cause, premises),
            _ => self.explain_propagator(event, need, premises),
        }
    }

    fn require_stored(&self, cause: Cause, premises: &mut Premises) {
        let stored = &self.ranges().history.stored[cause.position as usize..cause.hint as usize];
        stored.iter().for_each(|&literal| self.require(literal, premises));
    }

    fn explain_implied(&self, event: u32, need: u64, premises: &mut Premises) {
        let (ranges, old) = (self.ranges(), self.ranges().trail()[event as usize].old);
        let (var, side) = ranges.describe(ranges.trail()[event as usize].cell);
        let (var, fixing) = (VarId(var as u32), ranges.history.latest[CELLS_PER_RANGE * var + FIXED]);
        let mut require = |atom| self.require(Literal { var, atom }, premises);
        if side == FIXED {
            return [Atom::AtLeast(need - 1), Atom::AtMost(need - 1)].into_iter().for_each(require);
        } else if fixing < event {
            return premises.push(fixing, ranges.history.records[fixing as usize].new);
        }
        require(Self::to_atom(side, old));
        let (first, last) = if side == MIN { (old, need - 1) } else { (!need + 1, !old) };
        ranges
            .list_holes_before(self.engine.slot(var), first, last, event)
            .for_each(|index| require(Atom::NotEqual(index)));
    }

    /// Spends the row's excess on dropping and weakening premises, the narrowest terms first.
    fn explain_row(
        &self,
        cause: Cause,
        time: u32,
        need: u64,
        premises: &mut Premises,
        is_free: impl Fn(u32) -> bool,
    ) {
        let (ranges, row, terms) =
            (self.ranges(), self.linear.rows[cause.position as usize], self.linear.terms(cause.position));
        let (trail, records) = (ranges.trail(), &ranges.history.records[..]);
        if cause.hint != GUARD || time as usize == trail.len() {
            self.require_lit(row.guard, premises);
        }
        let (start, mut excess) = (premises.list.len(), -row.bound - 1);
        for (term, index) in terms.iter().zip(0..) {
            if index == cause.hint {
                excess -= term.coefficient * need as i64;
                continue;
            }
            let (mut value, mut event) =
                (ranges.cells()[term.cell as usize], ranges.history.latest[term.cell as usize]);
            while event != NO_EVENT && event >= time {
                (value, event) = (trail[event as usize].old, records[event as usize].previous);
            }
            excess += term.coefficient * value as i64;
            if premises.is_relevant(event) {
                // Until the premise is final, its literal holds the index of its term.
                premises.list.push(Premise { need: value, event, lit: Lit(index), removal: NO_REMOVAL });
            }
        }
        debug_assert!(excess >= 0);
        for index in (start..premises.list.len()).rev() {
            let Premise { mut need, mut event, lit, .. } = premises.list[index];
            let coefficient = terms[lit.index()].coefficient;
            while excess >= coefficient && premises.is_relevant(event) && (!is_free(event) || index == start)
            {
                let rise = (need - trail[event as usize].old) as i64;
                if coefficient * rise > excess {
                    (need, excess) = (need - (excess / coefficient) as u64, excess % coefficient);
                } else {
                    (need, excess) = (need - rise as u64, excess - coefficient * rise);
                    event = records[event as usize].previous;
                }
            }
            premises.list[index] = Premise { need, event, lit: Lit::TRUE, removal: NO_REMOVAL };
            if !premises.is_relevant(event) {
                premises.list.swap_remove(index);
            }
        }
    }

    /// Returns whether the premises explain the other removals of the same request too.
    fn ask_propagator(
        &self,
        cause: Cause,
        time: u32,
        change: Option<[Atom; 2]>,
        premises: &mut Premises,
    ) -> bool {
        let (entry, mut literals) = (
            &self.engine.network.registry.entries[cause.source as usize],
            std::mem::take(&mut premises.literals),
        );
        let mut explanation = Explanation::new(self.ranges(), &entry.context, time, &mut literals);
        explanation.hint = cause.hint;
        if let Some([conclusion, requested]) = change {
            (explanation.conclusion, explanation.requested) =
                (Some((cause.position as usize, conclusion)), requested);
        }
        entry.filter.explain(&mut explanation);
        let covers_all = explanation.covers_all_removals;
        literals.drain(..).for_each(|literal| self.require(literal, premises));
        premises.literals = literals;
        covers_all
    }

    fn explain_removals(&self, cause: Cause, time: u32, word: u64, mask: u64, premises: &mut Premises) {
        let context = &self.engine.network.registry.entries[cause.source as usize].context;
        let is_costly = self.explanation_costs[cause.source as usize] * mask.count_ones() > MAX_SEPARATE_COST;
        if is_costly && context.slots.len() <= MAX_DESCRIBED_ARITY && !is_single(mask) {
            context
                .slots
                .iter()
                .for_each(|&slot| self.ranges().describe_before(slot, time, &mut premises.literals));
            let mut literals = std::mem::take(&mut premises.literals);
            literals.drain(..).for_each(|literal| self.require(literal, premises));
            return premises.literals = literals;
        }
        let atoms = Ones(mask).map(|bit| Atom::NotEqual(64 * word + bit as u64));
        atoms.into_iter().any(|atom| self.ask_propagator(cause, time, Some([atom; 2]), premises));
    }

    #[inline(never)]
    fn explain_propagator(&self, event: u32, need: u64, premises: &mut Premises) {
        let (cell, Record { new, cause, request, .. }) =
            (self.ranges().trail()[event as usize].cell, self.ranges().history.records[event as usize]);
        let side = self.ranges().describe(cell).1;
        let change = match (side, request) {
            (HOLES, _) => {
                return self.explain_removals(cause, event, self.ranges().hole_word(cell), need, premises);
            }
            (FIXED, _) | (_, Request::Bound) => [Self::to_atom(side, need), Self::to_atom(side, new)],
            (_, Request::Assignment) => [Atom::Equal((side == MIN).into()); 2],
            (_, Request::Removal) => [Atom::NotEqual((side == MAX).into()); 2],
        };
        self.ask_propagator(cause, event, Some(change), premises);
    }

    /// Appends premises that cannot all hold, for the conflict that the last propagation ended in.
    pub(super) fn explain_conflict(&self, premises: &mut Premises) {
        let (ranges, time) = (self.ranges(), self.ranges().trail().len() as u32);
        let Some(Failure { slot, atom, cause }) = ranges.history.failure else {
            let cause = ranges.history.cause;
            return match cause.source {
                BINARY_CLAUSE => [cause.position, cause.hint]
                    .into_iter()
                    .for_each(|lit| self.require_lit(!Lit(lit), premises)),
                LONG_CLAUSE => self
                    .clauses
                    .literals(cause.position)
                    .iter()
                    .for_each(|&lit| self.require_lit(!lit, premises)),
                ROW => self.explain_row(cause, time, 0, premises, |_| false),
                Cause::STORED => self.require_stored(cause, premises),
                _ => _ = self.ask_propagator(cause, time, None, premises),
            };
        };
        let (min, max) = (ranges.min(slot), ranges.max(slot));
        let weakest = atom.map(|atom| match atom {
            Atom::AtLeast(_) => Atom::AtLeast(max + 1),
            Atom::AtMost(_) => Atom::AtMost(min - 1),
            _ => atom,
        });
        match weakest {
            Some(atom) => self.require(Literal { var: slot.var(), atom: !atom }, premises),
            None => {
                let mut domain = Vec::new();
                ranges.describe_before(slot, time, &mut domain);
                domain.into_iter().for_each(|literal| self.require(literal, premises));
            }
        }
        match weakest.zip(atom) {
            _ if cause.source == Cause::STORED => self.require_stored(cause, premises),
            Some(change) => _ = self.ask_propagator(cause, time, Some(change.into()), premises),
            None => self.explain_removals(cause, time, min / 64, ranges.word(slot, min / 64), premises),
        }
    }
}
