//! Runs one instance file on arcwise and prints "answer seconds nodes".
//!
//! usage: arcwise-runner [--avx2] [--threads=N] FILE

mod expressions;
mod instance;
mod vocabulary;

use std::error::Error;
use std::time::Instant;

use arcwise::constraints::{all_different, linear, predicate, table};
use arcwise::{
    BigUint, Choice, CountingMethod, Model, Posted, SearchMethod, Solver, Sum, ValueOrder, Var, VariableOrder,
};
use expressions::Expressions;
use fearless_simd::Level;
use instance::Statement;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let (mut level, mut threads, mut path) = (Level::new(), None, None);
    for argument in std::env::args().skip(1) {
        match argument.split_once('=') {
            Some(("--threads", count)) => threads = Some(count.parse()?),
            #[cfg(target_arch = "x86_64")]
            None if argument == "--avx2" => level = Level::Avx2(level.as_avx2().ok_or("no AVX2 here")?),
            _ => path = Some(argument),
        }
    }
    let statements = instance::read(&path.ok_or("usage: arcwise-runner [--avx2] [--threads=N] FILE")?)?;

    let start = Instant::now();
    let (model, xs) = build(&statements)?;
    let mut solver = model.solver_on(level)?;
    if let Some(threads) = threads {
        solver = solver.threads(threads);
    }
    let (answer, statistics) = solver.measure(|solver| answer(solver, &xs, &statements));
    let seconds = start.elapsed().as_secs_f64();
    println!("{} {seconds} {}", answer?, statistics.nodes);
    Ok(())
}

fn build(statements: &[Statement]) -> Result<(Model, Vec<Var<i64>>)> {
    let mut model = Model::new();
    let (mut xs, mut expressions) = (Vec::new(), Expressions::default());
    let (mut relations, mut next_guard) = (Vec::new(), None);
    for Statement { word, numbers } in statements {
        let guard = next_guard.take();
        let x = |number: i64| -> Var<i64> { xs[number as usize] };
        let all = |numbers: &[i64]| numbers.iter().map(|&number| x(number)).collect::<Vec<_>>();
        let terms = |pairs: &[i64]| linear(pairs.chunks(2).map(|term| (term[0], x(term[1]))));
        match (word.as_str(), &numbers[..]) {
            ("var", values) => xs.push(model.var(values.iter().copied())),
            ("ne", &[a, b]) => _ = model.binary_fn(x(a), x(b), |a, b| a != b),
            ("lt", &[a, b]) => _ = model.binary_fn(x(a), x(b), |a, b| a < b),
            ("shift", &[a, b, shift]) => _ = model.binary_fn(x(a), x(b), |a, b| *a == b + shift),
            ("distance", &[gap, a, b]) => {
                model.add(predicate([x(gap), x(a), x(b)], |v| v[0] == (v[1] - v[2]).abs()));
            }
            ("distinct", scope) => _ = model.add(all_different(all(scope))),
            ("distinct_shifted", pairs) => {
                for (at, first) in pairs.chunks(2).enumerate() {
                    for second in pairs.chunks(2).skip(at + 1) {
                        model.binary_fn(x(first[0]), x(second[0]), |a, b| a + first[1] != b + second[1]);
                    }
                }
            }
            ("relation", [arity, rows @ ..]) => relations.push(Relation::new(*arity as usize, rows)),
            ("when", &[a, value]) => next_guard = Some(x(a).is(value)),
            ("table", &[relation, ref scope @ ..]) => guarded(
                guard,
                match (&relations[relation as usize], scope) {
                    (Relation { pairs: Some(pairs), .. }, &[a, b]) => {
                        model.binary_fn(x(a), x(b), |&a, &b| pairs.contains(a, b))
                    }
                    (Relation { rows, .. }, _) => model.add(table(all(scope), rows.chunks(scope.len()))),
                },
            ),
            ("linear_eq", [total, pairs @ ..]) => guarded(guard, model.add(terms(pairs).equals(*total))),
            ("linear_le", [total, pairs @ ..]) => guarded(guard, model.add(terms(pairs).at_most(*total))),
            ("linear_ne", [total, pairs @ ..]) => {
                guarded(guard, model.add(terms(pairs).differs_from(*total)))
            }
            ("decide" | "branch" | "query" | "count" | "minimize" | "minimize_sum", _) => {}
            (word, numbers) if vocabulary::post(&mut model, &mut xs, word, numbers) => {}
            (word, numbers) if expressions.post(&mut model, &mut xs, word, numbers) => {}
            _ => return Err(format!("unknown line: {word} {numbers:?}").into()),
        }
    }
    Ok((model, xs))
}

fn guarded(guard: Option<Choice>, posted: Posted) {
    if let Some(guard) = guard {
        posted.only_if(guard);
    }
}

fn answer(solver: &Solver, xs: &[Var<i64>], statements: &[Statement]) -> Result<String> {
    let (mut solver, mut queries, mut limit, mut objective) = (solver.clone(), Vec::new(), 0, None);
    for Statement { word, numbers } in statements {
        match word.as_str() {
            "decide" => {
                solver = solver.branch_on(numbers.iter().map(|&x| xs[x as usize]).collect::<Vec<_>>())
            }
            "branch" => {
                let vars = Vec::from_iter(numbers[1..].iter().map(|&x| xs[x as usize]));
                let value_order = if numbers[0] == 0 { ValueOrder::Min } else { ValueOrder::Split };
                solver = solver.branch_by(vars, VariableOrder::Input, value_order);
                solver = solver.search_by(SearchMethod::Backtracking).count_by(CountingMethod::Search);
            }
            "query" => queries.push(&numbers[..]),
            "count" => limit = numbers[0] as u64,
            "minimize" => objective = Some(Sum::from(xs[numbers[0] as usize])),
            "minimize_sum" => {
                objective = Some(linear(numbers.chunks(2).map(|term| (term[0], xs[term[1] as usize]))))
            }
            _ => {}
        }
    }
    if queries.is_empty() {
        queries.push(&[]);
    }
    let (mut count, mut optima) = (BigUint::ZERO, 0);
    for givens in queries {
        let solver = solver.given_all(givens.chunks(2).map(|given| (xs[given[0] as usize], given[1])));
        match &objective {
            Some(objective) => optima += solver.minimize(objective)?.map_or(0, |optimum| optimum.value()),
            None if limit == 0 => count += solver.count()?,
            None => count += solver.count_up_to(limit)?,
        }
    }
    Ok(if objective.is_some() { optima.to_string() } else { count.to_string() })
}

struct Relation<'a> {
    rows: &'a [i64],
    /// A binary relation over small numbers, as the lookup that a predicate would be.
    pairs: Option<Pairs>,
}

impl<'a> Relation<'a> {
    fn new(arity: usize, rows: &'a [i64]) -> Self {
        let is_small = arity == 2 && rows.iter().all(|number| (0..4096).contains(number));
        let pairs = is_small.then(|| {
            let size = |column: usize| rows.chunks(2).map(|row| row[column] as usize + 1).max().unwrap_or(0);
            let side = size(1);
            let mut allowed = vec![false; size(0) * side];
            rows.chunks(2).for_each(|row| allowed[row[0] as usize * side + row[1] as usize] = true);
            Pairs { side, allowed }
        });
        Self { rows, pairs }
    }
}

struct Pairs {
    side: usize,
    allowed: Vec<bool>,
}

impl Pairs {
    fn contains(&self, a: i64, b: i64) -> bool {
        a >= 0
            && (b as usize) < self.side
            && self.allowed.get(a as usize * self.side + b as usize) == Some(&true)
    }
}
