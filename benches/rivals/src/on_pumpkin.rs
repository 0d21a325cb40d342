//! pumpkin-solver. One solver takes all the queries as assumptions, so it keeps what it has learnt.

use std::ops::ControlFlow;

use pumpkin_solver::conflict_resolvers::resolvers::ResolutionResolver;
use pumpkin_solver::core::branching::Brancher;
use pumpkin_solver::core::branching::branchers::dynamic_brancher::DynamicBrancher;
use pumpkin_solver::core::branching::branchers::independent_variable_value_brancher::IndependentVariableValueBrancher;
use pumpkin_solver::core::branching::value_selection::InDomainMin;
use pumpkin_solver::core::branching::variable_selection::{FirstFail, InputOrder};
use pumpkin_solver::core::optimisation::OptimisationDirection;
use pumpkin_solver::core::optimisation::linear_sat_unsat::LinearSatUnsat;
use pumpkin_solver::core::predicate;
use pumpkin_solver::core::predicates::Predicate;
use pumpkin_solver::core::results::{
    OptimisationResult, ProblemSolution, SatisfactionResultUnderAssumptions, SolutionReference,
};
use pumpkin_solver::core::termination::Indefinite;
use pumpkin_solver::core::variables::{DomainId, TransformableVariable};
use pumpkin_solver::{self as pumpkin, Solver};

use crate::Refusal;
use crate::problem::{Constraint, Goal, Problem, Term};

pub fn answer(problem: &Problem, order: &str) -> Result<i64, Refusal> {
    let mut solver = Solver::default();
    let xs: Vec<_> = problem.domains.iter().map(|values| solver.new_sparse_integer(values.clone())).collect();
    problem.constraints.iter().for_each(|constraint| post(&mut solver, &xs, problem, constraint));

    let decisions: Vec<_> = problem.decisions.iter().map(|&x| xs[x]).collect();
    let mut branchers: Vec<Box<dyn Brancher>> = match order {
        "default" => vec![],
        "size" => {
            vec![Box::new(IndependentVariableValueBrancher::new(FirstFail::new(&decisions), InDomainMin))]
        }
        "first" => {
            vec![Box::new(IndependentVariableValueBrancher::new(InputOrder::new(&decisions), InDomainMin))]
        }
        _ => return Err(Refusal::UnknownSetting),
    };
    branchers.push(Box::new(solver.default_brancher()));
    let brancher = DynamicBrancher::new(branchers);
    let mut search = Search { solver, brancher, resolver: ResolutionResolver::default(), decisions };

    let given = |&(x, value): &Term| predicate![xs[x] == value];
    match (problem.goal, &problem.queries[..]) {
        (Goal::Minimize(x), [givens]) if givens.is_empty() => Ok(search.minimize(xs[x])),
        (Goal::Minimize(_), _) => Err(Refusal::Unsupported("minimize with givens")),
        (Goal::CountUpTo(limit), [givens]) if givens.is_empty() => Ok(search.count(&[], None, limit)),
        (Goal::CountUpTo(limit), queries) => {
            Ok(queries.iter().map(|givens| search.count_apart(givens.iter().map(given), limit)).sum())
        }
    }
}

fn post(solver: &mut Solver, xs: &[DomainId], problem: &Problem, constraint: &Constraint) {
    let tag = solver.new_constraint_tag();
    let all = |scope: &[usize]| scope.iter().map(|&x| xs[x]).collect::<Vec<_>>();
    let scaled = |terms: &[Term]| terms.iter().map(|&(x, a)| xs[x].scaled(a)).collect::<Vec<_>>();
    match constraint {
        &Constraint::Differ(x, y) => {
            solver.add_constraint(pumpkin::binary_not_equals(xs[x], xs[y], tag)).post()
        }
        &Constraint::Less(x, y) => solver.add_constraint(pumpkin::binary_less_than(xs[x], xs[y], tag)).post(),
        &Constraint::Distance([z, x, y]) => {
            let furthest = solver.upper_bound(&xs[z]);
            let difference = solver.new_bounded_integer(-furthest, furthest);
            solver.add_constraint(pumpkin::plus(difference, xs[y], xs[x], tag)).post();
            solver.add_constraint(pumpkin::absolute(difference, xs[z], tag)).post();
        }
        Constraint::Distinct(scope) => solver.add_constraint(pumpkin::all_different(all(scope), tag)).post(),
        Constraint::DistinctShifted(terms) => {
            let shifted: Vec<_> = terms.iter().map(|&(x, shift)| xs[x].offset(shift)).collect();
            solver.add_constraint(pumpkin::all_different(shifted, tag)).post();
        }
        Constraint::Table { relation, scope } => {
            solver
                .add_constraint(pumpkin::table(all(scope), problem.relations[*relation].clone(), tag))
                .post();
        }
        Constraint::SumIs(terms, total) => {
            solver.add_constraint(pumpkin::equals(scaled(terms), *total, tag)).post()
        }
        Constraint::SumAtMost(terms, total) => {
            solver.add_constraint(pumpkin::less_than_or_equals(scaled(terms), *total, tag)).post();
        }
    }
}

struct Search {
    solver: Solver,
    brancher: DynamicBrancher,
    resolver: ResolutionResolver,
    decisions: Vec<DomainId>,
}

impl Search {
    /// Blocks each solution as the crate's own iterator does, but on the decisions alone and only
    /// while `guard` holds.
    fn count(&mut self, assumptions: &[Predicate], guard: Option<Predicate>, limit: usize) -> i64 {
        let Self { solver, brancher, resolver, decisions } = self;
        let tag = solver.new_constraint_tag();
        let mut found = 0;
        while found < limit {
            let blocking: Vec<_> =
                match solver.satisfy_under_assumptions(brancher, &mut Indefinite, resolver, assumptions) {
                    SatisfactionResultUnderAssumptions::Satisfiable(result) => {
                        let solution = result.solution();
                        decisions.iter().map(|&x| predicate![x != solution.get_integer_value(x)]).collect()
                    }
                    _ => break,
                };
            solver.add_clause(blocking.into_iter().chain(guard.map(|guard| !guard)), tag);
            found += 1;
        }
        found as i64
    }

    /// Counts without blocking the solutions of later queries.
    fn count_apart(&mut self, givens: impl Iterator<Item = Predicate>, limit: usize) -> i64 {
        let guard = self.solver.new_literal().get_true_predicate();
        let assumptions: Vec<_> = givens.chain([guard]).collect();
        let found = self.count(&assumptions, Some(guard), limit);
        let tag = self.solver.new_constraint_tag();
        self.solver.add_clause([!guard], tag);
        found
    }

    fn minimize(&mut self, objective: DomainId) -> i64 {
        let go_on = |_: &Solver, _: SolutionReference, _: &DynamicBrancher, _: &ResolutionResolver| {
            ControlFlow::<()>::Continue(())
        };
        let procedure = LinearSatUnsat::new(OptimisationDirection::Minimise, objective, go_on);
        match self.solver.optimise(&mut self.brancher, &mut Indefinite, &mut self.resolver, procedure) {
            OptimisationResult::Optimal(best) => best.get_integer_value(objective).into(),
            _ => 0,
        }
    }
}
