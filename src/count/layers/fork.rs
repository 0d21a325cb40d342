//! Dividing a layer among parts of the plan that no constraint joins.

use std::ops::Range;

use super::{Frontier, Layer};
use crate::count::scheduler::{CountResult, CountScheduler};
use crate::util::budget::deferred_drop::DeferredDrop;
use crate::util::sorting::CompactSort;

/// One part's view of a layer.
pub struct Branch {
    /// The part's positions in the plan: one tree.
    pub span: Range<usize>,
    /// The states as far as they concern this part.
    pub layer: Layer,
    /// For each state of the whole layer, which of those it is.
    pub states: Vec<u32>,
}

impl Branch {
    /// What [`Frontier::fork`] charges to the budget for it.
    pub fn bytes(&self) -> usize {
        self.layer.bytes() + 4 * self.states.len()
    }
}

impl Frontier<'_> {
    /// A branch for each tree in `span`. Their memory is held until the caller gives it back.
    pub fn fork<'a>(
        &mut self,
        layer: &Layer,
        span: Range<usize>,
        scheduler: &mut CountScheduler<'a>,
    ) -> CountResult<DeferredDrop<'a, Vec<Branch>>> {
        let (residual, plan) = (self.residual, self.plan);
        scheduler.spend(10 * layer.fields.len())?;
        // A field belongs to the tree of the next variable to touch it, which is that of the last.
        let with_position = |&number: &u32| {
            let reader = self.fields[number as usize].as_ref()?.reader.as_ref();
            let var = reader.map_or(Some(number), |reader| residual.number(reader.next_var()))?;
            Some((plan.positions[var as usize] as usize, number))
        };
        let mut fields: Vec<_> = layer.fields.iter().filter_map(with_position).collect();
        fields.compact_sort();
        let mut rest = &fields[..];
        let mut branches = scheduler.defer(Vec::new());
        for span in plan.trees(span) {
            let (own, later) = rest.split_at(rest.partition_point(|&(position, _)| position < span.end));
            let branch =
                self.branch(layer, span, own.iter().map(|&(_, number)| number).collect(), scheduler)?;
            scheduler.hold(branch.bytes())?;
            branches.push(branch);
            rest = later;
        }
        Ok(branches)
    }

    /// The keys of a branch are the words that hold its fields, with the other fields cleared.
    fn branch(
        &mut self,
        whole: &Layer,
        span: Range<usize>,
        fields: Vec<u32>,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Branch> {
        scheduler.spend(150 + 10 * fields.len())?;
        let open = fields.iter().filter_map(|&number| self.fields[number as usize].as_ref());
        let mut words: Vec<usize> = open.flat_map(|field| field.list_words()).collect();
        words.compact_sort();
        words.dedup();
        words.resize(words.len().max(1), 0);
        let mut used = vec![0; words.len()];
        for &number in &fields {
            if let Some(field) = &mut self.fields[number as usize] {
                field.place.word = words.partition_point(|&word| word < field.place.word);
                field.list_words().for_each(|word| used[word] |= field.place.mask);
            }
        }
        self.weigh(whole, scheduler);
        scheduler.make_room(16 * words.len() * whole.len())?;
        let mut states = Vec::new();
        if words.len() == whole.used.len() {
            self.next.number_masked(&whole.keys, &used, &mut states, scheduler)?;
        } else {
            let keys =
                whole.keys.chunks(whole.used.len()).flat_map(|key| words.iter().map(|&word| key[word]));
            self.next.number_masked(&keys.collect::<Vec<_>>(), &used, &mut states, scheduler)?;
        }
        Ok(Branch { span, layer: Layer { keys: self.next.keys.clone(), used, fields }, states })
    }
}
