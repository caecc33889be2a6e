//! GitHub Copilot CLI.

mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Decision};
use serde_json::{Value, json};

use crate::fields::{self, Fields, Hooks, Moment};
use crate::registry::{Layout, Registry, TIMEOUT_SECONDS};
use crate::transcript::items;
use crate::vocabulary::Vocabulary;
use crate::{
    FileError, Filter, Host, Installer, JsonFile, Launch, Payload, Record, Surroundings, patch, reply, stop_message,
};

const NAME: &str = "copilot";
const CALL_HOOK: &str = "preToolUse";
const HOOKS: Hooks = &[
    ("sessionStart", Moment::Start),
    ("userPromptSubmitted", Moment::Prompt),
    (CALL_HOOK, Moment::Call),
    ("postToolUse", Moment::Result),
];
/// The same hooks, when it finds them in a project's settings for Claude Code.
const BORROWED_HOOKS: Hooks = &[
    ("SessionStart", Moment::Start),
    ("UserPromptSubmit", Moment::Prompt),
    (reply::CALL_HOOK, Moment::Call),
    ("PostToolUse", Moment::Result),
];
const REGISTRY: Registry = Registry {
    host: NAME,
    file: "hooks/autogate.json",
    hooks: HOOKS,
    layout: Layout::Flat,
    open: JsonFile::open_commented,
    tell: |reason| format!("echo '{}'", decided(Decision::Deny, reason)),
    entry: |command, _| json!({ "type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS }),
};
#[rustfmt::skip]
const PAYLOAD_NAMES: &[(&str, &str)] = &[
    ("sessionId", "session_id"), ("agentId", "agent_id"), ("toolName", "tool_name"), ("toolArgs", "tool_input"),
    ("toolResult", "tool_response"), ("tool_result", "tool_response"),
];
#[rustfmt::skip]
const VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        ("bash", "Bash"), ("powershell", "PowerShell"), ("read_bash", "BashOutput"), ("list_bash", "BashOutput"),
        ("stop_bash", "KillShell"), ("create", "Write"), ("edit", "Edit"), ("view", "Read"), ("grep", "Grep"),
        ("rg", "Grep"), ("glob", "Glob"), ("apply_patch", patch::TOOL), ("web_fetch", "WebFetch"),
        ("web_search", "WebSearch"), ("task", "Agent"), ("read_agent", "TaskOutput"), ("list_agents", "TaskList"),
        ("write_agent", "SendMessage"), ("skill", "Skill"), ("ask_user", "AskUserQuestion"),
        ("exit_plan_mode", "ExitPlanMode"), ("update_todo", "TodoWrite"), ("report_intent", "TodoWrite"),
        ("fetch_copilot_cli_documentation", "Skill"),
        // Its SQL tools reach only its own notes on sessions.
        ("sql", "TodoWrite"), ("session_store_sql", "TodoRead"),
        // What is typed into a running shell is judged as a command.
        ("write_bash", "Bash"), ("write_powershell", "PowerShell"),
        // Borrowed hooks get Claude Code's tool names, with Copilot's fields.
        ("Write", "Write"), ("Edit", "Edit"), ("Read", "Read"), ("Grep", "Grep"), ("Glob", "Glob"),
    ],
    fields: &[
        ("path", "file_path"), ("file_text", "content"), ("old_str", "old_string"), ("new_str", "new_string"),
        ("agent_type", "subagent_type"), ("write_bash.input", "command"), ("write_powershell.input", "command"),
    ],
    folder: "",
    mcp: server_and_tool,
    split: search_by_search,
};

pub(crate) struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn call_hooks(&self) -> &'static [&'static str] {
        &[CALL_HOOK]
    }

    fn launch(&self) -> Option<&'static Launch> {
        Some(&Launch { names: &[NAME], takes_task: |_| false })
    }

    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String> {
        let (mut fields, others) = Fields::parse_renamed(payload, PAYLOAD_NAMES)?;
        if let Some(parent) = others["parentAgentId"].as_str() {
            fields.session_id = Some(parent.into());
        }
        let mut payload = fields.payload(NAME, hook, self.is_attended(surroundings))?;
        let session = &payload.context.session;
        if !session.is_empty() && !session.contains(['/', '.']) {
            payload.context.transcript = Some(self.transcript_folder(surroundings).join(session).join("events.jsonl"));
        }
        let hooks = if payload.hook.starts_with(char::is_uppercase) { BORROWED_HOOKS } else { HOOKS };
        fields.fill(payload, hooks, &VOCABULARY)
    }

    fn reply(&self, hook: &str, answer: &Answer) -> Option<String> {
        match answer {
            Answer::Verdict(verdict) if hook == reply::CALL_HOOK => reply::before_call(verdict),
            Answer::Verdict(verdict) if verdict.decision != Decision::Defer => {
                Some(decided(verdict.decision, &stop_message(verdict)))
            }
            Answer::Note { for_agent: Some(text), .. } => Some(json!({ "additionalContext": text }).to_string()),
            _ => None,
        }
    }

    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        self.user_folder(surroundings).join("session-state")
    }

    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
        transcript::read_from(transcript, offset, filter)
    }

    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.folder("COPILOT_HOME", ".copilot")
    }

    fn installer(&self) -> &'static dyn Installer {
        &REGISTRY
    }

    fn inspect(&self, binary: &str, project: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError> {
        let (hooks, user) = (self.hook_file(surroundings), self.user_folder(surroundings).join("settings.json"));
        let command = REGISTRY.call_command(&hooks, binary)?;
        let [shared, local] =
            ["settings.json", "settings.local.json"].map(|name| project.join(".github/copilot").join(name));
        REGISTRY.ensure_switched_on(&[&shared, &local, &user, &hooks], &[("/disableAllHooks", true)])?;
        Ok(command)
    }

    fn sample_payload(&self, cwd: &Path, call: &Call) -> String {
        fields::sample(CALL_HOOK, "bash", cwd, call)
    }

    fn decision_in(&self, reply: &str) -> Option<Decision> {
        reply::decision_at(reply, "/permissionDecision")
    }
}

fn decided(decision: Decision, reason: &str) -> String {
    json!({ "permissionDecision": decision, "permissionDecisionReason": reason }).to_string()
}

/// A search takes one path or a list of them.
fn search_by_search(call: &Call) -> Vec<Call> {
    let Some(paths) = call.input.get("paths").filter(|_| matches!(call.tool.as_str(), "Grep" | "Glob")) else {
        return Vec::new();
    };
    let mut search = call.clone();
    search.input.retain(|field, _| !matches!(field.as_str(), "paths" | "file_path"));
    let within = |path: &Value| {
        search.input.insert("path".into(), path.clone());
        search.clone()
    };
    items(paths).chain([paths]).filter(|path| path.is_string()).map(within).collect()
}

/// A hyphen joins the two, and either may hold more. Only a tool's name has underscores.
fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    let hyphen = match name.split_once('_') {
        Some((start, _)) if start.contains('-') => start.rfind('-'),
        _ => name.find('-'),
    };
    hyphen.map(|at| (&name[..at], &name[at + 1..]))
}
