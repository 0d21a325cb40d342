//! Reads all-different constraints as items, where *links* such as `y = x + 3` tie their members together.
//!
//! Linked variables share the rows of their root, so one choice stands for all their values. Without links, the
//! kernel propagates all-different faster than a matrix does.

use fixedbitset::FixedBitSet;

use super::items::{Candidate, Item};
use crate::ir::presolve::Aliases;
use crate::ir::{Kind, Problem};
use crate::store::MAX_BITSET_SIZE;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

/// Larger problems are too large to enumerate, and their first solutions need restarts and conflict weights.
const MAX_ROOTS: usize = 18;

pub struct Links {
    aliases: Aliases,
    /// By root, the other variables of its class.
    members: CsrLists<u32>,
    /// The values of roots that would give two members of a group the same key. They are sorted.
    infeasible: Vec<Candidate>,
}

impl Links {
    /// With an item for each key of each group. `None` unless every constraint is a group, a link or unary.
    pub fn find(problem: &Problem) -> Option<(Self, Vec<Item>)> {
        let (mut link_count, mut groups) = (0, Vec::new());
        for primitive in problem.primitives() {
            match primitive.unguarded()? {
                Kind::Unary(_) => {}
                Kind::AllDifferent(group) => groups.push((primitive.scope, group)),
                Kind::Binary(_) => link_count += 1,
                _ => return None,
            }
        }
        let is_small = problem.domains.iter().all(|domain| domain.size <= MAX_BITSET_SIZE);
        let root_count = problem.var_count().checked_sub(link_count)?;
        // With few links, a choice covers little more than an assignment does.
        (is_small && (1..=MAX_ROOTS.min(2 * link_count)).contains(&root_count)).then_some(())?;
        let aliases = Aliases::new(problem);
        let tight = groups.iter().filter(|it| it.1.is_tight()).flat_map(|it| it.0);
        let tight_roots = FixedBitSet::from_iter(tight.map(|&var| aliases.get_root(var).index()));
        // Elsewhere, only a matching would see that some variables have too few values between them.
        let is_tight = problem.vars().all(|var| tight_roots[aliases.get_root(var).index()]);
        let is_flat = problem.vars().all(|var| aliases.get(aliases.get_root(var)).is_none());
        (is_tight && is_flat && aliases.links.count_ones(..) == link_count).then_some(())?;
        let pairs = problem.vars().filter_map(|var| Some((aliases.get(var)?.root, var)));
        let members = CsrLists::group(problem.var_count(), pairs.map(|(root, var)| (root.index(), var.0)));
        let (mut links, mut items) = (Self { aliases, members, infeasible: Vec::new() }, Vec::new());
        for (scope, group) in groups {
            let mut by_key = vec![Vec::new(); group.key_count];
            for (&var, key_map) in scope.iter().zip(&group.key_maps) {
                let root = links.aliases.get_root(var);
                for candidate in (0..problem.domain(root).size).map(|index| (root, index)) {
                    let index = links.find_index(var, candidate.1);
                    if index < problem.domain(var).size {
                        by_key[key_map.key(index as usize)].push(candidate);
                    }
                }
            }
            for mut candidates in by_key {
                candidates.compact_sort();
                links.infeasible.extend(candidates.windows(2).filter(|it| it[0] == it[1]).map(|it| it[0]));
                candidates.dedup();
                items.push(Item { candidates, is_exact: group.is_tight() });
            }
        }
        links.infeasible.compact_sort();
        Some((links, items))
    }

    /// The index of `var` when its root has `root_index`, or one past its domain.
    fn find_index(&self, var: VarId, root_index: u64) -> u64 {
        self.aliases.get(var).map_or(root_index, |alias| {
            u64::try_from(alias.scale * i128::from(root_index) + alias.offset).unwrap_or(u64::MAX)
        })
    }

    pub fn is_root(&self, var: VarId) -> bool {
        self.aliases.get(var).is_none()
    }

    pub fn is_infeasible(&self, candidate: Candidate) -> bool {
        self.infeasible.binary_search(&candidate).is_ok()
    }

    /// The values that a root's value gives the rest of its class. At a fixpoint, they are all in their domains.
    pub fn list_implied(&self, (root, index): Candidate) -> impl Iterator<Item = Candidate> {
        self.members
            .get(root.index())
            .iter()
            .map(move |&var| (VarId(var), self.find_index(VarId(var), index)))
    }
}
