//! Branch and bound: the sum to minimise, and the constraint that it beats the incumbent.
//!
//! Adding up a long sum at every node would make even a search without failures quadratic, so its minimum is
//! updated from the domains that changed.

use std::cmp::Reverse;
use std::sync::Arc;

use super::branching::VariableSelector;
use crate::compile::Network;
use crate::engine::{Engine, Halt};
use crate::ir::Term;
use crate::propagator::Context;
use crate::propagators::linear::keep_at_most;
use crate::store::Undo;
use crate::util::csr::CsrLists;
use crate::util::tournament::Tournament;
use crate::util::worklist::Worklist;

/// With no more terms than this, adding them all up is as fast.
const MAX_RECOMPUTED_TERMS: usize = 256;

pub struct Objective {
    /// No variable is in two of them.
    pub terms: Arc<[Term]>,
    context: Context,
}

impl Objective {
    pub fn new(terms: Arc<[Term]>, network: &Network) -> Self {
        Self { context: Context::new(terms.iter().map(|term| network.layout.slot(term.var))), terms }
    }

    fn term_bounds(&self, engine: &Engine, index: usize) -> (i128, i128) {
        let (store, slot) = (engine.store(), self.context.slots[index]);
        self.terms[index].bounds_between(store.min(slot), store.max(slot))
    }

    /// The minimum that the domains allow: at a solution, its value.
    pub fn min_value(&self, engine: &Engine) -> i128 {
        (0..self.terms.len()).map(|index| self.term_bounds(engine, index).0).sum()
    }
}

#[derive(Clone)]
pub struct ObjectiveBound {
    pub objective: Arc<Objective>,
    /// The value to beat.
    pub incumbent: Option<i128>,
    incremental: Option<IncrementalSum>,
}

#[derive(Clone)]
struct IncrementalSum {
    /// By block or range, the terms whose variables lie in it.
    terms_in: Arc<CsrLists<u32>>,
    minimums: Vec<i128>,
    total: i128,
    widths: Tournament<Reverse<i128>>,
}

impl ObjectiveBound {
    pub fn new(objective: &Arc<Objective>) -> Self {
        Self { objective: objective.clone(), incumbent: None, incremental: None }
    }

    pub fn lower_to(&mut self, value: i128) {
        self.incumbent = Some(self.incumbent.map_or(value, |incumbent| incumbent.min(value)));
    }

    /// Removes values that cannot beat the incumbent. The engine must be at a fixpoint.
    pub fn prune(&mut self, selector: &mut VariableSelector, engine: &mut Engine) -> Result<(), Halt> {
        let (objective, Some(incumbent)) = (&*self.objective, self.incumbent) else { return Ok(()) };
        // Only a trail tells which domains changed.
        if objective.terms.len() <= MAX_RECOMPUTED_TERMS || engine.network.undo == Undo::Copy {
            engine.meter().spend(4 * objective.terms.len())?;
            return Ok(keep_at_most(&objective.terms, &mut engine.view(&objective.context), incumbent - 1)?);
        }
        let sum = self.incremental.get_or_insert_with(|| IncrementalSum::new(objective, selector, engine));
        selector.refresh(engine);
        while let Some(unit) = selector.refreshed.as_mut().and_then(Worklist::pop) {
            engine.meter().spend(8 * sum.terms_in.range(unit).len())?;
            for index in sum.terms_in.get(unit).iter().map(|&index| index as usize) {
                let (min, max) = objective.term_bounds(engine, index);
                sum.total += min - std::mem::replace(&mut sum.minimums[index], min);
                sum.widths.set(index, Reverse(max - min));
            }
        }
        let slack = Some(incumbent - 1 - sum.total).filter(|&slack| slack >= 0).ok_or(Halt::WipeOut)?;
        for index in sum.widths.below(Reverse(slack)) {
            engine.meter().spend(16)?;
            let indices =
                objective.terms[index].indices_between(sum.minimums[index], sum.minimums[index] + slack);
            engine.view(&objective.context).keep_between_at(index, indices)?;
        }
        Ok(())
    }
}

impl IncrementalSum {
    fn new(objective: &Objective, selector: &mut VariableSelector, engine: &Engine) -> Self {
        let (layout, term_count) = (&engine.network.layout, objective.terms.len());
        let unit_count = layout.block_count + layout.ranges.len();
        let slots = objective.context.slots.iter().zip(0..);
        let pairs = slots.flat_map(|(&slot, index)| layout.units_of(slot).map(move |unit| (unit, index)));
        let unread = selector.refreshed.insert(Worklist::new(unit_count));
        (0..unit_count).for_each(|unit| unread.push(unit));
        let (terms_in, widths) =
            (Arc::new(CsrLists::group(unit_count, pairs)), Tournament::new(term_count, Reverse(0)));
        Self { terms_in, minimums: vec![0; term_count], total: 0, widths }
    }
}
