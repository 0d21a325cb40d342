//! The typed halves of a propagator's view and explanation.

use super::values::{AnyValues, Integer, Value, Values, as_integer};
use crate::propagator::{Context, Explanation, View, WipeOut};
use crate::store::Atom;
use crate::util::bits::Ones;
use crate::util::ids::Var;

#[track_caller]
#[inline]
fn locate<T: Value>(context: &Context, var: Var<T>) -> (usize, &Values<T>) {
    let found = context.user_scope.as_ref().and_then(|scope| scope.find(var.any));
    match found.and_then(|(position, values)| Some((position, values.downcast_ref()?))) {
        Some(found) => found,
        None => panic!("a propagator used {var:?}, which is not in its scope"),
    }
}

pub(super) fn find_bounds<T: Integer>(
    values: &Values<T>,
    first: u64,
    last: u64,
    indices: impl Iterator<Item = u64>,
) -> (T, T) {
    let (first, last) = (values.get(first), values.get(last));
    let others =
        indices.take(if values.integers().is_some() { 0 } else { usize::MAX }).map(|index| values.get(index));
    others.fold((first.min(last), first.max(last)), |(min, max), value| (min.min(value), max.max(value)))
}

impl<'a> View<'a> {
    #[track_caller]
    #[inline]
    fn locate<T: Value>(&self, var: Var<T>) -> (usize, &'a Values<T>) {
        locate(self.context, var)
    }

    #[inline(always)]
    fn borrow<T: Value>(&self, values: &'a Values<T>, index: u64) -> &'a T {
        values.borrow_with(index, |value| {
            self.cache.expect("a scope with a wide variable has a cache").lend(value)
        })
    }

    /// The values that the variable has left.
    #[track_caller]
    pub fn values<T: Value>(&self, var: Var<T>) -> impl Iterator<Item = &'a T> + use<'a, '_, T> {
        let (position, values) = self.locate(var);
        self.store.wide_indices(self.slots[position]).map(|index| self.borrow(values, index))
    }

    /// The variable's value, if it has only one left.
    #[track_caller]
    pub fn value<T: Value>(&self, var: Var<T>) -> Option<&'a T> {
        let (position, values) = self.locate(var);
        self.store.fixed(self.slots[position]).map(|index| self.borrow(values, index))
    }

    /// The number of values that the variable has left.
    #[track_caller]
    pub fn size<T: Value>(&self, var: Var<T>) -> usize {
        self.size_at(self.locate(var).0)
    }

    /// Whether the variable has this value left.
    #[track_caller]
    pub fn contains<T: Value>(&self, var: Var<T>, value: &T) -> bool {
        let (position, values) = self.locate(var);
        values.index_of(value).is_some_and(|index| !self.entails_at(position, Atom::NotEqual(index)))
    }

    /// The least and the greatest value left of an integer variable.
    #[track_caller]
    pub fn bounds<T: Integer>(&self, var: Var<T>) -> (T, T) {
        let (position, values) = self.locate(var);
        find_bounds(
            values,
            self.min_at(position),
            self.max_at(position),
            self.store.wide_indices(self.slots[position]),
        )
    }

    /// Keeps the values of an integer variable from `min` to `max`, at a cost that is the same for any width.
    #[track_caller]
    pub fn keep_between<T: Integer>(&mut self, var: Var<T>, min: T, max: T) -> Result<(), WipeOut> {
        let (position, values) = self.locate(var);
        let (Some(integers), Some(low), Some(high)) = (values.integers(), as_integer(&min), as_integer(&max))
        else {
            return self.retain(var, |value| (min..=max).contains(value));
        };
        self.keep_between_at(
            position,
            integers.count_below(low)
                ..integers.count_below(high) + u64::from(integers.index_of(high).is_some()),
        )
    }

    /// Keeps the values for which `keep` is true.
    #[track_caller]
    pub fn retain<T: Value>(&mut self, var: Var<T>, mut keep: impl FnMut(&T) -> bool) -> Result<(), WipeOut> {
        let (position, values) = self.locate(var);
        if !values.is_wide() {
            return self.retain_at(position, |index| keep(&values.list()[index]));
        }
        (self.min_at(position) / 64..=self.max_at(position) / 64).try_for_each(|word| {
            self.spend(256)?;
            let kept = Ones(self.wide_word_at(position, word))
                .filter(|&bit| keep(&values.get(64 * word + bit as u64)));
            self.keep_wide_word_at(position, word, kept.fold(0, |mask, bit| mask | 1 << bit))
        })
    }

    /// Keeps this value alone.
    #[track_caller]
    pub fn assign<T: Value>(&mut self, var: Var<T>, value: &T) -> Result<(), WipeOut> {
        let (position, values) = self.locate(var);
        self.apply_at(position, Atom::Equal(values.index_of(value).ok_or(WipeOut)?))
    }

    /// Removes this value, if it is there.
    #[track_caller]
    pub fn remove<T: Value>(&mut self, var: Var<T>, value: &T) -> Result<(), WipeOut> {
        let (position, values) = self.locate(var);
        values.index_of(value).map_or(Ok(()), |index| self.apply_at(position, Atom::NotEqual(index)))
    }
}

impl Explanation<'_> {
    /// The variable's value, if it had only one left.
    #[track_caller]
    pub fn value<T: Value>(&self, var: Var<T>) -> Option<T> {
        let (position, values) = locate(self.context, var);
        self.fixed_at(position).map(|index| values.get(index))
    }

    /// Whether the conclusion is about this variable.
    #[track_caller]
    pub fn concludes_on<T: Value>(&self, var: Var<T>) -> bool {
        self.conclusion().is_some_and(|(position, _)| {
            self.context.slots[position].var() == self.context.slots[locate(self.context, var).0].var()
        })
    }

    /// Adds the variable's whole domain as premises.
    #[track_caller]
    pub fn require_domain<T: Value>(&mut self, var: Var<T>) {
        self.require_domain_at(locate(self.context, var).0);
    }

    /// Adds the least and the greatest value of an integer variable as premises.
    #[track_caller]
    pub fn require_bounds<T: Integer>(&mut self, var: Var<T>) {
        let (position, values) = locate(self.context, var);
        if values.integers().is_some() {
            self.require_bounds_at(position)
        } else {
            self.require_domain_at(position)
        }
    }

    /// Adds the premise that the variable no longer had this value.
    #[track_caller]
    pub fn require_removed<T: Value>(&mut self, var: Var<T>, value: &T) {
        let (position, values) = locate(self.context, var);
        values.index_of(value).into_iter().for_each(|index| self.require_at(position, Atom::NotEqual(index)));
    }
}
