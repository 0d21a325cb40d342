//! Overflow, signs, rounding and objectives.

use arcwise::constraints::{all_different, linear};
use arcwise::{Mistake, Sum};

use crate::{Case, MAX, MIN, X, alike, list, mistake, over};

#[test]
fn e11_products_past_64_bits() {
    let case = alike(2, 0..=3).with(|v| linear([(1 << 62, v[0]), (1 << 62, v[1])]).at_most(1 << 62));
    assert_eq!(case.solutions(), [[0, 0], [0, 1], [1, 0]]);
}

#[test]
fn e12_extreme_values() {
    let xyz = || alike(3, [MIN, -1, MAX]);
    assert_eq!(xyz().with(|v| all_different(v)).count(), 6);
    assert_eq!(xyz().with(|v| (v[0] - v[1]).at_least(1)).count(), 9);
    let vast = xyz().with(|v| linear(v.iter().map(|&x| (MIN, x))).at_least(0));
    assert!(matches!(mistake(vast.model.solver()), Mistake::Overflow(_)));
}

#[test]
fn e13_no_floats() {
    let case = alike(2, 0..=2).with(|v| (((1 << 53) + 1) * v[0] - (1 << 53) * v[1]).equals(1));
    assert_eq!(case.solutions(), [[1, 1]]);
}

#[test]
fn e14_negative_values_and_zero_coefficients() {
    let total = |a: i64, b: i64| move |v: &[X]| a * v[0] + b * v[1];
    assert_eq!(alike(2, -3..=3).with(|v| total(2, -3)(v).at_most(-4)).count(), 16);
    assert_eq!(alike(2, -3..=3).with(|v| total(1, 1)(v).equals(-2)).count(), 5);
    assert_eq!(alike(2, -3..=3).with(|v| total(0, 2)(v).at_most(-4)).count(), 14);
    assert_eq!(alike(2, -3..=3).with(|v| total(0, 0)(v).equals(1)).count(), 0);
}

#[test]
fn e15_rounding() {
    // Terms that are fixed at zero take the same sums through the propagators for longer ones.
    for zeros in [0, 2, 5] {
        let x = || over([-5..=5].into_iter().chain(vec![0..=0; zeros]));
        let times = |factor: i64, v: &[X]| linear(v.iter().map(|&x| (factor, x)));
        let values = |case: Case| case.solutions().iter().map(|it| it[0]).collect::<Vec<_>>();
        assert_eq!(values(x().with(|v| times(4, v).at_most(-7))), Vec::from_iter(-5..=-2));
        assert_eq!(values(x().with(|v| times(4, v).at_least(-7))), Vec::from_iter(-1..=5));
        assert_eq!(values(x().with(|v| times(-4, v).at_most(-7))), Vec::from_iter(2..=5));
        assert_eq!(values(x().with(|v| times(-4, v).at_least(9))), Vec::from_iter(-5..=-3));
        assert_eq!(x().with(|v| times(4, v).equals(-6)).count(), 0);
        assert_eq!(x().with(|v| times(4, v).differs_from(-6)).count(), 11);
    }
}

fn least(case: &Case, objective: impl Into<Sum>) -> Option<i64> {
    case.solver().minimize(objective).unwrap().map(|optimum| optimum.value())
}

#[test]
fn e38_objectives() {
    let case =
        over([-4..=4, -4..=4, -2..=2])
            .with(|v| (3 * v[0] + 5 * v[1]).at_most(7))
            .with_pair(0, 1, |a, b| a != b);
    let [x, y, z] = case.xs[..] else { unreachable!() };
    let best = case.solver().minimize(-2 * x - 3 * y).unwrap().unwrap();
    assert_eq!((best.value(), best.solution().values([x, y])), (-5, vec![4, -1]));
    assert_eq!(least(&case, linear([(0, x)])), Some(0));
    assert_eq!(least(&case, x - z), Some(-6));
    let at_best = case.with(|_| (-2 * x - 3 * y).equals(-5));
    assert_eq!(list(&at_best.solver().project([x, y]), &[x, y]).unwrap(), [[4, -1]]);
}

#[test]
fn e39_extreme_objectives() {
    let cases = [over([[0, MIN + 1, MIN]]), over([[MAX]]), over([1..=3]).with(|v| v[0].at_least(4))];
    assert_eq!(cases.map(|case| least(&case, case.xs[0])), [Some(MIN), Some(MAX), None]);
}
