//! A user's propagator sees the same view with and without guards, and the view checks its preconditions.

use arcwise::constraints::sum;
use arcwise::propagator::{Propagator, Summary, View, WipeOut};
use arcwise::testing::Harness;
use arcwise::{AnyVar, BigUint, Model, Var};

/// The digits add up to a multiple of 10. It reads the arity, and each variable by name.
struct CheckDigit(Vec<Var<u8>>);

impl Propagator for CheckDigit {
    fn scope(&self) -> Vec<AnyVar> {
        self.0.iter().map(|digit| digit.any()).collect()
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        assert_eq!(view.arity(), self.0.len());
        let values: Vec<_> = self.0.iter().map(|&digit| view.value(digit).map(|&it| u32::from(it))).collect();
        let total: Option<u32> = values.into_iter().sum();
        if total.is_some_and(|total| total % 10 != 0) { Err(WipeOut) } else { Ok(()) }
    }

    fn summary(&self, _: &[usize], view: &View) -> Option<Box<dyn Summary + '_>> {
        Some(Box::new(LastDigit { step_count: view.arity() }))
    }
}

struct LastDigit {
    step_count: usize,
}

impl Summary for LastDigit {
    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        state[0] = (state[0] + index as u64) % 10;
        step + 1 < self.step_count || state[0] == 0
    }
}

#[test]
fn a_guarded_summary_sees_its_own_arity() -> arcwise::Result<()> {
    let mut model = Model::new();
    let (digits, guard) = (model.vars(50, 0..10u8), model.var([false, true]));
    model.add(CheckDigit(digits)).only_if(guard.is(true));
    assert_eq!(model.solver()?.count()?, BigUint::from(10u8).pow(49) * 11u8);
    Ok(())
}

#[test]
fn a_guard_may_be_in_the_scope() {
    let post = |model: &mut Model, xs: &[Var<u8>]| {
        model.add(CheckDigit(xs[..7].iter().copied().chain([xs[8]]).collect()));
    };
    let holds = |values: &[u8]| (values.iter().sum::<u8>() - values[7]).is_multiple_of(10);
    Harness::new(vec![0..3u8; 9]).rounds(64).check(post, holds).unwrap();
}

#[test]
fn thousands_of_guards_need_no_deep_stack() -> arcwise::Result<()> {
    let mut model = Model::new();
    let (terms, switches) = (model.vars(3, 0..3), model.vars(4500, [false, true]));
    switches.iter().fold(model.add(sum(&terms).at_most(2)), |posted, switch| posted.only_if(switch.is(true)));
    // The sum rules out 17 of 27 assignments, and only when every switch is on.
    assert_eq!(model.solver()?.count()?, (BigUint::from(27u8) << 4500) - 17u8);
    Ok(())
}

type Access = fn(&mut View) -> Result<(), WipeOut>;

struct Accessor(AnyVar, Access);

impl Propagator for Accessor {
    fn scope(&self) -> Vec<AnyVar> {
        vec![self.0]
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        self.1(view)
    }
}

#[test]
fn a_method_for_small_domains_panics_on_a_larger_one() {
    let cases: [(u32, Access); 4] = [
        (100, |view| view.remove_at(0, view.bits_at(0) as usize)),
        (65, |view| view.keep_bits_at(0, !1)),
        (129, |view| view.remove_at(0, view.double_word_at(0) as usize)),
        (1000, |view| view.keep_double_word_at(0, !1)),
    ];
    for (size, access) in cases {
        let panic = std::panic::catch_unwind(|| {
            let mut model = Model::new();
            let x = model.var(0..size);
            model.add(Accessor(x.any(), access));
            model.solver().and_then(|solver| solver.count())
        });
        let message = panic.unwrap_err().downcast::<String>().unwrap();
        assert!(message.contains(&format!("has {size} values")), "{message}");
    }
}
