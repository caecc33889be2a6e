//! `suggest`, `replay`, `report` and `export`, through the real binary. No command in a call is ever run.

mod export;
mod idle;
mod replay;
mod report;
mod suggest;
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code, reason = "it is shared with the tests of real agents")]
#[path = "../agents/terminal.rs"]
mod terminal;

use std::path::PathBuf;

use serde_json::{Value, json};
use support::Home;

const OWN_SETTINGS: &str = ".config/autogate/settings.json";
const JOURNAL: &str = ".local/state/autogate/journal.jsonl";
const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/session.jsonl");

/// A line of the journal, as the first release wrote them.
fn entry(number: usize, decision: &str, subject: &str) -> Value {
    json!({
        "version": 1, "id": format!("{number:08}"), "time": 1_780_000_000 + number, "host": "claude", "session": "s1",
        "subagent": null, "cwd": "/work/shop", "tool": "Bash", "subject": subject, "fingerprint": null, "mode": "auto",
        "decision": decision, "certainty": null, "decided_by": "knowledge", "rule": null,
        "reason": format!("reason {number}"), "snapshot": null, "micros": 90,
    })
}

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

/// A transcript of Claude Code's in which each call, given as its tool and input, ran or was refused.
fn transcript(home: &Home, calls: &[(&str, Value, bool)]) -> String {
    let row = |kind, block| json!({"type": kind, "cwd": home.path("project"), "message": {"content": [block]}});
    lines(calls.iter().enumerate().flat_map(|(id, (tool, input, ran))| {
        let (id, output) = (id.to_string(), if *ran { "" } else { "The user doesn't want to take this action" });
        [
            row("assistant", json!({"type": "tool_use", "id": id, "name": tool, "input": input})),
            row("user", json!({"type": "tool_result", "tool_use_id": id, "is_error": !ran, "content": output})),
        ]
    }))
}

/// The folder that `.ci/install-viewers` has filled.
fn viewers() -> PathBuf {
    std::env::var_os("AUTOGATE_TEST_VIEWERS").expect("AUTOGATE_TEST_VIEWERS, as .ci/run sets it").into()
}
