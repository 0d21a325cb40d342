#![cfg_attr(doctest, doc = include_str!("../README.md"))]
#![cfg_attr(not(doctest), doc = include_str!(concat!(env!("OUT_DIR"), "/README.md")))]
#![cfg_attr(docsrs, feature(doc_cfg))]

// The layers, lowest first. Each uses only those before it.
pub mod limits;
mod util;

mod store;

pub mod propagator;

mod ir;

mod propagators;

mod compile;

mod engine;

mod learning;

mod search;

mod parallel;

mod solve;

mod count;
mod diagnose;

mod clues;

mod api;
pub mod constraints;
pub mod grid;
pub mod testing;

#[cfg(feature = "models")]
pub mod models;

#[cfg(any(doc, doctest))]
pub mod manual;

pub use num_bigint::BigUint;

pub use api::answers::{Domains, Incumbent, IntoIncumbent, Optimum, Solution, Solutions, Uniqueness};
pub use api::counting::{CountingMethod, Marginals, Samples};
pub use api::diagnosis::{Conflict, Deduction, GivenSet, NamedConstraint, Stepper};
pub use api::error::{Error, Mistake, Result, Stopped};
pub use api::expression::{Choice, Condition, IntoCondition, IntoSum, Sum, Summand};
pub use api::model::{BinaryConstraint, Constraint, Model, Posted, UnaryConstraint};
pub use api::solver::{RandomSolutions, Solver};
pub use api::values::{Integer, Value, VarList};
pub use propagator::Propagator;
pub use search::{SearchMethod, ValueOrder, VariableOrder};
pub use util::budget::{Cancel, Progress, Statistics, StopReason};
pub use util::ids::{AnyVar, Var};
