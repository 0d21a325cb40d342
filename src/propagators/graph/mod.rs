//! Constraints on the selected nodes or edges of a graph. An element is *selected*, *excluded* or *open*.
//!
//! | module | job |
//! |---|---|
//! | `selection` | the trailed state of every element |
//! | `low_link` | depth-first search for bridges and articulation points, on an explicit stack |
//! | `separators` | the same around one change, where that is cheaper |
//! | `reasons` | cuts and paths as explanations, which are found only when conflict analysis asks |
//! | `connectivity`, `acyclic` | the domain-consistent filters |
//! | `cycle`, `blocks` | degrees and subtours; the biconnected component that holds the cycle |
//! | `summary` | counting states, by the frontier method |

mod acyclic;
mod blocks;
mod connectivity;
mod cycle;
mod low_link;
mod reasons;
mod selection;
mod separators;
mod summary;

pub use acyclic::Acyclic;
pub use blocks::Blocks;
pub use connectivity::Connectivity;
pub use cycle::Cycle;
