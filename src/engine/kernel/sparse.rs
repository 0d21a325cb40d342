//! The schedule for a network of any size. The queue holds blocks, and work is in proportion to what changes.

use fearless_simd::Simd;

use super::Vector;
use super::lanes::{Events, Lanes};
use crate::compile::Network;
use crate::engine::{ConflictSource, Halt, State};
use crate::propagator::Trigger;
use crate::store::Slot;
use crate::util::bits::{Block, Ones};
use crate::util::lane::Lane;

/// Blocks of a row that are gathered in one pass over a variable's values.
const CHUNK: usize = 4;

/// After a stop, another call resumes the work.
#[inline(always)]
pub fn propagate_to_fixpoint<S: Simd, L: Lane>(
    lanes: Lanes<S, L>,
    network: &Network,
    state: &mut State,
) -> Result<(), Halt> {
    loop {
        // A block stays queued until it is stable, so a chain of changes inside it finishes while it is in cache.
        while let Some(block) = state.store.first_uncommitted() {
            let (facts, snapshot) = (&network.facts[block], [state.store.blocks()[block]]);
            let (old, new) = (lanes.load(&state.store.committed_blocks()[block]), lanes.load(&snapshot[0]));
            let pending = std::mem::take(&mut state.pending_lanes[block]);
            let events = lanes.events(old, new, pending, facts, true);
            if events.changed == 0 {
                state.store.skip_uncommitted();
                continue;
            }
            let owners = &network.layout.owners[block * L::COUNT..][..L::COUNT];
            if events.emptied != 0 {
                state.conflict_source = ConflictSource::Var(owners[events.emptied.trailing_zeros() as usize]);
                return Err(Halt::WipeOut);
            }
            state.store.commit_block(block);
            state.touched.push(block);
            for lane in Ones(pending & lanes.differing(old, new) & facts.watched[0]) {
                state.notifier.notify(owners[lane], true);
            }
            if let Err(halt) = handle_events(lanes, network, state, block, &snapshot, &events) {
                state.pending_lanes[block] |= events.changed;
                return Err(halt);
            }
        }

        let Some(var) = state.changed_wide.first() else { break };
        let slot = network.layout.slots[var];
        // Its rank is kept with its first block, which must therefore be seen to change, and to change back.
        state.store.commit_block(*slot.blocks().start());
        state.touched.push(*slot.blocks().start());
        let size = state.store.size(slot) as usize;
        if size == 0 {
            state.conflict_source = ConflictSource::Var(slot.var());
            return Err(Halt::WipeOut);
        } else if size == 1 {
            state.queue.wake(&network.registry, slot.var(), Trigger::Fixed);
        }
        if size <= network.arcs.wake_size(slot.var()) {
            revise(lanes, network, state, slot)?;
        }
        state.changed_wide.pop();
    }
    state.notifier.has_changes = false;
    Ok(())
}

#[inline(always)]
fn handle_events<S: Simd, L: Lane>(
    lanes: Lanes<S, L>,
    network: &Network,
    state: &mut State,
    block: usize,
    snapshot: &[Block; 1],
    events: &Events,
) -> Result<(), Halt> {
    let (facts, owners) = (&network.facts[block], &network.layout.owners[block * L::COUNT..][..L::COUNT]);
    state.meter.spend(40)?;
    for lane in Ones(events.thinned) {
        state.changed_wide.push(owners[lane].index());
    }
    for lane in Ones(events.fixed & facts.watched[1]) {
        state.queue.wake(&network.registry, owners[lane], Trigger::Fixed);
    }
    for lane in Ones(events.fixed & facts.differing) {
        let (rows, value, lane) = (&network.arcs.differ, lanes.read(snapshot, lane), block * L::COUNT + lane);
        let blocks = &rows.blocks[rows.starts[lane] as usize..];
        for (targets, rows) in rows.spans.get(lane).chunks(64).zip(blocks.chunks(64)) {
            // Most neighbours have already lost the value, and reading is cheaper than narrowing.
            let (domains, mut hits) = (state.store.blocks(), 0);
            for (&target, row) in targets.iter().zip(rows).rev() {
                let old = lanes.load(&domains[target as usize]);
                hits = hits << 1 | u64::from(lanes.differing(old, lanes.exclude(old, row, value)) != 0);
            }
            for index in Ones(hits) {
                narrow(
                    lanes,
                    state,
                    targets[index] as usize,
                    lanes.exclude(!lanes.zero(), &rows[index], value),
                );
            }
        }
    }
    for lane in Ones(events.woken) {
        revise(lanes, network, state, network.layout.slot(owners[lane]))?;
    }
    Ok(())
}

/// Revises every arc that leaves a variable, other than by its `≠` row.
#[inline(always)]
fn revise<S: Simd, L: Lane>(
    lanes: Lanes<S, L>,
    network: &Network,
    state: &mut State,
    slot: Slot,
) -> Result<(), Halt> {
    let (arcs, lane) = (&network.arcs, network.layout.first_lane(slot));
    let span = arcs.supports.spans.get(lane);
    if !span.is_empty() {
        state.meter.spend(span.len() * (2 + state.store.size(slot) as usize))?;
        let mut rows = &arcs.supports.blocks[arcs.supports.starts[lane] as usize..];
        let (chunks, rest) = span.as_chunks::<CHUNK>();
        for targets in chunks {
            let supported = lanes.supported::<CHUNK>(rows, span.len(), state.store.bitset_indices(slot));
            for index in 0..CHUNK {
                narrow(lanes, state, targets[index] as usize, supported[index]);
            }
            rows = &rows[CHUNK..];
        }
        for (index, &target) in rest.iter().enumerate() {
            let [supported] = lanes.supported(&rows[index..], span.len(), state.store.bitset_indices(slot));
            narrow(lanes, state, target as usize, supported);
        }
    }
    revise_lone_arcs(network, state, slot)
}

#[inline(always)]
fn revise_lone_arcs(network: &Network, state: &mut State, slot: Slot) -> Result<(), Halt> {
    for &arc in network.arcs.lone(slot.var()) {
        let (supports, target) = (network.arcs.supports_of(arc), network.layout.slot(arc.target));
        state.meter.spend(4 + supports.work() / 8)?;
        if state.notifier.record(target, supports.revise(&mut state.store, slot, target)).is_err() {
            state.conflict_source = ConflictSource::Var(arc.target);
            return Err(Halt::WipeOut);
        }
    }
    Ok(())
}

#[inline(always)]
fn narrow<S: Simd, L: Lane>(lanes: Lanes<S, L>, state: &mut State, block: usize, kept: Vector<S, L>) {
    let old = lanes.load(&state.store.blocks()[block]);
    let changed = lanes.differing(old, old & kept);
    state.store.write_block(block, lanes.block(old & kept), changed != 0);
    state.pending_lanes[block] |= changed;
}
