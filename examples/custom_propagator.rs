//! A constraint of your own, for the skyscrapers puzzle: fill a Latin square with heights, so that from each
//! end of each row and column the given number of towers can be seen.
//!
//! `cargo run --example custom_propagator`

mod terminal;

use std::process::ExitCode;

use arcwise::constraints::all_different;
use arcwise::propagator::{View, WipeOut};
use arcwise::{AnyVar, Model, Propagator, Var};

/// Exactly `count` of the towers are taller than all those before them.
struct Visible {
    towers: Vec<Var<u8>>,
    count: usize,
}

impl Propagator for Visible {
    fn scope(&self) -> Vec<AnyVar> {
        self.towers.iter().map(|tower| tower.any()).collect()
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        // The tallest tower so far is at least `low` and at most `high`.
        let (mut low, mut high, mut surely_seen, mut perhaps_seen) = (0, 0, 0, 0);
        for &tower in &self.towers {
            let (least, most) = view.bounds(tower);
            surely_seen += usize::from(least > high);
            perhaps_seen += usize::from(most > low);
            (low, high) = (low.max(least), high.max(most));
        }
        // With every tower fixed the two are equal, so this alone makes the propagator correct.
        if !(surely_seen..=perhaps_seen).contains(&self.count) {
            return Err(WipeOut);
        }
        // The rest makes it faster: when no tower can be spared, all that may be seen must be.
        if perhaps_seen == self.count {
            let mut low = 0;
            for &tower in &self.towers {
                let (least, most) = view.bounds(tower);
                if most > low {
                    view.retain(tower, |&height| height > low)?;
                }
                low = low.max(least);
            }
        }
        Ok(())
    }
}

/// The towers seen from the left and the right of each row, and from the top and the bottom of each column.
const ROWS: [[usize; 2]; 5] = [[1, 4], [2, 1], [3, 2], [2, 3], [2, 2]];
const COLUMNS: [[usize; 2]; 5] = [[1, 4], [2, 2], [3, 1], [3, 3], [2, 2]];

fn solutions() -> arcwise::Result<Vec<[Vec<u8>; 5]>> {
    let mut model = Model::new();
    let rows: [[Var<u8>; 5]; 5] = ROWS.map(|_| model.var_array(1..=5));
    let columns = (0..5).map(|at| rows.map(|row| row[at]));
    for (line, [front, back]) in rows.into_iter().zip(ROWS).chain(columns.zip(COLUMNS)) {
        model.add(all_different(line));
        model.add(Visible { towers: line.into(), count: front });
        model.add(Visible { towers: line.into_iter().rev().collect(), count: back });
    }
    model
        .solver()?
        .solutions()
        .map(|found| found.map(|solution| rows.map(|row| solution.values(row))))
        .collect()
}

fn main() -> ExitCode {
    terminal::run(|terminal| {
        terminal.print(solutions()?.iter().flatten().map(|row| format!("{row:?}\n")).collect::<String>())?;
        Ok(ExitCode::SUCCESS)
    })
}

#[test]
fn the_propagator_agrees_with_the_definition() {
    let seen = |line: &[u8]| (0..line.len()).filter(|&at| line[..at].iter().all(|&it| it < line[at])).count();
    for count in 0..=5 {
        arcwise::testing::Harness::new(vec![1..=4; 4])
            .check(
                |model, xs| _ = model.add(Visible { towers: xs.to_vec(), count }),
                |line| seen(line) == count,
            )
            .unwrap();
    }
}

#[test]
fn the_only_solution_is_the_square_that_the_clues_were_taken_from() {
    let square = [[5, 4, 3, 1, 2], [4, 3, 1, 2, 5], [3, 2, 4, 5, 1], [1, 5, 2, 4, 3], [2, 1, 5, 3, 4]];
    assert_eq!(solutions().unwrap(), [square]);
}
