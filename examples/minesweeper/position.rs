//! A Minesweeper position, and reading one from text.

use std::io::{self, Read};

use crate::terminal::{Fallible, counted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Covered,
    /// Taken to be a mine.
    Flag,
    /// With the number of mines around it.
    Open(u8),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Position {
    /// Row by row. There is at least one.
    pub cells: Vec<Cell>,
    pub width: usize,
}

impl Position {
    /// One row a line and one character a cell. Blank lines and white space are skipped.
    pub fn read(text: impl Read) -> Fallible<Self> {
        let text = io::read_to_string(text)?;
        let (mut cells, mut first_row) = (Vec::new(), None);
        for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
            let start = cells.len();
            for (symbol, column) in line.chars().zip(1..).filter(|(symbol, _)| !symbol.is_whitespace()) {
                cells.push(match symbol {
                    '.' | '?' | '#' => Cell::Covered,
                    'F' | 'f' | '*' => Cell::Flag,
                    '0'..='8' => Cell::Open(symbol as u8 - b'0'),
                    _ => Err(format!(
                        "line {number}, column {column}: {symbol:?} is not a cell. \
                         Write 0 to 8 for an open cell, . for a covered one and F for a flag"
                    ))?,
                });
            }
            let length = cells.len() - start;
            if length > 0 {
                let (first, width) = *first_row.get_or_insert((number, length));
                if length != width {
                    let length = counted(length, "cell", "cells");
                    Err(format!(
                        "line {number} has {length}, but line {first} has {width}. An empty open cell is 0"
                    ))?;
                }
            }
        }
        Ok(Self { cells, width: first_row.ok_or("there is no board in it")?.1 })
    }

    /// The places of the cells around one.
    pub fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        let near = |middle: usize, end: usize| middle.saturating_sub(1)..end.min(middle + 2);
        let (rows, columns) =
            (near(at / self.width, self.cells.len() / self.width), near(at % self.width, self.width));
        let block = rows.flat_map(move |row| columns.clone().map(move |column| row * self.width + column));
        block.filter(move |&place| place != at)
    }

    pub fn name(&self, at: usize) -> String {
        format!("row {}, column {}", at / self.width + 1, at % self.width + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Position, String> {
        Position::read(text.as_bytes()).map_err(|error| error.to_string())
    }

    #[test]
    fn spacing_and_line_ends_do_not_matter() {
        let cells = vec![Cell::Open(1), Cell::Covered, Cell::Flag, Cell::Covered];
        for text in ["1.\nF.", "1.\rF.\r", "\r\n 1 ?\r\n\r\n*\t#\r\n"] {
            assert_eq!(read(text), Ok(Position { cells: cells.clone(), width: 2 }));
        }
    }

    #[test]
    fn a_bad_board_is_refused_with_its_place() {
        assert!(read("1.\n.9").unwrap_err().starts_with("line 2, column 2: '9'"));
        assert!(read("\n1.\n.").unwrap_err().starts_with("line 3 has 1 cell, but line 2 has 2"));
        assert_eq!(read(" \n").unwrap_err(), "there is no board in it");
    }
}
