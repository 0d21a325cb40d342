//! How often each value occurs among the solutions.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::api::catalog::Catalog;
use crate::api::values::Value;
use crate::count::Tallies;
use crate::util::ids::{Var, VarId};
use crate::util::value_cache::ValueCache;

/// For each variable and value, the number of solutions that have it. Made by
/// [`Solver::marginals`](crate::Solver::marginals).
///
/// Reading it panics for a variable of another model, or one that a [projection](crate::Solver::project)
/// leaves out; [`get`](Self::get) is the checked form.
#[derive(Clone)]
pub struct Marginals {
    pub(super) catalog: Arc<Catalog>,
    pub(super) total: BigUint,
    pub(super) tallies: Tallies,
    pub(super) cache: ValueCache,
}

impl Marginals {
    /// The number of solutions, which each variable's counts add up to.
    pub fn total(&self) -> BigUint {
        self.total.clone()
    }

    /// The number of solutions in which the variable has this value.
    #[track_caller]
    pub fn count<T: Value>(&self, var: Var<T>, value: &T) -> BigUint {
        let index = self.catalog.expect_values(var).index_of(value);
        let tally = self.expect_tally(var.any.id);
        index.map_or(BigUint::ZERO, |index| find_count(tally, index).clone())
    }

    /// The share of the solutions in which the variable has this value, or 0 if there are none.
    ///
    /// It is exactly 0 or 1 only for a value that is impossible or certain, however large the counts are.
    #[track_caller]
    pub fn probability<T: Value>(&self, var: Var<T>, value: &T) -> f64 {
        ratio(&self.count(var, value), &self.total)
    }

    /// Each of the variable's values with its count, in the order of [`Model::values`](crate::Model::values).
    /// For a variable that is too wide to list, only the values that occur.
    #[track_caller]
    pub fn counts<T: Value>(&self, var: Var<T>) -> impl Iterator<Item = (&T, &BigUint)> + Clone {
        let (values, tally) = (self.catalog.expect_values(var), self.expect_tally(var.any.id));
        let listed = values.list().iter().zip(0..).map(|(value, index)| (value, find_count(tally, index)));
        let occurring = tally.iter().filter(move |it| values.list().is_empty() && it.1 != BigUint::ZERO);
        listed.chain(occurring.map(|(index, count)| (values.borrow(*index, &self.cache), count)))
    }

    /// [`counts`](Self::counts), or `None` if the variable belongs to another model or is projected away.
    pub fn get<T: Value>(&self, var: Var<T>) -> Option<impl Iterator<Item = (&T, &BigUint)> + Clone> {
        (self.catalog.owns(var.any) && self.tallies[var.any.id.index()].is_some()).then(|| self.counts(var))
    }

    #[track_caller]
    fn expect_tally(&self, var: VarId) -> &[(u64, BigUint)] {
        let Some(tally) = &self.tallies[var.index()] else {
            panic!("{:?} has no marginals, because it is not in the projection", self.catalog.var_name(var));
        };
        tally
    }

    /// Each variable's name, with the counts that are not zero.
    fn entries(&self) -> impl Iterator<Item = (impl fmt::Debug, Tally<'_>)> {
        let catalog = &*self.catalog;
        (0..).map(VarId).zip(&self.tallies).filter_map(move |(var, counts)| {
            Some((catalog.var_name(var), Tally { catalog, var, counts: counts.as_ref()? }))
        })
    }
}

fn find_count(tally: &[(u64, BigUint)], index: u64) -> &BigUint {
    static ZERO: BigUint = BigUint::ZERO;
    tally.binary_search_by_key(&index, |it| it.0).map_or(&ZERO, |rank| &tally[rank].1)
}

/// `part / whole`, from their leading bits, since either may be past the range of a float.
fn ratio(part: &BigUint, whole: &BigUint) -> f64 {
    if part == whole || *part == BigUint::ZERO {
        return f64::from(*part != BigUint::ZERO);
    }
    let leading = |number: &BigUint| {
        let dropped = number.bits().saturating_sub(64);
        ((number >> dropped).iter_u64_digits().sum::<u64>() as f64, dropped as f64)
    };
    let ((part, part_scale), (whole, whole_scale)) = (leading(part), leading(whole));
    (part / whole * (part_scale - whole_scale).exp2()).clamp(f64::MIN_POSITIVE, 1f64.next_down())
}

struct Tally<'a> {
    catalog: &'a Catalog,
    var: VarId,
    counts: &'a [(u64, BigUint)],
}

impl Tally<'_> {
    fn nonzero(&self) -> impl Iterator<Item = &(u64, BigUint)> {
        self.counts.iter().filter(|(_, count)| *count != BigUint::ZERO)
    }
}

impl PartialEq for Tally<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.var == other.var && self.nonzero().eq(other.nonzero())
    }
}

impl fmt::Debug for Tally<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.nonzero().map(|(index, count)| (self.catalog.domain(self.var).show(*index), count)))
            .finish()
    }
}

impl Eq for Marginals {}

impl PartialEq for Marginals {
    fn eq(&self, other: &Self) -> bool {
        self.catalog.model == other.catalog.model
            && self.total == other.total
            && self.entries().map(|it| it.1).eq(other.entries().map(|it| it.1))
    }
}

impl fmt::Debug for Marginals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}

/// A line for each variable, with the values that occur and their counts.
impl fmt::Display for Marginals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries().try_for_each(|(name, tally)| writeln!(f, "{name:?}: {tally:?}"))
    }
}
