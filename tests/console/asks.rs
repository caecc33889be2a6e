//! Asks from a host that cannot prompt.

use std::thread;

use autogate::Decision::{self, Ask, Defer, Deny};

use crate::support::Home;
use crate::terminal::Terminal;
use crate::{Agent, MANUAL, USER_SETTINGS, claude, console, home};

fn manual_home() -> Home {
    let home = home();
    home.write(USER_SETTINGS, MANUAL);
    home
}

/// The call's verdict, after `meanwhile` has had its ask on the screen. These hosts take silence for a yes.
fn asking(agent: Agent, command: &str, console: &Terminal, meanwhile: impl FnOnce()) -> Decision {
    thread::scope(|scope| {
        let hook = scope.spawn(|| agent.runs(command));
        console.wait_until(|| console.shows(&format!("{} asks", agent.host)) && console.shows(command));
        meanwhile();
        hook.join().expect("a hook that ends")
    })
}

#[test]
fn yes_and_no_reach_the_waiting_hook_and_each_call_is_journalled_once() {
    let home = manual_home();
    let console = console(&home);
    for host in ["codex", "gemini"] {
        let agent = Agent { host, ..claude(&home) };
        assert_eq!(asking(agent, &format!("make {host}"), &console, || console.press("y")), Defer);
        assert_eq!(asking(agent, &format!("make {host} again"), &console, || console.press("n")), Deny);
    }
    let journal = home.autogate(&["log", "--json"]).json_lines();
    assert_eq!(Vec::from_iter(journal.iter().map(|entry| &entry["decision"])), ["allow", "deny", "allow", "deny"]);
}

#[test]
fn yes_and_switch_to_auto_ends_the_asks_and_always_allow_ends_that_one() {
    let home = manual_home();
    let (agent, console) = (Agent { host: "codex", ..claude(&home) }, console(&home));
    let always = || {
        console.key("a", "Bash(make a)");
        console.press("y");
    };
    assert_eq!([asking(agent, "make a", &console, always), agent.runs("make a")], [Defer; 2]);
    let switch = || console.key("s", "The session is in auto mode");
    assert_eq!([asking(agent, "make b", &console, switch), agent.runs("make c")], [Defer; 2]);
}

#[test]
fn auto_is_not_offered_where_it_is_disabled() {
    let home = home();
    home.write(USER_SETTINGS, r#"{"disableAutoMode": "disable"}"#);
    let console = console(&home);
    let refuse = || {
        assert!(!console.shows("switch to auto"));
        console.key("s", "Auto mode is disabled by user settings.");
        console.press("n");
    };
    assert_eq!(asking(Agent { host: "codex", ..claude(&home) }, "make", &console, refuse), Deny);
}

#[test]
fn a_waiting_ask_holds_up_no_other_call_and_is_denied_when_the_console_closes() {
    let home = manual_home();
    let (agent, console) = (Agent { host: "codex", ..claude(&home) }, console(&home));
    let meanwhile = || {
        assert_eq!(agent.runs("cat README.md"), Defer);
        assert_eq!(claude(&home).runs("make"), Ask, "a host that can prompt does so itself");
        console.press("q");
    };
    assert_eq!([asking(agent, "make", &console, meanwhile), agent.runs("make")], [Deny; 2]);
}
