//! Implied lower bounds on the loads of capacity constraints.
//!
//! Take inequalities on disjoint variables, and disjoint exactly-one constraints. Each of those adds at least its
//! minimum weight to the inequalities' total, which bounds the sum of their slacks.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::cover::read_item;
use super::lower::{Lowering, Role};
use crate::ir::{Operator, Primitive, Problem, Term, sum_declared_bounds};
use crate::propagators::linear::LinearBounds;
use crate::util::disjoint_sets::DisjointSets;

/// The most families of disjoint inequalities that are examined, such as weights and volumes.
const MAX_DIMENSIONS: usize = 4;
const MIN_TERMS: usize = 4;

struct Capacity {
    primitive: usize,
    terms: Vec<Term>,
    target: i128,
    /// From the least declared sum up to the target.
    declared_slack: i128,
}

pub fn add_lower_bounds(problem: &Problem, lowering: &mut Lowering) {
    let read_capacity = |(index, primitive): (usize, Primitive)| {
        let linear = primitive.as_linear().filter(|it| it.operator == Operator::AtMost)?;
        let is_moderate = linear.target.unsigned_abs() < 1 << 60;
        (is_moderate && primitive.scope.len() >= MIN_TERMS).then_some(())?;
        let terms: Vec<_> = problem.terms(primitive.scope, linear).collect();
        let declared_slack = linear.target - sum_declared_bounds(&terms).0;
        (2..1 << 60).contains(&declared_slack).then_some(Capacity {
            primitive: index,
            terms,
            target: linear.target,
            declared_slack,
        })
    };
    if problem.domains.iter().any(|domain| domain.size == 0) {
        return;
    }
    let mut capacities: Vec<_> = problem.primitives().enumerate().filter_map(read_capacity).collect();
    for _ in 0..MAX_DIMENSIONS {
        if capacities.len() < 2 {
            break;
        }
        let mut used = FixedBitSet::with_capacity(problem.var_count());
        let family;
        (family, capacities) = capacities.into_iter().partition(|capacity: &Capacity| {
            try_insert_all(&mut used, capacity.terms.iter().map(|term| term.var.index()))
        });
        for (capacity, slack) in family.iter().zip(find_slacks(problem, &family)) {
            // A weaker bound rarely prunes.
            if 2 * slack < capacity.declared_slack {
                let terms = capacity.terms.iter().map(|term| term.times(-1)).collect();
                let min_load = if slack < 0 {
                    sum_declared_bounds(&capacity.terms).1 + 1
                } else {
                    capacity.target - slack
                };
                let filter = Arc::new(LinearBounds::new(terms, -min_load, false));
                let scope = filter.terms.iter().map(|term| term.var);
                lowering.add_for(capacity.primitive, Role::Redundant, scope, filter.clone());
            }
        }
    }
}

/// Marks the `indices` if none is marked yet, and returns whether it did.
fn try_insert_all(used: &mut FixedBitSet, indices: impl Iterator<Item = usize> + Clone) -> bool {
    let is_free = indices.clone().all(|index| !used[index]);
    used.extend(indices.filter(|_| is_free));
    is_free
}

/// For each capacity, how far below its target it can be: the total slack of all those that share items with it.
fn find_slacks(problem: &Problem, family: &[Capacity]) -> Vec<i128> {
    let mut owners = vec![None; problem.var_count()];
    for (row, capacity) in family.iter().enumerate() {
        capacity.terms.iter().for_each(|term| owners[term.var.index()] = Some((row, term)));
    }
    let mut slacks: Vec<_> = family.iter().map(|capacity| capacity.declared_slack).collect();
    let (mut sets, mut used) = (DisjointSets::new(family.len()), FixedBitSet::with_capacity(owners.len()));
    for item in problem.primitives().filter_map(|it| read_item(problem, it)).filter(|it| it.is_exact) {
        let weights = item.candidates.iter().map(|&(var, index)| {
            owners[var.index()].map_or(0, |(_, term)| term.value(index) - term.declared_bounds().0)
        });
        let (weight, vars) = (weights.min().unwrap_or(0), item.candidates.iter().map(|it| it.0.index()));
        if weight > 0 && try_insert_all(&mut used, vars.clone()) {
            let rows: Vec<_> = vars.filter_map(|var| owners[var]).map(|(row, _)| row).collect();
            slacks[rows[0]] -= weight.min(1 << 60);
            rows.iter().for_each(|&row| _ = sets.union(rows[0], row));
        }
    }
    let mut totals = vec![0; family.len()];
    (0..family.len()).for_each(|row| totals[sets.find(row)] += slacks[row]);
    (0..family.len()).map(|row| totals[sets.find(row)]).collect()
}
