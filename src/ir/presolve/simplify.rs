//! Moves the constraints on [aliases](super::aliases) to their roots, and drops those that are entailed or repeated.
//!
//! Invariant: the variables and the solutions stay the same. An alias keeps the link that gives it its value, so
//! objectives, assumptions and answers need no translation.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Tabulator;
use super::aliases::Aliases;
use super::redundant::find_redundant;
use crate::ir::{Derived, Kind, Linear, Primitive, Problem, Term, Terms, merge_terms};
use crate::store::{Atom, Literal};
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

/// A sum is rewritten only if each term stays within this, which keeps every partial sum far from overflow.
const MAX_TERM: i128 = 1 << 96;
/// Removing a smaller share of the primitives does not pay for compiling the problem again.
const MIN_REDUNDANT_PERCENT: usize = 5;

/// `None` if too little would change.
pub fn simplify(problem: &Problem) -> Option<Problem> {
    if problem.domains.iter().any(|domain| domain.size == 0) {
        return None;
    }
    let aliases = Aliases::new(problem);
    let rewritten = (!aliases.links.is_clear()).then(|| Rewriter::rewrite(problem, &aliases));
    let problem = rewritten.as_ref().unwrap_or(problem);
    let redundant = find_redundant(problem);
    let min_percent = if rewritten.is_some() { 0 } else { MIN_REDUNDANT_PERCENT };
    if 100 * redundant.count_ones(..) <= min_percent * problem.primitive_count() {
        return rewritten;
    }
    let mut simplified = problem.clone_variables();
    for index in redundant.zeroes() {
        simplified.push_copy(problem.primitive(index));
    }
    Some(simplified)
}

struct Rewriter<'a> {
    problem: &'a Problem,
    aliases: &'a Aliases,
    output: Tabulator,
}

impl<'a> Rewriter<'a> {
    fn rewrite(problem: &'a Problem, aliases: &'a Aliases) -> Problem {
        let mut output = problem.clone_variables();
        // Searches branch on derived variables last, and neighbourhoods leave them free.
        output.derived.clear();
        for var in problem.vars() {
            let as_alias = || aliases.get(var).map(|_| Derived { var, is_hidden: false, source: None });
            output.derived.extend(problem.find_derived(var).cloned().or_else(as_alias));
        }
        let mut rewriter = Self { problem, aliases, output: Tabulator::new(output) };
        for (index, primitive) in problem.primitives().enumerate() {
            if aliases.links[index] || primitive.vars().all(|var| aliases.get(var).is_none()) {
                rewriter.output.problem.push_copy(primitive);
            } else {
                rewriter
                    .add(Primitive { guard: primitive.guard.map(|it| rewriter.translate(it)), ..primitive });
            }
        }
        rewriter.output.problem
    }

    fn translate(&self, literal: Literal) -> Literal {
        self.aliases.get(literal.var).map_or(literal, |alias| alias.translate(self.problem, literal.atom))
    }

    /// The root of `var` if that is an exact copy, which can stand in any scope. Otherwise `var`.
    fn find_copy(&self, var: VarId) -> VarId {
        let domain_of = |it: VarId| self.problem.domain_of[it.index()];
        let alias =
            self.aliases.get(var).filter(|it| it.is_identity() && domain_of(it.root) == domain_of(var));
        alias.map_or(var, |alias| alias.root)
    }

    fn add(&mut self, primitive @ Primitive { id, guard, scope, kind }: Primitive) {
        let renamed: SmallVec<[_; 8]> = scope.iter().map(|&var| self.find_copy(var)).collect();
        match kind {
            Kind::Clause(atoms) => {
                let literals = scope.iter().zip(atoms.iter()).map(|(&var, &atom)| Literal { var, atom });
                self.add_clause(primitive, literals.map(|it| self.translate(it)).collect());
            }
            Kind::Linear(linear) if self.add_linear(primitive, linear).is_some() => {}
            &Kind::Binary(relation) if renamed[0] == renamed[1] => {
                let supports = &self.problem.relations[relation as usize].supports[0];
                let allows = |a, b| supports.allows(a as usize, b as usize);
                self.output.add_binary(id, guard, [renamed[0]; 2], &allows);
            }
            // Their filters know their variables by more than position.
            Kind::Opaque(_) | Kind::ShardHash(_) => self.output.problem.push_copy(primitive),
            Kind::Occurrences(_) | Kind::Cardinality(_) => {
                self.output.problem.push_copy(Primitive { scope: &renamed, ..primitive });
            }
            _ => {
                let mut sorted = renamed.clone();
                sorted.compact_sort();
                let scope = if sorted.is_sorted_by(|a, b| a < b) { &renamed[..] } else { scope };
                self.output.problem.push_copy(Primitive { scope, ..primitive });
            }
        }
    }

    fn add_clause(&mut self, Primitive { id, guard, .. }: Primitive, mut literals: Vec<Literal>) {
        literals.compact_sort();
        literals.dedup();
        let atoms = literals.iter().map(|literal| literal.atom).collect();
        self.output.problem.push(id, guard, literals.iter().map(|literal| literal.var), Kind::Clause(atoms));
    }

    /// `term` as one on its root, and a constant. `None` if it is too large.
    fn substitute(&self, term: Term) -> Option<(Term, i128)> {
        let is_moderate = |term: &Term| {
            [0, term.integers.len() - 1].iter().all(|&index| {
                let value = term.coefficient.checked_mul(term.integers.value(index));
                value.is_some_and(|it| {
                    it.unsigned_abs().max(term.coefficient.unsigned_abs()) < MAX_TERM as u128
                })
            })
        };
        let term = Some(term).filter(is_moderate)?;
        let root = self.aliases.get(term.var).and_then(|alias| {
            let integers = self.problem.domain(alias.root).integers.clone()?;
            (!integers.has_gaps() && !term.integers.has_gaps()).then_some((alias, integers))
        });
        let Some((alias, integers)) = root else {
            return Some((Term { var: self.find_copy(term.var), ..term }, 0));
        };
        let replaced = Term { var: alias.root, coefficient: term.coefficient * alias.scale, integers };
        let replaced = Some(replaced).filter(is_moderate)?;
        let shift =
            term.coefficient.checked_mul(alias.offset).filter(|it| it.unsigned_abs() < MAX_TERM as u128)?;
        let constant = term.value(0) + shift - replaced.value(0);
        Some((replaced, constant))
    }

    /// `None` if it adds nothing, because the numbers are too large.
    fn add_linear(&mut self, primitive: Primitive, linear: &Linear) -> Option<()> {
        let (mut terms, mut target) = (Terms::new(), linear.target);
        (target.abs() < MAX_TERM).then_some(())?;
        for term in self.problem.terms(primitive.scope, linear) {
            let (term, constant) = self.substitute(term)?;
            terms.push(term);
            target -= constant;
        }
        merge_terms(&mut terms);
        match &terms[..] {
            [] if linear.operator.holds(0, target) => {}
            [] => self.add_clause(primitive, vec![Literal { var: primitive.scope[0], atom: Atom::FALSE }]),
            [term] => {
                let atom = term.to_atom(linear.operator, target);
                self.add_clause(primitive, vec![Literal { var: term.var, atom }]);
            }
            _ => {
                let coefficients = terms.iter().map(|term| term.coefficient).collect();
                let kind = Kind::Linear(Arc::new(Linear { coefficients, operator: linear.operator, target }));
                self.output.problem.push(primitive.id, primitive.guard, terms.iter().map(|it| it.var), kind);
            }
        }
        Some(())
    }
}
