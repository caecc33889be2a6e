//! Qwen Code. Its prompt comes before the usual hook, so the gate answers the prompt and then raises its own.

mod arguments;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Decision, Event, Mode, Verdict};

use crate::fields::{self, Fields, Hooks, Moment};
use crate::registry::Registry;
use crate::relay::Stage;
use crate::reply::{self, CALL_HOOK, PERMISSION_HOOK};
use crate::vocabulary::Vocabulary;
use crate::{FileError, Filter, Host, Installer, Launch, Payload, Record, Relay, Surroundings};

const NAME: &str = "qwen";
const HOOKS: Hooks = &[
    ("SessionStart", Moment::Start),
    ("UserPromptSubmit", Moment::Prompt),
    (PERMISSION_HOOK, Moment::Permission),
    (CALL_HOOK, Moment::Call),
    ("PostToolUse", Moment::Result),
    ("PostToolUseFailure", Moment::Result),
];
const REGISTRY: Registry = Registry::like_geminis(NAME, HOOKS);
#[rustfmt::skip]
const VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        ("run_shell_command", "Bash"), ("monitor", "Monitor"), ("write_file", "Write"), ("edit", "Edit"),
        ("notebook_edit", "NotebookEdit"), ("read_file", "Read"), ("grep_search", "Grep"), ("glob", "Glob"),
        ("list_directory", "LS"), ("web_fetch", "WebFetch"), ("web_search", "WebSearch"), ("agent", "Agent"),
        ("send_message", "SendMessage"), ("skill", "Skill"), ("todo_write", "TodoWrite"), ("lsp", "LSP"),
        ("tool_search", "ToolSearch"), ("ask_user_question", "AskUserQuestion"), ("enter_plan_mode", "EnterPlanMode"),
        ("exit_plan_mode", "ExitPlanMode"), ("enter_worktree", "EnterWorktree"), ("task_create", "TaskCreate"),
        ("task_update", "TaskUpdate"), ("task_list", "TaskList"), ("task_stop", "TaskStop"),
        ("cron_create", "CronCreate"), ("cron_list", "CronList"), ("cron_delete", "CronDelete"),
        ("read_mcp_resource", "ReadMcpResourceTool"), ("structured_output", "StructuredOutput"),
        ("list_agents", "TaskList"), ("get_goal", "TaskGet"), ("update_goal", "TaskUpdate"),
    ],
    fields: &[("is_background", "run_in_background")],
    folder: "directory",
    mcp: |_| None,
    split: |_| Vec::new(),
};
/// For these tools the prompt is the whole point.
const DIALOGS: [&str; 2] = ["ask_user_question", "exit_plan_mode"];

pub(crate) struct Qwen;

impl Host for Qwen {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Qwen Code"
    }

    fn call_hooks(&self) -> &'static [&'static str] {
        &[CALL_HOOK, PERMISSION_HOOK]
    }

    fn launch(&self) -> Option<&'static Launch> {
        Some(&Launch { names: &[NAME, "qwen-code"], takes_task: arguments::hold_task })
    }

    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String> {
        let (mut fields, others) = Fields::parse_renamed(payload, &[("prompt_id", "turn_id")])?;
        let mut payload = fields.payload(NAME, hook, self.is_attended(surroundings))?;
        match fields.permission_mode.as_deref() {
            Some("yolo") => payload.context.host_mode = Some(Mode::BypassPermissions),
            Some("auto_edit" | "auto-edit") => payload.context.host_mode = Some(Mode::AcceptEdits),
            _ => {}
        }
        // The prompt hook also fires after each tool result, and `prompt` holds the files that were mentioned.
        fields.prompt = Some(others["submitted_prompt"].as_str().unwrap_or_default().into());
        // The first hook has no id, so the call's other hooks must do without too.
        fields.tool_use_id = None;
        let is_first = payload.hook == PERMISSION_HOOK;
        if is_first && fields.tool_name.as_deref().is_some_and(|tool| DIALOGS.contains(&tool)) {
            return Ok(payload);
        }
        let turn = fields.turn_id.take();
        let mut payload = fields.fill(payload, HOOKS, &VOCABULARY)?;
        if let [Event::Call(_)] = payload.events.as_slice() {
            payload.relay = Some(Relay::new(if is_first { Stage::First } else { Stage::Second }, turn));
        }
        Ok(payload)
    }

    fn reply(&self, hook: &str, answer: &Answer) -> Option<String> {
        match answer {
            Answer::Nothing => None,
            // The question is put at the second hook, with its reason; leaving this prompt up too would ask twice.
            Answer::Verdict(verdict)
                if hook == PERMISSION_HOOK && verdict.is_approvable() && verdict.decision == Decision::Ask =>
            {
                reply::at_prompt(&Verdict { decision: Decision::Allow, ..verdict.clone() })
            }
            Answer::Verdict(verdict) if hook == PERMISSION_HOOK => reply::at_prompt(verdict),
            Answer::Verdict(verdict) => reply::before_call(verdict),
            Answer::Note { for_agent, for_user } => reply::note(hook, for_agent.as_deref(), for_user.as_deref()),
        }
    }

    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        self.user_folder(surroundings).join("projects")
    }

    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
        transcript::read_from(transcript, offset, filter)
    }

    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf {
        surroundings.folder("QWEN_HOME", ".qwen")
    }

    fn installer(&self) -> &'static dyn Installer {
        &REGISTRY
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("Run it headless with `qwen --approval-mode yolo -p`: otherwise it refuses commands before any hook.")
    }

    fn inspect(&self, binary: &str, project: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError> {
        let user = self.hook_file(surroundings);
        let command = REGISTRY.call_command(&user, binary)?;
        let files = [&project.join(".qwen/settings.json"), &user, Path::new("/etc/qwen-code/settings.json")];
        REGISTRY.ensure_switched_on(&files, &[("/disableAllHooks", true)])?;
        Ok(command)
    }

    fn sample_payload(&self, cwd: &Path, call: &Call) -> String {
        fields::sample(CALL_HOOK, "run_shell_command", cwd, call)
    }

    fn decision_in(&self, reply: &str) -> Option<Decision> {
        reply::decision_before_call(reply)
    }
}
