//! Sudoku of any box shape up to 25x25: counting, explaining, hints, new puzzles, and files of them.
//!
//! ```
//! use arcwise::models::sudoku::{BoxShape, Grid, Sudoku};
//!
//! let sudoku = Sudoku::new(BoxShape::FOUR)?;
//! assert_eq!(sudoku.count(&Grid::empty(BoxShape::FOUR), 1000)?.count, 288);
//!
//! let puzzle = "1... ..2. .3.. ...4".parse()?;
//! let solution = sudoku.solve(&puzzle)?.expect("it has one");
//! assert_eq!(solution.to_string(), "1243342143122134");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod boolean;
mod clash;
mod draw;
mod generate;
mod grid;
mod hint;
mod model;
mod read;
mod shape;
mod symbols;

pub use answers::{Count, Verdict};
pub use boolean::{Cnf, Literal, Rules};
pub use draw::Drawing;
pub use grid::Grid;
pub use hint::{Elimination, Hint, Reason};
pub use model::Sudoku;
pub use read::{Puzzle, Puzzles, ReadOptions, read_puzzles};
pub use shape::{BoxShape, Cell, House};
pub use symbols::Symbols;
