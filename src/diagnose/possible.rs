//! The values that occur in some solution: the generalised backbone.
//!
//! A value is *settled* once a solution has shown it or a search has refuted it. Whole solutions, steered
//! towards unsettled values, come first. What they leave is tried value by value. Acyclic parts need neither.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::acyclic::find_acyclic_variables;
use super::bounded::Verdict;
use super::incremental::Incremental;
use super::neighbours::Neighbours;
use super::repair::Repair;
use crate::engine::{Assignment, Engine, Halt, is_consistent};
use crate::limits::{MAX_DOMAIN_SIZE, MAX_TOTAL_VALUES, MAX_VARIABLES};
use crate::search::{QueryContext, Search, Strategy};
use crate::store::{Atom, Literal, Slot};
use crate::util::bits::Ones;
use crate::util::budget::StopReason;
use crate::util::ids::VarId;

/// Whole solutions pay for themselves while each settles a value for this many words of domains.
const WORDS_PER_GAIN: usize = 64;
/// The failures that a steered solution may cost, beyond one for each variable.
const FAILURE_LIMIT: u64 = 256;
/// Each index costs a pass over the variables, even if none wants it.
const MAX_LEVELS: usize = 256;
const MAX_POOR_LEVELS: usize = 2;
/// A part of a range with no more values than this is tried value by value.
const MAX_UNHALVED: usize = 8;

/// Narrows the search's domains to the values that occur in a solution. `solution` is one of those.
pub fn keep_possible(
    context: &QueryContext,
    search: &mut Search,
    solution: Assignment,
) -> Result<(), StopReason> {
    is_consistent(search.engine.propagate_optional())?;
    let acyclic = find_acyclic_variables(&mut search.engine)?;
    if acyclic.is_full() {
        return Ok(());
    }
    let shown = Shown::new(&search.engine, &acyclic).map_err(|var| context.refuse_listing(var))?;
    let mut survey = Survey::new(search, context, shown, solution);
    survey.gather()?;
    if survey.open.is_empty() {
        return Ok(());
    }
    survey.repair = Repair::new(&survey.search.engine.network);
    if survey.repair.is_some() {
        survey.gather_level()?;
    }
    for var in survey.search.engine.network.problem.vars() {
        let slot = survey.search.engine.slot(var);
        let (window, _) = survey.shown.of(var);
        survey.settle_range(slot, 64 * window.start..64 * window.end)?;
        let (engine, (window, shown)) = (&mut survey.search.engine, survey.shown.of(var));
        if slot.is_range() {
            // What was refuted within a half is still there.
            let narrowed = engine.narrow(slot, |store| {
                store.narrow_words(slot, window.clone(), |_, word| shown[word - window.start])
            });
            is_consistent(narrowed.map_err(Halt::from).and_then(|()| engine.propagate()))?;
        }
    }
    is_consistent(search.engine.propagate_optional()).map(drop)
}

/// The values that solutions have shown, for the variables that are to be settled.
struct Shown {
    /// By variable, the words of its domain that have a bit here, and where the first is in `words`.
    windows: Vec<(Range<usize>, usize)>,
    words: Vec<u64>,
}

impl Shown {
    /// Fails with a variable that has too many values.
    fn new(engine: &Engine, settled: &FixedBitSet) -> Result<Self, VarId> {
        let (problem, store, mut windows, mut word_count) =
            (&engine.network.problem, engine.store(), Vec::new(), 0);
        for slot in problem.vars().map(|var| engine.slot(var)) {
            let is_skipped =
                settled[slot.var().index()] || problem.is_hidden(slot.var()) || engine.is_fixed(slot.var());
            let is_listable = store.max(slot) - store.min(slot) < MAX_DOMAIN_SIZE as u64
                && store.max(slot) < usize::MAX as u64 - 64
                && word_count <= MAX_TOTAL_VALUES as usize / 64 + MAX_VARIABLES;
            let window =
                if is_skipped { 0..0 } else { is_listable.then(|| store.window(slot)).ok_or(slot.var())? };
            windows.push((window.clone(), word_count));
            word_count += window.len();
        }
        Ok(Self { windows, words: vec![0; word_count] })
    }

    /// Returns whether the value is new.
    fn insert(&mut self, var: usize, index: u64) -> bool {
        let (window, start) = &self.windows[var];
        window.start < window.end && {
            let word = &mut self.words[start + index as usize / 64 - window.start];
            std::mem::replace(word, *word | 1 << (index % 64)) != *word
        }
    }

    fn of(&self, var: VarId) -> (Range<usize>, &[u64]) {
        let (window, start) = &self.windows[var.index()];
        (window.clone(), &self.words[*start..][..window.len()])
    }

    fn next_unsettled(&self, engine: &Engine, var: VarId, from: usize) -> Option<usize> {
        let (slot, (own, shown)) = (engine.slot(var), self.of(var));
        let window = engine.store().window(slot);
        (window.start.max(from / 64)..window.end.min(own.end)).find_map(|word| {
            let remaining = if word == from / 64 { u64::MAX << (from % 64) } else { u64::MAX };
            let unsettled = engine.store().word(slot, word) & !shown[word - own.start] & remaining;
            (unsettled != 0).then(|| 64 * word + unsettled.trailing_zeros() as usize)
        })
    }
}

struct Survey<'a> {
    search: &'a mut Search,
    hints: &'a Strategy,
    shown: Shown,
    latest: Assignment,
    /// The variables that may have unsettled values, each with the index to look from when it is next steered.
    open: Vec<(VarId, usize)>,
    repair: Option<Repair>,
    neighbours: Neighbours,
    incremental: Incremental,
    /// The engine's depth with nothing decided. Deeper down, unsettled values may be out of sight.
    depth: usize,
}

impl<'a> Survey<'a> {
    fn new(search: &'a mut Search, context: &'a QueryContext, shown: Shown, solution: Assignment) -> Self {
        let problem = &search.engine.network.problem;
        // Starting at different values keeps variables that must differ from all wanting the same one.
        let open = problem.vars().map(|var| (var, var.index() % problem.size(var))).collect();
        let depth = search.engine.store().depth();
        let (neighbours, incremental) = (Neighbours::new(&search.engine), Incremental::new(context.clone()));
        let (hints, latest) = (&*context.query.strategy, Vec::new());
        let mut survey =
            Self { shown, search, depth, hints, latest, open, repair: None, neighbours, incremental };
        survey.record_whole(solution);
        survey
    }

    /// Returns how many values it settles.
    fn record_whole(&mut self, solution: Assignment) -> usize {
        self.latest = solution;
        let alternatives = self.neighbours.find_alternatives(&mut self.search.engine, &self.latest);
        let others = alternatives
            .into_iter()
            .enumerate()
            .flat_map(|(var, mask)| Ones(mask).map(move |it| (var, it as u64)));
        self.latest
            .iter()
            .copied()
            .enumerate()
            .chain(others)
            .filter(|&(var, index)| self.shown.insert(var, index))
            .count()
    }

    /// Makes the search try unsettled values first, and says whether there are any. With `eagerly`, their
    /// variables go first too, which leaves the others to take up the slack, but can make a search harder.
    fn steer(&mut self, eagerly: bool) -> bool {
        let engine = &self.search.engine;
        let mut preferred: Vec<_> = engine.network.problem.vars().zip(self.latest.iter().copied()).collect();
        self.open.retain_mut(|(var, from)| {
            let next = [*from, 0].into_iter().find_map(|from| self.shown.next_unsettled(engine, *var, from));
            next.inspect(|&index| (preferred[var.index()].1, *from) = (index as u64, index + 1)).is_some()
                || engine.store().depth() > self.depth
        });
        let (mut first, in_order) = (self.hints.first.clone(), self.hints.prescribed().to_vec());
        if eagerly && first.is_empty() {
            first.extend(self.open.iter().map(|&(var, _)| var));
        }
        self.search.set_strategy(&Arc::new(Strategy { first, in_order, preferred, ..Strategy::default() }));
        !self.open.is_empty()
    }

    /// Records whole solutions below the present fixpoint, for as long as they pay.
    fn gather(&mut self) -> Result<(), StopReason> {
        while self.steer(true)
            && let Verdict::Solved(solution) =
                self.search.find_one_within(FAILURE_LIMIT + self.latest.len() as u64)?
            && self.record_whole(solution) * WORDS_PER_GAIN >= self.shown.words.len().max(1)
        {}
        Ok(())
    }

    /// Steers every variable to one index, then all to the next, for as long as that pays. This settles
    /// variables that rise and fall together, where each one's own wish would undo the others'.
    fn gather_level(&mut self) -> Result<(), StopReason> {
        let (network, words) = (self.search.engine.network.clone(), self.shown.words.len());
        let (vars, mut poor_count) = (network.problem.vars(), 0);
        for index in 0..MAX_LEVELS {
            let engine = &self.search.engine;
            let missing = vars
                .clone()
                .filter(|&var| self.shown.next_unsettled(engine, var, index) == Some(index))
                .count();
            self.search.engine.meter().spend(words)?;
            if missing * WORDS_PER_GAIN < words {
                continue;
            }
            let preferred = vars.clone().map(|var| (var, index as u64)).collect();
            self.search.set_strategy(&Arc::new(Strategy { preferred, ..Strategy::default() }));
            let Verdict::Solved(solution) =
                self.search.find_one_within(FAILURE_LIMIT + self.latest.len() as u64)?
            else {
                break;
            };
            let gain = self.record_whole(solution);
            poor_count =
                if 2 * gain < missing && gain * WORDS_PER_GAIN < 4 * words { poor_count + 1 } else { 0 };
            if poor_count == MAX_POOR_LEVELS {
                break;
            }
        }
        self.steer(false);
        Ok(())
    }

    /// Settles the values of a variable that has none outside `range`. A range is halved first, since
    /// going from all of it to one value can cost as much as all of it.
    fn settle_range(&mut self, slot: Slot, range: Range<usize>) -> Result<(), StopReason> {
        let mut next = self.shown.next_unsettled(&self.search.engine, slot.var(), range.start);
        if next.is_some() && slot.is_range() && range.len() > MAX_UNHALVED {
            let middle = range.start.midpoint(range.end);
            let lower = Atom::below(middle as u64);
            for (half, atom) in [(range.start..middle, lower), (middle..range.end, !lower)] {
                if is_consistent(self.search.engine.decide(slot, atom))? {
                    self.settle_range(slot, half)?;
                }
                self.search.engine.pop();
            }
            return Ok(());
        }
        while let Some(index) = next
            && self.settle(slot, index)?
        {
            next = self.shown.next_unsettled(&self.search.engine, slot.var(), index + 1);
        }
        Ok(())
    }

    /// Shows a value or removes it, and says whether the engine is consistent.
    fn settle(&mut self, slot: Slot, index: usize) -> Result<bool, StopReason> {
        self.search.engine.meter().spend(64)?;
        if self.repair.is_none() {
            self.steer(false);
        }
        let is_possible = is_consistent(self.search.engine.decide(slot, Atom::Equal(index as u64)))?
            && self.complete(Literal { var: slot.var(), atom: Atom::Equal(index as u64) })?;
        self.search.engine.pop();
        if is_possible {
            return Ok(true);
        }
        self.search.engine.assume([Literal { var: slot.var(), atom: Atom::NotEqual(index as u64) }])
    }

    /// Records a solution in which the last decision holds, if there is one.
    fn complete(&mut self, decision @ Literal { var, .. }: Literal) -> Result<bool, StopReason> {
        let Self { repair, search, latest, .. } = self;
        match repair.as_mut().map(|repair| repair.run(&mut search.engine, latest, var)).transpose()? {
            Some(Verdict::Refuted) => return Ok(false),
            Some(Verdict::Solved(changes)) => {
                for (var, index) in changes {
                    self.latest[var.index()] = index;
                    self.shown.insert(var.index(), index);
                }
            }
            Some(Verdict::Unknown) | None => {
                match self.incremental.find_one(self.search, [decision].into_iter())? {
                    Some(solution) => _ = self.record_whole(solution),
                    None => return Ok(false),
                }
            }
        }
        // What took so wide a repair, such as a new value at the hub of a star, opens the way for many others.
        let vars = self.latest.len();
        if vars > WORDS_PER_GAIN && self.repair.as_ref().is_some_and(|repair| 4 * repair.reached_count > vars)
        {
            self.gather()?;
        }
        Ok(true)
    }
}
