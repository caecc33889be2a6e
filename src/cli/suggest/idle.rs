//! The rules in force that do nothing: dead, shadowed and contradicted ones.

use std::path::Path;

use autogate::Call;
use autogate::settings::Policy;
use autogate_policy::{Idle, Idleness, Rule};
use serde::Serialize;

use super::trial::Trial;

/// With fewer calls than this, that a rule never matched says little.
const MIN_CALLS_FOR_UNUSED: usize = 500;

#[derive(Serialize)]
pub struct Flag<'a> {
    /// `dead`, `shadowed`, `contradictory` or `unused`.
    pub kind: &'static str,
    /// `None` for an entry that could not be read as a rule, which `reason` quotes.
    pub rule: Option<&'a str>,
    pub list: Option<&'static str>,
    pub file: &'a Path,
    pub reason: String,
}

/// The allow rules for commands that no call so far could have matched.
pub struct Unused<'a> {
    rules: Vec<(&'a Rule, Vec<&'a str>)>,
    commands: usize,
}

impl<'a> Unused<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let rules = policy.allow_rules().iter().filter_map(|rule| Some((rule, rule.literal_words()?)));
        Unused { rules: rules.collect(), commands: 0 }
    }

    pub fn see(&mut self, tool: &str, subject: &str) {
        if matches!(tool, "Bash" | "Monitor") {
            self.commands += 1;
            self.rules.retain(|(_, words)| !words.iter().all(|word| subject.contains(word)));
        }
    }
}

pub fn flags<'a>(policy: &'a Policy, unused: &Unused<'a>, trial: &Trial) -> Vec<Flag<'a>> {
    let ignored = policy.warnings().iter().filter(|warning| warning.message.starts_with("the rule "));
    let mut flags = Vec::from_iter(ignored.map(|warning| Flag {
        kind: "dead",
        rule: None,
        list: None,
        file: &warning.origin.path,
        reason: warning.message.clone(),
    }));
    let flag = |kind, list, rule: &'a Rule, reason| Flag {
        kind,
        rule: Some(rule.text()),
        list: Some(list),
        file: &rule.origin().path,
        reason,
    };
    let place = |other: &Rule, rule: &Rule| match other.origin() == rule.origin() {
        true => String::new(),
        false => format!(" ({})", other.origin().path.display()),
    };
    for Idle { list, rule, cause } in policy.idle_rules() {
        flags.push(match cause {
            Idleness::Dead(why) => flag("dead", list, rule, why.into()),
            Idleness::Shadowed(wider) if wider.text() == rule.text() => {
                flag("shadowed", list, rule, format!("it is listed already{}", place(wider, rule)))
            }
            Idleness::Shadowed(_) if list == super::ALLOW && may_lift_a_hazard(rule, trial) => continue,
            Idleness::Shadowed(wider) => {
                flag("shadowed", list, rule, format!("{wider}{} matches all that it does", place(wider, rule)))
            }
            Idleness::Contradicted(stricter, wider) => {
                flag("contradictory", list, rule, format!("{wider} in {stricter}{} always wins", place(wider, rule)))
            }
        });
    }
    for (rule, _) in unused.rules.iter().filter(|_| unused.commands >= MIN_CALLS_FOR_UNUSED) {
        if !flags.iter().any(|flag| flag.rule == Some(rule.text())) {
            flags.push(flag("unused", super::ALLOW, rule, format!("it matches none of {} commands", unused.commands)));
        }
    }
    flags
}

/// A wider rule does not spell out what this one does, so removing it could bring a stop back.
fn may_lift_a_hazard(rule: &Rule, trial: &Trial) -> bool {
    match rule.literal_words() {
        Some(words) => !super::candidates::is_harmless(&trial.effects(&Call::shell(&words.join(" "))), trial.project()),
        // A rule names a file, or one tool of a server, by having no wildcard.
        None => !rule.text().contains('*') && !rule.text().starts_with("WebFetch"),
    }
}
