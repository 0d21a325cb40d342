//! Looks through the equations that define an objective, to the terms that it really adds up.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::ir::{Operator, Problem, Term};
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

const MAX_COEFFICIENT: i128 = 1 << 40;
const MAX_DEPTH: usize = 8;

impl Problem {
    /// Terms and a constant that add up to the objective in every solution.
    pub fn expand_objective(&self, objective: &[Term]) -> (Vec<Term>, i128) {
        let mut sum: BTreeMap<VarId, i128> =
            objective.iter().map(|term| (term.var, term.coefficient)).collect();
        let (mut constant, mut is_used) =
            (0, vec![false; if sum.is_empty() { 0 } else { self.primitive_count() }]);
        for _ in 0..if sum.is_empty() { 0 } else { MAX_DEPTH } {
            let mut definitions = HashMap::new();
            for (index, primitive) in self.primitives().enumerate().filter(|it| !is_used[it.0]) {
                let Some(linear) = primitive.as_linear().filter(|it| it.operator == Operator::Equal) else {
                    continue;
                };
                let terms = self.terms(primitive.scope, linear);
                let is_moderate = |term: Term| {
                    term.coefficient.abs().max(term.value(0).abs() >> 20).max(term.declared_width() >> 20)
                        < MAX_COEFFICIENT
                };
                // The total of an equation is the one term whose sign is not that of the others, or else the widest.
                let widest =
                    terms.clone().max_by_key(|term| (term.coefficient.abs() == 1, term.declared_width()));
                let positive_count = linear.coefficients.iter().filter(|&&it| it > 0).count();
                let is_alone = |term: &Term| {
                    (if term.coefficient > 0 {
                        positive_count
                    } else {
                        primitive.scope.len() - positive_count
                    }) == 1
                };
                let is_total = |term: &Term| {
                    sum.len() == 1
                        || (is_alone(term) && primitive.scope.len() > 2)
                        || widest.as_ref().is_some_and(|it| it.var == term.var)
                };
                let total = terms.clone().find(|it| {
                    it.coefficient.abs() == 1
                        && sum.get(&it.var).is_some_and(|it| it.abs() < MAX_COEFFICIENT >> 10)
                        && is_total(it)
                });
                let is_outward = |total: &Term| {
                    sum.len() == 1
                        || primitive.scope.iter().all(|var| *var == total.var || !sum.contains_key(var))
                };
                if let Some(total) = total.filter(|total| is_outward(total) && terms.clone().all(is_moderate))
                {
                    let known: &mut usize = definitions.entry(total.var).or_insert(index);
                    *known = if primitive.scope.len() > self.primitive(*known).scope.len() {
                        index
                    } else {
                        *known
                    };
                }
            }
            let mut definitions: Vec<_> = definitions.into_iter().collect();
            if definitions.is_empty() {
                break;
            }
            definitions.compact_sort();
            for (var, index) in definitions {
                let primitive = self.primitive(index);
                let Some((linear, position)) =
                    primitive.as_linear().zip(primitive.scope.iter().position(|&it| it == var))
                else {
                    continue;
                };
                let factor = -sum[&var] * linear.coefficients[position];
                if factor.abs() < MAX_COEFFICIENT {
                    primitive
                        .scope
                        .iter()
                        .zip(&linear.coefficients)
                        .for_each(|(&var, it)| *sum.entry(var).or_insert(0) += factor * it);
                    (constant, is_used[index]) = (constant - factor * linear.target, true);
                }
            }
            sum.retain(|_, coefficient| *coefficient != 0);
        }
        let terms = sum.into_iter().map(|(var, coefficient)| Term {
            var,
            coefficient,
            integers: self.integers(var).clone(),
        });
        let (fixed, open): (Vec<_>, Vec<_>) = terms.partition(|term| term.integers.len() == 1);
        (open, constant + fixed.iter().map(|term| term.value(0)).sum::<i128>())
    }
}
