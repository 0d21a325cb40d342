//! One search tree on as many threads as the query allows, a slice at a time.
//!
//! Invariant: threads work only inside [`ParallelSearch::run`]. Results are plain data, so callbacks run on the
//! caller's thread, under no lock and with no helper busy.

mod listing;
mod shared;

use std::sync::Mutex;

pub use self::listing::Listing;
use crate::engine::Assignment;
use crate::search::{Event, Goal, Lease, QueryContext};
use crate::util::budget::{Budget, StopReason, lock};
use crate::util::tally::Tally;

/// Waking another thread takes about this much effort, so a shorter search stays on the caller's.
const MIN_SHARED_EFFORT: i64 = 200_000;

/// What the threads have found.
#[derive(Default)]
pub struct Findings {
    /// With [`Goal::Count`] or [`Goal::One`].
    pub count: Tally,
    /// With any goal but [`Goal::Count`]. When minimising, each is better than the one before.
    pub solutions: Vec<Assignment>,
    /// When minimising, the value of the last solution.
    pub best_value: Option<i128>,
    /// The pauses through which a solution has been kept waiting.
    pause_count: usize,
}

/// When a slice ends.
#[derive(Clone, Copy)]
pub struct Quota {
    /// It is suspended once a thread has spent this much.
    pub effort: i64,
    /// It is suspended once it has about this many solutions to hand over, or fewer if they come slowly.
    pub solution_count: usize,
    /// The whole search is finished once the count reaches this.
    pub count_limit: Option<u64>,
}

impl Quota {
    pub const UNLIMITED: Self = Self { effort: i64::MAX, solution_count: usize::MAX, count_limit: None };
}

/// Why a thread stopped working on a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Exhausted,
    /// The piece paused, and its thread asked for control.
    Yielded,
    Suspended,
    Finished,
}

/// What the threads of one slice have in common.
struct Slice {
    keeps_solutions: bool,
    quota: Quota,
    /// The effort at which a piece is suspended.
    deadline: i64,
    findings: Mutex<Findings>,
}

impl Slice {
    #[inline(always)]
    fn drive(
        &self,
        search: &mut Lease,
        mut yields: impl FnMut(&mut Lease) -> bool,
    ) -> Result<Outcome, StopReason> {
        let Quota { solution_count, count_limit, .. } = self.quota;
        loop {
            let event = search.advance();
            let is_solution = event == Ok(Event::Solution);
            if is_solution && !self.keeps_solutions && !search.solution_count.reaches(count_limit) {
                continue;
            }
            let mut findings = lock(&self.findings);
            findings.count.take_from(&mut search.solution_count);
            match (search.incumbent_value(), findings.best_value) {
                (value, Some(best)) if value.is_none_or(|value| value >= best) => {
                    search.lower_incumbent_value(best)
                }
                (value, _) if is_solution && self.keeps_solutions => {
                    findings.best_value = value;
                    findings.solutions.push(search.engine.assignment());
                }
                _ => {}
            }
            findings.pause_count += usize::from(!is_solution && !findings.solutions.is_empty());
            let is_full = findings.solutions.len() >= solution_count
                || findings.pause_count > 8 * solution_count.min(256);
            if findings.count.reaches(count_limit) {
                return Ok(Outcome::Finished);
            }
            drop(findings);
            match event? {
                Event::Exhausted => return Ok(Outcome::Exhausted),
                _ if is_full => return Ok(Outcome::Suspended),
                Event::Pause if search.engine.effort() >= self.deadline => return Ok(Outcome::Suspended),
                Event::Pause if yields(search) => return Ok(Outcome::Yielded),
                _ => {}
            }
        }
    }
}

/// The unfinished pieces of one tree, and what they have found.
pub struct ParallelSearch {
    pub findings: Findings,
    pieces: Vec<Lease>,
    keeps_solutions: bool,
    helper_count: usize,
    start_effort: i64,
}

impl ParallelSearch {
    /// Starts a tree at the fixpoint of `search`. `reports_progress` says whether the tree is the whole query.
    pub fn new(context: &QueryContext, mut search: Lease, goal: &Goal, reports_progress: bool) -> Self {
        search.begin(goal, reports_progress);
        let (start_effort, helper_count) = (search.engine.effort(), context.query.strategy.helper_count);
        let keeps_solutions = !matches!(goal, Goal::Count);
        Self {
            findings: Findings::default(),
            pieces: vec![search],
            keeps_solutions,
            helper_count,
            start_effort,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Whether it has been split between threads.
    pub fn is_shared(&self) -> bool {
        self.pieces.len() > 1
    }

    /// The effort of the thread that is furthest on. Only differences in it are meaningful.
    pub fn effort(&self) -> i64 {
        self.pieces.iter().map(|search| search.engine.effort()).max().unwrap_or(0)
    }

    /// The most levels that any of its threads has open.
    pub fn depth(&self) -> usize {
        self.pieces.iter().map(|search| search.depth()).max().unwrap_or(0)
    }

    pub fn estimate_remaining_effort(&self) -> f64 {
        self.pieces.iter().map(|search| search.remaining_effort).sum()
    }

    pub fn flush_meters(&mut self) {
        self.pieces.iter_mut().for_each(|search| search.engine.meter().flush());
    }

    /// Runs one slice, and returns whether the search is finished. It cannot go on after an error.
    pub fn run(&mut self, budget: &Budget, quota: Quota) -> Result<bool, StopReason> {
        self.findings.pause_count = 0;
        let (deadline, findings) =
            (self.effort().saturating_add(quota.effort), std::mem::take(&mut self.findings));
        let slice =
            Slice { keeps_solutions: self.keeps_solutions, quota, deadline, findings: Mutex::new(findings) };
        let min_effort = if self.helper_count > 0 { self.start_effort + MIN_SHARED_EFFORT } else { i64::MAX };
        let outcome = match &mut self.pieces[..] {
            [] => Ok(Outcome::Exhausted),
            [search] => {
                slice.drive(search, |search| search.engine.effort() > min_effort && search.can_split())
            }
            _ => Ok(Outcome::Yielded),
        };
        if outcome == Ok(Outcome::Yielded) {
            return self.run_on_threads(budget, slice).map(|()| self.is_finished());
        } else if outcome != Ok(Outcome::Suspended) {
            self.pieces.clear();
        }
        self.findings = std::mem::take(&mut lock(&slice.findings));
        outcome.map(|_| self.is_finished())
    }
}
