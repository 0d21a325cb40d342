//! Threads, cancellation, progress and panics, on searches long enough to be shared out.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::ThreadId;

use arcwise::propagator::{Propagator, View, WipeOut};
use arcwise::{AnyVar, Cancel, Error, Solver, StopReason, Var};

use crate::support::puzzles::{QUEENS, golomb, queens};

/// Allows everything, and calls back each time that it runs.
struct Spy<F>(Vec<Var<usize>>, F);

impl<F: Fn() + Send + Sync + 'static> Propagator for Spy<F> {
    fn scope(&self) -> Vec<AnyVar> {
        self.0.iter().map(|var| var.any()).collect()
    }

    fn propagate(&self, _: &mut View) -> Result<(), WipeOut> {
        (self.1)();
        Ok(())
    }
}

fn spied_queens(n: usize, spy: impl Fn() + Send + Sync + 'static) -> (Solver, Vec<Var<usize>>) {
    let (mut model, rows) = queens(n);
    model.add(Spy(rows.clone(), spy));
    (model.solver().unwrap(), rows)
}

/// Runs on a pool of this size, whatever the machine has.
fn on_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn reason<T: std::fmt::Debug>(answer: arcwise::Result<T>) -> StopReason {
    match answer {
        Err(Error::Stopped(stopped)) => stopped.reason(),
        other => panic!("not stopped: {other:?}"),
    }
}

#[test]
fn answers_do_not_depend_on_the_number_of_threads() {
    let ((model, rows), (ruler, marks)) = (queens(10), golomb(8));
    let mut sets = BTreeSet::new();
    for threads in [1, 2, 3, 8] {
        on_pool(threads, || {
            let solver = model.solver().unwrap().threads(threads);
            assert_eq!(solver.count().unwrap(), QUEENS[10].into());
            assert_eq!(solver.count_up_to(700).unwrap(), 700);
            let mut listed: Vec<_> = solver.solutions().map(|it| it.unwrap().values(&rows)).collect();
            listed.sort();
            let starts: BTreeSet<_> = listed.iter().map(|rows| &rows[..3]).collect();
            assert_eq!(solver.project(&rows[..3]).count().unwrap(), starts.len().into());
            assert_eq!(listed.len() as u64, QUEENS[10]);
            sets.insert(listed);

            let solver = ruler.solver().unwrap().branch_on(&marks).threads(threads);
            assert_eq!(solver.minimize(marks[7]).unwrap().unwrap().value(), 34);
            assert!(solver.given(marks[7], 33).solve().unwrap().is_none());
            assert!(solver.given(marks[7], 34).solve().unwrap().is_some());
        });
    }
    assert_eq!(sets.len(), 1);
}

#[test]
fn no_more_threads_work_than_were_asked_for() {
    for threads in [1, 2] {
        let counters = Arc::new([0, 0].map(AtomicU64::new));
        let shared = counters.clone();
        let (solver, _) = spied_queens(9, move || {
            let [inside, most] = &*shared;
            most.fetch_max(inside.fetch_add(1, SeqCst) + 1, SeqCst);
            std::thread::yield_now();
            inside.fetch_sub(1, SeqCst);
        });
        assert_eq!(on_pool(8, || solver.threads(threads).count().unwrap()), QUEENS[9].into());
        assert!(counters[1].load(SeqCst) <= threads as u64);
    }
}

#[test]
fn listing_is_lazy_and_stops_with_its_iterator() {
    let runs = Arc::new(AtomicU64::new(0));
    let shared = runs.clone();
    // There are 39 billion solutions, so this ends only if they are found on demand.
    let (solver, rows) = spied_queens(20, move || _ = shared.fetch_add(1, SeqCst));
    let first: BTreeSet<_> =
        on_pool(4, || solver.threads(4).solutions().take(300).map(|it| it.unwrap().values(&rows)).collect());
    let runs_at_drop = runs.load(SeqCst);
    assert_eq!(first.len(), 300);
    drop(solver);
    assert_eq!((Arc::strong_count(&runs), runs.load(SeqCst)), (1, runs_at_drop));
}

#[test]
fn another_thread_can_cancel_any_question() {
    type Question = fn(&Solver, &[Var<usize>]) -> StopReason;
    let questions: [Question; 4] = [
        |solver, _| reason(solver.count()),
        |solver, _| reason(solver.count_up_to(u64::MAX)),
        |solver, _| reason(solver.solutions().last().unwrap()),
        |solver, rows| {
            let gaps = (0..24).map(|row| arcwise::constraints::abs(rows[row] - rows[(7 * row + 3) % 24]));
            reason(solver.maximize(gaps.sum::<arcwise::Sum>()))
        },
    ];
    for (question, threads) in questions.into_iter().flat_map(|question| [(question, 1), (question, 3)]) {
        let (cancel, (running, started), runs) = (Cancel::new(), mpsc::channel(), AtomicU64::new(0));
        let (solver, rows) = spied_queens(24, move || {
            if runs.fetch_add(1, SeqCst) == 20_000 {
                running.send(()).unwrap();
            }
        });
        let limited = solver.threads(threads).cancel_with(&cancel);
        let worker = std::thread::spawn(move || on_pool(3, || question(&limited, &rows)));
        started.recv().unwrap();
        cancel.cancel();
        assert_eq!(worker.join().unwrap(), StopReason::Cancelled);
        assert!(solver.solve().unwrap().is_some());
    }
}

#[test]
fn a_node_limit_holds_over_all_threads_and_keeps_the_count_so_far() {
    let solver = queens(13).0.solver().unwrap().threads(3).node_limit(50_000);
    let Err(Error::Stopped(stopped)) = on_pool(3, || solver.count_up_to(u64::MAX)) else {
        panic!("not stopped")
    };
    assert!(stopped.statistics().nodes <= 50_000);
    assert!((1u8.into()..QUEENS[13].into()).contains(&stopped.count_so_far()));
}

#[test]
fn progress_rises_and_can_cancel() {
    for threads in [1, 2] {
        let (cancel, reports) = (Cancel::new(), Arc::new(Mutex::new(Vec::new())));
        let (switch, shared) = (cancel.clone(), reports.clone());
        let solver = queens(20).0.solver().unwrap().threads(threads).cancel_with(&cancel);
        let solver = solver.on_progress(move |progress| {
            let mut reports = shared.lock().unwrap();
            reports.push((progress.fraction, progress.statistics.nodes));
            if reports.len() >= 3 && progress.fraction > 0.0 {
                switch.cancel();
            }
        });
        assert_eq!(reason(solver.count()), StopReason::Cancelled);
        let reports = reports.lock().unwrap();
        assert!(reports.is_sorted_by(|a, b| a.0 <= b.0 && a.1 <= b.1), "{reports:?}");
        assert!(reports.iter().all(|report| (0.0..0.5).contains(&report.0)), "{reports:?}");
    }
}

#[test]
fn a_panic_on_a_worker_reaches_the_caller_and_spoils_nothing() {
    let (armed, caller) = (Arc::new(AtomicBool::new(true)), Arc::new(Mutex::new(None::<ThreadId>)));
    let (switch, spared) = (armed.clone(), caller.clone());
    let (solver, rows) = spied_queens(18, move || {
        let spared = *spared.lock().unwrap();
        if switch.load(SeqCst) && spared != Some(std::thread::current().id()) {
            panic!("the propagator's own words");
        }
    });
    let solver = solver.threads(4);
    on_pool(4, || {
        *caller.lock().unwrap() = Some(std::thread::current().id());
        let questions: [&dyn Fn(); 2] = [&|| drop(solver.count()), &|| solver.solutions().for_each(drop)];
        for question in questions {
            let payload = catch_unwind(AssertUnwindSafe(question)).unwrap_err();
            assert_eq!(payload.downcast_ref::<&str>(), Some(&"the propagator's own words"));
        }
        armed.store(false, SeqCst);
        let start = || rows.iter().copied().zip([0, 2, 4, 1, 7, 14]);
        let expected = {
            let (model, plain) = queens(18);
            model.solver().unwrap().given_all(plain.into_iter().zip(start().map(|it| it.1))).count().unwrap()
        };
        assert_eq!(solver.given_all(start()).count().unwrap(), expected);
    });
}
