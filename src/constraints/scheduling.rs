//! Intervals, and the resources that they share.

use super::list::{collect_list, impl_constraint};
use crate::api::model::{Affine, Lowerer, Truth};
use crate::ir::{MAX_OPERAND, Operation};
use crate::{Condition, IntoCondition, IntoSum, Sum};

/// The times from `start` up to, but not including, `start + duration`.
///
/// An interval that is absent or has duration 0 occupies nothing. A constraint on it rules out a negative duration
/// where it is present.
#[derive(Clone, Debug)]
pub struct Interval {
    start: Sum,
    duration: Sum,
    presence: Option<Condition>,
}

impl Interval {
    /// Each of the two is an `i64`, an integer variable or an expression.
    pub fn new(start: impl IntoSum, duration: impl IntoSum) -> Self {
        Self { start: start.into_sum(), duration: duration.into_sum(), presence: None }
    }

    /// Makes it optional: it is absent where `condition` does not hold. With several calls, all must.
    #[must_use]
    #[doc(alias = "optional interval")]
    pub fn present_if(self, condition: impl IntoCondition) -> Self {
        let condition = condition.into_condition();
        Self { presence: Some(self.presence.into_iter().fold(condition, |new, old| old & new)), ..self }
    }

    /// Its start.
    pub fn start(&self) -> Sum {
        self.start.clone()
    }

    /// Its start plus its duration.
    pub fn end(&self) -> Sum {
        self.start() + &self.duration
    }
}

impl From<&Interval> for Interval {
    fn from(interval: &Self) -> Self {
        interval.clone()
    }
}

impl Lowerer<'_> {
    fn lower_presence(&mut self, interval: &Interval) -> Option<Truth> {
        interval.presence.as_ref().map_or(Some(Truth::TRUE), |condition| self.lower_condition(condition))
    }

    fn lower_size(&mut self, name: &str, size: Sum, presence: Truth) -> Option<Affine> {
        let size = self.lower_operand_if(size, presence)?;
        if size.var.is_none() && size.offset < 0 {
            self.model.reject(format!("the {name} {} is negative", size.offset));
            return None;
        } else if self.model.find_bounds(size).0 < 0 {
            self.post_condition(self.model.to_sum(size).at_least(0).into(), presence)?;
        }
        Some(size)
    }

    /// The operands of an [`ir::Task`](crate::ir::Task).
    fn lower_task(&mut self, interval: Interval, demand: Sum, presence: Truth) -> Option<[Affine; 4]> {
        let start = self.lower_operand_if(interval.start, presence)?;
        let duration = self.lower_size("duration", interval.duration, presence)?;
        Some([start, duration, self.lower_size("demand", demand, presence)?, self.define_presence(presence)?])
    }

    fn lower_tasks(
        &mut self,
        tasks: impl ExactSizeIterator<Item = (Interval, Sum)>,
    ) -> Option<Vec<[Affine; 4]>> {
        self.validate_length(tasks.len())?;
        let mut lowered = Vec::new();
        for (interval, demand) in tasks {
            let presence = self.lower_presence(&interval)?;
            lowered.push(self.lower_task(interval, demand, presence)?);
        }
        lowered.retain(|task| !task[1..].contains(&Affine::constant(0)));
        Some(lowered)
    }

    fn post_cumulative(&mut self, tasks: Vec<[Affine; 4]>, capacity: Affine) {
        // Tasks that each need more than half of the capacity cannot overlap, which edge finding can use.
        let max = self.model.find_bounds(capacity).1;
        let is_large = |task: &&[Affine; 4]| self.model.find_bounds(task[2]).0 > max.max(0) / 2;
        let large: Vec<_> = tasks
            .iter()
            .filter(is_large)
            .map(|&[start, duration, _, presence]| [start, duration, Affine::constant(1), presence])
            .collect();
        let fits =
            |task: &[Affine; 4]| self.model.find_bounds(task[2]).1 <= self.model.find_bounds(capacity).0;
        let is_disjunctive = large.len() == tasks.len() && tasks.len() > 1 && tasks.iter().all(fits);
        if is_disjunctive || large.len() > 2 {
            self.model.post_numeric(Operation::NoOverlap, large.into_flattened());
        }
        if !is_disjunctive {
            self.model.post_numeric(Operation::Cumulative, tasks.into_iter().flatten().chain([capacity]));
        }
    }
}

/// No two of the intervals overlap.
///
/// ```
/// use arcwise::{Model, constraints::{Interval, no_overlap}};
///
/// let mut model = Model::new();
/// let (starts, has_lunch) = (model.int_vars(2, 9..=12), model.var([false, true]));
/// let lunch = Interval::new(12, 1).present_if(has_lunch);
/// model.add(no_overlap([Interval::new(starts[0], 2), Interval::new(starts[1], 1), lunch]));
/// assert_eq!(model.solver()?.given(has_lunch, true).count()?, 2u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias("disjunctive", "unary resource"))]
pub fn no_overlap(intervals: impl IntoIterator<Item: Into<Interval>>) -> NoOverlap {
    NoOverlap(collect_list(intervals.into_iter().map(Into::into)))
}

/// The constraint that [`no_overlap`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct NoOverlap(Vec<Interval>);

impl NoOverlap {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        let tasks = lowerer.lower_tasks(self.0.into_iter().map(|interval| (interval, Sum::from(1))))?;
        if tasks.len() > 1 {
            lowerer.model.post_numeric(Operation::NoOverlap, tasks.into_flattened());
        }
        Some(())
    }
}

impl_constraint!(NoOverlap, "no_overlap");

/// At every time, the demands of the intervals that cover it add up to at most `capacity`.
///
/// Demands and the capacity are `i64`s, integer variables or expressions, and cannot be negative.
///
/// ```
/// use arcwise::{Model, constraints::{Interval, cumulative, max}};
///
/// let mut model = Model::new();
/// let tasks: Vec<_> = [90, 240, 45].iter().map(|&minutes| Interval::new(model.int_var(0..=1_000_000), minutes)).collect();
/// model.add(cumulative(tasks.iter().zip([2, 2, 3]), 4));
/// let shortest = model.solver()?.minimize(max(tasks.iter().map(Interval::end)))?;
/// assert_eq!(shortest.unwrap().value(), 285);
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn cumulative<I: Into<Interval>, D: IntoSum>(
    tasks: impl IntoIterator<Item = (I, D)>,
    capacity: impl IntoSum,
) -> Cumulative {
    let tasks =
        collect_list(tasks.into_iter().map(|(interval, demand)| (interval.into(), demand.into_sum())));
    Cumulative { tasks, capacity: capacity.into_sum() }
}

/// The constraint that [`cumulative()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Cumulative {
    tasks: Vec<(Interval, Sum)>,
    capacity: Sum,
}

impl Cumulative {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        let (tasks, capacity) =
            (lowerer.lower_tasks(self.tasks.into_iter())?, lowerer.lower_operand(self.capacity)?);
        lowerer.post_cumulative(tasks, capacity);
        Some(())
    }
}

impl_constraint!(Cumulative, "cumulative");

/// No two of the rectangles overlap. Each is an interval on either axis, and is present where both are.
///
/// ```
/// use arcwise::{Model, constraints::{Interval, no_overlap_2d}};
///
/// let mut model = Model::new();
/// let mut place_square = |side| (Interval::new(model.int_var(0..=3 - side), side), Interval::new(model.int_var(0..=3 - side), side));
/// let squares = [place_square(2), place_square(1)];
/// model.add(no_overlap_2d(squares));
/// assert_eq!(model.solver()?.count()?, (4u8 * 5).into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias = "diffn")]
pub fn no_overlap_2d<X: Into<Interval>, Y: Into<Interval>>(
    rectangles: impl IntoIterator<Item = (X, Y)>,
) -> NoOverlap2d {
    NoOverlap2d(collect_list(rectangles.into_iter().map(|(x, y)| [x.into(), y.into()])))
}

/// The constraint that [`no_overlap_2d`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct NoOverlap2d(Vec<[Interval; 2]>);

impl NoOverlap2d {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        lowerer.validate_length(self.0.len())?;
        let mut rectangles = Vec::new();
        for [x, y] in self.0 {
            let both = vec![lowerer.lower_presence(&x)?, lowerer.lower_presence(&y)?];
            let presence = lowerer.model.define_conjunction(both);
            rectangles.push([
                lowerer.lower_task(x, 1.into(), presence)?,
                lowerer.lower_task(y, 1.into(), presence)?,
            ]);
        }
        if rectangles.len() < 2 {
            return Some(());
        }
        lowerer.model.post_numeric(Operation::NoOverlap2d, rectangles.iter().flatten().flatten().copied());
        // Seen along either axis, the rectangles are tasks that share the extent of the other.
        for (axis, other) in [(0, 1), (1, 0)].into_iter().filter(|_| rectangles.len() > 2) {
            let find_bounds = |operand| lowerer.model.find_bounds(operand);
            let min = rectangles.iter().map(|it| find_bounds(it[other][0]).0).min()?;
            let max = rectangles
                .iter()
                .map(|it| find_bounds(it[other][0]).1 + find_bounds(it[other][1]).1)
                .max()?;
            let heights = rectangles.iter().map(|it| find_bounds(it[other][1]).1).sum::<i128>();
            if (0..heights.min(MAX_OPERAND)).contains(&(max - min)) {
                let tasks = rectangles.iter().map(|it| [it[axis][0], it[axis][1], it[other][1], it[axis][3]]);
                lowerer.post_cumulative(tasks.collect(), Affine::constant(max - min));
            }
        }
        Some(())
    }
}

impl_constraint!(NoOverlap2d, "no_overlap_2d");
