//! Guessing the size of each layer of a plan, in bits.
//!
//! There are two ways to see a layer, and the smaller is believed: as its fields, each varying freely, or as
//! the values of its *context*, the earlier variables that are tied to later ones.

use super::Plan;
use super::graph::{ConstraintGraph, SHORT_SCOPE};
use crate::count::residual::{Residual, Width};
use crate::count::scheduler::{CountResult, CountScheduler, EDGE_WORK, STEP_WORK};
use crate::count::stars::correct_bits;

/// A larger context is not followed: the fields have to speak for it.
const LARGEST_CONTEXT: usize = 64;

/// How many of a variable's earlier links are taken to restrict its values.
const MAX_LINKS: usize = 8;

/// Keeps hopeless plans finite, and still in order.
const MAX_BITS: f64 = 900.0;

/// The work of a count whose layers are all tiny.
pub fn least_work(residual: &Residual) -> f64 {
    (STEP_WORK * residual.len() + 4 * EDGE_WORK * residual.values.items().len()) as f64
}

/// The fields that are open before a position, or that it touches.
#[derive(Clone, Copy, Default)]
struct Fields {
    /// The bits of those of variables and short scopes, for which the context can stand in.
    short: f64,
    long: f64,
    /// The bits of the stars.
    frontier: f64,
    touched_bits: f64,
    touched: usize,
}

/// For each position, the expected work of its step, and of its subtree.
pub fn works(
    graph: &ConstraintGraph,
    plan: &Plan,
    scheduler: &mut CountScheduler,
) -> CountResult<Vec<(f64, f64)>> {
    let residual = graph.residual;
    let value_bits: Vec<f32> = (0..graph.len()).map(|var| (residual.size(var) as f32).log2()).collect();
    let mut fields = field_changes(graph, plan, &value_bits, scheduler)?;
    let mut contexts = Contexts::new(graph, plan, &value_bits);
    let mut works = vec![(0.0, 0.0); graph.len()];
    for (position, &var) in plan.order.iter().enumerate().rev() {
        let (mut own, mut below, mut children) = (fields[position], 0.0, 0);
        for child in plan.trees(position + 1..plan.ends[position] as usize).map(|tree| tree.start) {
            (own.short, own.long) = (own.short + fields[child].short, own.long + fields[child].long);
            own.frontier += fields[child].frontier;
            (below, children) = (below + works[child].1, children + 1);
        }
        fields[position] = own;
        let short = own.short.min(contexts.rise_to(var, children, scheduler)?);
        let bits = (short + own.long + correct_bits(own.frontier)).clamp(0.0, MAX_BITS);
        let (states, classes) = (bits.exp2(), bits.min(own.touched_bits).exp2());
        let per_edge = (EDGE_WORK + if children > 1 { 10 * children } else { 0 }) as f64 + own.short / 32.0;
        let per_value = states * per_edge + classes * (8 * own.touched) as f64;
        let work = STEP_WORK as f64 + per_value * residual.size(var as usize) as f64;
        works[position] = (work, work + below);
    }
    Ok(works)
}

/// A field's growth is added at the position where it closes and taken off where it grew, so that the sum
/// over a subtree is what is open at its root.
fn field_changes(
    graph: &ConstraintGraph,
    plan: &Plan,
    value_bits: &[f32],
    scheduler: &mut CountScheduler,
) -> CountResult<Vec<Fields>> {
    let residual = graph.residual;
    let mut changes = vec![Fields::default(); graph.len()];
    let mut domain_bits = vec![0f32; graph.len()];
    let mut readings = vec![Reading::default(); graph.scope_count()];
    for (position, &var) in plan.order.iter().enumerate() {
        scheduler.spend(10 + 8 * graph.extent(var))?;
        let (bits, links) = (value_bits[var as usize], residual.links.get(var as usize));
        let (mut touched_bits, mut touched) = (domain_bits[var as usize], 1);
        for other in links.chunk_by(|a, b| a.other == b.other).map(|links| links[0].other as usize) {
            let closes = plan.positions[other] as usize;
            if closes > position {
                let subsets = match residual.size(other) {
                    size @ ..4 => [1.0, 2.6][size - 2],
                    size => size as f32,
                };
                let (old, new) = (domain_bits[other], (domain_bits[other] + bits).min(subsets));
                changes[closes].short += f64::from(new - old);
                changes[position].short -= f64::from(new - old);
                (domain_bits[other], touched_bits, touched) = (new, touched_bits + old, touched + 1);
            }
        }
        for (scope, members) in graph.scopes(var) {
            let reading = &mut readings[scope];
            let (old, since, star) = (reading.bits, reading.position, graph.find_star(scope));
            let mut hold = |at: usize, bits: f32| {
                let Fields { short, long, frontier, .. } = &mut changes[at];
                let plain = if members.len() <= SHORT_SCOPE { short } else { long };
                *(if star.is_some() { frontier } else { plain }) += f64::from(bits);
            };
            hold(position, old);
            hold(since, -old);
            (reading.position, reading.members) = (position, reading.members + 1);
            if let Some(star) = star {
                let has_entered =
                    star.centre.is_none_or(|it| plan.positions[it as usize] as usize <= position);
                reading.bits = if has_entered { star.estimate_bits(reading.members) } else { 0.0 };
            } else {
                reading.read(bits, residual.scopes[scope].width);
                (touched_bits, touched) = (touched_bits + old, touched + 2);
            }
        }
        (changes[position].touched_bits, changes[position].touched) = (touched_bits.into(), touched);
    }
    Ok(changes)
}

/// A scope that has been read up to a position.
#[derive(Clone, Copy, Default)]
struct Reading {
    position: usize,
    members: usize,
    /// The logarithms of the number of assignments so far, of the subsets of that size, and of the states.
    value_bits: f32,
    subset_bits: f32,
    bits: f32,
}

impl Reading {
    fn read(&mut self, value_bits: f32, width: Width) {
        self.value_bits += value_bits;
        self.bits = self.value_bits.min(match width {
            Width::Bits(bits) => bits,
            Width::Subsets(values) => {
                let unused = (values + 1).saturating_sub(self.members).max(1);
                self.subset_bits += (unused as f32 / self.members as f32).log2();
                self.subset_bits.max(0.0)
            }
            Width::Frontier | Width::Unmerged => f32::INFINITY,
        });
    }
}

/// The contexts of the subtrees that have been passed on the way up and await their parents.
struct Contexts<'a> {
    graph: &'a ConstraintGraph<'a>,
    positions: &'a [u32],
    value_bits: &'a [f32],
    /// The contexts end to end, with where each starts and whether it outgrew [`LARGEST_CONTEXT`].
    members: Vec<u32>,
    starts: Vec<(usize, bool)>,
    /// For each variable, the last one in whose context it was seen.
    seen_by: Vec<u32>,
}

impl<'a> Contexts<'a> {
    fn new(graph: &'a ConstraintGraph, plan: &'a Plan, value_bits: &'a [f32]) -> Self {
        let seen_by = vec![u32::MAX; graph.len()];
        Self {
            graph,
            positions: &plan.positions,
            value_bits,
            members: Vec::new(),
            starts: Vec::new(),
            seen_by,
        }
    }

    /// Replaces the contexts of the variable's children with its own, and returns the bits of that.
    fn rise_to(&mut self, var: u32, children: usize, scheduler: &mut CountScheduler) -> CountResult<f64> {
        let Self { graph, positions, members, seen_by, .. } = self;
        let merged = self.starts.drain(self.starts.len() - children..);
        let (start, mut outgrown) = merged.fold((members.len(), false), |a, b| (a.0.min(b.0), a.1 || b.1));
        members.extend(graph.neighbours(var));
        scheduler.spend(40 + 8 * (members.len() - start))?;
        let mut end = start;
        for at in start..members.len() {
            let other = members[at] as usize;
            if positions[other] < positions[var as usize]
                && std::mem::replace(&mut seen_by[other], var) != var
            {
                members[end] = other as u32;
                end += 1;
            }
        }
        outgrown |= end - start > LARGEST_CONTEXT;
        members.truncate(if outgrown { start } else { end });
        self.starts.push((start, outgrown));
        let free_bits = |&member: &u32| {
            let links = graph.residual.links.get(member as usize).iter().take(2 * MAX_LINKS);
            let within = links.filter(|link| link.other < member && seen_by[link.other as usize] == var);
            (self.value_bits[member as usize] - within.map(|link| link.tightness).sum::<f32>()).max(0.0)
        };
        Ok(if outgrown { f64::INFINITY } else { members[start..].iter().map(free_bits).sum::<f32>().into() })
    }
}
