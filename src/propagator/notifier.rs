//! Records which bitsets were narrowed, until the engine wakes their propagators. Changes to ranges need no
//! record, because the engine reads them from the trail.

use std::sync::Arc;

use crate::store::{Slot, WipeOut};
use crate::util::ids::VarId;

/// The propagators that wake on any change to a bitset.
#[derive(Clone, Debug, Default)]
pub enum Listeners {
    #[default]
    None,
    /// They are all among the first 128: by variable, the bits to set in [`Notifier::woken`], without a branch.
    Few(Arc<[[u64; 2]]>),
    Many,
}

#[derive(Clone, Debug, Default)]
pub struct Notifier {
    listeners: Listeners,
    /// Under [`Listeners::Few`], the propagators to wake.
    pub woken: [u64; 2],
    /// Under [`Listeners::Many`], the variables that were narrowed.
    pub narrowed: Vec<VarId>,
    /// Whether any domain was narrowed since the kernel last reached its fixpoint.
    pub has_changes: bool,
}

impl Notifier {
    pub fn new(listeners: Listeners) -> Self {
        Self { listeners, ..Self::default() }
    }

    /// Records the outcome of narrowing a domain.
    #[inline(always)]
    pub fn record(&mut self, slot: Slot, outcome: Result<bool, WipeOut>) -> Result<(), WipeOut> {
        let is_changed = outcome?;
        self.has_changes |= is_changed;
        if !slot.is_range() {
            self.notify(slot.var(), is_changed);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn notify(&mut self, var: VarId, is_changed: bool) {
        match &self.listeners {
            Listeners::Few(bits) => {
                let ([low, high], mask) = (bits[var.index()], u64::from(is_changed).wrapping_neg());
                self.woken[0] |= low & mask;
                // Few models need the second word, and skipping it keeps the two from being read as one vector,
                // which stalls after a write to either.
                if high != 0 {
                    self.woken[1] |= high & mask;
                }
            }
            Listeners::Many if is_changed => self.narrowed.push(var),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.woken, self.has_changes) = ([0; 2], false);
        self.narrowed.clear();
    }
}
