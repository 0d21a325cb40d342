//! Typed indices, and the handles to variables that users hold.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// A variable's number in its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

impl VarId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The number of a posting call. All the primitives of one constraint share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstraintId(pub u32);

impl ConstraintId {
    /// Marks the primitives that only define a derived variable. They always hold and are never blamed.
    pub const DEFINITION: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A variable whose type is forgotten, so that one list can mix types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AnyVar {
    pub(crate) model: u32,
    pub(crate) id: VarId,
}

/// A variable of a [`Model`](crate::Model) that takes one value of type `T`.
pub struct Var<T> {
    pub(crate) any: AnyVar,
    kind: PhantomData<fn() -> T>,
}

impl<T> Var<T> {
    pub(crate) fn new(any: AnyVar) -> Self {
        Self { any, kind: PhantomData }
    }

    /// The same variable without its type.
    pub fn any(self) -> AnyVar {
        self.any
    }
}

impl<T> From<Var<T>> for AnyVar {
    fn from(var: Var<T>) -> Self {
        var.any
    }
}

// Written out because deriving would ask the same traits of `T`.
impl<T> Copy for Var<T> {}

impl<T> Clone for Var<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Var<T> {}

impl<T> PartialEq for Var<T> {
    fn eq(&self, other: &Self) -> bool {
        self.any == other.any
    }
}

impl<T> Hash for Var<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.any.hash(state);
    }
}

impl fmt::Debug for AnyVar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{}", self.id.0)
    }
}

impl<T> fmt::Debug for Var<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.any.fmt(f)
    }
}
