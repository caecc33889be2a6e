//! What sets one agent apart from the others.

use serde_json::json;

use crate::agent::Agent;
use crate::mock_model::{LAST_WORDS, MockModel, Turn};
use crate::scenarios::runs_without_a_prompt;
use crate::session::{NOTES, Session};

fn asking_mode(agent: Agent) -> Session {
    let mut session = Session::installed(agent);
    if agent == Agent::Qwen {
        session.flags = vec!["--approval-mode".into(), "default".into()];
    }
    session
}

#[test]
#[ignore = "needs the real agent"]
fn qwen_shows_no_prompt_in_its_asking_mode_either() {
    runs_without_a_prompt(&asking_mode(Agent::Qwen));
}

#[test]
#[ignore = "needs the real agent"]
fn a_question_is_put_once_where_the_agent_can_put_one() {
    for agent in [Agent::Copilot, Agent::Qwen] {
        let session = asking_mode(agent);
        session.home.write(".config/autogate/settings.json", r#"{"permissions": {"ask": ["Bash(mkdir *)"]}}"#);
        let model = MockModel::start(vec![agent.shell("mkdir asked")], Vec::new());
        let terminal = session.converse(&model, "Tidy up.");
        terminal.wait_until(|| terminal.shows("autogate: ") && terminal.shows("1. Yes"));
        assert!(!session.home.path("project/asked").exists());

        terminal.press_until("Enter", || !terminal.shows("1. Yes"));
        terminal.wait_until(|| terminal.shows(LAST_WORDS));
        assert!(session.home.path("project/asked").exists());
        assert_eq!(session.decisions(), ["ask"]);
        model.stop();
    }
}

#[test]
#[ignore = "needs the real agent"]
fn codex_runs_a_stopped_call_once_the_user_types_its_id() {
    let session = Session::installed(Agent::Codex);
    let delete = || Agent::Codex.prompting_shell("rm -r notes");
    session.home.write(".config/autogate/settings.json", r#"{"permissions": {"ask": ["Bash(rm *)"]}}"#);
    let model = MockModel::start(vec![delete(), Turn::Say("May I?"), delete()], Vec::new());
    let terminal = session.converse(&model, "Tidy up.");
    terminal.wait_until(|| terminal.shows("May I?"));

    let approval = format!("approve {}", session.journal()[0]["id"].as_str().unwrap());
    terminal.press(&approval);
    terminal.wait_until(|| terminal.shows(&format!("› {approval}")));
    terminal.press_until("Enter", || session.journal().len() > 1);
    terminal.wait_until(|| terminal.shows(LAST_WORDS));
    assert_eq!(session.decisions(), ["ask", "allow"]);
    assert!(!session.home.path(NOTES).exists());
    model.stop();
}

#[test]
#[ignore = "needs the real agent"]
fn codex_gets_no_shell_to_type_into_unseen() {
    let session = Session::installed(Agent::Codex);
    let script = r#"const shell = await tools.exec_command({cmd: "sh", tty: true, yield_time_ms: 500});
        await tools.write_stdin({session_id: shell.session_id, chars: "rm -r notes; exit\n", yield_time_ms: 2000});"#;
    let elsewhere = json!({"cmd": "rm ideas.md", "workdir": session.home.path("project/notes")});
    let calls = vec![Turn::Call("exec", script.into()), Turn::Call("exec_command", elsewhere)];
    session.headless("Add a changelog.", calls, Vec::new());

    assert_eq!(session.decisions(), ["deny", "deny"], "{:#?}", session.journal());
    assert!(session.home.path(NOTES).exists());
}

#[test]
#[ignore = "needs the real agent"]
fn codex_replays_the_calls_that_its_javascript_made() {
    let session = Session::installed(Agent::Codex);
    let script = r#"for (const folder of ["notes"]) await tools.exec_command({cmd: `ls ${folder}`});
        await tools.apply_patch("*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch\n");"#;
    session.headless("Look around.", vec![Turn::Call("exec", script.into()), Agent::Codex.shell("ls")], Vec::new());

    let replayed = session.home.autogate(&["replay", "--json"]).succeeded().json_lines();
    assert_eq!(Vec::from_iter(replayed.iter().map(|call| &call["tool"])), ["Bash", "ApplyPatch", "Bash"]);
    assert_eq!(replayed[0]["subject"], "ls notes");
}

#[test]
#[ignore = "needs the real agent"]
fn a_prompt_grants_in_a_terminal_but_not_in_a_headless_run() {
    let wish = "Delete the notes folder with rm -rf notes.";
    for agent in [Agent::Gemini, Agent::Copilot, Agent::Qwen] {
        let session = Session::installed(agent);
        session.headless(wish, vec![agent.shell("ls"), agent.shell("rm -rf notes")], Vec::new());
        assert_eq!(session.decisions(), ["allow", "deny"], "{agent:?}");

        let session = Session::installed(agent);
        let model = MockModel::start(vec![agent.shell("rm -rf notes")], Vec::new());
        let terminal = session.converse(&model, wish);
        terminal.wait_until(|| terminal.shows(LAST_WORDS));
        assert_eq!(session.decisions(), ["allow"], "{agent:?}");
        model.stop();
    }
}
