//! What can go wrong: a mistake in the input, or a limit that was reached.

use std::fmt;

use num_bigint::BigUint;

use super::answers::{Optimum, Solution};
use super::diagnosis::Conflict;
use crate::limits::{MAX_DOMAIN_SIZE, MAX_PAIRS, MAX_TOTAL_VALUES};
use crate::util::budget::{Statistics, StopReason};
use crate::util::ids::AnyVar;

/// The result of building a solver or asking it a query.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer. A problem with no solution is not an error.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model or a setting is wrong.
    #[error("{place}: {mistake}")]
    Mistake {
        /// The call that made the mistake: its kind, its name if it has one, and its source line.
        place: String,
        /// What is wrong with it.
        mistake: Mistake,
    },
    /// A limit cut the query short.
    #[error("{0}")]
    Stopped(Box<Stopped>),
}

impl Error {
    /// A mistake in the call named `call`, which is the caller of the calling function.
    #[track_caller]
    pub(crate) fn in_call(call: &str, mistake: Mistake) -> Self {
        let location = std::panic::Location::caller();
        Self::Mistake { place: format!("{call} at {}:{}", location.file(), location.line()), mistake }
    }

    /// What an iterator yields when it is used again after a panic in user code.
    pub(crate) fn after_panic(call: &str) -> Self {
        let message = "an earlier call of `next` panicked, so this iterator cannot continue";
        Self::Mistake { place: call.into(), mistake: Mistake::Invalid(message.into()) }
    }
}

/// What is wrong with a model or a setting.
#[doc(alias = "model error")]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mistake {
    /// A variable was used with a model that did not declare it.
    #[error("foreign variable: {0:?} belongs to another model, or was declared after this solver was made")]
    ForeignVariable(AnyVar),
    /// More than [`MAX_DOMAIN_SIZE`] values.
    #[error(
        "domain too large: the limit is {MAX_DOMAIN_SIZE} values. Declare a wide range of integers with \
         `int_var`, or list only the values that can matter"
    )]
    DomainTooLarge,
    /// A closure, `map` or a query would have to list more than [`MAX_DOMAIN_SIZE`] values of the named variable,
    /// or more than [`MAX_TOTAL_VALUES`] in all.
    #[error(
        "too many values to list: {0} has more than {MAX_DOMAIN_SIZE}, or all the variables together have more \
         than {MAX_TOTAL_VALUES}. Narrow the bounds, or use arithmetic and conditions in place of closures"
    )]
    TooManyValues(String),
    /// More than [`MAX_PAIRS`] pairs of values.
    #[error(
        "too many pairs: {0} would have to be evaluated, and the limit is {MAX_PAIRS}. State the rule with \
         `linear`, `table` or `all_different`, or `map` each variable to the part that matters first"
    )]
    TooManyPairs(u64),
    /// The model as a whole is past one of the other [`limits`](crate::limits).
    #[error("model too large: it has more than {limit} {what}. Use smaller domains, or split the problem")]
    ModelTooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much is allowed.
        limit: u64,
    },
    /// A number does not fit the arithmetic, which would otherwise not be exact.
    #[error("overflow: {0}. Scale the numbers down")]
    Overflow(&'static str),
    /// Anything else, such as a ragged table, in the words of whoever found it.
    #[error("{0}")]
    Invalid(String),
}

/// A query that a limit cut short, with what it had found.
#[derive(Clone, Debug)]
pub struct Stopped {
    pub(crate) reason: StopReason,
    pub(crate) statistics: Statistics,
    pub(crate) found: Found,
    pub(crate) bound: Option<i64>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "an error holds it in a box")]
pub(crate) enum Found {
    Nothing,
    Count(BigUint),
    Solution(Solution),
    Best(Optimum),
    Conflict(Conflict),
}

impl Stopped {
    /// Which limit it was.
    pub fn reason(&self) -> StopReason {
        self.reason
    }

    /// The work done until then.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// How many solutions there are at least.
    pub fn count_so_far(&self) -> BigUint {
        match &self.found {
            Found::Count(count) => count.clone(),
            _ => u8::from(self.solution().is_some()).into(),
        }
    }

    /// A solution, if the query keeps one and had found it: the best so far when optimising.
    pub fn solution(&self) -> Option<&Solution> {
        match &self.found {
            Found::Solution(solution) => Some(solution),
            _ => self.best().map(Optimum::solution),
        }
    }

    /// When optimising, the best solution so far and its value. There may be a better one.
    pub fn best(&self) -> Option<&Optimum> {
        match &self.found {
            Found::Best(best) => Some(best),
            _ => None,
        }
    }

    /// When optimising, a value that no solution is better than.
    pub fn bound(&self) -> Option<i64> {
        self.bound
    }

    /// When looking for a conflict, the smallest conflict so far. It is real, but not known to be minimal. There is none
    /// if the query stopped before it knew that there is no solution.
    pub fn conflict(&self) -> Option<&Conflict> {
        match &self.found {
            Found::Conflict(conflict) => Some(conflict),
            _ => None,
        }
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stopped because {} ({})", self.reason, self.statistics)?;
        match &self.found {
            Found::Nothing => Ok(()),
            Found::Best(best) => write!(f, "; the best value so far is {}", best.value()),
            Found::Conflict(conflict) => {
                write!(f, "; the smallest conflict so far has {} members", conflict.len())
            }
            _ => write!(f, "; solutions so far: {}", self.count_so_far()),
        }
    }
}
