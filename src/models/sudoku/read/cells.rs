//! Parsing plain text: a puzzle, a row, or prose.
//!
//! Length alone never makes text a puzzle. Its characters must also fit the alphabet of a grid of that size.

use super::fields::DELIMITERS;
use super::{Content, ReadOptions, Token};
use crate::models::InputError;
use crate::models::input::{excerpt, without_comment, words};
use crate::models::sudoku::BoxShape;
use crate::models::sudoku::symbols::{ALPHANUMERIC, BLANKS};
use crate::util::sorting::CompactSort;

/// A 4x4 puzzle with one cell missing.
const MIN_PUZZLE_LENGTH: usize = 15;
/// Nine candidates for each of 81 cells.
const PENCIL_MARK_COUNT: usize = 729;

/// A run of characters between gaps, with its column.
type Word<'a> = (usize, &'a str);

impl ReadOptions {
    /// Whether `text` contains a puzzle, valid or not, as one word or as one word for each row.
    pub(super) fn contains_puzzle(&self, text: &str) -> bool {
        self.find_puzzle(&split_words(text, 1)).is_some() || is_rounded(text)
    }

    fn find_puzzle<'a>(&self, words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
        let get_length = |index: usize| words[index].1.chars().count();
        let find_word = |has_length: &dyn Fn(usize) -> bool| {
            (0..words.len())
                .filter(|&index| has_length(index))
                .map(|index| &words[index..=index])
                .find(|word| self.resembles_puzzle(word))
        };
        let find_rows = || {
            let size = words.first().map(|_| get_length(0)).filter(|&size| self.allows_size(size))?;
            let rows = words.get(..size)?;
            ((0..size).all(|index| get_length(index) == size) && self.resembles_puzzle(rows)).then_some(rows)
        };
        // A short word may be an identifier or a timestamp, so it has the lowest precedence.
        find_word(&|index| get_length(index) > BoxShape::MAX_SIZE)
            .or_else(find_rows)
            .or_else(|| find_word(&|index| index == 0 || self.allows_cell_count(get_length(index))))
    }

    /// Tolerates a few invalid characters, so that a typo is reported instead of being skipped as prose.
    fn resembles_puzzle(&self, words: &[Word]) -> bool {
        let mut characters = collect_characters(words);
        let length = characters.len();
        if length < MIN_PUZZLE_LENGTH && !self.allows_cell_count(length)
            || characters.iter().all(|&c| is_decoration(c))
        {
            return false;
        }
        let size = (length + 1).isqrt().min(BoxShape::MAX_SIZE);
        if self.count_invalid(&characters, size) <= size / 2 {
            return true;
        }
        // An unsupported blank such as `x` is one error, however often it occurs.
        characters.compact_sort();
        characters.dedup();
        characters.iter().any(char::is_ascii_digit) && self.count_invalid(&characters, size) <= size / 2
    }

    /// Whether words that contain no puzzle are prose, as opposed to a row or damaged cells.
    fn is_prose(&self, words: &[Word]) -> bool {
        let has_letters = words
            .iter()
            .any(|(_, word)| word.split(|c: char| !c.is_alphabetic()).any(|letters| letters.len() >= 2));
        let is_numeric = |word: &&str| {
            word.chars().all(|c| c.is_ascii_digit() || BLANKS.contains(&c))
                && !word.chars().all(is_decoration)
        };
        let numeric_words = words.iter().map(|&(_, word)| word).filter(is_numeric);
        if !has_letters
            || numeric_words.clone().count() >= 8
            || numeric_words.flat_map(|word| word.matches('.')).count() >= 4
        {
            return false;
        }
        // A row of letters uses a short alphabet and repeats no letter.
        let characters = collect_characters(words);
        let size = characters.len();
        let is_repeat = |&index: &usize| {
            characters[index].is_alphabetic() && characters[..index].contains(&characters[index])
        };
        !self.allows_size(size)
            || self.count_invalid(&characters, size) + (0..size).filter(is_repeat).count() > size / 8
    }

    /// Parses `text`, which starts at `column` of `line`. Returns `None` if it has no words.
    pub(super) fn parse_text(&self, text: &str, line: usize, column: usize) -> Option<Content> {
        let words = split_words(text, column);
        words.first()?;
        let puzzle = self.find_puzzle(&words);
        if puzzle.is_none() && self.is_prose(&words) {
            return Some(classify_prose(text));
        }
        let is_complete = puzzle.is_some_and(|puzzle| puzzle.len() < words.len());
        Some(match self.tokenize_words(puzzle.unwrap_or(&words), puzzle.is_some(), line) {
            Ok(tokens) => Content::Cells { tokens, is_complete },
            Err(error) => Content::Error(error),
        })
    }

    /// [`parse_text`](Self::parse_text) for a field or a string that must contain cells.
    pub(super) fn parse_cells(&self, text: &str, line: usize, column: usize, is_complete: bool) -> Content {
        match self.parse_text(text, line, column) {
            Some(Content::Cells { tokens, .. }) => Content::Cells { tokens, is_complete },
            Some(Content::Error(error)) => Content::Error(error),
            _ => {
                let error = InputError::new(format!("{} is not a puzzle", excerpt(text)));
                Content::Error(error.on_line(line).at_column(column))
            }
        }
    }

    /// One token for each word if the words are decimal numbers, and otherwise one for each character.
    fn tokenize_words(&self, words: &[Word], is_puzzle: bool, line: usize) -> Result<Vec<Token>, InputError> {
        let create_error = |message: String| InputError::new(message).on_line(line);
        if let [(column, word)] = *words
            && is_rounded(word)
        {
            let problem = "is a puzzle that a spreadsheet rounded as a number; save that column as text";
            return Err(create_error(format!("{} {problem}", excerpt(word))).at_column(column));
        }
        let may_be_decimal = words.len() > 12 || words.len() > 9 && self.allows_line_length(words.len());
        let decimals = may_be_decimal
            .then(|| words.iter().map(|&(column, word)| parse_cell(word, line, column)).collect());
        let tokens: Vec<Token> = decimals.flatten().unwrap_or_else(|| {
            let characters = words.iter().flat_map(|&(column, word)| (column..).zip(word.chars()));
            characters.map(|(column, c)| Token::new(c, line, column)).collect()
        });
        if !is_puzzle && has_pencil_marks(words) || tokens.len() == PENCIL_MARK_COUNT {
            let problem =
                "this is a grid of pencil marks (.sdx), which is not supported; save the clues alone";
            return Err(create_error(problem.into()));
        }
        // An invalid character is a likelier cause than the cell count that it changes.
        match tokens.iter().find(|token| !self.is_cell(token.symbol)) {
            Some(token) if !cfg!(feature = "csv") && DELIMITERS.contains(&token.symbol) => {
                Err(token.create_error("reading CSV needs the feature `csv` of arcwise".into()))
            }
            Some(token) => {
                Err(token.create_error(format!("{:?} is not a symbol or a blank (. 0 _ * -)", token.symbol)))
            }
            None => Ok(tokens),
        }
    }

    fn is_cell(&self, c: char) -> bool {
        let is_symbol = || self.symbols.as_ref().is_some_and(|symbols| symbols.number(c).is_some());
        c.is_ascii_alphanumeric() || BLANKS.contains(&c) || is_symbol()
    }
}

/// `label: value` and sentences are metadata, which generators such as qqwing print after each puzzle.
pub(super) fn classify_prose(text: &str) -> Content {
    let text = text.trim();
    if text.contains(':') || text.ends_with('.') { Content::Boundary } else { Content::Title(text.into()) }
}

/// The words before any comment in `text`, which starts at `column`.
fn split_words(text: &str, column: usize) -> Vec<Word<'_>> {
    words(without_comment(text), is_gap).map(|(offset, word)| (column + offset - 1, word)).collect()
}

fn collect_characters(words: &[Word]) -> Vec<char> {
    let mut characters = Vec::with_capacity(words.iter().map(|(_, word)| word.len()).sum());
    words.iter().for_each(|(_, word)| characters.extend(word.chars()));
    characters
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, '|' | '!' | ':' | '/' | '\u{2500}'..='\u{257f}')
}

/// A blank that is also used to underline or frame a title.
fn is_decoration(c: char) -> bool {
    matches!(c, '-' | '_' | '*')
}

/// Whether `text` is a border such as `---+---` or `*-------*`. Dashes and gaps alone may be an empty row instead.
pub(super) fn is_border(text: &str) -> bool {
    let is_stroke = |c| matches!(c, '=' | '─' | '━' | '═');
    let is_corner = |c| matches!(c, '+' | '*' | '.' | '\'');
    text.chars().all(|c| c == '-' || is_stroke(c) || is_corner(c) || is_gap(c))
        && (text.contains(is_stroke) || text.contains('-') && text.contains(is_corner))
}

/// Such as `4.00709E+78`.
fn is_rounded(text: &str) -> bool {
    text.split_once('+')
        .is_some_and(|(mantissa, exponent)| mantissa.ends_with(['e', 'E']) && !exponent.starts_with('0'))
        && text.replace(',', ".").parse::<f64>().is_ok()
}

/// Nine cells of which some list candidates, or have the `u` of a number that the player entered.
fn has_pencil_marks(words: &[Word]) -> bool {
    let is_cell =
        |word: &str| word != "0" && word.trim_start_matches('u').chars().all(|c| c.is_ascii_digit());
    words.len() == 9
        && words.iter().any(|(_, word)| word.len() > 1)
        && words.iter().all(|(_, word)| is_cell(word))
}

/// Parses a cell that is delimited from its neighbours: one character, a decimal number, or a blank such as `..`.
pub(super) fn parse_cell(text: &str, line: usize, column: usize) -> Option<Token> {
    let mut characters = text.chars();
    let first = characters.next()?;
    if characters.as_str().is_empty() || text.len() <= 3 && text.chars().all(|c| BLANKS.contains(&c)) {
        return Some(Token::new(first, line, column));
    }
    let digits = text.strip_suffix(".0").unwrap_or(text);
    let symbol = ALPHANUMERIC.chars().nth(digits.parse().ok().filter(|_| digits.len() <= 2)?)?;
    Some(Token { symbol, is_decimal: true, line, column })
}
