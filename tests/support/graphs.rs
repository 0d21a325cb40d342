//! Random graph constraints, each with its plain definition.

use arcwise::constraints::{
    GraphConstraint, acyclic, connected, single_cycle, single_path, spanning_connected,
};
use arcwise::{Condition, Var};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::rules::some_value;
use super::{Random, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Connected,
    Spanning,
    Acyclic,
    Cycle,
    Path(usize, usize),
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub node_count: usize,
    pub edges: Vec<(usize, usize)>,
}

impl Graph {
    /// It may have self-loops, parallel edges and isolated nodes.
    pub fn generate(node_count: usize, edge_count: usize, random: &mut Random) -> Self {
        let generate_edge = |index: usize| {
            let first = if random.random_bool(0.8) { index } else { random.random_range(0..node_count) };
            let step = if random.random_bool(0.05) { 0 } else { random.random_range(1..node_count.max(2)) };
            (first % node_count, (first + step) % node_count)
        };
        Self { node_count, edges: (0..edge_count).map(generate_edge).collect() }
    }

    pub fn list_properties(&self, random: &mut Random) -> [Property; 5] {
        let [from, to] = [(); 2].map(|()| random.random_range(0..self.node_count));
        [
            Property::Connected,
            Property::Spanning,
            Property::Acyclic,
            Property::Cycle,
            Property::Path(from, to),
        ]
    }

    pub fn count_elements(&self, property: Property) -> usize {
        if property == Property::Connected { self.node_count } else { self.edges.len() }
    }

    pub fn constrain(&self, property: Property, conditions: Vec<Condition>) -> GraphConstraint {
        let edges = self.edges.iter().zip(&conditions).map(|(&(u, v), condition)| (u, v, condition));
        match property {
            Property::Connected => connected(&conditions, &self.edges),
            Property::Spanning => spanning_connected(self.node_count, edges),
            Property::Acyclic => acyclic(edges),
            Property::Cycle => single_cycle(edges),
            Property::Path(from, to) => single_path(edges, from, to),
        }
    }

    pub fn has_property(&self, property: Property, is_selected: &[bool]) -> bool {
        let (mut labels, mut degrees) = (Vec::from_iter(0..self.node_count), vec![0; self.node_count]);
        let mut edge_count = 0;
        for (edge, &(u, v)) in self.edges.iter().enumerate() {
            if if property == Property::Connected {
                is_selected[u] && is_selected[v]
            } else {
                is_selected[edge]
            } {
                let (old, new) = (labels[u], labels[v]);
                labels.iter_mut().filter(|label| **label == old).for_each(|label| *label = new);
                [u, v].into_iter().for_each(|node| degrees[node] += 1);
                edge_count += 1;
            }
        }
        let nodes = || 0..self.node_count;
        let count_components = |is_counted: &dyn Fn(usize) -> bool| {
            nodes().filter(|&it| labels[it] == it && is_counted(it)).count()
        };
        let has_degrees = |ends: &[usize]| {
            nodes()
                .all(|it| if ends.contains(&it) { degrees[it] == 1 } else { [0, 2].contains(&degrees[it]) })
        };
        match property {
            Property::Connected => count_components(&|node| is_selected[node]) <= 1,
            Property::Spanning => count_components(&|_| true) <= 1,
            Property::Acyclic => count_components(&|_| true) + edge_count == self.node_count,
            Property::Cycle => has_degrees(&[]) && count_components(&|node| degrees[node] > 0) == 1,
            Property::Path(from, to) if from == to => edge_count == 0,
            Property::Path(from, to) => {
                has_degrees(&[from, to]) && count_components(&|node| degrees[node] > 0) == 1
            }
        }
    }
}

/// A condition on the variable with some index, or a constant.
#[derive(Clone, Copy, Debug)]
pub enum Selector {
    Is(usize, i64),
    IsNot(usize, i64),
    AtLeast(usize, i64),
    Differ(usize, usize),
    Constant(bool),
}

impl Selector {
    pub fn generate(var: usize, domains: &[Vec<i64>], random: &mut Random) -> Self {
        let value = some_value(&domains[var], random);
        match random.random_range(0..20) {
            0 => Self::Constant(random.random()),
            1 => Self::Differ(var, random.random_range(0..domains.len())),
            2..5 => Self::AtLeast(var, value),
            5..11 => Self::Is(var, value),
            _ => Self::IsNot(var, value),
        }
    }

    pub fn holds(self, values: &[i64]) -> bool {
        match self {
            Self::Is(var, value) => values[var] == value,
            Self::IsNot(var, value) => values[var] != value,
            Self::AtLeast(var, value) => values[var] >= value,
            Self::Differ(first, second) => values[first] != values[second],
            Self::Constant(value) => value,
        }
    }

    pub fn build(self, xs: &[Var<i64>]) -> Condition {
        match self {
            Self::Is(var, value) => xs[var].is(value).into(),
            Self::IsNot(var, value) => xs[var].is_not(value).into(),
            Self::AtLeast(var, value) => xs[var].at_least(value).into(),
            Self::Differ(first, second) => !xs[first].equals(xs[second]),
            Self::Constant(value) => Condition::constant(value),
        }
    }
}

/// A variable is often on several elements.
pub fn subgraph(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let node_count = random.random_range(1..=5);
    let graph = Graph::generate(node_count, random.random_range(node_count..=node_count + 3), random);
    let property = *graph.list_properties(random).choose(random).unwrap();
    let generate = |element: usize| Selector::generate(element % domains.len(), domains, random);
    let selectors: Vec<_> = (0..graph.count_elements(property)).map(generate).collect();
    let (posted_graph, posted_selectors) = (graph.clone(), selectors.clone());
    Rule::new(
        format!("{property:?} on {graph:?} with {selectors:?}"),
        (0..domains.len()).collect(),
        move |values| {
            graph.has_property(property, &Vec::from_iter(selectors.iter().map(|it| it.holds(values))))
        },
        move |model, xs| {
            model.add(
                posted_graph.constrain(property, posted_selectors.iter().map(|it| it.build(xs)).collect()),
            )
        },
    )
}
