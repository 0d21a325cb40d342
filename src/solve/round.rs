//! One turn of several workers at once. The caller runs the first, and the others run until it is done.
//!
//! The caller waits only for helpers that have started, so a busy thread pool cannot hold it past its limit.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::learning::PropagationError;
use crate::search::{Exchange, Worker};
use crate::util::budget::lock;
use crate::util::threads::spawn_helper;

/// The effort between two looks at whether the round is over.
const STEP_EFFORT: i64 = 50_000;

pub struct Job {
    pub worker: Box<dyn Worker>,
    pub exchange: Exchange,
    pub outcome: Result<(), PropagationError>,
}

impl Job {
    /// Runs for `effort`, or until `is_over`. Finding a better solution or the answer sets that.
    fn run(&mut self, effort: i64, is_over: &AtomicBool) {
        let (best, end) = (self.exchange.best_value(), self.worker.search().effort().saturating_add(effort));
        let mut exported = Vec::new();
        while self.outcome.is_ok() && !is_over.load(Relaxed) && self.worker.search().effort() < end {
            let step_end = end.min(self.worker.search().effort() + STEP_EFFORT);
            self.outcome = self.worker.run(&mut self.exchange, step_end);
            exported.append(&mut self.exchange.clauses);
            is_over.fetch_or(self.exchange.best_value() != best || self.exchange.is_finished(), Relaxed);
        }
        self.exchange.clauses.append(&mut exported);
        self.worker.search().learner.engine.meter().flush();
    }
}

pub fn run_round(mut jobs: Vec<Job>, effort: i64) -> Vec<Job> {
    let is_over = Arc::new(AtomicBool::new(false));
    let start_helper = |job| {
        let slot = Arc::new(Mutex::new(Some(Ok(job))));
        let (shared, is_over) = (Arc::downgrade(&slot), is_over.clone());
        // The lock is the job's alone, and the caller takes it only to wait for its end.
        spawn_helper(move || {
            if let Some(slot) = shared.upgrade()
                && let Some(result) = &mut *lock(&slot)
                && let Ok(job) = result
            {
                let outcome = catch_unwind(AssertUnwindSafe(|| Job::run(job, i64::MAX, &is_over)));
                outcome.err().into_iter().for_each(|payload| *result = Err(payload));
            }
        });
        slot
    };
    let slots: Vec<_> = jobs.drain(1..).map(start_helper).collect();
    let own = catch_unwind(AssertUnwindSafe(|| jobs[0].run(effort, &is_over)));
    is_over.store(true, Relaxed);
    let results: Vec<_> = slots.iter().filter_map(|slot| lock(slot).take()).collect();
    own.unwrap_or_else(|payload| resume_unwind(payload));
    jobs.extend(results.into_iter().map(|result| result.unwrap_or_else(|payload| resume_unwind(payload))));
    jobs
}
