//! Belief-propagation branching (after Pesant): estimates which value is likeliest to be in a solution,
//! where all-different groups need all their values.
//!
//! Each variable takes exactly one value, and each value of such a group has exactly one place. Belief
//! propagation over these "exactly one" sets estimates the odds of every choice. It is far slower a node than
//! the usual order, but on hard Latin squares and their kin it goes wrong far less often.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::engine::Engine;
use crate::search::dfs::Branch;
use crate::store::{Atom, Slot};
use crate::util::csr::CsrLists;

/// Past this many open choices, a node would take too long.
const MAX_CHOICES: u64 = 1 << 16;
/// Messages stay within this factor of 1, either way.
const RANGE: f32 = 1e4;
/// How much priors vary.
const NOISE: f32 = 0.2;

#[derive(Clone)]
struct Choice {
    slot: Slot,
    index: u32,
    /// Near 1, and drawn anew for each run, so that runs differ.
    prior: f32,
}

#[derive(Clone)]
pub struct Beliefs {
    choices: Vec<Choice>,
    /// By choice; zero for one that is gone or certain.
    odds: Vec<f32>,
    /// The choices in each set of which exactly one is made.
    sets: CsrLists<u32>,
    set_count: usize,
    /// For each member of each set, the factor that the set puts on its odds.
    messages: Vec<f32>,
    random: Xoshiro256PlusPlus,
}

impl Beliefs {
    /// For the tree below the engine's present domains. `None` unless most open variables are in such groups.
    pub fn new(engine: &Engine, seed: u64) -> Option<Self> {
        let (network, store) = (&*engine.network, engine.store());
        let groups = network
            .problem
            .primitives()
            .filter_map(|it| Some((it.scope, it.as_group().filter(|group| group.is_tight())?)));
        let is_open = |slot: &Slot| store.fixed(*slot).is_none();
        let mut memberships = vec![0; network.layout.slots.len()];
        groups.clone().flat_map(|(members, _)| members).for_each(|member| memberships[member.index()] += 1);
        // With one group to a variable, the sets say nothing that the sizes of the domains do not.
        let crossed = || {
            network
                .layout
                .slots
                .iter()
                .copied()
                .filter(is_open)
                .filter(|it| memberships[it.var().index()] > 1)
        };
        let open = network.layout.slots.iter().copied().filter(is_open);
        if 2 * crossed().count() <= open.clone().count()
            || open.clone().map(|slot| store.size(slot)).fold(0, u64::saturating_add) > MAX_CHOICES
        {
            return None;
        }

        let (mut choices, mut firsts, mut members) = (Vec::new(), vec![0; memberships.len()], Vec::new());
        let mut set_count = 0;
        for slot in open.filter(|slot| memberships[slot.var().index()] > 0) {
            firsts[slot.var().index()] = choices.len() as u32;
            for index in store.indices(slot) {
                members.push((set_count, choices.len() as u32));
                choices.push(Choice { slot, index: index as u32, prior: 1.0 });
            }
            set_count += 1;
        }
        for (scope, group) in groups {
            for (slot, key_map) in scope.iter().map(|&member| engine.slot(member)).zip(&group.key_maps) {
                let sets = store
                    .indices(slot)
                    .filter(|_| is_open(&slot))
                    .map(|index| set_count + key_map.key(index));
                members.extend(sets.zip(firsts[slot.var().index()]..));
            }
            set_count += group.key_count;
        }
        Some(Self {
            odds: vec![0.0; choices.len()],
            choices,
            sets: CsrLists::group(set_count, members.iter().copied()),
            set_count,
            messages: vec![1.0; members.len()],
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
        })
    }

    pub fn begin_run(&mut self) {
        self.choices.iter_mut().for_each(|choice| choice.prior = 1.0 + NOISE * self.random.random::<f32>());
        self.messages.fill(1.0);
    }

    /// Roughly the nanoseconds that [`find_likeliest`](Self::find_likeliest) takes.
    pub fn effort(&self) -> i64 {
        2 * self.messages.len() as i64
    }

    /// `None` once every variable of the groups is fixed.
    pub fn find_likeliest(&mut self, engine: &mut Engine) -> Option<Branch> {
        engine.meter().add_effort(self.effort() as usize);
        let store = engine.store();
        for (odds, choice) in self.odds.iter_mut().zip(&self.choices) {
            let open = store.contains(choice.slot, choice.index.into()) & store.fixed(choice.slot).is_none();
            *odds = if open { choice.prior } else { 0.0 };
        }
        for (&choice, message) in self.sets.items().iter().zip(&mut self.messages) {
            // Old messages are a good start, but decay, so that a wrong certainty does not last.
            *message = message.sqrt();
            self.odds[choice as usize] *= *message;
        }
        // One round a node: more rounds settle on certainties that are often wrong.
        (0..self.set_count).for_each(|set| self.update(set));
        let (best, &odds) = self.odds.iter().enumerate().max_by_key(|(_, odds)| odds.to_bits())?;
        (odds > 0.0)
            .then(|| Branch::new(self.choices[best].slot, Atom::Equal(self.choices[best].index.into())))
    }

    /// A choice is as likely as the set's others together, leaving out the set's own say, are not.
    #[inline(always)]
    fn update(&mut self, set: usize) {
        let (members, messages) = (self.sets.get(set), &mut self.messages[self.sets.range(set)]);
        let mut total = 0.0;
        for (&choice, message) in members.iter().zip(&*messages) {
            self.odds[choice as usize] /= message;
            total += self.odds[choice as usize];
        }
        for (&choice, message) in members.iter().zip(messages) {
            let odds = &mut self.odds[choice as usize];
            *message = if *odds > 0.0 { (total - *odds).clamp(1.0 / RANGE, RANGE).recip() } else { 1.0 };
            *odds *= *message;
        }
    }
}
