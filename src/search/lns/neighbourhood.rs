//! The ways to choose which variables of a group to free.

use fixedbitset::FixedBitSet;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};

use super::structure::Structure;
use crate::ir::{Problem, Term};
use crate::util::ids::VarId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    Random,
    /// A few runs of variables that are adjacent in the group, such as rows of a matrix.
    Segments,
    /// Those that are close to one variable in the constraint graph.
    Graph,
    /// Those that are close to a few terms of the objective that are above their minimum.
    Costly,
    /// All that have one of a few values.
    SameValue,
    /// Those whose values are in one or two windows, such as a period of time.
    Window,
    /// Reading each value as the index of another variable: a few stretches of the paths that they form.
    Paths,
}

pub struct Chooser<'a> {
    pub problem: &'a Problem,
    pub structure: &'a Structure,
    pub vars: &'a [VarId],
    pub solution: &'a [u64],
    pub random: &'a mut Xoshiro256PlusPlus,
    /// By variable.
    pub freed: FixedBitSet,
    pub missing_count: usize,
    pub work: usize,
}

impl Chooser<'_> {
    fn free(&mut self, var: VarId) {
        self.missing_count = self.missing_count.saturating_sub(usize::from(!self.freed.put(var.index())));
    }

    fn read_value(&self, var: VarId) -> i128 {
        let index = self.solution[var.index()];
        self.problem.domain(var).integers.as_ref().map_or(index.into(), |integers| integers.value(index))
    }

    fn free_runs(&mut self, order: &[VarId], max_run_count: usize) {
        let length = self.missing_count.div_ceil(self.random.random_range(1..=max_run_count));
        for _ in 0..max_run_count {
            let start = self
                .random
                .random_range(0..order.len() + length / 2)
                .saturating_sub(length / 2)
                .min(order.len() - length.min(order.len()));
            order[start..].iter().take(length.min(self.missing_count)).for_each(|&var| self.free(var));
        }
    }

    pub fn choose(&mut self, neighbourhood: Neighbourhood) {
        let mut order = self.vars.to_vec();
        self.work += 10 * order.len();
        if neighbourhood != Neighbourhood::Segments {
            order.shuffle(self.random);
        }
        match neighbourhood {
            Neighbourhood::Random => {}
            Neighbourhood::Segments => self.free_runs(&order, 3),
            Neighbourhood::Graph => self.spread(vec![order[0]]),
            Neighbourhood::Costly => {
                let is_costly =
                    |term: &&Term| term.value(self.solution[term.var.index()]) > term.declared_bounds().0;
                let costly: Vec<_> =
                    self.structure.costs.iter().filter(is_costly).map(|term| term.var).collect();
                let count = self.random.random_range(1..=3);
                let seeds = costly.sample(self.random, count).copied().collect();
                self.spread(seeds);
            }
            Neighbourhood::SameValue => {
                let salt: u64 = self.random.random();
                order.sort_by_cached_key(|&var| {
                    (self.read_value(var) as u64 ^ salt)
                        .wrapping_mul(salt | 1)
                        .rotate_left(29)
                        .wrapping_mul(salt | 1)
                });
            }
            Neighbourhood::Window => {
                order.sort_by_cached_key(|&var| self.read_value(var));
                self.free_runs(&order, 2);
            }
            Neighbourhood::Paths => {
                let first = self.vars.iter().map(|&var| self.read_value(var)).min().unwrap_or(0);
                let length = self.missing_count.div_ceil(self.random.random_range(1..=4));
                for &start in &order {
                    let mut next = Some(start);
                    for _ in 0..length.min(self.missing_count) {
                        let Some(var) = next.filter(|var| !self.freed[var.index()]) else { break };
                        self.free(var);
                        next = usize::try_from(self.read_value(var) - first)
                            .ok()
                            .and_then(|index| self.vars.get(index).copied());
                    }
                }
            }
        }
        if neighbourhood == Neighbourhood::Window {
            order.shuffle(self.random);
        }
        for var in order {
            if self.missing_count > 0 && neighbourhood != Neighbourhood::Segments {
                self.free(var);
            }
        }
    }

    /// A randomised breadth-first search that takes a few variables of each constraint, and avoids long ones.
    fn spread(&mut self, mut frontier: Vec<VarId>) {
        let (mut is_member, mut is_reached) =
            (FixedBitSet::with_capacity(self.freed.len()), FixedBitSet::with_capacity(self.freed.len()));
        is_member.extend(self.vars.iter().map(|var| var.index()));
        is_reached.extend(frontier.iter().map(|var| var.index()));
        let (max_scope, max_work, mut next) =
            (self.vars.len().div_ceil(2).max(8), self.work + 20 * self.problem.extent(), 0);
        let budget = self.missing_count;
        while self.missing_count > 0 && next < frontier.len() && self.work < max_work {
            let chosen = self.random.random_range(next..frontier.len().min(2 * next + 2));
            frontier.swap(next, chosen);
            let var = frontier[next];
            next += 1;
            if is_member[var.index()] {
                self.free(var);
            }
            let primitives = self.structure.primitives_of.get(var.index());
            for &index in primitives.sample(self.random, 8) {
                let primitive = self.problem.primitive(index as usize);
                let others = primitive
                    .scope
                    .sample(self.random, if primitive.scope.len() > max_scope { 1 } else { budget });
                for other in others.copied().chain(primitive.guard.map(|it| it.var)) {
                    self.work += 10;
                    frontier.extend(
                        (self.problem.size(other) > 1 && !is_reached.put(other.index())).then_some(other),
                    );
                }
                self.work += 60;
            }
        }
    }
}
