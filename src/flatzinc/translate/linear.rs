//! The builtins that are linear relations, in one normal form over the roots of the aliases.

use num_integer::Integer;
use smallvec::SmallVec;

use super::aliases::Aliases;
use crate::instance::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    AtMost,
}

/// `Σ coefficient × root operator target`. The roots ascend, and the coefficients are nonzero and coprime.
#[derive(Clone, Debug)]
pub struct Linear {
    pub terms: SmallVec<[(i64, usize); 3]>,
    pub operator: Operator,
    pub target: i64,
}

impl Linear {
    pub fn holds(&self, total: i128) -> bool {
        match self.operator {
            Operator::Equal => total == self.target.into(),
            Operator::NotEqual => total != self.target.into(),
            Operator::AtMost => total <= self.target.into(),
        }
    }

    /// `None` if the predicate is not linear, or does not take this many arguments.
    pub fn read(name: &str, arguments: &[Value], aliases: &mut Aliases) -> Option<Result<Self, String>> {
        let (coefficients, operator, target): (&[i64], _, _) = match name {
            "int_eq" | "bool_eq" | "bool2int" => (&[1, -1], Operator::Equal, 0),
            "int_ne" | "bool_ne" => (&[1, -1], Operator::NotEqual, 0),
            "int_le" | "bool_le" => (&[1, -1], Operator::AtMost, 0),
            "int_lt" | "bool_lt" => (&[1, -1], Operator::AtMost, -1),
            "int_ge" | "bool_ge" => (&[-1, 1], Operator::AtMost, 0),
            "int_gt" | "bool_gt" => (&[-1, 1], Operator::AtMost, -1),
            "bool_not" | "bool_xor" => (&[1, 1], Operator::Equal, 1),
            "int_plus" => (&[1, 1, -1], Operator::Equal, 0),
            "int_lin_eq" | "bool_lin_eq" => (&[], Operator::Equal, 0),
            "int_lin_ne" | "bool_lin_ne" => (&[], Operator::NotEqual, 0),
            "int_lin_le" | "bool_lin_le" => (&[], Operator::AtMost, 0),
            _ => return None,
        };
        match (coefficients, arguments) {
            ([], [coefficients, items, total]) => {
                Some(Self::read_sum(coefficients, items, total, operator, aliases))
            }
            ([_, ..], _) if coefficients.len() == arguments.len() => {
                let terms = coefficients.iter().map(|&it| Ok(it)).zip(arguments);
                Some(Self::normalize(terms, operator, target, aliases))
            }
            _ => None,
        }
    }

    fn read_sum(
        coefficients: &Value,
        items: &Value,
        total: &Value,
        operator: Operator,
        aliases: &mut Aliases,
    ) -> Result<Self, String> {
        let (coefficients, items) = (coefficients.to_array()?, items.to_array()?);
        super::validate_lengths(&[coefficients.len(), items.len()])?;
        let terms = coefficients.iter().map(Value::to_integer).zip(items).chain([(Ok(-1), total)]);
        Self::normalize(terms, operator, 0, aliases)
    }

    fn normalize<'v>(
        items: impl Iterator<Item = (Result<i64, String>, &'v Value<'v>)>,
        mut operator: Operator,
        mut target: i128,
        aliases: &mut Aliases,
    ) -> Result<Self, String> {
        let overflow = || String::from("a coefficient or the constant of the sum does not fit in 64 bits");
        let mut terms = SmallVec::<[(i128, usize); 4]>::new();
        for (coefficient, item) in items {
            let (coefficient, view) = (i128::from(coefficient?), aliases.resolve(item)?);
            target = target.checked_sub(coefficient * i128::from(view.offset)).ok_or_else(overflow)?;
            terms.push((coefficient * i128::from(view.sign), view.root));
        }
        terms.sort_unstable_by_key(|term| term.1);
        terms.dedup_by(|next, kept| (next.1 == kept.1).then(|| kept.0 += next.0).is_some());
        terms.retain(|term| term.0 != 0);
        let divisor =
            terms.iter().fold(0, |divisor, term| if divisor == 1 { 1 } else { term.0.gcd(&divisor) });
        if divisor > 1 && operator != Operator::AtMost && target % divisor != 0 {
            (terms, operator, target) =
                (SmallVec::new(), Operator::Equal, (operator == Operator::Equal).into());
        } else if divisor > 1 {
            terms.iter_mut().for_each(|term| term.0 /= divisor);
            target = target.div_euclid(divisor);
        }
        let narrow = |number: i128| i64::try_from(number).map_err(|_| overflow());
        let terms = terms.into_iter().map(|(coefficient, root)| Ok((narrow(coefficient)?, root)));
        Ok(Self { terms: terms.collect::<Result<_, String>>()?, operator, target: narrow(target)? })
    }
}
