//! Finds a rare name that is one slip of the keyboard from a frequent one.
//!
//! Candidates meet in their deletion neighbourhoods (Mor and Fraenkel, 1982), except that digits are never deleted.

use rustc_hash::FxHashMap;

use super::table::cell::folded;

/// Shorter names are one letter apart by chance, and longer ones are not typed.
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=60;

/// Takes names with the number of their uses, and gives the positions of the rare one and the frequent one.
pub(super) fn find(uses: &[(&str, usize)], is_listed: impl Fn(&str) -> bool) -> Option<(usize, usize)> {
    // Two names that are one slip apart become equal when at most one letter is taken from each.
    let mut frequent = FxHashMap::<String, Vec<usize>>::default();
    for (at, (name, _)) in uses.iter().enumerate().filter(|(_, (_, count))| *count > 1) {
        shortenings(name).into_iter().for_each(|key| frequent.entry(key).or_default().push(at));
    }
    if frequent.is_empty() {
        return None;
    }
    uses.iter().enumerate().filter(|(_, (name, _))| !is_listed(name)).find_map(|(rare, &(name, count))| {
        let near = shortenings(name).into_iter().filter_map(|key| frequent.get(&key)).flatten();
        let is_rare_beside = |other: usize| (count == 1 && other > 1) || other >= 10 * count;
        near.copied()
            .find(|&other| is_rare_beside(uses[other].1) && is_slip(name, uses[other].0))
            .map(|other| (rare, other))
    })
}

/// The folded name, and the same without each of its letters. Digits stay, so `room1` never meets `room2`.
fn shortenings(name: &str) -> Vec<String> {
    let name = folded(name);
    if !(LENGTHS.start() - 1..=*LENGTHS.end()).contains(&name.chars().count()) {
        return Vec::new();
    }
    let letters = name.char_indices().filter(|(_, character)| !character.is_numeric());
    let shorter = letters.map(|(at, letter)| [&name[..at], &name[at + letter.len_utf8()..]].concat());
    shorter.chain([name.clone()]).collect()
}

fn is_slip(rare: &str, frequent: &str) -> bool {
    // A last capital or a last word of one letter counts things, as in `teamA` or `ward b`.
    let stem = |name: &str| {
        let mut characters = name.chars();
        let last = characters.next_back()?;
        let stem = characters.as_str();
        let is_counter = stem.ends_with([' ', '_', '-'])
            || stem.ends_with(char::is_numeric)
            || (last.is_uppercase() && stem.ends_with(char::is_lowercase));
        is_counter.then(|| stem.to_owned())
    };
    let is_series = stem(rare).is_some_and(|own| stem(frequent) == Some(own));
    LENGTHS.contains(&frequent.chars().count())
        && !is_series
        && strsim::osa_distance(&folded(rare), &folded(frequent)) <= 1
}
