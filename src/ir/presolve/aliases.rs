//! Finds the variables that a constraint ties to another as equal or affine, with a weighted union-find.
//!
//! Invariant: the *links*, which are the primitives that joined two classes, imply every [`Alias`].

use fixedbitset::FixedBitSet;

use crate::ir::{Kind, Operator, Primitive, Problem, Relation};
use crate::store::{Atom, Literal};
use crate::util::bits::ones;
use crate::util::ids::VarId;

/// With these limits, composing two aliases or applying one to an index cannot overflow.
const MAX_SCALE: u128 = 1 << 24;
const MAX_OFFSET: u128 = 1 << 70;

/// A variable's value index is `scale × index of root + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias {
    pub root: VarId,
    pub scale: i128,
    pub offset: i128,
}

impl Alias {
    fn from_root(root: VarId) -> Self {
        Self { root, scale: 1, offset: 0 }
    }

    /// This alias with `inner` in place of its root. `None` past the limits.
    fn compose(self, inner: Self) -> Option<Self> {
        let (scale, offset) = (self.scale * inner.scale, self.scale * inner.offset + self.offset);
        Self { root: inner.root, scale, offset }.check_limits()
    }

    fn check_limits(self) -> Option<Self> {
        (self.scale.unsigned_abs() <= MAX_SCALE && self.offset.unsigned_abs() <= MAX_OFFSET).then_some(self)
    }

    pub fn is_identity(self) -> bool {
        (self.scale, self.offset) == (1, 0)
    }

    /// The literal on the root that is equivalent to `atom` on the variable.
    pub fn translate(self, problem: &Problem, atom: Atom) -> Literal {
        let (operator, index) = match atom {
            Atom::Equal(index) => (Operator::Equal, index),
            Atom::NotEqual(index) => (Operator::NotEqual, index),
            Atom::AtLeast(index) => (Operator::AtLeast, index),
            Atom::AtMost(index) => (Operator::AtMost, index),
        };
        let term = problem.index_term(self.root, self.scale);
        Literal { var: self.root, atom: term.to_atom(operator, i128::from(index) - self.offset) }
    }
}

/// `Σ coefficients[i] × index of vars[i] = target`. No coefficient is zero.
#[derive(Clone, Copy)]
struct Equation {
    coefficients: [i128; 2],
    target: i128,
}

impl Equation {
    /// The line that all the allowed pairs are on, if there are at least two.
    fn from_relation(relation: &Relation) -> Option<Self> {
        let mut pairs = (0..relation.sizes[0]).flat_map(|first| {
            ones(relation.supports[0].row(first)).map(move |second| [first as i128, second as i128])
        });
        let (start, next) = (pairs.next()?, pairs.next()?);
        let coefficients = [next[1] - start[1], start[0] - next[0]];
        let evaluate = |pair: [i128; 2]| coefficients[0] * pair[0] + coefficients[1] * pair[1];
        (!coefficients.contains(&0) && pairs.all(|pair| evaluate(pair) == evaluate(start)))
            .then(|| Self { coefficients, target: evaluate(start) })
    }

    fn from_linear(problem: &Problem, primitive: Primitive) -> Option<Self> {
        let linear = primitive.as_linear().filter(|it| it.operator == Operator::Equal)?;
        let coefficients = <[i128; 2]>::try_from(&linear.coefficients[..]).ok()?;
        let integers = [0, 1].map(|position| problem.integers(primitive.scope[position]));
        let is_copy = integers[0] == integers[1] && coefficients[0] == -coefficients[1] && linear.target == 0;
        let target =
            linear.target - coefficients[0] * integers[0].value(0) - coefficients[1] * integers[1].value(0);
        let is_affine = is_copy || !(integers[0].has_gaps() || integers[1].has_gaps());
        let is_moderate = coefficients.iter().all(|it| it.unsigned_abs() <= MAX_SCALE);
        (is_affine && is_moderate).then_some(Self { coefficients, target })
    }
}

pub struct Aliases {
    /// By variable.
    parents: Vec<Alias>,
    /// By primitive.
    pub links: FixedBitSet,
}

impl Aliases {
    pub fn new(problem: &Problem) -> Self {
        let mut aliases = Self {
            parents: problem.vars().map(Alias::from_root).collect(),
            links: FixedBitSet::with_capacity(problem.primitive_count()),
        };
        let lines: Vec<_> = problem.relations.iter().map(|it| Equation::from_relation(it)).collect();
        for (index, primitive) in problem.primitives().enumerate() {
            let equation = match primitive.unguarded() {
                Some(&Kind::Binary(relation)) => lines[relation as usize],
                _ => Equation::from_linear(problem, primitive),
            };
            if equation.is_some_and(|it| aliases.merge([primitive.scope[0], primitive.scope[1]], it)) {
                aliases.links.insert(index);
            }
        }
        for var in problem.vars() {
            aliases.parents[var.index()] = aliases.find(var);
        }
        aliases
    }

    /// `None` for a root.
    pub fn get(&self, var: VarId) -> Option<Alias> {
        Some(self.parents[var.index()]).filter(|alias| alias.root != var)
    }

    pub fn get_root(&self, var: VarId) -> VarId {
        self.parents[var.index()].root
    }

    /// Halves the path as it goes. Where composing would pass the limits, it stops short of the root.
    fn find(&mut self, var: VarId) -> Alias {
        let mut alias = Alias::from_root(var);
        while let Some(parent) = self.get(alias.root) {
            let shortcut = parent.compose(self.parents[parent.root.index()]).unwrap_or(parent);
            self.parents[alias.root.index()] = shortcut;
            let Some(next) = alias.compose(shortcut) else { break };
            alias = next;
        }
        alias
    }

    /// Returns whether it joins two classes. The earlier root stays one, unless only the later can.
    fn merge(&mut self, vars: [VarId; 2], Equation { coefficients, mut target }: Equation) -> bool {
        let mut terms = [0, 1].map(|side| {
            let alias = self.find(vars[side]);
            target -= coefficients[side] * alias.offset;
            (alias.root, coefficients[side] * alias.scale)
        });
        if terms[0].0 == terms[1].0 || terms.iter().any(|&(root, _)| self.get(root).is_some()) {
            return false;
        } else if (terms[0].1.abs(), terms[1].0) < (terms[1].1.abs(), terms[0].0) {
            terms.swap(0, 1);
        }
        let [(root, factor), (var, divisor)] = terms;
        let alias = Alias { root, scale: -factor / divisor, offset: target / divisor }.check_limits();
        let alias = alias.filter(|_| factor % divisor == 0 && target % divisor == 0);
        alias.map(|alias| self.parents[var.index()] = alias).is_some()
    }
}
