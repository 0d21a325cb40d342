//! Decides how each all-different is enforced: by the kernel where it suits, and by propagators otherwise.

use std::sync::Arc;

use super::lower::{Lowering, Role};
use super::mark;
use crate::ir::{Binary, Group, Primitive, Problem, Relation};
use crate::propagators::all_different::{AllDifferentValue, HiddenSingles};
use crate::store::Layout;
use crate::util::bits::{BLOCK_BITS, Block};
use crate::util::ids::VarId;

/// The most blocks that the `≠` rows of all the groups may take: 64 MiB.
const ROW_BUDGET: usize = 1 << 20;

/// Tight groups, one to a lane, for finding in all of them at once the hidden singles.
#[derive(Debug)]
pub struct GroupBlock {
    /// For each lane of the domains, all ones in the lanes of the groups that its variable is in.
    pub memberships: Vec<Block>,
    /// For each group, a row laid out like the domains that marks its members.
    pub members: Vec<Block>,
}

#[derive(Default)]
pub struct GroupPlan<'a> {
    /// The scopes of the groups whose members get `≠` rows.
    pub packed: Vec<&'a [VarId]>,
    /// Groups decomposed into pairs. The relations are numbered on from the problem's own.
    pub binaries: Vec<Binary>,
    pub relations: Vec<Arc<Relation>>,
    pub blocks: Vec<GroupBlock>,
}

impl<'a> GroupPlan<'a> {
    pub fn new(problem: &'a Problem, layout: &Layout, is_dense: bool, lowering: &mut Lowering) -> Self {
        let (mut plan, mut tight, mut row_blocks) = (Self::default(), Vec::new(), 0);
        let groups =
            problem.primitives().enumerate().filter_map(|(index, it)| Some((index, it, it.as_group()?)));
        let groups: Vec<_> = groups.collect();
        for &(index, primitive @ Primitive { scope, .. }, group) in &groups {
            let packs = group.is_aligned && (scope.len()..=layout.lane_bits).contains(&group.key_count);
            row_blocks += if packs { scope.len() * scope.len().min(layout.block_count) } else { 0 };
            if packs && (is_dense || row_blocks <= ROW_BUDGET) {
                plan.packed.push(scope);
            } else if is_dense && scope.len() <= group.key_count {
                plan.decompose(problem, primitive, group);
            } else {
                lowering.add_for(
                    index,
                    Role::Primary,
                    scope.iter().copied(),
                    Arc::new(AllDifferentValue(group.clone())),
                );
            }
            if is_dense && packs && HiddenSingles::is_applicable(group) {
                tight.push(scope);
            } else {
                lowering.add_hidden_singles(index, group);
            }
        }
        groups.iter().for_each(|&(index, _, group)| lowering.add_hall(index, group));
        plan.blocks =
            tight.chunks(BLOCK_BITS / layout.lane_bits).map(|tight| GroupBlock::new(tight, layout)).collect();
        plan
    }

    fn decompose(&mut self, problem: &Problem, Primitive { id, scope, .. }: Primitive, group: &Group) {
        let keys: Vec<Vec<usize>> = (scope.iter().zip(&group.key_maps))
            .map(|(&var, key_map)| (0..problem.size(var)).map(|index| key_map.key(index)).collect())
            .collect();
        let mut rows = Vec::new();
        for second in 0..keys.len() {
            for first in 0..second {
                if !group.is_aligned || second == 1 {
                    Relation::tabulate(&mut rows, &keys[first], &keys[second], |a, b| a != b);
                    self.relations
                        .push(Arc::new(Relation::new([keys[first].len(), keys[second].len()], &rows)));
                }
                let relation = (problem.relations.len() + self.relations.len() - 1) as u32;
                self.binaries.push(Binary { id, vars: [scope[first], scope[second]], relation });
            }
        }
    }
}

impl GroupBlock {
    fn new(groups: &[&[VarId]], layout: &Layout) -> Self {
        let mut memberships = vec![Block::EMPTY; layout.lane_count()];
        let mut members = vec![Block::EMPTY; groups.len() * layout.block_count];
        for (lane, group) in groups.iter().enumerate() {
            let bit = lane * layout.lane_bits;
            for slot in group.iter().map(|&var| layout.slot(var)) {
                memberships[layout.first_lane(slot)].0[bit / 64] |=
                    u64::MAX >> (64 - layout.lane_bits) << (bit % 64);
                mark(&mut members[lane * layout.block_count + slot.blocks().start()], slot);
            }
        }
        Self { memberships, members }
    }
}
