//! Constraints on numbers, which are propagated on bounds and cost nothing per value.

use crate::store::Atom;

/// No operand of a [`Numeric`] is further from zero than this, so a product of two fits an `i128`.
pub const MAX_OPERAND: i128 = i64::MAX as i128;

/// A constant, or `offset` plus or minus the value index at one position of the scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub offset: i128,
    pub position: Option<u32>,
    pub is_negated: bool,
}

impl Operand {
    pub fn shifted(position: usize, offset: i128) -> Self {
        Self { offset, position: Some(position as u32), is_negated: false }
    }

    #[inline(always)]
    pub fn value(self, index: u64) -> i128 {
        if self.is_negated { self.offset - i128::from(index) } else { self.offset + i128::from(index) }
    }

    #[inline(always)]
    fn index_of(self, value: i128) -> i128 {
        if self.is_negated { self.offset - value } else { value - self.offset }
    }

    #[inline(always)]
    pub fn at_least(self, value: i128) -> Atom {
        let clamp = |index: i128| index.clamp(0, u64::MAX.into()) as u64;
        let index = self.index_of(value);
        if self.is_negated { Atom::below(clamp(index + 1)) } else { Atom::AtLeast(clamp(index)) }
    }

    #[inline(always)]
    pub fn equal_to(self, value: i128) -> Atom {
        u64::try_from(self.index_of(value)).map_or(Atom::FALSE, Atom::Equal)
    }
}

impl std::ops::Neg for Operand {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { offset: -self.offset, is_negated: !self.is_negated, ..self }
    }
}

/// What holds of the operands. Where there is a result, it is the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// With `saturates`, the result is clamped to ±[`MAX_OPERAND`].
    Product { saturates: bool },
    /// Of one operand, which is not negative.
    Square { saturates: bool },
    /// Truncated, and 0 for a zero divisor.
    Quotient,
    /// Of one or more operands.
    Maximum,
    /// The entries, and then the index, which counts from 0 and is not negated.
    Element,
    /// No two are equal.
    Distinct,
    /// The operands are pairs. In the first pair that differs, the first is less.
    Lexicographic { is_strict: bool },
    /// Each half is a permutation from 0, and the inverse of the other. None is negated.
    Inverse,
    /// They are different successors from 0, none negated, and those that are not self-loops form one cycle.
    Subcircuit,
    /// The operands are [`Task`]s, and then the capacity.
    Cumulative,
    /// The operands are [`Task`]s of demand 1.
    NoOverlap,
    /// The operands are pairs of [`Task`]s with the same presence: the two sides of a rectangle.
    NoOverlap2d,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub operation: Operation,
    pub operands: Vec<Operand>,
}

/// Four operands. Other primitives keep the duration and the demand of a present task from being negative.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub start: Operand,
    pub duration: Operand,
    pub demand: Operand,
    /// 1 or 0.
    pub presence: Operand,
}

impl Numeric {
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = Task> + Clone {
        let tasks = self.operands.as_chunks().0.iter();
        tasks.map(|&[start, duration, demand, presence]| Task { start, duration, demand, presence })
    }
}

impl Operation {
    /// The result of an arithmetic operation.
    pub fn evaluate(self, arguments: &[i128]) -> Option<i128> {
        let multiply = |a: i128, b, saturates| {
            if saturates { i128::clamp(a * b, -MAX_OPERAND, MAX_OPERAND) } else { a * b }
        };
        match (self, arguments) {
            (Self::Product { saturates }, &[a, b]) => Some(multiply(a, b, saturates)),
            (Self::Square { saturates }, &[a]) => Some(multiply(a, a, saturates)),
            (Self::Quotient, &[a, b]) => Some(a.checked_div(b).unwrap_or(0)),
            (Self::Maximum, _) => arguments.iter().copied().max(),
            _ => None,
        }
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Product { .. } | Self::Square { .. } | Self::Quotient | Self::Maximum)
    }
}
