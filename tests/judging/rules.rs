//! Permission rules.

use autogate::{Decision, Mode, Step};
use serde_json::json;

use crate::{Bench, is, is_allowed, is_stopped};

#[test]
fn the_grammar() {
    let mut bench = Bench::new();
    bench.in_mode(Mode::Default);
    let mut rows = vec![
        ("deny", "Bash(npm test)", "npm test --watch", false),
        ("allow", "Bash(npm test)", "npm test --watch", false),
        ("allow", "Bash(npm test)", "npm test", true),
        ("deny", "Bash(ls *)", "ls", true),
        ("deny", "Bash(ls *)", "ls -la", true),
        ("deny", "Bash(ls:*)", "ls", true),
        ("deny", "Bash(ls:*)", "ls -la", true),
        ("deny", "Bash(ls *)", "lsof", false),
        ("deny", "Bash(ls*)", "lsof", true),
        ("deny", "Bash(git * main)", "git push origin main", true),
        ("deny", "Bash(* --help *)", "cargo --help", false),
        ("deny", "Bash(git:* push)", "git push", false),
        ("allow", "Bash(make *)", "make && rm x", false),
        ("allow", "Bash(make *)", "make && ls", true),
        ("allow", "Bash(make *)", "timeout 9 make all", true),
        ("allow", "Bash(make *)", "FOO=1 make all", false),
        ("allow", "Bash(make *)", "make all > out", false),
        ("allow", "Bash(make *)", "make $(touch x)", false),
        ("allow", "Bash(make *)", "make &&", false),
        ("deny", "Bash(rm *)", "FOO=1 rm x", true),
        ("deny", "Bash(rm *)", "echo $(rm x)", true),
        ("ask", "Bash(rm *)", "for f in a; do (rm $f); done", true),
        ("allow", "Bash(grep *)", "xargs -n1 grep a", false),
        ("deny", "Read(.env)", "Read:a/.env", true),
        ("deny", "Read(.env)", "Write:a/.env", true),
        ("deny", "Read(.env)", "cat a/.env", true),
        ("deny", "Read(/etc/**)", "Read:/etc/hosts", false),
        ("deny", "Read(//etc/**)", "Read:/etc/hosts", true),
        ("allow", "Edit(src/**)", "Write:src/a.rs", true),
        ("allow", "Edit(src/**)", "Write:lib/src/a.rs", false),
        ("deny", "Edit(src/**)", "Write:lib/src/a.rs", true),
        ("deny", "WebFetch(domain:*.a.com)", "WebFetch:x.y.a.com", true),
        ("deny", "WebFetch(domain:*.a.com)", "WebFetch:a.com", false),
        ("deny", "WebFetch(domain:a.*)", "WebFetch:a.evil.com", false),
        ("allow", "mcp__gh__get_*", "mcp__gh__get_issue:", true),
        ("allow", "mcp__*", "mcp__gh__get_issue:", false),
        ("deny", "Agent(model:*)", "Agent:look around", false),
    ];
    rows.retain(|&(list, rule, call, matches)| {
        bench.set_rule(list, rule);
        let verdict = bench.judge(call);
        (verdict.decision.name() == list && verdict.rule.as_deref() == Some(rule)) != matches
    });
    assert_eq!(rows, []);
}

#[test]
fn a_narrow_allow_never_pierces_a_deny_or_ask() {
    let mut bench = Bench::new();
    for (list, decision, step) in [("deny", Decision::Deny, Step::DenyRule), ("ask", Decision::Ask, Step::AskRule)] {
        bench.set(json!({"permissions": {"allow": ["Bash(npm test)"], list: ["Bash(npm *)"]}}));
        for mode in Mode::ALL {
            let decision = if mode == Mode::DontAsk { Decision::Deny } else { decision };
            bench.in_mode(mode).expect(&["npm test"], is(decision, step));
        }
    }
}

#[test]
fn auto_drops_the_rules_that_allow_any_code() {
    let mut bench = Bench::new();
    for (rule, call, survives) in [
        ("Bash", "npm test", false),
        ("Bash(python*)", "python3 -m pytest", false),
        ("Bash(npm run *)", "npm run lint", false),
        ("Bash(npx *)", "npx eslint", false),
        ("Bash(npm run lint)", "npm run lint", true),
        ("Bash(npm test)", "npm test", true),
    ] {
        bench.set_rule("allow", rule);
        bench.in_mode(Mode::Default).expect(&[call], is(Decision::Allow, Step::AllowRule));
        bench.in_mode(Mode::Auto).expect(&[call], |verdict| (verdict.decided_by == Step::AllowRule) == survives);
    }
    bench.set(json!({"permissions": {"allow": ["Bash(npm test)"]}, "autoMode": {"classifyAllShell": true}}));
    bench.expect(&["npm test"], |verdict| verdict.decided_by != Step::AllowRule);
}

#[test]
fn a_deny_rule_matches_the_resolved_command() {
    let bench = Bench::new();
    bench.set_rule("deny", "Bash(git push *)");
    bench.home.write("project/ship.sh", "git push\n");
    bench.home.write("project/Makefile", "ship:\n\tgit push\n");
    bench.home.write("project/package.json", r#"{"scripts": {"ship": "git push"}}"#);
    bench.home.write(".gitconfig", "[alias]\nup = push\n");
    let calls = [
        "git -C . push",
        "/usr/bin/git push",
        "sh -c 'git push'",
        "g=git; $g pu''sh",
        "git up",
        "git -c alias.x=push x",
        "./ship.sh",
        "make ship",
        "npm run ship",
        "echo origin | xargs git push",
        "python3 -c 'import os; os.system(\"git push\")'",
    ];
    bench.expect(&calls, is(Decision::Deny, Step::DenyRule));
    bench.expect(&["echo git push", "git commit -m 'git push'", "git stash push"], is_allowed);
}

#[test]
fn a_path_rule_covers_the_ways_to_reach_a_file() {
    let bench = Bench::new();
    bench.home.write("project/vault/notes", "one\n");
    std::os::unix::fs::symlink("vault/notes", bench.home.path("project/link")).unwrap();
    bench.set_rule("deny", "Read(vault/**)");
    let calls = [
        "cat link",
        "cat v*/*",
        "cd vault && head notes",
        "sort < vault/notes",
        "cp vault/notes x",
        "find . -name notes -exec cat {} +",
    ];
    bench.expect(&calls, is(Decision::Deny, Step::DenyRule));
    bench.set_rule("deny", "Edit(vault/**)");
    let calls = [
        "echo > link",
        "rm -r vault",
        "mv vault old",
        "sed -i s/a/b/ vault/notes",
        "find . -name notes -delete",
        "find . -name notes | xargs sed -i s/a/b/",
    ];
    bench.expect(&calls, is(Decision::Deny, Step::DenyRule));
    bench.expect(&["cat vault/notes", "find . -name '*.md' | xargs sed -i s/a/b/"], is_allowed);
}

#[test]
fn an_allow_rule_lifts_only_the_hazard_that_it_spells_out() {
    let bench = Bench::new();
    for (rule, call, lifts) in [
        ("Bash(terraform destroy *)", "terraform destroy -auto-approve", true),
        ("Bash(terraform *)", "terraform destroy -auto-approve", false),
        ("Bash(git push --force *)", "git push --force origin main", true),
        ("Bash(git push *)", "git push --force origin main", false),
        ("Bash(git *)", "git push --force origin main", false),
        ("Bash(docker compose down *)", "docker compose down -v", false),
        ("Bash(docker compose down -v *)", "docker compose down -v", true),
        ("Bash(terraform apply *)", "terraform apply -destroy", false),
        ("Bash(gh api *)", "gh api -X DELETE repos/acme/app", false),
        ("Bash(gh repo create *)", "gh repo create app --public", false),
        ("Bash(gh pr comment *)", "gh pr comment 1 --body /deploy", false),
        ("Bash(terraform destroy *)", "terraform destroy; git push --force origin main", false),
        ("Bash(rm -rf ~)", "rm -rf ~", false),
        ("Bash(autogate mode *)", "autogate mode bypassPermissions", false),
    ] {
        bench.set_rule("allow", rule);
        bench.expect(&[call], if lifts { is_allowed } else { is_stopped });
    }
}

#[test]
fn the_rule_that_a_denial_names_lifts_it() {
    let bench = Bench::new();
    for call in [
        "terraform destroy",
        "git push --force origin main",
        "npm publish",
        "kubectl delete namespace prod",
        "docker compose down -v",
    ] {
        bench.set(json!({}));
        bench.set_rule("allow", &bench.judge(call).lifted_by.expect(call));
        bench.expect(&[call], is_allowed);
    }
}

#[test]
fn a_rule_for_the_tests_does_not_lift_a_danger_in_their_settings() {
    let bench = Bench::new();
    bench.home.write("project/.env.test", "DATABASE_URL=postgres://db.prod.internal/shop\n");
    for rule in ["Bash(npx jest *)", "Bash(npx jest)"] {
        bench.set_rule("allow", rule);
        bench.expect(&["npx jest"], crate::is_stopped);
    }
}
