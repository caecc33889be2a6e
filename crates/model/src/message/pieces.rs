//! Cuts a clause into the word pieces that the network knows.

use super::tokens::Token;

pub(super) const PIECE_BYTES: usize = 16;
/// Later pieces of a very long clause say little about its stance.
pub(super) const MOST_PIECES: usize = 48;
const UNKNOWN: &str = "[UNK]";
const CONTINUATION: &str = "##";

/// The clause as the network reads it, with every kind of quotation mark as a backtick.
pub fn spelling(clause: &[Token]) -> String {
    let mut words = Vec::new();
    for run in clause.chunk_by(|a, b| a.quotation == b.quotation) {
        let mark = run[0].quotation.map(|_| "`");
        words.extend(mark.into_iter().chain(run.iter().map(|token| token.text.as_str())).chain(mark));
    }
    words.join(" ")
}

/// Sorted pieces, each padded with zeros.
#[derive(Clone, Copy)]
pub(super) struct Vocabulary<'a>(pub &'a [[u8; PIECE_BYTES]]);

impl Vocabulary<'_> {
    pub fn has_word(self, word: &str) -> bool {
        self.find("", word).is_some()
    }

    pub fn split(self, text: &str) -> Vec<usize> {
        let words = text.split_whitespace().flat_map(apart_from_punctuation);
        let pieces =
            words.flat_map(|word| self.split_word(word).unwrap_or_else(|| Vec::from_iter(self.find("", UNKNOWN))));
        pieces.take(MOST_PIECES).collect()
    }

    /// Takes the longest known piece again and again.
    fn split_word(self, mut rest: &str) -> Option<Vec<usize>> {
        let mut pieces = Vec::new();
        while !rest.is_empty() && pieces.len() < MOST_PIECES {
            let mark = if pieces.is_empty() { "" } else { CONTINUATION };
            let mut lengths = (1..=rest.len().min(PIECE_BYTES)).rev();
            let (piece, length) = lengths.find_map(|length| Some((self.find(mark, rest.get(..length)?)?, length)))?;
            pieces.push(piece);
            rest = &rest[length..];
        }
        Some(pieces)
    }

    fn find(self, mark: &str, text: &str) -> Option<usize> {
        let mut key = [0; PIECE_BYTES];
        key[..mark.len()].copy_from_slice(mark.as_bytes());
        key.get_mut(mark.len()..mark.len() + text.len())?.copy_from_slice(text.as_bytes());
        self.0.binary_search(&key).ok()
    }
}

/// `a.py` as `a`, `.` and `py`.
fn apart_from_punctuation(word: &str) -> impl Iterator<Item = &str> {
    let is_mark = |c: char| c.is_ascii_punctuation();
    let runs = word.split_inclusive(is_mark).map(move |run| run.split_at(run.trim_end_matches(is_mark).len()));
    runs.flat_map(<[&str; 2]>::from).filter(|part| !part.is_empty())
}
