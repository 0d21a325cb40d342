//! Counting solutions, and the queries that rest on counts.

mod marginals;
mod samples;

pub use marginals::Marginals;
use num_bigint::BigUint;
pub use samples::Samples;

pub use crate::count::Method as CountingMethod;

use crate::api::error::{Error, Found, Mistake, Result};
use crate::api::solver::{RunningQuery, Solver};
use crate::count::{self, CountOptions, MarginalsError, Unfinished};

impl Solver {
    /// The exact number of solutions. Where the constraints are local, it is found without listing them.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let posts = model.vars(100, ["red", "green", "blue"]);
    /// for pair in posts.windows(2) {
    ///     model.binary_fn(pair[0], pair[1], |a, b| a != b);
    /// }
    /// assert_eq!(model.solver()?.count()?, arcwise::BigUint::from(3u8) << 99);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[doc(alias("model counting", "#SAT"))]
    pub fn count(&self) -> Result<BigUint> {
        self.count_until(None)
    }

    /// The number of solutions, or `limit` if there are at least that many.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// model.vars(3, 0..10);
    /// assert_eq!(model.solver()?.count_up_to(2)?, 2);
    /// assert_eq!(model.solver()?.count_up_to(5000)?, 1000);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn count_up_to(&self, limit: u64) -> Result<u64> {
        Ok(u64::try_from(self.count_until(Some(limit))?).map_or(limit, |count| count.min(limit)))
    }

    fn count_until(&self, limit: Option<u64>) -> Result<BigUint> {
        let running = self.start_solution_query([])?;
        if limit == Some(0) {
            return Ok(BigUint::ZERO);
        }
        count::count(&running.context, CountOptions { limit, ..self.settings.counting })
            .map_err(|stop| running.unfinished(stop))
    }

    /// For each variable and value, the exact number of solutions that have it.
    ///
    /// It is an error if those numbers could fill more than 4 GiB and the [budget](Self::memory_budget).
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let dice = model.vars(3, 1..=6);
    /// model.add(arcwise::constraints::sum(&dice).at_least(16));
    /// let marginals = model.solver()?.marginals()?;
    /// assert_eq!(marginals.total(), 10u8.into());
    /// assert_eq!(marginals.count(dice[0], &6), 6u8.into());
    /// assert_eq!(marginals.probability(dice[0], &6), 0.6);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn marginals(&self) -> Result<Marginals> {
        let running = self.start_query()?;
        let (total, tallies) = count::compute_marginals(&running.context, self.settings.counting).map_err(
            |failure| match failure {
                MarginalsError::Unfinished(stop) => running.unfinished(stop),
                MarginalsError::TooLarge(bytes) => Error::Mistake {
                    place: "marginals".into(),
                    mistake: Mistake::Invalid(format!(
                        "the exact counts could take {} GiB. Raise `memory_budget`, or ask for the few that \
                     you need with `given` and `count`",
                        bytes.div_ceil(1 << 30)
                    )),
                },
            },
        )?;
        Ok(Marginals { catalog: running.catalog, total, tallies, cache: Default::default() })
    }

    /// Random solutions without end, each drawn independently and with exactly equal chances. The same
    /// [`seed`](Self::seed) gives the same samples. There are none if there is no solution.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let dice = model.vars(40, 1..=6);
    /// model.add(arcwise::constraints::sum(&dice).equals(200));
    /// for sample in model.solver()?.seed(7).samples().take(3) {
    ///     assert_eq!(sample?.values(&dice).iter().sum::<i32>(), 200);
    /// }
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn samples(&self) -> Samples {
        Samples::new(self.clone())
    }

    /// Sets the memory that a count, marginals or samples may use for their tables; 1 GiB unless set.
    /// With less than it could use, a query is slower and its answer is the same.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let dice = model.vars(8, 1..=6);
    /// model.add(arcwise::constraints::sum(&dice).equals(28));
    /// assert_eq!(model.solver()?.memory_budget(1 << 20).count()?, 135_954u32.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[must_use]
    pub fn memory_budget(&self, bytes: usize) -> Self {
        self.with_settings(|settings| settings.counting.memory = bytes)
    }

    /// Forces one way of counting, for tests and benchmarks.
    #[doc(hidden)]
    #[must_use]
    pub fn count_by(&self, method: CountingMethod) -> Self {
        self.with_settings(|settings| settings.counting.method = method)
    }
}

impl RunningQuery {
    fn unfinished(&self, stop: Unfinished) -> Error {
        self.stopped(stop.reason, Found::Count(stop.lower_bound))
    }
}
