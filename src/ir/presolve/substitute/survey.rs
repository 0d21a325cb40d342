//! Decides which variables can be substituted: those with no constraint that would be costly to move.

use fixedbitset::FixedBitSet;

use crate::ir::{Kind, Primitive, Problem};
use crate::util::ids::VarId;

/// Between sources with more pairs than this, propagating through their few mapped values is faster.
const MAX_PAIRS: u64 = 1 << 14;
/// Bounds the time and memory for a whole model.
const MAX_TOTAL_PAIRS: u64 = 1 << 26;
/// An all-different this small loses little by being decomposed into pairs.
const MAX_DECOMPOSED_MEMBERS: usize = 8;

pub struct Survey<'a> {
    pub problem: &'a Problem,
    /// For each variable, the one at the start of its chain of maps: itself, unless it is mapped.
    roots: Vec<VarId>,
}

impl<'a> Survey<'a> {
    /// `None` if no variable is mapped.
    pub fn new(problem: &'a Problem) -> Option<Self> {
        let mut mapped =
            problem.derived.iter().filter_map(|it| Some((it.var, it.source.as_ref()?.0))).peekable();
        mapped.peek()?;
        let mut roots: Vec<_> = problem.vars().collect();
        mapped.for_each(|(var, source)| roots[var.index()] = roots[source.index()]);
        Some(Self { problem, roots })
    }

    fn is_mapped(&self, var: VarId) -> bool {
        self.roots[var.index()] != var
    }

    /// Whether the members stand one to one for different roots, which can then replace them.
    pub fn maps_bijectively(&self, members: &[VarId]) -> bool {
        let mut roots: Vec<_> = members.iter().map(|var| self.roots[var.index()]).collect();
        let sizes_agree =
            members.iter().zip(&roots).all(|(&var, &root)| self.problem.size(var) == self.problem.size(root));
        roots.sort_unstable();
        sizes_agree && roots.is_sorted_by(|a, b| a < b)
    }

    pub fn find_substitutable(&self) -> FixedBitSet {
        let (mut vars, mut pairs_left) = (FixedBitSet::with_capacity(self.roots.len()), MAX_TOTAL_PAIRS);
        vars.extend(self.problem.vars().filter(|&var| self.is_mapped(var)).map(VarId::index));
        let mut reserve_pairs = |pair: [VarId; 2]| {
            let count = self.problem.count_assignments(&pair.map(|var| self.roots[var.index()]));
            let left = pairs_left.checked_sub(count).filter(|_| count <= MAX_PAIRS);
            left.map(|left| pairs_left = left).is_some()
        };
        for primitive @ Primitive { scope, .. } in self.problem.primitives() {
            let defined = primitive.defined_var();
            let mut mapped =
                primitive.vars().filter(|&var| self.is_mapped(var) && Some(var) != defined).peekable();
            let is_movable = mapped.peek().is_none()
                || match primitive.unguarded() {
                    Some(Kind::Unary(_)) => true,
                    Some(Kind::Binary(_)) => reserve_pairs([scope[0], scope[1]]),
                    Some(Kind::AllDifferent(_)) => {
                        self.maps_bijectively(scope)
                            || scope.len() <= MAX_DECOMPOSED_MEMBERS
                                && list_pairs(scope.len()).all(|pair| reserve_pairs(pair.map(|it| scope[it])))
                    }
                    _ => false,
                };
            mapped.filter(|_| !is_movable).for_each(|var| vars.remove(var.index()));
        }
        vars
    }
}

pub fn list_pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|second| (0..second).map(move |first| [first, second]))
}
