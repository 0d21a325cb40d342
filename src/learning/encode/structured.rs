//! Permutations, element constraints and arithmetic. Each method returns whether it replaces the propagator.

use std::sync::Arc;

use super::Encoding;
use crate::ir::{Element, Group, Kind, Numeric, Operand, Operation, Operator, Terms, Translation};
use crate::learning::atoms::Lit;
use crate::store::Atom;
use crate::util::csr::CsrLists;
use crate::util::ids::{ConstraintId, VarId};

/// An element constraint with at most this many results and entries also gets clauses for each value.
const MAX_VALUE_ENCODED_RESULTS: i128 = 4;
const MAX_VALUE_ENCODED_ENTRIES: usize = 64;

impl Encoding {
    pub(super) fn operand_lit(&mut self, scope: &[VarId], operand: Operand, atom: Atom) -> Lit {
        operand
            .position
            .map_or(Lit::of_atom(0, atom.holds_for(0)), |position| self.lit(scope[position as usize], atom))
    }

    /// The sum of the operands is at most 0 wherever `guard` is true.
    pub(super) fn add_operand_sum(&mut self, guard: Lit, scope: &[VarId], operands: &[Operand]) {
        let to_term = |it: &Operand| {
            Some(self.problem.index_term(scope[it.position? as usize], if it.is_negated { -1 } else { 1 }))
        };
        let terms = operands.iter().filter_map(to_term).collect();
        self.add_linear(guard, terms, Operator::AtMost, -operands.iter().map(|it| it.offset).sum::<i128>());
    }

    pub(super) fn add_all_different(&mut self, scope: &[VarId], group: &Group) -> bool {
        let value_count = scope.iter().map(|&var| self.problem.size(var)).sum();
        if group.is_tight() && value_count <= 1 << 17 && self.has_room_for(value_count) {
            let mut pairs = Vec::with_capacity(value_count);
            for (&var, key_map) in scope.iter().zip(&group.key_maps) {
                pairs.extend(
                    (0..self.problem.size(var)).map(|index| (key_map.key(index), self.equal(var, index))),
                );
            }
            let takers = CsrLists::group(group.key_count, pairs.into_iter());
            (0..group.key_count).for_each(|key| self.add_clause(takers.get(key).iter().copied()));
        }
        false
    }

    pub(super) fn add_predecessors(&mut self, scope: &[VarId], first_node: i64) -> bool {
        let mut pairs = Vec::new();
        for &var in scope {
            let targets = self.problem.integers(var).minus(first_node);
            let indices = targets.count_below(0)..targets.count_below(scope.len() as i128);
            pairs.extend(
                indices.map(|index| (targets.value(index) as usize, self.lit(var, Atom::Equal(index)))),
            );
        }
        let arcs = CsrLists::group(scope.len(), pairs.into_iter());
        (0..scope.len()).for_each(|node| {
            self.add_count(Lit::TRUE, arcs.get(node).to_vec(), Terms::new(), Operator::Equal, 1)
        });
        true
    }

    pub(super) fn add_element(&mut self, scope: &[VarId], element: &Element) -> bool {
        let to_operand = |(position, translation): (_, &Translation)| match *translation {
            Translation::Shifted(shift) => Some(Operand::shifted(position, shift as i128)),
            Translation::Listed(_) => None,
        };
        let entries: Option<Vec<_>> = element.translations.iter().enumerate().map(to_operand).collect();
        let Some(mut operands) = entries.filter(|_| !self.options.keeps_propagators) else { return false };
        let count = operands.len();
        operands.extend([
            Operand::shifted(count, -i128::from(element.first_key)),
            Operand::shifted(count + 1, 0),
        ]);
        let numeric = Arc::new(Numeric { operation: Operation::Element, operands });
        if !self.add_numeric(scope, &numeric) {
            self.problem.push(ConstraintId::DEFINITION, None, scope.iter().copied(), Kind::Numeric(numeric));
        }
        true
    }

    /// A product of 0 or 1 and a number that is not negative.
    fn add_switched_product(
        &mut self,
        scope: &[VarId],
        switch: Operand,
        factor: Operand,
        product: Operand,
    ) -> bool {
        let find_bounds = |operand| self.problem.operand_bounds(scope, operand);
        if find_bounds(switch) != (0, 1) || find_bounds(factor).0 < 0 || find_bounds(product).0 < 0 {
            return false;
        }
        let is_on = self.operand_lit(scope, switch, switch.at_least(1));
        self.add_operand_sum(Lit::TRUE, scope, &[product, -factor]);
        self.add_operand_sum(is_on, scope, &[factor, -product]);
        self.add_operand_sum(!is_on, scope, &[product]);
        true
    }

    pub(super) fn add_numeric(&mut self, scope: &[VarId], numeric: &Numeric) -> bool {
        match (numeric.operation, &numeric.operands[..]) {
            _ if self.options.keeps_propagators => false,
            (Operation::Maximum, &[ref arguments @ .., result]) => {
                arguments
                    .iter()
                    .for_each(|&argument| self.add_operand_sum(Lit::TRUE, scope, &[argument, -result]));
                false
            }
            (Operation::Product { saturates: false }, &[x, y, z]) => {
                self.add_switched_product(scope, x, y, z) || self.add_switched_product(scope, y, x, z)
            }
            (Operation::Element, &[ref entries @ .., index, result]) => {
                let (min, max) = self.problem.operand_bounds(scope, result);
                if max - min < MAX_VALUE_ENCODED_RESULTS
                    && entries.len() <= MAX_VALUE_ENCODED_ENTRIES
                    && self.has_room_for(32 * entries.len())
                {
                    for ((key, &entry), value) in
                        (0..).zip(entries).flat_map(|it| (min..=max).map(move |value| (it, value)))
                    {
                        let [selected, has_value, is_result] =
                            [(index, key), (entry, value), (result, value)]
                                .map(|(it, value)| self.operand_lit(scope, it, it.equal_to(value)));
                        self.add_clause([!selected, has_value, !is_result]);
                        // With two values, this is the other one's clause.
                        if max - min > 1 {
                            self.add_clause([!selected, !has_value, is_result]);
                        }
                    }
                }
                false
            }
            (Operation::Inverse, operands) if self.has_room_for(6 * operands.len() * operands.len()) => {
                let (first, second) = operands.split_at(operands.len() / 2);
                for &operand in operands {
                    for atom in [operand.at_least(0), !operand.at_least(first.len() as i128)] {
                        let lit = self.operand_lit(scope, operand, atom);
                        self.add_clause([lit]);
                    }
                }
                for ((row, &x), (column, &y)) in
                    (0..).zip(first).flat_map(|it| (0..).zip(second).map(move |other| (it, other)))
                {
                    let [forward, backward] = [(x, column), (y, row)]
                        .map(|(it, value)| self.operand_lit(scope, it, it.equal_to(value)));
                    self.add_clause([!forward, backward]);
                    self.add_clause([forward, !backward]);
                }
                true
            }
            (Operation::NoOverlap | Operation::Cumulative | Operation::NoOverlap2d, _) => {
                self.add_precedences(scope, numeric)
            }
            _ => false,
        }
    }
}
