//! Counts the pentomino tilings of a rectangle, against two dancing-links crates.

#[path = "../../../tests/support/pentominoes.rs"]
mod placements;

use std::ops::ControlFlow;

use arcwise::Model;
use arcwise::constraints::sum;
use exact_covers::{DlSolver, Solver};

use self::placements::{ITEM_COUNT, list_placements};
use crate::measure;

fn count_with_arcwise(placements: &[Vec<usize>]) -> arcwise::Result<u64> {
    let mut model = Model::new();
    let is_used = model.vars(placements.len(), 0..=1);
    for item in 0..ITEM_COUNT {
        let covering = placements.iter().zip(&is_used).filter(|it| it.0.contains(&item));
        model.add(sum(Vec::from_iter(covering.map(|it| *it.1))).equals(1));
    }
    Ok(model.solver()?.count()?.try_into().unwrap_or(u64::MAX))
}

fn count_with_exact_covers(items: &[usize], placements: &[Vec<usize>]) -> u64 {
    let (mut solver, mut count) = (DlSolver::<_, ()>::new(items, &[]), 0);
    placements.iter().for_each(|placement| solver.add_option(placement, []));
    solver.solve(|_| {
        count += 1;
        ControlFlow::Continue(())
    });
    count
}

fn count_with_dlx_rs(placements: &[Vec<usize>]) -> u64 {
    let mut solver = dlx_rs::Solver::new(ITEM_COUNT);
    for (index, placement) in placements.iter().enumerate() {
        solver.add_option(index, &Vec::from_iter(placement.iter().map(|item| item + 1)));
    }
    solver.count() as u64
}

pub fn compare(row_count: i32) -> Result<(), Box<dyn std::error::Error>> {
    if !(3..=6).contains(&row_count) {
        return Err("ROWS is 3, 4, 5 or 6".into());
    }
    let (placements, items) = (&list_placements(row_count), &Vec::from_iter(0..ITEM_COUNT));
    let report =
        |name: &str, (count, seconds): (u64, f64)| println!("{name:12} {count} tilings in {seconds:.3} s");
    let (count, seconds) = measure(|| count_with_arcwise(placements));
    report("arcwise", (count?, seconds));
    report("exact-covers", measure(|| count_with_exact_covers(items, placements)));
    report("dlx-rs", measure(|| count_with_dlx_rs(placements)));
    Ok(())
}
