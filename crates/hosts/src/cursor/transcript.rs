//! Cursor's agent transcripts to records. They hold no results, times or folders.

use std::io;
use std::path::Path;

use autogate_protocol::Speaker;

use super::VOCABULARY;
use crate::fields::{prompt, said};
use crate::transcript::{Origin, items, read_rows, text_of, word};
use crate::{Filter, Record};

pub(super) fn read_from(path: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
    let origin = Origin::default();
    read_rows(path, offset, (filter, &["\"text\""]), |row| {
        let content = &row["message"]["content"];
        let text = text_of(content);
        match word(&row["role"]).as_str() {
            "user" => {
                // Attached files come first, and could imitate the tag.
                let query = text.rsplit_once("<user_query>").and_then(|(_, rest)| rest.split_once("</user_query>"));
                origin.records(query.and_then(|(typed, _)| prompt(typed, Speaker::Human)))
            }
            "assistant" => {
                let calls = items(content)
                    .flat_map(|block| origin.call(&VOCABULARY, [&block["id"], &block["name"], &block["input"]]));
                origin.records(said(text)).into_iter().chain(calls).collect()
            }
            _ => Vec::new(),
        }
    })
}
