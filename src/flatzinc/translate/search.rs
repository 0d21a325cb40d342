//! Search annotations. One that is unknown is ignored with a warning, as the FlatZinc specification asks.

use std::collections::BTreeSet;

use arcwise::{ValueOrder, Var, VariableOrder};

use super::bindings::Bindings;
use crate::instance::{Call, Value};

#[derive(Default)]
pub struct Search {
    pub phases: Vec<(Vec<Var<i64>>, VariableOrder, ValueOrder)>,
    pub hints: Vec<(Var<i64>, i64)>,
    /// Whether the model asks for restarts or neighbourhoods, which free search provides.
    pub is_free: bool,
    pub ignored: BTreeSet<String>,
}

impl Search {
    pub fn add_annotation(&mut self, annotation: &Value, bindings: &mut Bindings) -> Result<(), String> {
        let Call { name, arguments } = to_call(annotation)?;
        match (*name, &arguments[..]) {
            ("seq_search" | "warm_start_array", [items]) => {
                items.to_array()?.iter().try_for_each(|item| self.add_annotation(item, bindings))?;
            }
            ("int_search" | "bool_search", [items, variable_order, value_order, ..]) => {
                let variable_order = self.read_variable_order(to_call(variable_order)?.name);
                let value_order = self.read_value_order(to_call(value_order)?.name);
                let mut vars = Vec::new();
                for item in items.to_array()? {
                    if bindings.aliases.resolve(item)?.sign != 0 {
                        vars.push(bindings.get_var(item)?);
                    }
                }
                self.phases.push((vars, variable_order, value_order));
            }
            ("warm_start", [items, values]) => {
                for (item, value) in items.to_array()?.iter().zip(values.to_array()?) {
                    let (view, value) = (bindings.aliases.resolve(item)?, value.to_integer()?);
                    let hint = value.saturating_sub(view.offset).saturating_mul(view.sign);
                    self.hints.extend((view.sign != 0).then(|| (bindings.get_root_var(view.root), hint)));
                }
            }
            ("restart_none", _) => {}
            (
                "restart_luby"
                | "restart_geometric"
                | "restart_linear"
                | "restart_constant"
                | "relax_and_reconstruct",
                _,
            ) => {
                self.is_free = true;
            }
            _ => self.ignore(name),
        }
        Ok(())
    }

    fn ignore(&mut self, name: &str) {
        self.ignored.insert(name.into());
    }

    fn read_variable_order(&mut self, name: &str) -> VariableOrder {
        match name {
            "input_order" => VariableOrder::Input,
            "first_fail" | "most_constrained" => VariableOrder::FirstFail,
            "anti_first_fail" => VariableOrder::AntiFirstFail,
            "smallest" => VariableOrder::Smallest,
            "largest" => VariableOrder::Largest,
            "max_regret" => VariableOrder::MaxRegret,
            "dom_w_deg" => VariableOrder::Weighted,
            _ => {
                self.ignore(name);
                VariableOrder::Weighted
            }
        }
    }

    fn read_value_order(&mut self, name: &str) -> ValueOrder {
        match name {
            "indomain_min" | "indomain" => ValueOrder::Min,
            "indomain_max" => ValueOrder::Max,
            "indomain_median" => ValueOrder::Median,
            "indomain_random" => ValueOrder::Random,
            "indomain_split" => ValueOrder::Split,
            "indomain_reverse_split" => ValueOrder::ReverseSplit,
            "outdomain_min" => ValueOrder::ExcludeMin,
            "outdomain_max" => ValueOrder::ExcludeMax,
            _ => {
                self.ignore(name);
                ValueOrder::Automatic
            }
        }
    }
}

fn to_call<'v>(value: &'v Value<'v>) -> Result<&'v Call<'v>, String> {
    if let Value::Annotation(call) = value { Ok(call) } else { Err(value.describe_mismatch("an annotation")) }
}
