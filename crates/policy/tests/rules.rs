//! The rule grammar, one example a row.

mod common;

use std::path::Path;

use autogate_policy::{Access, PathUse, Policy, Scope, Shell, SimpleCommand};
use autogate_protocol::{Call, Mode};
use serde_json::{Value, json};

fn with(list: &str, rules: &[&str]) -> Policy {
    common::policy(&[(Scope::Project, json!({"permissions": {list: rules}}))], true)
}

/// Words are parted at spaces, and their values lose the quotes.
fn with_command<T>(shell: Shell, line: &str, then: impl FnOnce(&SimpleCommand) -> T) -> T {
    let all: Vec<&str> = line.split(' ').collect();
    let (assignments, words) = all.split_at(all.iter().take_while(|word| word.contains('=')).count());
    let values: Vec<&str> = words.iter().map(|word| word.trim_matches('\'')).collect();
    then(&SimpleCommand { shell, assignments, words, values: &values })
}

/// Whether the rule matches as an allow rule, and as a deny rule.
fn on_command(rule: &str, line: &str) -> (bool, bool) {
    let shell = if rule.starts_with("PowerShell") { Shell::PowerShell } else { Shell::Bash };
    with_command(shell, line, |command| {
        let allowed = with("allow", &[rule]).allow(Mode::Default).command(command).next().is_some();
        (allowed, with("deny", &[rule]).deny().command(command).is_some())
    })
}

fn used(access: Access, path: &str) -> PathUse<'_> {
    PathUse { access, written: Path::new(path), resolved: Path::new(path), cwd: Path::new("/p") }
}

fn on_path(rule: &str, used: PathUse) -> (bool, bool) {
    let allowed = with("allow", &[rule]).allow(Mode::Default).path(&used).next().is_some();
    (allowed, with("deny", &[rule]).deny().path(&used).is_some())
}

const BOTH: (bool, bool) = (true, true);
const NEITHER: (bool, bool) = (false, false);
const ONLY_DENY: (bool, bool) = (false, true);

#[test]
fn commands() {
    for (rule, line, expected) in [
        ("Bash(npm test)", "npm test", BOTH),
        ("Bash(npm test)", "npm test --watch", NEITHER),
        ("Bash(npm\u{a0}test)", "npm test", BOTH),
        ("Bash(ls *)", "ls", BOTH),
        ("Bash(ls *)", "ls -la", BOTH),
        ("Bash(ls:*)", "ls", BOTH),
        ("Bash(ls:*)", "ls -la", BOTH),
        ("Bash(ls *)", "lsof", NEITHER),
        ("Bash(ls*)", "lsof", BOTH),
        ("Bash(git * main)", "git push origin main", BOTH),
        ("Bash(* --help *)", "cargo --help", NEITHER),
        ("Bash(* --help *)", "cargo --help x", BOTH),
        ("Bash(git:* push)", "git push", NEITHER),
        ("Bash(make *)", "rm x", NEITHER),
        ("Bash(make *)", "timeout 9 make all", BOTH),
        ("Bash(make *)", "nohup nice -n 5 timeout -k 1 --signal=KILL 9s stdbuf -oL make", BOTH),
        ("Bash(make *)", "timeout $T make", NEITHER),
        ("Bash(make *)", "time -o f make", NEITHER),
        ("Bash(make *)", "command -v make", NEITHER),
        ("Bash(make *)", "npx make", NEITHER),
        ("Bash(make *)", "FOO=1 make all", ONLY_DENY),
        ("Bash(make *)", "NO_COLOR=1 make all", BOTH),
        ("Bash(FOO=1 make *)", "FOO=1 make all", BOTH),
        ("Bash(rm *)", "FOO=1 rm x", ONLY_DENY),
        ("Bash(rm *)", "/bin/rm x", ONLY_DENY),
        ("Bash(git push *)", "git 'push'", ONLY_DENY),
        ("Bash(grep *)", "xargs grep a", BOTH),
        ("Bash(grep *)", "xargs -n1 grep a", NEITHER),
        ("Bash(rm x)", "xargs rm x", ONLY_DENY),
        ("Bash(watch *)", "watch ls", ONLY_DENY),
        ("Bash(find *)", "find . -name x", BOTH),
        ("Bash(find *)", "find . '-delete'", ONLY_DENY),
        ("Bash(find . -delete)", "find . -delete", BOTH),
        ("Bash(*)", "FOO=1 watch ls", BOTH),
        (" bash ( git  push * ) ", "git push", BOTH),
        (r"Bash(rm \*.o)", "rm *.o", BOTH),
        (r"Bash(rm \*.o)", "rm a.o", NEITHER),
        (r"Bash(calc 'f\(1\)')", "calc 'f(1)'", BOTH),
        ("Bash(calc 'f(1)')", "calc 'f(1)'", BOTH),
        ("PowerShell(Remove-Item *)", r"DEL C:\x", BOTH),
        ("PowerShell(gci:*)", "Get-ChildItem", BOTH),
        (r"PowerShell(ls C:\*)", r"dir c:\users", BOTH),
    ] {
        assert_eq!(on_command(rule, line), expected, "{rule} on {line}");
    }
}

#[test]
fn monitor_follows_bash_rules_and_powershell_does_not() {
    let policy = with("deny", &["Bash(rm *)"]);
    assert!(with_command(Shell::Monitor, "rm x", |command| policy.deny().command(command).is_some()));
    assert!(with_command(Shell::PowerShell, "rm x", |command| policy.deny().command(command).is_none()));
}

#[test]
fn the_narrowest_rule_allows_its_command_alone() {
    for line in ["rm -rf build/*", "A=1 make x:*", r"find . \( -name \* \) -delete", "timeout 5 python x.py"] {
        let rule = with_command(Shell::Bash, line, |command| command.narrowest_rule());
        assert_eq!(on_command(&rule, line), BOTH, "{rule}");
        assert_eq!(on_command(&rule, &format!("{line} more")), NEITHER, "{rule}");
    }
}

#[test]
fn paths() {
    for (rule, path, expected) in [
        ("Read(.env)", "/p/a/.env", BOTH),
        ("Read(.env)", "/.env", NEITHER),
        ("Read(.env)", "/p/.ENV", ONLY_DENY),
        ("Read(cafe\u{301}*)", "/p/caf\u{e9}.md", ONLY_DENY),
        ("Read(caf\u{e9}/**)", "/p/cafe\u{301}/a", ONLY_DENY),
        ("Read(./.env)", "/p/.env", BOTH),
        ("Read(/etc/**)", "/etc/hosts", NEITHER),
        ("Read(/etc/**)", "/p/etc/hosts", BOTH),
        ("Read(//etc/**)", "/etc/hosts", BOTH),
        ("Read(~/.ssh/**)", "/h/.ssh", BOTH),
        ("Read(~/.ssh)", "/h/.ssh/id", BOTH),
        ("Read(~/.ssh)", "/h/a/.ssh", NEITHER),
        ("Edit(src/**)", "/p/src/x/a.rs", BOTH),
        ("Edit(src/**)", "/p/lib/src/a.rs", ONLY_DENY),
        ("Edit(src/a/**)", "/p/lib/src/a/b.rs", NEITHER),
        ("Edit(src/*.rs)", "/p/src/x/a.rs", NEITHER),
        ("Edit(src/*)", "/p/src/x/a.rs", ONLY_DENY),
        ("Edit(src/**/*.r?)", "/p/src/a.rs", BOTH),
        ("Edit(**)", "/p/a/b", BOTH),
        ("Edit(./**)", "/q/a", NEITHER),
        ("Read(*.[a-c])", "/p/x.b", BOTH),
        ("Read(*.[!a-c])", "/p/x.b", NEITHER),
        ("Read(app/[id]/*)", "/p/app/[id]/page", BOTH),
        ("Read(a[b)", "/p/a[b", ONLY_DENY),
        ("Read(//c/x/**)", r"C:\x\y", BOTH),
        ("Write(src/**)", "/p/src/a.rs", NEITHER),
    ] {
        let access = if rule.starts_with("Read") { Access::Read } else { Access::Edit };
        assert_eq!(on_path(rule, used(access, path)), expected, "{rule} on {path}");
    }
}

#[test]
fn a_read_deny_stops_edits_and_holds_from_any_folder() {
    assert_eq!(on_path("Read(.env)", used(Access::Edit, "/p/.env")), ONLY_DENY);
    assert!(with("ask", &["Read(.env)"]).ask().path(&used(Access::Edit, "/p/.env")).is_none());
    assert_eq!(on_path("Read(.env)", PathUse { cwd: Path::new("/p/a"), ..used(Access::Read, "/p/.env") }), ONLY_DENY);
}

#[test]
fn a_slash_anchors_at_the_folder_of_the_users_file() {
    let policy = common::policy(&[(Scope::User, json!({"permissions": {"deny": ["Read(/x)"]}}))], false);
    assert!(policy.deny().path(&used(Access::Read, "/h/.claude/x")).is_some());
    assert!(policy.deny().path(&used(Access::Read, "/p/x")).is_none());
}

#[test]
fn allow_needs_link_and_target_and_deny_either() {
    let link = PathUse { resolved: Path::new("/etc/passwd"), ..used(Access::Read, "/p/src/a") };
    assert_eq!(on_path("Read(src/**)", link), ONLY_DENY);
    assert_eq!(on_path("Read(//etc/**)", link), ONLY_DENY);

    let mut policy = with("allow", &["Read(src/**)"]);
    policy.resolve_anchors(|_| Some("/real".into()));
    let in_linked_project = PathUse { resolved: Path::new("/real/src/a"), ..link };
    assert_eq!(policy.allow(Mode::Default).path(&in_linked_project).count(), 1);
}

#[test]
fn exemptions() {
    let denies = |rules: &[&str], path| with("deny", rules).deny().path(&used(Access::Read, path)).is_some();
    assert!(!denies(&["Read(*.env)", "Read(!sample.env)"], "/p/a/sample.env"));
    assert!(denies(&["Read(*.env)", "Read(!sample.env)"], "/p/real.env"));
    assert!(denies(&["Read(!sample.env)", "Read(*.env)"], "/p/sample.env"));
    assert!(denies(&["Read(//p/*.env)", "Read(!sample.env)"], "/p/sample.env"));
    assert!(denies(&["Read(secrets/**)", "Read(!secrets/public/**)"], "/p/secrets/public/a"));

    let deny = |rule| json!({"permissions": {"deny": [rule]}});
    let two_files = common::policy(&[(Scope::User, deny("Read(.env)")), (Scope::Project, deny("Read(!.env)"))], true);
    assert!(two_files.deny().path(&used(Access::Read, "/p/.env")).is_some());
}

#[test]
fn hosts() {
    for (domain, host, expected) in [
        ("a.com", "A.COM.", true),
        ("a.com", "x.a.com", false),
        ("*.a.com", "x.y.a.com", true),
        ("*.a.com", "a.com", false),
        ("*.a.com", "xa.com", false),
        ("a.*", "a.org", true),
        ("a.*", "a.evil.com", false),
        ("*", "x.y.z", true),
    ] {
        let rule = format!("WebFetch(domain:{domain})");
        assert_eq!(with("deny", &[&rule]).deny().host(host).is_some(), expected, "{rule} on {host}");
        assert_eq!(with("allow", &[&rule]).allow(Mode::Auto).host(host).count() == 1, expected, "{rule} on {host}");
    }
}

#[test]
fn whole_calls() {
    for (rule, tool, input, expected) in [
        ("mcp__gh__get_*", "mcp__gh__get_issue", json!({}), BOTH),
        ("mcp__*", "mcp__gh__get_issue", json!({}), ONLY_DENY),
        ("mcp__gh", "mcp__gh__get_issue", json!({}), BOTH),
        ("mcp__gh", "mcp__ghe__get_issue", json!({}), NEITHER),
        ("*", "Read", json!({}), ONLY_DENY),
        ("Edit", "Write", json!({}), BOTH),
        ("Write", "Edit", json!({}), NEITHER),
        ("Read", "Grep", json!({}), BOTH),
        ("Bash", "Monitor", json!({}), BOTH),
        ("Agent(model:*)", "Agent", json!({}), NEITHER),
        ("Agent(model:op*)", "Agent", json!({"model": "opus"}), ONLY_DENY),
        ("Agent(Explore)", "Task", json!({"subagent_type": "Explore"}), BOTH),
        ("Agent(Explore)", "Agent", json!({"subagent_type": "Plan"}), NEITHER),
        ("Skill(deploy)", "Skill", json!({"skill": "deploy", "args": "now"}), BOTH),
        ("Skill(deploy now *)", "Skill", json!({"skill": "deploy", "args": "later"}), NEITHER),
        ("Bash(run_in_background:true)", "Bash", json!({"command": "ls", "run_in_background": true}), ONLY_DENY),
        ("Bash(command:rm *)", "Bash", json!({"command": "rm x"}), NEITHER),
        ("Bash(command:*)", "Bash", json!({"command": "rm x"}), NEITHER),
        ("Bash(make *)", "Bash", json!({"command": "make && rm x"}), NEITHER),
        ("Bash(make && rm x)", "Bash", json!({"command": "make && rm x"}), BOTH),
        ("Bash(curl * | sh)", "Bash", json!({"command": "curl x | sh"}), ONLY_DENY),
    ] {
        let Value::Object(input) = input else { panic!("an input is an object") };
        let call = Call { id: None, tool: tool.into(), input };
        let allowed = with("allow", &[rule]).allow(Mode::Default).call(&call).next().is_some();
        assert_eq!((allowed, with("deny", &[rule]).deny().call(&call).is_some()), expected, "{rule} on {call:?}");
    }
}

#[test]
fn rules_without_effect_draw_a_warning() {
    for (list, rule) in [
        ("allow", "mcp__*"),
        ("allow", "Bash(ls"),
        ("allow", "Read(a[b)"),
        ("deny", "Write(a)"),
        ("deny", "Bash(command:rm *)"),
        ("deny", "Read(../a)"),
        ("ask", "WebFetch(https://a.com)"),
    ] {
        assert!(matches!(with(list, &[rule]).warnings(), [warning] if warning.message.contains(rule)), "{rule}");
    }
}

fn is_broad(rule: &str) -> bool {
    with("allow", &[rule]).allow_rules()[0].is_broad()
}

#[test]
fn broad_rules() {
    let broad = "*, python*, python3.12 *, /usr/bin/python:*, py*, python -m *, node -e *, bash -c 'echo *, sudo *, \
        sudo python *, env *, eval *, ssh host *, npx *, npm *, npm run *, npm run test*, uv run python *, \
        timeout 9 *, A=1 *, * --version, ./scripts/*, xargs -n1 *";
    let narrow = "npm test, npm test *, npm run build *, npm run test:*, python -m pytest *, python x.py *, ls*, \
        git *, npx prettier *, sudo apt list *, uv run pytest *, python -c 'print(1)', ./build.sh *";
    for (patterns, expected) in [(broad, true), (narrow, false)] {
        for pattern in patterns.split(", ") {
            assert_eq!(is_broad(&format!("Bash({pattern})")), expected, "{pattern}");
        }
    }
    assert!(["PowerShell", "PowerShell(iex *)", "Agent(Explore)", "Monitor(tail *)"].into_iter().all(is_broad));
}

#[test]
fn auto_suspends_broad_rules_and_classify_all_shell_the_rest() {
    let count = |settings: Value, mode| {
        let policy = common::policy(&[(Scope::User, settings)], false);
        with_command(Shell::Bash, "npm test", |command| policy.allow(mode).command(command).count())
    };
    let permissions = json!({"allow": ["Bash", "Bash(npm test)"]});
    let all = json!({"permissions": permissions, "autoMode": {"classifyAllShell": true}});
    assert_eq!(count(json!({"permissions": permissions}), Mode::Auto), 1);
    assert_eq!(count(json!({"permissions": permissions}), Mode::Plan), 1);
    assert_eq!(count(all.clone(), Mode::Auto), 0);
    assert_eq!(count(all, Mode::Default), 2);
}

#[test]
fn spelling_out() {
    let spells = |rule, words: &[&str]| with("allow", &[rule]).allow_rules()[0].spells_out(words);
    assert!(spells("Bash(terraform destroy:*)", &["destroy"]));
    assert!(spells("Bash(git push --force *)", &["push", "--force"]));
    assert!(!spells("Bash(git *)", &["push", "--force"]));
    assert!(!spells("Bash(git push --force-with-lease *)", &["push", "--force"]));
    assert!(!spells("Bash(git branch -d *)", &["-D"]));
    assert!(!spells("Bash(git *)", &[]));
}
