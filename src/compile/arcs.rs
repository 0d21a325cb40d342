//! The binary constraints, compiled for the kernel from the point of view of the variable that changed.
//!
//! A *row* is laid out like the domains, over the *span* of blocks that hold the variable's neighbours. Rows
//! serve all the arcs of a variable at once, but they are only a cache: where they would be mostly padding,
//! or past the budget, the variable keeps its arcs one by one.

use std::sync::Arc;

use super::groups::GroupPlan;
use super::mark;
use crate::ir::{Binary, Problem, Relation, Supports};
use crate::store::{Layout, Slot};
use crate::util::bits::{BLOCK_WORDS, Block};
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;

/// The most blocks that rows made from binary constraints may take: 64 MiB.
const ROW_BUDGET: usize = 1 << 20;

/// Rows, looked up by the first lane of a variable.
#[derive(Default)]
pub struct Rows {
    pub spans: CsrLists<u32>,
    /// Where the variable's first row is in `blocks`.
    pub starts: Vec<u32>,
    pub blocks: Vec<Block>,
}

impl Rows {
    /// Adds `count` rows over `span`, filled with `fill`, and returns them.
    fn add(&mut self, lane: usize, span: &[u32], count: usize, fill: Block) -> &mut [Block] {
        let start = self.blocks.len();
        span.iter().for_each(|&block| self.spans.push(lane, block));
        self.starts.resize(lane + 1, start as u32);
        self.blocks.resize(start + count * span.len(), fill);
        &mut self.blocks[start..]
    }
}

/// One direction of a binary constraint.
#[derive(Clone, Copy, Default)]
pub struct LoneArc {
    pub target: VarId,
    /// Twice the number of the relation, plus one for its backward direction.
    supports: u32,
}

#[derive(Default)]
pub struct Arcs {
    /// One row for a narrow variable, marking the neighbours that cannot share its value index.
    pub differ: Rows,
    /// A row for each value of a variable: what that value leaves possible for each neighbour.
    pub supports: Rows,
    lone: CsrLists<LoneArc>,
    relations: Vec<Arc<Relation>>,
    /// By variable, the largest domain at which `supports` or `lone` can prune.
    wake_sizes: Vec<u32>,
}

impl Arcs {
    pub fn new(problem: &Problem, layout: &Layout, plan: &GroupPlan, is_dense: bool) -> Self {
        let vars = problem.var_count();
        let is_in_kernel =
            |it: &Binary| layout.ranges.is_empty() || it.vars.iter().all(|&var| !layout.slot(var).is_range());
        let arcs =
            problem.binaries().filter(is_in_kernel).chain(plan.binaries.iter().copied()).flat_map(|binary| {
                [0, 1].map(|from| {
                    let arc = LoneArc {
                        target: binary.vars[1 - from],
                        supports: 2 * binary.relation + from as u32,
                    };
                    (binary.vars[from].index(), arc)
                })
            });
        let arcs = CsrLists::group(vars, arcs);
        let groups = (plan.packed.iter().zip(0u32..))
            .flat_map(|(group, number)| group.iter().map(move |var| (var.index(), number)));
        let groups = CsrLists::group(vars, groups);

        let relations = problem.relations.iter().chain(&plan.relations).cloned().collect();
        let compiled = Self { relations, wake_sizes: vec![0; vars], ..Self::default() };
        let mut builder =
            Builder { compiled, layout, is_dense, tables: Vec::new(), peers: Vec::new(), span: Vec::new() };
        builder.compiled.lone.reserve(vars, if is_dense { 0 } else { arcs.items().len() });
        for slot in layout.bitset_slots() {
            let members =
                groups.get(slot.var().index()).iter().flat_map(|&group| plan.packed[group as usize]);
            builder.peers.clear();
            builder.peers.extend(members.copied().filter(|&member| member != slot.var()));
            builder.add(slot, arcs.get(slot.var().index()));
        }
        builder.compiled
    }

    #[inline(always)]
    pub fn supports_of(&self, arc: LoneArc) -> &Supports {
        &self.relations[arc.supports as usize / 2].supports[arc.supports as usize % 2]
    }

    /// The arcs from `var` that are in no row.
    #[inline(always)]
    pub fn lone(&self, var: VarId) -> &[LoneArc] {
        self.lone.get(var.index())
    }

    #[inline(always)]
    pub fn wake_size(&self, var: VarId) -> usize {
        self.wake_sizes.get(var.index()).map_or(0, |&size| size as usize)
    }
}

struct Builder<'a> {
    compiled: Arcs,
    layout: &'a Layout,
    is_dense: bool,
    /// The present variable's arcs that need a table.
    tables: Vec<LoneArc>,
    /// The present variable's neighbours that must differ from it.
    peers: Vec<VarId>,
    span: Vec<u32>,
}

impl Builder<'_> {
    fn add(&mut self, slot: Slot, arcs: &[LoneArc]) {
        if !self.is_dense && arcs.len() < 3 && self.peers.is_empty() {
            return arcs.iter().for_each(|&arc| self.keep_lone(slot, arc));
        }
        let grouped = self.peers.len();
        let mut differing = Vec::new();
        // An ordering needs one row of its own table, where rows over all the neighbours would need them all.
        let is_long = !self.is_dense && slot.size() > 32;
        self.tables.clear();
        for &arc in arcs {
            if self.compiled.relations[arc.supports as usize / 2].is_differ && self.layout.is_narrow(slot) {
                differing.push(arc);
            } else if is_long && self.compiled.supports_of(arc).is_ordering() {
                self.keep_lone(slot, arc);
            } else {
                self.tables.push(arc);
            }
        }
        self.peers.extend(differing.iter().map(|arc| arc.target));

        // In a small network one kind of row is faster than two.
        let merges = self.is_dense && !self.tables.is_empty();
        if !merges && !self.peers.is_empty() {
            self.find_span(false);
            if grouped > 0 || self.are_rows_faster(self.peers.len(), 1, &self.compiled.differ) {
                self.add_differ_row(slot);
            } else {
                differing.iter().for_each(|&arc| self.keep_lone(slot, arc));
            }
            self.peers.clear();
        }
        if !self.tables.is_empty() {
            self.find_span(true);
            if self.are_rows_faster(self.tables.len(), slot.size() as usize, &self.compiled.supports) {
                self.add_support_rows(slot);
            } else {
                (0..self.tables.len()).for_each(|index| self.keep_lone(slot, self.tables[index]));
            }
        }
    }

    fn keep_lone(&mut self, slot: Slot, arc: LoneArc) {
        self.raise_wake_size(slot, self.compiled.supports_of(arc).wake_size);
        self.compiled.lone.push(slot.var().index(), arc);
    }

    fn raise_wake_size(&mut self, slot: Slot, size: usize) {
        let wake_size = &mut self.compiled.wake_sizes[slot.var().index()];
        *wake_size = (*wake_size).max(size.min(slot.size() as usize) as u32);
    }

    fn find_span(&mut self, of_tables: bool) {
        self.span.clear();
        if self.is_dense {
            return self.span.extend(0..self.layout.block_count as u32);
        }
        let targets = self.tables.iter().filter(|_| of_tables).map(|arc| &arc.target).chain(&self.peers);
        self.span
            .extend(targets.flat_map(|&target| self.layout.slot(target).blocks()).map(|block| block as u32));
        self.span.sort_unstable();
        self.span.dedup();
    }

    /// Whether `count` rows over the span beat `arcs` single arcs.
    fn are_rows_faster(&self, arcs: usize, count: usize, rows: &Rows) -> bool {
        let shares_blocks = 2 * arcs >= 3 * self.span.len();
        self.is_dense || (shares_blocks && rows.blocks.len() + count * self.span.len() <= ROW_BUDGET)
    }

    fn add_differ_row(&mut self, slot: Slot) {
        let row = self.compiled.differ.add(self.layout.first_lane(slot), &self.span, 1, Block::EMPTY);
        for peer in self.peers.iter().map(|&peer| self.layout.slot(peer)) {
            mark(&mut row[find_in_span(&self.span, peer.first_word())], peer);
        }
    }

    fn add_support_rows(&mut self, slot: Slot) {
        let Self { compiled, layout, span, .. } = self;
        let rows = compiled.supports.add(layout.first_lane(slot), span, slot.size() as usize, Block::FULL);
        let mut forbid = |target: Slot, word: usize, forbidden: &dyn Fn(usize) -> u64| {
            let word = target.first_word() + word;
            for (value, block) in rows[find_in_span(span, word)..].iter_mut().step_by(span.len()).enumerate()
            {
                block.0[word % BLOCK_WORDS] &= !((forbidden(value) & target.mask()) << target.shift());
            }
        };
        // The conflicts that a neighbour's value can have add up over the constraints on the pair.
        let mut conflicts = Vec::with_capacity(self.tables.len() + self.peers.len());
        for arc in &self.tables {
            let supports = &compiled.relations[arc.supports as usize / 2].supports[arc.supports as usize % 2];
            let target = layout.slot(arc.target);
            (0..target.word_count())
                .for_each(|word| forbid(target, word, &|value| !supports.row(value)[word]));
            conflicts.push((arc.target, supports.wake_size));
        }
        for &peer in &self.peers {
            forbid(layout.slot(peer), 0, &|value| 1 << value);
            conflicts.push((peer, 1));
        }
        conflicts.sort_unstable();
        for pair in conflicts.chunk_by(|a, b| a.0 == b.0) {
            self.raise_wake_size(slot, pair.iter().map(|&(_, conflicts)| conflicts).sum());
        }
    }
}

/// Where in `span` the block that holds `word` is.
fn find_in_span(span: &[u32], word: usize) -> usize {
    span.partition_point(|&block| (block as usize) < word / BLOCK_WORDS)
}
