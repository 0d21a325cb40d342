//! At-most-one constraints that are stated in pairs: a greedy cover of the conflict graph by cliques.

use hashbrown::HashSet;

use crate::ir::{Kind, Problem};
use crate::store::{Atom, Literal};
use crate::util::IndexSet;
use crate::util::budget::{Meter, StopReason};
use crate::util::csr::CsrLists;
use crate::util::sorting::CompactSort;

/// The forbidden pairs of a larger relation are not listed.
const MAX_RELATION_PAIRS: usize = 64;
/// Once this many neighbours have been compared, the remaining conflicts stay pairs.
const MAX_COMPARISONS: usize = 1 << 22;

/// The pairs of literals that one primitive forbids together, in normal form and in order.
pub fn list_conflicts(problem: &Problem, meter: &mut Meter) -> Result<Vec<[Literal; 2]>, StopReason> {
    let mut conflicts = Vec::new();
    let mut add = |pair: [Literal; 2]| {
        let normalize = |Literal { var, atom }| {
            Some(Literal { var, atom: atom.normalize(problem.domain(var).size).ok()? })
        };
        if let [Some(first), Some(second)] = pair.map(normalize) {
            conflicts.extend((first != second).then(|| [first.min(second), first.max(second)]));
        }
    };
    for primitive in problem.primitives() {
        meter.spend(40)?;
        let on_var = |position: usize, atom| Literal { var: primitive.scope[position], atom };
        match (primitive.kind, primitive.guard) {
            (Kind::Clause(atoms), None) if atoms.len() == 2 => add([0, 1].map(|it| !on_var(it, atoms[it]))),
            (Kind::Clause(atoms), Some(guard)) if atoms.len() == 1 => add([guard, !on_var(0, atoms[0])]),
            (&Kind::Binary(relation), None) => {
                let (relation, [rows, columns]) =
                    (&problem.relations[relation as usize], problem.relations[relation as usize].sizes);
                let pairs = (0..rows * columns)
                    .take_while(|_| rows * columns <= MAX_RELATION_PAIRS)
                    .map(|it| [it / columns, it % columns]);
                for pair in pairs.filter(|pair| !relation.supports[0].allows(pair[0], pair[1])) {
                    add([0, 1].map(|it| on_var(it, Atom::Equal(pair[it] as u64))));
                }
            }
            (Kind::Linear(linear), None)
                if problem.count_assignments(primitive.scope) == 4 && primitive.scope.len() == 2 =>
            {
                let terms: Vec<_> =
                    problem.terms(primitive.scope, linear).filter(|it| it.integers.len() == 2).collect();
                for [a, b] in [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter(|_| terms.len() == 2) {
                    if !linear.operator.holds(terms[0].value(a) + terms[1].value(b), linear.target) {
                        add([on_var(0, Atom::Equal(a)), on_var(1, Atom::Equal(b))]);
                    }
                }
            }
            _ => {}
        }
    }
    conflicts.sort_unstable();
    conflicts.dedup();
    Ok(conflicts)
}

/// Sets of literals of which at most one holds. Every conflict is within one of them.
pub fn find_cliques(conflicts: &[[Literal; 2]], meter: &mut Meter) -> Result<Vec<Vec<Literal>>, StopReason> {
    let mut literals = IndexSet::default();
    let mut edges: Vec<_> =
        conflicts.iter().map(|pair| pair.map(|it| literals.insert_full(it).0 as u32)).collect();
    // Two values of one variable exclude each other too, which needs no clique of its own.
    let mut by_var: Vec<_> = literals.iter().zip(0..).collect();
    by_var.sort_unstable();
    for run in by_var.chunk_by(|a, b| a.0.var == b.0.var).filter(|run| run.len() <= MAX_RELATION_PAIRS) {
        let pairs = (0..run.len()).flat_map(|second| (0..second).map(move |first| [run[first], run[second]]));
        edges
            .extend(pairs.filter(|[a, b]| are_exclusive(a.0.atom, b.0.atom)).map(|pair| pair.map(|it| it.1)));
    }
    let mut arcs: Vec<_> = edges.iter().flat_map(|&[a, b]| [(a as usize, b), (b as usize, a)]).collect();
    arcs.sort_unstable();
    arcs.dedup();
    let neighbours = CsrLists::group(literals.len(), arcs.iter().copied());
    let (mut cliques, mut covered, mut comparison_count) = (Vec::new(), HashSet::new(), 0);
    for &[first, second] in &edges[..conflicts.len()] {
        meter.spend(60)?;
        if covered.contains(&[first.min(second), first.max(second)]) {
            continue;
        }
        let mut clique = vec![first, second];
        clique.compact_sort_by_key(|&it| neighbours.get(it as usize).len());
        let mut candidates = if comparison_count < MAX_COMPARISONS {
            neighbours.get(clique[0] as usize).to_vec()
        } else {
            Vec::new()
        };
        loop {
            let latest = neighbours.get(clique[clique.len() - 1] as usize);
            comparison_count += candidates.len() + clique.len();
            meter.spend(10 * (candidates.len() + clique.len()))?;
            candidates.retain(|it| latest.binary_search(it).is_ok());
            let Some(next) = candidates.pop() else { break };
            covered.extend(clique.iter().map(|&member| [member.min(next), member.max(next)]));
            clique.push(next);
        }
        cliques.push(clique.iter().map(|&it| literals[it as usize]).collect());
    }
    Ok(cliques)
}

fn are_exclusive(first: Atom, second: Atom) -> bool {
    match (first, second) {
        (Atom::Equal(index), other) | (other, Atom::Equal(index)) => !other.holds_for(index),
        (Atom::AtLeast(min), Atom::AtMost(max)) | (Atom::AtMost(max), Atom::AtLeast(min)) => min > max,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::ids::VarId;

    #[test]
    fn a_triangle_is_one_clique_and_its_tail_another() {
        let literal = |var| Literal { var: VarId(var), atom: Atom::AtLeast(1) };
        let conflicts = [[0, 1], [0, 2], [1, 2], [2, 3]].map(|pair| pair.map(literal));
        let cliques = find_cliques(&conflicts, &mut Meter::default()).unwrap();
        assert!(cliques.iter().map(Vec::len).eq([3, 2]));
    }
}
