//! The constraint under test, with its solutions by brute force, and the checks that need only the solver.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Fault, Random};
use crate::propagators::predicate::count_up;
use crate::search::Assumption;
use crate::util::ids::VarId;
use crate::{Constraint, CountingMethod, Model, Solver, Value, Var};

const MAX_ASSIGNMENTS: usize = 1 << 22;

type Post<'a, T> = &'a dyn Fn(&mut Model, &[Var<T>]);

/// The `only_if` calls on the constraint: on new Boolean variables, or on one of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guards {
    None,
    One,
    Two,
    First,
    Last,
}

/// Assignments are in value indices. They end with those of the new guard variables, where 1 is `true`.
pub struct Subject<'a, T> {
    domains: &'a [Vec<T>],
    post: Post<'a, T>,
    /// The position of a guard among the constraint's own variables.
    own_guard: Option<usize>,
    pub sizes: Vec<usize>,
    /// In ascending order.
    pub solutions: Vec<Vec<usize>>,
    pub solver: Solver,
}

/// Makes all that `post` posts one constraint, so that it can be guarded as a whole.
struct Whole<'a, T>(Post<'a, T>, &'a [Var<T>]);

impl<T> Constraint for Whole<'_, T> {
    fn post(self, model: &mut Model) {
        (self.0)(model, self.1);
    }

    fn kind(&self) -> &'static str {
        "the constraint under test"
    }
}

/// The variables under test are the first of the model. Then comes a guard for each of `guard_domains`.
fn build_solver<T: Value>(
    domains: &[Vec<T>],
    guard_domains: &[&[bool]],
    own_guard: Option<(usize, &T)>,
    post: Post<T>,
) -> crate::Result<Solver> {
    let mut model = Model::new();
    let vars: Vec<_> = domains.iter().map(|values| model.var(values.iter().cloned())).collect();
    let mut guards: Vec<_> = guard_domains.iter().map(|&it| model.var(it.iter().copied()).is(true)).collect();
    guards.extend(own_guard.map(|(position, value)| vars[position].is(value.clone())));
    guards.into_iter().fold(model.add(Whole(post, &vars)), |posted, guard| posted.only_if(guard));
    model.solver()
}

fn all_assignments(sizes: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let first = (!sizes.contains(&0)).then(|| vec![0; sizes.len()]);
    std::iter::successors(first, |last| {
        let mut next = last.clone();
        count_up(&mut next, sizes).map(|_| next)
    })
}

fn assignment_count(sizes: &[usize]) -> usize {
    sizes.iter().fold(1, |product, &size| product.saturating_mul(size))
}

fn values<T: Clone>(domains: &[Vec<T>], assignment: &[usize]) -> Vec<T> {
    domains.iter().zip(assignment).map(|(values, &index)| values[index].clone()).collect()
}

impl<'a, T: Value> Subject<'a, T> {
    pub fn new(
        domains: Option<&'a [Vec<T>]>,
        guards: Guards,
        post: Post<'a, T>,
        holds: &dyn Fn(&[T]) -> bool,
    ) -> Result<Self, Fault> {
        let mut sizes: Vec<_> = domains.iter().copied().flatten().map(Vec::len).collect();
        let Some(domains) = domains.filter(|_| assignment_count(&sizes) <= MAX_ASSIGNMENTS) else {
            return Err(Fault(format!("the domains have more than {MAX_ASSIGNMENTS} assignments to try")));
        };
        let (guard_count, own_guard) = match guards {
            Guards::First => (0, Some(0)),
            Guards::Last => (0, domains.len().checked_sub(1)),
            _ => (guards as usize, None),
        };
        let own_guard = own_guard.filter(|&position| domains.get(position).is_some_and(|it| !it.is_empty()));
        sizes.resize(domains.len() + guard_count, 2);
        let is_solution = |it: &Vec<usize>| {
            let is_disabled =
                it[domains.len()..].contains(&0) || own_guard.is_some_and(|guard| it[guard] != 0);
            is_disabled || holds(&values(domains, it))
        };
        let solutions = all_assignments(&sizes).filter(is_solution).collect();
        let guard_domains = &[&[false, true][..]; 2][..guard_count];
        let solver = build_solver(domains, guard_domains, own_guard.map(|it| (it, &domains[it][0])), post)?;
        Ok(Self { domains, post, own_guard, sizes, solutions, solver })
    }

    pub fn vars(&self) -> impl Iterator<Item = VarId> + use<T> {
        (0..self.sizes.len() as u32).map(VarId)
    }

    /// Some values of a variable under test.
    pub fn show_values(&self, var: usize, indices: &[usize]) -> String {
        format!(
            "{:?}",
            self.solver.catalog().show_set(
                VarId(var as u32),
                indices.iter().map(|&index| index as u64),
                indices.len() as u64
            )
        )
    }

    pub fn show(&self, assignment: &[usize]) -> String {
        let shown = self
            .vars()
            .zip(assignment)
            .map(|(var, &index)| self.solver.catalog().domain(var).show(index as u64));
        format!("{:?}", shown.collect::<Vec<_>>())
    }

    /// The assignments to fix the variables to.
    pub fn choose_targets(&self, rounds: usize, random: &mut Random) -> Vec<Vec<usize>> {
        if assignment_count(&self.sizes) <= rounds {
            return all_assignments(&self.sizes).collect();
        }
        let target = |round| match self.solutions.choose(random).filter(|_| round % 2 == 0) {
            Some(solution) => solution.clone(),
            None => self.sizes.iter().map(|&size| random.random_range(0..size)).collect(),
        };
        (0..rounds).map(target).collect()
    }

    pub fn check_verdict(&self, target: &[usize], accepted: bool, when: &str) -> Result<(), Fault> {
        if accepted == self.solutions.binary_search_by(|solution| solution[..].cmp(target)).is_ok() {
            return Ok(());
        }
        let verdict = if accepted { "accepts the non-solution" } else { "rejects the solution" };
        Err(Fault(format!("propagation {verdict} {}, fixed {when} posting", self.show(target))))
    }

    pub fn fix_to(&self, target: &[usize]) -> Solver {
        let mut solver = self.solver.clone();
        solver.query = solver
            .query
            .with_assumptions(self.vars().zip(target).map(|(var, &it)| Assumption::equal(var, it as u64)));
        solver
    }

    pub fn check_fixed(&self, targets: &[Vec<usize>]) -> Result<(), Fault> {
        for target in targets {
            let values = values(self.domains, target);
            let guard: Vec<_> = target[values.len()..].iter().map(|&index| index == 1).collect();
            let singletons: Vec<_> = values.iter().map(|value| vec![value.clone()]).collect();
            let guard_domains: Vec<_> = guard.chunks(1).collect();
            let own_guard = self.own_guard.map(|position| (position, &self.domains[position][0]));
            let solver = build_solver(&singletons, &guard_domains, own_guard, self.post)?;
            self.check_verdict(target, solver.propagate()?.is_some(), "before")?;
            self.check_verdict(target, self.fix_to(target).propagate()?.is_some(), "after")?;
        }
        Ok(())
    }

    pub fn check_search(&self) -> Result<(), Fault> {
        let mut found = vec![false; self.solutions.len()];
        for solution in self.solver.solutions() {
            let listed: Vec<_> =
                solution?.indices[..self.sizes.len()].iter().map(|&it| it as usize).collect();
            match self.solutions.binary_search(&listed) {
                Ok(rank) if !found[rank] => found[rank] = true,
                Ok(_) => return Err(Fault(format!("search lists {} twice", self.show(&listed)))),
                Err(_) => return Err(Fault(format!("search lists the non-solution {}", self.show(&listed)))),
            }
        }
        if let Some(missed) = found.iter().position(|&found| !found) {
            return Err(Fault(format!("search misses the solution {}", self.show(&self.solutions[missed]))));
        }
        for method in [CountingMethod::Race, CountingMethod::Decomposition] {
            let count = self.solver.count_by(method).count()?;
            if count != found.len().into() {
                return Err(Fault(format!("the count is {count}, but there are {} solutions", found.len())));
            }
        }
        Ok(())
    }
}
