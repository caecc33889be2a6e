//! Input far beyond real use gets a verdict within a cap on memory and processor time. A hook that dies gives none.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::hook::{decision_of, payload, shell_call};
use crate::support::{BINARY, Home};

/// 512 MiB and ten seconds.
const CAPPED: &str = r#"ulimit -d 524288; ulimit -t 10; exec "$0" hook claude"#;

fn is_stopped(home: &Home, payload: &str) -> bool {
    decision_of(home.command("sh").args(["-c", CAPPED, BINARY]), payload) != "allow"
}

#[test]
fn a_huge_command_is_stopped() {
    let home = Home::new();
    for (name, command) in [
        ("statements", "ls;".repeat(1 << 20)),
        ("words", format!("rm {}", "a ".repeat(1 << 20))),
        ("folders", format!("rm {}", "a/".repeat(100_000))),
        ("bytes", "a".repeat(5 << 20)),
    ] {
        assert!(is_stopped(&home, &shell_call(&home, &command, 0)), "{name}");
    }
}

#[test]
fn a_payload_of_countless_values_is_stopped_but_a_long_text_is_not() {
    let home = Home::new();
    let call = |tool, input| payload(&home, "PreToolUse", json!({"tool_name": tool, "tool_input": input}));
    let values = call("mcp__shop__list", json!({"ids": "IDS"}));
    assert!(is_stopped(&home, &values.replace(r#""IDS""#, &format!("[{}0]", "0,".repeat(8 << 20)))));
    let content = "\"a\",1,2,3,4,5,6,7,8,9\n".repeat(60_000);
    assert!(!is_stopped(&home, &call("Write", json!({"file_path": home.path("project/a.csv"), "content": content}))));
}
