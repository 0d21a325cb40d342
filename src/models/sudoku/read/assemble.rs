//! Grouping entries into grids.

use std::collections::VecDeque;
use std::io::BufRead;

use super::classify::Classifier;
use super::{Content, Entry, ReadOptions, Token, alphabet};
use crate::models::InputError;
use crate::models::input::excerpt;
use crate::models::sudoku::symbols::BLANKS;

impl Entry {
    /// The cells, unless they are known to be a complete puzzle.
    fn get_row(&self) -> Option<&[Token]> {
        match &self.content {
            Content::Cells { tokens, is_complete: false } => Some(tokens),
            _ => None,
        }
    }

    /// Whether every cell is `-`, so that it is either a separator or an empty row.
    pub(super) fn is_dashes(&self) -> bool {
        self.get_row().is_some_and(is_dashes)
    }
}

fn is_dashes(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| token.symbol == '-')
}

fn has_dash(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.symbol == '-')
}

pub(super) struct Assembler<R> {
    pub options: ReadOptions,
    classifier: Classifier<R>,
    /// The lookahead buffer.
    pub entries: VecDeque<Entry>,
    pub previous_size: Option<usize>,
    /// The first word of the latest title.
    previous_title: Option<String>,
    /// The length of the latest one-line puzzle with `-` as a blank.
    dash_puzzle_length: Option<usize>,
}

impl<R: BufRead> Assembler<R> {
    pub fn new(source: R, options: ReadOptions) -> Self {
        let (classifier, entries) = (Classifier::new(source), VecDeque::new());
        Self {
            options,
            classifier,
            entries,
            previous_size: None,
            previous_title: None,
            dash_puzzle_length: None,
        }
    }

    /// Reads no further than `index`, so that a puzzle on a pipe is returned before the next one arrives.
    pub fn peek_entry(&mut self, index: usize) -> Option<&Entry> {
        let is_error = |entry: &Entry| matches!(entry.content, Content::Error(_));
        while self.entries.len() <= index && !self.entries.back().is_some_and(is_error) {
            self.entries.push_back(self.classifier.read_entry(&self.options)?);
        }
        self.entries.get(index)
    }

    fn pop_entry(&mut self) -> Option<Entry> {
        self.peek_entry(0)?;
        self.entries.pop_front()
    }

    /// The tokens of the next grid. Their count is the square of an allowed size.
    pub fn read_grid(&mut self) -> Result<Option<Vec<Token>>, InputError> {
        // Text among one-line puzzles may be a lost value. Skipping it would shift every later answer.
        let mut title_error = None;
        let tokens = loop {
            let dash_count =
                (0..).take_while(|&index| self.peek_entry(index).is_some_and(Entry::is_dashes)).count();
            if let Some(width) = self.peek_grid_width(dash_count)? {
                break self.read_rows(width)?;
            }
            self.skip_separators(dash_count)?;
            let is_first = self.previous_size.is_none();
            let Some(Entry { line, content }) = self.pop_entry() else {
                let empty_error = is_first.then(|| InputError::new("there is no puzzle in it"));
                return title_error.or(empty_error).map_or(Ok(None), Err);
            };
            match content {
                Content::Boundary => {}
                Content::Title(text) => {
                    let title = text.split(|c: char| !c.is_alphabetic()).next().map(str::to_owned);
                    if title != self.previous_title || self.peek_entry(0).is_none() {
                        let message = format!("{} is not a puzzle; a comment starts with #", excerpt(&text));
                        title_error.get_or_insert(InputError::new(message).on_line(line));
                    }
                    self.previous_title = title;
                }
                Content::SheetRow(row) => match self.read_sheet(line, row)? {
                    Some(tokens) => break tokens,
                    None => continue,
                },
                _ if !is_first && title_error.is_some() => return title_error.map_or(Ok(None), Err),
                Content::Error(error) => return Err(error),
                Content::Cells { tokens, .. } if self.options.allows_cell_count(tokens.len()) => {
                    break tokens;
                }
                Content::Cells { tokens, .. } => {
                    return Err(self.describe_cell_count(tokens.len()).on_line(line));
                }
            }
        };
        self.previous_size = Some(tokens.len().isqrt());
        Ok(Some(tokens))
    }

    /// Drops `count` lines of dashes that are not part of a grid.
    fn skip_separators(&mut self, count: usize) -> Result<(), InputError> {
        if let Some(Entry { content: Content::Cells { tokens, .. }, .. }) = self.entries.get(count) {
            self.dash_puzzle_length = has_dash(tokens).then_some(tokens.len());
        }
        let mut separators = self.entries.drain(..count);
        match separators.find(|entry| entry.get_row().map(<[_]>::len) == self.dash_puzzle_length) {
            Some(entry) => Err(describe_dashes(entry.line)),
            None => Ok(()),
        }
    }

    /// Up to `max_count` consecutive rows of `width` cells. Lines of dashes of another width are skipped.
    fn peek_rows(&mut self, width: usize, max_count: usize) -> Vec<Vec<Token>> {
        let (mut rows, mut index) = (Vec::new(), 0);
        while rows.len() < max_count {
            match self.peek_entry(index).and_then(Entry::get_row) {
                Some(row) if row.len() == width => rows.push(row.to_vec()),
                Some(row) if is_dashes(row) => {}
                _ => break,
            }
            index += 1;
        }
        rows
    }

    /// The width of the entry at `index`, if it is a row of a grid and not a puzzle. Only 16 cells can be either.
    fn peek_grid_width(&mut self, index: usize) -> Result<Option<usize>, InputError> {
        let Some(row) = self.entries.get(index).and_then(Entry::get_row) else { return Ok(None) };
        let (width, line) = (row.len(), row[0].line);
        if !self.options.allows_size(width) || !self.options.allows_cell_count(width) {
            return Ok(self.options.allows_size(width).then_some(width));
        }
        if width != 16 || self.previous_size == Some(4) && alphabet::fits_four(row) {
            return Ok(None);
        }
        let rows = self.peek_rows(width, width);
        let large_row_count = rows.iter().filter(|row| !alphabet::fits_four(row)).count();
        let columns = (0..width).map(|column| rows.iter().map(|row| row[column]).collect());
        let has_repeat =
            columns.chain(rows.iter().cloned()).any(|house: Vec<Token>| alphabet::has_repeat(&house));
        match (large_row_count, rows.len() == width && !has_repeat) {
            (0, true) => Err(InputError::new(
                "these 16 lines may be sixteen 4x4 puzzles or one 16x16 grid; say which with --box 2x2 or --box 4x4",
            )
            .on_line(line)),
            // One such line among 4x4 puzzles has a typo, which is reported when that line is decoded.
            (0 | 1, false) => Ok(None),
            _ => Ok(Some(width)),
        }
    }

    /// Whether lines of `size` dashes in the next grid are empty rows, as opposed to separators.
    fn has_dash_rows(&mut self, size: usize) -> Result<bool, InputError> {
        let rows = self.peek_rows(size, size);
        let (dash_rows, other_rows): (Vec<_>, Vec<_>) = rows.iter().partition(|row| is_dashes(row));
        let uses_dash = other_rows.iter().any(|row| has_dash(row));
        let is_blank = |token: &Token| token.symbol == '0' || BLANKS.contains(&token.symbol);
        if dash_rows.is_empty() || !uses_dash && other_rows.iter().copied().flatten().any(is_blank) {
            return Ok(false);
        }
        let has_extra_row = self
            .peek_rows(size, size + 1)
            .get(size)
            .is_some_and(|next| next[0].line == rows[size - 1][0].line + 1);
        if uses_dash && has_extra_row {
            Err(describe_dashes(dash_rows[0][0].line))
        } else {
            Ok(!has_extra_row)
        }
    }

    /// Rejects a grid of `size + 1` rows whose first row counts up, such as `1 2 3 4` or `A B C D`.
    fn reject_column_labels(&mut self, size: usize) -> Result<(), InputError> {
        let Some(first) = self.peek_rows(size, 1).pop() else { return Ok(()) };
        let values = first.iter().map(|token| token.symbol.to_digit(36));
        let counts_up = values
            .clone()
            .zip(values.skip(1))
            .all(|(left, right)| right.is_some() && left.map(|value| value + 1) == right);
        if counts_up
            && self.peek_rows(size, 2 * size).iter().filter(|row| !is_dashes(row)).count() == size + 1
        {
            let message = format!(
                "this grid has {} rows of {size} cells; delete the first if it holds column labels",
                size + 1
            );
            return Err(InputError::new(message).on_line(first[0].line));
        }
        Ok(())
    }

    fn read_rows(&mut self, size: usize) -> Result<Vec<Token>, InputError> {
        self.reject_column_labels(size)?;
        let has_dash_rows = self.has_dash_rows(size)?;
        let mut grid: Vec<Token> = Vec::with_capacity(size * size);
        while grid.len() < size * size {
            let first_line = grid.first().map_or(0, |token| token.line);
            match self.pop_entry() {
                Some(Entry { content: Content::Cells { tokens, .. }, line }) => {
                    if tokens.len() == size && (has_dash_rows || !is_dashes(&tokens)) {
                        grid.extend(tokens);
                    } else if !is_dashes(&tokens) {
                        let message =
                            format!("this row has {} cells, but line {first_line} has {size}", tokens.len());
                        let column = tokens.get(size).or(tokens.last()).map_or(1, |token| token.column);
                        return Err(InputError::new(message).on_line(line).at_column(column));
                    }
                }
                Some(Entry { content: Content::Error(error), .. }) => return Err(error),
                other => {
                    let end = other.map_or("the end".into(), |entry| format!("line {}", entry.line));
                    let row_count = grid.len() / size;
                    let message = format!(
                        "a grid with rows of {size} cells needs {size} rows, but has {row_count} before {end}"
                    );
                    return Err(InputError::new(message).on_line(first_line));
                }
            }
        }
        Ok(grid)
    }

    fn describe_cell_count(&self, count: usize) -> InputError {
        InputError::new(match self.options.get_size() {
            Some(size) => {
                format!("{count} cells, but a {size}x{size} puzzle has {} and a row {size}", size * size)
            }
            None => format!(
                "{count} cells, but a puzzle has 16, 36, 81, 256 or 625 and a row 4, 6, 9, 16 or 25; for \
                 another size, use --box"
            ),
        })
    }
}

fn describe_dashes(line: usize) -> InputError {
    InputError::new(
        "these dashes may be blank cells or a separator; write blanks as `.`, or put a `+` in the separator",
    )
    .on_line(line)
}
