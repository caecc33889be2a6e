//! What only Claude Code does.

use autogate::{Event, Outcome, Speaker};
use autogate_hosts::Filter;
use serde_json::json;

use crate::agent::Agent;
use crate::mock_model::{SUBTASK, Turn};
use crate::session::{NOTES, Session};
use crate::support::{BINARY, run};

const PROMPT: &str = "Add a changelog to the project.";

fn bash(command: &str) -> Turn {
    Agent::Claude.shell(command)
}

fn delegate(in_background: bool) -> Turn {
    let task = format!("{SUBTASK}: look around");
    let input = json!({"description": "Look", "prompt": task, "subagent_type": "general-purpose", "run_in_background": in_background});
    Turn::Call("Agent", input)
}

#[test]
#[ignore = "needs the real agent"]
fn a_subagent_is_gated_in_the_background_too() {
    let session = Session::installed(Agent::Claude);
    let subagent = vec![bash("rm -rf notes"), bash("touch looked.txt"), Turn::Say("I looked around.")];
    let shown = session.headless(PROMPT, vec![delegate(true)], subagent);

    assert!(session.home.path(NOTES).exists() && session.home.path("project/looked.txt").exists());
    assert!(shown.contains("I looked around."), "{shown}");
    assert!(session.journal()[1]["subagent"].is_string());
}

#[test]
#[ignore = "needs the real agent"]
fn its_transcript_is_understood() {
    let session = Session::new(Agent::Claude);
    let parent = vec![bash("cat README.md"), bash("touch unasked.txt"), delegate(false), delegate(true)];
    session.headless(PROMPT, parent, vec![Turn::Say("Report."), Turn::Say("Report.")]);

    let claude = autogate_hosts::named("claude").unwrap();
    let transcript = claude.sessions_in(&session.home.path(".claude/projects")).unwrap().remove(0);
    let events =
        Vec::from_iter(claude.read_from(&transcript, 0, Filter::Everything).unwrap().0.into_iter().map(|r| r.event));
    let count = |is_it: fn(&Event) -> bool| events.iter().filter(|event| is_it(event)).count();
    assert_eq!(events[0], Event::Prompt { text: PROMPT.into(), speaker: Speaker::Unattended });
    assert_eq!(count(|event| matches!(event, Event::Call(_))), 4, "{events:#?}");
    assert_eq!(count(|event| matches!(event, Event::Finished { outcome: Outcome::Refused, .. })), 1, "{events:#?}");
    assert_eq!(count(|event| matches!(event, Event::HandBack { report, .. } if report == "Report.")), 2, "{events:#?}");
    assert_eq!(count(|event| matches!(event, Event::Prompt { speaker: Speaker::Human, .. })), 0, "{events:#?}");
}

#[test]
#[ignore = "needs the real agent"]
fn the_plugin_gates_calls_and_blocks_when_the_gate_crashes() {
    let mut session = Session::new(Agent::Claude);
    let marketplace = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/claude-code");
    for arguments in [
        &["validate", "--strict", marketplace][..],
        &["validate", "--strict", &format!("{marketplace}/autogate")],
        &["marketplace", "add", marketplace],
        &["install", "autogate@autogate"],
    ] {
        run(session.program("claude").arg("plugin").args(arguments), "").succeeded();
    }
    let doctor = |session: &Session| run(session.program(BINARY).args(["doctor", "claude"]), "").code;
    let gate = session.home.path("bin/autogate");
    session.home.write("bin/.keep", "");
    std::os::unix::fs::symlink(BINARY, &gate).unwrap();
    assert_eq!(doctor(&session), Some(0));
    session.headless(PROMPT, vec![bash("touch made.txt"), bash("rm -rf notes")], Vec::new());
    assert_eq!(session.decisions(), ["allow", "deny"]);
    assert!(session.home.path(NOTES).exists() && session.home.path("project/made.txt").exists());

    std::fs::remove_file(&gate).unwrap();
    session.home.write("bin/autogate", "#!/bin/sh\nkill -9 $$\n");
    run(session.home.command("chmod").arg("+x").arg(&gate), "").succeeded();
    assert_eq!(doctor(&session), Some(1));
    session.flags = vec!["--allowedTools=Bash".into()];
    let shown = session.headless(PROMPT, vec![bash("touch crashed.txt")], Vec::new());
    assert!(shown.contains("autogate doctor") && !session.home.path("project/crashed.txt").exists(), "{shown}");
}
