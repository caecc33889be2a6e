//! Rules, parsed and then matched. The input's first line is a command, path or host, and each other line is a rule.
#![no_main]

use std::path::Path;

use autogate_fuzz::{HOME, PROJECT};
use autogate_policy::{Access, Document, Origin, PathUse, Places, Policy, Scope, Shell, SimpleCommand};
use autogate_protocol::{Call, Mode};
use serde_json::json;

fn policy(rules: &[&str]) -> Policy {
    let settings = json!({"permissions": {"allow": rules, "ask": rules, "deny": rules}}).to_string();
    let origin = Origin { scope: Scope::User, path: Path::new(HOME).join(".claude/settings.json") };
    let document = Document::parse(origin, &settings);
    Policy::new(Vec::from_iter(document), Places { home: HOME.into(), project: PROJECT.into() }, |_, _, _| true)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let lines: Vec<&str> = input.split('\n').collect();
    let (subject, policy) = (lines[0], policy(&lines[1..]));
    let (allow, deny) = (policy.allow(Mode::Auto), policy.deny());

    let all: Vec<&str> = subject.split(' ').collect();
    let (assignments, words) = all.split_at(all.iter().take_while(|word| word.contains('=')).count());
    for shell in [Shell::Bash, Shell::PowerShell] {
        let command = SimpleCommand { shell, assignments, words, values: words };
        let _ = (command.narrowest_rule(), deny.command(&command));
        allow.command(&command).for_each(|rule| _ = rule.spells_out(words));
    }
    let path = Path::new(PROJECT).join(subject);
    for access in [Access::Read, Access::Edit] {
        let used = PathUse { access, written: &path, resolved: &path, cwd: Path::new(PROJECT) };
        let _ = (deny.path(&used), allow.path(&used).count());
    }
    let _ = (deny.host(subject), allow.host(subject).count());
    for tool in ["Bash", "Agent", "Skill", subject] {
        let input = ["command", "subagent_type", "skill", "args"].map(|field| (field.into(), subject.into()));
        let call = Call { id: None, tool: tool.into(), input: input.into_iter().collect() };
        let _ = (deny.call(&call), allow.call(&call).count());
    }
});
