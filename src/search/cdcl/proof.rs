//! Complete search by clause learning, with branch and bound.
//!
//! After improvements that come cheaply, it *probes*: it assumes a bound well below the incumbent for a while, so
//! that a wide objective is not descended one step at a time.

use super::{Cdcl, Outcome};
use crate::learning::PropagationError;
use crate::search::exchange::{Exchange, Worker};

const PROBE_CONFLICTS: u64 = 50;

pub struct ProofSearch {
    pub search: Cdcl,
    /// The incumbent's value and the lower bound that have been added at the root.
    applied: (Option<i128>, i128),
    /// The value of the solution that is the target.
    target_value: Option<i128>,
    /// How far below the incumbent the next probe asks for.
    step: i128,
    /// The number of conflicts at the last solution.
    last_success: u64,
    /// The bound that propagation alone gives.
    first_bound: i128,
}

impl ProofSearch {
    /// Each `number` after 0 varies the seed and the restarts.
    pub fn new(mut search: Cdcl, number: u32) -> Self {
        if number > 0 {
            search.restart_unit = (search.restart_unit << (2 * (number % 3)))
                .div_ceil(if number.is_multiple_of(3) { 4 } else { 1 });
            search.brancher.diversify(number);
        }
        Self {
            first_bound: search.find_lower_bound(),
            search,
            applied: (None, i128::MIN),
            target_value: None,
            step: 1,
            last_success: 0,
        }
    }

    fn probe(&mut self, best: i128, lower_bound: i128) {
        let step = self.step.min(best.saturating_sub(lower_bound) / 2);
        self.search.return_to_root();
        self.search.assumptions = Vec::from_iter(
            (step > 1 && !self.search.brancher.is_strict() && self.search.relaxation.is_none())
                .then(|| self.search.intern_bound(best - step)),
        );
    }
}

impl Cdcl {
    /// Adds the bounds and clauses of `exchange` that are new since `applied`. Returns whether that is consistent.
    pub fn import(&mut self, exchange: &mut Exchange, applied: &mut (Option<i128>, i128)) -> bool {
        let mut clauses = Vec::new();
        if let Some(best) = exchange.best_value().filter(|&best| applied.0.replace(best) != Some(best)) {
            clauses.push(vec![self.intern_bound(best - 1)]);
        }
        if self.total.is_some() && exchange.lower_bound > applied.1.max(self.find_lower_bound()) {
            applied.1 = exchange.lower_bound;
            clauses.push(vec![!self.intern_bound(exchange.lower_bound - 1)]);
        }
        for clause in exchange.clauses.drain(..) {
            clauses.push(clause.iter().map(|&literal| self.learner.intern(literal)).collect());
        }
        clauses.iter().all(|clause| self.add_clause(clause))
    }
}

impl Worker for ProofSearch {
    fn search(&mut self) -> &mut Cdcl {
        &mut self.search
    }

    /// With a relaxation, it follows the share of the gap that the relaxation closes at the root.
    fn estimate_promise(&self, exchange: &Exchange) -> f64 {
        let Some(relaxation) = &self.search.relaxation else { return 1.0 };
        if relaxation.expects_cuts() {
            return 2.0 / (1.0 + self.search.effort() as f64 / 3e8);
        }
        let Some(bound) = relaxation.root_bound else {
            return 0.3 / (1.0 + self.search.effort() as f64 / 5e7);
        };
        let base = if bound > 0 { self.first_bound.max(0) } else { self.first_bound };
        let closed = match exchange.best_value() {
            Some(best) => (bound - base) as f64 / (best - base).max(1) as f64,
            None => {
                if bound > base {
                    0.55
                } else {
                    0.0
                }
            }
        };
        closed.clamp(0.0, 1.0).powi(5).max(0.02)
    }

    fn run(&mut self, exchange: &mut Exchange, max_effort: i64) -> Result<(), PropagationError> {
        let known = self.applied.0;
        if !self.search.import(exchange, &mut self.applied) {
            exchange.raise_bound(i128::MAX);
            return Ok(());
        }
        if let Some((best, solution)) = exchange.best.as_ref().filter(|best| known != Some(best.0)) {
            if self.target_value.replace(*best) != Some(*best) {
                self.search.set_target(solution);
            }
            self.probe(*best, exchange.lower_bound.max(self.search.find_lower_bound()));
        }
        while !exchange.is_finished() && self.search.effort() < max_effort {
            let limit = if self.search.assumptions.is_empty() {
                u64::MAX
            } else {
                self.last_success + PROBE_CONFLICTS
            };
            let outcome = self.search.run(max_effort, limit)?;
            let conflict_count = self.search.learner.conflict_count;
            exchange.raise_bound(if outcome == Outcome::Exhausted {
                i128::MAX
            } else {
                self.search.find_lower_bound()
            });
            if outcome == Outcome::Solution {
                let (value, solution) = self.search.adopt_solution();
                let gain = exchange.best_value().map_or(0, |best| best - value);
                let is_cheap = conflict_count - self.last_success < PROBE_CONFLICTS / 2;
                self.step = if is_cheap { 2 * self.step.max(gain) } else { (self.step / 2).max(1) };
                (self.last_success, self.target_value) = (conflict_count, Some(value));
                exchange.offer(value, solution);
                break;
            } else if matches!(outcome, Outcome::Refuted(_)) || conflict_count >= limit {
                (self.step, self.last_success) = ((self.step / 4).max(1), conflict_count);
                self.probe(exchange.best_value().unwrap_or(0), exchange.lower_bound);
            }
        }
        exchange.clauses.extend(self.search.exports.iter_mut().flat_map(|exports| exports.drain(..)));
        Ok(())
    }
}
