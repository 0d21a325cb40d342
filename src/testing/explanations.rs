//! Checks the reason of every change that random decisions lead to: its premises held in time, and no solution
//! has them all without the change.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::subject::Subject;
use super::{Fault, Random};
use crate::Value;
use crate::learning::{Encoding, EncodingOptions, Learner, PropagationError};
use crate::store::{Atom, Literal};
use crate::util::budget::Meter;

const MAX_SOLUTIONS: usize = 1 << 13;

/// Some solutions, with their hidden variables, indexed by the literals that hold in them.
struct SolutionIndex {
    solutions: Vec<Vec<u64>>,
    by_literal: HashMap<Literal, FixedBitSet>,
}

impl SolutionIndex {
    /// A solution in which all the literals hold. None on an encoding's own variable does, as that has no value here.
    fn find(&mut self, literals: impl Iterator<Item = Literal>) -> Option<&[u64]> {
        let mut candidates = FixedBitSet::with_capacity(self.solutions.len());
        candidates.insert_range(..);
        for literal in literals {
            let holds = |&number: &usize| {
                self.solutions[number].get(literal.var.index()).is_some_and(|&it| literal.atom.holds_for(it))
            };
            let build = || (0..self.solutions.len()).filter(holds).collect();
            candidates.intersect_with(self.by_literal.entry(literal).or_insert_with(build));
        }
        candidates.minimum().map(|number| &self.solutions[number][..])
    }
}

pub fn check<T: Value>(
    subject: &Subject<T>,
    targets: &[Vec<usize>],
    random: &mut Random,
) -> Result<(), Fault> {
    let solutions = subject.solver.solutions().flatten().map(|it| it.indices).sample(random, MAX_SOLUTIONS);
    let mut solutions = SolutionIndex { solutions, by_literal: HashMap::new() };
    for keeps_propagators in [true, false] {
        let pool = subject.solver.merged_pool();
        let options = EncodingOptions { keeps_propagators };
        let learner = Encoding::new(&pool.problem, std::iter::empty(), options, &mut Meter::default())
            .ok()
            .and_then(|mut encoding| {
                let network = encoding.take_network_builder(pool.level)();
                Learner::new(encoding, network, Meter::default()).ok()?
            });
        let Some(mut learner) = learner else { continue };
        for target in targets {
            walk_towards(subject, &mut learner, target, &mut solutions, random)?;
            learner.backjump(0);
        }
        for target in targets.iter().step_by(8) {
            let solver = subject.fix_to(target).stress_learning(None, keeps_propagators);
            subject.check_verdict(target, solver.solve()?.is_some(), "for clause learning after")?;
        }
    }
    Ok(())
}

fn walk_towards<T: Value>(
    subject: &Subject<T>,
    learner: &mut Learner,
    target: &[usize],
    solutions: &mut SolutionIndex,
    random: &mut Random,
) -> Result<(), Fault> {
    while let Some(var) = subject.vars().filter(|&var| !learner.engine.is_fixed(var)).choose(random) {
        let (store, slot) = (learner.engine.store(), learner.engine.slot(var));
        let pivot = store.find_nth(slot, random.random_range(0..store.size(slot)));
        let atom = *[Atom::Equal(pivot), Atom::AtMost(pivot), Atom::Equal(target[var.index()] as u64)]
            .choose(random)
            .unwrap_or(&Atom::FALSE);
        let first_event = store.ranges().trail().len();
        let lit = learner.intern(Literal {
            var,
            atom: if atom.holds_for(target[var.index()] as u64) { atom } else { !atom },
        });
        if learner.truth(lit).is_some() {
            if random.random_bool(0.1) { break } else { continue }
        }
        learner.decide(lit);
        let has_conflict = learner.propagate() == Err(PropagationError::Conflict);
        for (premises, conclusion) in learner.list_implications(first_event, has_conflict) {
            let show = |it: &Literal| format!("x{} is {:?}", it.var.0, it.atom);
            let shown = || {
                let premises: Vec<_> = premises.iter().map(|it| show(&it.0)).collect();
                format!(
                    "the explanation {premises:?} of {}, in value indices,",
                    conclusion.as_ref().map_or("a failure".into(), show)
                )
            };
            let counterexample = premises.iter().map(|it| it.0).chain(conclusion.map(|it| !it));
            if premises.iter().any(|&(_, is_timely)| !is_timely) {
                return Err(Fault(format!("{} has a premise that held only later", shown())));
            } else if let Some(solution) = solutions.find(counterexample) {
                return Err(Fault(format!(
                    "{} rules out the solution {}",
                    shown(),
                    subject.show(&Vec::from_iter(solution.iter().map(|&it| it as usize)))
                )));
            }
        }
        if has_conflict {
            break;
        }
    }
    Ok(())
}
