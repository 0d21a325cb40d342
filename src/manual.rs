//! The manual. Start with the [`tutorial`].

/// Doctests run on the pages themselves, and rustdoc shows the copies that `build.rs` makes.
macro_rules! pages {
    ($($name:ident: $file:literal, [$($alias:literal),*];)*) => {$(
        #[cfg_attr(doctest, doc = include_str!(concat!("../docs/", $file)))]
        #[cfg_attr(not(doctest), doc = include_str!(concat!(env!("OUT_DIR"), "/", $file)))]
        $(#[doc(alias = $alias)])*
        pub mod $name {}
    )*};
}

pages! {
    architecture: "architecture.md", [];
    benchmarks: "benchmarks.md", [];
    clock: "clock.md", [];
    constraints: "constraints.md", ["global constraint"];
    counting: "counting.md", ["model counting"];
    custom_constraints: "custom-constraints.md", [];
    expressions: "expressions.md", ["arithmetic"];
    guarantees: "guarantees.md", [];
    minizinc: "minizinc.md", ["FlatZinc"];
    no_solution: "no-solution.md", ["unsatisfiable"];
    other_solvers: "other-solvers.md", ["CP-SAT", "OR-Tools", "python-constraint"];
    platforms: "platforms.md", ["WebAssembly", "features"];
    scheduling: "scheduling.md", [];
    puzzles: "puzzles.md", ["Slitherlink", "exact cover", "dancing links"];
    search: "search.md", ["branch and bound"];
    slow_models: "slow-models.md", ["performance"];
    sudoku: "sudoku.md", [];
    tutorial: "tutorial.md", ["constraint satisfaction"];
}
