//! The solutions that differ from a known one in one variable, read off the support masks without any search.

use crate::engine::Engine;
use crate::ir::Kind;

/// By variable, its values if they fit a word and only masks and relations constrain it. Otherwise 0.
pub struct Neighbours(Vec<u64>);

impl Neighbours {
    pub fn new(engine: &Engine) -> Self {
        let problem = &engine.network.problem;
        let read = |var| if problem.size(var) <= 64 { engine.store().word(engine.slot(var), 0) } else { 0 };
        let mut domains: Vec<_> = problem.vars().map(read).collect();
        let others = problem
            .primitives()
            .filter(|it| !matches!(it.unguarded(), Some(Kind::Unary(_) | Kind::Binary(_))));
        others.flat_map(|it| it.vars()).for_each(|var| domains[var.index()] = 0);
        Self(domains)
    }

    /// By variable, some of the values that it can take while the others keep theirs.
    pub fn find_alternatives(&self, engine: &mut Engine, solution: &[u64]) -> Vec<u64> {
        let (problem, mut masks) = (&engine.network.problem, self.0.clone());
        for binary in problem.binaries() {
            for (side, supports) in problem.relation(&binary).supports.iter().enumerate() {
                masks[binary.vars[1 - side].index()] &=
                    supports.row(solution[binary.vars[side].index()] as usize)[0];
            }
        }
        let effort = 8 * problem.primitive_count();
        engine.meter().add_effort(effort);
        masks
    }
}
