//! Knuth's estimator: the size of a search tree from a few random dives into it.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::residual::Residual;
use super::scheduler::{CountResult, CountScheduler, NODE_WORK};
use crate::compile::Cover;
use crate::engine::{Engine, is_consistent};
use crate::search::{CoverSelector, Strategy, has_interchangeable_values};
use crate::store::{Atom, Slot, Store};
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

const DIVES: usize = 5;

/// A dive takes the smallest of this many open domains, which mimics the search in linear time.
const CANDIDATES: usize = 64;

/// A tree of this many nodes will never be searched, however many more it has.
const ENDLESS: f64 = 1e40;

/// The work that counting by search is expected to take.
pub fn estimate_search_work(
    residual: &Residual,
    strategy: &Strategy,
    scheduler: &mut CountScheduler,
) -> CountResult<f64> {
    let engine = &mut residual.search.borrow_mut().engine;
    let is_visible = |var: &&VarId| residual.number(**var).is_some_and(|var| !residual.hidden[var as usize]);
    let slots_of =
        |vars: &[VarId]| Vec::from_iter(vars.iter().filter(is_visible).map(|&var| engine.slot(var)));
    let tiers = [&Vec::from_iter(strategy.in_order.iter().map(|it| it.var)), &strategy.first, &residual.vars]
        .map(|vars| slots_of(vars));
    let (depth, effort) = (engine.store().depth(), engine.effort());
    let cover = residual.network.cover().filter(|_| strategy.prescribed().is_empty()).map(|it| &**it);
    let mut diver = Diver { cover, random: Xoshiro256PlusPlus::seed_from_u64(0), decisions: 0 };
    let mut sizes = [ENDLESS; DIVES];
    for size in &mut sizes {
        let dived = diver.dive(engine, &tiers, scheduler);
        engine.pop_to(depth);
        *size = dived?;
        if *size >= ENDLESS {
            break;
        }
    }
    let effort = engine.effort() - effort;
    let node_work = match cover.filter(|it| strategy.is_free() && it.is_complete(|var| engine.is_fixed(var)))
    {
        Some(cover) => cover.estimate_node_effort() as f64,
        None => NODE_WORK.max(effort as f64 / diver.decisions.max(1) as f64),
    };
    // The mean is the unbiased guess, but one lucky dive can make it far too large.
    sizes.compact_sort_by(f64::total_cmp);
    Ok(if sizes[DIVES - 2] >= ENDLESS { f64::INFINITY } else { node_work * sizes[DIVES - 2] })
}

struct Diver<'a> {
    cover: Option<&'a Cover>,
    random: Xoshiro256PlusPlus,
    decisions: u64,
}

impl Diver<'_> {
    /// The size of the tree if every node had as many children as the one on this path. Each tier of
    /// variables is decided before the next.
    fn dive(
        &mut self,
        engine: &mut Engine,
        tiers: &[Vec<Slot>],
        scheduler: &mut CountScheduler,
    ) -> CountResult<f64> {
        // The search takes one branch for all the values that no decision has told apart.
        let mut unused = if has_interchangeable_values(&engine.network) { u64::MAX } else { 0 };
        let (mut width, mut nodes, mut candidates) = (1.0, 0.0, Vec::new());
        let mut selector = CoverSelector::default();
        while let Some(cover) = self.cover {
            scheduler.spend(4 * cover.rows.len())?;
            let rows: Vec<_> = selector.select(cover, engine).collect();
            let Some(&row) = rows.choose(&mut self.random) else { break };
            let (slot, atom) = (engine.slot(cover.rows[row].0), Atom::Equal(cover.rows[row].1));
            width *= rows.len() as f64;
            (nodes, self.decisions) = (nodes + width, self.decisions + 1);
            if nodes >= ENDLESS || !is_consistent(engine.decide(slot, atom))? {
                return Ok(nodes);
            }
        }
        for mut rest in tiers.iter().map(Vec::as_slice) {
            while let Some(slot) = smallest(engine.store(), &mut candidates, &mut rest) {
                let store = engine.store();
                scheduler.spend(100 + 4 * candidates.len() + store.size(slot) as usize)?;
                let index = store
                    .wide_indices(slot)
                    .nth(self.random.random_range(0..store.size(slot)) as usize)
                    .unwrap_or(0);
                let alike: u64 =
                    if unused == 0 { 0 } else { (store.bits(slot) & unused).count_ones().into() };
                unused &= !Atom::Equal(index).mask(0);
                width *= (store.size(slot) - alike.saturating_sub(1)) as f64;
                (nodes, self.decisions) = (nodes + width, self.decisions + 1);
                if nodes >= ENDLESS || !is_consistent(engine.decide(slot, Atom::Equal(index)))? {
                    return Ok(nodes);
                }
            }
        }
        Ok(nodes)
    }
}

/// Tops `candidates` up with open variables from `rest`, and returns the one with the fewest values.
fn smallest(store: &Store, candidates: &mut Vec<Slot>, rest: &mut &[Slot]) -> Option<Slot> {
    candidates.retain(|&slot| store.fixed(slot).is_none());
    while candidates.len() < CANDIDATES
        && let Some(&slot) = rest.split_off_first()
    {
        candidates.extend(store.fixed(slot).is_none().then_some(slot));
    }
    candidates.iter().copied().min_by_key(|&slot| store.size_up_to(slot, 1 << 11))
}
