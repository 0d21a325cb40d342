//! One cycle through some of the nodes, while the others are self-loops (after Francis and Stuckey).
//!
//! A node that cannot be a self-loop is *mandatory*. A path may not close while a mandatory node is off it, and
//! a node that a mandatory one cannot reach is a self-loop. Other primitives keep the successors different.

use fixedbitset::FixedBitSet;

use crate::ir::Operand;
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::util::bits::{Ones, has, insert, range_in_word};

/// Operand `i` is at position `i`.
pub struct Subcircuit(pub Vec<Operand>);

#[derive(Default)]
struct Buffers {
    has_predecessor: FixedBitSet,
    reached: Vec<u64>,
    nodes: Vec<usize>,
}

impl Subcircuit {
    fn find_successor(&self, view: &View, node: usize) -> Option<usize> {
        self.0[node]
            .fixed(view)
            .and_then(|it| usize::try_from(it).ok())
            .filter(|&it| it != node && it < self.0.len())
    }

    fn is_mandatory(&self, view: &View, node: usize) -> bool {
        !self.0[node].contains(view, node as i128)
    }

    fn prevent_early_cycles(&self, view: &mut View, buffers: &mut Buffers) -> Result<(), WipeOut> {
        let Buffers { has_predecessor, reached, nodes: path } = buffers;
        has_predecessor.clear();
        has_predecessor.extend((0..self.0.len()).filter_map(|node| self.find_successor(view, node)));
        let mandatory: Vec<_> = (0..self.0.len()).filter(|&node| self.is_mandatory(view, node)).collect();
        for start in (0..self.0.len()).filter(|&node| !has_predecessor[node]) {
            path.clear();
            path.push(start);
            insert(reached, start);
            while let Some(next) =
                self.find_successor(view, path[path.len() - 1]).filter(|&it| !has(reached, it))
            {
                insert(reached, next);
                path.push(next);
            }
            if let [.., _, end] = path[..]
                && let Some(&outside) = mandatory.iter().find(|&&node| !has(reached, node))
            {
                self.0[end].remove(view, start as i128, |why| {
                    why.require_not_equal(self.0[outside], outside as i128);
                    path.windows(2).for_each(|arc| why.require_equal(self.0[arc[0]], arc[1] as i128));
                })?;
            }
            path.iter().for_each(|&node| reached[node / 64] = 0);
        }
        Ok(())
    }

    fn exclude_unreachable(
        &self,
        view: &mut View,
        root: usize,
        buffers: &mut Buffers,
    ) -> Result<(), WipeOut> {
        let (Buffers { reached, nodes, .. }, mut next) = (buffers, 0);
        nodes.clear();
        nodes.push(root);
        insert(reached, root);
        while let Some(&node) = nodes.get(next).filter(|_| nodes.len() < self.0.len()) {
            view.spend(8 * reached.len())?;
            for (word, reached) in reached.iter_mut().enumerate() {
                let new = self.0[node].word(view, word) & range_in_word(0, self.0.len(), word) & !*reached;
                nodes.extend(Ones(new).map(|bit| 64 * word + bit));
                *reached |= new;
            }
            next += 1;
        }
        let outside = || (0..self.0.len()).filter(|&node| !has(reached, node));
        let explain = |why: &mut Explanation| {
            why.require_not_equal(self.0[root], root as i128);
            for &successor in nodes.iter().map(|&node| &self.0[node]) {
                match successor.fixed(why) {
                    Some(value) => why.require_equal(successor, value),
                    None => outside().for_each(|node| why.require_not_equal(successor, node as i128)),
                }
            }
        };
        if outside().any(|node| self.0[node].fixed(view) != Some(node as i128)) {
            view.store_reason(explain);
            outside().try_for_each(|node| view.apply_at(node, self.0[node].equal_to(node as i128)))?;
        }
        Ok(())
    }
}

impl Filter for Subcircuit {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.spend(20 * self.0.len())?;
        view.with_workspace(|view, buffers: &mut Buffers| {
            buffers.reached.clear();
            buffers.reached.resize(self.0.len().div_ceil(64), 0);
            self.prevent_early_cycles(view, buffers)?;
            let root = (0..self.0.len()).find(|&node| self.is_mandatory(view, node));
            root.map_or(Ok(()), |root| self.exclude_unreachable(view, root, buffers))
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().low_priority()
    }
}
