//! Full-strength all-different: finds every Hall set, by matching and strongly connected components (Régin).
//!
//! Match each member to a key of its own. Draw an edge from a member to each member whose matched key it
//! could take instead. A member may take a key if that closes a cycle or leads on to an unmatched key. So
//! a component that cannot reach an unmatched key is a Hall set, and its keys are closed to all others.

use std::sync::Arc;

use crate::ir::{Group, KeyMap};
use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::util::bits::{Ones, has, insert, remove};
use crate::util::simd::with_tuned_instructions;

/// Past this many words for a copy of the domains, a group does without.
const MAX_WORDS: usize = 1 << 19;

pub struct Hall(Arc<Group>);

impl Hall {
    pub fn is_applicable(group: &Group) -> bool {
        group.may_match && group.len() > 2 && group.len() * group.key_count.div_ceil(64) <= MAX_WORDS
    }

    pub fn scratch_words_for(group: &Group) -> usize {
        let (members, width) = (group.len(), group.key_count.div_ceil(64));
        1 + (2 * width + 3) * members + group.key_count + 3 * width
    }

    pub fn new(group: Arc<Group>) -> Self {
        Self(group)
    }

    #[inline(always)]
    fn run<const WIDTH: usize>(&self, view: &mut View, scratch: &mut [u64]) -> Result<(), WipeOut> {
        let mut graph = Graph::<WIDTH>::new(&self.0, scratch);
        if graph.read(&self.0, view)? && graph.may_have_hall_set(view) {
            graph.match_all(view)?;
            graph.prune(&self.0, view)?;
        }
        graph.is_pruned[0] = 1;
        Ok(())
    }
}

/// The scratch space, cut up. A *set* is `width` words of keys. Numbers are stored as words too.
/// `WIDTH` is that width, or 0 where it is known only at run time.
struct Graph<'a, const WIDTH: usize> {
    /// One word: whether `domains` is as a whole run left it.
    is_pruned: &'a mut [u64],
    /// A set for each member.
    domains: &'a mut [u64],
    /// Each member's key. It is kept between runs, where most of it usually still holds.
    matched: &'a mut [u64],
    /// Each matched key's member.
    holders: &'a mut [u64],
    /// A set: the keys matched to no one, and later also those that lead to such a key.
    escapes: &'a mut [u64],
    /// A set: the keys that a walk has not reached.
    unseen: &'a mut [u64],
    /// A set: the keys reached whose component is not complete.
    pending: &'a mut [u64],
    /// A stack of sets, one for each incomplete component.
    components: &'a mut [u64],
    /// A stack or queue of members.
    members: &'a mut [u64],
    /// For each member, who wants its key when matching, and the component that it opened when walking.
    links: &'a mut [u64],
}

#[inline(always)]
fn first_common(a: &[u64], b: &[u64]) -> Option<usize> {
    a.iter().zip(b).enumerate().find_map(|(word, (a, b))| Ones(a & b).next().map(|bit| 64 * word + bit))
}

impl<'a, const WIDTH: usize> Graph<'a, WIDTH> {
    #[inline(always)]
    fn new(group: &Group, mut scratch: &'a mut [u64]) -> Self {
        let (members, width) = (group.len(), group.key_count.div_ceil(64));
        let mut take = |length| scratch.split_off_mut(..length).unwrap_or_default();
        Self {
            is_pruned: take(1),
            domains: take(members * width),
            components: take(members * width),
            matched: take(members),
            members: take(members),
            links: take(members),
            holders: take(group.key_count),
            escapes: take(width),
            unseen: take(width),
            pending: take(width),
        }
    }

    #[inline(always)]
    fn width(&self) -> usize {
        if WIDTH == 0 { self.escapes.len() } else { WIDTH }
    }

    /// Only a group of many keys can take long enough to overrun a limit.
    #[inline(always)]
    fn spend(view: &View, work: usize) -> Result<(), WipeOut> {
        if WIDTH == 0 { view.spend(work.div_ceil(4)) } else { Ok(()) }
    }

    /// Copies the domains in, and says whether there can be anything to prune.
    #[inline(always)]
    fn read(&mut self, group: &Group, view: &mut View) -> Result<bool, WipeOut> {
        let (width, mut differences) = (self.width(), std::mem::take(&mut self.is_pruned[0]) ^ 1);
        let keys = &mut self.pending[..width];
        for (position, known) in self.domains.chunks_exact_mut(width).enumerate() {
            Self::spend(view, 8 * width)?;
            group.read_keys(view, position, keys);
            if WIDTH == 0 && matches!(group.key_maps[position], KeyMap::Listed { .. }) {
                view.add_effort(2 * view.size_at(position));
            }
            known
                .iter_mut()
                .zip(&*keys)
                .for_each(|(known, &keys)| differences |= std::mem::replace(known, keys) ^ keys);
        }
        Ok(differences != 0)
    }

    #[inline(always)]
    fn domain(&self, member: usize) -> &[u64] {
        &self.domains[member * self.width()..][..self.width()]
    }

    /// A Hall set of `k` open members needs `k` with at most `k` keys each. That of them all prunes nothing.
    #[inline(always)]
    fn may_have_hall_set(&mut self, view: &mut View) -> bool {
        let (members, mut open) = (self.links.len(), 0);
        self.links.fill(0);
        for member in 0..members {
            let size = self.domain(member).iter().map(|keys| keys.count_ones() as usize).sum::<usize>();
            open += usize::from(size > 1);
            self.links[size.min(members) % members] += 1;
        }
        let mut small = 0;
        let possible = (2..open).any(|size| {
            small += self.links[size] as usize;
            small >= size
        });
        view.add_effort(if possible { 40 + 20 * open } else { 0 });
        possible
    }

    #[inline(always)]
    fn match_all(&mut self, view: &View) -> Result<(), WipeOut> {
        const UNMATCHED: u64 = u64::MAX;
        self.escapes.fill(u64::MAX);
        for member in 0..self.matched.len() {
            let key = self.matched[member] as usize;
            if key < self.holders.len() && has(self.domain(member), key) && has(self.escapes, key) {
                remove(self.escapes, key);
                self.holders[key] = member as u64;
            } else {
                self.matched[member] = UNMATCHED;
            }
        }
        for member in 0..self.matched.len() {
            if self.matched[member] == UNMATCHED {
                self.augment(member, view)?;
            }
        }
        Ok(())
    }

    /// Matches `start`, moving others along a shortest path to an unmatched key.
    #[inline(always)]
    fn augment(&mut self, start: usize, view: &View) -> Result<(), WipeOut> {
        self.unseen.fill(u64::MAX);
        self.members[0] = start as u64;
        let (mut head, mut tail) = (0, 1);
        while head < tail {
            let mut member = self.members[head] as usize;
            head += 1;
            Self::spend(view, self.width())?;
            if let Some(mut key) = first_common(self.domain(member), self.escapes) {
                remove(self.escapes, key);
                loop {
                    self.holders[key] = member as u64;
                    key = std::mem::replace(&mut self.matched[member], key as u64) as usize;
                    if member == start {
                        return Ok(());
                    }
                    member = self.links[member] as usize;
                }
            }
            for word in 0..self.width() {
                let fresh = self.domain(member)[word] & self.unseen[word];
                self.unseen[word] &= !fresh;
                for holder in Ones(fresh).map(|bit| self.holders[64 * word + bit]) {
                    self.links[holder as usize] = member as u64;
                    self.members[tail] = holder;
                    tail += 1;
                }
            }
        }
        Err(WipeOut)
    }

    /// Finds the components by a path-based walk, each after all that it leads to, and prunes their members.
    #[inline(always)]
    fn prune(&mut self, group: &Group, view: &mut View) -> Result<(), WipeOut> {
        let width = self.width();
        self.unseen.iter_mut().zip(&*self.escapes).for_each(|(unseen, escapes)| *unseen = !escapes);
        self.pending.fill(0);
        // A member with one key is a Hall set with nothing to lose, so the walk can pass it by.
        for member in 0..self.matched.len() {
            let (key, domain) = (self.matched[member] as usize, self.domain(member));
            let others = (0..width)
                .fold(0, |others, word| others | domain[word] & !(u64::from(word == key / 64) << (key % 64)));
            self.unseen[key / 64] &= !(u64::from(others == 0) << (key % 64));
        }
        let (mut path, mut open) = (0, 0);
        loop {
            Self::spend(view, width)?;
            let leads =
                if path == 0 { &self.unseen[..width] } else { self.domain(self.members[path - 1] as usize) };
            if let Some(key) = first_common(leads, self.unseen) {
                let member = self.holders[key] as usize;
                remove(self.unseen, key);
                insert(self.pending, key);
                self.components[open * width..][..width].fill(0);
                insert(&mut self.components[open * width..], key);
                (self.members[path], self.links[member]) = (member as u64, open as u64);
                (path, open) = (path + 1, open + 1);
                while self.leads_below(member, open - 1) {
                    open -= 1;
                    let (below, top) = self.components[(open - 1) * width..].split_at_mut(width);
                    below.iter_mut().zip(&*top).for_each(|(below, top)| *below |= top);
                }
            } else if path == 0 {
                return Ok(());
            } else {
                path -= 1;
                if self.links[self.members[path] as usize] as usize == open - 1 {
                    open -= 1;
                    self.close(open, group, view)?;
                }
            }
        }
    }

    /// Whether `member` has an edge into an incomplete component other than the top one.
    #[inline(always)]
    fn leads_below(&self, member: usize, top: usize) -> bool {
        let sets = self.domain(member).iter().zip(&*self.pending).zip(&self.components[top * self.width()..]);
        sets.into_iter().any(|((domain, pending), top)| domain & pending & !top != 0)
    }

    #[inline(always)]
    fn close(&mut self, component: usize, group: &Group, view: &mut View) -> Result<(), WipeOut> {
        let width = self.width();
        let keys = &self.components[component * width..][..width];
        let members = || crate::util::bits::ones(keys).map(|key| self.holders[key] as usize);
        let escapes = members().any(|member| first_common(self.domain(member), self.escapes).is_some());
        for member in members() {
            Self::spend(view, 8 * width)?;
            for (word, (keys, escapes)) in keys.iter().zip(&*self.escapes).enumerate() {
                let domain = &mut self.domains[member * width + word];
                let closed = *domain & !keys & !escapes;
                if closed != 0 {
                    *domain &= !closed;
                    group.remove_keys(view, member, word, closed)?;
                }
            }
        }
        for (word, keys) in keys.iter().enumerate() {
            self.pending[word] &= !keys;
            self.escapes[word] |= if escapes { *keys } else { 0 };
        }
        Ok(())
    }
}

impl Filter for Hall {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        // With the width a constant, the loops over words vanish.
        view.with_scratch(|view, scratch| {
            with_tuned_instructions(
                #[inline(always)]
                || match self.0.key_count.div_ceil(64) {
                    1 => self.run::<1>(view, scratch),
                    2 => self.run::<2>(view, scratch),
                    _ => self.run::<0>(view, scratch),
                },
            )
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().optional()
    }

    fn scratch_words(&self) -> usize {
        Self::scratch_words_for(&self.0)
    }
}
