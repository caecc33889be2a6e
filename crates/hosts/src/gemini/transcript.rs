//! Gemini CLI's chat logs to records. A log repeats a message each time that it changes.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Event, Speaker};
use serde_json::Value;

use super::{as_typed, tools};
use crate::fields::{prompt, ran, said};
use crate::transcript::{Origin, first_row, items, owned, text_of, visit_lines, word};
use crate::{Filter, Record};

/// Nothing marks a summary but this reply to it. The messages that were kept follow again, up to a patch.
const SUMMARY_REPLY: &str = "Got it. Thanks for the additional context!";
const SHELL_OUTPUT_OPENING: &str = "I ran the following shell command";

#[derive(Default)]
struct Log {
    origin: Origin,
    seen: HashSet<String>,
    is_repeating: bool,
    records: Vec<Record>,
}

pub(super) fn read_from(path: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
    let header = first_row::<Value>(path).filter(|header| header["projectHash"].is_string());
    let Some(header) = header else { return Ok((Vec::new(), offset)) };
    let subagent = owned(&header["sessionId"]).filter(|_| word(&header["kind"]) == "subagent");
    let mut log = Log { origin: Origin { cwd: project_of(path), subagent, time: None }, ..Log::default() };
    let offset = visit_lines(path, offset, |line| log.take(&serde_json::from_str(line).unwrap_or_default()))?;
    log.records.retain(|record| filter.keeps(&record.event));
    Ok((log.records, offset))
}

/// A file beside the folder of chats names their project.
fn project_of(log: &Path) -> Option<PathBuf> {
    let chats = log.ancestors().find(|folder| folder.ends_with("chats"))?;
    Some(fs::read_to_string(chats.with_file_name(".project_root")).ok()?.trim().into())
}

impl Log {
    fn take(&mut self, row: &Value) {
        let text = text_of(&row["content"]);
        self.origin.time = owned(&row["timestamp"]);
        match word(&row["type"]).as_str() {
            "" | "info" => self.is_repeating = false,
            _ if self.is_repeating => {}
            "gemini" if text == SUMMARY_REPLY => {
                self.records.pop_if(|record| matches!(record.event, Event::Prompt { .. }));
                self.is_repeating = true;
            }
            "user" if self.is_new(&row["id"], "text") => {
                let is_host = self.origin.subagent.is_some() || text.starts_with(SHELL_OUTPUT_OPENING);
                let event = prompt(as_typed(&text), if is_host { Speaker::Machine } else { Speaker::Human });
                self.records.extend(self.origin.records(event));
            }
            "gemini" => {
                let prose = said(text).filter(|_| self.origin.subagent.is_none() && self.is_new(&row["id"], "text"));
                self.records.extend(self.origin.records(prose));
                items(&row["toolCalls"]).for_each(|call| self.take_call(call));
            }
            _ => {}
        }
    }

    fn take_call(&mut self, call: &Value) {
        let id = &call["id"];
        if self.is_new(id, "call") {
            self.records.extend(self.origin.call(&tools::VOCABULARY, [id, &call["name"], &call["args"]]));
        }
        if word(&call["status"]) == "success" && self.is_new(id, "result") {
            self.records.push(self.origin.record(ran(owned(id), &call["result"][0]["functionResponse"]["response"])));
        }
    }

    fn is_new(&mut self, id: &Value, aspect: &str) -> bool {
        self.seen.insert(format!("{id} {aspect}"))
    }
}
