//! A patch as Codex sends it, as a tool's input or inside a shell command, through to effects.
#![no_main]

use autogate_fuzz::{Bare, Memory, PROJECT};
use autogate_protocol::Event;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let codex = autogate_hosts::named("codex").expect("a known host");
    for tool in ["apply_patch", "Bash"] {
        let payload = json!({"session_id": "s", "cwd": PROJECT, "tool_name": tool, "tool_input": {"command": text}});
        let payload = codex.parse(&payload.to_string(), Some("PreToolUse"), &Bare);
        for event in payload.into_iter().flat_map(|payload| payload.events) {
            if let Event::Call(call) = event
                && call.tool == "ApplyPatch"
            {
                let changes = call.input["changes"].as_array().expect("a list of changes");
                assert!(changes.iter().all(|change| change["file_path"] != ""), "a change to no file: {call:?}");
                Memory::with([]).analyse(&call);
            }
        }
    }
});
