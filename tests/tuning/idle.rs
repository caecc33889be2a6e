use serde_json::{Value, json};

use crate::support::Home;
use crate::{JOURNAL, OWN_SETTINGS, entry, lines};

/// Each flagged rule after its kind.
fn flagged(home: &Home, permissions: Value) -> Vec<String> {
    home.write(OWN_SETTINGS, &json!({"permissions": permissions}).to_string());
    let advice = home.autogate(&["suggest", "--json"]).succeeded().json_lines().remove(0);
    let text = |flag: &Value, field: &str| flag[field].as_str().unwrap_or("-").to_owned();
    let flags = advice["flagged"].as_array().expect("a list");
    flags.iter().map(|flag| format!("{} {}", text(flag, "kind"), text(flag, "rule"))).collect()
}

#[test]
fn rules_that_do_nothing_are_flagged() {
    let home = Home::new();
    for (permissions, expected) in [
        (json!({"allow": ["Bash(python *)"]}), "dead Bash(python *)"),
        (json!({"allow": ["Bash(cd web && make *)"]}), "dead Bash(cd web && make *)"),
        (json!({"allow": ["Bash(find . -delete *)"]}), "dead Bash(find . -delete *)"),
        (json!({"allow": ["Edit(.git/hooks/**)"]}), "dead Edit(.git/hooks/**)"),
        (json!({"allow": ["Write(src/**)"]}), "dead -"),
        (json!({"allow": ["Bash(cargo test *)", "Bash(cargo test --doc)"]}), "shadowed Bash(cargo test --doc)"),
        (json!({"allow": ["Bash(go vet *)", "Bash(go vet:*)"]}), "shadowed Bash(go vet:*)"),
        (json!({"allow": ["Edit(src/**/*.rs)", "Edit(src/**)"]}), "shadowed Edit(src/**/*.rs)"),
        (json!({"deny": ["Bash(git push --force *)", "Bash(git push *)"]}), "shadowed Bash(git push --force *)"),
        (json!({"deny": ["Read(.env)", "Read(.env)"]}), "shadowed Read(.env)"),
        (
            json!({"deny": ["WebFetch(domain:*.a.com)", "WebFetch(domain:b.a.com)"]}),
            "shadowed WebFetch(domain:b.a.com)",
        ),
        (
            json!({"allow": ["Bash(git push origin)"], "ask": ["Bash(git push *)"]}),
            "contradictory Bash(git push origin)",
        ),
        (json!({"ask": ["mcp__db__query"], "deny": ["mcp__db"]}), "contradictory mcp__db__query"),
        (json!({"allow": ["Edit(keys/*.pem)"], "deny": ["Read(keys/**)"]}), "contradictory Edit(keys/*.pem)"),
    ] {
        assert_eq!(flagged(&home, permissions), [expected]);
    }
    let page = home.autogate(&["suggest"]).succeeded().stdout;
    assert!(page.contains("Read(keys/**) in permissions.deny always wins"), "{page}");
}

#[test]
fn rules_that_do_something_are_not() {
    let home = Home::new();
    for permissions in [
        json!({"allow": ["Bash(python *)"], "defaultMode": "default"}),
        json!({"allow": ["Bash(git *)"], "deny": ["Bash(git push *)"]}),
        json!({"allow": ["Bash(git *)", "Bash(git push --force *)"]}),
        json!({"allow": ["Bash(make *)", "Bash(make a && touch b)"]}),
        json!({"allow": ["Bash(ls *)", "Bash(lsof *)"]}),
        json!({"allow": ["Edit(src/*)", "Edit(src/**/*.rs)"]}),
        json!({"allow": ["Read(sample.env)"], "deny": ["Read(*.env)", "Read(!sample.env)"]}),
        json!({"deny": ["Read", "Read(.env)", "Bash(rm)", "Bash(rm -r *)"]}),
    ] {
        assert_eq!(flagged(&home, permissions.clone()), [""; 0], "{permissions}");
    }
}

#[test]
fn a_rule_is_unused_only_after_many_commands() {
    let (home, permissions) = (Home::new(), json!({"allow": ["Bash(cargo test:*)", "Bash(bazel test *)"]}));
    for (commands, expected) in [(20, &[][..]), (600, &["unused Bash(bazel test *)"])] {
        home.write(JOURNAL, &lines((0..commands).map(|number| entry(number, "allow", "cd a && cargo test -q"))));
        assert_eq!(flagged(&home, permissions.clone()), expected);
    }
}
