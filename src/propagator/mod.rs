//! Writing an n-ary constraint of your own.
//!
//! Implement [`Propagator`], post it with [`Model::add`](crate::Model::add), and prune through the [`View`].

mod context;
mod explanation;
mod filter;
mod notifier;
mod schedule;
mod view;

pub use crate::store::{Atom, Indices, WipeOut};
pub(crate) use context::{Context, UserScope};
pub use explanation::Explanation;
pub(crate) use filter::{Custom, Filter};
pub(crate) use notifier::{Listeners, Notifier};
pub(crate) use schedule::Trigger;
pub use schedule::{Schedule, Wake};
pub use view::View;

use std::any::Any;
use std::ops::Range;
use std::slice::ChunksExactMut;

use crate::util::ids::AnyVar;

/// An algorithm that removes the values which a constraint rules out.
///
/// It must keep two promises, and may prune as little or as much as it likes between them:
///
/// 1. It never removes a value that is part of an assignment, within the present domains, that satisfies
///    the constraint.
/// 2. When every variable in its scope is fixed and the constraint does not hold, it returns [`WipeOut`].
///
/// One propagator serves all searches at once, so it keeps nothing in `self` that changes: the view has
/// undoable [memory](View::remember) and [scratch space](View::with_scratch).
///
/// ```
/// use arcwise::propagator::{Propagator, View, WipeOut};
/// use arcwise::{AnyVar, Model, Var};
///
/// /// An odd number of the switches are on.
/// struct Odd(Vec<Var<bool>>);
///
/// impl Propagator for Odd {
///     fn scope(&self) -> Vec<AnyVar> {
///         self.0.iter().map(|switch| switch.any()).collect()
///     }
///
///     fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
///         let odd = self.0.iter().filter(|&&switch| view.value(switch) == Some(&true)).count() % 2 == 1;
///         let mut open = self.0.iter().filter(|&&switch| view.value(switch).is_none());
///         match (open.next(), open.next()) {
///             (None, _) if !odd => Err(WipeOut),
///             (Some(&last), None) => view.assign(last, &!odd),
///             _ => Ok(()),
///         }
///     }
/// }
///
/// let mut model = Model::new();
/// let switches = model.vars(5, [false, true]);
/// model.add(Odd(switches));
/// assert_eq!(model.solver()?.count()?, 16u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub trait Propagator: Any + Send + Sync {
    /// The variables that it reads and prunes. The view's `position` arguments count along this list.
    fn scope(&self) -> Vec<AnyVar>;

    /// Removes values that cannot be part of a solution. It runs once at the start, and again whenever
    /// its [`schedule`](Self::schedule) says.
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut>;

    /// When it needs to run. The default, after any change at all, is always correct.
    fn schedule(&self) -> Schedule {
        Schedule::default()
    }

    /// States why it pruned or failed, for clause learning. The default, every domain in its scope, is always
    /// correct. Fewer premises make stronger clauses; see [`Explanation`].
    fn explain(&self, explanation: &mut Explanation) {
        explanation.require_scope();
    }

    /// How many words of undoable [memory](View::remember) it needs. They start as zero.
    fn memory_words(&self) -> usize {
        0
    }

    /// How many words of [scratch space](View::with_scratch) it needs. They start as zero.
    fn scratch_words(&self) -> usize {
        0
    }

    /// A way for counting to merge partial assignments; without one, counts are as exact but can be slower.
    ///
    /// `order` lists every position of the scope once, in the order in which the counter will give values.
    /// Those values come from the domains in `view`.
    fn summary(&self, order: &[usize], view: &View) -> Option<Box<dyn Summary + '_>> {
        let _ = (order, view);
        None
    }
}

/// All that a constraint needs to know about the values given so far: a partial sum, say.
///
/// The counter gives the scope its values one position at a time. Partial assignments that reach equal
/// states are counted together, so the fewer states the better.
pub trait Summary {
    /// The state before any value is given. Every later state has the same length.
    fn start(&self) -> Vec<u64>;

    /// Takes in the value with this `index` at position `order[step]`, and says whether the constraint can
    /// still hold. It may say `true` in doubt, except at the last step, where the answer must be exact.
    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool;

    /// [`absorb`](Self::absorb) on the words `state` of many keys, for one dynamic call. Key `i` takes in
    /// `indices[ranks[i]]`, and that rank becomes `u32::MAX` if it is refused.
    #[doc(hidden)]
    fn absorb_each(
        &self,
        keys: ChunksExactMut<u64>,
        state: Range<usize>,
        step: usize,
        indices: &[u64],
        ranks: &mut [u32],
    ) {
        for (key, rank) in keys.zip(ranks) {
            let Some(&index) = indices.get(*rank as usize) else { continue };
            *rank |= if self.absorb(&mut key[state.clone()], step, index as usize) { 0 } else { REFUSED };
        }
    }
}

/// In place of a value's rank.
pub(crate) const REFUSED: u32 = u32::MAX;
