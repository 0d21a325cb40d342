//! The inner nodes of expressions.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashSet;

use super::{Comparison, Condition, Form, Sum};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Product,
    Quotient,
    Remainder,
    Absolute,
    Maximum,
}

pub enum Node {
    Arithmetic(Function, Vec<Sum>),
    /// 1 where the one condition holds, and otherwise 0.
    Indicator(Vec<Condition>),
    Comparison(Comparison),
    Or(Vec<Condition>),
    /// An odd number of the conditions hold.
    Xor(Vec<Condition>),
}

impl Node {
    fn parts(&self) -> (&[Sum], &[Condition]) {
        match self {
            Self::Arithmetic(_, arguments) => (arguments, &[]),
            Self::Comparison(comparison) => (std::slice::from_ref(&comparison.difference), &[]),
            Self::Indicator(conditions) | Self::Or(conditions) | Self::Xor(conditions) => (&[], conditions),
        }
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Arc<Node>> {
        let (sums, conditions) = self.parts();
        sums.iter().flat_map(Sum::nodes).chain(conditions.iter().filter_map(Condition::node))
    }

    fn move_children(&mut self, target: &mut Vec<Arc<Node>>) {
        let mut take_from = |sum: &mut Sum| target.extend(sum.nodes.drain(..).map(|it| it.1));
        match self {
            Self::Arithmetic(_, arguments) => arguments.iter_mut().for_each(take_from),
            Self::Comparison(comparison) => take_from(&mut comparison.difference),
            Self::Indicator(conditions) | Self::Or(conditions) | Self::Xor(conditions) => {
                target.extend(
                    conditions
                        .drain(..)
                        .filter_map(|it| if let Form::Node(node) = it.form { Some(node) } else { None }),
                );
            }
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let mut pending = Vec::new();
        self.move_children(&mut pending);
        while let Some(child) = pending.pop() {
            Arc::into_inner(child).iter_mut().for_each(|child| child.move_children(&mut pending));
        }
    }
}

/// Leaves out the operands, which may be too deep to print.
impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arithmetic(function, _) => write!(f, "{function:?}(..)"),
            Self::Indicator(_) => f.write_str("Indicator(..)"),
            Self::Comparison(comparison) => write!(f, "{:?}(..)", comparison.operator),
            Self::Or(_) => f.write_str("Or(..)"),
            Self::Xor(_) => f.write_str("Xor(..)"),
        }
    }
}

/// Each node below `roots` once, after its children. Nodes that are `known` are skipped with their children.
pub fn list_in_post_order<'a>(
    roots: impl DoubleEndedIterator<Item = &'a Arc<Node>>,
    is_known: impl Fn(&Node) -> bool,
) -> Vec<&'a Arc<Node>> {
    let mut stack: Vec<_> = roots.rev().map(|root| (root, false)).collect();
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    while let Some((node, is_expanded)) = stack.pop() {
        if is_expanded {
            order.push(node);
        } else if !is_known(node) && (Arc::strong_count(node) == 1 || seen.insert(Arc::as_ptr(node))) {
            stack.push((node, true));
            stack.extend(node.children().rev().map(|child| (child, false)));
        }
    }
    order
}
