//! Branching as the user has prescribed it: lists of variables, each with a variable and a value order.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::engine::Engine;
use crate::ir::Problem;
use crate::store::{Atom, Slot, Store};
use crate::util::ids::VarId;

/// Which of a list's open variables to decide next. Ties go to the earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VariableOrder {
    /// The first.
    Input,
    /// The one with the fewest values.
    FirstFail,
    /// The one with the most values.
    AntiFirstFail,
    /// The one with the least minimum.
    Smallest,
    /// The one with the greatest maximum.
    Largest,
    /// The one with the widest gap between its two least values.
    MaxRegret,
    /// The one with the fewest values for the conflicts that it has been in (dom/wdeg).
    Weighted,
}

/// How to branch on a variable. Values that are not integers are in the order of their declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueOrder {
    /// A [preferred](crate::Solver::prefer) value, and otherwise as the solver sees fit.
    Automatic,
    /// Its least value first.
    Min,
    /// Its greatest value first.
    Max,
    /// Its middle value first; of two, the lesser.
    Median,
    /// A random value first.
    Random,
    /// The lower half of its range first.
    Split,
    /// The upper half of its range first.
    ReverseSplit,
    /// Anything but its least value first.
    ExcludeMin,
    /// Anything but its greatest value first.
    ExcludeMax,
}

/// One variable of a phase. Those of a phase are adjacent, and have its `number` and its orders.
#[derive(Clone, Copy)]
pub struct PhaseEntry {
    pub var: VarId,
    pub number: u32,
    pub variable_order: VariableOrder,
    pub value_order: ValueOrder,
}

fn read_value(problem: &Problem, var: VarId, index: u64) -> i128 {
    problem.domain(var).integers.as_ref().map_or(index.into(), |integers| integers.value(index))
}

/// The entry to decide. `fixed_count` is how many of the first entries are known to be fixed.
#[inline]
pub fn select_entry(
    engine: &mut Engine,
    entries: &[PhaseEntry],
    fixed_count: &mut u32,
    find_weight: impl Fn(Slot) -> f32,
) -> Option<PhaseEntry> {
    *fixed_count +=
        entries[*fixed_count as usize..].iter().take_while(|it| engine.is_fixed(it.var)).count() as u32;
    let rest = &entries[*fixed_count as usize..];
    let first = *rest.first()?;
    if first.variable_order == VariableOrder::Input {
        return Some(first);
    }
    let (problem, store, mut best, mut scanned_count) =
        (&*engine.network.problem, engine.store(), (i128::MAX, first), 0);
    for entry in rest.iter().take_while(|it| it.number == first.number) {
        let slot = engine.slot(entry.var);
        let (min, max, value) =
            (store.min(slot), store.max(slot), |index| read_value(problem, entry.var, index));
        scanned_count += 1;
        let key = match first.variable_order {
            _ if min == max => continue,
            VariableOrder::AntiFirstFail => -i128::from(store.size(slot)),
            VariableOrder::Smallest => value(min),
            VariableOrder::Largest => value(max).saturating_neg(),
            VariableOrder::MaxRegret => {
                value(min).saturating_sub(value(store.wide_indices(slot).nth(1).unwrap_or(max)))
            }
            VariableOrder::Weighted => (store.size(slot) as f32 / find_weight(slot)).to_bits().into(),
            _ => store.size(slot).into(),
        };
        if key < best.0 {
            best = (key, *entry);
            if key == 2 && first.variable_order == VariableOrder::FirstFail {
                break;
            }
        }
    }
    engine.meter().add_effort(5 * scanned_count);
    Some(best.1)
}

impl ValueOrder {
    /// The first branch on an open variable; `None` if that is up to the solver.
    pub(crate) fn select(
        self,
        problem: &Problem,
        store: &Store,
        slot: Slot,
        random: &mut Xoshiro256PlusPlus,
    ) -> Option<Atom> {
        let (min, max) = (store.min(slot), store.max(slot));
        let find_middle = || match &problem.domain(slot.var()).integers {
            Some(integers) if integers.has_gaps() => {
                integers.count_below(
                    (integers.value(min) >> 1)
                        + (integers.value(max) >> 1)
                        + (integers.value(min) & integers.value(max) & 1)
                        + 1,
                ) - 1
            }
            _ => min.midpoint(max),
        };
        Some(match self {
            Self::Automatic => return None,
            Self::Min => Atom::AtMost(min),
            Self::Max => Atom::AtLeast(max),
            Self::Median => Atom::Equal(store.find_nth(slot, (store.size(slot) - 1) / 2)),
            Self::Random => Atom::Equal(store.find_nth(slot, random.random_range(0..store.size(slot)))),
            Self::Split => Atom::AtMost(find_middle()),
            Self::ReverseSplit => !Atom::AtMost(find_middle()),
            Self::ExcludeMin => !Atom::AtMost(min),
            Self::ExcludeMax => !Atom::AtLeast(max),
        })
    }
}
