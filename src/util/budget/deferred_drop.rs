//! Memory that takes longer to free than a time limit allows: about 100 ms for each GiB.
//!
//! It is freed in chunks while the query runs. What is left at a stop goes to the budget's drop queue.

use std::ops::{Deref, DerefMut};

use super::Budget;

/// What is freed between two checks of the limits: bytes of a list, or items that own memory themselves.
const BYTES_PER_CHUNK: usize = 32 << 20;
const OWNERS_PER_CHUNK: usize = 64;

pub trait Release: Default {
    /// Frees it in chunks. What is left at a stop goes to [`Budget::defer_drop`].
    fn release(&mut self, budget: &Budget);
}

impl<T: Send + 'static> Release for Vec<T> {
    fn release(&mut self, budget: &Budget) {
        let step = BYTES_PER_CHUNK / size_of::<T>();
        while budget.is_interruptible() && self.capacity() > 0 {
            if budget.check().is_err() {
                return budget.defer_drop(std::mem::take(self));
            } else if std::mem::needs_drop::<T>() && !self.is_empty() {
                self.truncate(self.len().saturating_sub(OWNERS_PER_CHUNK));
            } else {
                self.clear();
                self.shrink_to(self.capacity().saturating_sub(step));
            }
        }
    }
}

impl<T: Release> Release for Option<T> {
    fn release(&mut self, budget: &Budget) {
        self.iter_mut().for_each(|value| value.release(budget));
    }
}

/// A value that is released when it is dropped.
pub struct DeferredDrop<'a, T: Release> {
    value: T,
    budget: &'a Budget,
}

impl<'a, T: Release> DeferredDrop<'a, T> {
    pub fn new(value: T, budget: &'a Budget) -> Self {
        Self { value, budget }
    }

    pub fn into_inner(mut self) -> T {
        std::mem::take(&mut self.value)
    }
}

impl<T: Release> Deref for DeferredDrop<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Release> DerefMut for DeferredDrop<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Release> Drop for DeferredDrop<'_, T> {
    fn drop(&mut self) {
        self.value.release(self.budget);
    }
}

/// Implements [`Release`] by releasing these fields.
macro_rules! impl_release {
    ($type:ty: $($field:ident),+) => {
        impl $crate::util::budget::deferred_drop::Release for $type {
            fn release(&mut self, budget: &$crate::util::budget::Budget) {
                $($crate::util::budget::deferred_drop::Release::release(&mut self.$field, budget);)+
            }
        }
    };
}
pub(crate) use impl_release;
