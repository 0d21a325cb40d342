//! Numbered lines of text, and errors that point into them.

use std::fmt;
use std::io::{self, BufRead};

/// Far more than any puzzle or reading needs, so that a file with no line ends is refused at once.
pub(super) const MAX_LINE_BYTES: usize = 1 << 16;

/// Text that cannot be read as a reading, a puzzle or a setting.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct InputError {
    /// The line of the file, from 1.
    pub line: Option<usize>,
    /// The character in the line, from 1.
    pub column: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl InputError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { line: None, column: None, message: message.into() }
    }

    pub(super) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(super) fn at_column(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, column {column}: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            (None, Some(column)) => write!(f, "column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// A line without its ending.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub number: usize,
    pub text: String,
}

impl Line {
    /// Whether it is a comment, Excel's `sep=` line, or a fence from a Markdown page.
    pub fn is_comment(&self) -> bool {
        let text = self.text.trim_start();
        ["//", "sep=", "```"].iter().any(|start| text.starts_with(start))
            || text.starts_with('#') && without_comment(text).is_empty()
    }

    pub fn error(&self, message: impl Into<String>) -> InputError {
        InputError::new(message).on_line(self.number)
    }
}

/// The text up to a `#`. A spreadsheet's error is no comment: it stands where something has been lost.
pub(super) fn without_comment(text: &str) -> &str {
    let errors = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    let mut marks = text.match_indices('#').map(|(at, _)| text.split_at(at));
    marks
        .find(|(_, rest)| !errors.iter().any(|error| rest.starts_with(error)))
        .map_or(text, |(before, _)| before)
}

/// The pieces of `text` between separators, each with its column.
pub(super) fn words(text: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut next_column = 1;
    text.split(is_separator).filter_map(move |word| {
        let column = next_column;
        next_column += word.chars().count() + 1;
        (!word.is_empty()).then_some((column, word))
    })
}

/// The start of `text` in quotes, short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    match text.trim().char_indices().nth(30) {
        Some((end, _)) => format!("{:?}…", &text.trim()[..end]),
        None => format!("{:?}", text.trim()),
    }
}

/// Lines that end in LF, CR LF or CR.
pub(super) struct Lines<R> {
    source: R,
    number: usize,
    after_carriage_return: bool,
    /// The length limit of a line, given its first `MAX_LINE_BYTES` bytes.
    get_long_line_limit: fn(&[u8]) -> usize,
}

impl<R: BufRead> Lines<R> {
    pub fn new(source: R) -> Self {
        Self::with_long_line_limit(source, |_| MAX_LINE_BYTES)
    }

    pub fn with_long_line_limit(source: R, get_long_line_limit: fn(&[u8]) -> usize) -> Self {
        Self { source, number: 0, after_carriage_return: false, get_long_line_limit }
    }

    fn get_limit(&self, bytes: &[u8]) -> usize {
        bytes.get(..MAX_LINE_BYTES).map_or(MAX_LINE_BYTES, self.get_long_line_limit)
    }

    fn read_bytes(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        while bytes.len() <= self.get_limit(&bytes) {
            let buffer = match self.source.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                buffer => buffer?,
            };
            if buffer.is_empty() {
                return Ok(Some(bytes).filter(|bytes| !bytes.is_empty()));
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.source.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(buffer.len());
            bytes.extend_from_slice(&buffer[..length]);
            self.after_carriage_return = buffer.get(length) == Some(&b'\r');
            self.source.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                break;
            }
        }
        Ok(Some(bytes))
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<Line, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.number += 1;
        let problem = match self.read_bytes().transpose()? {
            Err(error) => format!("cannot be read: {error}"),
            Ok(bytes) if bytes.contains(&0) => "this is not UTF-8 text; save it as plain text or CSV".into(),
            Ok(bytes) if bytes.len() > self.get_limit(&bytes) => {
                format!("longer than {} bytes", self.get_limit(&bytes))
            }
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
                return Some(Ok(Line { number: self.number, text }));
            }
        };
        Some(Err(InputError::new(problem).on_line(self.number)))
    }
}
