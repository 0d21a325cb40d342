//! Finding the best solution.

use std::sync::Arc;

use super::{RunningQuery, Solver};
use crate::api::answers::Optimum;
use crate::api::catalog::Catalog;
use crate::api::error::{Error, Found, Mistake, Result};
use crate::api::expression::{IntoSum, Sum};
use crate::api::model::Model;
use crate::compile::Form;
use crate::engine::Assignment;
use crate::ir::Problem;
use crate::solve::{Incumbent, minimize};

impl Solver {
    /// A solution at which `objective`, an integer variable or a [`Sum`], is least; `None` if there is none.
    ///
    /// If a limit stops the search, the error holds [the best so far](crate::Stopped::best).
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let (x, y) = (model.var(0..10), model.var(0..10));
    /// model.binary_fn(x, y, |x, y| x * y >= 20);
    /// let cheapest = model.solver()?.minimize(3_000_000_000 * x + 1_000_000_000 * y)?.unwrap();
    /// assert_eq!((cheapest.value(), cheapest.solution()[x]), (16_000_000_000, 3));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    #[doc(alias = "branch and bound")]
    pub fn minimize(&self, objective: impl IntoSum) -> Result<Option<Optimum>> {
        self.optimize(objective.into_sum(), 1, None)
    }

    /// As [`minimize`](Self::minimize), for the greatest value.
    #[track_caller]
    pub fn maximize(&self, objective: impl IntoSum) -> Result<Option<Optimum>> {
        self.optimize(objective.into_sum(), -1, None)
    }

    /// [`minimize`](Self::minimize), showing `observe` each solution that is better than all before it.
    #[track_caller]
    pub fn minimize_with(
        &self,
        objective: impl IntoSum,
        mut observe: impl FnMut(&Optimum) + Send,
    ) -> Result<Option<Optimum>> {
        self.optimize(objective.into_sum(), 1, Some(&mut observe))
    }

    /// [`maximize`](Self::maximize), showing `observe` each solution that is better than all before it.
    #[track_caller]
    pub fn maximize_with(
        &self,
        objective: impl IntoSum,
        mut observe: impl FnMut(&Optimum) + Send,
    ) -> Result<Option<Optimum>> {
        self.optimize(objective.into_sum(), -1, Some(&mut observe))
    }

    /// Makes `sign × objective` least.
    #[track_caller]
    fn optimize(
        &self,
        objective: Sum,
        sign: i64,
        observe: Option<&mut (dyn FnMut(&Optimum) + Send)>,
    ) -> Result<Option<Optimum>> {
        let is_linear = objective.nodes.is_empty();
        let mut running = if is_linear {
            self.start_solution_query(objective.vars().map(|var| var.id))?
        } else {
            self.start_query()?
        };
        let mut catalog = running.catalog.clone();
        let objective = if is_linear { objective } else { running.add_objective(objective, &mut catalog)? };
        if let Some(foreign) = objective.vars().find(|&var| !catalog.owns(var)) {
            return Err(Error::in_call("objective", Mistake::ForeignVariable(foreign)));
        }
        if objective.vars().any(|var| running.context.problem().size(var.id) == 0) {
            return Ok(None);
        }
        let (size, sum) = (objective.vars().count(), Arc::new(objective * sign));
        let resolve = move || {
            let resolved = Arc::unwrap_or_clone(sum).resolve(&catalog);
            resolved.map(|(terms, constant)| (Arc::from(terms), constant))
        };
        let resolved = running.context.pool.worker.run(&running.context.budget, size, resolve);
        let (objective, constant) =
            match resolved.map_err(|reason| running.stopped(reason, Found::Nothing))? {
                Ok(resolved) => resolved,
                Err(mistake) => return Err(Error::in_call("objective", mistake)),
            };
        running.context.budget.set_objective_scale(constant, sign.into());
        let optimum = |value: i128, indices: Assignment| {
            let value = i64::try_from((value + constant) * i128::from(sign)).ok()?;
            Some(Optimum { value, solution: running.solution(indices) })
        };
        let mut observer = observe.map(|observe| {
            move |value, indices: &Assignment| optimum(value, indices.clone()).iter().for_each(&mut *observe)
        });
        let mut incumbent =
            Incumbent { observer: observer.as_mut().map(|it| it as _), ..Incumbent::default() };
        let (ending, best) = (minimize(&running.context, Some(objective), &mut incumbent), incumbent.best);
        match (ending, best.map(|(value, indices)| optimum(value, Arc::unwrap_or_clone(indices)))) {
            (Err(reason), best) => {
                Err(running.stopped(reason, best.flatten().map_or(Found::Nothing, Found::Best)))
            }
            (Ok(()), Some(None)) => {
                Err(Error::in_call("objective", Mistake::Overflow("the optimum does not fit an i64")))
            }
            (Ok(()), best) => Ok(best.flatten()),
        }
    }
}

impl RunningQuery {
    /// Moves the query to a problem that has a variable for a nonlinear objective, and returns that.
    #[track_caller]
    fn add_objective(&mut self, objective: Sum, catalog: &mut Arc<Catalog>) -> Result<Sum> {
        let (pool, known) = (self.context.pool.clone(), catalog.clone());
        let extend = move || {
            let mut model = Model::reopen(Problem::clone(&pool.problem), Catalog::clone(&known));
            let var = model.derive_var(objective);
            model
                .into_parts()
                .map(|(problem, catalog)| (var, Arc::new(catalog), pool.compile(problem, Form::Merged)))
        };
        let var;
        let extended =
            self.context.run_in_background(extend).map_err(|reason| self.stopped(reason, Found::Nothing))?;
        (var, *catalog, self.context.pool) = match extended {
            Ok(parts) => parts,
            Err(mistake) => return Err(Error::in_call("objective", mistake)),
        };
        Ok(var.into())
    }
}
