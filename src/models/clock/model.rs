//! The model: the display is an odometer, with a variable for each wheel at each reading.

use super::evidence::Evidence;
use super::{Clock, Reading, Rule};
use crate::{BinaryConstraint, Model, Result, Solver, Var};

/// Where a wheel stands, and whether the wheel to its right carries into it before the next reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Notch {
    pub value: u32,
    carry: bool,
}

/// What the presses between two readings do to one wheel.
#[derive(Clone, Copy)]
struct Turn {
    adds: u32,
    radix: u32,
}

impl Turn {
    fn total(self, from: &Notch) -> u32 {
        from.value + self.adds + u32::from(from.carry)
    }

    fn wraps(self, from: &Notch) -> bool {
        self.total(from) >= self.radix
    }
}

impl BinaryConstraint<Notch> for Turn {
    fn allows(&self, before: &Notch, after: &Notch) -> bool {
        after.value == self.total(before) - if self.wraps(before) { self.radix } else { 0 }
    }
}

/// The model of some readings, ready for questions.
pub(super) struct Odometer {
    pub solver: Solver,
    /// From the right wheel, its variable at each reading.
    pub chains: Vec<Vec<Var<Notch>>>,
}

impl Odometer {
    /// Each reading comes with the number of presses since the first.
    pub fn new(
        clock: &Clock,
        evidence: &Evidence,
        readings: &[(usize, Reading)],
        rule: Rule,
    ) -> Result<Self> {
        let mut model = Model::new();
        let font = model.named_var("font", clock.shapes.fonts.iter().copied());
        let mut chains: Vec<Vec<Var<Notch>>> = Vec::new();
        let mut lower_turns: Vec<(Var<Notch>, Turn)> = Vec::new();

        for wheel in clock.face.wheels() {
            let carries = [false, !chains.is_empty()];
            let notches = (0..wheel.radix).flat_map(|value| carries.map(|carry| Notch { value, carry }));
            let chain = model.vars(readings.len(), notches);

            // The wheel fits each reading, in a font that stays the same.
            for (&notch, (_, reading)) in chain.iter().zip(readings) {
                let fits =
                    |notch: &Notch, font: &_| evidence.allows(rule, &wheel, notch.value, font, reading);
                model.unary_fn(notch, |notch| clock.shapes.fonts.iter().any(|font| fits(notch, font)));
                model.binary_fn(notch, font, fits);
            }
            // It gets a carry when the wheel to its right wraps round.
            for (&notch, (lower, turn)) in chain.iter().zip(lower_turns.drain(..)) {
                model.binary_fn(lower, notch, |lower, notch| turn.wraps(lower) == notch.carry);
            }
            // The presses turn it from each reading to the next.
            for (notches, pair) in chain.windows(2).zip(readings.windows(2)) {
                let added = clock.advance(0, pair[1].0 - pair[0].0);
                let turn = Turn { adds: wheel.value_at(added), radix: wheel.radix };
                model.binary(notches[0], notches[1], turn);
                lower_turns.push((notches[0], turn));
            }
            // Nothing follows the last reading.
            if let Some(&last) = chain.last() {
                model.unary_fn(last, |notch| !notch.carry);
            }
            chains.push(chain);
        }
        Ok(Self { solver: (clock.settings)(&model.solver()?), chains })
    }

    /// The index of each value that the first reading can be, in no particular order.
    pub fn starts(&self, clock: &Clock) -> impl Iterator<Item = Result<u32>> {
        let (wheels, firsts): (_, Vec<_>) =
            (clock.face.wheels(), self.chains.iter().map(|chain| chain[0]).collect());
        self.solver.project(&firsts).solutions().map(move |solution| {
            let solution = solution?;
            Ok(wheels.iter().zip(&firsts).map(|(wheel, &first)| wheel.unit * solution[first].value).sum())
        })
    }
}
