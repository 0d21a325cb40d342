//! What a primitive constraint means.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::{Automaton, Group, Linear, Numeric, Operator, Rows, Subgraph, Translation};
use crate::propagator::{Filter, UserScope};
use crate::store::Atom;

#[derive(Clone)]
pub enum Kind {
    /// The allowed indices of one variable.
    Unary(Arc<FixedBitSet>),
    /// Two different variables, and an index into [`Problem::relations`](super::Problem::relations).
    Binary(u32),
    /// At least one variable satisfies its atom. The scope is sorted, and may have repeats.
    Clause(Arc<[Atom]>),
    Linear(Arc<Linear>),
    Numeric(Arc<Numeric>),
    AllDifferent(Arc<Group>),
    /// Three or more different variables, or two with many pairs, form one of the rows.
    Table(Arc<Rows>),
    /// For each index of the first variable, that of the second.
    Function(Arc<[u32]>),
    Element(Arc<Element>),
    Occurrences(Arc<Occurrences>),
    /// It only strengthens primitives of the kind `Occurrences`, which enforce the same.
    Cardinality(Arc<Cardinality>),
    Regular(Arc<Automaton>),
    /// The scope is the successors of the nodes from `first_node` up, and no cycle misses a node.
    Circuit {
        first_node: i64,
    },
    /// The scope is as for a circuit, and every node has exactly one predecessor.
    Predecessors {
        first_node: i64,
    },
    Subgraph(Arc<Subgraph>),
    ShardHash(Arc<ShardHashConstraint>),
    Opaque(Arc<Opaque>),
}

/// The scope is the entries, the selector and the result. The result equals the selected entry.
pub struct Element {
    /// For each entry. There is at least one.
    pub translations: Vec<Translation>,
    /// The selector's indices from this one up select the entries in turn. A unary primitive removes the others.
    pub first_key: u64,
}

/// The number of variables that take a given index, compared with a target.
pub struct Occurrences {
    /// For each counted variable, the index that counts.
    pub indices: Vec<u64>,
    pub operator: Operator,
    /// `None` if the target is a variable, which then comes last in the scope.
    pub constant: Option<i64>,
}

/// The number of variables that take each of several values, which *keys* number, is within bounds.
pub struct Cardinality {
    /// For each variable, the index and key of each of those values that it has, in order of index.
    pub members: Vec<Arc<[(u64, u32)]>>,
    /// For each key, the least and the greatest number, which are in order.
    pub bounds: Vec<(u32, u32)>,
}

/// A hash of the scope's values falls into class `index` of `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShardHashConstraint {
    pub index: u64,
    pub count: u64,
    /// Makes the classes independent of those of an enclosing shard on the same variables.
    pub salt: u64,
}

/// A constraint that is known only by running it: a user's propagator or predicate.
pub struct Opaque {
    pub filter: Arc<dyn Filter>,
    pub user_scope: Option<Arc<UserScope>>,
}
