//! Each constraint prunes as much as the manual says, also on scopes and domains too large to enumerate.
//!
//! A *stage* is a set of narrowed domains. One variable picks the stage, so giving it a value narrows all the
//! others at once, after the propagators have had their first run.

mod all_different;
mod long_scopes;
mod sums;
mod wide;

use std::sync::{Arc, Mutex};

use arcwise::propagator::{View, WipeOut};
use arcwise::{AnyVar, Error, Model, Propagator, Var};
use rand::rngs::Xoshiro256PlusPlus as Random;

/// In ascending order.
type Domains = Vec<Vec<i64>>;

/// The domains that are left, or `None` after a wipe-out.
struct Left {
    /// At a node of the search, where optional propagators may not have run.
    in_search: Option<Domains>,
    by_propagate: Option<Domains>,
}

/// Notes the domains at each run. Its last run sees the fixpoint.
struct Spy(Vec<Var<i64>>, Arc<Mutex<Domains>>);

impl Propagator for Spy {
    fn scope(&self) -> Vec<AnyVar> {
        self.0.iter().map(|var| var.any()).collect()
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        *self.1.lock().unwrap() = self.0.iter().map(|&var| view.values(var).copied().collect()).collect();
        Ok(())
    }
}

/// Shows `check` each stage, and what the constraint that `post` puts on the variables leaves of it.
fn at_each_stage(
    declared: &Domains,
    stages: &[Domains],
    post: impl Fn(&mut Model, &[Var<i64>]),
    check: impl Fn(&Domains, Left),
) {
    let (mut model, seen) = (Model::new(), Arc::new(Mutex::default()));
    let xs: Vec<_> = declared.iter().map(|domain| model.var(domain.clone())).collect();
    // The values past the last stage narrow nothing, and being two, keep the variable open at the root.
    let stage = model.var(0..stages.len() as i64 + 2);
    for (at, &x) in xs.iter().enumerate() {
        let keeps = |stage: &i64, x: &i64| {
            stages.get(*stage as usize).is_none_or(|it| it[at].binary_search(x).is_ok())
        };
        model.binary_fn(stage, x, keeps);
    }
    post(&mut model, &xs);
    model.add(Spy([&xs[..], &[stage]].concat(), Arc::clone(&seen)));
    let solver = model.solver().unwrap();
    for (number, domains) in (0..).zip(stages) {
        let solver = solver.given(stage, number);
        let in_search = match solver.node_limit(0).solve() {
            Ok(None) => None,
            Ok(Some(_)) | Err(Error::Stopped(_)) => Some(seen.lock().unwrap()[..xs.len()].to_vec()),
            Err(error) => panic!("{error}"),
        };
        let read = |left: arcwise::Domains| xs.iter().map(|&x| left.values(x).copied().collect()).collect();
        // A propagator that remembers its last run must not take the same domains for dealt with.
        let [by_propagate, again] = [(); 2].map(|()| solver.propagate().unwrap().map(read));
        assert_eq!(by_propagate, again);
        check(domains, Left { in_search, by_propagate });
    }
}

/// Applies `prune` until nothing changes; `None` if a domain empties.
fn fixpoint(mut domains: Domains, prune: impl Fn(&mut Domains)) -> Option<Domains> {
    loop {
        let before = domains.clone();
        prune(&mut domains);
        if domains.iter().any(Vec::is_empty) {
            return None;
        } else if domains == before {
            return Some(domains);
        }
    }
}

/// Whether `ours` has pruned at least as much as `theirs`.
fn is_within(ours: &Option<Domains>, theirs: &Option<Domains>) -> bool {
    let within =
        |(ours, theirs): (&Vec<i64>, &Vec<i64>)| ours.iter().all(|it| theirs.binary_search(it).is_ok());
    ours.as_ref().is_none_or(|ours| theirs.as_ref().is_some_and(|theirs| ours.iter().zip(theirs).all(within)))
}
