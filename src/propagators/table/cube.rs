//! Three or four variables of at most eight values, as a bit for every combination. There is no state.
//!
//! ```text
//! a word of pairs has (b, c) at byte b, bit c
//! ```

use super::{Algorithm, Rows};
use crate::propagator::{View, WipeOut};
use crate::util::bits::{Ones, is_single};

const SIDE: usize = 8;
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// For each byte, the word that has its bit `i` as the lowest bit of byte `i`.
static SPREAD: [u64; 256] = {
    let mut spread = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        spread[byte] = spread[byte / 2] << 8 | byte as u64 & 1;
        byte += 1;
    }
    spread
};

/// The word of all the pairs of a value in `bytes` and a value in `bits`.
#[inline(always)]
fn pairs(bytes: u64, bits: u64) -> u64 {
    SPREAD[bytes as u8 as usize] * bits
}

/// The bytes of a word of pairs that hold any.
#[inline(always)]
fn bytes(pairs: u64) -> u64 {
    const REST: u64 = 0x7f * LOW_BITS;
    let occupied = (pairs | ((pairs & REST) + REST)) >> 7 & LOW_BITS;
    occupied.wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// The bits that are set in any byte of a word of pairs.
#[inline(always)]
fn bits(pairs: u64) -> u64 {
    [32, 16, 8].iter().fold(pairs, |folded, shift| folded | folded >> shift) & 0xff
}

/// Narrows each domain to `kept`, and retires once every combination that is left must be a row.
#[inline(always)]
pub(super) fn keep<const N: usize>(view: &mut View, old: [u64; N], kept: [u64; N]) -> Result<(), WipeOut> {
    // Most runs prune nothing, and a write would make the next run wait for this one.
    if (0..N).fold(0, |dropped, position| dropped | old[position] ^ kept[position]) != 0 {
        for (position, &bits) in kept.iter().enumerate() {
            view.keep_bits_at(position, bits)?;
        }
    }
    view.retired = kept.iter().map(|&bits| usize::from(!is_single(bits))).sum::<usize>() <= 1;
    Ok(())
}

/// For each set of one variable's values, the pairs of the other two that form a row with any of them.
#[derive(Clone, Copy, Default)]
struct Faces {
    /// By each half of the set.
    halves: [[u64; 16]; 2],
}

impl Faces {
    fn insert(&mut self, value: u32, byte: u32, bit: u32) {
        let sets = self.halves[value as usize / 4].iter_mut().enumerate();
        sets.filter(|(set, _)| set >> (value % 4) & 1 != 0)
            .for_each(|(_, pairs)| *pairs |= 1 << (8 * byte + bit));
    }

    #[inline(always)]
    fn of(&self, values: u64) -> u64 {
        self.halves[0][values as usize % 16] | self.halves[1][values as usize / 16 % 16]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cube {
    by_first: Faces,
    by_second: Faces,
}

impl Cube {
    pub fn is_applicable(rows: &Rows) -> bool {
        rows.sizes.len() == 3 && rows.widest() <= SIDE
    }

    pub fn new(rows: &Rows) -> Self {
        let mut cube = Self::default();
        rows.iter().for_each(|row| cube.insert(row));
        cube
    }

    fn insert(&mut self, row: &[u32]) {
        self.by_first.insert(row[0], row[1], row[2]);
        self.by_second.insert(row[1], row[0], row[2]);
    }

    /// The rows within the domains, as their pairs without the second value and their pairs without the first.
    #[inline(always)]
    fn live_pairs(&self, [firsts, seconds, thirds]: [u64; 3]) -> [u64; 2] {
        [
            self.by_second.of(seconds) & pairs(firsts, thirds),
            self.by_first.of(firsts) & pairs(seconds, thirds),
        ]
    }
}

impl Algorithm for Cube {
    #[inline(always)]
    fn filter(&self, _: &Rows, view: &mut View) -> Result<(), WipeOut> {
        let old = [view.bits_at(0), view.bits_at(1), view.bits_at(2)];
        let live = self.live_pairs(old);
        keep(view, old, [bytes(live[0]), bytes(live[1]), bits(live[1])])
    }
}

/// A cube for each value of the first of four variables.
pub struct Cubes([Cube; SIDE]);

impl Cubes {
    pub fn is_applicable(rows: &Rows) -> bool {
        rows.sizes.len() == 4 && rows.widest() <= SIDE
    }

    pub fn new(rows: &Rows) -> Self {
        let mut cubes = [Cube::default(); SIDE];
        rows.iter().for_each(|row| cubes[row[0] as usize].insert(&row[1..]));
        Self(cubes)
    }
}

impl Algorithm for Cubes {
    #[inline(always)]
    fn filter(&self, _: &Rows, view: &mut View) -> Result<(), WipeOut> {
        let (rest, mut firsts, mut live) = ([view.bits_at(1), view.bits_at(2), view.bits_at(3)], 0, [0; 2]);
        for first in Ones(view.bits_at(0)) {
            let more = self.0[first % SIDE].live_pairs(rest);
            firsts |= u64::from(more[0] != 0) << first;
            live = [live[0] | more[0], live[1] | more[1]];
        }
        keep(
            view,
            [view.bits_at(0), rest[0], rest[1], rest[2]],
            [firsts, bytes(live[0]), bytes(live[1]), bits(live[1])],
        )
    }
}
