//! Classic problems whose answers are published.

use arcwise::constraints::all_different;
use arcwise::{Model, Var};

/// The number of ways to place `n` queens, from `n = 0` (OEIS A000170).
pub const QUEENS: [u64; 15] = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14_200, 73_712, 365_596];

pub fn queens(n: usize) -> (Model, Vec<Var<usize>>) {
    let mut model = Model::new();
    let rows = model.vars(n, 0..n);
    model.add(all_different(&rows));
    for right in 0..n {
        for left in 0..right {
            model.binary_fn(rows[left], rows[right], |a, b| a.abs_diff(*b) != right - left);
        }
    }
    (model, rows)
}

/// A Golomb ruler: marks from 0, with all the gaps between them different.
pub fn golomb(marks: usize) -> (Model, Vec<Var<i64>>) {
    let mut model = Model::new();
    let longest = (marks * marks) as i64;
    let xs: Vec<_> = (0..marks).map(|at| model.var(0..=if at == 0 { 0 } else { longest })).collect();
    let mut gaps = Vec::new();
    for right in 0..marks {
        for left in 0..right {
            let gap = model.var(1..=longest);
            model.add((xs[right] - xs[left]).equals(gap));
            gaps.push(gap);
        }
    }
    model.add(all_different(&gaps));
    (model, xs)
}
