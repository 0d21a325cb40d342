//! The built-in constraints. Post one with [`Model::add`](crate::Model::add).

mod all_different;
mod bin_packing;
mod cardinality;
mod circuit;
mod clause;
mod element;
mod exactly_one;
mod graph;
mod inverse;
mod lexicographic;
mod linear;
mod list;
mod occurrences;
mod predicate;
mod regular;
mod scheduling;
mod scope;
mod table;

pub use all_different::{AllDifferent, all_different};
pub use bin_packing::{BinPacking, bin_packing};
pub use cardinality::{AllDifferentExcept, Cardinality, all_different_except, cardinality};
pub use circuit::{Circuit, Subcircuit, circuit, subcircuit};
pub use clause::{Clause, clause};
pub use element::{Element, Entry, element};
pub use exactly_one::{AtMostOne, at_most_one, exactly_one};
pub use graph::{
    GraphConstraint, IntoEdge, acyclic, connected, single_cycle, single_path, spanning_connected,
};
pub use inverse::{Inverse, inverse};
pub use lexicographic::{Lexicographic, lex_less, lex_less_or_equal};
pub use linear::{linear, sum};
pub use occurrences::{Occurrences, Quota, Target, occurrences};
pub use predicate::{Predicate, predicate};
pub use regular::{Regular, RegularFn, regular, regular_fn};
pub use scheduling::{Cumulative, Interval, NoOverlap, NoOverlap2d, cumulative, no_overlap, no_overlap_2d};
pub use scope::{AsRow, Row, Scope};
pub use table::{Table, table};

pub use crate::api::expression::{Comparison, abs, max, min};
