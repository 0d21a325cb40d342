//! Automata: numbers their states, and translates their symbols for each domain.

use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::ir::{self, Kind, Moves};
use crate::util::IndexSet;
use crate::util::bits::insert;
use crate::util::csr::CsrLists;
use crate::util::sorting::CompactSort;
use crate::{Constraint, Model, Value, Var, VarList};

/// Bounds the time and memory spent on an endless list of moves or of states.
const MAX_MOVES: usize = 1 << 22;

/// The variables, in order, spell a word that takes an automaton from `start` to an `accepting` state.
///
/// Each move is `(state, symbol, next state)`. A symbol with no move is forbidden in that state, and one with
/// several may take any of them: a word counts once however many paths it has. A start that is neither in a
/// move nor accepting is a mistake. [`regular_fn`] takes the moves as a function.
///
/// ```
/// use arcwise::{Model, constraints::regular};
///
/// let mut model = Model::new();
/// let days = model.vars(4, ["work", "rest"]);
/// let moves = [("fresh", "rest", "fresh"), ("fresh", "work", "tired"), ("tired", "rest", "fresh")];
/// model.add(regular(&days, "fresh", moves, ["fresh", "tired"]));
/// assert_eq!(model.solver()?.count()?, 8u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn regular<T: Value, S: Eq + Hash + Debug>(
    vars: impl VarList<T>,
    start: S,
    moves: impl IntoIterator<Item = (S, T, S)>,
    accepting: impl IntoIterator<Item = S>,
) -> Regular<T> {
    let (mut states, mut symbols) = (IndexSet::default(), IndexSet::default());
    intern(&mut states, start);
    let number = |(from, symbol, to)| {
        [intern(&mut states, from), intern(&mut symbols, symbol), intern(&mut states, to)]
    };
    let moves: Vec<_> = moves.into_iter().take(MAX_MOVES + 1).map(number).collect();
    let accepting: Vec<_> =
        accepting.into_iter().take(MAX_MOVES + 1).map(|state| intern(&mut states, state)).collect();
    let start_exists = accepting.contains(&0) || moves.iter().any(|&[from, _, to]| from == 0 || to == 0);
    Regular {
        vars: vars.as_vars().to_vec(),
        unknown_start: (!start_exists).then(|| format!("{:?}", states[0])),
        automaton: Automaton { states: states.len(), symbols: Vec::from_iter(symbols), moves, accepting },
    }
}

/// The constraint that [`regular()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Regular<T> {
    vars: Vec<Var<T>>,
    automaton: Automaton<T>,
    unknown_start: Option<String>,
}

impl<T: Value> Constraint for Regular<T> {
    fn kind(&self) -> &'static str {
        "regular"
    }

    fn post(self, model: &mut Model) {
        match self.unknown_start {
            Some(start) => {
                model.reject(format!("the start state {start} is in no move and is not accepting"))
            }
            None => self.automaton.post(model, &self.vars),
        }
    }
}

/// [`regular()`] with the automaton as two functions: `step` gives the state after a symbol, or `None` to forbid
/// it, and `accepts` says whether the word may end in a state.
///
/// They are called when the constraint is posted, on each state that a word of this length can reach.
///
/// ```
/// use arcwise::{Model, constraints::regular_fn};
///
/// let mut model = Model::new();
/// let digits = model.vars(3, 0..10);
/// model.add(regular_fn(&digits, 0, |rest, digit| Some((10 * rest + digit) % 7), |&rest| rest == 0));
/// assert_eq!(model.solver()?.count()?, 143u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn regular_fn<T, S, Step, Accepts>(
    vars: impl VarList<T>,
    start: S,
    step: Step,
    accepts: Accepts,
) -> RegularFn<T, S, Step, Accepts>
where
    T: Value,
    S: Eq + Hash,
    Step: FnMut(&S, &T) -> Option<S>,
    Accepts: FnMut(&S) -> bool,
{
    RegularFn { vars: vars.as_vars().to_vec(), start, step, accepts }
}

/// The constraint that [`regular_fn`] makes.
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct RegularFn<T, S, Step, Accepts> {
    vars: Vec<Var<T>>,
    start: S,
    step: Step,
    accepts: Accepts,
}

impl<T, S, Step, Accepts> Constraint for RegularFn<T, S, Step, Accepts>
where
    T: Value,
    S: Eq + Hash,
    Step: FnMut(&S, &T) -> Option<S>,
    Accepts: FnMut(&S) -> bool,
{
    fn kind(&self) -> &'static str {
        "regular"
    }

    fn post(self, model: &mut Model) {
        let Self { vars, start, mut step, mut accepts } = self;
        if !model.validate_listed_scope(vars.iter().map(|var| var.any())) {
            return;
        }
        let (mut states, mut symbols, mut moves) = (IndexSet::default(), IndexSet::default(), Vec::new());
        let mut seen_domains = HashSet::new();
        for &var in vars.iter().filter(|var| seen_domains.insert(model.domain_number(var.any()))) {
            symbols.extend(model.values(var).iter().cloned());
        }
        intern(&mut states, start);
        let mut explored = 0;
        for _ in &vars {
            for from in std::mem::replace(&mut explored, states.len())..explored {
                if !model.validate_cell_count(from + 1, symbols.len())
                    || !validate_move_count(model, moves.len())
                {
                    return;
                }
                for (symbol, value) in (0..).zip(&symbols) {
                    let next = step(&states[from], value);
                    moves.extend(next.map(|next| [from as u32, symbol, intern(&mut states, next)]));
                }
            }
        }
        let accepting = (0..).zip(&states).filter(|(_, state)| accepts(state)).map(|it| it.0).collect();
        Automaton { states: states.len(), symbols: Vec::from_iter(symbols), moves, accepting }
            .post(model, &vars);
    }
}

fn intern<T: Eq + Hash>(set: &mut IndexSet<T>, value: T) -> u32 {
    set.insert_full(value).0 as u32
}

fn validate_move_count(model: &mut Model, count: usize) -> bool {
    model.validate_count(count, MAX_MOVES, "moves or accepting states in one automaton")
}

/// States and symbols by number. The start is state 0.
#[derive(Clone, Debug)]
struct Automaton<T> {
    states: usize,
    symbols: Vec<T>,
    /// Each is a state, a symbol and the next state.
    moves: Vec<[u32; 3]>,
    accepting: Vec<u32>,
}

impl<T: Value> Automaton<T> {
    fn post(&self, model: &mut Model, word: &[Var<T>]) {
        let vars: Vec<_> = word.iter().map(|var| var.any()).collect();
        if !validate_move_count(model, self.moves.len().max(self.accepting.len()))
            || !model.validate_scope(vars.iter().copied())
        {
            return;
        }
        let (mut moves, mut by_domain, mut scope) = (Vec::new(), HashMap::new(), Vec::new());
        for &var in word {
            let values = model.shared_values(var);
            let list_indices = || self.symbols.iter().map(|symbol| values.index_of(symbol));
            let is_wide = model.is_wide(var.any);
            let selector = is_wide
                .then(|| model.lowerer().select_among(var.any.id, &Vec::from_iter(list_indices().flatten())));
            scope.push(selector.unwrap_or(var.any).id);
            let build_moves = || {
                let mut ranks = 0..;
                self.translate_moves(&Vec::from_iter(
                    list_indices()
                        .map(|index| if is_wide { index.and_then(|_| ranks.next()) } else { index }),
                ))
            };
            let domain = model.domain_number(var.any());
            if !by_domain.contains_key(&domain)
                && !model.reserve_bytes(8 * (self.moves.len() + self.states) as u64)
            {
                return;
            }
            moves.push(by_domain.entry(domain).or_insert_with(|| Arc::new(build_moves())).clone());
        }
        let mut accepting = vec![0; self.states.div_ceil(64)];
        self.accepting.iter().for_each(|&state| insert(&mut accepting, state as usize));
        let automaton = ir::Automaton { moves, state_count: self.states, accepting };
        if !word.is_empty() {
            model.post_primitive(&scope, Kind::Regular(Arc::new(automaton)));
        } else if !automaton.accepts_from(0, 0, &[]) {
            model.post_clause([]);
        }
    }

    fn translate_moves(&self, indices: &[Option<u64>]) -> Moves {
        let translate =
            |&[from, symbol, to]: &[u32; 3]| Some((from as usize, (indices[symbol as usize]? as u32, to)));
        let mut moves: Vec<_> = self.moves.iter().filter_map(translate).collect();
        moves.compact_sort();
        moves.dedup();
        CsrLists::group(self.states, moves.iter().copied())
    }
}
