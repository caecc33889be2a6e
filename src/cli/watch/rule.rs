//! "Always allow this": the narrowest rule that lets a journalled call through.

use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, bail, ensure};
use autogate::settings::{self, Scope, TrustRecords};
use autogate::{Call, Context, Decision, Environment, Gate, Options, Step};
use autogate_effects::Endpoint;
use autogate_policy::{Shell, SimpleCommand};
use autogate_store::Entry;
use serde_json::json;

use crate::cli::lists;

const KEY: &str = "permissions.allow";

/// A rule that is known to let its call through, and is not written yet.
#[derive(Debug)]
pub struct NewRule {
    pub text: String,
    /// What it covers, in words.
    pub reach: &'static str,
    pub file: PathBuf,
    project: PathBuf,
}

impl NewRule {
    pub fn for_entry(entry: &Entry, environment: &Environment) -> anyhow::Result<Self> {
        match entry.decided_by {
            Step::Boundary => bail!("No rule lifts a boundary. Your own can be lifted under Grants."),
            Step::AskRule => bail!("An ask rule comes before any allow rule. Change that rule instead."),
            Step::ProtectedPath => bail!("No rule opens a protected path."),
            _ => {}
        }
        let (text, reach, call) = narrowest(entry)?;
        ensure!(lets_through(&text, call, entry, environment)?, "No allow rule would let this call through.");
        let project = PathBuf::from(entry.project());
        let real = fs::canonicalize(&project).context("The project's folder is gone")?;
        Ok(NewRule { text, reach, file: lists::local_file(environment, &real)?, project })
    }

    pub fn write(&self, environment: &Environment) -> anyhow::Result<()> {
        lists::add(&self.file, KEY, [self.text.as_str()])?;
        // In a file that git tracks, this one entry is the user's own.
        let (policy, _) = settings::load_what_parses(environment, &self.project, None);
        let is_ours = |it: &&autogate_policy::Loosening| {
            it.key == KEY && it.value == self.text && it.origin.scope == Scope::Local
        };
        if let Some(entry) = policy.withheld().iter().rfind(is_ours) {
            let mut records = TrustRecords::read(environment);
            records.grant(entry);
            records.write(environment)?;
        }
        Ok(())
    }
}

/// The rule, its reach in words, and the call as far as the journal gives it.
fn narrowest(entry: &Entry) -> anyhow::Result<(String, &'static str, Call)> {
    let Entry { tool, subject, cwd, .. } = entry;
    let is_whole = |text: &str| !text.contains("[redacted]") && !text.contains('\u{fffd}') && !text.ends_with('…');
    ensure!(
        [tool, subject, cwd, entry.project()].into_iter().all(is_whole),
        "The journal holds this call redacted or cut short, so no rule is made from it."
    );
    let (rule, reach, input) = match tool.as_str() {
        "Bash" | "PowerShell" => {
            // Rules read these pairs in two ways, and one of them is another command.
            let is_ambiguous = tool == "Bash" && ["\\*", "\\\\", "\\(", "\\)"].iter().any(|it| subject.contains(it));
            ensure!(!is_ambiguous, "No rule can spell this command's backslashes exactly.");
            let (shell, words) = (if tool == "Bash" { Shell::Bash } else { Shell::PowerShell }, &[subject.trim()]);
            let rule = SimpleCommand { shell, assignments: &[], words, values: words }.narrowest_rule();
            (rule, "this exact command", json!({ "command": subject }))
        }
        "Read" => (file_rule("Read", entry)?, "reading this one file", json!({ "file_path": subject })),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
            let input = json!({ "file_path": subject, "notebook_path": subject, "content": "", "old_string": "", "new_string": "" });
            (file_rule("Edit", entry)?, "any change to this one file", input)
        }
        "WebFetch" => {
            let host = Endpoint::parse(subject).host;
            ensure!(!host.is_empty() && !host.contains('*'), "This address names no one host.");
            (format!("WebFetch(domain:{host})"), "fetching any page of this host", json!({ "url": subject }))
        }
        "WebSearch" => (tool.clone(), "any web search", json!({ "query": subject })),
        // A name without the tool's part, or with a wildcard, would stand for a whole server.
        _ if tool.strip_prefix("mcp__").is_some_and(|name| name.contains("__") && !name.contains(['*', '('])) => {
            (tool.clone(), "this one tool, with any input", serde_json::from_str(subject).unwrap_or_default())
        }
        _ => bail!("There is no narrow rule for {tool}."),
    };
    Ok((rule, reach, Call { id: None, tool: tool.clone(), input: input.as_object().cloned().unwrap_or_default() }))
}

fn file_rule(access: &str, entry: &Entry) -> anyhow::Result<String> {
    let path = Path::new(&entry.cwd).join(&entry.subject);
    let is_plain = path.is_absolute() && !path.components().any(|part| part == Component::ParentDir);
    ensure!(is_plain && !path.is_dir(), "This call does not name one file plainly.");
    let path = path.components().collect::<PathBuf>().to_string_lossy().into_owned();
    let escaped = path.chars().flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c]));
    Ok(format!("{access}(/{})", escaped.collect::<String>()))
}

/// Judges the call again with the rule in place, writing nothing.
fn lets_through(rule: &str, call: Call, entry: &Entry, environment: &Environment) -> anyhow::Result<bool> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(json!({ "permissions": { "allow": [rule] } }).to_string().as_bytes())?;
    let options = Options { dry: true, mode: entry.mode, settings: Some(file.path().into()), ..Options::default() };
    let context = Context { cwd: entry.cwd.clone().into(), ..Context::new("check", "check", entry.project()) };
    Ok(Gate::new(environment.clone(), options).judge(&context, call).decision < Decision::Ask)
}

#[cfg(test)]
mod tests {
    use autogate::Verdict;

    use super::*;

    fn rule(tool: &str, subject: &str) -> Option<String> {
        let verdict = Verdict::new(Decision::Ask, Step::Mode, "");
        let entry = Entry::new(&Context::new("claude", "s", "/p"), &Call::shell(subject), &verdict, None, 0);
        narrowest(&Entry { tool: tool.into(), ..entry }).ok().map(|(rule, ..)| rule)
    }

    #[test]
    fn a_rule_matches_exactly() {
        for (tool, subject, expected) in [
            ("Bash", "make test && make lint", "Bash(make test && make lint)"),
            ("Bash", "rm *.log", "Bash(rm \\*.log)"),
            ("PowerShell", "Remove-Item *.log", "PowerShell(Remove-Item `*.log)"),
            ("Write", "./app/[id]/*.ts", "Edit(//p/app/\\[id]/\\*.ts)"),
            ("Read", "/etc/hosts", "Read(//etc/hosts)"),
            ("WebFetch", "https://docs.example.com/a?b", "WebFetch(domain:docs.example.com)"),
            ("mcp__db__query", "{}", "mcp__db__query"),
        ] {
            assert_eq!(rule(tool, subject).as_deref(), Some(expected));
        }
    }

    #[test]
    fn no_rule_is_made_from_a_text_that_is_not_whole_or_not_narrow() {
        for (tool, subject) in [
            ("Bash", "TOKEN=[redacted] make deploy"),
            ("Bash", "echo a very long…"),
            ("Bash", "rm \\*"),
            ("Edit", "../outside"),
            ("Read", "/"),
            ("WebFetch", "https://*/"),
            ("mcp__db", "{}"),
            ("mcp__db__*", "{}"),
            ("Agent", "look around"),
        ] {
            assert_eq!(rule(tool, subject), None, "{tool} {subject}");
        }
    }
}
