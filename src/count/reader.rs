//! N-ary constraints as counting sees them: automata that read one variable at a time.

use std::cell::RefCell;
use std::ops::Range;

use smallvec::SmallVec;

use super::keys::KeySet;
use super::residual::{Enforcer, Residual, Scope, Width};
use super::scheduler::{CountResult, CountScheduler};
use super::stars::{ElementState, Star, list_stars};
use crate::compile::{Network, Role};
use crate::ir::{Kind, Subgraph};
use crate::propagator::{Context, Filter, REFUSED, Summary};
use crate::propagators::all_different::AllDifferentValue;
use crate::search::Lease;
use crate::store::{Atom, Slot};
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

/// A constraint with more states than this is not explored by itself.
const MAX_EXPLORED: usize = 128;
/// A graph constraint with more open variables than this is planned node by node.
const MAX_PLAIN_GRAPH: usize = 12;

/// Adds the n-ary constraints that still have open variables.
pub fn add_scopes(residual: &mut Residual, scheduler: &mut CountScheduler) -> CountResult<()> {
    let network = residual.network;
    let propagators = network.registry.entries.iter().enumerate().filter_map(|(index, entry)| {
        let primitive = network.primitive_of(index);
        let is_needed = entry.role != Role::Redundant
            && primitive.as_binary().is_none()
            && primitive.as_group().is_none();
        let selector = matches!(primitive.unguarded(), Some(Kind::Element(_)))
            .then(|| primitive.scope[primitive.scope.len() - 2]);
        is_needed.then_some((Enforcer::Propagator(index), selector, Width::Unmerged))
    });
    let groups = network.problem.primitives().filter_map(|primitive| {
        let (group, slots) =
            (primitive.as_group()?, primitive.scope.iter().map(|&var| network.layout.slot(var)));
        Some((
            Enforcer::AllDifferent(AllDifferentValue(group.clone()), Context::new(slots)),
            None,
            Width::Subsets(group.key_count),
        ))
    });
    let (mut scopes, mut sets) = (Vec::new(), [KeySet::default(), KeySet::default()]);
    let mut stars = Vec::<Star>::new();
    for (enforcer, selector, width) in propagators.chain(groups) {
        let (slots, is_group) = (&enforcer.parts(network).1.slots, matches!(width, Width::Subsets(_)));
        scheduler.spend(50 + 10 * slots.len())?;
        let mut members: SmallVec<_> = slots.iter().filter_map(|slot| residual.number(slot.var())).collect();
        members.compact_sort();
        members.dedup();
        // A propagator need not prune its last open variable, but all-different does.
        if members.len() > usize::from(is_group) {
            let mut scope =
                Scope { enforcer, members, leader: selector.and_then(|var| residual.number(var)), width };
            scope.width = match scope.enforcer.find_graph(network) {
                Some(graph) if scope.members.len() > MAX_PLAIN_GRAPH => {
                    scheduler.spend(100 * (graph.node_count + graph.edges.len()))?;
                    stars.extend(list_stars(graph, &scope.read_elements(graph, residual)));
                    Width::Frontier
                }
                _ if is_group => width,
                _ => scope.explore(residual, &mut sets, scheduler)?,
            };
            scopes.push(scope);
        }
    }
    // Two constraints on one graph, as for a spanning tree, have the same partition.
    stars.compact_sort_by(|a, b| (&a.members, a.centre).cmp(&(&b.members, b.centre)));
    stars.dedup_by(|a, b| (&a.members, a.centre) == (&b.members, b.centre));
    residual.scopes_of = group_by_member(residual.len(), scopes.iter().map(|it| &it.members[..]));
    residual.stars_of = group_by_member(residual.len(), stars.iter().map(|it| &it.members[..]));
    (residual.scopes, residual.stars) = (scopes, stars);
    Ok(())
}

/// By variable, the indices of the lists that it is in.
fn group_by_member<'a>(var_count: usize, lists: impl Iterator<Item = &'a [u32]> + Clone) -> CsrLists<u32> {
    let pairs = lists.zip(0..).flat_map(|(list, index)| list.iter().map(move |&var| (var as usize, index)));
    CsrLists::group(var_count, pairs)
}

impl Enforcer {
    fn find_graph<'a>(&self, network: &'a Network) -> Option<&'a Subgraph> {
        let Self::Propagator(index) = *self else { return None };
        if let Kind::Subgraph(graph) = network.primitive_of(index).kind { Some(graph) } else { None }
    }

    fn parts<'a>(&'a self, network: &'a Network) -> (&'a dyn Filter, &'a Context) {
        match self {
            Self::Propagator(index) => {
                (&*network.registry.entries[*index].filter, &network.registry.entries[*index].context)
            }
            Self::AllDifferent(filter, context) => (filter, context),
        }
    }
}

impl Scope {
    fn read_elements(&self, graph: &Subgraph, residual: &Residual) -> Vec<ElementState> {
        let (slots, search) = (&self.enforcer.parts(residual.network).1.slots, residual.search.borrow());
        let read = |(&slot, &atom): (&Slot, &Atom)| match residual.number(slot.var()) {
            _ if search.engine.store().entails(slot, !atom) => ElementState::Excluded,
            number => number.map_or(ElementState::Selected, ElementState::Open),
        };
        slots.iter().zip(&graph.atoms).map(read).collect()
    }

    /// Runs the automaton by itself, to see how wide it gets.
    fn explore(
        &self,
        residual: &Residual,
        sets: &mut [KeySet; 2],
        scheduler: &mut CountScheduler,
    ) -> CountResult<Width> {
        let mut reader = self.reader(residual, |var| var, scheduler)?;
        if !reader.merges {
            return Ok(Width::Unmerged);
        }
        let ([states, next], mut state, mut widest) = (sets, reader.start.clone(), 1);
        states.reset(state.len(), 1, scheduler)?;
        states.insert(&state);
        for &var in &self.members[..self.members.len() - 1] {
            let values = residual.values.get(var as usize);
            next.reset(state.len(), (states.len() * values.len()).min(MAX_EXPLORED + 1), scheduler)?;
            for (old, &index) in
                (0..states.len()).flat_map(|old| values.iter().map(move |index| (old, index)))
            {
                scheduler.spend(reader.work)?;
                state.copy_from_slice(states.key(old));
                if reader.read(&mut state, index as usize) && next.insert(&state) as usize >= MAX_EXPLORED {
                    // Most wide automata are sums, with about as many states as their terms have values.
                    let values: usize = self.members.iter().map(|&var| residual.size(var as usize)).sum();
                    return Ok(Width::Bits((values.max(4 * MAX_EXPLORED) as f32).log2()));
                }
            }
            reader.move_on();
            widest = widest.max(next.len());
            std::mem::swap(states, next);
        }
        Ok(Width::Bits((widest as f32).log2()))
    }

    /// The automaton that reads the open variables in order of `rank`, having read the fixed ones.
    pub fn reader<'a>(
        &'a self,
        residual: &'a Residual,
        rank: impl Fn(u32) -> u32,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Reader<'a>> {
        let (filter, context) = self.enforcer.parts(residual.network);
        let scope = &context.slots;
        scheduler.spend(200 + 20 * scope.len())?;
        let mut order: Vec<usize> = (0..scope.len()).collect();
        order.compact_sort_by_key(|&position| residual.number(scope[position].var()).map(&rank));
        let vars: Vec<VarId> = order.iter().map(|&position| scope[position].var()).collect();

        let mut search = residual.search.borrow_mut();
        let engine = &mut search.engine;
        let fixed: SmallVec<[usize; 8]> = vars
            .iter()
            .map_while(|&var| engine.store().fixed(engine.slot(var)))
            .map(|it| it as usize)
            .collect();
        let summary = filter.summary(&order, &mut engine.view(context));
        engine.meter().check_stop()?;
        drop(search);
        let merges = summary.is_some();
        let summary = summary.unwrap_or_else(|| {
            let Enforcer::Propagator(propagator) = self.enforcer else {
                unreachable!("all-different has a summary")
            };
            Box::new(Replay { search: &residual.search, propagator, vars: vars.clone() })
        });
        let mut start = summary.start();
        let viable = fixed.iter().enumerate().all(|(step, &index)| summary.absorb(&mut start, step, index));
        // A propagator may look at every value, unless the first ones that it is given rule them out.
        let values = self.members.iter().map(|&var| residual.size(var as usize));
        let work = if merges { 12 + start.len() } else { 500 + 10 * vars.len() + values.sum::<usize>() };
        let mut reader = Reader { summary, vars, start, work, merges, viable, steps: 0..fixed.len() };
        reader.move_on();
        Ok(reader)
    }
}

/// A constraint's automaton, part of the way through its variables.
pub struct Reader<'a> {
    summary: Box<dyn Summary + 'a>,
    /// The variable of each step of the summary.
    vars: Vec<VarId>,
    pub start: Vec<u64>,
    /// The work of one [`read`](Self::read).
    pub work: usize,
    pub merges: bool,
    /// Whether the fixed variables let the constraint hold.
    viable: bool,
    /// The steps of the next variable: several if it is in the scope more than once.
    steps: Range<usize>,
}

impl Reader<'_> {
    /// Takes in a value of the next variable, and says whether the constraint can still hold.
    #[inline]
    pub fn read(&self, state: &mut [u64], index: usize) -> bool {
        self.viable && self.steps.clone().all(|step| self.summary.absorb(state, step, index))
    }

    /// [`read`](Self::read) for many keys. See [`Summary::absorb_each`].
    pub fn read_each(
        &self,
        keys: &mut [u64],
        words: usize,
        state: Range<usize>,
        indices: &[u64],
        ranks: &mut [u32],
    ) {
        if !self.viable {
            ranks.fill(REFUSED);
        }
        for step in self.steps.clone() {
            self.summary.absorb_each(keys.chunks_exact_mut(words), state.clone(), step, indices, ranks);
        }
    }

    pub fn next_var(&self) -> VarId {
        self.vars[self.steps.start]
    }

    pub fn is_at_last(&self) -> bool {
        self.steps.end == self.vars.len()
    }

    pub fn move_on(&mut self) {
        let rest = &self.vars[self.steps.end..];
        self.steps = self.steps.end..self.steps.end + rest.iter().take_while(|&&var| var == rest[0]).count();
    }
}

/// Stands in for a missing summary: remembers every value, and asks the propagator.
struct Replay<'a> {
    search: &'a RefCell<Lease>,
    propagator: usize,
    vars: Vec<VarId>,
}

impl Summary for Replay<'_> {
    fn start(&self) -> Vec<u64> {
        vec![0; self.vars.len()]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        state[step] = index as u64;
        let engine = &mut self.search.borrow_mut().engine;
        if step + 1 < self.vars.len() && engine.store().fixed(engine.slot(self.vars[step])).is_some() {
            return true;
        }
        // A stop in here passes for a wipe-out, so the caller has to look at the limits afterwards.
        engine.push();
        let holds = (self.vars.iter().zip(&state[..=step]))
            .all(|(&var, &index)| engine.apply(engine.slot(var), Atom::Equal(index)).is_ok())
            && engine.run_alone(self.propagator).is_ok();
        engine.pop();
        holds
    }
}
