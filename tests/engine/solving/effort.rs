//! Shortcuts that change no answer, each on a problem that is out of reach without it. Effort is in nodes.

use arcwise::constraints::{
    Interval, all_different, cardinality, circuit, clause, element, no_overlap_2d, occurrences, regular_fn,
    sum, table,
};
use arcwise::{BigUint, CountingMethod, Model, SearchMethod, Var};

#[test]
fn the_search_finds_the_corner_that_has_no_solution() -> arcwise::Result<()> {
    // With and without more domains than fit in registers.
    for easy in [60, 600] {
        let mut model = Model::new();
        let ring = model.vars(easy, 0..3);
        for step in 1..5 {
            (0..easy)
                .for_each(|at| _ = model.binary_fn(ring[at], ring[(at + step) % easy], |a, b| a + b < 4));
        }
        let pigeons = model.vars(5, 0..4);
        for (at, &pigeon) in pigeons.iter().enumerate() {
            pigeons[..at].iter().for_each(|&other| _ = model.binary_fn(pigeon, other, |a, b| a != b));
        }
        assert!(model.solver()?.node_limit(20_000).solve()?.is_none());
    }
    Ok(())
}

#[test]
fn the_smallest_domain_is_decided_first() -> arcwise::Result<()> {
    for sizes in [[7, 2, 5, 3], [60, 9, 33, 17], [3000, 65, 700, 130]] {
        let mut model = Model::new();
        let xs = sizes.map(|size| model.var(0..size));
        model.add(all_different(xs));
        assert_eq!(model.solver()?.solve()?.unwrap().values(xs), [3, 0, 2, 1]);
    }
    Ok(())
}

/// Listing has to visit every solution, so it shows the size of the whole tree.
#[test]
fn a_count_searches_one_of_each_two_mirror_images() -> arcwise::Result<()> {
    let mut magic = Model::new();
    let cells = magic.vars(8, 1..=8);
    magic.add(all_different(&cells));
    cells.chunks(4).for_each(|line| _ = magic.add(sum(line).equals(18)));

    // Its gaps stay as they are in the mirror.
    let mut intervals = Model::new();
    let notes = intervals.vars(8, 0..8i64);
    let gaps: Vec<_> =
        notes.windows(2).map(|it| intervals.map2(it[0], it[1], |a, b| (a - b).abs())).collect();
    intervals.add(all_different(notes));
    intervals.add(all_different(gaps));

    // Its two all-different constraints are each other's images.
    let mut mapped = Model::new();
    let rows = mapped.vars(8, 0..8i64);
    for slope in [0, 1, -1] {
        let lines: Vec<_> =
            (0..).zip(&rows).map(|(at, &row)| mapped.map(row, |row| row + slope * at)).collect();
        mapped.add(all_different(lines));
    }

    // Its two constraints on a pair are each other's images.
    let mut diagonals = Model::new();
    let rows = diagonals.vars(8, 0..8);
    diagonals.add(all_different(&rows));
    for (left, right) in (0..8).flat_map(|right| (0..right).map(move |left| (left, right))) {
        diagonals.binary_fn(rows[left], rows[right], |a, b| a + left != b + right);
        diagonals.binary_fn(rows[right], rows[left], |b, a| a + right != b + left);
    }

    for (model, solutions) in [(magic, 8 * 24 * 24), (intervals, 40), (mapped, 92), (diagonals, 92)] {
        let solver = model.solver()?.count_by(CountingMethod::Search);
        let (listed, whole) = solver.measure(|solver| solver.solutions().count());
        let (count, half) = solver.measure(|solver| solver.count());
        assert_eq!((listed, count?), (solutions, solutions.into()));
        assert!(10 * half.nodes < 7 * whole.nodes, "{} of {}", half.nodes, whole.nodes);
    }
    Ok(())
}

/// Without its summary, a constraint would keep apart all the assignments of its scope.
#[test]
fn each_constraint_merges_partial_assignments() -> arcwise::Result<()> {
    type Post = fn(&mut Model, &[Var<i64>]);
    let all = 1u64 << 40;
    let cases: [(Post, u64); 8] = [
        (|model, xs| _ = model.add(clause(xs.iter().map(|x| x.is(1)))), all - 1),
        (|model, xs| _ = model.add(clause(xs[..16].iter().map(|x| x.is(1)))), all - (1 << 24)),
        (|model, xs| _ = model.add(occurrences(xs, 1).at_least(2)), all - 41),
        (|model, xs| _ = model.add(sum(xs).differs_from(1)), all - 40),
        (|model, xs| _ = model.add(sum(&xs[1..]).at_least(1)).only_if(xs[0].is(1)), all - 1),
        (|model, xs| _ = model.add(regular_fn(xs, 0, |odd, bit| Some(odd ^ bit), |&odd| odd == 1)), all / 2),
        (
            |model, xs| {
                let rows = (0..1i64 << 16).filter(|row| row.count_ones() % 2 == 1);
                model
                    .add(table(&xs[..16], rows.map(|row| Vec::from_iter((0..16).map(|bit| row >> bit & 1)))));
            },
            all / 2,
        ),
        (
            |model, xs| {
                let index = model.var(0..39);
                model.add(element(&xs[1..], index, xs[0]));
            },
            39 * all / 2,
        ),
    ];
    for (number, (post, expected)) in cases.into_iter().enumerate() {
        let mut model = Model::new();
        let xs = model.vars(40, 0..2);
        post(&mut model, &xs);
        let solver = model.solver()?.count_by(CountingMethod::Decomposition).node_limit(10_000);
        assert_eq!(solver.count().ok(), Some(expected.into()), "case {number}");
    }
    Ok(())
}

#[test]
fn the_circuits_of_a_long_ladder_are_counted_by_their_paths() -> arcwise::Result<()> {
    let mut model = Model::new();
    let next = Vec::from_iter((0..80i64).map(|node| model.var([node - 2, node ^ 1, node + 2])));
    model.add(circuit(&next));
    let solver = model.solver()?.count_by(CountingMethod::Decomposition).node_limit(10_000);
    let (count, statistics) = solver.measure(|solver| solver.count());
    // Round the outside, one way or the other.
    assert_eq!(count?, BigUint::from(2u8));
    assert!(statistics.propagations > 0);
    Ok(())
}

#[test]
fn a_long_cardinality_leaves_enough_variables_for_its_minimums() -> arcwise::Result<()> {
    let mut model = Model::new();
    let xs = model.vars(9000, 0..10);
    model.add(cardinality(&xs, (0..10).map(|value| (value, 800..=1000))));
    let solver = model.solver()?.search_by(SearchMethod::Backtracking).branch_in_order(&xs);
    let (solution, statistics) = solver.node_limit(9000).measure(|solver| solver.solve());
    let values = solution?.unwrap().values(&xs);
    let counts = Vec::from_iter((0..10).map(|value| values.iter().filter(|&&it| it == value).count()));
    assert_eq!((counts, statistics.failures), ([[1000; 5], [800; 5]].concat(), 0));
    Ok(())
}

#[test]
fn a_list_starts_from_a_solution_that_backtracking_cannot_find() -> arcwise::Result<()> {
    let (mut model, widths) = (Model::new(), Vec::from_iter((0..100).map(|index| 10 + index * 37 % 90)));
    let lefts = Vec::from_iter((0..100).map(|index| model.int_var(30 * index..=30 * index + 600)));
    let bottoms = model.int_vars(100, 0..=200);
    let to_sides =
        |index: usize| (Interval::new(lefts[index], widths[index]), Interval::new(bottoms[index], 40));
    model.add(no_overlap_2d((0..100).map(to_sides)));
    let solver = model.solver()?.node_limit(30_000);
    assert!(solver.search_by(SearchMethod::Backtracking).solutions().next().unwrap().is_err());
    let mut distinct = std::collections::BTreeSet::new();
    for solution in solver.solutions().take(20) {
        let (xs, ys) = solution.map(|it| (it.values(&lefts), it.values(&bottoms)))?;
        let is_before = |a: usize, b: usize| xs[a] + widths[a] <= xs[b] || ys[a] + 40 <= ys[b];
        assert!((0..100).all(|a| (0..a).all(|b| is_before(a, b) || is_before(b, a))));
        distinct.insert((xs, ys));
    }
    assert_eq!(distinct.len(), 20);
    Ok(())
}
