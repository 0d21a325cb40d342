//! selen. Solving consumes its model, so each query builds a new one. It has no choice of search order.

use selen::prelude::config::SolverConfig;
use selen::prelude::{Model, ModelExt, VarId, VarIdExt, int};

use crate::Refusal;
use crate::problem::{Constraint, Goal, Problem, Term, pairs};

pub fn answer(problem: &Problem, distinct: &str) -> Result<i64, Refusal> {
    let pairwise = match distinct {
        "global" => false,
        "pairwise" => true,
        _ => return Err(Refusal::UnknownSetting),
    };
    let run = |givens: &Vec<Term>| {
        let (model, xs) = build(problem, givens, pairwise);
        match problem.goal {
            Goal::CountUpTo(limit) => model.enumerate().take(limit).count() as i64,
            Goal::Minimize(x) => model.minimize(xs[x]).map_or(0, |best| best.get_int(xs[x]).into()),
        }
    };
    Ok(problem.queries.iter().map(run).sum())
}

fn build(problem: &Problem, givens: &[Term], pairwise: bool) -> (Model, Vec<VarId>) {
    let mut model = Model::with_config(SolverConfig::unlimited());
    let mut domains = problem.domains.clone();
    for &(x, value) in givens {
        domains[x].retain(|&other| other == value);
    }
    let xs: Vec<VarId> = domains.into_iter().map(|values| model.intset(values)).collect();
    let all = |scope: &[usize]| scope.iter().map(|&x| xs[x]).collect::<Vec<_>>();
    let split = |terms: &[Term]| terms.iter().map(|&(x, a)| (a, xs[x])).unzip::<_, _, Vec<_>, Vec<_>>();
    for constraint in &problem.constraints {
        match constraint {
            &Constraint::Differ(x, y) => _ = model.new(xs[x].ne(xs[y])),
            &Constraint::Less(x, y) => _ = model.new(xs[x].lt(xs[y])),
            &Constraint::Distance([z, x, y]) => {
                let difference = model.sub(xs[x], xs[y]);
                let distance = model.abs(difference);
                model.new(xs[z].eq(distance));
            }
            Constraint::Distinct(scope) if pairwise => {
                pairs(scope).for_each(|(x, y)| _ = model.new(xs[x].ne(xs[y])));
            }
            Constraint::Distinct(scope) => _ = model.alldiff(&all(scope)),
            Constraint::DistinctShifted(terms) if pairwise => {
                pairs(terms).for_each(|((x, a), (y, b))| model.lin_ne(&[1, -1], &[xs[x], xs[y]], b - a));
            }
            Constraint::DistinctShifted(terms) => {
                let shifted: Vec<_> = terms.iter().map(|&(x, shift)| model.add(xs[x], int(shift))).collect();
                model.alldiff(&shifted);
            }
            Constraint::Table { relation, scope } => {
                let rows = problem.relations[*relation].iter();
                model.table(&all(scope), rows.map(|row| row.iter().copied().map(int).collect()).collect());
            }
            Constraint::SumIs(terms, total) => {
                let (coefficients, scope) = split(terms);
                model.lin_eq(&coefficients, &scope, *total);
            }
            Constraint::SumAtMost(terms, total) => {
                let (coefficients, scope) = split(terms);
                model.lin_le(&coefficients, &scope, *total);
            }
        }
    }
    (model, xs)
}
