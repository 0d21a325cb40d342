//! Branching on the exactly-one constraint that has the fewest candidates (Knuth's minimum remaining values).

use crate::compile::Cover;
use crate::engine::Engine;
use crate::util::simd::with_tuned_instructions;

#[derive(Clone, Default)]
pub struct CoverSelector {
    /// The rows whose variables are open and have their values.
    open_rows: Vec<u64>,
}

impl CoverSelector {
    /// The candidates of that constraint. There are none if every such constraint is satisfied.
    pub fn select<'a>(
        &'a mut self,
        cover: &'a Cover,
        engine: &mut Engine,
    ) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let is_open =
            |&(var, index)| !engine.is_fixed(var) && engine.store().contains(engine.slot(var), index);
        self.open_rows.clear();
        self.open_rows.extend(
            cover
                .rows
                .chunks(64)
                .map(|rows| rows.iter().rev().fold(0, |word, row| word << 1 | u64::from(is_open(row)))),
        );
        engine.meter().add_effort(3 * cover.rows.len() + cover.masks.items().len());
        let (rows, mut best) = (&self.open_rows, (u32::MAX, None));
        with_tuned_instructions(
            #[inline(always)]
            || {
                for item in 0..cover.constraint_count {
                    let count = cover.count_rows(item, rows);
                    best = if (1..best.0).contains(&count) { (count, Some(item)) } else { best };
                }
            },
        );
        best.1.into_iter().flat_map(move |item| cover.list_rows(item, rows))
    }
}
