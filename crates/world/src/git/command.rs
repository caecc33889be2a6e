//! Runs git so that it cannot run anything else.
//!
//! Only subcommands that never compare work-tree contents are used, since those would run the repository's filters.

use std::collections::HashMap;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use autogate_effects::{Repository, World};

use crate::{Machine, TIME_FOR_FACTS};

const MAX_OUTPUT_BYTES: u64 = 32 << 20;
/// How long git may be silent once the call's time is used up.
const LEAST_WAIT: Duration = Duration::from_millis(500);
/// These beat the repository's settings: no monitor, hook or remote helper runs, and names are printed as they are.
const OVERRIDES: [&str; 4] =
    ["core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.allow=never", "core.quotePath=false"];

/// What git printed, by its folder and its arguments.
pub(crate) type Answers = HashMap<(PathBuf, String), Option<Vec<u8>>>;

impl Machine<'_> {
    /// What git prints, or `None` if it fails. Past the limit, what was read so far.
    pub(super) fn git(&self, repository: &Repository, arguments: &[&str]) -> Option<Vec<u8>> {
        let question = (repository.git_dir.clone(), arguments.join("\0"));
        self.git_answers.borrow_mut().entry(question).or_insert_with(|| self.run_git(repository, arguments)).clone()
    }

    fn run_git(&self, repository: &Repository, arguments: &[&str]) -> Option<Vec<u8>> {
        // A `git` in the repository or in a relative folder of the path would be the repository's code.
        let folders = std::env::split_paths(self.var("PATH").unwrap_or("/usr/bin:/bin"));
        let mut programs = folders
            .filter(|folder| folder.is_absolute() && !folder.starts_with(&repository.root))
            .map(|folder| folder.join("git"));
        // Git waits for ever on a FIFO among its files, and a socket, unlike a pipe, can time out.
        let (ours, theirs) = UnixStream::pair().ok()?;
        ours.set_read_timeout(Some(TIME_FOR_FACTS.saturating_sub(self.started.elapsed()).max(LEAST_WAIT))).ok()?;
        let mut child =
            Command::new(programs.find(|program| program.is_file()).unwrap_or_else(|| "/usr/bin/git".into()))
                .arg("--no-pager")
                .args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]))
                .args(arguments)
                .current_dir(&repository.root)
                .env_clear()
                .envs([("HOME", self.home()), ("GIT_DIR", &repository.git_dir), ("GIT_WORK_TREE", &repository.root)])
                .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_TERMINAL_PROMPT", "0")])
                .stdin(Stdio::null())
                .stdout(OwnedFd::from(theirs))
                .stderr(Stdio::null())
                .spawn()
                .ok()?;
        let mut output = Vec::new();
        let read = ours.take(MAX_OUTPUT_BYTES).read_to_end(&mut output);
        if read.is_err() {
            child.kill().ok()?;
        }
        let succeeded = child.wait().ok()?.success();
        (read.ok()? as u64 == MAX_OUTPUT_BYTES || succeeded).then_some(output)
    }
}
