//! What only large models reach: limits inside long runs, packed trails, long objectives and refusals.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arcwise::constraints::{all_different, clause, linear, predicate, sum};
use arcwise::propagator::{View, WipeOut};
use arcwise::{AnyVar, Cancel, CountingMethod, Error, Mistake, Model, Propagator, Solver, StopReason, Var};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::{config, mixed_cases};

/// Holds always, and does what it is told to at each run.
struct Idler<F>(Vec<AnyVar>, F);

impl<F: Fn(&View) -> Result<(), WipeOut> + Send + Sync + 'static> Propagator for Idler<F> {
    fn scope(&self) -> Vec<AnyVar> {
        self.0.clone()
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        self.1(view)
    }
}

type Question = fn(&Solver, Var<i64>) -> Option<Error>;

const QUESTIONS: &[Question] = &[
    |solver, _| solver.propagate().err(),
    |solver, _| solver.solve().err(),
    |solver, _| solver.uniqueness().err(),
    |solver, _| solver.count().err(),
    |solver, x| solver.minimize(x).err(),
    |solver, _| solver.possible_values().err(),
    |solver, _| solver.conflict().err(),
    |solver, _| solver.droppable_givens().err(),
    |solver, _| solver.stepper().and_then(|mut stepper| stepper.trace()).err(),
];

fn was_cancelled(error: Option<Error>) -> bool {
    matches!(error, Some(Error::Stopped(stopped)) if stopped.reason() == StopReason::Cancelled)
}

#[test]
fn a_stop_inside_a_run_is_never_taken_for_an_answer() -> arcwise::Result<()> {
    for question in QUESTIONS {
        for (guarded, swallows) in [(false, false), (false, true), (true, false)] {
            let (mut model, cancel) = (Model::new(), Cancel::new());
            let (xs, handle) = (model.vars(3, 0..3), cancel.clone());
            let posted = model.add(Idler(vec![xs[0].any(), xs[1].any()], move |view: &View| {
                handle.cancel();
                let outcome = (0..100).try_for_each(|_| view.spend(1000));
                assert!(outcome.is_err(), "the run was not stopped");
                outcome.or_else(|error| if swallows { Ok(()) } else { Err(error) })
            }));
            if guarded {
                posted.only_if(xs[2].is(0));
            }
            assert!(was_cancelled(question(&model.solver()?.cancel_with(&cancel), xs[0])));
        }
    }
    Ok(())
}

#[test]
fn a_predicate_on_a_huge_domain_stops_midway_and_spoils_nothing() -> arcwise::Result<()> {
    let (mut model, cancel, calls) = (Model::new(), Cancel::new(), Arc::new(AtomicUsize::new(0)));
    let xs = [model.var(0..2), model.var(0..2), model.var(0..100_000)];
    let (handle, counter) = (cancel.clone(), calls.clone());
    model.add(predicate(xs, move |row: &[i32]| {
        if counter.fetch_add(1, Relaxed) == 1000 {
            handle.cancel();
        }
        row[2] % 1000 == row[0] + row[1]
    }));
    let solver = model.solver()?.given_all([(xs[0], 1), (xs[1], 1)]);
    assert!(was_cancelled(solver.cancel_with(&cancel).solve().err()));
    assert!(calls.load(Relaxed) < 1200);
    assert!(solver.propagate()?.unwrap().values(xs[2]).copied().eq((2..100_000).step_by(1000)));
    Ok(())
}

#[test]
fn a_stop_inside_a_predicate_is_never_taken_for_a_count() -> arcwise::Result<()> {
    for stop_at in [1000, 150_000, 390_000] {
        let (mut model, cancel, calls) = (Model::new(), Cancel::new(), AtomicUsize::new(0));
        let (xs, handle) = ([model.var(0..2), model.var(0..2), model.var(0..100_000)], cancel.clone());
        model.add(predicate(xs, move |row: &[i32]| {
            if calls.fetch_add(1, Relaxed) == stop_at {
                handle.cancel();
            }
            row[2] % 50_000 == row[0] + row[1]
        }));
        let solver = model.solver()?.count_by(CountingMethod::Decomposition);
        assert!(was_cancelled(solver.cancel_with(&cancel).count().err()));
    }
    Ok(())
}

/// Both sides of the size at which a bitset gives way to a range with holes.
#[test]
fn a_long_permutation_is_undone_exactly() -> arcwise::Result<()> {
    for length in [500, 700] {
        let mut model = Model::new();
        let xs = model.vars(length, 0..length);
        model.add(all_different(&xs));
        let solver = model.solver()?;
        let list_orders = || solver.solutions().take(130).map(|it| Ok(it?.values(&xs))).collect();
        let (first, second): (arcwise::Result<Vec<_>>, arcwise::Result<Vec<_>>) =
            (list_orders(), list_orders());
        let first = first?;
        assert!(first.iter().all(|order| order.iter().collect::<BTreeSet<_>>().len() == length));
        assert_eq!(first.iter().collect::<BTreeSet<_>>().len(), 130);
        assert_eq!(first, second?);
    }
    Ok(())
}

proptest! {
    #![proptest_config(config(60))]

    /// The added variables are free, so each adds its own best term to the optimum.
    #[test]
    fn a_long_objective_has_the_same_optimum(case in mixed_cases()) {
        let (random, (mut model, xs)) = (&mut case.rng(), case.model());
        let mut terms: Vec<_> = xs.iter().map(|&x| (random.random_range(-5..=5), x)).collect();
        let cost = |values: Vec<i64>| values.iter().zip(&terms).map(|(value, term)| value * term.0).sum::<i64>();
        let mut least = case.solutions().into_iter().map(cost).min();
        for _ in 0..300 {
            let (size, factor) = (*[2, 2, 3, 40, 100, 600].choose(random).unwrap(), random.random_range(1..9));
            let factor = if random.random_bool(0.5) { factor } else { -factor };
            terms.push((factor, model.var(0..size)));
            least = least.map(|least| least + (factor * (size - 1)).min(0));
        }
        let optimum = model.solver().unwrap().branch_on(&xs).minimize(linear(terms)).unwrap();
        prop_assert_eq!(optimum.map(|optimum| optimum.value()), least);
    }
}

#[test]
fn a_long_guarded_sum_holds_wherever_its_guard_is_decided() -> arcwise::Result<()> {
    const LENGTH: usize = 300;
    let mut model = Model::new();
    let (xs, guard) = (model.vars(LENGTH, 0..2), model.var([false, true]));
    model.add(sum(&xs).equals(1)).only_if(guard.is(true));
    model.add(sum(&xs).at_least(LENGTH as i64 - 1)).only_if(guard.is(false));
    for before in [0, 1, 7, LENGTH] {
        let solver = model.solver()?.branch_in_order(&xs[..before]).branch_in_order([guard]);
        assert_eq!(
            solver.node_limit(1_000_000).solutions().try_fold(0, |n, it| it.map(|_| n + 1))?,
            2 * LENGTH + 1
        );
    }
    Ok(())
}

#[test]
fn possible_values_of_a_star_take_few_solves() -> arcwise::Result<()> {
    let mut model = Model::new();
    let (hub, xs) = (model.var(0..3), model.vars(2000, 0..12));
    // Two constraints on a pair make a cycle, so that propagation alone cannot be trusted.
    xs.iter().for_each(|&x| _ = model.binary_fn(hub, x, |hub, x| x % 4 <= *hub));
    xs.iter().for_each(|&x| _ = model.binary_fn(hub, x, |hub, x| x % 4 >= *hub));
    let possible = model.solver()?.node_limit(100 * 2000).possible_values()?.unwrap();
    assert!(xs.iter().all(|&x| possible.values(x).copied().eq((0..12).filter(|x| x % 4 < 3))));
    Ok(())
}

#[test]
fn possible_values_need_no_search_off_the_cycles() -> arcwise::Result<()> {
    let mut model = Model::new();
    let triangle = [model.var(0..2), model.var(0..2), model.var(0..3)];
    (0..3).for_each(|at| _ = model.binary_fn(triangle[at], triangle[(at + 1) % 3], |a, b| a != b));
    // Only search can tell that the last of the triangle is 2, and only a matching what follows from that.
    let ys = model.vars(200, 0..200);
    model.add(all_different(&ys));
    model.binary_fn(triangle[2], ys[0], |corner, y| *corner < 2 || *y < 2);
    model.unary_fn(ys[1], |&y| y < 2);
    let possible = model.solver()?.node_limit(5000).possible_values()?.unwrap();
    assert!(ys[2..].iter().all(|&y| possible.values(y).copied().eq(2..200)));
    Ok(())
}

/// Under an open guard a long clause is tried only now and then, so it can leave the guard a value too many.
#[test]
fn possible_values_do_not_trust_a_guarded_constraint() -> arcwise::Result<()> {
    for fixed in 0..4 {
        let mut model = Model::new();
        let (xs, guard) = (model.vars(600, 0..2), model.var([false, true]));
        model.add(clause(xs.iter().map(|x| x.is(1)))).only_if(guard.is(true));
        xs[fixed..].iter().for_each(|&x| _ = model.unary_fn(x, |&x| x == 0));
        let possible = model.solver()?.given_all(xs[..fixed].iter().map(|&x| (x, 0))).possible_values()?;
        assert_eq!(possible.unwrap().value(guard), Some(&false));
    }
    Ok(())
}

#[test]
fn many_givens_on_one_sum_are_each_tried_in_a_few_runs() -> arcwise::Result<()> {
    const LENGTH: usize = 3000;
    let mut model = Model::new();
    let xs = model.vars(LENGTH, 0..3);
    let value = |at: usize| [0, 2, 1][at % 3];
    model.add(sum(&xs).at_least(LENGTH as i64));
    let solver = model.solver()?.node_limit(20 * LENGTH as u64);
    let givens = || (0..LENGTH).map(|at| (xs[at], value(at)));

    let droppable = solver.given_all(givens()).droppable_givens()?.unwrap();
    assert!((0..LENGTH).all(|at| droppable.contains(xs[at]) == (value(at) == 2)));
    let conflict =
        solver.given_all(givens().skip(2)).given_all([(xs[0], 0), (xs[1], 1)]).conflict()?.unwrap();
    assert!((0..LENGTH).all(|at| conflict.givens().contains(xs[at]) == (value(at) < 2 || at == 1)));
    Ok(())
}

#[test]
fn too_many_constraints_are_refused() {
    type Post = fn(&mut Model, &[Var<i32>]);
    let posts: [Post; 2] = [
        |model, xs| _ = model.add(Idler(xs.iter().map(|x| x.any()).collect(), |_: &View| Ok(()))),
        |model, xs| _ = model.add(all_different(&xs[..2000])),
    ];
    for (post, times) in posts.into_iter().zip([150, 3000]) {
        let mut model = Model::new();
        let xs = model.vars(100_000, 0..2);
        (0..times).for_each(|_| post(&mut model, &xs));
        assert!(matches!(model.solver(), Err(Error::Mistake { mistake: Mistake::ModelTooLarge { .. }, .. })));
    }
}
