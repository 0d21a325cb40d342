//! The faulty clock: against brute force, against known answers, and as a program.

mod brute_force;
mod command_line;
#[path = "../support/example.rs"]
mod example;
mod files;
mod known_answers;
mod random_displays;
#[path = "../support/mod.rs"]
mod support;

const COMMON: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

fn strings(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
