//! Several [`LinearDomain`] equations, one to a lane of a vector, pruned together with no branch on their values.
//!
//! ```text
//!             equation 0   equation 1   ...
//!  row 0    | a set      | a set      |          A set is the numbers that one term can be.
//!  row 1    | a set      | {0}        |          A shorter equation is filled up with zeros,
//!  row 2    | a set      | a set      |          in the rows between its first and its last.
//! ```

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::LinearDomain;
use super::domain::{MAX_TERMS, Scale};
use crate::propagator::{Filter, View, WipeOut};
use crate::store::Layout;
use crate::util::bits::{Block, Ones};
use crate::util::ids::VarId;
use crate::util::lane::{Lane, Vector};
use crate::util::sorting::CompactSort;

pub struct Batch<S, L> {
    simd: S,
    pub scope: Vec<VarId>,
    /// By place in a table, its position.
    positions: [u8; 256],
    /// By lane, its positions.
    equations: Vec<Range<usize>>,
    rows: Vec<Row>,
    /// The places whose indices have to be translated one by one.
    listed: Vec<(usize, Scale)>,
    /// By lane, the shift that takes a reversed set from the equation's total.
    from_total: Block,
    lane: PhantomData<L>,
}

#[derive(Clone, Default)]
struct Row {
    /// Which lane-sized piece of the store holds each domain, how far up in it, and the domain's bits.
    sources: [u32; 16],
    offsets: Block,
    masks: Block,
    /// One in the lanes that have no term here.
    filler: Block,
    /// Not zero in the lanes whose numbers run against their indices.
    reversed: Block,
    /// The shift that completes such a reversal.
    shifts: Block,
    /// No number is this large.
    size: usize,
}

/// Which lane-sized piece of a word holds its low bits.
const fn piece_of_word<L: Lane>() -> usize {
    if cfg!(target_endian = "big") { 64 / L::BITS - 1 } else { 0 }
}

fn put<L: Lane>(blocks: &mut [Block], place: usize, number: u64) {
    bytemuck::cast_slice_mut::<_, L>(blocks)[place] = bytemuck::cast_slice(&[number])[piece_of_word::<L>()];
}

fn get<L: Lane>(blocks: &[Block], place: usize) -> u64 {
    bytemuck::cast_slice::<_, L>(blocks)[place].into()
}

impl<S: Simd, L: Lane> Batch<S, L> {
    /// There is at most one equation for each lane, and each fits a lane.
    pub fn new(simd: S, equations: &[&LinearDomain<u64>], layout: &Layout) -> Self {
        let height = equations.iter().map(|equation| equation.arity()).fold(3, usize::max);
        let mut batch = Self {
            simd,
            scope: Vec::new(),
            positions: [0; 256],
            equations: Vec::new(),
            rows: vec![Row { size: 1, ..Row::default() }; height],
            listed: Vec::new(),
            from_total: Block::EMPTY,
            lane: PhantomData,
        };
        for lane in 0..L::COUNT {
            batch.rows.iter_mut().for_each(|row| Self::set(&mut row.filler, lane, 1));
            let total = equations.get(lane).map_or(0, |equation| equation.total as usize);
            Self::set(&mut batch.from_total, lane, L::BITS - 1 - total);
        }
        equations.iter().enumerate().for_each(|(lane, equation)| batch.add(lane, equation, layout));
        batch
    }

    fn set(block: &mut Block, lane: usize, number: usize) {
        put::<L>(std::slice::from_mut(block), lane, number as u64);
    }

    fn add(&mut self, lane: usize, equation: &LinearDomain<u64>, layout: &Layout) {
        let size = |term: usize| {
            let (least, most) = equation.terms[term].declared_bounds();
            (most - least).min(equation.total.into()) as usize + 1
        };
        // The rows between the first and the last take a step for each number, so they get the small terms.
        let mut terms: Vec<usize> = (0..equation.arity()).collect();
        terms.compact_sort_by_key(|&term| std::cmp::Reverse(size(term)));
        let start = self.scope.len();
        for (term, number) in terms.into_iter().zip(std::iter::once(self.rows.len() - 1).chain(0..)) {
            let (row, place) = (&mut self.rows[number], number * L::COUNT + lane);
            row.size = row.size.max(size(term));
            let slot = layout.slot(equation.terms[term].var);
            let bit = 64 * slot.first_word() + slot.shift() as usize;
            row.sources[lane] = ((bit / L::BITS) ^ piece_of_word::<L>()) as u32;
            Self::set(&mut row.offsets, lane, bit % L::BITS);
            put::<L>(std::slice::from_mut(&mut row.masks), lane, slot.mask());
            Self::set(&mut row.filler, lane, 0);
            match &equation.scales[term] {
                Scale::Same => {}
                Scale::Reversed(top) => {
                    Self::set(&mut row.reversed, lane, 1);
                    Self::set(&mut row.shifts, lane, L::BITS - 1 - *top as usize);
                }
                listed => self.listed.push((place, listed.clone())),
            }
            self.positions[place] = self.scope.len() as u8;
            self.scope.push(equation.terms[term].var);
        }
        self.equations.push(start..self.scope.len());
    }

    #[inline(always)]
    fn load(&self, block: &Block) -> Vector<S, L> {
        L::load(self.simd, block)
    }

    #[inline(always)]
    fn splat(&self, bit: bool) -> Vector<S, L> {
        Vector::<S, L>::splat(self.simd, L::from(bit))
    }

    /// Turns a row's indices into its numbers, or back.
    #[inline(always)]
    fn translate(&self, row: &Row, sets: Vector<S, L>) -> Vector<S, L> {
        let is_reversed = self.load(&row.reversed).simd_ne(self.splat(false));
        is_reversed.select(sets.reverse_bits() >> self.load(&row.shifts), sets)
    }

    #[inline(always)]
    fn taken_from_total(&self, sets: Vector<S, L>) -> Vector<S, L> {
        sets.reverse_bits() >> self.load(&self.from_total)
    }

    /// Every sum of one of `sets` and one of `others`. No number in `sets` reaches `size`.
    #[inline(always)]
    fn sums(&self, sets: Vector<S, L>, size: usize, mut others: Vector<S, L>) -> Vector<S, L> {
        let (zero, mut number, mut sums) = (self.splat(false), self.splat(true), self.splat(false));
        for _ in 0..size {
            sums = (sets & number).simd_ne(zero).select(sums | others, sums);
            (number, others) = (number + number, others + others);
        }
        sums
    }

    /// What is left of `sets` and of `others` once the numbers that add up to none of `wanted` are dropped.
    #[inline(always)]
    fn match_sums(
        &self,
        sets: Vector<S, L>,
        size: usize,
        others: Vector<S, L>,
        mut wanted: Vector<S, L>,
    ) -> [Vector<S, L>; 2] {
        let (zero, mut number) = (self.splat(false), self.splat(true));
        let (mut kept, mut partners) = (zero, zero);
        for _ in 0..size {
            kept = (wanted & others).simd_ne(zero).select(kept | number, kept);
            partners = (sets & number).simd_ne(zero).select(partners | wanted, partners);
            (number, wanted) = (number + number, wanted >> 1);
        }
        [kept & sets, partners & others]
    }

    #[inline(always)]
    fn run<const HEIGHT: usize>(&self, view: &mut View) -> Result<(), WipeOut> {
        // By row: its sets, and the sums of the rows before it.
        let [table, reached] = &mut [[Block::EMPTY; HEIGHT]; 2];
        let (rows, last) = (&self.rows[..], self.rows.len() - 1);
        let pieces: &[L] = bytemuck::cast_slice(view.store.blocks());
        for (row, block) in rows.iter().zip(&mut *table) {
            let mut gathered = self.splat(false);
            for lane in 0..L::COUNT {
                gathered[lane] = pieces[row.sources[lane] as usize];
            }
            let indices = gathered >> self.load(&row.offsets) & self.load(&row.masks);
            *block = L::block::<S>(self.translate(row, indices | self.load(&row.filler)));
        }
        for (place, scale) in &self.listed {
            let numbers = scale.numbers(get::<L>(table, *place));
            put::<L>(table, *place, numbers);
        }

        let mut sums = self.load(&table[0]);
        for number in 1..last {
            reached[number] = L::block::<S>(sums);
            sums = self.sums(self.load(&table[number]), rows[number].size, sums);
        }
        let mut wanted = self.taken_from_total(self.load(&table[last])) & sums;
        let failed = wanted.simd_eq(self.splat(false)).to_bitmask();
        if failed != 0 {
            view.blamed = self.equations[failed.trailing_zeros() as usize].clone();
            return Err(WipeOut);
        }

        let (mut changed, mut kept) = ([0u64; MAX_TERMS * 16 / 64], self.taken_from_total(wanted));
        for number in (0..=last).rev() {
            let sets = self.load(&table[number]);
            if number == 0 {
                kept = wanted;
            } else if number < last {
                [kept, wanted] =
                    self.match_sums(sets, rows[number].size, self.load(&reached[number]), wanted);
            }
            let place = number * L::COUNT;
            changed[place / 64] |= kept.simd_ne(sets).to_bitmask() << (place % 64);
            table[number] = L::block::<S>(self.translate(&rows[number], kept));
        }
        // A listed term may have values too large to be among its numbers, and those must go too.
        for &(place, ref scale) in &self.listed {
            changed[place / 64] &= !(1 << (place % 64));
            scale.keep(get::<L>(table, place), view, self.positions[place].into())?;
        }
        for (word, changed) in changed.into_iter().enumerate() {
            for place in Ones(changed).map(|bit| 64 * word + bit) {
                view.keep_bits_at(self.positions[place].into(), get::<L>(table, place))?;
            }
        }
        Ok(())
    }
}

impl<S: Simd, L: Lane> Filter for Batch<S, L> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        // Two equations may leave a variable that they share with nothing, and then neither is to blame.
        view.blamed = 0..0;
        self.simd.vectorize(
            #[inline(always)]
            move || {
                // Clearing room for the tallest batch would be a good part of a run.
                if self.rows.len() <= 4 { self.run::<4>(view) } else { self.run::<MAX_TERMS>(view) }
            },
        )
    }
}
