//! The settings of one count.

/// How to count. Tests and benchmarks force one method, to check it by itself.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Race,
    Search,
    Decomposition,
}

#[derive(Clone, Copy)]
pub struct CountOptions {
    /// The bytes that layers and graphs may take.
    pub memory: usize,
    pub method: Method,
    /// Any lower bound from this up will do in place of the count.
    pub limit: Option<u64>,
    pub keeps_graph: bool,
    /// Whether this is the whole query.
    pub reports_progress: bool,
}

impl Default for CountOptions {
    fn default() -> Self {
        Self {
            memory: 1 << 30,
            method: Method::Race,
            limit: None,
            keeps_graph: false,
            reports_progress: true,
        }
    }
}

impl CountOptions {
    /// For a count that is only a part of the query.
    pub fn for_part(self) -> Self {
        Self { keeps_graph: false, reports_progress: false, ..self }
    }
}
