//! The faulty clock: from a few readings of a seven-segment display with broken segments, one press of its
//! button apart, work out what it was really showing.
//!
//! ```
//! use arcwise::models::clock::{Clock, Face, Reading};
//!
//! let readings: Vec<Reading> = ["cf", "cf", "c", "cf"].map(|lit| lit.parse().unwrap()).into();
//! let diagnosis = Clock::new(Face::DIGIT).diagnose(&readings)?.expect("a digit fits");
//! assert_eq!(diagnosis.starts()[0].to_string(), "5");
//! assert_eq!(diagnosis.health()[0].to_string(), "ddwddwd");
//! assert_eq!(diagnosis.next_reading().to_string(), "0010010");
//! # Ok::<(), arcwise::Error>(())
//! ```

mod certainty;
mod diagnosis;
mod draw;
mod evidence;
mod face;
mod file;
mod health;
mod mismatch;
mod model;
mod picture;
mod reading;
mod replay;
mod shapes;
mod stages;

use std::fmt;
use std::sync::Arc;

pub use diagnosis::Diagnosis;
pub use draw::Drawing;
pub use evidence::Rule;
pub use face::{Face, FaceValue};
pub use file::read_readings;
pub use health::{DigitHealth, Faults, Health};
pub use mismatch::Mismatch;
pub use reading::{Order, Reading, Seen};
pub use shapes::Shapes;
pub use stages::Stages;

use crate::Solver;

/// What is known of a display before it is read.
#[derive(Clone)]
pub struct Clock {
    face: Face,
    step: i64,
    faults: Faults,
    shapes: Shapes,
    settings: Arc<dyn Fn(&Solver) -> Solver + Send + Sync>,
}

impl Clock {
    /// A display that counts up by one, may have dead segments, and has [any](Shapes::any) of the usual shapes.
    pub fn new(face: Face) -> Self {
        Self { face, step: 1, faults: Faults::Dead, shapes: Shapes::any(), settings: Arc::new(Solver::clone) }
    }

    /// Sets what one press adds, in the unit of the last digit. A negative step counts down.
    #[must_use]
    pub fn step(self, step: i64) -> Self {
        Self { step, ..self }
    }

    /// Sets the ways in which a segment may be broken.
    #[must_use]
    pub fn faults(self, faults: Faults) -> Self {
        Self { faults, ..self }
    }

    /// Sets how the display may draw its digits.
    #[must_use]
    pub fn shapes(self, shapes: Shapes) -> Self {
        Self { shapes, ..self }
    }

    /// Applies settings, such as threads, limits or a cancel handle, to each solver that it compiles.
    #[must_use]
    pub fn with_settings(self, settings: impl Fn(&Solver) -> Solver + Send + Sync + 'static) -> Self {
        Self { settings: Arc::new(settings), ..self }
    }

    /// The face that it was made with.
    pub fn face(&self) -> Face {
        self.face
    }

    /// The step as an amount to add, since counting down is adding nearly a whole turn.
    fn stride(&self) -> u32 {
        self.step.rem_euclid(self.face.size().into()) as u32
    }

    /// The index of the value that is `presses` on from this one.
    fn advance(&self, index: u32, presses: usize) -> u32 {
        let size = u64::from(self.face.size());
        ((u64::from(index) + presses as u64 % size * u64::from(self.stride())) % size) as u32
    }

    /// The indices that lead up to this one, nearest first, once round the cycle: the last is itself.
    fn rewind(&self, mut index: u32) -> impl Iterator<Item = u32> {
        let (size, stride) = (self.face.size(), self.stride());
        (0..self.period()).map(move |_| {
            index = if index < stride { index + size - stride } else { index - stride };
            index
        })
    }

    /// After how many presses the value comes round again.
    fn period(&self) -> usize {
        let (mut divisor, mut rest) = (self.face.size(), self.stride());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        (self.face.size() / divisor) as usize
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { face, step, faults, shapes, .. } = self;
        write!(f, "Clock {{ face: {face}, step: {step}, faults: {faults:?}, shapes: {shapes:?} }}")
    }
}
