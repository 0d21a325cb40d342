//! A propagator's reason for one change: atoms that held before it and, with the constraint, imply it.

use super::Context;
use crate::store::ranges::Ranges;
use crate::store::{Atom, Literal, Slot};
use crate::util::bits::Ones;

const MAX_LISTED_REMOVALS: u32 = 4;

/// Collects the premises of one change that a [`Propagator`](super::Propagator) made, or of its failure.
///
/// It shows the domains as they were just before the change. Each premise must have held then, and every
/// assignment that satisfies the premises and the constraint must satisfy the [conclusion](Self::conclusion).
/// [`Harness`](crate::testing::Harness) checks both.
///
/// ```
/// use arcwise::propagator::{Atom, Explanation, Propagator, View, WipeOut};
/// use arcwise::testing::Harness;
/// use arcwise::{AnyVar, Var};
///
/// /// No other variable has the value of the first. All have the same domain.
/// struct FirstIsUnique(Vec<Var<u8>>);
///
/// impl Propagator for FirstIsUnique {
///     fn scope(&self) -> Vec<AnyVar> {
///         self.0.iter().map(|var| var.any()).collect()
///     }
///
///     fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
///         let Some(&value) = view.value(self.0[0]) else { return Ok(()) };
///         self.0[1..].iter().try_for_each(|&other| view.remove(other, &value))
///     }
///
///     fn explain(&self, explanation: &mut Explanation) {
///         explanation.require_domain(self.0[0]);
///     }
/// }
///
/// Harness::new(vec![0..4; 4])
///     .check(|model, xs| _ = model.add(FirstIsUnique(xs.to_vec())), |xs| !xs[1..].contains(&xs[0]))
///     .unwrap();
/// ```
///
/// # Panics
///
/// If a premise did not hold, or a variable or position is outside the scope.
#[doc(alias = "reason")]
pub struct Explanation<'a> {
    ranges: &'a Ranges,
    pub(crate) context: &'a Context,
    slots: &'a [Slot],
    time: u32,
    premises: &'a mut Vec<Literal>,
    pub(crate) conclusion: Option<(usize, Atom)>,
    /// The change as it was requested, of which the conclusion may be a weaker bound.
    pub(crate) requested: Atom,
    pub(crate) hint: u32,
    /// Whether the premises explain every removal that was requested together with this one.
    pub(crate) covers_all_removals: bool,
}

impl<'a> Explanation<'a> {
    /// For a failure just before event `time`.
    #[inline(always)]
    pub(crate) fn new(
        ranges: &'a Ranges,
        context: &'a Context,
        time: u32,
        premises: &'a mut Vec<Literal>,
    ) -> Self {
        let (slots, requested) = (&context.slots[..], Atom::FALSE);
        Self {
            ranges,
            context,
            slots,
            time,
            premises,
            conclusion: None,
            requested,
            hint: 0,
            covers_all_removals: false,
        }
    }

    /// The position that changed and what to show of it, or `None` for a failure.
    ///
    /// An assignment is explained as [`Atom::Equal`], a range as one bound, and removals one at a time.
    #[inline(always)]
    pub fn conclusion(&self) -> Option<(usize, Atom)> {
        self.conclusion
    }

    /// What [`View::set_hint`](super::View::set_hint) had been given.
    #[inline(always)]
    pub fn hint(&self) -> u32 {
        self.hint
    }

    /// The length of the scope.
    #[inline(always)]
    pub fn arity(&self) -> usize {
        self.slots.len()
    }

    /// The lowest index that was left.
    #[inline(always)]
    pub fn min_at(&self, position: usize) -> u64 {
        self.ranges.min_before(self.slots[position], self.time)
    }

    /// The highest index that was left.
    #[inline(always)]
    pub fn max_at(&self, position: usize) -> u64 {
        self.ranges.max_before(self.slots[position], self.time)
    }

    /// The index that was left, if there was only one.
    #[inline(always)]
    pub fn fixed_at(&self, position: usize) -> Option<u64> {
        Some(self.min_at(position)).filter(|&min| min == self.max_at(position))
    }

    /// The indices from `64 * word` up that were left, as a mask.
    #[inline(always)]
    pub fn word_at(&self, position: usize, word: u64) -> u64 {
        self.ranges.word_before(self.slots[position], word, self.time)
    }

    /// Whether the atom held of every index that was left.
    #[inline(always)]
    pub fn entails_at(&self, position: usize, atom: Atom) -> bool {
        match atom {
            Atom::Equal(index) => self.fixed_at(position) == Some(index),
            Atom::NotEqual(index) => self.word_at(position, index / 64) >> (index % 64) & 1 == 0,
            Atom::AtLeast(index) => self.min_at(position) >= index,
            Atom::AtMost(index) => self.max_at(position) <= index,
        }
    }

    /// Adds a premise.
    #[inline(always)]
    pub fn require_at(&mut self, position: usize, atom: Atom) {
        self.premises.push(Literal { var: self.slots[position].var(), atom });
    }

    /// Adds the lowest and the highest index as premises.
    pub fn require_bounds_at(&mut self, position: usize) {
        self.require_at(position, Atom::AtLeast(self.min_at(position)));
        self.require_at(position, Atom::AtMost(self.max_at(position)));
    }

    /// Adds the whole domain as premises.
    pub fn require_domain_at(&mut self, position: usize) {
        self.ranges.describe_before(self.slots[position], self.time, self.premises);
    }

    /// Adds every domain of the scope as premises, which is enough for any change.
    pub fn require_scope(&mut self) {
        let removing = self.conclusion.filter(|it| matches!(it.1, Atom::NotEqual(_))).map(|it| it.0);
        (0..self.arity()).filter(|&it| Some(it) != removing).for_each(|it| self.require_domain_at(it));
        self.covers_all_removals = true;
    }

    /// Adds as premises that the indices in `mask`, from `64 * word` up, were gone.
    #[inline]
    pub(crate) fn require_removed_at(&mut self, position: usize, word: u64, mask: u64) {
        let mut rest = mask;
        // A bound stands for several values beyond it.
        if mask.count_ones() > MAX_LISTED_REMOVALS {
            let below = mask & !Atom::AtLeast(self.min_at(position)).mask(word);
            let above = mask & !Atom::AtMost(self.max_at(position)).mask(word);
            if below.count_ones() > MAX_LISTED_REMOVALS {
                self.require_at(position, Atom::AtLeast(64 * word + u64::from(below.ilog2()) + 1));
                rest ^= below;
            }
            if above.count_ones() > MAX_LISTED_REMOVALS {
                self.require_at(position, Atom::below(64 * word + u64::from(above.trailing_zeros())));
                rest ^= above;
            }
        }
        Ones(rest).for_each(|bit| self.require_at(position, Atom::NotEqual(64 * word + bit as u64)));
    }

    /// Explains for a filter whose last position is a guard: by `refute` if that changed, and else by `enforce`.
    pub(crate) fn under_guard(
        &mut self,
        guard: Atom,
        refute: impl FnOnce(&mut Self),
        enforce: impl FnOnce(&mut Self),
    ) {
        let (slots, guard_position) = (self.slots, self.arity() - 1);
        let is_refuted = self.conclusion.take_if(|it| it.0 == guard_position).is_some();
        if !is_refuted {
            self.require_at(guard_position, guard);
        }
        self.slots = &slots[..guard_position];
        if is_refuted {
            refute(self)
        } else {
            enforce(self)
        }
        self.slots = slots;
    }

    /// Runs user code, and checks that its premises held.
    pub(crate) fn checking(&mut self, explain: impl FnOnce(&mut Self)) {
        let start = self.premises.len();
        explain(self);
        let mut position = 0;
        for &Literal { var, atom } in &self.premises[start..] {
            let mut positions = (position..self.arity()).chain(0..position);
            position = positions.find(|&it| self.slots[it].var() == var).unwrap_or(0);
            assert!(
                self.entails_at(position, atom),
                "the premise {atom:?} at position {position} did not hold"
            );
        }
    }
}
