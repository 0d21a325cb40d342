//! Finds the primitives that the declared domains entail, and those that another with the same scope implies.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use crate::ir::{Kind, Numeric, Operator, Primitive, Problem, Rows, sum_declared_bounds};
use crate::store::{Atom, Literal};

/// Equal for two kinds only if they mean the same, but for the target of an inequality.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Binary(u32),
    Clause(&'a [Atom]),
    Linear(&'a [i128], Operator, Option<i128>),
    Numeric(&'a Numeric),
    AllDifferent,
    Table(*const Rows),
    Occurrences(&'a [u64], Operator, Option<i64>),
}

/// The key, and a number that is lower for the stronger of two kinds with that key.
fn build_key(kind: &Kind) -> Option<(Key<'_>, i128)> {
    let key = match kind {
        &Kind::Binary(relation) => Key::Binary(relation),
        Kind::Clause(atoms) => Key::Clause(atoms),
        Kind::Linear(linear) => {
            let target = (linear.operator != Operator::AtMost).then_some(linear.target);
            return Some((Key::Linear(&linear.coefficients, linear.operator, target), linear.target));
        }
        Kind::Numeric(numeric) => Key::Numeric(numeric),
        Kind::AllDifferent(group) if group.is_aligned => Key::AllDifferent,
        Kind::Table(rows) => Key::Table(Arc::as_ptr(rows)),
        Kind::Occurrences(count) => Key::Occurrences(&count.indices, count.operator, count.constant),
        _ => return None,
    };
    Some((key, 0))
}

fn is_entailed(problem: &Problem, Primitive { guard, scope, kind, .. }: Primitive) -> bool {
    let is_true = |Literal { var, atom }| atom.normalize(problem.domain(var).size) == Err(true);
    match kind {
        _ if guard.is_some_and(|guard| is_true(!guard)) => true,
        Kind::Unary(allowed) => allowed.is_full(),
        &Kind::Binary(relation) => problem.relations[relation as usize].supports[0].wake_size == 0,
        Kind::Clause(atoms) => {
            scope.iter().zip(atoms.iter()).any(|(&var, &atom)| is_true(Literal { var, atom }))
        }
        Kind::Linear(linear) => {
            let (min, max) = sum_declared_bounds(problem.terms(scope, linear));
            match linear.operator {
                Operator::NotEqual => !(min..=max).contains(&linear.target),
                operator => operator.holds(min, linear.target) && operator.holds(max, linear.target),
            }
        }
        _ => false,
    }
}

/// By index. The other primitives imply them all.
pub fn find_redundant(problem: &Problem) -> FixedBitSet {
    let (mut redundant, mut strongest) =
        (FixedBitSet::with_capacity(problem.primitive_count()), HashMap::new());
    for (index, primitive) in problem.primitives().enumerate() {
        if is_entailed(problem, primitive) {
            redundant.insert(index);
        } else if let Some((key, limit)) = build_key(primitive.kind) {
            let kept = strongest.entry((primitive.guard, primitive.scope, key)).or_insert((limit, index));
            if kept.1 != index {
                redundant.insert(if limit < kept.0 {
                    std::mem::replace(kept, (limit, index)).1
                } else {
                    index
                });
            }
        }
    }
    redundant
}
