//! The model: a variable for each cell, and all-different on each row, column and box.

use super::{BoxShape, Cell, Grid};
use crate::constraints::all_different;
use crate::models::mistake;
use crate::{Model, Result, Solution, Solver, Var};

/// The rules for one box shape, compiled once and used for any number of puzzles, from any thread.
#[derive(Clone, Debug)]
pub struct Sudoku {
    shape: BoxShape,
    cells: Vec<Var<u8>>,
    solver: Solver,
}

impl Sudoku {
    /// Compiles the rules.
    pub fn new(shape: BoxShape) -> Result<Self> {
        let mut model = Model::new();
        let numbers = 1..=shape.size() as u8;
        let cells: Vec<_> =
            shape.cells().map(|cell| model.named_var(cell.to_string(), numbers.clone())).collect();
        for house in shape.houses() {
            let members: Vec<_> = shape.cells_of(house).map(|cell| cells[shape.index(cell)]).collect();
            model.add(all_different(&members)).named(house.to_string());
        }
        Ok(Self { shape, cells, solver: model.solver()? })
    }

    /// The solver with a puzzle's clues given, for any question that it can answer.
    pub fn given(&self, puzzle: &Grid) -> Result<Solver> {
        if puzzle.shape != self.shape {
            let problem =
                format!("the puzzle has boxes of {}, but the rules have {}", puzzle.shape, self.shape);
            return Err(mistake("Sudoku", problem));
        }
        let filled = self.cells.iter().zip(&puzzle.numbers).filter(|&(_, &number)| number != 0);
        Ok(self.solver.given_all(filled.map(|(&cell, &number)| (cell, number))))
    }

    /// A solution of that solver, as a grid.
    pub fn grid(&self, solution: &Solution) -> Grid {
        Grid { shape: self.shape, numbers: solution.values(&self.cells) }
    }

    /// The same rules with settings, such as threads, limits or a cancel handle, applied to the solver.
    #[must_use]
    pub fn with_settings(&self, settings: impl FnOnce(&Solver) -> Solver) -> Self {
        Self { solver: settings(&self.solver), ..self.clone() }
    }

    /// The shape that it was compiled for.
    pub fn shape(&self) -> BoxShape {
        self.shape
    }

    /// The variable of a cell.
    ///
    /// # Panics
    ///
    /// If the cell is outside the grid.
    pub fn cell(&self, cell: Cell) -> Var<u8> {
        self.cells[self.shape.index(cell)]
    }
}
