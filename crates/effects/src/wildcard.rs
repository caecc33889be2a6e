//! Shell wildcard patterns: `*`, `?`, `[...]` and backslash escapes.

/// Whether all of `text` matches. `*` crosses slashes; callers that match paths go a segment at a time.
#[inline]
pub fn matches(pattern: &str, text: &str) -> bool {
    // Most patterns are plain words, and differ from the text within a letter or two.
    let is_literal = |byte: &u8| byte.is_ascii() && !matches!(byte, b'*' | b'?' | b'[' | b'\\');
    let same = pattern.bytes().zip(text.bytes()).take_while(|(own, other)| own == other && is_literal(own)).count();
    !pattern.as_bytes().get(same).is_some_and(is_literal) && matches_rest(&pattern[same..], &text[same..])
}

fn matches_rest(pattern: &str, text: &str) -> bool {
    if let Some(ending) = pattern.strip_prefix('*').filter(|ending| !ending.contains(['*', '?', '[', '\\'])) {
        return text.ends_with(ending);
    }
    let (mut pattern, mut text) = (pattern, text);
    let mut retry = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            retry = Some((pattern, text));
            continue;
        }
        let mut chars = text.chars();
        let Some(next) = chars.next() else { return pattern.is_empty() };
        if let Some(rest) = step(pattern, next) {
            (pattern, text) = (rest, chars.as_str());
            continue;
        }
        let Some((after_star, skipped)) = retry else { return false };
        let mut chars = skipped.chars();
        chars.next();
        (pattern, text) = (after_star, chars.as_str());
        retry = Some((pattern, text));
    }
}

/// The rest of the pattern, if its first element matches `next`.
fn step(pattern: &str, next: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let found = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == next,
        '[' => match class(chars.as_str(), next) {
            Some((found, rest)) => return found.then_some(rest),
            None => next == '[',
        },
        literal => literal == next,
    };
    found.then_some(chars.as_str())
}

/// Reads a bracket expression after its `[`.
fn class(pattern: &str, next: char) -> Option<(bool, &str)> {
    let body = pattern.strip_prefix(['!', '^']).unwrap_or(pattern);
    let (mut rest, mut found) = (body, false);
    loop {
        if let Some(after) = rest.strip_prefix(']').filter(|_| rest.len() < body.len()) {
            return Some((found == (body.len() == pattern.len()), after));
        }
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|inner| inner.split_once(":]")) {
            (found, rest) = (found || is_in_named_class(name, next), after);
            continue;
        }
        let (low, after) = member(rest)?;
        let (high, after) =
            after.strip_prefix('-').filter(|it| !it.starts_with(']')).map_or(Some((low, after)), member)?;
        (found, rest) = (found || (low..=high).contains(&next), after);
    }
}

fn member(text: &str) -> Option<(char, &str)> {
    let mut chars = text.strip_prefix('\\').unwrap_or(text).chars();
    Some((chars.next()?, chars.as_str()))
}

fn is_in_named_class(name: &str, c: char) -> bool {
    match name {
        "alpha" => c.is_alphabetic(),
        "alnum" => c.is_alphanumeric(),
        "digit" => c.is_ascii_digit(),
        "xdigit" => c.is_ascii_hexdigit(),
        "lower" => c.is_lowercase(),
        "upper" => c.is_uppercase(),
        "space" => c.is_whitespace(),
        "blank" => c == ' ' || c == '\t',
        "punct" => c.is_ascii_punctuation(),
        "cntrl" => c.is_control(),
        _ => !c.is_control(),
    }
}

/// Whether the pattern can match anything but itself.
pub fn is_pattern(text: &str) -> bool {
    if memchr::memchr3(b'*', b'?', b'[', text.as_bytes()).is_none() {
        return false;
    }
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '*' | '?' => return true,
            '[' if chars.as_str().contains(']') => return true,
            _ => {}
        }
    }
    false
}

/// Appends `text` so that it matches only itself.
pub(crate) fn push_escaped(pattern: &mut String, text: &str) {
    for c in text.chars() {
        if matches!(c, '*' | '?' | '[' | '\\') {
            pattern.push('\\');
        }
        pattern.push(c);
    }
}

pub(crate) fn unescape(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })).collect()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns() {
        for (pattern, text, expected) in [
            ("*.rs", "a.rs", true),
            ("*.rs", "a.rsx", false),
            ("a*b*c", "aXbXbc", true),
            ("sd?", "sda", true),
            ("[a-c]x", "bx", true),
            ("[!a-c]x", "bx", false),
            ("\\*", "a", false),
            ("[![:digit:]_]", "a", true),
            ("[[:digit:]]", "a", false),
            ("[a-c]", "-", false),
            ("[]-]", "-", true),
            ("[", "[", true),
            ("*", "", true),
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
    }
}
