//! Formats with a syntax that spans lines. A document is read whole, and its entries are produced on demand.

#[cfg(feature = "json")]
mod json;
#[cfg(feature = "json")]
mod literal;
#[cfg(any(feature = "json", feature = "xml"))]
mod source;
#[cfg(feature = "xml")]
mod xml;

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::{Entry, ReadOptions};
use crate::models::InputError;
use crate::models::input::{Line, MAX_LINE_BYTES, without_comment};

const MAX_DOCUMENT_BYTES: usize = 1 << 28;
/// How far into a line an array may start, after a declaration such as `int grid[9][9] =`.
const MAX_DECLARATION_LENGTH: usize = 200;
const OPENING_BRACKETS: [char; 3] = ['[', '{', '('];

/// The bounds preserve the auto traits of [`Puzzles`](super::Puzzles).
pub(super) type Entries = Box<dyn Iterator<Item = Entry> + Send + Sync + UnwindSafe + RefUnwindSafe>;

pub(super) enum Format {
    /// JSON, or a Python or C literal, that starts at this byte offset of the line.
    Array(#[cfg_attr(not(feature = "json"), expect(dead_code))] usize),
    Xml,
}

/// A minified document is one long line.
pub(super) fn get_long_line_limit(start: &[u8]) -> usize {
    let is_document = start.iter().take(MAX_DECLARATION_LENGTH).any(|byte| b"[{(<".contains(byte));
    if is_document { MAX_DOCUMENT_BYTES } else { MAX_LINE_BYTES }
}

/// The format of the document that starts in `text`, if one does.
pub(super) fn detect_format(options: &ReadOptions, text: &str) -> Option<Format> {
    if ["<?xml", "<!", "<opensudoku"].iter().any(|start| text.trim_start().starts_with(start)) {
        return Some(Format::Xml);
    }
    let is_array = |&offset: &usize| {
        let (prefix, literal) = text.split_at(offset);
        let is_call =
            literal.starts_with('(') && prefix.chars().all(|c| c.is_alphabetic() || "._".contains(c));
        // `Size: [9, 9]` is metadata: it is too short to hold a row.
        let is_pair =
            literal.trim_end().ends_with([']', ')']) && literal.trim_end().len() < "[1,2,3,4]".len();
        let is_declaration = prefix.contains(['=', ':']) && without_comment(prefix) == prefix && !is_pair;
        (prefix.trim().is_empty() || is_call || is_declaration)
            && starts_array(literal)
            && !options.contains_puzzle(prefix)
    };
    let offsets = text.match_indices(OPENING_BRACKETS).map(|(offset, _)| offset);
    offsets.take_while(|&offset| offset < MAX_DECLARATION_LENGTH).find(is_array).map(Format::Array)
}

/// Distinguishes `[5, 3` and `{"puzzle"` from `[Puzzle]`, `[9]` and `(30 clues)`.
fn starts_array(text: &str) -> bool {
    let elements = text.trim_start_matches(|c: char| c.is_whitespace() || OPENING_BRACKETS.contains(&c));
    let after_number = elements.trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
    elements.is_empty()
        || text.starts_with("[[") && text.contains(',')
        || ["\"", "'", "#", "//", "/*", "null", "None,"].iter().any(|start| elements.starts_with(start))
        || after_number.len() < elements.len()
            && after_number.trim_start().chars().next().is_none_or(|c| c == ',' || c.is_ascii_digit())
}

impl Format {
    /// Reads the document that starts in `first_line`, taking as many more `lines` as it spans.
    #[cfg_attr(not(any(feature = "json", feature = "xml")), expect(unused_variables))]
    pub fn read_document(
        self,
        options: &ReadOptions,
        first_line: Line,
        lines: &mut impl Iterator<Item = Result<Line, InputError>>,
    ) -> Result<Entries, InputError> {
        match self {
            #[cfg(feature = "json")]
            Self::Array(offset) => {
                let source = literal::read_as_json(first_line, offset, lines)?;
                Ok(Box::new(json::JsonEntries::new(options.clone(), source)))
            }
            #[cfg(not(feature = "json"))]
            Self::Array(_) => {
                Err(first_line.error("reading JSON, Python or C arrays needs the feature `json` of arcwise"))
            }
            #[cfg(feature = "xml")]
            Self::Xml => Ok(Box::new(xml::read_games(options.clone(), first_line, lines)?)),
            #[cfg(not(feature = "xml"))]
            Self::Xml => Err(first_line.error("reading XML needs the feature `xml` of arcwise")),
        }
    }
}
