//! A count keeps to its memory budget. This test has a process to itself, since it limits the heap.

use std::alloc::System;

use arcwise::constraints::all_different;
use arcwise::{CountingMethod, Error, Model};
use cap::Cap;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const BUDGET: usize = 8 << 20;

#[test]
fn a_count_keeps_to_its_budget() -> arcwise::Result<()> {
    let before = HEAP.allocated();
    for (size, is_a_sum) in [(30, false), (60, false), (100, false), (3000, true)] {
        let mut model = Model::new();
        let xs = model.vars(if is_a_sum { 4 } else { size }, 0..size as i64);
        if is_a_sum {
            model.add((3 * xs[0] + 5 * xs[1] - 7 * xs[2] + xs[3]).equals(size as i64));
        } else {
            model.add(all_different(&xs));
        }
        let solver = model.solver()?.count_by(CountingMethod::Decomposition).node_limit(200_000);
        assert!(matches!(solver.memory_budget(BUDGET).count(), Err(Error::Stopped(_))));
    }
    // The margin is for the model and its searches.
    let peak = HEAP.max_allocated() - before;
    assert!((BUDGET / 2..BUDGET + BUDGET / 8).contains(&peak), "{peak} bytes");
    Ok(())
}
