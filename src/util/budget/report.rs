//! The public types that control a running query and report on it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// The work that a query has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Branches of the search tree that were entered.
    pub nodes: u64,
    /// Branches that ended in a wipe-out.
    pub failures: u64,
    /// Solutions that the search visited. A count can be far larger.
    pub solutions: u64,
    /// Times that the search began again from the root.
    pub restarts: u64,
    /// Runs of n-ary propagators.
    pub propagations: u64,
    /// Time on the wall clock.
    pub elapsed: Duration,
}

impl Statistics {
    pub(crate) fn add(&mut self, other: &Self) {
        self.nodes += other.nodes;
        self.failures += other.failures;
        self.solutions += other.solutions;
        self.restarts += other.restarts;
        self.propagations += other.propagations;
        self.elapsed += other.elapsed;
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} nodes, {} failures, {:.1?}", self.nodes, self.failures, self.elapsed)
    }
}

/// Why a query ended before it had its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// It reached the [`node_limit`](crate::Solver::node_limit).
    NodeLimit,
    /// It reached the [`time_limit`](crate::Solver::time_limit).
    TimeLimit,
    /// Its [`Cancel`] handle was used.
    Cancelled,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NodeLimit => "the node limit was reached",
            Self::TimeLimit => "the time limit was reached",
            Self::Cancelled => "it was cancelled",
        })
    }
}

/// A cancellation token, which stops queries from any thread. Clones share one atomic flag. Cancellation is
/// permanent.
#[derive(Clone, Debug, Default)]
#[doc(alias = "cancellation token")]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle to pass to [`Solver::cancel_with`](crate::Solver::cancel_with).
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every query, running or future, whose solver has this handle.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// What a [progress callback](crate::Solver::on_progress) is told.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// An estimate of the share of the query that is done, from 0 to 1. It never goes down.
    pub fraction: f64,
    /// The work so far.
    pub statistics: Statistics,
    /// When optimising, the value of the best solution so far.
    pub best_value: Option<i64>,
    /// When optimising, a value that no solution is better than.
    pub bound: Option<i64>,
}

pub type ProgressCallback = Arc<dyn Fn(Progress) + Send + Sync>;
