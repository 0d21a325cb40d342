//! Minimal clues against brute force, by each way of searching.

use arcwise::{Error, Model, SearchMethod};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::support::puzzles::queens;
use crate::support::{Case, config, mixed_cases, project};

fn check_case(case: &Case) {
    let (random, (model, xs), mut solutions) = (&mut case.rng(), case.model(), case.solutions());
    let Some(values) = solutions.choose(random).cloned() else { return };
    let mut solver = model.solver().unwrap();
    let solution = solver.given_all(xs.iter().copied().zip(values.clone())).solve().unwrap().unwrap();
    for var in case.some_variables(0..2, random) {
        solver = solver.given(xs[var], values[var]);
        solutions.retain(|it| it[var] == values[var]);
    }
    let select = |vars: &[usize]| Vec::from_iter(vars.iter().map(|&var| xs[var]));
    let (mut projected, mut order) = (Vec::from_iter(0..xs.len()), Vec::from_iter(0..xs.len()));
    if random.random() {
        projected = case.some_variables(0..6, random);
        solver = solver.project(select(&projected));
    }
    order.shuffle(random);
    order.truncate(xs.len() - usize::from(random.random_bool(0.3)));

    let is_unique = |clues: &[usize]| {
        let fitting = solutions.iter().filter(|it| clues.iter().all(|&var| it[var] == values[var]));
        project(&Vec::from_iter(fitting.cloned()), &projected).len() == 1
    };
    let drop_if_spare = |clues: Vec<usize>, var: &usize| {
        let fewer: Vec<_> = clues.iter().copied().filter(|it| it != var).collect();
        if is_unique(&fewer) { fewer } else { clues }
    };
    let expected = is_unique(&order).then(|| order.iter().fold(order.clone(), drop_if_spare));
    let expected = expected.map(|clues| Vec::from_iter(clues.into_iter().map(|var| (xs[var], values[var]))));
    for solver in [solver.search_by(SearchMethod::ClauseLearning), solver] {
        assert_eq!(solver.minimal_clues_in_order(&solution, select(&order)).unwrap(), expected);
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn random_models_agree_with_brute_force(case in mixed_cases()) {
        check_case(&case);
    }
}

#[test]
fn the_clues_depend_on_the_seed_and_not_on_the_search() {
    let (model, rows) = queens(14);
    let solver = model.solver().unwrap();
    let solution = solver.solve().unwrap().unwrap();
    let puzzles = [1, 2].map(|seed| {
        let clues = solver.seed(seed).minimal_clues(&solution, &rows).unwrap().unwrap();
        let learning = solver.seed(seed).search_by(SearchMethod::ClauseLearning);
        assert_eq!(learning.minimal_clues(&solution, &rows).unwrap().unwrap(), clues);
        assert!(solver.given_all(clues.clone()).droppable_givens().unwrap().unwrap().is_empty());
        clues
    });
    assert_ne!(puzzles[0], puzzles[1]);
    assert!(matches!(solver.node_limit(3).minimal_clues(&solution, &rows), Err(Error::Stopped(_))));
}

#[test]
fn the_solution_may_come_from_a_clone_but_must_be_a_solution() {
    let mut model = Model::new();
    let [x, y] = model.var_array(0..5);
    model.add((x + y).equals(4));
    let mut clone = model.clone();
    let z = clone.var(3..4);
    clone.add(x.equals(z));
    let (solver, solution) = (model.solver().unwrap(), clone.solver().unwrap().solve().unwrap().unwrap());
    assert_eq!(solver.minimal_clues_in_order(&solution, [x, y]).unwrap(), Some(vec![(y, 1)]));
    assert_eq!(solver.minimal_clues(&solution, [x; 0]).unwrap(), None);
    assert!(solver.minimal_clues(&solution, [z]).unwrap_err().to_string().contains("foreign variable"));
    assert!(solver.given(x, 0).minimal_clues(&solution, [y]).unwrap_err().to_string().contains("violates"));
}
