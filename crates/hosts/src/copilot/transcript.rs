//! Copilot CLI's event logs to records.

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::Speaker;

use super::VOCABULARY;
use crate::fields::{prompt, ran, said};
use crate::transcript::{Origin, items, owned, read_rows, text_of, word};
use crate::{Filter, Record};

pub(super) fn read_from(path: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
    let mut cwd = None;
    read_rows(path, offset, (filter, &["\"user.message\"", "\"assistant.message\""]), |row| {
        let data = &row["data"];
        cwd = data["context"]["cwd"].as_str().map(PathBuf::from).or(cwd.take());
        let origin = Origin { cwd: cwd.clone(), subagent: owned(&row["agentId"]), time: owned(&row["timestamp"]) };
        let (text, is_main) = (text_of(&data["content"]), origin.subagent.is_none());
        match word(&row["type"]).as_str() {
            "user.message" if is_main && data["source"].is_null() => origin.records(prompt(&text, Speaker::Human)),
            "user.message" => origin.records(prompt(&text, Speaker::Machine)),
            "assistant.message" => {
                let calls = items(&data["toolRequests"]).flat_map(|call| {
                    origin.call(&VOCABULARY, [&call["toolCallId"], &call["name"], &call["arguments"]])
                });
                origin.records(said(text).filter(|_| is_main)).into_iter().chain(calls).collect()
            }
            "tool.execution_complete" if data["success"] == true => {
                vec![origin.record(ran(owned(&data["toolCallId"]), &data["result"]["content"]))]
            }
            _ => Vec::new(),
        }
    })
}
