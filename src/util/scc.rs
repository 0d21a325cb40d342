//! Strongly connected components by Tarjan's algorithm, on an explicit stack and without allocating twice.

use super::csr::CsrLists;

const UNVISITED: u32 = u32::MAX;

#[derive(Default)]
pub struct StrongComponents {
    /// For each node, a number that exactly the nodes of its component have.
    pub component_of: Vec<u32>,
    /// For each node, its index in depth-first preorder.
    pub discovery: Vec<u32>,
    low_link: Vec<u32>,
    /// The path of the search: each node with the number of its arcs that have been followed.
    path: Vec<(u32, u32)>,
    unassigned: Vec<u32>,
}

impl StrongComponents {
    /// Components are numbered from 0 as they are completed, so no arc leaves component 0.
    pub fn find(&mut self, node_count: usize, successors: &CsrLists<u32>) -> u32 {
        let Self { component_of, discovery, low_link, path, unassigned } = self;
        for list in [&mut *component_of, &mut *discovery, &mut *low_link] {
            list.clear();
            list.resize(node_count, UNVISITED);
        }
        let (mut time, mut count) = (0, 0);
        for root in 0..node_count {
            path.extend((discovery[root] == UNVISITED).then_some((root as u32, 0)));
            while let Some((node, followed)) = path.last_mut() {
                let node = *node as usize;
                if discovery[node] == UNVISITED {
                    (discovery[node], low_link[node], time) = (time, time, time + 1);
                    unassigned.push(node as u32);
                }
                let mut child = None;
                for &next in &successors.get(node)[*followed as usize..] {
                    if discovery[next as usize] == UNVISITED {
                        child = Some((next, 0));
                        break;
                    } else if component_of[next as usize] == UNVISITED {
                        low_link[node] = low_link[node].min(low_link[next as usize]);
                    }
                    *followed += 1;
                }
                if child.is_some() {
                    path.extend(child);
                    continue;
                }
                path.pop();
                if low_link[node] == discovery[node] {
                    while let Some(member) =
                        unassigned.pop_if(|it| discovery[*it as usize] >= discovery[node])
                    {
                        component_of[member as usize] = count;
                    }
                    count += 1;
                }
            }
        }
        count
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn cycles_are_components_and_sinks_come_first() {
        let arcs = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 3), (5, 0)];
        let mut components = super::StrongComponents::default();
        assert_eq!(components.find(6, &super::CsrLists::group(6, arcs.into_iter())), 3);
        assert_eq!(components.component_of, [1, 1, 1, 0, 0, 2]);
    }
}
