//! A posted constraint, as explanations show it.

use std::fmt;
use std::panic::Location;

use hashbrown::HashSet;

use crate::api::catalog::Catalog;
use crate::ir::{Primitive, Problem};
use crate::util::csr::CsrLists;
use crate::util::ids::{AnyVar, ConstraintId, VarId};

const MAX_VARIABLES_SHOWN: usize = 12;

/// A constraint that an explanation mentions. It prints as its [`name`](Self::name).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedConstraint {
    name: String,
    number: usize,
    variables: Vec<AnyVar>,
    location: &'static Location<'static>,
}

impl NamedConstraint {
    /// The name that it was [given](crate::Posted::named), or else its kind, its variables and the source
    /// line that posted it: `all_different(a, b, c) at src/main.rs:12`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many constraints had been posted to the model before it.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The variables that it is on, each once.
    pub fn variables(&self) -> &[AnyVar] {
        &self.variables
    }

    /// The call that posted it.
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }
}

impl fmt::Display for NamedConstraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub(super) struct ConstraintScopes {
    /// By constraint, the variables of its primitives, with repeats.
    scopes: CsrLists<VarId>,
    /// By hidden variable, those of its definition.
    sources: CsrLists<VarId>,
}

impl ConstraintScopes {
    pub fn new(problem: &Problem, catalog: &Catalog) -> Self {
        let group = |key_count, find_key: &dyn Fn(Primitive) -> Option<usize>| {
            let keyed = problem.primitives().filter_map(|it| Some((find_key(it)?, it)));
            CsrLists::group(key_count, keyed.flat_map(|(key, it)| it.vars().map(move |var| (key, var))))
        };
        Self {
            scopes: group(catalog.constraints.len(), &|it| {
                (it.id != ConstraintId::DEFINITION).then(|| it.id.index())
            }),
            sources: group(problem.var_count(), &|it| {
                it.defined_var().filter(|&var| problem.is_hidden(var)).map(VarId::index)
            }),
        }
    }

    pub fn describe(&self, catalog: &Catalog, id: ConstraintId) -> NamedConstraint {
        let (info, mut seen, mut variables) = (catalog.constraints[id.index()], HashSet::new(), Vec::new());
        let mut stack: Vec<_> = self.scopes.get(id.index()).iter().rev().collect();
        while let Some(&var) = stack.pop() {
            if seen.insert(var) {
                stack.extend(self.sources.get(var.index()).iter().rev());
                variables.extend(catalog.find_owner(var).is_none().then_some(catalog.handle(var)));
            }
        }
        let name = catalog.constraint_names.get(&id).cloned().unwrap_or_else(|| {
            let shown = variables.iter().take(MAX_VARIABLES_SHOWN);
            let mut names: Vec<_> = shown.map(|var| catalog.var_name(var.id).to_string()).collect();
            if variables.len() > names.len() {
                names.push(format!("and {} more", variables.len() - names.len()));
            }
            let (file, line) = (info.location.file(), info.location.line());
            format!("{}({}) at {file}:{line}", info.short_kind(), names.join(", "))
        });
        NamedConstraint { name, number: id.index(), variables, location: info.location }
    }
}
