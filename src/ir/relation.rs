//! A binary constraint as support masks, as in bitwise arc consistency (Lecoutre and Vion's AC3^bit).

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::util::bits::{has, insert, ones};

/// One direction of a relation: for each value of the source, the mask of the target's values that fit it.
#[derive(Debug)]
pub struct Supports {
    words: Box<[u64]>,
    pub row_words: usize,
    /// The most source values that one target value conflicts with. A larger source domain prunes nothing.
    pub wake_size: usize,
    pub widest: Option<End>,
}

/// For an ordering such as `<`, where each row holds the next: the end of a domain whose row holds all the others.
#[derive(Clone, Copy, Debug)]
pub enum End {
    First,
    Last,
}

impl Supports {
    fn new(words: Box<[u64]>, row_words: usize, wake_size: usize) -> Self {
        let pairs = || words.iter().zip(&words[row_words..]);
        let first = pairs().all(|(row, next)| next & !row == 0).then_some(End::First);
        let widest = first.or_else(|| pairs().all(|(row, next)| row & !next == 0).then_some(End::Last));
        Self { words, row_words, wake_size, widest }
    }

    pub fn is_ordering(&self) -> bool {
        self.widest.is_some()
    }

    /// The most words that a revision reads.
    #[inline(always)]
    pub fn work(&self) -> usize {
        if self.is_ordering() { self.row_words } else { self.words.len() }
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn row(&self, value: usize) -> &[u64] {
        &self.words[value * self.row_words..][..self.row_words]
    }

    pub fn allows(&self, source: usize, target: usize) -> bool {
        has(self.row(source), target)
    }
}

/// The pairs of value indices that a binary constraint allows.
#[derive(Debug)]
pub struct Relation {
    /// The sizes of the two domains.
    pub sizes: [usize; 2],
    /// From the first variable to the second, and back.
    pub supports: [Supports; 2],
    /// Whether it allows exactly the pairs of unequal indices.
    pub is_differ: bool,
}

impl Relation {
    /// Replaces `rows` with a row of masks for each first index.
    #[inline(always)]
    pub fn tabulate<A, B>(
        rows: &mut Vec<u64>,
        firsts: &[A],
        seconds: &[B],
        mut allows: impl FnMut(&A, &B) -> bool,
    ) {
        rows.clear();
        rows.reserve(firsts.len() * seconds.len().div_ceil(64));
        for first in firsts {
            for chunk in seconds.chunks(64) {
                let bits =
                    chunk.iter().enumerate().map(|(bit, second)| u64::from(allows(first, second)) << bit);
                rows.push(bits.fold(0, |word, bit| word | bit));
            }
        }
    }

    /// About what a relation between domains of these sizes takes.
    pub fn estimate_bytes([first, second]: [usize; 2]) -> u64 {
        8 * (first * second.div_ceil(64) + second * first.div_ceil(64)) as u64
    }

    /// `rows` is as [`tabulate`](Self::tabulate) writes it. Neither size may be zero.
    pub fn new(sizes: [usize; 2], rows: &[u64]) -> Self {
        let [back_words, row_words] = sizes.map(|size| size.div_ceil(64));
        let mut back = vec![0; sizes[1] * back_words];
        for (first, row) in rows.chunks(row_words).enumerate() {
            ones(row).for_each(|second| insert(&mut back[second * back_words..], first));
        }
        let max_conflicts = |size: usize, rows: &[u64]| {
            let supports = |row: &[u64]| row.iter().map(|word| word.count_ones() as usize).sum::<usize>();
            size - rows.chunks(size.div_ceil(64)).map(supports).min().unwrap_or(size)
        };
        let forward = Supports::new(rows.into(), row_words, max_conflicts(sizes[0], &back));
        let back = Supports::new(back.into(), back_words, max_conflicts(sizes[1], rows));
        let is_differ = sizes[0] == sizes[1]
            && forward.wake_size == 1
            && (0..sizes[0]).all(|index| !forward.allows(index, index));
        Self { sizes, supports: [forward, back], is_differ }
    }
}

/// Stores equal relations once.
#[derive(Clone, Default)]
pub struct RelationInterner {
    hasher: DefaultHashBuilder,
    /// Each entry is a hash and an index into the list of relations.
    entries: HashTable<(u64, u32)>,
    /// Where a relation is [tabulated](Relation::tabulate) before it is known to be new.
    pub rows: Vec<u64>,
}

impl RelationInterner {
    /// The index in `relations` of the relation in `self.rows`, which is appended if it is new.
    pub fn intern(&mut self, relations: &mut Vec<Arc<Relation>>, sizes: [usize; 2]) -> u32 {
        let hash = self.hasher.hash_one((sizes, &self.rows));
        let is_equal = |&(known, index): &(u64, u32)| {
            let relation = &relations[index as usize];
            known == hash && relation.sizes == sizes && relation.supports[0].words() == self.rows
        };
        if let Some(&(_, index)) = self.entries.find(hash, is_equal) {
            return index;
        }
        self.entries.insert_unique(hash, (hash, relations.len() as u32), |&(hash, _)| hash);
        relations.push(Arc::new(Relation::new(sizes, &self.rows)));
        relations.len() as u32 - 1
    }
}
