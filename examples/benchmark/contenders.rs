//! The gates that are compared, and how the others are installed from their registries.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It gives no answers, and only shows what starting a process costs.
    Idle,
    /// It approves calls, so its silence leaves the user with a prompt.
    Approves,
    /// It only blocks calls, so its silence lets them through.
    Blocks,
}

pub struct Contender {
    pub title: String,
    pub argv: Vec<OsString>,
    pub kind: Kind,
    /// It takes about a tenth of a second, and gets only a sample of the calls.
    pub is_slow: bool,
}

pub struct Peer {
    pub name: &'static str,
    version: &'static str,
    /// A shell command, run in the peers' folder with the version as `$1`.
    install: &'static str,
    /// The program, under that folder, and its arguments.
    hook: &'static [&'static str],
    kind: Kind,
    is_slow: bool,
}

pub const PEERS: [Peer; 4] = [
    Peer {
        name: "rippy",
        version: "0.2.6",
        install: "cargo install --locked --root . rippy-cli@$1",
        hook: &["bin/rippy", "--mode", "claude"],
        kind: Kind::Approves,
        is_slow: false,
    },
    Peer {
        name: "safe-chains",
        version: "0.241.2",
        install: "cargo install --locked --root . safe-chains@$1",
        hook: &["bin/safe-chains"],
        kind: Kind::Approves,
        is_slow: true,
    },
    Peer {
        name: "nah",
        version: "0.11.0",
        install: r#"python3 -m venv python && python/bin/pip install "nah[config]==$1""#,
        hook: &["python/bin/nah", "_claude-hook"],
        kind: Kind::Approves,
        is_slow: true,
    },
    Peer {
        name: "cc-safety-net",
        version: "2.4.5",
        install: "npm install --ignore-scripts --prefix . cc-safety-net@$1",
        hook: &["node_modules/.bin/cc-safety-net", "hook", "--coding-cli"],
        kind: Kind::Blocks,
        is_slow: true,
    },
];

impl Peer {
    /// Installs it, unless it is there already.
    pub fn in_folder(&self, folder: &Path) -> anyhow::Result<Contender> {
        let program = folder.join(self.hook[0]);
        if !program.exists() {
            let mut shell = Command::new("sh");
            shell.args(["-c", self.install, "sh", self.version]).current_dir(folder).stdout(io::stderr());
            ensure!(shell.status()?.success(), "cannot install {}", self.name);
        }
        Ok(Contender {
            title: format!("{} {}", self.name, self.version),
            argv: [program.into()].into_iter().chain(self.hook[1..].iter().map(Into::into)).collect(),
            kind: self.kind,
            is_slow: self.is_slow,
        })
    }
}

impl Contender {
    pub fn autogate(binary: &Path) -> Self {
        let argv = vec![binary.into(), "hook".into(), "claude".into()];
        Contender { title: "autogate".into(), argv, kind: Kind::Approves, is_slow: false }
    }

    pub fn idle() -> Self {
        Contender { title: "`true`".into(), argv: vec!["/usr/bin/true".into()], kind: Kind::Idle, is_slow: false }
    }
}
