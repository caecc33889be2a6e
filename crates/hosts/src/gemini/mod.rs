//! Gemini CLI. No answer skips its prompt, and a question hangs a headless run, so the gate only ever denies.

mod tools;
mod transcript;
mod trust;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Decision};
use serde_json::json;

use crate::fields::{self, Fields, Hooks, Moment};
use crate::registry::Registry;
use crate::vocabulary::mcp_name;
use crate::{
    Confining, FileError, Filter, Host, Installer, Launch, Payload, Record, Surroundings, reply, stop_message,
};

const NAME: &str = "gemini";
const CALL_HOOK: &str = "BeforeTool";
const HOOKS: Hooks = &[
    ("SessionStart", Moment::Start),
    ("BeforeAgent", Moment::Prompt),
    (CALL_HOOK, Moment::Call),
    ("AfterTool", Moment::Result),
    ("AfterAgent", Moment::Said),
];
const REGISTRY: Registry = Registry::like_geminis(NAME, HOOKS);

pub(crate) struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn call_hooks(&self) -> &'static [&'static str] {
        &[CALL_HOOK]
    }

    fn launch(&self) -> Option<&'static Launch> {
        Some(&Launch { names: &[NAME, "gemini-cli"], takes_task: |_| false })
    }

    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String> {
        let (mut fields, others) = Fields::parse_renamed(payload, &[("prompt_response", "last_assistant_message")])?;
        // The transcript passes summaries off as the user's messages, so only hooks are listened to.
        fields.transcript_path = None;
        fields.prompt = fields.prompt.as_deref().map(|prompt| as_typed(prompt).into());
        let mcp = &others["mcp_context"];
        if let Some((server, tool)) = mcp["server_name"].as_str().zip(mcp["tool_name"].as_str()) {
            fields.tool_name = Some(mcp_name(server, tool));
        }
        let payload = fields.payload(NAME, hook, self.is_attended(surroundings))?;
        fields.fill(payload, HOOKS, &tools::VOCABULARY)
    }

    fn reply(&self, hook: &str, answer: &Answer) -> Option<String> {
        match answer {
            Answer::Verdict(verdict) if verdict.decision >= Decision::Ask => {
                let reason = stop_message(&reply::without_asking(verdict));
                Some(json!({ "decision": Decision::Deny, "reason": reason }).to_string())
            }
            Answer::Verdict(verdict) => {
                // It merges this into the call's own input.
                let input = verdict.rewritten.as_ref()?;
                Some(json!({ "hookSpecificOutput": { "hookEventName": CALL_HOOK, "tool_input": input } }).to_string())
            }
            Answer::Nothing => None,
            Answer::Note { for_agent, for_user } => reply::note(hook, for_agent.as_deref(), for_user.as_deref()),
        }
    }

    fn confining(&self) -> Confining {
        Confining::ByRewrite
    }

    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        self.user_folder(surroundings).join("tmp")
    }

    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
        transcript::read_from(transcript, offset, filter)
    }

    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.folder("GEMINI_CLI_HOME", "").join(".gemini")
    }

    fn installer(&self) -> &'static dyn Installer {
        &REGISTRY
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("Start it with `gemini --approval-mode yolo`, in a folder that it trusts: no hook can skip its prompts.")
    }

    fn inspect(&self, binary: &str, project: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError> {
        let (user, system) = (self.hook_file(surroundings), Path::new("/etc/gemini-cli/settings.json"));
        let command = REGISTRY.call_command(&user, binary)?;
        let files = [&project.join(".gemini/settings.json"), &user, system];
        REGISTRY.ensure_switched_on(&files, &[("/hooksConfig/enabled", false)])?;
        trust::verify(&files, &self.user_folder(surroundings), project, surroundings)?;
        Ok(command)
    }

    fn sample_payload(&self, cwd: &Path, call: &Call) -> String {
        fields::sample(CALL_HOOK, "run_shell_command", cwd, call)
    }

    fn decision_in(&self, reply: &str) -> Option<Decision> {
        reply::decision_at(reply, "/decision")
    }
}

/// A prompt without the files that its `@` mentions pulled in, and without what hooks added.
pub(crate) fn as_typed(prompt: &str) -> &str {
    let marks = ["--- Content from referenced files ---", "<hook_context>"];
    let prompt = prompt
        .strip_prefix(marks[1])
        .and_then(|rest| rest.split_once("</hook_context>"))
        .map_or(prompt, |(_, typed)| typed);
    marks.into_iter().fold(prompt, |text, mark| text.split_once(mark).map_or(text, |(typed, _)| typed))
}
