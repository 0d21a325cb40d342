//! Variables whose values follow from others. They never change the number of solutions.

use std::sync::Arc;

use super::{Model, Truth};
use crate::api::expression::{Form, IntoCondition, IntoSum, Sum};
use crate::api::values::Value;
use crate::ir::{Derived, Kind};
use crate::limits::MAX_DOMAIN_SIZE;
use crate::store::{Atom, Literal};
use crate::util::IndexSet;
use crate::util::ids::{AnyVar, ConstraintId, Var, VarId};

impl Model {
    /// A variable that is always `f` of `source`. Time and memory are linear in the source's domain.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let words = model.vars(2, ["cat", "cow", "tea", "web"]);
    /// let end = model.map(words[0], |word| word.chars().last());
    /// let start = model.map(words[1], |word| word.chars().next());
    /// model.binary_fn(end, start, |a, b| a == b);
    /// assert_eq!(model.solver()?.count()?, 2u8.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn map<T: Value, U: Value>(&mut self, source: Var<T>, f: impl FnMut(&T) -> U) -> Var<U> {
        if !self.validate_listed_scope([source.any]) {
            return self.var([]);
        }
        self.derive(source.any, self.values(source).iter().map(f).collect())
    }

    /// A variable that is always `f` of two others. It is evaluated now, on every pair of their values.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let dice = model.vars(2, 1..=6u8);
    /// let gap = model.map2(dice[0], dice[1], |a, b| a.abs_diff(*b));
    /// assert_eq!(model.solver()?.given(gap, 4).count()?, 4u8.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn map2<A: Value, B: Value, U: Value>(
        &mut self,
        first: Var<A>,
        second: Var<B>,
        mut f: impl FnMut(&A, &B) -> U,
    ) -> Var<U> {
        if !self.validate_listed_scope([first.any, second.any]) {
            return self.var([]);
        }
        let (firsts, seconds) = (self.shared_values(first), self.shared_values(second));
        if first.any == second.any {
            return self
                .derive(first.any, firsts.list().iter().zip(seconds.list()).map(|(a, b)| f(a, b)).collect());
        } else if !self.validate_cell_count(firsts.list().len().saturating_mul(seconds.list().len()), 3) {
            return self.var([]);
        }
        let (mut results, mut rows) = (IndexSet::default(), Vec::new());
        for (a, a_index) in firsts.list().iter().zip(0..) {
            for (b, b_index) in seconds.list().iter().zip(0..) {
                rows.push([a_index, b_index, results.insert_full(f(a, b)).0 as u32]);
            }
            if results.len() > MAX_DOMAIN_SIZE {
                break;
            }
        }
        let derived = self.var(results.iter().cloned());
        if self.validate_scope([derived.any]) {
            let values = self.shared_values(derived);
            let indices: Vec<_> = results.iter().map(|it| values.index_of(it).unwrap_or(0) as u32).collect();
            rows.iter_mut().for_each(|[.., result]| *result = indices[*result as usize]);
            self.problem.derived.push(Derived { var: derived.any.id, is_hidden: false, source: None });
            let columns = [first.any, second.any, derived.any];
            self.within(ConstraintId::DEFINITION, |model| model.post_rows(&columns, rows.into_flattened()));
        }
        derived
    }

    /// A variable that is 1 where `condition` holds and 0 where it does not, to weigh in sums and objectives.
    #[track_caller]
    pub fn indicator(&mut self, condition: impl IntoCondition) -> Var<i64> {
        let condition = condition.into_condition();
        match &condition.form {
            Form::Choice(choice) if self.catalog.owns(choice.var) && !self.is_wide(choice.var) => {
                let Some(Literal { var, atom }) = self.literal(choice) else { return self.var([]) };
                let results = (0..self.problem.domain(var).size)
                    .map(|index| atom.holds_for(index) != condition.is_negated);
                self.derive(choice.var, results.map(i64::from).collect())
            }
            _ => self.derive_var(Sum::from(condition)),
        }
    }

    /// A variable that is always the value of `expression`, to read, give or optimise. It rules out a zero divisor.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let [width, height] = model.var_array(1..=6);
    /// let area = model.derive_var(width * height);
    /// assert_eq!(model.solver()?.given(area, 12).count()?, 4u8.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn derive_var(&mut self, expression: impl IntoSum) -> Var<i64> {
        let var_count = self.problem.var_count();
        let lowered = self.within(ConstraintId::DEFINITION, |model| {
            let mut lowerer = model.lowerer();
            let number = lowerer.lower_sum(&expression.into_sum())?;
            let value = lowerer.define_exact_operand(number.sum)?;
            let sum = lowerer.model.to_sum(value);
            let is_itself = |&var: &VarId| {
                sum.terms[0].0 == 1
                    && sum.constant == 0
                    && lowerer.model.catalog.values::<i64>(Var::new(sum.terms[0].1)).is_some()
                    && var.index() >= var_count
            };
            let var = value.var.filter(is_itself).or_else(|| Some(lowerer.define_copy(value)?.id));
            Some((var?, number.is_defined))
        });
        let Some((var, is_defined)) = lowered else { return self.var([]) };
        if is_defined != Truth::TRUE {
            self.post("derive_var", |model| model.post_disjunction([is_defined]));
        }
        self.reveal(var)
    }

    /// A variable that is `true` exactly where `condition` holds.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let [x, y] = model.var_array(0..4);
    /// let is_ordered = model.reify(x.at_most(y));
    /// assert_eq!(model.solver()?.given(is_ordered, false).count()?, 6u8.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    #[doc(alias = "reification")]
    pub fn reify(&mut self, condition: impl IntoCondition) -> Var<bool> {
        let var_count = self.problem.var_count();
        let var = self.within(ConstraintId::DEFINITION, |model| {
            let truth = model.lowerer().lower_condition(&condition.into_condition())?;
            let is_itself = |it: &Literal| {
                it.var.index() >= var_count
                    && it.atom == Atom::AtLeast(1)
                    && Some(model.problem.domain_of[it.var.index()]) == model.interner.booleans
            };
            Some(
                truth
                    .literal()
                    .filter(is_itself)
                    .unwrap_or_else(|| {
                        let copy = model.declare_hidden_boolean();
                        model.post_disjunction([Truth::Literal(copy), !truth]);
                        model.post_disjunction([Truth::Literal(!copy), truth]);
                        copy
                    })
                    .var,
            )
        });
        match var {
            Some(var) => self.reveal(var),
            None => self.var([]),
        }
    }

    /// Makes a hidden variable, one of the latest, the user's.
    fn reveal<T>(&mut self, var: VarId) -> Var<T> {
        self.problem
            .derived
            .iter_mut()
            .rev()
            .find(|it| it.var == var)
            .into_iter()
            .for_each(|it| it.is_hidden = false);
        self.catalog
            .hidden
            .iter()
            .rposition(|it| it.0 == var)
            .into_iter()
            .for_each(|index| _ = self.catalog.hidden.remove(index));
        Var::new(self.catalog.handle(var))
    }

    /// `results` has the derived value for each index of `source`.
    #[track_caller]
    fn derive<U: Value>(&mut self, source: AnyVar, results: Vec<U>) -> Var<U> {
        let derived = self.var(results.iter().cloned());
        if !self.validate_scope([derived.any]) || !self.reserve_bytes(16 * results.len() as u64) {
            return derived;
        }
        let values = self.shared_values(derived);
        let image: Arc<[u32]> =
            results.iter().map(|result| values.index_of(result).unwrap_or(0) as u32).collect();
        self.problem.derived.push(Derived {
            var: derived.any.id,
            is_hidden: false,
            source: Some((source.id, image.clone())),
        });
        self.within(ConstraintId::DEFINITION, |model| {
            model.post_primitive(&[source.id, derived.any.id], Kind::Function(image))
        });
        derived
    }
}
