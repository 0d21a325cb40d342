//! The linear relaxation of each kind of primitive. Every row holds in every solution.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::program::{Expression, Program};
use super::subtours::Circuit;
use crate::ir::presolve::{find_cliques, list_conflicts};
use crate::ir::{Kind, Numeric, Operand, Operation, Operator, Primitive, Problem, Term};
use crate::store::{Atom, Literal};
use crate::util::bits::ones;
use crate::util::budget::{Meter, StopReason};
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::integers::Integers;
use crate::util::sorting::CompactSort;

/// A pass over more entries than this would take too long between two looks at the limits.
pub const MAX_ENTRIES: usize = 1 << 18;
/// A variable with more values never gets a column for each, and one with the second number or fewer always does.
const MAX_ENCODED_SIZE: u64 = 1 << 10;
const MAX_ALWAYS_ENCODED_SIZE: u64 = 8;
pub const AT_MOST_ZERO: [i128; 2] = [i128::MIN, 0];

struct Linearizer<'a> {
    problem: &'a Problem,
    program: Program,
    columns: HashMap<VarId, u32>,
    /// By literal, which is `Equal` or `AtLeast` in normal form.
    indicators: BTreeMap<Literal, u32>,
    /// Literals that are equivalent to one on a 0/1 variable.
    aliases: HashMap<Literal, Literal>,
}

/// `None` unless something linear bears on the objective. Without `has_indicators`, every column is a variable.
pub fn linearize(
    problem: &Problem,
    objective: &[Term],
    has_indicators: bool,
    meter: &mut Meter,
) -> Result<Option<Program>, StopReason> {
    let (program, columns, indicators, aliases) = Default::default();
    let mut this = Linearizer { problem, program, columns, indicators, aliases };
    let sum = this.express_objective(objective, has_indicators);
    this.program.objective_offset = sum.constant;
    let cost_column_count = this.program.columns.len();
    this.program.add_row(sum, [i128::MIN, i128::MAX]);
    if this.program.rows.is_empty() {
        return Ok(None);
    }
    let mut conflicts = list_conflicts(problem, meter)?;
    conflicts.retain(|pair| has_indicators || pair.iter().all(|it| this.is_boolean(it.var)));
    for &[first, second] in conflicts.iter().filter(|it| conflicts.binary_search(&it.map(|it| !it)).is_ok()) {
        for (literal, other) in [(first, second), (second, first)] {
            if !this.is_boolean(literal.var) && this.is_boolean(other.var) {
                this.aliases.insert(literal, !other);
            }
        }
    }
    for primitive in problem.primitives().filter(|it| has_indicators || it.as_linear().is_some()) {
        let entry_count = this.program.entries.items().len();
        this.add_primitive(primitive);
        meter.spend(30 + 60 * (this.program.entries.items().len() - entry_count))?;
        if entry_count + this.program.columns.len() > MAX_ENTRIES {
            return Ok(None);
        }
    }
    for clique in find_cliques(&conflicts, meter)? {
        this.add_count(clique, [0, 1]);
    }
    let literals: Vec<_> = this.indicators.keys().chain(this.aliases.keys()).copied().collect();
    let mut atoms_of = BTreeMap::<_, Vec<_>>::new();
    literals.into_iter().for_each(|it| atoms_of.entry(it.var).or_default().push(it.atom));
    atoms_of.into_iter().for_each(|(var, atoms)| this.link_indicators(var, atoms));
    let Linearizer { mut program, indicators, .. } = this;
    program.indicators = indicators.into_iter().collect();
    let mut others = program.entries.items()[program.entries.get(0).len()..].iter();
    Ok(others.any(|&(column, _)| (column as usize) < cost_column_count).then_some(program))
}

impl Linearizer<'_> {
    fn get_integers(&self, var: VarId) -> Integers {
        let domain = self.problem.domain(var);
        domain.integers.clone().unwrap_or_else(|| Integers::range(0, i128::from(domain.size) - 1))
    }

    fn is_boolean(&self, var: VarId) -> bool {
        self.problem.size(var) == 2 && !self.get_integers(var).has_gaps()
    }

    fn add_var(&mut self, sum: &mut Expression, coefficient: i128, var: VarId) {
        let integers = self.get_integers(var);
        let column = *self.columns.entry(var).or_insert_with(|| self.program.add_column(var, integers));
        sum.entries.push((column, coefficient));
    }

    fn sum_terms(&mut self, terms: impl Iterator<Item = Term>) -> Expression {
        let mut sum = Expression::default();
        terms.for_each(|term| self.add_var(&mut sum, term.coefficient, term.var));
        sum
    }

    /// A cost that is a function of a successor goes on the arcs. If those had none, every pivot would be a tie.
    fn express_objective(&mut self, terms: &[Term], has_indicators: bool) -> Expression {
        let (problem, mut sum) = (self.problem, Expression::default());
        let is_circuit =
            |it: &Primitive| has_indicators && matches!(it.unguarded(), Some(Kind::Circuit { .. }));
        let successors: HashSet<_> =
            problem.primitives().filter(is_circuit).flat_map(|it| it.scope).collect();
        let is_encoded =
            |var| successors.contains(&var) && (3..=MAX_ENCODED_SIZE).contains(&problem.domain(var).size);
        let images: HashMap<_, _> = (problem.primitives())
            .filter_map(|primitive| match (primitive.unguarded()?, primitive.scope) {
                (Kind::Function(image), &[source, target]) if is_encoded(source) => {
                    Some((target, (source, image)))
                }
                _ => None,
            })
            .collect();
        for term in terms {
            match images.get(&term.var) {
                Some(&(var, image)) => (0..).zip(image.iter()).for_each(|(index, &result)| {
                    self.add_literal(
                        &mut sum,
                        term.value(result.into()),
                        Literal { var, atom: Atom::Equal(index) },
                    )
                }),
                None => self.add_var(&mut sum, term.coefficient, term.var),
            }
        }
        sum
    }

    fn add_literal(&mut self, sum: &mut Expression, mut coefficient: i128, Literal { var, atom }: Literal) {
        let mut literal = match atom.normalize(self.problem.domain(var).size) {
            Ok(atom) => self.aliases.get(&Literal { var, atom }).copied().unwrap_or(Literal { var, atom }),
            Err(truth) => return sum.constant = sum.constant.saturating_add(coefficient * i128::from(truth)),
        };
        if let Atom::NotEqual(_) | Atom::AtMost(_) = literal.atom {
            (sum.constant, coefficient, literal) =
                (sum.constant.saturating_add(coefficient), coefficient.saturating_neg(), !literal);
        }
        if self.is_boolean(literal.var) {
            sum.constant = sum
                .constant
                .saturating_sub(coefficient.saturating_mul(self.get_integers(literal.var).value(0)));
            return self.add_var(sum, coefficient, literal.var);
        }
        let create = || self.program.add_column(literal.var, Integers::range(0, 1));
        sum.entries.push((*self.indicators.entry(literal).or_insert_with(create), coefficient));
    }

    /// An operand is in value indices, which are linear in the values only where those have no gaps.
    fn add_operand(
        &mut self,
        sum: &mut Expression,
        coefficient: i128,
        scope: &[VarId],
        operand: Operand,
    ) -> Option<()> {
        sum.constant = sum.constant.checked_add(coefficient.checked_mul(operand.offset)?)?;
        if let Some(var) = operand.position.map(|position| scope[position as usize]) {
            let integers = Some(self.get_integers(var)).filter(|it| !it.has_gaps())?;
            let coefficient = if operand.is_negated { -coefficient } else { coefficient };
            sum.constant = sum.constant.checked_sub(coefficient.checked_mul(integers.value(0))?)?;
            self.add_var(sum, coefficient, var);
        }
        Some(())
    }

    fn add_operand_sum(&mut self, scope: &[VarId], terms: &[(i128, Operand)], constant: i128) -> Option<()> {
        let mut sum = Expression { constant, ..Expression::default() };
        terms.iter().try_for_each(|&(coefficient, operand)| {
            self.add_operand(&mut sum, coefficient, scope, operand)
        })?;
        self.program.add_row(sum, AT_MOST_ZERO);
        Some(())
    }

    fn add_count(&mut self, literals: impl IntoIterator<Item = Literal>, bounds: [i128; 2]) {
        let mut sum = Expression::default();
        literals.into_iter().for_each(|literal| self.add_literal(&mut sum, 1, literal));
        self.program.add_row(sum, bounds);
    }

    /// Where the guard is false, a multiple of it makes up for the most that the sum can pass a bound by (big M).
    fn add_comparison(&mut self, sum: Expression, operator: Operator, target: i128, guard: Option<Literal>) {
        let bounds = match operator {
            Operator::Equal => [target; 2],
            Operator::AtMost => [i128::MIN, target],
            Operator::AtLeast => [target, i128::MAX],
            Operator::NotEqual => return,
        };
        let Some(guard) = guard else { return self.program.add_row(sum, bounds) };
        let Some([min, max]) = self.program.find_bounds(&sum) else { return };
        for (is_needed, extreme, bounds) in
            [(min < bounds[0], min, [target, i128::MAX]), (max > bounds[1], max, [i128::MIN, target])]
        {
            if is_needed {
                let mut relaxed = sum.clone();
                self.add_literal(&mut relaxed, target - extreme, !guard);
                self.program.add_row(relaxed, bounds);
            }
        }
    }

    /// Exactly one of the cases holds, and then `result` is within its bounds.
    fn add_selection(&mut self, result: Expression, cases: &[(Literal, [i128; 2])]) {
        let is_exact = cases.iter().all(|it| it.1[0] == it.1[1]);
        for side in (0..if is_exact { 1 } else { 2 })
            .filter(|&side| cases.iter().any(|it| it.1[side] != cases[0].1[side]))
        {
            let mut sum = result.clone();
            cases.iter().for_each(|&(literal, bounds)| {
                self.add_literal(&mut sum, bounds[side].saturating_neg(), literal)
            });
            self.program.add_row(sum, if is_exact { [0, 0] } else { [[0, i128::MAX], AT_MOST_ZERO][side] });
        }
    }

    /// Bounds `target` by the first and the last index that each index of `source` allows, if any.
    fn add_image(&mut self, [source, target]: [VarId; 2], find_indices: impl Fn(usize) -> Option<[u64; 2]>) {
        let Some(integers) = &self.problem.domain(target).integers else { return };
        if self.problem.domain(source).size <= MAX_ENCODED_SIZE {
            let build_case = |index: usize| {
                Some((
                    Literal { var: source, atom: Atom::Equal(index as u64) },
                    find_indices(index)?.map(|it| integers.value(it)),
                ))
            };
            let (cases, mut result): (Vec<_>, _) =
                ((0..self.problem.size(source)).filter_map(build_case).collect(), Expression::default());
            self.add_var(&mut result, 1, target);
            self.add_selection(result, &cases);
        }
    }

    /// At most one of the literals of each key holds, or exactly one.
    fn add_assignment(&mut self, key_count: usize, pairs: Vec<(usize, Literal)>, is_tight: bool) {
        let takers = CsrLists::group(key_count, pairs.iter().enumerate().map(|(index, it)| (it.0, index)));
        (0..key_count).for_each(|key| {
            self.add_count(takers.get(key).iter().map(|&it| pairs[it].1), [is_tight.into(), 1])
        });
    }

    fn add_primitive(&mut self, Primitive { scope, kind, guard, .. }: Primitive) {
        let problem = self.problem;
        let equal = |var, index| Literal { var, atom: Atom::Equal(index) };
        let list_values =
            || (0..scope.len()).flat_map(|it| (0..problem.size(scope[it])).map(move |index| (it, index)));
        let list_arcs = |first_node: i64| {
            list_values().filter_map(move |(source, index)| {
                let target =
                    problem.integers(scope[source]).value(index as u64).saturating_sub(first_node.into());
                let target = usize::try_from(target).ok().filter(|&node| node < scope.len())?;
                Some((source, target, equal(scope[source], index as u64)))
            })
        };
        let is_encodable =
            || scope.iter().all(|&var| problem.domain(var).size <= MAX_ENCODED_SIZE) && scope.len() <= 1 << 8;
        match kind {
            Kind::Linear(linear) => {
                let sum = self.sum_terms(problem.terms(scope, linear));
                self.add_comparison(sum, linear.operator, linear.target, guard);
            }
            Kind::Clause(atoms) if scope.len() + usize::from(guard.is_some()) > 2 => {
                let literals = scope.iter().zip(atoms.iter()).map(|(&var, &atom)| Literal { var, atom });
                self.add_count(literals.chain(guard.map(|it| !it)), [1, i128::MAX]);
            }
            Kind::Occurrences(occurrences) => {
                let mut sum = Expression::default();
                scope
                    .iter()
                    .zip(&occurrences.indices)
                    .for_each(|(&var, &index)| self.add_literal(&mut sum, 1, equal(var, index)));
                scope[occurrences.indices.len()..]
                    .iter()
                    .for_each(|&total| self.add_var(&mut sum, -1, total));
                self.add_comparison(
                    sum,
                    occurrences.operator,
                    occurrences.constant.unwrap_or(0).into(),
                    guard,
                );
            }
            _ if guard.is_some() => {}
            Kind::Function(image) => {
                self.add_image([scope[0], scope[1]], |index| Some([image[index].into(); 2]))
            }
            &Kind::Binary(relation) => {
                let relation = &problem.relations[relation as usize];
                let list_supports =
                    |side: usize, index| ones(relation.supports[side].row(index)).map(|it| it as u64);
                let is_function = |&side: &usize| {
                    (0..relation.sizes[side]).all(|it| list_supports(side, it).nth(1).is_none())
                };
                if let Some(side) = (0..2).find(is_function) {
                    self.add_image([scope[side], scope[1 - side]], |index| {
                        Some([list_supports(side, index).next()?; 2])
                    });
                }
            }
            // The last column is most often a function of the others.
            Kind::Table(rows) => {
                let last = scope.len() - 1;
                for column in (0..last).filter(|&it| last <= 2 && rows.sizes[it] as u64 <= MAX_ENCODED_SIZE) {
                    let mut ends = vec![None; rows.sizes[column]];
                    for (key, index) in rows.iter().map(|row| (row[column] as usize, u64::from(row[last]))) {
                        ends[key] = Some(
                            ends[key]
                                .map_or([index; 2], |[min, max]: [u64; 2]| [min.min(index), max.max(index)]),
                        );
                    }
                    self.add_image([scope[column], scope[last]], |index| ends[index]);
                }
            }
            Kind::AllDifferent(group) if is_encodable() => {
                let pairs = list_values()
                    .map(|(it, index)| (group.key_maps[it].key(index), equal(scope[it], index as u64)));
                self.add_assignment(group.key_count, pairs.collect(), group.is_tight());
            }
            &Kind::Predecessors { first_node } if is_encodable() => {
                self.add_assignment(
                    scope.len(),
                    list_arcs(first_node).map(|arc| (arc.1, arc.2)).collect(),
                    true,
                );
            }
            &Kind::Circuit { first_node } if is_encodable() => {
                let express = |(source, target, literal)| {
                    let mut indicator = Expression::default();
                    self.add_literal(&mut indicator, 1, literal);
                    (source, target, indicator)
                };
                let arcs = list_arcs(first_node).map(express).collect();
                self.program.circuits.push(Circuit { node_count: scope.len(), arcs }.into());
            }
            Kind::Numeric(numeric) => _ = self.add_numeric(scope, numeric),
            _ => {}
        }
    }

    fn add_numeric(&mut self, scope: &[VarId], numeric: &Numeric) -> Option<()> {
        let problem = self.problem;
        let find_bounds = |operand| <[_; 2]>::from(problem.operand_bounds(scope, operand));
        let equal = |operand: Operand, value| {
            Some(Literal { var: scope[operand.position? as usize], atom: operand.equal_to(value) })
        };
        match (numeric.operation, &numeric.operands[..]) {
            (Operation::Maximum, &[ref arguments @ .., result]) => {
                arguments.iter().try_for_each(|&argument| {
                    self.add_operand_sum(scope, &[(1, argument), (-1, result)], 0)
                })?;
            }
            // McCormick's envelope: `(x - a) × (y - b)` has a known sign at each corner.
            (Operation::Product { saturates: false }, &[x, y, z]) => {
                for [i, j] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
                    let (a, b, sign) = (find_bounds(x)[i], find_bounds(y)[j], if i == j { 1 } else { -1 });
                    self.add_operand_sum(scope, &[(sign * b, x), (sign * a, y), (-sign, z)], -sign * a * b)?;
                }
            }
            (Operation::Element, &[ref entries @ .., index, result])
                if entries.len() as u64 <= MAX_ENCODED_SIZE =>
            {
                let cases =
                    (0..).zip(entries).map(|(key, &entry)| Some((equal(index, key)?, find_bounds(entry))));
                let mut sum = Expression::default();
                self.add_operand(&mut sum, 1, scope, result)?;
                self.add_selection(sum, &cases.collect::<Option<Vec<_>>>()?);
            }
            (Operation::Inverse, operands) if operands.len() <= 1 << 8 => {
                for side in operands.chunks(operands.len() / 2) {
                    let pairs = side
                        .iter()
                        .flat_map(|&it| (0..side.len()).map(move |key| Some((key, equal(it, key as i128)?))));
                    let is_tight = side.iter().all(|it| it.position.is_some());
                    self.add_assignment(side.len(), pairs.flatten().collect(), is_tight);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Relates the literals on one variable to each other and to its value.
    fn link_indicators(&mut self, var: VarId, mut atoms: Vec<Atom>) {
        atoms.retain(|atom| matches!(atom, Atom::Equal(_) | Atom::AtLeast(_)));
        atoms.compact_sort();
        let (integers, on_var) = (self.get_integers(var), |atom| Literal { var, atom });
        let (size, get_index) =
            (
                integers.len(),
                |atom: &Atom| if let &(Atom::Equal(it) | Atom::AtLeast(it)) = atom { it } else { 0 },
            );
        let (equalities, thresholds) =
            atoms.split_at(atoms.partition_point(|atom| matches!(atom, Atom::Equal(_))));
        let is_encoded = size <= MAX_ALWAYS_ENCODED_SIZE || 2 * equalities.len() as u64 >= size;
        let mut value = Expression::default();
        if !is_encoded || self.columns.contains_key(&var) {
            self.add_var(&mut value, 1, var);
        }
        let indices: Vec<_> =
            if is_encoded { (0..size).collect() } else { equalities.iter().map(get_index).collect() };
        self.add_count(indices.iter().map(|&index| on_var(Atom::Equal(index))), [is_encoded.into(), 1]);
        let mut add_weighted =
            |start: &Expression, base: i128, weights: &mut dyn Iterator<Item = (Atom, i128)>, bounds| {
                let mut sum = Expression { constant: base.saturating_neg(), ..start.clone() };
                weights.for_each(|(atom, weight)| {
                    self.add_literal(&mut sum, weight.saturating_neg(), on_var(atom))
                });
                self.program.add_row(sum, bounds);
            };
        let (min, max, at_least_zero) = (integers.value(0), integers.value(size - 1), [0, i128::MAX]);
        let weigh = |base: i128| {
            indices
                .iter()
                .map(|&index| (Atom::Equal(index), integers.value(index)))
                .map(move |it| (it.0, it.1.saturating_sub(base)))
        };
        if is_encoded {
            if !value.entries.is_empty() {
                add_weighted(&value, min, &mut weigh(min), [0, 0]);
            }
            for threshold in thresholds {
                let values = (get_index(threshold)..size).map(|index| (Atom::Equal(index), 1));
                add_weighted(&Expression::default(), 0, &mut values.chain([(*threshold, -1)]), [0, 0]);
            }
            return;
        }
        add_weighted(&value, min, &mut weigh(min), at_least_zero);
        add_weighted(&value, max, &mut weigh(max), AT_MOST_ZERO);
        let steps: Vec<_> = [0].into_iter().chain(thresholds.iter().map(get_index)).chain([size]).collect();
        let rise = |from: u64, to: u64| integers.value(to).saturating_sub(integers.value(from));
        let mut floors = steps.windows(3).map(|it| (Atom::AtLeast(it[1]), rise(it[0], it[1])));
        let mut ceilings = steps.windows(3).map(|it| (Atom::AtLeast(it[1]), rise(it[1] - 1, it[2] - 1)));
        add_weighted(&value, min, &mut floors, at_least_zero);
        add_weighted(&value, integers.value(steps[1] - 1), &mut ceilings, AT_MOST_ZERO);
        for pair in thresholds.windows(2) {
            add_weighted(
                &Expression::default(),
                0,
                &mut [(pair[0], 1), (pair[1], -1)].into_iter(),
                AT_MOST_ZERO,
            );
        }
    }
}
