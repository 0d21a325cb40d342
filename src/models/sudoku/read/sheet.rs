//! A grid saved from a spreadsheet, where an empty row may be part of the grid or of its margin.

use std::io::BufRead;
use std::ops::Range;

use super::assemble::Assembler;
use super::{Content, Entry, Token};
use crate::models::InputError;
use crate::models::sudoku::BoxShape;

type Row = Vec<Option<Token>>;

/// How far to look for the end of a grid and its margins.
const MAX_ROWS: usize = 8 * BoxShape::MAX_SIZE;

impl<R: BufRead> Assembler<R> {
    /// The grid that starts with this row, or `None` if there are only empty rows.
    pub(super) fn read_sheet(&mut self, line: usize, first: Row) -> Result<Option<Vec<Token>>, InputError> {
        if self.options.allows_cell_count(first.len()) && !self.options.allows_size(first.len()) {
            return Ok(Some(fill(&first, 0..first.len(), line).collect()));
        }
        let mut rows = vec![(line, first)];
        while let Some(&(last_line, _)) = rows.last().filter(|_| rows.len() < MAX_ROWS) {
            // A full grid ends at a gap that is wider than its line spacing. Earlier gaps are skipped.
            let spacing = rows.iter().nth_back(1).map_or(1, |(line, _)| last_line - line);
            let is_full = rows.len() >= rows[0].1.len() && rows.iter().any(|(_, row)| !is_empty(row));
            match self.peek_entry(0) {
                Some(entry) if !is_full && entry.is_dashes() => _ = self.entries.pop_front(),
                Some(Entry { line, content: Content::SheetRow(row) })
                    if *line <= last_line + spacing || !is_full =>
                {
                    rows.push((*line, row.clone()));
                    self.entries.pop_front();
                }
                Some(Entry { content: Content::Error(error), .. })
                    if !is_full && !rows.iter().all(|(_, row)| is_empty(row)) =>
                {
                    return Err(error.clone());
                }
                _ => break,
            }
        }
        let width = rows.iter().map(|(_, row)| row.len()).max().unwrap_or(0);
        if rows.iter().all(|(_, row)| is_empty(row))
            && (rows.len() != width || self.peek_entry(0).is_some() || self.previous_size.is_some())
        {
            return Ok(None);
        }
        let used_rows: Vec<bool> = rows.iter().map(|(_, row)| !is_empty(row)).collect();
        let used_columns: Vec<bool> = (0..width)
            .map(|at| rows.iter().any(|(_, row)| row.get(at).is_some_and(Option::is_some)))
            .collect();
        let sheet = |problem: &str| {
            InputError::new(format!("this sheet has {} rows of {width} cells, {problem}", rows.len()))
                .on_line(line)
        };
        let size = (1..=width.min(rows.len())).rfind(|&size| self.options.allows_size(size));
        let spans =
            size.map(|size| (without_margins(&used_rows, size), without_margins(&used_columns, size)));
        let (kept_rows, kept_columns) = match spans {
            Some((Ok(rows), Ok(columns))) => (rows, columns),
            Some((Err(Margins::Unclear), _) | (_, Err(Margins::Unclear))) => {
                return Err(sheet(
                    "and the empty ones at either edge may be blanks or a margin; delete the margin",
                ));
            }
            _ => {
                let expected =
                    self.options.get_size().map_or("4, 6, 9, 16 or 25".into(), |size| size.to_string());
                let odd = rows.iter().find(|(_, row)| row.len() != rows[0].1.len());
                return Err(odd.map_or_else(
                    || sheet(&format!("but a grid has {expected} of each")),
                    |odd| ragged(odd, &rows[0]),
                ));
            }
        };
        let rows = &rows[kept_rows];
        let full_row = rows.iter().find(|(_, row)| row.len() >= kept_columns.end).unwrap_or(&rows[0]);
        // A short row has lost a cell, and there is no telling which.
        if let Some(short) = rows.iter().find(|(_, row)| row.len() < kept_columns.end) {
            return Err(ragged(short, full_row));
        }
        Ok(Some(rows.iter().flat_map(|(line, row)| fill(row, kept_columns.clone(), *line)).collect()))
    }
}

fn is_empty(row: &Row) -> bool {
    row.iter().all(Option::is_none)
}

fn fill(row: &Row, columns: Range<usize>, line: usize) -> impl Iterator<Item = Token> {
    row[columns].iter().map(move |token| token.unwrap_or(Token::new('.', line, 1)))
}

fn ragged((line, row): &(usize, Row), (other_line, other): &(usize, Row)) -> InputError {
    let problem = format!("this row has {} cells, but line {other_line} has {}", row.len(), other.len());
    InputError::new(problem).on_line(*line)
}

enum Margins {
    /// What is filled in does not fit the size.
    TooFull,
    /// It fits in more than one place.
    Unclear,
}

/// Which `size` of these rows or columns are the grid. An edge that is empty on one side only is the margin.
fn without_margins(used: &[bool], size: usize) -> Result<Range<usize>, Margins> {
    let first = used.iter().position(|&used| used).unwrap_or(0);
    let end = used.iter().rposition(|&used| used).map_or(size, |last| last + 1);
    let (earliest, latest) = (end.saturating_sub(size), first.min(used.len() - size));
    match earliest.cmp(&latest) {
        std::cmp::Ordering::Equal => Ok(earliest..earliest + size),
        std::cmp::Ordering::Less => Err(Margins::Unclear),
        std::cmp::Ordering::Greater => Err(Margins::TooFull),
    }
}
