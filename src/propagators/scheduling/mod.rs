//! Filters for tasks that share a resource.
//!
//! Each reasons on a relaxation in which a task has its least duration and demand, and is exact once all is
//! fixed. A rule is written for earliest starts only, and serves latest ends through a mirror image of time.

mod disjunctive;
mod energy;
mod rectangles;
mod span;
mod theta_tree;
mod timetable;

pub use disjunctive::Disjunctive;
pub use energy::EnergyOverload;
pub use rectangles::Rectangles;
pub use timetable::Timetable;
