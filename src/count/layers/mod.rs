//! The states of the dynamic program, and the two ways from one layer of them to the next.
//!
//! A state is all that the variables still to come need to know of those before: one *field* for each coming
//! variable whose domain has been narrowed, and one for each n-ary constraint that has been read in part. A
//! field numbers its own contents, and a state's key is those numbers side by side, in as few bits as they need.
//!
//! ```text
//! key:  | 1 | . . | 1 0 | 0 1 1 |        field of y:    0 = {a, b}   1 = {b}
//!         y   free   z     sum           field of sum:  0 = 7 to go  1 = 6 to go ...
//! ```
//!
//! Giving a variable a value touches only a few fields. States that agree on those form a *class*, whose
//! moves are worked out once. After that a move is an OR and a lookup, whatever the constraints are.
//! The exception is an [`inline`] field.

mod field;
mod fork;
mod inline;
mod moves;
mod step;

pub use fork::Branch;

use self::field::Field;
use self::inline::Batch;
use self::moves::Moves;
use super::keys::KeySet;
use super::plan::Plan;
use super::residual::Residual;
use super::scheduler::{CountScheduler, bytes_of};
use crate::util::budget::deferred_drop::{Release, impl_release};

/// The distinct states before one part of the plan.
#[derive(Default)]
pub struct Layer {
    /// End to end, each as long as `used`.
    keys: Vec<u64>,
    /// The bits of a key that fields take up. It has at least one word.
    used: Vec<u64>,
    /// Its fields, and some that have closed since.
    fields: Vec<u32>,
}

impl_release!(Layer: keys);

impl Layer {
    /// The one state before any variable has a value.
    pub fn start() -> Self {
        Self { keys: vec![0], used: vec![0], fields: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.keys.len() / self.used.len()
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.keys)
    }
}

/// The ways from the states of one layer to those of the next, in order of source.
#[derive(Clone, Default)]
pub struct Edges {
    pub sources: Vec<u32>,
    pub targets: Vec<u32>,
    /// For each edge, the rank of its value among those of the variable. Empty unless asked for.
    pub values: Vec<u32>,
}

impl_release!(Edges: sources, targets, values);

impl Edges {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.sources) + bytes_of(&self.targets) + bytes_of(&self.values)
    }
}

/// Makes layers from layers. It owns the fields of them all, and the buffers that steps reuse.
pub struct Frontier<'a> {
    pub residual: &'a Residual<'a>,
    pub plan: &'a Plan,
    /// The edges of the latest step.
    pub edges: Edges,
    /// The open fields: each variable's, then each scope's.
    fields: Vec<Option<Box<Field<'a>>>>,
    /// Closed fields, kept for their allocations.
    #[expect(clippy::vec_box, reason = "the boxes move to `fields`")]
    spare: Vec<Box<Field<'a>>>,
    /// The bits of a key that the present step touches.
    touched: Vec<u64>,
    classes: KeySet,
    class_of: Vec<u32>,
    moves: Moves,
    /// The inline fields that the present step touches.
    inline: Vec<usize>,
    batch: Batch,
    next: KeySet,
}

impl<'a> Frontier<'a> {
    pub fn new(residual: &'a Residual, plan: &'a Plan) -> Self {
        Self {
            residual,
            plan,
            edges: Edges::default(),
            fields: (0..residual.len() + residual.scopes.len()).map(|_| None).collect(),
            spare: Vec::new(),
            touched: Vec::new(),
            classes: KeySet::default(),
            class_of: Vec::new(),
            moves: Moves::default(),
            inline: Vec::new(),
            batch: Batch::default(),
            next: KeySet::default(),
        }
    }

    /// Tells the scheduler what the buffers and the layer at hand take.
    fn weigh(&self, layer: &Layer, scheduler: &mut CountScheduler) {
        let lists = bytes_of(&self.class_of) + self.batch.bytes();
        let tables = self.classes.bytes() + self.moves.bytes() + self.next.bytes();
        scheduler.buffers = layer.bytes() + self.edges.bytes() + lists + tables;
    }
}

impl Drop for Frontier<'_> {
    fn drop(&mut self) {
        let budget = self.residual.budget;
        self.fields.iter_mut().flatten().for_each(|field| field.contents.release(budget));
        self.edges.release(budget);
        self.class_of.release(budget);
        self.batch.keys.release(budget);
        self.moves.release(budget);
        [&mut self.classes, &mut self.next].into_iter().for_each(|keys| keys.release(budget));
    }
}
