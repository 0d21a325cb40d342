//! Models made of many sums, which the engine gathers into batches, against brute force.

use arcwise::constraints::linear;
use arcwise::{Model, Var};
use proptest::prelude::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::support::{Random, config, levels};

struct Rule {
    terms: Vec<(i64, usize)>,
    target: i64,
    equal: bool,
}

impl Rule {
    fn total(&self, values: &[i64]) -> i64 {
        self.terms.iter().map(|&(coefficient, var)| coefficient * values[var]).sum()
    }

    fn holds(&self, values: &[i64]) -> bool {
        self.total(values) == self.target || (!self.equal && self.total(values) < self.target)
    }
}

/// Every solution, checking each rule as soon as its last variable has a value.
fn brute_force(domains: &[Vec<i64>], rules: &[Rule]) -> Vec<Vec<i64>> {
    let mut starts = vec![Vec::new()];
    for (var, domain) in domains.iter().enumerate() {
        let due: Vec<_> =
            rules.iter().filter(|rule| rule.terms.iter().map(|term| term.1).max() == Some(var)).collect();
        let longer =
            starts.iter().flat_map(|start| domain.iter().map(move |&value| [&start[..], &[value]].concat()));
        starts = longer.filter(|values| due.iter().all(|rule| rule.holds(values))).collect();
    }
    starts
}

/// Each variable after the first few follows from earlier ones, so that there are many rules and some solutions.
fn system(random: &mut Random) -> (Vec<Vec<i64>>, Vec<Rule>) {
    let (mut domains, mut planted, mut rules) = (Vec::new(), Vec::new(), Vec::new());
    let coefficients = *[&[1, -1][..], &[1, -1, 1, -1, 2, -3], &[1, -7, 1 << 58]].choose(random).unwrap();
    let longest = if coefficients.len() == 3 { 2 } else { random.random_range(2..12) };
    for var in 0..random.random_range(6..40) {
        let size = if var < 4 {
            random.random_range(2..6)
        } else {
            *[2, 3, 5, 9, 31, 32, 33, 64, 100].choose(random).unwrap()
        };
        let (least, gaps) = (random.random_range(-2..2), random.random_bool(0.2));
        let domain: Vec<i64> = (least..least + size)
            .filter(|_| !gaps || random.random_bool(0.7))
            .chain([least + size])
            .collect();
        planted.push(*domain[..domain.len().min(4)].choose(random).unwrap());
        domains.push(domain);
        for equal in [true, false].into_iter().filter(|&equal| var >= 4 && (equal || var % 3 == 0)) {
            let mut others: Vec<usize> = (0..var).collect();
            others.shuffle(random);
            others.truncate(random.random_range(2..=longest));
            let mut terms: Vec<_> =
                others.into_iter().map(|other| (*coefficients.choose(random).unwrap(), other)).collect();
            // Only the small variables get a huge coefficient, so that the reference cannot overflow.
            terms.iter_mut().filter(|term| term.1 >= 4).for_each(|term| term.0 %= 1 << 20);
            terms.push((*[1, -1].choose(random).unwrap(), var));
            let mut rule = Rule { terms, target: 0, equal };
            rule.target = rule.total(&planted) + if equal { 0 } else { random.random_range(0..20) };
            rules.push(rule);
        }
    }
    (domains, rules)
}

/// Items in bins with little room to spare, in one or two dimensions. A few items may be left out.
fn generate_packing(random: &mut Random, item_count: usize, bin_count: usize) -> (Vec<Vec<i64>>, Vec<Rule>) {
    let mut rules = Vec::new();
    for item in 0..item_count {
        let terms = (0..bin_count).map(|bin| (1, item * bin_count + bin)).collect();
        rules.push(Rule { terms, target: 1, equal: random.random_bool(0.95) });
    }
    for _ in 0..random.random_range(1..=2) {
        let weights: Vec<i64> = (0..item_count).map(|_| random.random_range(2..12)).collect();
        for bin in 0..bin_count {
            let mut draw_term =
                |item| (weights[item] + i64::from(random.random_bool(0.1)), item * bin_count + bin);
            let terms = (0..item_count).map(&mut draw_term).collect();
            let target = weights.iter().sum::<i64>() / bin_count as i64 + random.random_range(0..4);
            rules.push(Rule { terms, target, equal: false });
        }
    }
    (vec![vec![0, 1]; item_count * bin_count], rules)
}

fn build_model(domains: &[Vec<i64>], rules: &[Rule]) -> (Model, Vec<Var<i64>>) {
    let mut model = Model::new();
    let xs: Vec<Var<i64>> = domains.iter().map(|domain| model.var(domain.clone())).collect();
    for Rule { terms, target, equal } in rules {
        let sum = linear(terms.iter().map(|&(coefficient, var)| (coefficient, xs[var])));
        model.add(if *equal { sum.equals(*target) } else { sum.at_most(*target) });
    }
    (model, xs)
}

#[test]
fn items_that_outweigh_their_bins_fail_without_search() {
    let (domains, mut rules) = generate_packing(&mut Random::seed_from_u64(1), 30, 5);
    rules.iter_mut().for_each(|rule| if rule.target == 1 { rule.equal = true } else { rule.target -= 5 });
    assert!(build_model(&domains, &rules).0.solver().unwrap().propagate().unwrap().is_none());
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn packings_agree_with_brute_force(seed: u64, item_count in 4..8usize, bin_count in 2..4usize) {
        let (domains, rules) = generate_packing(&mut Random::seed_from_u64(seed), item_count, bin_count);
        let ((model, xs), expected) = (build_model(&domains, &rules), brute_force(&domains, &rules));
        let solver = model.solver().unwrap();
        let mut found: Vec<_> = solver.solutions().map(|solution| solution.unwrap().values(&xs)).collect();
        found.sort();
        prop_assert_eq!(solver.count().unwrap(), expected.len().into());
        prop_assert_eq!(solver.conflict().unwrap().is_some(), expected.is_empty());
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn systems_of_sums_agree_with_brute_force(seed: u64) {
        let (domains, rules) = system(&mut Random::seed_from_u64(seed));
        let (model, xs) = build_model(&domains, &rules);
        let (expected, mut fixpoints) = (brute_force(&domains, &rules), Vec::new());
        for level in levels() {
            let solver = model.solver_on(level).unwrap();
            let mut found: Vec<_> = solver.solutions().map(|solution| solution.unwrap().values(&xs)).collect();
            found.sort();
            prop_assert_eq!(&found, &expected);
            fixpoints.push(solver.propagate().unwrap().unwrap().to_string());
        }
        // The older instruction sets have no batches, and those must prune exactly as much.
        prop_assert!(fixpoints.iter().all(|fixpoint| *fixpoint == fixpoints[0]));
    }
}

#[test]
fn restarts_do_not_disturb_a_count() {
    let (model, marks) = crate::support::puzzles::golomb(9);
    let mut restarts = 0;
    for length in 44..=47 {
        let solver = model.solver().unwrap().given(marks[8], length);
        let (count, statistics) = solver.measure(|solver| solver.solutions().count());
        assert_eq!(count, solver.branch_in_order(&marks).solutions().count());
        // The shortest ruler with nine marks is unique but for its mirror image.
        assert_eq!(count == 2, length == 44);
        restarts += statistics.restarts;
    }
    assert!(restarts > 0);
}
