//! One cycle through all the nodes. Position `i` is the successor of node `i`.

mod connected;
mod paths;
mod predecessors;
mod subcircuit;

pub use connected::Connected;
pub use paths::Paths;
pub use predecessors::Predecessors;
pub use subcircuit::Subcircuit;

use crate::util::integers::Integers;

pub struct Graph {
    /// The declared values of each successor.
    pub targets: Vec<Integers>,
}

impl Graph {
    fn nodes(&self) -> usize {
        self.targets.len()
    }

    /// The node that a successor's index stands for, if it is a node.
    #[inline(always)]
    fn target(&self, node: usize, index: usize) -> Option<usize> {
        usize::try_from(self.targets[node].value(index as u64)).ok().filter(|&target| target < self.nodes())
    }
}
