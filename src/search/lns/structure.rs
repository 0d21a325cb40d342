//! What neighbourhoods are made from: the decision variables, the constraint graph, and the orders in time.

use fixedbitset::FixedBitSet;

use crate::ir::{Kind, Linear, Operand, Operation, Operator, Problem, Task, Term};
use crate::search::Strategy;
use crate::store::Literal;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

const MAX_GROUPS: usize = 3;
/// A variable with more values than this may be a point in time.
const MAX_CATEGORICAL_SIZE: u64 = 16;

/// Variables of which a neighbourhood frees some and fixes the rest.
pub struct Group {
    pub vars: Vec<VarId>,
    /// Whether the rest keep only their order in time.
    pub keeps_order: bool,
}

pub struct Structure {
    pub groups: Vec<Group>,
    pub primitives_of: CsrLists<u32>,
    /// The terms that the objective comes down to.
    pub costs: Vec<Term>,
    /// Each is the guard of a precedence between two variables.
    pub precedences: Vec<(Literal, [VarId; 2])>,
    /// The tasks of each resource whose starts are variables, with the primitive's index.
    pub resources: Vec<(usize, Vec<Task>)>,
}

/// Whether it says that one variable is some way before another.
fn is_precedence(linear: &Linear) -> bool {
    linear.operator == Operator::AtMost
        && linear.coefficients.iter().all(|it| it.abs() == 1)
        && match linear.coefficients[..] {
            [a, b] => a != b && linear.target < 0,
            [a, b, c] => a + b + c == 1 && linear.target <= 0,
            _ => false,
        }
}

impl Structure {
    pub fn new(problem: &Problem, strategy: &Strategy, objective: &[Term]) -> Self {
        let (mut precedences, mut resources, mut is_time) =
            (Vec::new(), Vec::new(), FixedBitSet::with_capacity(problem.var_count()));
        let is_wide = |var: &&VarId| problem.domain(**var).size > MAX_CATEGORICAL_SIZE;
        for (index, primitive) in problem.primitives().enumerate() {
            match (primitive.kind, primitive.guard) {
                (Kind::Linear(linear), Some(guard)) if is_precedence(linear) => {
                    let mut wide: Vec<_> = primitive.scope.iter().filter(is_wide).copied().collect();
                    wide.compact_sort_by_key(|&var| !problem.domain(var).size);
                    precedences.extend(wide.first_chunk().map(|&pair| (guard, pair)));
                    is_time.extend(wide.first_chunk::<2>().into_iter().flatten().map(|var| var.index()));
                }
                (Kind::Numeric(numeric), None)
                    if matches!(numeric.operation, Operation::NoOverlap | Operation::Cumulative) =>
                {
                    let is_plain = |start: Operand| start.position.is_some() && !start.is_negated;
                    let tasks: Vec<_> = numeric.tasks().filter(|task| is_plain(task.start)).collect();
                    is_time.extend(
                        tasks
                            .iter()
                            .filter_map(|task| Some(primitive.scope[task.start.position? as usize].index())),
                    );
                    resources.push((index, tasks));
                }
                _ => {}
            }
        }
        let mut groups: Vec<_> = list_groups(problem, strategy, objective)
            .into_iter()
            .map(|vars| Group { vars, keeps_order: false })
            .collect();
        let times: Vec<_> =
            is_time.ones().map(|var| VarId(var as u32)).filter(|&var| problem.size(var) > 1).collect();
        groups.extend((times.len() > 3).then_some(Group { vars: times, keeps_order: true }));
        Self {
            groups,
            primitives_of: problem.group_by_var(),
            costs: problem.expand_objective(objective).0,
            precedences,
            resources,
        }
    }
}

/// All the decision variables, and then the largest of the lists or domains that they come in.
fn list_groups(problem: &Problem, strategy: &Strategy, objective: &[Term]) -> Vec<Vec<VarId>> {
    let mut keyed: Vec<_> = strategy.in_order.iter().map(|entry| (entry.number, entry.var)).collect();
    keyed.extend(strategy.first.iter().map(|&var| (u32::MAX, var)));
    if keyed.len() < 4 {
        let stated = problem.vars().filter(|&var| problem.find_derived(var).is_none());
        let find_class = |var: VarId| match problem.domain(var).size {
            ..=64 => problem.domain_of[var.index()],
            _ => u32::MAX,
        };
        keyed = stated.map(|var| (find_class(var), var)).collect();
    }
    let mut seen = FixedBitSet::with_capacity(problem.var_count());
    seen.extend(objective.iter().filter(|_| objective.len() == 1).map(|term| term.var.index()));
    keyed.retain(|&(_, var)| problem.size(var) > 1 && !seen.put(var.index()));
    let all: Vec<_> = keyed.iter().map(|it| it.1).collect();
    keyed.compact_sort_by_key(|it| it.0);
    let mut parts: Vec<Vec<_>> =
        keyed.chunk_by(|a, b| a.0 == b.0).map(|run| run.iter().map(|it| it.1).collect()).collect();
    parts.retain(|part| (4..all.len()).contains(&part.len()));
    if parts.len() > 2 * MAX_GROUPS {
        parts.retain(|part| 8 * part.len() > all.len());
    }
    parts.truncate(MAX_GROUPS);
    [all].into_iter().filter(|all| all.len() > 1).chain(parts).collect()
}
