//! Converting lines to entries.

use std::io::BufRead;

use super::cells::is_border;
use super::document::{self, Entries};
use super::fields::{Splitter, read_record};
use super::table::{Record, Table, is_solution_name};
use super::{Content, Entry, ReadOptions};
use crate::models::InputError;
use crate::models::input::{Line, Lines};

pub(super) struct Classifier<R> {
    lines: Lines<R>,
    splitter: Splitter,
    table: Table,
    /// The remaining entries of a JSON or XML document.
    document: Option<Entries>,
    /// Whether the current `.sdk` section holds something other than a puzzle.
    is_section_skipped: bool,
}

impl<R: BufRead> Classifier<R> {
    pub fn new(source: R) -> Self {
        Self {
            lines: Lines::with_long_line_limit(source, document::get_long_line_limit),
            splitter: Splitter::default(),
            table: Table::default(),
            document: None,
            is_section_skipped: false,
        }
    }

    /// Skips comments, borders and empty lines.
    pub fn read_entry(&mut self, options: &ReadOptions) -> Option<Entry> {
        loop {
            if let Some(entry) = self.document.as_mut().and_then(Iterator::next) {
                return Some(entry);
            }
            self.document = None;
            let entry = self.lines.next()?.and_then(|line| self.classify_line(options, line));
            if let Some(entry) = entry.unwrap_or_else(|error| Some(error.into())) {
                return Some(entry);
            }
        }
    }

    fn classify_line(&mut self, options: &ReadOptions, line: Line) -> Result<Option<Entry>, InputError> {
        let text = line.text.trim();
        if line.is_comment() || is_border(text) {
            return Ok(None);
        }
        if let Some(format) =
            document::detect_format(options, &line.text).filter(|_| !self.is_section_skipped)
        {
            self.document = Some(format.read_document(options, line, &mut self.lines)?);
            return Ok(None);
        }
        if is_section_header(text) && !options.contains_puzzle(text) {
            self.is_section_skipped = is_solution_name(text) || text.to_lowercase().contains("state");
            return Ok(None);
        }
        if self.is_section_skipped {
            return Ok(None);
        }
        let Line { number, text } = read_record(line, &mut self.lines)?;
        let record =
            self.splitter.split(&text).map(|fields| self.table.classify_record(options, &fields, number));
        let content: Option<Content> = match record {
            Some(Record::Content(content)) => Some(content),
            Some(Record::Ignored) => None,
            Some(Record::PlainText) | None => options.parse_text(&text, number, 1),
        };
        Ok(content.map(|content| Entry { line: number, content }))
    }
}

/// Such as `[Puzzle]`. With three commas it may be a damaged row of an array.
fn is_section_header(text: &str) -> bool {
    text.starts_with('[')
        && text.ends_with(']')
        && text.contains(char::is_alphabetic)
        && text.matches(',').count() < 3
}
