//! The items of a shrinking set, kept in scratch space.
//!
//! The set is a run of places whose bound is in undoable memory. An item leaves by a swap within that run,
//! so putting the bound back restores the set and the swaps need no undoing.

/// Each word holds its item XOR its place, so that zeroed scratch is the identity.
pub struct Permutation<'a>(pub &'a mut [u64]);

impl Permutation<'_> {
    #[inline(always)]
    pub fn get(&self, place: usize) -> usize {
        self.0[place] as usize ^ place
    }

    #[inline(always)]
    pub fn swap(&mut self, a: usize, b: usize) {
        (self.0[a], self.0[b]) = ((self.get(b) ^ a) as u64, (self.get(a) ^ b) as u64);
    }
}
