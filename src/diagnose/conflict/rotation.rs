//! Showing that candidates are needed without a search for each (model rotation).
//!
//! An assignment that breaks only one candidate proves it needed. Changing one variable to mend that candidate
//! often breaks just one other, which is then needed too. That walks a long conflict in linear time.

use std::sync::Arc;

use smallvec::SmallVec;

use super::CoreCandidates;
use crate::compile::Network;
use crate::ir::Problem;
use crate::search::QueryContext;
use crate::store::{Atom, Literal, Store};
use crate::util::budget::{Meter, StopReason};
use crate::util::csr::CsrLists;
use crate::util::ids::{ConstraintId, VarId};

/// The checks that one candidate may cost, for each variable of the model: about the price of a search.
const CHECKS_PER_VARIABLE: usize = 8;

/// *Parts* are the propagators by their numbers, then the givens, then the assumption.
type Parts = SmallVec<[u32; 2]>;

pub struct Rotation {
    network: Arc<Network>,
    /// Each given, and last the assumption.
    givens: Vec<Literal>,
    meter: Meter,
    /// Built on first use.
    walk: Option<Walk>,
}

struct Walk {
    propagators_on: CsrLists<u32>,
    givens_on: CsrLists<u32>,
    declared: Store,
    values: Vec<u64>,
    /// The variables changed so far, with their old values.
    changes: Vec<(VarId, u64)>,
    /// The work since it was last charged.
    checks: usize,
}

/// An assignment that breaks one candidate, and the changes to it that are yet to be tried.
struct Frame {
    broken: Parts,
    vars: SmallVec<[VarId; 4]>,
    next_value: u64,
    changes: usize,
    checks_left: usize,
}

impl Rotation {
    pub fn new(unmerged: &QueryContext, candidates: &CoreCandidates) -> Self {
        let givens = candidates.givens.iter().chain(&candidates.assumption).map(|it| it.literal).collect();
        Self { network: unmerged.network().clone(), givens, meter: Meter::new(&unmerged.budget), walk: None }
    }

    /// Marks more candidates as needed, given a `solution` of all but `candidate`, whose propagators are `parts`.
    pub fn spread(
        &mut self,
        candidates: &mut CoreCandidates,
        solution: Vec<u64>,
        parts: &[u32],
        candidate: usize,
    ) -> Result<(), StopReason> {
        let mut walk = self.walk.take().unwrap_or_else(|| self.new_walk());
        walk.values = solution;
        walk.changes.clear();
        let given =
            candidate.checked_sub(candidates.constraints).map(|index| (self.propagators() + index) as u32);
        let broken =
            parts.iter().copied().chain(given).filter(|&part| !self.holds(&mut walk, part)).collect();
        let mut frames = vec![self.frame(&walk, broken)];
        while let Some(frame) = frames.last_mut() {
            for (var, old) in walk.changes.drain(frame.changes..).rev() {
                walk.values[var.index()] = old;
            }
            let Some((var, value)) = frame.next_change(&self.network.problem) else {
                frames.pop();
                continue;
            };
            walk.change(var, value);
            let next = self.only_broken(&mut walk, candidates, frame);
            let checks = 1 + std::mem::take(&mut walk.checks);
            frame.checks_left = frame.checks_left.saturating_sub(checks);
            self.meter.spend(16 * checks)?;
            if let Some((candidate, broken)) = next {
                candidates.needed.insert(candidate);
                frames.push(self.frame(&walk, broken));
            }
        }
        self.walk = Some(walk);
        Ok(())
    }

    fn new_walk(&self) -> Walk {
        let Network { layout, undo, registry, .. } = &*self.network;
        let givens = self
            .givens
            .iter()
            .zip(self.propagators() as u32..)
            .map(|(given, part)| (given.var.index(), part));
        Walk {
            propagators_on: registry.group_by_var(layout.slots.len()),
            givens_on: CsrLists::group(layout.slots.len(), givens),
            declared: Store::new(layout, *undo, registry.memory_words),
            values: Vec::new(),
            changes: Vec::new(),
            checks: 0,
        }
    }

    fn propagators(&self) -> usize {
        self.network.registry.entries.len()
    }

    /// The variables worth changing are those of a broken part, with sources in rank of derived ones.
    fn frame(&self, walk: &Walk, broken: Parts) -> Frame {
        let entries = &self.network.registry.entries;
        let mut unread: Vec<VarId> = match broken.first().map(|&part| part as usize) {
            Some(part) if part < entries.len() => entries[part].vars().collect(),
            Some(part) => vec![self.givens[part - entries.len()].var],
            None => Vec::new(),
        };
        let (mut vars, mut checks_left) = (SmallVec::new(), CHECKS_PER_VARIABLE * walk.values.len());
        while checks_left > 0
            && let Some(var) = unread.pop()
        {
            let parts = walk.propagators_on.get(var.index());
            checks_left = checks_left.saturating_sub(1 + parts.len() / 8);
            match parts.iter().find(|&&part| self.defines(part) == Some(var)) {
                Some(&part) => unread.extend(entries[part as usize].vars().filter(|&it| it != var)),
                None => vars.push(var),
            }
        }
        Frame { broken, vars, next_value: 0, changes: walk.changes.len(), checks_left }
    }

    fn defines(&self, propagator: u32) -> Option<VarId> {
        self.network.primitive_of(propagator as usize).defined_var()
    }

    /// After a change: the one candidate that is broken now and its broken parts, if it is not yet known to be needed.
    fn only_broken(
        &self,
        walk: &mut Walk,
        candidates: &CoreCandidates,
        frame: &Frame,
    ) -> Option<(usize, Parts)> {
        self.follow_definitions(walk, frame)?;
        if !frame.broken.iter().all(|&part| self.holds(walk, part)) {
            return None;
        }
        let changed = walk.changes[frame.changes..].iter().map(|(var, _)| var.index());
        let touched =
            changed.flat_map(|var| walk.propagators_on.get(var).iter().chain(walk.givens_on.get(var)));
        let touched: SmallVec<[u32; 16]> = touched.copied().collect();
        walk.checks += touched.len() / 8;
        let (mut culprit, mut broken) = (None, Parts::new());
        for part in touched {
            let owner = self.owner(candidates, part);
            if owner.is_some_and(|owner| candidates.cleared[owner]) || self.holds(walk, part) {
                continue;
            }
            let owner = owner.filter(|&owner| !candidates.needed[owner])?;
            if *culprit.get_or_insert(owner) != owner {
                return None;
            }
            broken.push(part);
        }
        Some((culprit?, broken))
    }

    /// Gives derived variables the values that follow from the change; `None` if that takes too long.
    fn follow_definitions(&self, walk: &mut Walk, frame: &Frame) -> Option<()> {
        let mut index = frame.changes;
        while let Some(&(var, _)) = walk.changes.get(index) {
            index += 1;
            let ranks = walk.propagators_on.range(var.index());
            walk.checks += ranks.len() / 8;
            for rank in ranks {
                let part = walk.propagators_on.items()[rank];
                let Some(derived) = self.defines(part).filter(|&derived| derived != var) else { continue };
                let mut values = 0..self.network.problem.domain(derived).size;
                if !self.holds(walk, part) {
                    walk.change(derived, values.next()?);
                    while !self.holds(walk, part) {
                        walk.values[derived.index()] =
                            values.next().filter(|_| walk.checks < frame.checks_left)?;
                    }
                }
            }
            if walk.checks >= frame.checks_left {
                return None;
            }
        }
        Some(())
    }

    /// `None` for a definition or the assumption.
    fn owner(&self, candidates: &CoreCandidates, part: u32) -> Option<usize> {
        match (part as usize).checked_sub(self.propagators()) {
            Some(index) => (index < candidates.givens.len()).then_some(candidates.constraints + index),
            None => Some(self.network.primitive_of(part as usize).id)
                .filter(|&constraint| constraint != ConstraintId::DEFINITION)
                .map(ConstraintId::index),
        }
    }

    fn holds(&self, walk: &mut Walk, part: u32) -> bool {
        let (network, number) = (&*self.network, part as usize);
        let value = |var: VarId| walk.values[var.index()];
        walk.checks += 1;
        let Some(entry) = network.registry.entries.get(number) else {
            let Literal { var, atom } = self.givens[number - self.propagators()];
            return atom.holds_for(value(var));
        };
        if let Some(binary) = network.primitive_of(number).as_binary() {
            return network.problem.relation(&binary).supports[0]
                .allows(value(binary.vars[0]) as usize, value(binary.vars[1]) as usize);
        }
        if entry.schedule.optional {
            return true;
        }
        let slots = &entry.context.slots;
        walk.checks += 2 * slots.len() + entry.scratch.len() / 8;
        let fix = |store: &mut Store| {
            slots.iter().try_for_each(|&slot| store.apply(slot, Atom::Equal(value(slot.var()))).map(drop))
        };
        network.probe(number, &mut walk.declared, fix, |_| ()).is_ok()
    }
}

impl Walk {
    fn change(&mut self, var: VarId, value: u64) {
        self.changes.push((var, std::mem::replace(&mut self.values[var.index()], value)));
    }
}

impl Frame {
    fn next_change(&mut self, problem: &Problem) -> Option<(VarId, u64)> {
        if self.next_value == problem.domain(*self.vars.last()?).size {
            self.vars.pop();
            self.next_value = 0;
        }
        self.next_value += 1;
        self.vars.last().filter(|_| self.checks_left > 0).map(|&var| (var, self.next_value - 1))
    }
}
