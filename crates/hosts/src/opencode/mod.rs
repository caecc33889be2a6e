//! OpenCode. It has no command hooks, so a plugin of ours sends its events. The plugin cannot raise a prompt.

mod plugin;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Decision};
use serde_json::json;

use crate::fields::{self, Fields, Hooks, Moment};
use crate::transcript::items;
use crate::vocabulary::{Vocabulary, mcp_name};
use crate::{Confining, FileError, Filter, Host, Installer, Payload, Record, Surroundings, patch, reply, stop_message};

const NAME: &str = "opencode";
const CALL_HOOK: &str = "tool.execute.before";
const HOOKS: Hooks = &[
    ("session.created", Moment::Start),
    ("chat.message", Moment::Prompt),
    (CALL_HOOK, Moment::Call),
    ("tool.execute.after", Moment::Result),
    ("experimental.text.complete", Moment::Said),
];
#[rustfmt::skip]
const PAYLOAD_NAMES: &[(&str, &str)] = &[
    ("sessionID", "session_id"), ("subagentID", "agent_id"), ("callID", "tool_use_id"), ("tool", "tool_name"),
    ("args", "tool_input"), ("output", "tool_response"), ("text", "last_assistant_message"),
];
#[rustfmt::skip]
const VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        ("bash", "Bash"), ("write", "Write"), ("edit", "Edit"), ("read", "Read"), ("grep", "Grep"), ("glob", "Glob"),
        ("list", "LS"), ("apply_patch", patch::TOOL), ("webfetch", "WebFetch"), ("websearch", "WebSearch"),
        ("task", "Agent"), ("skill", "Skill"), ("todowrite", "TodoWrite"), ("question", "AskUserQuestion"),
        ("lsp", "LSP"), ("plan_enter", "EnterPlanMode"), ("plan_exit", "ExitPlanMode"),
        // The host calls this itself, to tell the model that its call was malformed.
        ("invalid", "TodoWrite"),
    ],
    fields: &[
        ("filePath", "file_path"), ("oldString", "old_string"), ("newString", "new_string"),
        ("replaceAll", "replace_all"), ("include", "glob"),
    ],
    folder: "workdir",
    mcp: |_| None,
    split: |_| Vec::new(),
};

pub(crate) struct OpenCode;

impl Host for OpenCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn call_hooks(&self) -> &'static [&'static str] {
        &[CALL_HOOK]
    }

    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String> {
        let (mut fields, others) = Fields::parse_renamed(payload, PAYLOAD_NAMES)?;
        // An MCP tool is named `server_tool`, and either may hold more underscores.
        let name = fields.tool_name.as_deref().filter(|name| VOCABULARY.tools.iter().all(|(own, _)| own != name));
        let servers = items(&others["servers"]).filter_map(|server| server.as_str());
        let splits = servers.filter_map(|server| Some((server, name?.strip_prefix(server)?.strip_prefix('_')?)));
        if let Some((server, tool)) = splits.max() {
            fields.tool_name = Some(mcp_name(server, tool));
        }
        let is_run = others["attended"] == false;
        fields.prompt = fields.prompt.map(|prompt| if is_run { without_quotes(&prompt) } else { prompt });
        let payload = fields.payload(NAME, hook, self.is_attended(surroundings) && !is_run)?;
        fields.fill(payload, HOOKS, &VOCABULARY)
    }

    fn reply(&self, _: &str, answer: &Answer) -> Option<String> {
        let reply = match answer {
            Answer::Verdict(verdict) => {
                let verdict = reply::without_asking(verdict);
                let mut reply = json!({ "decision": verdict.decision, "reason": stop_message(&verdict) });
                if let Some(command) = verdict.rewritten_command() {
                    reply["command"] = command.into();
                }
                reply
            }
            Answer::Note { for_agent: Some(text), .. } => json!({ "context": text }),
            _ => return None,
        };
        Some(reply.to_string())
    }

    fn confining(&self) -> Confining {
        Confining::ByRewrite
    }

    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.folder("XDG_DATA_HOME", ".local/share").join(NAME)
    }

    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
        transcript::read_from(transcript, offset, filter)
    }

    fn sessions_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::from_iter(Some(folder.join(transcript::DATABASE)).filter(|database| database.is_file())))
    }

    fn read_sessions(&self, transcript: &Path) -> io::Result<Vec<Vec<Record>>> {
        transcript::read_sessions(transcript)
    }

    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.folder("XDG_CONFIG_HOME", ".config").join(NAME)
    }

    fn installer(&self) -> &'static dyn Installer {
        &plugin::Plugin
    }

    fn inspect(&self, _: &str, _: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError> {
        plugin::call_command(&self.hook_file(surroundings))
    }

    fn sample_payload(&self, cwd: &Path, call: &Call) -> String {
        fields::sample(CALL_HOOK, "bash", cwd, call)
    }

    fn decision_in(&self, reply: &str) -> Option<Decision> {
        reply::decision_at(reply, "/decision")
    }
}

/// `opencode run` puts its prompt in quotes, where it would read as somebody else's words.
fn without_quotes(prompt: &str) -> String {
    let quoted = prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.map_or_else(|| prompt.into(), |text| text.replace("\\\"", "\""))
}
