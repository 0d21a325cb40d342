//! Arithmetic and conditions against plain arithmetic, on bitsets and on ranges.

use arcwise::constraints::{abs, max, min, sum};
use arcwise::limits::MAX_BOUND;
use arcwise::testing::Harness;
use arcwise::{Condition, Error, Mistake, Model, Sum, Var};
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::expressions::{Formula, Number, widen};
use crate::support::numeric::generate_resource;
use crate::support::{Random, config};

type Definition = fn(i64, i64) -> Option<i64>;

#[test]
fn each_operation_is_exact_across_signs_and_zero() {
    type Operation = fn(Var<i64>, Var<i64>) -> Sum;
    let operations: [(Operation, Definition); 7] = [
        (|x, y| x * y, |x, y| Some(x * y)),
        (|x, _| x * x, |x, _| Some(x * x)),
        (|x, y| x / y, i64::checked_div),
        (|x, y| x % y, i64::checked_rem),
        (|x, _| abs(x), |x, _| Some(x.abs())),
        (|x, y| min([x, y]), |x, y| Some(x.min(y))),
        (|x, y| max([x + 1, -y, 2.into()]), |x, y| Some((x + 1).max(-y).max(2))),
    ];
    for (build, evaluate) in operations {
        for domains in [[-6..=7, -3..=4, -9..=9], [0..=12, 1..=5, 0..=14], [-11..=-1, -4..=0, -5..=12]] {
            let holds = |values: &[i64]| evaluate(values[0], values[1]) == Some(values[2]);
            let harness = Harness::new(domains).rounds(64);
            harness.check(|model, xs| _ = model.add(build(xs[0], xs[1]).equals(xs[2])), holds).unwrap();
            let post_wide = |model: &mut Model, xs: &[Var<i64>]| {
                let [x, y, z] = [0, 1, 2].map(|index| widen(model, xs[index]));
                model.add(build(x, y).equals(z));
            };
            harness.check(post_wide, holds).unwrap();
        }
    }
}

/// So many arguments that only those that changed are read.
#[test]
fn a_long_maximum_is_exact() {
    let shifts = || (0..54).map(|index| (index % 3, -((index * 7 % 5) as i64)));
    let holds = |it: &[i64]| shifts().map(|(var, shift)| it[var] + shift).fold(1, i64::max) == it[3];
    let harness = Harness::new([0..=7, 0..=7, 1..=8, 0..=7]).rounds(32);
    for is_wide in [false, true] {
        let post = |model: &mut Model, xs: &[Var<i64>]| {
            let xs = Vec::from_iter(xs.iter().map(|&x| if is_wide { widen(model, x) } else { x }));
            // Copies, since a variable that is there twice would make the filter run until nothing changes.
            let copies =
                Vec::from_iter(shifts().map(|(var, shift)| Sum::from(model.derive_var(xs[var] + shift))));
            model.add(max([Sum::from(1)].into_iter().chain(copies)).equals(xs[3]));
        };
        harness.check(post, holds).unwrap();
    }
}

#[test]
fn a_long_chain_of_differences_takes_linear_work() -> arcwise::Result<()> {
    let (mut model, length, horizon) = (Model::new(), 4000, 1_000_000_000);
    let xs = model.int_vars(length, 0..=horizon);
    let links = (0..length - 1).map(|index| index * 1009 % (length - 1));
    links.for_each(|index| _ = model.add((xs[index] + 7).at_most(xs[index + 1])));
    let solver = model.solver()?;
    let (domains, statistics) = solver.measure(|solver| solver.propagate());
    let (domains, slack) = (domains?.unwrap(), horizon - 7 * (length as i64 - 1));
    assert!((0..).step_by(7).zip(&xs).all(|(min, &x)| domains.bounds(x) == (min, min + slack)));
    assert!(statistics.propagations < 50 * length as u64, "{statistics}");
    let last = solver.given(xs[0], 5).stress_learning(None, true).minimize(xs[length - 1])?;
    assert_eq!(last.unwrap().value(), horizon - slack + 5);
    Ok(())
}

#[test]
fn small_operands_are_domain_consistent() {
    let harness = Harness::new([-4..=4i64, -3..=5, -9..=9]).domain_consistent();
    harness
        .check(|model, xs| _ = model.add((xs[0] * xs[1]).equals(xs[2])), |it| it[0] * it[1] == it[2])
        .unwrap();
    harness
        .check(
            |model, xs| _ = model.add(abs(xs[0] - xs[1]).equals(xs[2])),
            |it| (it[0] - it[1]).abs() == it[2],
        )
        .unwrap();
}

fn list_assignments(domains: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let extend = |all: Vec<Vec<i64>>, domain: &Vec<i64>| {
        all.iter().flat_map(|it| domain.iter().map(|&value| [&it[..], &[value]].concat())).collect()
    };
    domains.iter().fold(vec![Vec::new()], extend)
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn random_conditions_pass_the_harness(seed: u64, is_wide: bool) {
        let formula = Formula::generate(2, 3, &mut Random::seed_from_u64(seed));
        let post = |model: &mut Model, xs: &[Var<i64>]| {
            let first = if is_wide { model.derive_var(xs[0] + 5000 * Sum::from(xs[1].is(0) & xs[1].is_not(0))) } else { xs[0] };
            model.add(formula.build(&[first, xs[1], xs[2]]));
        };
        let harness = Harness::new([vec![-3, -2, -1, 0, 1, 2, 3, 4], vec![-2, 0, 1, 5], vec![0, 1, 2]]).rounds(24);
        harness.check(post, |values| formula.holds(values)).unwrap();
    }
}

proptest! {
    #![proptest_config(config(400))]

    /// Each variable has a few values, at any magnitude, in a declared range that may be far wider.
    #[test]
    fn every_query_agrees_with_brute_force(seed: u64) {
        let (random, mut model) = (&mut Random::seed_from_u64(seed), Model::new());
        let (mut vars, mut domains) = (Vec::new(), Vec::new());
        for _ in 0..4 {
            let first = *[-2, -2, -3, 0, 0, 1, 1 << 31, MAX_BOUND - 4, -MAX_BOUND].choose(random).unwrap();
            let (last, margin) = (first + random.random_range(0..5), *[0, 0, 600, 1 << 30].choose(random).unwrap());
            let var = model.int_var((first - margin).max(-MAX_BOUND)..=(last + margin).min(MAX_BOUND));
            model.add(var.at_least(first) & var.at_most(last));
            vars.push(var);
            domains.push(Vec::from_iter(first..=last));
        }
        let formulas: Vec<_> = (0..random.random_range(1..4)).map(|_| Formula::generate(2, 4, random)).collect();
        formulas.iter().for_each(|formula| _ = model.add(formula.build(&vars)));
        let resource = random.random_bool(0.5).then(|| generate_resource(&domains, random));
        resource.iter().for_each(|rule| _ = rule.post(&mut model, &vars));
        let solver = match model.solver() {
            Err(Error::Mistake { mistake: Mistake::Overflow(_), .. }) => return Ok(()),
            solver => solver?,
        };
        let mut expected = list_assignments(&domains);
        expected.retain(|values| formulas.iter().all(|formula| formula.holds(values)));
        expected.retain(|values| resource.iter().all(|rule| rule.holds(values)));
        let mut listed = solver.threads(random.random_range(1..=2)).solutions().map(|it| Ok(it?.values(&vars))).collect::<arcwise::Result<Vec<_>>>()?;
        listed.sort();
        prop_assert_eq!(&listed, &expected, "{:?} {:?}", domains, formulas);
        prop_assert_eq!(solver.count()?, expected.len().into());
        let shard_counts = (0..2).map(|index| solver.shard(index, 2).count());
        prop_assert_eq!(shard_counts.sum::<arcwise::Result<arcwise::BigUint>>()?, expected.len().into());
        let mut firsts: Vec<_> = expected.iter().map(|values| values[0]).collect();
        firsts.dedup();
        prop_assert_eq!(solver.project([vars[0]]).count()?, firsts.len().into());
        let possible = solver.possible_values()?.map(|it| it.values(vars[0]).copied().collect::<Vec<_>>());
        prop_assert_eq!(possible.unwrap_or_default(), firsts);
        let with_first = expected.iter().filter(|values| values[1] == domains[1][0]).count();
        prop_assert_eq!(solver.marginals()?.count(vars[1], &domains[1][0]), with_first.into());
        // Without its bounds, a variable may be too wide to refute a nonlinear constraint on.
        match solver.time_limit(std::time::Duration::from_millis(300)).conflict() {
            Err(Error::Stopped(_)) => {}
            conflict => prop_assert_eq!(conflict?.is_some(), expected.is_empty()),
        }
        prop_assert!(solver.samples().take(2).all(|it| expected.contains(&it.unwrap().values(&vars))));

        let objective = Number::generate(2, 4, random);
        let least = expected.iter().filter_map(|values| objective.evaluate(values)).min();
        for solver in [solver.stress_learning(None, random.random()), solver] {
            prop_assert_eq!(solver.uniqueness()?.is_unique(), expected.len() == 1);
            match solver.minimize(objective.build(&vars)) {
                Err(Error::Mistake { mistake: Mistake::Overflow(_), .. }) => {}
                optimum => prop_assert_eq!(optimum?.map(|it| i128::from(it.value())), least),
            }
        }
    }
}

#[test]
fn a_cycle_of_differences_fails_at_once() -> arcwise::Result<()> {
    for length in [3, 500] {
        let mut model = Model::new();
        let (xs, closes) = (model.int_vars(length, 0..=1_000_000_000_000_000), model.var([false, true]));
        xs.windows(2).for_each(|pair| _ = model.add((pair[0] + 1).at_most(pair[1])));
        model.add((xs[length - 1] + 1).at_most(xs[0])).only_if(closes);
        let solver = model.solver()?.given(closes, true);
        assert_eq!(solver.count()?, 0u8.into());
        assert!(solver.stress_learning(None, false).solve()?.is_none());
    }
    let mut model = Model::new();
    let x = model.int_var(-MAX_BOUND..=MAX_BOUND);
    model.add(x.equals(abs(x) + 1));
    assert!(model.solver()?.solve()?.is_none());
    Ok(())
}

#[test]
fn factors_and_remainders_are_found_in_wide_ranges() -> arcwise::Result<()> {
    let mut model = Model::new();
    let (x, y) = (model.int_var(0..=5_041_000), model.int_var(0..=5_041_000));
    model.add((x * y).equals(504_100));
    assert_eq!(model.solver()?.count()?, 27u8.into());

    let mut model = Model::new();
    let (x, y) = (model.int_var(2..=1_000_000_000_000), model.int_var(2..=1_000_000_000_000));
    model.add((x * y).equals(999_983 * 1_000_003) & x.at_most(y));
    assert_eq!(model.solver()?.solve()?.unwrap().values([x, y]), [999_983, 1_000_003]);

    let (mut model, expected) = (Model::new(), 876_543_210_987i64);
    let time = model.int_var(0..=1_000_000_000_000);
    [997i64, 1009, 1013, 1019]
        .iter()
        .for_each(|modulus| _ = model.add((time % modulus).equals(expected % modulus)));
    let solver = model.solver()?.node_limit(100);
    assert_eq!((solver.count()?, solver.solve()?.unwrap()[time]), (1u8.into(), expected));
    Ok(())
}

#[test]
fn too_many_values_are_an_error_that_names_the_variable() {
    let mut model = Model::new();
    let (x, y) = (model.int_var(0..=1 << 40), model.int_var(0..=1 << 40));
    model.name(x, "distance");
    assert_eq!(model.solver().unwrap().count().unwrap(), arcwise::BigUint::from((1u64 << 40) + 1).pow(2));
    model.add(x.at_most(y));
    let solver = model.solver().unwrap();
    let (mut with_closure, mut with_map) = (model.clone(), model);
    with_closure.unary_fn(x, |x| x % 2 == 0);
    with_map.map(x, |x| x % 2);
    let errors = [
        with_closure.solver().err(),
        with_map.solver().err(),
        solver.count().err(),
        solver.marginals().err(),
        solver.possible_values().err(),
    ];
    for error in errors.into_iter().chain([solver.samples().next().unwrap().err()]) {
        assert!(error.unwrap().to_string().contains("too many values to list: distance"));
    }
    assert_eq!(solver.propagate().unwrap().unwrap().bounds(y), (0, 1 << 40));
    assert!(solver.propagate().unwrap().unwrap().to_string().contains("1099511627776}"));
}

#[test]
fn too_many_values_in_all_are_an_error() {
    let mut model = Model::new();
    let xs = model.int_vars(3000, 0..=4_000_000);
    xs.chunks(3).for_each(|it| _ = model.add((it[0] + it[1]).equals(it[2])));
    let error = model.solver().unwrap().possible_values().unwrap_err();
    assert!(matches!(error, Error::Mistake { mistake: Mistake::TooManyValues(_), .. }));
}

#[test]
fn an_overflow_is_an_error() {
    let mut model = Model::new();
    let [x, y] = [(); 2].map(|()| model.int_var(0..=MAX_BOUND));
    for post in [
        |model: &mut Model, x: Var<i64>, y| _ = model.derive_var(x * y),
        |model: &mut Model, x: Var<i64>, y: Var<i64>| _ = model.add((x * x).equals(y * y + 1)),
    ] {
        let mut model = model.clone();
        post(&mut model, x, y);
        assert!(matches!(model.solver(), Err(Error::Mistake { mistake: Mistake::Overflow(_), .. })));
    }
}

#[test]
fn deep_and_shared_expressions_take_linear_time_and_little_stack() -> arcwise::Result<()> {
    let mut model = Model::new();
    let (bits, x) = (model.vars(30_000, [true, false]), model.var(0..3));
    model.add(bits.iter().fold(Condition::constant(false), |parity, bit| parity ^ bit));
    let doubled = (0..100).fold(Condition::from(x.is(1)), |it, _| (it.clone() | x.is(2)) & (it | x.is(0)));
    model.add(doubled);
    let solution = model.solver()?.solve()?.unwrap();
    assert_eq!((solution.values(&bits).iter().filter(|&&bit| bit).count() % 2, solution[x]), (1, 1));
    assert_eq!(solution.iter().count(), 30_001);
    Ok(())
}

#[test]
fn booleans_add_up_in_either_order() {
    let harness = Harness::new([vec![false, true], vec![true, false], vec![true], vec![true, false]])
        .domain_consistent();
    harness
        .check(|model, xs| _ = model.add(sum(xs).at_most(2)), |it| it.iter().filter(|&&it| it).count() <= 2)
        .unwrap();
}

#[test]
fn a_clone_shares_only_the_variables_from_before_it() -> arcwise::Result<()> {
    let mut model = Model::new();
    let shared = model.var(0..4);
    let mut copy = model.clone();
    let (own, other) = (model.var(0..2), copy.var(0..3));
    copy.add(other.at_least(shared));
    assert_eq!((model.solver()?.count()?, copy.solver()?.count()?), (8u8.into(), 6u8.into()));
    assert!(copy.solver()?.given(own, 0).solve().is_err());
    Ok(())
}

#[test]
fn validate_reports_the_first_mistake_as_soon_as_it_is_made() {
    let mut model = Model::new();
    let (x, foreign) = (model.var(0..4), Model::new().var(0..4));
    model.add(x.at_least(9));
    assert!(model.validate().is_ok());
    model.add(x.equals(foreign)).named("first");
    let message = model.validate().unwrap_err().to_string();
    assert!(message.contains("first") && message.contains("foreign variable"), "{message}");
    model.reject("second");
    assert_eq!(model.validate().unwrap_err().to_string(), message);
    assert_eq!(model.solver().unwrap_err().to_string(), message);
}
