//! Calls made from Codex's JavaScript tool, which leave only an item saying what was done.

use std::fmt::Write;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::VOCABULARY;
use crate::Record;
use crate::fields::ran;
use crate::transcript::{Origin, items, owned, word};
use crate::vocabulary::mcp_name;

/// The call and its result. `kind` is the item's type, in lower case.
pub(super) fn records(kind: &str, item: &Value, origin: &Origin) -> Option<Vec<Record>> {
    let (tool, input, output) = match kind {
        "commandexecution" if !matches!(word(&item["source"]).as_str(), "user_shell" | "unified_exec_interaction") => {
            let input = json!({ "cmd": command(&item["command"])?, "workdir": item["cwd"].as_str().map(folder) });
            ("exec_command".into(), input, &item["aggregated_output"])
        }
        "filechange" => ("apply_patch".into(), patch(&item["changes"])?.into(), &item["stdout"]),
        "mcptoolcall" => {
            let input = item.get("arguments").filter(|input| !input.is_null()).cloned().unwrap_or_else(|| json!({}));
            (mcp_name(item["server"].as_str()?, item["tool"].as_str()?), input, &item["result"])
        }
        _ => return None,
    };
    let mut records = origin.call(&VOCABULARY, [&item["id"], &tool.into(), &input]);
    if word(&item["status"]) != "declined" {
        records.push(origin.record(ran(owned(&item["id"]), output)));
    }
    Some(records)
}

/// The command as the model gave it, without the shell that Codex put around it.
fn command(words: &Value) -> Option<String> {
    match Vec::from_iter(items(words).filter_map(Value::as_str)).as_slice() {
        [_, "-c" | "-lc", command] => Some((*command).into()),
        words => shlex::try_join(words.iter().copied()).ok(),
    }
}

fn folder(location: &str) -> String {
    location.strip_prefix("file://").map_or(location.into(), |path| percent_decode_str(path).decode_utf8_lossy().into())
}

/// A patch that would make these changes.
fn patch(changes: &Value) -> Option<String> {
    let mut patch = String::new();
    for (path, change) in changes.as_object()? {
        let lines = |field| change[field].as_str().unwrap_or_default().lines();
        match word(&change["type"]).as_str() {
            "add" => {
                writeln!(patch, "*** Add File: {path}").ok()?;
                patch.extend(lines("content").flat_map(|line| ["+", line, "\n"]));
            }
            "delete" => writeln!(patch, "*** Delete File: {path}").ok()?,
            _ => {
                writeln!(patch, "*** Update File: {path}").ok()?;
                patch.extend(change["move_path"].as_str().map(|to| format!("*** Move to: {to}\n")));
                patch.extend(lines("unified_diff").flat_map(|line| [line, "\n"]));
            }
        }
    }
    Some(patch)
}
