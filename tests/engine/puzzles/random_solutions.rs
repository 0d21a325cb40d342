//! Random solutions are solutions, varied, repeatable, and biased by their weights.

use std::collections::{BTreeSet, HashSet};

use arcwise::constraints::{at_most_one, exactly_one, single_cycle};
use arcwise::grid::Grid;
use arcwise::{Error, Model, SearchMethod, Solver};
use proptest::prelude::*;

use crate::support::puzzles::queens;
use crate::support::{config, mixed_cases, read};

const METHODS: [SearchMethod; 2] = [SearchMethod::Backtracking, SearchMethod::ClauseLearning];

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn they_agree_with_brute_force(case in mixed_cases()) {
        let ((model, xs), solutions) = (case.model(), case.solutions());
        for method in METHODS {
            let solver = model.solver().unwrap().search_by(method).seed(case.seed);
            let found = solver.random_solutions().weighted(&xs[..1], |value| value.rem_euclid(3) as f64).take(4);
            let found: Vec<_> = found.map(|it| read(&it.unwrap(), &xs)).collect();
            prop_assert_eq!(found.len(), if solutions.is_empty() { 0 } else { 4 });
            prop_assert!(found.iter().all(|it| solutions.binary_search(it).is_ok()));
        }
    }
}

#[test]
fn a_seed_repeats_on_any_number_of_threads_and_every_solution_appears() {
    let solver = queens(7).0.solver().unwrap();
    let draw = |solver: Solver| Vec::from_iter(solver.random_solutions().take(600).map(Result::unwrap));
    let first = draw(solver.seed(1));
    assert_eq!(HashSet::<_>::from_iter(&first).len(), 40);
    assert_ne!(first, draw(solver.seed(2)));
    assert_eq!(first, draw(solver.seed(1).threads(2)));
}

#[test]
fn values_appear_in_proportion_to_their_weights() {
    let mut model = Model::new();
    let xs = model.vars(3000, 0..4);
    for method in METHODS {
        let solver = model.solver().unwrap().search_by(method).given(xs[0], 0);
        let solution =
            solver.random_solutions().weighted(&xs, |&value| value as f64 * 5e307).next().unwrap().unwrap();
        let counts = [0, 1, 2, 3].map(|value| xs.iter().filter(|&&x| solution[x] == value).count());
        assert_eq!(counts[0], 1, "a weight of 0 is a last resort");
        // Five standard deviations are at most 137.
        assert!((1..4).all(|value| counts[value].abs_diff(500 * value) < 137), "{counts:?}");
    }
}

#[test]
fn weights_apply_to_derived_variables_and_preferences_override_them() {
    let mut model = Model::new();
    let [x, y] = model.var_array(0..50);
    let is_zero = model.map(x, |&value| value == 0);
    let solutions = model.solver().unwrap().prefer([(y, 7)]).random_solutions();
    let solutions =
        solutions.weighted([is_zero], |&it| f64::from(u8::from(it))).weighted([y], |&it| f64::from(it != 7));
    assert!(solutions.take(20).all(|it| it.unwrap().values([x, y]) == [0, 7]));
}

#[test]
fn any_of_many_exclusive_booleans_can_be_chosen() {
    for constrain in [exactly_one, at_most_one] {
        let mut model = Model::new();
        let xs = model.vars(30, [false, true]);
        model.add(constrain(xs.clone()));
        let solutions = model.solver().unwrap().random_solutions().take(500);
        let chosen = solutions.filter_map(|it| it.unwrap().values(&xs).iter().position(|&it| it));
        assert_eq!(BTreeSet::from_iter(chosen).len(), 30);
    }
}

#[test]
fn wide_integers_and_loops_vary_without_much_search() {
    let (mut model, grid) = (Model::new(), Grid::new(12, 12));
    let [x, y] = [(); 2].map(|()| model.int_var(0..=1_000_000_000_000));
    model.add((x + y).equals(1_000_000_000_000i64));
    let is_drawn = model.vars(grid.edge_count(), [false, true]);
    model.add(single_cycle(grid.edges_with(&is_drawn)));
    let solutions = model.solver().unwrap().node_limit(5000).random_solutions().take(10);
    let (values, loops): (HashSet<_>, HashSet<_>) =
        solutions.map(Result::unwrap).map(|it| (it[x], it.values(&is_drawn))).unzip();
    assert!(values.len() == 10 && loops.len() >= 8);
}

#[test]
fn a_mistake_or_a_limit_is_the_last_item() {
    let mut model = Model::new();
    let (x, wide, foreign) = (model.var(0..3), model.int_var(0..=1 << 40), Model::new().var(0..3));
    let solver = model.solver().unwrap();
    for (solutions, expected) in [
        (solver.random_solutions().weighted([x], |&it| f64::from(1 - it)), "the weight of 2 is -1"),
        (solver.random_solutions().weighted([x], |_| f64::NAN), "the weight of 0 is NaN"),
        (solver.random_solutions().weighted([x], |_| f64::INFINITY), "must be finite"),
        (solver.random_solutions().weighted([foreign], |_| 1.0), "foreign variable"),
        (solver.random_solutions().weighted([wide], |_| 1.0), "too many values"),
    ] {
        let items: Vec<_> = solutions.collect();
        assert!(matches!(&items[..], [Err(error)] if error.to_string().contains(expected)), "{items:?}");
    }
    assert!(matches!(solver.node_limit(1000).random_solutions().last(), Some(Err(Error::Stopped(_)))));
}
