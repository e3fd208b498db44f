//! The steps of the textbook search, as indented text and as a page.

mod grid;
mod narrator;
mod page;
mod text;

pub(crate) use narrator::Narrator;
pub(crate) use page::TracePage;
pub(crate) use text::trace_line;
