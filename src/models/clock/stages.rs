//! Arc consistency by hand, as it is taught.

use super::model::{Notch, Odometer};
use super::{Clock, Reading, Rule};
use crate::{Result, Stepper};

/// What the last digit can be at each reading, after each stage of propagation. Made by [`Clock::stages`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stages {
    /// Each reading taken alone.
    pub unary: Vec<Vec<u32>>,
    /// Each must also follow the one before.
    pub forward: Vec<Vec<u32>>,
    /// Each must also lead to the one after.
    pub backward: Vec<Vec<u32>>,
}

impl Clock {
    /// Steps the engine's propagation along the readings of the last digit, forward and then back.
    ///
    /// ```
    /// use arcwise::models::clock::{Clock, Face, Reading, Rule};
    ///
    /// let readings: Vec<Reading> = ["cf", "cf", "c", "cf"].map(|lit| lit.parse().unwrap()).into();
    /// let stages = Clock::new(Face::DIGIT).stages(&readings, Rule::Strong)?;
    /// assert_eq!(stages.unary[2], [1, 3, 7]);
    /// assert_eq!(stages.backward, [[5], [6], [7], [8]]);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn stages(&self, readings: &[Reading], rule: Rule) -> Result<Stages> {
        let numbered: Vec<_> = readings.iter().copied().enumerate().collect();
        let Odometer { solver, chains } = Odometer::new(self, &self.evidence(readings)?, &numbered, rule)?;
        let chain = &chains[0];
        let digits = |stepper: &Stepper| {
            let domains = stepper.domains();
            let digits = |&notch| domains.values(notch).map(|notch: &Notch| notch.value).collect();
            chain.iter().map(digits).collect()
        };
        let mut stepper = solver.stepper()?;
        stepper.apply_unary();
        let unary = digits(&stepper);
        for pair in chain.windows(2) {
            stepper.revise(pair[1], pair[0])?;
        }
        let forward = digits(&stepper);
        for pair in chain.windows(2).rev() {
            stepper.revise(pair[0], pair[1])?;
        }
        Ok(Stages { unary, forward, backward: digits(&stepper) })
    }
}
