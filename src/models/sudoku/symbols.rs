//! The characters that stand for a grid's numbers.

use std::fmt;
use std::str::FromStr;

use super::BoxShape;
use crate::models::InputError;

/// Each alphabet is a run of this.
pub(super) const ALPHANUMERIC: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// These are blanks in any puzzle. So is `0`, unless it is a symbol.
pub(super) const BLANKS: [char; 5] = ['.', '_', '*', '-', '·'];

/// The symbols for 1, 2, 3 and so on. It parses from a list such as `WORD`, with ranges such as `0-9A-F`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbols(Vec<char>);

impl Symbols {
    /// 1 to 9, and then letters.
    pub fn standard(shape: BoxShape) -> Self {
        Self::starting_at('1', shape.size())
    }

    pub(super) fn starting_at(first: char, size: usize) -> Self {
        Self(ALPHANUMERIC.chars().skip_while(|&symbol| symbol != first).take(size).collect())
    }

    /// How many there are.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The symbol for a number: `.` for 0, and `?` if it has none.
    pub fn show(&self, number: u8) -> char {
        number.checked_sub(1).map_or('.', |at| self.0.get(usize::from(at)).copied().unwrap_or('?'))
    }

    /// The number that a character stands for, in either letter case; 0 for a blank.
    pub fn number(&self, mark: char) -> Option<u8> {
        if BLANKS.contains(&mark) {
            return Some(0);
        }
        let exact = self.0.iter().position(|&symbol| symbol == mark);
        let place = exact.or_else(|| self.0.iter().position(|symbol| symbol.eq_ignore_ascii_case(&mark)));
        place.map(|at| at as u8 + 1).or((mark == '0').then_some(0))
    }
}

impl FromStr for Symbols {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let chars: Vec<char> = text.chars().collect();
        let (mut symbols, mut rest) = (Vec::new(), &chars[..]);
        while let Some(&first) = rest.first() {
            let (last, length) = match *rest {
                [_, '-', last, ..] if first <= last => (last, 3),
                _ => (first, 1),
            };
            for symbol in first..=last {
                if !symbol.is_alphanumeric() || symbols.contains(&symbol) {
                    return Err(InputError::new(format!(
                        "{symbol:?}: symbols are letters and digits, each once"
                    )));
                }
                symbols.push(symbol);
                BoxShape::for_size(symbols.len())?;
            }
            rest = &rest[length..];
        }
        BoxShape::for_size(symbols.len()).map(|_| Self(symbols))
    }
}

/// In the form that it parses from, with long runs as ranges.
impl fmt::Display for Symbols {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chunk_by(|&a, &b| a as u32 + 1 == b as u32).try_for_each(|run| match run {
            [first, _, .., last] => write!(f, "{first}-{last}"),
            _ => f.write_str(&String::from_iter(run)),
        })
    }
}
