//! Codex's rollout files to records.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::Speaker;
use serde::Deserialize;
use serde_json::Value;

use super::{VOCABULARY, scripted};
use crate::fields::{prompt, ran, said};
use crate::transcript::{Origin, first_row, owned, read_rows, text_of, word};
use crate::{Filter, Record};

const CONVERSATION: [&str; 4] = ["\"UserMessage\"", "\"AgentMessage\"", "\"user_message\"", "\"agent_message\""];
/// These only drive other calls, and no hook fires for them.
const UNHOOKED: [&str; 3] = ["exec", "wait", "write_stdin"];

/// What the first row says of the session.
#[derive(Deserialize)]
pub(super) struct Header {
    id: Option<String>,
    pub cwd: PathBuf,
    #[serde(default)]
    originator: Value,
    #[serde(default)]
    thread_source: Value,
}

impl Header {
    pub fn is_attended(&self) -> bool {
        word(&self.originator) != "codex_exec"
    }

    fn subagent(&self) -> Option<String> {
        (word(&self.thread_source) == "subagent").then(|| self.id.clone().unwrap_or_default())
    }

    /// A subagent's task is recorded as a user's message.
    fn sender(&self) -> Speaker {
        match self.subagent() {
            Some(_) => Speaker::Machine,
            None if self.is_attended() => Speaker::Human,
            None => Speaker::Unattended,
        }
    }
}

pub(super) fn header(path: &Path) -> Option<Header> {
    #[derive(Deserialize)]
    struct Row {
        payload: Header,
    }
    first_row::<Row>(path).map(|row| row.payload).filter(|header| header.cwd.is_absolute())
}

pub(super) fn read_from(path: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
    let Some(header) = header(path) else { return Ok((Vec::new(), offset)) };
    let mut direct = HashSet::new();
    read_rows(path, offset, (filter, &CONVERSATION), |row| {
        let origin =
            Origin { cwd: Some(header.cwd.clone()), subagent: header.subagent(), time: owned(&row["timestamp"]) };
        records(&row["payload"], &origin, header.sender(), &mut direct).unwrap_or_default()
    })
}

/// `direct` gathers the ids of the calls that the model made itself, whose items would repeat them.
fn records(payload: &Value, origin: &Origin, sender: Speaker, direct: &mut HashSet<String>) -> Option<Vec<Record>> {
    let item = &payload["item"];
    // Older versions record a message's text in place of an item.
    let (kind, text) = match word(&payload["type"]).as_str() {
        "item_completed" => (word(&item["type"]), &item["content"]),
        kind => (kind.into(), &payload["message"]),
    };
    let event = match kind.as_str() {
        "usermessage" | "user_message" => prompt(&text_of(text), sender)?,
        "agentmessage" | "agent_message" if origin.subagent.is_none() => said(text_of(text))?,
        "function_call" | "custom_tool_call" => {
            direct.extend(owned(&payload["call_id"]));
            let name = payload["name"].as_str().filter(|name| !UNHOOKED.contains(name))?;
            let tool = match payload["namespace"].as_str() {
                Some(server) if server.starts_with("mcp__") => format!("{}__{name}", server.trim_end_matches('_')),
                _ => name.into(),
            };
            let input = payload.get("arguments").unwrap_or(&payload["input"]);
            return Some(origin.call(&VOCABULARY, [&payload["call_id"], &tool.into(), input]));
        }
        "function_call_output" | "custom_tool_call_output" => ran(owned(&payload["call_id"]), &payload["output"]),
        _ if direct.contains(item["id"].as_str()?) => return None,
        kind => return scripted::records(kind, item, origin),
    };
    Some(vec![origin.record(event)])
}
