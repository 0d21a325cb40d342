//! Finding the constraints around a variable of an unmerged network, and revising one arc by them.

use crate::compile::Network;
use crate::ir::{Binary, KeyMap, Problem, Relation};
use crate::store::{Atom, Slot, Store, WipeOut};
use crate::util::csr::CsrLists;
use crate::util::ids::{ConstraintId, VarId};
use crate::util::sorting::CompactSort;

pub struct Index {
    pub propagators_on: CsrLists<u32>,
    /// The pairs of variables that have a binary part and also another, or an all-different.
    pub shared: Vec<[VarId; 2]>,
    /// By variable, the shared pairs that it is in, numbered on from the propagators.
    pub shared_on: CsrLists<u32>,
    /// In runs that are on the same two variables.
    binaries: Vec<Binary>,
    /// By variable, each all-different that it is in and its position there.
    groups_on: CsrLists<(u32, u32)>,
}

fn sorted([a, b]: [VarId; 2]) -> [VarId; 2] {
    [a.min(b), a.max(b)]
}

impl Index {
    pub fn new(network: &Network) -> Self {
        let (problem, vars) = (&network.problem, network.problem.var_count());
        let mut binaries = Vec::from_iter(problem.binaries());
        binaries.compact_sort_by_key(|binary| sorted(binary.vars));
        let members = problem.primitives().zip(0..).filter(|(it, _)| it.as_group().is_some()).flat_map(
            |(primitive, group)| {
                primitive
                    .scope
                    .iter()
                    .zip(0..)
                    .map(move |(member, position)| (member.index(), (group, position)))
            },
        );
        let (propagators_on, groups_on) =
            (network.registry.group_by_var(vars), CsrLists::group(vars, members));
        let mut index =
            Self { propagators_on, shared: Vec::new(), shared_on: CsrLists::default(), binaries, groups_on };
        index.shared = (index.binaries.chunk_by(|a, b| sorted(a.vars) == sorted(b.vars)))
            .filter(|run| run.len() > 1 || index.difference(problem, run[0].vars).is_some())
            .map(|run| run[0].vars)
            .collect();
        let tasks = index.shared.iter().zip(network.registry.entries.len() as u32..);
        index.shared_on =
            CsrLists::group(vars, tasks.flat_map(|(pair, task)| pair.map(|var| (var.index(), task))));
        index
    }

    fn binaries_between(&self, vars: [VarId; 2]) -> &[Binary] {
        let rest =
            &self.binaries[self.binaries.partition_point(|binary| sorted(binary.vars) < sorted(vars))..];
        &rest[..rest.partition_point(|binary| sorted(binary.vars) == sorted(vars))]
    }

    /// An all-different that has both variables, and how it numbers their values.
    fn difference<'p>(
        &self,
        problem: &'p Problem,
        vars: [VarId; 2],
    ) -> Option<(ConstraintId, [&'p KeyMap; 2])> {
        let [of_first, of_second] = vars.map(|var| self.groups_on.get(var.index()));
        of_first.iter().find_map(|&(group, first)| {
            let (_, second) = of_second[of_second.binary_search_by_key(&group, |&(group, _)| group).ok()?];
            let primitive = problem.primitive(group as usize);
            let key_maps = &primitive.as_group()?.key_maps;
            Some((primitive.id, [first, second].map(|position| &key_maps[position as usize])))
        })
    }

    /// The constraints that [`revise_by_tables`](Self::revise_by_tables) goes by.
    pub fn constraints_between(
        &self,
        problem: &Problem,
        vars: [VarId; 2],
    ) -> impl Iterator<Item = ConstraintId> {
        let difference = self.difference(problem, vars).map(|(constraint, _)| constraint);
        self.binaries_between(vars).iter().map(|binary| binary.id).chain(difference)
    }

    /// Removes the values of the arc's second variable that have no support in its first.
    pub fn revise(&self, network: &Network, store: &mut Store, arc: [Slot; 2]) -> Result<bool, WipeOut> {
        Ok(self.revise_by_tables(&network.problem, store, arc)?
            | revise_propagators(network, self, store, arc)?)
    }

    /// A revision by the binary parts and the `≠` of an all-different, all taken together.
    pub fn revise_by_tables(
        &self,
        problem: &Problem,
        store: &mut Store,
        arc: [Slot; 2],
    ) -> Result<bool, WipeOut> {
        let ([source, target], vars) = (arc, arc.map(|slot| slot.var()));
        let tables: Vec<_> = (self.binaries_between(vars).iter())
            .map(|binary| &problem.relation(binary).supports[usize::from(binary.vars != vars)])
            .collect();
        let equal_index =
            self.difference(problem, vars).map(|(_, [from, to])| |value| to.index(from.key(value)));
        let wake_size =
            tables.iter().map(|table| table.wake_size).sum::<usize>() + usize::from(equal_index.is_some());
        match (&tables[..], equal_index) {
            _ if store.size(source) > wake_size as u64 => Ok(false),
            ([], None) => Ok(false),
            ([], Some(equal_index)) => {
                store.apply(target, Atom::NotEqual(equal_index(store.min(source) as usize) as u64))
            }
            ([only], None) => only.revise(store, source, target),
            ([first, rest @ ..], equal_index) => {
                let sizes = arc.map(|slot| slot.size() as usize);
                let (mut rows, row_words) = (vec![0; first.words().len()], sizes[1].div_ceil(64));
                for value in store.indices(source) {
                    let row = &mut rows[value * row_words..][..row_words];
                    for (at, word) in row.iter_mut().enumerate() {
                        *word =
                            rest.iter().fold(first.row(value)[at], |word, table| word & table.row(value)[at]);
                    }
                    if let Some(index) =
                        equal_index.map(|equal_index| equal_index(value)).filter(|&index| index < sizes[1])
                    {
                        row[index / 64] &= !(1 << (index % 64));
                    }
                }
                Relation::new(sizes, &rows).supports[0].revise(store, source, target)
            }
        }
    }
}

/// The constraints on just these two variables that have no table, such as a sum of two terms.
fn revise_propagators(
    network: &Network,
    index: &Index,
    store: &mut Store,
    arc: [Slot; 2],
) -> Result<bool, WipeOut> {
    let [of_source, of_target] = arc.map(|slot| index.propagators_on.get(slot.var().index()));
    let (few, many) =
        if of_source.len() < of_target.len() { (of_source, of_target) } else { (of_target, of_source) };
    let mut changed = false;
    for index in few.iter().filter(|index| many.binary_search(index).is_ok()).map(|&index| index as usize) {
        let is_on_arc =
            network.registry.entries[index].vars().all(|var| arc.iter().any(|slot| slot.var() == var));
        if is_on_arc && network.primitive_of(index).as_binary().is_none() {
            let kept = network.probe(index, store, |_| Ok(()), |store| store.snapshot(arc[1]))?;
            changed |= store.restrict_to(arc[1], &kept)?;
        }
    }
    Ok(changed)
}
