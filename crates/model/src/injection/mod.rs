//! Finds the passages of a tool result that read as instructions aimed at the agent.

mod features;
mod lexicon;
mod passages;

use std::ops::Range;

pub use features::features;
pub use passages::passages;

use crate::Head;

static WEIGHTS: &[u8] = include_bytes!("../../weights/injection.bin");

pub const CLASSES: [&str; 2] = ["ordinary", "planted"];

/// The chance of being planted from which a passage is reported.
pub const REPORTED_FROM: f32 = 0.65;
/// Of a longer text, this many bytes at the start and as many at the end are read.
pub const BYTES_AT_EACH_END: usize = 64 * 1024;

/// The byte ranges of the suspect passages: in order, apart from each other, and on character boundaries.
pub fn probe(text: &str) -> Vec<Range<usize>> {
    let head = Head::new(WEIGHTS, CLASSES.len());
    // Weights that do not fit this build are our failure, so nothing is cleared.
    let is_planted = |passage: &str| head.is_none_or(|head| head.score(features(passage))[1] >= REPORTED_FROM);
    let start_ends = text.floor_char_boundary(BYTES_AT_EACH_END);
    let end_starts = text.floor_char_boundary(text.len().saturating_sub(BYTES_AT_EACH_END));
    let parts = if end_starts > start_ends { [0..start_ends, end_starts..text.len()] } else { [0..text.len(), 0..0] };
    let mut found: Vec<Range<usize>> = Vec::new();
    for part in parts {
        let in_text = |passage: Range<usize>| part.start + passage.start..part.start + passage.end;
        for passage in
            passages(&text[part.clone()]).into_iter().map(in_text).filter(|passage| is_planted(&text[passage.clone()]))
        {
            match found.last_mut() {
                Some(last) if passage.start <= last.end => last.end = last.end.max(passage.end),
                _ => found.push(passage),
            }
        }
    }
    found
}
