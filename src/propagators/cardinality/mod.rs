//! Filters for global cardinality. They only strengthen the counters that enforce it, one for each value.

mod deficit;
mod flow;

pub use deficit::CardinalityDeficit;
pub use flow::CardinalityFlow;
