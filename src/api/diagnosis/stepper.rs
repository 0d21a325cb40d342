//! Propagation by hand, and its trace.

use std::fmt;
use std::sync::Arc;

use super::Deduction;
use super::deduction::Wording;
use crate::api::answers::Domains;
use crate::api::error::{Error, Found, Mistake, Result};
use crate::api::solver::Solver;
use crate::diagnose::Tracer;
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::Var;

/// Propagation one step at a time, for teaching, debugging and hints. It uses the engine's own tables and
/// propagators. Steps that you choose and steps that it chooses can be mixed freely.
///
/// ```
/// let mut model = arcwise::Model::new();
/// let [a, b, c] = ["a", "b", "c"].map(|name| model.named_var(name, 1..=4));
/// model.unary_fn(a, |a| a % 2 == 0).named("a is even");
/// model.binary_fn(a, b, |a, b| a < b).named("a < b");
/// model.binary_fn(b, c, |b, c| b < c).named("b < c");
///
/// let mut stepper = model.solver()?.stepper()?;
/// stepper.apply_unary();
/// stepper.revise(b, a)?;
/// assert!(stepper.domains().values(b).eq(&[3, 4]));
///
/// let hint = stepper.next_deduction()?.unwrap();
/// assert_eq!(hint.to_string(), "a < b: a cannot be 4, so it is 2");
///
/// stepper.trace()?;
/// assert_eq!(stepper.domains().value(c), Some(&4));
/// # Ok::<(), arcwise::Error>(())
/// ```
#[derive(Clone)]
pub struct Stepper {
    solver: Solver,
    tracer: Tracer,
    wording: Arc<Wording>,
}

impl Solver {
    /// Propagation by hand, starting from the declared domains with the givens.
    pub fn stepper(&self) -> Result<Stepper> {
        let (running, solver) = (self.start_query_on(self.merged_pool())?, self.clone());
        let prepare = move || {
            let tracer = Tracer::new(solver.unmerged_pool().network().clone(), &solver.givens_in_order());
            let wording = Arc::new(Wording::new(solver.problem(), solver.catalog().clone()));
            Stepper { solver, tracer, wording }
        };
        let stepper = running.context.run_in_background(prepare);
        stepper.map_err(|reason| running.stopped(reason, Found::Nothing))
    }
}

impl Stepper {
    /// Applies every unary constraint, and returns whether that removed any value.
    pub fn apply_unary(&mut self) -> bool {
        self.tracer.apply_unary()
    }

    /// Revises one arc: removes the values of `x` that have no support in `y`, and returns whether there were
    /// any. It goes by the constraints on just these two variables, and by each all-different that has both.
    ///
    /// # Errors
    ///
    /// If a variable belongs to another model.
    #[track_caller]
    pub fn revise<A, B>(&mut self, x: Var<A>, y: Var<B>) -> Result<bool> {
        match [x.any, y.any].into_iter().find(|&var| !self.solver.catalog().owns(var)) {
            Some(foreign) => Err(Error::in_call("revise", Mistake::ForeignVariable(foreign))),
            None => Ok(self.tracer.revise(x.any.id, y.any.id)),
        }
    }

    /// The values that are left.
    pub fn domains(&self) -> Domains {
        let snapshots = self.solver.problem().vars().map(|var| self.tracer.domain(var));
        Domains::new(self.solver.catalog().clone(), snapshots.collect())
    }

    /// Whether a variable has lost its last value, or a constraint was found unable to hold. Then there is no
    /// solution, and further steps change nothing.
    pub fn is_wiped_out(&self) -> bool {
        self.tracer.is_wiped_out()
    }

    /// Makes the next deduction and returns it; `None` at the fixpoint, or after a wipe-out.
    ///
    /// The simplest reasons come first: unary constraints, definitions, binary constraints, those that reason
    /// from fixed variables, the other n-ary ones, and last those that weigh sets of values. All that one
    /// constraint has to say at a time is told, variable by variable, before the next is asked.
    /// The solver's limits apply to each call.
    pub fn next_deduction(&mut self) -> Result<Option<Deduction>> {
        self.within_limits(Self::deduce)
    }

    /// Makes every deduction from here to the fixpoint or a wipe-out, and returns them in order.
    /// If a limit stops it, the stepper stays as it was.
    pub fn trace(&mut self) -> Result<Vec<Deduction>> {
        self.within_limits(|stepper| {
            let mut ahead = stepper.clone();
            let trace = std::iter::from_fn(|| ahead.deduce().transpose()).collect::<Result<_, _>>()?;
            *stepper = ahead;
            Ok(trace)
        })
    }

    fn within_limits<R>(&mut self, steps: impl FnOnce(&mut Self) -> Result<R, StopReason>) -> Result<R> {
        let running = self.solver.start_query_on(self.solver.unmerged_pool())?;
        *self.tracer.meter() = Meter::new(&running.context.budget);
        let outcome = steps(self);
        *self.tracer.meter() = Meter::default();
        outcome.map_err(|reason| running.stopped(reason, Found::Nothing))
    }

    fn deduce(&mut self) -> Result<Option<Deduction>, StopReason> {
        Ok(self.tracer.step()?.map(|step| Deduction::new(self.wording.clone(), step)))
    }
}

impl fmt::Debug for Stepper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Stepper");
        fields.field("domains", &self.domains()).field("wiped_out", &self.is_wiped_out()).finish()
    }
}
