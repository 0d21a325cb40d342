//! Which variables a constraint ties together, whatever its kind.

use fixedbitset::FixedBitSet;

use crate::count::residual::{Residual, Width};
use crate::count::scheduler::{CountResult, CountScheduler};
use crate::count::stars::Star;
use crate::util::csr::CsrLists;

/// A scope of up to this many variables ties each of them to each other.
pub const SHORT_SCOPE: usize = 12;

/// A scope longer than this that holds a third of the variables says nothing about which are near which.
const LOCAL_SCOPE: usize = 24;

pub struct ConstraintGraph<'a> {
    pub residual: &'a Residual<'a>,
    /// The scopes that are left out.
    ignored: FixedBitSet,
    /// Each variable's distinct neighbours through links and short scopes.
    neighbours: CsrLists<u32>,
}

impl<'a> ConstraintGraph<'a> {
    /// Every constraint but those that span the problem, such as a total.
    pub fn local(residual: &'a Residual, scheduler: &mut CountScheduler) -> CountResult<Self> {
        let spans = |&scope: &usize| {
            let scope = &residual.scopes[scope];
            scope.members.len() > LOCAL_SCOPE.max(residual.len() / 3)
                && !matches!(scope.width, Width::Frontier)
        };
        let mut ignored = FixedBitSet::with_capacity(residual.scopes.len());
        ignored.extend((0..residual.scopes.len()).filter(spans));
        let (mut neighbours, mut seen_by) = (CsrLists::default(), vec![usize::MAX; residual.len()]);
        for var in 0..residual.len() {
            let scopes =
                residual.scopes_of.get(var).iter().map(|&scope| &residual.scopes[scope as usize].members);
            let mates = scopes.filter(|members| members.len() <= SHORT_SCOPE).flatten().copied();
            let adjacent = residual.stars_of.get(var).iter().flat_map(|&star| {
                let Star { members, centre, .. } = &residual.stars[star as usize];
                match centre {
                    Some(centre) if *centre as usize != var => std::slice::from_ref(centre),
                    None if members.len() > SHORT_SCOPE => &[],
                    _ => members,
                }
            });
            seen_by[var] = var;
            for other in
                residual.links.get(var).iter().map(|link| link.other).chain(mates).chain(adjacent.copied())
            {
                scheduler.spend(5)?;
                if std::mem::replace(&mut seen_by[other as usize], var) != var {
                    neighbours.push(var, other);
                }
            }
        }
        Ok(Self { residual, ignored, neighbours })
    }

    pub fn is_complete(&self) -> bool {
        self.ignored.is_clear()
    }

    pub fn completed(mut self) -> Self {
        self.ignored.clear();
        self
    }

    pub fn len(&self) -> usize {
        self.residual.len()
    }

    pub fn neighbours(&self, var: u32) -> &[u32] {
        self.neighbours.get(var as usize)
    }

    /// The number of scopes and stars. The stars are numbered after the scopes.
    pub fn scope_count(&self) -> usize {
        self.residual.scopes.len() + self.residual.stars.len()
    }

    pub fn find_star(&self, scope: usize) -> Option<&'a Star> {
        self.residual.stars.get(scope.checked_sub(self.residual.scopes.len())?)
    }

    pub fn members(&self, scope: usize) -> &'a [u32] {
        self.find_star(scope).map_or_else(|| &self.residual.scopes[scope].members, |star| &star.members)
    }

    /// The numbers of the constraints on the variable, other than those that are left out.
    pub fn constraints(&self, var: u32) -> impl Iterator<Item = usize> + Clone {
        let numbers = self.residual.scopes_of.get(var as usize).iter().map(|&scope| scope as usize);
        numbers.filter(|&scope| !self.ignored[scope])
    }

    /// The variable's scopes, each with its number and its members. Stars stand in for their constraints.
    pub fn scopes(&self, var: u32) -> impl Iterator<Item = (usize, &'a [u32])> + Clone {
        let Residual { scopes, stars_of, .. } = self.residual;
        let plain = self.constraints(var).filter(|&scope| !matches!(scopes[scope].width, Width::Frontier));
        let stars = stars_of.get(var as usize).iter().map(|&star| scopes.len() + star as usize);
        plain.chain(stars).map(|scope| (scope, self.members(scope)))
    }

    /// The scopes that `neighbours` leaves out.
    pub fn long_scopes(&self, var: u32) -> impl Iterator<Item = (usize, &'a [u32])> + Clone {
        self.scopes(var).filter(|(_, members)| members.len() > SHORT_SCOPE)
    }

    /// How many other variables it is tied to, with repeats between long scopes.
    pub fn degree(&self, var: u32) -> usize {
        self.neighbours(var).len()
            + self.long_scopes(var).map(|(_, members)| members.len() - 1).sum::<usize>()
    }

    /// What looking at a variable's ties takes time in proportion to.
    pub fn extent(&self, var: u32) -> usize {
        let Residual { scopes_of, stars_of, .. } = self.residual;
        1 + self.neighbours(var).len()
            + scopes_of.range(var as usize).len()
            + stars_of.range(var as usize).len()
    }
}
