//! Atomic constraints: the statements about one variable that branches, guards and clauses are made of.

use std::ops::Not;

use crate::util::bits::low_bits;
use crate::util::ids::VarId;

/// A comparison of a variable's value index with a constant, which may be past the end of the domain.
#[doc(alias = "atomic constraint")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// The index is this one.
    Equal(u64),
    /// The index is not this one.
    NotEqual(u64),
    /// The index is this one or higher.
    AtLeast(u64),
    /// The index is this one or lower.
    AtMost(u64),
}

impl Atom {
    /// No domain has this index.
    pub(crate) const FALSE: Self = Self::Equal(u64::MAX);

    /// The index is less than `end`.
    pub(crate) fn below(end: u64) -> Self {
        end.checked_sub(1).map_or(Self::FALSE, Self::AtMost)
    }

    /// Whether it is true of this index.
    #[inline(always)]
    pub fn holds_for(self, value: u64) -> bool {
        match self {
            Self::Equal(index) => value == index,
            Self::NotEqual(index) => value != index,
            Self::AtLeast(index) => value >= index,
            Self::AtMost(index) => value <= index,
        }
    }

    /// One form for all the atoms that are equivalent in a domain of this `size`, which is a bound wherever it
    /// can be; or its truth value, if it has the same one for every index.
    #[inline]
    pub(crate) fn normalize(self, size: u64) -> Result<Self, bool> {
        match self {
            Self::Equal(index) | Self::AtLeast(index) if index >= size => Err(false),
            Self::AtLeast(0) => Err(true),
            Self::Equal(_) if size == 1 => Err(true),
            Self::Equal(0) => Ok(Self::AtMost(0)),
            Self::Equal(index) if index == size - 1 => Ok(Self::AtLeast(index)),
            Self::Equal(_) | Self::AtLeast(_) => Ok(self),
            Self::NotEqual(_) | Self::AtMost(_) => (!self).normalize(size).map(Not::not).map_err(Not::not),
        }
    }

    /// The indices from `64 * word` up for which it holds.
    #[inline(always)]
    pub(crate) fn mask(self, word: u64) -> u64 {
        let below = |end: u64| low_bits(end.saturating_sub(64 * word).min(64) as usize);
        let only = |index: u64| u64::from(index / 64 == word) << (index % 64);
        match self {
            Self::Equal(index) => only(index),
            Self::NotEqual(index) => !only(index),
            Self::AtLeast(index) => !below(index),
            Self::AtMost(index) => below(index.saturating_add(1)),
        }
    }
}

impl Not for Atom {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        match self {
            Self::Equal(index) => Self::NotEqual(index),
            Self::NotEqual(index) => Self::Equal(index),
            Self::AtLeast(index) => Self::below(index),
            Self::AtMost(index) => Self::AtLeast(index.saturating_add(1)),
        }
    }
}

/// An atom on a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    pub var: VarId,
    pub atom: Atom,
}

impl Not for Literal {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { atom: !self.atom, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::Atom;

    #[test]
    fn masks_and_negations_agree_with_the_definition() {
        for make in [Atom::Equal, Atom::NotEqual, Atom::AtLeast, Atom::AtMost] {
            for (atom, value) in [0, 63, 64, 100, u64::MAX]
                .into_iter()
                .flat_map(|it| (0..130).map(move |value| (make(it), value)))
            {
                assert_eq!(atom.mask(value / 64) >> (value % 64) & 1 == 1, atom.holds_for(value));
                assert_ne!((!atom).holds_for(value), atom.holds_for(value));
            }
        }
    }
}
