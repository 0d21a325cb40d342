//! The text of a document, and the line and column of a byte offset in it.

use super::MAX_DOCUMENT_BYTES;
use crate::models::InputError;

/// Converts byte offsets to positions, in linear total time if the offsets do not decrease.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    offset: usize,
    pub line: usize,
    pub column: usize,
}

impl Cursor {
    pub fn advance_to(&mut self, text: &str, offset: usize) -> Self {
        for &byte in text.as_bytes().iter().take(offset).skip(self.offset) {
            match byte {
                b'\n' => (self.line, self.column) = (self.line + 1, 1),
                // UTF-8 continuation bytes.
                0x80..=0xbf => {}
                _ => self.column += 1,
            }
        }
        self.offset = self.offset.max(offset);
        *self
    }

    pub fn create_error(self, message: impl Into<String>) -> InputError {
        InputError::new(message).on_line(self.line).at_column(self.column)
    }
}

pub(super) struct Source {
    pub text: String,
    /// The position of the first byte.
    pub start: Cursor,
}

impl Source {
    pub fn new(first_line: usize) -> Self {
        Self { text: String::new(), start: Cursor { offset: 0, line: first_line, column: 1 } }
    }

    /// Appends a line break, unless the text has reached the size limit.
    pub fn end_line(&mut self) -> Result<(), InputError> {
        if self.text.len() > MAX_DOCUMENT_BYTES {
            return Err(self
                .start
                .create_error(format!("this document is longer than {MAX_DOCUMENT_BYTES} bytes")));
        }
        self.text.push('\n');
        Ok(())
    }
}
