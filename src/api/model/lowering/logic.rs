//! Conditions as literals (the Tseitin encoding, with full reification), and as posted constraints.

use std::sync::Arc;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::operands::{TOO_WIDE, find_sum_bounds};
use super::{Lowerer, Model, Number};
use crate::api::expression::{Comparison, Condition, Node, Sum};
use crate::ir::{Linear, MAX_OPERAND, Operator, Term};
use crate::store::{Atom, Literal};
use crate::util::ids::{AnyVar, ConstraintId, VarId};
use crate::util::sorting::CompactSort;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Truth {
    Constant(bool),
    Literal(Literal),
}

impl Truth {
    pub const TRUE: Self = Self::Constant(true);
    pub const FALSE: Self = Self::Constant(false);

    pub fn literal(self) -> Option<Literal> {
        if let Self::Literal(literal) = self { Some(literal) } else { None }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Literal(literal) => Self::Literal(!literal),
        }
    }
}

/// `Σ terms operator target`.
struct Relation {
    terms: Vec<Term>,
    operator: Operator,
    target: i128,
}

impl Relation {
    fn negate(&mut self) {
        match self.operator {
            Operator::Equal => self.operator = Operator::NotEqual,
            Operator::NotEqual => self.operator = Operator::Equal,
            _ => {
                self.flip_signs();
                self.target -= 1;
            }
        }
    }

    fn flip_signs(&mut self) {
        self.terms.iter_mut().for_each(|term| term.coefficient = -term.coefficient);
        self.target = -self.target;
    }

    fn post(&self, model: &mut Model) {
        model.post_linear(&self.terms, self.operator, self.target);
    }
}

impl Model {
    pub(super) fn define(&mut self, post_primitives: impl FnOnce(&mut Self)) {
        self.within(ConstraintId::DEFINITION, post_primitives);
    }

    pub(crate) fn simplify(&self, literal: Literal) -> Truth {
        literal
            .atom
            .normalize(self.problem.domain(literal.var).size)
            .map_or_else(Truth::Constant, |atom| Truth::Literal(Literal { atom, ..literal }))
    }

    pub(crate) fn post_disjunction(&mut self, truths: impl IntoIterator<Item = Truth, IntoIter: Clone>) {
        let truths = truths.into_iter();
        if truths.clone().all(|truth| truth != Truth::TRUE) {
            self.post_clause(truths.filter_map(Truth::literal));
        }
    }

    pub(crate) fn define_equivalence(&mut self, first: Literal, second: Literal) {
        self.define(|model| {
            [[first, !second], [!first, second]].into_iter().for_each(|it| model.post_clause(it))
        });
    }

    pub(crate) fn define_conjunction(&mut self, truths: Vec<Truth>) -> Truth {
        if truths.contains(&Truth::FALSE) {
            return Truth::FALSE;
        }
        let mut literals: Vec<_> = truths.into_iter().filter_map(Truth::literal).collect();
        literals.compact_sort();
        literals.dedup();
        if literals.len() < 2 {
            return literals.pop().map_or(Truth::TRUE, Truth::Literal);
        }
        Truth::Literal(self.interner.definitions.conjunctions.get(&literals).copied().unwrap_or_else(|| {
            let all = self.declare_hidden_boolean();
            self.define(|model| {
                literals.iter().for_each(|&literal| model.post_clause([!all, literal]));
                model.post_clause(literals.iter().map(|&literal| !literal).chain([all]));
            });
            *self.interner.definitions.conjunctions.entry(literals).or_insert(all)
        }))
    }

    pub(super) fn define_parity(&mut self, pair: [Truth; 2]) -> Truth {
        let (a, b) = match pair {
            [Truth::Constant(value), other] | [other, Truth::Constant(value)] => {
                return if value { !other } else { other };
            }
            [Truth::Literal(a), Truth::Literal(b)] => (a.min(b), a.max(b)),
        };
        Truth::Literal(self.interner.definitions.parities.get(&[a, b]).copied().unwrap_or_else(|| {
            let odd = self.declare_hidden_boolean();
            let clauses = [[a, b, !odd], [!a, !b, !odd], [!a, b, odd], [a, !b, odd]];
            self.define(|model| clauses.into_iter().for_each(|clause| model.post_clause(clause)));
            *self.interner.definitions.parities.entry([a, b]).or_insert(odd)
        }))
    }

    /// Posts primitives that have to hold only where `guard` does.
    pub(crate) fn post_guarded<R>(
        &mut self,
        guard: Truth,
        post_primitives: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let start = self.problem.primitive_count();
        let result = post_primitives(self);
        self.add_guard(start..self.problem.primitive_count(), guard);
        result
    }

    fn reify_relation(&mut self, mut relation: Relation) -> Truth {
        let ((min, max), Relation { operator, target, .. }) = (find_sum_bounds(&relation.terms), &relation);
        let (operator, target) = (*operator, *target);
        if let [term] = &relation.terms[..] {
            return self.simplify(Literal { var: term.var, atom: term.to_atom(operator, target) });
        } else if min == max
            || target < min
            || target > max
            || (target == max && operator == Operator::AtMost)
        {
            return Truth::Constant(operator.holds(min, target));
        }
        // A comparison and its negation share one variable.
        let is_negated = operator == Operator::NotEqual
            || (operator == Operator::AtMost && relation.terms[0].coefficient < 0);
        if is_negated {
            relation.negate();
        }
        if relation.terms[0].coefficient < 0 {
            relation.flip_signs();
        }
        let Relation { terms, operator, target } = &relation;
        let linear = Linear {
            coefficients: terms.iter().map(|it| it.coefficient).collect(),
            operator: *operator,
            target: *target,
        };
        let key = (terms.iter().map(|term| term.var).collect(), linear);
        let holds = self.interner.definitions.comparisons.get(&key).copied().unwrap_or_else(|| {
            let holds = self.declare_hidden_boolean();
            self.define(|model| {
                model.post_guarded(Truth::Literal(holds), |model| relation.post(model));
                relation.negate();
                model.post_guarded(Truth::Literal(!holds), |model| relation.post(model));
            });
            *self.interner.definitions.comparisons.entry(key).or_insert(holds)
        });
        Truth::Literal(if is_negated { !holds } else { holds })
    }
}

impl Lowerer<'_> {
    /// A saturating term compares as its exact value would, if the rest of the sum cannot outweigh it.
    fn relate(&mut self, difference: Sum, operator: Operator) -> Option<Relation> {
        let (terms, constant) = self.resolve(difference)?;
        if let Some(widest) = terms.iter().find(|term| self.is_saturating(term.var)) {
            let (min, max) = find_sum_bounds(terms.iter().filter(|term| term.var != widest.var));
            let is_outweighed = [min, max]
                .iter()
                .any(|rest| (rest + constant).abs() >= widest.coefficient.abs() * MAX_OPERAND);
            if is_outweighed || terms.iter().filter(|term| self.is_saturating(term.var)).count() > 1 {
                return self.refuse(TOO_WIDE);
            }
        }
        Some(Relation { terms, operator, target: -constant })
    }

    pub fn post_linear(&mut self, difference: Sum, operator: Operator) -> Option<()> {
        self.relate(difference, operator).map(|relation| relation.post(self.model))
    }

    pub(super) fn reify_comparison(&mut self, comparison: &Comparison) -> Option<Truth> {
        let Number { sum, is_defined } = self.read_sum(&comparison.difference)?;
        let relation = self.relate(sum, comparison.operator)?;
        let holds = self.model.reify_relation(relation);
        Some(if is_defined == Truth::TRUE {
            holds
        } else {
            self.model.define_conjunction(vec![is_defined, holds])
        })
    }

    pub fn post_comparison(&mut self, comparison: &Comparison) -> Option<()> {
        if !comparison.difference.nodes.is_empty()
            && (self.post_definition(comparison)? || self.post_as_table(comparison)?)
        {
            return Some(());
        }
        let Number { sum, is_defined } = self.lower_sum(&comparison.difference)?;
        self.model.post_disjunction([is_defined]);
        self.post_linear(sum, comparison.operator)
    }

    fn post_negated_comparison(&mut self, comparison: &Comparison) -> Option<()> {
        let Number { sum, is_defined } = self.lower_sum(&comparison.difference)?;
        let mut relation = self.relate(sum, comparison.operator)?;
        relation.negate();
        self.model.post_guarded(is_defined, |model| relation.post(model));
        Some(())
    }

    /// Conjunctions are split, and the last operand of a short disjunction is guarded by the other, so that
    /// neither needs a hidden variable.
    pub fn post_condition(&mut self, condition: Condition, guard: Truth) -> Option<()> {
        // The root stays alive, so that no address of a node is used again.
        let (mut pending, mut seen) = (vec![(condition.clone(), guard)], HashSet::new());
        while let Some((condition, guard)) = pending.pop() {
            // A node that is met again is reified, which bounds the work on a graph with much sharing.
            let node =
                condition.node().filter(|&node| seen.insert((Arc::as_ptr(node), condition.is_negated)));
            match (node.map(|node| &**node), condition.is_negated) {
                (Some(Node::Or(operands)), true) => {
                    self.validate_length(operands.len())?;
                    pending.extend(operands.iter().rev().map(|operand| (!operand.clone(), guard)));
                }
                (Some(Node::Or(operands)), false) => pending.extend(self.post_disjunction(operands, guard)?),
                (Some(Node::Comparison(comparison)), is_negated) => {
                    let start = self.model.problem.primitive_count();
                    if is_negated {
                        self.post_negated_comparison(comparison)?
                    } else {
                        self.post_comparison(comparison)?
                    };
                    self.model.add_guard(start..self.model.problem.primitive_count(), guard);
                }
                (Some(Node::Xor(operands)), is_negated) if guard == Truth::TRUE => {
                    // The simpler operand is reified, and then decides which way the other is posted.
                    let simpler = usize::from(operands[0].node().is_some());
                    let (truth, other) =
                        (self.lower_condition(&operands[simpler])?, operands[1 - simpler].clone());
                    let truth = if is_negated { truth } else { !truth };
                    pending.extend([(!other.clone(), !truth), (other, truth)]);
                }
                _ => {
                    let truth = self.lower_condition(&condition)?;
                    self.model.post_disjunction([!guard, truth]);
                }
            }
        }
        Some(())
    }

    /// Returns an operand that is left to be posted, with its guard.
    pub fn post_disjunction(
        &mut self,
        operands: &[Condition],
        guard: Truth,
    ) -> Option<Option<(Condition, Truth)>> {
        self.validate_length(operands.len())?;
        let is_short = operands.len() + usize::from(guard != Truth::TRUE) <= 2;
        let last = operands.iter().rposition(|operand| is_short && operand.node().is_some());
        let mut truths = SmallVec::<[_; 4]>::from_iter((guard != Truth::TRUE).then_some(!guard));
        for (_, operand) in operands.iter().enumerate().filter(|it| Some(it.0) != last) {
            truths.push(self.lower_condition(operand)?);
        }
        if last.is_none() {
            self.model.post_disjunction(truths.iter().copied());
        }
        Some(last.map(|last| (operands[last].clone(), truths.first().map_or(Truth::TRUE, |&truth| !truth))))
    }

    /// A small stand-in for a wide variable: `i` where that has `indices[i]`. The open constraint rules out others.
    pub fn select_among(&mut self, var: VarId, indices: &[u64]) -> AnyVar {
        let selector = self.model.declare_hidden_integer((0, indices.len() as i128)).var.unwrap_or_default();
        for (&index, key) in indices.iter().zip(0..) {
            self.model.define_equivalence(
                Literal { var: selector, atom: Atom::Equal(key) },
                Literal { var, atom: Atom::Equal(index) },
            );
        }
        self.model.post_clause(indices.iter().map(|&index| Literal { var, atom: Atom::Equal(index) }));
        self.model.catalog.handle(selector)
    }
}
