//! Rewrites of a problem that keep its solutions, and constraints that it implies.

mod aliases;
mod cliques;
mod counts;
mod extract;
mod objective;
mod redundant;
mod simplify;
mod substitute;
mod tabulate;

pub use aliases::Aliases;
pub use cliques::{find_cliques, list_conflicts};
pub use counts::list_implied_counts;
pub use simplify::simplify;
pub use substitute::{Substitution, substitute};
pub use tabulate::{Tabulator, tabulate};
