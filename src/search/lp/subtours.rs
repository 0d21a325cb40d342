//! Subtour elimination cuts (Dantzig, Fulkerson and Johnson): a circuit has fewer arcs within a proper subset of its
//! nodes than that has nodes. The subsets that are tried are the components of the arcs above a few weights.

use super::program::Expression;
use crate::util::disjoint_sets::DisjointSets;

const MIN_WEIGHTS: [f64; 4] = [1e-6, 0.2, 0.45, 0.9];
const MIN_VIOLATION: f64 = 0.05;

pub struct Circuit {
    pub node_count: usize,
    /// The source, the target, and what is 1 where the arc is taken and otherwise 0.
    pub arcs: Vec<(usize, usize, Expression)>,
}

impl Circuit {
    /// Sums that must be at most zero, but are not at these values of the columns.
    pub fn find_cuts(&self, get_value: impl Fn(usize) -> f64) -> Vec<Expression> {
        let weigh = |(source, target, Expression { entries, constant }): &(usize, usize, Expression)| {
            let terms =
                entries.iter().map(|&(column, factor)| factor as i64 as f64 * get_value(column as usize));
            (*source, *target, *constant as i64 as f64 + terms.sum::<f64>())
        };
        let support: Vec<_> = self.arcs.iter().map(weigh).filter(|arc| arc.2 > MIN_WEIGHTS[0]).collect();
        for min_weight in MIN_WEIGHTS {
            let mut sets = DisjointSets::new(self.node_count);
            support.iter().filter(|arc| arc.2 > min_weight).for_each(|arc| _ = sets.union(arc.0, arc.1));
            let roots: Vec<_> = (0..self.node_count).map(|node| sets.find(node)).collect();
            let (mut sizes, mut weights) = (vec![0; self.node_count], vec![0.0; self.node_count]);
            roots.iter().for_each(|&root| sizes[root] += 1);
            for &(source, _, weight) in support.iter().filter(|arc| roots[arc.0] == roots[arc.1]) {
                weights[roots[source]] += weight;
            }
            let is_violated = |&root: &usize| {
                (1..self.node_count).contains(&sizes[root])
                    && weights[root] > (sizes[root] - 1) as f64 + MIN_VIOLATION
            };
            // A subset and its complement give the same cut, and the smaller has fewer arcs.
            let build_cut =
                |root| self.build_cut(|node| (roots[node] == root) == (2 * sizes[root] <= self.node_count));
            let cuts: Vec<_> = (0..self.node_count).filter(is_violated).map(build_cut).collect();
            if !cuts.is_empty() {
                return cuts;
            }
        }
        Vec::new()
    }

    fn build_cut(&self, is_member: impl Fn(usize) -> bool) -> Expression {
        let member_count = (0..self.node_count).filter(|&node| is_member(node)).count();
        let mut cut = Expression { constant: 1 - member_count as i128, ..Expression::default() };
        for (_, _, arc) in self.arcs.iter().filter(|arc| is_member(arc.0) && is_member(arc.1)) {
            cut.entries.extend(&arc.entries);
            cut.constant += arc.constant;
        }
        cut
    }
}
