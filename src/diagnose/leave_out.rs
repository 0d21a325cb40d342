//! Trying each given with all the others in force.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::search::{Assumption, Search};
use crate::util::budget::StopReason;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dropping {
    /// Each given is tried with all the others in place.
    OneAtATime,
    /// A given that passes stays out while the later ones are tried.
    Together,
}

type Test<'a> = dyn FnMut(&mut Search, &Assumption) -> Result<bool, StopReason> + 'a;

/// The givens that pass `test`, which is called wherever the others survive propagation.
pub fn leave_each_out(
    search: &mut Search,
    givens: &[Assumption],
    dropping: Dropping,
    test: &mut Test,
) -> Result<FixedBitSet, StopReason> {
    let mut halving = Halving { givens, dropping, test, passed: FixedBitSet::with_capacity(givens.len()) };
    halving.try_range(search, 0..givens.len())?;
    Ok(halving.passed)
}

struct Halving<'a, 'b> {
    givens: &'a [Assumption],
    dropping: Dropping,
    test: &'a mut Test<'b>,
    passed: FixedBitSet,
}

impl Halving<'_, '_> {
    /// The engine has the givens outside `range`. Halving it assumes each given only a logarithmic number of times.
    fn try_range(&mut self, search: &mut Search, range: Range<usize>) -> Result<(), StopReason> {
        if range.len() <= 1 {
            for index in range {
                self.passed.set(index, (self.test)(search, &self.givens[index])?);
            }
            return Ok(());
        }
        let middle = range.start.midpoint(range.end);
        let (early, late) = (range.start..middle, middle..range.end);
        for (tried, held) in [(early.clone(), late.clone()), (late, early)] {
            let held = held.filter(|&index| self.dropping == Dropping::OneAtATime || !self.passed[index]);
            search.engine.push();
            if search.engine.assume(held.map(|index| self.givens[index].literal))? {
                self.try_range(search, tried)?;
            }
            search.engine.pop();
        }
        Ok(())
    }
}
