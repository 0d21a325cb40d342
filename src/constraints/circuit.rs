//! Circuits: all-different successors that close no cycle early.

use std::borrow::Borrow;

use super::all_different;
use super::list::{clamp_index, collect_vars, impl_constraint};
use crate::api::model::Lowerer;
use crate::ir::{Kind, Operation};
use crate::propagators::circuit::Predecessors;
use crate::store::{Atom, Literal};
use crate::{Constraint, Integer, Model, Sum, Var, VarList};

/// Up to this many nodes, different successors with no self-loop are one cycle.
const MAX_WITHOUT_SUBTOURS: usize = 3;

/// `successors[i]` is the node after node `i`, counting from 0, and one cycle visits every node.
///
/// A single node follows itself, and a circuit of no nodes always holds.
///
/// ```
/// use arcwise::{Model, constraints::circuit};
///
/// let mut model = Model::new();
/// let next = model.vars(5, 0..5usize);
/// model.add(circuit(&next));
/// assert_eq!(model.solver()?.count()?, 24u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn circuit<T: Integer>(successors: impl VarList<T>) -> Circuit<T> {
    Circuit { successors: successors.as_vars().to_vec(), first_node: 0 }
}

/// Replaces each wide variable by one that is clamped to just outside the nodes.
fn narrow_successors<T: Integer>(
    model: &mut Model,
    successors: &[Var<T>],
    first_node: i64,
) -> Option<Vec<Var<T>>> {
    model.validate_scope(successors.iter().map(|var| var.any)).then_some(())?;
    let narrow = |&var: &Var<T>| {
        if !model.is_wide(var.any) || model.size(var.any) <= 2 * successors.len() {
            return Some(var);
        }
        let clamped = clamp_index(var.into(), first_node, successors.len());
        model.lowerer().lower_to_var(clamped).map(Var::new)
    };
    successors.iter().map(narrow).collect()
}

/// The constraint that [`circuit()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Circuit<T> {
    successors: Vec<Var<T>>,
    first_node: i64,
}

impl<T> Circuit<T> {
    /// Numbers the nodes from `first_node` in place of 0.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let next = model.vars(3, 1..=3);
    /// model.add(arcwise::constraints::circuit(&next).numbered_from(1));
    /// assert_eq!(model.solver()?.given(next[0], 3).solve()?.unwrap().values(&next), [3, 1, 2]);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn numbered_from(self, first_node: i64) -> Self {
        Self { first_node, ..self }
    }
}

impl<T: Integer> Constraint for Circuit<T> {
    fn kind(&self) -> &'static str {
        "circuit"
    }

    fn post(self, model: &mut Model) {
        let first_node = self.first_node;
        let Some(narrowed) = narrow_successors(model, &self.successors, first_node) else { return };
        let successors: Vec<_> = narrowed.iter().map(|var| var.any()).collect();
        let nodes = successors.len();
        let targets: Vec<_> =
            successors.iter().filter_map(|&var| Some(model.integers(var)?.minus(first_node))).collect();
        if targets.len() < nodes {
            return;
        }
        for (node, (&var, targets)) in (0..).zip(successors.iter().zip(&targets)) {
            let own = targets.index_of(node).filter(|_| nodes > 1).map_or(Atom::FALSE, Atom::Equal);
            let atoms = [
                Atom::AtLeast(targets.count_below(0)),
                Atom::below(targets.count_below(nodes as i128)),
                !own,
            ];
            let is_needed =
                |atom: &Atom| ![0, targets.len() - 1].iter().all(|&end| atom.holds_for(end)) || *atom == !own;
            atoms
                .into_iter()
                .filter(is_needed)
                .for_each(|atom| model.post_clause([Literal { var: var.id, atom }]));
        }
        let scope = Vec::from_iter(successors.iter().map(|var| var.id));
        if Predecessors::is_applicable(targets.iter().map(|it| it.len())) {
            model.post_primitive(&scope, Kind::Predecessors { first_node });
        } else {
            model.add(all_different(&narrowed));
        }
        if nodes > MAX_WITHOUT_SUBTOURS {
            model.post_primitive(&scope, Kind::Circuit { first_node });
        }
    }
}

/// As [`circuit()`], but a node that is its own successor is left out. All may be.
///
/// ```
/// use arcwise::{Model, constraints::subcircuit};
///
/// let mut model = Model::new();
/// let next = model.vars(4, 0..4usize);
/// model.add(subcircuit(&next));
/// assert_eq!(model.solver()?.count()?, (1u8 + 6 + 4 * 2 + 6).into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn subcircuit<T: Integer>(successors: impl IntoIterator<Item: Borrow<Var<T>>>) -> Subcircuit<T> {
    Subcircuit { successors: collect_vars(successors), first_node: 0 }
}

/// The constraint that [`subcircuit()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Subcircuit<T> {
    successors: Vec<Var<T>>,
    first_node: i64,
}

impl<T: Integer> Subcircuit<T> {
    /// Numbers the nodes from `first_node` in place of 0.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let next = model.vars(3, 1..=3);
    /// model.add(arcwise::constraints::subcircuit(&next).numbered_from(1));
    /// let solver = model.solver()?.given(next[0], 3).given(next[2], 1);
    /// assert_eq!(solver.solve()?.unwrap().values(&next), [3, 2, 1]);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn numbered_from(self, first_node: i64) -> Self {
        Self { first_node, ..self }
    }

    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        lowerer.validate_length(self.successors.len())?;
        let nodes: Vec<Sum> = self.successors.iter().map(|&var| var - self.first_node).collect();
        for node in &nodes {
            lowerer.post_comparison(&node.clone().at_least(0))?;
            lowerer.post_comparison(&node.clone().at_most(nodes.len() as i64 - 1))?;
        }
        all_different(&self.successors).post(lowerer.model);
        let operands = lowerer.lower_operands(nodes)?;
        if operands.len() > MAX_WITHOUT_SUBTOURS {
            lowerer.model.post_numeric(Operation::Subcircuit, operands);
        }
        Some(())
    }
}

impl_constraint!(Subcircuit<T: Integer>, "subcircuit");
