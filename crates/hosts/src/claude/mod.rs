//! Claude Code.

mod payload;
mod plugin;
mod prompt;
mod result;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Decision};

use crate::fields::{self, Hooks, Moment};
use crate::registry::{self, Layout, Registry};
use crate::reply::{self, CALL_HOOK};
use crate::{Confining, FileError, Filter, Host, Installer, JsonFile, Payload, Record, Surroundings};

const NAME: &str = "claude";
const HOOKS: Hooks = &[
    ("SessionStart", Moment::Start),
    ("UserPromptSubmit", Moment::Prompt),
    (CALL_HOOK, Moment::Call),
    ("PostToolUse", Moment::Result),
    ("PostToolUseFailure", Moment::Result),
];
const REGISTRY: Registry = Registry {
    host: NAME,
    file: "settings.json",
    hooks: HOOKS,
    layout: Layout::Grouped,
    open: JsonFile::open,
    tell: registry::on_stderr,
    entry: registry::entry_in_seconds,
};
const MANAGED_SETTINGS: [&str; 2] =
    ["/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"];

pub(crate) struct Claude;

impl Host for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn call_hooks(&self) -> &'static [&'static str] {
        &[CALL_HOOK]
    }

    fn is_attended(&self, surroundings: &dyn Surroundings) -> bool {
        surroundings.var("CLAUDE_CODE_SESSION_ATTENDED") != Some("0")
    }

    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String> {
        payload::parse(payload, hook, surroundings)
    }

    fn reply(&self, hook: &str, answer: &Answer) -> Option<String> {
        match answer {
            Answer::Nothing => None,
            Answer::Verdict(verdict) => reply::before_call(verdict),
            // Context given at SubagentStop goes to the subagent and restarts it, so only the user is told.
            Answer::Note { for_agent, for_user } if hook == "SubagentStop" => {
                reply::note(hook, None, for_user.as_deref().or(for_agent.as_deref()))
            }
            Answer::Note { for_agent, for_user } => reply::note(hook, for_agent.as_deref(), for_user.as_deref()),
        }
    }

    fn confining(&self) -> Confining {
        Confining::ByRewrite
    }

    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.claude_dir().join("projects")
    }

    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
        transcript::read_from(transcript, offset, filter)
    }

    fn read_sessions(&self, transcript: &Path) -> io::Result<Vec<Vec<Record>>> {
        Ok(vec![transcript::read_session(transcript)?])
    }

    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.claude_dir()
    }

    fn installer(&self) -> &'static dyn Installer {
        &plugin::UnlessEnabled
    }

    fn inspect(&self, binary: &str, project: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError> {
        let user = self.hook_file(surroundings);
        let command = plugin::call_command(&user, binary)?;
        let [shared, local] = ["settings.json", "settings.local.json"].map(|name| project.join(".claude").join(name));
        let [linux, macos] = MANAGED_SETTINGS.map(Path::new);
        let switches = [("/disableAllHooks", true), ("/allowManagedHooksOnly", true)];
        REGISTRY.ensure_switched_on(&[&shared, &local, &user, linux, macos], &switches)?;
        Ok(command)
    }

    fn sample_payload(&self, cwd: &Path, call: &Call) -> String {
        fields::sample(CALL_HOOK, &call.tool, cwd, call)
    }

    fn decision_in(&self, reply: &str) -> Option<Decision> {
        reply::decision_before_call(reply)
    }
}
