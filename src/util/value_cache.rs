//! Stable addresses for integers that have no list to be borrowed from.

/// It keeps each integer that it has lent until it is dropped. A clone starts empty.
#[derive(Default)]
pub struct ValueCache(elsa::sync::FrozenMap<i64, Box<i64>>);

impl ValueCache {
    pub fn lend(&self, value: i64) -> &i64 {
        self.0.insert_with(value, || Box::new(value))
    }
}

impl Clone for ValueCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}
