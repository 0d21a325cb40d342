//! The intermediate representation (IR): a model as data, in value indices and without users' types.
//!
//! A [`Problem`] is variables and a list of [`Primitive`] constraints. Posting writes it, and presolve, lowering,
//! branching, symmetry detection, the LP, counting and diagnosis read it.
//!
//! Invariant: a [`Kind`] refers to variables only by position in the scope, so renumbering never rewrites one.

mod automaton;
mod group;
mod kind;
mod linear;
mod numeric;
pub mod presolve;
mod problem;
mod relation;
mod rows;
mod subgraph;
mod translation;

pub use automaton::{Automaton, Moves, filter_moves};
pub use group::{Group, KeyMap};
pub use kind::{Cardinality, Element, Kind, Occurrences, Opaque, ShardHashConstraint};
pub use linear::{Linear, Operator, Term, Terms, merge_terms, sum_declared_bounds};
pub use numeric::{MAX_OPERAND, Numeric, Operand, Operation, Task};
pub use problem::{Binary, Derived, Domain, Primitive, Problem};
pub use relation::{End, Relation, RelationInterner, Supports};
pub use rows::Rows;
pub use subgraph::{Incidence, Property, Subgraph};
pub use translation::{Listing, Translation};
