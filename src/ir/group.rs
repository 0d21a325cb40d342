//! The data of an all-different constraint. *Keys* number the values of all its members together.

use std::sync::Arc;

use crate::util::sorting::CompactSort;

/// No two members have the same key. No variable is in the scope twice.
#[derive(Debug)]
pub struct Group {
    /// For each member.
    pub key_maps: Vec<KeyMap>,
    pub key_count: usize,
    /// Whether all the members have the same values, so that a key is an index.
    pub is_aligned: bool,
    /// Whether the model has memory to spare for a matching.
    pub may_match: bool,
    /// Whether there are at most 128 keys and every key map is a shift.
    pub fits_double_word: bool,
}

impl Group {
    pub fn new(key_maps: Vec<KeyMap>, key_count: usize, is_aligned: bool) -> Self {
        let fits_double_word = key_count <= 128 && key_maps.iter().all(|it| matches!(it, KeyMap::Shifted(_)));
        Self { key_maps, key_count, is_aligned, may_match: true, fits_double_word }
    }

    pub fn len(&self) -> usize {
        self.key_maps.len()
    }

    /// Whether the members need every key.
    pub fn is_tight(&self) -> bool {
        self.key_count <= self.len()
    }
}

/// How one member's value indices map to keys.
#[derive(Clone, Debug)]
pub enum KeyMap {
    /// The key is the index plus this.
    Shifted(usize),
    Listed {
        keys: Arc<[u32]>,
        indices: Indices,
    },
}

/// The inverse map, from keys to indices.
#[derive(Clone, Debug)]
pub enum Indices {
    /// For each key up to the highest, its index, or `u32::MAX`.
    ByKey(Arc<[u32]>),
    /// In order of key, where the keys are too thinly spread for that.
    Sorted(Arc<[u32]>),
}

/// The most keys for each of a member's own that a table by key may have room for.
const MAX_SPREAD: usize = 8;

impl KeyMap {
    pub fn new(keys: Vec<u32>) -> Self {
        if keys.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
            return Self::Shifted(keys.first().map_or(0, |&key| key as usize));
        }
        let span = keys.iter().max().map_or(0, |&key| key as usize + 1);
        let indices = if span <= MAX_SPREAD * keys.len() {
            let mut indices = vec![u32::MAX; span];
            keys.iter().zip(0..).for_each(|(&key, index)| indices[key as usize] = index);
            Indices::ByKey(indices.into())
        } else {
            let mut indices: Vec<u32> = (0..keys.len() as u32).collect();
            indices.compact_sort_by_key(|&index| keys[index as usize]);
            Indices::Sorted(indices.into())
        };
        Self::Listed { keys: keys.into(), indices }
    }

    /// Its share of the tables that members with the same domain have in common.
    pub fn own_bytes(&self) -> usize {
        match self {
            Self::Shifted(_) => 0,
            Self::Listed { keys, indices: Indices::ByKey(indices) | Indices::Sorted(indices) } => {
                4 * (keys.len() + indices.len()) / Arc::strong_count(keys)
            }
        }
    }

    #[inline(always)]
    pub fn key(&self, index: usize) -> usize {
        match self {
            Self::Shifted(shift) => index + shift,
            Self::Listed { keys, .. } => keys[index] as usize,
        }
    }

    /// The index with this key, or one past the end of the domain.
    #[inline(always)]
    pub fn index(&self, key: usize) -> usize {
        match self {
            Self::Shifted(shift) => key.wrapping_sub(*shift),
            Self::Listed { indices: Indices::ByKey(indices), .. } => {
                indices.get(key).map_or(usize::MAX, |&index| index as usize)
            }
            Self::Listed { keys, indices: Indices::Sorted(indices) } => indices
                .binary_search_by_key(&key, |&index| keys[index as usize] as usize)
                .map_or(usize::MAX, |rank| indices[rank] as usize),
        }
    }
}
