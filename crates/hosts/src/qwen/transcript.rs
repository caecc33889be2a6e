//! Qwen Code's chat files to records.

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::Speaker;
use serde_json::Value;

use super::VOCABULARY;
use crate::fields::{prompt, ran, said};
use crate::transcript::{Origin, items, owned, read_rows, text_of, word};
use crate::{Filter, Record};

pub(super) fn read_from(path: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
    read_rows(path, offset, (filter, &["\"real_user\"", "\"assistant\""]), records)
}

fn records(row: &Value) -> Vec<Record> {
    let (cwd, parts) = (row["cwd"].as_str().map(PathBuf::from), &row["message"]["parts"]);
    let origin = Origin { cwd, subagent: owned(&row["agentId"]), time: owned(&row["timestamp"]) };
    let is_main = origin.subagent.is_none() && row["isSidechain"] != true;
    match word(&row["type"]).as_str() {
        "user" => {
            let sender =
                if is_main && word(&row["provenance"]) == "real_user" { Speaker::Human } else { Speaker::Machine };
            // Later parts hold the files that were mentioned.
            origin.records(parts[0]["text"].as_str().and_then(|text| prompt(text, sender)))
        }
        "assistant" => {
            let calls = items(parts).map(|part| &part["functionCall"]).flat_map(|call| {
                // A tool that was loaded on demand is called through this one.
                let (name, input) = match &call["args"] {
                    inner if call["name"] == "tool_call" => (&inner["name"], &inner["arguments"]),
                    input => (&call["name"], input),
                };
                origin.call(&VOCABULARY, [&call["id"], name, input])
            });
            origin.records(said(text_of(parts)).filter(|_| is_main)).into_iter().chain(calls).collect()
        }
        "tool_result" if word(&row["toolCallResult"]["executionStatus"]) != "not_started" => {
            let results = items(parts).filter_map(|part| part.get("functionResponse"));
            origin.records(results.map(|result| ran(owned(&result["id"]), &result["response"])))
        }
        _ => Vec::new(),
    }
}
