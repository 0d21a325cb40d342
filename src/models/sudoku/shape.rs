//! The geometry of a grid: its boxes, cells and houses.

use std::fmt;
use std::str::FromStr;

use crate::models::InputError;

/// The height and width of a box. Their product is the size of the grid.
///
/// It parses from `HxW`, or from a size, which gets boxes as square as can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoxShape {
    height: u8,
    width: u8,
}

impl BoxShape {
    /// The most cells in a row.
    pub const MAX_SIZE: usize = 25;
    /// A 4x4 grid.
    pub const FOUR: Self = Self { height: 2, width: 2 };
    /// A 9x9 grid.
    pub const NINE: Self = Self { height: 3, width: 3 };

    /// Boxes of 1 to [`MAX_SIZE`](Self::MAX_SIZE) cells. Boxes one cell high make a Latin square.
    pub fn new(height: usize, width: usize) -> Result<Self, InputError> {
        match height.saturating_mul(width) {
            1..=Self::MAX_SIZE => Ok(Self { height: height as u8, width: width as u8 }),
            _ => Err(InputError::new(format!(
                "a box has 1 to {} cells, so {height}x{width} cannot be one; a 9x9 grid has boxes of 3x3",
                Self::MAX_SIZE
            ))),
        }
    }

    /// The boxes of a grid of this size that are as square as can be, and wider than high.
    pub fn for_size(size: usize) -> Result<Self, InputError> {
        if !(1..=Self::MAX_SIZE).contains(&size) {
            return Err(InputError::new(format!("a grid has 1 to {} cells in a row", Self::MAX_SIZE)));
        }
        let height = (1..=size.isqrt()).rfind(|&height| size.is_multiple_of(height)).unwrap_or(1);
        Self::new(height, size / height)
    }

    /// The rows in a box.
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// The columns in a box.
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// The cells in a row, a column or a box, and so the number of symbols.
    pub fn size(self) -> usize {
        self.height() * self.width()
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.size()).flat_map(move |row| self.cells_of(House::Row(row)))
    }

    /// Every row, column and box.
    pub fn houses(self) -> impl Iterator<Item = House> {
        [House::Row, House::Column, House::Box].into_iter().flat_map(move |house| (0..self.size()).map(house))
    }

    /// The cells of one house, in reading order.
    pub fn cells_of(self, house: House) -> impl Iterator<Item = Cell> + Clone {
        let (height, width) = (self.height(), self.width());
        (0..self.size()).map(move |at| match house {
            House::Row(row) => Cell { row, column: at },
            House::Column(column) => Cell { row: at, column },
            House::Box(number) => Cell {
                row: number / height * height + at / width,
                column: number % height * width + at % width,
            },
        })
    }

    pub(super) fn contains(self, cell: Cell) -> bool {
        cell.row.max(cell.column) < self.size()
    }

    /// A cell's place among [`cells`](Self::cells).
    pub(super) fn index(self, cell: Cell) -> usize {
        assert!(self.contains(cell), "{cell} is outside a {0}x{0} grid", self.size());
        cell.row * self.size() + cell.column
    }
}

impl FromStr for BoxShape {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let sides: Result<Vec<usize>, _> =
            text.split(['x', 'X', '×']).map(|side| side.trim().parse()).collect();
        match sides.as_deref() {
            Ok(&[size]) => Self::for_size(size),
            Ok(&[height, width]) => Self::new(height, width),
            _ => Err(InputError::new("write the height and width of a box, such as 2x3")),
        }
    }
}

impl fmt::Display for BoxShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.height, self.width)
    }
}

/// A place in the grid, counted from 0. It prints counted from 1, as `r1c1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// From the top.
    pub row: usize,
    /// From the left.
    pub column: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}c{}", self.row + 1, self.column + 1)
    }
}

/// Cells that hold each number once, counted from 0. It prints counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum House {
    /// From the top.
    Row(usize),
    /// From the left.
    Column(usize),
    /// In reading order.
    Box(usize),
}

impl fmt::Display for House {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(number) => write!(f, "row {}", number + 1),
            Self::Column(number) => write!(f, "column {}", number + 1),
            Self::Box(number) => write!(f, "box {}", number + 1),
        }
    }
}
