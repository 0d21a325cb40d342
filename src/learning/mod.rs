//! Lazy clause generation (Ohrimenko, Stuckey and Codish) over atomic constraints.
//!
//! The store keeps a [history](crate::store::history) of every change. After a conflict, the changes are
//! explained back to a first unique implication point, which gives a clause that prevents the same conflict.
//!
//! | module | job |
//! |---|---|
//! | `atoms` | numbers the atoms that clauses mention, and keeps their truth values |
//! | `clauses` | the clause database, and unit propagation by watched literals |
//! | `linear` | bounds propagation for all the linear inequalities |
//! | `encode` | rewrites a problem as clauses, inequalities and the remaining propagators |
//! | `learner` | the fixpoint of all three; decisions and backjumping |
//! | `explain`, `analysis` | the premises of a change; the clause of a conflict |
//! | `activity` | VSIDS |
//!
//! Invariant: every variable is a range whose number is its id, and every learnt clause follows from the problem
//! and from what holds at the learner's root level.

mod activity;
mod analysis;
mod atoms;
mod clauses;
mod encode;
mod explain;
mod learner;
mod linear;

pub use atoms::Lit;
pub use encode::{Encoding, EncodingOptions};
pub use learner::{Learner, PropagationError};

use crate::store::history::Cause;

/// Sources of a [`Cause`]. A lower one is the index of a propagator.
const LONG_CLAUSE: u32 = Cause::LAST_FREE;
const BINARY_CLAUSE: u32 = Cause::LAST_FREE - 1;
const ROW: u32 = Cause::LAST_FREE - 2;
