//! Reusable buffers, one of each type, so that a propagator need not allocate in every run.

use std::any::Any;

/// A clone starts empty.
#[derive(Debug, Default)]
pub struct Workspace(Vec<Box<dyn Any + Send>>);

impl Workspace {
    pub fn take<W: Default + Send + 'static>(&mut self) -> Box<W> {
        let index = self.0.iter().rposition(|buffers| buffers.is::<W>());
        index.and_then(|index| self.0.swap_remove(index).downcast().ok()).unwrap_or_default()
    }

    pub fn put_back(&mut self, buffers: Box<dyn Any + Send>) {
        self.0.push(buffers);
    }
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}
