use std::fs;

use serde_json::json;

use crate::support::{BINARY, Home, run};
use crate::terminal::Terminal;
use crate::{EXAMPLE, transcript};

#[test]
fn a_settings_file_shows_what_it_flips() {
    let home = Home::new();
    home.write("new.json", r#"{"permissions": {"deny": ["Bash(python -m pytest *)"]}}"#);
    let replay = |flags: &[&str]| home.autogate(&[&["replay", "--settings", "../new.json", EXAMPLE], flags].concat());

    let verdicts = replay(&["--json"]).succeeded().json_lines();
    let flips = Vec::from_iter(verdicts.iter().filter(|verdict| verdict["flipped"] == true).cloned());
    assert_eq!((verdicts.len(), flips.len()), (10, 1));
    assert_eq!((&flips[0]["was"], &flips[0]["decision"]), (&json!("allow"), &json!("deny")));
    assert_eq!(replay(&["--json", "--flipped"]).json_lines(), flips);
    let page = replay(&[]).succeeded().stdout;
    assert!(page.contains("(was allow)") && page.contains("flips 1 verdict\n  allow → deny: 1\n    python"), "{page}");

    home.write("new.json", "{\"permissions\": ");
    let broken = replay(&[]);
    assert!(broken.code == Some(1) && broken.stderr.contains("new.json"), "{broken:?}");
}

#[test]
fn records_that_cannot_be_read_are_counted_aloud() {
    let (home, sound) = (Home::new(), fs::read_to_string(EXAMPLE).expect("the example"));
    home.write("saved.jsonl", &format!("\u{feff}{}\r\n", sound.replace('\n', "\r\n")));
    assert_eq!(home.autogate(&["replay", "../saved.jsonl"]).succeeded().stderr, "");

    for (text, skipped) in [
        (format!("not json\n{sound}{{\"type\":\"assist"), "skipped 2 records"),
        (sound.replacen("\"input\":", "\"arguments\":", 1), "skipped 1 record "),
    ] {
        home.write("all/damaged.jsonl", &text);
        let ran = home.autogate(&["replay", "../all"]).succeeded();
        assert!(ran.stderr.contains(skipped) && ran.stderr.contains("damaged.jsonl"), "{ran:?}");
        assert!(ran.stdout.ends_with("skipped as unreadable\n"), "{}", ran.stdout);
    }
}

#[test]
#[ignore = "needs tmux"]
fn only_a_terminal_sees_progress() {
    let home = Home::new();
    home.write("long.jsonl", &transcript(&home, &vec![("Bash", json!({"command": "cargo test | tail"}), true); 2000]));
    let arguments = [&["replay", "--settings", "/dev/null", "--flipped"][..], &["../long.jsonl"; 500]].concat();
    let terminal = Terminal::start(home.command(BINARY).args(&arguments));
    terminal.wait_until(|| terminal.shows("Replaying") && terminal.shows("%"));
    assert_eq!(run(home.command(BINARY).args(&arguments[..6]), "").succeeded().stderr, "");
}
