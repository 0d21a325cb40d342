//! Ends slow convergence, where bounds creep across a wide range a few values at a time.
//!
//! The variables that changed again and again are *hot*. The constraints on them are read as linear relations.
//! A negative cycle of differences (found by Bellman-Ford) is a failure. Otherwise bounds are passed along the
//! differences in topological order, and the residue classes that equations imply are intersected. Both move a
//! bound at once to where it would have crept.

use hashbrown::HashMap;
use num_integer::Integer;
use smallvec::{SmallVec, smallvec};

use super::Halt;
use crate::compile::Network;
use crate::ir::{Kind, Numeric, Operand, Operation, Operator, Primitive, Term};
use crate::store::history::Cause;
use crate::store::{Atom, Literal, Store};
use crate::util::IndexSet;
use crate::util::budget::Meter;
use crate::util::congruence::Congruence;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::integers::Integers;
use crate::util::scc::StrongComponents;
use crate::util::sorting::CompactSort;

const MIN_CHANGES_WHEN_HOT: u32 = 3;
/// A sum with more hot terms is not read as differences between pairs of them.
const MAX_PAIRED_TERMS: usize = 4;
/// After more events than this in one fixpoint, variables that are linked to hot ones are hot too.
const MIN_EVENTS_FOR_CHAINS: usize = 1 << 14;

/// `Σ terms ≤ target`, or `= target`, wherever the conditions hold. Every term is in value indices or is not hot.
struct Relation {
    terms: SmallVec<[Term; 3]>,
    target: i128,
    is_equation: bool,
    conditions: SmallVec<[Literal; 2]>,
}

/// `nodes[to] ≤ nodes[from] + weight`, by a relation and two of its terms.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    weight: i128,
    relation: usize,
    sign: i128,
    pair: [usize; 2],
}

struct Analysis<'a> {
    network: &'a Network,
    store: &'a mut Store,
    meter: &'a mut Meter,
    hot: IndexSet<VarId>,
    relations: Vec<Relation>,
}

/// Looks at the range events from `first_event` on. A wipe-out has a stored reason.
pub fn accelerate(
    network: &Network,
    store: &mut Store,
    meter: &mut Meter,
    first_event: usize,
) -> Result<(), Halt> {
    let (events, mut counts, mut hot) =
        (&store.ranges().trail()[first_event..], HashMap::new(), IndexSet::default());
    for event in events {
        meter.spend(2)?;
        let (var, size) = network.layout.ranges[store.ranges().describe(event.cell).0];
        if size > 64 {
            let count = counts.entry(event.cell).or_insert(0);
            *count += 1;
            hot.extend((*count == MIN_CHANGES_WHEN_HOT).then_some(var));
        }
    }
    let max_work = 64 * events.len();
    add_chained_vars(network, &mut hot, events.len().saturating_sub(MIN_EVENTS_FOR_CHAINS) / 8, meter)?;
    let mut primitives = IndexSet::<u32>::default();
    for var in &hot {
        meter.spend(10)?;
        primitives.extend(network.primitives_by_var().get(var.index()));
    }
    let mut analysis = Analysis { network, store, meter, hot, relations: Vec::new() };
    for primitive in primitives.into_iter().map(|index| network.problem.primitive(index as usize)) {
        analysis.meter.spend(20 + 20 * primitive.scope.len())?;
        analysis.read(primitive);
    }
    let mut nodes = IndexSet::default();
    let edges = analysis.list_edges(&mut nodes)?;
    analysis.refute_negative_cycle(&edges, nodes.len(), max_work)?;
    analysis.apply_differences(&edges, &nodes)?;
    analysis.apply_congruences()
}

/// Follows precedences from the hot variables until `max_count` are hot. On a long chain of them, only the part
/// that the queue has reached is hot, and it would be passed over again for each further link.
fn add_chained_vars(
    network: &Network,
    hot: &mut IndexSet<VarId>,
    max_count: usize,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let mut next = 0;
    while next < hot.len() && hot.len() < max_count {
        for &index in network.primitives_by_var().get(hot[next].index()) {
            meter.spend(10)?;
            let primitive = network.problem.primitive(index as usize);
            if primitive.as_linear().is_some() && primitive.scope.len() <= MAX_PAIRED_TERMS {
                hot.extend(primitive.scope.iter().filter(|&&var| network.layout.slot(var).is_range()));
            }
        }
        next += 1;
    }
    Ok(())
}

/// Puts the edges in topological order of their sources, and within a cycle in depth-first order.
fn sort_edges(edges: &[Edge], node_count: usize, meter: &mut Meter) -> Result<Vec<Edge>, Halt> {
    let sources = edges.iter().zip(0..).map(|(edge, index)| (edge.from, index));
    let (arcs, mut order) =
        (edges.iter().map(|edge| (edge.from, edge.to as u32)), StrongComponents::default());
    let (arcs, indices_by_source) =
        (CsrLists::group(node_count, arcs), CsrLists::<u32>::group(node_count, sources));
    meter.spend(4 * edges.len())?;
    order.find(node_count, &arcs);
    meter.spend(4 * edges.len())?;
    let mut nodes = Vec::from_iter(0..node_count);
    nodes.compact_sort_by_key(|&node| (!order.component_of[node], order.discovery[node]));
    let mut sorted = Vec::with_capacity(edges.len());
    for node in nodes {
        meter.spend(4)?;
        sorted.extend(indices_by_source.get(node).iter().map(|&index| edges[index as usize]));
    }
    Ok(sorted)
}

impl Analysis<'_> {
    fn bounds(&self, var: VarId) -> (u64, u64) {
        let slot = self.network.layout.slot(var);
        (self.store.min(slot), self.store.max(slot))
    }

    fn term_bounds(&self, term: &Term) -> (i128, i128) {
        let (first, last) = self.bounds(term.var);
        term.bounds_between(first, last)
    }

    fn is_hot(&self, term: &Term) -> bool {
        self.hot.contains(&term.var) && !term.integers.has_gaps()
    }

    fn read(&mut self, primitive: Primitive) {
        let Primitive { guard, scope, kind, .. } = primitive;
        if guard.is_some_and(|it| !self.store.entails(self.network.layout.slot(it.var), it.atom)) {
            return;
        }
        let conditions = SmallVec::from_iter(guard);
        match kind {
            Kind::Linear(linear) if linear.operator != Operator::NotEqual => {
                let (mut terms, mut target): (SmallVec<[Term; 3]>, _) =
                    (self.network.problem.terms(scope, linear).collect(), linear.target);
                for term in terms.iter_mut().filter(|term| !term.integers.has_gaps()) {
                    target -= term.value(0);
                    term.integers = Integers::range(0, term.integers.len() as i128 - 1);
                }
                self.relations.push(Relation {
                    terms,
                    target,
                    is_equation: linear.operator == Operator::Equal,
                    conditions,
                });
            }
            Kind::Numeric(numeric) => self.read_numeric(scope, numeric, conditions),
            _ => {}
        }
    }

    fn read_numeric(&mut self, scope: &[VarId], numeric: &Numeric, conditions: SmallVec<[Literal; 2]>) {
        let Some((&result, arguments)) = numeric.operands.split_last() else { return };
        let find_var = |operand: Operand| operand.position.map(|position| scope[position as usize]);
        let read_bounds = |operand: Operand| {
            let (first, last) = find_var(operand).map_or((0, 0), |var| self.bounds(var));
            (operand.value(first).min(operand.value(last)), operand.value(first).max(operand.value(last)))
        };
        let to_literal = |operand, atom| Some(Literal { var: find_var(operand)?, atom });
        // `factor × argument`, compared with the result.
        let relate =
            |factor: i128, argument: Operand, is_equation, more: &mut dyn Iterator<Item = Literal>| {
                let to_term = |(factor, operand): (i128, Operand)| {
                    let (var, coefficient) =
                        (find_var(operand)?, if operand.is_negated { -factor } else { factor });
                    Some(self.network.problem.index_term(var, coefficient))
                };
                let terms = [(factor, argument), (-1, result)].into_iter().filter_map(to_term).collect();
                let conditions = conditions.iter().copied().chain(more).collect();
                Relation { terms, target: result.offset - factor * argument.offset, is_equation, conditions }
            };
        let read_fixed = |operand: Operand| {
            let (min, max) = read_bounds(operand);
            (min == max).then(|| (min, to_literal(operand, operand.equal_to(min))))
        };
        let mut relations: SmallVec<[_; 2]> = smallvec![];
        match (numeric.operation, arguments) {
            (Operation::Maximum, _) => {
                relations.extend(arguments.iter().map(|&it| relate(1, it, false, &mut std::iter::empty())));
                let min = read_bounds(result).0;
                let (candidates, others): (Vec<_>, Vec<_>) =
                    arguments.iter().partition(|&&it| read_bounds(it).1 >= min);
                if let [only] = candidates[..] {
                    let below =
                        others.into_iter().filter_map(|it: Operand| to_literal(it, !it.at_least(min)));
                    relations.push(relate(
                        1,
                        only,
                        true,
                        &mut below.chain(to_literal(result, result.at_least(min))),
                    ));
                }
            }
            (Operation::Product { saturates: false }, &[x, y]) => {
                for (fixed, other) in [(x, y), (y, x)] {
                    if let Some((factor, literal)) =
                        read_fixed(fixed).filter(|it| (1..1 << 60).contains(&it.0.abs()))
                    {
                        relations.push(relate(factor, other, true, &mut literal.into_iter()));
                    }
                }
            }
            (Operation::Element, [entries @ .., index]) => {
                if let Some((key, literal)) = read_fixed(*index) {
                    let entry = usize::try_from(key).ok().and_then(|key| entries.get(key));
                    relations.extend(entry.map(|&entry| relate(1, entry, true, &mut literal.into_iter())));
                }
            }
            _ => {}
        }
        self.relations.extend(relations);
    }

    /// A node is a variable's index times a coefficient.
    fn list_edges(&mut self, nodes: &mut IndexSet<(VarId, i128)>) -> Result<Vec<Edge>, Halt> {
        let mut edges = Vec::new();
        for (relation, Relation { terms, target, is_equation, .. }) in self.relations.iter().enumerate() {
            self.meter.spend(30 * terms.len())?;
            let hot: SmallVec<[_; 4]> = (0..terms.len()).filter(|&it| self.is_hot(&terms[it])).collect();
            for sign in [1, -1]
                .into_iter()
                .take(1 + usize::from(*is_equation))
                .filter(|_| hot.len() <= MAX_PAIRED_TERMS)
            {
                let find_min = |term: &Term| self.term_bounds(&term.times(sign)).0;
                let slack = sign * target - terms.iter().map(find_min).sum::<i128>();
                for pair in
                    hot.iter().flat_map(|&a| hot.iter().map(move |&b| [a, b])).filter(|it| it[0] != it[1])
                {
                    let [a, b] = pair.map(|index| &terms[index]);
                    let divisor = a.coefficient.gcd(&b.coefficient);
                    let to = nodes.insert_full((a.var, sign * a.coefficient / divisor)).0;
                    let from = nodes.insert_full((b.var, -sign * b.coefficient / divisor)).0;
                    let weight = (slack + find_min(a) + find_min(b)).div_euclid(divisor);
                    edges.extend((weight.abs() < 1 << 90).then_some(Edge {
                        from,
                        to,
                        weight,
                        relation,
                        sign,
                        pair,
                    }));
                }
            }
        }
        sort_edges(&edges, nodes.len(), self.meter)
    }

    /// Queueing would pass a bound along one edge of a long path in each round.
    fn apply_differences(&mut self, edges: &[Edge], nodes: &IndexSet<(VarId, i128)>) -> Result<(), Halt> {
        let to_term = |(var, coefficient)| self.network.problem.index_term(var, coefficient);
        for edge in edges.iter().chain(edges.iter().rev()) {
            self.meter.spend(10)?;
            let (source, target) = (to_term(nodes[edge.from]), to_term(nodes[edge.to]));
            let (max, slot) = (self.term_bounds(&source).1, self.network.layout.slot(target.var));
            if max + edge.weight < self.term_bounds(&target).1 {
                if self.store.ranges().history.is_enabled {
                    let bound = Literal { var: source.var, atom: source.to_atom(Operator::AtMost, max) };
                    self.store_reason(self.explain_edge(edge).chain([bound]).collect());
                }
                self.store.apply(slot, target.to_atom(Operator::AtMost, max + edge.weight))?;
            }
        }
        Ok(())
    }

    fn refute_negative_cycle(
        &mut self,
        edges: &[Edge],
        node_count: usize,
        max_work: usize,
    ) -> Result<(), Halt> {
        let (mut distances, mut parents) = (vec![0; node_count], vec![usize::MAX; node_count]);
        for round in 0..4 + max_work / edges.len().max(1) {
            self.meter.spend(edges.len())?;
            let mut is_stable = true;
            // Within a cycle, the shortest paths may run against the order.
            for index in
                (0..edges.len()).map(|index| if round % 2 == 0 { index } else { edges.len() - 1 - index })
            {
                let Edge { from, to, weight, .. } = edges[index];
                if distances[from] + weight < distances[to] {
                    (distances[to], parents[to], is_stable) = (distances[from] + weight, index, false);
                }
            }
            if is_stable {
                break;
            }
            let (find_parent, mut walk_of) =
                (|node: usize| edges.get(parents[node]), vec![usize::MAX; node_count]);
            for start in 0..node_count {
                let mut node = start;
                while let Some(edge) = find_parent(node).filter(|_| walk_of[node] == usize::MAX) {
                    (walk_of[node], node) = (start, edge.from);
                }
                if walk_of[node] == start {
                    let cycle = std::iter::successors(find_parent(node), |it| {
                        find_parent(it.from).filter(|_| it.from != node)
                    });
                    let premises: Vec<_> = cycle.flat_map(|edge| self.explain_edge(edge)).collect();
                    self.store_reason(premises);
                    return Err(Halt::WipeOut);
                }
            }
        }
        Ok(())
    }

    fn explain_edge<'a>(&'a self, edge: &'a Edge) -> impl Iterator<Item = Literal> + 'a {
        let Relation { terms, conditions, .. } = &self.relations[edge.relation];
        let others = terms.iter().enumerate().filter(|it| !edge.pair.contains(&it.0));
        let require_min = |(_, &Term { var, coefficient, .. }): (_, &Term)| {
            let (min, max) = self.bounds(var);
            Literal {
                var,
                atom: if edge.sign * coefficient > 0 { Atom::AtLeast(min) } else { Atom::AtMost(max) },
            }
        };
        others.map(require_min).chain(conditions.iter().copied())
    }

    fn store_reason(&mut self, premises: Vec<Literal>) {
        let history = &mut self.store.ranges_mut().history;
        if history.is_enabled {
            let start = history.stored.len() as u32;
            history.stored.extend(premises);
            (history.cause, history.failure) =
                (Cause::new(Cause::STORED, start, history.stored.len() as u32), None);
        }
    }

    /// The class of the term at `index`, given those of the others; `None` if it has none.
    fn derive_class(&self, relation: &Relation, index: usize, classes: &[Congruence]) -> Option<Congruence> {
        let (mut modulus, mut target) = (0, relation.target);
        for (_, term) in relation.terms.iter().enumerate().filter(|it| it.0 != index) {
            let (min, max) = self.term_bounds(term);
            let known = self
                .hot
                .get_index_of(&term.var)
                .filter(|_| self.is_hot(term) && term.coefficient.abs() < 1 << 50);
            let class = known.map_or(Congruence::ANY, |hot| classes[hot]);
            let (step, rest) = if min == max {
                (0, min)
            } else {
                (term.coefficient * class.modulus, term.coefficient * class.residue)
            };
            (modulus, target) = (modulus.gcd(&step), target - rest);
        }
        if modulus == 0 {
            Some(Congruence::ANY)
        } else {
            Congruence::solve(relation.terms[index].coefficient, target, modulus)
        }
    }

    fn apply_congruences(&mut self) -> Result<(), Halt> {
        let (mut classes, mut premises, mut is_refuted) =
            (vec![Congruence::ANY; self.hot.len()], Vec::new(), false);
        let equations = self.relations.iter().filter(|it| it.is_equation && it.terms.len() <= 16);
        for relation in equations.clone().chain(equations.clone().rev()).chain(equations) {
            self.meter.spend(10 * relation.terms.len())?;
            for (index, term) in relation.terms.iter().enumerate().filter(|it| self.is_hot(it.1)) {
                let hot = self.hot.get_index_of(&term.var).unwrap_or(0);
                let both =
                    self.derive_class(relation, index, &classes).and_then(|it| classes[hot].intersect(it));
                if both != Some(classes[hot]) {
                    let fixed = relation
                        .terms
                        .iter()
                        .map(|it| (it.var, self.bounds(it.var)))
                        .filter(|(_, it)| it.0 == it.1);
                    premises.extend(fixed.map(|(var, (index, _))| Literal { var, atom: Atom::Equal(index) }));
                    premises.extend(relation.conditions.iter().copied());
                    (classes[hot], is_refuted) =
                        (both.unwrap_or(Congruence::ANY), is_refuted || both.is_none());
                }
            }
        }
        if is_refuted {
            self.store_reason(premises);
            return Err(Halt::WipeOut);
        }
        for (hot, class) in classes.into_iter().enumerate().filter(|it| it.1.modulus > 1) {
            let (var, (min, max)) = (self.hot[hot], self.bounds(self.hot[hot]));
            let ((low, high), index) = (class.tighten(min.into(), max.into()), Operand::shifted(0, 0));
            for (old, new) in
                [(Atom::AtLeast(min), index.at_least(low)), (Atom::AtMost(max), (-index).at_least(-high))]
            {
                if old != new {
                    self.store_reason(premises.iter().copied().chain([Literal { var, atom: old }]).collect());
                    self.store.apply(self.network.layout.slot(var), new)?;
                }
            }
        }
        Ok(())
    }
}
