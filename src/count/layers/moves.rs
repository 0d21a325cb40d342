//! What each value of a variable does to each class of states. This is the only part of a step that looks at
//! constraints, and it takes the touched fields one at a time.

use super::field::{BitField, Field};
use crate::count::keys::KeySet;
use crate::count::limbs::bit_length;
use crate::count::scheduler::{CHUNK, CountResult, CountScheduler, bytes_of};
use crate::util::bits::{has, ones};
use crate::util::budget::deferred_drop::impl_release;

/// How many moves past those of a class may be read.
pub const PADDING: usize = 4;

const UNKNOWN: u32 = u32::MAX;
const DEAD: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
struct Candidate {
    class: u32,
    value: u32,
    /// Its new number in the field at hand, or `DEAD` once any field has refused it.
    content: u32,
}

#[derive(Default)]
pub struct Moves {
    /// Where each class's moves start, and where the last one's end.
    pub starts: Vec<u32>,
    pub values: Vec<u32>,
    /// For each move, a key with the new numbers of the touched fields and nothing else.
    pub keys: Vec<u64>,
    pub most_of_a_class: usize,
    candidates: Vec<Candidate>,
    /// The candidates' keys, a word of them all at a time, since keys can grow while they are being written.
    columns: Vec<u64>,
    last_word: usize,
    contents: KeySet,
    /// The outcome for each old content and value, where many candidates share those.
    outcomes: Vec<u32>,
    content: Vec<u64>,
}

impl_release!(Moves: starts, values, keys, candidates, columns, contents, outcomes);

impl Moves {
    /// Starts with every value that is left in each class: those in `own`, if the variable has a field.
    pub fn propose(
        &mut self,
        classes: &KeySet,
        own: Option<&Field>,
        all: &[u64],
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        self.candidates.clear();
        self.columns.clear();
        self.last_word = 0;
        for class in 0..classes.len() {
            scheduler.spend(5 + all.len())?;
            let candidate = |rank: usize| Candidate { class: class as u32, value: rank as u32, content: 0 };
            match own {
                Some(own) => {
                    let domain = own.content(own.place.read(classes.key(class)));
                    if all[all.len() - 1] == all.len() as u64 - 1 {
                        scheduler.extend(&mut self.candidates, ones(domain).map(candidate), all.len())?;
                    } else {
                        let ranks = (0..all.len()).filter(|&rank| has(domain, all[rank] as usize));
                        scheduler.extend(&mut self.candidates, ranks.map(candidate), all.len())?;
                    }
                }
                None => scheduler.extend(&mut self.candidates, (0..all.len()).map(candidate), all.len())?,
            }
        }
        Ok(())
    }

    /// Lets `change` rewrite a copy of the field's content for each candidate's value, or refuse it. With
    /// `used`, the field stays open and gets a new place there.
    pub fn apply(
        &mut self,
        classes: &KeySet,
        field: &mut Field,
        used: Option<&mut Vec<u64>>,
        Change { values, work, change }: Change<impl Fn(&mut [u64], usize) -> bool>,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let Self { candidates, contents, outcomes, content, .. } = self;
        let (pairs, stays) = (field.len.saturating_mul(values), used.is_some());
        let (most, shared) = (pairs.min(candidates.len()), pairs <= 2 * candidates.len());
        contents.reset(field.words, if stays { most } else { 0 }, scheduler)?;
        outcomes.clear();
        scheduler.lengthen(outcomes, if shared { pairs } else { 0 }, UNKNOWN)?;
        for chunk in candidates.chunks_mut(CHUNK.div_ceil(field.words.max(1))) {
            scheduler.spend(3 * chunk.len())?;
            contents.reserve(if stays { chunk.len().min(most) } else { 0 }, scheduler)?;
            for candidate in chunk.iter_mut().filter(|candidate| candidate.content != DEAD) {
                let old = field.place.read(classes.key(candidate.class as usize));
                let mut unshared = UNKNOWN;
                let outcome =
                    outcomes.get_mut(old * values + candidate.value as usize).unwrap_or(&mut unshared);
                if *outcome == UNKNOWN {
                    scheduler.spend(work)?;
                    content.clear();
                    content.extend_from_slice(field.content(old));
                    *outcome = match (change(content, candidate.value as usize), stays) {
                        (false, _) => DEAD,
                        (true, true) => contents.insert(content),
                        (true, false) => 0,
                    };
                }
                candidate.content = *outcome;
            }
        }
        let Some(used) = used else { return Ok(()) };
        let (old, new) = (field.bytes(), bytes_of(&contents.keys));
        std::mem::swap(&mut field.contents, &mut contents.keys);
        (scheduler.held, scheduler.buffers) =
            (scheduler.held + new - old, (scheduler.buffers + old).saturating_sub(new));
        field.len = contents.len();
        field.place = BitField::claim(used, bit_length(field.len.saturating_sub(1)), self.last_word);
        self.write(field.place, scheduler)
    }

    fn write(
        &mut self,
        BitField { word, shift, mask }: BitField,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        if mask != 0 {
            let len = self.candidates.len();
            scheduler.spend(len)?;
            scheduler.lengthen(&mut self.columns, (word + 1) * len, 0)?;
            self.last_word = word;
            for (key, candidate) in self.columns[word * len..].iter_mut().zip(&self.candidates) {
                *key |= u64::from(candidate.content) << shift;
            }
        }
        Ok(())
    }

    /// Makes moves of the candidates that no field refused.
    pub fn finish(
        &mut self,
        classes: usize,
        words: usize,
        scheduler: &mut CountScheduler,
    ) -> CountResult<()> {
        let len = self.candidates.len();
        scheduler.refill(&mut self.starts, classes + 1)?;
        scheduler.refill(&mut self.values, len + PADDING)?;
        scheduler.refill(&mut self.keys, (len + PADDING) * words)?;
        for (at, candidate) in self.candidates.iter().enumerate().filter(|(_, it)| it.content != DEAD) {
            scheduler.spend(3 + words)?;
            self.starts.resize(candidate.class as usize + 1, self.values.len() as u32);
            self.values.push(candidate.value);
            self.keys.extend((0..words).map(|word| self.columns.get(word * len + at).copied().unwrap_or(0)));
        }
        self.starts.resize(classes + 1, self.values.len() as u32);
        self.values.resize(self.values.len() + PADDING, 0);
        self.keys.resize(self.keys.len() + PADDING * words, 0);
        self.most_of_a_class = (0..classes as u32).map(|class| self.of(class).len()).max().unwrap_or(0);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let moves = bytes_of(&self.starts) + bytes_of(&self.values) + bytes_of(&self.keys);
        moves
            + bytes_of(&self.candidates)
            + bytes_of(&self.columns)
            + bytes_of(&self.outcomes)
            + self.contents.bytes()
    }

    #[inline(always)]
    pub fn of(&self, class: u32) -> std::ops::Range<usize> {
        self.starts[class as usize] as usize..self.starts[class as usize + 1] as usize
    }
}

/// How a value changes the content of one field.
pub struct Change<F> {
    /// The number of values that the variable has left. `change` takes the rank of one.
    pub values: usize,
    /// The work of one call.
    pub work: usize,
    pub change: F,
}
