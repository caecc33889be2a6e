//! The user's home and variables, passed in so that a library caller or a test can supply its own.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use autogate_hosts::Surroundings;
use autogate_store::Store;
use autogate_world::Machine;

/// The process environment that the gate works in.
#[derive(Debug, Clone)]
pub struct Environment {
    variables: HashMap<String, String>,
    /// Whether the processes above this one say anything of the agent.
    is_own_process: bool,
    identity: u64,
    home: PathBuf,
    config_dir: PathBuf,
    state_dir: PathBuf,
    claude_dir: PathBuf,
}

impl Default for Environment {
    fn default() -> Self {
        Environment::from_iter(HashMap::<String, String>::new())
    }
}

impl Environment {
    pub fn of_process() -> Self {
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        Environment { is_own_process: true, ..variables.collect() }
    }

    /// Shared only by copies, whose variables are the same.
    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }

    /// A variable, which may be empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    pub fn variables(&self) -> &HashMap<String, String> {
        &self.variables
    }

    /// The absolute path that a variable names.
    pub fn path(&self, name: &str) -> Option<&Path> {
        absolute(&self.variables, name)
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Where the user's own autogate settings live.
    pub fn config_dir(&self) -> PathBuf {
        self.config_dir.clone()
    }

    /// Where the journal and session state live.
    pub fn state_dir(&self) -> PathBuf {
        self.state_dir.clone()
    }

    /// Opens the state folder, or a private temporary one if that cannot be written.
    pub fn store(&self) -> io::Result<Store> {
        Store::open(&self.state_dir, self.home(), self.path("TMPDIR").unwrap_or(Path::new("/tmp")))
    }

    /// The filesystem as it is now.
    pub fn machine(&self) -> Machine<'_> {
        Machine::new(&self.home, &self.variables, self.config_dir.join("programs"))
    }

    /// Claude Code's user folder.
    pub fn claude_dir(&self) -> PathBuf {
        self.claude_dir.clone()
    }

    /// When the gate runs as Claude Code's plugin: its files, the records that load it, and every place on the `PATH`
    /// where another program could take the gate's name.
    pub fn plugin_files(&self) -> Vec<PathBuf> {
        let Some(plugin) = self.path("CLAUDE_PLUGIN_ROOT") else { return Vec::new() };
        let records = ["installed_plugins.json", "known_marketplaces.json"];
        let records = records.map(|name| self.claude_dir().join("plugins").join(name));
        let path = std::env::split_paths(self.var("PATH").unwrap_or_default());
        path.map(|folder| folder.join("autogate")).chain(records).chain([plugin.into()]).collect()
    }
}

fn absolute<'a>(variables: &'a HashMap<String, String>, name: &str) -> Option<&'a Path> {
    variables.get(name).map(Path::new).filter(|path| path.is_absolute())
}

impl Surroundings for Environment {
    fn var(&self, name: &str) -> Option<&str> {
        self.var(name)
    }

    fn claude_dir(&self) -> PathBuf {
        self.claude_dir()
    }

    fn parent(&self) -> Option<u32> {
        self.is_own_process.then(std::os::unix::process::parent_id)
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let home = absolute(&variables, "HOME").unwrap_or(Path::new("/nonexistent"));
        let folder = |name, usual| absolute(&variables, name).map_or_else(|| home.join(usual), Path::to_path_buf);
        Environment {
            is_own_process: false,
            identity: MADE.fetch_add(1, Ordering::Relaxed),
            config_dir: folder("XDG_CONFIG_HOME", ".config").join("autogate"),
            state_dir: folder("XDG_STATE_HOME", ".local/state").join("autogate"),
            claude_dir: folder("CLAUDE_CONFIG_DIR", ".claude"),
            home: home.into(),
            variables,
        }
    }
}
