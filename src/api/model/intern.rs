//! Hash-consing: equal domains, relations, tables and hidden variables are stored once.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap, HashSet, HashTable};

use super::lowering::Definitions;
use crate::api::values::{AnyValues, List, Value, Values};
use crate::ir::{Linear, RelationInterner, Rows};

#[derive(Clone, Default)]
pub struct Interner {
    hasher: DefaultHashBuilder,
    /// Each entry is a hash and an index into the catalog's domains.
    domains: HashTable<(u64, u32)>,
    pub relations: RelationInterner,
    pub tables: HashSet<Arc<Rows>>,
    /// The indices of domains that are quicker to find than by hashing their values.
    pub ranges: HashMap<(i64, i64), u32>,
    pub booleans: Option<u32>,
    pub definitions: Definitions,
    /// Equal sums are usually posted one after another.
    last_linear: Option<Arc<Linear>>,
}

impl Interner {
    /// The index in `domains` of these values, which are appended if they are new.
    #[inline]
    pub fn intern_domain<T: Value>(&mut self, domains: &mut Vec<Arc<dyn AnyValues>>, list: List<T>) -> u32 {
        let hash = self.hasher.hash_one((TypeId::of::<T>(), &list[..]));
        let is_equal = |&(known_hash, index): &(u64, u32)| {
            let known = (&*domains[index as usize] as &dyn Any).downcast_ref::<Values<T>>();
            known_hash == hash && known.is_some_and(|known| known.list() == &list[..])
        };
        if let Some(&(_, index)) = self.domains.find(hash, is_equal) {
            return index;
        }
        self.domains.insert_unique(hash, (hash, domains.len() as u32), |&(hash, _)| hash);
        domains.push(Arc::new(Values::new(list)));
        domains.len() as u32 - 1
    }

    pub fn intern_linear(&mut self, linear: Linear) -> Arc<Linear> {
        let known = self.last_linear.take().filter(|last| **last == linear);
        self.last_linear.insert(known.unwrap_or_else(|| Arc::new(linear))).clone()
    }
}
