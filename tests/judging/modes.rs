//! The six modes, by themselves and under a host.

use autogate::Decision::{Allow, Ask, Defer, Deny};
use autogate::Mode::{self, AcceptEdits, Auto, BypassPermissions, DontAsk, Plan};
use serde_json::json;

use crate::Bench;

const READ: &str = "cat README.md";
const EDIT: &str = "Write:notes.md";
const WORK: &str = "cargo test";
const HAZARD: &str = "terraform destroy";

impl Bench {
    /// The decisions on a read, an edit, ordinary work and a hazard.
    fn decisions(&self) -> [autogate::Decision; 4] {
        [READ, EDIT, WORK, HAZARD].map(|call| self.judge(call).decision)
    }
}

#[test]
fn each_mode_has_its_baseline() {
    let mut bench = Bench::new();
    for (mode, decisions) in [
        (Mode::Default, [Allow, Ask, Ask, Ask]),
        (AcceptEdits, [Allow, Allow, Ask, Ask]),
        (Plan, [Allow, Deny, Allow, Deny]),
        (Auto, [Allow, Allow, Allow, Deny]),
        (DontAsk, [Allow, Deny, Deny, Deny]),
        (BypassPermissions, [Allow; 4]),
    ] {
        assert_eq!(bench.in_mode(mode).decisions(), decisions, "{mode}");
    }
}

#[test]
fn the_modes_that_prompt_let_only_their_own_kind_of_call_through() {
    let mut bench = Bench::new();
    bench
        .in_mode(Mode::Default)
        .expect(&["ls -la | wc -l", "git status", "grep -r a .", "find . -name a"], crate::is_allowed);
    let calls = [
        "Read:~/notes",
        "cat ~/notes",
        "sort -o a README.md",
        "echo > a",
        "git commit -m a",
        "./unknown",
        "PATH=. ls",
        "LD_PRELOAD=./a.so ls",
    ];
    bench.expect(&calls, |verdict| verdict.decision == Ask);
    bench
        .in_mode(AcceptEdits)
        .expect(&["mkdir a && touch a/b", "cp README.md a", "sed -i s/a/b/ README.md"], crate::is_allowed);
    bench.expect(&["Write:~/notes", "cp README.md ~/a", "mv README.md ..", "chmod +x README.md"], |verdict| {
        verdict.decision == Ask
    });
}

#[test]
fn an_agents_plans_memory_and_scratch_folder_need_no_prompt() {
    let mut bench = Bench::new();
    let own = [
        "Write:~/.claude/plans/a.md",
        "Write:~/.claude/projects/p/memory/a.md",
        "Write:/tmp/claude-1/p/test/scratchpad/a.py",
    ];
    bench.in_mode(Mode::Default).expect(&own, crate::is_allowed);
    let others =
        ["Write:~/.claude/CLAUDE.md", "Write:~/.claude/commands/a.md", "Write:/tmp/claude-1/p/other/scratchpad/a.py"];
    bench.expect(&others, |verdict| verdict.decision == Ask);
}

#[test]
fn under_a_host() {
    let mut bench = Bench::new();
    for (at_start, now, decisions) in [
        (Mode::Default, Mode::Default, [Allow, Allow, Allow, Deny]),
        (AcceptEdits, AcceptEdits, [Allow, Allow, Allow, Deny]),
        (Mode::Default, AcceptEdits, [Allow, Allow, Ask, Ask]),
        (Auto, Mode::Default, [Allow, Ask, Ask, Ask]),
        (Plan, Plan, [Allow, Deny, Allow, Deny]),
        (DontAsk, DontAsk, [Allow, Deny, Deny, Deny]),
        (Auto, Auto, [Allow, Allow, Defer, Deny]),
        (BypassPermissions, BypassPermissions, [Allow, Allow, Allow, Deny]),
    ] {
        let found = [READ, EDIT, WORK, HAZARD].map(|call| {
            let mut gate = bench.gate();
            bench.context.host_mode = Some(at_start);
            let _ = gate.handle(&bench.context, &autogate::Event::SessionStart);
            bench.context.host_mode = Some(now);
            bench.judge_in(&mut gate, call).decision
        });
        assert_eq!(found, decisions, "{at_start}, then {now}");
    }
}

#[test]
fn an_unattended_run_is_only_tightened_unless_a_mode_is_named() {
    let mut bench = Bench::new();
    bench.context.attended = false;
    assert_eq!(bench.decisions(), [Defer, Defer, Defer, Deny]);
    for (mode, decisions) in [
        ("auto", [Allow, Allow, Allow, Deny]),
        ("default", [Allow, Deny, Deny, Deny]),
        ("bypassPermissions", [Defer, Defer, Defer, Deny]),
        ("no such mode", [Deny; 4]),
    ] {
        bench.variables.push(("AUTOGATE_MODE", mode.into()));
        assert_eq!(bench.decisions(), decisions, "{mode}");
    }
}

#[test]
fn an_inline_command_never_prompts() {
    let mut bench = Bench::new();
    bench.options.inline = true;
    assert_eq!(bench.in_mode(Mode::Default).decisions(), [Allow, Deny, Deny, Deny]);
    assert_eq!(bench.in_mode(Auto).decisions(), [Allow, Defer, Defer, Defer]);
    bench.set_rule("allow", "Bash(cargo test)");
    assert_eq!(bench.judge(WORK).decision, Allow);
    bench.set(json!({"disableSkillShellExecution": true}));
    assert_eq!(bench.decisions(), [Deny; 4]);
}
