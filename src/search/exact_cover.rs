//! Knuth's Algorithm X over bitsets, for a problem that is an exact cover and nothing else.
//!
//! A choice falsifies hundreds of variables, which here is a few ANDs. The engine sees only whole solutions.
//! Invariant: the state at each depth up to that of the last untried choice is that of an ancestor of it.

use std::sync::Arc;

use super::Event;
use crate::compile::Cover;
use crate::engine::Engine;
use crate::store::{Atom, WipeOut};
use crate::util::bits::{Ones, insert, low_bits, remove};
use crate::util::budget::{Meter, NODES_PER_PAUSE, StopReason};
use crate::util::simd::with_tuned_instructions;

/// A row to try in the state at `depth`.
#[derive(Clone, Copy)]
struct Choice {
    row: u32,
    depth: u32,
    /// The estimated share of the whole tree that is below it.
    share: f64,
}

#[derive(Clone)]
pub struct CoverSearch {
    cover: Arc<Cover>,
    /// By depth: the rows that conflict with no choice, and then the primary items that are yet to be covered.
    states: Vec<u64>,
    state_words: usize,
    /// By depth, the row that was chosen there.
    path: Vec<u32>,
    /// The next is last, and the shallowest first.
    untried: Vec<Choice>,
    is_at_root: bool,
    /// Whether each solution has to be in the engine, and not only counted.
    shows_solutions: bool,
    /// The engine's depth at the root.
    base_depth: usize,
}

impl CoverSearch {
    /// Starts at the engine's present fixpoint.
    pub fn new(cover: &Arc<Cover>, engine: &mut Engine, shows_solutions: bool) -> Self {
        let mut states = vec![0; cover.count_words()];
        states
            .extend((0..cover.primary_count).step_by(64).map(|first| low_bits(cover.primary_count - first)));
        let mut fixed_rows = Vec::new();
        for (row, &(var, index)) in cover.rows.iter().enumerate() {
            let is_infeasible = cover.links.as_ref().is_some_and(|it| it.is_infeasible((var, index)));
            if !is_infeasible && engine.store().contains(engine.slot(var), index) {
                insert(&mut states, row);
                fixed_rows.extend(engine.is_fixed(var).then_some(row));
            }
        }
        fixed_rows.into_iter().for_each(|row| choose_row(cover, row, &mut states));
        engine.meter().add_effort(4 * cover.rows.len());
        Self {
            cover: cover.clone(),
            state_words: states.len(),
            states,
            path: Vec::new(),
            untried: Vec::new(),
            is_at_root: true,
            shows_solutions,
            base_depth: engine.store().depth(),
        }
    }

    /// Runs to the next event.
    pub fn advance(&mut self, engine: &mut Engine) -> Result<Event, StopReason> {
        engine.pop_to(self.base_depth);
        let event = with_tuned_instructions(
            #[inline(always)]
            || self.find_event(engine.meter()),
        )?;
        if event == Event::Solution && self.shows_solutions {
            engine.push();
            engine.meter().add_effort(5 * self.cover.rows.len());
            let outcome = self.show_solution(engine);
            debug_assert!(outcome.is_ok(), "a cover has only values that are left");
        }
        Ok(event)
    }

    /// Fixes every variable. A cover satisfies every constraint, so nothing is propagated.
    fn show_solution(&self, engine: &mut Engine) -> Result<(), WipeOut> {
        for chosen in self.path.iter().map(|&row| self.cover.rows[row as usize]) {
            for (var, index) in self.cover.links.iter().flat_map(|it| it.list_implied(chosen)).chain([chosen])
            {
                engine.apply(engine.slot(var), Atom::Equal(index))?;
            }
        }
        for &(var, index) in &self.cover.rows {
            if !engine.is_fixed(var) {
                engine.apply(engine.slot(var), Atom::NotEqual(index))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find_event(&mut self, meter: &mut Meter) -> Result<Event, StopReason> {
        if std::mem::take(&mut self.is_at_root) && !self.branch(1.0, meter) {
            return Ok(Event::Solution);
        }
        while let Some(&Choice { row, depth, share }) = self.untried.last() {
            if !meter.try_enter_node() {
                return meter.grant_nodes(NODES_PER_PAUSE).map(|()| Event::Pause);
            }
            meter.spend(self.cover.estimate_node_effort())?;
            self.untried.pop();
            self.path.truncate(depth as usize);
            self.path.push(row);
            let start = self.path.len() * self.state_words;
            self.states.truncate(start);
            self.states.extend_from_within(start - self.state_words..);
            choose_row(&self.cover, row as usize, &mut self.states[start..]);
            if !self.branch(share, meter) {
                return Ok(Event::Solution);
            }
        }
        Ok(Event::Exhausted)
    }

    /// Adds the rows of the item that has the fewest as untried choices. Returns whether any item is left.
    #[inline(always)]
    fn branch(&mut self, share: f64, meter: &mut Meter) -> bool {
        let (cover, depth) = (&*self.cover, self.path.len());
        let (rows, items) = self.states[depth * self.state_words..].split_at(cover.count_words());
        let mut best = (u32::MAX, 0);
        'scan: for (word, &bits) in items.iter().enumerate() {
            for item in Ones(bits).map(|bit| 64 * word + bit) {
                let count = cover.count_rows(item, rows);
                if count < best.0 {
                    best = (count, item);
                    if count == 0 {
                        break 'scan;
                    }
                }
            }
        }
        match best {
            (u32::MAX, _) => return false,
            (0, _) => meter.statistics.failures += 1,
            (count, item) => {
                let (depth, share) = (depth as u32, share / f64::from(count));
                cover
                    .list_rows(item, rows)
                    .rev()
                    .for_each(|row| self.untried.push(Choice { row: row as u32, depth, share }));
            }
        }
        true
    }

    pub fn depth(&self) -> usize {
        self.path.len()
    }

    pub fn count_untried(&self) -> usize {
        self.untried.len()
    }

    /// The estimated share of the whole tree that is left to this search.
    pub fn sum_untried(&self) -> f64 {
        self.untried.iter().map(|choice| choice.share).sum()
    }

    /// Hands the shallowest untried choice to `copy`, which is a fresh clone of this search. Returns its share.
    pub fn split_into(&mut self, copy: &mut Self) -> f64 {
        copy.untried.truncate(1);
        self.untried.remove(0).share
    }
}

#[inline(always)]
fn choose_row(cover: &Cover, row: usize, state: &mut [u64]) {
    let (rows, items) = state.split_at_mut(cover.count_words());
    for item in cover.items.get(row).iter().map(|&item| item as usize) {
        cover.masks.get(item).iter().for_each(|&(word, mask)| rows[word as usize] &= !mask);
        if item < cover.primary_count {
            remove(items, item);
        }
    }
}
