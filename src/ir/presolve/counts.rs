//! Merges the counts of several values in one list of variables, which bound the count of the last value.

use std::sync::Arc;

use crate::ir::{Kind, Occurrences, Operator, Problem};
use crate::util::IndexMap;
use crate::util::ids::VarId;

/// Primitives that the unguarded counts imply together.
pub fn list_implied_counts(problem: &Problem) -> Vec<(&[VarId], Kind)> {
    let mut bounds_by_scope = IndexMap::<_, Vec<[i64; 2]>>::default();
    for primitive in problem.primitives() {
        let (scope, Some(Kind::Occurrences(count))) = (primitive.scope, primitive.unguarded()) else {
            continue;
        };
        let (Some(target), Some(&index)) = (count.constant, count.indices.first()) else { continue };
        let (size, length) = (problem.size(scope[0]), scope.len() as i64);
        if size <= scope.len()
            && count.indices.iter().all(|&it| it == index)
            && scope.iter().all(|&var| problem.size(var) == size)
        {
            let [min, max] =
                &mut bounds_by_scope.entry(scope).or_insert_with(|| vec![[0, length]; size])[index as usize];
            let target = target.clamp(0, length);
            *min = if matches!(count.operator, Operator::Equal | Operator::AtLeast) {
                target.max(*min)
            } else {
                *min
            };
            *max = if matches!(count.operator, Operator::Equal | Operator::AtMost) {
                target.min(*max)
            } else {
                *max
            };
        }
    }
    let mut implied = Vec::new();
    for (scope, bounds) in bounds_by_scope {
        let [min_total, max_total] = [0, 1].map(|side| bounds.iter().map(|it| it[side]).sum::<i64>());
        for (&[min, max], index) in bounds.iter().zip(0..) {
            let (floor, ceiling) =
                (scope.len() as i64 - (max_total - max), scope.len() as i64 - (min_total - min));
            let tighter = [
                (Operator::AtLeast, floor, floor > min),
                (Operator::AtMost, ceiling, ceiling < max && min_total > min),
            ];
            for (operator, target, _) in tighter.into_iter().filter(|it| it.2) {
                let count =
                    Occurrences { indices: vec![index; scope.len()], operator, constant: Some(target) };
                implied.push((scope, Kind::Occurrences(Arc::new(count))));
            }
        }
    }
    implied
}
