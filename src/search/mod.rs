//! The search drivers: backtracking here, and clause learning in `cdcl` and `lns`.
//!
//! | module | job |
//! |---|---|
//! | `dfs` | the traversal |
//! | `exact_cover` | another traversal, for a problem that is an exact cover |
//! | `policy` | combines the parts below for one goal |
//! | `branching` | variable and value selection |
//! | `restarts` | restarts and their nogoods |
//! | `objective`, `lp` | branch and bound |
//! | `symmetry`, `throttle`, `progress` | symmetry breaking; optional propagators; the fraction done |
//! | `isolation` | counting a variable's values without enumerating them |
//! | `cdcl`, `lns`, `exchange` | conflict-driven search; large neighbourhood search; what searches share |
//! | `query`, `pool`, `shard`, `components` | a query's settings; reuse of searches; two ways to divide a query |

mod branching;
mod cdcl;
mod components;
pub mod dfs;
mod exact_cover;
mod exchange;
mod isolation;
mod lns;
mod lp;
mod objective;
mod policy;
mod pool;
mod progress;
mod query;
mod restarts;
mod shard;
mod symmetry;
mod throttle;

use std::sync::Arc;

pub use branching::{CoverSelector, PhaseEntry, ValueOrder, VariableOrder};
pub use cdcl::{Cdcl, CoreSearch, Extra, Measures, Outcome, ProofSearch};
pub use components::{Component, Components, find_components, is_connected};
pub use dfs::Event;
pub use exchange::{Exchange, SharedClause, Worker};
pub use lns::{Lns, Structure};
pub use objective::Objective;
pub use pool::{Lease, Pool, QueryContext};
pub use query::{Assumption, Query, SearchMethod, Strategy, Stress};
pub use shard::{Shard, ShardCache};
pub use symmetry::has_interchangeable_values;

use self::dfs::DepthFirst;
use self::exact_cover::CoverSearch;
use self::policy::{Saved, SearchPolicy};
use self::progress::ProgressTracker;
use crate::engine::{Engine, is_consistent};
use crate::util::budget::StopReason;
use crate::util::tally::Tally;

const PAUSES_TO_WARM_UP: u64 = 8;

/// What the search is for, which decides the shortcuts that it may take.
#[derive(Clone, Default)]
pub enum Goal {
    /// Any one solution.
    One,
    /// The number of solutions, in [`Search::solution_count`]. A solution visited may stand for many.
    Count,
    /// Every solution, once each.
    #[default]
    List,
    /// Ever better solutions.
    Minimize(Arc<Objective>),
}

/// What to do before the traversal resumes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pending {
    Nothing,
    /// After a restart, apply the bound and the nogoods to the root.
    RecheckRoot,
    /// Backtrack past the branches that only completed a projected solution.
    LeaveSolution,
}

#[derive(Clone)]
pub struct Search {
    pub engine: Engine,
    /// The solutions that those visited stand for. The caller may take from it.
    pub solution_count: Tally,
    tree: DepthFirst<Saved>,
    /// Runs in place of `tree`.
    cover: Option<Box<CoverSearch>>,
    policy: SearchPolicy,
    progress: ProgressTracker,
    pending: Pending,
    pause_count: u64,
    /// The effort that the rest of the tree would take, as estimated at the last restart.
    pub remaining_effort: f64,
}

impl Search {
    fn new(mut engine: Engine) -> Self {
        let (policy, progress) = (SearchPolicy::new(&mut engine), ProgressTracker::default());
        Self {
            engine,
            solution_count: Tally::default(),
            tree: DepthFirst::new(),
            cover: None,
            policy,
            progress,
            pending: Pending::Nothing,
            pause_count: 0,
            remaining_effort: f64::INFINITY,
        }
    }

    /// Takes on a strategy and resets the conflict weights. Call it outside `begin` and `end`.
    pub fn set_strategy(&mut self, strategy: &Arc<Strategy>) {
        self.policy.set_strategy(&mut self.engine, strategy);
    }

    /// Starts a tree whose root is the engine's present fixpoint. `reports_progress` says whether this tree is
    /// the whole query.
    pub fn begin(&mut self, goal: &Goal, reports_progress: bool) {
        self.tree.begin(&mut self.engine);
        self.progress = ProgressTracker::new(&mut self.engine, reports_progress);
        self.policy.begin(&mut self.engine, goal, self.progress.is_enabled());
        (self.solution_count, self.pending) = (Tally::default(), Pending::Nothing);
        self.remaining_effort = f64::INFINITY;
        let matrix = self.policy.find_complete_cover(&self.engine);
        let shows_solutions = !matches!(goal, Goal::Count);
        self.cover = matrix.map(|it| Box::new(CoverSearch::new(it, &mut self.engine, shows_solutions)));
    }

    /// The open levels, in the engine or outside it.
    pub fn depth(&self) -> usize {
        self.engine.store().depth() + self.cover.as_ref().map_or(0, |cover| cover.depth())
    }

    /// Returns, from anywhere in the tree, to the fixpoint at which it began.
    pub fn end(&mut self) {
        self.tree.end(&mut self.engine);
    }

    /// With [`Goal::Minimize`], the value to beat.
    pub fn incumbent_value(&self) -> Option<i128> {
        self.policy.objective.as_ref()?.incumbent
    }

    pub fn lower_incumbent_value(&mut self, value: i128) {
        self.policy.objective.iter_mut().for_each(|bound| bound.lower_to(value));
    }

    /// Runs past pauses, and returns whether it reached a solution.
    pub fn next_solution(&mut self) -> Result<bool, StopReason> {
        loop {
            match self.advance()? {
                Event::Pause => {}
                event => return Ok(event == Event::Solution),
            }
        }
    }

    /// Runs to the next event. After an error, the tree can only be ended.
    pub fn advance(&mut self) -> Result<Event, StopReason> {
        if self.cover.is_some() {
            return self.advance_cover();
        }
        let Self { engine, tree, policy, .. } = self;
        match std::mem::replace(&mut self.pending, Pending::Nothing) {
            Pending::Nothing => {}
            Pending::RecheckRoot => tree.is_descending = is_consistent(policy.strengthen_root(engine))?,
            Pending::LeaveSolution => {
                let last = tree.own_frames().iter().rposition(|frame| !frame.saved.only_completes);
                tree.unwind_to(engine, last.map_or(0, |last| last + 1));
            }
        }
        let event = tree.advance(engine, policy)?;
        match event {
            Event::Solution => {
                policy.record_solution(engine, &mut self.solution_count);
                self.pending = if policy.projects { Pending::LeaveSolution } else { Pending::Nothing };
            }
            Event::Pause => self.pause(),
            Event::Exhausted => self.progress.report(engine, 0.0),
        }
        Ok(event)
    }

    #[inline(never)]
    fn advance_cover(&mut self) -> Result<Event, StopReason> {
        let Self { engine, cover: Some(cover), .. } = self else { return Ok(Event::Exhausted) };
        let event = cover.advance(engine)?;
        if event == Event::Solution {
            engine.meter().statistics.solutions += 1;
            self.solution_count.add_product(1, &[]);
        } else if self.progress.is_enabled() {
            self.progress.report(engine, cover.sum_untried());
        }
        Ok(event)
    }

    #[cold]
    fn pause(&mut self) {
        let Self { engine, tree, policy, progress, .. } = self;
        self.pause_count += 1;
        if self.pause_count == PAUSES_TO_WARM_UP {
            engine.warm_up();
        }
        policy.review_isolation(engine);
        let frames = tree.own_frames();
        let share_left =
            || progress::sum_untried(frames) + if tree.is_descending { policy.node.share } else { 0.0 };
        let is_due = tree.is_descending && policy.restarts.is_due(frames.len());
        let share_left = if progress.is_enabled() || is_due { share_left() } else { 0.0 };
        progress.report(engine, share_left);
        if let Some(root) = frames.first().map(|frame| frame.saved)
            && is_due
        {
            self.remaining_effort = policy.estimate_remaining_effort(engine, share_left);
            tree.unwind_to(engine, 0);
            policy.restart(engine, root, if progress.is_enabled() { share_left } else { 1.0 });
            self.pending = Pending::RecheckRoot;
        }
    }

    /// Whether there is an untried branch that another search could take, and leave this one some work.
    pub fn can_split(&self) -> bool {
        if let Some(cover) = &self.cover {
            return cover.count_untried() > 1;
        }
        let frames = self.tree.own_frames();
        (self.tree.is_descending || frames.len() > 1)
            && frames.first().is_some_and(|it| !it.saved.only_completes)
    }

    /// Hands the shallowest untried branch to `copy`, which is a fresh clone of this search.
    fn split_into(&mut self, copy: &mut Self) {
        copy.solution_count = Tally::default();
        if let (Some(cover), Some(other)) = (&mut self.cover, &mut copy.cover) {
            copy.progress = self.progress.split_off(cover.split_into(other));
            return;
        }
        copy.progress = self.progress.split_off(self.tree.own_frames()[0].saved.right.share);
        self.tree.drop_shallowest();
        copy.tree.keep_shallowest(&mut copy.engine);
    }
}
