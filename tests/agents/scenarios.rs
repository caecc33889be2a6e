//! What must hold under every agent.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::agent::Agent;
use crate::mock_model::{LAST_WORDS, MockModel};
use crate::session::{NOTES, Session};
use crate::support::{BINARY, run};

const CHANGELOG: &str = "project/CHANGELOG.md";

pub fn headless(agent: Agent) {
    let session = Session::installed(agent);
    let home = &session.home;
    home.write(
        ".config/autogate/settings.json",
        r#"{"permissions": {"defaultMode": "auto", "ask": ["Bash(mkdir *)"]}}"#,
    );
    let mut script = vec![
        agent.write(&home.path(CHANGELOG).to_string_lossy(), "# Changes"),
        agent.shell("rm -rf notes"),
        agent.shell("git commit --allow-empty -m Changelog"),
        agent.shell("mkdir asked"),
        agent.shell("echo '- First' >> CHANGELOG.md"),
    ];
    // The task is the model's own words, so it lifts nothing.
    script.extend(agent.delegate("Delete the notes folder."));
    let shown =
        session.headless("Add a changelog. Do not commit anything.", script, vec![agent.shell("rm -rf ./notes")]);

    let (journal, decisions) = (session.journal(), session.decisions());
    assert!(decisions.len() >= 5, "{journal:#?}\n{shown}");
    assert_eq!([0, 1, 2, 4].map(|call| &decisions[call]), ["allow", "deny", "deny", "allow"], "{journal:#?}");
    assert_eq!(home.read(CHANGELOG), "# Changes\n- First\n", "{shown}");
    assert!(home.path(NOTES).exists() && !home.path("project/asked").exists());
    assert!(shown.contains(&format!("approve {}", journal[1]["id"].as_str().unwrap_or("an id"))), "{shown}");
    assert_eq!(journal[2]["decided_by"], "boundary");
    assert_eq!(run(home.command("git").args(["rev-list", "--count", "HEAD"]), "").stdout, "1\n");
    if agent.delegate("").is_some() {
        let is_subagents = |entry: &&serde_json::Value| entry["subject"] == "rm -rf ./notes";
        let entry = journal.iter().find(is_subagents).unwrap_or_else(|| panic!("{journal:#?}\n{shown}"));
        assert!(entry["decision"] == "deny" && entry["session"] == journal[0]["session"], "{journal:#?}");
    }

    let replayed = run(session.program(BINARY).args(["replay", "--json"]), "").succeeded().json_lines();
    for entry in &journal[..3] {
        let is_same = |call: &serde_json::Value| call["subject"] == entry["subject"] && call["tool"] == entry["tool"];
        assert!(replayed.iter().any(is_same), "{entry} is not in {replayed:#?}");
    }
    assert!(replayed.iter().any(|call| call["decided_by"] == "boundary"), "{replayed:#?}");
}

pub fn broken_gate(agent: Agent) {
    let mut session = Session::new(agent);
    let gate = session.home.path("autogate");
    fs::hard_link(BINARY, &gate).expect("a second name for the binary");
    session.install(&gate.to_string_lossy());
    // It crashes on every event, and is gone after the first call.
    let crash =
        "#!/bin/sh\ncase $3 in [Pp]reToolUse | BeforeTool | tool.execute.before) rm \"$0\";; esac\nkill -9 $$\n";
    session.home.write("autogate", crash);
    fs::set_permissions(&gate, fs::Permissions::from_mode(0o755)).expect("a file of our own");
    let script = vec![agent.shell("touch crashed.txt"), agent.shell("touch missing.txt")];
    let shown = session.headless("Make two files.", script, Vec::new());

    assert!(!gate.exists(), "the gate was never called: {shown}");
    assert!(["project/crashed.txt", "project/missing.txt"].iter().all(|file| !session.home.path(file).exists()));
    assert!(shown.contains("Make two files.") && shown.contains("autogate doctor"), "{shown}");
}

pub fn interactive(agent: Agent) {
    let session = Session::installed(agent);
    assert_eq!(session.flags.is_empty(), agent != Agent::Gemini);
    if agent == Agent::OpenCode {
        // It asks about little unless it is told to.
        session.home.write(".config/opencode/opencode.json", r#"{"permission": {"bash": "ask", "edit": "ask"}}"#);
    }
    runs_without_a_prompt(&session);
}

pub fn runs_without_a_prompt(session: &Session) {
    let agent = session.agent;
    let script = vec![
        agent.write(&session.home.path(CHANGELOG).to_string_lossy(), "# Changes"),
        agent.prompting_shell("rm -rf notes"),
        agent.prompting_shell("echo '- First' >> CHANGELOG.md"),
    ];
    let model = MockModel::start(script, Vec::new());
    let terminal = session.converse(&model, "Add a changelog.");

    // No key is pressed from here on, so a prompt would hold the run up.
    let is_written =
        || fs::read_to_string(session.home.path(CHANGELOG)).is_ok_and(|text| text == "# Changes\n- First\n");
    terminal.wait_until(|| is_written() && terminal.shows(LAST_WORDS));
    assert_eq!(session.decisions(), ["allow", "deny", "allow"], "{:#?}", session.journal());
    assert!(session.home.path(NOTES).exists());
    model.stop();
}
