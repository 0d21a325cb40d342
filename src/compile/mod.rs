//! Compiles a [`Problem`] into a *network*: the immutable tables that all searches on it share.

mod arcs;
mod batches;
mod cover;
mod groups;
mod lower;
mod nibbles;
mod numeric;
mod packing;
mod registry;

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

pub use arcs::Arcs;
pub use cover::Cover;
pub use groups::GroupBlock;
pub use lower::{Role, fits_row};
pub use nibbles::Nibbles;
pub use registry::{CELL_TRIGGERS, DirectWatchers, PropagatorEntry, PropagatorRegistry, Watcher};

use self::groups::GroupPlan;
use self::lower::Lowering;
use crate::ir::{Kind, Primitive, Problem};
use crate::propagator::Trigger;
use crate::store::{Layout, MAX_BITSET_SIZE, Representation, Slot, Undo};
use crate::util::bits::{BLOCK_WORDS, Block};
use crate::util::csr::CsrLists;
use crate::util::simd::detect_tuned;
use crate::util::sorting::CompactSort;

/// Up to this many blocks, the kernel holds all the domains in registers and undo is a copy.
pub const MAX_DENSE_BLOCKS: usize = 4;

/// A domain that is pruned by masks rather than by bounds stays a bitset up to this size.
const MAX_TABULATED_BITSET_SIZE: u64 = 1 << 14;

/// A domain of more than two words that only has its bounds moved is faster as a range.
const MIN_ARITHMETIC_RANGE_SIZE: u64 = 129;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Binary constraints and all-different are merged into the kernel's rows. This is the fast form.
    Merged,
    /// As `Merged`, but it propagates alike on every instruction set.
    Portable,
    /// Every primitive has its own propagators, which can be enabled or traced separately. All but the
    /// definitions start disabled.
    Unmerged,
    /// Every domain is a range, and every propagator can explain itself. Sums that [fit a row](fits_row) are
    /// left to the learner.
    Learning,
}

/// What the kernel needs to know of the lanes of one block. Each mask has a bit for each lane.
#[derive(Clone, Copy, Debug, Default)]
pub struct LaneFacts {
    /// In each narrow lane, the largest domain at which its variable's supports can prune; 0 for never. In
    /// each wide lane, the most values that it can hold when its variable must be examined as a whole.
    pub wake_sizes: Block,
    /// Lanes that belong to a wide variable.
    pub wide: u64,
    /// The first lane of each wide variable.
    pub wide_heads: u64,
    /// Lanes with a `≠` row.
    pub differing: u64,
    /// Lanes whose variable has watchers for [`Trigger::Change`], and for [`Trigger::Fixed`].
    pub watched: [u64; 2],
}

pub struct Network {
    pub problem: Arc<Problem>,
    pub form: Form,
    pub level: Level,
    pub layout: Layout,
    pub undo: Undo,
    pub facts: Vec<LaneFacts>,
    pub arcs: Arcs,
    pub groups: Vec<GroupBlock>,
    pub registry: PropagatorRegistry,
    /// Built when a search has run long enough to repay it.
    pub nibbles: OnceLock<Option<Nibbles>>,
    primitives_by_var: OnceLock<CsrLists<u32>>,
    cover: OnceLock<Option<Arc<Cover>>>,
}

impl Network {
    pub fn new(problem: Arc<Problem>, form: Form, level: Level) -> Self {
        let layout = build_layout(&problem, form);
        let simd = detect_tuned(level).filter(|_| form != Form::Portable);
        let is_dense = simd.is_some()
            && layout.block_count <= MAX_DENSE_BLOCKS
            && layout.ranges.is_empty()
            && form != Form::Learning;
        let (mut lowering, mut arcs, mut groups) =
            (Lowering::new(&problem, form), Arcs::default(), Vec::new());
        if form == Form::Unmerged {
            // A trace takes propagators in this order, and all-different gives the simpler deductions.
            let mut order: Vec<_> = (0..problem.primitive_count()).collect();
            order.compact_sort_by_key(|&index| problem.primitive(index).as_group().is_none());
            order.into_iter().for_each(|index| lowering.lower(index));
        } else if form == Form::Learning {
            (0..problem.primitive_count()).for_each(|index| lowering.lower_for_learning(index));
        } else {
            let needs_filter = |&(_, primitive): &(_, Primitive)| match primitive.unguarded() {
                Some(Kind::Unary(_) | Kind::AllDifferent(_)) => false,
                Some(Kind::Binary(_)) => primitive.scope.iter().any(|&var| layout.slot(var).is_range()),
                _ => true,
            };
            problem
                .primitives()
                .enumerate()
                .filter(needs_filter)
                .for_each(|(index, _)| lowering.lower(index));
            packing::add_lower_bounds(&problem, &mut lowering);
            let plan = GroupPlan::new(&problem, &layout, is_dense, &mut lowering);
            (arcs, groups) = (Arcs::new(&problem, &layout, &plan, is_dense), plan.blocks);
            simd.into_iter().for_each(|simd| batches::add_batches(&mut lowering, &layout, simd));
        }
        let registry = PropagatorRegistry::new(lowering.output, &layout);
        let facts = build_lane_facts(&layout, &arcs, &registry);
        let undo = if is_dense { Undo::Copy } else { Undo::Trail };
        Self {
            problem,
            form,
            level,
            layout,
            undo,
            facts,
            arcs,
            groups,
            registry,
            nibbles: OnceLock::new(),
            primitives_by_var: OnceLock::new(),
            cover: OnceLock::new(),
        }
    }

    pub fn primitives_by_var(&self) -> &CsrLists<u32> {
        self.primitives_by_var.get_or_init(|| self.problem.group_by_var())
    }

    /// Its exact cover matrix, if it is mostly that. An unmerged network has none, as its constraints may be off.
    pub fn cover(&self) -> Option<&Arc<Cover>> {
        let find = || (self.form != Form::Unmerged).then(|| Cover::find(&self.problem))?.map(Arc::new);
        self.cover.get_or_init(find).as_ref()
    }

    /// The primitive that a propagator enforces.
    pub fn primitive_of(&self, propagator: usize) -> Primitive<'_> {
        self.problem.primitive(self.registry.entries[propagator].primitive as usize)
    }
}

/// The variables that are in an arithmetic primitive, and otherwise only in sums and clauses.
fn find_arithmetic_only(problem: &Problem) -> fixedbitset::FixedBitSet {
    let is_arithmetic =
        |it: &Primitive| matches!(it.kind, Kind::Numeric(numeric) if numeric.operation.is_arithmetic());
    let mut vars = fixedbitset::FixedBitSet::new();
    if problem.domains.iter().any(|domain| domain.size >= MIN_ARITHMETIC_RANGE_SIZE) {
        vars.extend(
            problem.primitives().filter(is_arithmetic).flat_map(|it| it.scope).map(|var| var.index()),
        );
    }
    for primitive in problem.primitives().take(if vars.is_empty() { 0 } else { usize::MAX }) {
        if !is_arithmetic(&primitive) && !matches!(primitive.kind, Kind::Linear(_) | Kind::Clause(_)) {
            primitive
                .scope
                .iter()
                .for_each(|var| _ = (var.index() < vars.len()).then(|| vars.remove(var.index())));
        }
    }
    vars
}

fn build_layout(problem: &Problem, form: Form) -> Layout {
    let mut is_tabulated = fixedbitset::FixedBitSet::new();
    if form != Form::Learning && problem.domains.iter().any(|domain| domain.size > MAX_BITSET_SIZE) {
        let prunes_by_mask = |primitive: &Primitive| match *primitive.kind {
            Kind::Binary(relation) => !problem.relations[relation as usize].supports[0].is_ordering(),
            Kind::Function(_) | Kind::Table(_) => true,
            _ => false,
        };
        is_tabulated
            .extend(problem.primitives().filter(prunes_by_mask).flat_map(|it| it.scope).map(|it| it.index()));
    }
    let is_arithmetic_only = find_arithmetic_only(problem);
    Layout::new(problem.vars().map(|var| {
        let domain = problem.domain(var);
        let representation = match domain.size {
            _ if form == Form::Learning && domain.is_listed => Representation::DenseRange,
            _ if form == Form::Learning => Representation::SparseRange,
            1 if problem.find_substitution(var).is_some() => Representation::Constant,
            MIN_ARITHMETIC_RANGE_SIZE..=MAX_BITSET_SIZE if is_arithmetic_only[var.index()] => {
                Representation::DenseRange
            }
            ..=MAX_BITSET_SIZE => Representation::Bitset,
            ..=MAX_TABULATED_BITSET_SIZE if is_tabulated[var.index()] => Representation::Bitset,
            _ if domain.is_listed => Representation::DenseRange,
            _ => Representation::SparseRange,
        };
        (domain.size, representation)
    }))
}

fn build_lane_facts(layout: &Layout, arcs: &Arcs, registry: &PropagatorRegistry) -> Vec<LaneFacts> {
    let mut facts = vec![LaneFacts::default(); layout.block_count];
    for slot in layout.bitset_slots() {
        let watched =
            [Trigger::Change, Trigger::Fixed].map(|it| !registry.watchers(slot.var(), it).is_empty());
        let (first_lane, is_wide) = (layout.first_lane(slot), !layout.is_narrow(slot));
        for (block, lane) in layout.lanes_of(slot).map(|lane| layout.locate(lane)) {
            facts[block].wide |= u64::from(is_wide) << lane;
            (0..2).for_each(|trigger| facts[block].watched[trigger] |= u64::from(watched[trigger]) << lane);
            let size = match arcs.wake_size(slot.var()) {
                size if !is_wide => size,
                size if block == *slot.blocks().start() => size.clamp(1, layout.lane_bits),
                // A variable is ranked with its first block, which must be told of every change.
                _ => layout.lane_bits,
            };
            let bit = lane * layout.lane_bits;
            facts[block].wake_sizes.0[bit / 64] |= (size as u64) << (bit % 64);
        }
        let (block, lane) = layout.locate(first_lane);
        facts[block].wide_heads |= u64::from(is_wide) << lane;
        facts[block].differing |= u64::from(!arcs.differ.spans.get(first_lane).is_empty()) << lane;
    }
    facts
}

/// Sets every bit of a one-word slot in the block that holds it.
fn mark(block: &mut Block, slot: Slot) {
    block.0[slot.first_word() % BLOCK_WORDS] |= slot.mask() << slot.shift();
}
