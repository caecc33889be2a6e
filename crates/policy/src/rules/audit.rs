//! Rules that can never decide anything, and why. A rule is flagged only when that is certain.

use std::path::{Path, PathBuf};

use super::path::{Reading, names_of, posix};
use super::rule::Tool;
use super::{Access, PathUse, Purpose, Restrictions, Rule, Shell, SimpleCommand};
use crate::{AgentFiles, Policy, protected};

/// Stands for any name in a path. Only a wildcard can match it.
const ANY_NAME: &str = "\0";
const OPERATORS: [&str; 4] = ["&&", "||", "|", ";"];

/// A rule that does nothing.
#[derive(Debug, Clone, Copy)]
pub struct Idle<'a> {
    /// The key of its list, such as `permissions.allow`.
    pub list: &'static str,
    pub rule: &'a Rule,
    pub cause: Idleness<'a>,
}

#[derive(Debug, Clone, Copy)]
pub enum Idleness<'a> {
    /// It cannot match, for this reason.
    Dead(&'static str),
    /// Another rule of its list matches all that it does.
    Shadowed(&'a Rule),
    /// A rule of this stricter list matches all that it does, and wins.
    Contradicted(&'static str, &'a Rule),
}

impl Policy {
    /// The rules that do nothing in the mode that the settings select.
    ///
    /// An allow rule that is listed as shadowed may still spell out a hazard that the wider one does not.
    pub fn idle_rules(&self) -> Vec<Idle<'_>> {
        let lists =
            [(Purpose::Deny, &self.rules.deny), (Purpose::Ask, &self.rules.ask), (Purpose::Allow, &self.rules.allow)];
        let mut idle = Vec::new();
        for (rank, &(purpose, rules)) in lists.iter().enumerate() {
            for (at, rule) in rules.iter().enumerate().filter(|(_, rule)| !rule.is_exemption()) {
                let contradicted = lists[..rank].iter().find_map(|(stricter, rules)| {
                    Some(Idleness::Contradicted(stricter.key(), self.overruling(rules, rule)?))
                });
                let cause = contradicted
                    .or_else(|| self.why_dead(rule).filter(|_| purpose == Purpose::Allow).map(Idleness::Dead))
                    .or_else(|| self.shadowing(rules, at, purpose).map(Idleness::Shadowed));
                idle.extend(cause.map(|cause| Idle { list: purpose.key(), rule, cause }));
            }
        }
        idle
    }

    fn overruling<'a>(&'a self, stricter: &'a [Rule], rule: &Rule) -> Option<&'a Rule> {
        let by_path = || {
            let restrictions = Restrictions { policy: self, rules: stricter };
            let matches = |path: &PathBuf| restrictions.path(&self.use_of(rule, path));
            self.sample_paths(rule, Purpose::Allow).iter().map(matches).collect::<Option<Vec<_>>>()?.pop()
        };
        stricter.iter().find(|wider| wider.includes(rule)).or_else(by_path)
    }

    /// Of two rules that include each other, the later one is shadowed.
    fn shadowing<'a>(&self, rules: &'a [Rule], at: usize, purpose: Purpose) -> Option<&'a Rule> {
        let rule = &rules[at];
        if rule.is_path_rule() && rules.iter().any(Rule::is_exemption) {
            return None;
        }
        let includes = |wider: &Rule, rule: &Rule| match purpose {
            Purpose::Allow if self.why_dead(wider).is_some() => false,
            Purpose::Allow if rule.tool.is_shell() && wider.specifier().is_some() && wider.text() != rule.text() => {
                wider.includes(rule) && !rule.spans_commands() && rule.with_sample(|command| wider.allows(command))
            }
            _ => wider.includes(rule) || self.includes_paths(wider, rule, purpose),
        };
        let mut others = rules.iter().enumerate().filter(|(other, _)| *other != at);
        others
            .find(|&(other, wider)| includes(wider, rule) && (other < at || !includes(rule, wider)))
            .map(|(_, wider)| wider)
    }

    fn includes_paths(&self, wider: &Rule, rule: &Rule, purpose: Purpose) -> bool {
        let reading = if purpose == Purpose::Allow { Reading::Narrow } else { Reading::Wide };
        let matches = |path: &PathBuf| {
            let path = posix(path);
            let names = Vec::from_iter(names_of(&path));
            !wider.matched_depths(self, &names, &self.places.project, reading).is_empty()
        };
        wider.tool == rule.tool
            && wider.is_path_rule()
            && rule.is_path_rule()
            && self.sample_paths(rule, purpose).iter().all(matches)
    }

    fn why_dead(&self, rule: &Rule) -> Option<&'static str> {
        let is_pattern = rule.tool == Tool::Bash && rule.specifier().is_some() && !rule.is_exact();
        let agent = AgentFiles { claude_dir: Path::new("/nonexistent"), session: "", loaded: &[] };
        // Parts of `.claude` are open.
        let is_protected = |path: &PathBuf| protected(path, &agent).is_some_and(|name| !name.contains(".claude"));
        if self.allow(self.default_mode()).suspends(rule) {
            Some("auto mode suspends it, since it would let any code run")
        } else if is_pattern && rule.spans_commands() {
            Some("each command of a call is matched by itself, and this spans several")
        } else if is_pattern && rule.with_sample(|command| super::wrappers::needs_exact_rule(command.words)) {
            Some("this command needs a rule without a wildcard")
        } else if rule.governs_paths(Access::Edit) && self.sample_paths(rule, Purpose::Allow).iter().all(is_protected) {
            Some("no allow rule approves a write to a protected path")
        } else {
            None
        }
    }

    fn use_of<'a>(&'a self, rule: &Rule, path: &'a Path) -> PathUse<'a> {
        let access = if rule.tool == Tool::Edit { Access::Edit } else { Access::Read };
        PathUse { access, written: path, resolved: path, cwd: &self.places.project }
    }

    /// The shallowest and a deep path that a rule matches, with its stars left in.
    fn sample_paths(&self, rule: &Rule, purpose: Purpose) -> Vec<PathBuf> {
        let Some(pattern) = rule.specifier().filter(|_| rule.is_path_rule()) else { return Vec::new() };
        let (anchor, glob) = (rule.anchor(self).unwrap_or(&self.places.project), rule.glob(self));
        let is_folder = pattern.ends_with("/**") || pattern.ends_with('/');
        let is_top_only = purpose == Purpose::Allow && (is_folder || pattern.starts_with("./"));
        let glob = glob.strip_prefix("**/").filter(|_| is_top_only && !pattern.starts_with("**/")).unwrap_or(&glob);
        let depths = [(Vec::new(), 1), (vec![ANY_NAME; 3], 3)];
        let sample = |(between, inside): (Vec<&str>, usize)| {
            let names = glob.split('/').flat_map(|name| if name == "**" { between.clone() } else { vec![name] });
            let inside = std::iter::repeat_n(ANY_NAME, if is_folder { inside } else { 0 });
            anchor.join(names.chain(inside).collect::<PathBuf>())
        };
        depths.map(sample).into()
    }
}

impl Rule {
    /// A shell rule's words without its wildcards. Every command that it matches holds each of them.
    pub fn literal_words(&self) -> Option<Vec<&str>> {
        let pattern = self.specifier().filter(|_| self.tool == Tool::Bash)?;
        let pattern = pattern.strip_suffix(":*").unwrap_or(pattern);
        Some(pattern.split([' ', '*', '\\']).filter(|word| !word.is_empty()).collect())
    }

    /// Whether this matches all that `other` does, going by anything but paths.
    ///
    /// Only a star matches a star, so a pattern that matches another's text matches all that the other stands for.
    fn includes(&self, other: &Rule) -> bool {
        let (Some(pattern), Some(theirs)) = (self.specifier(), other.specifier()) else {
            // A rule for a path or a host also holds for shell commands, which one for the whole tool does not.
            let reaches_further = other.is_path_rule() || other.domain().is_some();
            return self.specifier().is_none() && !reaches_further && self.names(other);
        };
        match self.tool {
            _ if self.tool != other.tool || self.is_path_rule() => false,
            _ if self.name() == other.name() && pattern == theirs => true,
            Tool::WebFetch => other.domain().is_some_and(|host| self.matches_host(host)),
            tool if tool.is_shell() && !self.is_exact() => {
                let head = theirs.strip_suffix(" *").or_else(|| theirs.strip_suffix(":*"));
                let is_bare_too = head.is_none_or(|head| head.contains('*') || self.matches_line(head));
                is_bare_too && self.matches_line(&head.map_or_else(|| theirs.into(), |head| format!("{head} *")))
            }
            _ => false,
        }
    }

    fn names(&self, other: &Rule) -> bool {
        if self.tool != Tool::Other {
            return self.tool == other.tool || Some(self.tool) == Tool::covering(other.name());
        }
        self.matches_name(other.name())
    }

    /// Quotes may hide an operator, so a pattern that has any is not counted.
    fn spans_commands(&self) -> bool {
        let pattern = self.specifier().unwrap_or_default();
        !pattern.contains(['"', '\'', '\\', '$']) && pattern.split_whitespace().any(|word| OPERATORS.contains(&word))
    }

    /// Gives `work` the pattern, read as a command.
    fn with_sample<T>(&self, work: impl FnOnce(&SimpleCommand) -> T) -> T {
        let pattern = self.specifier().unwrap_or_default();
        let words = Vec::from_iter(pattern.strip_suffix(":*").unwrap_or(pattern).split_whitespace());
        let shell = if self.tool == Tool::PowerShell { Shell::PowerShell } else { Shell::Bash };
        work(&SimpleCommand { shell, assignments: &[], words: &words, values: &words })
    }
}
