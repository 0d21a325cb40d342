//! Local repair of a known solution around one variable, at a cost that does not grow with the model.
//!
//! Only the variables that share a constraint with a changed one are decided, each to its old value if possible.
//! Invariant: once they are all fixed, propagation has checked every constraint on a changed variable, and every
//! other constraint still has the values that satisfied it before.

use std::sync::Arc;

use super::bounded::Verdict;
use crate::compile::Network;
use crate::engine::Engine;
use crate::ir::Problem;
use crate::search::dfs::{Branch, DepthFirst, Event, Policy};
use crate::store::{Atom, Slot, Undo};
use crate::util::IndexSet;
use crate::util::budget::StopReason;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;

/// It decides variables in a fixed order, so anything harder is better left to the main search.
const MAX_FAILURES: usize = 64;

/// The variables that differ from the known solution, with their new value indices.
pub type Changes = Vec<(VarId, u64)>;

pub struct Repair {
    problem: Arc<Problem>,
    primitives_on: CsrLists<u32>,
    tree: DepthFirst<usize>,
    /// How many variables the last run reached.
    pub reached_count: usize,
}

struct RepairPolicy<'a> {
    problem: &'a Problem,
    primitives_on: &'a CsrLists<u32>,
    known: &'a [u64],
    vars: IndexSet<VarId>,
    opened_primitives: IndexSet<u32>,
    /// The first `fixed_count` of `vars` are fixed.
    fixed_count: usize,
    failure_count: usize,
}

impl Repair {
    /// `None` for a model so small that a whole search costs no more.
    pub fn new(Network { problem, undo, .. }: &Network) -> Option<Self> {
        (*undo == Undo::Trail).then(|| {
            let (primitives_on, tree) = (problem.group_by_var(), DepthFirst::new());
            Self { problem: problem.clone(), primitives_on, tree, reached_count: 0 }
        })
    }

    /// Looks for a solution below the engine's fixpoint, to which it returns. `known` must satisfy all that
    /// the engine has assumed, except about `start`.
    pub fn run(
        &mut self,
        engine: &mut Engine,
        known: &[u64],
        start: VarId,
    ) -> Result<Verdict<Changes>, StopReason> {
        let (vars, opened_primitives) = (IndexSet::from_iter([start]), IndexSet::default());
        let Self { problem, primitives_on, tree, .. } = self;
        let mut policy = RepairPolicy {
            problem,
            primitives_on,
            known,
            vars,
            opened_primitives,
            fixed_count: 0,
            failure_count: 0,
        };
        tree.begin(engine);
        let verdict = loop {
            match tree.advance(engine, &mut policy)? {
                Event::Pause => {}
                Event::Exhausted => break Verdict::Refuted,
                Event::Solution if policy.failure_count > MAX_FAILURES => break Verdict::Unknown,
                Event::Solution => {
                    engine.meter().statistics.solutions += 1;
                    let values = policy.vars.iter().map(|&var| (var, engine.store().min(engine.slot(var))));
                    break Verdict::Solved(
                        values.filter(|&(var, index)| index != known[var.index()]).collect(),
                    );
                }
            }
        };
        tree.end(engine);
        self.reached_count = policy.vars.len();
        Ok(verdict)
    }
}

impl Policy for RepairPolicy<'_> {
    type Selection = Slot;
    type Saved = usize;

    /// Also `None` once it has given up.
    fn select(&mut self, engine: &mut Engine) -> Option<Slot> {
        while let Some(&var) =
            self.vars.get_index(self.fixed_count).filter(|_| self.failure_count <= MAX_FAILURES)
        {
            engine.meter().add_effort(16);
            let Some(index) = engine.store().fixed(engine.slot(var)) else { return Some(engine.slot(var)) };
            for &primitive in
                self.primitives_on.get(var.index()).iter().filter(|_| index != self.known[var.index()])
            {
                if self.opened_primitives.insert(primitive) {
                    self.vars.extend(self.problem.primitive(primitive as usize).vars());
                }
            }
            self.fixed_count += 1;
        }
        None
    }

    fn enter_left(&mut self, engine: &mut Engine, slot: Slot) -> (Branch, usize) {
        let (store, old) = (engine.store(), self.known[slot.var().index()]);
        (
            Branch::new(slot, Atom::Equal(if store.contains(slot, old) { old } else { store.min(slot) })),
            self.fixed_count,
        )
    }

    fn enter_right(&mut self, fixed_count: usize) {
        self.fixed_count = fixed_count;
    }

    fn record_failure(&mut self, _: &mut Engine, _: Slot) {
        self.failure_count += 1;
    }
}
