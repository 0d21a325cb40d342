//! Residue classes, and their intersection by the Chinese remainder theorem.

use num_integer::Integer;

/// The integers that are `residue` more than a multiple of `modulus`, which is from 1 to [`MAX_MODULUS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Congruence {
    pub modulus: i128,
    pub residue: i128,
}

/// The product of two residues then fits an `i128`.
const MAX_MODULUS: i128 = 1 << 63;

impl Congruence {
    pub const ANY: Self = Self { modulus: 1, residue: 0 };

    /// The solutions of `coefficient × x ≡ target`; `None` if there are none. With too large a modulus, any `x`.
    pub fn solve(coefficient: i128, target: i128, modulus: i128) -> Option<Self> {
        if modulus > MAX_MODULUS {
            return Some(Self::ANY);
        }
        let divisor = coefficient.rem_euclid(modulus).extended_gcd(&modulus);
        let modulus = modulus / divisor.gcd;
        let residue = (target / divisor.gcd).rem_euclid(modulus) * divisor.x.rem_euclid(modulus) % modulus;
        (target % divisor.gcd == 0).then_some(Self { modulus, residue })
    }

    /// `None` if they are disjoint. Where the modulus would be too large, `self`.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let steps = Self::solve(self.modulus, other.residue - self.residue, other.modulus)?;
        let both = Self {
            modulus: self.modulus * steps.modulus,
            residue: self.residue + self.modulus * steps.residue,
        };
        Some(if both.modulus > MAX_MODULUS { self } else { both })
    }

    /// Its least and greatest members within `min..=max`, which are out of order if it has none.
    pub fn tighten(self, min: i128, max: i128) -> (i128, i128) {
        (
            min + (self.residue - min).rem_euclid(self.modulus),
            max - (max - self.residue).rem_euclid(self.modulus),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Congruence;

    #[test]
    fn intersections_agree_with_enumeration() {
        for (modulus, residue, coefficient) in
            (1..13).flat_map(|it| (-9..9).map(move |other| (it, other, other % 5)))
        {
            let expected = (0..200).find(|x| (coefficient * x - residue) % modulus == 0 && x % 6 == 4);
            let class = Congruence::solve(coefficient, residue, modulus);
            let both = class.and_then(|class| class.intersect(Congruence { modulus: 6, residue: 4 }));
            assert_eq!(both.map(|both| both.tighten(0, 199).0), expected);
        }
    }
}
