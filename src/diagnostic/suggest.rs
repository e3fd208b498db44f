//! Finds the name that a user probably meant.

/// The candidate closest to `typed`, if any is close enough to be a slip. The first wins a tie.
pub(crate) fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = folded(typed);
    let length = typed.chars().count();
    let tolerance = (length / 3).max(usize::from(length > 1)).min(4);
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let other = folded(candidate);
            let comparable = length <= LONGEST_NAME && other.chars().count().abs_diff(length) <= tolerance;
            let distance = comparable.then(|| strsim::osa_distance(&typed, &other))?;
            (distance <= tolerance).then_some((distance, candidate))
        })
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Edit distance is quadratic, and nobody mistypes a longer name.
const LONGEST_NAME: usize = 200;

/// Case and word separators are not slips worth counting.
fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | ' ' | '-')).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_slips_and_nothing_else() {
        assert_eq!(nearest("nihgt", ["early", "night"]), Some("night"));
        assert_eq!(nearest("AllDifferent", ["all_equal", "all_different"]), Some("all_different"));
        assert_eq!(nearest("x", ["y", "z"]), None);
        assert_eq!(nearest("budget", ["queen"]), None);
    }
}
