//! Tests a constraint against its plain definition. Every built-in constraint passes through here, and yours
//! can too.
//!
//! ```
//! use arcwise::constraints::occurrences;
//! use arcwise::testing::Harness;
//!
//! Harness::new([0..3, 0..3, 1..4])
//!     .domain_consistent()
//!     .check(
//!         |model, xs| _ = model.add(occurrences(xs, 1).at_most(1)),
//!         |values| values.iter().filter(|&&value| value == 1).count() <= 1,
//!     )
//!     .unwrap();
//! ```

mod explanations;
mod subject;
mod summaries;
mod walk;

use std::fmt;

use rand::SeedableRng;

use self::subject::{Guards, Subject};
use crate::api::values::collect_distinct;
use crate::{Model, Value, Var};

type Random = rand::rngs::Xoshiro256PlusPlus;

/// The domains to test a constraint over, and how hard to try.
#[derive(Clone, Debug)]
#[must_use = "a harness does nothing until `check` is called"]
pub struct Harness<T> {
    /// `None` if one is too large.
    domains: Option<Vec<Vec<T>>>,
    seed: u64,
    rounds: usize,
    domain_consistent: bool,
}

impl<T: Value> Harness<T> {
    /// One variable for each domain. Together they may have up to 2^22 assignments.
    pub fn new(domains: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> Self {
        let domains = domains.into_iter().map(|values| Some(collect_distinct(values)?.into_vec())).collect();
        Self { domains, seed: 0, rounds: 256, domain_consistent: false }
    }

    /// Seeds the random pruning; 0 unless set. The same seed repeats a failure.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many assignments to fix the variables to; 256 unless set. If there are no more than that, all are
    /// tried. Otherwise it is a sample, half of it solutions.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Also demands that every value which propagation leaves is part of a solution.
    pub fn domain_consistent(self) -> Self {
        Self { domain_consistent: true, ..self }
    }

    /// Compares the constraint that `post` puts on the variables with `holds`, which judges their values.
    ///
    /// 1. Search lists exactly the assignments that hold, and `count` agrees, by search and by decomposition.
    /// 2. With the values fixed before posting, after it, or in stages, propagation fails exactly on the
    ///    assignments that do not hold.
    /// 3. Under random pruning and backtracking no value of a solution is lost, and starting afresh from the
    ///    pruned domains prunes nothing more.
    /// 4. Each [`Summary`](crate::propagator::Summary), in random orders, agrees with its propagator.
    /// 5. Each [`Explanation`](crate::propagator::Explanation) held in time and implies its conclusion.
    /// 6. All of that is still so under [`only_if`](crate::Posted::only_if): with one guard, with two, and with
    ///    a guard on the first or the last of its own variables.
    ///
    /// `post` is called many times, on fresh models. It may derive variables, but not declare free ones.
    pub fn check(
        &self,
        post: impl Fn(&mut Model, &[Var<T>]),
        holds: impl Fn(&[T]) -> bool,
    ) -> Result<(), Failure> {
        let random = &mut Random::seed_from_u64(self.seed);
        for guards in [Guards::None, Guards::One, Guards::Two, Guards::First, Guards::Last] {
            let rounds = if guards <= Guards::One { self.rounds } else { self.rounds.div_ceil(8) };
            let outcome = Subject::new(self.domains.as_deref(), guards, &post, &holds).and_then(|subject| {
                let targets = subject.choose_targets(rounds, random);
                walk::check(&subject, &targets, self.domain_consistent && guards == Guards::None, random)?;
                subject.check_fixed(&targets)?;
                summaries::check(&subject, rounds, random)?;
                subject.check_search()?;
                explanations::check(&subject, &targets, random)
            });
            outcome.map_err(|Fault(problem)| Failure { problem, seed: self.seed, guards })?;
        }
        Ok(())
    }
}

/// What went wrong, in words.
struct Fault(String);

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self(error.to_string())
    }
}

/// How a constraint differs from its definition: the values or domains involved, and the seed.
#[derive(Clone)]
pub struct Failure {
    problem: String,
    seed: u64,
    guards: Guards,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guard = match self.guards {
            Guards::None => "",
            Guards::One => ", only if the last variable is true",
            Guards::Two => ", only if the last two variables are true",
            Guards::First => ", only if the first variable has its first value",
            Guards::Last => ", only if the last variable has its first value",
        };
        write!(f, "{} (seed {}{guard})", self.problem, self.seed)
    }
}

/// The same as `Display`, since `unwrap` prints this.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
