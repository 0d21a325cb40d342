//! A part of a problem as a problem of its own, with its variables renumbered in their order.

use crate::ir::{Derived, Kind, Problem};
use crate::store::Literal;
use crate::util::IndexSet;
use crate::util::ids::VarId;

impl Problem {
    /// The `primitives` with these indices, on `vars`, which is sorted and has all their variables. Time is in
    /// proportion to the part, not to the whole.
    pub fn extract(&self, vars: &[VarId], primitives: &[u32]) -> Self {
        let renumber = |var: VarId| vars.binary_search(&var).ok().map(|index| VarId(index as u32));
        let expect_renumbered = |var| renumber(var).expect("`vars` has the variables of the primitives");
        let (mut part, mut domains, mut relations) =
            (Self::default(), IndexSet::default(), IndexSet::default());
        for (&var, new_var) in vars.iter().zip((0..).map(VarId)) {
            part.domain_of.push(domains.insert_full(self.domain_of[var.index()]).0 as u32);
            if let Some(Derived { is_hidden, source, .. }) = self.find_derived(var) {
                let source =
                    source.as_ref().and_then(|(source, image)| Some((renumber(*source)?, image.clone())));
                part.derived.push(Derived { var: new_var, is_hidden: *is_hidden, source });
            }
        }
        for primitive in primitives.iter().map(|&index| self.primitive(index as usize)) {
            let kind = match primitive.kind {
                &Kind::Binary(relation) => Kind::Binary(relations.insert_full(relation).0 as u32),
                kind => kind.clone(),
            };
            let guard = primitive.guard.map(|guard| Literal { var: expect_renumbered(guard.var), ..guard });
            part.push(primitive.id, guard, primitive.scope.iter().copied().map(expect_renumbered), kind);
        }
        part.origins = vars.iter().map(|&var| self.origin(var)).collect();
        part.domains = domains.iter().map(|&index| self.domains[index as usize].clone()).collect();
        part.relations = relations.iter().map(|&index| self.relations[index as usize].clone()).collect();
        part
    }
}
