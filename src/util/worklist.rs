//! A first-in, first-out queue of small numbers that holds each at most once and never allocates.

#[derive(Clone, Debug)]
pub struct Worklist {
    /// Longer than the number of items, so that a push may always write before it knows if it counts.
    ring: Vec<u32>,
    queued: Vec<bool>,
    head: usize,
    tail: usize,
}

impl Worklist {
    /// An empty queue for the items `0..items`.
    pub fn new(items: usize) -> Self {
        Self { ring: vec![0; (items + 1).next_power_of_two()], queued: vec![false; items], head: 0, tail: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, item: usize) {
        self.push_if(true, item);
    }

    /// Free of branches, since in the kernel `condition` is as good as random.
    #[inline(always)]
    pub fn push_if(&mut self, condition: bool, item: usize) {
        let last = self.ring.len() - 1;
        let queued = &mut self.queued[item];
        self.ring[self.tail] = item as u32;
        self.tail = (self.tail + usize::from(condition & !*queued)) & last;
        *queued |= condition;
    }

    /// The oldest item, which stays queued.
    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        (self.head != self.tail).then(|| self.ring[self.head] as usize)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let item = self.first()?;
        self.head = (self.head + 1) & (self.ring.len() - 1);
        self.queued[item] = false;
        Some(item)
    }

    #[inline]
    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}
