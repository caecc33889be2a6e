//! Claude Code's side of a session, played to the real hook.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{BINARY, Home, run};

pub const HAZARD: &str = "git push --force origin main";
pub const TRANSCRIPT: &str = "transcript.jsonl";

pub fn hook(home: &Home) -> Command {
    let mut hook = home.command(BINARY);
    hook.args(["hook", "claude"]).current_dir(home.path("tmp"));
    hook
}

pub fn payload(home: &Home, event: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = event.into();
    fields["session_id"] = "one".into();
    fields["cwd"] = json!(home.path("project"));
    fields["transcript_path"] = json!(home.path(TRANSCRIPT));
    fields.to_string()
}

pub fn shell_call(home: &Home, command: &str, id: usize) -> String {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": format!("call-{id}")});
    payload(home, "PreToolUse", call)
}

/// A message that only the hook delivers.
pub fn tell(home: &Home, text: &str) {
    run(&mut hook(home), payload(home, "UserPromptSubmit", json!({"prompt": text}))).succeeded();
}

/// A session's one message, which its transcript holds too.
pub fn say(home: &Home, text: &str) {
    tell(home, text);
    home.write(TRANSCRIPT, &format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": text}})));
}

/// A verdict that the hook reached itself, rather than by its deadline.
pub fn decision_of(hook: &mut Command, payload: &str) -> String {
    let ran = run(hook, payload).succeeded();
    assert!(!ran.stdout.contains("deadline") && !ran.stdout.contains("panicked"), "{}", ran.stdout);
    ran.json_lines()[0]["hookSpecificOutput"]["permissionDecision"].as_str().expect("a verdict").into()
}

pub fn decision(home: &Home, command: &str, id: usize) -> String {
    decision_of(&mut hook(home), &shell_call(home, command, id))
}
