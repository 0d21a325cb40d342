//! Two complete models, written on the public API alone. In each, `model.rs` is the part to copy.

pub mod clock;
mod input;
mod paint;
pub mod sudoku;

pub use input::InputError;

/// A call that was given something it cannot use.
fn mistake(place: impl Into<String>, problem: String) -> crate::Error {
    crate::Error::Mistake { place: place.into(), mistake: crate::Mistake::Invalid(problem) }
}
