//! Filters for tables. Each [`Algorithm`] is domain consistent; they differ in the shapes that they serve fastest.

mod compact;
mod cube;
mod diagram;
mod explain;
mod slices;
mod small;

use std::sync::{Arc, OnceLock};

use self::compact::Compact;
use self::cube::{Cube, Cubes};
use self::explain::RowIndex;
use self::slices::Slices;
use self::small::Small;
use crate::ir::Rows;
use crate::propagator::{Explanation, Filter, Schedule, Summary, View, WipeOut};

const MAX_LAZILY_INDEXED_ROWS: usize = 1 << 16;

/// Removes exactly the values that are in no row within the domains.
trait Algorithm: Send + Sync + 'static {
    fn filter(&self, rows: &Rows, view: &mut View) -> Result<(), WipeOut>;

    fn memory_words(&self) -> usize {
        0
    }

    fn scratch_words(&self) -> usize {
        0
    }
}

/// About what the rows and their filter take.
pub fn estimate_bytes(rows: &Rows) -> usize {
    rows.bytes() + Compact::bytes(rows).max(size_of::<Cubes>() * usize::from(Cubes::is_applicable(rows)))
}

/// The fastest filter for these rows, of which there must be at least one.
pub fn build_filter(rows: &Arc<Rows>, is_explained: bool) -> Arc<dyn Filter> {
    // Indexing many rows in the middle of a search would overrun a time limit.
    let index = if is_explained && rows.count() > MAX_LAZILY_INDEXED_ROWS {
        RowIndex::new(rows).into()
    } else {
        OnceLock::new()
    };
    macro_rules! try_algorithms {
        ($($algorithm:ty),*) => {$(
            if <$algorithm>::is_applicable(rows) {
                return Arc::new(Table { rows: rows.clone(), algorithm: <$algorithm>::new(rows), index });
            }
        )*};
    }
    try_algorithms!(Cube, Cubes, Small<1>, Small<4>, Slices, Small<8>, Small<16>);
    Arc::new(Table { rows: rows.clone(), algorithm: Compact::new(rows), index })
}

struct Table<A> {
    rows: Arc<Rows>,
    algorithm: A,
    /// Usually built for the first explanation.
    index: OnceLock<RowIndex>,
}

impl<A: Algorithm> Filter for Table<A> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        self.algorithm.filter(&self.rows, view)
    }

    fn explain(&self, why: &mut Explanation) {
        self.index.get_or_init(|| RowIndex::new(&self.rows)).explain(&self.rows, why);
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().exact()
    }

    fn memory_words(&self) -> usize {
        self.algorithm.memory_words()
    }

    fn scratch_words(&self) -> usize {
        self.algorithm.scratch_words()
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(Box::new(diagram::Diagram::new(&self.rows, order, view).ok()?))
    }
}
