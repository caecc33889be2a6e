//! The three lists, and the questions that the judge puts to them.

use std::path::Path;

use autogate_protocol::Call;

use super::call::WholeCall;
use super::path::{Reading, names_of, posix};
use super::rule::Tool;
use super::{Access, PathUse, Purpose, Rule, SimpleCommand};
use crate::Policy;

#[derive(Debug, Clone, Default)]
pub(crate) struct RuleLists {
    pub allow: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub deny: Vec<Rule>,
}

impl RuleLists {
    pub fn push(&mut self, purpose: Purpose, rule: Rule) {
        match purpose {
            Purpose::Allow => self.allow.push(rule),
            Purpose::Ask if rule.is_bare_shell() => self.ask.insert(0, rule),
            Purpose::Ask => self.ask.push(rule),
            Purpose::Deny => self.deny.push(rule),
        }
    }

    pub fn path_rules(&self) -> impl Iterator<Item = &Rule> {
        [&self.allow, &self.ask, &self.deny].into_iter().flatten().filter(|rule| rule.is_path_rule())
    }
}

/// The deny rules or the ask rules. Each question gives the first rule that matches.
#[derive(Debug, Clone, Copy)]
pub struct Restrictions<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) rules: &'a [Rule],
}

impl<'a> Restrictions<'a> {
    pub fn is_empty(self) -> bool {
        self.rules.is_empty()
    }

    /// The ask rules that hold for a confined command. Bare ones, such as `Bash`, are kept at the front.
    pub fn without_bare_shell(self) -> Self {
        Restrictions { rules: &self.rules[self.rules.partition_point(Rule::is_bare_shell)..], ..self }
    }

    pub fn has_command_rules(self) -> bool {
        self.rules.iter().any(|rule| rule.tool.is_shell())
    }

    pub fn has_path_rules(self) -> bool {
        self.rules.iter().any(Rule::is_path_rule)
    }

    /// By the tool's name, a parameter, the subagent or skill, or a shell pattern that spans several commands.
    pub fn call(self, call: &Call) -> Option<&'a Rule> {
        let call = WholeCall::new(call);
        self.rules.iter().find(|rule| call.restricted_by(rule))
    }

    /// Looks through assignments, wrappers, quoting and the program's folder.
    pub fn command(self, command: &SimpleCommand) -> Option<&'a Rule> {
        let mut rules = self.rules.iter().filter(|rule| rule.governs(command.shell)).peekable();
        rules.peek()?;
        let forms = command.restricted_forms();
        rules.find(|rule| forms.iter().any(|text| rule.matches_line(text)))
    }

    /// Matches the link or its target. A `Read` rule of the deny list stops edits too.
    pub fn path(self, used: &PathUse) -> Option<&'a Rule> {
        let denies = std::ptr::eq(self.rules, self.policy.rules.deny.as_slice());
        let tools: &[Tool] = match used.access {
            Access::Read => &[Tool::Read],
            Access::Edit if denies => &[Tool::Edit, Tool::Read],
            Access::Edit => &[Tool::Edit],
        };
        tools.iter().find_map(|tool| used.spellings().find_map(|path| self.guarding(*tool, path, used.cwd)))
    }

    pub fn host(self, host: &str) -> Option<&'a Rule> {
        self.rules.iter().find(|rule| rule.matches_host(host))
    }

    fn guarding(self, tool: Tool, path: &Path, cwd: &Path) -> Option<&'a Rule> {
        let path = posix(path);
        let names: Vec<&str> = names_of(&path).collect();
        // An exemption lifts a match only at the same depth, so it cannot reopen part of a blocked folder.
        let mut exempt = Vec::new();
        let mut first = None;
        for rule in self.rules.iter().rev().filter(|rule| rule.tool == tool && rule.is_path_rule()) {
            let depths = rule.matched_depths(self.policy, &names, cwd, Reading::Wide);
            let mut matches = depths.into_iter().map(|depth| (rule.origin(), depth));
            if rule.is_exemption() {
                exempt.extend(matches);
            } else if matches.any(|found| rule.anchor(self.policy).is_some() || !exempt.contains(&found)) {
                first = Some(rule);
            }
        }
        first
    }
}

/// The allow rules that hold in one mode. Each question gives every rule that matches.
#[derive(Debug, Clone, Copy)]
pub struct Allowances<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) auto: bool,
}

impl<'a> Allowances<'a> {
    pub fn is_empty(self) -> bool {
        self.policy.rules.allow.is_empty()
    }

    pub fn has_command_rules(self) -> bool {
        self.policy.rules.allow.iter().any(|rule| rule.tool.is_shell())
    }

    pub fn has_path_rules(self) -> bool {
        self.policy.rules.allow.iter().any(Rule::is_path_rule)
    }

    /// By the tool's name, the subagent or skill, or the exact text of a whole shell call.
    pub fn call(self, call: &Call) -> impl Iterator<Item = &'a Rule> {
        let call = WholeCall::new(call);
        self.matching(move |rule| call.allowed_by(rule))
    }

    /// Matches the command as spelled, looking only through harmless assignments and wrappers.
    pub fn command(self, command: &SimpleCommand) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let forms = command.allowed_forms();
        self.matching(move |rule| forms.allowed_by(rule))
    }

    /// Needs a rule for both the link and its target, and gives those for the target. An `Edit` rule allows reading.
    pub fn path(self, used: &PathUse) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let mut rules = Vec::new();
        for path in used.spellings() {
            let path = posix(path);
            let names: Vec<&str> = names_of(&path).collect();
            let covers = |rule: &Rule| {
                rule.is_path_rule()
                    && (rule.tool == Tool::Edit || used.access == Access::Read)
                    && !names.contains(&"..")
                    && !rule.matched_depths(self.policy, &names, used.cwd, Reading::Narrow).is_empty()
            };
            rules = self.matching(covers).collect();
            if rules.is_empty() {
                break;
            }
        }
        rules.into_iter()
    }

    pub fn host(self, host: &str) -> impl Iterator<Item = &'a Rule> {
        self.matching(move |rule| rule.matches_host(host))
    }

    fn matching(self, matches: impl Fn(&Rule) -> bool) -> impl Iterator<Item = &'a Rule> {
        self.policy.rules.allow.iter().filter(move |rule| matches(rule) && !self.suspends(rule))
    }

    /// Whether the mode sets this rule aside.
    pub fn suspends(self, rule: &Rule) -> bool {
        self.auto && (rule.is_broad() || (rule.tool.is_shell() && self.policy.classifies_all_shell()))
    }
}
