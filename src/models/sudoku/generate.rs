//! New puzzles.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::{Cell, Grid, Sudoku};
use crate::Result;
use crate::models::mistake;

/// The largest size at which clues are removed in one pass. Changing it changes the puzzle for a seed.
const MAX_SINGLE_PASS_SIZE: usize = 12;

impl Sudoku {
    /// The largest size that [`generate`](Self::generate) takes. Past it, showing that no clue can be spared
    /// takes far longer.
    pub const MAX_GENERATED_SIZE: usize = 16;

    /// A random puzzle with one solution and no clue to spare.
    ///
    /// No step depends on the search order or on a limit, so a seed gives the same puzzle on every machine and
    /// with any number of threads.
    pub fn generate(&self, seed: u64) -> Result<Grid> {
        let size = self.shape().size();
        if size > Self::MAX_GENERATED_SIZE {
            let problem = format!("puzzles go up to {0}x{0}, not {size}x{size}", Self::MAX_GENERATED_SIZE);
            return Err(mistake("generate", problem));
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut numbers: Vec<u8> = (1..=size as u8).collect();
        let mut cells: Vec<Cell> = self.shape().cells().collect();
        let mut grid = Grid::empty(self.shape());

        for &cell in &cells {
            numbers.shuffle(&mut random);
            for &number in &numbers {
                grid = grid.with(cell, number);
                if self.given(&grid)?.count_up_to(1)? == 1 {
                    break;
                }
            }
        }
        let solution = self.given(&grid)?.solve()?.expect("each clue was checked to have a solution");
        cells.shuffle(&mut random);
        if size > MAX_SINGLE_PASS_SIZE {
            // First remove the clues that propagation restores. That leaves a puzzle that needs no search and is
            // nearly minimal, which keeps the uniqueness checks below cheap.
            for &cell in &cells {
                let sparser = grid.with(cell, 0);
                if self
                    .given(&sparser)?
                    .propagate()?
                    .is_some_and(|domains| domains.size(self.cell(cell)) == 1)
                {
                    grid = sparser;
                }
            }
            cells.retain(|&cell| grid.get(cell).is_some());
        }
        let candidates: Vec<_> = cells.iter().map(|&cell| self.cell(cell)).collect();
        let rules = self.given(&Grid::empty(self.shape()))?;
        let clues = rules
            .minimal_clues_in_order(&solution, &candidates)?
            .expect("the clues so far have one solution");
        let is_spare = |&cell: &Cell| clues.iter().all(|clue| clue.0 != self.cell(cell));
        Ok(cells.into_iter().filter(is_spare).fold(grid, |grid, cell| grid.with(cell, 0)))
    }
}
