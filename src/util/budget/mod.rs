//! The limits of a query, the work that it has done, and the reason that it stopped.
//!
//! A query has one [`Budget`], shared by its threads. Each thread counts on its own [`Meter`] and synchronises
//! only now and then. Invariant: no user code runs while a lock of this module is held.

mod background;
pub mod deferred_drop;
mod meter;
mod report;
mod share;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time::Instant;

use super::ids::VarId;
pub use background::BackgroundWorker;
pub use meter::{Meter, NODES_PER_PAUSE};
pub use report::{Cancel, Progress, ProgressCallback, Statistics, StopReason};
pub use share::EffortShare;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// The limits and callbacks that a solver applies to every query.
#[derive(Clone, Default)]
pub struct Limits {
    pub nodes: Option<u64>,
    pub time: Option<Duration>,
    pub cancel: Option<Cancel>,
    pub progress: Option<ProgressCallback>,
    /// Each query adds its statistics here as it ends.
    pub recorder: Option<Arc<Mutex<Statistics>>>,
}

/// Ignores poisoning: no lock in this crate is held across an incomplete update.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Totals {
    statistics: Statistics,
    /// Nodes granted to meters and not returned.
    nodes_granted: u64,
    fraction: f64,
    max_fraction: f64,
    last_report: Duration,
    /// What turns a sum that is minimised into the user's objective: a constant to add, and then a sign.
    objective_scale: (i128, i128),
    best_value: Option<i64>,
    bound: Option<i64>,
    /// Whether a thread is in the progress callback.
    is_reporting: bool,
}

/// The limits and totals of one query.
pub struct Budget {
    limits: Limits,
    start: Instant,
    totals: Mutex<Totals>,
    is_aborted: AtomicBool,
    /// Whether it belongs to a job on a helper thread, which no caller waits for after a stop.
    is_forked: bool,
    oversized_var: OnceLock<VarId>,
    /// What is left to free once the caller has been told of a stop.
    drop_queue: Mutex<Vec<Box<dyn Send>>>,
}

impl Budget {
    pub fn new(limits: &Limits) -> Arc<Self> {
        Arc::new(Self {
            limits: limits.clone(),
            start: Instant::now(),
            totals: Mutex::default(),
            is_aborted: AtomicBool::new(false),
            is_forked: false,
            oversized_var: OnceLock::new(),
            drop_queue: Mutex::default(),
        })
    }

    /// The same deadline and cancellation token, for a job that may outlive the query.
    fn fork(&self) -> Arc<Self> {
        let time = self.limits.time.map(|limit| limit.saturating_sub(self.start.elapsed()));
        let mut fork = Self::new(&Limits { time, cancel: self.limits.cancel.clone(), ..Limits::default() });
        Arc::get_mut(&mut fork).expect("it is not shared yet").is_forked = true;
        fork
    }

    /// The work of the meters that have been flushed or dropped.
    pub fn statistics(&self) -> Statistics {
        Statistics { elapsed: self.start.elapsed(), ..lock(&self.totals).statistics }
    }

    pub fn reports_progress(&self) -> bool {
        self.limits.progress.is_some()
    }

    /// Whether it has a time limit or a cancellation token.
    pub fn is_interruptible(&self) -> bool {
        self.limits.time.is_some() || self.limits.cancel.is_some()
    }

    /// While set, every meter stops with `Cancelled`. A thread that has the answer uses it to stop the others.
    pub fn set_aborted(&self, is_aborted: bool) {
        self.is_aborted.store(is_aborted, Ordering::Relaxed);
    }

    /// Ends the query because it would have to list too many values of `var`. The error is to be passed on as a stop.
    pub fn refuse_listing(&self, var: VarId) -> StopReason {
        _ = self.oversized_var.set(var);
        StopReason::Cancelled
    }

    pub fn oversized_var(&self) -> Option<VarId> {
        self.oversized_var.get().copied()
    }

    /// Checks the clock, the cancellation token and the abort flag.
    pub fn check(&self) -> Result<(), StopReason> {
        self.check_limits()?;
        if self.is_aborted.load(Ordering::Relaxed) { Err(StopReason::Cancelled) } else { Ok(()) }
    }

    fn check_limits(&self) -> Result<(), StopReason> {
        if self.limits.time.is_some_and(|limit| self.start.elapsed() >= limit) {
            return Err(StopReason::TimeLimit);
        }
        if self.limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            return Err(StopReason::Cancelled);
        }
        Ok(())
    }

    /// Drops a large value, which must not hold this budget. After a stop, the drop is deferred until the query
    /// has ended and then runs on another thread, because concurrent frees contend for the allocator.
    pub fn defer_drop(&self, value: impl Send + 'static) {
        if self.check_limits().is_err() {
            lock(&self.drop_queue).push(Box::new(value));
        }
    }

    /// [`defer_drop`](Self::defer_drop) for a value so large that a limit could pass while it is being dropped.
    pub fn drop_in_background(&self, value: impl Send + 'static) {
        if self.check_limits().is_err() {
            self.defer_drop(value);
        } else if self.is_interruptible() {
            spawn_drop(Box::new(value));
        }
    }

    pub fn set_objective_scale(&self, constant: i128, sign: i128) {
        lock(&self.totals).objective_scale = (constant, sign);
    }

    /// Notes the incumbent's value and the proved bound, for reports.
    pub fn report_objective(&self, best_value: Option<i128>, bound: Option<i128>) {
        let mut totals = lock(&self.totals);
        let (constant, sign) = totals.objective_scale;
        let convert = |value: Option<i128>| i64::try_from(value?.checked_add(constant)? * sign).ok();
        (totals.best_value, totals.bound) = (convert(best_value), convert(bound));
    }

    /// The last bound that was reported.
    pub fn objective_bound(&self) -> Option<i64> {
        lock(&self.totals).bound
    }

    /// Forgets the fraction that is done, for a search that starts again. Reports still never decrease.
    pub fn reset_progress(&self) {
        lock(&self.totals).fraction = 0.0;
    }

    /// Adds `fraction`, which may be negative, to the progress, and calls the callback if a report is due.
    pub fn add_progress(&self, fraction: f64) {
        let Some(callback) = &self.limits.progress else { return };
        let elapsed = self.start.elapsed();
        let mut totals = lock(&self.totals);
        totals.fraction += fraction;
        totals.max_fraction = totals.max_fraction.max(totals.fraction.min(1.0));
        if elapsed >= totals.last_report + PROGRESS_INTERVAL && !totals.is_reporting {
            (totals.last_report, totals.is_reporting) = (elapsed, true);
            let statistics = Statistics { elapsed, ..totals.statistics };
            let progress = Progress {
                fraction: totals.max_fraction,
                statistics,
                best_value: totals.best_value,
                bound: totals.bound,
            };
            drop(totals);
            callback(progress);
            lock(&self.totals).is_reporting = false;
        }
    }
}

/// If no thread can be spawned, the value is dropped here instead.
fn spawn_drop(value: Box<dyn Send>) {
    _ = std::thread::Builder::new().spawn(move || drop(value));
}

impl Drop for Budget {
    fn drop(&mut self) {
        if let Some(recorder) = &self.limits.recorder {
            lock(recorder).add(&self.statistics());
        }
        let values = std::mem::take(self.drop_queue.get_mut().unwrap_or_else(PoisonError::into_inner));
        if !values.is_empty() {
            spawn_drop(Box::new(values));
        }
    }
}
