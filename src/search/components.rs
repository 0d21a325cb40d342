//! Connected components of the constraint graph at a fixpoint, each as a query of its own.
//!
//! Search over several components at once multiplies their trees. Invariant: the solutions of the whole are the
//! Cartesian product of the components' solutions.

use std::ops::Deref;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Assumption, PhaseEntry, Pool, Query, QueryContext, Strategy};
use crate::compile::Form;
use crate::engine::{Assignment, Engine};
use crate::ir::{Problem, Term};
use crate::store::Literal;
use crate::util::budget::StopReason;
use crate::util::budget::deferred_drop::Release;
use crate::util::csr::CsrLists;
use crate::util::disjoint_sets::DisjointSets;
use crate::util::ids::VarId;

type QueryParts = (Vec<Assumption>, Strategy);

pub struct Component {
    pub context: QueryContext,
    /// Its open variables, each with its id in the whole problem and its id here. It also has copies of the fixed
    /// variables that its constraints mention.
    pub vars: Vec<(VarId, VarId)>,
}

fn link_open_variables(problem: &Problem, is_open: impl Fn(VarId) -> bool) -> DisjointSets {
    let mut sets = DisjointSets::new(problem.var_count());
    for primitive in problem.primitives() {
        let mut open = primitive.vars().filter(|&var| is_open(var));
        let first = open.next().unwrap_or_default();
        open.for_each(|var| _ = sets.union(first.index(), var.index()));
    }
    sets
}

/// Whether, as a problem is stated, at most one component of some size has any of the objective's terms.
pub fn is_connected(problem: &Problem, objective: &[Term]) -> bool {
    let (mut sets, mut sizes) =
        (link_open_variables(problem, |var| problem.size(var) > 1), vec![0; problem.var_count()]);
    problem.vars().for_each(|var| sizes[sets.find(var.index())] += 1);
    objective.iter().filter(|term| std::mem::take(&mut sizes[sets.find(term.var.index())]) > 4).count() <= 1
}

/// The open variables of each component, in ascending order.
pub fn find_components(engine: &mut Engine) -> Result<Vec<Vec<VarId>>, StopReason> {
    let problem = engine.network.problem.clone();
    engine.meter().spend(8 * problem.extent())?;
    let mut sets = link_open_variables(&problem, |var| !engine.is_fixed(var));
    let (mut components, mut index_of_root) = (Vec::<Vec<VarId>>::new(), vec![u32::MAX; problem.var_count()]);
    for var in problem.vars() {
        engine.meter().spend(16)?;
        if !engine.is_fixed(var) {
            let index = &mut index_of_root[sets.find(var.index())];
            *index = (*index).min(components.len() as u32);
            components.resize_with(components.len().max(*index as usize + 1), Vec::new);
            components[*index as usize].push(var);
        }
    }
    Ok(components)
}

/// Freeing thousands of networks at once would overrun a time limit.
pub struct Components(Vec<Component>);

impl Deref for Components {
    type Target = [Component];

    fn deref(&self) -> &[Component] {
        &self.0
    }
}

impl Drop for Components {
    fn drop(&mut self) {
        if let Some(budget) = self.0.first().map(|it| it.context.budget.clone()) {
            let remove_budget = |it: Component| (it.context.pool, it.context.query, it.vars);
            Vec::from_iter(self.0.drain(..).map(remove_budget)).release(&budget);
        }
    }
}

impl Component {
    /// A query for each of `groups`, which partition the open variables into unions of components. The engine is
    /// at the fixpoint of `whole`.
    pub fn extract_all(
        whole: &QueryContext,
        engine: &mut Engine,
        groups: &[Vec<VarId>],
    ) -> Result<Components, StopReason> {
        let problem = whole.problem();
        let mut group_of = vec![groups.len(); problem.var_count()];
        groups
            .iter()
            .enumerate()
            .for_each(|(group, vars)| vars.iter().for_each(|var| group_of[var.index()] = group));
        let find_group = |vars: &mut dyn Iterator<Item = VarId>| {
            vars.map(|var| group_of[var.index()]).min().unwrap_or(groups.len())
        };
        let owners = problem
            .primitives()
            .zip(0u32..)
            .map(|(primitive, index)| (find_group(&mut primitive.vars()), index));
        let primitives = CsrLists::group(groups.len() + 1, owners);
        engine.meter().spend(16 * problem.extent())?;

        let (mut components, mut local_ids) = (Components(Vec::with_capacity(groups.len())), HashMap::new());
        let mut queries = Vec::with_capacity(groups.len());
        for (group, open) in groups.iter().enumerate() {
            let mentioned =
                primitives.get(group).iter().flat_map(|&index| problem.primitive(index as usize).vars());
            let mut vars: Vec<_> =
                mentioned.filter(|&var| engine.is_fixed(var)).chain(open.iter().copied()).collect();
            vars.sort_unstable();
            vars.dedup();
            let (mut pairs, mut fixed) = (Vec::new(), Vec::new());
            for (&var, local) in vars.iter().zip((0..).map(VarId)) {
                match engine.store().fixed(engine.slot(var)) {
                    Some(index) => fixed.push(Assumption::equal(local, index)),
                    None => pairs.push((var, local)),
                }
            }
            local_ids.extend(pairs.iter().map(|&(var, local)| (var, (group, local))));
            let Strategy { ref projection, helper_count, seed, is_advice, method, .. } =
                *whole.query.strategy;
            queries.push((
                fixed,
                Strategy {
                    projection: projection.as_ref().map(|_| Vec::new()),
                    weights: whole.query.strategy.weights.clone(),
                    helper_count,
                    seed,
                    is_advice,
                    method,
                    ..Strategy::default()
                },
            ));
            let (pool, indices) = (whole.pool.clone(), primitives.get(group).to_vec());
            let size = vars.len() + 2 * indices.len();
            engine.meter().spend(5000 + 100 * size)?;
            let compile =
                move || -> Arc<Pool> { pool.compile(pool.problem.extract(&vars, &indices), Form::Merged) };
            let pool = whole.pool.worker.run(&whole.budget, size, compile)?;
            components.0.push(Self {
                context: QueryContext { pool, query: Query::default(), budget: whole.budget.clone() },
                vars: pairs,
            });
        }

        let mut distribute = |var: VarId, add: &dyn Fn(&mut QueryParts, VarId)| {
            local_ids.get(&var).into_iter().for_each(|&(group, local)| add(&mut queries[group], local));
        };
        for &Assumption { literal: Literal { var, atom }, .. } in whole.query.assumptions.iter() {
            distribute(var, &|query, var| query.0.push(Literal { var, atom }.into()));
        }
        let Strategy { projection, sharding, first, in_order, preferred, .. } = &*whole.query.strategy;
        projection.iter().flatten().for_each(|&var| {
            distribute(var, &|query, var| query.1.projection.get_or_insert_default().push(var))
        });
        sharding.iter().for_each(|&var| distribute(var, &|query, var| query.1.sharding.push(var)));
        first.iter().for_each(|&var| distribute(var, &|query, var| query.1.first.push(var)));
        in_order.iter().for_each(|&entry| {
            distribute(entry.var, &|query, var| query.1.in_order.push(PhaseEntry { var, ..entry }))
        });
        preferred
            .iter()
            .for_each(|&(var, index)| distribute(var, &|query, var| query.1.preferred.push((var, index))));
        for (component, (assumptions, strategy)) in components.0.iter_mut().zip(queries) {
            engine.meter().poll_after(1000)?;
            component.context.query =
                Query { strategy: Arc::new(strategy), ..Query::default().with_assumptions(assumptions) };
        }
        Ok(components)
    }

    /// Copies the open variables of a solution of the component into an assignment of the whole.
    pub fn write_solution(&self, solution: &[u64], whole: &mut Assignment) {
        self.vars.iter().for_each(|(var, local)| whole[var.index()] = solution[local.index()]);
    }

    /// Its part of an objective, whose `terms` are in ascending order of variable.
    pub fn select_terms(&self, terms: &[Term]) -> Vec<Term> {
        let find = |&(var, local): &(VarId, VarId)| {
            Some(Term {
                var: local,
                ..terms[terms.binary_search_by_key(&var, |term| term.var).ok()?].clone()
            })
        };
        self.vars.iter().filter_map(find).collect()
    }
}
