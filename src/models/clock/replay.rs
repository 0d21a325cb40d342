//! Runs the clock on from a start that the engine found, to see which segments have shown what they should.

use super::evidence::Evidence;
use super::face::Wheel;
use super::shapes::{GLYPHS, MOST_FONTS};
use super::{Clock, Face, Seen};

/// Some segments for each font. There can be a million starts, so the fonts are all tried at once.
type ByFont = [u8; MOST_FONTS];

pub(super) struct Replay<'a> {
    clock: &'a Clock,
    evidence: &'a Evidence,
    places: Vec<(usize, Wheel)>,
    shapes: [ByFont; GLYPHS],
    /// By position, the segments that may be working and lit next, and those that may be working and dark.
    next: [[ByFont; 2]; Face::MAX_DIGITS],
}

impl<'a> Replay<'a> {
    pub fn new(clock: &'a Clock, evidence: &'a Evidence) -> Self {
        let fonts = &clock.shapes.fonts;
        let shapes = std::array::from_fn(|glyph| by_font(|font| fonts[font % fonts.len()][glyph]));
        Self { clock, evidence, places: clock.face.places(), shapes, next: Default::default() }
    }

    /// Takes in the explanations with this start, and returns a bit for each font in which it fits.
    pub fn add(&mut self, start: u32, readings: usize) -> u16 {
        let (mut wrong, mut misfit) = ([ByFont::default(); Face::MAX_DIGITS], ByFont::default());
        for ((position, wheel), wrong) in self.places.iter().zip(&mut wrong) {
            let (first, below) = (wheel.value_at(start), start % wheel.unit);
            for sighting in &self.evidence.sightings[*position] {
                let total = first + sighting.notches + u32::from(below + sighting.remainder >= wheel.unit);
                let value = total.checked_sub(wheel.radix).unwrap_or(total);
                let shapes = self.shapes[wheel.glyph(*position, value)];
                *wrong = by_font(|font| wrong[font] | sighting.seen.differences(shapes[font]));
            }
            misfit = by_font(|font| misfit[font] | wrong[font] & self.evidence.working[*position]);
        }
        let next = self.clock.advance(start, readings);
        for (((position, wheel), wrong), [lit, dark]) in self.places.iter().zip(wrong).zip(&mut self.next) {
            let shapes = self.shapes[wheel.glyph(*position, wheel.value_at(next))];
            let right = by_font(|font| if misfit[font] == 0 { !wrong[font] } else { 0 });
            *lit = by_font(|font| lit[font] | right[font] & shapes[font]);
            *dark = by_font(|font| dark[font] | right[font] & !shapes[font]);
        }
        (0..MOST_FONTS).fold(0, |fonts, font| fonts | u16::from(misfit[font] == 0) << font)
    }

    /// By position, what each segment may show next in the explanations in which it works.
    pub fn next_if_working(&self) -> Vec<Seen> {
        let in_any = |segments: &ByFont| segments.iter().fold(0, |any, segments| any | segments);
        let seen = |[lit, dark]: &[ByFont; 2]| Seen { lit: in_any(lit), dark: in_any(dark) };
        self.next[..self.places.len()].iter().map(seen).collect()
    }
}

fn by_font(segments: impl FnMut(usize) -> u8) -> ByFont {
    std::array::from_fn(segments)
}
