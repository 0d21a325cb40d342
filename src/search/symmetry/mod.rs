//! Dynamic symmetry breaking (SBDS) on values: one branch stands for its images.

mod reflection;
mod reversible;
mod values;

use self::reflection::ReflectionSymmetry;
use self::values::Values;
use super::dfs::Branch;
use crate::compile::{Form, Network};
use crate::engine::Engine;
use crate::ir::Kind;
use crate::store::{Atom, Store};

/// The kind that a network allows. Each keeps a word with a bit for each symmetry that is still unbroken.
#[derive(Clone)]
pub enum Symmetry {
    Values(Box<Values>),
    /// Worked out when first needed, since listing and optimising have no use for them.
    Reflections(Option<ReflectionSymmetry>),
}

impl Symmetry {
    pub fn new(network: &Network) -> Self {
        if has_interchangeable_values(network) {
            Self::Values(Box::new(Values::new()))
        } else {
            Self::Reflections(None)
        }
    }

    /// The symmetries of the solutions that are within the present domains.
    pub fn find(&mut self, engine: &Engine) -> u64 {
        match self {
            Self::Values(values) => values.find(engine),
            Self::Reflections(reflections) => {
                reflections.get_or_insert_with(|| ReflectionSymmetry::new(&engine.network)).find(engine)
            }
        }
    }

    /// Takes out of `unbroken` what the left branch breaks. Returns the indices that the branch stands for, its
    /// own included, or none.
    #[inline(always)]
    pub fn decide(&self, store: &Store, branch: &Branch, unbroken: &mut u64) -> u64 {
        let Atom::Equal(index) = branch.atom else { return 0 };
        let index = index as usize;
        match self {
            Self::Values(values) => values.decide(index, unbroken),
            Self::Reflections(reflections) => {
                reflections.as_ref().map_or(0, |it| it.decide(store, branch.slot, index, unbroken))
            }
        }
    }
}

/// Whether permuting the value indices, alike in every variable, keeps every constraint but the unary ones.
pub fn has_interchangeable_values(Network { problem, form, .. }: &Network) -> bool {
    *form != Form::Unmerged
        && problem.vars().all(|var| problem.size(var) <= 64)
        && problem.primitives().all(|primitive| match primitive.unguarded() {
            Some(Kind::Unary(_)) => true,
            Some(&Kind::Binary(relation)) => problem.relations[relation as usize].is_differ,
            Some(Kind::AllDifferent(group)) => group.is_aligned,
            _ => false,
        })
}
