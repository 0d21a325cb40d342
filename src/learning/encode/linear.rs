//! Linear constraints as rows, or as clauses where they are on Booleans or two small variables.

use std::sync::Arc;

use num_integer::Integer;
use smallvec::{SmallVec, smallvec};

use super::{EncodedRow, Encoding};
use crate::compile::fits_row;
use crate::ir::{Kind, Linear, Occurrences, Operator, Term, Terms, merge_terms, sum_declared_bounds};
use crate::learning::atoms::{Lit, Shape};
use crate::store::ranges::CELLS_PER_RANGE;
use crate::store::{Atom, Literal};
use crate::util::ids::{ConstraintId, VarId};
use crate::util::integers::Integers;
use crate::util::sorting::CompactSort;

/// An equation or a disequation on two variables with at most this many values is encoded value by value.
const MAX_VALUE_ENCODED_SIZE: u64 = 32;
const MAX_SHADOWED_SIZE: u64 = 1 << 16;
const MAX_PAIRWISE_LITERALS: usize = 6;

impl Encoding {
    /// A term in value indices that is 1 where `lit` is true and otherwise 0, once the constant is added.
    pub(super) fn make_indicator(&mut self, lit: Lit) -> (Term, i128) {
        let (definition, positive) = (self.atoms.definitions[lit.atom()], Lit::of_atom(lit.atom(), true));
        let var = match self.indicators.get(&positive) {
            _ if definition.shape == Shape::Boolean => definition.var,
            Some(&var) => var,
            None => {
                let copy = self.add_boolean();
                self.add_clause([copy, !positive]);
                self.add_clause([!copy, positive]);
                *self.indicators.entry(positive).or_insert(self.atoms.definitions[copy.atom()].var)
            }
        };
        (self.problem.index_term(var, if lit.is_negative() { -1 } else { 1 }), lit.is_negative().into())
    }

    /// [`make_indicator`](Self::make_indicator) for a literal that is not constant.
    pub fn express_literal(&mut self, Literal { var, atom }: Literal) -> (Term, i128) {
        let lit = self.lit(var, atom);
        self.make_indicator(lit)
    }

    /// The same term on a variable without gaps, in value indices, and the constant that is left over.
    pub fn remove_gaps(&mut self, term: &Term) -> (Term, i128) {
        let (size, first) = (term.integers.len(), term.integers.value(0));
        let find_distance = |index| term.integers.value(index) - first;
        let term_on = |this: &Self, var, step: i128| {
            (this.problem.index_term(var, term.coefficient * step), term.value(0))
        };
        if !term.integers.has_gaps() {
            return term_on(self, term.var, 1);
        } else if size > MAX_SHADOWED_SIZE || find_distance(size - 1) > 1 << 60 {
            return (term.clone(), 0);
        }
        let step = (1..size).fold(0, |step, index| find_distance(index).gcd(&step));
        if find_distance(size - 1) == step * i128::from(size - 1) {
            return term_on(self, term.var, step);
        }
        let shadow = self.shadows.get(&term.var).copied().unwrap_or_else(|| {
            let scale = |index| (find_distance(index) / step) as u64;
            let shadow = self.add_var(scale(size - 1) + 1);
            for index in 1..size {
                let threshold = self.lit(term.var, Atom::AtLeast(index));
                let [reaches, passes] =
                    [scale(index), scale(index - 1) + 1].map(|it| self.lit(shadow, Atom::AtLeast(it)));
                self.add_clause([!threshold, reaches]);
                self.add_clause([!passes, threshold]);
            }
            *self.shadows.entry(term.var).or_insert(shadow)
        });
        term_on(self, shadow, step)
    }

    /// `Σ terms operator target` wherever `guard` is true. It is always replaced.
    pub(super) fn add_linear(
        &mut self,
        guard: Lit,
        terms: Terms,
        operator: Operator,
        mut target: i128,
    ) -> bool {
        if guard == Lit::FALSE {
            return true;
        }
        let mut open = Terms::new();
        for term in terms {
            if term.integers.len() == 1 { target -= term.value(0) } else { open.push(term) }
        }
        merge_terms(&mut open);
        match &open[..] {
            [] => self.add_clause([!guard, Lit::of_atom(0, operator.holds(0, target))]),
            [term] => {
                let lit = self.lit(term.var, term.to_atom(operator, target));
                self.add_clause([!guard, lit]);
            }
            [a, b]
                if operator != Operator::AtMost
                    && a.integers.len().max(b.integers.len()) <= MAX_VALUE_ENCODED_SIZE
                    && self.has_room_for(0) =>
            {
                for [source, other] in
                    [[a, b], [b, a]].into_iter().take(1 + usize::from(operator == Operator::Equal))
                {
                    for index in 0..source.integers.len() {
                        let pair = [
                            !self.equal(source.var, index as usize),
                            self.lit(other.var, other.to_atom(operator, target - source.value(index))),
                        ];
                        self.add_clause(pair.into_iter().chain([!guard]));
                    }
                }
                if operator == Operator::Equal && a.integers.len().min(b.integers.len()) > 4 {
                    self.add_rows(guard, open, operator, target);
                }
            }
            _ => self.add_rows(guard, open, operator, target),
        }
        true
    }

    fn add_rows(&mut self, guard: Lit, mut terms: Terms, operator: Operator, mut target: i128) {
        for term in &mut terms {
            let constant;
            (*term, constant) = self.remove_gaps(term);
            target -= constant;
        }
        merge_terms(&mut terms);
        let divisor = terms.iter().fold(0, |divisor, term| term.coefficient.gcd(&divisor));
        if divisor > 1 && (operator == Operator::AtMost || target % divisor == 0) {
            terms.iter_mut().for_each(|term| term.coefficient /= divisor);
            target = target.div_euclid(divisor);
        }
        let is_row = fits_row(terms.iter().cloned(), operator);
        // A row on wide variables is also a primitive, for the check on slow convergence.
        let is_plain = |term: &Term| term.integers.has_gaps() || !self.has_gaps(term.var);
        if !is_row
            || (terms.iter().filter(|term| term.integers.len() > 64).count() > 1
                && terms.iter().all(is_plain))
        {
            self.push_linear(guard, &terms, operator, target);
        }
        if is_row {
            self.add_inequality(guard, &terms, 1, target);
            if operator == Operator::Equal {
                self.add_inequality(guard, &terms, -1, target);
            }
        }
    }

    fn has_gaps(&self, var: VarId) -> bool {
        self.problem.domain(var).integers.as_ref().is_some_and(Integers::has_gaps)
    }

    /// A primitive is in the variables' own values, where `terms` without gaps are in indices.
    fn push_linear(&mut self, guard: Lit, terms: &[Term], operator: Operator, mut target: i128) {
        let mut scope = SmallVec::<[_; 4]>::new();
        for term in terms {
            let mut var = term.var;
            if !term.integers.has_gaps() && self.has_gaps(var) {
                var = self.add_var(term.integers.len());
                for index in 1..term.integers.len() {
                    let [own, copy] = [term.var, var].map(|var| self.lit(var, Atom::AtLeast(index)));
                    self.add_clause([own, !copy]);
                    self.add_clause([!own, copy]);
                }
            }
            target += if term.integers.has_gaps() { 0 } else { term.coefficient * self.first_value(var) };
            scope.push(var);
        }
        let linear =
            Linear { coefficients: terms.iter().map(|term| term.coefficient).collect(), operator, target };
        let guard = (guard != Lit::TRUE).then(|| self.atoms.literal(guard));
        self.problem.push(ConstraintId::DEFINITION, guard, scope, Kind::Linear(Arc::new(linear)));
    }

    /// Gives a variable of any type the integers of its indices, unless it has its own. Returns the first.
    fn first_value(&mut self, var: VarId) -> i128 {
        let domain = &mut self.problem.domains[self.problem.domain_of[var.index()] as usize];
        domain.integers.get_or_insert_with(|| Integers::range(0, i128::from(domain.size) - 1)).value(0)
    }

    /// `sign × Σ terms ≤ sign × target`, for terms in value indices.
    fn add_inequality(&mut self, guard: Lit, terms: &[Term], sign: i128, target: i128) {
        let (min, max) = sum_declared_bounds(terms.iter().map(|term| term.times(sign)));
        let (slack, excess) = (sign * target - min, max - sign * target);
        let to_costly = |this: &mut Self, term: &Term| {
            this.lit(term.var, Atom::Equal(u64::from(sign * term.coefficient > 0)))
        };
        let is_boolean = terms.iter().all(|term| term.integers.len() == 2);
        let mut weights: SmallVec<[_; 8]> =
            if is_boolean { terms.iter().map(|term| term.coefficient.abs()).collect() } else { smallvec![] };
        weights.compact_sort();
        if excess <= 0 {
        } else if slack < 0 {
            self.add_clause([!guard]);
        } else if is_boolean && weights[0] >= excess {
            let literals: Vec<_> = terms.iter().map(|term| !to_costly(self, term)).collect();
            self.add_clause(literals.into_iter().chain([!guard]));
        } else if is_boolean
            && terms.len() <= MAX_PAIRWISE_LITERALS
            && weights[0] + weights[1] > slack
            && weights[terms.len() - 1] <= slack
        {
            let literals: Vec<_> = terms.iter().map(|term| to_costly(self, term)).collect();
            self.add_pairwise(guard, &literals);
        } else {
            let (start, mut bound) = (self.row_terms.len(), sign * target);
            for term in terms {
                // A maximum is stored as its complement, which is one less than its negation.
                let (coefficient, is_max) = (term.coefficient.abs(), sign * term.coefficient < 0);
                bound -= if is_max { coefficient } else { 0 };
                self.row_terms.push((
                    coefficient as i64,
                    (CELLS_PER_RANGE * term.var.index()) as u32 + u32::from(is_max),
                ));
            }
            self.rows.push(EncodedRow { terms: start..self.row_terms.len(), bound: bound as i64, guard });
        }
    }

    fn add_pairwise(&mut self, guard: Lit, literals: &[Lit]) {
        for (index, &second) in literals.iter().enumerate() {
            literals[..index].iter().for_each(|&first| self.add_clause([!first, !second, !guard]));
        }
    }

    /// The number of true `literals`, plus `terms`, compared with `target`.
    pub(super) fn add_count(
        &mut self,
        guard: Lit,
        mut literals: Vec<Lit>,
        mut terms: Terms,
        operator: Operator,
        mut target: i128,
    ) {
        target -= literals.iter().filter(|&&lit| lit == Lit::TRUE).count() as i128;
        literals.retain(|lit| lit.atom() != 0);
        if terms.is_empty() && target == 1 && operator != Operator::NotEqual {
            if operator != Operator::AtMost {
                self.add_clause(literals.iter().copied().chain([!guard]));
            }
            if operator == Operator::AtLeast {
                return;
            } else if literals.len() <= MAX_PAIRWISE_LITERALS {
                return self.add_pairwise(guard, &literals);
            } else if operator == Operator::Equal {
                return self.add_count(guard, literals, terms, Operator::AtMost, target);
            }
        }
        for lit in literals {
            let (term, constant) = self.make_indicator(lit);
            terms.push(term);
            target -= constant;
        }
        if operator == Operator::AtLeast {
            self.add_linear(
                guard,
                terms.iter().map(|term| term.times(-1)).collect(),
                Operator::AtMost,
                -target,
            );
        } else {
            self.add_linear(guard, terms, operator, target);
        }
    }

    pub(super) fn add_occurrences(&mut self, guard: Lit, scope: &[VarId], occurrences: &Occurrences) -> bool {
        let total = occurrences.constant.is_none().then(|| scope[scope.len() - 1]);
        let total =
            total.map(|var| Term { var, coefficient: -1, integers: self.problem.integers(var).clone() });
        if total
            .as_ref()
            .is_some_and(|term| term.value(0).unsigned_abs().max(term.declared_width() as u128) > 1 << 100)
        {
            return false;
        }
        let literals = scope
            .iter()
            .zip(&occurrences.indices)
            .map(|(&var, &index)| self.lit(var, Atom::Equal(index)))
            .collect();
        self.add_count(
            guard,
            literals,
            total.into_iter().collect(),
            occurrences.operator,
            occurrences.constant.unwrap_or(0).into(),
        );
        true
    }

    /// A variable whose index plus the returned constant is at least `Σ terms`. `None` if that is too wide.
    pub fn add_objective(&mut self, terms: &[Term]) -> Option<(VarId, i128)> {
        let (min, max) = sum_declared_bounds(terms);
        let total = self.add_var(u64::try_from(max - min + 1).ok()?);
        let terms = terms.iter().cloned().chain([self.problem.index_term(total, -1)]).collect();
        self.add_linear(Lit::TRUE, terms, Operator::AtMost, min);
        Some((total, min))
    }
}
