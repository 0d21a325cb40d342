//! Gives each FlatZinc value the form that a constraint takes it in: an expression, a condition or a variable.

use arcwise::constraints::linear;
use arcwise::{Condition, Model, Sum, Var};
use hashbrown::HashMap;

use super::aliases::{Aliases, View};
use super::linear::{Linear, Operator};
use super::simplify::Definition;
use crate::instance::{Set, Value};

/// A domain with holes is declared as a range if that is at most this many times its size.
const MAX_SPARSITY: u64 = 4;
/// A view of a root with up to this many values is a `map`, which keeps its holes.
const MAX_MAPPED_SIZE: u64 = 1 << 10;
/// An interval of up to this many values is excluded value by value, which also prunes inside a domain.
const MAX_LISTED_GAP: u64 = 1 << 10;

pub struct Bindings {
    pub model: Model,
    pub aliases: Aliases,
    definitions: Vec<Option<Box<Definition>>>,
    vars: Vec<Option<Var<i64>>>,
    /// For a root with two values, the condition that it has the greater.
    literals: Vec<Option<Condition>>,
    views: HashMap<View, Var<i64>>,
}

impl Bindings {
    pub fn new(aliases: Aliases, definitions: Vec<Option<Box<Definition>>>) -> Self {
        let (vars, literals) = (vec![None; definitions.len()], vec![None; definitions.len()]);
        Self { model: Model::new(), aliases, definitions, vars, literals, views: HashMap::new() }
    }

    /// Declares a variable that is open, and is neither an alias nor defined. Returns it if so.
    pub fn declare(&mut self, variable: usize) -> Option<Var<i64>> {
        let is_root = self.aliases.find_view(variable) == View::from_root(variable);
        (is_root && self.definitions[variable].is_none()).then(|| self.get_root_var(variable))
    }

    pub fn get_root_var(&mut self, root: usize) -> Var<i64> {
        if let Some(var) = self.vars[root] {
            return var;
        }
        let domain = self.aliases.domains[root].clone();
        let is_sparse = domain.max.abs_diff(domain.min) / MAX_SPARSITY >= domain.count_values();
        let var = if is_sparse {
            self.model.var(domain.iter())
        } else {
            self.model.int_var(domain.min..=domain.max)
        };
        if domain.values.is_some() && !is_sparse {
            self.model.unary_fn(var, |&value| domain.contains(value));
        }
        if self.definitions[root].is_some() {
            let literal = self.get_root_literal(root);
            self.model.add(var.is(domain.max).iff(literal));
        }
        *self.vars[root].insert(var)
    }

    fn get_root_literal(&mut self, root: usize) -> Condition {
        if let Some(literal) = &self.literals[root] {
            return literal.clone();
        }
        let literal = match self.definitions[root].as_deref().cloned() {
            Some(Definition { relation, truth }) => apply_polarity(self.build_comparison(&relation), truth),
            None => self.get_root_var(root).is(self.aliases.domains[root].max).into(),
        };
        self.literals[root].insert(literal).clone()
    }

    /// The condition that a root with two values has the greater, or the lesser.
    pub fn get_literal(&mut self, root: usize, is_greater: bool) -> Condition {
        apply_polarity(self.get_root_literal(root), is_greater)
    }

    pub fn get_condition(&mut self, value: &Value) -> Result<Condition, String> {
        let view = self.aliases.resolve(value)?;
        match self.aliases.get_bounds(view) {
            (0, 1) => Ok(self.get_literal(view.root, view.sign > 0)),
            (0, 0) | (1, 1) => Ok(Condition::constant(view.offset == 1)),
            (min, max) => Err(format!("expected a Boolean, found an integer in {min}..{max}")),
        }
    }

    pub fn get_sum(&mut self, value: &Value) -> Result<Sum, String> {
        let view = self.aliases.resolve(value)?;
        Ok(self.convert_to_sum(view))
    }

    fn convert_to_sum(&mut self, view: View) -> Sum {
        linear((view.sign != 0).then(|| (view.sign, self.get_root_var(view.root)))) + view.offset
    }

    pub fn get_var(&mut self, value: &Value) -> Result<Var<i64>, String> {
        let view = self.aliases.resolve(value)?;
        if view == View::from_root(view.root) {
            return Ok(self.get_root_var(view.root));
        } else if let Some(&var) = self.views.get(&view) {
            return Ok(var);
        }
        let var = if view.sign == 0 {
            self.model.var([view.offset])
        } else if self.aliases.domains[view.root].count_values() <= MAX_MAPPED_SIZE {
            let root = self.get_root_var(view.root);
            self.model.map(root, |&value| view.apply(value))
        } else {
            let sum = self.convert_to_sum(view);
            self.model.derive_var(sum)
        };
        Ok(*self.views.entry(view).or_insert(var))
    }

    pub fn get_conditions(&mut self, array: &Value) -> Result<Vec<Condition>, String> {
        array.to_array()?.iter().map(|item| self.get_condition(item)).collect()
    }

    pub fn get_sums(&mut self, array: &Value) -> Result<Vec<Sum>, String> {
        array.to_array()?.iter().map(|item| self.get_sum(item)).collect()
    }

    pub fn get_vars(&mut self, array: &Value) -> Result<Vec<Var<i64>>, String> {
        array.to_array()?.iter().map(|item| self.get_var(item)).collect()
    }

    pub fn build_comparison(&mut self, relation: &Linear) -> Condition {
        if let (&[(sign, root)], Operator::Equal | Operator::NotEqual) =
            (&relation.terms[..], relation.operator)
        {
            let choice = self.get_root_var(root).is(relation.target.saturating_mul(sign));
            return apply_polarity(choice.into(), relation.operator == Operator::Equal);
        }
        let sum =
            linear(relation.terms.iter().map(|&(coefficient, root)| (coefficient, self.get_root_var(root))));
        Condition::from(match relation.operator {
            Operator::Equal => sum.equals(relation.target),
            Operator::NotEqual => sum.differs_from(relation.target),
            Operator::AtMost => sum.at_most(relation.target),
        })
    }

    /// The condition that `item` is in `set`, or that it is not, as a conjunction of exclusions.
    pub fn build_membership(
        &mut self,
        item: &Value,
        set: &Set,
        is_member: bool,
    ) -> Result<Condition, String> {
        let view = self.aliases.resolve(item)?;
        if view.sign == 0 {
            return Ok(Condition::constant(set.contains(view.offset) == is_member));
        }
        let Set { min, max, .. } = self.aliases.domains[view.root];
        let set = set.transform(view.sign, -view.sign * view.offset).intersect(&Set::from_range(min, max));
        let mut excluded: Vec<_> = set.list_intervals().collect();
        if is_member {
            let starts = [min].into_iter().chain(excluded.iter().map(|it| it.1 + 1));
            excluded = starts
                .zip(excluded.iter().map(|it| it.0 - 1).chain([max]))
                .filter(|it| it.0 <= it.1)
                .collect();
        }
        let (var, mut conditions) = (self.get_root_var(view.root), Vec::new());
        for (first, last) in excluded {
            if first == min {
                conditions.push(var.at_least(last + 1).into());
            } else if last == max {
                conditions.push(var.at_most(first - 1).into());
            } else if last.abs_diff(first) < MAX_LISTED_GAP {
                conditions.extend((first..=last).map(|value| Condition::from(var.is_not(value))));
            } else {
                conditions.push(var.at_most(first - 1) | var.at_least(last + 1));
            }
        }
        Ok(Condition::all(conditions))
    }
}

pub fn apply_polarity(condition: Condition, is_positive: bool) -> Condition {
    if is_positive { condition } else { !condition }
}
