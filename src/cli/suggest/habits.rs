//! Which rules stand for something that the user keeps approving.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::project_wide;
use super::{Impact, MIN_CALLS};

/// People often refuse a call only to say something, so one refusal does not outweigh this many approvals.
const APPROVALS_FOR_A_REFUSAL: usize = 10;
/// With this many approvals in a line of work, such as editing or building, its rarer parts belong to the habit too.
const APPROVALS_FOR_A_LINE_OF_WORK: usize = 6;

/// Where one kind of file was edited in several of the project's folders, one rule for that kind replaces theirs.
pub fn widen(mut rules_by_call: Vec<&mut Vec<String>>) {
    let mut narrower = BTreeMap::<String, BTreeSet<String>>::new();
    for rule in rules_by_call.iter().flat_map(|rules| rules.iter()) {
        if let Some(wide) = project_wide(rule) {
            narrower.entry(wide).or_default().insert(rule.clone());
        }
    }
    for rules in &mut rules_by_call {
        let widened = |rule: &String| project_wide(rule).filter(|wide| narrower[wide].len() > 1);
        let distinct = BTreeSet::from_iter(rules.iter().map(|rule| widened(rule).unwrap_or_else(|| rule.clone())));
        **rules = Vec::from_iter(distinct);
    }
}

pub fn keep_habitual(impacts: &mut BTreeMap<String, Impact>) {
    impacts.retain(|_, Impact { answers, .. }| answers.approved >= (APPROVALS_FOR_A_REFUSAL * answers.refused).max(1));
    let mut by_line = BTreeMap::<String, usize>::new();
    for (line, impact) in impacts.iter().filter_map(|(rule, impact)| Some((line_of_work(rule)?, impact))) {
        *by_line.entry(line.into()).or_default() += impact.answers.approved;
    }
    impacts.retain(|rule, impact| {
        impact.answers.approved >= MIN_CALLS
            || line_of_work(rule).is_some_and(|line| by_line[line] >= APPROVALS_FOR_A_LINE_OF_WORK)
    });
}

/// Editing, reading, git or other commands. A scratch folder or an exact command that was seldom used is unlikely
/// to come again, so it has none.
fn line_of_work(rule: &str) -> Option<&str> {
    match rule.split_once('(')? {
        (tool @ "Edit", _) => Some(tool),
        (tool @ "Read", folder) if folder.starts_with('~') => Some(tool),
        ("Bash", command) if command.starts_with("git ") => Some("git"),
        (tool @ "Bash", command) if command.ends_with(" *)") => Some(tool),
        _ => None,
    }
}
