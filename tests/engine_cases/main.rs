//! Small inputs on which constraint engines tend to go wrong. The numbered cases have answers worked out
//! beforehand, and `kinds` tries each kind of fault on every constraint and every question.

mod arithmetic;
mod corners;
#[path = "../support/definitions.rs"]
#[allow(dead_code)]
mod definitions;
mod everything;
mod kinds;
mod runs;
mod shapes;
mod sizes;

use std::collections::BTreeSet;
use std::fmt::Debug;

use arcwise::{Constraint, Error, Mistake, Model, Result, Solver, Var};

type X = Var<i64>;

const MIN: i64 = i64::MIN;
const MAX: i64 = i64::MAX;

/// A model, and the variables whose values make up its solutions.
struct Case {
    model: Model,
    xs: Vec<X>,
}

/// One variable for each domain.
fn over(domains: impl IntoIterator<Item = impl IntoIterator<Item = i64>>) -> Case {
    let mut model = Model::new();
    Case { xs: domains.into_iter().map(|values| model.var(values)).collect(), model }
}

/// `count` variables with one domain.
fn alike(count: usize, values: impl IntoIterator<Item = i64>) -> Case {
    let mut model = Model::new();
    Case { xs: model.vars(count, values), model }
}

impl Case {
    fn with<C: Constraint>(mut self, constraint: impl FnOnce(&[X]) -> C) -> Self {
        self.model.add(constraint(&self.xs));
        self
    }

    fn with_pair(mut self, first: usize, second: usize, allows: impl Fn(i64, i64) -> bool) -> Self {
        self.model.binary_fn(self.xs[first], self.xs[second], |&a, &b| allows(a, b));
        self
    }

    fn solver(&self) -> Solver {
        self.model.solver().unwrap()
    }

    /// The solutions in ascending order, on which every question must agree.
    fn solutions(&self) -> Vec<Vec<i64>> {
        let (solver, listed) = (self.solver(), list(&self.solver(), &self.xs).unwrap());
        for question in everything::QUESTIONS {
            question(&solver, &self.xs, &listed).unwrap();
        }
        listed
    }

    fn count(&self) -> usize {
        self.solutions().len()
    }
}

/// The values of `xs` in each solution, in ascending order. None may come twice.
fn list(solver: &Solver, xs: &[X]) -> Result<Vec<Vec<i64>>> {
    let mut listed = BTreeSet::new();
    for solution in solver.solutions() {
        assert!(listed.insert(solution?.values(xs)), "a solution came twice");
    }
    Ok(listed.into_iter().collect())
}

#[track_caller]
fn mistake(outcome: Result<impl Debug>) -> Mistake {
    match outcome {
        Err(Error::Mistake { mistake, .. }) => mistake,
        other => panic!("expected a mistake, found {other:?}"),
    }
}

/// The answer, unless a limit stopped the question.
#[track_caller]
fn unless_stopped<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(matches!(error, Error::Stopped(_)), "{error}")).ok()
}

/// Runs `work` with so little stack that recursion through a large model would overflow it.
fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap();
}
