//! `observeOnly`.

use autogate::Decision::{Ask, Defer, Deny};
use serde_json::json;

use crate::support::{BINARY, Home, run};
use crate::{USER_SETTINGS, WIPE, claude, console, home};

const ON: &str = r#"{"observeOnly": true}"#;

fn observed_home() -> Home {
    let home = home();
    home.write(USER_SETTINGS, ON);
    home
}

#[test]
fn it_logs_what_it_would_decide_and_leaves_every_call_to_the_host() {
    let home = observed_home();
    assert_eq!([claude(&home).runs("make"), claude(&home).runs(WIPE)], [Defer; 2]);
    let journal = home.autogate(&["log", "--json"]).json_lines();
    let logged = Vec::from_iter(journal.iter().map(|entry| json!([entry["decision"], entry["observed"]])));
    assert_eq!(logged, [json!(["allow", true]), json!(["deny", true])]);
    assert!(journal[1]["snapshot"].is_string());
}

#[test]
fn it_is_plain_to_see() {
    let home = observed_home();
    home.autogate(&["install", "claude"]).succeeded();
    let start = claude(&home).send("SessionStart", json!({"source": "startup"}));
    assert!(start.contains("only observing") && !start.contains("additionalContext"), "{start}");
    claude(&home).runs(WIPE);
    for (command, sign) in [
        (&["statusline"][..], "OBSERVE ONLY"),
        (&["log"], "(only observed)"),
        (&["stats"], "1 only observed"),
        (&["doctor", "claude"], "WARN  Observe only"),
    ] {
        let shown = home.autogate(command).succeeded().stdout;
        assert!(shown.contains(sign), "{shown}");
    }
    console(&home).expect("OBSERVE ONLY");
}

#[test]
fn a_repository_cannot_turn_it_on_even_through_a_variable() {
    let home = home();
    for file in [".claude/settings.json", ".autogate/settings.local.json", "mine.json", "autogate/settings.json"] {
        home.write(&format!("project/{file}"), ON);
    }
    home.autogate(&["trust", "--yes"]);
    assert_eq!(claude(&home).runs(WIPE), Deny);
    let mut get = home.command(BINARY);
    get.args(["config", "get", "observeOnly"]).env("AUTOGATE_SETTINGS", "mine.json");
    assert_eq!(run(get.env("XDG_CONFIG_HOME", home.path("project")), "").stdout, "false\n");
}

#[test]
fn the_gate_still_decides_where_no_host_would_and_when_a_file_is_broken() {
    let home = observed_home();
    assert_eq!(home.autogate(&["run", "-c", WIPE]).code, Some(126));
    assert_eq!(home.autogate(&["run", "-c", "touch made"]).code, Some(0));
    assert_eq!(home.autogate(&["check", WIPE]).code, Some(4));
    home.write("project/.claude/settings.json", "{");
    assert_eq!([claude(&home).runs("make"), claude(&home).runs(WIPE)], [Ask, Deny]);
}
