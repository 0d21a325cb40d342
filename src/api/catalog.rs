//! What turns indices back into users' words: values, names, and where each constraint was posted.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::error::Mistake;
use super::values::{AnyValues, Value, Values};
use crate::search::Assumption;
use crate::store::{Atom, Literal};
use crate::util::ids::{AnyVar, ConstraintId, Var, VarId};

/// One posting call.
#[derive(Clone, Copy)]
pub struct ConstraintInfo {
    /// What sort of constraint it is; possibly a full type name.
    pub kind: &'static str,
    pub location: &'static Location<'static>,
}

impl ConstraintInfo {
    /// The kind without a module path or type parameters.
    pub fn short_kind(&self) -> &'static str {
        let path = self.kind.split('<').next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or_default()
    }
}

#[derive(Clone, Default)]
pub struct Catalog {
    pub model: u32,
    /// The models that it is a clone of, oldest first, each with the number of variables that it then had.
    pub ancestors: Vec<(u32, u32)>,
    /// Whether any variable is [wide](AnyValues::is_wide).
    pub has_wide: bool,
    /// Equal domains are stored once.
    pub domains: Vec<Arc<dyn AnyValues>>,
    /// By variable, an index into `domains`.
    pub domain_of: Vec<u32>,
    pub constraints: Vec<ConstraintInfo>,
    /// The hidden variables in ascending order, each with the constraint that it was made for.
    pub hidden: Vec<(VarId, ConstraintId)>,
    pub var_names: BTreeMap<VarId, String>,
    pub constraint_names: BTreeMap<ConstraintId, String>,
}

impl Catalog {
    /// False also for a variable that was declared after this catalog was copied.
    #[inline(always)]
    pub fn owns(&self, var: AnyVar) -> bool {
        var.id.index() < self.domain_of.len() && self.handle(var.id) == var
    }

    /// The variable as users know it, with the identity of the model that declared it.
    #[inline(always)]
    pub fn handle(&self, id: VarId) -> AnyVar {
        let ancestor = self.ancestors.get(self.ancestors.partition_point(|&(_, count)| count <= id.0));
        AnyVar { model: ancestor.map_or(self.model, |&(model, _)| model), id }
    }

    #[inline(always)]
    pub fn domain(&self, var: VarId) -> &Arc<dyn AnyValues> {
        &self.domains[self.domain_of[var.index()] as usize]
    }

    /// `None` for a foreign variable.
    #[inline(always)]
    pub fn values<T: Value>(&self, var: Var<T>) -> Option<&Values<T>> {
        self.owns(var.any).then(|| (&**self.domain(var.any.id) as &dyn Any).downcast_ref())?
    }

    /// For reading results, where a foreign variable is a panic, as an index out of range is.
    #[track_caller]
    #[inline(always)]
    pub fn expect_values<T: Value>(&self, var: Var<T>) -> &Values<T> {
        match self.values(var) {
            Some(values) => values,
            None => panic!("{}", Mistake::ForeignVariable(var.any)),
        }
    }

    /// The user's name for a variable, or `x` and its number.
    pub fn var_name(&self, var: VarId) -> VarName<'_> {
        VarName(self.var_names.get(&var), var)
    }

    /// The user's name for a constraint, if any, its kind and where it was posted.
    pub fn describe_constraint(&self, id: ConstraintId) -> String {
        let constraint = self.constraints[id.index()];
        let name = self.constraint_names.get(&id).map(|name| format!(" {name:?}")).unwrap_or_default();
        format!(
            "{}{name} at {}:{}",
            constraint.short_kind(),
            constraint.location.file(),
            constraint.location.line()
        )
    }

    /// `name = value`.
    pub fn show_given(
        &self,
        Assumption { literal: Literal { var, atom }, undeclared_value }: &Assumption,
    ) -> String {
        let (sign, index) = match *atom {
            Atom::Equal(index) => ("=", index),
            Atom::NotEqual(index) => ("≠", index),
            Atom::AtLeast(index) => ("≥", index),
            Atom::AtMost(index) => ("≤", index),
        };
        let value = undeclared_value
            .as_deref()
            .map_or_else(|| format!("{:?}", self.domain(*var).show(index)), str::to_owned);
        format!("{} {sign} {value}", self.var_name(*var))
    }

    pub fn refuse_listing(&self, var: VarId) -> Mistake {
        Mistake::TooManyValues(self.var_name(var).to_string())
    }

    /// For a hidden variable, the constraint that it was made for.
    pub fn find_owner(&self, var: VarId) -> Option<ConstraintId> {
        self.hidden.binary_search_by_key(&var, |it| it.0).ok().map(|index| self.hidden[index].1)
    }

    pub fn visible_vars(&self) -> impl Iterator<Item = VarId> + Clone {
        (0..self.domain_of.len() as u32).map(VarId).filter(|&var| self.find_owner(var).is_none())
    }

    /// Shows `count` of a variable's values as a set, with the middle of a long one left out.
    pub fn show_set<I>(&self, var: VarId, indices: I, count: u64) -> impl fmt::Debug
    where
        I: DoubleEndedIterator<Item = u64> + Clone,
    {
        ShownSet(&**self.domain(var), indices, count)
    }
}

pub struct VarName<'a>(Option<&'a String>, VarId);

impl fmt::Display for VarName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(name) => f.write_str(name),
            None => write!(f, "x{}", self.1.0),
        }
    }
}

impl fmt::Debug for VarName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

struct ShownSet<'a, I>(&'a dyn AnyValues, I, u64);

impl<I: DoubleEndedIterator<Item = u64> + Clone> fmt::Debug for ShownSet<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 32;
        let mut indices = self.1.clone();
        f.write_str("{")?;
        for (count, index) in indices.by_ref().take(MAX_SHOWN).enumerate() {
            write!(f, "{}{:?}", if count == 0 { "" } else { ", " }, self.0.show(index))?;
        }
        match indices.next_back().map(|last| (self.2 - MAX_SHOWN as u64 - 1, last)) {
            Some((0, last)) => write!(f, ", {:?}}}", self.0.show(last)),
            Some((hidden, last)) => write!(f, ", ({hidden} more), {:?}}}", self.0.show(last)),
            None => f.write_str("}"),
        }
    }
}
