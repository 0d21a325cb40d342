//! Diagnosis: unsat cores, backbones, redundant assumptions, and propagation one step at a time.

mod acyclic;
mod bounded;
mod conflict;
mod droppable;
mod incremental;
mod leave_out;
mod neighbours;
mod possible;
mod probe;
mod repair;
mod revision;
mod tracer;

pub use conflict::CoreCandidates;
pub use droppable::find_droppable;
pub use leave_out::{Dropping, leave_each_out};
pub use possible::keep_possible;
pub use tracer::{Cause, Step, Tracer};
