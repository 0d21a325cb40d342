//! Flattens expressions into primitives, with a hidden variable for each subexpression that needs one.
//!
//! Invariant: a hidden variable has exactly one value for every assignment of the variables before it, so it
//! changes no count. Equal subexpressions share one, by hash-consing.

mod arithmetic;
mod logic;
mod operands;
mod tabulation;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

pub(crate) use self::logic::Truth;
pub(crate) use self::operands::Affine;
use super::Model;
use crate::api::error::Mistake;
use crate::api::expression::{Condition, Form, Node, Sum, list_in_post_order};
use crate::ir::{Linear, Operation};
use crate::limits::MAX_LIST_LENGTH;
use crate::store::Literal;
use crate::util::ids::VarId;

/// The hidden variables so far, by what defines them.
#[derive(Clone, Default)]
pub struct Definitions {
    conjunctions: HashMap<Vec<Literal>, Literal>,
    parities: HashMap<[Literal; 2], Literal>,
    comparisons: HashMap<(Vec<VarId>, Linear), Literal>,
    indicators: HashMap<Literal, VarId>,
    sums: HashMap<Vec<(i128, VarId)>, Affine>,
    functions: HashMap<(Operation, Vec<Affine>), Affine>,
    remainders: HashMap<[Affine; 2], Affine>,
    /// Those whose extreme values stand for everything beyond.
    saturating: HashSet<VarId>,
    tables: tabulation::Tables,
}

/// A linear sum, and where it divides by no zero.
#[derive(Clone)]
pub(crate) struct Number {
    pub sum: Sum,
    pub is_defined: Truth,
}

#[derive(Clone)]
enum Lowered {
    Number(Number),
    Truth(Truth),
}

/// Lowers the expressions of one posting call. Its methods return `None` after a mistake, or where a variable
/// has no values.
pub(crate) struct Lowerer<'m> {
    pub model: &'m mut Model,
    /// It holds each node, so that no other can take its address.
    known: HashMap<*const Node, (Arc<Node>, Lowered)>,
}

impl Model {
    pub(crate) fn lowerer(&mut self) -> Lowerer<'_> {
        Lowerer { model: self, known: HashMap::new() }
    }
}

impl Lowerer<'_> {
    fn refuse<T>(&mut self, mistake: Mistake) -> Option<T> {
        self.model.mistake(mistake);
        None
    }

    pub fn validate_length(&mut self, length: usize) -> Option<()> {
        self.model.validate_count(length, MAX_LIST_LENGTH, "items in one list").then_some(())
    }

    fn lower_nodes<'a>(&mut self, roots: impl DoubleEndedIterator<Item = &'a Arc<Node>>) -> Option<()> {
        for node in list_in_post_order(roots, |node| self.known.contains_key(&std::ptr::from_ref(node))) {
            let lowered = match &**node {
                Node::Arithmetic(function, arguments) => {
                    Lowered::Number(self.lower_function(*function, arguments, None)?)
                }
                Node::Indicator(conditions) => {
                    let truth = self.read_condition(&conditions[0])?;
                    Lowered::Number(Number { sum: self.define_indicator(truth), is_defined: Truth::TRUE })
                }
                Node::Comparison(comparison) => Lowered::Truth(self.reify_comparison(comparison)?),
                Node::Or(conditions) => {
                    self.validate_length(conditions.len())?;
                    let negated = conditions
                        .iter()
                        .map(|it| Some(!self.read_condition(it)?))
                        .collect::<Option<Vec<_>>>()?;
                    Lowered::Truth(!self.model.define_conjunction(negated))
                }
                Node::Xor(conditions) => {
                    let pair = [self.read_condition(&conditions[0])?, self.read_condition(&conditions[1])?];
                    Lowered::Truth(self.model.define_parity(pair))
                }
            };
            self.known.insert(Arc::as_ptr(node), (node.clone(), lowered));
        }
        Some(())
    }

    pub fn lower_sum(&mut self, sum: &Sum) -> Option<Number> {
        self.lower_nodes(sum.nodes())?;
        self.read_sum(sum)
    }

    pub fn lower_condition(&mut self, condition: &Condition) -> Option<Truth> {
        self.lower_nodes(condition.node().into_iter())?;
        self.read_condition(condition)
    }

    /// For a sum whose nodes have been lowered.
    fn read_sum(&mut self, sum: &Sum) -> Option<Number> {
        self.model.validate_scope(sum.vars()).then_some(())?;
        let (mut linear, mut conditions) = (sum.linear_part(), Vec::new());
        for (coefficient, node) in &sum.nodes {
            if let Lowered::Number(number) = &self.known[&Arc::as_ptr(node)].1 {
                linear += number.sum.clone().scale(*coefficient);
                conditions.extend((number.is_defined != Truth::TRUE).then_some(number.is_defined));
            }
        }
        // Equal terms are merged, or a sum that is doubled again and again would grow exponentially.
        linear.merge_terms();
        Some(Number { sum: linear, is_defined: self.model.define_conjunction(conditions) })
    }

    fn read_condition(&mut self, condition: &Condition) -> Option<Truth> {
        let truth = match &condition.form {
            Form::Choice(choice) => {
                let literal = self.model.literal(choice)?;
                self.model.simplify(literal)
            }
            Form::Node(node) => match self.known[&Arc::as_ptr(node)].1 {
                Lowered::Truth(truth) => truth,
                Lowered::Number(_) => unreachable!("a condition holds no number"),
            },
        };
        Some(if condition.is_negated { !truth } else { truth })
    }
}
