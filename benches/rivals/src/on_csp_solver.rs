//! csp-solver, on its bitset domains. They hold 0 to 127, so values are stored less the least of them.
//! Whatever it has no constraint for is posted as a closure.

use std::collections::HashMap;
use std::sync::Arc;

use csp_solver::constraint::LambdaConstraint;
use csp_solver::domain::BitsetDomain;
use csp_solver::ordering::Ordering;
use csp_solver::variable::Variable;
use csp_solver::{Csp, Pruning, SolveConfig};

use crate::Refusal;
use crate::problem::{Constraint, Goal, Problem, Term, pairs};

const LARGEST: i32 = 127;

pub fn answer(problem: &Problem, pruning: &str, order: &str) -> Result<i64, Refusal> {
    let pruning = match pruning {
        "ac3" => Pruning::Ac3,
        "forward" => Pruning::ForwardChecking,
        "hybrid" => Pruning::AcFc,
        _ => return Err(Refusal::UnknownSetting),
    };
    let ordering = match order {
        "size" => Ordering::FailFirst,
        "degree" => Ordering::Mrv,
        _ => return Err(Refusal::UnknownSetting),
    };
    let max_solutions = if let Goal::CountUpTo(limit) = problem.goal { limit } else { 1 };
    let config =
        SolveConfig { pruning, ordering, max_solutions, node_budget: None, ..SolveConfig::default() };
    let mut model = Model::new(problem)?;
    Ok(problem.queries.iter().map(|givens| model.run(problem, givens, &config)).sum())
}

struct Model {
    csp: Csp<BitsetDomain>,
    least: i32,
    mirrors: HashMap<usize, u32>,
    only_differences: bool,
}

impl Model {
    fn new(problem: &Problem) -> Result<Self, Refusal> {
        let values = || problem.domains.iter().flatten().copied();
        let least = values().min().unwrap_or(0);
        if values().any(|value| value - least > LARGEST) {
            return Err(Refusal::Unsupported("over 128 values"));
        }
        let only_differences = problem
            .constraints
            .iter()
            .all(|rule| matches!(rule, Constraint::Differ(..) | Constraint::Distinct(_)));
        let mut model = Self { csp: Csp::new(), least, mirrors: HashMap::new(), only_differences };
        for values in &problem.domains {
            model.csp.add_variable(model.domain(values, |_| true));
        }
        let relations: Vec<_> = problem.relations.iter().map(|rows| Arc::new(Rows::new(rows))).collect();
        problem.constraints.iter().for_each(|constraint| model.post(constraint, &relations));
        model.csp.finalize();
        Ok(model)
    }

    fn domain(&self, values: &[i32], keep: impl Fn(i32) -> bool) -> BitsetDomain {
        BitsetDomain::new(
            values.iter().filter(|&&value| keep(value)).map(|value| (value - self.least) as u32),
        )
    }

    fn post(&mut self, constraint: &Constraint, relations: &[Arc<Rows>]) {
        match constraint {
            &Constraint::Differ(x, y) => self.csp.add_not_equal(x as u32, y as u32),
            &Constraint::Less(x, y) => self.csp.add_less_than(x as u32, y as u32),
            &Constraint::Distance([z, x, y]) => {
                self.closure(&[z, x, y], move |at| Some(at.get(z)? == (at.get(x)? - at.get(y)?).abs()));
            }
            Constraint::Distinct(scope) => self.csp.add_all_different(ids(scope)),
            Constraint::DistinctShifted(terms) => {
                for ((x, a), (y, b)) in pairs(terms) {
                    self.closure(&[x, y], move |at| Some(at.get(x)? + a != at.get(y)? + b));
                }
            }
            Constraint::Table { relation, scope } => {
                let (rows, columns) = (Arc::clone(&relations[*relation]), scope.clone());
                self.closure(scope, move |at| rows.contain(columns.iter().map(|&x| at.get(x))));
            }
            Constraint::SumIs(terms, total)
                if terms.len() > 2 && terms.iter().all(|&(_, a)| a.abs() == 1) =>
            {
                self.cage(terms, *total);
            }
            Constraint::SumIs(terms, total) => self.sum(terms, *total, i32::eq),
            Constraint::SumAtMost(terms, total) => self.sum(terms, *total, i32::le),
        }
    }

    /// Its one sum that propagates only adds, so a variable is subtracted by adding its mirror image.
    fn cage(&mut self, terms: &[Term], total: i32) {
        let scope = terms.iter().map(|&(x, a)| if a == 1 { x as u32 } else { self.mirror(x) }).collect();
        let offsets = terms.iter().map(|&(_, a)| if a == 1 { -self.least } else { self.least + LARGEST });
        // A negative total cannot be reached, and nor can the largest one.
        self.csp.add_cage_sum(scope, u32::try_from(total + offsets.sum::<i32>()).unwrap_or(u32::MAX));
    }

    fn mirror(&mut self, x: usize) -> u32 {
        if let Some(&mirror) = self.mirrors.get(&x) {
            return mirror;
        }
        let images =
            BitsetDomain::new(self.csp.variables[x].domain.iter().map(|stored| LARGEST as u32 - stored));
        let mirror = self.csp.add_variable(images);
        self.csp.add_cage_sum(vec![x as u32, mirror], LARGEST as u32);
        self.mirrors.insert(x, mirror);
        mirror
    }

    fn sum(&mut self, terms: &[Term], total: i32, fits: impl Fn(&i32, &i32) -> bool + Send + Sync + 'static) {
        let terms = terms.to_vec();
        self.closure(&scope_of(&terms), move |at| {
            let sum: Option<i32> = terms.iter().map(|&(x, a)| Some(a * at.get(x)?)).sum();
            Some(fits(&sum?, &total))
        });
    }

    /// `holds` gives `None` while a variable that it needs has no value.
    fn closure(
        &mut self,
        scope: &[usize],
        holds: impl Fn(Assignment) -> Option<bool> + Send + Sync + 'static,
    ) {
        let least = self.least;
        let check = move |stored: &[Option<u32>]| holds(Assignment { stored, least }).unwrap_or(true);
        self.csp.add_constraint(LambdaConstraint::new(ids(scope), check, ""));
    }

    fn narrow(&mut self, problem: &Problem, x: usize, keep: impl Fn(i32) -> bool) {
        let domain = self.domain(&problem.domains[x], keep);
        self.csp.variables[x] = Variable::new(domain);
    }

    fn run(&mut self, problem: &Problem, givens: &[Term], config: &SolveConfig) -> i64 {
        // `solve_with_given` takes every constraint to mean "differ", so other models narrow their domains.
        if self.only_differences && matches!(problem.goal, Goal::CountUpTo(_)) {
            let stored: Vec<_> =
                givens.iter().map(|&(x, value)| (x as u32, (value - self.least) as u32)).collect();
            return self.csp.solve_with_given(config, &stored).len() as i64;
        }
        givens.iter().for_each(|&(x, given)| self.narrow(problem, x, |value| value == given));
        let answer = match problem.goal {
            Goal::CountUpTo(_) => self.csp.solve(config).len() as i64,
            // Its own optimiser sums costs over values, and cannot single out one variable.
            Goal::Minimize(x) => {
                let mut best = 0;
                while let Some(solution) = self.csp.solve(config).pop() {
                    best = solution[x] as i32 + self.least;
                    self.narrow(problem, x, |value| value < best);
                }
                self.narrow(problem, x, |_| true);
                best.into()
            }
        };
        givens.iter().for_each(|&(x, _)| self.narrow(problem, x, |_| true));
        answer
    }
}

fn ids(scope: &[usize]) -> Vec<u32> {
    scope.iter().map(|&x| x as u32).collect()
}

fn scope_of(terms: &[Term]) -> Vec<usize> {
    terms.iter().map(|&(x, _)| x).collect()
}

struct Assignment<'a> {
    stored: &'a [Option<u32>],
    least: i32,
}

impl Assignment<'_> {
    fn get(&self, x: usize) -> Option<i32> {
        self.stored[x].map(|stored| stored as i32 + self.least)
    }
}

/// A relation as an array with a cell for every tuple, so that a check costs one lookup.
struct Rows {
    values: std::ops::Range<i32>,
    allowed: Vec<bool>,
}

impl Rows {
    fn new(rows: &[Vec<i32>]) -> Self {
        let cells = || rows.iter().flatten().copied();
        let values = cells().min().unwrap_or(0)..cells().max().map_or(0, |largest| largest + 1);
        let allowed = vec![false; values.len().pow(rows.first().map_or(0, Vec::len) as u32)];
        let mut table = Self { values, allowed };
        for row in rows {
            let cell = row.iter().fold(0, |cell, &value| table.extend(cell, value));
            table.allowed[cell] = true;
        }
        table
    }

    fn extend(&self, cell: usize, value: i32) -> usize {
        cell * self.values.len() + (value - self.values.start) as usize
    }

    fn contain(&self, row: impl Iterator<Item = Option<i32>>) -> Option<bool> {
        let mut cell = 0;
        for value in row {
            if !self.values.contains(&value?) {
                return Some(false);
            }
            cell = self.extend(cell, value?);
        }
        Some(self.allowed[cell])
    }
}
