//! One look at the display, and the ways of writing it on a line.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use super::Face;
use super::shapes::{ALL_SEGMENTS, parse_hex};
use crate::models::InputError;
use crate::models::input::{excerpt, words};

/// What was seen of one digit, with segment a as bit 0. A segment in neither mask could not be seen.
///
/// It prints as `1`, `0` or `?` for each segment, in `abcdefg` order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seen {
    /// The segments that were lit.
    pub lit: u8,
    /// The segments that were dark.
    pub dark: u8,
}

impl Seen {
    /// These segments lit, and all the others dark.
    pub fn exactly(lit: u8) -> Self {
        Self { lit: lit & ALL_SEGMENTS, dark: !lit & ALL_SEGMENTS }
    }

    /// The same with only these segments in view.
    #[must_use]
    pub fn only(self, segments: u8) -> Self {
        Self { lit: self.lit & segments, dark: self.dark & segments }
    }

    /// The segments that were seen otherwise than in `shape`.
    pub(super) fn differences(self, shape: u8) -> u8 {
        self.lit & !shape | self.dark & shape
    }

    pub(super) fn state(self, segment: usize) -> Option<bool> {
        ((self.lit | self.dark) >> segment & 1 == 1).then_some(self.lit >> segment & 1 == 1)
    }

    fn parse(text: &str, order: Order) -> Result<Self, InputError> {
        let is_bit = |c| matches!(c, '0' | '1' | '?');
        if text == "?" {
            Ok(Self::default())
        } else if matches!(text, "-" | "–" | "−") {
            Ok(Self::exactly(0))
        } else if text.starts_with("0x") || text.starts_with("0X") {
            parse_hex(text).map(Self::exactly)
        } else if text.chars().all(is_bit) {
            if text.len() != 7 {
                let lost =
                    if text.len() < 7 { " (a spreadsheet may have dropped its leading zeros)" } else { "" };
                let (text, bits) = (excerpt(text), text.len());
                return Err(InputError::new(format!(
                    "a digit has 7 segments, but {text} gives {bits}{lost}"
                )));
            }
            let mask = |state| text.chars().zip(order.0).map(|(c, bit)| u8::from(c == state) << bit).sum();
            Ok(Self { lit: mask('1'), dark: mask('0') })
        } else {
            let lit = segments_named(text).ok_or_else(|| {
                InputError::new(format!(
                    "{} is not a digit: write 7 bits (1, 0 or ?), the lit letters (a to g, each once, or - \
                     for none), or a hex byte such as 0x24",
                    excerpt(text)
                ))
            })?;
            Ok(Self::exactly(lit.iter().map(|bit| 1 << bit).sum()))
        }
    }
}

impl BitOr for Seen {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { lit: self.lit | other.lit, dark: self.dark | other.dark }
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbol = |segment| self.state(segment).map_or('?', |lit| if lit { '1' } else { '0' });
        f.pad(&(0..7).map(symbol).collect::<String>())
    }
}

/// The bit of each letter, if they are all different segments.
fn segments_named(letters: &str) -> Option<Vec<u8>> {
    letters.bytes().try_fold(Vec::new(), |mut bits, letter| {
        let bit = letter.to_ascii_lowercase().wrapping_sub(b'a');
        (bit < 7 && !bits.contains(&bit)).then(|| {
            bits.push(bit);
            bits
        })
    })
}

/// The order of the segments in a bit string. It parses from the seven letters; the default is `abcdefg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order([u8; 7]);

impl Default for Order {
    fn default() -> Self {
        Self([0, 1, 2, 3, 4, 5, 6])
    }
}

impl FromStr for Order {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let bits = segments_named(text).and_then(|bits| bits.try_into().ok());
        bits.map(Self).ok_or_else(|| InputError::new("an order has each of the letters a to g once"))
    }
}

/// What was seen of each digit at one moment, from the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reading {
    digits: [Seen; Face::MAX_DIGITS],
    len: u8,
}

impl Reading {
    /// A reading of 1 to [`Face::MAX_DIGITS`] digits.
    pub fn new(digits: &[Seen]) -> Result<Self, InputError> {
        let face = Face::counter(digits.len()).map_err(|_| {
            InputError::new(format!("a reading has 1 to {} digits, not {}", Face::MAX_DIGITS, digits.len()))
        })?;
        Ok(Self::from_fn(face, |position| digits[position]))
    }

    /// A press after which nobody looked.
    pub fn unseen(face: Face) -> Self {
        Self::from_fn(face, |_| Seen::default())
    }

    pub(super) fn from_fn(face: Face, mut digit: impl FnMut(usize) -> Seen) -> Self {
        let digit = |position| if position < face.digits() { digit(position) } else { Seen::default() };
        Self {
            digits: std::array::from_fn(digit).map(|seen| seen.only(ALL_SEGMENTS)),
            len: face.digits() as u8,
        }
    }

    /// Reads one for this face. Digits are separated by `:`, commas or spaces, and each is a bit string in
    /// `order` (`?` for a segment out of sight), the lit letters (`-` for none) or a hex byte such as `0x24`.
    /// A lone `?` is a digit, or a whole display, that was not seen.
    pub fn parse(text: &str, face: Face, order: Order) -> Result<Self, InputError> {
        if text.trim() == "?" {
            return Ok(Self::unseen(face));
        }
        let digits = parse_digits(text, order)?;
        if digits.len() != face.digits() {
            return Err(InputError::new(wrong_length(face, digits.len())));
        }
        Self::new(&digits)
    }

    /// The digits, from the left.
    pub fn digits(&self) -> &[Seen] {
        &self.digits[..self.len.into()]
    }
}

pub(super) fn wrong_length(face: Face, found: usize) -> String {
    let plural = if face.digits() == 1 { "" } else { "s" };
    format!("the face `{face}` has {} digit{plural}, but this reading has {found}", face.digits())
}

pub(super) fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ':' | ',' | ';' | '"')
}

fn parse_digits(text: &str, order: Order) -> Result<Vec<Seen>, InputError> {
    let parse = |(column, digit)| Seen::parse(digit, order).map_err(|error| error.at_column(column));
    words(text, is_separator).map(parse).collect()
}

/// As [`Reading::parse`] in the default order, with as many digits as there are.
impl FromStr for Reading {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        Self::new(&parse_digits(text, Order::default())?)
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.digits().iter().map(Seen::to_string).collect::<Vec<_>>().join(":"))
    }
}
