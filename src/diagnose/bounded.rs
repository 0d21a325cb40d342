//! A search that gives up, for trials that can be put off when they turn out to be hard.

use crate::engine::Assignment;
use crate::search::{Event, Goal, Search};
use crate::util::budget::StopReason;

const FEW_NODES: u64 = 4;

pub enum Verdict<S = Assignment> {
    Solved(S),
    Refuted,
    Unknown,
}

impl Search {
    /// One solution below the engine's present fixpoint, giving up after about `failure_limit` failures.
    pub(super) fn find_one_within(&mut self, failure_limit: u64) -> Result<Verdict, StopReason> {
        let last_failure = self.count_failures().saturating_add(failure_limit);
        self.begin(&Goal::One, false);
        let verdict = loop {
            match self.advance()? {
                Event::Solution => break Verdict::Solved(self.engine.assignment()),
                Event::Exhausted => break Verdict::Refuted,
                Event::Pause => {}
            }
            if self.count_failures() > last_failure {
                break Verdict::Unknown;
            }
        };
        self.end();
        // Another search of the same query may need the nodes that this one was granted.
        self.engine.meter().flush();
        Ok(verdict)
    }

    /// Whether a few decisions are enough to reach a solution, at a cost that does not grow with the model.
    pub(super) fn is_nearly_solved(&mut self) -> Result<bool, StopReason> {
        // For any other goal it would first look over all the domains for interchangeable values.
        self.begin(&Goal::List, false);
        self.engine.meter().grant_nodes(FEW_NODES)?;
        let event = self.advance()?;
        self.end();
        Ok(event == Event::Solution)
    }

    fn count_failures(&mut self) -> u64 {
        let meter = self.engine.meter();
        meter.statistics.failures + meter.budget().map_or(0, |budget| budget.statistics().failures)
    }
}
