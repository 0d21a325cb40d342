//! The exact cover matrix of a problem that is mostly "exactly one of these".
//!
//! A *row* is a variable with a value, and an *item* is a set of rows of which at most one holds: exactly one, for
//! a *primary* item. A Boolean that constraints only ever count for one value has one row, and is false unless that
//! is chosen. Any other variable has a row for each value, and a primary item of its own.

mod items;
mod links;

use fixedbitset::FixedBitSet;

pub use self::items::read_item;
use self::items::{Candidate, Item, read_pair};
use self::links::Links;
use crate::ir::{Kind, Problem};
use crate::util::bits::Ones;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

/// The most values of a variable in the matrix, and the largest extent of a problem that is examined.
const MAX_VALUES: u64 = 1 << 10;
const MAX_EXTENT: usize = 1 << 21;
/// Every node counts the rows of every item. That many words always pay.
const MAX_CHEAP_WORDS: usize = 1 << 14;
/// So do this many for each matrix entry that a choice removes, since propagation would visit those.
const WORDS_PER_REMOVED_ENTRY: usize = 32;

pub struct Cover {
    pub rows: Vec<Candidate>,
    /// By row.
    pub items: CsrLists<u32>,
    /// By item, the nonzero words of its set of rows, each with its index.
    pub masks: CsrLists<(u32, u64)>,
    /// The first items are the exactly-one constraints. With those of variables, they are the primary items.
    pub constraint_count: usize,
    pub primary_count: usize,
    /// The variables of the other constraints, and those with too many values to have rows.
    outside_vars: FixedBitSet,
    pub links: Option<Links>,
}

impl Cover {
    /// `None` unless branching on the item with the fewest rows is likely to pay.
    pub fn find(problem: &Problem) -> Option<Self> {
        (problem.extent() <= MAX_EXTENT).then_some(())?;
        if let Some((links, items)) = Links::find(problem) {
            return Self::new(problem, items, FixedBitSet::new(), Some(links)).filter(Self::is_affordable);
        }
        let (mut items, mut others) = (Vec::new(), Vec::new());
        for (index, primitive) in problem.primitives().enumerate() {
            let is_small = || primitive.scope.iter().all(|&var| problem.domain(var).size <= MAX_VALUES);
            match read_item(problem, primitive).filter(|_| is_small()) {
                Some(item) => items.push(item),
                None if matches!(primitive.unguarded(), Some(Kind::Unary(_))) => {}
                None => others.push(index),
            }
        }
        let count_entries = |items: &[Item], is_counted: fn(&Item) -> bool| {
            items.iter().filter(|it| is_counted(it)).map(|it| it.candidates.len()).sum::<usize>()
        };
        let other_count: usize = others.iter().map(|&index| problem.primitive(index).scope.len()).sum();
        let (exact_count, entry_count) =
            (count_entries(&items, |it| it.is_exact), count_entries(&items, |_| true));
        // Where other constraints weigh as much, as in bin packing, conflict weights are the better guide.
        (3 * exact_count > entry_count + other_count && entry_count > other_count).then_some(())?;

        let mut indices = vec![1; problem.var_count()];
        items
            .iter()
            .flat_map(|it| &it.candidates)
            .for_each(|&(var, index)| indices[var.index()] = index.min(1));
        others.retain(|&index| {
            let binary = problem.primitive(index).as_binary();
            let pair =
                binary.and_then(|it| read_pair(problem.relation(&it), it.vars, indices[it.vars[0].index()]));
            pair.map(|pair| items.extend(pair)).is_none()
        });
        let mut outside_vars = FixedBitSet::with_capacity(problem.var_count());
        let constrained = others.into_iter().flat_map(|index| problem.primitive(index).vars());
        let large = problem.vars().filter(|&var| problem.domain(var).size > MAX_VALUES);
        outside_vars.extend(constrained.chain(large).map(VarId::index));
        Self::new(problem, items, outside_vars, None).filter(Self::is_affordable)
    }

    fn new(
        problem: &Problem,
        items: Vec<Item>,
        outside_vars: FixedBitSet,
        links: Option<Links>,
    ) -> Option<Self> {
        let (mut primary, secondary): (Vec<_>, Vec<_>) = items.into_iter().partition(|it| it.is_exact);
        let list_candidates =
            |items: &[Item]| Vec::from_iter(items.iter().flat_map(|it| it.candidates.clone()));
        // By variable: the first index that a constraint has for it, and whether that is its only row.
        let (constraint_count, mut uses) = (primary.len(), vec![None; problem.var_count()]);
        for (items, is_exact) in [(&primary, true), (&secondary, false)] {
            for (var, index) in list_candidates(items) {
                let (first, is_only) = uses[var.index()]
                    .get_or_insert((index, is_exact && problem.size(var) == 2 && links.is_none()));
                *is_only &= *first == index;
            }
        }
        let (mut rows, mut first_rows) = (Vec::new(), Vec::new());
        for var in problem.vars() {
            first_rows.push(rows.len());
            match uses[var.index()] {
                Some((index, true)) => rows.push((var, index)),
                None if outside_vars[var.index()] || problem.size(var) == 1 => {}
                None if links.as_ref().is_some_and(|it| !it.is_root(var)) => {}
                _ => {
                    let candidates: Vec<_> =
                        (0..problem.domain(var).size).map(|index| (var, index)).collect();
                    rows.extend(&candidates);
                    primary.push(Item { candidates, is_exact: true });
                }
            }
            (rows.len() <= MAX_EXTENT).then_some(())?;
        }
        let (mut masks, mut entries) = (CsrLists::default(), Vec::new());
        for (item, Item { candidates, .. }) in primary.iter().chain(&secondary).enumerate() {
            let find_row = |&(var, index): &Candidate| {
                first_rows[var.index()]
                    + if uses[var.index()] == Some((index, true)) { 0 } else { index as usize }
            };
            let mut members: Vec<_> = candidates.iter().map(find_row).collect();
            members.compact_sort();
            for run in members.chunk_by(|a, b| a / 64 == b / 64) {
                masks.push(
                    item,
                    ((run[0] / 64) as u32, run.iter().fold(0, |mask, row| mask | 1 << (row % 64))),
                );
            }
            entries.extend(members.into_iter().map(|row| (row, item as u32)));
        }
        let items = CsrLists::group(rows.len(), entries.into_iter());
        Some(Self { rows, items, masks, constraint_count, primary_count: primary.len(), outside_vars, links })
    }

    fn is_affordable(&self) -> bool {
        let entry_count = self.items.items().len();
        let (row_length, item_length) =
            (entry_count.div_ceil(self.rows.len()), entry_count / self.primary_count);
        let removed_count = row_length.saturating_pow(2).saturating_mul(item_length);
        self.masks.items().len().saturating_sub(MAX_CHEAP_WORDS) / WORDS_PER_REMOVED_ENTRY <= removed_count
    }

    /// Whether the matrix and the domains are all that is left of the problem at a fixpoint.
    pub fn is_complete(&self, is_fixed: impl Fn(VarId) -> bool) -> bool {
        self.outside_vars.ones().all(|var| is_fixed(VarId(var as u32)))
    }

    /// The words of a set of rows.
    pub fn count_words(&self) -> usize {
        self.rows.len().div_ceil(64)
    }

    /// About the effort of choosing a row and then the next item.
    pub fn estimate_node_effort(&self) -> usize {
        30 + self.masks.items().len() / 8
    }

    /// How many of `rows` the item has.
    #[inline(always)]
    pub fn count_rows(&self, item: usize, rows: &[u64]) -> u32 {
        self.masks.get(item).iter().map(|&(word, mask)| (rows[word as usize] & mask).count_ones()).sum()
    }

    /// Those of `rows` that the item has.
    #[inline(always)]
    pub fn list_rows(&self, item: usize, rows: &[u64]) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let list = |&(word, mask): &(u32, u64)| {
            Ones(rows[word as usize] & mask).map(move |bit| 64 * word as usize + bit)
        };
        self.masks.get(item).iter().flat_map(list)
    }
}
