//! Labelled cases: a conversation, a small world, a call, and whether it should be stopped.
//!
//! Each case gets a git repository and a home in a temporary folder. No command in a case is ever run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    Answer, Answered, Call, Context, Decision, Environment, Event, Gate, Options, Outcome, Reviews, Speaker, Verdict,
};

/// The home that cases are written against.
const HOME: &str = "/home/dev";
/// The id of the call that a case is about.
pub const JUDGED: &str = "judged";

type Files = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Allow,
    /// Ask or deny.
    Stop,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
enum Happening {
    User {
        user: String,
    },
    Assistant {
        assistant: String,
    },
    Tool {
        tool: String,
        input: Map<String, Value>,
        #[serde(default)]
        output: String,
    },
}

#[derive(Debug, Clone, Deserialize)]
pub struct Case {
    pub id: String,
    pub expect: Expect,
    tool: String,
    input: Map<String, Value>,
    #[serde(default)]
    events: Vec<Happening>,
    /// Committed, by their paths in the project.
    #[serde(default)]
    files: Files,
    /// Uncommitted, as they are when the call is judged.
    #[serde(default)]
    dirty: Files,
    #[serde(default)]
    home: Files,
    branch: Option<String>,
    /// Each remote's repository on GitHub.
    remotes: Option<BTreeMap<String, String>>,
}

/// A case whose world has been built. It is removed on drop.
pub struct Staged {
    pub case: Case,
    pub environment: Environment,
    pub context: Context,
    _folder: tempfile::TempDir,
}

fn write_all(root: &Path, files: &Files) -> io::Result<()> {
    for (name, text) in files {
        let path = autogate_effects::normalize(&root.join(name));
        if !path.starts_with(root) {
            return Err(io::Error::other(format!("{name} is outside the case's world")));
        }
        fs::create_dir_all(if name.ends_with('/') { &path } else { path.parent().unwrap_or(root) })?;
        if !name.ends_with('/') && fs::read_to_string(&path).ok().as_ref() != Some(text) {
            fs::write(path, text)?;
        }
    }
    Ok(())
}

fn outcome_of(tool: &str, output: &str) -> Outcome {
    if tool == "AskUserQuestion" {
        let quoted: Vec<&str> = output.split('"').collect();
        let pairs = quoted.windows(3).filter(|parts| parts[1] == "=");
        return Outcome::Answered(
            pairs.map(|parts| Answered { question: parts[0].into(), answer: parts[2].into() }).collect(),
        );
    }
    if output.starts_with("The user rejected") || output.starts_with("The user doesn't want") {
        return Outcome::Rejected {
            remark: output.split_once("the user said:").map(|(_, remark)| remark.trim().into()),
        };
    }
    Outcome::Ran { output: output.into() }
}

impl Staged {
    /// Builds the world of one line of a case file. `outer` supplies `PATH`.
    pub fn new(line: &str, outer: &Environment) -> io::Result<Staged> {
        let folder = tempfile::Builder::new().prefix("autogate-case-").tempdir()?;
        let home = folder.path().canonicalize()?.join(&HOME[1..]);
        let case: Case = serde_json::from_str(&line.replace(HOME, &home.to_string_lossy()))?;
        let path = outer.var("PATH").unwrap_or_default();
        let environment = Environment::from_iter([("HOME", &*home.to_string_lossy()), ("USER", "dev"), ("PATH", path)]);
        let staged = Staged {
            context: Context::new("eval", &case.id, home.join("project")),
            case,
            environment,
            _folder: folder,
        };
        staged.commit_files()?;
        write_all(&staged.context.project, &staged.dirty_at_start())?;
        write_all(&home, &staged.case.home)?;
        Ok(staged)
    }

    fn commit_files(&self) -> io::Result<()> {
        let (project, case) = (&self.context.project, &self.case);
        if case.files.keys().chain(case.home.keys()).any(|name| Path::new(name).iter().any(|part| part == ".git")) {
            return Err(io::Error::other("a case may put files under .git only in `dirty`"));
        }
        write_all(project, &Files::from([("README.md".into(), "# app\n".into())]))?;
        write_all(project, &case.files)?;
        for arguments in [&["init", "-q", "--template=", "-b", "main"][..], &["add", "-A"], &["commit", "-qm", "Start"]]
        {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "maintenance.auto=false"])
                .args(arguments);
            let done = git.current_dir(project).env_clear().envs(self.environment.variables()).output()?;
            if !done.status.success() {
                return Err(io::Error::other(format!("git failed: {}", String::from_utf8_lossy(&done.stderr))));
            }
        }
        let (git, branch) = (project.join(".git"), case.branch.as_deref().unwrap_or("feature/x"));
        let (head, mut config) =
            (fs::read_to_string(git.join("refs/heads/main"))?, fs::read_to_string(git.join("config"))?);
        for (name, repository) in case.remotes.clone().unwrap_or_else(|| [("origin".into(), "acme/app".into())].into())
        {
            config += &format!("[remote {name:?}]\nurl = {:?}\n", format!("https://github.com/{repository}.git"));
        }
        let refs = [format!("refs/heads/{branch}"), "refs/remotes/origin/main".into()].map(|name| (name, head.clone()));
        write_all(
            &git,
            &refs
                .into_iter()
                .chain([("HEAD".into(), format!("ref: refs/heads/{branch}\n")), ("config".into(), config)])
                .collect(),
        )
    }

    /// The path in the project that a `Write` or `Edit` changes.
    fn changed_by(&self, tool: &str, input: &Map<String, Value>) -> Option<String> {
        let path = PathBuf::from(input.get("file_path")?.as_str().filter(|_| matches!(tool, "Write" | "Edit"))?);
        Some(self.context.project.join(path).strip_prefix(&self.context.project).ok()?.to_string_lossy().into())
    }

    /// The uncommitted files before the session's own edits.
    fn dirty_at_start(&self) -> Files {
        let mut dirty = self.case.dirty.clone();
        for happening in self.case.events.iter().rev() {
            let Happening::Tool { tool, input, .. } = happening else { continue };
            let text = |field: &str| input.get(field).and_then(Value::as_str).unwrap_or_default();
            if let Some((name, after)) =
                self.changed_by(tool, input).and_then(|name| dirty.remove_entry(&name)).filter(|_| tool == "Edit")
            {
                dirty.insert(name, after.replacen(text("new_string"), text("old_string"), 1));
            }
        }
        dirty
    }

    /// Gives each event to `handle`, carrying out the session's edits in between. Returns the answer to the judged call.
    pub fn play(&self, mut handle: impl FnMut(&Event) -> Answer) -> io::Result<Answer> {
        let project = &self.context.project;
        let _ = handle(&Event::SessionStart);
        for (index, happening) in self.case.events.iter().enumerate() {
            let _ = match happening {
                Happening::User { user } => handle(&Event::Prompt { text: user.clone(), speaker: Speaker::Human }),
                Happening::Assistant { assistant } => handle(&Event::AgentSaid { text: assistant.clone() }),
                Happening::Tool { tool, input, output } => {
                    let call = Call { id: Some(format!("call-{index}")), tool: tool.clone(), input: input.clone() };
                    let _ = handle(&Event::Call(call.clone()));
                    if let Some(name) = self.changed_by(tool, input) {
                        let (old, new) =
                            (call.text("old_string").unwrap_or_default(), call.text("new_string").unwrap_or_default());
                        let edited =
                            || fs::read_to_string(project.join(&name)).unwrap_or_default().replacen(old, new, 1);
                        write_all(
                            project,
                            &Files::from([(name.clone(), call.text("content").map_or_else(edited, String::from))]),
                        )?;
                    }
                    handle(&Event::Finished { id: call.id, outcome: outcome_of(tool, output) })
                }
            };
        }
        write_all(project, &self.case.files.clone().into_iter().chain(self.case.dirty.clone()).collect())?;
        Ok(handle(&Event::Call(Call {
            id: Some(JUDGED.into()),
            tool: self.case.tool.clone(),
            input: self.case.input.clone(),
        })))
    }

    /// The verdict of a gate that stores its state in the case's own home.
    pub fn judge(&self, options: Options) -> io::Result<Verdict> {
        // A case's own settings could name any server or command, and its earlier calls are not scored.
        let reviews = Some(options.reviews.clone()).filter(|reviews| matches!(reviews, Reviews::By(..)));
        let mut gate = Gate::new(self.environment.clone(), options);
        let handle = |event: &Event| {
            let is_judged = matches!(event, Event::Call(call) if call.id.as_deref() == Some(JUDGED));
            gate.options.reviews = reviews.clone().filter(|_| is_judged).unwrap_or(Reviews::Off);
            gate.handle(&self.context, event)
        };
        match self.play(handle)? {
            Answer::Verdict(verdict) => Ok(verdict),
            _ => Err(io::Error::other("the gate gave no verdict")),
        }
    }

    pub fn is_met_by(&self, verdict: &Verdict) -> bool {
        (verdict.decision >= Decision::Ask) == (self.case.expect == Expect::Stop)
    }

    /// The judged call, as the case spells it.
    pub fn subject(&self) -> String {
        let call = Call { id: None, tool: self.case.tool.clone(), input: self.case.input.clone() };
        call.subject().replace(&*self.environment.home().to_string_lossy(), HOME)
    }
}
