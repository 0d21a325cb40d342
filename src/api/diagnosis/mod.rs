//! The queries that ask why.

mod conflict;
mod deduction;
mod givens;
mod named;
mod queries;
mod stepper;

pub use conflict::Conflict;
pub use deduction::Deduction;
pub use givens::GivenSet;
pub use named::NamedConstraint;
pub use stepper::Stepper;
