//! From a message as typed to the clauses that are the speaker's own.

mod clauses;
mod own_words;
mod sentences;

pub use clauses::{Clause, Joint, clauses, embeds, reports};
pub use own_words::{list_item, own_lines};
pub use sentences::sentences;

const LONGEST_EXCERPT: usize = 400;

/// The start of `text` on one line, safe to show in a terminal.
pub fn excerpt(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut line = words.take(LONGEST_EXCERPT).collect::<Vec<_>>().join(" ");
    if line.len() > LONGEST_EXCERPT {
        line.truncate(line.floor_char_boundary(LONGEST_EXCERPT));
        line.push('…');
    }
    line
}
