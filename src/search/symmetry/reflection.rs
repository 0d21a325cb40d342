//! Reflection symmetry.
//!
//! A *reflection* is a set of variables whose domains can all be reversed at once, first value for last, with every
//! constraint left as it was: the columns of queens, say. Until one of them is decided, solutions come in pairs.

use std::sync::Arc;

use super::reversible::{self, Positions, reversed};
use crate::compile::{Form, Network};
use crate::engine::Engine;
use crate::ir::Problem;
use crate::store::{Slot, Store};
use crate::util::disjoint_sets::DisjointSets;
use crate::util::ids::VarId;

/// Detection takes time that no limit can cut short, and halving the search of a larger problem seldom helps.
const MAX_EXTENT: usize = 1 << 15;

#[derive(Clone, Default)]
pub struct ReflectionSymmetry {
    /// For each variable, the bit of its reflection, or zero. Reflections that share a bit act as one.
    bits: Arc<[u64]>,
    all: u64,
}

impl ReflectionSymmetry {
    pub fn new(network: &Network) -> Self {
        let problem = &*network.problem;
        if network.form == Form::Unmerged || problem.extent() > MAX_EXTENT {
            return Self::default();
        }
        let mut sets = Sets::new(problem);
        reversible::survey(problem, |scope, positions| sets.tie(scope, positions));
        let bits: Arc<[u64]> = problem.vars().map(|var| sets.bit(var)).collect();
        Self { all: bits.iter().fold(0, |all, bit| all | bit), bits }
    }

    /// The reflections that leave the present domains as they are.
    pub fn find(&self, engine: &Engine) -> u64 {
        let mut unbroken = self.all;
        for (&bit, &slot) in self.bits.iter().zip(&engine.network.layout.slots) {
            if unbroken == 0 {
                break;
            }
            if unbroken & bit != 0 {
                let domain = engine.store().bits(slot);
                unbroken &= if domain == reversed(domain, slot.size() as usize) { !0 } else { !bit };
            }
        }
        unbroken
    }

    /// Returns `index` and its image, if the variable's reflection is in `unbroken` and this breaks it.
    #[inline(always)]
    pub fn decide(&self, store: &Store, slot: Slot, index: usize, unbroken: &mut u64) -> u64 {
        let (bit, image) = (self.bits[slot.var().index()], (slot.size() as usize - 1).wrapping_sub(index));
        if *unbroken & bit == 0 || image == index {
            return 0;
        }
        *unbroken &= !bit;
        (1 << index | 1 << image) & store.bits(slot)
    }
}

/// Disjoint sets of variables that can only be reversed together. Those in the set of `unmoved` cannot be at all.
struct Sets<'a> {
    problem: &'a Problem,
    sets: DisjointSets,
    unmoved: usize,
}

impl<'a> Sets<'a> {
    fn new(problem: &'a Problem) -> Self {
        let (mut sets, unmoved) = (DisjointSets::new(problem.var_count() + 1), problem.var_count());
        problem
            .vars()
            .filter(|&var| !(2..=64).contains(&problem.size(var)))
            .for_each(|var| _ = sets.union(var.index(), unmoved));
        Self { problem, sets, unmoved }
    }

    /// Joins the variables at `positions` to each other, and the rest of the scope to `unmoved`.
    fn tie(&mut self, scope: &[VarId], positions: Positions) {
        let mut first = None;
        // Reversing a single value changes nothing, so such a variable ties no others.
        for (position, var) in scope.iter().enumerate().filter(|(_, var)| self.problem.size(**var) > 1) {
            let other =
                if positions.contains(position) { *first.get_or_insert(var.index()) } else { self.unmoved };
            self.sets.union(var.index(), other);
        }
    }

    fn bit(&mut self, var: VarId) -> u64 {
        let root = self.sets.find(var.index());
        u64::from(root != self.unmoved) << (root % 64)
    }
}
