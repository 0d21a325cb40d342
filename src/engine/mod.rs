//! Constraint propagation: AC-3 in the kernel, run to a common fixpoint with the propagators.
//!
//! Invariant: levels are opened only at a fixpoint, so closing one returns to a fixpoint.

mod convergence;
mod kernel;
mod queue;
mod scratch;
mod state;
mod stepping;

use std::ops::Range;
use std::sync::Arc;

pub use kernel::Ranking;

use self::kernel::{Kernel, Move};
use self::state::State;
use crate::compile::{Form, Network, Nibbles};
use crate::ir::Kind;
use crate::limits::MAX_DOMAIN_SIZE;
use crate::propagator::{Context, View};
use crate::store::{Atom, Literal, Slot, Store, Undo, WipeOut};
use crate::util::bits::Ones;
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::{ConstraintId, VarId};
use crate::util::worklist::Worklist;

/// A value index for each variable.
pub type Assignment = Vec<u64>;

/// Why propagation did not reach a fixpoint. After a wipe-out, only `pop` may be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    WipeOut,
    Stopped(StopReason),
}

impl From<WipeOut> for Halt {
    fn from(_: WipeOut) -> Self {
        Self::WipeOut
    }
}

impl From<StopReason> for Halt {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

/// Whether propagation reached a fixpoint rather than a wipe-out, unless a limit stopped it.
pub fn is_consistent(outcome: Result<(), Halt>) -> Result<bool, StopReason> {
    match outcome {
        Ok(()) => Ok(true),
        Err(Halt::WipeOut) => Ok(false),
        Err(Halt::Stopped(reason)) => Err(reason),
    }
}

/// Where the last wipe-out happened.
#[derive(Clone, Copy, Debug)]
pub enum ConflictSource {
    Var(VarId),
    /// A propagator's index, and the first and the count of its positions that are to blame.
    Propagator(u32, u32, u32),
}

/// One thread's domains over a shared network.
#[derive(Clone)]
pub struct Engine {
    pub network: Arc<Network>,
    state: State,
    kernel: Arc<dyn Kernel>,
    /// The steps of [`start`](Self::start) that are done: queueing the propagators, then each primitive.
    start_steps: usize,
}

impl Engine {
    /// The declared domains. Call [`start`](Self::start) before anything else.
    pub fn new(network: Arc<Network>) -> Self {
        Self { kernel: kernel::choose(&network), state: State::new(&network), network, start_steps: 0 }
    }

    /// Reaches the root fixpoint; in the unmerged form, of the definitions alone. After a stop it resumes.
    pub fn start(&mut self) -> Result<(), Halt> {
        let network = self.network.clone();
        let is_merged = network.form != Form::Unmerged;
        if self.start_steps == 0 {
            if network.layout.slots.iter().any(|slot| slot.size() == 0) {
                return Err(Halt::WipeOut);
            }
            for index in 0..network.registry.entries.len() {
                if is_merged || network.primitive_of(index).id == ConstraintId::DEFINITION {
                    self.enable(index);
                } else {
                    self.state.set_retired(index, true);
                }
            }
            self.start_steps = 1;
        }
        while is_merged && self.start_steps <= network.problem.primitive_count() {
            let primitive = network.problem.primitive(self.start_steps - 1);
            if let Some(Kind::Unary(allowed)) = primitive.unguarded() {
                let slot = self.slot(primitive.scope[0]);
                self.state.meter.spend(slot.size() as usize)?;
                self.narrow(slot, |store| store.retain(slot, |index| allowed[index]))?;
            }
            self.start_steps += 1;
        }
        self.advance(Move::Start)
    }

    /// Makes the present scratch space that which [`reset`](Self::reset) returns to.
    pub fn mark_root(&mut self) {
        self.state.scratch.mark_root();
    }

    /// Returns to the root as it was first reached. After a stop it resumes.
    pub fn reset(&mut self) -> Result<(), StopReason> {
        while self.store().depth() > 0 {
            self.pop();
            self.state.meter.spend(32)?;
        }
        self.state.scratch.restore();
        self.state.uses_nibbles = false;
        Ok(())
    }

    /// Builds and uses the tables that only a long search repays.
    pub fn warm_up(&mut self) {
        self.network.nibbles.get_or_init(|| Nibbles::new(&self.network));
        self.state.uses_nibbles = true;
    }

    #[inline(always)]
    pub fn slot(&self, var: VarId) -> Slot {
        self.network.layout.slot(var)
    }

    #[inline(always)]
    pub fn store(&self) -> &Store {
        &self.state.store
    }

    #[inline(always)]
    pub fn meter(&mut self) -> &mut Meter {
        &mut self.state.meter
    }

    #[inline(always)]
    pub fn effort(&self) -> i64 {
        self.state.meter.effort()
    }

    pub fn conflict_source(&self) -> ConflictSource {
        self.state.conflict_source
    }

    /// Under a trail: the blocks, and after them the ranges, that changed since they were last popped from here.
    #[inline(always)]
    pub fn touched(&mut self) -> &mut Worklist {
        &mut self.state.touched
    }

    /// Whether anything was narrowed since the last fixpoint.
    #[inline(always)]
    pub fn has_changes(&self) -> bool {
        self.state.notifier.has_changes
    }

    pub fn is_fixed(&self, var: VarId) -> bool {
        self.store().fixed(self.slot(var)).is_some()
    }

    /// The variables that have too many values left to list.
    pub fn list_oversized(&self) -> impl Iterator<Item = VarId> {
        let limit = MAX_DOMAIN_SIZE as u64;
        let candidates = self.network.layout.ranges.iter().filter(move |it| it.1 > limit).map(|it| it.0);
        candidates.filter(move |&var| self.store().size_up_to(self.slot(var), limit) > limit)
    }

    /// Whether every assignment of the present domains is a solution, as far as retired propagators show.
    pub fn is_entailed(&self) -> bool {
        let entries = &self.network.registry.entries;
        let is_settled = |index: usize| {
            self.state.is_retired(index) || entries[index].vars().all(|var| self.is_fixed(var))
        };
        (0..entries.len()).all(is_settled)
            && self.network.problem.vars().filter(|&var| !self.is_fixed(var)).count() <= 1
    }

    /// Opens a level. The engine must be at a fixpoint.
    pub fn push(&mut self) {
        self.state.store.push();
        self.state.recent_events = 0;
    }

    /// Returns to the fixpoint at the matching `push`.
    pub fn pop(&mut self) {
        let State { store, queue, notifier, touched, pending_lanes, changed_wide, .. } = &mut self.state;
        queue.clear();
        notifier.clear();
        changed_wide.clear();
        store.pop(|index| {
            touched.push(index);
            pending_lanes.get_mut(index).into_iter().for_each(|lanes| *lanes = 0);
        });
        self.state.handled_events = self.state.handled_events.min(self.store().ranges().trail().len());
    }

    pub fn pop_to(&mut self, depth: usize) {
        while self.store().depth() > depth {
            self.pop();
        }
    }

    /// Makes a propagator of an unmerged network take part, until this level is popped.
    pub fn enable(&mut self, index: usize) {
        self.state.set_retired(index, false);
        if !self.network.registry.entries[index].schedule.optional {
            self.state.queue.wake_fully(&self.network.registry, index);
        }
    }

    /// Narrows one domain through the store, without propagating.
    #[inline(always)]
    pub fn narrow(
        &mut self,
        slot: Slot,
        narrow: impl FnOnce(&mut Store) -> Result<bool, WipeOut>,
    ) -> Result<(), WipeOut> {
        self.state.notifier.record(slot, narrow(&mut self.state.store))
    }

    /// Makes an atom hold, without propagating.
    #[inline(always)]
    pub fn apply(&mut self, slot: Slot, atom: Atom) -> Result<(), WipeOut> {
        self.state.notifier.record(slot, self.state.store.apply(slot, atom))
    }

    /// Makes the literals hold and propagates. Returns whether the result is consistent.
    pub fn assume(&mut self, literals: impl IntoIterator<Item = Literal>) -> Result<bool, StopReason> {
        let applied = literals.into_iter().try_for_each(|Literal { var, atom }| -> Result<(), Halt> {
            self.state.meter.spend(8)?;
            Ok(self.apply(self.slot(var), atom)?)
        });
        is_consistent(applied.and_then(|()| self.propagate()))
    }

    /// Propagates whatever has been narrowed to a fixpoint.
    pub fn propagate(&mut self) -> Result<(), Halt> {
        self.advance(Move::Stay)
    }

    /// Opens a level, makes an atom hold, and propagates.
    #[inline(always)]
    pub fn decide(&mut self, slot: Slot, atom: Atom) -> Result<(), Halt> {
        if self.network.undo == Undo::Copy && slot.is_one_word() {
            let dropped = (!atom.mask(0) & slot.mask()) << slot.shift();
            return self.advance(Move::Push { word: slot.first_word() as u32, dropped });
        }
        self.push();
        self.apply(slot, atom)?;
        self.propagate()
    }

    /// Closes a level, makes an atom false, removes the indices in `also` from a one-word domain, and propagates.
    #[inline(always)]
    pub fn refute(&mut self, slot: Slot, atom: Atom, also: u64) -> Result<(), Halt> {
        self.state.conflict_source = ConflictSource::Var(slot.var());
        if !slot.is_one_word() {
            self.pop();
            self.apply(slot, !atom)?;
            return self.propagate();
        }
        let dropped = (atom.mask(0) | also) & slot.mask();
        if self.network.undo == Undo::Copy {
            self.state.queue.clear();
            self.state.notifier.clear();
            return self
                .advance(Move::Pop { word: slot.first_word() as u32, dropped: dropped << slot.shift() });
        }
        self.pop();
        self.narrow(slot, |store| store.narrow_bits(slot, !dropped))?;
        self.propagate()
    }

    #[inline(always)]
    fn advance(&mut self, first: Move) -> Result<(), Halt> {
        self.kernel.propagate_to_fixpoint(&self.network, &mut self.state, first)?;
        if self.network.registry.has_watchers || !self.network.layout.ranges.is_empty() {
            self.run_queue()
        } else {
            Ok(())
        }
    }

    /// The fixpoint loop: a word of propagators, then the kernel, until nothing is waiting.
    fn run_queue(&mut self) -> Result<(), Halt> {
        let Self { network, state, kernel, .. } = self;
        state.begin_fixpoint();
        loop {
            state.wake_all(network);
            if state.events_to_check < 0 {
                state.accelerate(network)?;
            } else if let Some(word) = state.queue.words.pop() {
                state.queue.remove(word, state.store.read_word(word));
                let (mut retiring, deferred) =
                    (0, state.queue.waiting[word] & state.queue.low_priority[word]);
                if deferred != 0 {
                    state.queue.deferred.push(word);
                }
                for bit in Ones(state.queue.waiting[word] ^ deferred) {
                    // After a halt the rest of this word is still waiting, so the word must be in the queue.
                    retiring |=
                        state.run(network, 64 * word + bit).inspect_err(|_| state.queue.words.push(word))?;
                }
                state.retire_word(word, retiring);
            } else if let Some(index) = state.next_deferred() {
                state.run_and_retire(network, index)?;
            } else {
                return Ok(());
            }
            if network.undo == Undo::Trail
                && state.store.first_uncommitted().is_none()
                && state.changed_wide.first().is_none()
            {
                // Only ranges have changed, and the kernel has no part in those.
                state.notifier.has_changes = false;
            } else if state.notifier.has_changes {
                kernel.propagate_to_fixpoint(network, state, Move::Stay)?;
            }
        }
    }

    /// Runs one propagator once, enabled or not, and nothing after it. Returns whether it pruned.
    pub fn run_alone(&mut self, index: usize) -> Result<bool, Halt> {
        self.state.queue.wake_fully(&self.network.registry, index);
        let had_changes = std::mem::take(&mut self.state.notifier.has_changes);
        let outcome = self.state.run_and_retire(&self.network, index).map(|()| self.has_changes());
        self.state.notifier.has_changes |= had_changes;
        outcome
    }

    /// Runs every optional propagator, and all that follows from them, to a fixpoint.
    pub fn propagate_optional(&mut self) -> Result<(), Halt> {
        self.propagate_first_optional(self.network.registry.optional.len())
    }

    /// [`propagate_optional`](Self::propagate_optional) with only the first `count` of them.
    pub fn propagate_first_optional(&mut self, count: usize) -> Result<(), Halt> {
        let (mut next, mut idle_count) = (0, 0);
        while idle_count < count {
            let index = self.network.registry.optional[next];
            (next, idle_count) = ((next + 1) % count, idle_count + 1);
            if !self.state.is_retired(index) {
                self.state.run_and_retire(&self.network, index)?;
            }
            if self.has_changes() {
                idle_count = 0;
                self.propagate()?;
            }
        }
        Ok(())
    }

    /// A view of the present domains over any scope.
    pub fn view<'a>(&'a mut self, context: &'a Context) -> View<'a> {
        let State { store, notifier, meter, .. } = &mut self.state;
        View::new(store, notifier, meter, context)
    }

    /// The minimum key of the open bitsets that start in `blocks`. See [`Ranking`].
    #[inline(always)]
    pub fn min_key(&self, blocks: Range<usize>, ranking: &Ranking) -> u32 {
        self.kernel.min_key(&self.network, &self.state.store, blocks, ranking)
    }

    /// The lowest index left in each domain: at a solution, the solution.
    pub fn assignment(&self) -> Assignment {
        self.network.layout.slots.iter().map(|&slot| self.store().min(slot)).collect()
    }
}
