//! Work follows the live values and the sum of the independent components.

use arcwise::constraints::{all_different, linear, regular};
use arcwise::{BigUint, Model, Solver, Var};

use crate::support::puzzles::QUEENS;

fn build_boards(board_count: usize) -> (Solver, Vec<Var<i64>>) {
    let mut model = Model::new();
    let rows = model.vars(10 * board_count, 0..10i64);
    for board in rows.chunks(10) {
        for (first, second) in (0..10).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let distance = (second - first) as u64;
            model.binary_fn(board[first], board[second], |a, b| a != b && a.abs_diff(*b) != distance);
        }
    }
    (model.solver().unwrap(), rows)
}

#[test]
fn independent_boards_cost_their_sum() -> arcwise::Result<()> {
    let (one, one_rows) = build_boards(1);
    let (three, rows) = build_boards(3);
    let weigh =
        |rows: &[Var<i64>]| linear((0..).zip(rows).map(|(index, &row)| ((index % 10) * (index % 10), row)));
    let (expected, count_work) = (one.marginals()?, one.measure(|it| it.marginals()).1.nodes);
    let (best, work) = one.measure(|it| it.maximize(weigh(&one_rows)));
    let limited = three.node_limit(10 * count_work);
    assert_eq!(limited.count()?, BigUint::from(QUEENS[10]).pow(3));
    assert_eq!(limited.marginals()?.count(rows[23], &4), expected.count(one_rows[3], &4) * QUEENS[10].pow(2));
    assert!(limited.samples().next().unwrap().is_ok());
    let optimum = three.node_limit(20 * work.nodes).maximize(weigh(&rows))?;
    assert_eq!(optimum.unwrap().value(), 3 * best?.unwrap().value());
    Ok(())
}

#[test]
fn permutations_are_counted_past_64_bits() -> arcwise::Result<()> {
    for size in [26u32, 30, 64] {
        let mut model = Model::new();
        let xs = model.vars(size as usize, 0..size);
        model.add(all_different(&xs));
        assert_eq!(model.solver()?.node_limit(1000).count()?, (1..=size).map(BigUint::from).product());
    }
    Ok(())
}

#[test]
fn marginals_take_memory_for_live_values_only() -> arcwise::Result<()> {
    let mut model = Model::new();
    let xs = model.vars(60, 0..4_000_000);
    xs.iter().for_each(|x| _ = model.add(x.at_most(1)));
    let marginals = model.solver()?.marginals()?;
    assert_eq!([1, 2].map(|value| marginals.count(xs[59], &value)), [(1u64 << 59).into(), BigUint::ZERO]);
    Ok(())
}

/// Words of `3 × gap` bits without two ones `gap` apart are `gap` chains of three bits, each with 5 choices.
#[test]
fn a_nondeterministic_automaton_counts_words() -> arcwise::Result<()> {
    let (mut model, gap) = (Model::new(), 12u32);
    let bits = model.vars(3 * gap as usize, [0, 1]);
    let any_bit = |(from, to)| [(from, 0, to), (from, 1, to)];
    let moves =
        (1..gap).map(|state| (state, state + 1)).chain([(0, 0), (gap + 1, gap + 1)]).flat_map(any_bit);
    model.add(regular(&bits, 0, moves.chain([(0, 1, 1), (gap, 1, gap + 1)]), [gap + 1]));
    assert_eq!(model.solver()?.count()?, ((1 << (3 * gap)) - 5u64.pow(gap)).into());
    Ok(())
}
