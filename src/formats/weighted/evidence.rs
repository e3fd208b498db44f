//! The observed values for a `.uai` file: a count, and so many pairs of a variable and its value.
//! Another layout in use puts a number of samples first, and gives each sample in that form.

use rustc_hash::FxHashMap;

use super::error::{Malformed, WeightedResult, open_end_warning};
use super::network::Sizes;
use super::tokens::Tokens;
use crate::base::diagnostic::Diag;

const COUNT: &str = "the number of observed variables";

pub(super) fn read(
    mut tokens: Tokens<'_>,
    sizes: &Sizes,
    warnings: &mut Vec<Diag>,
) -> WeightedResult<FxHashMap<usize, i64>> {
    let mut count = tokens.natural(COUNT)?;
    // A file that starts with 1 and is cut within three numbers can pass for the other layout.
    let may_be_other_layout = count == 1 && tokens.text().split_ascii_whitespace().count() <= 3;
    if counts_samples(count, tokens.text()) {
        if count > 1 {
            return Err(tokens.error(Malformed::Samples(count)));
        }
        count = tokens.natural(COUNT)?;
    }
    let mut observed = FxHashMap::default();
    let mut may_lack_a_digit = false;
    for _ in 0..count {
        let variable = sizes.read_variable(&mut tokens)?;
        let second = sizes.read_value(&mut tokens, variable)?;
        may_lack_a_digit = second > 0 && second.saturating_mul(10) < sizes.of(variable);
        if let Some(first) = observed.insert(variable, second).filter(|&first| first != second) {
            return Err(tokens.error(Malformed::Contradiction { variable, first, second }));
        }
    }
    tokens.finish("the last of the observations that it counts")?;
    // Whole evidence often has no last line break, so that alone is no reason to warn.
    if (may_be_other_layout || may_lack_a_digit)
        && !tokens.text().trim_end_matches([' ', '\t']).ends_with('\n')
    {
        warnings.push(open_end_warning(tokens.span()));
    }
    Ok(observed)
}

/// Whether the first number of the text is that of its samples.
fn counts_samples(first: i64, text: &str) -> bool {
    let rest = || text.split_ascii_whitespace().skip(1);
    let fits_pairs = rest().count() as u64 == 2 * first.unsigned_abs();
    if first <= 1 {
        return first == 1 && !fits_pairs;
    }
    let mut words = rest();
    let fits_samples = (0..first).all(|_| skip_sample(&mut words).is_some()) && words.next().is_none();
    // Where the numbers fit both layouts, the lines decide: a sample has a line to itself.
    let is_sample = |line: &str| {
        let mut words = line.split_ascii_whitespace();
        skip_sample(&mut words).is_some() && words.next().is_none()
    };
    let sample_lines = text.trim_start().lines().skip(1).filter(|line| is_sample(line)).count();
    fits_samples && (!fits_pairs || sample_lines as i64 == first)
}

fn skip_sample<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<()> {
    let length = words.next()?.parse::<usize>().ok()?.checked_mul(2)?;
    (words.take(length).count() == length).then_some(())
}
