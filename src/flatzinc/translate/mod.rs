//! Turns an instance into a model.

mod aliases;
mod bindings;
mod builtins;
mod globals;
mod graphs;
mod linear;
mod search;
mod simplify;

use arcwise::{Condition, Error, Model, Solution, Sum, Var};

use self::bindings::{Bindings, apply_polarity};
use self::linear::Linear;
pub use self::search::Search;
use self::simplify::{Simplified, simplify_instance};
use crate::instance::{Call, Constraint, Instance, Objective, Output, SourceError, Value};

/// A printed value: `sign × var + offset`, or a constant.
pub struct Printed {
    pub var: Option<Var<i64>>,
    view: aliases::View,
}

impl Printed {
    pub fn evaluate(&self, solution: &Solution) -> i64 {
        self.view.apply(self.var.map_or(0, |var| solution[var]))
    }
}

pub struct Translation {
    pub model: Model,
    pub outputs: Vec<Output<Printed>>,
    pub objective: Option<Objective<Sum>>,
    pub search: Search,
    /// The variables that the modeller declared, and that no constraint defines.
    pub decision_vars: Vec<Var<i64>>,
}

/// The last argument of a reified predicate, which is equivalent to the rest or implies it.
#[derive(Clone, Copy)]
struct Reification<'v> {
    flag: &'v Value<'v>,
    is_equivalence: bool,
}

fn split_reification<'v>(
    Call { name, arguments }: &'v Call<'v>,
) -> (&'v str, &'v [Value<'v>], Option<Reification<'v>>) {
    let is_reified = matches!(
        (*name, arguments.len()),
        ("array_bool_and" | "array_bool_or", 2) | ("bool_and" | "bool_or" | "bool_xor", 3)
    );
    let equivalence = name.strip_suffix("_reif").or(is_reified.then_some(name));
    match (equivalence.or(name.strip_suffix("_imp")), arguments.split_last()) {
        (Some(base), Some((flag, rest))) => {
            (base, rest, Some(Reification { flag, is_equivalence: equivalence.is_some() }))
        }
        _ => (name, arguments, None),
    }
}

fn validate_lengths(lengths: &[usize]) -> Result<(), String> {
    if lengths.iter().all(|&length| length == lengths[0]) {
        Ok(())
    } else {
        Err(format!("the arrays must have one length, but have {lengths:?}"))
    }
}

pub fn translate_instance(instance: &Instance) -> Result<Translation, SourceError> {
    let locate = |offset| move |message| SourceError { offset, message };
    let Simplified { aliases, definitions, is_absorbed } = simplify_instance(instance);
    let (mut bindings, mut decision_vars) = (Bindings::new(aliases, definitions), Vec::new());
    for (index, variable) in instance.variables.iter().enumerate() {
        decision_vars.extend(bindings.declare(index).filter(|_| !variable.is_introduced));
        bindings.validate_model().map_err(locate(variable.offset))?;
    }
    for (constraint, _) in instance.constraints.iter().zip(is_absorbed).filter(|it| !it.1) {
        (bindings.post_constraint(constraint).and_then(|()| bindings.validate_model()))
            .map_err(|message| format!("{}: {message}", constraint.call.name))
            .map_err(locate(constraint.offset))?;
    }
    if bindings.aliases.is_unsatisfiable {
        bindings.model.add(Condition::constant(false));
    }
    bindings.finish(instance, decision_vars).map_err(locate(instance.solve_offset))
}

impl Bindings {
    fn validate_model(&self) -> Result<(), String> {
        self.model.validate().map_err(|error| match error {
            Error::Mistake { mistake, .. } => mistake.to_string(),
            other => other.to_string(),
        })
    }

    fn post_constraint(
        &mut self,
        Constraint { call, is_domain_consistent, .. }: &Constraint,
    ) -> Result<(), String> {
        let (name, arguments, reification) = split_reification(call);
        if reification.is_none() {
            let relation =
                is_domain_consistent.then(|| Linear::read(name, arguments, &mut self.aliases)).flatten();
            if relation.transpose()?.is_some_and(|it| self.post_equation_table(&it))
                || self.post_global(call)?
                || self.post_graph(call)?
            {
                return Ok(());
            }
        }
        let (flag, constant) = match reification {
            Some(Reification { flag, .. }) => {
                (Some(self.get_condition(flag)?), Some(self.aliases.resolve(flag)?).filter(|it| it.sign == 0))
            }
            None => (None, None),
        };
        let truths: &[bool] =
            if reification.is_some_and(|it| it.is_equivalence) { &[true, false] } else { &[true] };
        for &truth in truths {
            let condition = (self.build_builtin(name, arguments, truth)?)
                .ok_or_else(|| format!("unknown predicate with {} arguments", call.arguments.len()))?;
            match (&flag, constant) {
                (Some(flag), None) => {
                    _ = self.model.add(apply_polarity(flag.clone(), truth).implies(condition))
                }
                (_, Some(constant)) if (constant.offset == 1) != truth => {}
                _ => _ = self.model.add(condition),
            }
        }
        Ok(())
    }

    fn finish(mut self, instance: &Instance, decision_vars: Vec<Var<i64>>) -> Result<Translation, String> {
        let (mut search, mut outputs) = (Search::default(), Vec::new());
        instance.search_annotations.iter().try_for_each(|it| search.add_annotation(it, &mut self))?;
        for Output { name, is_boolean, dimensions, items } in &instance.outputs {
            let bind = |item| {
                let view = self.aliases.resolve(item)?;
                Ok(Printed { var: (view.sign != 0).then(|| self.get_root_var(view.root)), view })
            };
            let items = items.iter().map(bind).collect::<Result<_, String>>()?;
            outputs.push(Output {
                name: name.clone(),
                is_boolean: *is_boolean,
                dimensions: dimensions.clone(),
                items,
            });
        }
        let objective = match &instance.objective {
            Some(Objective { value, is_maximised }) => {
                Some(Objective { value: self.get_sum(value)?, is_maximised: *is_maximised })
            }
            None => None,
        };
        self.validate_model()?;
        Ok(Translation { model: self.model, outputs, objective, search, decision_vars })
    }
}
