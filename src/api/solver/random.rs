//! Varied solutions from randomised search.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{RunningQuery, Solver};
use crate::api::answers::Solution;
use crate::api::error::{Error, Found, Mistake, Result};
use crate::api::values::{Value, Values, VarList};
use crate::solve::find_solution;

impl Solver {
    /// Solutions without end, each from a search that takes its decisions at random. The same
    /// [`seed`](Self::seed) gives the same ones. There are none if there is no solution.
    ///
    /// Each costs about one [`solve`](Self::solve), on one thread. They are varied but not equally likely, and
    /// they can repeat. [`samples`](Self::samples) are exactly uniform, where the solutions can be counted.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let seats = model.vars(20, 0..20);
    /// model.add(arcwise::constraints::all_different(&seats));
    /// let solver = model.solver()?;
    /// let shuffle = |seed| solver.seed(seed).random_solutions().next().transpose();
    /// assert_eq!(shuffle(1)?, shuffle(1)?);
    /// assert_ne!(shuffle(1)?, shuffle(2)?);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[doc(alias("wave function collapse", "procedural generation"))]
    pub fn random_solutions(&self) -> RandomSolutions {
        // A race between threads would decide which solution is found.
        let solver = self.threads(1).with_strategy(|strategy| strategy.weights = Some(Arc::default()));
        let seeds = Xoshiro256PlusPlus::seed_from_u64(self.query.strategy.seed);
        RandomSolutions { solver, seeds, running: None, has_ended: false }
    }
}

/// Random solutions, found as they are asked for. Made by [`Solver::random_solutions`].
///
/// It is empty if there is no solution, and otherwise ends only with an error. Limits count from the first
/// solution requested, and cover them all.
#[must_use = "an iterator does nothing until it is advanced"]
pub struct RandomSolutions {
    solver: Solver,
    /// Gives each search its seed.
    seeds: Xoshiro256PlusPlus,
    running: Option<RunningQuery>,
    has_ended: bool,
}

impl RandomSolutions {
    /// Biases these variables: a decision takes each value that is left in proportion to its `weight`. A value of
    /// weight 0 is taken only where no other is left. For a variable that is given weights twice, the last count.
    ///
    /// A weight that is negative, infinite or NaN makes the next item an error.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let cells = model.vars(1000, ["grass", "rock"]);
    /// let weight = |&tile: &&str| if tile == "grass" { 9.0 } else { 1.0 };
    /// let map = model.solver()?.random_solutions().weighted(&cells, weight).next().unwrap()?;
    /// let rock_count = cells.iter().filter(|&&cell| map[cell] == "rock").count();
    /// assert!((50..150).contains(&rock_count));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn weighted<T: Value>(mut self, vars: impl VarList<T>, mut weight: impl FnMut(&T) -> f64) -> Self {
        let (catalog, problem) = (self.solver.catalog().clone(), self.solver.problem().clone());
        let (strategy, mut tables) = (Arc::make_mut(&mut self.solver.query.strategy), HashMap::new());
        let weights = Arc::make_mut(strategy.weights.get_or_insert_default());
        let outcome = vars.as_vars().iter().try_for_each(|&var| {
            let (values, id) = (catalog.values(var).ok_or(Mistake::ForeignVariable(var.any))?, var.any.id);
            if values.list().len() != problem.size(id) {
                return Err(catalog.refuse_listing(id));
            }
            let table =
                tables.entry(catalog.domain_of[id.index()]).or_insert_with(|| tabulate(values, &mut weight));
            weights.set(id, table.clone()?);
            // A derived variable is otherwise decided last, when it has no choice left.
            strategy.first.extend(problem.find_derived(id).map(|_| id));
            Ok(())
        });
        if let Err(mistake) = outcome {
            self.solver = self.solver.with_mistake("weighted", mistake);
        }
        Self { running: None, ..self }
    }

    fn advance(&mut self) -> Result<Option<Solution>, Error> {
        let running = match &mut self.running {
            Some(running) => running,
            running => running.insert(self.solver.start_solution_query([])?),
        };
        Arc::make_mut(&mut running.context.query.strategy).seed = self.seeds.random();
        let found = running.context.budget.check().and_then(|()| find_solution(&running.context));
        let found = found.map_err(|reason| running.stopped(reason, Found::Nothing))?;
        Ok(found.map(|indices| running.solution(indices)))
    }
}

/// By value index, scaled to at most 1 so that no sum overflows.
fn tabulate<T: Value>(values: &Values<T>, weight: &mut impl FnMut(&T) -> f64) -> Result<Arc<[f64]>, Mistake> {
    let weights: Vec<f64> = values.list().iter().map(weight).collect();
    if let Some(index) = weights.iter().position(|weight| !(0.0..=f64::MAX).contains(weight)) {
        let (value, weight) = (&values.list()[index], weights[index]);
        return Err(Mistake::Invalid(format!(
            "the weight of {value:?} is {weight}, but it must be finite and at least 0"
        )));
    }
    let max = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    Ok(weights.iter().map(|weight| weight / max).collect())
}

impl Iterator for RandomSolutions {
    type Item = Result<Solution>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = if self.has_ended { None } else { self.advance().transpose() };
        if !matches!(item, Some(Ok(_))) {
            (self.has_ended, self.running) = (true, None);
        }
        item
    }
}

impl std::iter::FusedIterator for RandomSolutions {}

impl fmt::Debug for RandomSolutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RandomSolutions").finish_non_exhaustive()
    }
}
