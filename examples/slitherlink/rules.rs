//! The rules of Slitherlink: one loop along the sides of the cells, and each clue counts the sides that it takes.

use std::collections::HashMap;

use arcwise::constraints::{single_cycle, sum};
use arcwise::grid::Grid;
use arcwise::{Model, Result, Solution, Solver, Var};

use super::puzzle::Puzzle;

pub struct Rules {
    grid: Grid,
    /// By edge of the grid of corners.
    pub is_drawn: Vec<Var<bool>>,
    /// By cell.
    side_counts: Vec<Var<u8>>,
    pub solver: Solver,
}

impl Rules {
    pub fn new(grid: Grid) -> Result<Self> {
        let mut model = Model::new();
        let is_drawn = model.vars(grid.corners().edge_count(), [false, true]);
        model.add(single_cycle(grid.corners().edges_with(&is_drawn)));
        let side_counts = model.vars(grid.cell_count(), 0..=4);
        for (sides, &side_count) in grid.sides().zip(&side_counts) {
            model.add(sum(sides.map(|edge| is_drawn[edge])).equals(side_count));
        }
        Ok(Self { grid, is_drawn, side_counts, solver: model.solver()? })
    }

    pub fn given(&self, puzzle: &Puzzle) -> Solver {
        let clues = self.side_counts.iter().zip(&puzzle.clues);
        self.solver.given_all(clues.filter_map(|(&var, &clue)| Some((var, clue?))))
    }

    /// A puzzle with one solution and no clue to spare, and that solution.
    pub fn generate(&self, seed: u64) -> Result<(Puzzle, Solution)> {
        let solver = self.solver.seed(seed);
        let mut loops = solver.random_solutions();
        loop {
            // A random loop can close after a few steps, which makes a dull puzzle.
            let candidates = loops.by_ref().take(16).collect::<Result<Vec<_>>>()?;
            let measure = |solution: &Solution| self.is_drawn.iter().filter(|&&it| solution[it]).count();
            let solution = candidates.into_iter().max_by_key(measure).expect("every board has a loop");
            // Two loops can have the same count in every cell, and then neither makes a puzzle.
            if let Some(given) = solver.minimal_clues(&solution, &self.side_counts)? {
                let given = HashMap::<_, _>::from_iter(given);
                let clues = self.side_counts.iter().map(|var| given.get(var).copied()).collect();
                return Ok((Puzzle { grid: self.grid, clues }, solution));
            }
        }
    }
}
