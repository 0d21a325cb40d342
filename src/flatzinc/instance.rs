//! A FlatZinc file as data, with every name resolved. Booleans are the integers 0 and 1.

use std::rc::Rc;

/// What is wrong with the text at a byte offset.
#[derive(Debug)]
pub struct SourceError {
    pub offset: usize,
    pub message: String,
}

/// A set of integers: `min..=max`, or only the listed `values`, which are sorted and include both bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Set {
    pub min: i64,
    pub max: i64,
    pub values: Option<Rc<[i64]>>,
}

impl Set {
    pub fn from_range(min: i64, max: i64) -> Self {
        Self { min, max, values: None }
    }

    pub fn from_values(mut values: Vec<i64>) -> Self {
        values.sort_unstable();
        values.dedup();
        let (Some(&min), Some(&max)) = (values.first(), values.last()) else { return Self::from_range(1, 0) };
        Self { min, max, values: (max.abs_diff(min) >= values.len() as u64).then(|| values.into()) }
    }

    pub fn count_values(&self) -> u64 {
        match &self.values {
            Some(values) => values.len() as u64,
            None if self.min > self.max => 0,
            None => self.max.abs_diff(self.min).saturating_add(1),
        }
    }

    pub fn contains(&self, value: i64) -> bool {
        (self.min..=self.max).contains(&value)
            && self.values.as_ref().is_none_or(|values| values.binary_search(&value).is_ok())
    }

    /// The maximal intervals, in order.
    pub fn list_intervals(&self) -> impl Iterator<Item = (i64, i64)> {
        let runs = self.values.iter().flat_map(|values| values.chunk_by(|a, b| a + 1 == *b));
        let whole = (self.values.is_none() && self.min <= self.max).then_some((self.min, self.max));
        runs.map(|run| (run[0], run[run.len() - 1])).chain(whole)
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.list_intervals().flat_map(|(min, max)| min..=max)
    }

    pub fn intersect(&self, other: &Self) -> Self {
        match (&self.values, &other.values) {
            (None, None) => Self::from_range(self.min.max(other.min), self.max.min(other.max)),
            (None, Some(_)) => other.intersect(self),
            (Some(_), None) if other.min <= self.min && self.max <= other.max => self.clone(),
            _ => Self::from_values(self.iter().filter(|&value| other.contains(value)).collect()),
        }
    }

    /// The image under `sign × value + offset`. Values past the range of `i64` saturate.
    pub fn transform(&self, sign: i64, offset: i64) -> Self {
        let apply = |value: i64| value.saturating_mul(sign).saturating_add(offset);
        let (first, last) = (apply(self.min), apply(self.max));
        match &self.values {
            _ if (sign, offset) == (1, 0) || self.min > self.max => self.clone(),
            Some(_) => Self::from_values(self.iter().map(apply).collect()),
            None => Self::from_range(first.min(last), first.max(last)),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Integer(i64),
    /// An index into [`Instance::variables`].
    Variable(usize),
    Set(Rc<Set>),
    Array(Rc<[Value<'a>]>),
    Annotation(Rc<Call<'a>>),
    /// A float, a set of floats or a string, which only annotations can use.
    Other,
}

impl<'a> Value<'a> {
    pub fn describe_mismatch(&self, expected: &str) -> String {
        let found = match self {
            Self::Integer(value) => &format!("the constant {value}"),
            Self::Variable(_) => "a variable",
            Self::Set(_) => "a set",
            Self::Array(_) => "an array",
            Self::Annotation(_) => "an annotation",
            Self::Other => "a float or a string",
        };
        format!("expected {expected}, found {found}")
    }

    pub fn to_integer(&self) -> Result<i64, String> {
        if let Self::Integer(value) = self { Ok(*value) } else { Err(self.describe_mismatch("an integer")) }
    }

    pub fn to_set(&self) -> Result<&Set, String> {
        if let Self::Set(set) = self { Ok(set) } else { Err(self.describe_mismatch("a set of integers")) }
    }

    pub fn to_array(&self) -> Result<&[Self], String> {
        if let Self::Array(items) = self { Ok(items) } else { Err(self.describe_mismatch("an array")) }
    }

    pub fn to_integers(&self) -> Result<Vec<i64>, String> {
        self.to_array()?.iter().map(Self::to_integer).collect()
    }
}

/// A predicate or an annotation, with its arguments.
#[derive(Debug)]
pub struct Call<'a> {
    pub name: &'a str,
    pub arguments: Box<[Value<'a>]>,
}

pub struct Constraint<'a> {
    pub call: Call<'a>,
    /// Whether it is annotated with `domain`.
    pub is_domain_consistent: bool,
    pub offset: usize,
}

pub struct Variable {
    pub domain: Set,
    pub is_introduced: bool,
    pub offset: usize,
}

/// A variable or an array that each solution prints.
pub struct Output<T> {
    pub name: String,
    pub is_boolean: bool,
    /// The index ranges of an array.
    pub dimensions: Option<Vec<(i64, i64)>>,
    pub items: Vec<T>,
}

#[derive(Clone)]
pub struct Objective<T> {
    pub value: T,
    pub is_maximised: bool,
}

#[derive(Default)]
pub struct Instance<'a> {
    pub variables: Vec<Variable>,
    pub constraints: Vec<Constraint<'a>>,
    pub outputs: Vec<Output<Value<'a>>>,
    pub objective: Option<Objective<Value<'a>>>,
    pub search_annotations: Vec<Value<'a>>,
    pub solve_offset: usize,
}
