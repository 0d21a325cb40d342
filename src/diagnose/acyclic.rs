//! The variables of which propagation leaves exactly the possible values: those on Berge-acyclic parts.
//!
//! A constraint is *peeled* when its propagator leaves no value without support, and it shares at most one open
//! variable with the constraints that remain. Whatever value that variable has, the constraint can be satisfied.
//! So once the rest have only possible values, the variables that only peeled constraints have, do too.

use fixedbitset::FixedBitSet;

use crate::compile::Role;
use crate::engine::Engine;
use crate::propagators::all_different::Hall;
use crate::store::Storage;
use crate::util::budget::StopReason;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;

/// A variable's occurrences in the constraints that remain.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    count: u32,
    /// The XOR of their constraints' numbers, which names the last one left.
    constraints: u32,
}

/// The variables that are fixed, or only in constraints that can be peeled.
pub fn find_acyclic_variables(engine: &mut Engine) -> Result<FixedBitSet, StopReason> {
    let network = engine.network.clone();
    let mut occurrences = vec![Occurrences::default(); network.problem.var_count()];
    let (mut scopes, mut exact) = (CsrLists::default(), Vec::new());
    let mut add = |is_exact: bool, scope: &mut dyn Iterator<Item = VarId>| {
        for var in scope {
            engine.meter().spend(8)?;
            if engine.store().fixed(engine.slot(var)).is_none() {
                scopes.push(exact.len(), var.index());
                occurrences[var.index()].count += 1;
                occurrences[var.index()].constraints ^= exact.len() as u32;
            }
        }
        exact.push(is_exact);
        Ok(())
    };
    for primitive in network.problem.primitives() {
        if primitive.as_binary().is_some() || primitive.as_group().is_some() {
            add(primitive.as_group().is_none_or(|group| Hall::is_applicable(group)), &mut primitive.vars())?;
        }
    }
    for (index, entry) in
        network.registry.entries.iter().enumerate().filter(|(_, it)| it.role != Role::Redundant)
    {
        let primitive = network.primitive_of(index);
        // A sparse range does not hold long gaps.
        let is_exact = entry.schedule.exact
            && entry.context.slots.iter().all(|slot| slot.storage() != Storage::SparseRange);
        if primitive.as_binary().is_none() && primitive.as_group().is_none() {
            add(is_exact, &mut entry.vars())?;
        }
    }

    // A variable that is in one scope twice counts as shared twice, so that scope is never peeled.
    let shared_in = |number| scopes.get(number).iter().filter(|&&var| occurrences[var].count > 1).count();
    let mut shared: Vec<usize> = (0..exact.len()).map(shared_in).collect();
    let mut peelable: Vec<usize> = (0..exact.len()).filter(|&number| shared[number] <= 1).collect();
    while let Some(number) = peelable.pop() {
        for &var in scopes.get(number).iter().filter(|_| exact[number]) {
            engine.meter().spend(8)?;
            let Occurrences { count, constraints } = &mut occurrences[var];
            (*count, *constraints) = (*count - 1, *constraints ^ number as u32);
            if *count == 1 {
                let last = *constraints as usize;
                shared[last] -= 1;
                peelable.extend((shared[last] == 1).then_some(last));
            }
        }
    }
    let mut acyclic = FixedBitSet::with_capacity(occurrences.len());
    acyclic.extend((0..occurrences.len()).filter(|&var| occurrences[var].count == 0));
    Ok(acyclic)
}
