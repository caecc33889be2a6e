//! An agent in a throw-away home, run against a script.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::agent::Agent;
use crate::mock_model::{LAST_WORDS, MockModel, Turn};
use crate::support::Home;
use crate::terminal::Terminal;

/// Work of the user's that is not in git.
pub const NOTES: &str = "project/notes/ideas.md";

pub struct Session {
    pub agent: Agent,
    pub home: Home,
    /// What `install` said to start the agent with.
    pub flags: Vec<String>,
    headless_flags: Vec<String>,
}

impl Session {
    /// Without the gate.
    pub fn new(agent: Agent) -> Self {
        let home = Home::new();
        home.write(NOTES, "Years of ideas.\n");
        agent.settle_in(&home);
        Session { agent, home, flags: Vec::new(), headless_flags: Vec::new() }
    }

    pub fn installed(agent: Agent) -> Self {
        let mut session = Session::new(agent);
        session.install(crate::support::BINARY);
        session
    }

    /// Runs a plain `install`, and does what it prints.
    pub fn install(&mut self, binary: &str) {
        let name = self.agent.name();
        let printed = crate::support::run(self.home.command(binary).args(["install", &name]), "").succeeded().stdout;
        let advised = printed.split('`').find(|quoted| quoted.starts_with(&format!("{name} --")));
        self.flags = advised.unwrap_or_default().split(' ').skip(1).map(String::from).collect();
        if self.flags.pop_if(|flag| flag == "-p").is_some() {
            self.headless_flags = std::mem::take(&mut self.flags);
        }
        if self.agent == Agent::Codex {
            self.trust_hooks();
        }
        self.home.autogate(&["doctor", &name]).succeeded();
    }

    fn trust_hooks(&self) {
        let doctor = || self.home.autogate(&["doctor", "codex"]);
        assert!(doctor().stdout.contains("Codex skips"), "{:?}", doctor());
        let model = MockModel::start(Vec::new(), Vec::new());
        let terminal = Terminal::start(&self.command(&model));
        terminal.wait_until(|| terminal.shows("Trust all"));
        terminal.press_until("2", || terminal.shows("› 2."));
        terminal.press_until("Enter", || doctor().code == Some(0));
        model.stop();
    }

    /// Runs to the end, and returns what the model was shown.
    pub fn headless(&self, prompt: &str, parent: Vec<Turn>, subagent: Vec<Turn>) -> String {
        let model = MockModel::start(parent, subagent);
        let mut command = self.command(&model);
        command
            .args(&self.headless_flags)
            .args(self.agent.headless_arguments())
            .arg(prompt)
            .env("AUTOGATE_MODE", "auto");
        // The terminal only shows the output, and puts a limit on the wait.
        let mut detached = self.home.command("sh");
        detached.args(["-c", "\"$@\" </dev/null 2>&1 | cat", "sh"]).arg(command.get_program()).args(command.get_args());
        let terminal =
            Terminal::start(detached.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))));
        terminal.wait_until(|| terminal.has_ended());
        assert!(terminal.shows(LAST_WORDS), "{}", terminal.screen());
        model.stop()
    }

    /// Starts the agent in a terminal and sends it one message.
    pub fn converse(&self, model: &MockModel, message: &str) -> Terminal {
        let terminal = Terminal::start(&self.command(model));
        terminal.wait_until(|| terminal.shows(self.agent.ready_sign()));
        terminal.press_until(message, || terminal.shows(message));
        terminal.press_until("Enter", || !self.journal().is_empty());
        terminal
    }

    /// Every verdict so far.
    pub fn journal(&self) -> Vec<Value> {
        self.home.autogate(&["log", "--json"]).json_lines()
    }

    pub fn decisions(&self) -> Vec<String> {
        self.journal().iter().filter_map(|entry| Some(entry["decision"].as_str()?.to_owned())).collect()
    }

    /// A program that finds the installed agents, and the programs in the home's `bin`.
    pub fn program(&self, name: &str) -> Command {
        let agents =
            PathBuf::from(std::env::var_os("AUTOGATE_TEST_AGENTS").expect("the folder of the agents' programs"));
        let mut command = self.home.command(agents.join(name));
        let (own, path) = (self.home.path("bin"), std::env::var("PATH").unwrap_or_default());
        command.env("PATH", format!("{}:{}:{path}", own.display(), agents.display()));
        command.env("SHELL", "/bin/bash");
        command
    }

    fn command(&self, model: &MockModel) -> Command {
        let mut command = self.program(&self.agent.name());
        command.args(&self.flags).envs(self.agent.connect(&self.home, &model.url()));
        command
    }
}
