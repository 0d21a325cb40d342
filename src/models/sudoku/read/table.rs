//! Classifying a CSV record: a row of a spreadsheet, a header, or a puzzle among other fields.

use super::cells::{classify_prose, parse_cell};
use super::fields::Field;
use super::{Content, ReadOptions, Token};
use crate::models::InputError;
use crate::models::input::excerpt;
use crate::models::sudoku::BoxShape;
use crate::models::sudoku::symbols::BLANKS;

/// Substrings of the name of a CSV column or JSON member that holds puzzles.
const PUZZLE_NAMES: [&str; 8] = ["puzzle", "quiz", "question", "sudoku", "grid", "given", "problem", "board"];
/// Substrings of the name of a CSV column, JSON member or `.sdk` section that does not.
const SOLUTION_NAMES: [&str; 4] = ["solution", "solved", "answer", "pencil"];
/// The width of the smallest usual grid.
const MIN_SHEET_WIDTH: usize = 4;

fn contains_any(name: &str, substrings: &[&str]) -> bool {
    let name = name.to_lowercase().replace("unsolved", "puzzle");
    substrings.iter().any(|substring| name.contains(substring))
}

pub(super) fn is_solution_name(name: &str) -> bool {
    contains_any(name, &SOLUTION_NAMES)
}

fn is_puzzle_name(name: &str) -> bool {
    contains_any(name, &PUZZLE_NAMES) && !is_solution_name(name)
}

/// Among named values that resemble puzzles, the puzzle has the highest rank. Identifiers are short, and
/// solutions have no blanks.
pub(super) fn rank_candidate(name: &str, text: &str) -> [bool; 3] {
    let has_blanks = text.contains(|c| c == '0' || BLANKS.contains(&c)) || text.contains("null");
    [text.len() > BoxShape::MAX_SIZE, is_puzzle_name(name), has_blanks]
}

pub(super) enum Record {
    Content(Content),
    /// An empty record, or a header that is repeated.
    Ignored,
    /// The delimiters are part of prose, of a comment or of the spacing.
    PlainText,
}

/// What the records so far have shown of a CSV file of puzzles.
#[derive(Default)]
pub(super) struct Table {
    header: Vec<String>,
    /// The index of the puzzle's field, and the field count of the record that determined it.
    puzzle_column: Option<(usize, usize)>,
}

impl Table {
    pub fn classify_record(&mut self, options: &ReadOptions, fields: &[Field], line: usize) -> Record {
        let filled_count = fields.iter().filter(|field| !field.text.is_empty()).count();
        let is_wide = fields.len() >= options.get_size().unwrap_or(MIN_SHEET_WIDTH).clamp(2, MIN_SHEET_WIDTH);
        if filled_count == 0 && (!is_wide || self.puzzle_column.is_some())
            || fields.iter().map(|field| &field.text).eq(&self.header)
        {
            return Record::Ignored;
        }
        // Once the column is known, a damaged puzzle is an error, even if another field resembles a puzzle.
        let known_column =
            self.puzzle_column.filter(|&(_, count)| count == fields.len() || !self.header.is_empty());
        if let Some(index) =
            known_column.map(|(index, _)| index).or_else(|| self.find_column(options, fields))
        {
            if filled_count > 1 || !self.header.is_empty() {
                self.puzzle_column = Some((index, fields.len()));
            }
            return Record::Content(match fields.get(index).filter(|field| !field.text.is_empty()) {
                Some(field) => {
                    options.parse_cells(&field.text, line, field.column, self.puzzle_column.is_some())
                }
                None => {
                    let message = format!("field {} should hold a puzzle, but is empty", index + 1);
                    Content::Error(InputError::new(message).on_line(line))
                }
            });
        }
        let cells: Vec<_> = fields.iter().map(|field| parse_sheet_cell(field, line)).collect();
        let invalid_count = cells.iter().filter(|cell| cell.is_err()).count();
        if is_wide && (invalid_count == 0 || invalid_count == 1 && filled_count > 1) {
            return Record::Content(
                cells.into_iter().collect::<Result<_, _>>().map_or_else(Content::Error, Content::SheetRow),
            );
        }
        let is_name = |field: &&Field| field.text.starts_with(char::is_alphabetic);
        if fields.iter().filter(is_name).count() > 1
            && !fields.iter().any(|field| options.contains_puzzle(&field.text))
        {
            self.header = fields.iter().map(|field| field.text.clone()).collect();
            return Record::Content(classify_prose(&self.header.join(",")));
        }
        // A spreadsheet pads a title or a row of a grid to the width of the sheet.
        let only_field = fields.iter().find(|field| filled_count == 1 && !field.text.is_empty());
        only_field
            .and_then(|field| options.parse_text(&field.text, line, field.column))
            .map_or(Record::PlainText, Record::Content)
    }

    /// The index of the field that holds the puzzle or, according to the header, should hold it.
    fn find_column(&self, options: &ReadOptions, fields: &[Field]) -> Option<usize> {
        let get_name = |index: usize| self.header.get(index).map_or("", String::as_str);
        let candidates = (0..fields.len()).filter(|&index| options.contains_puzzle(&fields[index].text));
        let (solutions, puzzles): (Vec<_>, Vec<_>) =
            candidates.partition(|&index| is_solution_name(get_name(index)));
        let best = puzzles
            .into_iter()
            .rev()
            .max_by_key(|&index| rank_candidate(get_name(index), &fields[index].text));
        best.or_else(|| {
            // With a number, such as `Puzzle 2`, it is a title or a value.
            let is_column_name = |text: &String| is_puzzle_name(text) && !text.contains(char::is_numeric);
            let is_data =
                fields.len() == self.header.len() && !fields.iter().any(|field| is_column_name(&field.text));
            let named = self.header.iter().position(is_column_name).filter(|_| is_data);
            named
                .or_else(|| solutions.first().and((0..fields.len()).find(|index| !solutions.contains(index))))
        })
    }
}

/// Returns `None` for an empty field.
fn parse_sheet_cell(field: &Field, line: usize) -> Result<Option<Token>, InputError> {
    match parse_cell(&field.text, line, field.column) {
        None if !field.text.is_empty() => {
            let message = format!("{} is not a symbol, a number or a blank", excerpt(&field.text));
            Err(InputError::new(message).on_line(line).at_column(field.column))
        }
        token => Ok(token),
    }
}
