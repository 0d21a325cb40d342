//! Lowering: chooses the filters that enforce each primitive.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Form;
use super::numeric::{build_absolute, build_filters};
use crate::ir::{
    Automaton, Group, KeyMap, Kind, Linear, Operand, Operator, Primitive, Problem, Property, Rows, Term,
};
use crate::propagator::{Filter, UserScope};
use crate::propagators::all_different::{
    AllDifferentValue, DistinctBounds, DistinctValues, Hall, HiddenSingles,
};
use crate::propagators::binary::BinaryFilter;
use crate::propagators::cardinality::{CardinalityDeficit, CardinalityFlow};
use crate::propagators::circuit::{Connected, Graph, Paths, Predecessors};
use crate::propagators::clause::{Clause, Member, ShortClause};
use crate::propagators::element::Element;
use crate::propagators::function::Function;
use crate::propagators::graph::{Acyclic, Blocks, Connectivity, Cycle};
use crate::propagators::half_reified::HalfReified;
use crate::propagators::half_reified_binary::HalfReifiedBinary;
use crate::propagators::linear::{LinearBounds, LinearDomain, LinearNotEqual, TernarySum};
use crate::propagators::mask::Mask;
use crate::propagators::occurrences::Occurrences;
use crate::propagators::regular::{Diagonals, Regular};
use crate::propagators::shard_hash::ShardHash;
use crate::propagators::table;
use crate::store::{Atom, MAX_BITSET_SIZE};
use crate::util::ids::VarId;
use crate::util::integers::Integers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is needed to enforce its primitive.
    Primary,
    /// It only prunes more than the primary filters do.
    Redundant,
    /// It is primary, but a batch runs in its place.
    Batched,
}

/// A filter with the variables at its positions.
pub struct Lowered {
    /// An index into the problem's primitives.
    pub primitive: u32,
    pub scope: SmallVec<[VarId; 4]>,
    pub filter: Arc<dyn Filter>,
    pub role: Role,
    pub guard: Option<Atom>,
    pub user_scope: Option<Arc<UserScope>>,
}

pub struct Lowering<'a> {
    problem: &'a Problem,
    pub output: Vec<Lowered>,
    /// The equations that could be batched, with their indices in `output`.
    pub batchable: Vec<(usize, Arc<LinearDomain<u64>>)>,
    tables: HashMap<*const Rows, Arc<dyn Filter>>,
    /// The index of the primitive that is being lowered.
    current: usize,
    form: Form,
}

/// Whether a sum can be propagated in 64 bits on value indices.
pub fn fits_row(terms: impl Iterator<Item = Term>, operator: Operator) -> bool {
    let measure = |term: Term| {
        (!term.integers.has_gaps()).then(|| term.coefficient.abs().saturating_mul(term.integers.len().into()))
    };
    operator != Operator::NotEqual
        && terms
            .map(measure)
            .try_fold(0i128, |sum, it| Some(sum.saturating_add(it?)))
            .is_some_and(|sum| sum < 1 << 60)
}

/// The members' keys as operands, if each is a shift of the index.
fn list_shifts(group: &Group) -> Option<Vec<Operand>> {
    let to_operand = |(position, key_map): (_, &KeyMap)| match *key_map {
        KeyMap::Shifted(shift) => Some(Operand::shifted(position, shift as i128)),
        KeyMap::Listed { .. } => None,
    };
    group.key_maps.iter().enumerate().map(to_operand).collect()
}

impl<'a> Lowering<'a> {
    pub fn new(problem: &'a Problem, form: Form) -> Self {
        Self { problem, output: Vec::new(), batchable: Vec::new(), tables: HashMap::new(), current: 0, form }
    }

    /// Adds a filter for the primitive with this `index`, under its guard.
    pub fn add_for(
        &mut self,
        index: usize,
        role: Role,
        scope: impl IntoIterator<Item = VarId>,
        mut filter: Arc<dyn Filter>,
    ) {
        let (Primitive { guard, kind, .. }, mut scope) =
            (self.problem.primitive(index), SmallVec::from_iter(scope));
        if let Some(guard) = guard {
            filter = match kind {
                &Kind::Binary(relation) => {
                    let inner = BinaryFilter(self.problem.relations[relation as usize].clone());
                    Arc::new(HalfReifiedBinary { inner, guard: guard.atom })
                }
                _ => Arc::new(HalfReified::new(filter, scope.len(), guard.atom)),
            };
            scope.push(guard.var);
        }
        let user_scope = if let Kind::Opaque(opaque) = kind { opaque.user_scope.clone() } else { None };
        let role = if filter.schedule().optional { Role::Redundant } else { role };
        self.output.push(Lowered {
            primitive: index as u32,
            scope,
            filter,
            role,
            guard: guard.map(|it| it.atom),
            user_scope,
        });
    }

    /// Adds a filter on the current primitive's own scope.
    fn add(&mut self, filter: Arc<dyn Filter>) {
        let scope = self.problem.primitive(self.current).scope;
        self.add_for(self.current, Role::Primary, scope.iter().copied(), filter);
    }

    pub fn lower(&mut self, index: usize) {
        self.current = index;
        let (problem, Primitive { scope, kind, .. }) = (self.problem, self.problem.primitive(index));
        let max_size = |vars: &[VarId]| vars.iter().map(|&var| problem.size(var)).max().unwrap_or(0);
        let build_graph = |first_node| {
            Arc::new(Graph {
                targets: scope.iter().map(|&var| problem.integers(var).minus(first_node)).collect(),
            })
        };
        match kind {
            Kind::Unary(allowed) => self.add(Arc::new(Mask(allowed.clone()))),
            &Kind::Binary(relation) => {
                self.add(Arc::new(BinaryFilter(problem.relations[relation as usize].clone())))
            }
            Kind::Clause(atoms) => self.lower_clause(scope, atoms),
            Kind::Linear(linear) => self.lower_linear(scope, linear),
            Kind::Numeric(numeric) => {
                if let Some(filter) = build_absolute(scope, numeric) {
                    return self.add_for(index, Role::Primary, scope[1..].iter().copied(), filter);
                }
                let (primary, redundant) = build_filters(problem, scope, numeric);
                self.add(primary);
                redundant
                    .into_iter()
                    .for_each(|it| self.add_for(index, Role::Redundant, scope.iter().copied(), it));
            }
            Kind::Cardinality(cardinality) => {
                self.add(Arc::new(CardinalityFlow(cardinality.clone())));
                if let Some(filter) = CardinalityDeficit::new(cardinality) {
                    self.add_for(index, Role::Redundant, scope.iter().copied(), Arc::new(filter));
                }
            }
            Kind::AllDifferent(group) => {
                self.add(Arc::new(AllDifferentValue(group.clone())));
                self.add_hidden_singles(index, group);
                self.add_hall(index, group);
            }
            Kind::Table(rows) => {
                let filter = self
                    .tables
                    .entry(Arc::as_ptr(rows))
                    .or_insert_with(|| table::build_filter(rows, self.form == Form::Learning))
                    .clone();
                self.add(filter);
            }
            Kind::Function(image) => self.add(Arc::new(Function::new(image.clone(), problem.size(scope[1])))),
            Kind::Element(element) => self.add(Arc::new(Element {
                translations: element.translations.clone(),
                first_key: element.first_key as usize,
                result_size: problem.size(scope[scope.len() - 1]),
                is_narrow: max_size(&scope[scope.len() - 2..]) <= 64,
            })),
            Kind::Occurrences(occurrences) => self.add(Arc::new(Occurrences {
                members: occurrences.indices.clone(),
                widest: max_size(&scope[..occurrences.indices.len()]),
                operator: occurrences.operator,
                targets: match occurrences.constant {
                    Some(constant) => Integers::range(constant.into(), constant.into()),
                    None => problem.integers(scope[scope.len() - 1]).clone(),
                },
                has_target_var: occurrences.constant.is_none(),
            })),
            Kind::Regular(automaton) => self.lower_regular(scope, automaton, max_size(scope)),
            &Kind::Circuit { first_node } => {
                let graph = build_graph(first_node);
                self.add(Arc::new(Paths(graph.clone())));
                self.add(Arc::new(Connected(graph)));
            }
            &Kind::Predecessors { first_node } => {
                self.add(Arc::new(Predecessors::new(build_graph(first_node))))
            }
            Kind::Subgraph(graph) => match graph.property {
                Property::Connected | Property::Spanning => self.add(Arc::new(Connectivity(graph.clone()))),
                Property::Acyclic => self.add(Arc::new(Acyclic(graph.clone()))),
                Property::Cycle => {
                    self.add(Arc::new(Cycle(graph.clone())));
                    self.add_for(
                        index,
                        Role::Redundant,
                        scope.iter().copied(),
                        Arc::new(Blocks(graph.clone())),
                    );
                }
            },
            Kind::ShardHash(constraint) => {
                let sizes = scope.iter().map(|&var| problem.domain(var).size).collect();
                self.add(Arc::new(ShardHash { constraint: **constraint, sizes }));
            }
            Kind::Opaque(opaque) => self.add(opaque.filter.clone()),
        }
    }

    /// Prefers the filters with short explanations.
    pub fn lower_for_learning(&mut self, index: usize) {
        self.current = index;
        let Primitive { scope, kind, .. } = self.problem.primitive(index);
        match kind {
            Kind::Linear(linear) if fits_row(self.problem.terms(scope, linear), linear.operator) => {}
            Kind::Linear(linear) if linear.operator != Operator::NotEqual => {
                self.add_linear_bounds(self.problem.terms(scope, linear).collect(), linear);
            }
            Kind::AllDifferent(group) => match list_shifts(group) {
                Some(operands) => self.add(Arc::new(DistinctValues(operands))),
                None => self.add(Arc::new(AllDifferentValue(group.clone()))),
            },
            _ => self.lower(index),
        }
    }

    pub fn add_hidden_singles(&mut self, index: usize, group: &Arc<Group>) {
        if HiddenSingles::is_applicable(group) {
            let scope = self.problem.primitive(index).scope.iter().copied();
            self.add_for(index, Role::Redundant, scope, Arc::new(HiddenSingles::new(group.clone())));
        }
    }

    pub fn add_hall(&mut self, index: usize, group: &Arc<Group>) {
        let scope = self.problem.primitive(index).scope;
        // The bounds of a permutation rarely move, and the matching finds what they would.
        let is_matched_permutation = group.is_aligned && group.is_tight() && Hall::is_applicable(group);
        if !is_matched_permutation && scope.iter().any(|&var| self.problem.domain(var).size > MAX_BITSET_SIZE)
        {
            self.add_hall_intervals(index, group);
        }
        if Hall::is_applicable(group) {
            let scope = self.problem.primitive(index).scope.iter().copied();
            self.add_for(index, Role::Redundant, scope, Arc::new(Hall::new(group.clone())));
        }
    }

    pub fn add_hall_intervals(&mut self, index: usize, group: &Group) {
        if let Some(operands) = list_shifts(group) {
            let scope = self.problem.primitive(index).scope.iter().copied();
            self.add_for(index, Role::Redundant, scope, Arc::new(DistinctBounds(operands)));
        }
    }

    fn lower_clause(&mut self, scope: &[VarId], mut atoms: &[Atom]) {
        let runs = || scope.chunk_by(|a, b| a == b);
        let member = |run: &[VarId]| Member::new(atoms.split_off(..run.len()).into_iter().flatten().copied());
        let clause = Clause(runs().map(member).collect());
        let is_short = clause.0.len() <= ShortClause::MAX_MEMBERS
            && scope.iter().all(|&var| self.problem.size(var) <= 64);
        let filter: Arc<dyn Filter> =
            if is_short { Arc::new(ShortClause::new(clause)) } else { Arc::new(clause) };
        self.add_for(self.current, Role::Primary, runs().map(|run| run[0]), filter);
    }

    fn lower_linear(&mut self, scope: &[VarId], linear @ &Linear { operator, target, .. }: &Linear) {
        let terms: Vec<Term> = self.problem.terms(scope, linear).collect();
        if operator == Operator::NotEqual {
            return self.add(Arc::new(LinearNotEqual::new(terms, target)));
        } else if operator == Operator::Equal {
            if let Some(filter) = LinearDomain::<u64>::new(&terms, target, false).map(Arc::new) {
                if self.problem.primitive(self.current).guard.is_none() {
                    self.batchable.push((self.output.len(), filter.clone()));
                }
                return self.add(filter);
            }
            let ternary = TernarySum::new(&terms, target).map(Arc::new);
            if let Some(filter) = &ternary {
                self.add_for(
                    self.current,
                    Role::Primary,
                    filter.terms.iter().map(|it| it.var),
                    filter.clone(),
                );
            }
            if let Some(filter) = LinearDomain::<u128>::new(&terms, target, ternary.is_some()) {
                return self.add(Arc::new(filter));
            } else if ternary.is_some() {
                return;
            }
        }
        self.add_linear_bounds(terms, linear);
    }

    fn add_linear_bounds(&mut self, terms: Vec<Term>, linear: &Linear) {
        let filter = Arc::new(LinearBounds::new(terms, linear.target, linear.operator == Operator::Equal));
        self.add_for(self.current, Role::Primary, filter.terms.iter().map(|it| it.var), filter.clone());
    }

    fn lower_regular(&mut self, scope: &[VarId], automaton: &Automaton, widest: usize) {
        let mut known = HashMap::new();
        let build_diagonals = |(&var, moves): (_, &Arc<_>)| {
            let build = || Diagonals::new(moves, automaton.state_count, self.problem.size(var));
            known.entry(Arc::as_ptr(moves)).or_insert_with(build).clone()
        };
        let diagonals = scope
            .iter()
            .zip(&automaton.moves)
            .map(build_diagonals)
            .collect::<Option<_>>()
            .unwrap_or_default();
        let (moves, accepting) = (automaton.moves.clone(), automaton.accepting.clone());
        self.add(Arc::new(Regular { moves, diagonals, accepting, widest }));
    }
}
