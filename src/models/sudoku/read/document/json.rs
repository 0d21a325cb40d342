//! Converting JSON to entries. An array of cells or a string is a row or a puzzle, exactly as a line of text is.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::value::RawValue;

use super::source::{Cursor, Source};
use crate::models::InputError;
use crate::models::input::excerpt;
use crate::models::sudoku::read::cells::parse_cell;
use crate::models::sudoku::read::table::{is_solution_name, rank_candidate};
use crate::models::sudoku::read::{Content, Entry, ReadOptions, Token};

/// A JSON value, parsed one level deep. Its children are slices of the document, which preserves their positions.
enum Node<'a> {
    String(String),
    /// An array in which most elements are cells.
    Cells(Vec<&'a str>),
    List(Vec<&'a str>),
    Object(Vec<(String, &'a str)>),
    Other,
}

impl<'a> Node<'a> {
    fn parse(json: &'a str) -> Self {
        let node = match json.as_bytes().first() {
            Some(b'"') => serde_json::from_str(json).map(Self::String),
            Some(b'[') => serde_json::from_str(json).map(|elements: Vec<&RawValue>| {
                let elements: Vec<_> = elements.into_iter().map(RawValue::get).collect();
                let is_cell =
                    |json: &&&str| !json.starts_with(['[', '{', '"']) || parse_element(json, 1, 1).is_some();
                if 2 * elements.iter().filter(is_cell).count() > elements.len() {
                    Self::Cells(elements)
                } else {
                    Self::List(elements)
                }
            }),
            Some(b'{') => serde_json::from_str(json).map(|members: BTreeMap<String, &RawValue>| {
                let mut members: Vec<_> =
                    members.into_iter().map(|(name, value)| (name, value.get())).collect();
                members.sort_by_key(|(_, value)| value.as_ptr());
                Self::Object(members)
            }),
            _ => Ok(Self::Other),
        };
        node.unwrap_or(Self::Other)
    }

    fn contains_puzzle(&self, options: &ReadOptions) -> bool {
        match self {
            Self::String(text) => options.contains_puzzle(text),
            Self::Cells(cells) => cells.len() >= 15 || options.allows_cell_count(cells.len()),
            Self::List(elements) => elements.iter().any(|element| {
                let node = Self::parse(element);
                elements.len() >= 4 && node.is_row(options) || node.contains_puzzle(options)
            }),
            Self::Object(members) => !select_members(options, members).is_empty(),
            Self::Other => false,
        }
    }

    fn is_row(&self, options: &ReadOptions) -> bool {
        match self {
            Self::Cells(cells) => options.allows_size(cells.len()),
            Self::String(text) => {
                matches!(options.parse_text(text, 1, 1), Some(Content::Cells { tokens, .. }) if options.allows_size(tokens.len()))
            }
            _ => false,
        }
    }
}

/// The members that hold puzzles, ranked as the fields of a CSV record are.
fn select_members<'a>(options: &ReadOptions, members: &[(String, &'a str)]) -> Vec<&'a str> {
    let candidates: Vec<_> = members
        .iter()
        .filter(|(name, value)| !is_solution_name(name) && Node::parse(value).contains_puzzle(options))
        .map(|(name, value)| (rank_candidate(name, value), *value))
        .collect();
    let best_rank = candidates.iter().map(|&(rank, _)| rank).max();
    candidates.into_iter().filter(|&(rank, _)| Some(rank) == best_rank).map(|(_, value)| value).collect()
}

/// Parses a cell. `null` and an empty string are blanks.
fn parse_element(json: &str, line: usize, column: usize) -> Option<Token> {
    let text = json.trim_matches('"').trim();
    let is_blank = json == "null" || text.is_empty();
    parse_cell(if is_blank { "." } else { text }, line, column)
}

enum Task {
    /// Parse the top-level value at this byte offset, if there is one.
    ParseNext(usize),
    Visit(Range<usize>),
    /// Emit a boundary for the list that ends at this byte offset.
    EndList(usize),
}

pub(super) struct JsonEntries {
    options: ReadOptions,
    text: String,
    start: Cursor,
    cursor: Cursor,
    /// A stack.
    tasks: Vec<Task>,
}

impl JsonEntries {
    pub fn new(options: ReadOptions, Source { text, start }: Source) -> Self {
        Self { options, text, start, cursor: start, tasks: vec![Task::ParseNext(0)] }
    }

    fn parse_next(&mut self, offset: usize) -> Result<(), InputError> {
        let rest = &self.text[offset..];
        match serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next() {
            Some(Ok(value)) => {
                let range = get_range(&self.text, value.get());
                self.tasks.extend([Task::ParseNext(range.end), Task::Visit(range)]);
                Ok(())
            }
            Some(Err(error)) => {
                let line_offset: usize =
                    rest.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
                let position = self
                    .cursor
                    .advance_to(&self.text, offset + line_offset + error.column().saturating_sub(1));
                let message = error.to_string();
                let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
                Err(position.create_error(format!("invalid JSON or array: {message}")))
            }
            None if offset == 0 => Err(self.start.create_error("expected an array")),
            None => Ok(()),
        }
    }

    fn visit_value(&mut self, range: Range<usize>) -> Result<Option<Entry>, InputError> {
        let (text, options) = (&self.text, &self.options);
        let position @ Cursor { line, column, .. } = self.cursor.advance_to(text, range.start);
        let json = &text[range.clone()];
        let children = match Node::parse(json) {
            Node::String(cells) => {
                return Ok(Some(Entry {
                    line,
                    content: options.parse_cells(&cells, line, column + 1, false),
                }));
            }
            Node::Cells(cells) => {
                let parse_token = |cell: &str| {
                    let position = self.cursor.advance_to(text, get_range(text, cell).start);
                    parse_element(cell, position.line, position.column).ok_or_else(|| {
                        position.create_error(format!(
                            "{} is not a symbol, a number or a blank (0, null, None)",
                            excerpt(cell)
                        ))
                    })
                };
                let tokens = cells.into_iter().map(parse_token).collect::<Result<_, _>>()?;
                return Ok(Some(Entry { line, content: Content::Cells { tokens, is_complete: false } }));
            }
            Node::List(elements) => {
                // A row of 16 cells may be a 4x4 puzzle instead, and a list can have any number of those.
                if let Some(Node::Cells(row)) = elements.first().map(|first| Node::parse(first))
                    && options.allows_size(row.len())
                    && !options.allows_cell_count(row.len())
                    && row.len() != elements.len()
                {
                    let (size, row_count) = (row.len(), elements.len());
                    let message =
                        format!("this array has {row_count} rows, but its first row has {size} cells");
                    return Err(position.create_error(message));
                }
                self.tasks.push(Task::EndList(range.end - 1));
                elements
            }
            Node::Object(members) => select_members(options, &members),
            Node::Other => Vec::new(),
        };
        if children.is_empty() {
            return Err(position.create_error(format!("there is no puzzle in {}", excerpt(json))));
        }
        self.tasks.extend(children.into_iter().rev().map(|child| Task::Visit(get_range(text, child))));
        Ok(None)
    }
}

/// The byte range of `slice`, which is part of `text`.
fn get_range(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

impl Iterator for JsonEntries {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            let entry = match self.tasks.pop()? {
                Task::ParseNext(offset) => self.parse_next(offset).map(|()| None),
                Task::Visit(range) => self.visit_value(range),
                Task::EndList(offset) => Ok(Some(Entry {
                    line: self.cursor.advance_to(&self.text, offset).line,
                    content: Content::Boundary,
                })),
            };
            if let Some(entry) = entry.unwrap_or_else(|error| Some(error.into())) {
                return Some(entry);
            }
        }
    }
}
