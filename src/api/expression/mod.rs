//! What users build before they post it: sums, arithmetic and conditions.
//!
//! An expression is a directed acyclic graph of shared [`Node`]s. Invariant: nothing recurses over it, so it may be
//! of any depth.

mod arithmetic;
mod choice;
mod comparison;
mod condition;
mod node;
mod sum;

pub use arithmetic::{abs, max, min};
pub use choice::Choice;
pub use comparison::Comparison;
pub(crate) use condition::Form;
pub use condition::{Condition, IntoCondition};
pub(crate) use node::{Function, Node, list_in_post_order};
pub use sum::{IntoSum, Sum, Summand};
