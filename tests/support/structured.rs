//! Problems that decompose, with far too many solutions to list.

use arcwise::constraints::sum;
use arcwise::{Model, Var};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// The pairs of cells of a square board that share an edge, with cells numbered row by row.
pub fn grid(side: usize) -> Vec<[usize; 2]> {
    let across = (0..side * side).filter(|cell| cell % side > 0).map(|cell| [cell - 1, cell]);
    across.chain((side..side * side).map(|cell| [cell - side, cell])).collect()
}

/// Each vertex but the first is joined to a random earlier one.
pub fn tree(vertices: usize) -> Vec<[usize; 2]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    (1..vertices).map(|vertex| [random.random_range(0..vertex), vertex]).collect()
}

/// A variable for each vertex, declared in a random order, and one rule for the ends of every edge.
pub fn labelling(edges: &[[usize; 2]], labels: u8, allows: fn(&u8, &u8) -> bool) -> (Model, Vec<Var<u8>>) {
    let mut model = Model::new();
    let mut xs = model.vars(edges.iter().flatten().max().map_or(0, |last| last + 1), 0..labels);
    xs.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    edges.iter().for_each(|&[a, b]| _ = model.binary_fn(xs[a], xs[b], allows));
    (model, xs)
}

pub fn colourings(edges: &[[usize; 2]], colours: u8) -> (Model, Vec<Var<u8>>) {
    labelling(edges, colours, |a, b| a != b)
}

pub fn independent_sets(edges: &[[usize; 2]]) -> (Model, Vec<Var<u8>>) {
    labelling(edges, 2, |a, b| a + b < 2)
}

/// A variable for each place of a domino, which is 1 where one lies.
pub fn dominoes(side: usize) -> (Model, Vec<Var<u8>>) {
    let (mut model, mut covering) = (Model::new(), vec![Vec::new(); side * side]);
    let places = model.vars(grid(side).len(), 0..2);
    for (cells, &place) in grid(side).into_iter().zip(&places) {
        cells.into_iter().for_each(|cell| covering[cell].push(place));
    }
    covering.iter().for_each(|places| _ = model.add(sum(places).equals(1)));
    (model, places)
}
