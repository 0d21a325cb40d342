//! How long two candidates can go on looking alike.
//!
//! At worst, every segment that may be faulty is, and only those known to work tell candidates apart. A counter
//! can have a million candidates that look alike for most of a million presses, so futures are compared by
//! fingerprint. A collision could only make two of them look alike for too long, and the pair that decides
//! the answer is checked press by press, so the answer is exact.

use super::shapes::Font;
use super::{Clock, Diagnosis};
use crate::util::sorting::CompactSort;

const PRIME: u64 = (1 << 61) - 1;
const FIRST_BASE: u64 = 0x13c6_ef37_2fe9_4f83;

/// `a * b + c` modulo the prime, for arguments below it.
fn mul_add(a: u64, b: u64, c: u64) -> u64 {
    let exact = u128::from(a) * u128::from(b) + u128::from(c);
    let folded = (exact as u64 & PRIME) + (exact >> 61) as u64;
    folded.checked_sub(PRIME).unwrap_or(folded)
}

fn power(base: u64, exponent: usize) -> u64 {
    let step = |power, bit: u32| {
        mul_add(mul_add(power, power, 0), if exponent >> bit & 1 == 1 { base } else { 1 }, 0)
    };
    (0..usize::BITS).rev().fold(1, step)
}

/// The index of the value after the next press, and the number of a font.
type Future = (u32, u8);

struct Futures<'a> {
    clock: &'a Clock,
    working: &'a [u8],
    fonts: Vec<Font>,
    all: Vec<Future>,
}

impl Diagnosis {
    /// The most presses that it can take, with each reading seen in full, until one value is left. It is 0 if
    /// the value is certain already, and `None` if the faults may be such that it never will be.
    pub fn presses_until_certain(&self) -> Option<usize> {
        if self.candidates.len() == 1 {
            return Some(0);
        }
        let top_wheel = self.clock.face.wheels().pop()?;
        if self.working[top_wheel.positions].iter().all(|&working| working == 0) {
            return None;
        }
        let futures = Futures::new(self);
        let alike = (FIRST_BASE..PRIME).find_map(|base| futures.longest_alike(base))?;
        (alike < self.clock.period()).then_some(alike + 1)
    }
}

impl<'a> Futures<'a> {
    fn new(Diagnosis { clock, working, candidates, presses, .. }: &'a Diagnosis) -> Self {
        // Fonts that differ only where it cannot be seen are one.
        let mut visible = Font::default();
        for (position, wheel) in clock.face.places() {
            (0..wheel.radix).for_each(|value| visible[wheel.glyph(position, value)] |= working[position]);
        }
        let (mut fonts, mut all) = (Vec::new(), Vec::new());
        for (number, font) in clock.shapes.fonts.iter().enumerate() {
            let font: Font = std::array::from_fn(|glyph| font[glyph] & visible[glyph]);
            let fitting = candidates.iter().filter(|candidate| candidate.fonts >> number & 1 == 1);
            if !fonts.contains(&font) && fitting.clone().next().is_some() {
                all.extend(fitting.map(|fit| (clock.advance(fit.start, presses + 1), fonts.len() as u8)));
                fonts.push(font);
            }
        }
        Self { clock, working, fonts, all }
    }

    /// For each index, what the segments known to work show, a byte for each digit.
    fn views(&self, font: &Font) -> Vec<u64> {
        self.clock.face.wheels().iter().fold(vec![0], |lower, wheel| {
            let mut views = Vec::with_capacity(wheel.modulus() as usize);
            for value in 0..wheel.radix {
                let shown =
                    |at: usize| u64::from(font[wheel.glyph(at, value)] & self.working[at]) << (8 * at);
                let own: u64 = wheel.positions.clone().map(shown).sum();
                views.extend(lower.iter().map(|lower| lower | own));
            }
            views
        })
    }

    /// For each index, the polynomial in `base` whose coefficients are the views over one period from there.
    fn fingerprints(&self, font: &Font, base: u64) -> Vec<u64> {
        let (mut prints, period) = (self.views(font), self.clock.period());
        // A step back brings in a view at the front, and drops the same view from a period later.
        let scale = (PRIME + 1 - power(base, period)) % PRIME;
        for root in 0..(prints.len() / period) as u32 {
            let cycle = || self.clock.rewind(root).map(|index| index as usize);
            let mut print = cycle().fold(0, |print, index| mul_add(print, base, prints[index]));
            for index in cycle() {
                print = mul_add(print, base, mul_add(prints[index], scale, 0));
                prints[index] = print;
            }
        }
        prints
    }

    /// The most presses, up to a period, for which two values look alike. `None` after a collision.
    fn longest_alike(&self, base: u64) -> Option<usize> {
        let clock = self.clock;
        let prints: Vec<_> = self.fonts.iter().map(|font| self.fingerprints(font, base)).collect();
        let (mut alike, mut too_many, mut contenders) = (0, clock.period() + 1, self.all.clone());
        let mut witnesses = [contenders[0]; 2];
        while alike + 1 < too_many {
            let presses = alike.midpoint(too_many);
            let cut = PRIME - power(base, presses);
            let keyed = |&(index, font): &Future| {
                let prints = &prints[usize::from(font)];
                (
                    mul_add(prints[clock.advance(index, presses) as usize], cut, prints[index as usize]),
                    (index, font),
                )
            };
            let mut keyed: Vec<_> = contenders.iter().map(keyed).collect();
            keyed.compact_sort_by_key(|&(key, _)| key);
            let two_values = |group: &[(u64, Future)]| {
                let (_, first) = group[0];
                group.iter().find(|(_, other)| other.0 != first.0).map(|&(_, other)| [first, other])
            };
            let groups = keyed.chunk_by(|a, b| a.0 == b.0);
            match groups.clone().find_map(two_values) {
                Some(pair) => {
                    let mixed = groups.filter(|group| two_values(group).is_some());
                    contenders = mixed.flatten().map(|&(_, future)| future).collect();
                    (alike, witnesses) = (presses, pair);
                }
                None => too_many = presses,
            }
        }
        let [first, second] = witnesses.map(|(index, font)| {
            let views = self.views(&self.fonts[usize::from(font)]);
            (0..alike).map(move |press| views[clock.advance(index, press) as usize])
        });
        first.eq(second).then_some(alike)
    }
}
