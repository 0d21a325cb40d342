//! Random expression trees and conditions, with their values by plain arithmetic.

use arcwise::constraints::{abs, max, min};
use arcwise::{Condition, Model, Sum, Var};
use rand::RngExt;

use super::Random;

/// A variable that equals `var` but is declared with 10^12 values, so that it is stored as a range.
pub fn widen(model: &mut Model, var: Var<i64>) -> Var<i64> {
    let Some(&value) = model.values(var).first().filter(|_| model.values(var).len() > 1) else { return var };
    let never = |choice: arcwise::Choice| Sum::from(choice.clone() & !choice);
    let last = *model.values(var).last().unwrap();
    model.derive_var(
        var + never(var.is(value)) * 1_000_000_000_000
            - (never(var.is(last)) + never(var.is(value))) * 1_000_003,
    )
}

#[derive(Clone, Debug)]
pub enum Number {
    Constant(i64),
    Variable(usize),
    /// One of `+ - * / %`, `<` for the minimum, `>` for the maximum, and `|` for the absolute difference.
    Binary(char, Box<[Number; 2]>),
    Indicator(Box<Formula>),
}

#[derive(Clone, Debug)]
pub enum Formula {
    /// One of `=`, `!`, `<` for at most and `>` for at least.
    Comparison(char, [Number; 2]),
    In(usize, Vec<i64>),
    Not(Box<Formula>),
    /// One of `& | ^`, `>` for implication and `=` for equivalence.
    Binary(char, Box<[Formula; 2]>),
}

fn choose_char(options: &str, random: &mut Random) -> char {
    options.as_bytes()[random.random_range(0..options.len())].into()
}

impl Number {
    pub fn generate(depth: u32, var_count: usize, random: &mut Random) -> Self {
        match random.random_range(0..if depth == 0 { 4 } else { 12 }) {
            0 => Self::Constant(random.random_range(-4..=6)),
            1..=3 => Self::Variable(random.random_range(0..var_count)),
            4 => Self::Indicator(Box::new(Formula::generate(depth - 1, var_count, random))),
            _ => Self::Binary(
                choose_char("+-**/%<>|", random),
                Box::new([(); 2].map(|()| Self::generate(depth - 1, var_count, random))),
            ),
        }
    }

    /// `None` after a division by zero.
    pub fn evaluate(&self, values: &[i64]) -> Option<i128> {
        let (operator, [a, b]) = match self {
            Self::Constant(constant) => return Some((*constant).into()),
            Self::Variable(index) => return Some(values[*index].into()),
            Self::Indicator(formula) => return Some(formula.holds(values).into()),
            Self::Binary(operator, operands) => {
                (operator, [operands[0].evaluate(values)?, operands[1].evaluate(values)?])
            }
        };
        match operator {
            '+' => Some(a + b),
            '-' => Some(a - b),
            '*' => Some(a.saturating_mul(b).clamp(-1 << 126, 1 << 125)),
            '/' => a.checked_div(b),
            '%' => a.checked_rem(b),
            '<' => Some(a.min(b)),
            '>' => Some(a.max(b)),
            _ => Some((a - b).abs()),
        }
    }

    pub fn build(&self, vars: &[Var<i64>]) -> Sum {
        let (operator, [a, b]) = match self {
            Self::Constant(constant) => return constant.into(),
            Self::Variable(index) => return vars[*index].into(),
            Self::Indicator(formula) => return formula.build(vars).into(),
            Self::Binary(operator, operands) => (operator, operands.each_ref().map(|it| it.build(vars))),
        };
        match operator {
            '+' => a + b,
            '-' => a - b,
            '*' => a * b,
            '/' => a / b,
            '%' => a % b,
            '<' => min([a, b]),
            '>' => max([a, b]),
            _ => abs(a - b),
        }
    }
}

impl Formula {
    pub fn generate(depth: u32, var_count: usize, random: &mut Random) -> Self {
        match random.random_range(0..if depth == 0 { 5 } else { 9 }) {
            0 => Self::In(
                random.random_range(0..var_count),
                (0..random.random_range(0..4)).map(|_| random.random_range(-3..5)).collect(),
            ),
            1..=4 => Self::Comparison(
                choose_char("=!<>", random),
                [depth, depth / 2].map(|depth| Number::generate(depth, var_count, random)),
            ),
            5 => Self::Not(Box::new(Self::generate(depth - 1, var_count, random))),
            _ => Self::Binary(
                choose_char("&|^>=", random),
                Box::new([(); 2].map(|()| Self::generate(depth - 1, var_count, random))),
            ),
        }
    }

    pub fn holds(&self, values: &[i64]) -> bool {
        match self {
            Self::Comparison(operator, [a, b]) => {
                a.evaluate(values).zip(b.evaluate(values)).is_some_and(|(a, b)| match operator {
                    '=' => a == b,
                    '!' => a != b,
                    '<' => a <= b,
                    _ => a >= b,
                })
            }
            Self::In(index, allowed) => allowed.contains(&values[*index]),
            Self::Not(formula) => !formula.holds(values),
            Self::Binary(operator, operands) => {
                match (operator, operands[0].holds(values), operands[1].holds(values)) {
                    ('&', a, b) => a && b,
                    ('|', a, b) => a || b,
                    ('^', a, b) => a != b,
                    ('>', a, b) => !a || b,
                    (_, a, b) => a == b,
                }
            }
        }
    }

    pub fn build(&self, vars: &[Var<i64>]) -> Condition {
        match self {
            Self::Comparison(operator, [a, b]) => {
                Condition::from(match (operator, a.build(vars), b.build(vars)) {
                    ('=', a, b) => a.equals(b),
                    ('!', a, b) => a.differs_from(b),
                    ('<', a, b) => a.at_most(b),
                    (_, a, b) => a.at_least(b),
                })
            }
            Self::In(index, allowed) => vars[*index].is_in(allowed.iter().copied()),
            Self::Not(formula) => !formula.build(vars),
            Self::Binary(operator, operands) => {
                match (operator, operands[0].build(vars), operands[1].build(vars)) {
                    ('&', a, b) => a & b,
                    ('|', a, b) => a | b,
                    ('^', a, b) => a ^ b,
                    ('>', a, b) => a.implies(b),
                    (_, a, b) => a.iff(b),
                }
            }
        }
    }
}
