//! The ways in which a segment can fail.

use std::fmt;
use std::str::FromStr;

use super::Seen;
use super::shapes::ALL_SEGMENTS;
use crate::models::InputError;

/// The faults that a display may have. A fault lasts through all the readings.
///
/// It parses from `none`, `dead` and `stuck`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Faults {
    /// Every segment works. Faults that are already known can be read as out of sight.
    None,
    /// A segment may never light.
    Dead,
    /// A segment may never light, or be stuck on.
    Stuck,
}

impl Faults {
    /// The segments that may be dead and those that may be stuck on, given all that was seen of a digit.
    pub(super) fn suspects(self, ever: Seen) -> (u8, u8) {
        let (never_lit, never_dark) = (!ever.lit & ALL_SEGMENTS, !ever.dark & ALL_SEGMENTS);
        match self {
            Self::None => (0, 0),
            Self::Dead => (never_lit, 0),
            Self::Stuck => (never_lit, never_dark),
        }
    }
}

impl FromStr for Faults {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text {
            "none" => Ok(Self::None),
            "dead" => Ok(Self::Dead),
            "stuck" => Ok(Self::Stuck),
            _ => Err(InputError::new("the faults are dead, stuck or none")),
        }
    }
}

/// What the readings prove about one segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Health {
    /// It shows what it should.
    Working,
    /// It never lights.
    Dead,
    /// It is always lit.
    StuckOn,
    /// More than one of those fits.
    Unknown,
}

/// The health of segments a to g. It prints as `w`, `d`, `s` or `?` for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DigitHealth(pub [Health; 7]);

impl DigitHealth {
    /// From the segments that may be working, dead and stuck on.
    pub(super) fn new(working: u8, dead: u8, stuck: u8) -> Self {
        Self(std::array::from_fn(|segment| match [working, dead, stuck].map(|mask| mask >> segment & 1) {
            [1, 0, 0] => Health::Working,
            [0, 1, 0] => Health::Dead,
            [0, 0, 1] => Health::StuckOn,
            _ => Health::Unknown,
        }))
    }

    /// The letters of the segments that have this health.
    pub fn letters(self, health: Health) -> String {
        ('a'..).zip(self.0).filter(|&(_, own)| own == health).map(|(letter, _)| letter).collect()
    }
}

impl fmt::Display for DigitHealth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |health| match health {
            Health::Working => 'w',
            Health::Dead => 'd',
            Health::StuckOn => 's',
            Health::Unknown => '?',
        };
        f.pad(&String::from_iter(self.0.map(letter)))
    }
}
