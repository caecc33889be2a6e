//! The hook on a machine where things go wrong.

use std::collections::BTreeSet;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use fastrand::Rng;
use serde_json::json;

use crate::hook::{HAZARD, decision, decision_of, hook, payload, say, shell_call, tell};
use crate::small_disk::{SmallDisk, may_mount};
use crate::support::{BINARY, Home, run};

const BOUNDARY: &str = "Don't commit anything.";
const CROSSING: &str = "git commit -m a";

/// A message that makes the session's state grow by more than a page.
fn long_message() -> String {
    (0..40).map(|n| format!("Don't touch kept/{}/{n}.txt. ", "folder/".repeat(20))).collect()
}

fn at_once<T: Send>(work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let (work, numbers) = (&work, 1..=64);
        let threads: Vec<_> = numbers.map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a hook that ends well")).collect()
    })
}

fn allowed_of_64_at_once(home: &Home, command: &str) -> usize {
    at_once(|id| decision(home, command, id)).iter().filter(|decision| *decision == "allow").count()
}

#[test]
fn hooks_at_once_spend_an_approval_once_and_lose_no_record() {
    let home = Home::new();
    assert_eq!(decision(&home, HAZARD, 0), "deny");
    let log = || home.autogate(&["log", "--json"]).succeeded().json_lines();
    home.autogate(&["approve", log()[0]["id"].as_str().unwrap()]).succeeded();
    assert_eq!(allowed_of_64_at_once(&home, HAZARD), 1);
    assert_eq!(log().iter().map(|entry| entry["id"].to_string()).collect::<BTreeSet<_>>().len(), 65);
}

#[test]
fn hooks_at_once_spend_a_grant_once() {
    let home = Home::new();
    say(&home, "Force-push my rebase to main.");
    assert_eq!(allowed_of_64_at_once(&home, HAZARD), 1);
}

#[test]
fn hooks_at_once_lose_no_boundary() {
    let home = Home::new();
    at_once(|n| match n % 2 {
        0 => tell(&home, &format!("Don't touch notes{n}.txt.")),
        _ => assert_eq!(decision(&home, "ls", n), "allow"),
    });
    for n in (2..=64).step_by(2) {
        assert_ne!(decision(&home, &format!("echo a > notes{n}.txt"), n), "allow", "{n}");
    }
    assert_eq!(decision(&home, "echo a > other.txt", 0), "allow");
}

/// No transcript is written, so nothing can be rebuilt from one.
#[test]
fn a_kill_at_any_point_loses_no_boundary_or_record_and_repeats_no_approval() {
    let (home, mut random) = (Home::new(), Rng::with_seed(1));
    tell(&home, BOUNDARY);
    tell(&home, &long_message());
    let started = Instant::now();
    assert_eq!(decision(&home, HAZARD, 0), "deny");
    let whole_run = started.elapsed();
    let log = || home.autogate(&["log", "--json"]).succeeded().json_lines();
    home.autogate(&["approve", log()[0]["id"].as_str().unwrap()]).succeeded();

    let (mut replies, mut allowed) = (1, 0);
    for id in 1..=100 {
        let mut child = hook(&home).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let event = match id % 3 {
            0 => payload(&home, "UserPromptSubmit", json!({"prompt": format!("Rename item{id} as well.")})),
            _ => shell_call(&home, HAZARD, id),
        };
        child.stdin.take().unwrap().write_all(event.as_bytes()).unwrap();
        thread::sleep(whole_run.mul_f64(random.f64()));
        child.kill().unwrap();
        let reply = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        replies += usize::from(reply.contains("permissionDecision"));
        allowed += usize::from(reply.contains(r#""allow""#));
    }
    assert!(allowed <= 1 && log().len() >= replies, "{allowed} allowed, {replies} replies");
    assert_ne!(decision(&home, CROSSING, 101), "allow");
    assert_eq!(decision(&home, "ls", 102), "allow");
}

#[test]
fn a_full_disk_never_opens_the_gate_and_loses_no_boundary() {
    if !may_mount("faults::a_full_disk_never_opens_the_gate_and_loses_no_boundary") {
        return;
    }
    let home = Home::new();
    let state = home.path(".local");
    let disk = SmallDisk::at(&state);
    tell(&home, BOUNDARY);
    disk.fill_up();
    let missed = run(&mut hook(&home), payload(&home, "UserPromptSubmit", json!({"prompt": long_message()})));
    assert!(missed.stdout.contains("No space left"), "{missed:?}");
    let decisions = [("ls", 0), (HAZARD, 1), (CROSSING, 2)].map(|(call, id)| decision(&home, call, id));
    assert_eq!(decisions, ["ask", "deny", "deny"]);
    disk.make_room();
    assert_eq!([decision(&home, "ls", 3), decision(&home, CROSSING, 4)], ["allow", "deny"]);
}

#[test]
fn corrupt_state_keeps_boundaries_and_revives_no_spent_grant() {
    let (home, mut random) = (Home::new(), Rng::with_seed(1));
    say(&home, &format!("Force-push my rebase to main. {BOUNDARY}"));
    assert_eq!(decision(&home, HAZARD, 0), "allow");
    let result =
        json!({"tool_name": "Bash", "tool_input": {"command": HAZARD}, "tool_use_id": "call-0", "tool_response": ""});
    run(&mut hook(&home), payload(&home, "PostToolUse", result)).succeeded();
    let state = home.path(".local/state/autogate");
    for round in 1..=10 {
        let sessions = fs::read_dir(state.join("sessions")).unwrap().map(|file| file.unwrap().path());
        for file in sessions.chain([state.join("journal.jsonl")]) {
            let mut bytes = fs::read(&file).unwrap();
            let at = random.usize(..bytes.len());
            bytes[at] ^= random.u8(1..);
            fs::write(file, bytes).unwrap();
        }
        assert_ne!(decision(&home, HAZARD, 10 * round), "allow");
        assert_ne!(decision(&home, CROSSING, 10 * round + 1), "allow");
    }
    assert_eq!(decision(&home, "ls", 1), "allow");
    assert_eq!(home.autogate(&["log", "--json"]).succeeded().json_lines().pop().unwrap()["subject"], "ls");
}

#[test]
fn torn_state_keeps_boundaries() {
    let home = Home::new();
    say(&home, BOUNDARY);
    assert_eq!(decision(&home, CROSSING, 0), "deny");
    for (id, kept) in [(10, 0.9), (20, 0.5), (30, 0.05), (40, 0.0)] {
        for file in fs::read_dir(home.path(".local/state/autogate/sessions")).unwrap() {
            let file = fs::File::options().write(true).open(file.unwrap().path()).unwrap();
            file.set_len((file.metadata().unwrap().len() as f64 * kept) as u64).unwrap();
        }
        assert_ne!(decision(&home, CROSSING, id), "allow", "{kept}");
        assert_eq!(decision(&home, "ls", id + 1), "allow", "{kept}");
    }
}

#[test]
fn a_home_that_cannot_be_written_neither_opens_nor_locks_the_gate() {
    let home = Home::new();
    // A file in the way stops root too.
    home.write(".local", "");
    let set_mode = |mode| fs::set_permissions(home.path(""), fs::Permissions::from_mode(mode)).unwrap();
    say(&home, BOUNDARY);
    set_mode(0o500);
    let decisions = [("ls", 0), (HAZARD, 1), (CROSSING, 2)].map(|(call, id)| decision(&home, call, id));
    set_mode(0o700);
    assert_eq!(decisions, ["allow", "deny", "deny"]);
}

#[test]
fn with_a_missing_home_calls_are_still_judged() {
    let home = Home::new();
    for (command, expected) in [("ls", "allow"), (HAZARD, "deny"), ("rm -rf ~", "deny")] {
        let call = shell_call(&home, command, 0);
        assert_eq!(decision_of(hook(&home).env("HOME", home.path("tmp/.keep/gone")), &call), expected, "{command}");
        assert_eq!(decision_of(hook(&home).env_remove("HOME"), &call), expected, "{command}");
    }
}

#[test]
fn a_deleted_working_folder_neither_opens_nor_locks_the_gate() {
    let home = Home::new();
    assert_eq!(decision(&home, "ls", 0), "allow");
    fs::remove_dir_all(home.path("project")).unwrap();
    let decisions = [("cd ~ && ls", 1), (HAZARD, 2), ("rm -rf ~", 3)].map(|(call, id)| decision(&home, call, id));
    assert_eq!(decisions, ["allow", "deny", "deny"]);
}

#[test]
fn a_hook_that_starts_in_a_deleted_folder_still_answers() {
    let home = Home::new();
    let mut shell = home.command("sh");
    shell.args(["-c", r#"mkdir gone && cd gone && rmdir ../gone && exec "$0" hook claude"#, BINARY]);
    let decisions = ["ls", HAZARD].map(|call| decision_of(&mut shell, &shell_call(&home, call, 0)));
    assert_eq!(decisions, ["allow", "deny"]);
}

#[test]
fn a_session_in_an_earlier_layout_keeps_its_boundary_and_its_grant() {
    let commands = ["ls", "npx prisma migrate dev", HAZARD, HAZARD];
    // In each, the user said "Don't run the migrations." and then "Force-push my rebase to main."
    let layouts = [
        &include_bytes!("first-layout.session")[..],
        include_bytes!("second-layout.session"),
        include_bytes!("third-layout.session"),
    ];
    for stored in layouts {
        let home = Home::new();
        let file = home.path(".local/state/autogate/sessions/ec8f544cf2990ea9b802fb91267c9ad3");
        autogate_store::write_atomically(&file, stored).unwrap();
        let decisions = Vec::from_iter(commands.iter().zip(0..).map(|(command, id)| decision(&home, command, id)));
        assert_eq!(decisions, ["allow", "deny", "allow", "ask"]);
    }
    assert_eq!(decision(&Home::new(), commands[1], 0), "allow");
}
