//! What counting needs to know of a table: which endings the values so far leave open.

use hashbrown::HashMap;

use super::Rows;
use crate::propagator::{Summary, View, WipeOut};
use crate::util::csr::CsrLists;

/// More rows are halved first, so that limits are looked at on the way.
const MAX_SORTED_AT_ONCE: usize = 1 << 15;

/// The rows as a reduced decision diagram. The state is a node of the present step.
pub struct Diagram {
    /// For each step and node, the pairs of a value index and the next node, in ascending order.
    steps: Vec<CsrLists<(u32, u32)>>,
}

impl Diagram {
    /// Fails only if a limit stops it.
    pub fn new(rows: &Rows, order: &[usize], view: &View) -> Result<Self, WipeOut> {
        let in_order = |row: usize| order.iter().map(move |&column| rows.cell(row, column));
        let is_live =
            |&row: &usize| order.iter().all(|&column| view.contains_at(column, rows.cell(row, column)));
        let mut sorted: Vec<usize> = (0..rows.count()).filter(is_live).collect();
        let compare = |&a: &usize, &b: &usize| in_order(a).cmp(in_order(b));
        let mut unsorted = vec![&mut sorted[..]];
        while let Some(part) = unsorted.pop() {
            view.spend(part.len())?;
            if part.len() <= MAX_SORTED_AT_ONCE {
                part.sort_unstable_by(compare);
            } else {
                let (below, _, above) = part.select_nth_unstable_by(part.len() / 2, compare);
                unsorted.extend([below, above]);
            }
        }
        let shared_with_previous = |at: usize| match at.checked_sub(1) {
            Some(previous) => {
                in_order(sorted[previous]).zip(in_order(sorted[at])).take_while(|(a, b)| a == b).count()
            }
            None => 0,
        };
        let mut prefixes: Vec<Prefix> = (0..sorted.len())
            .map(|at| {
                view.spend(16).map(|()| Prefix { row: sorted[at], shared: shared_with_previous(at), node: 0 })
            })
            .collect::<Result<_, _>>()?;
        let mut steps = Vec::with_capacity(order.len());
        for (step, &column) in order.iter().enumerate().rev() {
            let arcs: Vec<_> = prefixes
                .iter()
                .map(|it| view.spend(8).map(|()| (rows.cell(it.row, column) as u32, it.node)))
                .collect::<Result<_, _>>()?;
            // Growing a large table would take too long between two looks at the limits.
            let mut known = HashMap::with_capacity(prefixes.chunk_by(|_, next| next.shared >= step).count());
            let (mut nodes, mut rest) = (CsrLists::default(), &arcs[..]);
            let shorten = |siblings: &[Prefix]| {
                view.spend(16 * siblings.len())?;
                let own;
                (own, rest) = rest.split_at(siblings.len());
                let fresh = known.len();
                let node = *known.entry(own).or_insert_with(|| {
                    own.iter().for_each(|&arc| nodes.push(fresh, arc));
                    fresh as u32
                });
                Ok(Prefix { node, ..siblings[0] })
            };
            prefixes = prefixes
                .chunk_by(|_, next| next.shared >= step)
                .map(shorten)
                .collect::<Result<_, WipeOut>>()?;
            steps.push(nodes);
        }
        steps.reverse();
        Ok(Self { steps })
    }
}

/// One of the distinct beginnings of some length.
#[derive(Clone, Copy)]
struct Prefix {
    /// The first row that begins so.
    row: usize,
    /// How many values that row has in common with the one before it.
    shared: usize,
    node: u32,
}

impl Summary for Diagram {
    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let arcs = self.steps[step].get(state[0] as usize);
        arcs.binary_search_by_key(&(index as u32), |arc| arc.0).map(|at| state[0] = arcs[at].1.into()).is_ok()
    }
}
