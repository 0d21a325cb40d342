//! Compilation that cannot be interrupted, run on a helper thread so that a query can keep its time limit.
//!
//! Invariant: a worker runs one job at a time, so stopped queries cannot accumulate threads.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::{Budget, StopReason, lock};

/// A problem with fewer variables and scope entries than this compiles within a few milliseconds.
const MIN_BACKGROUND_SIZE: usize = 1 << 14;
const POLL_INTERVAL: Duration = Duration::from_millis(1);

type Output = Box<dyn Any + Send>;
type Job = Box<dyn FnOnce() -> Output + Send>;

/// A value that one thread passes to another.
struct Mailbox<T>(Mutex<Option<T>>, Condvar);

impl<T> Mailbox<T> {
    fn put(&self, value: T) {
        *lock(&self.0) = Some(value);
        self.1.notify_one();
    }

    /// Waits for a value, or for a stop.
    fn take(&self, budget: &Budget) -> Result<T, StopReason> {
        let mut slot = lock(&self.0);
        loop {
            if let Some(value) = slot.take() {
                return Ok(value);
            }
            budget.check()?;
            slot = self.1.wait_timeout(slot, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

/// Holds a permit while no job is running. Clones share it.
#[derive(Clone)]
pub struct BackgroundWorker(Arc<Mailbox<()>>);

impl Default for BackgroundWorker {
    fn default() -> Self {
        Self(Arc::new(Mailbox(Mutex::new(Some(())), Condvar::new())))
    }
}

fn runs_inline(budget: &Budget, size: usize) -> bool {
    size < MIN_BACKGROUND_SIZE || !budget.is_interruptible() || budget.is_forked
}

impl BackgroundWorker {
    /// [`run`](Self::run) for a job that polls the budget that it is given, if not often enough.
    pub fn run_with_budget<R: Send + 'static>(
        &self,
        budget: &Arc<Budget>,
        size: usize,
        job: impl FnOnce(Arc<Budget>) -> R + Send + 'static,
    ) -> Result<R, StopReason> {
        let own = if runs_inline(budget, size) { budget.clone() } else { budget.fork() };
        self.run(budget, size, move || job(own))
    }

    /// Runs `job` for a problem of this `size`. After a stop it finishes on its own thread, so a job that
    /// caches its result makes progress even under short limits.
    pub fn run<R: Send + 'static>(
        &self,
        budget: &Budget,
        size: usize,
        job: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, StopReason> {
        if runs_inline(budget, size) {
            return Ok(job());
        }
        let output = self.run_on_thread(budget, Box::new(|| Box::new(job())))?;
        Ok(*output.downcast().expect("the job returns an `R`"))
    }

    fn run_on_thread(&self, budget: &Budget, job: Job) -> Result<Output, StopReason> {
        if let Err(reason) = budget.check().and_then(|()| self.0.take(budget)) {
            budget.defer_drop(job);
            return Err(reason);
        }
        let result = Arc::new(Mailbox(Mutex::new(None), Condvar::new()));
        // The job stays within reach in case no thread can be spawned.
        let (job, sender, permit) = (Arc::new(Mutex::new(Some(job))), result.clone(), self.0.clone());
        let run = move || {
            let job = lock(&job).take().expect("a job runs once");
            sender.put(catch_unwind(AssertUnwindSafe(job)));
            permit.put(());
        };
        if std::thread::Builder::new().spawn(run.clone()).is_err() {
            run();
        }
        Ok(result.take(budget)?.unwrap_or_else(|payload| resume_unwind(payload)))
    }
}
