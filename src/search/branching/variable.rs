//! Variable selection by dom/wdeg (Boussemart): the smallest domain, weighted by constraints and conflicts.
//!
//! Conflict weights are usually damped, since at full weight they double the tree of a uniformly hard problem.
//! But only full weights find a small hard core, as in a schedule, so restarts alternate between the two.

use rand::RngExt;

use super::{PhaseEntry, ValueOrder, seed_for, select_entry};
use crate::compile::Network;
use crate::engine::{ConflictSource, Engine, Ranking};
use crate::ir::{Kind, Operator, Primitive, Property, Term};
use crate::search::Strategy;
use crate::store::{Layout, Slot, Undo};
use crate::util::bits::BLOCK_BITS;
use crate::util::ids::VarId;
use crate::util::tournament::Tournament;
use crate::util::worklist::Worklist;

/// Tiers, first to last. Those below `FIRST` are the projected variables.
const SHARDING: u8 = 0;
const PROJECTED_FIRST: u8 = 1;
const PROJECTED: u8 = 2;
const FIRST: u8 = 3;
const ORDINARY: u8 = 4;
const DERIVED: u8 = 5;

/// A failed propagator's variables gain weight only if they are this few.
const MAX_BLAMED: u32 = 64;
/// In failures.
const MIN_HALF_LIFE: usize = 64;

#[derive(Clone)]
pub struct VariableSelector {
    ranking: Ranking,
    /// By [entry](entry_of).
    weights: Vec<Weight>,
    /// Whether any weight differs from its initial value.
    is_modified: bool,
    /// Under full conflict weights, the failures until they are halved.
    failures_to_decay: Option<usize>,
    /// The variables that a strategy has moved out of their usual tiers.
    promoted: Vec<VarId>,
    /// Under a trail, the minimum key of each block and range, with its entry.
    tournament: Tournament<u64>,
    /// For another reader of the domains: the blocks and ranges that have been ranked anew.
    pub refreshed: Option<Worklist>,
}

#[derive(Clone, Copy)]
struct Weight {
    /// One more than the number of constraints on the variable.
    degree: f32,
    failures: f32,
    /// Grows with its position in the list that the user gave.
    position_offset: u32,
    /// Grows as its terms in sums get narrower.
    width_offset: u32,
}

impl Weight {
    /// The domain size is divided by `degree + 4 × failures` under full weights, and otherwise by
    /// `degree^¾ × (degree + 4 × failures)^¼`.
    #[inline(always)]
    fn score_offset(self, is_full: bool) -> u32 {
        let full = Ranking::log(self.degree + 4.0 * self.failures);
        let weight = full + 3 * if is_full { full } else { Ranking::log(self.degree) };
        Ranking::log(1.0) + 64 * Ranking::OCTAVE - weight / 4 + self.width_offset + self.position_offset
    }
}

/// A variable to decide.
#[derive(Clone, Copy)]
pub struct Selection {
    pub slot: Slot,
    tier: u8,
    pub value_order: ValueOrder,
}

impl Selection {
    pub fn is_projected(self) -> bool {
        self.tier < FIRST
    }

    /// Whether it is one of those that tell shards apart.
    pub fn is_sharding(self) -> bool {
        self.tier == SHARDING
    }
}

/// A bitset's first lane. The entries of ranges follow those of the lanes.
#[inline(always)]
fn entry_of(layout: &Layout, slot: Slot) -> usize {
    if slot.is_range() { layout.lane_count() + slot.range_index() } else { layout.first_lane(slot) }
}

impl VariableSelector {
    pub fn new(engine: &mut Engine) -> Self {
        let (network, layout) = (&*engine.network, &engine.network.layout);
        let leaf_count =
            if network.undo == Undo::Trail { layout.block_count + layout.ranges.len() } else { 0 };
        let weights = build_weights(network);
        let (mut ranking, tournament) = (Ranking::new(weights.len()), Tournament::new(leaf_count, u64::MAX));
        let derived = network.problem.derived.iter().map(|it| (it.var, DERIVED));
        for (var, tier) in network.problem.vars().map(|var| (var, ORDINARY)).chain(derived) {
            ranking.set_tier(entry_of(layout, layout.slot(var)), tier);
        }
        let mut selector = Self {
            ranking,
            weights,
            is_modified: true,
            failures_to_decay: None,
            promoted: Vec::new(),
            tournament,
            refreshed: None,
        };
        selector.reset(engine, &Strategy::default());
        selector
    }

    /// Forgets earlier queries, so that each behaves the same whatever came before.
    pub fn reset(&mut self, engine: &mut Engine, strategy: &Strategy) {
        if std::mem::take(&mut self.is_modified) {
            self.failures_to_decay = None;
            self.update_weights(engine, |weight| (weight.failures, weight.position_offset) = (0.0, 0));
        }
        while let Some(var) = self.promoted.pop() {
            let tier = if engine.network.problem.find_derived(var).is_some() { DERIVED } else { ORDINARY };
            self.ranking.set_tier(entry_of(&engine.network.layout, engine.slot(var)), tier);
            Self::touch(engine, engine.slot(var));
        }
        strategy.projection.iter().flatten().for_each(|&var| self.promote(engine, var, PROJECTED));
        let advised = strategy.in_order.iter().filter(|_| strategy.is_advice).map(|entry| &entry.var);
        for &var in strategy.first.iter().chain(advised) {
            let is_projected = self.tier(engine, engine.slot(var)) < FIRST;
            self.promote(engine, var, if is_projected { PROJECTED_FIRST } else { FIRST });
        }
        strategy.sharding.iter().for_each(|&var| self.promote(engine, var, SHARDING));
    }

    pub fn has_full_conflict_weight(&self) -> bool {
        self.failures_to_decay.is_some()
    }

    pub fn set_full_conflict_weight(&mut self, engine: &mut Engine, is_full: bool) {
        if is_full != self.has_full_conflict_weight() {
            (self.failures_to_decay, self.is_modified) = (is_full.then(|| self.half_life()), true);
            self.update_weights(engine, |_| {});
        }
    }

    /// Long enough that halving every weight stays a small part of the work.
    fn half_life(&self) -> usize {
        MIN_HALF_LIFE.max(self.weights.len() / 32)
    }

    #[cold]
    fn decay_weights(&mut self, engine: &mut Engine) {
        self.failures_to_decay = Some(self.half_life());
        // Rounding keeps old weights from becoming subnormal numbers, which are slow.
        self.update_weights(engine, |weight| weight.failures = (weight.failures / 2.0 + 1024.0) - 1024.0);
    }

    fn update_weights(&mut self, engine: &mut Engine, update: impl Fn(&mut Weight)) {
        for (entry, weight) in self.weights.iter_mut().enumerate() {
            update(weight);
            self.ranking.set_score_offset(entry, weight.score_offset(self.failures_to_decay.is_some()));
        }
        Self::touch_all(engine);
    }

    #[inline(always)]
    fn update_weight(&mut self, engine: &mut Engine, slot: Slot, update: impl Fn(&mut Weight)) {
        let entry = entry_of(&engine.network.layout, slot);
        update(&mut self.weights[entry]);
        self.ranking
            .set_score_offset(entry, self.weights[entry].score_offset(self.failures_to_decay.is_some()));
        Self::touch(engine, slot);
        self.is_modified = true;
    }

    fn promote(&mut self, engine: &mut Engine, var: VarId, tier: u8) {
        self.promoted.push(var);
        self.ranking.set_tier(entry_of(&engine.network.layout, engine.slot(var)), tier);
        Self::touch(engine, engine.slot(var));
    }

    /// Biases selection towards the order of `vars`: the last must be 32 times smaller than the first to precede
    /// it. An objective bound prunes best when a solution is built up from one end.
    pub fn bias_towards_order(&mut self, engine: &mut Engine, vars: &[VarId]) {
        for (&var, position) in vars.iter().zip(0u64..) {
            let offset = (5 * u64::from(Ranking::OCTAVE) * position / vars.len() as u64) as u32;
            self.update_weight(engine, engine.slot(var), |weight| weight.position_offset = offset);
        }
    }

    /// Breaks ties between Booleans at random. Otherwise, of several that exclude each other, a random search would
    /// nearly always choose one of the first few.
    pub fn shuffle_booleans(&mut self, engine: &mut Engine, seed: u64) {
        let network = engine.network.clone();
        // Scattered pieces of a cycle can rarely be joined, while those of a sweep nearly always can.
        let is_cycle =
            |it: Primitive| matches!(it.kind, Kind::Subgraph(graph) if graph.property == Property::Cycle);
        if network.problem.primitives().any(is_cycle) {
            return;
        }
        for var in network.problem.vars().filter(|&var| network.problem.size(var) == 2) {
            let offset = seed_for(seed, &network.problem, var, 0).random_range(0..Ranking::OCTAVE / 4);
            self.update_weight(engine, engine.slot(var), |weight| weight.position_offset = offset);
        }
    }

    pub fn tier(&self, engine: &Engine, slot: Slot) -> u8 {
        self.ranking.tier_of(entry_of(&engine.network.layout, slot))
    }

    #[inline(always)]
    fn touch(engine: &mut Engine, slot: Slot) {
        if engine.network.undo == Undo::Trail {
            let unit = *engine.network.layout.units_of(slot).start();
            engine.touched().push(unit);
        }
    }

    fn touch_all(engine: &mut Engine) {
        if engine.network.undo == Undo::Trail {
            let unit_count = engine.network.layout.block_count + engine.network.layout.ranges.len();
            (0..unit_count).for_each(|unit| engine.touched().push(unit));
        }
    }

    /// `None` when every variable is fixed.
    #[inline(always)]
    pub fn select(&mut self, engine: &mut Engine) -> Option<Selection> {
        let (key, entry) = if engine.network.undo == Undo::Copy {
            let key = engine.min_key(0..0, &self.ranking);
            (key, (key & Ranking::LANE_MASK) as usize)
        } else {
            self.refresh(engine);
            ((self.tournament.min() >> 32) as u32, self.tournament.min() as u32 as usize)
        };
        let layout = &engine.network.layout;
        (key != Ranking::NONE).then(|| {
            let var = layout
                .owners
                .get(entry)
                .copied()
                .unwrap_or_else(|| layout.ranges[entry - layout.lane_count()].0);
            Selection { slot: layout.slot(var), tier: Ranking::tier(key), value_order: ValueOrder::Automatic }
        })
    }

    /// [`select`](Self::select), but the next variable of `order` where the tiers allow it. `fixed_count`
    /// is how many of those are known to be fixed.
    #[inline(always)]
    pub fn select_in_order(
        &mut self,
        engine: &mut Engine,
        order: &[PhaseEntry],
        fixed_count: &mut u32,
    ) -> Option<Selection> {
        if order.is_empty() {
            self.select(engine)
        } else {
            self.select_prescribed(engine, order, fixed_count)
        }
    }

    #[inline(never)]
    fn select_prescribed(
        &mut self,
        engine: &mut Engine,
        order: &[PhaseEntry],
        fixed_count: &mut u32,
    ) -> Option<Selection> {
        // Ranking the other variables matters only if one of them could come first.
        let best = if self.promoted.is_empty() { None } else { Some(self.select(engine)?) };
        if best.is_some_and(Selection::is_sharding) {
            return best;
        }
        let network = engine.network.clone();
        let find_weight = |slot| {
            let Weight { degree, failures, .. } = self.weights[entry_of(&network.layout, slot)];
            degree + failures
        };
        let Some(PhaseEntry { var, value_order, .. }) = select_entry(engine, order, fixed_count, find_weight)
        else {
            return self.select(engine);
        };
        let next =
            Selection { slot: engine.slot(var), tier: self.tier(engine, engine.slot(var)), value_order };
        best.filter(|best| best.is_projected() && !next.is_projected()).or(Some(next))
    }

    /// Ranks the blocks and ranges that have changed.
    pub fn refresh(&mut self, engine: &mut Engine) {
        while let Some(unit) = engine.touched().pop() {
            self.refreshed.iter_mut().for_each(|refreshed| refreshed.push(unit));
            let layout = &engine.network.layout;
            let (key, entry) = if let Some(range) = unit.checked_sub(layout.block_count) {
                let entry = layout.lane_count() + range;
                (self.ranking.range_key(entry, engine.store(), layout.slot(layout.ranges[range].0)), entry)
            } else {
                let lane_count = BLOCK_BITS >> layout.lane_bits.trailing_zeros();
                let key = engine.min_key(unit..unit + 1, &self.ranking);
                (key, unit * lane_count + (key as usize & (lane_count - 1)))
            };
            let leaf = u64::from(key & !Ranking::LANE_MASK) << 32 | entry as u64;
            self.tournament.set(unit, if key == Ranking::NONE { u64::MAX } else { leaf });
            engine.meter().add_effort(16);
        }
    }

    /// Notes that branching on `decided` ended in a wipe-out.
    #[inline(always)]
    pub fn record_failure(&mut self, engine: &mut Engine, decided: Slot) {
        match &mut self.failures_to_decay {
            Some(0) => self.decay_weights(engine),
            Some(left) => *left -= 1,
            None => {}
        }
        let bump = |weight: &mut Weight| weight.failures += 1.0;
        self.update_weight(engine, decided, bump);
        match engine.conflict_source() {
            ConflictSource::Var(var) => self.update_weight(engine, engine.slot(var), bump),
            ConflictSource::Propagator(index, first, count) => {
                // Blaming most of the variables would distinguish none of them.
                let is_local = count <= MAX_BLAMED && 2 * count as usize <= engine.network.layout.slots.len();
                for position in first..first + if is_local { count } else { 0 } {
                    let slot =
                        engine.network.registry.entries[index as usize].context.slots[position as usize];
                    self.update_weight(engine, slot, bump);
                }
            }
        }
    }
}

/// Wide terms go first, as large items do when packing. A term of its sum's mean width gains nothing.
fn build_weights(Network { problem, layout, .. }: &Network) -> Vec<Weight> {
    let initial = Weight { degree: 1.0, failures: 0.0, position_offset: 0, width_offset: 0 };
    let mut weights = vec![initial; layout.lane_count() + layout.ranges.len()];
    let (entry, mut relative_widths) = (|var| entry_of(layout, layout.slot(var)), Vec::new());
    for primitive in problem.primitives().filter(|it| it.scope.len() > 1 || it.guard.is_some()) {
        primitive.vars().for_each(|var| weights[entry(var)].degree += 1.0);
        if let Some(linear) = primitive.as_linear().filter(|it| it.operator != Operator::NotEqual) {
            let (terms, width) =
                (problem.terms(primitive.scope, linear), |term: &Term| term.declared_width() as f32);
            let mean =
                terms.clone().map(|term| width(&term)).sum::<f32>().max(1.0) / primitive.scope.len() as f32;
            relative_widths.resize(weights.len(), (0.0, 0.0));
            for term in terms {
                let (sum, count) = &mut relative_widths[entry(term.var)];
                (*sum, *count) = (*sum + width(&term) / mean, *count + 1.0);
            }
        }
    }
    for (weight, (sum, count)) in weights.iter_mut().zip(relative_widths) {
        let mean: f32 = if count == 0.0 { 1.0 } else { sum / count };
        weight.width_offset = Ranking::log(16.0) - Ranking::log(mean.clamp(1.0 / 16.0, 16.0));
    }
    weights
}
