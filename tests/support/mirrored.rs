//! Random constraints that stay the same when domains are reversed, and some that only just do not.

use arcwise::constraints::{all_different, linear, predicate};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::definitions::{are_distinct, scatter};
use super::rules::{distinct, some_scope};
use super::{Maker, Random, Rule};

pub const MIRRORED: &[Maker] = &[halves, halves, halves, centred_sum, distinct, diagonals];

/// A patternless constraint, and its image with all the domains reversed or all but one. The two are posted
/// together or apart. Now and then the image is left out, or lacks one tuple.
fn halves(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, *[1, 2, 2, 2, 3, 3, 4].choose(random).unwrap(), random);
    let own: Vec<Vec<i64>> = scope.iter().map(|&at| domains[at].clone()).collect();
    let (still, salt, flaw) = (random.random_range(0..12), random.random(), random.random_range(0..12));
    let apart = random.random_bool(if scope.len() == 2 { 0.6 } else { 0.1 });
    let lacking: Vec<i64> = own.iter().filter_map(|domain| domain.choose(random).copied()).collect();
    let half = move |values: &[i64]| scatter(salt, 85, values);
    let image = move |values: &[i64]| {
        let reverse = |at: usize| own[at][own[at].len() - 1 - own[at].binary_search(&values[at]).unwrap()];
        let reversed = (0..values.len()).map(|at| if at == still { values[at] } else { reverse(at) });
        flaw == 0 || half(&reversed.collect::<Vec<_>>()) && (flaw != 1 || values != lacking)
    };
    let both = {
        let image = image.clone();
        move |values: &[i64]| half(values) && image(values)
    };
    Rule::new(format!("halves {still} {salt} {flaw} {apart}"), scope, both.clone(), move |model, xs| {
        if !apart {
            return model.add(predicate(xs, both.clone()));
        }
        // Backwards, since a pair may be stated either way round.
        let (backwards, image) = (Vec::from_iter(xs.iter().copied().rev()), image.clone());
        model.add(predicate(backwards, move |values: &[i64]| {
            image(&Vec::from_iter(values.iter().copied().rev()))
        }));
        model.add(predicate(xs, half))
    })
}

/// A sum that is usually equal to the middle of its range.
fn centred_sum(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, random.random_range(3..=6), random);
    let factors: Vec<i64> = scope.iter().map(|_| *[1, 1, -1, -1, 2, -3].choose(random).unwrap()).collect();
    let ends = |at: usize| domains[at].first().unwrap_or(&0) + domains[at].last().unwrap_or(&0);
    let middle = scope.iter().zip(&factors).map(|(&at, factor)| factor * ends(at)).sum::<i64>() / 2;
    let (target, equal) = (middle + i64::from(random.random_bool(0.1)), random.random_bool(0.85));
    let posted = factors.clone();
    Rule::new(
        format!("centred sum {factors:?} {target} {equal}"),
        scope,
        move |values| {
            let total: i64 = values.iter().zip(&factors).map(|(a, b)| a * b).sum();
            total == target || total < target && !equal
        },
        move |model, xs| {
            let sum = linear(posted.iter().copied().zip(xs.iter().copied()));
            model.add(if equal { sum.equals(target) } else { sum.at_most(target) })
        },
    )
}

/// Shifted values all differ, and so do those shifted the other way. Now and then one shift is off, or the
/// second constraint is left out.
fn diagonals(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, random.random_range(2..=5), random);
    let up: Vec<i64> = scope.iter().map(|_| random.random_range(-3..=3)).collect();
    let down = up.iter().map(|shift| i64::from(random.random_bool(0.1)) - shift).collect();
    let shifts = if random.random_bool(0.2) { vec![up] } else { vec![up, down] };
    let posted = shifts.clone();
    Rule::new(
        format!("diagonals {shifts:?}"),
        scope,
        move |values| {
            shifts
                .iter()
                .all(|shifts| are_distinct(&Vec::from_iter(values.iter().zip(shifts).map(|(a, b)| a + b))))
        },
        move |model, xs| {
            let mut shifted_differ = |shifts: &Vec<i64>| {
                let shifted: Vec<_> =
                    xs.iter().zip(shifts).map(|(&x, shift)| model.map(x, |x| x + shift)).collect();
                all_different(shifted)
            };
            let (up, down) = (shifted_differ(&posted[0]), posted.get(1).map(shifted_differ));
            if let Some(down) = down {
                model.add(down);
            }
            model.add(up)
        },
    )
}
