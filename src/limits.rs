//! The largest inputs that a model takes. Past them, [`Model::solver`](crate::Model::solver) returns an error.

/// Values in one domain that has to be listed: 2^22. An [`int_var`](crate::Model::int_var) may be wider.
pub const MAX_DOMAIN_SIZE: usize = 1 << 22;

/// The magnitude of the bounds of an [`int_var`](crate::Model::int_var): 2^62.
pub const MAX_BOUND: i64 = 1 << 62;

/// Items in the list of one constraint or expression: 2^22.
pub const MAX_LIST_LENGTH: usize = 1 << 22;

/// Pairs of values that one binary constraint is evaluated on: 2^28.
pub const MAX_PAIRS: u64 = 1 << 28;

/// Variables in one model: 2^24.
pub const MAX_VARIABLES: usize = 1 << 24;

/// The sizes of all the listed domains, added up: 2^29.
pub const MAX_TOTAL_VALUES: u64 = 1 << 29;

/// Bytes that one model takes once compiled, by an estimate made as it is stated: 1 GiB. That is room for a chain
/// of five million variables, or for a million short sums. A model within it compiles in less than 2 GiB.
pub const MAX_MODEL_BYTES: u64 = 1 << 30;
