//! Citations in few words: the rounds of one statement go together.

use crate::api::text::counted;
use crate::api::{Citation, Value};

/// A statement's rounds take at most so many lines, and a line at most so many values or ranges.
const MOST_LINES: usize = 8;
const MOST_ON_A_LINE: usize = 12;

/// The rounds of each statement. `citations` are in source order, then loop order.
pub(super) fn by_statement(citations: &[Citation]) -> impl Iterator<Item = &[Citation]> {
    citations.chunk_by(Citation::is_same_statement)
}

/// Lines such as `n = Ana, d = 1..8`, one for the rounds that differ only in their last binding.
pub(super) fn binding_lines(rounds: &[Citation]) -> Vec<String> {
    let outer = |citation: &Citation| {
        let bindings = citation.bindings().into_iter().rev().skip(1).rev();
        bindings.map(|(name, value)| format!("{name} = {}, ", value.quoted())).collect::<String>()
    };
    let groups: Vec<_> = rounds.chunk_by(|a, b| outer(a) == outer(b)).collect();
    let line = |group: &&[Citation]| {
        let (name, _) = group[0].bindings().pop()?;
        let values: Vec<_> = group.iter().filter_map(|it| Some(it.bindings().pop()?.1)).collect();
        Some(format!("{}{name} = {}", outer(&group[0]), listed(&values)))
    };
    let mut lines: Vec<_> = groups.iter().take(MOST_LINES).filter_map(line).collect();
    let unshown: usize = groups.iter().skip(MOST_LINES).map(|group| group.len()).sum();
    lines.extend((unshown > 0).then(|| format!("and {}", counted(unshown, "more round"))));
    lines
}

/// One value, a range of integers, or a set.
fn listed(values: &[Value]) -> String {
    let follows = |a: &Value, b: &Value| matches!((a, b), (Value::Int(a), Value::Int(b)) if a + 1 == *b);
    let mut parts = Vec::new();
    for run in values.chunk_by(follows) {
        match run {
            [first, _, .., last] => parts.push(format!("{first}..{last}")),
            _ => parts.extend(run.iter().map(|value| value.quoted())),
        }
    }
    if parts.len() > MOST_ON_A_LINE {
        parts.truncate(MOST_ON_A_LINE);
        parts.push(format!("... {} in all", values.len()));
    }
    if let [only] = &parts[..] { only.clone() } else { format!("{{{}}}", parts.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::{Value, listed};

    #[test]
    fn runs_of_three_or_more_become_ranges() {
        let text = |numbers: &[i64]| {
            let values: Vec<_> = numbers.iter().map(|&number| Value::Int(number)).collect();
            listed(&values)
        };
        assert_eq!(text(&[4]), "4");
        assert_eq!(text(&[1, 2, 3]), "1..3");
        assert_eq!(text(&[1, 2, 5, 6, 7, 9]), "{1, 2, 5..7, 9}");
        assert!(text(&(0..50).map(|it| 2 * it).collect::<Vec<_>>()).ends_with("22, ... 50 in all}"));
    }
}
