//! VSIDS: the atoms of recent conflicts, in a binary heap by an exponentially decaying score.

const ABSENT: u32 = u32::MAX;
const DECAY: f32 = 0.95;
const MAX_INCREMENT: f32 = 1e30;

/// An atom that has never been bumped is never in the heap.
#[derive(Clone)]
pub struct Activity {
    scores: Vec<f32>,
    positions: Vec<u32>,
    heap: Vec<(f32, u32)>,
    increment: f32,
}

impl Default for Activity {
    fn default() -> Self {
        Self { scores: Vec::new(), positions: Vec::new(), heap: Vec::new(), increment: 1.0 }
    }
}

impl Activity {
    pub fn reserve_atoms(&mut self, atom_count: usize) {
        self.scores.resize(atom_count, 0.0);
        self.positions.resize(atom_count, ABSENT);
    }

    #[inline(always)]
    pub fn bump(&mut self, atom: usize) {
        self.scores[atom] += self.increment;
        if self.positions[atom] != ABSENT {
            self.sift_up(self.positions[atom] as usize, atom);
        }
    }

    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > MAX_INCREMENT {
            self.increment /= MAX_INCREMENT;
            // The floor keeps old scores from becoming subnormal numbers, which are slow.
            let scores = self.scores.iter_mut().chain(self.heap.iter_mut().map(|it| &mut it.0));
            scores
                .filter(|score| **score > 0.0)
                .for_each(|score| *score = (*score / MAX_INCREMENT).max(1e-7));
        }
    }

    /// Forgets every score.
    pub fn clear(&mut self) {
        self.heap.drain(..).for_each(|(_, atom)| {
            (self.scores[atom as usize], self.positions[atom as usize]) = (0.0, ABSENT)
        });
    }

    #[inline(always)]
    pub fn insert(&mut self, atom: usize) {
        if self.positions[atom] == ABSENT && self.scores[atom] > 0.0 {
            self.heap.push((0.0, 0));
            self.sift_up(self.heap.len() - 1, atom);
        }
    }

    #[inline(always)]
    fn put(&mut self, position: usize, entry: (f32, u32)) {
        (self.heap[position], self.positions[entry.1 as usize]) = (entry, position as u32);
    }

    fn sift_up(&mut self, mut position: usize, atom: usize) {
        let score = self.scores[atom];
        while position > 0 && self.heap[(position - 1) / 2].0 < score {
            self.put(position, self.heap[(position - 1) / 2]);
            position = (position - 1) / 2;
        }
        self.put(position, (score, atom as u32));
    }

    pub fn peek(&self) -> Option<usize> {
        self.heap.first().map(|it| it.1 as usize)
    }

    pub fn pop(&mut self) {
        let Some(top) = self.peek() else { return };
        let (last, mut position) = (self.heap[self.heap.len() - 1], 0);
        self.heap.pop();
        while let Some(&left) = self.heap.get(2 * position + 1) {
            let is_right = self.heap.get(2 * position + 2).is_some_and(|right| right.0 > left.0);
            let child = 2 * position + 1 + usize::from(is_right);
            if self.heap[child].0 <= last.0 {
                break;
            }
            self.put(position, self.heap[child]);
            position = child;
        }
        if !self.heap.is_empty() {
            self.put(position, last);
        }
        self.positions[top] = ABSENT;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn later_bumps_outweigh_earlier_ones() {
        let mut activity = super::Activity::default();
        activity.reserve_atoms(5);
        for atom in [3, 3, 0, 4, 1] {
            activity.bump(atom);
            activity.decay();
        }
        (0..5).for_each(|atom| activity.insert(atom));
        assert!(std::iter::from_fn(|| activity.peek().inspect(|_| activity.pop())).eq([3, 1, 4, 0]));
    }
}
