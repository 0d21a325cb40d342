//! Constraints on the selected nodes or edges of an undirected graph.

use std::borrow::Borrow;
use std::sync::Arc;

use super::clause::collect_conditions;
use super::list::collect_list;
use crate::api::model::{Lowerer, Truth};
use crate::ir::{Kind, Property, Subgraph};
use crate::store::{Atom, Literal};
use crate::util::IndexSet;
use crate::{Condition, Constraint, IntoCondition, Model};

/// An undirected edge that is selected where its condition holds: `(u, v, condition)`, or a reference to that.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an edge with a condition",
    label = "expected `(u, v, condition)`, where the nodes `u` and `v` are `usize`s"
)]
pub trait IntoEdge {
    /// The conversion.
    fn into_edge(self) -> (usize, usize, Condition);
}

impl<C: IntoCondition> IntoEdge for (usize, usize, C) {
    fn into_edge(self) -> (usize, usize, Condition) {
        (self.0, self.1, self.2.into_condition())
    }
}

impl<C: IntoCondition + Clone> IntoEdge for &(usize, usize, C) {
    fn into_edge(self) -> (usize, usize, Condition) {
        self.clone().into_edge()
    }
}

/// The nodes whose conditions hold induce a connected subgraph. Selecting none is allowed.
///
/// Node `i` has the `i`th condition, and `edges` yields pairs of nodes.
///
/// ```
/// use arcwise::{Model, constraints::connected};
///
/// let mut model = Model::new();
/// let is_land = model.vars(4, [false, true]);
/// model.add(connected(&is_land, [(0, 1), (1, 2), (2, 3)]));
/// assert_eq!(model.solver()?.count()?, (1u8 + 4 + 3 + 2 + 1).into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn connected(
    node_conditions: impl IntoIterator<Item: IntoCondition>,
    edges: impl IntoIterator<Item: Borrow<(usize, usize)>>,
) -> GraphConstraint {
    let conditions = collect_conditions(node_conditions);
    let edges = collect_list(edges.into_iter().map(|edge| <[_; 2]>::from(*edge.borrow())));
    let (property, node_count) = (Property::Connected, Some(conditions.len()));
    GraphConstraint { kind: "connected", property, node_count, edges, conditions }
}

/// The selected edges connect all the nodes in `0..node_count`.
///
/// With [`acyclic`] on the same edges, they are a spanning tree.
///
/// ```
/// use arcwise::{Model, constraints::spanning_connected};
///
/// let mut model = Model::new();
/// let [a, b, c] = model.var_array([false, true]);
/// model.add(spanning_connected(3, [(0, 1, a), (1, 2, b), (2, 0, c)]));
/// assert_eq!(model.solver()?.count()?, 4u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias("spanning tree", "reliability"))]
pub fn spanning_connected(node_count: usize, edges: impl IntoIterator<Item: IntoEdge>) -> GraphConstraint {
    let node_count = Some(node_count);
    GraphConstraint {
        node_count,
        ..GraphConstraint::on_edges("spanning_connected", Property::Spanning, edges)
    }
}

/// The selected edges hold no cycle. A self-loop is a cycle, and so are two edges between the same nodes.
///
/// ```
/// use arcwise::{Model, constraints::acyclic};
///
/// let mut model = Model::new();
/// let [a, b, c] = model.var_array([false, true]);
/// model.add(acyclic([(0, 1, a), (1, 2, b), (2, 0, c)]));
/// assert_eq!(model.solver()?.count()?, 7u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias = "forest")]
pub fn acyclic(edges: impl IntoIterator<Item: IntoEdge>) -> GraphConstraint {
    GraphConstraint::on_edges("acyclic", Property::Acyclic, edges)
}

/// The selected edges form exactly one simple cycle, which need not visit every node.
///
/// A self-loop is a cycle, and so are two edges between the same nodes. Selecting none is not allowed.
///
/// ```
/// use arcwise::{Model, constraints::single_cycle, grid::Grid};
///
/// let (mut model, grid) = (Model::new(), Grid::new(4, 4));
/// let is_drawn = model.vars(grid.edge_count(), [false, true]);
/// model.add(single_cycle(grid.edges_with(&is_drawn)));
/// assert_eq!(model.solver()?.count()?, 213u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias = "loop")]
pub fn single_cycle(edges: impl IntoIterator<Item: IntoEdge>) -> GraphConstraint {
    GraphConstraint::on_edges("single_cycle", Property::Cycle, edges)
}

/// The selected edges form exactly one simple path between the nodes `from` and `to`.
///
/// If those are the same node, no edge is selected.
///
/// ```
/// use arcwise::{Model, constraints::single_path, grid::Grid};
///
/// let (mut model, grid) = (Model::new(), Grid::new(3, 3));
/// let is_walked = model.vars(grid.edge_count(), [false, true]);
/// model.add(single_path(grid.edges_with(&is_walked), 0, 8));
/// assert_eq!(model.solver()?.count()?, 12u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn single_path(edges: impl IntoIterator<Item: IntoEdge>, from: usize, to: usize) -> GraphConstraint {
    // One more edge, which is always selected, closes the path into a cycle.
    let edges = edges.into_iter().map(IntoEdge::into_edge).chain([(from, to, Condition::constant(true))]);
    GraphConstraint::on_edges("single_path", Property::Cycle, edges)
}

/// The constraint that [`connected`], [`spanning_connected`], [`acyclic`], [`single_cycle`] and [`single_path`] make.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct GraphConstraint {
    kind: &'static str,
    property: Property,
    /// `None` if any number is a node.
    node_count: Option<usize>,
    edges: Vec<[usize; 2]>,
    conditions: Vec<Condition>,
}

impl GraphConstraint {
    fn on_edges(kind: &'static str, property: Property, edges: impl IntoIterator<Item: IntoEdge>) -> Self {
        let edges = collect_list(edges.into_iter().map(IntoEdge::into_edge));
        let (edges, conditions) = edges.into_iter().map(|(u, v, condition)| ([u, v], condition)).unzip();
        Self { kind, property, node_count: None, edges, conditions }
    }

    fn validate(&self, lowerer: &mut Lowerer) -> Option<()> {
        lowerer.validate_length(self.edges.len().max(self.conditions.len()))?;
        let Some(node_count) = self.node_count else { return Some(()) };
        let Some(index) = self.edges.iter().position(|&[u, v]| u.max(v) >= node_count) else {
            return Some(());
        };
        let [u, v] = self.edges[index];
        lowerer.model.reject(format!(
            "node {} is out of range: edge {index} is ({u}, {v}), but there are {node_count} nodes, counted from 0",
            u.max(v)
        ));
        None
    }

    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        self.validate(lowerer)?;
        let mut truths: Vec<_> =
            self.conditions.iter().map(|it| lowerer.lower_condition(it)).collect::<Option<_>>()?;
        let (model, mut nodes, mut edges) = (&mut *lowerer.model, IndexSet::default(), self.edges);
        match self.property {
            Property::Connected => nodes.extend(0..truths.len()),
            Property::Cycle => {}
            // A self-loop connects nothing, and is a cycle by itself.
            Property::Spanning | Property::Acyclic => {
                let is_kept = |&([u, v], truth): &([usize; 2], Truth)| {
                    if u == v && self.property == Property::Acyclic {
                        model.post_disjunction([!truth]);
                    }
                    u != v
                };
                (edges, truths) = edges.into_iter().zip(truths).filter(is_kept).unzip();
            }
        }
        let edges: Vec<_> =
            edges.iter().map(|ends| ends.map(|node| nodes.insert_full(node).0 as u32)).collect();
        let has_isolated_node = self.node_count.is_some_and(|count| count > nodes.len().max(1));
        if has_isolated_node || (truths.is_empty() && self.property == Property::Cycle) {
            model.post_clause([]);
        } else if !truths.is_empty() {
            let (scope, atoms): (Vec<_>, _) =
                truths.into_iter().map(|it| to_literal(model, it)).map(|it| (it.var, it.atom)).unzip();
            model.post_primitive(
                &scope,
                Kind::Subgraph(Arc::new(Subgraph::new(self.property, nodes.len(), edges, atoms))),
            );
        }
        Some(())
    }
}

/// A constant gets a variable of its own, so that the filters need no special case for it.
fn to_literal(model: &mut Model, truth: Truth) -> Literal {
    truth.literal().unwrap_or_else(|| Literal {
        var: model.declare_hidden_constant(),
        atom: if truth == Truth::TRUE { Atom::AtLeast(0) } else { Atom::AtLeast(1) },
    })
}

impl Constraint for GraphConstraint {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn post(self, model: &mut Model) {
        self.lower(&mut model.lowerer());
    }
}
