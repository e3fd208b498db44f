//! Finds the name that a user probably meant.

/// The candidate closest to `typed`, if any is close enough to be a slip. The first wins a tie.
pub(crate) fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = folded(typed).collect();
    let length = typed.chars().count();
    let tolerance = (length / 3).max(usize::from(length > 1)).min(4);
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let other: String = folded(candidate).collect();
            let comparable = length <= LONGEST_NAME && other.chars().count().abs_diff(length) <= tolerance;
            let distance = comparable.then(|| strsim::osa_distance(&typed, &other))?;
            // One wrong letter is a slip in a long word, but it makes another word of a short one.
            let doubt = if distance > 1 || length < 5 { unlikely_letters(&typed, &other) } else { 0 };
            (distance + 2 * doubt <= tolerance).then_some((distance, candidate))
        })
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Edit distance is quadratic, and nobody mistypes a longer name.
const LONGEST_NAME: usize = 200;

/// Runs in which one letter is easily typed for its neighbour: the rows of keys, then like sounds.
const NEIGHBOURS: &str = "1234567890 qwertyuiop asdfghjkl zxcvbnm aeiouaiyeoa kcsz";

/// How many letters of `meant` are replaced by one that neither a finger nor an ear would put there.
fn unlikely_letters(typed: &str, meant: &str) -> usize {
    let (mut dropped, mut added): (Vec<char>, Vec<char>) = (meant.chars().collect(), Vec::new());
    for letter in typed.chars() {
        match dropped.iter().position(|&other| other == letter) {
            Some(at) => _ = dropped.swap_remove(at),
            None => added.push(letter),
        }
    }
    let follows = |a: char, b: char| !a.is_ascii() || NEIGHBOURS.contains(&format!("{a}{b}"));
    let is_unlikely = |&&a: &&char| !dropped.iter().any(|&b| follows(a, b) || follows(b, a));
    added.iter().filter(is_unlikely).count().min(dropped.len())
}

/// Case and word separators are not slips worth counting.
pub(crate) fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | ' ' | '-')).flat_map(char::to_lowercase)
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
        for (typed, meant) in [
            ("budgte", "budget"),
            ("dedline", "deadline"),
            ("budget2", "budget"),
            ("mom", "mon"),
            ("cafe", "café"),
        ] {
            assert_eq!(nearest(typed, [meant]), Some(meant));
        }
        for (typed, other) in
            [("sort", "sqrt"), ("map", "max"), ("decreasing", "increasing"), ("min_load", "max_load")]
        {
            assert_eq!(nearest(typed, [other]), None);
        }
    }
}
