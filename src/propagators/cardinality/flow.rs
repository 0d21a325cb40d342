//! Domain consistency for global cardinality, by Régin's flow algorithm.
//!
//! The residual graph is contracted to the keys: an arc goes from a variable's matched key to each of its others.
//! The last key stands for all the values that are free, and one more node is the sink.

use std::sync::Arc;

use crate::ir::Cardinality;
use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::store::{Atom, Storage};
use crate::util::csr::CsrLists;
use crate::util::scc::StrongComponents;

const NONE: u32 = u32::MAX;

/// Scratch space has each variable's key in the last flow.
pub struct CardinalityFlow(pub Arc<Cardinality>);

#[derive(Default)]
struct Buffers {
    /// By variable, the keys that it can take, and by key, the variables that can take it.
    keys_of: CsrLists<u32>,
    vars_of: CsrLists<u32>,
    loads: Vec<u32>,
    /// By key, in a breadth-first search: the variable that would move, and the key that it was reached from.
    parents: Vec<(u32, u32)>,
    queue: Vec<u32>,
    arcs: CsrLists<u32>,
    components: StrongComponents,
}

impl CardinalityFlow {
    fn bounds(&self, key: usize) -> (u32, u32) {
        self.0.bounds.get(key).copied().unwrap_or((0, u32::MAX))
    }

    fn read_domains(&self, view: &View, buffers: &mut Buffers) -> Result<(), WipeOut> {
        let (keys_of, free_key) = (&mut buffers.keys_of, self.0.bounds.len());
        keys_of.clear();
        for (var, members) in self.0.members.iter().enumerate() {
            view.spend(4 * members.len())?;
            let live = members.iter().filter(|&&(index, _)| view.store.contains(view.slots[var], index));
            let count = live.map(|&(_, key)| keys_of.push(var, key)).count() as u64;
            if view.store.size_up_to(view.slots[var], count) > count {
                keys_of.push(var, free_key as u32);
            }
        }
        let pairs = (0..view.arity())
            .flat_map(|var| keys_of.get(var).iter().map(move |&key| (key as usize, var as u32)));
        buffers.vars_of.regroup(free_key + 1, pairs);
        Ok(())
    }

    /// Moves one unit of load along a shortest path: off `start`, or with `is_filling` onto it.
    fn augment(
        &self,
        buffers: &mut Buffers,
        matched: &mut [u32],
        start: u32,
        is_filling: bool,
    ) -> Result<usize, WipeOut> {
        let Buffers { keys_of, vars_of, loads, parents, queue, .. } = buffers;
        parents.clear();
        parents.resize(loads.len(), (NONE, NONE));
        parents[start as usize].1 = start;
        queue.clear();
        queue.push(start);
        let (mut head, mut work) = (0, loads.len());
        let mut key = loop {
            let key = *queue.get(head).ok_or(WipeOut)?;
            let ((min, max), load) = (self.bounds(key as usize), loads[key as usize]);
            if if is_filling { load > min } else { load < max } {
                break key;
            }
            head += 1;
            for &var in
                vars_of.get(key as usize).iter().filter(|&&it| is_filling || matched[it as usize] == key)
            {
                let next = if is_filling {
                    std::slice::from_ref(&matched[var as usize])
                } else {
                    keys_of.get(var as usize)
                };
                work += next.len();
                for &next in next {
                    if parents[next as usize].1 == NONE {
                        parents[next as usize] = (var, key);
                        queue.push(next);
                    }
                }
            }
        };
        while key != start {
            let (var, parent) = parents[key as usize];
            let target = if is_filling { parent } else { key };
            loads[std::mem::replace(&mut matched[var as usize], target) as usize] -= 1;
            loads[target as usize] += 1;
            key = parent;
        }
        Ok(work)
    }

    fn run(&self, view: &mut View, matched: &mut [u32], buffers: &mut Buffers) -> Result<(), WipeOut> {
        self.read_domains(view, buffers)?;
        let (key_count, var_count) = (self.0.bounds.len() + 1, view.arity());
        buffers.loads.clear();
        buffers.loads.resize(key_count, 0);
        for (var, key) in matched[..var_count].iter_mut().enumerate() {
            let (keys, loads) = (buffers.keys_of.get(var), &mut buffers.loads);
            let has_room = |key: &u32| loads[*key as usize] < self.bounds(*key as usize).1;
            if !keys.contains(key) || !has_room(key) {
                *key = keys.iter().copied().find(has_room).unwrap_or(keys[0]);
            }
            loads[*key as usize] += 1;
        }
        for key in 0..key_count {
            let (min, max) = self.bounds(key);
            while !(min..=max).contains(&buffers.loads[key]) {
                view.spend(self.augment(buffers, matched, key as u32, buffers.loads[key] < min)?)?;
            }
        }

        let Buffers { keys_of, vars_of, loads, arcs, components, .. } = buffers;
        arcs.clear();
        for (key, &load) in loads.iter().enumerate() {
            let vars = vars_of.get(key).iter().filter(|&&var| matched[var as usize] == key as u32);
            vars.flat_map(|&var| keys_of.get(var as usize)).for_each(|&next| arcs.push(key, next));
            (load < self.bounds(key).1).then(|| arcs.push(key, key_count as u32));
        }
        (0..key_count)
            .filter(|&key| loads[key] > self.bounds(key).0)
            .for_each(|key| arcs.push(key_count, key as u32));
        if components.find(key_count + 1, arcs) == 1 {
            return Ok(());
        }
        for (var, members) in self.0.members.iter().enumerate() {
            let is_supported =
                |key: usize| components.component_of[key] == components.component_of[matched[var] as usize];
            let has_free_values = keys_of.get(var).last() == Some(&(key_count as u32 - 1));
            if has_free_values
                && !is_supported(key_count - 1)
                && view.slots[var].storage() != Storage::SparseRange
            {
                view.retain_at(var, |index| {
                    members.binary_search_by_key(&(index as u64), |it| it.0).is_ok()
                })?;
            }
            for &(index, _) in members.iter().filter(|it| !is_supported(it.1 as usize)) {
                view.apply_at(var, Atom::NotEqual(index))?;
            }
        }
        Ok(())
    }
}

impl Filter for CardinalityFlow {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_scratch(|view, matched| {
            view.with_workspace(|view, buffers| self.run(view, bytemuck::cast_slice_mut(matched), buffers))
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().optional()
    }

    fn scratch_words(&self) -> usize {
        self.0.members.len().div_ceil(2)
    }
}
