//! Limits hold whatever the caller and the thread pool are doing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use arcwise::constraints::{linear, predicate};
use arcwise::propagator::{Explanation, Propagator, View, WipeOut};
use arcwise::{AnyVar, Cancel, Error, Model, SearchMethod, Var};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::support::puzzles::{QUEENS, queens};

#[test]
fn the_item_after_a_cancellation_is_the_stop() -> arcwise::Result<()> {
    for thread_count in [1, 2] {
        let cancel = Cancel::new();
        let mut solutions = queens(12).0.solver()?.threads(thread_count).cancel_with(&cancel).solutions();
        assert!(solutions.by_ref().take(3000).all(|solution| solution.is_ok()));
        cancel.cancel();
        assert!(matches!(solutions.next(), Some(Err(Error::Stopped(_)))));
        assert!(solutions.next().is_none());
    }
    Ok(())
}

#[test]
fn a_listing_reports_an_error_after_a_panic() -> arcwise::Result<()> {
    let (mut model, call_count) = (Model::new(), AtomicUsize::new(0));
    let xs = model.vars(5, 0..10);
    model
        .add(predicate(&xs, move |_: &[i32]| call_count.fetch_add(1, Ordering::Relaxed) != 1000 || panic!()));
    let mut solutions = model.solver()?.solutions();
    assert!(catch_unwind(AssertUnwindSafe(|| solutions.by_ref().count())).is_err());
    assert!(solutions.next().unwrap().is_err());
    Ok(())
}

/// The pool's other thread is released only after the query has returned.
#[test]
fn a_query_does_not_wait_for_a_busy_pool() -> arcwise::Result<()> {
    let (pool, barrier) =
        (ThreadPoolBuilder::new().num_threads(2).build().unwrap(), Arc::new(Barrier::new(2)));
    let other = barrier.clone();
    pool.spawn(move || (0..2).for_each(|_| _ = other.wait()));
    barrier.wait();
    let solver = queens(11).0.solver()?.threads(2);
    let count = pool.install(|| solver.count());
    barrier.wait();
    assert_eq!(count?, QUEENS[11].into());
    Ok(())
}

#[test]
fn an_observer_may_use_the_pool() -> arcwise::Result<()> {
    let (model, rows) = queens(9);
    let (solver, pool) = (model.solver()?, ThreadPoolBuilder::new().num_threads(4).build().unwrap());
    for round in 0..20 {
        let objective =
            linear((1..).zip(&rows).map(|(column, &row)| ((column * column * (round + 7)) % 101, row)));
        let observe =
            |_: &_| (0..8).into_par_iter().for_each(|_| std::thread::sleep(Duration::from_micros(20)));
        let optimum = pool.install(|| solver.threads(0).maximize_with(objective.clone(), observe))?;
        assert_eq!(optimum.unwrap().value(), solver.maximize(objective)?.unwrap().value());
    }
    Ok(())
}

/// Each query is far too short to set up the search, so only work that is kept can add up to an answer.
#[test]
fn short_queries_on_a_large_model_keep_their_setup() -> arcwise::Result<()> {
    let mut model = Model::new();
    let xs = model.vars(100_000, 0..4);
    xs.windows(2).for_each(|pair| _ = model.binary_fn(pair[0], pair[1], |a, b| a != b));
    let whole = model.solver()?.time_limit(Duration::from_millis(2));
    for solver in [whole.shard(0, 2), whole] {
        assert!(solver.propagate().is_err());
        let impossible = solver.given(xs[0], 9);
        assert!((0..20_000).any(|_| impossible.solve().is_ok()));
    }
    Ok(())
}

/// `x < y` unless the switch is off. It cancels the query when it is first explained.
struct CancellingLess {
    switch: Var<bool>,
    pair: [Var<i64>; 2],
    cancel: Cancel,
    explanation_count: Arc<AtomicUsize>,
}

impl Propagator for CancellingLess {
    fn scope(&self) -> Vec<AnyVar> {
        vec![self.switch.any(), self.pair[0].any(), self.pair[1].any()]
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        if view.values(self.switch).any(|is_on| !is_on) {
            return Ok(());
        }
        let min = view.bounds(self.pair[0]).0;
        view.keep_between(self.pair[1], min + 1, i64::MAX)
    }

    fn explain(&self, explanation: &mut Explanation) {
        self.cancel.cancel();
        self.explanation_count.fetch_add(1, Ordering::Relaxed);
        explanation.require_scope();
    }
}

/// The conflict of `x < y < x` is at the end of a chain of 20,000 events.
#[test]
fn a_cancellation_stops_conflict_analysis() -> arcwise::Result<()> {
    let (mut model, cancel, count) = (Model::new(), Cancel::new(), Arc::new(AtomicUsize::new(0)));
    let (switch, xs) = (model.var([false, true]), model.int_vars(2, 0..=20_000));
    for pair in [[xs[0], xs[1]], [xs[1], xs[0]]] {
        model.add(CancellingLess { switch, pair, cancel: cancel.clone(), explanation_count: count.clone() });
    }
    let solver = model.solver()?.search_by(SearchMethod::ClauseLearning).branch_in_order([switch]);
    let solver = solver.prefer([(switch, true)]);
    assert!(matches!(solver.cancel_with(&cancel).solve(), Err(Error::Stopped(_))));
    assert!((1..1000).contains(&count.swap(0, Ordering::Relaxed)));
    assert!(solver.solve()?.is_some_and(|solution| !solution[switch]));
    assert!(count.load(Ordering::Relaxed) > 10_000);
    Ok(())
}

/// Under a time limit, a constraint this long is encoded on a helper thread.
#[test]
fn a_long_sum_has_the_same_optimum_under_a_limit() -> arcwise::Result<()> {
    let mut model = Model::new();
    let xs = model.vars(20_000, 0..2i64);
    model.add(arcwise::constraints::sum(&xs).at_least(19_990));
    let solver = model.solver()?.search_by(arcwise::SearchMethod::ClauseLearning);
    let (objective, limited) =
        (arcwise::constraints::sum(&xs[..15]), solver.time_limit(Duration::from_secs(600)));
    assert_eq!(limited.minimize(&objective)?.map(|optimum| optimum.value()), Some(5));
    assert!(matches!(limited.node_limit(1).minimize(&objective), Err(Error::Stopped(_))));
    Ok(())
}
