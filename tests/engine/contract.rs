//! The calls that programs outside the repository are written against, spelt as users spell them.

use std::time::Duration;

use arcwise::constraints::{
    all_different, circuit, clause, element, linear, occurrences, predicate, sum, table,
};
use arcwise::{
    BigUint, BinaryConstraint, Conflict, Domains, Error, Marginals, Model, Optimum, Result, Solution, Solver,
    UnaryConstraint, Var,
};

struct Follows;

impl BinaryConstraint<u8> for Follows {
    fn allows(&self, before: &u8, after: &u8) -> bool {
        (before + 1) % 10 == *after
    }
}

/// Borrows, and is not `Send`.
struct OneOf<'a>(&'a std::rc::Rc<[u8]>);

impl UnaryConstraint<u8> for OneOf<'_> {
    fn allows(&self, value: &u8) -> bool {
        self.0.contains(value)
    }
}

#[test]
fn answers_own_their_data_and_cross_threads() {
    fn shareable<T: Clone + Send + Sync + std::fmt::Debug + 'static>() {}
    let _ = [
        shareable::<Solver>,
        shareable::<Solution>,
        shareable::<Domains>,
        shareable::<Marginals>,
        shareable::<Optimum>,
        shareable::<Conflict>,
        shareable::<Error>,
        shareable::<Var<String>>,
    ];
    let solution = {
        let mut model = Model::new();
        let word = model.var(["arc".to_string()]);
        model.solver().unwrap().solve().unwrap().map(|solution| (solution, word))
    };
    let read = std::thread::spawn(move || solution.map(|(solution, word)| solution[word].clone()));
    assert_eq!(read.join().unwrap().as_deref(), Some("arc"));
}

#[test]
fn every_question_on_one_model() -> Result<()> {
    let mut model = Model::new();
    let digits = model.vars(3, 0..10u8);
    model.binary(digits[0], digits[1], Follows).named("one press");
    model.binary_fn(digits[1], digits[2], |a, b| a < b).named(String::from("rising"));
    model.unary(digits[2], OneOf(&[2, 4, 6, 8].into()));
    model.add(all_different(&digits));
    let solver = model.solver()?.time_limit(Duration::MAX).node_limit(u64::MAX).threads(2).seed(1);

    // The middle digit is any below the last: 2 + 4 + 6 + 8 ways.
    assert_eq!(solver.count()?, BigUint::from(20u8));
    assert_eq!(solver.count_up_to(7)?, 7);
    assert_eq!(solver.solutions().collect::<Result<Vec<_>>>()?.len(), 20);
    assert_eq!(solver.project(&digits[2..]).count()?, 4u8.into());
    assert_eq!(solver.branch_on(&digits).given_all([(digits[0], 6)]).solve()?.unwrap()[digits[2]], 8);
    assert!(solver.propagate()?.unwrap().values(digits[2]).eq(&[2, 4, 6, 8]));
    assert!(solver.possible_values()?.unwrap().values(digits[0]).eq(&[0, 1, 2, 3, 4, 5, 6, 9]));
    assert_eq!(solver.marginals()?.count(digits[2], &6), 6u8.into());
    assert!(solver.samples().next().unwrap()?.get(digits[2]).is_some_and(|last| last % 2 == 0));
    assert_eq!(solver.maximize(digits[1])?.unwrap().value(), 7);
    assert_eq!(solver.minimize(2 * digits[0] - digits[2])?.unwrap().solution()[digits[2]], 8);
    assert!(solver.conflict()?.is_none());
    assert!(solver.why_not(digits[0], &8)?.unwrap().names().eq(["one press", "rising"]));
    assert!(matches!(solver.node_limit(0).solve(), Err(Error::Stopped(_))));
    Ok(())
}

#[test]
fn every_constraint_on_one_model() -> Result<()> {
    let mut model = Model::new();
    let next = model.vars(3, 0..3usize);
    let (colours, colour) = (model.vars(3, ["red", "blue"]), model.var(["red", "blue"]));
    let (x, y, reds) = (model.var(0..5i32), model.var(0..5i32), model.var(0..=3u64));
    let (is_odd, product) = (model.map(x, |x| x % 2 == 1), model.map2(x, y, |x, y| x * y));
    model.add(circuit(&next));
    model.add(element(&colours, next[0], colour));
    model.add(occurrences(&colours, "red").equals(reds));
    model.add(occurrences(&colours, "blue").at_most(1));
    model.add(table(&colours[..2], [["red", "blue"], ["blue", "blue"]]));
    model.add(predicate(&next, |next| next[0] < next[1]));
    model.add(predicate((colour, is_odd), |(colour, is_odd)| (*colour == "blue") == *is_odd));
    model.add(clause([x.is(1), y.is_not(2)]));
    model.add(linear([(2, x), (-3, y)]).at_least(-4));
    model.add(sum([x, y]).differs_from(3));
    model.add(sum([product]).equals(reds));

    let solutions = model.solver()?.solutions().collect::<Result<Vec<_>>>()?;
    assert!(solutions.is_empty(), "x × y is 2 and x is odd, so they add up to 3");
    assert_eq!(model.solver()?.conflict()?.map(|conflict| conflict.names().count() > 3), Some(true));
    Ok(())
}
