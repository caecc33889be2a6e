//! Transcript lines to records.

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Call, Event, Outcome, Speaker};
use serde_json::Value;

use super::prompt;
use super::result::{self, Author};
use crate::transcript::{Folded, SUBAGENT_FOLDER, files_in, items, owned, text_of, visit_lines, word};
use crate::{Filter, Record};

pub(super) fn read_from(path: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
    let mut records = Vec::new();
    let offset = visit_lines(path, offset, |line| {
        if (filter == Filter::Everything || may_hold_conversation(line))
            && let Ok(row) = serde_json::from_str::<Value>(line)
        {
            records.extend(events(&row).into_iter().filter(|event| filter.keeps(event)).map(|event| Record {
                event,
                cwd: row["cwd"].as_str().map(PathBuf::from),
                subagent: owned(&row["agentId"]),
                time: owned(&row["timestamp"]),
            }));
        }
    })?;
    Ok((records, offset))
}

pub(super) fn read_session(path: &Path) -> io::Result<Vec<Record>> {
    let mut records = read_from(path, 0, Filter::Everything)?.0;
    let subagents = path.with_extension("").join(SUBAGENT_FOLDER);
    if subagents.is_dir() {
        for file in files_in(&subagents)? {
            records.extend(read_from(&file, 0, Filter::Everything)?.0);
        }
        records.sort_by(|a, b| a.time.cmp(&b.time));
    }
    Ok(records)
}

/// Spares the parser most lines. Quotes inside a JSON string are escaped, so a quoted word is a whole key or value.
fn may_hold_conversation(line: &str) -> bool {
    let line = Folded::new(line);
    let has_any = |marks: &[&str]| line.has_any(marks);
    let has = |mark: &str| has_any(&[mark]);
    if has("\"tool_result\"") {
        has_any(&["\"answers\"", "\"toolDenialKind\"", "\"reject\"", "\"agentId\"", "\"PreToolUse:"])
            || has_any(&result::REJECTIONS)
    } else if has("\"tool_use\"") {
        has("\"text\"")
    } else {
        has_any(&["\"user\"", "\"assistant\"", "\"queued_command\""])
    }
}

fn events(row: &Value) -> Vec<Event> {
    let content = &row["message"]["content"];
    match word(&row["type"]).as_str() {
        "assistant" => {
            let prose = Some(text_of(content)).filter(|text| !text.is_empty() && row["isSidechain"] != true);
            let calls = blocks(content, "tool_use").filter_map(call).map(Event::Call);
            prose.map(|text| Event::AgentSaid { text }).into_iter().chain(calls).collect()
        }
        "user" if row["isCompactSummary"] == true => Vec::new(),
        "user" if blocks(content, "tool_result").next().is_some() => {
            blocks(content, "tool_result").flat_map(|block| finished(row, block)).collect()
        }
        "user" => Vec::from_iter(prompt::event(&text_of(content), sender(row, row))),
        "attachment" if word(&row["attachment"]["type"]) == "queued_command" => {
            let queued = &row["attachment"];
            Vec::from_iter(prompt::event(&text_of(&queued["prompt"]), sender(row, queued)))
        }
        _ => Vec::new(),
    }
}

/// Older versions record no origin, and leave only the text to tell a person from the host.
fn sender(row: &Value, message: &Value) -> Speaker {
    let is_prompt = matches!(word(&message["commandMode"]).as_str(), "" | "prompt");
    if row["isSidechain"] == true || message["isMeta"] == true || !is_prompt {
        return Speaker::Machine;
    }
    match word(&message["origin"]["kind"]).as_str() {
        "human" => Speaker::Human,
        "" if word(&row["promptSource"]) == "sdk" || word(&row["entrypoint"]) == "sdk-cli" => Speaker::Unattended,
        "" => Speaker::Human,
        _ => Speaker::Machine,
    }
}

fn call(block: &Value) -> Option<Call> {
    Some(Call { id: owned(&block["id"]), tool: owned(&block["name"])?, input: block["input"].as_object()?.clone() })
}

fn finished(row: &Value, block: &Value) -> Vec<Event> {
    let (id, response) = (owned(&block["tool_use_id"]), &row["toolUseResult"]);
    if let Some(answers) = result::answers(response).filter(|_| response["questions"].is_array()) {
        return vec![Event::Finished { id, outcome: Outcome::Answered(answers) }];
    }
    if let Some(report) = result::hand_back(response) {
        return result::handed_back(id, report);
    }
    let output = text_of(&block["content"]);
    let never_ran = match word(&row["permissionDecision"]["decision"]).as_str() {
        "" => {
            let worded = result::is_rejection(&output) || output.starts_with("PreToolUse:");
            row["toolDenialKind"].is_string() || (block["is_error"] == true && worded)
        }
        decision => decision == "reject",
    };
    result::events(id, output, if never_ran { Author::Host } else { Author::Tool })
}

fn blocks<'a>(content: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    items(content).filter(move |block| word(&block["type"]) == kind)
}
