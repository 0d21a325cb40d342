//! Gathers short equations into batches, each of which one vector propagates at once.

use std::sync::Arc;

use super::lower::{Lowered, Lowering, Role};
use crate::propagators::linear::{Batch, LinearDomain};
use crate::store::Layout;
use crate::util::lane::Lane;
use crate::util::simd::Tuned;
use crate::util::sorting::CompactSort;

/// Fewer equations than this are faster one by one.
const MIN_BATCH_SIZE: usize = 3;

pub fn add_batches(lowering: &mut Lowering, layout: &Layout, simd: Tuned) {
    let equations = std::mem::take(&mut lowering.batchable);
    let (narrow, wide) = equations.into_iter().partition(|(_, equation)| equation.width() <= 32);
    add_batches_of::<u32>(&mut lowering.output, narrow, layout, simd);
    add_batches_of::<u64>(&mut lowering.output, wide, layout, simd);
}

fn add_batches_of<L: Lane>(
    output: &mut Vec<Lowered>,
    mut equations: Vec<(usize, Arc<LinearDomain<u64>>)>,
    layout: &Layout,
    simd: Tuned,
) {
    // The sort is stable, since equations that are posted together tend to be woken together.
    equations.compact_sort_by_key(|(_, equation)| equation.arity());
    for chunk in equations.chunks(L::COUNT).filter(|chunk| chunk.len() >= MIN_BATCH_SIZE) {
        chunk.iter().for_each(|&(index, _)| output[index].role = Role::Batched);
        let batch = Batch::<_, L>::new(simd, &Vec::from_iter(chunk.iter().map(|it| &*it.1)), layout);
        let (primitive, scope) = (output[chunk[0].0].primitive, batch.scope[..].into());
        output.push(Lowered {
            primitive,
            scope,
            filter: Arc::new(batch),
            role: Role::Redundant,
            guard: None,
            user_scope: None,
        });
    }
}
