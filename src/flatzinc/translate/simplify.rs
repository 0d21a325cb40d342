//! Removes the variables that only flattening needs: aliases, and Booleans that name a bound or a value of
//! another variable. Each one kept would cost a variable and a propagator.

use super::aliases::{Aliases, View};
use super::linear::{Linear, Operator};
use super::split_reification;
use crate::instance::{Call, Instance, Set, Value};

/// A two-valued root has its greater value exactly where `relation`, on one wider root, has this truth value.
#[derive(Clone)]
pub struct Definition {
    pub relation: Linear,
    pub truth: bool,
}

pub struct Simplified {
    pub aliases: Aliases,
    pub definitions: Vec<Option<Box<Definition>>>,
    /// For each constraint, whether the aliases or the definitions state it.
    pub is_absorbed: Vec<bool>,
}

/// A malformed constraint is left for the translation to report.
pub fn simplify_instance(instance: &Instance) -> Simplified {
    let mut aliases = Aliases::new(&instance.variables);
    let mut is_absorbed: Vec<_> =
        instance.constraints.iter().map(|it| absorb_alias(&it.call, &mut aliases).is_some()).collect();
    let mut definitions = vec![None; instance.variables.len()];
    for (constraint, is_absorbed) in instance.constraints.iter().zip(&mut is_absorbed).filter(|it| !*it.1) {
        if let Some((root, definition)) = find_definition(&constraint.call, &mut aliases)
            && definitions[root].is_none()
        {
            (definitions[root], *is_absorbed) = (Some(Box::new(definition)), true);
        }
    }
    Simplified { aliases, definitions, is_absorbed }
}

fn read_short_linear(name: &str, arguments: &[Value], aliases: &mut Aliases) -> Option<Linear> {
    let is_long = matches!(arguments.first(), Some(Value::Array(items)) if items.len() > 2);
    if is_long { None } else { Linear::read(name, arguments, aliases)?.ok() }
}

fn absorb_alias(Call { name, arguments }: &Call, aliases: &mut Aliases) -> Option<()> {
    if let ("set_in", [item, Value::Set(set)]) = (*name, &arguments[..]) {
        let view = aliases.resolve(item).ok().filter(|view| view.sign != 0)?;
        aliases.restrict(view.root, &set.transform(view.sign, -view.sign * view.offset));
        return Some(());
    }
    let Linear { terms, operator, target } = read_short_linear(name, arguments, aliases)?;
    let (root, min, max) = match (&terms[..], operator) {
        (&[(first @ (1 | -1), root), (second @ (1 | -1), later)], Operator::Equal) => {
            let view = View { root, sign: -first * second, offset: target.checked_mul(second)? };
            return aliases.merge(later, view).then_some(());
        }
        (&[(sign, root)], Operator::Equal) => (root, target.checked_mul(sign)?, target.checked_mul(sign)?),
        (&[(1, root)], Operator::AtMost) => (root, i64::MIN, target),
        (&[(-1, root)], Operator::AtMost) => (root, target.checked_neg()?, i64::MAX),
        _ => return None,
    };
    aliases.restrict(root, &Set::from_range(min, max));
    Some(())
}

fn find_definition(call: &Call, aliases: &mut Aliases) -> Option<(usize, Definition)> {
    let (name, arguments, reification) = split_reification(call);
    let flag = aliases.resolve(reification.filter(|it| it.is_equivalence)?.flag).ok()?;
    let relation = read_short_linear(name, arguments, aliases)?;
    // A source with three values is never defined itself, so definitions form no chains.
    let has_source =
        matches!(relation.terms[..], [(_, source)] if aliases.domains[source].count_values() > 2);
    (has_source && aliases.get_bounds(flag) == (0, 1))
        .then_some((flag.root, Definition { relation, truth: flag.sign > 0 }))
}
