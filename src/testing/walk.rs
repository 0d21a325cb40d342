//! Prunes at random towards each target. All the walks share one engine, which tests its undoing too.

use fixedbitset::FixedBitSet;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::subject::Subject;
use super::{Fault, Random};
use crate::Value;
use crate::engine::{Engine, Halt};
use crate::propagators::half_reified::POSITIONS_PER_CHANGE;
use crate::util::ids::VarId;

/// The indices left, for each variable under test.
type Domains = Vec<Vec<usize>>;

pub fn check<T: Value>(
    subject: &Subject<T>,
    targets: &[Vec<usize>],
    domain_consistent: bool,
    random: &mut Random,
) -> Result<(), Fault> {
    let engine = Engine::new(subject.solver.merged_pool().network().clone());
    // A long constraint under an open guard stops short of its fixpoint on purpose.
    let reaches_fixpoints = (engine.network.problem.primitives())
        .all(|primitive| primitive.guard.is_none() || primitive.scope.len() <= POSITIONS_PER_CHANGE);
    let mut walk = Walk { subject, engine, domain_consistent };
    let (declared, mut solutions) = (walk.domains(), subject.solutions.iter().map(Vec::as_slice).collect());
    let started = walk.engine.start();
    if !walk.check_step(&declared, started, &mut solutions)? {
        return Ok(());
    }
    for target in targets {
        let (mut solutions, mut alive) = (solutions.clone(), true);
        while alive && let Some(pruned) = prune_towards(walk.domains(), target, random) {
            walk.engine.push();
            let mut outcome = restrict(&mut walk.engine, &pruned).and_then(|()| walk.engine.propagate());
            if random.random_bool(0.3) {
                outcome = outcome.and_then(|()| walk.engine.propagate_optional().map(drop));
            }
            alive = walk.check_step(&pruned, outcome, &mut solutions)?;
            if alive && reaches_fixpoints && random.random_bool(0.3) {
                walk.check_fixpoint()?;
            }
        }
        walk.engine.pop_to(0);
    }
    Ok(())
}

/// Takes values other than the target's from one or more variables. `None` if all are fixed.
fn prune_towards(mut domains: Domains, target: &[usize], random: &mut Random) -> Option<Domains> {
    let open: Vec<_> = (0..domains.len()).filter(|&var| domains[var].len() > 1).collect();
    loop {
        let &var = open.choose(random)?;
        let domain = &mut domains[var];
        let kept = if domain.contains(&target[var]) { target[var] } else { *domain.choose(random)? };
        let (pivot, style) = (*domain.choose(random)?, random.random_range(0..4));
        domain.retain(|&index| match style {
            _ if index == kept => true,
            0 => false,
            1 => index != pivot,
            2 => (index < pivot) == (kept < pivot),
            _ => random.random_bool(0.5),
        });
        if random.random_bool(0.7) {
            return Some(domains);
        }
    }
}

fn restrict(engine: &mut Engine, domains: &Domains) -> Result<(), Halt> {
    for (kept, var) in domains.iter().zip(0..) {
        let slot = engine.slot(VarId(var));
        engine.narrow(slot, |store| store.retain(slot, |index| kept.binary_search(&index).is_ok()))?;
    }
    Ok(())
}

fn domains_of(engine: &Engine, count: usize) -> Domains {
    engine.network.layout.slots[..count].iter().map(|&slot| engine.store().indices(slot).collect()).collect()
}

struct Walk<'a, T> {
    subject: &'a Subject<'a, T>,
    engine: Engine,
    domain_consistent: bool,
}

impl<T: Value> Walk<'_, T> {
    fn domains(&self) -> Domains {
        domains_of(&self.engine, self.subject.sizes.len())
    }

    fn show(&self, domains: &Domains) -> String {
        let shown = domains.iter().enumerate().map(|(var, indices)| self.subject.show_values(var, indices));
        format!("[{}]", shown.collect::<Vec<_>>().join(", "))
    }

    /// Judges what propagation made of `before`, and says whether it is consistent. Keeps the solutions in there.
    fn check_step(
        &self,
        before: &Domains,
        outcome: Result<(), Halt>,
        solutions: &mut Vec<&[usize]>,
    ) -> Result<bool, Fault> {
        let fault =
            |problem: String| Err(Fault(format!("from {}, propagation {problem}", self.show(before))));
        let allows = |domains: &Domains| {
            let sets =
                Vec::from_iter(domains.iter().map(|domain| FixedBitSet::from_iter(domain.iter().copied())));
            move |solution: &&[usize]| sets.iter().zip(*solution).all(|(set, &index)| set[index])
        };
        solutions.retain(allows(before));
        let after = outcome.is_ok().then(|| self.domains());
        let is_kept = after.as_ref().map(allows);
        if let Some(lost) = solutions.iter().find(|it| is_kept.as_ref().is_none_or(|is_kept| !is_kept(it))) {
            return fault(format!("loses the solution {}", self.subject.show(lost)));
        }
        let Some(after) = after else { return Ok(false) };
        if solutions.is_empty() && after.iter().all(|domain| domain.len() == 1) {
            return fault(format!("accepts the non-solution {}", self.subject.show(&after.concat())));
        }
        for (var, domain) in after.iter().enumerate().filter(|_| self.domain_consistent) {
            let mut supported = vec![false; self.subject.sizes[var]];
            solutions.iter().for_each(|solution| supported[solution[var]] = true);
            let unsupported: Vec<_> = domain.iter().copied().filter(|&index| !supported[index]).collect();
            if !unsupported.is_empty() {
                let unsupported = self.subject.show_values(var, &unsupported);
                return fault(format!("is not domain consistent: variable {var} keeps {unsupported}"));
            }
        }
        Ok(true)
    }

    /// Propagators that start afresh from a fixpoint must find nothing to do.
    fn check_fixpoint(&self) -> Result<(), Fault> {
        let (reached, mut fresh) = (self.domains(), Engine::new(self.engine.network.clone()));
        let outcome = restrict(&mut fresh, &reached).and_then(|()| fresh.start());
        let further = match outcome.map(|()| domains_of(&fresh, reached.len())) {
            Ok(again) if again == reached => return Ok(()),
            Ok(again) => format!("goes on to {}", self.show(&again)),
            Err(_) => "fails".into(),
        };
        Err(Fault(format!(
            "missed fixpoint: propagation stops at {}, but started afresh from there it {further}. Check its schedule",
            self.show(&reached)
        )))
    }
}
