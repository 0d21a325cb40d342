//! FlatZinc's integer and Boolean builtins, each as a condition, so that all of them can be reified.

use arcwise::constraints::{abs, max, min};
use arcwise::{Condition, Sum};

use super::bindings::{Bindings, apply_polarity};
use super::linear::Linear;
use crate::instance::Value;

/// A greater power of 2 is outside every domain.
const MAX_EXPONENT: i64 = 62;

impl Bindings {
    /// The condition that the predicate has the value `truth`; `None` if there is no such builtin.
    pub fn build_builtin(
        &mut self,
        name: &str,
        arguments: &[Value],
        truth: bool,
    ) -> Result<Option<Condition>, String> {
        if let Some(relation) = Linear::read(name, arguments, &mut self.aliases) {
            return Ok(Some(self.build_linear(&relation?, truth)));
        }
        let holds = match (name, arguments) {
            ("set_in", [item, set]) => return self.build_membership(item, set.to_set()?, truth).map(Some),
            ("bool_clause", [positive, negative]) => {
                let negated = self.get_conditions(negative)?.into_iter().map(|it| !it);
                Condition::any(self.get_conditions(positive)?.into_iter().chain(negated))
            }
            ("array_bool_and", [items]) => Condition::all(self.get_conditions(items)?),
            ("array_bool_or", [items]) => Condition::any(self.get_conditions(items)?),
            ("array_bool_xor", [items]) => self
                .get_conditions(items)?
                .into_iter()
                .reduce(|a, b| a ^ b)
                .unwrap_or(Condition::constant(false)),
            ("bool_and", [a, b]) => self.get_condition(a)? & self.get_condition(b)?,
            ("bool_or", [a, b]) => self.get_condition(a)? | self.get_condition(b)?,
            ("int_abs", [x, result]) => abs(self.get_sum(x)?).equals(self.get_sum(result)?).into(),
            ("int_times", [x, y, result]) => self.build_product(x, y, result)?,
            ("int_pow" | "int_pow_fixed", [x, y, result]) => self.build_power(x, y, result)?,
            ("int_div" | "int_mod" | "int_max" | "int_min", [x, y, result]) => {
                let (x, y) = (self.get_sum(x)?, self.get_sum(y)?);
                let value = match name {
                    "int_div" => x / y,
                    "int_mod" => x % y,
                    "int_max" => max([x, y]),
                    _ => min([x, y]),
                };
                value.equals(self.get_sum(result)?).into()
            }
            ("array_int_maximum", [result, items]) => {
                max(self.get_sums(items)?).equals(self.get_sum(result)?).into()
            }
            ("array_int_minimum", [result, items]) => {
                min(self.get_sums(items)?).equals(self.get_sum(result)?).into()
            }
            (_, [index, items, result]) if is_element(name) => {
                let (index, result) = (self.get_sum(index)?, self.get_sum(result)?);
                let cases = self.get_sums(items)?.into_iter().zip(1i64..);
                Condition::any(cases.map(|(item, key)| index.clone().equals(key) & item.equals(&result)))
            }
            _ => return Ok(None),
        };
        Ok(Some(apply_polarity(holds, truth)))
    }

    /// A relation on at most two Booleans becomes clauses, which need no variable for a defined one.
    fn build_linear(&mut self, relation: &Linear, truth: bool) -> Condition {
        let terms = &relation.terms;
        if terms.len() > 2 || terms.iter().any(|term| self.aliases.domains[term.1].count_values() > 2) {
            return apply_polarity(self.build_comparison(relation), truth);
        }
        let is_greater = |row: usize, position: usize| row >> position & 1 == 1;
        let is_forbidden = |&row: &usize| {
            let products = terms.iter().enumerate().map(|(position, &(coefficient, root))| {
                let domain = &self.aliases.domains[root];
                i128::from(coefficient)
                    * i128::from(if is_greater(row, position) { domain.max } else { domain.min })
            });
            relation.holds(products.sum()) != truth
        };
        let rows: Vec<_> = (0..1 << terms.len()).filter(is_forbidden).collect();
        // A literal is left out of a clause if flipping it gives a forbidden row too, one literal at a time.
        let mut build_clause = |row: usize| {
            let redundant = (0..terms.len()).find(|position| rows.contains(&(row ^ 1 << position)));
            let positions = (0..terms.len()).filter(|&position| Some(position) != redundant);
            Condition::any(
                positions.map(|position| self.get_literal(terms[position].1, !is_greater(row, position))),
            )
        };
        Condition::all(rows.iter().map(|&row| build_clause(row)))
    }

    fn build_product(&mut self, x: &Value, y: &Value, result: &Value) -> Result<Condition, String> {
        let mut is_boolean =
            |value| self.aliases.resolve(value).is_ok_and(|it| self.aliases.get_bounds(it) == (0, 1));
        Ok(if [x, y, result].into_iter().all(&mut is_boolean) {
            (self.get_condition(x)? & self.get_condition(y)?).iff(self.get_condition(result)?)
        } else {
            (self.get_sum(x)? * self.get_sum(y)?).equals(self.get_sum(result)?).into()
        })
    }

    /// A negative exponent gives `1 div base^-exponent`.
    fn build_power(&mut self, base: &Value, exponent: &Value, result: &Value) -> Result<Condition, String> {
        let (min, max) = self.aliases.resolve(exponent).map(|view| self.aliases.get_bounds(view))?;
        let (base, exponent, result) = (self.get_sum(base)?, self.get_sum(exponent)?, self.get_sum(result)?);
        let (mut power, mut cases) = (Sum::from(1), Vec::new());
        for value in 0..=if min > MAX_EXPONENT { -1 } else { max.min(MAX_EXPONENT) } {
            let holds = Condition::from(power.clone().equals(&result));
            if min == value && max == value {
                return Ok(holds);
            }
            cases.extend((value >= min).then(|| exponent.clone().equals(value).implies(holds)));
            power = power * &base;
        }
        if min < 0 || max > MAX_EXPONENT {
            let is = |sum: &Sum, value: i64| Condition::from(sum.clone().equals(value));
            let (is_negative, is_large) =
                (exponent.clone().at_most(-1), exponent.clone().at_least(MAX_EXPONENT + 1));
            let outcomes = [
                is(&base, 1) & is(&result, 1),
                is(&base, -1) & result.clone().equals(1 - 2 * abs(exponent % 2)),
                is(&base, 0) & is(&result, 0) & &is_large,
                abs(&base).at_least(2) & is(&result, 0) & &is_negative,
            ];
            cases.push((is_negative | is_large).implies(Condition::any(outcomes)));
        }
        Ok(Condition::all(cases))
    }
}

pub fn is_element(name: &str) -> bool {
    matches!(
        name,
        "array_int_element" | "array_bool_element" | "array_var_int_element" | "array_var_bool_element"
    )
}
