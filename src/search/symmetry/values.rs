//! Interchangeable values.
//!
//! When every constraint is `≠` or all-different, two values that are in exactly the same domains can be
//! swapped in any solution, until a decision uses one of them. So one branch can stand for its whole class.

use crate::engine::Engine;
use crate::util::bits::{Ones, is_single};

#[derive(Clone)]
pub struct Values {
    /// For each value index, the indices that were interchangeable with it when the search began.
    classes: [u64; 64],
}

impl Values {
    pub fn new() -> Self {
        Self { classes: [0; 64] }
    }

    /// Finds the classes in the present domains, and returns the indices that are not alone in theirs.
    pub fn find(&mut self, engine: &Engine) -> u64 {
        // Classes have two members or more, so there are at most 32.
        let (mut classes, mut count, mut used) = ([0; 33], 1, 0);
        classes[0] = u64::MAX;
        for domain in engine.network.layout.slots.iter().map(|&slot| engine.store().bits(slot)) {
            used |= domain;
            for rank in (0..count).rev() {
                let class = classes[rank];
                count -= 1;
                classes[rank] = classes[count];
                for part in [class & domain, class & !domain] {
                    classes[count] = part;
                    count += usize::from(!is_single(part));
                }
            }
        }
        let classes = classes[..count].iter().filter(|&class| class & used != 0);
        classes.fold(0, |all, &class| {
            Ones(class).for_each(|index| self.classes[index] = class);
            all | class
        })
    }

    /// Uses up `index`, and returns the indices among `unbroken` that were interchangeable with it.
    #[inline(always)]
    pub fn decide(&self, index: usize, unbroken: &mut u64) -> u64 {
        let class = if *unbroken >> (index % 64) & 1 == 0 { 0 } else { self.classes[index % 64] & *unbroken };
        *unbroken &= !(1 << index);
        class
    }
}
