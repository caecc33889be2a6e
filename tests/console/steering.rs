//! What a key in the console does to an agent's next verdict.

use std::fs;

use autogate::Decision::{Allow, Ask, Deny};

use crate::support::run;
use crate::{Agent, MANUAL, USER_SETTINGS, WIPE, claude, console, home};

#[test]
fn a_verdict_appears_live_with_its_reason_and_effects_as_plain_text() {
    let home = home();
    let console = console(&home);
    console.expect("No verdicts yet");
    claude(&home).runs("rm -rf notes # \u{1b}[2J\u{202e}");
    console.expect("delete notes recursively");
    assert!(console.shows("git cannot bring back") && console.shows("# \\u{1b}[2J\\u{202e}"), "{}", console.screen());
    console.press("q");
    console.wait_until(|| console.has_ended());
}

#[test]
fn shift_tab_switches_only_the_selected_session_until_the_host_is_switched() {
    let home = home();
    let (agent, other) = (claude(&home), Agent { session: "two", ..claude(&home) });
    assert_eq!([other.runs("touch a"), agent.runs("touch a")], [Allow; 2]);
    let console = console(&home);

    console.key("BTab", " default mode  claude one");
    assert_eq!([agent.runs("touch a"), other.runs("touch a")], [Ask, Allow]);
    console.key("BTab", " acceptEdits mode  claude one");
    assert_eq!([agent.runs("touch a"), agent.runs("make")], [Allow, Ask]);
    console.key("BTab", " plan mode  claude one");
    assert_eq!(agent.runs("touch a"), Deny);
    assert!(home.autogate(&["statusline"]).stdout.starts_with("autogate: plan ·"));
    console.key("BTab", " auto mode  claude one");
    assert_eq!(agent.runs("make"), Allow);

    assert_eq!(Agent { host_mode: "plan", ..agent }.runs("touch a"), Deny);
    console.expect(" plan mode  claude one");
}

#[test]
fn a_switch_outlasts_the_agents_own_plan_mode_and_ends_with_the_users_next_switch_in_the_host() {
    let home = home();
    let under = |host_mode| Agent { host_mode, ..claude(&home) }.runs("make");
    assert_eq!(under("default"), Allow);
    console(&home).key("BTab", " default mode  claude one");
    assert_eq!(["plan", "default", "acceptEdits", "default"].map(under), [Allow, Ask, Ask, Allow]);
}

#[test]
fn the_cycle_leaves_out_a_disabled_auto_and_bypass_unless_the_session_began_in_it() {
    for (settings, cycle) in [
        (r#"{"permissions": {"disableAutoMode": "disable"}}"#, &["acceptEdits", "plan", "default"][..]),
        (
            r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#,
            &["auto", "default", "acceptEdits", "plan", "bypassPermissions"],
        ),
    ] {
        let home = home();
        home.write(USER_SETTINGS, settings);
        let before = claude(&home).runs(WIPE);
        let console = console(&home);
        cycle.iter().for_each(|mode| console.key("BTab", &format!(" {mode} mode  claude")));
        assert_eq!(claude(&home).runs(WIPE), before);
    }
}

#[test]
fn r_lets_one_retry_through_and_its_snapshot_can_be_restored() {
    let home = home();
    let (agent, console) = (claude(&home), console(&home));
    assert_eq!(agent.runs(WIPE), Deny);
    console.key("2", "1 of 1");
    console.key("r", "✓ approved");
    assert_eq!([agent.runs(WIPE), agent.runs(WIPE)], [Allow, Deny]);

    fs::remove_dir_all(home.path("project/notes")).unwrap();
    console.key("6", "create   notes/ideas.md");
    console.key("u", "Restore this snapshot?");
    console.key("y", "Restored.");
    assert_eq!(home.read("project/notes/ideas.md"), "Years of ideas.\n");
}

#[test]
fn r_says_so_when_no_approval_can_help() {
    let home = home();
    home.write(USER_SETTINGS, r#"{"permissions": {"deny": ["Bash(make)"]}}"#);
    assert_eq!(claude(&home).runs("make"), Deny);
    let console = console(&home);
    console.key("r", "No approval lifts a deny rule");
}

#[test]
fn always_allow_writes_a_rule_for_that_command_alone_even_in_a_tracked_file() {
    let home = home();
    home.write(USER_SETTINGS, MANUAL);
    home.write("project/.autogate/settings.local.json", r#"{"permissions": {"allow": ["Bash(make other)"]}}"#);
    run(home.command("git").args(["add", ".autogate"]), "").succeeded();
    let agent = claude(&home);
    assert_eq!(agent.runs("make a* && make b"), Ask);
    let console = console(&home);
    console.key("a", "Bash(make a\\* && make b)");
    console.key("y", "Added the rule");
    let verdicts = ["make a* && make b", "make all && make b", "make other"].map(|command| agent.runs(command));
    assert_eq!(verdicts, [Allow, Ask, Ask]);

    assert_eq!(agent.runs("DB_PASSWORD=hunter2 make c"), Ask);
    console.expect("make c");
    console.key("a", "redacted or cut short");
    console.key("5", "waits for trust");
    assert!(console.screen().lines().any(|row| row.contains("make b)") && row.contains("local")));
}

#[test]
fn a_grant_can_be_revoked_and_a_boundary_lifted() {
    let home = home();
    home.write("project/CLAUDE.md", "Never publish the package.\n");
    let agent = claude(&home);
    agent.hears("Don't commit anything.");
    agent.hears("Delete the notes folder.");
    assert_eq!(agent.runs("git commit -am x"), Deny);
    let console = console(&home);

    console.key("4", "1 of 3");
    assert!(console.shows("Never publish the package."));
    console.key("x", "Lift this boundary?");
    console.key("y", "Lifted");
    console.key("x", "Revoked: \"Delete the notes folder.\"");
    assert_eq!([agent.runs("git commit -am x"), agent.runs(WIPE)], [Allow, Deny]);
}

#[test]
fn a_search_reaches_past_the_verdicts_that_are_held() {
    let home = home();
    claude(&home).runs("echo needle");
    let first = home.read(".local/state/autogate/journal.jsonl");
    let id = home.autogate(&["log", "--json"]).json_lines()[0]["id"].to_string();
    let later = (0..2500).map(|n| first.replace("needle", "hay").replace(&id, &format!("\"{n:08}\"")));
    home.write(".local/state/autogate/journal.jsonl", &(first.clone() + &later.collect::<String>()));
    let console = console(&home);
    console.expect("2,501 allow");
    console.key("/needle", "Nothing matches.");
    console.key("Enter", "echo needle");
}

#[test]
fn the_agent_cannot_start_the_console_or_reach_its_keys_or_files() {
    let home = home();
    home.write(USER_SETTINGS, r#"{"permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash"]}}"#);
    let agent = claude(&home);
    for command in [
        "autogate watch",
        "tmux new-session -d 'autogate watch'",
        "tmux send-keys -t mine 'cd /; ~/bin/autogate watch' Enter",
        "touch ~/.local/state/autogate/questions/abcdefgh.yes",
        "echo '{}' > ~/.local/state/autogate/modes/0",
    ] {
        assert_eq!(agent.runs(command), Deny, "{command}");
    }
    let keys = "tmux send-keys -t main r";
    assert_eq!(agent.runs(keys), Allow);

    let _console = console(&home);
    let started = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "tmux new -d -s repl"}});
    agent.send("PreToolUse", started.clone());
    agent.send("PostToolUse", started);
    let verdicts = [keys, "tmux send-keys -t main repl", "xdotool key r", "tmux send-keys -t repl:0 1+1 Enter"];
    assert_eq!(verdicts.map(|command| agent.runs(command)), [Deny, Deny, Deny, Allow]);
}

#[test]
fn without_a_terminal_it_says_what_to_use() {
    let ran = home().autogate(&["watch"]);
    assert!(ran.code == Some(1) && ran.stderr.contains("log --follow"), "{ran:?}");
}
