//! Starts a list of solutions. Only backtracking can list, but it may be unable to find the first solution of a
//! schedule or a logical model. Then the portfolio finds one, and backtracking starts again from there.

use std::sync::Arc;

use super::find_solution;
use crate::parallel::Listing;
use crate::search::{QueryContext, SearchMethod};
use crate::util::budget::StopReason;

/// The effort that backtracking gets alone, and more for each unit of the problem's extent.
const LISTING_EFFORT: i64 = 20_000_000;
const LISTING_EFFORT_PER_EXTENT: i64 = 2000;

pub fn find_listing_effort(context: &QueryContext) -> i64 {
    let base = if context.pool.prefers_learning { LISTING_EFFORT / 16 } else { LISTING_EFFORT };
    base + LISTING_EFFORT_PER_EXTENT * context.problem().extent() as i64
}

/// `None` if there is no solution.
pub fn start_listing(context: &QueryContext) -> Result<Option<Listing>, StopReason> {
    let Some(search) = context.lease()? else { return Ok(None) };
    let (mut listing, strategy) = (Listing::new(context, search), &context.query.strategy);
    // Hints would take an exact cover off its own search.
    let may_guide = context.pool.prefers_learning
        && strategy.method != Some(SearchMethod::Backtracking)
        && strategy.prescribed().is_empty()
        && strategy.sharding.is_empty()
        && context.network().cover().is_none();
    if !may_guide || listing.seek_first(context, 4 * find_listing_effort(context)) {
        return Ok(Some(listing));
    }
    drop(listing);
    let Some(solution) = find_solution(context)? else { return Ok(None) };
    let mut guided = context.clone();
    Arc::make_mut(&mut guided.query.strategy).preferred = context.problem().vars().zip(solution).collect();
    context.budget.reset_progress();
    Ok(guided.lease()?.map(|search| Listing::new(&guided, search)))
}
