//! Turns linear sums into the operands of numeric primitives, and declares hidden variables.

use std::sync::Arc;

use super::{Lowerer, Model, Truth};
use crate::api::error::Mistake;
use crate::api::expression::Sum;
use crate::ir::{Derived, Kind, Linear, MAX_OPERAND, Numeric, Operand, Operation, Operator, Term};
use crate::store::{Atom, Literal};
use crate::util::ids::{AnyVar, ConstraintId, VarId};

pub const TOO_WIDE: Mistake = Mistake::Overflow("an intermediate value of the expression can pass 2^63");

/// A constant, or `offset` plus or minus a variable's value index. The variable's values have no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Affine {
    pub var: Option<VarId>,
    pub is_negated: bool,
    pub offset: i128,
}

impl Affine {
    pub fn constant(offset: i128) -> Self {
        Self { var: None, is_negated: false, offset }
    }

    pub fn plus(self, amount: i128) -> Self {
        Self { offset: self.offset + amount, ..self }
    }
}

impl std::ops::Neg for Affine {
    type Output = Self;

    fn neg(self) -> Self {
        Self { offset: -self.offset, is_negated: self.var.is_some() && !self.is_negated, ..self }
    }
}

pub fn find_sum_bounds<'a>(terms: impl IntoIterator<Item = &'a Term>) -> (i128, i128) {
    terms.into_iter().map(Term::declared_bounds).fold((0, 0), |sum, (min, max)| (sum.0 + min, sum.1 + max))
}

impl Model {
    pub(crate) fn hide(&mut self, var: VarId) -> VarId {
        self.problem.derived.push(Derived { var, is_hidden: true, source: None });
        self.catalog.hidden.push((var, self.open_constraint.unwrap_or(ConstraintId::DEFINITION)));
        var
    }

    pub(crate) fn declare_hidden_boolean(&mut self) -> Literal {
        let var = self.declare_boolean();
        Literal { var: self.hide(var), atom: Atom::AtLeast(1) }
    }

    pub(crate) fn declare_hidden_constant(&mut self) -> VarId {
        self.declare_hidden_integer((0, 0)).var.unwrap_or_default()
    }

    /// The bounds must be in order, and within ±[`MAX_OPERAND`].
    pub(crate) fn declare_hidden_integer(&mut self, (min, max): (i128, i128)) -> Affine {
        let var = self.declare_range(min as i64, max as i64).id;
        Affine { var: Some(self.hide(var)), is_negated: false, offset: min }
    }

    pub(crate) fn find_bounds(&self, affine: Affine) -> (i128, i128) {
        let width = affine.var.map_or(0, |var| i128::from(self.problem.domain(var).size) - 1);
        if affine.is_negated {
            (affine.offset - width, affine.offset)
        } else {
            (affine.offset, affine.offset + width)
        }
    }

    pub(crate) fn to_sum(&self, affine: Affine) -> Sum {
        let Some(var) = affine.var else { return Sum::of_constant(affine.offset) };
        let (sign, first) = (if affine.is_negated { -1 } else { 1 }, self.problem.integers(var).value(0));
        Sum::of_term(sign, self.catalog.handle(var), affine.offset - sign * first).in_indices(&self.catalog)
    }

    pub(crate) fn post_numeric(&mut self, operation: Operation, operands: impl IntoIterator<Item = Affine>) {
        let mut scope = Vec::new();
        let to_operand = |Affine { var, is_negated, offset }| {
            scope.extend(var);
            Operand { offset, position: var.map(|_| scope.len() as u32 - 1), is_negated }
        };
        let operands = operands.into_iter().map(to_operand).collect();
        self.post_primitive(&scope, Kind::Numeric(Arc::new(Numeric { operation, operands })));
    }

    /// `Σ terms operator target`, where the operator is not `AtLeast`.
    pub(crate) fn post_linear(&mut self, terms: &[Term], operator: Operator, target: i128) {
        match terms {
            [] if operator.holds(0, target) => {}
            [] => self.post_clause([]),
            [term] => self.post_clause([Literal { var: term.var, atom: term.to_atom(operator, target) }]),
            _ => {
                let linear = Linear {
                    coefficients: terms.iter().map(|it| it.coefficient).collect(),
                    operator,
                    target,
                };
                let kind = Kind::Linear(self.interner.intern_linear(linear));
                self.post_primitive(
                    &smallvec::SmallVec::<[_; 4]>::from_iter(terms.iter().map(|term| term.var)),
                    kind,
                );
            }
        }
    }

    /// A 0/1 sum.
    pub(super) fn define_indicator(&mut self, truth: Truth) -> Sum {
        let literal = match truth {
            Truth::Constant(value) => return Sum::of_constant(value.into()),
            Truth::Literal(literal) => literal,
        };
        let domain = self.problem.domain(literal.var);
        if domain.size == 2
            && domain.integers.as_ref().is_some_and(|it| !it.has_gaps() && it.value(0).abs() < MAX_OPERAND)
        {
            let is_negated = literal.atom.holds_for(0);
            return self.to_sum(Affine { var: Some(literal.var), is_negated, offset: is_negated.into() });
        }
        let positive = literal.min(!literal);
        let var = self.interner.definitions.indicators.get(&positive).copied().unwrap_or_else(|| {
            let copy = self.declare_hidden_boolean();
            self.define_equivalence(copy, positive);
            self.interner.definitions.indicators.insert(positive, copy.var);
            copy.var
        });
        self.to_sum(Affine {
            var: Some(var),
            is_negated: positive != literal,
            offset: (positive != literal).into(),
        })
    }
}

impl Lowerer<'_> {
    pub(super) fn define_indicator(&mut self, truth: Truth) -> Sum {
        self.model.define_indicator(truth)
    }

    pub fn resolve(&mut self, sum: Sum) -> Option<(Vec<Term>, i128)> {
        self.model.validate_scope(sum.vars()).then_some(())?;
        sum.resolve(&self.model.catalog).map_or_else(|mistake| self.refuse(mistake), Some)
    }

    pub(super) fn is_saturating(&self, var: VarId) -> bool {
        self.model.interner.definitions.saturating.contains(&var)
    }

    /// A linear sum as one operand, which may be a saturating one.
    pub(super) fn define_saturating_operand(&mut self, sum: Sum) -> Option<Affine> {
        let (mut terms, constant) = self.resolve(sum)?;
        let (min, max) = find_sum_bounds(&terms);
        let is_plain =
            matches!(&terms[..], [term] if term.coefficient.abs() == 1 && !term.integers.has_gaps());
        let is_exact = terms.iter().all(|term| !self.is_saturating(term.var));
        if [min + constant, max + constant].iter().any(|it| it.abs() > MAX_OPERAND)
            || !(is_exact || is_plain && constant == 0)
        {
            return self.refuse(TOO_WIDE);
        }
        let Some(first) = terms.first() else { return Some(Affine::constant(constant)) };
        let is_negated = first.coefficient < 0;
        if is_plain {
            return Some(Affine { var: Some(first.var), is_negated, offset: first.value(0) + constant });
        }
        // The variable stands for the terms alone, with the first one positive, so that more sums can share it.
        let sign = if is_negated { -1 } else { 1 };
        terms.iter_mut().for_each(|term| term.coefficient *= sign);
        let key: Vec<_> = terms.iter().map(|term| (term.coefficient, term.var)).collect();
        let total = self.model.interner.definitions.sums.get(&key).copied().unwrap_or_else(|| {
            let (min, max) = find_sum_bounds(&terms);
            let shift = if min.abs().max(max.abs()) > MAX_OPERAND { sign * constant } else { 0 };
            let total = self.model.declare_hidden_integer((min + shift, max + shift));
            terms.extend(total.var.map(|var| Term {
                var,
                coefficient: -1,
                integers: self.model.problem.integers(var).clone(),
            }));
            self.model.define(|model| model.post_linear(&terms, Operator::Equal, -shift));
            *self.model.interner.definitions.sums.entry(key).or_insert(total.plus(-shift))
        });
        Some(if is_negated { -total } else { total }.plus(constant))
    }

    pub fn define_exact_operand(&mut self, sum: Sum) -> Option<Affine> {
        let operand = self.define_saturating_operand(sum)?;
        if operand.var.is_some_and(|var| self.is_saturating(var)) {
            self.refuse(TOO_WIDE)
        } else {
            Some(operand)
        }
    }

    /// An expression as an operand of the open constraint, which then rules out its zero divisors.
    pub fn lower_operand(&mut self, sum: impl Into<Sum>) -> Option<Affine> {
        self.lower_operand_if(sum.into(), Truth::TRUE)
    }

    pub fn lower_operand_if(&mut self, sum: Sum, guard: Truth) -> Option<Affine> {
        let number = self.lower_sum(&sum)?;
        self.model.post_disjunction([!guard, number.is_defined]);
        self.define_exact_operand(number.sum)
    }

    pub fn lower_operands(&mut self, sums: impl IntoIterator<Item: Into<Sum>>) -> Option<Vec<Affine>> {
        sums.into_iter().map(|sum| self.lower_operand(sum)).collect()
    }

    /// A variable of type `i64` that has the value of an operand.
    pub fn define_copy(&mut self, value: Affine) -> Option<AnyVar> {
        let copy = self.model.declare_hidden_integer(self.model.find_bounds(value));
        let difference = self.model.to_sum(value) - self.model.to_sum(copy);
        self.model.within(ConstraintId::DEFINITION, |model| {
            model.lowerer().post_linear(difference, Operator::Equal)
        })?;
        copy.var.map(|var| self.model.catalog.handle(var))
    }

    pub fn lower_to_var(&mut self, sum: Sum) -> Option<AnyVar> {
        let value = self.lower_operand(sum)?;
        self.define_copy(value)
    }

    pub fn define_presence(&mut self, truth: Truth) -> Option<Affine> {
        let indicator = self.define_indicator(truth);
        self.define_exact_operand(indicator)
    }
}
