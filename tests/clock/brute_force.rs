//! Every start, every font and every state of every segment, tried press by press. It shares no code with the
//! model.

use arcwise::models::clock::{Reading, Seen};

use crate::COMMON;

/// The shapes of 0 to 9, and of a clock's leading zero.
pub type Font = ([u8; 10], u8);

pub struct Display {
    /// Each value as text, in counting order.
    pub values: Vec<String>,
    pub step: i64,
    pub fonts: Vec<Font>,
    /// What a segment may be, of `w`, `d` and `s`.
    pub states: &'static str,
}

pub struct Explanation {
    pub start: usize,
    pub font: Font,
    /// For each segment of each digit, the states that fit.
    pub states: Vec<Vec<char>>,
}

pub fn values_of(face: &str) -> Vec<String> {
    if let Some(digits) = face.strip_prefix("counter:").map(|digits| digits.parse::<usize>().unwrap()) {
        return (0..10u32.pow(digits as u32)).map(|value| format!("{value:0digits$}")).collect();
    }
    let extend = |texts: Vec<String>| -> Vec<String> {
        texts.iter().flat_map(|text| (0..60).map(move |part| format!("{text}:{part:02}"))).collect()
    };
    let hours = if face.starts_with("12") { 1..13 } else { 0..24 };
    let minutes = extend(hours.map(|hour| format!("{hour:02}")).collect());
    if face.ends_with(":s") { extend(minutes) } else { minutes }
}

pub fn usual_fonts() -> Vec<Font> {
    let font = |choices: u8| {
        let (mut shapes, pick) = (COMMON, |bit: u8, pair: [u8; 2]| pair[usize::from(choices >> bit & 1)]);
        (shapes[6], shapes[7], shapes[9]) =
            (pick(0, [0x7d, 0x7c]), pick(1, [0x07, 0x27]), pick(2, [0x6f, 0x67]));
        (shapes, pick(3, [0x3f, 0]))
    };
    (0..16).map(font).collect()
}

pub fn lights(state: char, should: bool) -> bool {
    state == 's' || state == 'w' && should
}

impl Display {
    pub fn after(&self, start: usize, presses: usize) -> usize {
        (start + presses * self.step.rem_euclid(self.values.len() as i64) as usize) % self.values.len()
    }

    /// Whether a segment, numbered across all the digits, should be lit.
    pub fn should(&self, start: usize, font: &Font, presses: usize, segment: usize) -> bool {
        let text = self.values[self.after(start, presses)].as_bytes();
        let (is_clock, position) = (text.get(2) == Some(&b':'), segment / 7);
        let digit = text[if is_clock { position + position / 2 } else { position }] - b'0';
        let shape = if is_clock && position == 0 && digit == 0 { font.1 } else { font.0[usize::from(digit)] };
        shape >> (segment % 7) & 1 == 1
    }

    pub fn explanations(&self, readings: &[Reading]) -> Vec<Explanation> {
        let explain = |start: usize, font: &Font| {
            let fits = |segment: usize, state: char| {
                readings.iter().enumerate().all(|(presses, reading)| {
                    let Seen { lit, dark } = reading.digits()[segment / 7];
                    let is_lit = lights(state, self.should(start, font, presses, segment));
                    (if is_lit { dark } else { lit }) >> (segment % 7) & 1 == 0
                })
            };
            let states_of = |segment| {
                let states: Vec<char> = self.states.chars().filter(|&state| fits(segment, state)).collect();
                Some(states).filter(|states| !states.is_empty())
            };
            let states = (0..7 * readings[0].digits().len()).map(states_of).collect::<Option<_>>()?;
            Some(Explanation { start, font: *font, states })
        };
        (0..self.values.len())
            .flat_map(|start| self.fonts.iter().filter_map(move |font| explain(start, font)))
            .collect()
    }

    /// For how many presses after the readings two explanations can show the same, up to a whole turn.
    pub fn alike_for(&self, [a, b]: [&Explanation; 2], readings: usize) -> usize {
        (0..a.states.len()).fold(self.values.len(), |most, segment| {
            let shows = |it: &Explanation, state, press| {
                lights(state, self.should(it.start, &it.font, readings + press, segment))
            };
            let pairs =
                a.states[segment].iter().flat_map(|&x| b.states[segment].iter().map(move |&y| (x, y)));
            let alike = |(x, y)| match x == y && x != 'w' {
                true => most,
                false => (0..most).take_while(|&press| shows(a, x, press) == shows(b, y, press)).count(),
            };
            pairs.map(alike).max().unwrap()
        })
    }
}
