//! A first-in, first-out queue of small numbers that holds each at most once.

use std::collections::VecDeque;

#[derive(Debug)]
pub(super) struct Queue {
    items: VecDeque<usize>,
    holds: Vec<bool>,
}

impl Queue {
    /// For the numbers below `limit`.
    pub(super) fn new(limit: usize) -> Self {
        Self { items: VecDeque::new(), holds: vec![false; limit] }
    }

    pub(super) fn push(&mut self, item: usize) {
        if !std::mem::replace(&mut self.holds[item], true) {
            self.items.push_back(item);
        }
    }

    pub(super) fn pop(&mut self) -> Option<usize> {
        self.items.pop_front().inspect(|&item| self.holds[item] = false)
    }

    pub(super) fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}
