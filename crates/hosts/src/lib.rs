//! One adapter for each agent: payloads, replies, transcripts and installation.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod damage;
mod error;
mod fields;
mod gemini;
mod json_file;
mod launch;
mod opencode;
mod patch;
mod process;
mod qwen;
mod registry;
mod relay;
mod reply;
mod transcript;
mod vocabulary;
mod wording;

use std::io;
use std::path::{Path, PathBuf};

use autogate_protocol::{Answer, Call, Context, Decision, Event};

pub use damage::unreadable_lines;
pub use error::FileError;
pub use json_file::JsonFile;
pub use launch::Launch;
pub use relay::Relay;
pub use transcript::{Filter, Record};
pub use wording::{printable, stop_message};

/// Every supported agent.
pub const HOSTS: &[&dyn Host] = &[
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &qwen::Qwen,
    &opencode::OpenCode,
    &cursor::Cursor,
];

/// The agent with this name.
pub fn named(name: &str) -> Result<&'static dyn Host, String> {
    HOSTS.iter().copied().find(|host| host.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = HOSTS.iter().map(|host| host.name()).collect();
        format!("unknown host {name:?}; the hosts are: {}", names.join(", "))
    })
}

/// What an adapter needs to know of the process that it runs in.
pub trait Surroundings {
    fn var(&self, name: &str) -> Option<&str>;
    /// Claude Code's user folder.
    fn claude_dir(&self) -> PathBuf;
    /// The id of the process that started this one.
    fn parent(&self) -> Option<u32> {
        None
    }

    /// The absolute path in `variable`, or else `default` under the home folder.
    fn folder(&self, variable: &str, default: &str) -> PathBuf {
        let absolute = |name| self.var(name).map(PathBuf::from).filter(|path| path.is_absolute());
        absolute(variable).unwrap_or_else(|| absolute("HOME").unwrap_or_else(|| "/nonexistent".into()).join(default))
    }
}

/// One hook payload, understood.
#[derive(Debug, Clone)]
pub struct Payload {
    /// The host's name for the hook, which its reply must repeat.
    pub hook: String,
    /// Its `host` is the agent that reads the reply, which may have run another agent's hook.
    pub context: Context,
    /// Empty for a hook that is of no interest.
    pub events: Vec<Event>,
    /// Set when the host sends this call through two hooks.
    pub relay: Option<Relay>,
}

/// How an agent's shell calls can come to run confined.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confining {
    /// Its reply carries [`autogate_protocol::Verdict::rewritten`].
    ByRewrite,
    /// It confines them itself, and sandboxes do not nest.
    ByHost,
    Impossible,
}

/// Writes the gate's hooks into one kind of file.
pub trait Installer {
    /// The file's path in the agent's own folder.
    fn file(&self) -> &'static str;
    fn install(&self, path: &Path, binary: &str) -> Result<Vec<String>, FileError>;
    fn uninstall(&self, path: &Path, binary: &str) -> Result<Vec<String>, FileError>;
}

/// Everything that differs between agents.
pub trait Host: Sync {
    /// The name on the command line and in [`Context::host`].
    fn name(&self) -> &'static str;
    /// The product's name.
    fn title(&self) -> &'static str;
    /// The hooks that wait for a verdict, the usual one first.
    fn call_hooks(&self) -> &'static [&'static str];
    /// Whether a human can answer a prompt. Most hosts do not say, which leaves the mark of a CI job.
    fn is_attended(&self, surroundings: &dyn Surroundings) -> bool {
        !matches!(surroundings.var("CI"), Some("true" | "1"))
    }
    /// How to tell a headless run, for an agent whose payloads and transcripts do not.
    fn launch(&self) -> Option<&'static Launch> {
        None
    }
    /// Whether this is a headless run of such an agent. It looks at other processes, so it is not for every call.
    fn hides_headless_run(&self, surroundings: &dyn Surroundings) -> bool {
        self.launch().is_some_and(|launch| {
            !self.is_attended(surroundings) || surroundings.parent().is_some_and(|parent| launch.is_headless(parent))
        })
    }

    /// Reads a payload, or says what is wrong with it. `hook` serves when the payload does not name its own.
    fn parse(&self, payload: &str, hook: Option<&str>, surroundings: &dyn Surroundings) -> Result<Payload, String>;
    /// What to print, if anything.
    fn reply(&self, hook: &str, answer: &Answer) -> Option<String>;

    fn confining(&self) -> Confining {
        Confining::Impossible
    }

    /// The folder of the user's transcripts.
    fn transcript_folder(&self, surroundings: &dyn Surroundings) -> PathBuf;
    /// The transcripts of the sessions under a folder.
    fn sessions_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        transcript::files_in(folder)
    }
    /// The complete records after `offset`, and the offset to go on from. A file that is not there yet is empty.
    fn read_from(&self, transcript: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)>;
    /// Each whole session in a file, in order of time. Another host's file has no records.
    fn read_sessions(&self, transcript: &Path) -> io::Result<Vec<Vec<Record>>> {
        Ok(vec![self.read_from(transcript, 0, Filter::Everything)?.0])
    }

    /// The agent's own folder in the user's home.
    fn user_folder(&self, surroundings: &dyn Surroundings) -> PathBuf;
    /// Whether the user has this agent.
    fn is_present(&self, surroundings: &dyn Surroundings) -> bool {
        let mut path = std::env::split_paths(surroundings.var("PATH").unwrap_or_default());
        self.user_folder(surroundings).is_dir() || path.any(|folder| folder.join(self.name()).is_file())
    }
    fn installer(&self) -> &'static dyn Installer;
    /// The user's file in which hooks are registered.
    fn hook_file(&self, surroundings: &dyn Surroundings) -> PathBuf {
        self.user_folder(surroundings).join(self.installer().file())
    }
    /// Registers `binary` in place of any earlier copy, and returns the hooks that changed.
    fn install(&self, binary: &str, surroundings: &dyn Surroundings) -> Result<Vec<String>, FileError> {
        self.installer().install(&self.hook_file(surroundings), binary)
    }
    /// What the user still has to do after [`Host::install`].
    fn next_step(&self) -> Option<&'static str> {
        None
    }
    /// Takes the gate's hooks out, and returns them.
    fn uninstall(&self, binary: &str, surroundings: &dyn Surroundings) -> Result<Vec<String>, FileError> {
        self.installer().uninstall(&self.hook_file(surroundings), binary)
    }
    /// The shell command that the host runs before a call in `project`, or why it will not run one.
    fn inspect(&self, binary: &str, project: &Path, surroundings: &dyn Surroundings) -> Result<String, FileError>;
    /// The payload that the host would send for a shell call.
    fn sample_payload(&self, cwd: &Path, call: &Call) -> String;
    /// The decision that the host would take from a reply.
    fn decision_in(&self, reply: &str) -> Option<Decision>;
}
