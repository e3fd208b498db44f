//! The steps of the textbook search, as indented text and as a page.

mod grid;
mod page;

use crate::api::TraceStep;
use crate::api::text::one_line;
pub use page::TracePage;

/// Deeper calls show their depth as a number, or the text would grow with the square of the depth.
const DEEPEST_INDENTED: usize = 32;

/// A whole line, which starts with its number if it is an operation. `None` for a step that is not shown.
pub fn trace_line(step: &TraceStep<'_>) -> Option<String> {
    let (number, level) =
        step.operation.map_or((String::new(), step.depth + 1), |it| (it.to_string(), step.depth));
    let sentence = step.sentence()?;
    let indent = "| ".repeat(level.min(DEEPEST_INDENTED));
    let deeper = if level > DEEPEST_INDENTED { format!("({level}) ") } else { String::new() };
    Some(format!("{number:>5}  {indent}{deeper}{}\n", one_line(&sentence)))
}
