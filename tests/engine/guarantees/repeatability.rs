//! On one thread, earlier queries and hash order never change a result.

use arcwise::constraints::regular_fn;
use arcwise::{Model, Solver, Var};
use proptest::prelude::*;

use crate::support::puzzles::queens;
use crate::support::{config, mixed_cases};

fn collect_answers<T: arcwise::Value>(solver: &Solver, xs: &[Var<T>]) -> Vec<Vec<T>> {
    let solutions = solver.solutions().take(400).chain(solver.samples().take(3));
    solutions.chain(solver.solve().transpose()).map(|solution| solution.unwrap().values(xs)).collect()
}

#[test]
fn a_long_query_does_not_change_the_next() -> arcwise::Result<()> {
    let (model, rows) = queens(9);
    let solver = model.solver()?.seed(1);
    assert_eq!(collect_answers(&solver, &rows), collect_answers(&solver, &rows));
    Ok(())
}

#[test]
fn an_automaton_over_unequal_domains_is_the_same_in_every_model() {
    let answer = || {
        let mut model = Model::new();
        let xs: Vec<_> = (0..8).map(|index| model.var(3 * index..3 * index + 4)).collect();
        model.add(regular_fn(&xs, 0, |rest, digit| Some((10 * rest + digit) % 13), |&rest| rest == 0));
        collect_answers(&model.solver().unwrap(), &xs)
    };
    let first = answer();
    (0..5).for_each(|_| assert_eq!(answer(), first));
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_used_solver_answers_as_a_new_one(case in mixed_cases()) {
        let ((model, xs), (other_model, ys)) = (case.model(), case.model());
        let used = model.solver()?;
        used.count()?;
used.possible_values()?;
used.maximize(arcwise::constraints::sum(&xs))?;
        prop_assert_eq!(collect_answers(&used, &xs), collect_answers(&other_model.solver()?, &ys));
    }
}
