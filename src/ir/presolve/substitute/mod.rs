//! Rewrites the constraints on variables made by `map` as constraints on their sources.
//!
//! Invariant: a substituted variable is left with one value and no constraint, so it costs a search nothing.

mod rewrite;
mod survey;

use std::sync::Arc;

use self::rewrite::Rewriter;
use self::survey::Survey;
use crate::ir::Problem;
use crate::util::ids::VarId;

/// A variable whose index is `image[index of source]`. The source is not substituted.
#[derive(Clone)]
pub struct Substitution {
    var: VarId,
    source: VarId,
    image: Arc<[u32]>,
}

/// A problem with the same solutions, once they are [completed](Problem::complete). `None` if nothing changes.
pub fn substitute(problem: &Problem) -> Option<Problem> {
    let survey = Survey::new(problem)?;
    let eliminated = survey.find_substitutable();
    (!eliminated.is_clear()).then(|| Rewriter::new(&survey, &eliminated).finish())
}

impl Problem {
    pub fn find_substitution(&self, var: VarId) -> Option<&Substitution> {
        self.substitutions
            .binary_search_by_key(&var, |it| it.var)
            .ok()
            .map(|index| &self.substitutions[index])
    }

    /// Gives the substituted variables their values in a solution.
    pub fn complete(&self, indices: &mut [u64]) {
        for Substitution { var, source, image } in &self.substitutions {
            indices[var.index()] = image[indices[source.index()] as usize].into();
        }
    }
}
