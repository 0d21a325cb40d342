//! The next cell to fill in, and why.

use super::{Cell, Grid, House, Sudoku};
use crate::{Domains, Result};

/// A number that a blank cell has in every solution. Made by [`Sudoku::hint`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// Where it goes.
    pub cell: Cell,
    /// What goes there.
    pub number: u8,
    /// Why.
    pub reason: Reason,
    /// What was crossed out on the way, beyond the numbers that share a house with a cell.
    pub after: Vec<Elimination>,
}

/// Why a [`Hint`] is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The cell has no other number left.
    OnlyNumber,
    /// The number has no other place left in this house.
    OnlyPlace(House),
    /// No rule settles a cell, but each of these other numbers for it leads to a dead end.
    Trial(Vec<u8>),
}

/// Numbers that a cell cannot have, because other cells of a house need them all between them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Elimination {
    /// The house.
    pub house: House,
    /// The cell.
    pub cell: Cell,
    /// The numbers.
    pub numbers: Vec<u8>,
}

impl Sudoku {
    /// The simplest next step. There is none if the grid is full, has no solution, or has so many that they
    /// agree on no blank cell.
    ///
    /// ```
    /// use arcwise::models::sudoku::{BoxShape, Cell, House, Reason, Sudoku};
    ///
    /// let hint = Sudoku::new(BoxShape::FOUR)?.hint(&"1... ..2. .3.. ...4".parse()?)?.unwrap();
    /// assert_eq!((hint.cell, hint.number), (Cell { row: 1, column: 1 }, 4));
    /// assert_eq!(hint.reason, Reason::OnlyNumber);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn hint(&self, puzzle: &Grid) -> Result<Option<Hint>> {
        let solver = self.given(puzzle)?;
        let Some(solution) = solver.solve()? else { return Ok(None) };
        let (shape, mut stepper, mut after) = (self.shape(), solver.stepper()?, Vec::new());
        let houses: Vec<House> = shape.houses().collect();

        while let Some(step) = stepper.next_deduction()? {
            let house = houses[step.constraints()[0].number()];
            let is_pruned = |&cell: &Cell| step.variable() == Some(self.cell(cell).any());
            let Some(cell) = shape.cells_of(house).find(is_pruned) else { continue };
            let fixed = step.fixed(self.cell(cell)).copied();
            let is_clue = |number: u8| shape.cells_of(house).any(|cell| puzzle.get(cell) == Some(number));
            let numbers: Vec<u8> =
                step.removed(self.cell(cell)).copied().filter(|&it| !is_clue(it)).collect();
            if !numbers.is_empty() {
                if let Some(number) = fixed.filter(|&it| self.places(&stepper.domains(), house, it) == 1) {
                    return Ok(Some(Hint { cell, number, reason: Reason::OnlyPlace(house), after }));
                }
                after.push(Elimination { house, cell, numbers });
            }
            if let Some(number) = fixed {
                return Ok(Some(Hint { cell, number, reason: Reason::OnlyNumber, after }));
            }
        }

        let (left, Some(possible)) = (stepper.domains(), solver.possible_values()?) else { return Ok(None) };
        let is_forced = |&cell: &Cell| puzzle.get(cell).is_none() && possible.size(self.cell(cell)) == 1;
        Ok(shape.cells().filter(is_forced).min_by_key(|&cell| left.size(self.cell(cell))).map(|cell| {
            let number = solution[self.cell(cell)];
            let others: Vec<u8> = left.values(self.cell(cell)).copied().filter(|&it| it != number).collect();
            after.retain(|elimination| elimination.cell == cell);
            let reason = if others.is_empty() { Reason::OnlyNumber } else { Reason::Trial(others) };
            Hint { cell, number, reason, after }
        }))
    }

    fn places(&self, domains: &Domains, house: House, number: u8) -> usize {
        self.shape().cells_of(house).filter(|&cell| domains.contains(self.cell(cell), &number)).count()
    }
}
