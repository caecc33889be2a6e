//! `stats`, `statusline`, and the filters of `log`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BINARY, Home, run};
use crate::{Agent, MANUAL, USER_SETTINGS, WIPE, claude, home};

const JOURNAL: &str = ".local/state/autogate/journal.jsonl";

/// Two sessions, after a verdict from long ago in the first layout of the journal.
fn busy_home() -> Home {
    let home = home();
    let old = json!({
        "version": 1, "id": "abcdefgh", "time": 1_700_000_000, "host": "qwen", "session": "old", "subagent": null,
        "cwd": "/srv/old", "tool": "Read", "subject": "a.txt", "fingerprint": null, "mode": "auto", "decision": "allow",
        "certainty": "proved", "decided_by": "mode", "rule": null, "reason": "it only reads", "snapshot": null, "micros": 9,
    });
    home.write(JOURNAL, &format!("\u{feff}{old}\r\n{{\"torn"));
    for command in ["cat README.md", "touch a", "cargo test", WIPE] {
        claude(&home).runs(command);
    }
    Agent { host: "gemini", session: "two", ..claude(&home) }.runs("make");
    home
}

#[test]
fn stats_counts_by_day_project_agent_and_hazard() {
    let home = busy_home();
    let stats = home.autogate(&["stats", "--json"]).json_lines().remove(0);
    assert_eq!(["total", "allow", "deny"].map(|key| &stats[key]), [6, 5, 1]);
    assert_eq!(stats["by_day"]["2023-11-14"]["allow"], 1);
    assert_eq!(stats["by_project"]["/srv/old"]["allow"], 1);
    assert_eq!(stats["by_agent"]["claude"]["allow"], 3);
    assert_eq!(stats["by_hazard"]["irreversible-delete"]["deny"], 1);
    assert!(home.autogate(&["stats", "--agent", "gemini"]).stdout.starts_with("1 verdict, 1 prompt saved"));
}

#[test]
fn the_prompts_saved_are_those_that_manual_mode_shows() {
    let count = |settings, key: &str| {
        let home = home();
        home.write(USER_SETTINGS, settings);
        for command in ["cat README.md", "git status", "touch a", "cargo test", "frobnicate"] {
            claude(&home).runs(command);
        }
        home.autogate(&["stats", "--json"]).json_lines()[0][key].clone()
    };
    assert_eq!([count("{}", "prompts_saved"), count(MANUAL, "ask"), count(MANUAL, "prompts_saved")], [3, 3, 0]);
}

#[test]
fn each_filter_of_log_narrows_it() {
    let home = busy_home();
    for (flags, expected) in [
        ("--decision ask,DENY", &[WIPE][..]),
        ("--agent gemini", &["make"]),
        ("--session tw", &["make"]),
        ("--project /srv", &["a.txt"]),
        ("--project . --last 2", &[WIPE, "make"]),
        ("--tool read", &["a.txt"]),
        ("--hazard irreversible-delete", &[WIPE]),
        ("--since 2023-11-14 --tool Read", &["a.txt"]),
        ("--since 1h --tool Read", &[]),
        ("--text RECURSIVELY", &[WIPE]),
        ("-n 0", &[]),
    ] {
        let arguments = Vec::from_iter(["log", "--json"].into_iter().chain(flags.split(' ')));
        let entries = home.autogate(&arguments).succeeded().json_lines();
        assert_eq!(Vec::from_iter(entries.iter().flat_map(|entry| entry["subject"].as_str())), expected, "{flags}");
    }
    assert!(home.autogate(&["log", "--since", "lately"]).stderr.contains("such as 2h"));
}

#[test]
fn follow_survives_rotation_and_ends_with_its_reader() {
    let home = home();
    home.write(USER_SETTINGS, r#"{"journal": {"maxBytes": 1}}"#);
    let mut log = home.command(BINARY).args(["log", "--follow", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(log.stdout.take().unwrap()).lines();
    for number in 0..5 {
        let command = format!("echo {number}");
        claude(&home).runs(&command);
        assert_eq!(serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["subject"], command);
    }
    drop(lines);
    assert!(log.wait().unwrap().success());
}

#[test]
fn statusline_shows_the_named_session_or_else_the_latest_and_waits_for_no_input() {
    let home = busy_home();
    let line = |input: &str| run(home.command(BINARY).arg("statusline").env("NO_COLOR", "1"), input).succeeded().stdout;
    assert_eq!(line("\u{feff}{\"session_id\": \"one\"}"), "autogate: auto · 3 allowed · 0 asked · 1 denied\n");
    assert_eq!(line(r#"{"session_id": "new"}"#), "autogate: auto · 0 allowed · 0 asked · 0 denied\n");
    assert_eq!([line(""), line("{oops")], ["autogate: auto · 1 allowed · 0 asked · 0 denied\n"; 2]);

    let mut child = home.command(BINARY).arg("statusline").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let _left_open = child.stdin.take();
    assert!(child.wait().unwrap().success());
}

#[test]
fn effects_are_bounded_and_hold_no_secret_of_the_call() {
    let home = home();
    home.write("project/.env", "API_TOKEN=fromfile77\n");
    home.write("project/key", "inkeyfile3\n");
    home.write("project/go.sh", "frob $DB_PASSWORD\nfrob --password inscript9\n");
    let many = format!("touch {}", Vec::from_iter((0..50).map(|n| format!("{n}{}", "f".repeat(220)))).join(" "));
    let secret = [
        "frob --password hunter2",
        "frob $DB_PASSWORD $(cat key)",
        "frob $(cat key)",
        "source .env; frob ${API_TOKEN}",
        "sh go.sh",
    ];
    for command in secret.into_iter().chain([&*many]) {
        let payload = autogate_hosts::named("claude").unwrap();
        let payload = payload.sample_payload(&home.path("project"), &autogate::Call::shell(command));
        run(home.command(BINARY).args(["hook", "claude"]).env("DB_PASSWORD", "fromenv55"), payload).succeeded();
    }
    let journal = home.autogate(&["log", "--json"]).json_lines();
    assert_eq!(journal[0]["effects"], json!(["unknown: `frob [redacted]`"]));
    let stored = home.read(JOURNAL);
    assert!(
        ["hunter2", "fromenv55", "fromfile77", "inscript9", "inkeyfile3"].iter().all(|it| !stored.contains(it)),
        "{stored}"
    );
    assert!(journal[5]["effects"][8] == "…" && journal[5]["effects"].to_string().len() < 2000);
}

#[test]
fn a_failure_does_not_rotate_a_journal_that_the_user_keeps_large() {
    let home = home();
    claude(&home).runs("make");
    let journal = std::fs::File::options().append(true).open(home.path(JOURNAL)).unwrap();
    journal.set_len(17 << 20).unwrap();
    home.write(USER_SETTINGS, r#"{"journal": {"maxBytes": 1000000000},"#);
    claude(&home).runs("make");
    run(home.command(BINARY).args(["hook", "claude"]), "{");
    assert!(!home.path(".local/state/autogate/journal.1.jsonl").exists());
}
