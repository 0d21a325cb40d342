//! How digits are drawn. A shape is a byte, with segment a as bit 0 and g as bit 6.

use std::str::FromStr;

use crate::models::InputError;
use crate::models::input::{excerpt, words};

pub(super) const ALL_SEGMENTS: u8 = 0x7f;

/// The eleventh glyph: a zero in the tens of the hour, which some clocks leave dark.
pub(super) const LEADING_ZERO: usize = 10;

pub(super) const GLYPHS: usize = LEADING_ZERO + 1;

/// The shape of each glyph on one display.
pub(super) type Font = [u8; GLYPHS];

pub(super) const MOST_FONTS: usize = 1 << VARIANTS.len();

const COMMON: Font = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f, 0x3f];

/// The glyphs on which makers differ, each with its other shape.
const VARIANTS: [(usize, u8); 4] = [(6, 0x7c), (7, 0x27), (9, 0x67), (LEADING_ZERO, 0)];

/// The tables of digit shapes that a display may have. It keeps to one of them.
///
/// It parses from `any`, `common`, or ten hex bytes with commas between.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shapes {
    pub(super) fonts: Vec<Font>,
}

impl Shapes {
    /// 6, 7 and 9 each with or without a tail, and a clock's leading zero shown or blank.
    pub fn any() -> Self {
        let mut fonts = vec![COMMON];
        for (glyph, shape) in VARIANTS {
            let known = fonts.len();
            fonts.extend_from_within(..);
            fonts[known..].iter_mut().for_each(|font| font[glyph] = shape);
        }
        Self { fonts }
    }

    /// 6 and 9 with tails, 7 without, and zeros shown.
    pub fn common() -> Self {
        Self { fonts: vec![COMMON] }
    }

    /// Your own shapes for 0 to 9, with segment a as bit 0. Zeros are shown, and bit 7 is ignored.
    pub fn table(shapes: [u8; 10]) -> Self {
        Self { fonts: vec![std::array::from_fn(|glyph| shapes[glyph % 10] & ALL_SEGMENTS)] }
    }

    /// The same shapes on a clock that is known to leave a zero in the tens of the hour blank.
    ///
    /// ```
    /// use arcwise::models::clock::{Clock, Face, Shapes};
    ///
    /// let clock = Clock::new(Face::HOURS_24).shapes(Shapes::common().with_blank_leading_zero());
    /// // Segment f is part of neither 1 nor 2.
    /// assert!(clock.diagnose(&["f:?:?:?".parse()?])?.is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_blank_leading_zero(self) -> Self {
        let mut fonts = Vec::new();
        for mut font in self.fonts {
            font[LEADING_ZERO] = 0;
            if !fonts.contains(&font) {
                fonts.push(font);
            }
        }
        Self { fonts }
    }
}

impl FromStr for Shapes {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text {
            "any" => Ok(Self::any()),
            "common" => Ok(Self::common()),
            _ => {
                let bytes: Vec<_> = words(text, |c| c == ',' || c.is_whitespace()).collect();
                let mut shapes = [0; 10];
                if bytes.len() != shapes.len() {
                    return Err(InputError::new(
                        "shapes are any, common, or ten hex bytes with commas between",
                    ));
                }
                for (shape, (column, byte)) in shapes.iter_mut().zip(bytes) {
                    *shape = parse_hex(byte).map_err(|error| error.at_column(column))?;
                }
                Ok(Self::table(shapes))
            }
        }
    }
}

/// A shape in hex, with or without `0x`.
pub(super) fn parse_hex(text: &str) -> Result<u8, InputError> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    match u8::from_str_radix(digits, 16) {
        Ok(shape @ ..=ALL_SEGMENTS) => Ok(shape),
        Ok(_) => Err(InputError::new(format!(
            "{text} has bit 7 set, but segments a to g are bits 0 to 6; clear the decimal point, or invert the \
             byte if 0 means lit"
        ))),
        Err(_) => Err(InputError::new(format!("{} is not a hex byte", excerpt(text)))),
    }
}
