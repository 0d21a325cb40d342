//! Finds the variables that a count need not enumerate.
//!
//! Once all the neighbours of a variable are fixed, arc consistency has left it only values that fit them. Each of
//! those leads to the same number of solutions, so one branch stands for them all.

use fixedbitset::FixedBitSet;

use crate::compile::Network;
use crate::engine::Engine;
use crate::ir::Kind;
use crate::store::Slot;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;

pub struct Isolation {
    /// By variable.
    neighbours: CsrLists<u32>,
    /// The variables of any constraint that is neither unary nor binary.
    excluded: FixedBitSet,
}

impl Isolation {
    /// `None` if no variable can be isolated.
    pub fn new(Network { problem, .. }: &Network) -> Option<Self> {
        let mut excluded = FixedBitSet::with_capacity(problem.var_count());
        for primitive in problem.primitives() {
            if !matches!(primitive.unguarded(), Some(Kind::Unary(_) | Kind::Binary(_))) {
                excluded.extend(primitive.vars().map(VarId::index));
            }
        }
        let arcs =
            problem.binaries().flat_map(|it| [0, 1].map(|side| (it.vars[side].index(), it.vars[1 - side].0)));
        (!excluded.is_full())
            .then(|| Self { neighbours: CsrLists::group(problem.var_count(), arcs), excluded })
    }

    #[inline]
    pub fn is_isolated(&self, engine: &Engine, slot: Slot) -> bool {
        slot.is_one_word()
            && !self.excluded[slot.var().index()]
            && self.neighbours.get(slot.var().index()).iter().all(|&var| engine.is_fixed(VarId(var)))
    }
}
