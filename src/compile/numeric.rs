//! Chooses the filters for a constraint on numbers.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::ir::{Numeric, Operand, Operation, Problem};
use crate::propagator::Filter;
use crate::propagators::all_different::{DistinctBounds, DistinctValues};
use crate::propagators::amount::Amount;
use crate::propagators::arithmetic::{Absolute, Maximum, Product, Quotient, Square};
use crate::propagators::circuit::Subcircuit;
use crate::propagators::element::ElementBounds;
use crate::propagators::inverse::Inverse;
use crate::propagators::lexicographic::Lexicographic;
use crate::propagators::scheduling::{Disjunctive, EnergyOverload, Rectangles, Timetable};
use crate::util::ids::VarId;

/// For the maximum of a variable and its negation: a filter on the scope without its first entry.
pub fn build_absolute(scope: &[VarId], numeric: &Numeric) -> Option<Arc<dyn Filter>> {
    let (Operation::Maximum, &[first, second, result]) = (numeric.operation, &numeric.operands[..]) else {
        return None;
    };
    let shift = |operand: Operand| Operand { position: operand.position.map(|it| it - 1), ..operand };
    let is_absolute = second.position == Some(1) && scope[0] == scope[1] && shift(second) == -first;
    is_absolute.then(|| Arc::new(Absolute([first, shift(result)])) as _)
}

/// The filter that enforces it, and any that only prunes more.
pub fn build_filters(
    problem: &Problem,
    scope: &[VarId],
    numeric: &Numeric,
) -> (Arc<dyn Filter>, Option<Arc<dyn Filter>>) {
    let operands = || numeric.operands.clone();
    let filter: Arc<dyn Filter> = match (numeric.operation, &numeric.operands[..]) {
        (Operation::Product { saturates }, &[x, y, z]) => {
            Arc::new(Product { operands: [x, y, z], saturates })
        }
        (Operation::Square { saturates }, &[x, z]) => Arc::new(Square { operands: [x, z], saturates }),
        (Operation::Quotient, &[x, y, z]) => Arc::new(Quotient([x, y, z])),
        (Operation::Maximum, &[ref arguments @ .., result]) => Arc::new(Maximum::new(arguments, result)),
        (Operation::Element, &[ref entries @ .., index, result]) => {
            Arc::new(ElementBounds::new(entries, index, result))
        }
        (Operation::Distinct, _) => {
            return (Arc::new(DistinctValues(operands())), Some(Arc::new(DistinctBounds(operands()))));
        }
        (Operation::Lexicographic { is_strict }, pairs) => {
            Arc::new(Lexicographic { pairs: pairs.as_chunks().0.to_vec(), is_strict })
        }
        (Operation::Inverse, _) => Arc::new(Inverse(operands())),
        (Operation::Subcircuit, _) => Arc::new(Subcircuit(operands())),
        (Operation::Cumulative | Operation::NoOverlap | Operation::NoOverlap2d, _) => {
            return build_scheduling_filters(problem, scope, numeric);
        }
        _ => unreachable!("each operation is posted with its number of operands"),
    };
    (filter, None)
}

fn build_scheduling_filters(
    problem: &Problem,
    scope: &[VarId],
    numeric: &Numeric,
) -> (Arc<dyn Filter>, Option<Arc<dyn Filter>>) {
    let measure = |operand: Operand| {
        let (min, max) = problem.operand_bounds(scope, operand);
        min.abs().max(max.abs())
    };
    let capacity = *numeric.operands.last().expect("a resource has tasks");
    let horizon = numeric.tasks().map(|it| measure(it.start)).max().unwrap_or(0)
        + numeric.tasks().map(|it| measure(it.duration)).sum::<i128>();
    let height = measure(capacity) + numeric.tasks().map(|task| measure(task.demand)).sum::<i128>();
    fn build<A: Amount>(
        numeric: &Numeric,
        capacity: Operand,
        has_energy: bool,
        arity: usize,
    ) -> (Arc<dyn Filter>, Option<Arc<dyn Filter>>) {
        let (tasks, amount) = (|| numeric.tasks().collect(), PhantomData::<A>);
        if numeric.operation == Operation::NoOverlap {
            return (Arc::new(Disjunctive { tasks: tasks(), amount }), None);
        } else if numeric.operation == Operation::NoOverlap2d {
            return (Arc::new(Rectangles::<A>::new(tasks(), arity)), None);
        }
        let energy = has_energy.then(|| Arc::new(EnergyOverload { tasks: tasks(), capacity, amount }) as _);
        (Arc::new(Timetable { tasks: tasks(), capacity, amount }), energy)
    }
    match horizon.saturating_mul(height) {
        ..0x400_0000_0000_0000 if horizon.max(height) < 1 << 58 => {
            build::<i64>(numeric, capacity, true, scope.len())
        }
        energy => build::<i128>(numeric, capacity, energy < 1 << 122, scope.len()),
    }
}
