//! The parts of a view that are the same in every run of a propagator.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crate::store::{Atom, Slot};
use crate::util::ids::AnyVar;
use crate::util::sorting::CompactSort;

#[derive(Clone, Default)]
pub struct Context {
    pub slots: Box<[Slot]>,
    /// Its trailed words in the store.
    pub memory: Range<u32>,
    /// The guard, whose variable is then at the last position.
    pub guard: Option<Atom>,
    /// Only for a user's propagator.
    pub user_scope: Option<Arc<UserScope>>,
}

impl Context {
    pub fn new(slots: impl IntoIterator<Item = Slot>) -> Self {
        Self { slots: slots.into_iter().collect(), ..Self::default() }
    }
}

/// The scope of a user's propagator as the user knows it, whatever guards or renumbering it gets later.
pub struct UserScope {
    /// By position, the variable and its typed values.
    entries: Vec<(AnyVar, Arc<dyn Any + Send + Sync>)>,
    /// The positions in order of variable.
    sorted: Vec<u32>,
    /// Whether every variable has a list of its values.
    pub is_listed: bool,
}

impl UserScope {
    pub fn new(entries: Vec<(AnyVar, Arc<dyn Any + Send + Sync>)>, is_listed: bool) -> Self {
        let mut sorted: Vec<u32> = (0..entries.len() as u32).collect();
        sorted.compact_sort_by_key(|&position| entries[position as usize].0);
        Self { entries, sorted, is_listed }
    }

    /// A position of `var`, and its values.
    #[inline]
    pub fn find(&self, var: AnyVar) -> Option<(usize, &dyn Any)> {
        let has_var = |&position: &usize| self.entries.get(position).is_some_and(|entry| entry.0 == var);
        // Scopes are often runs of consecutive variables.
        let guess = var.id.0.wrapping_sub(self.entries.first()?.0.id.0) as usize;
        let position = Some(guess).filter(has_var).or_else(|| {
            let rank = self.sorted.partition_point(|&position| self.entries[position as usize].0 < var);
            self.sorted.get(rank).map(|&position| position as usize).filter(has_var)
        })?;
        Some((position, &*self.entries[position].1))
    }
}
