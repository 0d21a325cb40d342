//! A dense table on three variables of at most 64 values: for each pair of the first two, the mask of the
//! third. There is no state.

use super::cube::keep;
use super::{Algorithm, Rows};
use crate::propagator::{View, WipeOut};
use crate::util::bits::Ones;

pub struct Slices {
    thirds: Box<[u64]>,
    second_size: usize,
}

impl Slices {
    /// A run visits pairs, so most of them should be in some row.
    pub fn is_applicable(rows: &Rows) -> bool {
        matches!(rows.sizes[..], [first, second, _] if rows.widest() <= 64 && first * second <= 2 * rows.count())
    }

    pub fn new(rows: &Rows) -> Self {
        let second_size = rows.sizes[1];
        let mut thirds: Box<[u64]> = vec![0; rows.sizes[0] * second_size].into();
        rows.iter().for_each(|row| thirds[row[0] as usize * second_size + row[1] as usize] |= 1 << row[2]);
        Self { thirds, second_size }
    }
}

impl Algorithm for Slices {
    fn filter(&self, _: &Rows, view: &mut View) -> Result<(), WipeOut> {
        let old = [view.bits_at(0), view.bits_at(1), view.bits_at(2)];
        let mut kept = [0; 3];
        for first in Ones(old[0]) {
            let slice = &self.thirds[first * self.second_size..][..self.second_size];
            let mut thirds = 0;
            if kept[1..] == old[1..] {
                // Only this value is still in doubt, so one row settles it.
                thirds = Ones(old[1]).map(|second| slice[second] & old[2]).find(|&it| it != 0).unwrap_or(0);
            } else {
                for second in Ones(old[1]) {
                    let more = slice[second] & old[2];
                    kept[1] |= u64::from(more != 0) << second;
                    thirds |= more;
                }
            }
            kept[0] |= u64::from(thirds != 0) << first;
            kept[2] |= thirds;
        }
        keep(view, old, kept)
    }
}
