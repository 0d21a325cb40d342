//! Looking up an array by a variable.

use std::sync::Arc;

use hashbrown::HashMap;

use super::list::clamp_index;
use crate::api::model::Lowerer;
use crate::api::values::as_integer;
use crate::ir::{self, Kind, MAX_OPERAND, Operation, Translation};
use crate::store::{Atom, Literal};
use crate::{AnyVar, Constraint, Integer, Model, Sum, Value, Var};

/// `array[index] == result`, for an array of variables or of constants.
///
/// The index counts from 0, and cannot take a value outside the array.
///
/// ```
/// use arcwise::{Model, constraints::element};
///
/// let mut model = Model::new();
/// let (door, prize) = (model.var(0..3), model.var(["goat", "car"]));
/// model.add(element(["goat", "car", "goat"], door, prize));
/// let (scores, winning) = (model.vars(3, 0..=1), model.var([1]));
/// model.add(element(&scores, door, winning));
/// assert_eq!(model.solver()?.given(prize, "car").count()?, 4u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn element<T: Value, E: Entry<T>>(
    array: impl AsRef<[E]>,
    index: Var<impl Integer>,
    result: Var<T>,
) -> Element<T> {
    Element { array: E::array(array.as_ref()), index: index.any(), first_index: 0, result }
}

/// What the array of an [`element()`] holds: `T` or `Var<T>`.
pub trait Entry<T>: sealed::Collect<T> {}

impl<T, E: sealed::Collect<T>> Entry<T> for E {}

mod sealed {
    use crate::{Value, Var};

    #[derive(Clone, Debug)]
    pub enum Array<T> {
        Constants(Vec<T>),
        Variables(Vec<Var<T>>),
    }

    pub trait Collect<T>: Sized {
        fn array(entries: &[Self]) -> Array<T>;
    }

    impl<T: Value> Collect<T> for T {
        fn array(entries: &[T]) -> Array<T> {
            Array::Constants(entries.to_vec())
        }
    }

    impl<T: Value> Collect<T> for Var<T> {
        fn array(entries: &[Self]) -> Array<T> {
            Array::Variables(entries.to_vec())
        }
    }
}

/// The constraint that [`element()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Element<T> {
    array: sealed::Array<T>,
    index: AnyVar,
    first_index: i64,
    result: Var<T>,
}

impl<T> Element<T> {
    /// Numbers the entries from `first_index` in place of 0.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let (month, days) = (model.var(1..=3), model.var(28..=31));
    /// model.add(arcwise::constraints::element([31, 28, 31], month, days).numbered_from(1));
    /// assert_eq!(model.solver()?.given(days, 28).solve()?.unwrap()[month], 2);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn numbered_from(self, first_index: i64) -> Self {
        Self { first_index, ..self }
    }
}

impl<T: Value> Constraint for Element<T> {
    fn kind(&self) -> &'static str {
        "element"
    }

    fn post(self, model: &mut Model) {
        let Self { array, mut index, first_index, result } = self;
        let (entries, length) = match &array {
            sealed::Array::Constants(constants) => (&[][..], constants.len()),
            sealed::Array::Variables(vars) => (&vars[..], vars.len()),
        };
        if !model.validate_scope(entries.iter().map(|var| var.any).chain([index, result.any])) {
            return;
        } else if entries.iter().chain([&result]).any(|var| model.is_wide(var.any)) {
            post_on_bounds(&mut model.lowerer(), &array, Sum::of_term(1, index, 0) - first_index, result.any);
            return;
        } else if model.is_wide(index) && model.size(index) > 2 * length {
            let clamped = clamp_index(Sum::of_term(1, index, 0), first_index, length);
            index = model.lowerer().lower_to_var(clamped).unwrap_or(index);
        }
        let Some(offsets) = model.integers(index).filter(|_| model.validate_scope([result.any()])) else {
            return;
        };
        let offsets = offsets.minus(first_index);
        let keys_within = |len: usize| offsets.count_below(0)..offsets.count_below(len as i128);
        let results = model.shared_values(result);
        match array {
            sealed::Array::Constants(constants) => {
                let row = |key: u64| {
                    results
                        .index_of(&constants[offsets.value(key) as usize])
                        .map(|index| [key as u32, index as u32])
                };
                let cells = keys_within(constants.len()).filter_map(row).flatten().collect();
                model.post_rows(&[index, result.any()], cells);
            }
            sealed::Array::Variables(vars) if model.validate_scope(vars.iter().map(|var| var.any())) => {
                let keys = keys_within(vars.len());
                for atom in [Atom::AtLeast(keys.start), Atom::below(keys.end)]
                    .into_iter()
                    .filter(|_| keys != (0..offsets.len()))
                {
                    model.post_clause([Literal { var: index.id, atom }]);
                }
                let entries: Vec<_> = keys.clone().map(|key| vars[offsets.value(key) as usize]).collect();
                if let Some(translations) =
                    translate_entries(model, &entries, result).filter(|it| !it.is_empty())
                {
                    let scope =
                        Vec::from_iter(entries.iter().map(|var| var.any.id).chain([index.id, result.any.id]));
                    model.post_primitive(
                        &scope,
                        Kind::Element(Arc::new(ir::Element { translations, first_key: keys.start })),
                    );
                }
            }
            sealed::Array::Variables(_) => {}
        }
    }
}

/// Where an entry or the result is wide, so that all are `i64`s.
fn post_on_bounds<T: Value>(
    lowerer: &mut Lowerer,
    array: &sealed::Array<T>,
    index: Sum,
    result: AnyVar,
) -> Option<()> {
    let to_sum = |var| Sum::of_term(1, var, 0);
    let mut sums: Vec<_> = match array {
        sealed::Array::Constants(constants) => {
            constants.iter().filter_map(as_integer).map(|it| Sum::of_constant(it.max(-MAX_OPERAND))).collect()
        }
        sealed::Array::Variables(vars) => vars.iter().map(|var| to_sum(var.any)).collect(),
    };
    sums.extend([index, to_sum(result)]);
    let operands = lowerer.lower_operands(sums)?;
    lowerer.model.post_numeric(Operation::Element, operands);
    Some(())
}

/// Translates each distinct domain into the result's indices once. `None` if that takes too much memory.
fn translate_entries<T: Value>(
    model: &mut Model,
    entries: &[Var<T>],
    result: Var<T>,
) -> Option<Vec<Translation>> {
    let (results, size) = (model.shared_values(result), model.size(result.any()));
    let mut known: HashMap<_, _> =
        HashMap::from([(model.domain_number(result.any()), Translation::Shifted(0))]);
    let translate = |&var: &Var<T>| {
        let domain = model.domain_number(var.any());
        if !known.contains_key(&domain) {
            let indices =
                model.values(var).iter().map(|value| results.index_of(value).map(|index| index as u32));
            let translation = Translation::new(indices.collect(), size);
            let is_listed = matches!(translation, Translation::Listed(_));
            if is_listed && !model.reserve_bytes((16 * model.size(var.any()) + size / 8) as u64) {
                return None;
            }
            known.insert(domain, translation);
        }
        Some(known[&domain].clone())
    };
    entries.iter().map(translate).collect()
}
