//! Recognises the primitives that say "exactly one" or "at most one", however they were written.

use crate::ir::{Kind, Linear, Occurrences, Operator, Primitive, Problem, Relation};
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

/// A variable with a value index.
pub type Candidate = (VarId, u64);

/// At most one of the candidates holds. They are distinct.
pub struct Item {
    pub candidates: Vec<Candidate>,
    /// Whether one has to.
    pub is_exact: bool,
}

/// For a sum or a count.
pub fn read_item(problem: &Problem, primitive: Primitive) -> Option<Item> {
    match primitive.unguarded()? {
        Kind::Linear(linear) => read_sum(problem, primitive.scope, linear),
        Kind::Occurrences(occurrences) => read_count(problem, primitive.scope, occurrences),
        _ => None,
    }
}

fn read_sum(problem: &Problem, scope: &[VarId], linear: &Linear) -> Option<Item> {
    let is_exact = linear.operator == Operator::Equal;
    (linear.operator != Operator::NotEqual && scope.iter().all(|&var| problem.size(var) <= 2))
        .then_some(())?;
    let (mut candidates, mut slack) = (Vec::new(), linear.target);
    for term in problem.terms(scope, linear) {
        (term.declared_width() <= 1).then_some(())?;
        slack -= term.declared_bounds().0;
        candidates
            .extend((term.declared_width() == 1).then_some((term.var, u64::from(term.coefficient > 0))));
    }
    if slack != 1 {
        // All the terms but one are at their maximum, as in `1 == sum`.
        (is_exact && slack + 1 == candidates.len() as i128).then_some(())?;
        candidates.iter_mut().for_each(|candidate| candidate.1 ^= 1);
    }
    Some(Item { candidates, is_exact })
}

fn read_count(problem: &Problem, scope: &[VarId], occurrences: &Occurrences) -> Option<Item> {
    let Occurrences { indices, operator: operator @ (Operator::Equal | Operator::AtMost), constant: Some(1) } =
        occurrences
    else {
        return None;
    };
    let pairs = scope.iter().copied().zip(indices.iter().copied());
    let mut candidates: Vec<_> = pairs.filter(|&(var, index)| index < problem.domain(var).size).collect();
    candidates.compact_sort();
    candidates
        .is_sorted_by(|a, b| a < b)
        .then_some(Item { candidates, is_exact: *operator == Operator::Equal })
}

/// For a relation between two Booleans, which is what a sum of two becomes. `index` is the value of the first that
/// other items have.
pub fn read_pair(relation: &Relation, [first, second]: [VarId; 2], index: u64) -> Option<Vec<Item>> {
    (relation.sizes == [2, 2]).then_some(())?;
    let is_forbidden = |&(a, b): &(u64, u64)| !relation.supports[0].allows(a as usize, b as usize);
    let forbidden: Vec<_> =
        [(index, 0), (index, 1), (1 - index, 0), (1 - index, 1)].into_iter().filter(is_forbidden).collect();
    let build = |(a, b), is_exact| Item { candidates: vec![(first, a), (second, b)], is_exact };
    Some(match forbidden[..] {
        [pair, other] if pair.0 != other.0 && pair.1 != other.1 => vec![build(pair, true)],
        _ => forbidden.into_iter().map(|pair| build(pair, false)).collect(),
    })
}
