//! What queries return.

mod domains;
mod solution;
mod solutions;

pub use domains::Domains;
pub use solution::{Incumbent, IntoIncumbent, Optimum, Solution, Uniqueness};
pub use solutions::Solutions;
