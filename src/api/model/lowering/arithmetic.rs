//! Arithmetic functions as primitives. The bounds of a hidden result come from interval arithmetic.
//!
//! A product that could pass 2^63 *saturates*: it is clamped, and a use that would tell the difference is refused.

use super::operands::TOO_WIDE;
use super::{Affine, Lowerer, Number, Truth};
use crate::api::error::Mistake;
use crate::api::expression::{Comparison, Function, Node, Sum};
use crate::ir::{MAX_OPERAND, Operand, Operation, Operator};
use crate::store::Literal;
use crate::util::ids::ConstraintId;
use crate::util::sorting::CompactSort;

impl Lowerer<'_> {
    /// Posts `f(..) = variable` as one primitive, with no hidden result. Returns whether it had that form.
    pub(super) fn post_definition(
        &mut self,
        Comparison { difference, operator }: &Comparison,
    ) -> Option<bool> {
        let ([(sign @ (1 | -1), node)], Operator::Equal) = (&difference.nodes[..], operator) else {
            return Some(false);
        };
        let Node::Arithmetic(function, arguments) = &**node else { return Some(false) };
        let is_plain = |sum: &Sum| sum.nodes.is_empty() && sum.is_unit();
        let rest = difference.linear_part().scale(-sign);
        if !is_plain(&rest) || !arguments.iter().all(is_plain) || *function == Function::Remainder {
            return Some(false);
        }
        let result = self.define_exact_operand(rest)?;
        let Number { sum, is_defined } = self.lower_function(*function, arguments, Some(result))?;
        self.model.post_disjunction([is_defined]);
        self.post_linear(sum - self.model.to_sum(result), Operator::Equal).map(|()| true)
    }

    /// With a `result`, that may be constrained to be the value, in place of a hidden variable.
    pub(super) fn lower_function(
        &mut self,
        function: Function,
        arguments: &[Sum],
        result: Option<Affine>,
    ) -> Option<Number> {
        self.validate_length(arguments.len())?;
        let numbers = arguments.iter().map(|argument| self.read_sum(argument)).collect::<Option<Vec<_>>>()?;
        let (mut sums, mut conditions): (Vec<_>, Vec<_>) =
            numbers.into_iter().map(|it| (it.sum, it.is_defined)).unzip();
        if let Function::Quotient | Function::Remainder = function {
            let is_nonzero = self.reify_nonzero(&sums[1])?;
            conditions.push(is_nonzero);
            // Dividing by 1 in place of 0 keeps the hidden variables total.
            if function == Function::Remainder {
                sums[1] += self.define_indicator(!is_nonzero);
            }
        }
        let operands =
            sums.into_iter().map(|sum| self.define_saturating_operand(sum)).collect::<Option<Vec<_>>>()?;
        let is_exact = operands.iter().all(|it| it.var.is_none_or(|var| !self.is_saturating(var)));
        let value = match (function, &operands[..]) {
            (Function::Quotient | Function::Remainder, _) if !is_exact => return self.refuse(TOO_WIDE),
            (Function::Product, &[x, y]) => self.define_product(x, y, result),
            (Function::Quotient, &[x, y]) => self.define_quotient(x, y, result),
            (Function::Remainder, &[x, y]) => self.define_remainder(x, y)?,
            (Function::Absolute, &[x]) => self.define_absolute(x, result),
            (_, []) => {
                return self.refuse(Mistake::Invalid("`min` and `max` need at least one operand".into()));
            }
            _ => self.define_maximum(operands, result),
        };
        if !is_exact && result.is_none() {
            let (min, max) = self.model.find_bounds(value);
            self.model
                .interner
                .definitions
                .saturating
                .extend(value.var.filter(|_| min.abs().max(max) == MAX_OPERAND));
        }
        Some(Number { sum: self.model.to_sum(value), is_defined: self.model.define_conjunction(conditions) })
    }

    fn reify_nonzero(&mut self, sum: &Sum) -> Option<Truth> {
        self.reify_comparison(&Comparison { difference: sum.clone(), operator: Operator::NotEqual })
    }

    fn define_function(
        &mut self,
        operation: Operation,
        arguments: Vec<Affine>,
        bounds: (i128, i128),
        result: Option<Affine>,
    ) -> Affine {
        let key = (operation, arguments);
        if bounds.0 == bounds.1 && bounds.0.abs() < MAX_OPERAND {
            return Affine::constant(bounds.0);
        } else if let Some(&known) = self.model.interner.definitions.functions.get(&key) {
            return known;
        } else if let Some(result) = result {
            self.model.post_numeric(operation, key.1.into_iter().chain([result]));
            return result;
        }
        let value = self.model.declare_hidden_integer(bounds);
        self.model.define(|model| model.post_numeric(operation, key.1.iter().copied().chain([value])));
        if let Operation::Product { saturates: true } | Operation::Square { saturates: true } = operation {
            self.model.interner.definitions.saturating.extend(value.var);
        }
        *self.model.interner.definitions.functions.entry(key).or_insert(value)
    }

    fn define_product(&mut self, x: Affine, y: Affine, result: Option<Affine>) -> Affine {
        let arguments = if x == y { vec![self.define_absolute(x, None)] } else { vec![x.min(y), x.max(y)] };
        let [(x_min, x_max), (y_min, y_max)] =
            [arguments[0], arguments[arguments.len() - 1]].map(|it| self.model.find_bounds(it));
        let corners = [x_min * y_min, x_min * y_max, x_max * y_min, x_max * y_max];
        let (min, max) =
            corners.iter().fold((i128::MAX, i128::MIN), |(min, max), &it| (min.min(it), max.max(it)));
        let saturates = min.abs().max(max.abs()) >= MAX_OPERAND;
        let is_within = |(min, max): (i128, i128)| min.abs().max(max.abs()) < MAX_OPERAND;
        let result = result.filter(|&it| is_within(self.model.find_bounds(it)));
        let saturates = saturates && result.is_none();
        let operation =
            if x == y { Operation::Square { saturates } } else { Operation::Product { saturates } };
        let clamp = |bound: i128| bound.clamp(-MAX_OPERAND, MAX_OPERAND);
        self.define_function(operation, arguments, (clamp(min), clamp(max)), result)
    }

    fn define_quotient(&mut self, dividend: Affine, divisor: Affine, result: Option<Affine>) -> Affine {
        let ((min, max), (low, high)) = (self.model.find_bounds(dividend), self.model.find_bounds(divisor));
        let divisors = [low, high, -1, 0, 1].into_iter().filter(|it| (low..=high).contains(it));
        let corners = divisors.flat_map(|divisor| [min, max].map(|it| it.checked_div(divisor).unwrap_or(0)));
        let bounds = corners.fold((i128::MAX, i128::MIN), |(min, max), it| (min.min(it), max.max(it)));
        self.define_function(Operation::Quotient, vec![dividend, divisor], bounds, result)
    }

    /// `dividend = quotient × divisor + remainder`, with the bounds on the remainder that follow from it.
    fn define_remainder(&mut self, dividend: Affine, divisor: Affine) -> Option<Affine> {
        if let Some(&known) = self.model.interner.definitions.remainders.get(&[dividend, divisor]) {
            return Some(known);
        }
        let ((min, max), quotient) =
            (self.model.find_bounds(dividend), self.define_quotient(dividend, divisor, None));
        let (multiple, modulus) = match divisor.var {
            None => {
                (self.model.to_sum(quotient).scale(divisor.offset), Affine::constant(divisor.offset.abs()))
            }
            Some(_) => {
                // These bounds are tighter than a product's own, so it must not be shared as one.
                let multiple = self.model.declare_hidden_integer((min.min(0), max.max(0)));
                self.model.define(|model| {
                    model.post_numeric(Operation::Product { saturates: false }, [quotient, divisor, multiple])
                });
                (self.model.to_sum(multiple), self.define_absolute(divisor, None))
            }
        };
        let limit = (self.model.find_bounds(modulus).1 - 1).max(0);
        let remainder = self.model.declare_hidden_integer((min.clamp(-limit, 0), max.clamp(0, limit)));
        let [whole, rest, modulus] = [dividend, remainder, modulus].map(|it| self.model.to_sum(it));
        let outer = self.model.open_constraint.replace(ConstraintId::DEFINITION);
        let posted = self.post_linear(multiple + &rest - &whole, Operator::Equal).and_then(|()| {
            for sign in [1, -1] {
                let rest = rest.clone().scale(sign);
                if divisor.var.is_some() {
                    self.post_linear(rest.clone() + 1 - &modulus, Operator::AtMost)?;
                }
                let signs = [
                    self.reify_comparison(&whole.clone().scale(sign).at_most(0))?,
                    self.reify_comparison(&rest.at_most(0))?,
                ];
                self.model.post_disjunction([!signs[0], signs[1]]);
            }
            Some(())
        });
        self.model.open_constraint = outer;
        posted.map(|()| {
            *self.model.interner.definitions.remainders.entry([dividend, divisor]).or_insert(remainder)
        })
    }

    fn define_absolute(&mut self, x: Affine, result: Option<Affine>) -> Affine {
        let (min, max) = self.model.find_bounds(x);
        if min >= 0 || max <= 0 {
            return if min >= 0 { x } else { -x };
        }
        if let Some((var, result)) = result.and_then(|it| Some((it.var?, it))) {
            let operand = Operand { offset: result.offset, position: Some(0), is_negated: result.is_negated };
            let is_non_negative = self.model.simplify(Literal { var, atom: operand.at_least(0) });
            self.model.post_disjunction([is_non_negative]);
        }
        self.define_function(Operation::Maximum, vec![x.min(-x), x.max(-x)], (0, max.max(-min)), result)
    }

    fn define_maximum(&mut self, mut operands: Vec<Affine>, result: Option<Affine>) -> Affine {
        let bounds = operands.iter().map(|&it| self.model.find_bounds(it));
        let bounds = bounds.fold((i128::MIN, i128::MIN), |all, (min, max)| (all.0.max(min), all.1.max(max)));
        operands.retain(|&operand| self.model.find_bounds(operand).1 >= bounds.0);
        operands.compact_sort();
        operands.dedup();
        if let [only] = operands[..] {
            only
        } else {
            self.define_function(Operation::Maximum, operands, bounds, result)
        }
    }
}
