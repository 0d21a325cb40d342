//! Model counting without enumeration: dynamic programming along an elimination order, raced with search.
//!
//! Each module uses only those above it.
//!
//! | module | job |
//! |---|---|
//! | `options`, `scheduler` | the settings; sharing effort with a search, in case that is faster |
//! | `keys`, `limbs` | interning states; columns of big counts |
//! | `stars` | graph constraints, node by node |
//! | `residual`, `reader`, `tree_size` | the open variables; constraints as automata; the search's expected cost |
//! | `plan` | an order of the variables, and the forest that it makes |
//! | `layers` | the states between two variables |
//! | `graph`, `stream` | the dynamic program, keeping its layers or discarding them |
//! | `divide`, `race`, `total` | counting in pieces; one attempt; a whole count |
//! | `marginals`, `sampler` | the other queries |

mod divide;
mod graph;
mod keys;
mod layers;
mod limbs;
mod marginals;
mod options;
mod plan;
mod race;
mod reader;
mod residual;
mod sampler;
mod scheduler;
mod stars;
mod stream;
mod total;
mod tree_size;

pub use marginals::{MarginalsError, Tallies, compute_marginals};
pub use options::{CountOptions, Method};
pub use race::Unfinished;
pub use sampler::Sampler;
pub use total::count;
