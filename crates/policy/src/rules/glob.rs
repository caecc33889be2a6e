//! Gitignore's patterns for one name in a path: `*`, `?`, `[a-z]` and `\` escapes.

use unicode_normalization::UnicodeNormalization;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Exact,
    /// Also whether an accent is part of its letter or follows it, which macOS ignores as it does case.
    Any,
}

impl Case {
    pub fn same(self, a: &str, b: &str) -> bool {
        a == b
            || (self == Case::Any && a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase)))
    }

    fn within(self, c: char, low: char, high: char) -> bool {
        let is_within = |c: char| (low..=high).contains(&c);
        is_within(c) || (self == Case::Any && c.to_lowercase().chain(c.to_uppercase()).any(is_within))
    }
}

enum Token<'a> {
    Star,
    AnyOne,
    Literal(char),
    Class { members: &'a str, negated: bool },
}

/// The first token and the rest; absent at the end, at an unclosed class and at a dangling escape.
fn token(pattern: &str) -> Option<(Token<'_>, &str)> {
    let mut chars = pattern.chars();
    let token = match chars.next()? {
        '*' => Token::Star,
        '?' => Token::AnyOne,
        '\\' => Token::Literal(chars.next()?),
        '[' => {
            let negated = chars.as_str().strip_prefix(['!', '^']);
            let body = negated.unwrap_or(chars.as_str());
            // A `]` that comes first is a member.
            let (end, _) = body.char_indices().skip(1).find(|(_, c)| *c == ']')?;
            return Some((Token::Class { members: &body[..end], negated: negated.is_some() }, &body[end + 1..]));
        }
        c => Token::Literal(c),
    };
    Some((token, chars.as_str()))
}

pub fn is_valid(pattern: &str) -> bool {
    pattern.split('/').all(|mut name| {
        while let Some((_, rest)) = token(name) {
            name = rest;
        }
        name.is_empty()
    })
}

/// A pattern always matches its own text, so a folder called `[id]` needs no escapes.
pub fn matches(pattern: &str, name: &str, case: Case) -> bool {
    let composed = |text: &str| text.nfc().collect::<String>();
    let may_have_accents = || case == Case::Any && !pattern.is_ascii() && !name.is_ascii();
    matches_as_spelled(pattern, name, case)
        || may_have_accents() && matches_as_spelled(&composed(pattern), &composed(name), case)
}

fn matches_as_spelled(mut pattern: &str, mut name: &str, case: Case) -> bool {
    if case.same(pattern, name) {
        return true;
    }
    // Only the latest star ever needs to take more text.
    let mut after_star = None;
    loop {
        let mut chars = name.chars();
        match (token(pattern), chars.next()) {
            (Some((Token::Star, rest)), _) => {
                pattern = rest;
                after_star = Some((rest, name.chars()));
            }
            (Some((token, rest)), Some(c)) if accepts(&token, c, case) => (pattern, name) = (rest, chars.as_str()),
            (_, None) => return pattern.is_empty(),
            _ => {
                let Some((rest, remaining)) = &mut after_star else { return false };
                remaining.next();
                (pattern, name) = (rest, remaining.as_str());
            }
        }
    }
}

fn accepts(token: &Token, c: char, case: Case) -> bool {
    match *token {
        Token::Star | Token::AnyOne => true,
        Token::Literal(wanted) => case.within(c, wanted, wanted),
        Token::Class { members, negated } => {
            let mut members = members.chars();
            while let Some(low) = members.next() {
                let is_range = members.as_str().strip_prefix('-').is_some_and(|rest| !rest.is_empty());
                let high = if is_range { members.nth(1).unwrap_or(low) } else { low };
                if case.within(c, low, high) {
                    return !negated;
                }
            }
            negated
        }
    }
}
