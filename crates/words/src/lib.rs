//! Word lists, and names in sentences.

/// Whether a space-separated list has the word.
pub fn among(word: &str, list: &str) -> bool {
    let (list, Some(first)) = (list.as_bytes(), word.bytes().next()) else { return false };
    // Lists are long and asked on every call, so only the places with the word's first letter are looked at.
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list).any(|at| {
        list[..at].last().is_none_or(u8::is_ascii_whitespace)
            && list[at..]
                .split(u8::is_ascii_whitespace)
                .next()
                .is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    })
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
