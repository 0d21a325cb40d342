//! Work sharing: whenever no piece is waiting, a busy thread gives away its shallowest untried branch.
//!
//! The caller's thread takes part, and waits only for helpers that are running. A helper never waits: it ends
//! when it finds no piece. So a busy thread pool can slow a query down, but cannot hold it past its limit.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::{Outcome, ParallelSearch, Slice};
use crate::search::Lease;
use crate::util::budget::{Budget, StopReason, lock};
use crate::util::threads::{max_helper_count, spawn_helper};

/// Copying a search takes about this much effort for each variable and scope entry. It must stay a small part
/// of the time.
const EFFORT_BETWEEN_SPLITS: i64 = 64;

struct SharedState {
    slice: Slice,
    max_helper_count: usize,
    queue: Mutex<Queue>,
    /// Signalled when a piece is queued or a thread leaves one.
    changed: Condvar,
    /// A copy of whether a piece is queued, to read without the lock.
    has_waiting_piece: AtomicBool,
    is_ending: AtomicBool,
}

#[derive(Default)]
struct Queue {
    pieces: Vec<Lease>,
    /// Threads that hold a piece.
    busy_count: usize,
    /// Helpers that have been spawned and have not ended, whether or not they have started.
    helper_count: usize,
    /// The first reason to drop the remaining pieces. An answer overrides a limit.
    ending: Option<Result<(), StopReason>>,
    panic: Option<Box<dyn Any + Send>>,
}

impl ParallelSearch {
    pub(super) fn run_on_threads(&mut self, budget: &Budget, slice: Slice) -> Result<(), StopReason> {
        let shared = Arc::new(SharedState {
            slice,
            max_helper_count: self.helper_count.min(max_helper_count()),
            queue: Mutex::default(),
            changed: Condvar::new(),
            has_waiting_piece: AtomicBool::new(false),
            is_ending: AtomicBool::new(false),
        });
        self.pieces.drain(..).for_each(|piece| shared.offer(piece));
        let mut queue = shared.work(lock(&shared.queue));
        while queue.busy_count > 0 {
            queue = shared.work(shared.changed.wait(queue).unwrap_or_else(PoisonError::into_inner));
        }
        let Queue { pieces, ending, panic, .. } = std::mem::take(&mut *queue);
        drop(queue);
        budget.set_aborted(false);
        self.findings = std::mem::take(&mut lock(&shared.slice.findings));
        if let Some(payload) = panic {
            resume_unwind(payload);
        }
        self.pieces = if ending.is_none() { pieces } else { Vec::new() };
        ending.unwrap_or(Ok(()))
    }
}

impl SharedState {
    fn offer(self: &Arc<Self>, piece: Lease) {
        let mut queue = lock(&self.queue);
        queue.pieces.push(piece);
        self.has_waiting_piece.store(true, Relaxed);
        self.changed.notify_one();
        if queue.helper_count < self.max_helper_count {
            queue.helper_count += 1;
            let shared = Arc::downgrade(self);
            spawn_helper(move || {
                if let Some(shared) = shared.upgrade() {
                    let mut queue = shared.work(lock(&shared.queue));
                    queue.helper_count = queue.helper_count.saturating_sub(1);
                }
            });
        }
    }

    /// Runs queued pieces until there is none, or the slice is ending.
    fn work<'a>(self: &'a Arc<Self>, mut queue: MutexGuard<'a, Queue>) -> MutexGuard<'a, Queue> {
        while !self.is_ending.load(Relaxed)
            && let Some(mut piece) = queue.pieces.pop()
        {
            self.has_waiting_piece.store(!queue.pieces.is_empty(), Relaxed);
            queue.busy_count += 1;
            drop(queue);
            let budget = piece.engine.meter().budget().cloned();
            // The piece is dropped inside, where its lease can tell whether it has panicked.
            let result = catch_unwind(AssertUnwindSafe(|| self.run_piece(piece)));
            queue = lock(&self.queue);
            let ending = match result {
                Ok(Ok((Outcome::Finished, _))) => Some(Ok(())),
                Ok(Ok((_, piece))) => {
                    self.is_ending.fetch_or(piece.is_some(), Relaxed);
                    queue.pieces.extend(piece);
                    queue.ending
                }
                Ok(Err(reason)) => queue.ending.or(Some(Err(reason))),
                Err(payload) => {
                    queue.panic = Some(payload);
                    Some(Ok(()))
                }
            };
            (queue.ending, queue.busy_count) = (ending, queue.busy_count - 1);
            if let Some(budget) = budget.filter(|_| ending.is_some()) {
                self.is_ending.store(true, Relaxed);
                budget.set_aborted(true);
            }
            self.changed.notify_one();
        }
        queue
    }

    /// Returns the piece too if it is to be resumed.
    fn run_piece(self: &Arc<Self>, mut piece: Lease) -> Result<(Outcome, Option<Lease>), StopReason> {
        let mut next_split = if self.max_helper_count > 0 { 0 } else { i64::MAX };
        let outcome = self.slice.drive(&mut piece, |piece| {
            let is_ending = self.is_ending.load(Relaxed);
            if !is_ending
                && !self.has_waiting_piece.load(Relaxed)
                && piece.engine.effort() >= next_split
                && piece.can_split()
            {
                self.offer(piece.split());
                next_split = piece.engine.effort()
                    + EFFORT_BETWEEN_SPLITS * piece.engine.network.problem.extent() as i64;
            }
            is_ending
        })?;
        Ok((outcome, matches!(outcome, Outcome::Yielded | Outcome::Suspended).then_some(piece)))
    }
}
