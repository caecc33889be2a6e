//! Finds and redacts credentials in text, in linear time.

mod names;
mod scan;
mod tokens;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use names::is_secret_name;
use scan::{Appetite, Scan};

/// What gave a credential away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A token with its issuer's prefix; holds a name such as `GitHub token`.
    Token(&'static str),
    PrivateKey,
    Jwt,
    UrlPassword,
    Authorization,
    /// The value of a secret-named variable, key or flag.
    NamedValue,
}

impl Kind {
    /// A noun for a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Token(name) => name,
            Kind::PrivateKey => "private key",
            Kind::Jwt => "signed web token",
            Kind::UrlPassword => "password in a URL",
            Kind::Authorization => "authorization header",
            Kind::NamedValue => "password or key",
        }
    }
}

/// A credential in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The credentials that look live, in order. Placeholders, references, hashes and test values are left out.
pub fn find(text: &str) -> impl Iterator<Item = Secret> + '_ {
    Scan::new(text, Appetite::Live)
}

/// The first token that an issuer's prefix gives away, by its name. It skips over text that has no word long enough.
pub fn issued_in(text: &str) -> Option<&'static str> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let is_part = |byte: &u8| scan::is_word_byte(*byte) || *byte == b'.';
    loop {
        let window = bytes.get(at..at + tokens::SHORTEST_TOKEN)?;
        if let Some(gap) = window.iter().rposition(|byte| !is_part(byte)) {
            at += gap + 1;
            continue;
        }
        let end = at + bytes[at..].iter().take_while(|byte| is_part(byte)).count();
        // The backslash of an escaped line end belongs to the word after it.
        let start = at - usize::from(bytes[..at].ends_with(b"\\"));
        let name = |found: Secret| if let Kind::Token(name) = found.kind { Some(name) } else { None };
        if let Some(name) = find(&text[start..end]).find_map(name) {
            return Some(name);
        }
        at = end;
    }
}

/// The text with everything that may be a credential replaced by `[redacted]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut copied = 0;
    for Secret { span, .. } in Scan::new(text, Appetite::Possible) {
        kept.push_str(&text[copied..span.start]);
        kept.push_str("[redacted]");
        copied = span.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(kept + &text[copied..]) }
}
