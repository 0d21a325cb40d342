//! What a display counts, as the wheels of an odometer.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::shapes::LEADING_ZERO;
use crate::models::InputError;

/// The digits of a display and the values that they run through.
///
/// It parses from `digit`, `counter:N`, `24h`, `12h`, `24h:s` and `12h:s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Face {
    digits: u8,
    /// The hours in a turn, if it is a clock.
    hours: Option<u8>,
}

/// A part of the face that wraps round and carries into the next: one digit, or the two of the hour.
#[derive(Clone, Debug)]
pub(super) struct Wheel {
    /// How many values it has.
    pub radix: u32,
    /// What one of them is worth.
    pub unit: u32,
    /// The digits that show it, counted from the left.
    pub positions: Range<usize>,
}

impl Wheel {
    /// Where it stands when the face has the value with this index.
    pub fn value_at(&self, index: u32) -> u32 {
        index / self.unit % self.radix
    }

    /// The value of a full turn. It and the wheels below it depend only on the index modulo this.
    pub fn modulus(&self) -> u32 {
        self.unit * self.radix
    }

    /// What the digit at one of its positions draws when it stands at `value`.
    pub fn glyph(&self, position: usize, value: u32) -> usize {
        let number = value as usize + usize::from(self.radix == 12);
        match (self.positions.end - position, number) {
            (1, _) => number % 10,
            (_, 0..10) => LEADING_ZERO,
            _ => number / 10,
        }
    }
}

impl Face {
    /// The most digits on a face. Answers list every value that fits, and a dark display fits them all.
    pub const MAX_DIGITS: usize = 6;
    /// 0 to 9.
    pub const DIGIT: Self = Self { digits: 1, hours: None };
    /// 00:00 to 23:59.
    pub const HOURS_24: Self = Self { digits: 4, hours: Some(24) };
    /// 01:00 to 12:59.
    pub const HOURS_12: Self = Self { digits: 4, hours: Some(12) };
    /// 00:00:00 to 23:59:59.
    pub const HOURS_24_SECONDS: Self = Self { digits: 6, hours: Some(24) };
    /// 01:00:00 to 12:59:59.
    pub const HOURS_12_SECONDS: Self = Self { digits: 6, hours: Some(12) };

    const NAMED: [(&str, Self); 5] = [
        ("digit", Self::DIGIT),
        ("24h", Self::HOURS_24),
        ("12h", Self::HOURS_12),
        ("24h:s", Self::HOURS_24_SECONDS),
        ("12h:s", Self::HOURS_12_SECONDS),
    ];

    /// A decimal counter of 1 to [`MAX_DIGITS`](Self::MAX_DIGITS) digits.
    pub fn counter(digits: usize) -> Result<Self, InputError> {
        match digits {
            1..=Self::MAX_DIGITS => Ok(Self { digits: digits as u8, hours: None }),
            _ => Err(InputError::new(format!("a counter has 1 to {} digits", Self::MAX_DIGITS))),
        }
    }

    /// The number of digits.
    pub fn digits(self) -> usize {
        self.digits.into()
    }

    /// The number of values.
    pub fn size(self) -> u32 {
        match self.hours {
            Some(hours) => u32::from(hours) * 60u32.pow(u32::from(self.digits) / 2 - 1),
            None => 10u32.pow(self.digits.into()),
        }
    }

    /// Every value, in the order in which it counts up.
    pub fn values(self) -> impl Iterator<Item = FaceValue> {
        (0..self.size()).map(move |index| self.at(index))
    }

    /// Reads a value such as `7`, `9:59`, `midnight` or `noon`.
    pub fn value(self, text: &str) -> Result<FaceValue, InputError> {
        self.index_of(text.trim()).map(|index| self.at(index)).ok_or_else(|| {
            let (first, last) = (self.at(0), self.at(self.size() - 1));
            InputError::new(format!(
                "{text:?} is not a value of this face, which runs from {first} to {last}"
            ))
        })
    }

    fn index_of(self, text: &str) -> Option<u32> {
        let Some(hours) = self.hours.map(u32::from) else {
            return text.parse().ok().filter(|&index| index < self.size());
        };
        let text = match text.to_lowercase().as_str() {
            "midnight" if hours == 24 => "0:00",
            "midnight" | "noon" => "12:00",
            _ => text,
        };
        let fields: Vec<u32> = text.split(':').map(|field| field.parse().ok()).collect::<Option<_>>()?;
        let hour = fields[0].checked_sub((hours == 12).into()).filter(|&hour| hour < hours)?;
        let count = self.digits() / 2;
        let valid = (2..=count).contains(&fields.len()) && fields[1..].iter().all(|&field| field < 60);
        valid.then(|| (1..count).fold(hour, |index, at| 60 * index + fields.get(at).unwrap_or(&0)))
    }

    pub(super) fn at(self, index: u32) -> FaceValue {
        FaceValue { face: self, index }
    }

    pub(super) fn has_colon_before(self, position: usize) -> bool {
        self.hours.is_some() && position > 0 && position.is_multiple_of(2)
    }

    /// Each position from the left, with its wheel.
    pub(super) fn places(self) -> Vec<(usize, Wheel)> {
        let places = |wheel: Wheel| wheel.positions.clone().map(move |position| (position, wheel.clone()));
        self.wheels().into_iter().rev().flat_map(places).collect()
    }

    /// From the right.
    pub(super) fn wheels(self) -> Vec<Wheel> {
        let (mut wheels, mut unit, mut end) = (Vec::new(), 1, self.digits());
        while end > 0 {
            let (radix, width) = match self.hours {
                Some(hours) if end == 2 => (hours.into(), 2),
                _ if self.has_colon_before(end - 1) => (6, 1),
                _ => (10, 1),
            };
            wheels.push(Wheel { radix, unit, positions: end - width..end });
            (unit, end) = (unit * radix, end - width);
        }
        wheels
    }
}

impl FromStr for Face {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        if let Some(digits) = text.strip_prefix("counter:") {
            return Self::counter(digits.parse().unwrap_or(0));
        }
        let named = Self::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        named
            .map(|&(_, face)| face)
            .ok_or_else(|| InputError::new("the faces are digit, counter:N, 24h, 12h, 24h:s and 12h:s"))
    }
}

impl fmt::Display for Face {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMED.iter().find(|(_, face)| face == self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "counter:{}", self.digits),
        }
    }
}

/// What a display is meant to show. It prints as `5`, `007` or `09:59`, and sorts as that text does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FaceValue {
    pub(super) face: Face,
    pub(super) index: u32,
}

impl FaceValue {
    /// Its place among [`Face::values`]. On a counter that is the number itself.
    pub fn index(self) -> u32 {
        self.index
    }
}

impl fmt::Display for FaceValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index = self.index;
        let hour = |unit: u32| index / unit + u32::from(self.face.hours == Some(12));
        let text = match (self.face.hours, self.face.digits()) {
            (None, digits) => format!("{index:0digits$}"),
            (Some(_), 4) => format!("{:02}:{:02}", hour(60), index % 60),
            (Some(_), _) => format!("{:02}:{:02}:{:02}", hour(3600), index / 60 % 60, index % 60),
        };
        f.pad(&text)
    }
}

impl fmt::Debug for FaceValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
