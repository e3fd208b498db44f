//! A first-in, first-out queue of small numbers that holds each at most once.

use std::collections::VecDeque;

#[derive(Debug)]
pub(crate) struct UniqueQueue {
    items: VecDeque<usize>,
    holds: Vec<bool>,
}

impl UniqueQueue {
    /// For the numbers below `limit`.
    pub(crate) fn new(limit: usize) -> Self {
        Self { items: VecDeque::new(), holds: vec![false; limit] }
    }

    /// All of those numbers wait at first.
    pub(crate) fn full(limit: usize) -> Self {
        Self { items: (0..limit).collect(), holds: vec![true; limit] }
    }

    pub(crate) fn push(&mut self, item: usize) {
        if !std::mem::replace(&mut self.holds[item], true) {
            self.items.push_back(item);
        }
    }

    pub(crate) fn pop(&mut self) -> Option<usize> {
        self.items.pop_front().inspect(|&item| self.holds[item] = false)
    }

    pub(crate) fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}
