//! The engine through its public API. These tests share one program, so that what they have in common is
//! compiled once.

mod constraints {
    mod definitions;
    mod expressions;
    mod globals;
    mod graphs;
    mod harness;
    mod strength;
}
mod contract;
mod counting {
    mod graphs;
    mod isolation;
    mod known_answers;
    mod oracle;
    mod samples;
}
mod explain;
mod first_attempts;
mod guarantees {
    mod components;
    mod guards;
    mod limits;
    mod repeatability;
}
mod puzzles {
    mod clues;
    mod exact_cover;
    mod random_solutions;
}
mod regressions;
mod solving {
    mod effort;
    mod long_runs;
    mod optimising;
    mod oracle;
    mod scale;
    mod shards;
    mod sums;
    mod tours;
}
#[path = "../support/mod.rs"]
mod support;
