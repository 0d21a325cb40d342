//! Asks the engine for the starts that fit, and steps them forward for the other answers.

use super::evidence::Evidence;
use super::model::Odometer;
use super::reading::wrong_length;
use super::replay::Replay;
use super::shapes::ALL_SEGMENTS;
use super::{Clock, DigitHealth, FaceValue, Reading, Rule, Seen};
use crate::Result;
use crate::models::mistake;
use crate::util::sorting::CompactSort;

impl Clock {
    /// Every value that the first reading can be under this rule, sorted.
    pub fn starts(&self, readings: &[Reading], rule: Rule) -> Result<Vec<FaceValue>> {
        let mut indices = self.compile(readings, rule)?.0.starts(self).collect::<Result<Vec<_>>>()?;
        indices.compact_sort();
        Ok(indices.into_iter().map(|index| self.face.at(index)).collect())
    }

    /// Whether any start fits the readings.
    pub fn fits(&self, readings: &[Reading]) -> Result<bool> {
        Ok(self.compile(readings, Rule::Strong)?.0.solver.solve()?.is_some())
    }

    /// All that follows from readings taken one press apart. If nothing fits that is `None`, and
    /// [`mismatch`](Self::mismatch) says why. No readings at all are like one that nobody saw.
    pub fn diagnose(&self, readings: &[Reading]) -> Result<Option<Diagnosis>> {
        self.diagnose_reporting(readings, |_| {})
    }

    /// [`diagnose`](Self::diagnose), passing on each start as it is found, so that a stop loses none.
    pub fn diagnose_reporting(
        &self,
        readings: &[Reading],
        mut on_start: impl FnMut(FaceValue),
    ) -> Result<Option<Diagnosis>> {
        let (odometer, evidence) = self.compile(readings, Rule::Strong)?;
        let (mut replay, mut candidates) = (Replay::new(self, &evidence), Vec::new());
        let presses = readings.len().saturating_sub(1);
        for start in odometer.starts(self) {
            let start = start?;
            on_start(self.face.at(start));
            candidates.push(Candidate { start, fonts: replay.add(start, presses + 1) });
        }
        candidates.compact_sort_by_key(|candidate| candidate.start);
        let (if_working, Evidence { ever, working, .. }) = (replay.next_if_working(), evidence);
        let diagnosis = Diagnosis { clock: self.clone(), presses, candidates, ever, working, if_working };
        Ok(Some(diagnosis).filter(|diagnosis| !diagnosis.candidates.is_empty()))
    }

    /// The model of the readings that matter.
    fn compile(&self, readings: &[Reading], rule: Rule) -> Result<(Odometer, Evidence)> {
        let evidence = self.evidence(readings)?;
        let reading = |at: usize| (at, readings.get(at).copied().unwrap_or(Reading::unseen(self.face)));
        let telling: Vec<_> = evidence.telling().into_iter().map(reading).collect();
        Ok((Odometer::new(self, &evidence, &telling, rule)?, evidence))
    }

    pub(super) fn evidence(&self, readings: &[Reading]) -> Result<Evidence> {
        match readings.iter().zip(1..).find(|(reading, _)| reading.digits().len() != self.face.digits()) {
            Some((odd, at)) => {
                Err(mistake(format!("reading {at}"), wrong_length(self.face, odd.digits().len())))
            }
            None => Ok(Evidence::new(self, readings)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub start: u32,
    /// A bit for each font in which it fits.
    pub fonts: u16,
}

/// What some readings prove about a display. Made by [`Clock::diagnose`].
#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub(super) clock: Clock,
    /// From the first reading to the last.
    pub(super) presses: usize,
    pub(super) candidates: Vec<Candidate>,
    ever: Vec<Seen>,
    pub(super) working: Vec<u8>,
    /// By position, what each segment may show next in the explanations in which it works.
    if_working: Vec<Seen>,
}

impl Diagnosis {
    /// Every value that the first reading can be, sorted.
    pub fn starts(&self) -> Vec<FaceValue> {
        self.values_at(0)
    }

    /// Every value that the last reading can be, sorted.
    pub fn present(&self) -> Vec<FaceValue> {
        self.values_at(self.presses)
    }

    /// Every value that the display can have this many presses after the first reading, sorted.
    pub fn values_at(&self, presses: usize) -> Vec<FaceValue> {
        let value = |candidate: &Candidate| self.clock.face.at(self.clock.advance(candidate.start, presses));
        let mut values: Vec<_> = self.candidates.iter().map(value).collect();
        values.compact_sort();
        values
    }

    /// The health of each digit's segments, from the left.
    pub fn health(&self) -> Vec<DigitHealth> {
        let health = |(&ever, next): (&Seen, &Seen)| {
            let (dead, stuck) = self.clock.faults.suspects(ever);
            DigitHealth::new(next.lit | next.dark, dead, stuck)
        };
        self.ever.iter().zip(&self.if_working).map(health).collect()
    }

    /// What the display will show after one more press, faults and all. A segment that may go either way is
    /// neither lit nor dark.
    pub fn next_reading(&self) -> Reading {
        Reading::from_fn(self.clock.face, |position| {
            let (dead, stuck) = self.clock.faults.suspects(self.ever[position]);
            let Seen { lit, dark } = self.if_working[position];
            Seen { lit: ALL_SEGMENTS & !(dark | dead), dark: ALL_SEGMENTS & !(lit | stuck) }
        })
    }

    /// For each [present](Self::present) value, the fewest presses from there to `target`: `None` if the step
    /// passes it by for ever, or if it is a value of another face.
    pub fn presses_to(&self, target: FaceValue) -> Vec<(FaceValue, Option<u32>)> {
        let mut answers: Vec<_> = self.present().into_iter().map(|value| (value, None)).collect();
        if target.face == self.clock.face {
            for (index, presses) in [target.index].into_iter().chain(self.clock.rewind(target.index)).zip(0..)
            {
                if let Ok(at) = answers.binary_search_by_key(&index, |(value, _)| value.index) {
                    answers[at].1.get_or_insert(presses);
                }
            }
        }
        answers
    }
}
