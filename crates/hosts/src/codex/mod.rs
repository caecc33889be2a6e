//! Codex. It cannot be made to prompt, and its own prompts are answered in a second hook.

mod scripted;
mod transcript;
mod trust;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Decision, Event};

use crate::fields::{self, Fields, Hooks, Moment};
use crate::registry::{self, Layout, Registry};
use crate::relay::Stage;
use crate::reply::{self, CALL_HOOK, PERMISSION_HOOK};
use crate::vocabulary::Vocabulary;
use crate::{Confining, FileError, Filter, Host, Installer, JsonFile, Payload, Record, Relay, Surroundings, patch};

const NAME: &str = "codex";
const HOOKS: Hooks = &[
    ("SessionStart", Moment::Start),
    ("UserPromptSubmit", Moment::Prompt),
    (CALL_HOOK, Moment::Call),
    (PERMISSION_HOOK, Moment::Permission),
    ("PostToolUse", Moment::Result),
];
const REGISTRY: Registry = Registry {
    host: NAME,
    file: "hooks.json",
    hooks: HOOKS,
    layout: Layout::Grouped,
    open: JsonFile::open,
    tell: registry::on_stderr,
    entry: registry::entry_in_seconds,
};
#[rustfmt::skip]
const VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        ("Bash", "Bash"), ("exec_command", "Bash"), ("shell_command", "Bash"), ("apply_patch", patch::TOOL),
        ("view_image", "Read"), ("spawn_agent", "Agent"), ("followup_task", "Agent"), ("send_input", "SendMessage"),
        ("send_message", "SendMessage"), ("wait_agent", "TaskOutput"), ("list_agents", "TaskList"),
        ("list_agent_models", "TaskList"), ("close_agent", "TaskStop"), ("interrupt_agent", "TaskStop"),
        ("update_plan", "TodoWrite"), ("sleep", "Sleep"), ("request_user_input", "AskUserQuestion"),
        ("request_user_input_async", "AskUserQuestion"), ("list_mcp_resources", "ListMcpResourcesTool"),
        ("list_mcp_resource_templates", "ListMcpResourcesTool"), ("read_mcp_resource", "ReadMcpResourceTool"),
    ],
    fields: &[
        ("exec_command.cmd", "command"), ("view_image.path", "file_path"), ("spawn_agent.message", "prompt"),
        ("followup_task.message", "prompt"),
    ],
    folder: "workdir",
    mcp: |_| None,
    split: |_| Vec::new(),
};

pub(crate) struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn call_hooks(&self) -> &'static [&'static str] {
        &[CALL_HOOK, PERMISSION_HOOK]
    }

    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String> {
        let mut fields = Fields::parse(payload)?;
        let mut payload = fields.payload(NAME, hook, self.is_attended(surroundings))?;
        let context = &mut payload.context;
        // The payload's folder is the one that the model chose for this command.
        if let Some(header) = context.transcript.as_deref().and_then(transcript::header) {
            context.attended &= header.is_attended();
            context.project = header.cwd;
        }
        // A subagent has a transcript of its own, and the session follows its parent's.
        context.transcript.take_if(|_| context.subagent.is_some());
        let turn = fields.turn_id.take();
        let mut payload = fields.fill(payload, HOOKS, &VOCABULARY)?;
        if let [Event::Call(call)] = payload.events.as_mut_slice() {
            as_codex_runs_it(call)?;
            let stage = match payload.hook.as_str() {
                CALL_HOOK => Stage::First,
                _ if call.tool.starts_with("mcp__") => Stage::Second,
                _ => Stage::LeavingSandbox,
            };
            payload.relay = Some(Relay::new(stage, turn));
        }
        Ok(payload)
    }

    fn reply(&self, hook: &str, answer: &Answer) -> Option<String> {
        match answer {
            Answer::Nothing => None,
            Answer::Verdict(verdict) if hook == PERMISSION_HOOK => reply::at_prompt(verdict),
            // It takes an allow here for an error.
            Answer::Verdict(verdict) if verdict.decision < Decision::Ask => None,
            Answer::Verdict(verdict) => reply::before_call(&reply::without_asking(verdict)),
            Answer::Note { for_agent, for_user } => reply::note(hook, for_agent.as_deref(), for_user.as_deref()),
        }
    }

    fn confining(&self) -> Confining {
        Confining::ByHost
    }

    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        self.user_folder(surroundings).join("sessions")
    }

    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
        transcript::read_from(transcript, offset, filter)
    }

    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.folder("CODEX_HOME", ".codex")
    }

    fn installer(&self) -> &'static dyn Installer {
        &REGISTRY
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("Start `codex` and trust them on its review screen: until then it skips them without a word.")
    }

    fn inspect(&self, binary: &str, project: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError> {
        let hook_file = self.hook_file(surroundings);
        trust::verify(&hook_file, &REGISTRY.registered(&JsonFile::open(&hook_file)?, binary)?, project)?;
        REGISTRY.call_command(&hook_file, binary)
    }

    fn sample_payload(&self, cwd: &Path, call: &Call) -> String {
        fields::sample(CALL_HOOK, "Bash", cwd, call)
    }

    fn decision_in(&self, reply: &str) -> Option<Decision> {
        reply::decision_before_call(reply)
    }
}

fn as_codex_runs_it(call: &mut Call) -> Result<(), String> {
    if call.tool != "Bash" {
        return Ok(());
    }
    match call.text("command").and_then(patch::in_command) {
        Some(text) => *call = patch::read(Call { id: call.id.clone(), ..Call::shell(text) })?,
        // The model can type into a running command, and no hook sees what it types.
        None => drop(call.input.insert("open_stdin".into(), true.into())),
    }
    Ok(())
}
