//! The propagators of a network: where each keeps its state, and which events wake it.

use std::ops::Range;
use std::sync::Arc;

use super::lower::{Lowered, Role};
use crate::propagator::{Context, Filter, Listeners, Schedule, Trigger};
use crate::store::ranges::CELLS_PER_RANGE;
use crate::store::{Layout, Storage};
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

pub struct PropagatorEntry {
    pub filter: Arc<dyn Filter>,
    pub context: Context,
    pub scratch: Range<usize>,
    /// An index into the problem's primitives.
    pub primitive: u32,
    /// The estimated effort of a run.
    pub effort: u32,
    pub schedule: Schedule,
    pub role: Role,
}

impl PropagatorEntry {
    pub fn vars(&self) -> impl ExactSizeIterator<Item = VarId> + Clone {
        self.context.slots.iter().map(|slot| slot.var())
    }
}

/// Propagators to wake, as bits of one word of the set of all propagators.
#[derive(Clone, Copy, Default)]
pub struct Watcher {
    pub propagators: u64,
    pub word: u32,
    /// For a propagator that lists changes, which has a watcher to itself: the variable's position.
    pub position: Option<u32>,
}

/// All the propagators that an event wakes, where they are in one word and none lists changes.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub struct DirectWatchers {
    pub propagators: u64,
    /// [`Self::NONE`] where they have to be looked up.
    pub word: u32,
}

impl DirectWatchers {
    pub const NONE: u32 = u32::MAX;

    fn merge(self, watcher: &Watcher) -> Self {
        let is_direct = watcher.position.is_none() && (self.propagators == 0 || self.word == watcher.word);
        Self {
            propagators: self.propagators | watcher.propagators,
            word: if is_direct { watcher.word } else { Self::NONE },
        }
    }
}

/// The trigger that is specific to each cell of a range. An event on any cell is also a [`Trigger::Change`].
pub const CELL_TRIGGERS: [Trigger; CELLS_PER_RANGE] =
    [Trigger::Min, Trigger::Max, Trigger::Fixed, Trigger::Change];

pub struct PropagatorRegistry {
    pub entries: Vec<PropagatorEntry>,
    /// The optional propagators, which nothing wakes.
    pub optional: Vec<usize>,
    /// How many of those, from the first, may run during search.
    pub in_search_count: usize,
    pub listeners: Listeners,
    /// The store's memory starts with a bit for each propagator that is retired.
    pub memory_words: usize,
    pub scratch_words: usize,
    /// Whether any event wakes any propagator.
    pub has_watchers: bool,
    /// By range and cell.
    pub direct_watchers: Vec<[DirectWatchers; CELLS_PER_RANGE]>,
    watchers: [CsrLists<Watcher>; 4],
}

impl PropagatorRegistry {
    pub fn new(lowered: Vec<Lowered>, layout: &Layout) -> Self {
        let (mut memory_words, mut scratch_words) = (lowered.len().div_ceil(64), 0);
        let allocate = |total: &mut usize, words: usize| std::mem::replace(total, *total + words)..*total;
        let build_entry = |Lowered { primitive, mut scope, filter, role, guard, user_scope }| {
            let slots: Box<[_]> = scope.iter().map(|&var| layout.slot(var)).collect();
            let mut schedule = filter.schedule();
            scope.compact_sort();
            schedule.idempotent &= scope.is_sorted_by(|a, b| a < b);
            schedule.exact &= slots.iter().all(|slot| slot.storage() != Storage::SparseRange);
            schedule.optional |= role == Role::Batched;
            schedule.lists_changes &= !schedule.optional;
            let words =
                slots.iter().map(|slot| if slot.is_range() { 2 } else { slot.word_count() }).sum::<usize>();
            let effort = (15
                + words * if schedule.optional { 2 } else { usize::from(!schedule.lists_changes) })
                as u32;
            let memory = allocate(&mut memory_words, filter.memory_words());
            let context =
                Context { slots, memory: memory.start as u32..memory.end as u32, guard, user_scope };
            let scratch = allocate(&mut scratch_words, filter.scratch_words());
            PropagatorEntry { filter, context, scratch, primitive, effort, schedule, role }
        };
        let entries: Vec<_> = lowered.into_iter().map(build_entry).collect();
        let is_optional =
            |&index: &usize| entries[index].schedule.optional && entries[index].role != Role::Batched;
        let mut optional: Vec<_> = (0..entries.len()).filter(is_optional).collect();
        optional.compact_sort_by_key(|&index| entries[index].schedule.outside_search);
        let subscriptions = list_subscriptions(&entries);
        let watchers = subscriptions.each_ref().map(|it| merge_watchers(it, layout.slots.len()));
        let find_direct = |&(var, _): &(VarId, u64)| {
            let merge = |direct, trigger: Trigger| {
                watchers[trigger as usize].get(var.index()).iter().fold(direct, DirectWatchers::merge)
            };
            let on_change = merge(DirectWatchers::default(), Trigger::Change);
            CELL_TRIGGERS.map(|trigger| merge(on_change, trigger))
        };
        Self {
            direct_watchers: layout.ranges.iter().map(find_direct).collect(),
            in_search_count: optional.partition_point(|&index| !entries[index].schedule.outside_search),
            listeners: find_listeners(&subscriptions[Trigger::Change as usize], layout),
            watchers,
            has_watchers: entries.iter().any(|entry| !entry.schedule.optional),
            entries,
            optional,
            memory_words,
            scratch_words,
        }
    }

    #[inline(always)]
    pub fn watchers(&self, var: VarId, trigger: Trigger) -> &[Watcher] {
        self.watchers[trigger as usize].get(var.index())
    }

    /// By variable, the indices of the propagators that have it in their scope.
    pub fn group_by_var(&self, var_count: usize) -> CsrLists<u32> {
        let pairs = self
            .entries
            .iter()
            .zip(0..)
            .flat_map(|(it, index)| it.vars().map(move |var| (var.index(), index)));
        CsrLists::group(var_count, pairs)
    }
}

/// A variable's index, and one propagator that it wakes.
type Subscription = (usize, Watcher);

/// By trigger, with `Bounds` as both `Min` and `Max`.
fn list_subscriptions(entries: &[PropagatorEntry]) -> [Vec<Subscription>; 4] {
    let mut lists: [Vec<_>; 4] = Default::default();
    for (index, entry) in entries.iter().enumerate().filter(|it| !it.1.schedule.optional) {
        for (position, slot) in entry.context.slots.iter().enumerate() {
            let trigger = entry.filter.trigger_at(position).unwrap_or(entry.schedule.trigger);
            let triggers: &[_] = match trigger {
                Trigger::Fixed if slot.is_range() && slot.size() == 2 => &[Trigger::Change],
                Trigger::Min | Trigger::Max | Trigger::Bounds if !slot.is_range() => &[Trigger::Change],
                Trigger::Bounds => &[Trigger::Min, Trigger::Max],
                _ => &[trigger],
            };
            let position = entry.schedule.lists_changes.then_some(position as u32);
            let watcher = Watcher { propagators: 1 << (index % 64), word: (index / 64) as u32, position };
            triggers.iter().for_each(|&trigger| lists[trigger as usize].push((slot.var().index(), watcher)));
        }
    }
    lists
}

fn find_listeners(subscriptions: &[Subscription], layout: &Layout) -> Listeners {
    let listening = subscriptions.iter().filter(|it| !layout.slots[it.0].is_range());
    if listening.clone().next().is_none() {
        return Listeners::None;
    } else if listening.clone().any(|(_, watcher)| watcher.word >= 2 || watcher.position.is_some()) {
        return Listeners::Many;
    }
    let mut bits = vec![[0; 2]; layout.slots.len()];
    listening.for_each(|&(var, watcher)| bits[var][watcher.word as usize] |= watcher.propagators);
    Listeners::Few(bits.into())
}

fn merge_watchers(subscriptions: &[Subscription], var_count: usize) -> CsrLists<Watcher> {
    let (singles, mut merged) =
        (CsrLists::group(var_count, subscriptions.iter().copied()), CsrLists::default());
    for var in 0..if singles.items().is_empty() { 0 } else { var_count } {
        for run in singles.get(var).chunk_by(|a, b| a.word == b.word && a.position.or(b.position).is_none()) {
            let propagators = run.iter().fold(0, |all, watcher| all | watcher.propagators);
            merged.push(var, Watcher { propagators, ..run[0] });
        }
    }
    merged
}
