//! What every layer shares: typed indices, the budget of a query, and a few small containers.

pub mod bits;
pub mod budget;
pub mod congruence;
pub mod csr;
pub mod disjoint_sets;
pub mod ids;
pub mod integers;
pub mod lane;
pub mod scc;
pub mod simd;
pub mod sorting;
pub mod tally;
pub mod threads;
pub mod tournament;
pub mod value_cache;
pub mod worklist;
pub mod workspace;

/// Numbers distinct values in order of first appearance.
pub type IndexSet<T> = indexmap::IndexSet<T, hashbrown::DefaultHashBuilder>;
/// Iterates in order of insertion, so that no result depends on a hash.
pub type IndexMap<K, V> = indexmap::IndexMap<K, V, hashbrown::DefaultHashBuilder>;
