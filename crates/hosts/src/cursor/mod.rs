//! Cursor, from its documentation alone. Shell commands and MCP calls each pass a second hook of their own.

mod server;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Decision, Event};
use serde_json::json;

use crate::fields::{self, Fields, Hooks, Moment};
use crate::registry::{self, Layout, Registry, TIMEOUT_SECONDS};
use crate::relay::Stage;
use crate::vocabulary::{Vocabulary, mcp_name};
use crate::{
    Confining, FileError, Filter, Host, Installer, JsonFile, Launch, Payload, Record, Relay, Surroundings, reply,
    stop_message,
};

const NAME: &str = "cursor";
const CALL_HOOK: &str = "preToolUse";
const SHELL_HOOK: &str = "beforeShellExecution";
const MCP_HOOK: &str = "beforeMCPExecution";
const MCP_MARK: &str = "MCP:";
const PROMPT_HOOK: &str = "beforeSubmitPrompt";
const HOOKS: Hooks = &[
    ("sessionStart", Moment::Start),
    (PROMPT_HOOK, Moment::Prompt),
    (CALL_HOOK, Moment::Call),
    (SHELL_HOOK, Moment::Call),
    (MCP_HOOK, Moment::Call),
    ("postToolUse", Moment::Result),
    ("afterAgentResponse", Moment::Said),
];
const REGISTRY: Registry = Registry {
    host: NAME,
    file: "hooks.json",
    hooks: HOOKS,
    layout: Layout::Flat,
    open: JsonFile::open_commented,
    tell: registry::on_stderr,
    entry: |command, moment| json!({ "command": command, "timeout": TIMEOUT_SECONDS, "failClosed": moment == Moment::Call }),
};
#[rustfmt::skip]
const PAYLOAD_NAMES: &[(&str, &str)] = &[
    ("conversation_id", "session_id"), ("generation_id", "turn_id"), ("tool_output", "tool_response"),
    ("text", "last_assistant_message"),
];
#[rustfmt::skip]
const VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        ("Shell", "Bash"), ("Read", "Read"), ("Write", "Write"), ("StrReplace", "Edit"), ("Delete", "Delete"),
        ("Grep", "Grep"), ("Glob", "Glob"), ("Task", "Agent"),
    ],
    fields: &[
        ("Read.path", "file_path"), ("Write.path", "file_path"), ("StrReplace.path", "file_path"),
        ("contents", "content"), ("Glob.glob_pattern", "pattern"), ("Glob.target_directory", "path"),
    ],
    folder: "working_directory",
    // Only the hook for MCP calls names the server.
    mcp: |name| name.strip_prefix(MCP_MARK).map(|tool| ("", tool)),
    split: |_| Vec::new(),
};

pub(crate) struct Cursor;

impl Host for Cursor {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn call_hooks(&self) -> &'static [&'static str] {
        &[CALL_HOOK, SHELL_HOOK, MCP_HOOK]
    }

    fn launch(&self) -> Option<&'static Launch> {
        Some(&Launch { names: &["cursor-agent"], takes_task: |_| false })
    }

    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String> {
        let (mut fields, others) = Fields::parse_renamed(payload, PAYLOAD_NAMES)?;
        let project = others["workspace_roots"][0].as_str().map(Path::new).filter(|root| root.is_absolute());
        if let Some(project) = project {
            fields.cwd = Some(project.join(fields.cwd.unwrap_or_default()).components().collect());
        }
        // Too little is known of the transcript to take a user's consent from it.
        fields.transcript_path = None;
        let mut payload = fields.payload(NAME, hook, self.is_attended(surroundings))?;
        payload.context.project = project.map_or(payload.context.project, Path::to_path_buf);
        // Hooks in Claude Code's settings go by its name.
        if payload.hook == reply::CALL_HOOK {
            payload.hook = CALL_HOOK.into();
        }
        let is_second = payload.hook == SHELL_HOOK;
        if is_second {
            fields.tool_name = Some("Shell".into());
            fields.tool_input = Some(json!({ "command": others["command"] }));
        }
        let mcp_tool = fields.tool_name.as_deref().and_then(|name| match name.strip_prefix(MCP_MARK) {
            None if payload.hook != MCP_HOOK => None,
            tool => Some(tool.unwrap_or(name).to_owned()),
        });
        if let Some(tool) = &mcp_tool {
            // The next hook knows more. Should it not be registered, this one is all there is.
            if payload.hook == CALL_HOOK && self.inspect("", &payload.context.project, surroundings).is_ok() {
                return Ok(payload);
            }
            // That hook has no id and the result has no server, so the two are tied by what they share.
            (fields.tool_name, fields.tool_use_id) = (Some(format!("{MCP_MARK}{tool}")), None);
        }
        let turn = fields.turn_id.take();
        let mut payload = fields.fill(payload, HOOKS, &VOCABULARY)?;
        let [Event::Call(call)] = payload.events.as_mut_slice() else { return Ok(payload) };
        if let Some(tool) = mcp_tool {
            call.tool = mcp_name(&server::name_in(&others), &tool);
        } else if call.tool == "Bash" {
            call.input.retain(|field, _| field == "command");
            payload.relay = Some(Relay::new(if is_second { Stage::Second } else { Stage::First }, turn));
        }
        Ok(payload)
    }

    fn reply(&self, hook: &str, answer: &Answer) -> Option<String> {
        let reply = match answer {
            Answer::Verdict(verdict) if verdict.decision >= Decision::Ask => {
                // The command-line agent shows its model the user's message only.
                let message = stop_message(&reply::without_asking(verdict));
                json!({ "permission": Decision::Deny, "user_message": message, "agent_message": message })
            }
            // Saying nothing would block, and an allow leaves Cursor's own approval in place.
            _ if self.call_hooks().contains(&hook) => json!({ "permission": Decision::Allow }),
            _ if hook == PROMPT_HOOK => json!({ "continue": true }),
            Answer::Note { for_agent: Some(text), .. } => json!({ "additional_context": text }),
            _ => return None,
        };
        Some(reply.to_string())
    }

    fn confining(&self) -> Confining {
        Confining::ByHost
    }

    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        self.user_folder(surroundings).join("projects")
    }

    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
        transcript::read_from(transcript, offset, filter)
    }

    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.folder("HOME", "").join(".cursor")
    }

    fn installer(&self) -> &'static dyn Installer {
        &REGISTRY
    }

    fn next_step(&self) -> Option<&'static str> {
        Some(
            "This adapter is untested. No hook skips Cursor's prompts: `cursor-agent --force`, or Run Everything, does.",
        )
    }

    fn inspect(&self, binary: &str, _: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError> {
        let hooks = self.hook_file(surroundings);
        if hooks.is_symlink() {
            return Err(FileError::new(&hooks, "Cursor ignores this file while it is a symbolic link"));
        }
        REGISTRY.call_command(&hooks, binary)
    }

    fn sample_payload(&self, cwd: &Path, call: &Call) -> String {
        fields::sample(CALL_HOOK, "Shell", cwd, call)
    }

    fn decision_in(&self, reply: &str) -> Option<Decision> {
        reply::decision_at(reply, "/permission")
    }
}
