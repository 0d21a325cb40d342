//! Linear constraints. Invariant: no variable is in two terms, and no partial sum passes 2^124 either way.

use std::borrow::Borrow;
use std::ops::Range;

use smallvec::SmallVec;

use crate::store::Atom;
use crate::util::ids::VarId;
use crate::util::integers::Integers;
use crate::util::sorting::CompactSort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
}

impl Operator {
    pub fn holds(self, left: i128, right: i128) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::AtMost => left <= right,
            Self::AtLeast => left >= right,
        }
    }
}

/// `Σ coefficients[i] × scope[i]`, compared with `target`. The operator is not `AtLeast`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    /// None is zero.
    pub coefficients: SmallVec<[i128; 3]>,
    pub operator: Operator,
    pub target: i128,
}

/// Sorts by variable, adds up like terms and drops those that cancel.
pub fn merge_terms(terms: &mut Terms) {
    terms.compact_sort_by_key(|term| term.var);
    terms.dedup_by(|next, kept| {
        let is_like = next.var == kept.var && next.integers == kept.integers;
        kept.coefficient += if is_like { next.coefficient } else { 0 };
        is_like
    });
    terms.retain(|term| term.coefficient != 0);
}

/// The minimum and maximum of a sum, over the declared domains.
pub fn sum_declared_bounds(terms: impl IntoIterator<Item = impl Borrow<Term>>) -> (i128, i128) {
    let bounds = terms.into_iter().map(|term| term.borrow().declared_bounds());
    bounds.fold((0, 0), |sum, (min, max)| (sum.0 + min, sum.1 + max))
}

pub type Terms = SmallVec<[Term; 3]>;

/// `coefficient × var`, with the variable's values.
#[derive(Clone, Debug)]
pub struct Term {
    pub var: VarId,
    pub coefficient: i128,
    pub integers: Integers,
}

impl Term {
    #[inline(always)]
    pub fn value(&self, index: u64) -> i128 {
        self.coefficient * self.integers.value(index)
    }

    pub fn times(&self, sign: i128) -> Self {
        Self { coefficient: sign * self.coefficient, ..self.clone() }
    }

    /// The index at which the term is `value`.
    pub fn index_of(&self, value: i128) -> Option<u64> {
        self.integers.index_of(value / self.coefficient).filter(|_| value % self.coefficient == 0)
    }

    /// Its minimum and maximum between two indices.
    #[inline(always)]
    pub fn bounds_between(&self, first: u64, last: u64) -> (i128, i128) {
        let (first, last) = (self.value(first), self.value(last));
        if self.coefficient > 0 { (first, last) } else { (last, first) }
    }

    pub fn declared_bounds(&self) -> (i128, i128) {
        self.bounds_between(0, self.integers.len() - 1)
    }

    pub fn declared_width(&self) -> i128 {
        self.declared_bounds().1 - self.declared_bounds().0
    }

    /// The indices at which it is within `min..=max`.
    pub fn indices_between(&self, min: i128, max: i128) -> Range<u64> {
        let (min, max) = if self.coefficient > 0 { (min, max) } else { (-max, -min) };
        let size = self.coefficient.abs();
        let floor = |bound: i128| if size == 1 { bound } else { bound.div_euclid(size) };
        self.integers.count_below(-floor(-min))..self.integers.count_below(floor(max) + 1)
    }

    /// The atom that is equivalent to `self operator target`.
    pub fn to_atom(&self, operator: Operator, target: i128) -> Atom {
        let (min, max) = self.declared_bounds();
        match operator {
            Operator::Equal => self.index_of(target).map_or(Atom::FALSE, Atom::Equal),
            Operator::NotEqual => !self.to_atom(Operator::Equal, target),
            Operator::AtLeast => !self.to_atom(Operator::AtMost, target - 1),
            Operator::AtMost if self.coefficient > 0 => {
                Atom::below(self.indices_between(min, target.min(max)).end)
            }
            Operator::AtMost => Atom::AtLeast(self.indices_between(min, target.min(max)).start),
        }
    }
}
