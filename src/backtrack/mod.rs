//! The textbook search, and the general engine built on it.

mod split;
