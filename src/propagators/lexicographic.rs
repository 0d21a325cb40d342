//! Lexicographic order on bounds (after Frisch, Hnich, Kiziltan, Miguel and Walsh).

use super::operand::fail;
use crate::ir::Operand;
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};

/// Its memory holds the number of leading pairs that are known to be equal.
pub struct Lexicographic {
    pub pairs: Vec<[Operand; 2]>,
    pub is_strict: bool,
}

/// In each of the pairs, the first is at least the second.
fn require_not_less(why: &mut Explanation, pairs: &[[Operand; 2]]) {
    for &[first, second] in pairs {
        why.require_min(first, second.max(why));
        why.require_max(second, second.max(why));
    }
}

impl Filter for Lexicographic {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        for (index, &[first, second]) in self.pairs.iter().enumerate().skip(view.recall(0) as usize) {
            view.remember(0, index as u64);
            let (before, after) = (&self.pairs[..index], &self.pairs[index + 1..]);
            let is_equal = first.min(view) == second.max(view);
            let end = after
                .iter()
                .take(if is_equal { 0 } else { usize::MAX })
                .position(|[a, b]| a.min(view) != b.max(view));
            // Whether the rest would be out of order, were this pair equal.
            let must_differ = !is_equal
                && end.map_or(self.is_strict, |end| after[end][0].min(view) > after[end][1].max(view));
            for [low, high] in [[first, second], [-second, -first]] {
                let min = low.min(view);
                high.raise(view, min + i128::from(must_differ), |why| {
                    why.require_min(low, min);
                    require_not_less(why, before);
                    if must_differ {
                        require_not_less(why, &after[..end.unwrap_or(after.len())]);
                        end.into_iter().for_each(|end| why.require_bounds_of(&after[end]));
                    }
                })?;
            }
            if first.min(view) < second.max(view) {
                view.retired = first.max(view) < second.min(view);
                return Ok(());
            }
        }
        view.retire();
        if self.is_strict { fail(view, |why| require_not_less(why, &self.pairs)) } else { Ok(()) }
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds()
    }

    fn memory_words(&self) -> usize {
        1
    }
}
