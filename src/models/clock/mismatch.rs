//! When nothing fits: which readings disagree, and what would explain them.

use super::{Clock, Diagnosis, Faults, Reading};
use crate::Result;
use crate::util::sorting::CompactSort;

/// Steps are tried up to this size either way, which is all of them on a clock without seconds.
const LARGEST_STEP_TRIED: i64 = 720;
const MOST_STEPS_LISTED: usize = 5;

/// Why no start fits some readings. Made by [`Clock::mismatch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mismatch {
    /// Readings, counted from 0, that cannot all be right. Without any one of them, the others can.
    pub readings: Vec<usize>,
    /// What follows if segments may be stuck on, where that explains all the readings.
    pub if_stuck: Option<Diagnosis>,
    /// Up to five other steps that explain all the readings, smallest first. Those tried are every step up
    /// to 720 either way, and every one that moves a single digit or the hour.
    pub other_steps: Vec<i64>,
}

impl Clock {
    /// Explains why nothing fits the readings, or returns `None` if something does.
    ///
    /// ```
    /// use arcwise::models::clock::{Clock, Face, Reading};
    ///
    /// // 2, 4 and 6, and then an 8 that shows every segment to work.
    /// let readings: Vec<Reading> = ["0x5b", "0x66", "0x7d", "0x7f"].map(|hex| hex.parse().unwrap()).into();
    /// let mismatch = Clock::new(Face::DIGIT).mismatch(&readings)?.expect("it does not count by one");
    /// assert_eq!(mismatch.other_steps, [2]);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn mismatch(&self, readings: &[Reading]) -> Result<Option<Mismatch>> {
        if self.fits(readings)? {
            return Ok(None);
        }
        Ok(Some(Mismatch {
            readings: self.disagreeing(readings)?,
            if_stuck: self.clone().faults(Faults::Stuck).diagnose(readings)?,
            other_steps: self.other_steps(readings)?,
        }))
    }

    /// Finds the culprits from the last back: each ends the shortest run that fails with those already found.
    ///
    /// The engine's `conflict` cannot do this, because one reading's constraint leans on what the others say
    /// about which segments work.
    fn disagreeing(&self, readings: &[Reading]) -> Result<Vec<usize>> {
        let mut culprits: Vec<usize> = Vec::new();
        loop {
            let fits_with_first = |count: usize| {
                let mut kept = readings[..count].to_vec();
                kept.resize(culprits.last().map_or(count, |last| last + 1), Reading::unseen(self.face));
                culprits.iter().for_each(|&culprit| kept[culprit] = readings[culprit]);
                self.fits(&kept)
            };
            if !fits_with_first(0)? {
                return Ok(culprits);
            }
            let (mut fitting, mut failing) = (0, culprits.first().copied().unwrap_or(readings.len()));
            while fitting + 1 < failing {
                // Short runs are cheap and often enough, so the count at most doubles.
                let count = fitting.midpoint(failing).min(2 * fitting + 1);
                *(if fits_with_first(count)? { &mut fitting } else { &mut failing }) = count;
            }
            culprits.insert(0, fitting);
        }
    }

    fn other_steps(&self, readings: &[Reading]) -> Result<Vec<i64>> {
        let size = i64::from(self.face.size());
        let wheels = self.face.wheels();
        let round =
            wheels.iter().flat_map(|wheel| (1..wheel.radix).map(|count| i64::from(count * wheel.unit)));
        let mut steps: Vec<i64> =
            (0..=LARGEST_STEP_TRIED).chain(round).flat_map(|step| [step, -step]).collect();
        steps.retain(|&step| -size < 2 * step && 2 * step <= size);
        steps.compact_sort_by_key(|&step| (step.abs(), step < 0));
        steps.dedup();

        let mut fitting = Vec::new();
        for step in steps {
            if fitting.len() < MOST_STEPS_LISTED && self.clone().step(step).fits_failing_fast(readings)? {
                fitting.push(step);
            }
        }
        Ok(fitting)
    }

    /// A wrong step nearly always shows in the first few readings.
    fn fits_failing_fast(&self, readings: &[Reading]) -> Result<bool> {
        let mut count = 3;
        while count < readings.len() {
            if !self.fits(&readings[..count])? {
                return Ok(false);
            }
            count *= 4;
        }
        self.fits(readings)
    }
}
