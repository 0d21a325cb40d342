//! A Boolean for the order of each two tasks that may not overlap. Those are what a search learns most from.

use super::Encoding;
use crate::ir::{Numeric, Operation, Task};
use crate::learning::atoms::Lit;
use crate::util::ids::VarId;

const MAX_PAIRS: usize = 1 << 13;

impl Encoding {
    /// Literals of which one is true unless the task occupies something.
    fn list_exemptions(&mut self, scope: &[VarId], task: &Task) -> [Lit; 2] {
        [task.presence, task.duration].map(|it| !self.operand_lit(scope, it, it.at_least(1)))
    }

    fn can_precede(&self, scope: &[VarId], first: &Task, second: &Task) -> bool {
        let find_bounds = |operand| self.problem.operand_bounds(scope, operand);
        find_bounds(first.start).0 + find_bounds(first.duration).0 <= find_bounds(second.start).1
    }

    /// Makes `guard` imply that the first task ends before the second starts.
    fn add_order(&mut self, guard: Lit, scope: &[VarId], first: &Task, second: &Task) {
        self.add_operand_sum(guard, scope, &[first.start, first.duration, -second.start]);
    }

    fn separate_tasks(&mut self, scope: &[VarId], a: &Task, b: &Task) {
        let exemptions = [self.list_exemptions(scope, a), self.list_exemptions(scope, b)].concat();
        if exemptions.iter().all(|&lit| lit == Lit::FALSE) {
            let identify = |task: &Task| {
                Some((scope[task.start.position? as usize], task.duration.offset))
                    .filter(|_| task.duration.position.is_none() && !task.start.is_negated)
            };
            let key = identify(a).zip(identify(b)).map(|(x, y)| {
                [(x.0, x.1 + a.start.offset - b.start.offset), (y.0, y.1 + b.start.offset - a.start.offset)]
            });
            if key.is_none_or(|key| !self.precedences.contains_key(&key)) {
                let order = self.add_boolean();
                self.precedences.extend(key.map(|key| (key, order)));
                self.add_order(order, scope, a, b);
                self.add_order(!order, scope, b, a);
            }
        } else {
            self.add_alternatives(scope, &[[a, b], [b, a]], exemptions);
        }
    }

    fn add_alternatives(&mut self, scope: &[VarId], orders: &[[&Task; 2]], mut clause: Vec<Lit>) {
        for &[first, second] in orders {
            if self.can_precede(scope, first, second) {
                let order = self.add_boolean();
                self.add_order(order, scope, first, second);
                clause.push(order);
            }
        }
        self.add_clause(clause);
    }

    /// Returns whether they replace the propagator.
    pub(super) fn add_precedences(&mut self, scope: &[VarId], numeric: &Numeric) -> bool {
        let tasks: Vec<_> = numeric.tasks().collect();
        let is_2d = numeric.operation == Operation::NoOverlap2d;
        let count = tasks.len() / (1 + usize::from(is_2d));
        if count * count / 2 > MAX_PAIRS || !self.has_room_for(8 * count * count) {
            return false;
        }
        let capacity = numeric.operands.last().filter(|_| numeric.operation == Operation::Cumulative);
        let capacity = capacity.map_or(1, |&capacity| self.problem.operand_bounds(scope, capacity).1);
        for (first, second) in (0..count).flat_map(|second| (0..second).map(move |first| (first, second))) {
            if is_2d {
                let ([ax, ay], [bx, by]) =
                    ([0, 1].map(|it| &tasks[2 * first + it]), [0, 1].map(|it| &tasks[2 * second + it]));
                let exemptions = [ax, ay, bx, by].map(|side| self.list_exemptions(scope, side)).concat();
                self.add_alternatives(scope, &[[ax, bx], [bx, ax], [ay, by], [by, ay]], exemptions);
                continue;
            }
            let demands =
                [first, second].map(|task| self.problem.operand_bounds(scope, tasks[task].demand).0);
            if demands[0] + demands[1] > capacity && demands.iter().all(|&demand| demand > 0) {
                self.separate_tasks(scope, &tasks[first], &tasks[second]);
            }
        }
        is_2d || (numeric.operation == Operation::NoOverlap && count <= 2)
    }
}
