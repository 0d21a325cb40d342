//! The cells, neighbours and edges of a rectangular board, as the indices that graph constraints take.

use std::ops::Range;

/// A rectangle of cells, numbered row by row from 0. An edge joins two cells that share a side.
///
/// ```
/// use arcwise::grid::Grid;
///
/// let grid = Grid::new(2, 3);
/// assert_eq!((grid.cell(1, 0), grid.position(5)), (Some(3), Some((1, 2))));
/// assert!(grid.neighbours(1).eq([0, 2, 4]));
/// assert!(grid.edges().eq([(0, 1), (0, 3), (1, 2), (1, 4), (2, 5), (3, 4), (4, 5)]));
/// assert_eq!(grid.edge_between(4, 1), Some(3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    row_count: usize,
    column_count: usize,
}

impl Grid {
    /// A grid of this height and width. Either may be 0.
    pub fn new(row_count: usize, column_count: usize) -> Self {
        Self { row_count, column_count }
    }

    /// The height.
    pub fn row_count(self) -> usize {
        self.row_count
    }

    /// The width.
    pub fn column_count(self) -> usize {
        self.column_count
    }

    /// The number of cells, saturating.
    pub fn cell_count(self) -> usize {
        self.row_count.saturating_mul(self.column_count)
    }

    /// The number of edges, saturating.
    pub fn edge_count(self) -> usize {
        let count = |length: usize, line_count: usize| length.saturating_sub(1).saturating_mul(line_count);
        count(self.row_count, self.column_count).saturating_add(count(self.column_count, self.row_count))
    }

    /// Every cell.
    pub fn cells(self) -> Range<usize> {
        0..self.cell_count()
    }

    /// The cell in this row and column, or `None` outside the grid.
    pub fn cell(self, row: usize, column: usize) -> Option<usize> {
        (row < self.row_count && column < self.column_count).then_some(())?;
        row.checked_mul(self.column_count)?.checked_add(column)
    }

    /// The row and the column of a cell, or `None` outside the grid.
    pub fn position(self, cell: usize) -> Option<(usize, usize)> {
        (cell < self.cell_count()).then(|| (cell / self.column_count, cell % self.column_count))
    }

    /// The cells that share a side with `cell`, in ascending order.
    pub fn neighbours(self, cell: usize) -> impl Iterator<Item = usize> + Clone {
        let list_positions = |(row, column): (usize, usize)| {
            [
                (row.wrapping_sub(1), column),
                (row, column.wrapping_sub(1)),
                (row, column + 1),
                (row + 1, column),
            ]
        };
        self.position(cell).into_iter().flat_map(list_positions).filter_map(move |it| self.cell(it.0, it.1))
    }

    /// Every edge, as its two cells, in ascending order. An edge's index is its position in this list.
    pub fn edges(self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let list_later =
            move |cell| self.neighbours(cell).filter(move |&it| it > cell).map(move |it| (cell, it));
        self.cells().flat_map(list_later)
    }

    /// The edges within rows, as a cell and the one to its right.
    pub fn horizontal_edges(self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.edges().filter(move |(first, second)| second - first != self.column_count)
    }

    /// The edges within columns, as a cell and the one below it.
    pub fn vertical_edges(self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.edges().filter(move |(first, second)| second - first == self.column_count)
    }

    /// The [`edges`](Self::edges), each with the next of `conditions`, for as long as both last.
    pub fn edges_with<C>(
        self,
        conditions: impl IntoIterator<Item = C>,
    ) -> impl Iterator<Item = (usize, usize, C)> {
        self.edges().zip(conditions).map(|((first, second), condition)| (first, second, condition))
    }

    /// The index of the edge between two cells, or `None` unless they are neighbours.
    pub fn edge_between(self, first: usize, second: usize) -> Option<usize> {
        let (first, second) = (first.min(second), first.max(second));
        let (row, column) = self.position(first).filter(|_| self.neighbours(first).any(|it| it == second))?;
        let is_after_horizontal = second - first == self.column_count && column + 1 < self.column_count;
        // Each earlier cell has an edge to its right unless it ends a row, and one down unless it is in the last row.
        let vertical_count = if row + 1 < self.row_count { first } else { first - column };
        (first - row).checked_add(vertical_count + usize::from(is_after_horizontal))
    }

    /// The grid whose cells are the corners of these cells, and whose edges are their sides.
    pub fn corners(self) -> Self {
        Self::new(self.row_count.saturating_add(1), self.column_count.saturating_add(1))
    }

    /// For each cell, the indices of its top, left, right and bottom sides among the edges of
    /// [`corners`](Self::corners).
    ///
    /// ```
    /// let sides: Vec<_> = arcwise::grid::Grid::new(1, 2).sides().collect();
    /// assert_eq!(sides, [[0, 1, 3, 5], [2, 3, 4, 6]]);
    /// ```
    pub fn sides(self) -> impl Iterator<Item = [usize; 4]> + Clone {
        let corners = self.corners();
        self.cells().map_while(move |cell| {
            let (row, column) = self.position(cell)?;
            let (top, bottom) = (corners.cell(row, column)?, corners.cell(row + 1, column)?);
            let find = |first, second| corners.edge_between(first, second);
            Some([
                find(top, top + 1)?,
                find(top, bottom)?,
                find(top + 1, bottom + 1)?,
                find(bottom, bottom + 1)?,
            ])
        })
    }
}
