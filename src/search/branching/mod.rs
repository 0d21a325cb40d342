//! Branching heuristics.

mod beliefs;
mod cover;
mod phases;
mod random;
mod value;
mod variable;

pub use beliefs::Beliefs;
pub use cover::CoverSelector;
pub use phases::{PhaseEntry, ValueOrder, VariableOrder, select_entry};
pub use random::{ValueWeights, draw_weighted, seed_for};
pub use value::ValueSelector;
pub use variable::{Selection, VariableSelector};
