//! Posts a nonlinear comparison on a few small variables as its table, which is domain consistent and has no
//! hidden variable. Comparisons of the same shape over the same domains are evaluated once.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Lowerer;
use crate::api::expression::{Comparison, Function, Node, Sum, list_in_post_order};
use crate::ir::Operator;
use crate::propagators::predicate::count_up;
use crate::util::IndexSet;
use crate::util::ids::AnyVar;

/// The most assignments for one, two and three variables. Three must be in an equation, whose table is sparse.
const MAX_ASSIGNMENTS: [u64; 3] = [1 << 12, 1 << 14, 1 << 16];
const MAX_NODES: usize = 16;
/// Bounds the time for a whole model, in evaluations of a node.
const MAX_EVALUATIONS: u64 = 1 << 25;

/// A constant, and a coefficient for each of some registers: the variables, and then the results of the steps.
type Combination = (i128, Vec<(i128, usize)>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Program {
    domains: Vec<u32>,
    steps: Vec<(Function, Vec<Combination>)>,
    difference: Combination,
    operator: Operator,
}

#[derive(Clone, Default)]
pub struct Tables {
    /// The cells of the allowed rows, or `None` after an overflow.
    cells: HashMap<Program, Option<Arc<[u32]>>>,
    evaluation_count: u64,
}

impl Program {
    /// `None` after an overflow.
    fn holds(&self, registers: &mut [i128]) -> Option<bool> {
        let read = |registers: &[i128], (constant, terms): &Combination| {
            terms.iter().try_fold(*constant, |sum, &(factor, register)| {
                sum.checked_add(factor.checked_mul(registers[register])?)
            })
        };
        for (step, (function, arguments)) in self.steps.iter().enumerate() {
            let first = read(registers, arguments.first()?)?;
            let last = if arguments.len() > 1 { read(registers, &arguments[1])? } else { first };
            registers[MAX_ASSIGNMENTS.len() + step] = match function {
                Function::Quotient | Function::Remainder if last == 0 => return Some(false),
                Function::Product => first.checked_mul(last)?,
                Function::Quotient => first.checked_div(last)?,
                Function::Remainder => first.checked_rem(last)?,
                Function::Absolute => first.checked_abs()?,
                Function::Maximum => {
                    arguments.iter().try_fold(first, |max, it| Some(max.max(read(registers, it)?)))?
                }
            };
            i64::try_from(registers[MAX_ASSIGNMENTS.len() + step]).ok()?;
        }
        Some(self.operator.holds(read(registers, &self.difference)?, 0))
    }
}

fn compile(comparison: &Comparison, vars: &mut IndexSet<AnyVar>) -> Option<Program> {
    let nodes = list_in_post_order(comparison.difference.nodes(), |_| false);
    let mut combine = |sum: &Sum| {
        let find_register = |node| {
            Some(MAX_ASSIGNMENTS.len() + nodes.iter().take(MAX_NODES).position(|it| Arc::ptr_eq(it, node))?)
        };
        let results = sum.nodes.iter().map(|(factor, node)| Some((*factor, find_register(node)?)));
        let terms = sum.terms.iter().map(|&(factor, var)| {
            Some((factor, vars.insert_full(var).0)).filter(|it| it.1 < MAX_ASSIGNMENTS.len())
        });
        let terms: Vec<_> = terms.chain(results).collect::<Option<_>>()?;
        let is_moderate = |number: i128| number.unsigned_abs() <= 1 << 64;
        (is_moderate(sum.constant) && terms.len() <= MAX_NODES && terms.iter().all(|it| is_moderate(it.0)))
            .then_some((sum.constant, terms))
    };
    let mut compile_step = |node: &Node| match node {
        Node::Arithmetic(function, arguments) if arguments.len() <= MAX_NODES => {
            Some((*function, arguments.iter().map(&mut combine).collect::<Option<_>>()?))
        }
        _ => None,
    };
    let steps = nodes.iter().map(|node| compile_step(node)).collect::<Option<_>>()?;
    Some(Program {
        domains: Vec::new(),
        steps,
        difference: combine(&comparison.difference)?,
        operator: comparison.operator,
    })
}

impl Lowerer<'_> {
    /// Returns whether it was small enough.
    pub(super) fn post_as_table(&mut self, comparison: &Comparison) -> Option<bool> {
        let mut vars = IndexSet::default();
        let Some(mut program) = compile(comparison, &mut vars).filter(|_| !vars.is_empty()) else {
            return Some(false);
        };
        let (model, vars) = (&mut *self.model, Vec::from_iter(vars));
        model.validate_scope(vars.iter().copied()).then_some(())?;
        let count = model.problem.count_assignments(&Vec::from_iter(vars.iter().map(|var| var.id)));
        let domains: Option<Vec<_>> = vars
            .iter()
            .map(|var| Some(&**model.catalog.domain(var.id)).filter(|it| !it.is_reversed())?.integers())
            .collect();
        let is_small = count <= MAX_ASSIGNMENTS[vars.len() - 1]
            && (vars.len() < 3 || program.operator == Operator::Equal);
        let Some(domains) = domains.filter(|_| is_small) else { return Some(false) };
        program.domains = vars.iter().map(|&var| model.domain_number(var)).collect();
        let tables = &mut model.interner.definitions.tables;
        if !tables.cells.contains_key(&program) && tables.evaluation_count < MAX_EVALUATIONS {
            tables.evaluation_count += count * program.steps.len() as u64;
            let sizes: Vec<_> = domains.iter().map(|it| it.len() as usize).collect();
            let (mut indices, mut registers, mut cells) =
                (vec![0; sizes.len()], [0; MAX_ASSIGNMENTS.len() + MAX_NODES], Vec::new());
            let complete = (0..count).try_for_each(|_| {
                (0..sizes.len()).for_each(|var| registers[var] = domains[var].value(indices[var] as u64));
                if program.holds(&mut registers)? {
                    cells.extend(indices.iter().map(|&index| index as u32));
                }
                count_up(&mut indices, &sizes);
                Some(())
            });
            tables.cells.insert(program.clone(), complete.map(|()| cells.into()));
        }
        let cells = tables.cells.get(&program).cloned().flatten();
        Some(cells.map(|cells| model.post_rows(&vars, cells.to_vec())).is_some())
    }
}
