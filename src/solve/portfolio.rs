//! The searches for one solution, or the best, of one query. They take turns on one thread, or run side by side.
//!
//! Each member has a clock that advances by its effort divided by its [weight](super::weights), and the one whose
//! clock is earliest goes next (stride scheduling). A member is built only at its first turn.

use std::sync::Arc;

use super::Incumbent;
use super::backtracking::Backtracking;
use super::round::{Job, run_round};
use super::weights::{Record, Role, Weights};
use crate::ir::{Term, sum_declared_bounds};
use crate::learning::PropagationError;
use crate::search::{
    Cdcl, CoreSearch, Exchange, Extra, Lns, ProofSearch, QueryContext, SharedClause, Structure, Worker,
};
use crate::util::budget::StopReason;
use crate::util::sorting::CompactSort;
use crate::util::threads::max_helper_count;

const MIN_TURN: i64 = 100_000;
/// Short enough that every member has turns on the small models of tests.
const STRESSED_MIN_TURN: i64 = 100;
const MAX_TURN: i64 = 5_000_000;

struct Member {
    record: Record,
    clock: f64,
    /// For every role but backtracking, once it is built.
    worker: Option<Box<dyn Worker>>,
    /// Clauses that other members have learnt since its last turn.
    inbox: Vec<SharedClause>,
}

pub struct Portfolio {
    objective: Option<Arc<[Term]>>,
    exchange: Exchange,
    weights: Weights,
    members: Vec<Member>,
    backtracking: Option<Backtracking>,
    /// A learning search whose root allows every solution, for other members to copy.
    template: Option<Cdcl>,
    structure: Option<Arc<Structure>>,
    thread_count: usize,
    reports_progress: bool,
    total_effort: i64,
}

impl Portfolio {
    pub fn new(context: &QueryContext, objective: Option<Arc<[Term]>>, reports_progress: bool) -> Self {
        let terms = objective.iter().flat_map(|terms| terms.iter());
        let exchange =
            Exchange { best: None, lower_bound: sum_declared_bounds(terms).0, clauses: Vec::new() };
        let helper_count = context.query.strategy.helper_count;
        let thread_count = 1 + if helper_count > 0 { helper_count.min(max_helper_count()) } else { 0 };
        let weights = Weights::new(context, objective.is_some());
        let to_member = |role| Member {
            record: Record::new(role),
            clock: weights.find_delay(role),
            worker: None,
            inbox: Vec::new(),
        };
        let members = weights.list_roles(context, thread_count).into_iter().map(to_member).collect();
        Self {
            objective,
            exchange,
            weights,
            members,
            backtracking: None,
            template: None,
            structure: None,
            thread_count,
            reports_progress,
            total_effort: 0,
        }
    }

    /// Spends about `effort`, and returns whether the incumbent is known to be optimal, or not to exist.
    pub fn run(
        &mut self,
        context: &QueryContext,
        effort: i64,
        incumbent: &mut Incumbent,
    ) -> Result<bool, StopReason> {
        let deadline = self.total_effort.saturating_add(effort);
        if let Some((value, solution)) = incumbent.best.as_ref().filter(|_| self.exchange.best.is_none()) {
            self.exchange.offer(*value, solution.clone());
        }
        while !self.exchange.is_finished() && self.total_effort < deadline {
            let outcome = self.take_turn(context, deadline - self.total_effort);
            self.exchange.best.iter().for_each(|(value, solution)| incumbent.offer(*value, solution.clone()));
            incumbent.raise_bound(self.exchange.lower_bound);
            if self.reports_progress && self.objective.is_some() {
                incumbent.report(&context.budget);
            }
            outcome?;
        }
        Ok(self.exchange.is_finished())
    }

    fn take_turn(&mut self, context: &QueryContext, max_effort: i64) -> Result<(), StopReason> {
        let has_solution = self.exchange.best.is_some();
        let now = self
            .members
            .iter()
            .filter(|it| it.record.role.is_ready(has_solution))
            .map(|it| it.clock)
            .fold(f64::INFINITY, f64::min);
        for member in self.members.iter_mut().filter(|it| !it.record.role.is_ready(has_solution)) {
            member.clock = now + self.weights.find_delay(member.record.role);
        }
        self.members.compact_sort_by(|a, b| {
            (!a.record.role.is_ready(has_solution), a.clock)
                .partial_cmp(&(!b.record.role.is_ready(has_solution), b.clock))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let min_turn = if self.weights.is_stressed { STRESSED_MIN_TURN } else { MIN_TURN };
        let effort = (self.total_effort / 16).clamp(min_turn, MAX_TURN).min(max_effort);
        if self.members[0].record.role == Role::Backtracking {
            return self.backtrack(context, effort);
        }
        let (mut jobs, mut indices) = (Vec::new(), Vec::new());
        for index in 0..self.members.len() {
            let role = self.members[index].record.role;
            if jobs.len() == self.thread_count || role == Role::Backtracking || !role.is_ready(has_solution) {
                continue;
            }
            let Some(mut worker) = self.members[index].worker.take() else {
                self.restore(indices, jobs);
                return self.build(context, index);
            };
            indices.push((index, worker.search().effort()));
            let exchange =
                Exchange { clauses: std::mem::take(&mut self.members[index].inbox), ..self.exchange.clone() };
            jobs.push(Job { worker, exchange, outcome: Ok(()) });
        }
        let (mut stop, mut failed) = (Ok(()), Vec::new());
        let start = self.exchange.clone();
        for ((index, start_effort), Job { mut worker, exchange, outcome }) in
            indices.into_iter().zip(run_round(jobs, effort))
        {
            exchange
                .best
                .iter()
                .for_each(|(value, solution)| _ = self.exchange.offer(*value, solution.clone()));
            self.exchange.raise_bound(exchange.lower_bound);
            let is_listening =
                |it: &(usize, &mut Member)| it.0 != index && matches!(it.1.record.role, Role::Proof(_));
            self.members
                .iter_mut()
                .enumerate()
                .filter(is_listening)
                .for_each(|(_, other)| other.inbox.extend_from_slice(&exchange.clauses));
            self.members[index].record.promise = worker.estimate_promise(&self.exchange);
            let search = worker.search();
            if self.members[index].record.role == Role::Proof(0) {
                self.weights.observe_learning(search.measures, search.effort());
            }
            self.charge(index, search.effort() - start_effort, &start, &exchange);
            self.members[index].worker = Some(worker);
            match outcome {
                Err(PropagationError::Stopped(reason)) => stop = Err(reason),
                Err(_) => failed.push(index),
                Ok(()) => {}
            }
        }
        failed.into_iter().rev().for_each(|index| self.dismiss(index));
        context.budget.add_progress(0.0);
        if self.exchange.is_finished() { Ok(()) } else { stop }
    }

    fn restore(&mut self, indices: Vec<(usize, i64)>, jobs: Vec<Job>) {
        for ((index, _), job) in indices.into_iter().zip(jobs) {
            (self.members[index].worker, self.members[index].inbox) =
                (Some(job.worker), job.exchange.clauses);
        }
    }

    fn charge(&mut self, index: usize, effort: i64, before: &Exchange, after: &Exchange) {
        let Member { record, clock, .. } = &mut self.members[index];
        self.weights.observe_turn(record, effort, before, after);
        *clock += effort.max(1) as f64 / self.weights.find_weight(record);
        self.total_effort += effort.max(1);
    }

    /// Backtracking can always take over.
    fn dismiss(&mut self, index: usize) {
        let clock = self.members.remove(index).clock;
        if !self.members.iter().any(|it| matches!(it.record.role, Role::Backtracking | Role::Proof(_))) {
            self.members.push(Member {
                record: Record::new(Role::Backtracking),
                clock,
                worker: None,
                inbox: Vec::new(),
            });
        }
    }

    fn backtrack(&mut self, context: &QueryContext, effort: i64) -> Result<(), StopReason> {
        if self.backtracking.is_none() {
            self.backtracking = Backtracking::new(context, self.objective.as_ref(), self.reports_progress)?;
        }
        let Some(search) = &mut self.backtracking else {
            self.exchange.raise_bound(i128::MAX);
            return Ok(());
        };
        let (before, failure_count) = (self.exchange.clone(), context.budget.statistics().failures);
        let spent = search.run(context, &mut self.exchange, effort)?;
        let (failure_count, remaining) =
            (context.budget.statistics().failures - failure_count, search.estimate_remaining_effort());
        self.weights.observe_backtracking(failure_count, spent, remaining);
        self.charge(0, spent, &before, &self.exchange.clone());
        Ok(())
    }

    fn build(&mut self, context: &QueryContext, index: usize) -> Result<(), StopReason> {
        match self.build_worker(context, self.members[index].record.role) {
            Ok(Some(worker)) => self.members[index].worker = Some(worker),
            Ok(None) => self.exchange.raise_bound(i128::MAX),
            Err(PropagationError::Stopped(reason)) => return Err(reason),
            Err(_) => self.dismiss(index),
        }
        Ok(())
    }

    /// `None` if the root is inconsistent.
    fn build_worker(
        &mut self,
        context: &QueryContext,
        role: Role,
    ) -> Result<Option<Box<dyn Worker>>, PropagationError> {
        let (problem, strategy, terms) = (
            context.problem().clone(),
            context.query.strategy.clone(),
            self.objective.clone().unwrap_or_default(),
        );
        if role == Role::Relaxation {
            let search = Cdcl::new(context, self.objective.as_ref(), Extra::Relaxation)?;
            return Ok(search.map(|search| Box::new(ProofSearch::new(search, 0)) as _));
        } else if role == Role::Cores {
            let (penalties, constant) =
                context.run_in_background(move || problem.expand_objective(&terms))?;
            if penalties.len() < 3 {
                return Err(PropagationError::Overflow);
            }
            let search = Cdcl::new(
                context,
                self.objective.as_ref(),
                Extra::SpareVars(4 * penalties.len().min(1 << 14)),
            )?;
            return Ok(search.map(|search| Box::new(CoreSearch::new(search, &penalties, constant)) as _));
        }
        let is_last = self
            .members
            .iter()
            .filter(|it| it.worker.is_none() && matches!(it.record.role, Role::Proof(_) | Role::Lns(_)))
            .count()
            == 1;
        if self.template.is_none() {
            self.template = Cdcl::new(context, self.objective.as_ref(), Extra::Nothing)?;
        }
        let Some(mut search) = self.template.take() else { return Ok(None) };
        if !is_last {
            let [copy, original] = search.duplicate(context)?;
            (search, self.template) = (copy, Some(original));
        }
        Ok(Some(match role {
            Role::Lns(number) => {
                let seed = strategy.seed.wrapping_add(number.into());
                let structure = match self.structure.take() {
                    Some(structure) => structure,
                    None => context
                        .run_in_background(move || Arc::new(Structure::new(&problem, &strategy, &terms)))?,
                };
                let lns = Lns::new(
                    search,
                    context.problem().clone(),
                    self.structure.insert(structure).clone(),
                    seed,
                );
                Box::new(lns.ok_or(PropagationError::Overflow)?)
            }
            _ => {
                search.exports = (self.thread_count > 1).then(Vec::new);
                Box::new(ProofSearch::new(search, if let Role::Proof(number) = role { number } else { 0 }))
            }
        }))
    }
}
