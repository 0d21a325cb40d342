//! The statements on variables that no other peer than Gecode reads.

use arcwise::constraints::{
    all_different_except, bin_packing, cardinality, circuit, clause, element, inverse, lex_less,
    lex_less_or_equal, occurrences, predicate, regular,
};
use arcwise::{Model, Var};

/// Posts a statement, and says whether it is one of these.
pub fn post(model: &mut Model, xs: &mut Vec<Var<i64>>, word: &str, numbers: &[i64]) -> bool {
    let x = |number: i64| xs[number as usize];
    let all = |numbers: &[i64]| numbers.iter().map(|&number| x(number)).collect::<Vec<_>>();
    let (first_half, second_half) = numbers.split_at(numbers.len() / 2);
    match (word, numbers) {
        ("quotient", &[a, divisor]) => xs.push(model.map(x(a), |a| a.abs() / divisor)),
        ("larger", &[a, b]) => xs.push(model.map2(x(a), x(b), |a, b| *a.max(b))),
        ("circuit", scope) => _ = model.add(circuit(all(scope))),
        ("element", &[index, result, ref array @ ..]) => {
            _ = model.add(element(all(array), x(index), x(result)))
        }
        ("lookup", &[index, result, ref array @ ..]) => _ = model.add(element(array, x(index), x(result))),
        ("clause", choices) => {
            let choice = |it: &[i64]| if it[2] == 1 { x(it[0]).is(it[1]) } else { x(it[0]).is_not(it[1]) };
            model.add(clause(choices.chunks(3).map(choice)));
        }
        ("occurrences" | "occurrences_var", &[test, value, target, ref scope @ ..]) => {
            let count = occurrences(all(scope), value);
            let target: arcwise::constraints::Target =
                if word == "occurrences" { target.into() } else { x(target).into() };
            model.add(match test {
                0 => count.equals(target),
                1 => count.differs_from(target),
                2 => count.at_most(target),
                _ => count.at_least(target),
            });
        }
        ("regular", &[length, accepting, ref rest @ ..]) => {
            let (scope, rest) = rest.split_at(length as usize);
            let (accepting, moves) = rest.split_at(accepting as usize);
            let moves = moves.chunks(3).map(|it| (it[0], it[1], it[2]));
            model.add(regular(all(scope), 0, moves, accepting.iter().copied()));
        }
        ("checksum", &[modulus, remainder, ref scope @ ..]) => {
            let total =
                |values: &[i64]| values.iter().zip(1..).map(|(value, place)| value * place).sum::<i64>();
            model.add(predicate(all(scope), move |values: &[i64]| {
                total(values).rem_euclid(modulus) == remainder
            }));
        }
        ("cardinality", &[length, ref rest @ ..]) => {
            let (scope, counts) = rest.split_at(length as usize);
            model.add(cardinality(
                all(scope),
                counts.chunks(3).map(|it| (it[0], it[1] as usize..=it[2] as usize)),
            ));
        }
        ("distinct_except", &[value, ref scope @ ..]) => {
            _ = model.add(all_different_except(all(scope), value))
        }
        ("inverse", _) => _ = model.add(inverse(all(first_half), all(second_half))),
        ("lex_less", _) => _ = model.add(lex_less(all(first_half), all(second_half))),
        ("lex_less_or_equal", _) => _ = model.add(lex_less_or_equal(all(first_half), all(second_half))),
        ("bin_packing", &[item_count, ref rest @ ..]) => {
            let (items, loads) = rest.split_at(2 * item_count as usize);
            let (bins, sizes) = items.split_at(item_count as usize);
            model.add(bin_packing(all(bins), sizes, all(loads)));
        }
        _ => return false,
    }
    true
}
