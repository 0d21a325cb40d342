//! Counting with one layer in memory at a time.
//!
//! Each state carries the number of ways to reach it. At a fork the costliest part goes on in that way, and
//! the others are counted from below, in a [`Graph`] that is dropped at once.

use std::ops::Range;

use num_bigint::BigUint;

use super::graph::Graph;
use super::layers::{Branch, Frontier, Layer};
use super::limbs::{Counts, Product};
use super::scheduler::{CountResult, CountScheduler};

pub fn count(frontier: &mut Frontier, scheduler: &mut CountScheduler) -> CountResult<BigUint> {
    let mut total = Product::default();
    let mut factors = scheduler.defer(vec![(Layer::start(), 0..frontier.plan.order.len())]);
    while let Some(factor) = factors.pop() {
        let Some(count) = follow(frontier, factor, &mut factors, scheduler)? else {
            return Ok(BigUint::ZERO);
        };
        total.include(count, scheduler)?;
    }
    Ok(total.finish(1, scheduler)?.get(0))
}

/// The count from a layer of one state, or `None` for zero. Parts that turn out to be the same for every
/// state are left out, and added to `factors`.
fn follow(
    frontier: &mut Frontier,
    (layer, mut span): (Layer, Range<usize>),
    factors: &mut Vec<(Layer, Range<usize>)>,
    scheduler: &mut CountScheduler,
) -> CountResult<Option<Counts>> {
    let (residual, plan) = (frontier.residual, frontier.plan);
    let is_visible = |span: &Range<usize>| !residual.hidden[plan.order[span.start] as usize];
    let (mut layer, mut ways) = (scheduler.defer(layer), scheduler.defer(Counts::ones(1)));
    while !span.is_empty() && layer.len() > 0 {
        let bytes = ways.bytes();
        scheduler.hold(bytes)?;
        if plan.is_one_tree(&span) && is_visible(&span) {
            frontier.step(&mut layer, span.start, false, scheduler)?;
            *ways = ways.send(&frontier.edges.sources, &frontier.edges.targets, layer.len(), scheduler)?;
            span.start += 1;
        } else {
            let mut branches = frontier.fork(&layer, span, scheduler)?;
            // Whether a hidden part can be completed is not a sum over states, so it cannot be streamed.
            let streams = |at: &usize| is_visible(&branches[*at].span) && branches[*at].layer.len() > 1;
            let work = |at: &usize| plan.work(branches[*at].span.clone());
            let main = (0..branches.len()).filter(streams).max_by(|a, b| work(a).total_cmp(&work(b)));
            let main = main.map(|main| branches.swap_remove(main));
            let mut product = Product::default();
            while let Some(branch) = branches.pop() {
                scheduler.spend(10)?;
                scheduler.held -= branch.bytes();
                if branch.layer.len() == 1 && is_visible(&branch.span) {
                    factors.push((branch.layer, branch.span));
                } else {
                    let counts = Graph::count(frontier, branch.layer, branch.span, scheduler)?;
                    product.include(counts.pick(&branch.states, scheduler)?, scheduler)?;
                }
            }
            scheduler.held -= main.as_ref().map_or(0, Branch::bytes);
            let main = main.unwrap_or_else(|| Branch {
                span: 0..0,
                layer: Layer::start(),
                states: vec![0; ways.len()],
            });
            let terms = main.states.iter().enumerate().map(|(state, &there)| [state, state, there as usize]);
            *ways = ways.send_products(
                &product.finish(ways.len(), scheduler)?,
                terms,
                main.layer.len(),
                scheduler,
            )?;
            (*layer, span) = (main.layer, main.span);
        }
        scheduler.held -= bytes;
    }
    Ok((ways.bits() > 0).then(|| ways.into_inner()))
}
