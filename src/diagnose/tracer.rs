//! Propagation one step at a time, on the engine's own propagators and tables.
//!
//! One run of a propagator may prune many variables, and a step tells of one. So there are two sets of
//! domains: the engine's, which run ahead, and those that have been shown.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use super::revision::Index;
use crate::compile::Network;
use crate::engine::{Engine, Halt, is_consistent};
use crate::ir::Kind;
use crate::propagator::Trigger;
use crate::search::Assumption;
use crate::store::{DomainSnapshot, Slot, Store, WipeOut};
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::{ConstraintId, VarId};

/// Kinds of reasoning, simplest first.
#[derive(Clone, Copy)]
enum Tier {
    Unary,
    Definition,
    Binary,
    /// Reasoning from the variables that have their values.
    FromFixed,
    General,
    /// Several constraints on one pair of variables, taken together.
    Joint,
    Optional,
}

const TIERS: usize = Tier::Optional as usize + 1;

/// What a step follows from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cause {
    pub constraints: SmallVec<[ConstraintId; 2]>,
    /// The derived variable whose definition has a part in it.
    pub definition: Option<VarId>,
}

#[derive(Clone)]
pub struct Step {
    pub cause: Cause,
    /// `None` where the cause cannot hold, whichever of its variables one looks at.
    pub var: Option<VarId>,
    pub before: DomainSnapshot,
    pub after: DomainSnapshot,
    pub wipes_out: bool,
}

/// A *task* is a propagator, by its number, or after those one of the shared pairs.
#[derive(Clone)]
pub struct Tracer {
    engine: Engine,
    shown: Store,
    index: Arc<Index>,
    waiting: [VecDeque<usize>; TIERS],
    is_waiting: FixedBitSet,
    /// The last task run, and the variables where what it did may not have been shown yet.
    last_task: usize,
    unshown: VecDeque<VarId>,
    /// Whether the last task failed, which is yet to be shown.
    failed: bool,
    wiped_out: bool,
    /// A store cannot hold an empty domain.
    emptied: Option<VarId>,
}

impl Tracer {
    /// The declared domains of an unmerged network, with the givens.
    pub fn new(network: Arc<Network>, givens: &[Assumption]) -> Self {
        let (index, engine) = (Arc::new(Index::new(&network)), Engine::new(network.clone()));
        let tasks = network.registry.entries.len() + index.shared.len();
        let shown = engine.store().clone();
        let emptied = network.problem.vars().find(|var| network.problem.size(*var) == 0);
        let mut tracer = Self {
            engine,
            shown,
            index,
            waiting: Default::default(),
            is_waiting: FixedBitSet::with_capacity(tasks),
            last_task: 0,
            unshown: VecDeque::new(),
            failed: false,
            wiped_out: emptied.is_some(),
            emptied,
        };
        (0..tasks).for_each(|task| tracer.wake(task));
        for given in givens {
            tracer.narrow(given.literal.var, |store, slot| store.apply(slot, given.literal.atom));
        }
        tracer
    }

    pub fn network(&self) -> &Arc<Network> {
        &self.engine.network
    }

    pub fn meter(&mut self) -> &mut Meter {
        self.engine.meter()
    }

    pub fn is_wiped_out(&self) -> bool {
        self.wiped_out
    }

    /// The shown domain.
    pub fn domain(&self, var: VarId) -> DomainSnapshot {
        if self.emptied == Some(var) {
            DomainSnapshot::EMPTY
        } else {
            self.shown.snapshot(self.engine.slot(var))
        }
    }

    /// Returns whether any value went.
    pub fn apply_unary(&mut self) -> bool {
        let mut pruned = false;
        let network = self.network().clone();
        for (index, entry) in network.registry.entries.iter().enumerate() {
            let kind = network.primitive_of(index).unguarded();
            if let (&[slot], Some(Kind::Unary(_) | Kind::Clause(_))) = (&entry.context.slots[..], kind) {
                pruned |= self.narrow(slot.var(), |store, slot| {
                    let kept = network.probe(index, store, |_| Ok(()), |store| store.snapshot(slot))?;
                    store.restrict_to(slot, &kept)
                });
            }
        }
        pruned
    }

    /// Removes the values of `target` that have no support in `source`, and returns whether any went.
    pub fn revise(&mut self, target: VarId, source: VarId) -> bool {
        let (network, index) = (self.network().clone(), self.index.clone());
        target != source
            && self.narrow(target, |store, slot| {
                index.revise(&network, store, [network.layout.slot(source), slot])
            })
    }

    /// Narrows one shown domain, lets the engine catch up, and returns whether any value went.
    fn narrow(&mut self, var: VarId, narrow: impl FnOnce(&mut Store, Slot) -> Result<bool, WipeOut>) -> bool {
        if self.wiped_out {
            return false;
        }
        let slot = self.engine.slot(var);
        let Ok(changed) = narrow(&mut self.shown, slot) else {
            (self.wiped_out, self.emptied) = (true, Some(var));
            return true;
        };
        if changed && !self.failed {
            // The engine is ahead only by the last task, so that is what a wipe-out here comes from.
            let kept = self.shown.snapshot(slot);
            self.failed = self.engine.narrow(slot, |store| store.restrict_to(slot, &kept)).is_err();
            self.wake_around(var);
        }
        changed
    }

    /// The next step, by the simplest kind of reasoning that has one; `None` at the fixpoint or after a wipe-out.
    pub fn step(&mut self) -> Result<Option<Step>, StopReason> {
        while !self.wiped_out {
            if self.failed {
                return Ok(Some(self.show_failure()));
            }
            if let Some(var) = self.unshown.pop_front() {
                match self.show(var) {
                    Some(step) => return Ok(Some(step)),
                    None => continue,
                }
            }
            let Some(tier) = self.waiting.iter().position(|tasks| !tasks.is_empty()) else { break };
            // The task leaves the queue only once it has run, so that a limit loses nothing.
            self.last_task = self.waiting[tier][0];
            self.failed = !is_consistent(self.run(self.last_task))?;
            self.waiting[tier].pop_front();
            self.is_waiting.remove(self.last_task);
        }
        Ok(None)
    }

    fn run(&mut self, task: usize) -> Result<(), Halt> {
        let network = self.network().clone();
        let Some(pair) = self.shared_pair(task) else {
            let outcome = self.engine.run_alone(task);
            if outcome != Ok(false) {
                self.unshown.extend(network.registry.entries[task].vars());
            }
            return outcome.map(drop);
        };
        let [first, second] = pair.map(|var| network.layout.slot(var));
        self.meter().spend((first.size() as usize).saturating_mul(second.word_count()))?;
        for arc in [[first, second], [second, first]] {
            self.engine.narrow(arc[1], |store| self.index.revise_by_tables(&network.problem, store, arc))?;
        }
        self.unshown.extend(pair);
        Ok(())
    }

    fn show(&mut self, var: VarId) -> Option<Step> {
        let slot = self.engine.slot(var);
        let (before, after) = (self.shown.snapshot(slot), self.engine.store().snapshot(slot));
        self.shown.restrict_to(slot, &after).ok().filter(|&changed| changed)?;
        self.wake_around(var);
        let is_hidden = self.network().problem.is_hidden(var);
        (!is_hidden).then(|| Step { cause: self.cause(), var: Some(var), before, after, wipes_out: false })
    }

    fn show_failure(&mut self) -> Step {
        let var = match self.network().registry.entries.get(self.last_task).map(|it| &*it.context.slots) {
            Some(&[only]) if !self.network().problem.is_hidden(only.var()) => Some(only.var()),
            _ => None,
        };
        let before = var.map_or(DomainSnapshot::EMPTY, |var| self.domain(var));
        (self.wiped_out, self.emptied) = (true, var);
        Step { cause: self.cause(), var, before, after: DomainSnapshot::EMPTY, wipes_out: true }
    }

    fn cause(&self) -> Cause {
        let (mut constraints, defined) = match self.shared_pair(self.last_task) {
            Some(pair) => (
                self.index.constraints_between(&self.network().problem, pair).collect(),
                pair.into_iter().max(),
            ),
            None => {
                let primitive = self.network().primitive_of(self.last_task);
                let constraints: SmallVec<[ConstraintId; 2]> = smallvec![primitive.id];
                (constraints, primitive.defined_var())
            }
        };
        let definition = defined.filter(|_| constraints.contains(&ConstraintId::DEFINITION));
        constraints.retain(|constraint| *constraint != ConstraintId::DEFINITION);
        constraints.dedup();
        Cause { constraints, definition }
    }

    fn shared_pair(&self, task: usize) -> Option<[VarId; 2]> {
        task.checked_sub(self.network().registry.entries.len()).map(|at| self.index.shared[at])
    }

    fn wake_around(&mut self, var: VarId) {
        let index = self.index.clone();
        let is_fixed = self.shown.fixed(self.engine.slot(var)).is_some();
        for &task in index.propagators_on.get(var.index()).iter().chain(index.shared_on.get(var.index())) {
            let schedule = self.network().registry.entries.get(task as usize).map(|it| it.schedule);
            if is_fixed || schedule.is_none_or(|it| it.optional || it.trigger != Trigger::Fixed) {
                self.wake(task as usize);
            }
        }
    }

    fn wake(&mut self, task: usize) {
        if self.is_waiting.put(task) {
            return;
        }
        let tier = match self.network().registry.entries.get(task) {
            None => Tier::Joint,
            Some(it) if it.schedule.optional => Tier::Optional,
            Some(it) if it.context.slots.len() <= 1 => Tier::Unary,
            Some(_) if self.network().primitive_of(task).id == ConstraintId::DEFINITION => Tier::Definition,
            Some(it) if it.context.slots.len() == 2 => Tier::Binary,
            Some(it) if it.schedule.trigger == Trigger::Fixed => Tier::FromFixed,
            Some(_) => Tier::General,
        };
        self.waiting[tier as usize].push_back(task);
    }
}
