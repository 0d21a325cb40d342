//! Bounds consistency for a sum of any length that is at most, or exactly, a target.
//!
//! A run on a long sum costs only the terms that changed and those wide enough to be pruned. Memory holds how
//! far the sum's least value has risen and its greatest has fallen, the same rise and fall for each term, in
//! indices, and which terms are fixed. A short sum is added up afresh.

use super::summary::summarize;
use crate::ir::{Operator, Term, sum_declared_bounds};
use crate::propagator::{Explanation, Filter, Schedule, Summary, Trigger, View, WipeOut};
use crate::propagators::amount::Amount;
use crate::propagators::marks::Marks;
use crate::store::Atom;
use crate::util::bits::Ones;
use crate::util::sorting::CompactSort;

const RISEN: usize = 0;
const FALLEN: usize = 2;
const TERMS: usize = 4;

/// Up to this many terms, keeping the totals costs more than adding them up.
const MAX_SHORT: usize = 6;
const MAX_SHORT_BOOLEANS: usize = 32;

pub struct LinearBounds {
    /// The widest first.
    pub terms: Vec<Term>,
    shapes: Vec<Shape>,
    target: i128,
    equal: bool,
    /// From the target down to the least declared sum, and up to the greatest.
    room: (i128, i128),
    fits_64_bits: bool,
    has_gaps: bool,
    /// For a sum of a few Booleans: the width of each term, and its domain when it is at its greatest.
    booleans: Vec<(i64, u64)>,
}

/// What a run needs of a term.
struct Shape {
    /// From its least declared value to its greatest.
    width: i128,
    /// From each value to the next, or 0 if that varies.
    step: i128,
    last_index: u64,
    descending: bool,
}

/// How many values a term has lost at its low end, and at its high end.
type Losses = [u64; 2];

impl LinearBounds {
    pub fn new(mut terms: Vec<Term>, target: i128, equal: bool) -> Self {
        terms.compact_sort_by_key(|term| -term.declared_width());
        let (min, max) = sum_declared_bounds(&terms);
        let room = (target - min, max - target);
        let shape = |term: &Term| Shape {
            width: term.declared_width(),
            step: if term.integers.has_gaps() { 0 } else { term.coefficient.abs() },
            last_index: term.integers.len() - 1,
            descending: term.coefficient < 0,
        };
        let has_gaps = terms.iter().any(|term| term.integers.has_gaps());
        let fits_64_bits = room.0.abs().max(room.1.abs()) < 1 << 60;
        let is_boolean = fits_64_bits
            && terms.len() <= MAX_SHORT_BOOLEANS
            && terms.iter().all(|term| term.integers.len() == 2);
        let describe =
            |term: &Term| (term.declared_width() as i64, if term.coefficient < 0 { 0b01 } else { 0b10 });
        let booleans = terms.iter().filter(|_| is_boolean).map(describe).collect();
        Self {
            booleans,
            shapes: terms.iter().map(shape).collect(),
            terms,
            target,
            equal,
            room,
            fits_64_bits,
            has_gaps,
        }
    }

    fn is_short(&self) -> bool {
        self.terms.len() <= MAX_SHORT || !self.booleans.is_empty()
    }

    #[inline(always)]
    fn fixed(&self) -> Marks {
        Marks::new(TERMS + 2 * self.terms.len(), self.terms.len())
    }

    #[inline(always)]
    fn losses(&self, view: &View, position: usize) -> Losses {
        let shape = &self.shapes[position];
        let (first, last) = view.bounds_at(position);
        let beyond = shape.last_index - last;
        std::hint::select_unpredictable(shape.descending, [beyond, first], [first, beyond])
    }

    /// How far those losses raise a term's least value, and lower its greatest.
    #[inline(always)]
    fn amounts<A: Amount>(&self, position: usize, [low, high]: Losses) -> (A, A) {
        let shape = &self.shapes[position];
        if shape.step != 0 {
            return (A::of(shape.step) * A::of(low.into()), A::of(shape.step) * A::of(high.into()));
        }
        let (first, beyond) = if shape.descending { (high, low) } else { (low, high) };
        let term = &self.terms[position];
        let (declared, now) = (term.declared_bounds(), term.bounds_between(first, shape.last_index - beyond));
        (A::of(now.0 - declared.0), A::of(declared.1 - now.1))
    }

    /// How far the sum's least value has risen, and its greatest has fallen.
    #[inline(always)]
    fn totals<A: Amount>(&self, view: &mut View) -> (A, A) {
        if self.is_short() {
            let (mut risen, mut fallen) = (A::of(0), A::of(0));
            for position in 0..self.shapes.len() {
                let (rise, fall) = self.amounts::<A>(position, self.losses(view, position));
                (risen, fallen) = (risen + rise, fallen + fall);
            }
            return (risen, fallen);
        }
        let (mut risen, mut fallen) = (A::recall(view, RISEN), A::recall(view, FALLEN));
        for position in view.changed() {
            let (word, losses) = (TERMS + 2 * position, self.losses(view, position));
            view.add_effort(10);
            let known = [view.recall(word), view.recall(word + 1)];
            view.remember(word, losses[0]);
            view.remember(word + 1, losses[1]);
            self.fixed().add_if(view, position, losses[0] + losses[1] == self.shapes[position].last_index);
            let (old, new) = (self.amounts::<A>(position, known), self.amounts::<A>(position, losses));
            (risen, fallen) = (risen + (new.0 - old.0), fallen + (new.1 - old.1));
        }
        risen.remember(view, RISEN);
        fallen.remember(view, FALLEN);
        (risen, fallen)
    }

    /// How far any one term may be above its least value, and below its greatest. `None` once it is entailed.
    #[inline(always)]
    fn find_slacks<A: Amount>(
        &self,
        view: &mut View,
        (risen, fallen): (A, A),
    ) -> Result<Option<(A, A)>, WipeOut> {
        let zero = A::ZERO;
        let (up, down) = (A::of(self.room.0) - risen, A::of(self.room.1) - fallen);
        if up < zero || (self.equal && down < zero) {
            view.set_hint((up >= zero).into());
            return Err(WipeOut);
        }
        view.retired = down <= zero && !self.equal;
        Ok(Some((up, down)).filter(|_| !view.retired))
    }

    /// For a sum of `N` terms with no gaps, in 64 bits. It reads each domain once.
    #[inline(always)]
    fn run_short<const N: usize>(&self, view: &mut View) -> Result<(), WipeOut> {
        let (shapes, mut bounds, mut totals) = (&self.shapes[..N], [(0, 0); N], (0, 0));
        for (position, shape) in shapes.iter().enumerate() {
            bounds[position] = view.bounds_at(position);
            let (first, beyond) = (bounds[position].0 as i64, (shape.last_index - bounds[position].1) as i64);
            let (low, high) = if shape.descending { (beyond, first) } else { (first, beyond) };
            totals = (totals.0 + shape.step as i64 * low, totals.1 + shape.step as i64 * high);
        }
        let Some((up, down)) = self.find_slacks(view, totals)? else { return Ok(()) };
        let down = if self.equal { down } else { i64::MAX };
        let mut is_exact = true;
        for (position, (shape, (first, last))) in shapes.iter().zip(bounds).enumerate() {
            let (step, width) = (shape.step as u64, shape.step as u64 * (last - first));
            let (forward, backward) = if shape.descending { (down, up) } else { (up, down) };
            let mut count_steps = |slack: i64| {
                is_exact &= step == 1;
                if step == 1 { slack as u64 } else { slack as u64 / step }
            };
            let min = (width > backward as u64).then(|| last - count_steps(backward));
            let max = (width > forward as u64).then(|| first + count_steps(forward));
            if let Some(min) = min {
                is_exact &= view.raise_min_at(position, min)? == min;
            }
            if let Some(max) = max {
                is_exact &= view.lower_max_at(position, max)? == max;
            }
        }
        // Only rounding, or a bound that lands on a hole, lets an equation prune more.
        view.needs_rerun = self.equal && !is_exact;
        Ok(())
    }

    /// The widest terms come first, so one pass reaches the fixpoint of an equation too.
    fn run_booleans(&self, view: &mut View) -> Result<(), WipeOut> {
        let (mut totals, mut open) = ((0, 0), 0);
        for (position, &(width, greatest)) in self.booleans.iter().enumerate().rev() {
            let bits = view.bits_at(position);
            totals.0 += width * i64::from(bits == greatest);
            totals.1 += width * i64::from(bits & greatest == 0);
            open = open << 1 | u64::from(bits == 0b11);
        }
        view.add_effort(2 * self.booleans.len());
        let Some((mut up, mut down)) = self.find_slacks(view, totals)? else { return Ok(()) };
        for position in Ones(open) {
            let (width, greatest) = self.booleans[position];
            if width > up {
                view.keep_bits_at(position, !greatest)?;
                down -= width;
            } else if self.equal && width > down {
                view.keep_bits_at(position, greatest)?;
                up -= width;
            } else {
                break;
            }
        }
        self.find_slacks(view, (self.room.0 as i64 - up, self.room.1 as i64 - down)).map(drop)
    }

    #[inline(never)]
    fn run<A: Amount>(&self, view: &mut View) -> Result<(), WipeOut> {
        let totals = self.totals::<A>(view);
        let Some((up, down)) = self.find_slacks(view, totals)? else { return Ok(()) };
        view.needs_rerun = self.equal;
        let slack = if self.equal { up.min(down) } else { up };
        let mut from = 0;
        while let Some(position) =
            if self.is_short() { Some(from) } else { self.fixed().next_unmarked(view, from) }
            && let Some(shape) = self.shapes.get(position).filter(|shape| A::of(shape.width) > slack)
        {
            from = position + 1;
            view.add_effort(4);
            let losses = self.losses(view, position);
            let (rise, fall) = self.amounts::<A>(position, losses);
            let width = A::of(shape.width) - rise - fall;
            if width > slack {
                self.prune(
                    view,
                    position,
                    losses,
                    up.min(width),
                    if self.equal { down.min(width) } else { width },
                )?;
            }
        }
        Ok(())
    }

    /// Keeps the values of a term that are at most `up` above its least, and at most `down` below its greatest.
    #[inline(always)]
    fn prune<A: Amount>(
        &self,
        view: &mut View,
        position: usize,
        [low, high]: Losses,
        up: A,
        down: A,
    ) -> Result<(), WipeOut> {
        let shape = &self.shapes[position];
        if shape.step == 0 {
            let (min, max) = self.terms[position].bounds(view, position);
            return view.keep_between_at(
                position,
                self.terms[position].indices_between(max - down.into(), min + up.into()),
            );
        }
        let (step, last) = (A::of(shape.step), shape.last_index);
        // These count from the term's low end.
        let (from, to) = (last - high - (down / step).into() as u64, low + (up / step).into() as u64);
        view.keep_between_at(
            position,
            if shape.descending { last - to..last - from + 1 } else { from..to + 1 },
        )
    }
}

impl Filter for LinearBounds {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        match self.terms.len() {
            _ if !self.fits_64_bits => self.run::<i128>(view),
            _ if !self.booleans.is_empty() && view.slots[0].is_one_word() => self.run_booleans(view),
            2 if !self.has_gaps => self.run_short::<2>(view),
            3 if !self.has_gaps => self.run_short::<3>(view),
            4 if !self.has_gaps => self.run_short::<4>(view),
            _ => self.run::<i64>(view),
        }
    }

    /// An inequality only lowers greatest values, which cannot lead it to prune more.
    fn schedule(&self) -> Schedule {
        Schedule {
            idempotent: self.is_short() || !self.equal,
            lists_changes: !self.is_short(),
            ..Schedule::on_bounds()
        }
    }

    fn trigger_at(&self, position: usize) -> Option<Trigger> {
        (!self.equal).then(|| if self.shapes[position].descending { Trigger::Max } else { Trigger::Min })
    }

    fn explain(&self, why: &mut Explanation) {
        let conclusion = why.conclusion();
        // Whether it is the least values of the terms that matter, rather than the greatest.
        let needs_minimums = match conclusion {
            Some((position, atom)) => matches!(atom, Atom::AtLeast(_)) == self.shapes[position].descending,
            None => why.hint() == 0,
        };
        for (position, shape) in
            self.shapes.iter().enumerate().filter(|it| Some(it.0) != conclusion.map(|it| it.0))
        {
            let is_first = needs_minimums != shape.descending;
            why.require_at(
                position,
                if is_first {
                    Atom::AtLeast(why.min_at(position))
                } else {
                    Atom::AtMost(why.max_at(position))
                },
            );
        }
    }

    fn memory_words(&self) -> usize {
        if self.is_short() { 0 } else { self.fixed().end() }
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(summarize(
            &self.terms,
            self.target,
            if self.equal { Operator::Equal } else { Operator::AtMost },
            order,
            view,
        ))
    }
}

/// One pass over `terms`, which are the view's scope, so that their sum can be at most `limit`.
pub fn keep_at_most(terms: &[Term], view: &mut View, limit: i128) -> Result<(), WipeOut> {
    let slack =
        limit - terms.iter().enumerate().map(|(position, term)| term.bounds(view, position).0).sum::<i128>();
    if slack < 0 {
        return Err(WipeOut);
    }
    for (position, term) in terms.iter().enumerate() {
        let (min, max) = term.bounds(view, position);
        if max - min > slack {
            view.keep_between_at(position, term.indices_between(min, min + slack))?;
        }
    }
    Ok(())
}
