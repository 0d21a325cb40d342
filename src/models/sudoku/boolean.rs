//! Sudoku as a satisfiability problem: a Boolean for each cell and number.

use std::io;
use std::ops::Not;

use super::{BoxShape, Cell, Grid};
use crate::constraints::clause;
use crate::{Model, Var};

/// That a cell holds a number, or with `!` that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    /// Which Boolean it is: `(row * size + column) * size + number - 1`.
    pub variable: usize,
    /// The value that makes the literal true.
    pub holds: bool,
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

/// Which rules to state. Both have the same solutions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Each cell holds exactly one number, and each house holds each number at least once.
    Ground,
    /// Also that a house holds each number at most once. That follows, but a solver is far quicker if told.
    WithDerived,
}

/// A puzzle in conjunctive normal form.
///
/// ```
/// use arcwise::models::sudoku::{BoxShape, Cnf, Grid, Rules};
///
/// let (model, booleans) = Cnf::new(&Grid::empty(BoxShape::FOUR), Rules::Ground).model();
/// assert_eq!(booleans.len(), 64);
/// assert_eq!(model.solver()?.count()?, 288u32.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cnf {
    shape: BoxShape,
    clauses: Vec<Vec<Literal>>,
}

fn holds(shape: BoxShape, cell: Cell, number: usize) -> Literal {
    Literal { variable: shape.index(cell) * shape.size() + number - 1, holds: true }
}

/// For each house and number, that one of its cells holds the number.
fn places(shape: BoxShape) -> impl Iterator<Item = Vec<Literal>> {
    shape.houses().flat_map(move |house| {
        (1..=shape.size())
            .map(move |number| shape.cells_of(house).map(|cell| holds(shape, cell, number)).collect())
    })
}

fn at_most_one(literals: Vec<Literal>) -> impl Iterator<Item = Vec<Literal>> {
    let pairs = (0..literals.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs.map(move |(first, second)| vec![!literals[first], !literals[second]])
}

impl Cnf {
    /// The rules, and a clause of one literal for each clue.
    pub fn new(puzzle: &Grid, rules: Rules) -> Self {
        let shape = puzzle.shape();
        let mut clauses = Vec::new();
        for cell in shape.cells() {
            let numbers: Vec<_> = (1..=shape.size()).map(|number| holds(shape, cell, number)).collect();
            clauses.push(numbers.clone());
            clauses.extend(at_most_one(numbers));
        }
        clauses.extend(places(shape));
        if rules == Rules::WithDerived {
            clauses.extend(Self::derived_clauses(shape));
        }
        clauses.extend(puzzle.clues().map(|(cell, number)| vec![holds(shape, cell, number.into())]));
        Self { shape, clauses }
    }

    /// What [`Rules::WithDerived`] adds: no two cells of a house hold the same number.
    pub fn derived_clauses(shape: BoxShape) -> impl Iterator<Item = Vec<Literal>> {
        places(shape).flat_map(at_most_one)
    }

    /// The clauses. In each, at least one literal is true.
    pub fn clauses(&self) -> &[Vec<Literal>] {
        &self.clauses
    }

    /// The clauses as a model, with its Booleans in the order of [`Literal::variable`].
    pub fn model(&self) -> (Model, Vec<Var<bool>>) {
        let mut model = Model::new();
        let booleans = model.vars(self.shape.size().pow(3), [false, true]);
        for literals in &self.clauses {
            model.add(clause(literals.iter().map(|literal| booleans[literal.variable].is(literal.holds))));
        }
        (model, booleans)
    }

    /// The grid that values of those Booleans describe.
    pub fn grid(&self, booleans: &[bool]) -> Grid {
        let mut grid = Grid::empty(self.shape);
        for (number, choices) in grid.numbers.iter_mut().zip(booleans.chunks(self.shape.size())) {
            *number = choices.iter().position(|&holds| holds).map_or(0, |at| at as u8 + 1);
        }
        grid
    }

    /// Writes it in the DIMACS format that SAT solvers read.
    pub fn write_dimacs(&self, mut out: impl io::Write) -> io::Result<()> {
        let size = self.shape.size();
        writeln!(out, "c Sudoku, {size}x{size} with boxes of {}", self.shape)?;
        writeln!(
            out,
            "c Variable ((r - 1) * {size} + c - 1) * {size} + n is true if row r, column c holds n"
        )?;
        writeln!(out, "p cnf {} {}", size.pow(3), self.clauses.len())?;
        for literals in &self.clauses {
            for literal in literals {
                write!(out, "{}{} ", if literal.holds { "" } else { "-" }, literal.variable + 1)?;
            }
            writeln!(out, "0")?;
        }
        Ok(())
    }
}
