//! Vilím's Θ-Λ-tree: the greatest *envelope*, a start plus all the energy from there on, of a changing set.
//!
//! Leaves are in order of earliest start. Those in Θ count. Of those in Λ, the best one counts in a second total.

use crate::propagators::amount::Amount;

#[derive(Clone, Copy, Default)]
struct Node<A> {
    energy: A,
    envelope: A,
    /// The same with one leaf of Λ.
    optional_energy: A,
    optional_envelope: A,
}

impl<A: Amount> Node<A> {
    const EMPTY: Self = Self {
        energy: A::ZERO,
        envelope: A::NEGATIVE_INFINITY,
        optional_energy: A::ZERO,
        optional_envelope: A::NEGATIVE_INFINITY,
    };

    #[inline(always)]
    fn join<const HAS_LAMBDA: bool>(left: &Self, right: &Self) -> Self {
        let (energy, envelope) =
            (left.energy + right.energy, right.envelope.max(left.envelope + right.energy));
        if !HAS_LAMBDA {
            return Self { energy, envelope, ..Self::EMPTY };
        }
        let from_left = (left.optional_envelope + right.energy).max(left.envelope + right.optional_energy);
        let optional_energy = (left.optional_energy + right.energy).max(left.energy + right.optional_energy);
        Self { energy, envelope, optional_energy, optional_envelope: right.optional_envelope.max(from_left) }
    }
}

/// The root is node 1.
#[derive(Default)]
pub struct ThetaTree<A>(Vec<Node<A>>);

impl<A: Amount> ThetaTree<A> {
    pub fn reset(&mut self, leaf_count: usize) {
        self.0.clear();
        self.0.resize(2 * leaf_count.next_power_of_two(), Node::EMPTY);
    }

    /// Starts with each of `leaves`, given as a start, an energy and whether it is in Θ and not Λ.
    pub fn fill(&mut self, leaves: impl ExactSizeIterator<Item = (A, A, bool)>) {
        self.reset(leaves.len());
        let first = self.0.len() / 2;
        for (node, (start, energy, is_in_theta)) in self.0[first..].iter_mut().zip(leaves) {
            *node = Self::make_leaf(start, energy, is_in_theta);
        }
        (1..first)
            .rev()
            .for_each(|node| self.0[node] = Node::join::<true>(&self.0[2 * node], &self.0[2 * node + 1]));
    }

    #[inline(always)]
    fn make_leaf(start: A, energy: A, is_in_theta: bool) -> Node<A> {
        let optional = Node { optional_energy: energy, optional_envelope: start + energy, ..Node::EMPTY };
        if is_in_theta { Node { energy, envelope: start + energy, ..optional } } else { optional }
    }

    #[inline(always)]
    fn set<const HAS_LAMBDA: bool>(&mut self, leaf: usize, mut value: Node<A>) {
        let mut node = self.0.len() / 2 + leaf;
        self.0[node] = value;
        while node > 1 {
            value = Node::join::<HAS_LAMBDA>(&self.0[node & !1], &self.0[node | 1]);
            node /= 2;
            self.0[node] = value;
        }
    }

    /// For a tree that never has leaves in Λ.
    #[inline(always)]
    pub fn insert(&mut self, leaf: usize, start: A, energy: A) {
        self.set::<false>(leaf, Self::make_leaf(start, energy, true));
    }

    #[inline(always)]
    pub fn move_to_lambda(&mut self, leaf: usize, start: A, energy: A) {
        self.set::<true>(leaf, Self::make_leaf(start, energy, false));
    }

    #[inline(always)]
    pub fn remove(&mut self, leaf: usize) {
        self.set::<true>(leaf, Node::EMPTY);
    }

    #[inline(always)]
    pub fn envelope(&self) -> A {
        self.0[1].envelope
    }

    /// The envelope of Θ without one leaf.
    #[inline(always)]
    pub fn envelope_without(&self, leaf: usize) -> A {
        let (mut node, mut value) = (self.0.len() / 2 + leaf, Node::EMPTY);
        while node > 1 {
            let pair = if node % 2 == 0 { (&value, &self.0[node + 1]) } else { (&self.0[node - 1], &value) };
            (value, node) = (Node::join::<false>(pair.0, pair.1), node / 2);
        }
        value.envelope
    }

    #[inline(always)]
    pub fn optional_envelope(&self) -> A {
        self.0[1].optional_envelope
    }

    /// The leaf of Λ in the optional envelope, which must be greater than the envelope.
    pub fn find_responsible(&self) -> usize {
        let (mut node, mut is_energy) = (1, false);
        while node < self.0.len() / 2 {
            let (parent, left, right) = (&self.0[node], &self.0[2 * node], &self.0[2 * node + 1]);
            let is_left = if is_energy {
                parent.optional_energy == left.optional_energy + right.energy
            } else {
                is_energy = parent.optional_envelope == left.envelope + right.optional_energy;
                !is_energy && parent.optional_envelope != right.optional_envelope
            };
            node = 2 * node + usize::from(!is_left);
        }
        node - self.0.len() / 2
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn envelopes_follow_the_two_sets() {
        let mut tree = super::ThetaTree::<i64>::default();
        tree.fill([(0, 5, true), (25, 9, true), (30, 5, false), (32, 10, true)].into_iter());
        assert_eq!((tree.envelope(), tree.optional_envelope(), tree.find_responsible()), (44, 49, 2));
        assert_eq!(tree.envelope_without(3), 34);
    }
}
