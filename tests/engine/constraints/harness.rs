//! The harness finds each kind of fault that it promises to.

use arcwise::propagator::{Explanation, Schedule, Summary, View, Wake, WipeOut};
use arcwise::testing::Harness;
use arcwise::{AnyVar, Propagator, Var};

#[derive(Clone, Copy, PartialEq)]
enum Bug {
    None,
    PrunesTooMuch,
    NeverFails,
    PrunesNothing,
    SleepsThroughChanges,
    KeepsStateInScratch,
    WrongSummary,
    ExplainsTooLittle,
}

/// The first variable is less than the second.
struct Less([Var<u8>; 2], Bug);

impl Propagator for Less {
    fn scope(&self) -> Vec<AnyVar> {
        self.0.map(Var::any).into()
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let [a, b] = self.0;
        let (mut least, most) = (view.bounds(a).0, view.bounds(b).1);
        match self.1 {
            Bug::NeverFails => return Ok(()),
            Bug::PrunesNothing => return if least < most { Ok(()) } else { Err(WipeOut) },
            Bug::PrunesTooMuch => least += 1,
            Bug::KeepsStateInScratch => view.with_scratch(|_, highest| {
                highest[0] = highest[0].max(least.into());
                least = highest[0] as u8;
            }),
            _ => {}
        }
        view.retain(a, |&value| value < most)?;
        view.retain(b, |&value| value > least)
    }

    fn schedule(&self) -> Schedule {
        Schedule::on(if self.1 == Bug::SleepsThroughChanges { Wake::OnFixed } else { Wake::OnChange })
    }

    fn explain(&self, explanation: &mut Explanation) {
        explanation.require_bounds(self.0[0]);
        if self.1 != Bug::ExplainsTooLittle {
            explanation.require_bounds(self.0[1]);
        }
    }

    fn scratch_words(&self) -> usize {
        1
    }

    fn summary(&self, _: &[usize], _: &View) -> Option<Box<dyn Summary + '_>> {
        (self.1 == Bug::WrongSummary).then(|| Box::new(InOrder) as _)
    }
}

/// Wrong because it assumes that the positions come in order.
struct InOrder;

impl Summary for InOrder {
    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        std::mem::replace(&mut state[0], index as u64) < index as u64 || step == 0
    }
}

fn verdict(harness: &Harness<u8>, bug: Bug) -> String {
    let outcome = harness.check(|model, xs| _ = model.add(Less([xs[0], xs[1]], bug)), |v| v[0] < v[1]);
    outcome.map_or_else(|failure| failure.to_string(), |()| "passes".into())
}

#[test]
fn each_bug_is_named() {
    let lenient = Harness::new([0..6, 0..6]).seed(7);
    let strict = lenient.clone().domain_consistent();
    for (harness, bug, expected) in [
        (&strict, Bug::None, "passes"),
        (&lenient, Bug::PrunesNothing, "passes"),
        (&strict, Bug::PrunesNothing, "is not domain consistent: variable 0 keeps {5} (seed 7)"),
        (&lenient, Bug::PrunesTooMuch, "loses the solution [0, 1]"),
        (&lenient, Bug::NeverFails, "accepts the non-solution [0, 0]"),
        (&lenient, Bug::SleepsThroughChanges, "missed fixpoint"),
        (&lenient, Bug::KeepsStateInScratch, "loses the solution"),
        (&lenient, Bug::WrongSummary, "in the order [1, 0], the summary"),
        (&lenient, Bug::ExplainsTooLittle, "rules out the solution"),
    ] {
        let verdict = verdict(harness, bug);
        assert!(verdict.contains(expected), "expected {expected:?} in {verdict:?}");
    }
}

#[test]
fn what_cannot_be_tested_is_a_failure() {
    assert!(verdict(&Harness::new([0..200, 0..200, 0..200]), Bug::None).contains("assignments to try"));
    let failure = Harness::new([[0, 1]]).check(|model, _| model.reject("no good"), |_| true).unwrap_err();
    assert!(failure.to_string().contains("no good"));
}
