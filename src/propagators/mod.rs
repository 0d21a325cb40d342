//! The built-in filtering algorithms, one to a file. They work on positions and value indices.

pub mod all_different;
pub mod amount;
pub mod arithmetic;
pub mod binary;
pub mod cardinality;
pub mod circuit;
pub mod clause;
pub mod element;
pub mod function;
pub mod graph;
pub mod half_reified;
pub mod half_reified_binary;
pub mod inverse;
pub mod lexicographic;
pub mod linear;
mod marks;
pub mod mask;
pub mod occurrences;
mod operand;
mod permutation;
pub mod predicate;
pub mod regular;
pub mod scheduling;
pub mod shard_hash;
mod sorting;
pub mod table;
