//! A trace as indented text.

use super::Narrator;
use crate::engines::backtrack::Step;
use crate::report::printable::one_line;

/// Deeper calls show their depth as a number, or the text would grow with the square of the depth.
const DEEPEST_INDENTED: usize = 32;

/// A whole line, which starts with its number if it is an operation. `None` for a step that is not shown.
pub(crate) fn trace_line(narrator: &mut Narrator<'_>, depth: usize, step: Step<'_>) -> Option<String> {
    let (number, level) = match step {
        Step::Start { operation, .. } | Step::Try { operation, .. } => (operation.to_string(), depth),
        _ => (String::new(), depth + 1),
    };
    let sentence = narrator.sentence(step)?;
    let indent = "| ".repeat(level.min(DEEPEST_INDENTED));
    let deeper = if level > DEEPEST_INDENTED { format!("({level}) ") } else { String::new() };
    Some(format!("{number:>5}  {indent}{deeper}{}\n", one_line(&sentence)))
}
