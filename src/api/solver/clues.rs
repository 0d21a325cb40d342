//! From a solution to a puzzle.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::Solver;
use crate::api::answers::Solution;
use crate::api::error::{Error, Found, Mistake, Result};
use crate::api::values::{Value, VarList};
use crate::clues::find_spare_clues;
use crate::search::Assumption;
use crate::solve::find_solution;
use crate::util::ids::Var;
use crate::util::sorting::CompactSort;

/// Variables with their values, as [`Solver::given_all`] takes them.
type Clues<T> = Vec<(Var<T>, T)>;

impl Solver {
    /// Makes a puzzle: some of `candidates` with their values in `solution`, such that no other solution has those
    /// values, and none of them can be spared. `None` if even all the candidates allow another solution.
    ///
    /// The clues are in the order of `candidates`. Which they are depends only on the model, the arguments and the
    /// [`seed`](Self::seed). The solver's own givens always stay, and solutions are told apart as
    /// [`project`](Self::project) says. It is an error if `solution` is not one of this solver's.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let row = model.vars(5, 1..=5);
    /// model.add(arcwise::constraints::all_different(&row));
    /// let solver = model.solver()?.seed(7);
    /// let solution = solver.random_solutions().next().unwrap()?;
    /// let clues = solver.minimal_clues(&solution, &row)?.unwrap();
    /// assert_eq!(clues.len(), 4);
    /// assert_eq!(solver.given_all(clues).uniqueness()?, arcwise::Uniqueness::One(solution));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    #[doc(alias("generate", "puzzle generation"))]
    pub fn minimal_clues<T: Value>(
        &self,
        solution: &Solution,
        candidates: impl VarList<T>,
    ) -> Result<Option<Clues<T>>> {
        let mut order: Vec<_> = (0..candidates.as_vars().len()).collect();
        order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(self.query.strategy.seed));
        self.find_clues(solution, candidates.as_vars(), order)
    }

    /// [`minimal_clues`](Self::minimal_clues) with no shuffle: earlier candidates are dropped first.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let [a, b] = model.var_array(0..9);
    /// model.add((a + b).equals(9));
    /// let solver = model.solver()?;
    /// let solution = solver.given(a, 2).solve()?.unwrap();
    /// assert_eq!(solver.minimal_clues_in_order(&solution, [a, b])?, Some(vec![(b, 7)]));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn minimal_clues_in_order<T: Value>(
        &self,
        solution: &Solution,
        candidates: impl VarList<T>,
    ) -> Result<Option<Clues<T>>> {
        self.find_clues(solution, candidates.as_vars(), (0..candidates.as_vars().len()).collect())
    }

    /// `order` has the indices of `candidates`, in the order in which to drop them.
    #[track_caller]
    fn find_clues<T: Value>(
        &self,
        solution: &Solution,
        candidates: &[Var<T>],
        order: Vec<usize>,
    ) -> Result<Option<Clues<T>>> {
        let catalog = self.catalog();
        if let Some(foreign) =
            candidates.iter().find(|it| !catalog.owns(it.any) || !solution.catalog.owns(it.any))
        {
            return Err(Error::in_call("minimal_clues", Mistake::ForeignVariable(foreign.any)));
        }
        let running = self.start_query_on(self.merged_pool())?;
        let to_error = |reason| running.stopped(reason, Found::Nothing);
        // It may be a solution of a clone of the model, whose later variables are not these.
        let shared = self.problem().vars().filter(|&var| solution.catalog.owns(catalog.handle(var)));
        let values = shared.map(|var| Assumption::equal(var, solution.indices[var.index()]));
        let Some(assignment) = find_solution(&running.context.with_assumptions(values)).map_err(to_error)?
        else {
            let message = "`solution` violates a constraint or a given of this solver";
            return Err(Error::in_call("minimal_clues", Mistake::Invalid(message.into())));
        };
        let vars = order.iter().map(|&index| candidates[index].any.id);
        let clues: Vec<_> = vars.map(|var| Assumption::equal(var, assignment[var.index()])).collect();
        let spare = find_spare_clues(&running.context, &assignment, &clues).map_err(to_error)?;
        Ok(spare.map(|spare| {
            let mut needed: Vec<_> = spare.zeroes().map(|rank| order[rank]).collect();
            needed.compact_sort();
            needed.into_iter().map(|index| (candidates[index], solution[candidates[index]].clone())).collect()
        }))
    }
}
