//! The steps of the textbook search, as indented text and as a page.

mod grid;
mod page;
mod text;

pub use page::TracePage;
pub use text::trace_line;
