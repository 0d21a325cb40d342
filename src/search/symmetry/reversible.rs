//! Which variables of a constraint can have their domains reversed, all at once, without changing it.

use hashbrown::HashMap;

use crate::ir::{Binary, Group, Kind, Operator, Problem, Rows, Term};
use crate::util::bits::low_bits;
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

/// The most bytes of tables that are looked through.
const MAX_TABLE_BYTES: usize = 1 << 19;
/// Up to this arity, a table is also tried with one column left as it is, as in `z = |x - y|`.
const MAX_COLUMNS_TRIED: usize = 4;
/// All-different constraints on the same variables may be each other's images. This many are tried together.
const MAX_GROUPS_PAIRED: usize = 8;

/// Some positions of a scope.
#[derive(Clone, Copy)]
pub enum Positions {
    None,
    All,
    AllBut(usize),
}

impl Positions {
    fn all_if(condition: bool) -> Self {
        if condition { Self::All } else { Self::None }
    }

    /// The first that `fits`, of those worth trying on this many.
    fn first_of(arity: usize, fits: impl Fn(Self) -> bool) -> Self {
        let but_one = (0..arity).filter(|_| arity <= MAX_COLUMNS_TRIED).map(Self::AllBut);
        std::iter::once(Self::All).chain(but_one).find(|&positions| fits(positions)).unwrap_or(Self::None)
    }

    pub fn contains(self, position: usize) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::AllBut(unmoved) => position != unmoved,
        }
    }

    fn image(self, position: usize, index: usize, size: usize) -> usize {
        if self.contains(position) { size - 1 - index } else { index }
    }
}

/// A set of indices below `size`, which is from 1 to 64, first for last.
pub fn reversed(indices: u64, size: usize) -> u64 {
    indices.reverse_bits() >> (64 - size)
}

/// Tells `report` the scope of every constraint but the unary ones, and its positions that can be reversed.
pub fn survey(problem: &Problem, mut report: impl FnMut(&[VarId], Positions)) {
    let pair = |binary: &Binary| [binary.vars[0].min(binary.vars[1]), binary.vars[0].max(binary.vars[1])];
    let mut binaries: Vec<Binary> = problem.binaries().collect();
    binaries.compact_sort_by_key(pair);
    for together in binaries.chunk_by(|a, b| pair(a) == pair(b)) {
        report(&together[0].vars, in_pair(problem, together));
    }
    let mut groups: Vec<_> = problem.primitives().filter_map(|it| Some((it.scope, it.as_group()?))).collect();
    groups.compact_sort_by(|a, b| a.0.cmp(b.0));
    for together in groups.chunk_by(|a, b| a.0 == b.0).flat_map(|same| same.chunks(MAX_GROUPS_PAIRED)) {
        let has_image =
            |group| together.iter().any(|(_, image)| is_image(problem, together[0].0, group, image));
        report(together[0].0, Positions::all_if(together.iter().all(|(_, group)| has_image(group))));
    }
    let (mut tables, mut bytes) = (HashMap::new(), 0);
    for primitive in problem.primitives() {
        let positions = match primitive.unguarded() {
            Some(Kind::Unary(_) | Kind::Binary(_) | Kind::AllDifferent(_)) => continue,
            // An optional propagator follows from the rest.
            Some(Kind::Opaque(opaque)) if opaque.filter.schedule().optional => continue,
            Some(Kind::Table(rows)) => *tables.entry(std::sync::Arc::as_ptr(rows)).or_insert_with(|| {
                bytes += rows.bytes();
                if bytes <= MAX_TABLE_BYTES { in_table(rows) } else { Positions::None }
            }),
            Some(Kind::ShardHash(_)) => Positions::All,
            Some(Kind::Linear(sum)) if sum.operator == Operator::Equal => {
                Positions::all_if(is_sum_reversible(problem.terms(primitive.scope, sum), sum.target))
            }
            _ => Positions::None,
        };
        report(&Vec::from_iter(primitive.vars()), positions);
    }
}

/// The constraints on one pair are judged as one, since reversing may swap them, as it does queens' diagonals.
fn in_pair(problem: &Problem, binaries: &[Binary]) -> Positions {
    let vars = binaries[0].vars;
    let [height, width] = vars.map(|var| problem.size(var));
    if height.max(width) > 64 {
        return Positions::None;
    }
    let row = |index: usize| {
        binaries.iter().fold(low_bits(width), |row, binary| {
            row & problem.relation(binary).supports[usize::from(binary.vars != vars)].row(index)[0]
        })
    };
    Positions::first_of(2, |positions| {
        (0..height).all(|index| {
            let image = row(positions.image(0, index, height));
            row(index) == if positions.contains(1) { reversed(image, width) } else { image }
        })
    })
}

/// Whether values that conflict in `group` conflict in `other` once reversed. The two have the same members.
fn is_image(problem: &Problem, members: &[VarId], group: &Group, other: &Group) -> bool {
    let sizes = || members.iter().map(|&member| problem.size(member));
    if sizes().any(|size| size > 64) {
        return false;
    }
    let mut images = HashMap::new();
    sizes().zip(group.key_maps.iter().zip(&other.key_maps)).all(|(size, (key_map, others))| {
        (0..size).all(|index| {
            let image = others.key(size - 1 - index);
            *images.entry(key_map.key(index)).or_insert(image) == image
        })
    })
}

fn in_table(rows: &Rows) -> Positions {
    let sorted: Vec<&[u32]> = rows.iter().collect();
    Positions::first_of(rows.sizes.len(), |positions| {
        sorted.iter().all(|row| {
            let image = || {
                (0..row.len())
                    .map(|column| positions.image(column, row[column] as usize, rows.sizes[column]) as u32)
            };
            sorted.binary_search_by(|other| other.iter().copied().cmp(image())).is_ok()
        })
    })
}

/// Whether each term is evenly spread about its middle, and the middles add up to the target.
fn is_sum_reversible(terms: impl Iterator<Item = Term>, target: i128) -> bool {
    let ends = terms.map(|term| {
        let size = term.integers.len();
        let ends = |index: u64| term.value(index) + term.value(size - 1 - index);
        (size <= 64 && (1..size / 2 + size % 2).all(|index| ends(index) == ends(0))).then(|| ends(0))
    });
    ends.sum::<Option<i128>>().is_some_and(|ends| ends % 2 == 0 && ends / 2 == target)
}
