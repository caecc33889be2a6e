//! The parser drops some backslashes as it reads a word, and the places that it gives for the rest are then wrong. If
//! one falls inside a character, it panics.
//!
//! So it is given a copy of the source, of the same length, in which those escapes and everything outside ASCII are plain
//! characters. Lowering takes all text from the source itself.

use std::borrow::Cow;

const ESCAPED: [char; 4] = ['"', '`', '$', '\\'];
/// Means nothing in a word, and ends a variable's name as the backslash did.
pub(super) const MASK: &str = "%%";

/// Where a backslash is only itself, as between single quotes, so is each of these characters after it.
pub(super) fn escapes(source: &str) -> Cow<'_, str> {
    let (mut masked, mut end) = (Cow::Borrowed(source), 0);
    for at in memchr::memchr_iter(b'\\', source.as_bytes()) {
        if at >= end && source[at + 1..].starts_with(ESCAPED) {
            end = at + MASK.len();
            masked.to_mut().replace_range(at..end, MASK);
        }
    }
    masked
}

/// What the parser is given.
pub(super) fn all(source: &str) -> Cow<'_, str> {
    match escapes(source) {
        masked if masked.is_ascii() => masked,
        masked => masked.bytes().map(|byte| if byte.is_ascii() { byte.into() } else { '%' }).collect(),
    }
}
