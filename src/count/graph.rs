//! Every layer of a count, kept: a graph of choices and forks in which each solution is one walk.
//!
//! Building goes down the plan and counting comes back up. Going down once more gives marginals or a sample.

use std::ops::Range;

use num_bigint::BigUint;
use rand::Rng;

use super::layers::{Branch, Edges, Frontier, Layer};
use super::limbs::{Counts, Product, sample_below};
use super::scheduler::{CountResult, CountScheduler};
use crate::util::budget::deferred_drop::{DeferredDrop, Release};
use crate::util::budget::{Budget, Meter, StopReason};
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;

/// A layer, by what follows it.
enum Node {
    /// Nothing: every state is one solution.
    End,
    /// A variable, whose edges lead to the next node. A hidden one asks only whether there is a way on.
    Choice { var: usize, hidden: bool, edges: Edges },
    /// Independent parts: the node of each, and the state there of each state here.
    Fork(Vec<(usize, Vec<u32>)>),
}

/// Its nodes come before those that they lead to.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<(Node, usize)>,
    /// For each node and state, the number of ways to go on.
    counts: Vec<Counts>,
    /// The variables that choices refer to, and their value indices by rank.
    vars: Vec<VarId>,
    values: CsrLists<u64>,
    pub bytes: usize,
}

impl Release for Graph {
    /// Newest first, or the allocator can give nothing back until the last piece, and then stalls on it all.
    fn release(&mut self, budget: &Budget) {
        self.counts.reverse();
        self.counts.release(budget);
        self.nodes.release(budget);
    }
}

impl Graph {
    /// The graph of the whole plan.
    pub fn new(frontier: &mut Frontier, scheduler: &mut CountScheduler) -> CountResult<Self> {
        let graph = Self::below(frontier, Layer::start(), 0..frontier.plan.order.len(), true, scheduler)?;
        Ok(Self { vars: frontier.residual.vars.clone(), values: frontier.residual.values.clone(), ..graph })
    }

    /// For each state of a branch, the number of ways to complete it. The graph is not kept.
    pub fn count(
        frontier: &mut Frontier,
        layer: Layer,
        span: Range<usize>,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Counts> {
        let mut graph = Self::below(frontier, layer, span, false, scheduler)?;
        scheduler.held -= graph.bytes;
        Ok(graph.counts.swap_remove(0))
    }

    fn below(
        frontier: &mut Frontier,
        layer: Layer,
        span: Range<usize>,
        keep: bool,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Self> {
        let mut graph = scheduler.defer(Self::default());
        // The numbers of forks, with their branches that are yet to be followed.
        let mut waiting = Vec::new();
        graph.follow(frontier, (layer, span), keep, &mut waiting, scheduler)?;
        while let Some((fork, branches)) = waiting.last_mut() {
            let (fork, Some(branch)) = (*fork, branches.pop()) else {
                waiting.pop();
                continue;
            };
            scheduler.held -= branch.bytes();
            graph.hold(4 * branch.states.len(), scheduler)?;
            let next = graph.nodes.len();
            if let (Node::Fork(parts), _) = &mut graph.nodes[fork] {
                parts.push((next, branch.states));
            }
            graph.follow(frontier, (branch.layer, branch.span), keep, &mut waiting, scheduler)?;
        }
        graph.count_upwards(keep, scheduler)?;
        Ok(graph.into_inner())
    }

    fn hold(&mut self, bytes: usize, scheduler: &mut CountScheduler) -> CountResult<()> {
        self.bytes += bytes;
        scheduler.hold(bytes)
    }

    /// Adds choices, up to an end or a fork.
    fn follow<'a>(
        &mut self,
        frontier: &mut Frontier,
        (layer, mut span): (Layer, Range<usize>),
        with_values: bool,
        waiting: &mut Vec<(usize, DeferredDrop<'a, Vec<Branch>>)>,
        scheduler: &mut CountScheduler<'a>,
    ) -> CountResult<()> {
        let (residual, plan, mut layer) = (frontier.residual, frontier.plan, scheduler.defer(layer));
        while layer.len() > 0 && plan.is_one_tree(&span) {
            let (var, states) = (plan.order[span.start] as usize, layer.len());
            frontier.step(&mut layer, span.start, with_values, scheduler)?;
            let edges = std::mem::take(&mut frontier.edges);
            scheduler.buffers = scheduler.buffers.saturating_sub(edges.bytes());
            self.hold(edges.bytes() + 2 * size_of::<Node>(), scheduler)?;
            self.nodes.push((Node::Choice { var, hidden: residual.hidden[var], edges }, states));
            span.start += 1;
        }
        if layer.len() == 0 || span.is_empty() {
            self.nodes.push((Node::End, layer.len()));
        } else {
            waiting.push((self.nodes.len(), frontier.fork(&layer, span, scheduler)?));
            self.nodes.push((Node::Fork(Vec::new()), layer.len()));
        }
        Ok(())
    }

    /// Unless it is to `keep` them, drops the counts of each node once they have been used.
    fn count_upwards(&mut self, keep: bool, scheduler: &mut CountScheduler) -> CountResult<()> {
        self.counts.resize(self.nodes.len(), Counts::default());
        for at in (0..self.nodes.len()).rev() {
            let (node, states) = &self.nodes[at];
            let mut used = |below: usize, use_them: &mut dyn FnMut(&Counts) -> CountResult<Counts>| {
                let counts = use_them(&self.counts[below]);
                if !keep {
                    self.counts[below] = Counts::default();
                }
                counts
            };
            let counts = match node {
                Node::End => Counts::ones(*states),
                Node::Choice { hidden, edges, .. } => {
                    let sums = used(at + 1, &mut |below| {
                        below.send(&edges.targets, &edges.sources, *states, scheduler)
                    })?;
                    if *hidden { sums.signs() } else { sums }
                }
                Node::Fork(parts) => {
                    let mut product = Product::default();
                    for (part, map) in parts {
                        product.include(used(*part, &mut |below| below.pick(map, scheduler))?, scheduler)?;
                    }
                    product.finish(*states, scheduler)?
                }
            };
            self.hold(if keep { counts.bytes() } else { 0 }, scheduler)?;
            self.counts[at] = counts;
        }
        Ok(())
    }

    pub fn total(&self) -> BigUint {
        self.counts[0].get(0)
    }

    /// For each variable that it chooses and does not hide, writes the number of walks with each value.
    pub fn tally(
        &self,
        tallies: &mut [Option<Vec<(u64, BigUint)>>],
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        // Nodes with, for each state, the number of ways to give values to all that is not below it.
        let mut waiting = scheduler.defer(vec![(0, Counts::ones(1))]);
        while let Some((at, around)) = waiting.pop() {
            match &self.nodes[at].0 {
                Node::End | Node::Choice { hidden: true, .. } => {}
                Node::Choice { var, edges: Edges { sources, targets, values }, .. } => {
                    let (below, size) = (&self.counts[at + 1], self.values.get(*var).len());
                    let terms = (0..sources.len())
                        .map(|at| [sources[at], targets[at], values[at]].map(|n| n as usize));
                    let sums = around.send_products(below, terms, size, scheduler)?;
                    for (rank, (_, count)) in
                        tallies[self.vars[*var].index()].iter_mut().flatten().enumerate()
                    {
                        scheduler.spend(20 + sums.bytes() / size)?;
                        *count = sums.get(rank);
                    }
                    waiting.push((at + 1, around.send(sources, targets, below.len(), scheduler)?));
                }
                Node::Fork(parts) => self.share_out(parts, around, &mut waiting, scheduler)?,
            }
        }
        Ok(())
    }

    /// What is around each part of a fork is what is around the fork, times the parts before and after it.
    fn share_out(
        &self,
        parts: &[(usize, Vec<u32>)],
        mut before: Counts,
        waiting: &mut Vec<(usize, Counts)>,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let (mut afters, held) = (scheduler.defer(vec![Counts::ones(before.len())]), scheduler.held);
        for (part, map) in parts[1..].iter().rev() {
            let after =
                afters[afters.len() - 1].times(&self.counts[*part].pick(map, scheduler)?, scheduler)?;
            scheduler.hold(after.bytes())?;
            afters.push(after);
        }
        scheduler.held = held;
        for ((part, map), after) in parts.iter().zip(std::iter::from_fn(|| afters.pop())) {
            let terms = map.iter().enumerate().map(|(state, &there)| [state, state, there as usize]);
            waiting.push((*part, before.send_products(&after, terms, self.counts[*part].len(), scheduler)?));
            before = before.times(&self.counts[*part].pick(map, scheduler)?, scheduler)?;
        }
        Ok(())
    }

    /// Writes a uniformly random walk over `assignment`. There must be one.
    pub fn sample(
        &self,
        random: &mut impl Rng,
        assignment: &mut [u64],
        meter: &mut Meter,
    ) -> Result<(), StopReason> {
        let mut waiting = vec![(0, 0)];
        while let Some((mut at, mut state)) = waiting.pop() {
            // The walks from a state are in order of their first edge, and this is the place of ours.
            let mut rank = sample_below(&self.counts[at].get(state as usize), random);
            while let Node::Choice { var, edges, .. } = &self.nodes[at].0 {
                at += 1;
                for edge in edges.sources.partition_point(|&source| source < state).. {
                    let walks = self.counts[at].get(edges.targets[edge] as usize);
                    meter.spend(16 + walks.bits() as usize / 64)?;
                    if rank < walks {
                        assignment[self.vars[*var].index()] =
                            self.values.get(*var)[edges.values[edge] as usize];
                        state = edges.targets[edge];
                        break;
                    }
                    rank -= walks;
                }
            }
            if let Node::Fork(parts) = &self.nodes[at].0 {
                waiting.extend(parts.iter().map(|(part, map)| (*part, map[state as usize])));
            }
        }
        Ok(())
    }
}
