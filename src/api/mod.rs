//! The typed face: the only layer that knows users' types.

pub mod answers;
pub mod catalog;
pub mod counting;
pub mod diagnosis;
pub mod error;
pub mod expression;
pub mod model;
pub mod solver;
pub mod values;
mod view;
