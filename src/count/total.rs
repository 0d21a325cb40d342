//! A whole count: one race, or sums and products of races on its pieces.

use num_bigint::BigUint;

use super::divide::Division;
use super::options::CountOptions;
use super::race::{Unfinished, Verdict, run_race};
use crate::search::QueryContext;

/// The number of solutions, or some lower bound from `options.limit` up.
#[inline]
pub fn count(context: &QueryContext, options: CountOptions) -> Result<BigUint, Unfinished> {
    match run_race(context, options)? {
        Verdict::Count(count) => Ok(count),
        verdict => finish_count(context, verdict, options),
    }
}

/// A query that is being counted in pieces.
struct Frame {
    context: QueryContext,
    division: Division,
    done_count: usize,
    /// The sum or product of the pieces that are done.
    partial: BigUint,
    /// The share of each piece in the progress of the whole count.
    share: f64,
}

impl Frame {
    /// The minimum that its count can be, if the present piece has at least `piece` solutions.
    fn combine(&self, piece: BigUint) -> BigUint {
        match self.division {
            Division::Cases(..) => &self.partial + piece,
            Division::Components(..) => &self.partial * piece.max(1u8.into()),
        }
    }
}

pub fn finish_count(
    context: &QueryContext,
    mut verdict: Verdict,
    options: CountOptions,
) -> Result<BigUint, Unfinished> {
    let find_lower_bound =
        |frames: &[Frame], piece| frames.iter().rev().fold(piece, |piece, frame| frame.combine(piece));
    let (mut frames, mut piece) = (Vec::<Frame>::new(), context.clone());
    loop {
        let share = frames.last().map_or(f64::from(u8::from(options.reports_progress)), |frame| frame.share);
        let mut count = match verdict {
            Verdict::Count(count) => Some(count),
            Verdict::Graph(graph) => Some(graph.total()),
            Verdict::Divide(division) if division.len() == 0 => Some(BigUint::ZERO),
            Verdict::Divide(division) => {
                let partial = u8::from(matches!(division, Division::Components(..))).into();
                frames.push(Frame {
                    context: piece,
                    share: share / division.len() as f64,
                    division,
                    done_count: 0,
                    partial,
                });
                None
            }
        };
        context.budget.add_progress(if count.is_some() && !frames.is_empty() { share } else { 0.0 });
        if let Some(limit) = options.limit
            && find_lower_bound(&frames, count.clone().unwrap_or_default()) >= limit.into()
        {
            return Ok(limit.into());
        }
        while let Some(finished) = count {
            let Some(frame) = frames.last_mut() else { return Ok(finished) };
            (frame.partial, frame.done_count) = (frame.combine(finished), frame.done_count + 1);
            count =
                frames.pop_if(|frame| frame.done_count == frame.division.len()).map(|frame| frame.partial);
        }
        let frame = &frames[frames.len() - 1];
        piece = frame.division.piece(&frame.context, frame.done_count);
        let outcome = context
            .budget
            .check()
            .map_err(Unfinished::from)
            .and_then(|()| run_race(&piece, options.for_part()));
        verdict = outcome.map_err(|stop| Unfinished {
            lower_bound: find_lower_bound(&frames, stop.lower_bound),
            ..stop
        })?;
    }
}
