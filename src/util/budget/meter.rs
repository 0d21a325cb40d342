//! One thread's cost counter.
//!
//! *Effort* estimates the time spent, in about nanoseconds, without reading a clock. It decides when the limits
//! are polled and how work is shared between tasks, so a query on one thread always takes the same path.

use std::sync::Arc;

use super::{Budget, Statistics, StopReason, lock};

/// The effort between two polls of the limits.
const EFFORT_PER_POLL: i64 = 1 << 14;
/// The nodes that a meter takes from the budget at a time.
pub const NODES_PER_PAUSE: u64 = 256;

/// The default meter has no limits.
#[derive(Default)]
pub struct Meter {
    budget: Option<Arc<Budget>>,
    /// Work that is not yet in the budget's totals.
    pub statistics: Statistics,
    /// Nodes that may be entered before the budget is asked for more.
    nodes_left: u64,
    /// Whether its nodes are left out of the node limit and the statistics.
    ignores_nodes: bool,
    effort: i64,
    next_poll: i64,
    stop: Option<StopReason>,
}

impl Meter {
    pub fn new(budget: &Arc<Budget>) -> Self {
        let mut meter = Self::default();
        meter.budget = Some(budget.clone());
        meter
    }

    /// Moves to another budget, with its effort and statistics. It must hold no nodes.
    pub fn rebind(&mut self, budget: &Arc<Budget>) {
        self.budget = Some(budget.clone());
    }

    pub fn budget(&self) -> Option<&Arc<Budget>> {
        self.budget.as_ref()
    }

    pub fn ignore_nodes(&mut self) {
        self.ignores_nodes = true;
    }

    #[inline(always)]
    pub fn effort(&self) -> i64 {
        self.effort
    }

    /// Adds effort, and polls the limits if that is due.
    #[inline(always)]
    pub fn spend(&mut self, effort: usize) -> Result<(), StopReason> {
        self.add_effort(effort);
        if self.effort > self.next_poll { self.poll() } else { Ok(()) }
    }

    /// Adds effort without polling.
    #[inline(always)]
    pub fn add_effort(&mut self, effort: usize) {
        self.effort = self.effort.wrapping_add(effort as i64);
    }

    /// Brings the next poll forward, for user code, whose running time is unknown.
    #[inline(always)]
    pub fn advance_poll(&mut self, effort: i64) {
        self.next_poll -= effort;
    }

    /// Polls the limits as [`spend`](Self::spend) would, for work whose effort is added later.
    #[inline(always)]
    pub fn poll_after(&mut self, effort: i64) -> Result<(), StopReason> {
        self.advance_poll(effort);
        self.spend(0)
    }

    /// The error of an earlier poll, which a propagator may have reported as a wipe-out or ignored.
    #[inline(always)]
    pub fn check_stop(&self) -> Result<(), StopReason> {
        self.stop.map_or(Ok(()), Err)
    }

    #[cold]
    pub fn poll(&mut self) -> Result<(), StopReason> {
        self.stop = self.stop.or_else(|| self.budget.as_ref()?.check().err());
        self.next_poll = if self.stop.is_none() { self.effort + EFFORT_PER_POLL } else { i64::MIN / 2 };
        self.check_stop()
    }

    /// Counts one node, unless the granted nodes are used up.
    #[inline(always)]
    pub fn try_enter_node(&mut self) -> bool {
        let Some(left) = self.nodes_left.checked_sub(1) else { return false };
        self.nodes_left = left;
        self.statistics.nodes += 1;
        true
    }

    /// Counts nodes, for work that never pauses.
    pub fn enter_nodes(&mut self, mut node_count: u64) -> Result<(), StopReason> {
        loop {
            let taken = node_count.min(self.nodes_left);
            self.nodes_left -= taken;
            self.statistics.nodes += taken;
            node_count -= taken;
            if node_count == 0 {
                return Ok(());
            }
            self.grant_nodes(node_count.max(NODES_PER_PAUSE))?;
        }
    }

    /// Checks every limit, then takes between 1 and `node_count` nodes from the budget.
    pub fn grant_nodes(&mut self, node_count: u64) -> Result<(), StopReason> {
        self.poll()?;
        self.nodes_left = self.synchronize(node_count);
        if self.nodes_left == 0 { Err(StopReason::NodeLimit) } else { Ok(()) }
    }

    /// Adds the statistics to the budget's totals and returns the unused nodes to it.
    pub fn flush(&mut self) {
        self.nodes_left = self.synchronize(0);
    }

    fn synchronize(&mut self, requested: u64) -> u64 {
        let Some(budget) = self.budget.as_ref().filter(|_| !self.ignores_nodes) else { return requested };
        let mut totals = lock(&budget.totals);
        totals.statistics.add(&std::mem::take(&mut self.statistics));
        totals.nodes_granted -= self.nodes_left;
        let granted = requested.min(budget.limits.nodes.map_or(requested, |it| it - totals.nodes_granted));
        totals.nodes_granted += granted;
        granted
    }
}

/// A clone has the same budget and effort, and no nodes or statistics.
impl Clone for Meter {
    fn clone(&self) -> Self {
        let mut meter = self.budget.as_ref().map_or_else(Self::default, Self::new);
        meter.effort = self.effort;
        meter
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::budget::Limits;

    #[test]
    fn meters_share_one_node_limit() {
        let budget = Budget::new(&Limits { nodes: Some(300), ..Limits::default() });
        let (mut first, mut second) = (Meter::new(&budget), Meter::new(&budget));
        assert_eq!(first.enter_nodes(100), Ok(()));
        first.flush();
        assert_eq!([200, 1].map(|count| second.enter_nodes(count)), [Ok(()), Err(StopReason::NodeLimit)]);
        assert_eq!(budget.statistics().nodes, 300);
    }
}
