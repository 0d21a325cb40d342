//! Rewrites a problem for clause learning: as clauses and linear rows where those propagate as well and explain
//! better, and otherwise as the same primitives.
//!
//! Invariant: the variables keep their ids, and the solutions of the encoding, without its new variables, are those
//! of the problem. A new variable need not be a function of the others.

mod linear;
mod relations;
mod scheduling;
mod structured;

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::atoms::{Atoms, Lit};
use crate::compile::{Form, Network};
use crate::ir::{Domain, Kind, Primitive, Problem, presolve};
use crate::store::{Atom, Literal};
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::{ConstraintId, VarId};
use crate::util::integers::Integers;

/// Past this many literals, optional encodings give way to propagators.
const MAX_OPTIONAL_LITERALS: usize = 1 << 23;

/// `Σ coefficient × cell ≤ bound` wherever the guard is true.
pub struct EncodedRow {
    pub terms: Range<usize>,
    pub bound: i64,
    pub guard: Lit,
}

#[derive(Clone, Copy, Default)]
pub struct EncodingOptions {
    /// Keeps every propagator that could be replaced, so that tests reach its explanations.
    pub keeps_propagators: bool,
}

pub struct Encoding {
    /// Has the primitives that need propagators.
    problem: Problem,
    pub(super) atoms: Atoms,
    pub(super) facts: Vec<Literal>,
    /// Clauses, each ended by [`Lit::TRUE`].
    pub(super) clauses: Vec<Lit>,
    pub(super) rows: Vec<EncodedRow>,
    pub(super) row_terms: Vec<(i64, u32)>,
    options: EncodingOptions,
    range_domains: HashMap<u64, u32>,
    /// By literal, a variable of two values that equals it.
    indicators: HashMap<Lit, VarId>,
    /// For a variable with gaps, one without that has the same value, less the first.
    shadows: HashMap<VarId, VarId>,
    precedences: HashMap<[(VarId, i128); 2], Lit>,
}

impl Encoding {
    pub fn new(
        problem: &Problem,
        assumptions: impl Iterator<Item = Literal>,
        options: EncodingOptions,
        meter: &mut Meter,
    ) -> Result<Self, StopReason> {
        let mut encoding = Self {
            problem: problem.clone_variables(),
            atoms: Atoms::default(),
            facts: assumptions.collect(),
            clauses: Vec::new(),
            rows: Vec::new(),
            row_terms: Vec::new(),
            options,
            range_domains: HashMap::new(),
            indicators: HashMap::new(),
            shadows: HashMap::new(),
            precedences: HashMap::new(),
        };
        let implied = presolve::list_implied_counts(problem);
        let implied = implied.iter().map(|(scope, kind)| Primitive {
            id: ConstraintId::DEFINITION,
            guard: None,
            scope,
            kind,
        });
        for primitive in problem.primitives().chain(implied) {
            let size = encoding.size();
            encoding.encode(problem, primitive);
            meter.spend(50 + 20 * (encoding.size() - size))?;
        }
        Ok(encoding)
    }

    pub fn var_count(&self) -> usize {
        self.problem.var_count()
    }

    /// The work of compiling its propagators, which cannot be interrupted.
    pub fn take_network_builder(&mut self, level: fearless_simd::Level) -> impl FnOnce() -> Network + use<> {
        let problem = Arc::new(std::mem::take(&mut self.problem));
        move || Network::new(problem, Form::Learning, level)
    }

    fn size(&self) -> usize {
        self.clauses.len() + self.row_terms.len() + self.facts.len()
    }

    fn has_room_for(&self, literal_count: usize) -> bool {
        !self.options.keeps_propagators && self.size().saturating_add(literal_count) <= MAX_OPTIONAL_LITERALS
    }

    fn encode(&mut self, problem: &Problem, primitive: Primitive) {
        let Primitive { scope, kind, guard, .. } = primitive;
        let guard = guard.map_or(Lit::TRUE, |guard| self.lit(guard.var, guard.atom));
        let is_replaced = match kind {
            _ if guard == Lit::FALSE => true,
            Kind::Clause(atoms) if atoms.len() == 1 && guard == Lit::TRUE => {
                self.facts.push(Literal { var: scope[0], atom: atoms[0] });
                true
            }
            Kind::Clause(atoms) => {
                let literals: SmallVec<[_; 8]> =
                    scope.iter().zip(atoms.iter()).map(|(&var, &atom)| self.lit(var, atom)).collect();
                self.add_clause(literals.into_iter().chain([!guard]));
                true
            }
            Kind::Unary(allowed) => {
                self.add_mask(guard, scope[0], &|index| allowed[index]);
                true
            }
            &Kind::Binary(relation) => {
                self.add_relation(guard, [scope[0], scope[1]], &problem.relations[relation as usize])
            }
            Kind::Linear(linear) => {
                self.add_linear(guard, problem.terms(scope, linear).collect(), linear.operator, linear.target)
            }
            Kind::Occurrences(occurrences) => self.add_occurrences(guard, scope, occurrences),
            Kind::Cardinality(_) => true,
            _ if guard != Lit::TRUE => false,
            Kind::Function(image) => self.add_function([scope[0], scope[1]], image),
            Kind::Table(rows) => self.add_table(scope, rows),
            Kind::Regular(automaton) => self.add_regular(scope, automaton),
            Kind::AllDifferent(group) => self.add_all_different(scope, group),
            &Kind::Predecessors { first_node } => self.add_predecessors(scope, first_node),
            Kind::Element(element) => self.add_element(scope, element),
            Kind::Numeric(numeric) => self.add_numeric(scope, numeric),
            Kind::Circuit { .. } | Kind::Subgraph(_) | Kind::ShardHash(_) | Kind::Opaque(_) => false,
        };
        if !is_replaced {
            self.problem.push_copy(primitive);
        }
    }

    fn lit(&mut self, var: VarId, atom: Atom) -> Lit {
        self.atoms.intern(Literal { var, atom }, self.problem.domain(var).size)
    }

    fn equal(&mut self, var: VarId, index: usize) -> Lit {
        self.lit(var, Atom::Equal(index as u64))
    }

    fn add_clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        let mut clause: SmallVec<[_; 8]> = literals.into_iter().filter(|&lit| lit != Lit::FALSE).collect();
        clause.sort_unstable();
        clause.dedup();
        if clause.first() != Some(&Lit::TRUE) && clause.windows(2).all(|pair| pair[0] != !pair[1]) {
            self.clauses.extend(clause.into_iter().chain([Lit::TRUE]));
        }
    }

    /// A new variable with the values `0..size`.
    pub fn add_var(&mut self, size: u64) -> VarId {
        let domain = *self.range_domains.entry(size).or_insert_with(|| {
            let integers = Some(Integers::range(0, i128::from(size) - 1));
            self.problem.domains.push(Domain { size, integers, is_listed: size <= 1 << 12 });
            self.problem.domains.len() as u32 - 1
        });
        self.problem.domain_of.push(domain);
        VarId(self.problem.var_count() as u32 - 1)
    }

    fn add_boolean(&mut self) -> Lit {
        let var = self.add_var(2);
        self.lit(var, Atom::AtLeast(1))
    }
}
