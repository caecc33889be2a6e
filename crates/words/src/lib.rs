//! Word lists, and names in sentences.

use wide::u8x16;

const LANES: usize = 16;

/// Whether a space-separated list has the word.
pub fn among(word: &str, list: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let (Some(first), Some(last_start)) = (word.first(), list.len().checked_sub(word.len())) else { return false };
    let is_at = |at: usize| {
        list[at] | 0x20 == first | 0x20
            && list[..at].last().is_none_or(u8::is_ascii_whitespace)
            && list.get(at + word.len()).is_none_or(u8::is_ascii_whitespace)
            && list[at..at + word.len()].eq_ignore_ascii_case(word)
            && !word.iter().any(u8::is_ascii_whitespace)
    };
    // Lists are long and asked on every call, so sixteen places at a time are tried for the first letter and the length.
    let is_in_block = |start: usize| {
        let lanes = |at: usize| list[at..].first_chunk::<LANES>().map_or(u8x16::ZERO, |&bytes| bytes.into());
        let fits = (lanes(start) | u8x16::splat(0x20)).simd_eq(u8x16::splat(first | 0x20))
            & lanes(start + word.len()).simd_le(u8x16::splat(b' '));
        let places = std::iter::successors(Some(fits.to_bitmask()), |bits| Some(bits & bits.wrapping_sub(1)));
        places.take_while(|&bits| bits != 0).any(|bits| is_at(start + bits.trailing_zeros() as usize))
    };
    match last_start.checked_sub(LANES) {
        // The last block overlaps the one before it.
        Some(last) => (0..last).step_by(LANES).any(is_in_block) || is_in_block(last) || is_at(last_start),
        None => (0..last_start + 1).any(is_at),
    }
}

/// The runs of letters in a text, also split where `camelCase` starts a word.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let starts_another = |pair: &[u8]| {
            !pair[1].is_ascii_alphabetic() || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
        };
        let (word, after) =
            rest.split_at(rest.as_bytes().windows(2).position(starts_another).map_or(rest.len(), |at| at + 1));
        rest = after;
        (!word.is_empty()).then_some(word)
    })
}

/// Whether any word of the text is in the list.
pub fn has_word(text: &str, list: &str) -> bool {
    words_of(text).any(|word| among(word, list))
}

/// As [`has_word`] for prose, where a piece of a name such as `desktop-release.yml` is no word.
pub fn says(text: &str, list: &str) -> bool {
    text.split_whitespace().any(|word| among(word.trim_matches(|c: char| !c.is_alphabetic()), list))
}

/// Whether the text contains any of the fragments.
pub fn has_any(text: &str, fragments: &[&str]) -> bool {
    fragments.iter().any(|fragment| text.contains(fragment))
}

/// Whether a host is, or lies under, one of the space-separated domains.
pub fn is_under(host: &str, domains: &str) -> bool {
    domains
        .split_ascii_whitespace()
        .any(|domain| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

/// The first few names, and how many more there are.
pub fn listing(names: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 3;
    let names: Vec<String> = names.into_iter().collect();
    let shown = names[..names.len().min(SHOWN)].join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_words_are_among_a_list_wherever_they_stand() {
        let whole = "a Bb ccc\n dddd e-e .f g1 sixteen-letters-x longer-than-two-blocks-of-sixteen-bytes z";
        for list in (0..whole.len()).flat_map(|cut| [&whole[..cut], &whole[cut..]]) {
            let pieces = (0..=whole.len()).flat_map(|end| (0..=end).map(move |start| &whole[start..end]));
            for word in pieces.chain(["BB", "Z", "y"]) {
                let expected = list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word));
                assert_eq!(super::among(word, list), expected, "{word:?} in {list:?}");
            }
        }
    }
}
