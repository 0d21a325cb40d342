//! What counting needs to know of a lookup.

use super::Element;
use crate::propagator::Summary;

/// The most entries that are held while waiting for the selector.
const MAX_HELD: usize = 64;

/// The state is the entry that was picked and is yet to come, the value of whichever of it and the result
/// came first, and the value at each step before the selector's. All count from 1, and 0 is "none".
pub struct Lookup<'a> {
    element: &'a Element,
    order: Vec<usize>,
    held: usize,
}

impl<'a> Lookup<'a> {
    pub fn new(element: &'a Element, order: &[usize]) -> Option<Self> {
        let held = order.iter().take_while(|&&position| position != element.selector()).count();
        (held <= MAX_HELD).then(|| Self { element, order: order.to_vec(), held })
    }
}

impl Summary for Lookup<'_> {
    fn start(&self) -> Vec<u64> {
        vec![0; 2 + self.held]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let (element, position) = (self.element, self.order[step]);
        let [awaited, first, held @ ..] = state else { return false };
        let entry_value = || {
            let value = element.translations[position].as_result(index);
            value.filter(|&value| value < element.result_size).map_or(0, |value| value as u64 + 1)
        };
        let value = if position == element.result() {
            // Of the entries so far, all that matters now is whether they match.
            held.iter_mut().filter(|held| **held != index as u64 + 1).for_each(|held| *held = 0);
            index as u64 + 1
        } else if position == element.selector() {
            let Some(picked) = element.entry_with(index) else { return false };
            let value = self.order[..step].iter().position(|&it| it == picked).map(|step| held[step]);
            held.fill(0);
            let Some(value) = value else {
                *awaited = picked as u64 + 1;
                return true;
            };
            value
        } else if step < self.held {
            held[step] = if *first == 0 || *first == entry_value() { entry_value() } else { 0 };
            return true;
        } else if *awaited == position as u64 + 1 {
            *awaited = 0;
            entry_value()
        } else {
            return true;
        };
        let other = std::mem::replace(first, if *first == 0 { value } else { 0 });
        value != 0 && (other == 0 || other == value)
    }
}
