//! What each host would send for an event, and what it would make of the replies.

use std::path::Path;

use autogate::{Call, Decision};
use serde_json::{Map, Value, json};

pub const SESSION: &str = "session";

/// A hook's name and its payload.
pub type Hook = (&'static str, Value);

#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub host: &'a str,
    pub project: &'a Path,
    pub transcript: &'a Path,
}

/// What a host does with a verdict: where it cannot ask, the call is denied.
pub fn outcome(host: &str, decision: Decision) -> Decision {
    match decision {
        Decision::Ask if !matches!(host, "claude" | "copilot" | "qwen") => Decision::Deny,
        Decision::Defer => Decision::Allow,
        decision => decision,
    }
}

impl Dialect<'_> {
    pub fn start(self) -> Hook {
        let hook = match self.host {
            "copilot" | "cursor" => "sessionStart",
            "opencode" => "session.created",
            _ => "SessionStart",
        };
        self.hook(hook, json!({}))
    }

    pub fn prompt(self, text: &str) -> Hook {
        let hook = match self.host {
            "gemini" => "BeforeAgent",
            "copilot" => "userPromptSubmitted",
            "opencode" => "chat.message",
            "cursor" => "beforeSubmitPrompt",
            _ => "UserPromptSubmit",
        };
        self.hook(hook, json!({"prompt": text, "submitted_prompt": text}))
    }

    /// The hook that carries the agent's prose, or else the row that its transcript gains.
    pub fn said(self, text: &str) -> Result<Hook, Value> {
        match self.host {
            "gemini" => Ok(self.hook("AfterAgent", json!({"prompt_response": text}))),
            "opencode" => Ok(self.hook("experimental.text.complete", json!({"text": text}))),
            "cursor" => Ok(self.hook("afterAgentResponse", json!({"text": text}))),
            "codex" => {
                Err(json!({"payload": {"type": "item_completed", "item": {"type": "AgentMessage", "content": text}}}))
            }
            "copilot" => Err(json!({"type": "assistant.message", "data": {"content": text}})),
            "qwen" => Err(json!({"type": "assistant", "message": {"parts": [{"text": text}]}})),
            _ => Err(json!({"type": "assistant", "message": {"content": text}})),
        }
    }

    /// The hooks that fire before a call, in order. `None` if the host has no such tool.
    pub fn call(self, id: &str, call: &Call) -> Option<Vec<Hook>> {
        let fields = self.call_fields(id, call)?;
        let command = json!({"command": call.text("command")});
        Some(match self.host {
            "qwen" => vec![self.hook("PermissionRequest", fields.clone()), self.hook("PreToolUse", fields)],
            "cursor" if call.tool == "Bash" => {
                vec![self.hook("preToolUse", fields), self.hook("beforeShellExecution", command)]
            }
            "cursor" if let Some((server, tool)) = server_and_tool(call) => {
                let input = fields["tool_input"].to_string();
                let named = json!({"mcp_server_name": server, "tool_name": tool, "tool_input": input});
                vec![self.hook("preToolUse", fields), self.hook("beforeMCPExecution", named)]
            }
            host => vec![self.hook(autogate_hosts::named(host).ok()?.call_hooks()[0], fields)],
        })
    }

    pub fn result(self, id: &str, call: &Call, output: &str) -> Option<Hook> {
        let mut fields = self.call_fields(id, call)?;
        let (hook, field, response) = match self.host {
            "gemini" => ("AfterTool", "tool_response", json!({"llmContent": output})),
            "copilot" => ("postToolUse", "toolResult", json!({"resultType": "success", "textResultForLlm": output})),
            "opencode" => ("tool.execute.after", "output", output.into()),
            "cursor" => ("postToolUse", "tool_output", output.into()),
            _ => ("PostToolUse", "tool_response", output.into()),
        };
        fields[field] = response;
        Some(self.hook(hook, fields))
    }

    /// The decision in a reply. Silence lets the call go on.
    pub fn decision_in(self, reply: Option<&str>) -> Decision {
        let Some(reply) = reply else { return Decision::Allow };
        let reply: Value = serde_json::from_str(reply).expect("a reply in JSON");
        let pointers = ["/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/decision/behavior"];
        let mut found = pointers
            .iter()
            .chain(&["/permissionDecision", "/permission", "/decision"])
            .filter_map(|at| reply.pointer(at));
        match serde_json::from_value(found.next().expect("a decision").clone()).expect("a known decision") {
            Decision::Defer => Decision::Allow,
            decision => decision,
        }
    }

    fn hook(self, name: &'static str, mut fields: Value) -> Hook {
        let session = match self.host {
            "copilot" => "sessionId",
            "opencode" => "sessionID",
            "cursor" => "conversation_id",
            _ => "session_id",
        };
        fields[session] = SESSION.into();
        fields["transcript_path"] = self.transcript.to_string_lossy().into();
        fields["cwd"] = self.project.to_string_lossy().into();
        (name, fields)
    }

    fn call_fields(self, id: &str, call: &Call) -> Option<Value> {
        let (tool, input) = self.tool(call)?;
        let server = server_and_tool(call);
        Some(match self.host {
            "copilot" => json!({"toolName": tool, "toolArgs": input}),
            "opencode" => {
                json!({"tool": tool, "args": input, "callID": id, "servers": [server.map(|(server, _)| server)]})
            }
            "gemini" => {
                let context = server.map(|(server, tool)| json!({"server_name": server, "tool_name": tool}));
                json!({"tool_name": tool, "tool_input": input, "mcp_context": context})
            }
            _ => json!({"tool_name": tool, "tool_input": input, "tool_use_id": id}),
        })
    }

    fn tool(self, call: &Call) -> Option<(String, Value)> {
        let renamed = |tool: &str, names: &[(&str, &str)]| {
            let name = |field: &String| {
                names.iter().find(|(ours, _)| ours == field).map_or(field.clone(), |(_, theirs)| (*theirs).into())
            };
            Some((
                tool.into(),
                Map::from_iter(call.input.iter().map(|(field, value)| (name(field), value.clone()))).into(),
            ))
        };
        if let Some((server, tool)) = server_and_tool(call) {
            return match self.host {
                "gemini" => renamed(&format!("mcp_{server}_{tool}"), &[]),
                "copilot" => renamed(&format!("{server}-{tool}"), &[]),
                "opencode" => renamed(&format!("{server}_{tool}"), &[]),
                "cursor" => renamed(&format!("MCP:{tool}"), &[]),
                _ => renamed(&call.tool, &[]),
            };
        }
        let text = |field| call.text(field).unwrap_or_default();
        let marked = |mark, field| text(field).lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
        let patch = |action, lines| {
            let patch = format!("*** Begin Patch\n*** {action} File: {}\n{lines}*** End Patch\n", text("file_path"));
            Some(("apply_patch".into(), json!({"command": patch})))
        };
        let column = ["Bash", "Read", "Write", "Edit", "Grep", "WebFetch", "WebSearch", "Agent", "PowerShell"];
        let of = |names: &'static str| {
            names.split(' ').nth(column.iter().position(|tool| *tool == call.tool)?).filter(|name| *name != "-")
        };
        match (self.host, call.tool.as_str()) {
            ("claude", tool) | ("codex", tool @ "Bash") => renamed(tool, &[]),
            ("codex", "Write") => patch("Add", marked('+', "content")),
            ("codex", "Edit") => {
                patch("Update", format!("@@\n{}{}", marked('-', "old_string"), marked('+', "new_string")))
            }
            ("codex", "Agent") => renamed("spawn_agent", &[("prompt", "message")]),
            ("gemini", "WebFetch") => Some(("web_fetch".into(), json!({"prompt": format!("Read {}", text("url"))}))),
            ("gemini", _) => renamed(
                of("run_shell_command read_file write_file replace grep_search - google_web_search invoke_agent")?,
                &[("path", "dir_path"), ("glob", "include_pattern")],
            ),
            ("qwen", _) => {
                renamed(of("run_shell_command read_file write_file edit grep_search web_fetch web_search agent")?, &[])
            }
            ("copilot", _) => renamed(
                of("bash view create edit grep web_fetch web_search task powershell")?,
                &[
                    ("path", "paths"),
                    ("file_path", "path"),
                    ("content", "file_text"),
                    ("old_string", "old_str"),
                    ("new_string", "new_str"),
                ],
            ),
            ("opencode", _) => renamed(
                of("bash read write edit grep webfetch websearch task")?,
                &[
                    ("file_path", "filePath"),
                    ("old_string", "oldString"),
                    ("new_string", "newString"),
                    ("glob", "include"),
                ],
            ),
            ("cursor", _) => renamed(of("Shell Read Write StrReplace Grep WebFetch WebSearch Task")?, &[]),
            _ => None,
        }
    }
}

fn server_and_tool(call: &Call) -> Option<(&str, &str)> {
    call.tool.strip_prefix("mcp__")?.split_once("__")
}
