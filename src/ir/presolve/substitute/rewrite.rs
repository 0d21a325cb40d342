//! Builds the substituted problem, primitive by primitive.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::Substitution;
use super::survey::{Survey, list_pairs};
use crate::ir::presolve::Tabulator;
use crate::ir::{Derived, Domain, Group, KeyMap, Kind, Primitive, Problem};
use crate::util::ids::{ConstraintId, VarId};

pub struct Rewriter<'a> {
    survey: &'a Survey<'a>,
    output: Tabulator,
}

/// The variable that takes the constraints of `var`, and the index of `var` for each of its own.
fn find_replacement(problem: &Problem, var: VarId) -> (VarId, Arc<[u32]>) {
    match problem.find_substitution(var) {
        Some(Substitution { source, image, .. }) => (*source, image.clone()),
        None => (var, (0..problem.size(var) as u32).collect()),
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(survey: &'a Survey, eliminated: &FixedBitSet) -> Self {
        let mut problem = survey.problem.clone_variables();
        problem.domains.push(Domain { size: 1, integers: None, is_listed: true });
        for Derived { var, is_hidden, source } in std::mem::take(&mut problem.derived) {
            let source = source.map(|(source, image)| {
                let (source, indices) = find_replacement(&problem, source);
                (source, indices.iter().map(|&index| image[index as usize]).collect())
            });
            match source {
                Some((source, image)) if eliminated[var.index()] => {
                    problem.domain_of[var.index()] = problem.domains.len() as u32 - 1;
                    problem.substitutions.push(Substitution { var, source, image });
                }
                source => problem.derived.push(Derived { var, is_hidden, source }),
            }
        }
        Self { survey, output: Tabulator::new(problem) }
    }

    pub fn finish(mut self) -> Problem {
        let problem = self.survey.problem;
        for primitive @ Primitive { id, scope, kind, .. } in problem.primitives() {
            let is_substituted = |var| self.output.problem.find_substitution(var).is_some();
            match kind {
                _ if !scope.iter().copied().any(is_substituted) => self.output.problem.push_copy(primitive),
                _ if primitive.defined_var().is_some_and(is_substituted) => {}
                Kind::Unary(allowed) => self.add_binary(id, [scope[0]; 2], |index, _| allowed[index]),
                &Kind::Binary(relation) => {
                    let supports = &problem.relations[relation as usize].supports[0];
                    self.add_binary(id, [scope[0], scope[1]], |a, b| supports.allows(a, b));
                }
                Kind::AllDifferent(group) => self.add_group(id, scope, group),
                _ => unreachable!("the survey keeps the variables of every other kind"),
            }
        }
        self.output.problem
    }

    /// `allows` takes the indices of `vars`, not those of their replacements.
    fn add_binary(&mut self, id: ConstraintId, vars: [VarId; 2], allows: impl Fn(usize, usize) -> bool) {
        let [(first, firsts), (second, seconds)] =
            vars.map(|var| find_replacement(&self.output.problem, var));
        let allows = |a: u64, b: u64| allows(firsts[a as usize] as usize, seconds[b as usize] as usize);
        self.output.add_binary(id, None, [first, second], &allows);
    }

    fn add_group(&mut self, id: ConstraintId, members: &[VarId], group: &Group) {
        let key_maps = &group.key_maps;
        if !self.survey.maps_bijectively(members) {
            for [first, second] in list_pairs(members.len()) {
                let differ = |a, b| key_maps[first].key(a) != key_maps[second].key(b);
                self.add_binary(id, [members[first], members[second]], differ);
            }
            return;
        }
        let replace = |(&member, key_map): (_, &KeyMap)| {
            let (var, indices) = find_replacement(&self.output.problem, member);
            (var, KeyMap::new(indices.iter().map(|&index| key_map.key(index as usize) as u32).collect()))
        };
        let (members, key_maps): (Vec<_>, Vec<_>) = members.iter().zip(key_maps).map(replace).unzip();
        let is_aligned = group.is_aligned && key_maps.iter().all(|it| matches!(it, KeyMap::Shifted(0)));
        let group = Group { may_match: group.may_match, ..Group::new(key_maps, group.key_count, is_aligned) };
        self.output.problem.push(id, None, members, Kind::AllDifferent(Arc::new(group)));
    }
}
