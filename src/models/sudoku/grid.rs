//! A puzzle or a solution.

use std::fmt;

use super::{BoxShape, Cell, Symbols};
use crate::models::InputError;

/// A number from 1 up in each cell, or a blank. It prints on one line, with `.` for a blank.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Grid {
    pub(super) shape: BoxShape,
    /// Row by row, with 0 for a blank.
    pub(super) numbers: Vec<u8>,
}

impl Grid {
    /// All blanks.
    pub fn empty(shape: BoxShape) -> Self {
        Self { shape, numbers: vec![0; shape.size().pow(2)] }
    }

    /// From its numbers, row by row, with 0 for a blank. They may break the rules.
    pub fn new(shape: BoxShape, numbers: Vec<u8>) -> Result<Self, InputError> {
        let size = shape.size();
        let problem = if numbers.len() != size * size {
            format!("has {} cells, not {}", size * size, numbers.len())
        } else if let Some(number) = numbers.iter().find(|&&number| usize::from(number) > size) {
            format!("has no number {number}")
        } else {
            return Ok(Self { shape, numbers });
        };
        Err(InputError::new(format!("a {size}x{size} grid {problem}")))
    }

    /// The shape of its boxes.
    pub fn shape(&self) -> BoxShape {
        self.shape
    }

    /// Its numbers, row by row, with 0 for a blank.
    pub fn numbers(&self) -> &[u8] {
        &self.numbers
    }

    /// The number in a cell, unless that is blank or outside the grid.
    pub fn get(&self, cell: Cell) -> Option<u8> {
        self.shape.contains(cell).then(|| self.numbers[self.shape.index(cell)]).filter(|&number| number != 0)
    }

    /// The same grid with one cell changed; 0 blanks it.
    ///
    /// # Panics
    ///
    /// If the cell or the number is outside the grid.
    #[must_use]
    pub fn with(&self, cell: Cell, number: u8) -> Self {
        let size = self.shape.size();
        assert!(usize::from(number) <= size, "a {size}x{size} grid has no number {number}");
        let mut grid = self.clone();
        grid.numbers[self.shape.index(cell)] = number;
        grid
    }

    /// The same grid with the other cells blank.
    pub(super) fn keeping(&self, keep: impl Fn(Cell) -> bool) -> Self {
        let kept = |(cell, &number)| if keep(cell) { number } else { 0 };
        Self { shape: self.shape, numbers: self.shape.cells().zip(&self.numbers).map(kept).collect() }
    }

    /// The filled cells and their numbers.
    pub fn clues(&self) -> impl Iterator<Item = (Cell, u8)> + Clone {
        self.shape.cells().filter_map(|cell| Some((cell, self.get(cell)?)))
    }

    /// The cells in which another grid differs from this one.
    pub fn differences(&self, other: &Self) -> Vec<Cell> {
        self.shape.cells().filter(|&cell| self.get(cell) != other.get(cell)).collect()
    }

    /// On one line in these symbols.
    pub fn to_line(&self, symbols: &Symbols) -> String {
        self.numbers.iter().map(|&number| symbols.show(number)).collect()
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_line(&Symbols::standard(self.shape)))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({}, {self})", self.shape)
    }
}
