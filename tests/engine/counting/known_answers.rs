//! Counts that are too large to list, against published numbers and closed forms.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use arcwise::constraints::{all_different, circuit, clause, sum};
use arcwise::propagator::{Summary, View, WipeOut};
use arcwise::{AnyVar, BigUint, Cancel, CountingMethod, Error, Model, Propagator, Solver, StopReason, Var};

use crate::support::puzzles::{QUEENS, queens};
use crate::support::structured::{colourings, dominoes, grid, independent_sets, labelling, tree};

fn big(digits: &str) -> BigUint {
    digits.parse().unwrap()
}

fn power(base: u32, exponent: usize) -> BigUint {
    BigUint::from(base).pow(exponent as u32)
}

fn choose(from: u32, chosen: u32) -> BigUint {
    (0..chosen).fold(1u8.into(), |ways, at| ways * (from - at) / (at + 1))
}

/// The count, which must take no more than this many nodes.
fn count_within(model: &Model, nodes: u64) -> BigUint {
    model.solver().unwrap().node_limit(nodes).count().unwrap()
}

fn path(vertices: usize) -> Vec<[usize; 2]> {
    (1..vertices).map(|vertex| [vertex - 1, vertex]).collect()
}

/// OEIS A068253, A006506 and A004003. The variables of the first two are shuffled.
#[test]
fn boards_have_their_published_counts() {
    assert_eq!(count_within(&colourings(&grid(12), 3).0, 3_000_000), big("198475392061658571459051861720"));
    assert_eq!(count_within(&independent_sets(&grid(10)).0, 100_000), big("2030049051145980050"));
    assert_eq!(count_within(&dominoes(12).0, 1_000_000), big("53060477521960000"));
}

#[test]
fn the_filled_six_by_six_sudokus_are_counted() {
    let mut model = Model::new();
    let cells = model.vars(36, 1..=6);
    let units: [fn(usize) -> usize; 3] =
        [|cell| cell / 6, |cell| cell % 6, |cell| cell / 12 * 2 + cell % 6 / 3];
    for (unit_of, unit) in units.iter().flat_map(|unit_of| (0..6).map(move |unit| (unit_of, unit))) {
        model.add(all_different(Vec::from_iter(
            (0..36).filter(|&at| unit_of(at) == unit).map(|at| cells[at]),
        )));
    }
    assert_eq!(count_within(&model, 5_000_000), 28_200_960u32.into());
}

#[test]
fn loose_variables_and_unrelated_parts_multiply() {
    let mut model = Model::new();
    let bits = model.vars(130, 0..=1);
    assert_eq!(count_within(&model, 100_000), power(2, 130));
    model.add(clause(bits.iter().map(|bit| bit.is(1))));
    assert_eq!(count_within(&model, 100_000), power(2, 130) - 1u8);

    let mut model = Model::new();
    model.vars(90, 1..=5).chunks(2).for_each(|pair| _ = model.binary_fn(pair[0], pair[1], |a, b| a < b));
    assert_eq!(count_within(&model, 100_000), power(10, 45));
    let odd = model.vars(3, 0..=1);
    (0..3).for_each(|at| _ = model.binary_fn(odd[at], odd[(at + 1) % 3], |a, b| a != b));
    assert_eq!(count_within(&model, 100_000), BigUint::ZERO);
}

#[test]
fn a_part_without_structure_is_searched_beside_one_with() {
    let (mut model, _) = queens(11);
    let cells = model.vars(36, 0..2);
    grid(6).iter().for_each(|&[a, b]| _ = model.binary_fn(cells[a], cells[b], |a, b| a + b < 2));
    assert_eq!(count_within(&model, 300_000), BigUint::from(QUEENS[11]) * 5_598_861u32);
}

#[test]
fn depth_and_breadth_need_no_stack() {
    let work = || {
        assert_eq!(count_within(&labelling(&path(20_000), 2, |a, b| a <= b).0, 1_000_000), 20_001u32.into());
        assert_eq!(count_within(&colourings(&tree(5000), 4).0, 1_000_000), power(3, 4999) * 4u8);
        let star: Vec<_> = (1..5000).map(|leaf| [0, leaf]).collect();
        assert_eq!(count_within(&independent_sets(&star).0, 1_000_000), power(2, 4999) + 1u8);

        let (model, xs) = labelling(&path(20_000), 2, |a, b| a <= b);
        let solver = model.solver().unwrap().count_by(CountingMethod::Decomposition);
        assert_eq!(solver.marginals().unwrap().count(xs[4], &1), 5u8.into());
        assert!(solver.samples().next().unwrap().unwrap().values(&xs).is_sorted());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn counting_works_through_long_constraints() {
    // Sixty cells of two hundred in a row, no two of them adjacent.
    let (mut model, cells) = independent_sets(&path(200));
    model.add(sum(&cells).equals(60));
    assert_eq!(count_within(&model, 200_000), choose(141, 60));

    // Permutations that move nothing by more than one place are counted by the Fibonacci numbers.
    let mut model = Model::new();
    let places: Vec<_> = (0..90).map(|at| model.var((at - 1).max(0)..(at + 2).min(90))).collect();
    model.add(all_different(&places));
    assert_eq!(count_within(&model, 100_000), 4_660_046_610_375_530_309u64.into());

    // The Hamiltonian cycles of an 6x6 board (OEIS A003763), each in both directions.
    let (mut model, mut neighbours) = (Model::new(), vec![Vec::new(); 36]);
    grid(6).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]).for_each(|[a, b]| neighbours[a].push(b));
    let successors: Vec<_> = neighbours.into_iter().map(|cells| model.var(cells)).collect();
    model.add(circuit(&successors));
    let decomposing = model.solver().unwrap().count_by(CountingMethod::Decomposition);
    assert_eq!(decomposing.count().unwrap(), (2 * 1072u32).into());
}

/// An even number of the bits are set.
struct Even {
    bits: Vec<Var<bool>>,
    summarised: bool,
}

impl Propagator for Even {
    fn scope(&self) -> Vec<AnyVar> {
        self.bits.iter().map(|bit| bit.any()).collect()
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let set: Option<usize> = (0..view.arity()).map(|position| view.fixed_at(position)).sum();
        if set.is_some_and(|set| set % 2 == 1) { Err(WipeOut) } else { Ok(()) }
    }

    fn summary(&self, order: &[usize], _: &View) -> Option<Box<dyn Summary + '_>> {
        self.summarised.then(|| Box::new(Parity { steps: order.len() }) as _)
    }
}

struct Parity {
    steps: usize,
}

impl Summary for Parity {
    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        state[0] ^= index as u64;
        step + 1 < self.steps || state[0] == 0
    }
}

#[test]
fn a_users_propagator_is_counted_with_or_without_a_summary() {
    let mut model = Model::new();
    let bits = model.vars(201, [false, true]);
    bits.windows(5).step_by(4).for_each(|run| _ = model.add(Even { bits: run.into(), summarised: false }));
    assert_eq!(count_within(&model, 100_000), power(2, 201 - 50));
    model.add(Even { bits, summarised: true });
    assert_eq!(count_within(&model, 100_000), power(2, 201 - 51));
}

#[test]
fn a_projection_is_counted_without_listing() {
    // Two colours either side of a cell always leave it a third.
    let (model, xs) = colourings(&path(201), 3);
    let alternate: Vec<_> = xs.iter().copied().step_by(2).collect();
    let solver = model.solver().unwrap().project(&alternate).node_limit(200_000);
    assert_eq!(solver.count().unwrap(), power(3, 101));
    let marginals = solver.marginals().unwrap();
    assert_eq!(marginals.count(xs[100], &2), power(3, 100));
    assert!(marginals.get(xs[1]).is_none() && marginals.get(xs[2]).is_some());
}

#[test]
fn marginals_of_huge_counts_are_exact() {
    let mut model = Model::new();
    let bits = model.vars(1200, 0..=1);
    model.add(clause(bits.iter().map(|bit| bit.is(1))));
    model.add(clause(bits[1..].iter().map(|bit| bit.is(1)).chain([bits[0].is(0)])));
    let marginals = model.solver().unwrap().marginals().unwrap();
    assert_eq!(marginals.total(), power(2, 1200) - 2u8);
    assert_eq!(marginals.count(bits[0], &1), power(2, 1199) - 1u8);
    assert_eq!(marginals.count(bits[700], &1), power(2, 1199));
    assert_eq!((marginals.probability(bits[9], &0), marginals.probability(bits[9], &7)), (0.5, 0.0));

    // The hub of a star is in one independent set, which is not none.
    let (model, xs) = independent_sets(&Vec::from_iter((1..1200).map(|leaf| [0, leaf])));
    let marginals = model.solver().unwrap().marginals().unwrap();
    assert!(marginals.probability(xs[0], &1) > 0.0 && marginals.probability(xs[0], &0) < 1.0);
}

#[test]
fn marginals_that_would_exhaust_memory_are_refused() {
    let mut model = Model::new();
    model.vars(4000, 0..300);
    let error = model.solver().unwrap().marginals().unwrap_err().to_string();
    assert!(error.starts_with("marginals: the exact counts could take 5 GiB"), "{error}");
}

#[test]
fn marginals_read_well_and_refuse_strangers() {
    let mut model = Model::new();
    let [small, large] = ["small", "large"].map(|name| model.named_var(name, 1..=3));
    model.binary_fn(small, large, |a, b| a < b);
    let marginals = model.solver().unwrap().marginals().unwrap();
    assert_eq!(marginals.to_string(), "small: {1: 2, 2: 1}\nlarge: {2: 1, 3: 2}\n");
    assert!(marginals.get(Model::new().var(1..=3)).is_none());
    let none = model.solver().unwrap().given(small, 3).marginals().unwrap();
    assert_eq!((none.count(large, &3), none.probability(large, &3)), (BigUint::ZERO, 0.0));
}

#[test]
fn a_small_memory_budget_costs_time_and_nothing_else() {
    let (model, xs) = independent_sets(&grid(8));
    let solver = model.solver().unwrap();
    let (count, roomy) = solver.measure(Solver::count);
    let (same, cramped) = solver.memory_budget(3000).measure(Solver::count);
    assert_eq!((count.unwrap(), same.unwrap()), (660_647_962_955u64.into(), 660_647_962_955u64.into()));
    assert!(cramped.nodes > 2 * roomy.nodes);

    // Room for two layers, but not for them all.
    let no_graph = solver.memory_budget(20_000);
    assert_eq!(no_graph.marginals().unwrap(), solver.marginals().unwrap());
    for sample in no_graph.samples().take(3).map(Result::unwrap) {
        assert!(grid(8).iter().all(|&[a, b]| sample[xs[a]] + sample[xs[b]] < 2));
    }
}

#[test]
fn limits_stop_every_question() {
    let solver = colourings(&grid(26), 3).0.solver().unwrap();
    let cancel = Cancel::new();
    let (handle, cancellable) = (cancel.clone(), solver.cancel_with(&cancel));
    for (limited, reason) in [
        (solver.node_limit(50_000), StopReason::NodeLimit),
        (solver.time_limit(Duration::from_millis(20)), StopReason::TimeLimit),
        (cancellable.on_progress(move |_| handle.cancel()), StopReason::Cancelled),
    ] {
        let mut samples = limited.samples();
        for error in [limited.count().err(), limited.marginals().err(), samples.next().unwrap().err()] {
            let Some(Error::Stopped(stopped)) = error else { panic!("{error:?}") };
            assert_eq!(stopped.reason(), reason);
            assert!(reason != StopReason::NodeLimit || stopped.statistics().nodes <= 50_000);
        }
        assert!(samples.next().is_none());
    }
}

#[test]
fn a_stopped_count_is_never_too_high() {
    let solver = independent_sets(&grid(6)).0.solver().unwrap().memory_budget(1000);
    for limit in (0..18).map(|bits| 1 << bits) {
        match solver.node_limit(limit).count() {
            Ok(count) => assert_eq!(count, 5_598_861u32.into()),
            Err(Error::Stopped(stopped)) => assert!(stopped.count_so_far() <= 5_598_861u32.into()),
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn progress_is_reported_while_layers_are_built() {
    let (cancel, highest) = (Cancel::new(), Arc::new(Mutex::new(0.0)));
    let (handle, seen) = (cancel.clone(), highest.clone());
    let solver =
        independent_sets(&grid(24)).0.solver().unwrap().cancel_with(&cancel).on_progress(move |progress| {
            *seen.lock().unwrap() = progress.fraction;
            if progress.fraction > 0.02 {
                handle.cancel();
            }
        });
    assert!(solver.count().is_err());
    assert!((0.02..1.0).contains(&*highest.lock().unwrap()));
}
