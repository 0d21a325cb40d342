//! Estimates what a model will take once compiled, as it is stated, so that too large a one is refused in time.
//!
//! The figures are rounded from `cargo bench --bench scale -- compile`.

use super::Model;
use crate::api::error::Mistake;
use crate::ir::{Group, Kind, Problem};
use crate::limits::MAX_MODEL_BYTES;
use crate::propagators::all_different::Hall;
use crate::util::ids::VarId;

pub const OF_CONSTRAINT: u64 = 32;
pub const OF_GUARD: u64 = 32;
/// Matching only strengthens all-different, so past 128 MiB of scratch space further groups do without.
const MAX_MATCHING_WORDS: usize = 1 << 24;

#[derive(Clone, Default)]
pub struct Footprint {
    bytes: u64,
    matching_words: usize,
}

pub fn of_variable(size: usize) -> u64 {
    64 + size as u64 / 2
}

/// Without the data that equal primitives share.
pub fn of_primitive(problem: &Problem, scope: &[VarId], kind: &Kind) -> u64 {
    let of_propagator =
        |words: usize| (words as u64).saturating_mul(8).saturating_add(400 + 96 * scope.len() as u64);
    match kind {
        Kind::Unary(allowed) => 128 + allowed.len() as u64 / 8,
        Kind::Binary(_) => 80,
        Kind::Opaque(it) => of_propagator(it.filter.memory_words().saturating_add(it.filter.scratch_words())),
        Kind::AllDifferent(group) => {
            2 * of_propagator(0) + group.key_maps.iter().map(|it| it.own_bytes() as u64).sum::<u64>()
        }
        Kind::Table(rows) => of_propagator(
            3 * rows.count() / 64
                + rows.sizes.iter().map(|&it| it.min(64)).sum::<usize>() * usize::from(rows.count() > 1024),
        ),
        Kind::Numeric(numeric) => of_propagator(12 * numeric.operands.len()),
        Kind::Subgraph(graph) => {
            of_propagator(8 * graph.node_count + 3 * graph.edges.len() + 12 * scope.len())
        }
        Kind::Regular(automaton) => of_propagator(automaton.accepting.len() * (scope.len() + 3)),
        // Most of these become relations.
        _ if scope.len() <= 2 && problem.count_assignments(scope) <= 1 << 12 => 96,
        _ => of_propagator(0),
    }
}

impl Model {
    /// Counts `bytes` that are about to be allocated, and returns whether they are within the limit.
    #[track_caller]
    #[inline]
    pub(crate) fn reserve_bytes(&mut self, bytes: u64) -> bool {
        self.footprint.bytes = self.footprint.bytes.saturating_add(bytes);
        if self.footprint.bytes > MAX_MODEL_BYTES {
            let what = "bytes of variables, constraints and tables";
            self.mistake(Mistake::ModelTooLarge { what, limit: MAX_MODEL_BYTES });
        }
        self.footprint.bytes <= MAX_MODEL_BYTES
    }

    /// Gives a group its matching if there is memory for it.
    pub(crate) fn reserve_matching(&mut self, group: &mut Group) {
        let matching_words = self.footprint.matching_words.saturating_add(Hall::scratch_words_for(group));
        group.may_match = matching_words <= MAX_MATCHING_WORDS;
        if Hall::is_applicable(group) {
            self.footprint.matching_words = matching_words;
        }
    }
}
