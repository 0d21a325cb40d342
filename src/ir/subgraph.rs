//! A constraint on the selected nodes or edges of an undirected multigraph.

use crate::store::Atom;
use crate::util::csr::CsrLists;

/// What the selection must be. Only [`Connected`](Self::Connected) selects nodes, and the others select edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// The nodes induce a connected subgraph, which may be empty.
    Connected,
    /// The edges connect all the nodes.
    Spanning,
    Acyclic,
    /// The edges are exactly one simple cycle. A self-loop is one, and so are two parallel edges.
    Cycle,
}

/// An edge, seen from one of its ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Incidence {
    pub neighbour: u32,
    pub edge: u32,
}

/// Position `i` of the scope selects node or edge `i`: its *element*.
pub struct Subgraph {
    pub property: Property,
    pub node_count: usize,
    pub edges: Vec<[u32; 2]>,
    /// By position, what holds of the variable where the element is selected.
    pub atoms: Vec<Atom>,
    /// By node, without self-loops.
    pub incidences: CsrLists<Incidence>,
}

impl Subgraph {
    pub fn new(property: Property, node_count: usize, edges: Vec<[u32; 2]>, atoms: Vec<Atom>) -> Self {
        let pairs = edges.iter().zip(0..).filter(|([u, v], _)| u != v).flat_map(|(&[u, v], edge)| {
            [(u, v), (v, u)].map(|(node, neighbour)| (node as usize, Incidence { neighbour, edge }))
        });
        Self { property, node_count, incidences: CsrLists::group(node_count, pairs), edges, atoms }
    }

    #[inline(always)]
    pub fn selects_nodes(&self) -> bool {
        self.property == Property::Connected
    }

    /// The element that must not be excluded for `incidence` to be followed.
    #[inline(always)]
    pub fn element_of(&self, incidence: Incidence) -> usize {
        (if self.selects_nodes() { incidence.neighbour } else { incidence.edge }) as usize
    }

    #[inline(always)]
    pub fn ends_of(&self, edge: usize) -> [usize; 2] {
        self.edges[edge].map(|node| node as usize)
    }
}
