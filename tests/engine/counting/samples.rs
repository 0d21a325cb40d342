//! Samples are uniform, independent and repeatable, by every way of drawing them.

use std::collections::HashMap;
use std::hash::Hash;

use arcwise::{CountingMethod, Solver, Var};

use crate::support::structured::{colourings, dominoes, grid, independent_sets, tree};

const DRAWS_PER_KIND: usize = 16;

fn draw<'a>(solver: &Solver, xs: &'a [Var<u8>]) -> impl Iterator<Item = Vec<u8>> + use<'a> {
    solver.samples().map(move |sample| sample.unwrap().values(xs))
}

/// Pearson's test that each of `kinds` outcomes is as likely as the next, at five standard deviations.
fn assert_uniform<K: Eq + Hash>(outcomes: impl Iterator<Item = K>, kinds: usize) {
    let mut seen = HashMap::new();
    outcomes.take(DRAWS_PER_KIND * kinds).for_each(|outcome| *seen.entry(outcome).or_insert(0.0) += 1.0);
    assert_eq!(seen.len(), kinds);
    let expected = DRAWS_PER_KIND as f64;
    let chi_square: f64 = seen.values().map(|times: &f64| (times - expected).powi(2) / expected).sum();
    let freedom = (kinds - 1) as f64;
    assert!(
        (chi_square - freedom).abs() < 5.0 * (2.0 * freedom).sqrt(),
        "{chi_square} with {freedom} degrees"
    );
}

/// From a graph, from a list, and by counting cases with and without graphs below them.
fn every_way(solver: &Solver) -> [Solver; 4] {
    let (decomposing, searching) =
        (solver.count_by(CountingMethod::Decomposition), solver.count_by(CountingMethod::Search));
    [decomposing.clone(), searching.clone(), decomposing.memory_budget(2500), searching.memory_budget(2500)]
}

#[test]
fn every_solution_is_as_likely_as_the_next() {
    for (model, xs) in [independent_sets(&tree(7)), dominoes(4)] {
        let solver = model.solver().unwrap();
        let solutions = solver.solutions().count();
        every_way(&solver).iter().for_each(|solver| assert_uniform(draw(solver, &xs), solutions));
    }
}

#[test]
fn a_projection_is_sampled_evenly_however_many_ways_each_extends() {
    let (model, xs) = independent_sets(&grid(4));
    let solver = model.solver().unwrap().project(&xs[..8]);
    // The independent sets of a board of two by four.
    every_way(&solver).iter().for_each(|solver| assert_uniform(draw(solver, &xs[..8]), 41));
}

#[test]
fn one_sample_says_nothing_of_the_next() {
    let (model, xs) = independent_sets(&grid(2));
    for solver in every_way(&model.solver().unwrap()) {
        let mut samples = draw(&solver, &xs);
        assert_uniform(std::iter::repeat_with(|| (samples.next(), samples.next())), 7 * 7);
    }
}

#[test]
fn samples_of_a_huge_set_are_even_in_every_part() {
    // Along a tree each colour is free but for its parent's, so a path of three has twelve equal colourings.
    let edges = tree(150);
    let (model, xs) = colourings(&edges, 3);
    let [parent, leaf] = edges[edges.len() - 1];
    let watched = [xs[edges[parent - 1][0]], xs[parent], xs[leaf]];
    assert_uniform(draw(&model.solver().unwrap(), &watched), 12);
}

#[test]
fn the_seed_alone_decides_the_samples() {
    let (model, xs) = colourings(&grid(4), 3);
    for solver in every_way(&model.solver().unwrap()) {
        let first = |solver: Solver| draw(&solver, &xs).take(10).collect::<Vec<_>>();
        assert_eq!(first(solver.seed(5)), first(solver.seed(5).threads(3)));
        assert_ne!(first(solver.seed(5)), first(solver.seed(6)));
    }
}
