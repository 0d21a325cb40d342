//! The forest that an order makes: its elimination tree, read from the last variable to the first.

use super::Plan;
use super::graph::{ConstraintGraph, SHORT_SCOPE};
use crate::count::scheduler::{CountResult, CountScheduler};

const NONE: u32 = u32::MAX;

/// A plan with no estimates. The variables of each constraint lie on one path down from a root, in `order`.
pub fn of(graph: &ConstraintGraph, order: &[u32], scheduler: &mut CountScheduler) -> CountResult<Plan> {
    let len = order.len();
    let (mut parents, mut sizes, mut largest_child) = (vec![NONE; len], vec![1; len], vec![NONE; len]);
    // A way up from each variable seen so far to the root of its tree, which points at itself.
    let mut above = vec![NONE; len];
    let mut next_member = vec![NONE; graph.residual.scopes.len()];
    for &var in order.iter().rev() {
        scheduler.spend(15 + 4 * graph.extent(var))?;
        above[var as usize] = var;
        let long = graph.constraints(var).filter(|&scope| graph.members(scope).len() > SHORT_SCOPE);
        let mates = long.map(|scope| std::mem::replace(&mut next_member[scope], var));
        for other in graph.neighbours(var).iter().copied().chain(mates) {
            let Some(root) = root_of(&mut above, other).filter(|&root| root != var as usize) else {
                continue;
            };
            (above[root], parents[root]) = (var, var);
            sizes[var as usize] += sizes[root];
            let largest = &mut largest_child[var as usize];
            if *largest == NONE || sizes[root] > sizes[*largest as usize] {
                *largest = root as u32;
            }
        }
    }

    // The largest child goes last. If a constraint over everything then strings the subtrees together, few
    // of them wait at any one time.
    let (mut positions, mut free) = (vec![0; len], vec![0; len]);
    let (mut arranged, mut ends, mut next_tree) = (vec![0; len], vec![0; len], 0);
    for var in order.iter().map(|&var| var as usize) {
        scheduler.spend(10)?;
        let claim = |next: &mut u32| std::mem::replace(next, *next + sizes[var]);
        let place = match parents[var] as usize {
            _ if parents[var] == NONE => claim(&mut next_tree),
            parent if largest_child[parent] == var as u32 => positions[parent] + sizes[parent] - sizes[var],
            parent => claim(&mut free[parent]),
        };
        (positions[var], free[var]) = (place, place + 1);
        (arranged[place as usize], ends[place as usize]) = (var as u32, place + sizes[var]);
    }
    Ok(Plan { order: arranged, positions, ends, works: Vec::new(), total_work: 0.0 })
}

/// `None` for a variable that has not been seen. Halves the way as it goes.
fn root_of(above: &mut [u32], var: u32) -> Option<usize> {
    above.get(var as usize).filter(|&&next| next != NONE)?;
    let mut var = var as usize;
    while above[var] as usize != var {
        above[var] = above[above[var] as usize];
        var = above[var] as usize;
    }
    Some(var)
}
