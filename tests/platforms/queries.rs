//! Queries for a WebAssembly module. `run.mjs` calls them and checks their results.
#![cfg(target_family = "wasm")]

use std::time::Duration;

use arcwise::constraints::{Interval, all_different, max, no_overlap};
use arcwise::{Error, Model, SearchMethod, StopReason, Var};
use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, JsError>;

fn build_queens(size: i32) -> (Model, Vec<Var<i32>>) {
    let mut model = Model::new();
    let rows = model.vars(size as usize, 0..size);
    for slope in [-1, 0, 1] {
        let lines =
            Vec::from_iter((0..).zip(&rows).map(|(column, &row)| model.map(row, |it| it + slope * column)));
        model.add(all_different(lines));
    }
    (model, rows)
}

#[wasm_bindgen]
pub fn get_instruction_set() -> String {
    format!("{:?}", fearless_simd::Level::new())
}

#[wasm_bindgen]
pub fn count_queens(size: i32) -> Result<String> {
    Ok(build_queens(size).0.solver()?.threads(0).count()?.to_string())
}

#[wasm_bindgen]
pub fn solve_queens(size: i32) -> Result<Option<Vec<i32>>> {
    let (model, rows) = build_queens(size);
    Ok(model.solver()?.solve()?.map(|solution| solution.values(rows)))
}

/// Under a time limit, the setup of a long chain would run on another thread if there could be one.
#[wasm_bindgen]
pub fn count_colourings(length: usize) -> Result<String> {
    let mut model = Model::new();
    let xs = model.vars(length, 0..3);
    model.binary_fn_all(xs.windows(2).map(|pair| (pair[0], pair[1])), |a, b| a != b);
    Ok(model.solver()?.time_limit(Duration::from_secs(600)).count()?.to_string())
}

#[wasm_bindgen]
pub fn find_least_factor(product: i64) -> Result<Option<i64>> {
    let mut model = Model::new();
    let factors = model.int_vars(2, 2..=1 << 50);
    model.add((factors[0] * factors[1]).equals(product));
    Ok(model.solver()?.minimize(factors[0])?.map(|optimum| optimum.value()))
}

/// From a `size` of 2^16, the number of pairs does not fit a 32-bit `usize`.
#[wasm_bindgen]
pub fn count_pairs_with_sum(size: i32, total: i64) -> Result<String> {
    let mut model = Model::new();
    let [x, y] = model.var_array(0..size);
    model.add((x + y).equals(total));
    Ok(model.solver()?.count()?.to_string())
}

/// Three variables with three values left each, at value indices past 2^32.
#[wasm_bindgen]
pub fn count_wide_permutations() -> Result<String> {
    let mut model = Model::new();
    let xs = model.int_vars(3, 0..=1 << 50);
    xs.iter().for_each(|x| _ = model.add(x.at_least((1 << 50) - 2)));
    model.add(all_different(&xs));
    let solver = model.solver()?;
    Ok(format!("{} {}", solver.count()?, solver.solutions().flatten().count()))
}

#[wasm_bindgen]
pub fn minimize_makespan(task_count: usize, duration: i64) -> Result<Option<i64>> {
    let mut model = Model::new();
    let starts = model.int_vars(task_count, 0..=1 << 50);
    let tasks = Vec::from_iter(starts.iter().map(|start| Interval::new(start, duration)));
    model.add(no_overlap(&tasks));
    let solver = model.solver()?.search_by(SearchMethod::ClauseLearning);
    Ok(solver.minimize(max(tasks.iter().map(Interval::end)))?.map(|optimum| optimum.value()))
}

/// Returns whether a count that would take years was stopped by its time limit.
#[wasm_bindgen]
pub fn count_until_timeout(milliseconds: u32) -> Result<bool> {
    let solver = build_queens(24).0.solver()?.time_limit(Duration::from_millis(milliseconds.into()));
    Ok(matches!(solver.count(), Err(Error::Stopped(stopped)) if stopped.reason() == StopReason::TimeLimit))
}
