//! One rule: `Tool` or `Tool(specifier)`.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::glob;
use crate::Origin;

const NO_BREAK_SPACE: char = '\u{a0}';

/// The list that a rule is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Allow,
    Ask,
    Deny,
}

impl Purpose {
    pub fn key(self) -> &'static str {
        match self {
            Purpose::Allow => "permissions.allow",
            Purpose::Ask => "permissions.ask",
            Purpose::Deny => "permissions.deny",
        }
    }
}

/// The tools whose specifier has a grammar of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Bash,
    Monitor,
    PowerShell,
    Read,
    Edit,
    WebFetch,
    Agent,
    Skill,
    Other,
}

impl Tool {
    pub fn named(name: &str) -> Tool {
        const NAMES: [(&str, Tool); 9] = [
            ("Bash", Tool::Bash),
            ("Monitor", Tool::Monitor),
            ("PowerShell", Tool::PowerShell),
            ("Read", Tool::Read),
            ("Edit", Tool::Edit),
            ("WebFetch", Tool::WebFetch),
            ("Agent", Tool::Agent),
            ("Task", Tool::Agent),
            ("Skill", Tool::Skill),
        ];
        NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or(Tool::Other, |(_, tool)| *tool)
    }

    /// The tool whose rules also cover the tool called `name`.
    pub fn covering(name: &str) -> Option<Tool> {
        let among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        if among(&["Write", "MultiEdit", "NotebookEdit"]) {
            Some(Tool::Edit)
        } else if among(&["Glob", "Grep", "LS", "NotebookRead"]) {
            Some(Tool::Read)
        } else {
            among(&["Monitor"]).then_some(Tool::Bash)
        }
    }

    pub fn is_shell(self) -> bool {
        matches!(self, Tool::Bash | Tool::Monitor | Tool::PowerShell)
    }
}

/// An entry of `permissions.allow`, `.ask` or `.deny`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    text: String,
    name: Range<usize>,
    specifier: Option<Range<usize>>,
    pub(super) tool: Tool,
    origin: Arc<Origin>,
}

/// The places of the tool's name and the specifier in `text`. `Tool()` and `Tool(*)` have no specifier.
pub(crate) fn split_rule(text: &str) -> Result<(Range<usize>, Option<Range<usize>>), String> {
    let trimmed = |range: Range<usize>| {
        let part = &text[range.clone()];
        let start = range.end - part.trim_start().len();
        start..start + part.trim().len()
    };
    let whole = trimmed(0..text.len());
    let (name, specifier) = match text.find('(') {
        Some(open) if text[whole.clone()].ends_with(')') => (trimmed(0..open), Some(trimmed(open + 1..whole.end - 1))),
        Some(_) => return Err(format!("the rule {text:?} does not end with its closing parenthesis")),
        None => (whole, None),
    };
    if name.is_empty() || text[name.clone()].contains(|c: char| c.is_whitespace() || c == ')') {
        return Err(format!("the rule {text:?} is not shaped Tool or Tool(specifier)"));
    }
    Ok((name, specifier.filter(|range| !matches!(&text[range.clone()], "" | "*"))))
}

impl Rule {
    /// Fails, saying why, for a rule that can have no effect.
    pub(crate) fn parse(text: String, purpose: Purpose, origin: Arc<Origin>) -> Result<Rule, String> {
        // A command that is pasted from a web page may have no-break spaces between its words.
        let is_pasted = text.contains(NO_BREAK_SPACE) && Tool::named(&text[split_rule(&text)?.0]).is_shell();
        let text = if is_pasted { text.replace(NO_BREAK_SPACE, " ") } else { text };
        let (name, specifier) = split_rule(&text)?;
        let rule = Rule { tool: Tool::named(&text[name.clone()]), text, name, specifier, origin };
        match rule.flaw(purpose) {
            Some(flaw) => Err(format!("the rule {:?} {flaw}", rule.text)),
            None => Ok(rule),
        }
    }

    fn flaw(&self, purpose: Purpose) -> Option<&'static str> {
        let allows = purpose == Purpose::Allow;
        if allows && self.tool == Tool::Other && self.name().contains('*') {
            let server = self.name().strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
            if server.is_none_or(|(server, _)| server.contains('*')) {
                return Some("has a wildcard in the tool's name, which may only follow mcp__<server>__");
            }
        }
        let specifier = self.specifier()?;
        let parameter = if allows { None } else { self.parameter() };
        match (self.tool, parameter) {
            // `Bash(command:*)` is the prefix rule for the shell's `command`.
            (tool, Some((_, "*"))) if tool.is_shell() => None,
            (_, Some(("command" | "file_path" | "path" | "notebook_path" | "url", _))) => {
                Some("names the tool's main input as a parameter; write the pattern alone")
            }
            (Tool::Read | Tool::Edit, _) if specifier.trim_start_matches('!').split('/').any(|name| name == "..") => {
                Some("reaches above the folder that it starts from; start it with ~/ or //")
            }
            (Tool::Read | Tool::Edit, _) if allows && (specifier.starts_with('!') || !glob::is_valid(specifier)) => {
                Some("is not a valid path pattern")
            }
            (Tool::WebFetch, _) if self.domain().is_some() => None,
            (Tool::WebFetch, _) if parameter.is_none_or(|(_, value)| value.starts_with("//")) => {
                Some("is not shaped WebFetch(domain:host)")
            }
            (Tool::Other, None) if Tool::covering(self.name()).is_some() => {
                Some("puts a path on a tool that has no path rules; use Read(...) or Edit(...)")
            }
            (Tool::Other, None) => Some("has a specifier that this tool does not take"),
            _ => None,
        }
    }

    /// The rule as the user wrote it.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether the rule's own text holds each of `words`, whole. A wildcard spells nothing out.
    pub fn spells_out(&self, words: &[&str]) -> bool {
        let text = self.specifier().unwrap_or(self.name());
        // `-d` and `-D` are different flags, but `drop` and `DROP` are one statement.
        let holds = |word: &&str| match word.starts_with('-') && self.tool != Tool::PowerShell {
            true => holds_word(text, word),
            false => holds_word(&text.to_lowercase(), &word.to_lowercase()),
        };
        !words.is_empty() && words.iter().all(holds)
    }

    pub(super) fn name(&self) -> &str {
        &self.text[self.name.clone()]
    }

    pub(super) fn specifier(&self) -> Option<&str> {
        self.specifier.clone().map(|range| &self.text[range])
    }

    /// The specifier read as `name:value`.
    pub(super) fn parameter(&self) -> Option<(&str, &str)> {
        let (name, value) = self.specifier()?.split_once(':')?;
        let name = name.trim();
        name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')).then(|| (name, value.trim()))
    }

    pub(crate) fn domain(&self) -> Option<&str> {
        let (name, host) = self.parameter().filter(|_| self.tool == Tool::WebFetch)?;
        name.eq_ignore_ascii_case("domain").then_some(host)
    }
}

fn holds_word(text: &str, word: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '/' | '.');
    !word.is_empty()
        && text
            .match_indices(word)
            .any(|(at, _)| !text[..at].ends_with(continues) && !text[at + word.len()..].starts_with(continues))
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
