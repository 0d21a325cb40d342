//! Core-guided search (OLL over integer variables, after Gange, Berg, Demirović and Stuckey), with stratification.
//!
//! It assumes that every term of the objective is at its minimum. A set of terms that cannot all be is a *core*,
//! and is replaced by a variable for their sum, whose minimum is then one higher.
//!
//! Invariant: in some extension of every solution, the objective is `constant` plus the weighted terms.

use super::{Cdcl, Outcome};
use crate::ir::Term;
use crate::learning::{Lit, PropagationError};
use crate::search::exchange::{Exchange, Worker};
use crate::store::ranges::CELLS_PER_RANGE;
use crate::store::{Atom, Literal};
use crate::util::ids::VarId;

/// The number of values of a variable that is set aside for a sum.
pub const SPARE_SIZE: u64 = 1 << 40;
/// The conflicts that go into showing that one member of a core is not needed.
const SHRINK_CONFLICTS: u64 = 20;
const MAX_SHRUNK_SIZE: usize = 100;

/// `weight` times a cell of the store, read as an `i64`.
#[derive(Clone, Copy)]
struct Penalty {
    cell: u32,
    weight: i128,
}

pub struct CoreSearch {
    search: Cdcl,
    penalties: Vec<Penalty>,
    constant: i128,
    /// Only the penalties of at least this weight are assumed.
    stratum: i128,
    /// Sums that are not assumed until the other penalties have a solution, so that cores tend to be disjoint.
    delayed_count: usize,
    /// For each assumption, the index of its penalty.
    assumed: Vec<usize>,
    spare_vars: std::ops::Range<u32>,
    applied: (Option<i128>, i128),
    is_idle: bool,
}

impl CoreSearch {
    /// The objective is `constant` plus `terms`. The search must have spare variables.
    pub fn new(search: Cdcl, terms: &[Term], mut constant: i128) -> Self {
        let mut penalties = Vec::new();
        for term in terms {
            // With gaps, every step is at least the smallest, so the bound that this gives is still one.
            let steps = (1..if term.integers.has_gaps() { term.integers.len() } else { 2 })
                .map(|it| term.value(it) - term.value(it - 1));
            let weight = steps.map(i128::abs).min().unwrap_or(1);
            let is_max = term.coefficient < 0;
            let least_cell = if is_max { -i128::from(term.integers.len()) } else { 0 };
            constant += term.declared_bounds().0 - weight * least_cell;
            penalties.push(Penalty {
                cell: (CELLS_PER_RANGE * term.var.index()) as u32 + u32::from(is_max),
                weight,
            });
        }
        let spare_vars =
            search.decided_count as u32..search.learner.engine.network.problem.var_count() as u32;
        let stratum = penalties.iter().map(|it| it.weight).max().unwrap_or(1);
        Self {
            search,
            penalties,
            constant,
            stratum,
            delayed_count: 0,
            assumed: Vec::new(),
            spare_vars,
            applied: (None, i128::MIN),
            is_idle: false,
        }
    }

    fn read(&self, cell: u32) -> i64 {
        self.search.learner.engine.store().ranges().cells()[cell as usize] as i64
    }

    fn intern_at_most(&mut self, cell: u32, max: i64) -> Lit {
        let atom = if cell.is_multiple_of(2) { Atom::AtMost(max as u64) } else { Atom::AtLeast(!max as u64) };
        self.search.learner.intern(Literal { var: VarId(cell / CELLS_PER_RANGE as u32), atom })
    }

    /// At the root fixpoint: takes the bound, removes the values that cost too much, and chooses the assumptions.
    fn assume_minimums(&mut self, exchange: &mut Exchange) {
        let bound = self.constant
            + self.penalties.iter().map(|it| it.weight * i128::from(self.read(it.cell))).sum::<i128>();
        exchange.raise_bound(bound);
        let slack = exchange.best_value().map_or(i128::MAX, |best| (best - 1 - bound).max(0));
        self.search.learner.engine.meter().add_effort(30 * self.penalties.len());
        self.assumed.clear();
        self.search.assumptions.clear();
        for index in 0..self.penalties.len() {
            let Penalty { cell, weight } = self.penalties[index];
            let (min, max) = (self.read(cell), !self.read(cell ^ 1));
            if weight > 0 && slack / weight < i128::from(max - min) {
                let limit = self.intern_at_most(cell, min + (slack / weight) as i64);
                self.search.add_clause(&[limit]);
            }
            if weight >= self.stratum && min < max && index < self.penalties.len() - self.delayed_count {
                let lit = self.intern_at_most(cell, min);
                self.search.assumptions.push(lit);
                self.assumed.push(index);
            }
        }
    }

    /// The assumptions that `refuted` is false by, and itself. `None` if the root is inconsistent.
    fn extract_core(&mut self, refuted: Lit) -> Result<Option<Vec<Lit>>, PropagationError> {
        let find_core = |search: &mut Cdcl, refuted: Lit| {
            let mut core = search.learner.find_decisions(!refuted)?;
            core.insert(0, refuted);
            search.return_to_root();
            Ok::<_, PropagationError>(core)
        };
        let (mut core, mut kept_count) = (find_core(&mut self.search, refuted)?, 0);
        while kept_count < core.len() && (2..=MAX_SHRUNK_SIZE).contains(&core.len()) {
            self.search.assumptions = [&core[..kept_count], &core[kept_count + 1..]].concat();
            match self
                .search
                .run(self.search.effort() + 200_000, self.search.learner.conflict_count + SHRINK_CONFLICTS)?
            {
                Outcome::Exhausted => return Ok(None),
                Outcome::Refuted(lit) => {
                    let smaller = find_core(&mut self.search, lit)?;
                    kept_count = core[..kept_count].iter().filter(|lit| smaller.contains(lit)).count();
                    core.retain(|lit| smaller.contains(lit));
                }
                _ => kept_count += 1,
            }
            self.search.return_to_root();
        }
        Ok(Some(core))
    }

    /// Returns whether the root is consistent so far.
    fn relax(&mut self, core: &[Lit], assumptions: &[Lit]) -> Result<bool, PropagationError> {
        if !self.search.add_clause(&Vec::from_iter(core.iter().map(|&lit| !lit)))
            || !self.search.learner.reach_fixpoint()?
        {
            return Ok(false);
        }
        let core: hashbrown::HashSet<_> = core.iter().collect();
        let members: Vec<_> =
            self.assumed.iter().zip(assumptions).filter(|it| core.contains(it.1)).map(|it| *it.0).collect();
        // A member whose minimum has risen accounts for the core by itself.
        if core.iter().any(|&&lit| self.search.learner.truth(lit) == Some(false)) {
            return Ok(true);
        }
        let cells: Vec<_> = members.iter().map(|&index| self.penalties[index].cell).collect();
        let width: i128 = cells.iter().map(|&cell| i128::from(!self.read(cell ^ 1) - self.read(cell))).sum();
        let min: i128 = cells.iter().map(|&cell| i128::from(self.read(cell))).sum();
        let Some(var) = self.spare_vars.next().filter(|_| width < SPARE_SIZE.into() && min.abs() < 1 << 50)
        else {
            self.is_idle = true;
            return Ok(true);
        };
        let (weight, cell) = (
            members.iter().map(|&index| self.penalties[index].weight).min().unwrap_or(0),
            var * CELLS_PER_RANGE as u32,
        );
        members.iter().for_each(|&index| self.penalties[index].weight -= weight);
        self.penalties.push(Penalty { cell, weight });
        (self.constant, self.delayed_count) = (self.constant + weight * min, self.delayed_count + 1);
        let bounds = [!self.intern_at_most(cell, 0), self.intern_at_most(cell, width as i64)];
        if !bounds.iter().all(|&lit| self.search.add_clause(&[lit]))
            || !self.search.learner.reach_fixpoint()?
        {
            return Ok(false);
        }
        let terms: Vec<_> = cells.into_iter().chain([cell ^ 1]).map(|cell| (1, cell)).collect();
        self.search.learner.add_row(&terms, min as i64 - 1, Lit::TRUE);
        Ok(true)
    }

    /// Returns whether the root is consistent so far.
    fn advance(&mut self, exchange: &mut Exchange, max_effort: i64) -> Result<bool, PropagationError> {
        let known = self.applied.0;
        if known != exchange.best_value() || self.search.assumptions.is_empty() {
            self.search.return_to_root();
            if !self.search.import(exchange, &mut self.applied) || !self.search.learner.reach_fixpoint()? {
                return Ok(false);
            }
            exchange
                .best
                .iter()
                .filter(|best| known != Some(best.0))
                .for_each(|best| self.search.set_target(&best.1));
            self.assume_minimums(exchange);
        }
        match self.search.run(max_effort, u64::MAX)? {
            Outcome::Paused => return Ok(true),
            Outcome::Exhausted => return Ok(false),
            Outcome::Solution => {
                let (value, solution) = self.search.adopt_solution();
                exchange.offer(value, solution);
                if std::mem::take(&mut self.delayed_count) == 0 {
                    let lighter = self
                        .penalties
                        .iter()
                        .map(|it| it.weight)
                        .filter(|it| (1..self.stratum).contains(it))
                        .max();
                    self.stratum = lighter.map_or(1, |weight| weight.min(self.stratum * 2 / 3).max(1));
                }
            }
            Outcome::Refuted(lit) => {
                let assumptions = self.search.assumptions.clone();
                let Some(core) = self.extract_core(lit)? else { return Ok(false) };
                if !self.relax(&core, &assumptions)? {
                    return Ok(false);
                }
            }
        }
        self.search.assumptions.clear();
        Ok(true)
    }
}

impl Worker for CoreSearch {
    fn search(&mut self) -> &mut Cdcl {
        &mut self.search
    }

    fn run(&mut self, exchange: &mut Exchange, max_effort: i64) -> Result<(), PropagationError> {
        let best = exchange.best_value();
        while self.search.effort() < max_effort && exchange.best_value() == best && !exchange.is_finished() {
            if self.is_idle {
                return Err(PropagationError::Overflow);
            } else if !self.advance(exchange, max_effort)? {
                exchange.raise_bound(i128::MAX);
            }
        }
        exchange.clauses.clear();
        Ok(())
    }
}
