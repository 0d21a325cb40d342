//! Why a puzzle has no solution.

use super::{Cell, Grid, Sudoku};
use crate::Result;

impl Sudoku {
    /// Clues that cannot all be right, though without any one of them the others can; `None` if there is a
    /// solution. A number that is in a house twice is named before anything subtler.
    ///
    /// ```
    /// use arcwise::models::sudoku::{BoxShape, Sudoku};
    ///
    /// let puzzle = "12.. ..3. .... ...1".parse()?;
    /// let clash = Sudoku::new(BoxShape::FOUR)?.clash(&puzzle)?.expect("row 1 has no place for a 3");
    /// assert_eq!(clash.iter().map(|cell| cell.to_string()).collect::<Vec<_>>(), ["r1c1", "r1c2", "r2c3"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn clash(&self, puzzle: &Grid) -> Result<Option<Vec<Cell>>> {
        let solver = self.given(puzzle)?;
        if let Some(pair) = repeated_clue(puzzle) {
            return Ok(Some(pair.into()));
        }
        let Some(conflict) = solver.conflict()? else { return Ok(None) };
        let mut suspects = puzzle.keeping(|cell| conflict.givens().contains(self.cell(cell)));
        // The conflict leaves out houses too, and with all of them in force fewer clues may be enough.
        for (cell, _) in suspects.clone().clues() {
            let fewer = suspects.with(cell, 0);
            if self.solve(&fewer)?.is_none() {
                suspects = fewer;
            }
        }
        Ok(Some(suspects.clues().map(|(cell, _)| cell).collect()))
    }
}

fn repeated_clue(puzzle: &Grid) -> Option<[Cell; 2]> {
    puzzle.shape.houses().find_map(|house| {
        let mut places = vec![None; puzzle.shape.size() + 1];
        let mut cells = puzzle.shape.cells_of(house);
        cells.find_map(|cell| Some([places[usize::from(puzzle.get(cell)?)].replace(cell)?, cell]))
    })
}
