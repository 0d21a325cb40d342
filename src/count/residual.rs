//! What is left of a problem at a fixpoint: the open variables, numbered from 0, and what connects them.

use std::cell::RefCell;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::scheduler::{CountResult, CountScheduler, Interrupt};
use super::stars::Star;
use crate::compile::Network;
use crate::engine::Engine;
use crate::ir::{Binary, Problem, Supports};
use crate::limits::MAX_DOMAIN_SIZE;
use crate::propagator::Context;
use crate::propagators::all_different::AllDifferentValue;
use crate::search::{Lease, QueryContext};
use crate::util::bits::insert;
use crate::util::budget::Budget;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;

const FIXED: u32 = u32::MAX;

/// A binary constraint, seen from one of its variables.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub other: u32,
    /// Twice the relation's number, plus the place in it of the variable that this link leaves.
    supports: u32,
    /// Minus the logarithm of the share of pairs that it allows.
    pub tightness: f32,
}

/// How many states a constraint's automaton is thought to have at once.
#[derive(Clone, Copy)]
pub enum Width {
    /// At most two to this power.
    Bits(f32),
    /// The subsets of this many values.
    Subsets(usize),
    /// As many as the frontier of a graph has, which the [stars](Residual::stars) account for.
    Frontier,
    /// As many as there are assignments.
    Unmerged,
}

/// What enforces an n-ary constraint.
pub enum Enforcer {
    /// The index of a propagator.
    Propagator(usize),
    /// An all-different may be in the kernel, and so have no propagator.
    AllDifferent(AllDifferentValue, Context),
}

/// An n-ary constraint that has open variables.
pub struct Scope {
    pub enforcer: Enforcer,
    /// Its open variables, each once.
    pub members: SmallVec<[u32; 4]>,
    /// The member that has to be read first, if any, or else the automaton must remember all the others.
    pub leader: Option<u32>,
    pub width: Width,
}

pub struct Residual<'a> {
    pub network: &'a Network,
    pub budget: &'a Budget,
    /// At the fixpoint, to which whoever borrows it must return it.
    pub search: RefCell<Lease>,
    pub vars: Vec<VarId>,
    /// Each variable's value indices.
    pub values: CsrLists<u64>,
    /// The variables that a projection leaves out.
    pub hidden: FixedBitSet,
    /// In order of the other variable.
    pub links: CsrLists<Link>,
    pub scopes: Vec<Scope>,
    pub scopes_of: CsrLists<u32>,
    /// Those of every scope whose width is [`Width::Frontier`].
    pub stars: Vec<Star>,
    pub stars_of: CsrLists<u32>,
    numbers: Vec<u32>,
}

/// The variables that tell solutions apart, with those that merely follow from one of them.
pub fn find_visible_variables(context: &QueryContext) -> FixedBitSet {
    let problem = &context.network().problem;
    let mut visible = FixedBitSet::with_capacity(problem.var_count());
    let Some(projection) = &context.query.strategy.projection else {
        visible.insert_range(..);
        return visible;
    };
    visible.extend(projection.iter().map(|var| var.index()));
    for derived in &problem.derived {
        if derived.source.as_ref().is_some_and(|(source, _)| visible[source.index()]) {
            visible.insert(derived.var.index());
        }
    }
    visible
}

impl<'a> Residual<'a> {
    pub fn new(
        context: &'a QueryContext,
        search: Lease,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Self> {
        let (problem, engine) = (&*context.network().problem, &search.engine);
        let (mut vars, mut values, mut numbers) =
            (Vec::new(), CsrLists::<u64>::default(), vec![FIXED; problem.var_count()]);
        for var in problem.vars().filter(|&var| engine.store().fixed(engine.slot(var)).is_none()) {
            // A summary takes an index as a `usize`.
            let (store, slot) = (engine.store(), engine.slot(var));
            if store.size(slot) > MAX_DOMAIN_SIZE as u64 || usize::try_from(store.max(slot)).is_err() {
                return Err(Interrupt::Full);
            }
            scheduler.spend(20 + store.window(slot).len())?;
            scheduler.make_room(8 * values.items().len())?;
            for index in store.wide_indices(slot) {
                scheduler.spend(1)?;
                values.push(vars.len(), index);
            }
            numbers[var.index()] = vars.len() as u32;
            vars.push(var);
        }
        let visible = find_visible_variables(context);
        let mut hidden = FixedBitSet::with_capacity(vars.len());
        hidden.extend((0..vars.len()).filter(|&var| !visible[vars[var].index()]));

        let mut links = Vec::new();
        for binary in problem.binaries() {
            // Arc consistency has already settled a constraint with a fixed variable.
            let [first, second] = binary.vars.map(|var| numbers[var.index()]);
            if first != FIXED
                && second != FIXED
                && let Some(tightness) = tightness(problem, &binary, engine, scheduler)?
            {
                let link = |other, side| Link { other, supports: 2 * binary.relation + side, tightness };
                links.extend([(first as usize, link(second, 0)), (second as usize, link(first, 1))]);
            }
        }
        let by_other =
            CsrLists::group(vars.len(), links.iter().map(|&entry| (entry.1.other as usize, entry)));
        scheduler.spend(10 * links.len())?;
        let links = CsrLists::group(vars.len(), by_other.items().iter().copied());

        let (search, scopes, scopes_of) = (RefCell::new(search), Vec::new(), CsrLists::default());
        Ok(Self {
            network: context.network(),
            budget: &context.budget,
            search,
            vars,
            values,
            hidden,
            links,
            scopes,
            scopes_of,
            stars: Vec::new(),
            stars_of: CsrLists::default(),
            numbers,
        })
    }

    pub fn len(&self) -> usize {
        self.vars.len()
    }

    /// The variable's number here, unless it is fixed.
    pub fn number(&self, var: VarId) -> Option<u32> {
        Some(self.numbers[var.index()]).filter(|&number| number != FIXED)
    }

    pub fn size(&self, var: usize) -> usize {
        self.values.range(var).len()
    }

    /// The variable's value indices as words of bits.
    pub fn write_domain(&self, var: usize, words: &mut Vec<u64>) {
        words.clear();
        words.resize(self.network.problem.size(self.vars[var]).div_ceil(64), 0);
        self.values.get(var).iter().for_each(|&index| insert(words, index as usize));
    }

    pub fn supports(&self, link: &Link) -> &'a Supports {
        &self.network.problem.relations[link.supports as usize / 2].supports[link.supports as usize % 2]
    }

    /// The number of variables and of edges, which a pass over the problem takes time in proportion to.
    pub fn extent(&self) -> usize {
        self.len() + self.links.items().len() + self.scopes_of.items().len() + self.stars_of.items().len()
    }
}

/// `None` if the constraint allows every pair that is left.
fn tightness(
    problem: &Problem,
    binary: &Binary,
    engine: &Engine,
    scheduler: &mut CountScheduler,
) -> CountResult<Option<f32>> {
    let (store, [first, second]) = (engine.store(), binary.vars.map(|var| engine.slot(var)));
    scheduler.spend(30 + store.size(first) as usize * store.window(second).len())?;
    let supports = &problem.relation(binary).supports[0];
    let allowed_with = |index| {
        let count = |word: usize| (supports.row(index)[word] & store.word(second, word)).count_ones();
        store.window(second).map(count).map(u64::from).sum::<u64>()
    };
    let allowed: u64 = store.indices(first).map(allowed_with).sum();
    let pairs = store.size(first) * store.size(second);
    Ok((allowed < pairs).then(|| (pairs as f32 / allowed as f32).log2()))
}
