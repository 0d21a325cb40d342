//! Depth-first search with maintained arc consistency (MAC) and two-way branching, on an explicit stack.
//!
//! A node has two children: an atom holds, on a new level; then its negation holds, in place of that level.
//! Invariant: the engine has one open level for the root and one for each frame. The search can be left at any
//! event and resumed, and its shallowest untried branch can be given to another thread.

use crate::engine::{Engine, Halt, is_consistent};
use crate::store::{Atom, Slot};
use crate::util::budget::{NODES_PER_PAUSE, StopReason};

#[derive(Clone, Copy)]
pub struct Branch {
    pub slot: Slot,
    pub atom: Atom,
    /// Indices whose subtrees are symmetric to the left child's. The right child removes them too.
    pub symmetric_values: u64,
}

impl Branch {
    #[inline(always)]
    pub fn new(slot: Slot, atom: Atom) -> Self {
        Self { slot, atom, symmetric_values: 0 }
    }
}

/// Everything about a search except the traversal.
pub trait Policy {
    type Selection;
    /// What the right child needs to know.
    type Saved: Copy;

    /// What to branch on; `None` at a solution. After a pause it is called again at the same node.
    fn select(&mut self, engine: &mut Engine) -> Option<Self::Selection>;

    fn enter_left(&mut self, engine: &mut Engine, selection: Self::Selection) -> (Branch, Self::Saved);

    fn enter_right(&mut self, _saved: Self::Saved) {}

    /// Prunes a consistent node further.
    fn strengthen(&mut self, _: &mut Engine) -> Result<(), Halt> {
        Ok(())
    }

    fn record_failure(&mut self, _: &mut Engine, _decided: Slot) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The policy has nothing to branch on.
    Solution,
    /// The limits have just been checked.
    Pause,
    Exhausted,
}

/// A left child that is being searched.
#[derive(Clone, Copy)]
pub struct Frame<S> {
    branch: Branch,
    pub saved: S,
}

#[derive(Clone)]
pub struct DepthFirst<S> {
    frames: Vec<Frame<S>>,
    /// The right children of the frames below this index belong to other searches.
    floor: usize,
    /// The engine's depth outside the tree.
    base_depth: usize,
    /// Whether the present node is yet to be expanded, rather than left.
    pub is_descending: bool,
}

impl<S: Copy> DepthFirst<S> {
    pub fn new() -> Self {
        Self { frames: Vec::new(), floor: 0, base_depth: 0, is_descending: false }
    }

    /// Starts a tree whose root is the engine's present fixpoint.
    pub fn begin(&mut self, engine: &mut Engine) {
        self.frames.clear();
        (self.floor, self.base_depth, self.is_descending) = (0, engine.store().depth(), true);
        engine.push();
    }

    /// Returns, from anywhere in the tree, to the fixpoint at which it began.
    pub fn end(&mut self, engine: &mut Engine) {
        engine.pop_to(self.base_depth);
    }

    /// Runs to the next event. After an error, the tree can only be ended.
    #[inline(always)]
    pub fn advance(
        &mut self,
        engine: &mut Engine,
        policy: &mut impl Policy<Saved = S>,
    ) -> Result<Event, StopReason> {
        loop {
            let (slot, outcome) = if self.is_descending {
                let Some(selection) = policy.select(engine) else {
                    self.is_descending = false;
                    return Ok(Event::Solution);
                };
                if !engine.meter().try_enter_node() {
                    break;
                }
                let (branch, saved) = policy.enter_left(engine, selection);
                self.frames.push(Frame { branch, saved });
                (branch.slot, engine.decide(branch.slot, branch.atom))
            } else {
                let Some(&Frame { branch, saved }) = self.own_frames().last() else {
                    return Ok(Event::Exhausted);
                };
                if !engine.meter().try_enter_node() {
                    break;
                }
                self.frames.pop();
                policy.enter_right(saved);
                (branch.slot, engine.refute(branch.slot, branch.atom, branch.symmetric_values))
            };
            self.is_descending = is_consistent(outcome.and_then(|()| policy.strengthen(engine)))?;
            if !self.is_descending {
                engine.meter().statistics.failures += 1;
                policy.record_failure(engine, slot);
            }
        }
        engine.meter().grant_nodes(NODES_PER_PAUSE).map(|()| Event::Pause)
    }

    /// The frames whose right children this search will visit, shallowest first.
    #[inline(always)]
    pub fn own_frames(&self) -> &[Frame<S>] {
        &self.frames[self.floor..]
    }

    /// Keeps the first `frame_count` of its own frames, and returns to the node below them.
    pub fn unwind_to(&mut self, engine: &mut Engine, frame_count: usize) {
        self.frames.truncate(self.floor + frame_count);
        engine.pop_to(self.base_depth + 1 + self.frames.len());
    }

    /// Gives up the shallowest untried branch, which a clone made just before can [take](Self::keep_shallowest).
    pub fn drop_shallowest(&mut self) {
        self.floor += 1;
    }

    pub fn keep_shallowest(&mut self, engine: &mut Engine) {
        self.unwind_to(engine, 1);
        self.is_descending = false;
    }
}
