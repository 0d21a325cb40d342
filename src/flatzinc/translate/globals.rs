//! The predicates that become global constraints: `element`, and those that `library/` declares.

use arcwise::constraints::{
    Interval, all_different, all_different_except, bin_packing, cardinality, circuit, cumulative, element,
    inverse, lex_less, lex_less_or_equal, no_overlap, no_overlap_2d, occurrences, regular, subcircuit, table,
};
use arcwise::{Constraint, Sum};

use super::bindings::Bindings;
use super::builtins::is_element;
use super::linear::{Linear, Operator};
use super::validate_lengths;
use crate::instance::{Call, Value};

/// The most rows of the table that makes an equation domain consistent.
const MAX_EQUATION_ROWS: u64 = 1 << 12;

/// Evaluates the constraint first, as that declares variables.
macro_rules! post {
    ($bindings:ident, $constraint:expr) => {{
        let constraint = $constraint;
        $bindings.add(constraint);
    }};
}

impl Bindings {
    #[track_caller]
    fn add(&mut self, constraint: impl Constraint) {
        self.model.add(constraint);
    }

    /// Returns whether the call is one of these.
    pub fn post_global(&mut self, Call { name, arguments }: &Call) -> Result<bool, String> {
        match (*name, &arguments[..]) {
            (_, [index, items, result]) if is_element(name) => self.post_element(index, items, result)?,
            ("fzn_all_different_int", [x]) => post!(self, all_different(self.get_vars(x)?)),
            ("fzn_alldifferent_except_0", [x]) => post!(self, all_different_except(self.get_vars(x)?, 0)),
            ("arcwise_circuit", [x, first]) => {
                post!(self, circuit(self.get_vars(x)?).numbered_from(first.to_integer()?))
            }
            ("arcwise_subcircuit", [x, first]) => {
                post!(self, subcircuit(self.get_vars(x)?).numbered_from(first.to_integer()?))
            }
            ("arcwise_inverse", [f, first_f, g, first_g]) => {
                post!(self, inverse(self.get_indices(f, first_g)?, self.get_indices(g, first_f)?))
            }
            ("arcwise_table_int" | "arcwise_table_bool", [x, cells]) => {
                let (vars, cells) = (self.get_vars(x)?, cells.to_integers()?);
                self.add(table(&vars, cells.chunks(vars.len().max(1))));
            }
            ("fzn_lex_less_int" | "fzn_lex_less_bool", [x, y]) => {
                post!(self, lex_less(self.get_sums(x)?, self.get_sums(y)?))
            }
            ("fzn_lex_lesseq_int" | "fzn_lex_lesseq_bool", [x, y]) => {
                post!(self, lex_less_or_equal(self.get_sums(x)?, self.get_sums(y)?))
            }
            ("arcwise_regular" | "arcwise_regular_nfa", [x, symbols, targets, start, accepting]) => {
                self.post_regular(x, symbols, targets, start.to_integer()?, accepting)?;
            }
            ("arcwise_count", [x, value, count]) => {
                let counted = occurrences(self.get_vars(x)?, value.to_integer()?);
                match self.aliases.resolve(count)? {
                    view if view.sign == 0 => self.add(counted.equals(view.offset)),
                    _ => post!(self, counted.equals(self.get_var(count)?)),
                }
            }
            ("fzn_global_cardinality_low_up", [x, cover, min, max]) => {
                self.post_cardinality(x, cover, min, max)?
            }
            ("arcwise_bin_packing", [loads, bins, sizes, first]) => {
                post!(
                    self,
                    bin_packing(self.get_indices(bins, first)?, sizes.to_integers()?, self.get_sums(loads)?)
                )
            }
            ("arcwise_cumulative", [starts, durations, presences, demands, capacity]) => {
                let (tasks, demands) =
                    (self.get_intervals(starts, durations, Some(presences))?, self.get_sums(demands)?);
                validate_lengths(&[tasks.len(), demands.len()])?;
                post!(self, cumulative(tasks.into_iter().zip(demands), self.get_sum(capacity)?));
            }
            ("arcwise_no_overlap", [starts, durations, presences]) => {
                post!(self, no_overlap(self.get_intervals(starts, durations, Some(presences))?))
            }
            ("arcwise_no_overlap_2d", [x, widths, y, heights]) => {
                let (columns, rows) =
                    (self.get_intervals(x, widths, None)?, self.get_intervals(y, heights, None)?);
                validate_lengths(&[columns.len(), rows.len()])?;
                self.add(no_overlap_2d(columns.into_iter().zip(rows)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Posts a small equation on three variables, such as the index of a matrix, as its table. Returns whether
    /// it was one.
    pub fn post_equation_table(&mut self, relation: &Linear) -> bool {
        let (Ok(mut terms), Operator::Equal) = (<[_; 3]>::try_from(&relation.terms[..]), relation.operator)
        else {
            return false;
        };
        terms.sort_by_key(|term| self.aliases.domains[term.1].count_values());
        let [first, second, third] = terms.map(|term| self.aliases.domains[term.1].clone());
        if first.count_values().saturating_mul(second.count_values()) > MAX_EQUATION_ROWS {
            return false;
        }
        let [a, b, c] = terms.map(|term| i128::from(term.0));
        let complete_row = |x: i64, y: i64| {
            let rest = i128::from(relation.target) - a * i128::from(x) - b * i128::from(y);
            i64::try_from(rest / c).ok().filter(|&z| rest % c == 0 && third.contains(z)).map(|z| [x, y, z])
        };
        let rows = first.iter().flat_map(|x| second.iter().filter_map(move |y| complete_row(x, y)));
        post!(self, table(terms.map(|term| self.get_root_var(term.1)), rows));
        true
    }

    fn post_element(&mut self, index: &Value, items: &Value, result: &Value) -> Result<(), String> {
        let (view, result) = (self.aliases.resolve(index)?, self.get_var(result)?);
        let (index, first) = if view.sign == 1 {
            (self.get_root_var(view.root), 1 - view.offset)
        } else {
            (self.get_var(index)?, 1)
        };
        match items.to_integers() {
            Ok(constants) => self.add(element(constants, index, result).numbered_from(first)),
            Err(_) => post!(self, element(self.get_vars(items)?, index, result).numbered_from(first)),
        }
        Ok(())
    }

    fn post_regular(
        &mut self,
        x: &Value,
        symbols: &Value,
        targets: &Value,
        start: i64,
        accepting: &Value,
    ) -> Result<(), String> {
        let (symbols, targets, accepting) = (symbols.to_set()?, targets.to_array()?, accepting.to_set()?);
        let symbols: Vec<_> = symbols.iter().take(targets.len() + 1).collect();
        if !targets.len().is_multiple_of(symbols.len()) {
            return Err(format!("{} transitions are not a whole row for each state", targets.len()));
        }
        let (state_count, mut moves) = ((targets.len() / symbols.len().max(1)) as i64, Vec::new());
        for (row, state) in targets.chunks(symbols.len().max(1)).zip(1..) {
            for (target, &symbol) in row.iter().zip(&symbols) {
                match target {
                    Value::Set(set) => moves.extend(
                        (1..=state_count).filter(|&it| set.contains(it)).map(|it| (state, symbol, it)),
                    ),
                    _ => moves.extend(Some((state, symbol, target.to_integer()?)).filter(|it| it.2 != 0)),
                }
            }
        }
        // The move into the failing state keeps a start state that has no other move from being a mistake.
        moves.extend(moves.iter().all(|it| it.0 != start).then_some((start, 0, 0)));
        post!(
            self,
            regular(self.get_vars(x)?, start, moves, (1..=state_count).filter(|&it| accepting.contains(it)))
        );
        Ok(())
    }

    fn post_cardinality(&mut self, x: &Value, cover: &Value, min: &Value, max: &Value) -> Result<(), String> {
        let (cover, min, max) = (cover.to_integers()?, min.to_integers()?, max.to_integers()?);
        validate_lengths(&[cover.len(), min.len(), max.len()])?;
        let convert = |count: i64| usize::try_from(count.max(0)).unwrap_or(usize::MAX);
        let ranges =
            min.into_iter().zip(max).map(|(min, max)| convert(min).max((max < 0).into())..=convert(max));
        post!(self, cardinality(self.get_vars(x)?, cover.into_iter().zip(ranges)));
        Ok(())
    }

    /// The items of an array, renumbered so that `first` is 0.
    fn get_indices(&mut self, items: &Value, first: &Value) -> Result<Vec<Sum>, String> {
        let first = first.to_integer()?;
        Ok(self.get_sums(items)?.into_iter().map(|item| item - first).collect())
    }

    /// With no presences, every task is present.
    fn get_intervals(
        &mut self,
        starts: &Value,
        durations: &Value,
        presences: Option<&Value>,
    ) -> Result<Vec<Interval>, String> {
        let (starts, durations) = (self.get_sums(starts)?, self.get_sums(durations)?);
        let presences = presences.map_or(Ok(Vec::new()), |presences| self.get_conditions(presences))?;
        validate_lengths(&[
            starts.len(),
            durations.len(),
            if presences.is_empty() { starts.len() } else { presences.len() },
        ])?;
        let intervals =
            starts.into_iter().zip(durations).map(|(start, duration)| Interval::new(start, duration));
        let mut presences = presences.into_iter();
        Ok(intervals
            .map(|interval| presences.next().into_iter().fold(interval, Interval::present_if))
            .collect())
    }
}
