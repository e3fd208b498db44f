//! The textbook search, and the general engine built on it.

mod packed;
mod split;

pub(crate) use packed::Packed;
