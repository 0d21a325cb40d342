//! The few readings that say all that the others do.
//!
//! Take the readings by which the presses have added the same number of notches to one wheel, with some
//! remainder for the wheels to its right. They differ only in whether that remainder has carried, and the larger
//! it is the sooner it does. So of those that show a segment lit, the two with the least and the greatest
//! remainder speak for the rest, and likewise for dark. However long the log, the model stays small.

use std::cmp::Reverse;

use super::face::Wheel;
use super::shapes::{ALL_SEGMENTS, Font};
use super::{Clock, Reading, Seen};
use crate::util::sorting::CompactSort;

/// How much a reading is taken to say about its own digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A lit segment is part of the digit, unless it may be stuck on.
    Basic,
    /// Also, a segment that is lit in any reading is not dead, so when it is dark the digit does not use it.
    /// Nothing more can be said: every start that this rule leaves is possible.
    Strong,
}

/// One digit of one reading, with only the segments in view for which it speaks.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    /// From the first reading to this one.
    pub presses: usize,
    /// What those presses have added to the digit's wheel, not counting a carry.
    pub notches: u32,
    /// What they have added to the wheels on its right.
    pub remainder: u32,
    pub seen: Seen,
}

/// Each list is by position.
pub(super) struct Evidence {
    pub sightings: Vec<Vec<Sighting>>,
    /// All that was seen, merged.
    pub ever: Vec<Seen>,
    /// The segments that no fault explains.
    pub working: Vec<u8>,
}

impl Evidence {
    pub fn new(clock: &Clock, readings: &[Reading]) -> Self {
        let sightings: Vec<_> = clock
            .face
            .places()
            .iter()
            .map(|(position, wheel)| sift(clock, wheel, *position, readings))
            .collect();
        let merge = |digit: &Vec<Sighting>| digit.iter().fold(Seen::default(), |ever, it| ever | it.seen);
        let ever: Vec<Seen> = sightings.iter().map(merge).collect();
        let suspects = ever.iter().map(|&ever| clock.faults.suspects(ever));
        let working = suspects.map(|(dead, stuck)| ALL_SEGMENTS & !dead & !stuck).collect();
        Self { sightings, ever, working }
    }

    /// The first reading and those that speak for a working segment, in order.
    pub fn telling(&self) -> Vec<usize> {
        let mut telling = vec![0];
        for (sightings, &working) in self.sightings.iter().zip(&self.working) {
            let counts = |sighting: &&Sighting| sighting.seen.only(working) != Seen::default();
            telling.extend(sightings.iter().filter(counts).map(|sighting| sighting.presses));
        }
        telling.compact_sort();
        telling.dedup();
        telling
    }

    /// Whether the wheel, standing at `value` and drawn in `font`, can have given this reading.
    pub fn allows(&self, rule: Rule, wheel: &Wheel, value: u32, font: &Font, reading: &Reading) -> bool {
        wheel.positions.clone().all(|position| {
            let seen = reading.digits()[position].only(self.working[position]);
            let trusted = if rule == Rule::Basic { seen.only(seen.lit) } else { seen };
            trusted.differences(font[wheel.glyph(position, value)]) == 0
        })
    }
}

/// The sightings of one digit that speak for all the others.
fn sift(clock: &Clock, wheel: &Wheel, position: usize, readings: &[Reading]) -> Vec<Sighting> {
    // By notches and then by bit of `lit` and `dark`: the least and the greatest remainder, each when first met.
    type Extremes = ((u32, usize), (u32, Reverse<usize>));
    let mut extremes = vec![[None::<Extremes>; 16]; wheel.radix as usize];
    let (mut added, stride) = (0, clock.stride());
    for (presses, reading) in readings.iter().enumerate() {
        let Seen { lit, dark } = reading.digits()[position];
        let (mut bits, remainder) = (u16::from_le_bytes([lit, dark]), added % wheel.unit);
        let here = ((remainder, presses), (remainder, Reverse(presses)));
        while bits != 0 {
            let slot = &mut extremes[(added / wheel.unit) as usize][bits.trailing_zeros() as usize];
            *slot = Some(slot.map_or(here, |(least, greatest)| (least.min(here.0), greatest.max(here.1))));
            bits &= bits - 1;
        }
        added = (added + stride) % wheel.modulus();
    }

    let mut sightings: Vec<Sighting> = Vec::new();
    for (notches, by_bit) in (0..).zip(extremes) {
        for (bit, (least, (greatest, Reverse(when)))) in
            (0..).zip(by_bit).filter_map(|(bit, it)| Some((bit, it?)))
        {
            let [lit, dark] = u16::to_le_bytes(1 << bit);
            for (remainder, presses) in [least, (greatest, when)] {
                match sightings.iter_mut().rfind(|known| known.presses == presses) {
                    Some(known) => known.seen = known.seen | Seen { lit, dark },
                    None => {
                        sightings.push(Sighting { presses, notches, remainder, seen: Seen { lit, dark } })
                    }
                }
            }
        }
    }
    sightings
}
