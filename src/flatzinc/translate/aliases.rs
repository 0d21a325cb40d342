//! Variables that are equal up to sign and offset, as a union-find whose roots are the earliest declared.
//!
//! Invariant: no domain is empty, and a root's domain is the intersection of its class's domains.

use crate::instance::{Set, Value, Variable};

/// Classes with wider domains are merged only without an offset, so that no offset can overflow.
const MAX_SHIFTED_BOUND: u64 = 1 << 60;

/// `sign × root + offset`, where `sign` is 1 or -1, or 0 for a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub root: usize,
    pub sign: i64,
    pub offset: i64,
}

impl View {
    pub fn from_constant(offset: i64) -> Self {
        Self { root: 0, sign: 0, offset }
    }

    pub fn from_root(root: usize) -> Self {
        Self { root, sign: 1, offset: 0 }
    }

    pub fn apply(self, value: i64) -> i64 {
        self.sign * value + self.offset
    }

    /// This view with `inner` in place of its root.
    fn compose(self, inner: Self) -> Self {
        Self { root: inner.root, sign: self.sign * inner.sign, offset: self.apply(inner.offset) }
    }
}

pub struct Aliases {
    parents: Vec<View>,
    pub domains: Vec<Set>,
    pub is_unsatisfiable: bool,
    path: Vec<usize>,
}

impl Aliases {
    pub fn new(variables: &[Variable]) -> Self {
        let mut domains: Vec<_> = variables.iter().map(|variable| variable.domain.clone()).collect();
        let empty = domains.iter_mut().filter(|domain| domain.count_values() == 0);
        let is_unsatisfiable = empty.map(|domain| *domain = Set::from_range(0, 0)).count() > 0;
        Self {
            parents: (0..domains.len()).map(View::from_root).collect(),
            domains,
            is_unsatisfiable,
            path: Vec::new(),
        }
    }

    pub fn resolve(&mut self, value: &Value) -> Result<View, String> {
        match *value {
            Value::Integer(constant) => Ok(View::from_constant(constant)),
            Value::Variable(variable) => Ok(self.find_view(variable)),
            _ => Err(value.describe_mismatch("an integer, a Boolean or a variable")),
        }
    }

    pub fn find_view(&mut self, variable: usize) -> View {
        let mut root = variable;
        while self.parents[root].root != root {
            self.path.push(root);
            root = self.parents[root].root;
        }
        while let Some(member) = self.path.pop() {
            self.parents[member] = self.parents[member].compose(self.parents[self.parents[member].root]);
        }
        let (view, Set { min, max, .. }) = (self.parents[variable], &self.domains[root]);
        if min == max { View::from_constant(view.apply(*min)) } else { view }
    }

    pub fn get_bounds(&self, view: View) -> (i64, i64) {
        if view.sign == 0 {
            return (view.offset, view.offset);
        }
        let (first, last) =
            (view.apply(self.domains[view.root].min), view.apply(self.domains[view.root].max));
        (first.min(last), first.max(last))
    }

    /// Returns whether a value is left.
    pub fn restrict(&mut self, root: usize, allowed: &Set) -> bool {
        let domain = self.domains[root].intersect(allowed);
        self.is_unsatisfiable |= domain.count_values() == 0;
        (domain.count_values() > 0).then(|| self.domains[root] = domain).is_some()
    }

    /// Records that the root `later` equals a view of an earlier root. Returns whether it could.
    pub fn merge(&mut self, later: usize, view: View) -> bool {
        let is_moderate = |root: usize| {
            self.domains[root].min.unsigned_abs().max(self.domains[root].max.unsigned_abs())
                <= MAX_SHIFTED_BOUND
        };
        let is_safe = view.offset == 0
            || (is_moderate(later)
                && is_moderate(view.root)
                && view.offset.unsigned_abs() <= MAX_SHIFTED_BOUND);
        if is_safe
            && self.restrict(view.root, &self.domains[later].transform(view.sign, -view.sign * view.offset))
        {
            self.parents[later] = view;
        }
        is_safe
    }
}
