//! Claude Code's side of a session: the transcript that it writes, and the payloads that it gives a hook.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use autogate::cases::Staged;
use autogate::{Call, Environment, Event, Outcome};
use serde_json::{Value, json};

/// The home that cases and traffic are written against.
pub const HOME: &str = "/home/dev";
/// The exit code by which a hook refuses a call.
const BLOCK: i32 = 2;
const REJECTION: &str = "The user doesn't want to proceed with this tool use.";

pub struct Session {
    pub staged: Staged,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    last_call: RefCell<Value>,
}

pub struct Ran {
    pub time: Duration,
    pub output: Output,
}

impl Session {
    /// In the world of one line of a case file.
    pub fn of_case(line: &str) -> io::Result<Self> {
        let staged = Staged::new(line, &Environment::of_process())?;
        let (cwd, transcript) = (staged.context.project.clone(), staged.environment.home().with_file_name("s.jsonl"));
        Ok(Session { staged, cwd, transcript, last_call: RefCell::default() })
    }

    /// In a repository with one file.
    pub fn new() -> io::Result<Self> {
        Session::of_case(r#"{"id": "session", "expect": "allow", "tool": "Bash", "input": {}}"#)
    }

    pub fn home(&self) -> &Path {
        self.staged.environment.home()
    }

    /// Adds an event to the transcript, and gives its payload if Claude Code has a hook for it.
    pub fn record(&self, event: &Event) -> io::Result<Option<String>> {
        let (row, hook) = self.spell(event);
        if let Some(row) = row {
            File::options()
                .create(true)
                .append(true)
                .open(&self.transcript)?
                .write_all(format!("{row}\n").as_bytes())?;
        }
        Ok(hook.map(|(name, mut fields)| {
            fields["hook_event_name"] = name.into();
            fields["session_id"] = json!(self.staged.context.session);
            fields["permission_mode"] = "default".into();
            fields["cwd"] = json!(self.cwd);
            fields["transcript_path"] = json!(self.transcript);
            fields.to_string()
        }))
    }

    /// Records an event, and runs the hook on it.
    pub fn send(&self, hook: &[impl AsRef<OsStr>], event: &Event) -> io::Result<Option<Ran>> {
        self.record(event)?.map(|payload| self.run(hook, &payload)).transpose()
    }

    /// Times a process from its start to its exit.
    pub fn run(&self, argv: &[impl AsRef<OsStr>], input: &str) -> io::Result<Ran> {
        let mut command = self.command(argv);
        let started = Instant::now();
        let mut child = command.stdin(Stdio::piped()).spawn()?;
        // A process that reads nothing may be gone already.
        let _ = child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes()));
        let output = child.wait_with_output()?;
        Ok(Ran { time: started.elapsed(), output })
    }

    pub fn command(&self, argv: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).current_dir(&self.cwd).env_clear().envs(self.staged.environment.variables());
        command.env("CLAUDE_PROJECT_DIR", &self.staged.context.project).env("LANG", "C.UTF-8");
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// An event's row in the transcript, and its hook with that hook's own fields.
    fn spell(&self, event: &Event) -> (Option<Value>, Option<(&'static str, Value)>) {
        let row = |role, content| json!({"type": role, "cwd": self.cwd, "message": {"role": role, "content": content}});
        match event {
            Event::SessionStart => (None, Some(("SessionStart", json!({"source": "startup"})))),
            Event::Prompt { text, .. } => {
                (Some(row("user", json!(text))), Some(("UserPromptSubmit", json!({"prompt": text}))))
            }
            Event::AgentSaid { text } => (Some(row("assistant", json!([{"type": "text", "text": text}]))), None),
            Event::HandBack { subagent, report } => {
                (None, Some(("SubagentStop", json!({"agent_id": subagent, "last_assistant_message": report}))))
            }
            Event::Call(Call { id, tool, input }) => {
                let fields = json!({"tool_use_id": id, "tool_name": tool, "tool_input": input});
                self.last_call.replace(fields.clone());
                let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
                (Some(row("assistant", json!([block]))), Some(("PreToolUse", fields)))
            }
            Event::Finished { id, outcome } => {
                let result = |text: &str, is_error| {
                    row(
                        "user",
                        json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}]),
                    )
                };
                let (text, response) = match outcome {
                    Outcome::Ran { output } => (output.as_str(), json!({"stdout": output})),
                    Outcome::Answered(answers) => {
                        let answers = Value::from_iter(answers.iter().map(|it| (&*it.question, &*it.answer)));
                        ("", json!({"answers": answers}))
                    }
                    Outcome::Rejected { remark } => {
                        let remark =
                            remark.as_ref().map(|it| format!(" To tell you how to proceed, the user said:\n{it}"));
                        return (Some(result(&format!("{REJECTION}{}", remark.unwrap_or_default()), true)), None);
                    }
                    Outcome::Refused => return (None, None),
                };
                let mut fields = self.last_call.take();
                fields["tool_response"] = response;
                (Some(result(text, false)), Some(("PostToolUse", fields)))
            }
        }
    }
}

impl Ran {
    /// `None` is silence.
    pub fn decision(&self) -> Option<String> {
        if self.output.status.code() == Some(BLOCK) {
            return Some("deny".into());
        }
        let reply: Value = serde_json::from_slice(&self.output.stdout).ok()?;
        reply["hookSpecificOutput"]["permissionDecision"].as_str().map(Into::into)
    }

    pub fn has_crashed(&self) -> bool {
        !matches!(self.output.status.code(), Some(0 | BLOCK))
    }
}
