//! Rules that look at a tool call as a whole.

use autogate_protocol::Call;
use serde_json::Value;

use super::rule::Tool;
use super::{Rule, wildcard};

/// A call, with its tool looked up once for all rules.
pub struct WholeCall<'a> {
    call: &'a Call,
    tool: Tool,
    covering: Option<Tool>,
    /// A shell call's whole text, with its operators and redirects.
    line: Option<&'a str>,
}

impl<'a> WholeCall<'a> {
    pub fn new(call: &'a Call) -> Self {
        let tool = Tool::named(&call.tool);
        let line = call.text("command").filter(|_| tool.is_shell()).map(str::trim);
        WholeCall { call, tool, covering: Tool::covering(&call.tool), line }
    }

    pub fn allowed_by(&self, rule: &Rule) -> bool {
        self.named_by(rule)
            && (self.is_subject_of(rule) || self.line.is_some_and(|line| rule.is_exact() && rule.matches_line(line)))
    }

    pub fn restricted_by(&self, rule: &Rule) -> bool {
        // A rule such as `Bash(curl * | sh)` spans several commands, so no single one of them could match it.
        let spans_commands = || rule.specifier().is_some_and(|text| text.contains(['|', '&', ';', '<', '>', '(']));
        self.named_by(rule)
            && (self.is_subject_of(rule)
                || self.has_parameter_of(rule)
                || self.line.is_some_and(|line| spans_commands() && rule.matches_line(line)))
    }

    fn named_by(&self, rule: &Rule) -> bool {
        if rule.tool != Tool::Other {
            return rule.tool == self.tool || Some(rule.tool) == self.covering;
        }
        rule.matches_name(&self.call.tool)
    }

    fn is_subject_of(&self, rule: &Rule) -> bool {
        let Some(specifier) = rule.specifier() else { return true };
        match rule.tool {
            Tool::Agent => {
                wildcard::matches_any_case(specifier, self.call.text("subagent_type").unwrap_or("general-purpose"))
            }
            Tool::Skill => self.call.text("skill").is_some_and(|skill| {
                let (pattern, skill) = (specifier.trim_start_matches('/'), skill.trim().trim_start_matches('/'));
                // A plugin's skills are named `plugin:skill`.
                wildcard::matches(pattern, skill)
                    || wildcard::matches_command(pattern, skill)
                    || self
                        .call
                        .text("args")
                        .is_some_and(|args| wildcard::matches_command(pattern, &format!("{skill} {args}")))
            }),
            _ => false,
        }
    }

    fn has_parameter_of(&self, rule: &Rule) -> bool {
        let Some((name, pattern)) = rule.parameter().filter(|(name, _)| *name != "command") else { return false };
        match self.call.input.get(name) {
            Some(Value::String(text)) => wildcard::matches(pattern, text),
            Some(scalar @ (Value::Bool(_) | Value::Number(_))) => wildcard::matches(pattern, &scalar.to_string()),
            _ => false,
        }
    }
}

impl Rule {
    /// For a tool without a grammar of its own. An MCP server's name stands for all of its tools.
    pub(super) fn matches_name(&self, tool: &str) -> bool {
        let names_server = self.name().strip_prefix("mcp__").is_some_and(|server| !server.contains("__"));
        wildcard::matches_any_case(self.name(), tool)
            || (names_server && wildcard::matches_any_case(&format!("{}__*", self.name()), tool))
    }
}
