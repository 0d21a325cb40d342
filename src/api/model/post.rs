//! Posting: records constraints in the IR. Closures become masks and relations here, and are not kept.

use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{BinaryConstraint, Constraint, Model, Truth, UnaryConstraint, footprint};
use crate::api::catalog::ConstraintInfo;
use crate::api::error::Mistake;
use crate::api::expression::IntoCondition;
use crate::api::values::Value;
use crate::ir::{Kind, Opaque, Primitive, Relation};
use crate::limits::MAX_PAIRS;
use crate::propagator::{Custom, Filter, Propagator, UserScope};
use crate::store::{Atom, Literal};
use crate::util::ids::{AnyVar, ConstraintId, Var, VarId};
use crate::util::sorting::CompactSort;

/// A guard on a shorter clause becomes one more literal.
const MAX_EXTENDED_CLAUSE: usize = 64;

fn build_clause(literals: impl IntoIterator<Item = Literal>) -> (SmallVec<[VarId; 4]>, Kind) {
    let mut literals: SmallVec<[_; 4]> = literals.into_iter().collect();
    literals.compact_sort();
    literals.dedup();
    (literals.iter().map(|it| it.var).collect(), Kind::Clause(literals.iter().map(|it| it.atom).collect()))
}

/// A constraint that has just been posted.
pub struct Posted<'m> {
    model: &'m mut Model,
    id: ConstraintId,
    /// The primitives that were added while it was posted, among them those of definitions.
    primitives: Range<usize>,
}

impl Posted<'_> {
    /// Sets the name by which explanations and errors show it.
    pub fn named(self, name: impl Into<String>) -> Self {
        if self.id.index() < self.model.catalog.constraints.len() {
            self.model.catalog.constraint_names.insert(self.id, name.into());
        }
        self
    }

    /// Makes it hold only in solutions where `condition` does. With several calls, all the conditions must.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let (a, b, a_first) = (model.var(0..9), model.var(0..9), model.var([false, true]));
    /// // Two tasks, of 3 and 4 hours, that may not overlap.
    /// model.binary_fn(a, b, |a, b| a + 3 <= *b).only_if(a_first.is(true));
    /// model.binary_fn(b, a, |b, a| b + 4 <= *a).only_if(a_first.is(false));
    /// assert_eq!(model.solver()?.count()?, (21u8 + 15).into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[doc(alias("half-reification", "enforcement literal"))]
    pub fn only_if(self, condition: impl IntoCondition) -> Self {
        self.model.within(self.id, |model| {
            if let Some(guard) = model.lowerer().lower_condition(&condition.into_condition()) {
                model.add_guard(self.primitives.clone(), guard);
            }
        });
        self
    }
}

impl Model {
    /// Posts a constraint on one variable.
    #[track_caller]
    pub fn unary<T: Value, C: UnaryConstraint<T>>(&mut self, var: Var<T>, constraint: C) -> Posted<'_> {
        self.post(std::any::type_name::<C>(), |model| model.post_unary(var, |value| constraint.allows(value)))
    }

    /// [`unary`](Self::unary) with a closure.
    #[track_caller]
    pub fn unary_fn<T: Value>(&mut self, var: Var<T>, allows: impl FnMut(&T) -> bool) -> Posted<'_> {
        self.post("unary", |model| model.post_unary(var, allows))
    }

    /// Posts a constraint on two variables. It is evaluated now, on every pair of their values.
    #[track_caller]
    pub fn binary<A: Value, B: Value, C: BinaryConstraint<A, B>>(
        &mut self,
        first: Var<A>,
        second: Var<B>,
        constraint: C,
    ) -> Posted<'_> {
        self.post(std::any::type_name::<C>(), |model| {
            model.post_binary(first, second, |a, b| constraint.allows(a, b))
        })
    }

    /// [`binary`](Self::binary) with a closure.
    #[track_caller]
    pub fn binary_fn<A: Value, B: Value>(
        &mut self,
        first: Var<A>,
        second: Var<B>,
        allows: impl FnMut(&A, &B) -> bool,
    ) -> Posted<'_> {
        self.post("binary", |model| model.post_binary(first, second, allows))
    }

    /// [`binary_fn`](Self::binary_fn) on many pairs, as one constraint. The closure is evaluated once for all the
    /// pairs that have the same domains.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let tiles = model.vars(50, ["sea", "beach", "grass"]);
    /// let neighbours = tiles.windows(2).map(|pair| (pair[0], pair[1]));
    /// model.binary_fn_all(neighbours, |&a, &b| a == b || a == "beach" || b == "beach");
    /// assert!(model.solver()?.given(tiles[0], "sea").given(tiles[1], "grass").solve()?.is_none());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn binary_fn_all<A: Value, B: Value>(
        &mut self,
        pairs: impl IntoIterator<Item = (Var<A>, Var<B>)>,
        mut allows: impl FnMut(&A, &B) -> bool,
    ) -> Posted<'_> {
        self.post("binary", |model| {
            let mut relations = HashMap::new();
            for (a, b) in pairs {
                if !model.validate_scope([a.any, b.any]) {
                    return;
                }
                let domains = [a.any, b.any].map(|var| model.domain_number(var));
                if let Some(&relation) = relations.get(&domains).filter(|_| a.any != b.any) {
                    model.post_primitive(&[a.any.id, b.any.id], Kind::Binary(relation));
                    continue;
                }
                model.post_binary(a, b, &mut allows);
                let last = model.problem.primitive_count().checked_sub(1).filter(|_| a.any != b.any);
                relations.extend(
                    last.and_then(|last| model.problem.primitive(last).as_binary())
                        .map(|it| (domains, it.relation)),
                );
            }
        })
    }

    /// Posts one of the built-in [`constraints`](crate::constraints), a [`Propagator`] or any other [`Constraint`].
    #[track_caller]
    pub fn add(&mut self, constraint: impl Constraint) -> Posted<'_> {
        self.post(constraint.kind(), |model| constraint.post(model))
    }

    /// Opens a constraint, unless one is open, and posts primitives into it.
    #[track_caller]
    #[inline(always)]
    pub(super) fn post(&mut self, kind: &'static str, post_primitives: impl FnOnce(&mut Self)) -> Posted<'_> {
        let start = self.problem.primitive_count();
        let id = self.open_constraint.unwrap_or(ConstraintId(self.catalog.constraints.len() as u32));
        // After a mistake nothing more is kept, so that a model that is too large stops growing.
        if self.open_constraint.is_none() && self.mistake.is_none() {
            self.catalog.constraints.push(ConstraintInfo { kind, location: Location::caller() });
        }
        self.within(id, |model| {
            model.reserve_bytes(footprint::OF_CONSTRAINT);
            post_primitives(model);
        });
        Posted { primitives: start..self.problem.primitive_count(), model: self, id }
    }

    /// Gives `id` to all the primitives that `post_primitives` posts.
    #[inline(always)]
    pub(crate) fn within<R>(&mut self, id: ConstraintId, post_primitives: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.open_constraint.replace(id);
        let result = post_primitives(self);
        self.open_constraint = outer;
        result
    }

    /// Adds a primitive, on variables that have been [validated](Self::validate_scope), to the open constraint.
    pub(crate) fn post_primitive(&mut self, scope: &[VarId], kind: Kind) {
        if self.reserve_bytes(footprint::of_primitive(&self.problem, scope, &kind)) {
            let id = self.open_constraint.expect("primitives are posted within a constraint");
            self.problem.push(id, None, scope.iter().copied(), kind);
        }
    }

    /// Guards those of `primitives` that are of the open constraint.
    pub(super) fn add_guard(&mut self, primitives: Range<usize>, guard: Truth) {
        for index in primitives.take(if guard == Truth::TRUE { 0 } else { usize::MAX }) {
            let Primitive { id, guard: earlier, scope, kind } = self.problem.primitive(index);
            if Some(id) != self.open_constraint {
                continue;
            }
            match (guard, kind) {
                (Truth::Literal(guard), Kind::Clause(atoms)) if scope.len() < MAX_EXTENDED_CLAUSE => {
                    let literals = scope.iter().zip(atoms.iter()).map(|(&var, &atom)| Literal { var, atom });
                    let (scope, kind) = build_clause(literals.chain([!guard]));
                    self.problem.replace(index, scope, kind);
                }
                (Truth::Literal(_), _) => {
                    let both =
                        earlier.map_or(guard, |it| self.define_conjunction(vec![Truth::Literal(it), guard]));
                    both.literal().into_iter().for_each(|both| self.problem.set_guard(index, both));
                }
                (Truth::Constant(_), _) => {
                    let (var, atom) = (
                        scope.first().copied().unwrap_or_else(|| self.declare_hidden_constant()),
                        !Atom::FALSE,
                    );
                    let (scope, kind) = build_clause([Literal { var, atom }]);
                    self.problem.replace(index, scope, kind);
                }
            }
            self.reserve_bytes(footprint::OF_GUARD);
        }
    }

    /// With no literals it can never hold.
    pub(crate) fn post_clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        let (scope, kind) = build_clause(literals);
        self.post_primitive(&scope, kind);
    }

    fn post_unary<T: Value>(&mut self, var: Var<T>, mut allows: impl FnMut(&T) -> bool) {
        if self.validate_listed_scope([var.any]) {
            let values = self.shared_values(var);
            self.post_mask(var.any.id, &mut |index| allows(&values.list()[index]));
        }
    }

    #[inline(always)]
    fn post_binary<A: Value, B: Value>(
        &mut self,
        a: Var<A>,
        b: Var<B>,
        mut allows: impl FnMut(&A, &B) -> bool,
    ) {
        if !self.validate_listed_scope([a.any, b.any]) {
            return;
        }
        let pair_count = self.problem.count_assignments(&[a.any.id, b.any.id]);
        if a.any == b.any {
            let (firsts, seconds) = (self.shared_values(a), self.shared_values(b));
            self.post_mask(a.any.id, &mut |index| allows(&firsts.list()[index], &seconds.list()[index]));
        } else if pair_count > MAX_PAIRS {
            self.mistake(Mistake::TooManyPairs(pair_count));
        } else {
            let (firsts, seconds) = (self.catalog.expect_values(a), self.catalog.expect_values(b));
            Relation::tabulate(&mut self.interner.relations.rows, firsts.list(), seconds.list(), allows);
            self.post_tabulated([a.any.id, b.any.id]);
        }
    }

    pub(crate) fn post_mask(&mut self, var: VarId, allows: &mut dyn FnMut(usize) -> bool) {
        let mut allowed = FixedBitSet::with_capacity(self.problem.size(var));
        allowed.extend((0..allowed.len()).filter(|&index| allows(index)));
        self.post_primitive(&[var], Kind::Unary(Arc::new(allowed)));
    }

    /// Posts the relation that has been tabulated into the interner.
    pub(super) fn post_tabulated(&mut self, vars: [VarId; 2]) {
        let (sizes, known_count) = (vars.map(|var| self.problem.size(var)), self.problem.relations.len());
        let relation = self.interner.relations.intern(&mut self.problem.relations, sizes);
        if relation as usize == known_count {
            self.reserve_bytes(Relation::estimate_bytes(sizes));
        }
        self.post_primitive(&vars, Kind::Binary(relation));
    }

    pub(crate) fn post_opaque(
        &mut self,
        scope: &[AnyVar],
        filter: Arc<dyn Filter>,
        user_scope: Option<UserScope>,
    ) {
        let opaque = Opaque { filter, user_scope: user_scope.map(Arc::new) };
        self.post_primitive(&Vec::from_iter(scope.iter().map(|var| var.id)), Kind::Opaque(Arc::new(opaque)));
    }

    pub(super) fn post_propagator(&mut self, propagator: impl Propagator) {
        let scope = propagator.scope();
        if self.validate_scope(scope.iter().copied()) {
            let entries = scope.iter().map(|&var| (var, self.catalog.domain(var.id).clone() as _)).collect();
            self.post_opaque(
                &scope,
                Arc::new(Custom(propagator)),
                Some(UserScope::new(entries, !scope.iter().any(|&var| self.is_wide(var)))),
            );
        }
    }
}
