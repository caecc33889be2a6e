//! The console in a real terminal, and the other commands that read the journal, beside real hook processes.

mod asks;
mod observing;
mod reading;
mod steering;
#[path = "../support/mod.rs"]
mod support;
#[path = "../agents/terminal.rs"]
#[allow(dead_code, reason = "the console drops no keys")]
mod terminal;

use autogate::Decision;
use serde_json::{Value, json};

use self::support::{BINARY, Home, run};
use self::terminal::Terminal;

const USER_SETTINGS: &str = ".config/autogate/settings.json";
const MANUAL: &str = r#"{"permissions": {"defaultMode": "default"}}"#;
/// Stopped in auto, as it loses work that git does not have.
const WIPE: &str = "rm -rf notes";

/// One session of an agent, which sends its events to a hook process each.
#[derive(Clone, Copy)]
struct Agent<'a> {
    home: &'a Home,
    host: &'static str,
    session: &'static str,
    host_mode: &'static str,
}

fn home() -> Home {
    let home = Home::new();
    home.write("project/notes/ideas.md", "Years of ideas.\n");
    home
}

fn claude(home: &Home) -> Agent<'_> {
    Agent { home, host: "claude", session: "one", host_mode: "default" }
}

impl Agent<'_> {
    fn send(self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.session.into();
        payload["permission_mode"] = self.host_mode.into();
        payload["cwd"] = json!(self.home.path("project"));
        run(self.home.command(BINARY).args(["hook", self.host, event]), payload.to_string()).succeeded().stdout
    }

    fn hears(self, prompt: &str) {
        self.send("UserPromptSubmit", json!({ "prompt": prompt }));
    }

    /// What the host takes from the hook's reply, where silence leaves the call to the host.
    fn runs(self, command: &str) -> Decision {
        let (event, tool) =
            if self.host == "gemini" { ("BeforeTool", "run_shell_command") } else { ("PreToolUse", "Bash") };
        let reply = self.send(event, json!({"tool_name": tool, "tool_input": {"command": command}}));
        autogate_hosts::named(self.host).expect("a host").decision_in(&reply).unwrap_or(Decision::Defer)
    }
}

fn console(home: &Home) -> Terminal {
    let console = Terminal::start(home.command(BINARY).arg("watch"));
    console.expect("Recently denied");
    console
}

impl Terminal {
    #[track_caller]
    fn expect(&self, text: &str) {
        self.wait_until(|| self.shows(text));
    }

    /// Presses a key, and waits for what it brings.
    #[track_caller]
    fn key(&self, key: &str, outcome: &str) {
        self.press(key);
        self.expect(outcome);
    }
}
