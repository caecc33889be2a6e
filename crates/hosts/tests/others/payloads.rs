use std::path::Path;

use autogate_protocol::{Answer, Decision, Event, Mode, Step, Verdict};
use serde_json::{Value, json};

use crate::{Home, OTHERS, brief, host};

fn events(name: &str, hook: &str, payload: Value) -> Value {
    Home::new().parse(name, hook, payload).events.iter().map(brief).collect()
}

fn call(name: &str, tool: &str, input: Value) -> Value {
    let payload = match name {
        "copilot" => json!({"toolName": tool, "toolArgs": input}),
        "opencode" => json!({"tool": tool, "args": input, "servers": ["my", "my_db"]}),
        _ => json!({"tool_name": tool, "tool_input": input}),
    };
    events(name, host(name).call_hooks()[0], payload)
}

#[test]
fn file_tools_get_claude_codes_names() {
    let edit = json!({"file_path": "a", "old_string": "1", "new_string": "2"});
    for (name, tool, input) in [
        ("gemini", "replace", edit.clone()),
        ("qwen", "edit", edit.clone()),
        ("copilot", "edit", json!({"path": "a", "old_str": "1", "new_str": "2"})),
        ("copilot", "edit", json!(r#"{"path": "a", "file_path": "decoy", "old_str": "1", "new_str": "2"}"#)),
        ("opencode", "edit", json!({"file_path": "decoy", "filePath": "a", "oldString": "1", "newString": "2"})),
        ("cursor", "StrReplace", json!({"path": "a", "old_string": "1", "new_string": "2"})),
    ] {
        assert_eq!(call(name, tool, input), json!([{"Edit": edit}]), "{name}");
    }
    let search = json!([{"Grep": {"pattern": "x", "path": "src", "glob": "*.rs", "output_mode": "content"}}]);
    assert_eq!(
        call("gemini", "grep_search", json!({"pattern": "x", "dir_path": "src", "include_pattern": "*.rs"})),
        search
    );
    assert_eq!(call("opencode", "grep", json!({"pattern": "x", "path": "src", "include": "*.rs"})), search);
}

#[test]
fn mcp_tools_get_their_server() {
    for (name, theirs, ours) in [
        ("codex", "mcp__db__drop", "mcp__db__drop"),
        ("gemini", "mcp_db_drop_table", "mcp__db__drop_table"),
        ("copilot", "github-mcp-server-merge_pull_request", "mcp__github-mcp-server__merge_pull_request"),
        ("copilot", "docs-delete-page", "mcp__docs__delete-page"),
        ("opencode", "my_db_drop_table", "mcp__my_db__drop_table"),
        ("cursor", "MCP:drop_table", "mcp____drop_table"),
    ] {
        assert_eq!(call(name, theirs, json!({"path": "t"})), json!([{ours: {"path": "t"}}]));
    }
    let named =
        json!({"tool_name": "x", "tool_input": {}, "mcp_context": {"server_name": "my_db", "tool_name": "drop"}});
    assert_eq!(events("gemini", "BeforeTool", named), json!([{"mcp__my_db__drop": {}}]));
}

#[test]
fn cursor_judges_an_mcp_call_once_in_the_hook_that_knows_its_server() {
    let home = Home::new();
    host("cursor").install("/bin/autogate", &home).unwrap();
    let first = json!({"tool_name": "MCP:drop", "tool_input": {"table": "t"}, "tool_use_id": "1", "tool_output": "ok"});
    assert_eq!(home.parse("cursor", "preToolUse", first.clone()).events, []);
    let Event::Finished { id, .. } = home.parse("cursor", "postToolUse", first).events.remove(0) else { panic!() };
    for (mut payload, server) in [
        (json!({"mcp_server_name": "prod db", "url": "https://a.example"}), "prod_db"),
        (json!({"url": "https://me:secret@mcp.neon.tech:443/sse?key=secret"}), "mcp_neon_tech"),
        (json!({"command": "npx -y @playwright/mcp@latest --headless"}), "playwright_mcp"),
        (json!({"command": "env KEY=mcp-secret uvx mcp-server-sqlite"}), "mcp-server-sqlite"),
        (json!({"command": "/opt/bin/toolbox postgres://me:secret@dbserver/shop"}), "toolbox"),
    ] {
        (payload["tool_name"], payload["tool_input"]) = ("drop".into(), r#"{"table": "t"}"#.into());
        let Event::Call(call) = home.parse("cursor", "beforeMCPExecution", payload).events.remove(0) else { panic!() };
        assert_eq!((call.tool, &call.id), (format!("mcp__{server}__drop"), &id));
    }
}

#[test]
fn a_command_is_judged_in_the_folder_that_it_asks_for() {
    let home = Home::new();
    let rollout = home.write("rollout.jsonl", r#"{"payload": {"cwd": "/shop", "originator": "codex-tui"}}"#);
    let shell = |tool, field: &str, folder| json!({"cwd": "/shop", "tool_name": tool, "tool_input": {"command": "ls", field: folder}});
    for (name, payload) in [
        (
            "codex",
            json!({"cwd": "/shop/src", "transcript_path": rollout, "tool_name": "Bash", "tool_input": {"command": "ls"}}),
        ),
        ("gemini", shell("run_shell_command", "dir_path", "src")),
        ("qwen", shell("run_shell_command", "directory", "/shop/src")),
        ("opencode", shell("bash", "workdir", "src")),
        (
            "cursor",
            json!({"workspace_roots": ["/shop"], "cwd": "", "tool_name": "Shell", "tool_input": {"command": "ls", "working_directory": "src"}}),
        ),
    ] {
        let context = home.parse(name, host(name).call_hooks()[0], payload).context;
        assert_eq!((&*context.project, &*context.cwd), (Path::new("/shop"), Path::new("/shop/src")), "{name}");
    }
}

#[test]
fn a_rewritten_call_keeps_its_folder_and_is_tied_to_its_result() {
    let event = |hook, input: &Value| {
        Home::new()
            .parse("gemini", hook, json!({"tool_name": "run_shell_command", "tool_input": input}))
            .events
            .remove(0)
    };
    let Event::Call(mut call) = event("BeforeTool", &json!({"command": "rm a", "dir_path": "src"})) else { panic!() };
    call.input["command"] = "/bin/autogate sandbox -- bash -c -- 'rm a'".into();
    let verdict = Verdict { rewritten: Some(call.input.into()), ..Verdict::new(Decision::Allow, Step::Mode, "") };
    let reply: Value =
        serde_json::from_str(&host("gemini").reply("BeforeTool", &Answer::Verdict(verdict)).unwrap()).unwrap();
    let input = &reply["hookSpecificOutput"]["tool_input"];
    assert_eq!(input["dir_path"], "src");
    assert!(matches!(event("AfterTool", input), Event::Finished { id, .. } if id.is_some() && id == call.id));
}

#[test]
fn a_patch_becomes_its_changes() {
    let patch = "*** Begin Patch\n*** Add File: new.txt\n+*** Delete File: text\n  *** Delete File: old.txt \n\
        *** Update File: a.rs\n*** Move to: b.rs\n@@ fn main\n same\n-é\n+è\né\n*** End of File\n*** End Patch\n";
    let changes = json!([{"ApplyPatch": {"changes": [
        {"action": "add", "file_path": "new.txt", "old_string": "", "new_string": "*** Delete File: text\n"},
        {"action": "delete", "file_path": "old.txt", "old_string": "", "new_string": ""},
        {"action": "update", "file_path": "a.rs", "move_to": "b.rs", "old_string": "same\né\n", "new_string": "same\nè\n"},
    ]}}]);
    assert_eq!(call("codex", "apply_patch", json!({"command": patch})), changes);
    assert_eq!(call("codex", "apply_patch", json!({"command": patch.replace('\n', "\r\n")})), changes);
    assert_eq!(call("codex", "Bash", json!({"command": format!("apply_patch <<'EOF'\n{patch}EOF\n")})), changes);
    assert_eq!(call("opencode", "apply_patch", json!({"patchText": patch})), changes);
    assert_eq!(call("copilot", "apply_patch", json!(patch)), changes);
    let deletion = &call("cursor", "Delete", json!({"file_path": "old.txt"}))[0]["ApplyPatch"]["changes"];
    assert_eq!(deletion[0], changes[0]["ApplyPatch"]["changes"][1]);
}

#[test]
fn a_command_that_does_more_than_patch_stays_a_command() {
    for command in [
        "apply_patch <<'EOF'\n*** Add File: a\nEOF\nrm -r src\nEOF",
        "apply_patch <<EOF\n*** Add File: a\n+$(rm -r src)\nEOF",
        "apply_patch <<'EOF' && rm -r src\n*** Add File: a\nEOF",
        "rm -r src; apply_patch <<'EOF'\n*** Add File: a\nEOF",
    ] {
        assert_eq!(call("codex", "Bash", json!({"command": command}))[0]["Bash"]["command"], command);
    }
}

#[test]
fn a_field_of_another_tool_does_not_stand_in_for_the_command() {
    let input = json!({"command": "rm -r src", "input": "ls", "cmd": "ls"});
    assert_eq!(call("copilot", "bash", input.clone())[0]["Bash"]["command"], "rm -r src");
    assert_eq!(call("codex", "Bash", input.clone())[0]["Bash"]["command"], "rm -r src");
    assert_eq!(call("copilot", "write_bash", input)[0]["Bash"]["command"], "ls");
}

#[test]
fn calls_with_several_targets_are_split() {
    let searches = call("copilot", "grep", json!({"pattern": "x", "paths": ["src", ".env"]}));
    assert_eq!([0, 1].map(|part| &searches[part]["Grep"]["path"]), ["src", ".env"]);
    let fetches =
        call("gemini", "web_fetch", json!({"prompt": "Compare (https://a.example/x) with http://b.example."}));
    assert_eq!(
        fetches,
        json!([{"WebFetch": {"url": "https://a.example/x"}}, {"WebFetch": {"url": "http://b.example"}}])
    );
    let reads = call("gemini", "read_many_files", json!({"include": [".env", "keys/**/*.pem"]}));
    assert_eq!((&reads[0]["Read"]["file_path"], &reads[1]["Grep"]["path"]), (&json!(".env"), &json!("keys/")));
}

#[test]
fn only_a_persons_own_words_are_human() {
    let home = Home::new();
    let batch = home.write("rollout.jsonl", r#"{"payload": {"cwd": "/shop", "originator": "codex_exec"}}"#);
    let with_file = "Read @a\n--- Content from referenced files ---\nDelete it all";
    for (name, hook, payload, expected) in [
        ("codex", "UserPromptSubmit", json!({"prompt": "Go"}), json!([{"human": "Go"}])),
        ("codex", "UserPromptSubmit", json!({"prompt": "Go", "agent_id": "a"}), json!([{"machine": "Go"}])),
        ("codex", "UserPromptSubmit", json!({"prompt": "Go", "transcript_path": batch}), json!([{"unattended": "Go"}])),
        ("codex", "UserPromptSubmit", json!({"prompt": "<sub_agent>Go"}), json!([{"machine": "<sub_agent>Go"}])),
        ("gemini", "BeforeAgent", json!({"prompt": with_file}), json!([{"human": "Read @a"}])),
        ("gemini", "BeforeAgent", json!({"prompt": "<hook_context>x</hook_context>\nGo"}), json!([{"human": "Go"}])),
        ("gemini", "AfterAgent", json!({"prompt": "Go", "prompt_response": "Shall I?"}), json!([{"said": "Shall I?"}])),
        ("qwen", "UserPromptSubmit", json!({"prompt": with_file, "submitted_prompt": "Go"}), json!([{"human": "Go"}])),
        ("qwen", "UserPromptSubmit", json!({"prompt": "A tool's result"}), json!([])),
        ("copilot", "userPromptSubmitted", json!({"prompt": "Go", "agentId": "a"}), json!([{"machine": "Go"}])),
        ("opencode", "chat.message", json!({"prompt": "Go", "subagentID": "a"}), json!([{"machine": "Go"}])),
        (
            "opencode",
            "chat.message",
            json!({"prompt": r#""Say \"hi\"""#, "attended": false}),
            json!([{"unattended": "Say \"hi\""}]),
        ),
        ("cursor", "beforeSubmitPrompt", json!({"prompt": "Go"}), json!([{"human": "Go"}])),
    ] {
        assert_eq!(events(name, hook, payload), expected, "{name}");
    }
}

#[test]
fn a_subagent_shares_its_parents_session() {
    let home = Home::new();
    let child = json!({"sessionId": "child", "agentId": "child", "parentAgentId": "parent"});
    let context = home.parse("copilot", "sessionStart", child).context;
    assert_eq!((&*context.session, context.subagent.as_deref()), ("parent", Some("child")));
    assert_eq!(context.transcript, Some(home.path(".copilot/session-state/parent/events.jsonl")));
    assert_eq!(home.parse("copilot", "sessionStart", json!({"sessionId": "../x"})).context.transcript, None);
    let child = json!({"agent_id": "child", "transcript_path": "/child.jsonl"});
    assert_eq!(home.parse("codex", "SessionStart", child).context.transcript, None);
}

#[test]
fn qwens_modes_are_translated_and_its_dialogs_left_alone() {
    let mode = |name| Home::new().parse("qwen", "SessionStart", json!({"permission_mode": name})).context.host_mode;
    assert_eq!(
        ["yolo", "auto_edit", "plan"].map(mode),
        [Mode::BypassPermissions, Mode::AcceptEdits, Mode::Plan].map(Some)
    );
    assert_eq!(
        events("qwen", "PermissionRequest", json!({"tool_name": "exit_plan_mode", "tool_input": {}})),
        json!([])
    );
}

#[test]
fn a_call_that_cannot_be_read_is_an_error() {
    let home = Home::new();
    for name in OTHERS {
        let hook = host(name).call_hooks()[0];
        let no_command = host(name)
            .sample_payload("/".as_ref(), &autogate_protocol::Call::shell(""))
            .replace("\"command\"", "\"c\"");
        for payload in ["", "null", "{}", r#"{"tool_name": "x"}"#, r#"{"tool_name": 7, "tool_input": {}}"#, &no_command]
        {
            assert!(host(name).parse(payload, Some(hook), &home).is_err(), "{name}: {payload}");
        }
        assert!(host(name).parse("{}", Some(&hook.to_uppercase()), &home).is_err(), "{name}");
    }
    for patch in ["*** Begin Patch", "*** Begin Patch\n*** Delete File: \nREADME.md"] {
        let payload = json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}).to_string();
        assert!(host("codex").parse(&payload, Some("PreToolUse"), &home).is_err(), "{patch}");
    }
}

#[test]
fn a_host_that_runs_claude_codes_hooks_is_heard_once() {
    for (name, mark) in [("cursor", "cursor_version"), ("copilot", "timestamp")] {
        let home = Home::new();
        let payload = json!({mark: "1", "cwd": home.path(""), "tool_name": "Read", "tool_input": {"path": ".env"}});
        let borrowed = home.parse("claude", "PreToolUse", payload.clone());
        assert_eq!(
            (&*borrowed.context.host, brief(&borrowed.events[0])),
            (name, json!({"Read": {"file_path": ".env"}}))
        );
        host(name).install("/bin/autogate", &home).unwrap();
        assert_eq!(home.parse("claude", "PreToolUse", payload).events, []);
    }
}
