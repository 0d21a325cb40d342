//! The schedule for a network of `N` blocks. It works in waves: every variable that one wave woke is revised
//! against the same snapshot, so that the revisions overlap in the processor, and one comparison finds the next.

use fearless_simd::Simd;

use super::lanes::Lanes;
use super::{Move, Vector};
use crate::compile::{GroupBlock, MAX_DENSE_BLOCKS, Network, Nibbles};
use crate::engine::{ConflictSource, Halt, State};
use crate::propagator::Trigger;
use crate::store::Store;
use crate::util::bits::{BLOCK_WORDS, Block, Ones, low_bits};
use crate::util::lane::Lane;

/// A set of the lanes of all the blocks.
#[derive(Clone, Copy, Default)]
struct LaneSet([u64; MAX_DENSE_BLOCKS]);

impl LaneSet {
    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    #[inline(always)]
    fn remove<L: Lane>(&mut self, block: usize, lanes: u64) {
        self.0[block * L::COUNT / 64] &= !(lanes << (block * L::COUNT % 64));
    }

    #[inline(always)]
    fn add<L: Lane>(&mut self, block: usize, lanes: u64) {
        self.0[block * L::COUNT / 64] |= lanes << (block * L::COUNT % 64);
    }
}

/// Runs the body for each lane in a set. A macro, because a closure might not be inlined.
macro_rules! for_lanes {
    ($lane:ident in $set:expr => $body:block) => {
        for word in 0..(N * L::COUNT).div_ceil(64) {
            for bit in Ones($set.0[word]) {
                let $lane = 64 * word + bit;
                $body
            }
        }
    };
}

#[inline(always)]
pub fn propagate_to_fixpoint<S: Simd, L: Lane, const N: usize>(
    lanes: Lanes<S, L>,
    network: &Network,
    state: &mut State,
    first: Move,
) -> Result<(), Halt> {
    state.meter.add_effort(40 * N);
    let store = &mut state.store;
    let (committed, entered, mut domains) = enter::<S, L, N>(lanes, store, first);
    let (facts, arcs) = (&network.facts[..N], &network.arcs);
    let has_tables = !arcs.supports.blocks.is_empty();
    let nibbles = network.nibbles.get().and_then(Option::as_ref).filter(|_| state.uses_nibbles);
    let mut forced = if matches!(first, Move::Start) { low_bits(L::COUNT) } else { 0 };
    let mut seen = committed;
    let [mut woken, mut wide] = [LaneSet::default(); 2];
    // Where any revision is as cheap as that of a fixed variable, putting those first only adds waves.
    let tabled_first = if nibbles.is_some_and(|it| it.count * N <= 4) { 0 } else { u64::MAX };
    loop {
        let (mut newly_fixed, mut emptied) = (0, 0);
        let [mut differing, mut tabled] = [LaneSet::default(); 2];
        let current = &mut store.blocks_mut()[0][..N];
        for block in 0..N {
            let events = lanes.events(seen[block], domains[block], forced, &facts[block], has_tables);
            current[block] = lanes.block(domains[block]);
            let first = events.fixed & tabled_first;
            newly_fixed |= first | events.fixed & facts[block].differing;
            emptied |= events.emptied;
            differing.add::<L>(block, events.fixed & facts[block].differing);
            tabled.add::<L>(block, first & events.woken);
            woken.add::<L>(block, events.woken);
            woken.remove::<L>(block, first);
            wide.add::<L>(block, events.changed & facts[block].wide);
        }
        if emptied != 0 {
            let mut empty = LaneSet::default();
            for block in 0..N {
                empty.add::<L>(block, lanes.empty(domains[block]) & !facts[block].wide);
            }
            for_lanes!(lane in empty => {
                state.conflict_source = ConflictSource::Var(network.layout.owners[lane]);
                return Err(Halt::WipeOut);
            });
        }
        (seen, forced) = (domains, 0);
        // The cheap steps go first: each may spare the costly ones, or lead to a wipe-out without them.
        if newly_fixed != 0 {
            for_lanes!(lane in differing => {
                let row = &arcs.differ.blocks[arcs.differ.starts[lane] as usize..][..N];
                let value = lanes.read(current, lane);
                for block in 0..N {
                    domains[block] = lanes.exclude(domains[block], &row[block], value);
                }
            });
            for_lanes!(lane in tabled => {
                let value = lanes.read(current, lane).into().trailing_zeros() as usize;
                let row = &arcs.supports.blocks[arcs.supports.starts[lane] as usize + value * N..];
                intersect::<S, L, N>(&mut domains, lanes.load_all(row));
            });
            continue;
        }
        if woken.is_empty() && wide.is_empty() {
            let mut assigned = false;
            for groups in &network.groups {
                match assign_hidden_singles::<S, L, N>(lanes, groups, current, &mut domains) {
                    Ok(any) => assigned |= any,
                    Err(lane) => {
                        state.conflict_source = ConflictSource::Var(network.layout.owners[lane]);
                        return Err(Halt::WipeOut);
                    }
                }
            }
            if assigned {
                continue;
            }
            break;
        }
        let (woken, wide) = (std::mem::take(&mut woken), std::mem::take(&mut wide));
        if let Some(Nibbles { count, rows }) = nibbles {
            for_lanes!(lane in woken => {
                let picks = NibblePicks { domain: lanes.read(current, lane).into(), nibbles: 0..*count };
                intersect::<S, L, N>(&mut domains, lanes.supported(&rows[lane * count * 16 * N..], N, picks));
            });
        } else {
            for_lanes!(lane in woken => {
                let rows = &arcs.supports.blocks[arcs.supports.starts[lane] as usize..];
                intersect::<S, L, N>(&mut domains, lanes.supported(rows, N, Ones(lanes.read(current, lane).into())));
            });
        }
        if network.layout.has_wide {
            let mut last = None;
            for_lanes!(lane in wide => {
                let slot = network.layout.slot(network.layout.owners[lane]);
                if last.replace(slot.var()) == Some(slot.var()) {
                    continue;
                }
                let size = store.size(slot) as usize;
                if size == 0 {
                    state.conflict_source = ConflictSource::Var(slot.var());
                    return Err(Halt::WipeOut);
                }
                if size == 1 {
                    state.queue.wake(&network.registry, slot.var(), Trigger::Fixed);
                }
                if size <= arcs.wake_size(slot.var()) {
                    let rows = &arcs.supports.blocks[arcs.supports.starts[network.layout.first_lane(slot)] as usize..];
                    intersect::<S, L, N>(&mut domains, lanes.supported(rows, N, store.bitset_indices(slot)));
                }
            });
        }
    }

    for (committed, domains) in store.blocks_mut()[1][..N].iter_mut().zip(domains) {
        *committed = lanes.block(domains);
    }
    if network.registry.has_watchers {
        let [mut narrowed, mut fixed] = [LaneSet::default(); 2];
        for block in 0..N {
            let [on_change, on_fixed] = facts[block].watched;
            narrowed.add::<L>(block, lanes.differing(entered[block], domains[block]) & on_change);
            fixed.add::<L>(
                block,
                lanes.events(committed[block], domains[block], 0, &facts[block], false).fixed & on_fixed,
            );
        }
        for_lanes!(lane in narrowed => {
            state.notifier.notify(network.layout.owners[lane], true);
        });
        for_lanes!(lane in fixed => {
            state.queue.wake(&network.registry, network.layout.owners[lane], Trigger::Fixed);
        });
    }
    state.notifier.has_changes = false;
    Ok(())
}

/// The row that each nibble of a domain picks.
struct NibblePicks {
    domain: u64,
    nibbles: std::ops::Range<usize>,
}

impl Iterator for NibblePicks {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let pick = 16 * self.nibbles.next()? + (self.domain % 16) as usize;
        self.domain /= 16;
        Some(pick)
    }
}

type Domains<S, L, const N: usize> = [Vector<S, L>; N];

/// Makes the move. Returns the domains as last committed, as the notifier knows them, and as they are now.
#[inline(always)]
fn enter<S: Simd, L: Lane, const N: usize>(
    lanes: Lanes<S, L>,
    store: &mut Store,
    first: Move,
) -> (Domains<S, L, N>, Domains<S, L, N>, Domains<S, L, N>) {
    let (committed, word, dropped): (Domains<S, L, N>, _, _) = match first {
        Move::Start | Move::Stay => {
            let current = lanes.load_all(store.blocks());
            return (lanes.load_all(store.committed_blocks()), current, current);
        }
        Move::Push { word, dropped } => {
            store.push_blocks(N);
            (lanes.load_all(store.committed_blocks()), word, dropped)
        }
        Move::Pop { word, dropped } => (lanes.load_all(&store.pop_blocks::<N>()), word, dropped),
    };
    let mut domains = committed;
    for (block, domains) in domains.iter_mut().enumerate() {
        *domains &= !lanes.in_word(u64::from(word).wrapping_sub((block * BLOCK_WORDS) as u64), dropped);
    }
    (committed, committed, domains)
}

#[inline(always)]
fn intersect<S: Simd, L: Lane, const N: usize>(domains: &mut Domains<S, L, N>, kept: Domains<S, L, N>) {
    for block in 0..N {
        domains[block] &= kept[block];
    }
}

/// Assigns each value that only one member of a group has, and says whether there was any. Fails,
/// with a lane to blame, if a group's open members have fewer values than they need.
///
/// `snapshot` is at the fixpoint of the `≠` rows, so no open member has a value that a fixed one took.
#[inline(always)]
fn assign_hidden_singles<S: Simd, L: Lane, const N: usize>(
    lanes: Lanes<S, L>,
    groups: &GroupBlock,
    snapshot: &[Block],
    domains: &mut Domains<S, L, N>,
) -> Result<bool, usize> {
    let before = lanes.load_all::<N>(snapshot);
    let mut open = LaneSet::default();
    for (block, domains) in before.into_iter().enumerate() {
        open.add::<L>(block, lanes.open(domains));
    }
    // One lane for each group: the values seen once or more, those seen twice or more, and its open members.
    let [mut once, mut twice, mut members] = [lanes.zero(); 3];
    let memberships = &groups.memberships[..N * L::COUNT];
    for_lanes!(lane in open => {
        let membership = lanes.load(&memberships[lane]);
        let values = membership & lanes.splat(lanes.read(snapshot, lane));
        twice |= once & values;
        once |= values;
        members -= membership;
    });
    let starved = lanes.below_size(once, members);
    if starved != 0 {
        let row = lanes.load_all::<N>(&groups.members[starved.trailing_zeros() as usize * N..]);
        let mut blamed = LaneSet::default();
        for block in 0..N {
            blamed.add::<L>(block, lanes.open(row[block] & before[block]));
        }
        for_lanes!(lane in blamed => {
            return Err(lane);
        });
    }
    let last = [lanes.block(once & !twice)];
    let groups_with_any = lanes.differing(once, twice);
    if groups_with_any == 0 {
        return Ok(false);
    }
    let mut forced = [lanes.zero(); N];
    for group in Ones(groups_with_any) {
        let row = lanes.load_all::<N>(&groups.members[group * N..]);
        for block in 0..N {
            forced[block] |= row[block] & lanes.splat(lanes.read(&last, group));
        }
    }
    for block in 0..N {
        let forced = forced[block] & before[block];
        // A variable that two values need is left with neither.
        let only = lanes.select(lanes.without_lowest(forced), forced, lanes.zero());
        domains[block] &= lanes.select(forced, before[block], only);
    }
    Ok(true)
}
