//! A declared domain: users' values, numbered.

use std::any::Any;
use std::fmt::{self, Debug};
use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use crate::limits::MAX_DOMAIN_SIZE;
use crate::util::IndexSet;
use crate::util::ids::Var;
use crate::util::integers::Integers;
use crate::util::value_cache::ValueCache;

/// Up to this many values, a scan beats a hash.
const MAX_SCANNED: usize = 8;
/// Bounds the time spent on an iterator that repeats a few values for ever.
const MAX_ITEMS: usize = 16 * MAX_DOMAIN_SIZE;

/// Reading a value of a range lists all of it only up to this size.
const MAX_LISTED_FOR_READING: u64 = 1 << 10;

/// What a variable's values must be. It is implemented for every type that qualifies.
pub trait Value: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Value for T {}

/// The primitive integer types, which sums, indices and objectives take.
pub trait Integer: Value + Copy + Ord + sealed::Sealed {}

/// A list of variables: anything that is `AsRef<[Var<T>]>`, such as a slice, an array or a vector.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of variables",
    label = "expected a slice, an array or a vector of variables",
    note = "collect an iterator first: `vars.collect::<Vec<_>>()`"
)]
pub trait VarList<T> {
    /// The variables.
    fn as_vars(&self) -> &[Var<T>];
}

#[diagnostic::do_not_recommend]
impl<T, L: AsRef<[Var<T>]>> VarList<T> for L {
    fn as_vars(&self) -> &[Var<T>] {
        self.as_ref()
    }
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! integers {
    ($($integer:ty)*) => {
        $(impl sealed::Sealed for $integer {} impl Integer for $integer {})*

        /// The value, if `T` is a primitive integer type and it fits. The compiler keeps only the matching line.
        #[inline(always)]
        pub fn as_integer<T: Any>(value: &T) -> Option<i128> {
            $(if let Some(&value) = (value as &dyn Any).downcast_ref::<$integer>() {
                return i128::try_from(value).ok();
            })*
            None
        }
    };
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// Distinct values: integers in ascending order, and anything else in order of first appearance.
pub type List<T> = SmallVec<[T; 16]>;

/// `None` if there are more than the limit.
#[inline]
pub fn collect_distinct<T: Value>(values: impl IntoIterator<Item = T>) -> Option<List<T>> {
    let mut values = values.into_iter();
    if values.size_hint().0 > MAX_ITEMS {
        return None;
    }
    let mut list = List::new();
    for _ in 0..=MAX_ITEMS / MAX_DOMAIN_SIZE {
        let full = list.len() + MAX_DOMAIN_SIZE + 1;
        list.extend(values.by_ref().take(MAX_DOMAIN_SIZE + 1));
        let ended = list.len() < full;
        drop_repeats(&mut list);
        if list.len() > MAX_DOMAIN_SIZE {
            break;
        } else if ended {
            return Some(list);
        }
    }
    None
}

fn drop_repeats<T: Value>(list: &mut List<T>) {
    if list.iter().all(|value| as_integer(value).is_some()) {
        if !list.is_sorted_by(|a, b| as_integer(a) < as_integer(b)) {
            list.sort_unstable_by_key(as_integer);
            list.dedup();
        }
    } else if list.len() > MAX_SCANNED || (1..list.len()).any(|index| list[..index].contains(&list[index])) {
        *list = IndexSet::from_iter(std::mem::take(list)).into_iter().collect();
    }
}

/// The values of an `int_var` are a *range*, which is listed only on demand.
pub struct Values<T> {
    list: OnceLock<Vec<T>>,
    is_range: bool,
    integers: Option<Integers>,
    /// The indices by hash of their values, where the values are many and not integers.
    indices: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

fn cast_integer<T: Any>(value: &i64) -> &T {
    (value as &dyn Any).downcast_ref().expect("the values of a range are `i64`s")
}

impl Values<i64> {
    /// There must be at least one.
    pub fn range(min: i64, max: i64) -> Self {
        let integers = Some(Integers::range(min.into(), max.into()));
        Self {
            list: OnceLock::new(),
            is_range: true,
            integers,
            indices: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl<T: Value> Values<T> {
    pub fn new(list: List<T>) -> Self {
        let list = list.into_vec();
        let integers = match (&list as &dyn Any).downcast_ref::<Vec<bool>>().map(Vec::as_slice) {
            Some(&[only]) => Some(Integers::range(only.into(), only.into())),
            Some([_, _]) => Some(Integers::range(0, 1)),
            _ => (!list.is_empty() && list.iter().all(|value| as_integer(value).is_some()))
                .then(|| Integers::new(list.len(), |index| as_integer(&list[index]).unwrap_or_default())),
        };
        let (mut indices, hasher) = (HashTable::new(), DefaultHashBuilder::default());
        let hash = |index: &u32| hasher.hash_one(&list[*index as usize]);
        if integers.is_none() && list.len() > MAX_SCANNED {
            (0..list.len() as u32).for_each(|index| _ = indices.insert_unique(hash(&index), index, hash));
        }
        Self { list: list.into(), is_range: false, integers, indices, hasher }
    }

    /// Empty for a range that is too wide to list.
    #[inline(always)]
    pub fn list(&self) -> &[T] {
        self.list.get_or_init(|| {
            let len = self.integers.as_ref().map(Integers::len).filter(|&len| len <= MAX_DOMAIN_SIZE as u64);
            (0..len.unwrap_or(0)).map(|index| self.get(index)).collect()
        })
    }

    fn read_integer(&self, index: u64) -> i64 {
        self.integers.as_ref().map_or(0, |integers| integers.value(index) as i64)
    }

    #[inline(always)]
    pub fn get(&self, index: u64) -> T {
        if self.is_range {
            cast_integer::<T>(&self.read_integer(index)).clone()
        } else {
            self.list()[index as usize].clone()
        }
    }

    /// The value from the list, or for a wide range from where `lend` keeps it.
    #[inline(always)]
    pub fn borrow_with<'a>(&'a self, index: u64, lend: impl FnOnce(i64) -> &'a i64) -> &'a T {
        if self.is_wide() {
            cast_integer(lend(self.read_integer(index)))
        } else {
            &self.list()[index as usize]
        }
    }

    #[inline(always)]
    pub fn borrow<'a>(&'a self, index: u64, cache: &'a ValueCache) -> &'a T {
        self.borrow_with(index, |value| cache.lend(value))
    }

    #[inline]
    pub fn index_of(&self, value: &T) -> Option<u64> {
        match (&self.integers, as_integer(value)) {
            (Some(integers), Some(value)) => integers.index_of(value),
            _ if self.list().len() <= MAX_SCANNED => {
                self.list().iter().position(|known| known == value).map(|index| index as u64)
            }
            _ => self
                .indices
                .find(self.hasher.hash_one(value), |&index| self.list()[index as usize] == *value)
                .map(|&index| index.into()),
        }
    }
}

/// A value of any type, to print.
pub enum Shown<'a> {
    Listed(&'a dyn Debug),
    Integer(i64),
}

impl Debug for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Listed(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
        }
    }
}

/// [`Values`] of a type that has been forgotten.
pub trait AnyValues: Any + Send + Sync {
    fn show(&self, index: u64) -> Shown<'_>;

    /// `None` unless there are values and all are Booleans, or integers that fit an `i128`.
    fn integers(&self) -> Option<&Integers>;

    /// Whether they are `true` and then `false`, so that the integers are the indices and not the values.
    fn is_reversed(&self) -> bool;

    /// Whether it is a range that is not listed for reading.
    fn is_wide(&self) -> bool;

    /// `None` also for a value of another type.
    fn index_of_any(&self, value: &dyn Any) -> Option<u64>;
}

impl<T: Value> AnyValues for Values<T> {
    fn show(&self, index: u64) -> Shown<'_> {
        if self.is_range {
            Shown::Integer(self.read_integer(index))
        } else {
            Shown::Listed(&self.list()[index as usize])
        }
    }

    fn integers(&self) -> Option<&Integers> {
        self.integers.as_ref()
    }

    fn is_reversed(&self) -> bool {
        (self as &dyn Any).downcast_ref::<Values<bool>>().is_some_and(|values| values.list() == [true, false])
    }

    #[inline(always)]
    fn is_wide(&self) -> bool {
        self.is_range && self.integers.as_ref().is_some_and(|it| it.len() > MAX_LISTED_FOR_READING)
    }

    fn index_of_any(&self, value: &dyn Any) -> Option<u64> {
        self.index_of(value.downcast_ref()?)
    }
}
