//! Rewrites small constraints on one or two variables as masks and relations, which the SIMD kernel propagates.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::{Kind, Numeric, Operand, Primitive, Problem, Relation, RelationInterner, Rows};
use crate::store::{Atom, Literal, MAX_BITSET_SIZE};
use crate::util::ids::{ConstraintId, VarId};

/// The most pairs of values for which a sum, a function, or any other kind becomes a relation.
const MAX_LINEAR_PAIRS: u64 = 1 << 12;
const MAX_FUNCTION_PAIRS: u64 = 1 << 13;
const MAX_PAIRS: u64 = 1 << 16;
/// Once the new relations take this much, the remaining constraints keep their kinds.
const MAX_NEW_BYTES: u64 = 1 << 28;

/// Appends constraints to a problem, given as tests of value indices.
pub struct Tabulator {
    pub problem: Problem,
    interner: RelationInterner,
    new_bytes: u64,
    tables: HashMap<(Arc<Numeric>, [usize; 3]), Arc<Rows>>,
}

impl Tabulator {
    pub fn new(problem: Problem) -> Self {
        Self { problem, interner: RelationInterner::default(), new_bytes: 0, tables: HashMap::new() }
    }

    pub fn add_unary(
        &mut self,
        id: ConstraintId,
        guard: Option<Literal>,
        var: VarId,
        allows: impl Fn(u64) -> bool,
    ) {
        // A guarded unary constraint is a relation, which the kernel serves far faster than a propagator.
        if let Some(guard) =
            guard.filter(|guard| self.problem.count_assignments(&[guard.var, var]) <= MAX_PAIRS)
        {
            return self
                .add_binary(id, None, [guard.var, var], &|a, b| !guard.atom.holds_for(a) || allows(b));
        }
        self.push_mask(id, guard, var, &allows);
    }

    fn push_mask(
        &mut self,
        id: ConstraintId,
        guard: Option<Literal>,
        var: VarId,
        allows: &dyn Fn(u64) -> bool,
    ) {
        let mut allowed = FixedBitSet::with_capacity(self.problem.size(var));
        allowed.extend((0..allowed.len()).filter(|&index| allows(index as u64)));
        self.problem.push(id, guard, [var], Kind::Unary(Arc::new(allowed)));
    }

    /// The two variables may be the same.
    pub fn add_binary(
        &mut self,
        id: ConstraintId,
        guard: Option<Literal>,
        vars: [VarId; 2],
        allows: &dyn Fn(u64, u64) -> bool,
    ) {
        if vars[0] == vars[1] {
            return self.push_mask(id, guard, vars[0], &|index| allows(index, index));
        }
        let (sizes, known_count) = (vars.map(|var| self.problem.size(var)), self.problem.relations.len());
        let [firsts, seconds] = sizes.map(|size| (0..size as u64).collect::<SmallVec<[_; 16]>>());
        Relation::tabulate(&mut self.interner.rows, &firsts, &seconds, |&a, &b| allows(a, b));
        let relation = self.interner.intern(&mut self.problem.relations, sizes);
        self.new_bytes += if relation as usize == known_count { Relation::estimate_bytes(sizes) } else { 0 };
        self.problem.push(id, guard, vars, Kind::Binary(relation));
    }

    /// For arithmetic whose two arguments and result are at the three positions.
    fn add_table(&mut self, primitive: Primitive, numeric: &Arc<Numeric>) {
        let sizes = [0, 1, 2].map(|position| self.problem.size(primitive.scope[position]));
        let rows = self.tables.entry((numeric.clone(), sizes)).or_insert_with(|| {
            let find_row = |[a, b]: [u64; 2]| match numeric.operands[2].equal_to(evaluate(numeric, &[a, b])?)
            {
                Atom::Equal(result) if result < sizes[2] as u64 => Some([a as u32, b as u32, result as u32]),
                _ => None,
            };
            let pairs = (0..sizes[0] as u64).flat_map(|a| (0..sizes[1] as u64).map(move |b| [a, b]));
            self.new_bytes += 256 * (sizes[0] * sizes[1]) as u64;
            Arc::new(Rows::new(sizes.to_vec(), pairs.filter_map(find_row).flatten().collect()))
        });
        let kind = if rows.count() > 0 { Kind::Table(rows.clone()) } else { primitive.kind.clone() };
        self.problem.push_copy(Primitive { kind: &kind, ..primitive });
    }
}

fn read_operand(operand: &Operand, indices: &[u64]) -> i128 {
    operand.value(operand.position.map_or(0, |position| indices[position as usize]))
}

fn evaluate(Numeric { operation, operands }: &Numeric, indices: &[u64]) -> Option<i128> {
    let arguments = operands[..operands.len() - 1].iter().map(|operand| read_operand(operand, indices));
    operation.evaluate(&arguments.collect::<SmallVec<[_; 4]>>())
}

/// `None` if nothing changes.
pub fn tabulate(problem: &Problem) -> Option<Problem> {
    problem.primitives().find(|&primitive| is_small(problem, primitive))?;
    let mut tabulator = Tabulator::new(problem.clone_variables());
    for primitive @ Primitive { id, guard, scope, kind } in problem.primitives() {
        if tabulator.new_bytes > MAX_NEW_BYTES || !is_small(problem, primitive) {
            tabulator.problem.push_copy(primitive);
            continue;
        }
        let vars = [scope[0], scope[scope.len() - 1]];
        if let Kind::Numeric(numeric) = kind
            && !is_on_two_variables(scope)
        {
            tabulator.add_table(primitive, numeric);
            continue;
        }
        let mut add = |allows: &dyn Fn(u64, u64) -> bool| match vars {
            [first, last] if first == last => {
                tabulator.add_unary(id, guard, first, |index| allows(index, index))
            }
            _ => tabulator.add_binary(id, guard, vars, allows),
        };
        match kind {
            Kind::Unary(allowed) => add(&|index, _| allowed[index as usize]),
            Kind::Function(image) => add(&|source, derived| u64::from(image[source as usize]) == derived),
            Kind::Regular(automaton) => add(&|a, b| automaton.accepts_from(0, 0, &[a, b][..scope.len()])),
            Kind::Clause(atoms) => add(&|a, b| {
                scope
                    .iter()
                    .zip(atoms.iter())
                    .any(|(&var, atom)| atom.holds_for(if var == vars[0] { a } else { b }))
            }),
            Kind::Linear(linear) => {
                let terms: SmallVec<[_; 2]> = problem.terms(scope, linear).collect();
                let second = |index| terms.get(1).map_or(0, |term| term.value(index));
                add(&|a, b| linear.operator.holds(terms[0].value(a) + second(b), linear.target));
            }
            Kind::Numeric(numeric) => add(&|a, b| {
                let indices: SmallVec<[_; 4]> =
                    scope.iter().map(|&var| if var == vars[0] { a } else { b }).collect();
                evaluate(numeric, &indices)
                    == numeric.operands.last().map(|result| read_operand(result, &indices))
            }),
            Kind::Occurrences(occurrences) => add(&|a, b| {
                let count =
                    occurrences.indices.iter().zip([a, b]).filter(|&(&it, index)| it == index).count();
                let target =
                    occurrences.constant.map_or_else(|| problem.integers(vars[1]).value(b), i128::from);
                occurrences.operator.holds(count as i128, target)
            }),
            _ => unreachable!("no other kind is small"),
        }
    }
    Some(tabulator.problem)
}

fn is_small(problem: &Problem, Primitive { guard, scope, kind, .. }: Primitive) -> bool {
    let max_pairs = match kind {
        Kind::Unary(_) => {
            return guard.is_some_and(|it| problem.count_assignments(&[it.var, scope[0]]) <= MAX_PAIRS);
        }
        Kind::Numeric(numeric) if !numeric.operation.is_arithmetic() || numeric.operands.len() > 3 => {
            return false;
        }
        Kind::Numeric(_) if !is_on_two_variables(scope) => {
            let is_result_small = problem.domain(scope[2]).size <= MAX_BITSET_SIZE && scope[0] != scope[2];
            return is_result_small && problem.count_assignments(&scope[..2]) <= MAX_LINEAR_PAIRS / 4;
        }
        Kind::Linear(_) | Kind::Numeric(_) => MAX_LINEAR_PAIRS,
        Kind::Function(_) => MAX_FUNCTION_PAIRS,
        Kind::Clause(_) | Kind::Occurrences(_) | Kind::Regular(_) => MAX_PAIRS,
        _ => return false,
    };
    let (Some(&first), Some(&last)) = (scope.first(), scope.last()) else { return false };
    // A clause may have many atoms on each variable, and each pair reads them all.
    let is_short_clause = matches!(kind, Kind::Clause(_) | Kind::Numeric(_)) && scope.len() <= 64;
    (scope.len() <= 2 || is_short_clause && is_on_two_variables(scope))
        && if first == last {
            problem.domain(first).size <= MAX_BITSET_SIZE
        } else {
            problem.count_assignments(&[first, last]) <= max_pairs
        }
}

/// Whether it has only its first and last variables.
fn is_on_two_variables(scope: &[VarId]) -> bool {
    scope.iter().all(|var| [scope.first(), scope.last()].contains(&Some(var)))
}
