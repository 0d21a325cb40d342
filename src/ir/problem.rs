//! Variables, and the list of primitive constraints on them.

use std::ops::Range;
use std::sync::Arc;

use super::presolve::Substitution;
use super::{Group, Kind, Linear, Operand, Relation, Term};
use crate::store::Literal;
use crate::util::csr::CsrLists;
use crate::util::ids::{ConstraintId, VarId};
use crate::util::integers::Integers;

/// A declared set of values.
#[derive(Clone, Debug)]
pub struct Domain {
    pub size: u64,
    /// `None` unless there are values and all are integers that fit an `i128`.
    pub integers: Option<Integers>,
    /// Whether memory in proportion to its size is acceptable: it is small, or was declared value by value.
    pub is_listed: bool,
}

/// A variable whose value follows from earlier ones. The primitives that enforce this have the id
/// [`ConstraintId::DEFINITION`], and it is their greatest variable.
#[derive(Clone)]
pub struct Derived {
    pub var: VarId,
    /// Whether arcwise introduced it, so that users never see it.
    pub is_hidden: bool,
    /// Where it is a function of one variable: that variable, and the derived index for each of its indices.
    pub source: Option<(VarId, Arc<[u32]>)>,
}

/// One primitive constraint. It is on no variable without values.
#[derive(Clone, Copy)]
pub struct Primitive<'a> {
    /// The posting call that it is part of.
    pub id: ConstraintId,
    /// With a guard, it has to hold only where the guard does (half-reification).
    pub guard: Option<Literal>,
    pub scope: &'a [VarId],
    pub kind: &'a Kind,
}

/// An unguarded primitive of [`Kind::Binary`].
#[derive(Clone, Copy)]
pub struct Binary {
    pub id: ConstraintId,
    pub vars: [VarId; 2],
    pub relation: u32,
}

impl<'a> Primitive<'a> {
    /// The scope, then the guard's variable.
    pub fn vars(self) -> impl Iterator<Item = VarId> + Clone + 'a {
        self.scope.iter().copied().chain(self.guard.map(|guard| guard.var))
    }

    /// The variable that it defines, if it is a definition.
    pub fn defined_var(self) -> Option<VarId> {
        (self.id == ConstraintId::DEFINITION && !matches!(self.kind, Kind::ShardHash(_)))
            .then(|| self.vars().max())?
    }

    /// Its kind, unless it has a guard.
    pub fn unguarded(self) -> Option<&'a Kind> {
        self.guard.is_none().then_some(self.kind)
    }

    #[inline]
    pub fn as_binary(self) -> Option<Binary> {
        let &Kind::Binary(relation) = self.unguarded()? else { return None };
        Some(Binary { id: self.id, vars: [self.scope[0], self.scope[1]], relation })
    }

    pub fn as_group(self) -> Option<&'a Arc<Group>> {
        if let Kind::AllDifferent(group) = self.unguarded()? { Some(group) } else { None }
    }

    pub fn as_linear(self) -> Option<&'a Linear> {
        if let Kind::Linear(linear) = self.unguarded()? { Some(linear) } else { None }
    }
}

/// A primitive as it is stored.
#[derive(Clone)]
struct Record {
    id: ConstraintId,
    /// An index into `guards`, or past its end for none.
    guard: u32,
    scope: Range<u32>,
    kind: Kind,
}

#[derive(Clone, Default)]
pub struct Problem {
    /// Equal domains are stored once.
    pub domains: Vec<Domain>,
    /// By variable, an index into `domains`.
    pub domain_of: Vec<u32>,
    /// In ascending order of variable.
    pub derived: Vec<Derived>,
    /// In ascending order of variable. Empty in a problem as it was stated.
    pub substitutions: Vec<Substitution>,
    /// Equal relations are stored once.
    pub relations: Vec<Arc<Relation>>,
    /// In a part of a problem, each variable's id in the whole. Otherwise empty.
    pub origins: Vec<VarId>,
    records: Vec<Record>,
    scopes: Vec<VarId>,
    guards: Vec<Literal>,
}

impl Problem {
    /// The same variables and relations, with no primitives.
    pub fn clone_variables(&self) -> Self {
        Self {
            domains: self.domains.clone(),
            domain_of: self.domain_of.clone(),
            derived: self.derived.clone(),
            substitutions: self.substitutions.clone(),
            relations: self.relations.clone(),
            origins: self.origins.clone(),
            ..Self::default()
        }
    }

    pub fn var_count(&self) -> usize {
        self.domain_of.len()
    }

    pub fn vars(&self) -> impl ExactSizeIterator<Item = VarId> + Clone + use<> {
        (0..self.var_count() as u32).map(VarId)
    }

    #[inline]
    pub fn domain(&self, var: VarId) -> &Domain {
        &self.domains[self.domain_of[var.index()] as usize]
    }

    /// The number of declared values, saturating.
    #[inline]
    pub fn size(&self, var: VarId) -> usize {
        self.domain(var).size.try_into().unwrap_or(usize::MAX)
    }

    /// The number of assignments of `vars`, saturating.
    pub fn count_assignments(&self, vars: &[VarId]) -> u64 {
        vars.iter().fold(1, |product, &var| product.saturating_mul(self.domain(var).size))
    }

    /// The values of a variable in an integer constraint.
    pub fn integers(&self, var: VarId) -> &Integers {
        self.domain(var).integers.as_ref().expect("posting checked that the values are integers")
    }

    pub fn terms(&self, scope: &[VarId], linear: &Linear) -> impl Iterator<Item = Term> + Clone {
        let term = |(&var, &coefficient)| Term { var, coefficient, integers: self.integers(var).clone() };
        scope.iter().zip(&linear.coefficients).map(term)
    }

    /// `coefficient` times a variable's value index.
    pub fn index_term(&self, var: VarId, coefficient: i128) -> Term {
        Term { var, coefficient, integers: Integers::range(0, i128::from(self.domain(var).size) - 1) }
    }

    pub fn operand_bounds(&self, scope: &[VarId], operand: Operand) -> (i128, i128) {
        let last = operand.position.map_or(0, |position| self.domain(scope[position as usize]).size - 1);
        (operand.value(0).min(operand.value(last)), operand.value(0).max(operand.value(last)))
    }

    pub fn find_derived(&self, var: VarId) -> Option<&Derived> {
        self.derived.binary_search_by_key(&var, |it| it.var).ok().map(|index| &self.derived[index])
    }

    pub fn origin(&self, var: VarId) -> VarId {
        self.origins.get(var.index()).copied().unwrap_or(var)
    }

    pub fn is_hidden(&self, var: VarId) -> bool {
        self.find_derived(var).is_some_and(|derived| derived.is_hidden)
    }

    pub fn relation(&self, binary: &Binary) -> &Arc<Relation> {
        &self.relations[binary.relation as usize]
    }

    /// The number of variables and scope entries, in proportion to which compiling takes time.
    pub fn extent(&self) -> usize {
        self.var_count() + self.scopes.len() + self.guards.len()
    }

    pub fn primitive_count(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn primitive(&self, index: usize) -> Primitive<'_> {
        let Record { id, guard, scope, kind } = &self.records[index];
        let scope = &self.scopes[scope.start as usize..scope.end as usize];
        Primitive { id: *id, guard: self.guards.get(*guard as usize).copied(), scope, kind }
    }

    /// In the order of posting.
    pub fn primitives(&self) -> impl ExactSizeIterator<Item = Primitive<'_>> + Clone {
        (0..self.records.len()).map(|index| self.primitive(index))
    }

    /// By variable, the indices of the primitives that it is in.
    pub fn group_by_var(&self) -> CsrLists<u32> {
        let pairs =
            self.primitives().zip(0..).flat_map(|(it, index)| it.vars().map(move |var| (var.index(), index)));
        CsrLists::group(self.var_count(), pairs)
    }

    pub fn binaries(&self) -> impl Iterator<Item = Binary> + Clone {
        self.primitives().filter_map(Primitive::as_binary)
    }

    #[inline]
    pub fn push(
        &mut self,
        id: ConstraintId,
        guard: Option<Literal>,
        scope: impl IntoIterator<Item = VarId>,
        kind: Kind,
    ) {
        let start = self.scopes.len() as u32;
        self.scopes.extend(scope);
        self.records.push(Record { id, guard: u32::MAX, scope: start..self.scopes.len() as u32, kind });
        guard.into_iter().for_each(|guard| self.set_guard(self.records.len() - 1, guard));
    }

    pub fn push_copy(&mut self, primitive: Primitive) {
        self.push(primitive.id, primitive.guard, primitive.scope.iter().copied(), primitive.kind.clone());
    }

    /// Replaces a primitive's scope and kind.
    pub fn replace(&mut self, index: usize, scope: impl IntoIterator<Item = VarId>, kind: Kind) {
        let start = self.scopes.len() as u32;
        self.scopes.extend(scope);
        (self.records[index].scope, self.records[index].kind) = (start..self.scopes.len() as u32, kind);
    }

    pub fn set_guard(&mut self, index: usize, guard: Literal) {
        if self.guards.last() != Some(&guard) {
            self.guards.push(guard);
        }
        self.records[index].guard = self.guards.len() as u32 - 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Atom;

    #[test]
    fn a_guard_applies_to_one_primitive() {
        let (mut problem, guard) = (Problem::default(), Literal { var: VarId(7), atom: Atom::Equal(1) });
        problem.push(ConstraintId(0), None, [VarId(0), VarId(1)], Kind::Binary(0));
        problem.push(ConstraintId::DEFINITION, Some(guard), [VarId(2), VarId(1)], Kind::Binary(0));
        assert!(problem.binaries().map(|binary| binary.id).eq([ConstraintId(0)]));
        assert!(problem.primitive(1).vars().eq([2, 1, 7].map(VarId)));
        assert_eq!([0, 1].map(|index| problem.primitive(index).defined_var()), [None, Some(VarId(7))]);
    }
}
