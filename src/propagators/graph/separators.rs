//! The bridges or articulation points between two nearby nodes, at a cost that does not grow with the graph.
//!
//! One change can only create separators between the nodes around it, and all of those lie on any one path
//! between them. So this finds a path, and then floods from both of its ends in turn, looking for detours. A flood
//! that runs out has found a separator, and has cost only as much as the smaller side of it.

use crate::ir::{Incidence, Subgraph};
use crate::util::bits::has;

/// The effort of following the edges of one node, besides one unit for each.
const NODE_EFFORT: usize = 16;

#[derive(Clone, Copy, Default)]
struct Mark {
    /// The flood that has reached the node.
    flood: Option<u8>,
    /// The node that it was reached from, and the edge between them.
    parent: Incidence,
    path_index: Option<u32>,
}

#[derive(Default)]
struct Flood {
    nodes: Vec<u32>,
    expanded_count: usize,
}

#[derive(Default)]
pub struct Separators {
    /// By node. Only those in `floods` and `path` differ from the default.
    marks: Vec<Mark>,
    floods: [Flood; 2],
    /// Each node, with the edge to the next.
    path: Vec<Incidence>,
    /// What is left to spend. Every search gives up once that is nothing.
    pub effort_left: usize,
}

/// A bridge or an articulation point.
pub struct Separator<'a> {
    pub element: usize,
    /// Which of the two ends is on the side that was flooded.
    pub end: usize,
    /// That side, without what earlier separators have listed for the same end.
    pub nodes: &'a [u32],
}

pub enum Outcome<'a> {
    Connected,
    /// With the component of one of the ends.
    Disconnected(&'a [u32]),
    GaveUp,
}

impl Separators {
    fn clear_floods(&mut self) {
        for flood in &mut self.floods {
            flood.nodes.drain(..).for_each(|node| self.marks[node as usize].flood = None);
            flood.expanded_count = 0;
        }
    }

    fn reset(&mut self, graph: &Subgraph) {
        self.clear_floods();
        self.path.drain(..).for_each(|step| self.marks[step.neighbour as usize].path_index = None);
        self.marks.resize(self.marks.len().max(graph.node_count), Mark::default());
    }

    #[inline(always)]
    fn enqueue(&mut self, end: usize, node: u32, parent: Incidence) {
        let mark = &mut self.marks[node as usize];
        (mark.flood, mark.parent) = (Some(end as u8), parent);
        self.floods[end].nodes.push(node);
    }

    /// The next node of a flood, with its edges to elements that are not excluded.
    #[inline(always)]
    fn dequeue<'a>(
        &mut self,
        graph: &'a Subgraph,
        excluded: &'a [u64],
        end: usize,
    ) -> Option<(u32, impl Iterator<Item = Incidence> + use<'a>)> {
        let flood = &mut self.floods[end];
        let node = *flood.nodes.get(flood.expanded_count)?;
        let incidences = graph.incidences.get(node as usize);
        flood.expanded_count += 1;
        self.effort_left = self.effort_left.saturating_sub(NODE_EFFORT + incidences.len());
        Some((node, incidences.iter().copied().filter(|&it| !has(excluded, graph.element_of(it)))))
    }

    /// The nearest node other than `start` that is in `targets`, unless there is none or it gives up.
    pub fn find_nearest(
        &mut self,
        graph: &Subgraph,
        excluded: &[u64],
        start: u32,
        targets: &[u64],
    ) -> Option<u32> {
        self.reset(graph);
        self.enqueue(0, start, Incidence::default());
        while self.effort_left > 0 {
            for Incidence { neighbour, .. } in self.dequeue(graph, excluded, 0)?.1 {
                if self.marks[neighbour as usize].flood.is_none() {
                    if has(targets, neighbour as usize) {
                        return Some(neighbour);
                    }
                    self.enqueue(0, neighbour, Incidence::default());
                }
            }
        }
        None
    }

    /// Fills `path` by bidirectional search. The error is the end whose flood ran out, if it did not give up.
    fn find_path(&mut self, graph: &Subgraph, excluded: &[u64], ends: [u32; 2]) -> Result<(), Option<usize>> {
        self.reset(graph);
        (0..2).for_each(|end| self.enqueue(end, ends[end], Incidence::default()));
        for end in (0..2).cycle() {
            let (node, incidences) = self.dequeue(graph, excluded, end).ok_or(Some(end))?;
            for Incidence { neighbour, edge } in incidences {
                match self.marks[neighbour as usize].flood {
                    None => self.enqueue(end, neighbour, Incidence { neighbour: node, edge }),
                    Some(flood) if usize::from(flood) == end => {}
                    Some(_) => {
                        self.trace_path(
                            ends,
                            if end == 0 { [node, neighbour] } else { [neighbour, node] },
                            edge,
                        );
                        return Ok(());
                    }
                }
            }
            if self.effort_left == 0 {
                break;
            }
        }
        Err(None)
    }

    /// The floods from `ends` have met at `edge`, which joins the two nodes `meeting`.
    fn trace_path(&mut self, ends: [u32; 2], meeting: [u32; 2], edge: u32) {
        let Self { marks, path, .. } = self;
        let find_parent = |node: u32| marks[node as usize].parent;
        let last = Incidence { neighbour: meeting[0], edge };
        path.extend(std::iter::successors(Some(last), |it| {
            (it.neighbour != ends[0]).then(|| find_parent(it.neighbour))
        }));
        path.reverse();
        let later =
            std::iter::successors(Some(meeting[1]), |&it| (it != ends[1]).then(|| find_parent(it).neighbour));
        path.extend(later.map(|node| Incidence { neighbour: node, edge: find_parent(node).edge }));
        path.iter()
            .zip(0..)
            .for_each(|(step, index)| marks[step.neighbour as usize].path_index = Some(index));
    }

    /// Shows `on_separator` each articulation point between two different nodes, or else each bridge.
    pub fn find(
        &mut self,
        graph: &Subgraph,
        excluded: &[u64],
        ends: [u32; 2],
        finds_nodes: bool,
        mut on_separator: impl FnMut(Separator),
    ) -> Outcome<'_> {
        if let Err(end) = self.find_path(graph, excluded, ends) {
            return end.map_or(Outcome::GaveUp, |end| Outcome::Disconnected(&self.floods[end].nodes));
        }
        self.clear_floods();
        let length = self.path.len() - 1;
        // Distances along the path count from the flood's own end.
        let measure = |end: usize, distance: usize| if end == 0 { distance } else { length - distance };
        let find_edge =
            |path: &[Incidence], end: usize, distance: usize| path[measure(end, distance + end)].edge;
        // For each flood: how far along the path it has touched, the path nodes in it, and its nodes that are listed.
        let (mut reaches, mut entered_counts, mut listed_counts) = ([0; 2], [0; 2], [0; 2]);
        for end in (0..2).cycle() {
            if reaches[0] + reaches[1] >= length + usize::from(finds_nodes) || reaches[end] == length {
                break;
            } else if self.effort_left == 0 {
                return Outcome::GaveUp;
            }
            // The furthest node that it has touched may be an articulation point, so the flood stops short of that.
            let mut count = (reaches[end] + usize::from(!finds_nodes)).max(1);
            let flood = &self.floods[end];
            if entered_counts[end] >= count && flood.expanded_count == flood.nodes.len() {
                let element = match finds_nodes {
                    true => self.path[measure(end, reaches[end])].neighbour,
                    false => find_edge(&self.path, end, reaches[end]),
                };
                on_separator(Separator {
                    element: element as usize,
                    end,
                    nodes: &flood.nodes[listed_counts[end]..],
                });
                (listed_counts[end], count) = (flood.nodes.len(), count + 1);
                reaches[end] += 1;
                if reaches[0] + reaches[1] >= length + usize::from(finds_nodes) {
                    break;
                }
            }
            for distance in entered_counts[end]..count {
                self.enqueue(end, self.path[measure(end, distance)].neighbour, Incidence::default());
            }
            entered_counts[end] = count;
            for Incidence { neighbour, edge } in
                self.dequeue(graph, excluded, end).into_iter().flat_map(|it| it.1)
            {
                let Mark { flood, path_index, .. } = self.marks[neighbour as usize];
                match (path_index.map(|index| measure(end, index as usize)), flood) {
                    (Some(distance), _) if distance <= reaches[end] => {}
                    (Some(distance), _)
                        if !finds_nodes && edge == find_edge(&self.path, end, distance - 1) => {}
                    (Some(distance), _) => reaches[end] = distance,
                    (None, None) => self.enqueue(end, neighbour, Incidence::default()),
                    (None, Some(flood)) if usize::from(flood) == end => {}
                    (None, Some(_)) => return Outcome::Connected,
                }
            }
        }
        Outcome::Connected
    }
}

/// Each pair of the items.
pub fn list_pairs(items: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    (0..items.len()).flat_map(move |last| items[..last].iter().map(move |&first| [first, items[last]]))
}
