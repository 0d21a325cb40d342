//! Running one propagator on some domains, and leaving no trace.

use crate::compile::Network;
use crate::propagator::{Notifier, View};
use crate::store::{Store, WipeOut};
use crate::util::budget::Meter;

impl Network {
    /// Runs a propagator as though for the first time, between `prepare` and `read`, and undoes it all.
    /// No propagator may have left memory in `store`.
    pub(super) fn probe<R>(
        &self,
        index: usize,
        store: &mut Store,
        prepare: impl FnOnce(&mut Store) -> Result<(), WipeOut>,
        read: impl FnOnce(&Store) -> R,
    ) -> Result<R, WipeOut> {
        let (entry, notifier, meter) =
            (&self.registry.entries[index], &mut Notifier::default(), &mut Meter::default());
        let mut scratch = vec![0; entry.scratch.len()];
        store.probe(&entry.context.slots, |store| {
            prepare(store)?;
            let mut view = View::new(store, notifier, meter, &entry.context);
            view.scratch = &mut scratch;
            entry.filter.propagate(&mut view)?;
            Ok(read(store))
        })
    }
}
