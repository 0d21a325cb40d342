//! Solves independent components in turns of growing length, so that neither a hard one nor one without a
//! solution holds up the others.

use std::sync::Arc;

use super::{Incumbent, Portfolio};
use crate::engine::{Assignment, Engine};
use crate::ir::Term;
use crate::search::{Component, find_components};
use crate::util::budget::StopReason;
use crate::util::ids::VarId;

/// Components with at most this many assignments are cheap together, unless they have objective terms.
const MAX_SMALL_ASSIGNMENTS: u64 = 1 << 20;
const FIRST_TURN: i64 = 1 << 16;
const MAX_TURN: i64 = 1 << 25;

/// The open variables of each component that is worth a search of its own, and then those of all the rest.
pub fn group_components(engine: &mut Engine, terms: &[Term]) -> Result<Vec<Vec<VarId>>, StopReason> {
    let (mut groups, mut rest) = (find_components(engine)?, Vec::new());
    groups.retain(|vars| {
        let size =
            vars.iter().fold(1u64, |size, &var| size.saturating_mul(engine.store().size(engine.slot(var))));
        let has_term = || vars.iter().any(|var| terms.binary_search_by_key(var, |term| term.var).is_ok());
        let is_separate = vars.len() > 1 && (size > MAX_SMALL_ASSIGNMENTS || has_term());
        rest.extend(if is_separate { &[][..] } else { vars });
        is_separate
    });
    groups.extend((!rest.is_empty()).then_some(rest));
    Ok(groups)
}

struct Part<'a> {
    component: &'a Component,
    objective: Option<Arc<[Term]>>,
    portfolio: Option<Box<Portfolio>>,
    incumbent: Incumbent<'static>,
}

/// [`minimize`](super::minimize) for the whole, given the values of its fixed variables in `solution`.
pub fn solve_components(
    components: &[Component],
    terms: &[Term],
    mut solution: Assignment,
    whole: &mut Incumbent,
) -> Result<(), StopReason> {
    let mut parts: Vec<_> = components.iter().map(|component| Part::new(component, terms, whole)).collect();
    whole.best.iter().for_each(|(_, best)| solution.clone_from(best));
    let (mut unsolved_count, mut turn) = (if whole.best.is_some() { 0 } else { parts.len() }, FIRST_TURN);
    while !parts.is_empty() {
        // Every component needs a solution before any is worth improving.
        let (needs_first, mut outcome) = (unsolved_count > 0, Ok(true));
        parts.retain_mut(|part| {
            let was_unsolved = part.incumbent.best.is_none();
            if outcome != Ok(true) || (needs_first && !was_unsolved) {
                return true;
            }
            let is_finished = part.run(turn);
            if let Some((_, best)) = &part.incumbent.best {
                part.component.write_solution(best, &mut solution);
                unsolved_count -= usize::from(was_unsolved);
            }
            outcome = is_finished.map(|is_finished| !is_finished || part.incumbent.best.is_some());
            let progress =
                f64::from(u8::from(is_finished == Ok(true) && !terms.is_empty())) / components.len() as f64;
            part.component.context.budget.add_progress(progress);
            is_finished != Ok(true)
        });
        if unsolved_count == 0 {
            whole.offer(
                terms.iter().map(|term| term.value(solution[term.var.index()])).sum(),
                solution.clone(),
            );
        }
        let find_bound = |part: &Part| {
            part.incumbent.bound.zip(part.incumbent.value()).map(|(bound, value)| value - bound)
        };
        if let Some((gap, value)) = parts
            .iter()
            .map(find_bound)
            .sum::<Option<i128>>()
            .zip(whole.value())
            .filter(|_| !terms.is_empty())
        {
            whole.raise_bound(value - gap);
            components.iter().take(1).for_each(|component| whole.report(&component.context.budget));
        }
        if !outcome? {
            break;
        }
        turn = MAX_TURN.min(2 * turn);
    }
    Ok(())
}

impl<'a> Part<'a> {
    fn new(component: &'a Component, terms: &[Term], whole: &Incumbent) -> Self {
        let (terms, mut incumbent) = (component.select_terms(terms), Incumbent::default());
        if let Some((_, best)) = &whole.best {
            let mut solution = vec![0; component.context.problem().var_count()];
            component.vars.iter().for_each(|(var, local)| solution[local.index()] = best[var.index()]);
            incumbent.offer(terms.iter().map(|term| term.value(solution[term.var.index()])).sum(), solution);
        }
        let objective = (!terms.is_empty()).then(|| terms.into());
        Self { component, objective, portfolio: None, incumbent }
    }

    fn run(&mut self, effort: i64) -> Result<bool, StopReason> {
        let context = &self.component.context;
        let portfolio = match &mut self.portfolio {
            _ if self.objective.is_none() && self.incumbent.best.is_some() => return Ok(true),
            Some(portfolio) => portfolio,
            portfolio => portfolio.insert(Portfolio::new(context, self.objective.clone(), false).into()),
        };
        portfolio.run(context, effort, &mut self.incumbent)
    }
}
