//! All-different: numbers the members' values alike.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::api::values::as_integer;
use crate::ir::{Group, KeyMap, Kind, Operation};
use crate::store::{Atom, Literal};
use crate::util::IndexSet;
use crate::util::sorting::CompactSort;
use crate::{Constraint, Model, Sum, Value, Var, VarList};

/// No two of the variables take the same value. Their domains need not be the same.
///
/// ```
/// use arcwise::{Model, constraints::all_different};
///
/// let mut model = Model::new();
/// let xs = [model.var([1, 2]), model.var([1, 2]), model.var([1, 2, 3])];
/// model.add(all_different(&xs));
/// let domains = model.solver()?.propagate()?.unwrap();
/// assert_eq!(domains.value(xs[2]), Some(&3));
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn all_different<T: Value>(vars: impl VarList<T>) -> AllDifferent<T> {
    AllDifferent(vars.as_vars().to_vec())
}

/// The constraint that [`all_different`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct AllDifferent<T>(Vec<Var<T>>);

impl<T: Value> Constraint for AllDifferent<T> {
    fn kind(&self) -> &'static str {
        "all_different"
    }

    fn post(self, model: &mut Model) {
        let members: Vec<_> = self.0.iter().map(|var| var.any()).collect();
        if !model.validate_scope(members.iter().copied()) || members.len() < 2 {
            return;
        }
        let mut sorted = members.clone();
        sorted.compact_sort();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return model.post_clause([Literal { var: pair[0].id, atom: Atom::FALSE }]);
        }
        if members.iter().any(|&var| model.is_wide(var)) {
            let operands = model.lowerer().lower_operands(members.iter().map(|&var| Sum::of_term(1, var, 0)));
            return operands
                .into_iter()
                .for_each(|operands| model.post_numeric(Operation::Distinct, operands));
        }
        let domain_of = |var: &Var<T>| model.catalog.domain_of[var.any.id.index()];
        let is_aligned = self.0.iter().all(|var| domain_of(var) == domain_of(&self.0[0]));
        let (key_count, key_maps) = if is_aligned {
            (model.size(members[0]), vec![KeyMap::Shifted(0); members.len()])
        } else {
            let mut distinct = self.0.clone();
            distinct.compact_sort_by_key(domain_of);
            distinct.dedup_by_key(|var| domain_of(var));
            let (key_count, key_maps) = assign_keys(distinct.iter().map(|&var| model.values(var)));
            let key_maps: HashMap<u32, KeyMap> = distinct.iter().map(domain_of).zip(key_maps).collect();
            (key_count, self.0.iter().map(|var| key_maps[&domain_of(var)].clone()).collect())
        };
        let mut group = Group::new(key_maps, key_count, is_aligned);
        model.reserve_matching(&mut group);
        model.post_primitive(
            &Vec::from_iter(members.iter().map(|var| var.id)),
            Kind::AllDifferent(Arc::new(group)),
        );
    }
}

/// Gives each value in any of the domains a key. Integers keep their order, so that a range is a mere shift.
fn assign_keys<'a, T: Value>(domains: impl Iterator<Item = &'a [T]> + Clone) -> (usize, Vec<KeyMap>) {
    let mut union = IndexSet::default();
    let mut key_of = |value: &'a T| union.insert_full(value).0 as u32;
    let keys: Vec<Vec<u32>> = domains.map(|values| values.iter().map(&mut key_of).collect()).collect();
    let mut order: Vec<u32> = (0..union.len() as u32).collect();
    order.compact_sort_by_key(|&key| as_integer(union[key as usize]));
    let mut ranks = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&key, rank)| ranks[key as usize] = rank);
    let build_map = |keys: Vec<u32>| KeyMap::new(keys.into_iter().map(|key| ranks[key as usize]).collect());
    (ranks.len(), keys.into_iter().map(build_map).collect())
}
