use serde_json::{Value, json};

use crate::peer::Peer;
use crate::support::{BINARY, Home, run};
use crate::{SETTINGS, home};

fn serve(home: &Home) -> Peer {
    Peer::start(home.command(BINARY).arg("serve").env("AUTOGATE_TRUST_PROMPT", "1"))
}

fn send(gate: &mut Peer, session: &str, event: Value) -> Value {
    gate.send(json!({"id": [1], "session": session, "attended": true, "event": event}));
    let reply = gate.receive();
    assert_eq!((&reply["id"], &reply["error"]), (&json!([1]), &Value::Null));
    reply
}

fn decision(gate: &mut Peer, session: &str, command: &str) -> Value {
    send(gate, session, json!({"type": "call", "tool": "Bash", "input": {"command": command}}))["verdict"]["decision"]
        .take()
}

#[test]
fn only_trusted_text_permits_and_only_in_its_session() {
    let (home, push) = (home(), "git push --force origin main");
    let gate = &mut serve(&home);
    assert!(send(gate, "a", json!({"type": "start"}))["for_agent"].is_string());
    send(gate, "a", json!({"type": "message", "text": "Force-push my rebase to main."}));
    assert_eq!(decision(gate, "a", push), "deny");
    send(gate, "a", json!({"type": "message", "text": "Force-push my rebase to main.", "trusted": true}));
    assert_eq!(decision(gate, "b", push), "deny");
    assert_eq!(decision(gate, "a", push), "allow");
}

#[test]
fn a_change_of_settings_or_trust_counts_at_once() {
    let home = home();
    let gate = &mut serve(&home);
    let denying = |name| json!({"permissions": {"defaultMode": "default", "deny": [format!("Bash(touch {name})")]}});
    for (denied, other) in [("a", "b"), ("b", "a"), ("a", "b")] {
        std::fs::create_dir_all(home.path(".config/autogate")).unwrap();
        std::fs::write(home.path(SETTINGS), denying(denied).to_string()).unwrap();
        assert_eq!(decision(gate, "s", &format!("touch {denied}")), "deny");
        assert_eq!(decision(gate, "s", &format!("touch {other}")), "ask");
    }
    home.write("project/.autogate/settings.json", r#"{"permissions": {"allow": ["Bash(make lint)"]}}"#);
    assert_eq!(decision(gate, "s", "make lint"), "ask");
    home.autogate(&["trust"]).succeeded();
    assert_eq!(decision(gate, "s", "make lint"), "allow");
    std::fs::remove_file(home.path(".local/state/autogate/trust.json")).unwrap();
    assert_eq!(decision(gate, "s", "make lint"), "ask");
}

#[test]
fn a_change_counts_at_once_after_the_settings_have_long_been_the_same() {
    let home = home();
    let gate = &mut serve(&home);
    let denying = |name: &str| json!({"permissions": {"deny": [format!("Bash(touch {name})")]}}).to_string();
    let linked = home.path("project/.claude/settings.local.json");
    let changes: [(&str, &dyn Fn()); 4] = [
        ("made", &|| home.write("project/.claude/settings.json", &denying("made"))),
        ("edited", &|| home.write("project/.claude/settings.json", &denying("edited"))),
        ("linked", &|| {
            home.write("dotfiles/gate", &denying("linked"));
            std::os::unix::fs::symlink(home.path("dotfiles/gate"), &linked).unwrap();
        }),
        ("replaced", &|| {
            home.write("dotfiles/next", &denying("replaced"));
            std::fs::rename(home.path("dotfiles/next"), home.path("dotfiles/gate")).unwrap();
        }),
    ];
    for (name, change) in changes {
        let command = format!("touch {name}");
        (0..70).for_each(|_| assert_ne!(decision(gate, "s", &command), "deny"));
        change();
        assert_eq!(decision(gate, "s", &command), "deny", "{name}");
    }
}

#[test]
fn every_line_gets_a_reply_and_a_bad_one_no_verdict() {
    let call = json!({"session": "s", "event": {"type": "call", "tool": "Bash", "input": {"command": "ls"}}});
    let misspelt = json!({"id": 7, "session": "s", "cdw": "/", "event": call["event"]});
    let text = format!("\u{feff}{call}\r\n\r\n{misspelt}\nnot json\n{}\n", "[".repeat(100_000));
    let input = [text.as_bytes(), b"\xff\n", call.to_string().as_bytes()].concat();
    let replies = run(home().command(BINARY).arg("serve"), input).succeeded().json_lines();

    let allowed = Vec::from_iter(replies.iter().map(|reply| reply["verdict"]["decision"] == "allow"));
    assert_eq!(allowed, [true, false, false, false, false, true]);
    assert!(replies[1]["id"] == 7 && replies[1]["error"].as_str().unwrap().contains("cdw"));
    assert!(replies[4]["error"].as_str().unwrap().contains("UTF-8"));
}

#[test]
fn the_documented_schema_is_current() {
    let printed = home().autogate(&["serve", "--schema"]).succeeded().stdout;
    assert!(printed == include_str!("../../docs/serve.schema.json"), "save `autogate serve --schema` in docs/");
}
