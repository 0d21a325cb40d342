//! The budget of the dynamic program, and the turns that it gives to the search that races it.
//!
//! Work is effort on the query's [`Meter`], so a count takes the same course every time.

use super::options::CountOptions;
use crate::parallel::{ParallelSearch, Quota};
use crate::search::{Goal, Lease, QueryContext};
use crate::util::budget::deferred_drop::{DeferredDrop, Release};
use crate::util::budget::{Budget, EffortShare, Meter, NODES_PER_PAUSE, StopReason};

/// The work of a step of the dynamic program however small its layer is, and of each of its edges.
pub const STEP_WORK: usize = 300;
pub const EDGE_WORK: usize = 6;

/// How many cheap items a loop may take between two calls of [`CountScheduler::spend`].
pub const CHUNK: usize = 1 << 10;

/// How many items of a buffer are filled between two looks at the limits.
const MAX_FILLED: usize = 1 << 18;

/// The work of a node of the search at its fastest.
pub const NODE_WORK: f64 = 40.0;

const MIN_TURN: f64 = NODE_WORK * NODES_PER_PAUSE as f64;

/// The work that the search gets for each unit that decomposition spends, when decomposition is expected to
/// win, and when it is not.
const SEARCH_SHARE_IF_LOSING: f64 = 1.0 / 256.0;
const SEARCH_SHARE_IF_WINNING: f64 = 50.0;

/// A decomposition that is expected to lose gets ever less once it has had this much, to keep it small.
const MAX_LOSING_WORK: f64 = 5e7;
/// It also gets less the more orders of magnitude it is expected to lose by, up to this.
const MAX_ODDS: f64 = 1e18;

/// Less work than this says little about the steps to come.
const MIN_MEASURED_WORK: f64 = 1e4;

/// The part of the expected work of the search that may be staked on any decomposition. Past a small sum it
/// is less, because a large expectation can be too large by orders of magnitude.
const STAKE: f64 = 1.0 / 1024.0;
const SMALL_STAKE: f64 = 3e5;
const LARGE_STAKE: f64 = STAKE / 256.0;

/// Why decomposition ended without a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    Stopped(StopReason),
    /// The search has the answer.
    Overtaken,
    /// The memory budget is used up.
    Full,
}

impl From<StopReason> for Interrupt {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

pub type CountResult<T> = Result<T, Interrupt>;

/// The memory that a list takes, used or not.
pub fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// Counting by search.
pub struct DfsCounter {
    pub search: ParallelSearch,
    limit: Option<u64>,
}

impl DfsCounter {
    pub fn new(context: &QueryContext, search: Lease, options: CountOptions) -> Self {
        let goal = if options.limit == Some(1) { Goal::One } else { Goal::Count };
        Self {
            search: ParallelSearch::new(context, search, &goal, options.reports_progress),
            limit: options.limit,
        }
    }

    /// Spends about `effort`, and returns whether it has finished.
    pub fn run(&mut self, budget: &Budget, effort: i64) -> Result<bool, StopReason> {
        self.search.run(budget, Quota { effort, count_limit: self.limit, ..Quota::UNLIMITED })
    }
}

pub struct CountScheduler<'a> {
    /// The work that each side is expected to need in all.
    pub search_work: f64,
    pub own_work: f64,
    /// The work that decomposition gets first, whichever side is expected to win.
    pub min_stake: f64,
    /// Bytes that outlive the present step.
    pub held: usize,
    /// Bytes of the buffers that steps reuse, and of the present layer.
    pub buffers: usize,
    /// The most that those two may add up to.
    pub memory: usize,
    budget: &'a Budget,
    meter: Meter,
    dfs_counter: Option<&'a mut DfsCounter>,
    /// The work at the first step of the plan, and the share of the plan that is done.
    steps: Option<(f64, f64)>,
    last_turn: i64,
    next_turn: i64,
    /// The work so far, weighted by the search's share at the time, against which the search's turns are charged.
    weighted_work: f64,
    search_share: EffortShare,
    search_effort: f64,
    /// Whether this is the whole query, whose progress is reported, and how much has been.
    reported: Option<f64>,
}

impl<'a> CountScheduler<'a> {
    pub fn new(
        context: &'a QueryContext,
        options: CountOptions,
        dfs_counter: Option<&'a mut DfsCounter>,
    ) -> Self {
        Self {
            search_work: f64::INFINITY,
            own_work: f64::INFINITY,
            min_stake: 0.0,
            held: 0,
            buffers: 0,
            memory: options.memory,
            budget: &context.budget,
            meter: Meter::new(&context.budget),
            dfs_counter,
            steps: None,
            last_turn: 0,
            next_turn: 0,
            weighted_work: 0.0,
            search_share: EffortShare::default(),
            search_effort: 0.0,
            reported: (options.reports_progress && context.budget.reports_progress()).then_some(0.0),
        }
    }

    pub fn work(&self) -> f64 {
        self.meter.effort() as f64
    }

    /// Notes work that is about to be done.
    #[inline(always)]
    pub fn spend(&mut self, work: usize) -> CountResult<()> {
        self.meter.add_effort(work);
        if self.meter.effort() >= self.next_turn { self.take_turn() } else { Ok(()) }
    }

    /// Charges states to the node limit.
    pub fn enter(&mut self, states: usize) -> CountResult<()> {
        Ok(self.meter.enter_nodes(states as u64)?)
    }

    pub fn defer<T: Release>(&self, value: T) -> DeferredDrop<'a, T> {
        DeferredDrop::new(value, self.budget)
    }

    /// Checks that this many more bytes fit.
    pub fn make_room(&self, bytes: usize) -> CountResult<()> {
        let total = (self.held + self.buffers).saturating_add(bytes);
        if total > self.memory { Err(Interrupt::Full) } else { Ok(()) }
    }

    /// Charges the growth of a buffer to this many items, and returns the capacity that it may have.
    fn grow<T>(&mut self, buffer: &Vec<T>, len: usize) -> CountResult<usize> {
        // Doubling could take a buffer from within the budget to twice that.
        let capacity = len.max(buffer.capacity() + buffer.capacity().min(self.memory / 16 / size_of::<T>()));
        let bytes = (capacity - buffer.capacity()).saturating_mul(size_of::<T>());
        self.make_room(bytes)?;
        self.buffers += bytes;
        Ok(capacity)
    }

    /// Gives a buffer room for this many items in all.
    #[inline(always)]
    pub fn reserve<T>(&mut self, buffer: &mut Vec<T>, len: usize) -> CountResult<()> {
        if len > buffer.capacity() {
            buffer.reserve_exact(self.grow(buffer, len)? - buffer.len());
        }
        Ok(())
    }

    /// Lengthens a buffer to at least `len`, in pieces, since fresh memory is slow to touch.
    #[inline]
    pub fn lengthen<T: Copy>(&mut self, buffer: &mut Vec<T>, len: usize, item: T) -> CountResult<()> {
        self.reserve(buffer, len)?;
        while len > buffer.len() + MAX_FILLED {
            buffer.resize(buffer.len() + MAX_FILLED, item);
            self.budget.check()?;
        }
        buffer.resize(len.max(buffer.len()), item);
        Ok(())
    }

    /// Appends up to `most` items, in pieces for the same reason.
    #[inline(always)]
    pub fn extend<T>(
        &mut self,
        buffer: &mut Vec<T>,
        mut items: impl Iterator<Item = T>,
        most: usize,
    ) -> CountResult<()> {
        self.reserve(buffer, buffer.len() + most)?;
        for _ in 0..most / MAX_FILLED {
            buffer.extend(items.by_ref().take(MAX_FILLED));
            self.budget.check()?;
        }
        buffer.extend(items);
        Ok(())
    }

    /// Empties a buffer, and gives it room for this many items.
    #[inline(always)]
    pub fn refill<T>(&mut self, buffer: &mut Vec<T>, len: usize) -> CountResult<()> {
        buffer.clear();
        self.reserve(buffer, len)
    }

    pub fn hold(&mut self, bytes: usize) -> CountResult<()> {
        self.make_room(bytes)?;
        self.held += bytes;
        Ok(())
    }

    /// Whether decomposition should finish first. One that has overrun is taken to be far from its end.
    pub fn expects_to_win(&self) -> bool {
        self.own_work.max(4.0 * self.work()) < self.search_work
    }

    /// Notes a step that the plan gave this share of the work. What the steps so far really took corrects the
    /// estimate, which can be far too high where constraints repeat what others say.
    pub fn finish_step(&mut self, share: f64) {
        let work = self.work();
        let (since, done) = self.steps.get_or_insert((work, 0.0));
        *done += share;
        if work > *since + MIN_MEASURED_WORK {
            self.own_work = (work - *since) / *done;
        }
        self.add_progress(share);
    }

    /// Adds to the fraction of the query that is done, unless the search is the likelier one to finish.
    fn add_progress(&mut self, fraction: f64) {
        if let Some(reported) = self.reported.filter(|_| self.expects_to_win() || self.dfs_counter.is_none())
        {
            self.reported = Some(reported + fraction);
            self.budget.add_progress(fraction);
        }
    }

    /// Forgets a run that did not finish.
    pub fn start_over(&mut self) {
        (self.held, self.buffers, self.steps) = (0, 0, None);
        if let Some(reported) = &mut self.reported {
            self.budget.add_progress(-std::mem::take(reported));
        }
    }

    #[cold]
    fn take_turn(&mut self) -> CountResult<()> {
        self.budget.check()?;
        // A long step reports too, so that a bar shows that the count is alive.
        self.add_progress(0.0);
        let stake = (STAKE * self.search_work).min(SMALL_STAKE + LARGE_STAKE * self.search_work);
        let share = if self.expects_to_win() || self.work() < stake.max(self.min_stake) {
            SEARCH_SHARE_IF_LOSING
        } else {
            let odds = self.steps.map_or(1.0, |_| (self.own_work / self.search_work).clamp(1.0, MAX_ODDS));
            SEARCH_SHARE_IF_WINNING * (1.0 + self.work() / MAX_LOSING_WORK) * (1.0 + odds.log10() / 2.0)
        };
        let work = self.meter.effort();
        self.weighted_work += share * (work - self.last_turn) as f64;
        (self.last_turn, self.next_turn) = (work, work + (work / 16).clamp(1 << 10, 1 << 18));
        let credit = self.search_share.credit(self.weighted_work as i64);
        let Some(counter) = self.dfs_counter.as_mut().filter(|_| credit as f64 >= MIN_TURN) else {
            return Ok(());
        };
        let before = counter.search.effort();
        // Threads take a while to stop and start, so their turns grow.
        let turn =
            if counter.search.is_shared() { credit.max(self.search_effort as i64 / 2) } else { credit };
        if counter.run(self.budget, turn)? {
            return Err(Interrupt::Overtaken);
        }
        // The search stops only at a pause, so it may overdraw.
        let cost = credit.max(counter.search.effort() - before);
        self.search_share.charge(cost);
        self.search_effort += cost as f64;
        self.search_work = self.search_work.max(self.search_effort);
        Ok(())
    }
}
