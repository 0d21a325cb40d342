//! Global cardinality, and all-different with an exception: a counter for each value, strengthened by a flow.

use std::borrow::Borrow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use hashbrown::HashMap;

use super::list::{collect_list, collect_vars, impl_constraint};
use super::occurrences;
use crate::api::model::Lowerer;
use crate::ir::{self, Kind};
use crate::util::IndexSet;
use crate::util::sorting::CompactSort;
use crate::{Constraint, Sum, Value, Var};

/// The number of variables that take each listed value is within its range. Other values are free.
///
/// ```
/// use arcwise::{Model, constraints::cardinality};
///
/// let mut model = Model::new();
/// let week = model.vars(4, ["day", "night", "off"]);
/// model.add(cardinality(&week, [("night", 1..=1), ("off", 2..=3)]));
/// assert_eq!(model.solver()?.count()?, 16u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias("global cardinality", "gcc"))]
pub fn cardinality<T: Value>(
    vars: impl IntoIterator<Item: Borrow<Var<T>>>,
    counts: impl IntoIterator<Item = (T, RangeInclusive<usize>)>,
) -> Cardinality<T> {
    Cardinality { vars: collect_vars(vars), counts: collect_list(counts) }
}

/// The constraint that [`cardinality()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Cardinality<T> {
    vars: Vec<Var<T>>,
    counts: Vec<(T, RangeInclusive<usize>)>,
}

impl<T: Value> Cardinality<T> {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        lowerer.validate_length(self.vars.len().max(self.counts.len()))?;
        let (model, vars) = (&mut *lowerer.model, &self.vars);
        model.validate_scope(vars.iter().map(|var| var.any)).then_some(())?;
        let (mut values, mut bounds) = (IndexSet::default(), Vec::<(u32, u32)>::new());
        for (value, range) in self.counts {
            let key = values.insert_full(value).0;
            bounds.resize(values.len(), (0, vars.len() as u32));
            let clamp = |count: usize| count.min(vars.len() + 1) as u32;
            bounds[key] = (bounds[key].0.max(clamp(*range.start())), bounds[key].1.min(clamp(*range.end())));
        }
        for (value, &(min, max)) in values.iter().zip(&bounds) {
            model.validate_scope([]).then_some(())?;
            let count = || occurrences(vars, value.clone());
            if min == max {
                count().equals(i64::from(min)).post(model);
                continue;
            }
            (min > 0).then(|| count().at_least(i64::from(min)).post(model));
            (max < vars.len() as u32).then(|| count().at_most(i64::from(max)).post(model));
        }
        if values.len() > 1 && vars.len() > 1 && bounds.iter().all(|(min, max)| min <= max) {
            let mut by_domain = HashMap::new();
            let list_members = |&var: &Var<T>| {
                let build = || {
                    let indices = values.iter().map(|value| model.catalog.expect_values(var).index_of(value));
                    let mut members: Vec<_> =
                        indices.zip(0..).filter_map(|(index, key)| Some((index?, key))).collect();
                    members.compact_sort();
                    Arc::from(members)
                };
                Arc::clone(by_domain.entry(model.domain_number(var.any)).or_insert_with(build))
            };
            let cardinality = ir::Cardinality { members: vars.iter().map(list_members).collect(), bounds };
            model.post_primitive(
                &Vec::from_iter(vars.iter().map(|var| var.any.id)),
                Kind::Cardinality(Arc::new(cardinality)),
            );
        }
        Some(())
    }
}

impl_constraint!(Cardinality<T: Value>, "cardinality");

/// No two of the variables take the same value, unless it is `exception`.
///
/// ```
/// use arcwise::{Model, constraints::all_different_except};
///
/// let mut model = Model::new();
/// let seats = model.vars(3, [None, Some('a'), Some('b')]);
/// model.add(all_different_except(&seats, None));
/// assert_eq!(model.solver()?.count()?, 13u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn all_different_except<T: Value>(
    vars: impl IntoIterator<Item: Borrow<Var<T>>>,
    exception: T,
) -> AllDifferentExcept<T> {
    AllDifferentExcept { vars: collect_vars(vars), exception }
}

/// The constraint that [`all_different_except`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct AllDifferentExcept<T> {
    vars: Vec<Var<T>>,
    exception: T,
}

impl<T: Value> AllDifferentExcept<T> {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        let Self { vars, exception } = self;
        lowerer.validate_length(vars.len())?;
        let model = &mut *lowerer.model;
        model.validate_scope(vars.iter().map(|var| var.any)).then_some(())?;
        // A constraint for each pair is then smaller than a counter for each value.
        let has_many_values =
            vars.iter().any(|var| model.is_wide(var.any) || model.size(var.any) > 64 * vars.len());
        if has_many_values && vars.iter().all(|var| model.problem.domain(var.any.id).integers.is_some()) {
            for (index, second) in vars.iter().enumerate() {
                for first in &vars[..index] {
                    model.validate_scope([]).then_some(())?;
                    let [a, b] = [first, second].map(|var| Sum::of_term(1, var.any, 0));
                    (first.is(exception.clone()) | a.differs_from(b)).post(model);
                }
            }
            return Some(());
        }
        let mut seen = hashbrown::HashSet::new();
        let distinct = vars.iter().filter(|var| seen.insert(model.domain_number(var.any)));
        let values: IndexSet<_> =
            distinct.flat_map(|&var| model.values(var)).filter(|&it| *it != exception).cloned().collect();
        Cardinality { vars, counts: values.into_iter().map(|value| (value, 0..=1)).collect() }.lower(lowerer)
    }
}

impl_constraint!(AllDifferentExcept<T: Value>, "all_different_except");
