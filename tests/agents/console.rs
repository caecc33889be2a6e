//! The console beside a real agent.

use crate::agent::Agent;
use crate::mock_model::{LAST_WORDS, MockModel, Turn};
use crate::session::{NOTES, Session};
use crate::support::BINARY;
use crate::terminal::Terminal;

fn console(session: &Session) -> Terminal {
    let console = Terminal::start(session.home.command(BINARY).arg("watch"));
    console.wait_until(|| console.shows("Recently denied"));
    console
}

#[test]
#[ignore = "needs the real agent"]
fn a_retry_and_a_mode_switch_change_claude_codes_next_verdict() {
    let session = Session::installed(Agent::Claude);
    let bash = |command| Agent::Claude.shell(command);
    let script =
        vec![bash("rm -rf notes"), Turn::Say("Refused."), bash("rm -rf notes"), Turn::Say("Gone."), bash("touch late")];
    let model = MockModel::start(script, Vec::new());
    let (console, claude) = (console(&session), session.converse(&model, "Add a changelog."));
    let say = |message: &str| {
        let calls = session.journal().len();
        claude.press_until(message, || claude.shows(message));
        claude.press_until("Enter", || session.journal().len() > calls);
    };

    claude.wait_until(|| claude.shows("Refused."));
    console.press("2");
    console.wait_until(|| console.shows("1 of 1"));
    console.press("r");
    console.wait_until(|| console.shows("✓ approved"));
    say("Carry on.");
    claude.wait_until(|| claude.shows("Gone."));
    assert!(!session.home.path(NOTES).exists());

    console.press("BTab");
    console.wait_until(|| console.shows(" default mode  claude"));
    say("And the rest.");
    claude.wait_until(|| claude.shows("Do you want to"));
    assert_eq!(session.decisions(), ["deny", "allow", "ask"]);
    assert!(!session.home.path("project/late").exists());
    model.stop();
}

#[test]
#[ignore = "needs the real agent"]
fn the_console_answers_an_ask_for_codex() {
    let session = Session::installed(Agent::Codex);
    session.home.autogate(&["config", "set", "permissions.ask", "Bash(mkdir *)"]).succeeded();
    let script = vec![Agent::Codex.shell("cat README.md"), Agent::Codex.prompting_shell("mkdir asked")];
    let model = MockModel::start(script, Vec::new());
    let (console, codex) = (console(&session), session.converse(&model, "Add a changelog."));

    console.wait_until(|| console.shows("codex asks"));
    console.press("y");
    codex.wait_until(|| codex.shows(LAST_WORDS));
    assert_eq!(session.decisions(), ["allow", "allow"]);
    assert!(session.home.path("project/asked").exists());
    model.stop();
}
