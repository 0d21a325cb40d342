//! Reading puzzles from files.
//!
//! | stage | modules |
//! |---|---|
//! | lines to [`Entry`] values | [`classify`], which dispatches to [`cells`], [`table`] and [`document`] |
//! | entries to the tokens of one grid | [`assemble`], [`sheet`] |
//! | tokens to numbers | [`alphabet`] |

mod alphabet;
mod assemble;
mod cells;
mod classify;
mod document;
mod fields;
mod sheet;
mod table;

use std::io::BufRead;
use std::str::FromStr;

use self::assemble::Assembler;
use super::{BoxShape, Grid, Symbols};
use crate::models::InputError;

/// The sizes that are recognised without being told.
const USUAL_SIZES: [usize; 7] = [4, 6, 8, 9, 12, 16, 25];

/// What overrides the guesses that [`read_puzzles`] makes. Either one fixes the size.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// By default, as square as can be and wider than high.
    pub shape: Option<BoxShape>,
    /// By default, those that the puzzle uses.
    pub symbols: Option<Symbols>,
}

impl ReadOptions {
    /// The shape that these options fix, if they do. It is an error if they disagree on the size.
    pub fn shape(&self) -> Result<Option<BoxShape>, InputError> {
        match (self.shape, self.symbols.as_ref().map(Symbols::size)) {
            (Some(shape), Some(size)) if size != shape.size() => {
                Err(InputError::new(format!("boxes of {shape} need {} symbols, not {size}", shape.size())))
            }
            (None, Some(size)) => BoxShape::for_size(size).map(Some),
            (shape, _) => Ok(shape),
        }
    }

    fn get_size(&self) -> Option<usize> {
        self.shape.map(BoxShape::size).or(self.symbols.as_ref().map(Symbols::size))
    }

    fn allows_size(&self, size: usize) -> bool {
        self.get_size().map_or(USUAL_SIZES.contains(&size), |only| only == size)
    }

    /// Whether a grid of an allowed size has `cell_count` cells.
    fn allows_cell_count(&self, cell_count: usize) -> bool {
        let size = cell_count.isqrt();
        size * size == cell_count && self.allows_size(size)
    }

    /// Whether `cell_count` cells can be a row or a puzzle.
    fn allows_line_length(&self, cell_count: usize) -> bool {
        self.allows_size(cell_count) || self.allows_cell_count(cell_count)
    }
}

/// A puzzle as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    /// Its clues.
    pub grid: Grid,
    /// The symbols that it was written in.
    pub symbols: Symbols,
    /// The line on which its cells start, from 1.
    pub line: usize,
}

/// One cell as it was written.
#[derive(Clone, Copy, Debug)]
struct Token {
    symbol: char,
    /// Whether it was a decimal number, such as 12 for the symbol `C`.
    is_decimal: bool,
    line: usize,
    column: usize,
}

impl Token {
    fn new(symbol: char, line: usize, column: usize) -> Self {
        Self { symbol, is_decimal: false, line, column }
    }

    fn create_error(&self, message: String) -> InputError {
        InputError::new(message).on_line(self.line).at_column(self.column)
    }
}

/// A line, a CSV record, or a value of a JSON or XML document.
struct Entry {
    line: usize,
    content: Content,
}

enum Content {
    /// A puzzle or one row of a puzzle. `is_complete` if a note or a table column rules out a row.
    Cells {
        tokens: Vec<Token>,
        is_complete: bool,
    },
    /// A row of a spreadsheet, with `None` for each empty cell.
    SheetRow(Vec<Option<Token>>),
    /// Text that is valid only as a title.
    Title(String),
    /// Metadata, or the end of an array of rows. Valid anywhere except inside a grid.
    Boundary,
    Error(InputError),
}

impl From<InputError> for Entry {
    fn from(error: InputError) -> Self {
        Self { line: error.line.unwrap_or(0), content: Content::Error(error) }
    }
}

/// Reads puzzles one at a time, in any of the formats in the manual.
///
/// | format | feature |
/// |---|---|
/// | one puzzle a line, or one row a line | none |
/// | a CSV file of puzzles, or a spreadsheet of one grid | `csv` |
/// | JSON, and Python or C arrays | `json` |
/// | OpenSudoku XML | `xml` |
///
/// If the format's feature is disabled, the error names the feature.
///
/// ```
/// use arcwise::models::sudoku::{ReadOptions, read_puzzles};
///
/// let file = "Grid 01\n1.|..\n..|2.\n--+--\n.3|..\n..|.4\n";
/// let puzzle = read_puzzles(file.as_bytes(), ReadOptions::default()).next().unwrap()?;
/// assert_eq!(puzzle.grid, "1.....2..3.....4".parse()?);
/// # Ok::<(), arcwise::models::InputError>(())
/// ```
pub fn read_puzzles<R: BufRead>(source: R, options: ReadOptions) -> Puzzles<R> {
    Puzzles { assembler: Assembler::new(source, options), has_ended: false }
}

/// The iterator that [`read_puzzles`] returns. It ends after an error, and a file with no puzzle is one.
pub struct Puzzles<R> {
    assembler: Assembler<R>,
    has_ended: bool,
}

impl<R: BufRead> Puzzles<R> {
    fn read_puzzle(&mut self) -> Result<Option<Puzzle>, InputError> {
        let shape = self.assembler.options.shape()?;
        let Some(tokens) = self.assembler.read_grid()? else { return Ok(None) };
        let (options, size) = (&self.assembler.options, tokens.len().isqrt());
        let shape = shape.map_or_else(|| BoxShape::for_size(size), Ok)?;
        let symbols = options.symbols.clone().map_or_else(|| alphabet::infer_symbols(&tokens, size), Ok)?;
        let grid = Grid::new(shape, alphabet::decode_tokens(&tokens, &symbols)?)?;
        Ok(Some(Puzzle { grid, symbols, line: tokens[0].line }))
    }
}

impl<R: BufRead> Iterator for Puzzles<R> {
    type Item = Result<Puzzle, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = if self.has_ended { None } else { self.read_puzzle().transpose() };
        self.has_ended = !matches!(item, Some(Ok(_)));
        item
    }
}

/// One puzzle, in any form that [`read_puzzles`] takes.
impl FromStr for Grid {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let puzzles: Result<Vec<_>, _> =
            read_puzzles(text.as_bytes(), ReadOptions::default()).take(2).collect();
        match &puzzles?[..] {
            [only] => Ok(only.grid.clone()),
            _ => Err(InputError::new("there is more than one puzzle in it")),
        }
    }
}
