//! `$name` and `${name...}`.

use super::tree::Part;
use super::variables::{ARGUMENTS, FOLDER};
use crate::effect::Place;
use crate::reader::Reader;
use crate::value::{Source, Value};
use crate::wildcard;

/// Trimming tries every cut, so longer values are left unknown.
const MAX_TRIMMED: usize = 4096;
const BYTES_PER_STEP: usize = 512;

impl Reader<'_> {
    /// A variable's elements under the possibility that is being followed, or `None` if nothing sets it.
    pub(crate) fn elements(&mut self, name: &str) -> Option<Vec<Value>> {
        let possibilities = self.shell.variables.get(name);
        let assigned = match self.fork.choose(name, possibilities.len()) {
            Some(index) => possibilities.get(index).cloned().flatten(),
            None => Some(vec![Value::derived(possibilities.iter().flatten().flatten()).reshaped()]),
        };
        let size: usize = assigned.iter().flatten().map(|value| value.text.len() + 16 * (1 + value.flow.len())).sum();
        if !self.afford(size / BYTES_PER_STEP) {
            return Some(vec![Value::unknown()]);
        }
        let mut elements = assigned.or_else(|| self.inherited(name).map(|value| vec![value]))?;
        if autogate_secrets::is_secret_name(name) {
            // A literal that the command itself assigns is no more secret than the command.
            let from_outside = |value: &&mut Value| self.shell.variables.get(name).is_empty() || !value.flow.is_empty();
            for value in elements.iter_mut().filter(from_outside).filter(|value| !value.text.is_empty()) {
                value.flow.push(Source::SecretVariable(name.into()));
            }
        }
        Some(elements)
    }

    /// Every variable, with the secrets among those that this call has loaded from a file.
    pub(crate) fn environment(&self) -> Value {
        let loaded = self.shell.variables.loaded().filter(|name| autogate_secrets::is_secret_name(name));
        loaded.fold(Value::from_source(Source::Environment), |all, name| {
            all.with_source(Source::SecretVariable(name.into()))
        })
    }

    fn inherited(&mut self, name: &str) -> Option<Value> {
        Some(match name {
            "PWD" => return self.elements(FOLDER)?.pop(),
            "IFS" => " \t\n".into(),
            "$" | "!" | "?" | "-" | "_" | "RANDOM" | "SECONDS" | "LINENO" | "PPID" | "BASHPID" | "UID" | "EUID"
            | "OSTYPE" | "HOSTNAME" | "PIPESTATUS" | "BASH_REMATCH" | "REPLY" | "OPTARG" | "OPTIND"
            | "EPOCHSECONDS" => Value::unknown(),
            "HOME" if self.shell.place == Place::Here => Value::known(self.world.home().to_string_lossy()),
            "HOME" => "/home/~".into(),
            _ if self.shell.place == Place::Here => self.world.var(name)?.into(),
            _ => return None,
        })
    }

    /// What a variable that nothing visibly sets stands for. A shell profile may set it, but probably nothing does.
    fn unset(name: &str) -> Value {
        let value = Value::from_source(Source::Unset(name.into()));
        if autogate_secrets::is_secret_name(name) {
            value.with_source(Source::SecretVariable(name.into()))
        } else {
            value
        }
    }

    pub(crate) fn variable(&mut self, name: &str) -> Value {
        self.elements(name)
            .map_or_else(|| Reader::unset(name), |elements| elements.into_iter().next().unwrap_or_default())
    }

    /// The selected elements. `Some` and empty means certainly unset.
    fn select(&mut self, name: &str, index: Option<&str>) -> Option<Vec<Value>> {
        let (array, index) = match (name, name.parse::<usize>()) {
            ("#", _) => {
                let arguments = self.elements(ARGUMENTS).unwrap_or_default();
                let known = arguments.iter().all(|argument| argument.text != crate::HOLE.to_string());
                return Some(vec![if known { Value::known(arguments.len().to_string()) } else { Value::unknown() }]);
            }
            ("@" | "*", _) => (ARGUMENTS, name.to_string()),
            (_, Ok(position @ 1..)) => (ARGUMENTS, (position - 1).to_string()),
            _ => (name, index.unwrap_or("0").to_string()),
        };
        let elements = self.elements(array)?;
        Some(match (index.as_str(), index.parse::<usize>()) {
            ("@", _) => elements,
            ("*", _) => vec![Value::joined(&elements, " ")],
            // An unknown element may have been any number of words.
            (_, Ok(position)) if position >= elements.len() && elements.iter().any(|it| !it.is_known()) => {
                vec![Value::derived(&elements)]
            }
            (_, Ok(position)) => elements.into_iter().skip(position).take(1).collect(),
            _ => vec![Value::derived(&elements)],
        })
    }

    pub(super) fn parameter(
        &mut self,
        name: &str,
        index: Option<&str>,
        operation: Option<&(String, Vec<Part>)>,
    ) -> Vec<Value> {
        let selected = self.select(name, index);
        let many = name == "@" || index == Some("@");
        let or_unset = |selected: Option<Vec<Value>>| match selected {
            None => vec![Reader::unset(name)],
            Some(values) if values.is_empty() && !many => {
                vec![Value::default().with_source(Source::Unset(name.into()))]
            }
            Some(values) => values,
        };
        let Some((operator, operand)) = operation else { return or_unset(selected) };
        let blank = |values: &Vec<Value>| operator.starts_with(':') && values.iter().all(|value| value.text.is_empty());
        let missing = selected.as_ref().is_none_or(|values| values.is_empty() || blank(values));
        let unsure = selected
            .iter()
            .flatten()
            .any(|value| value.text.chars().all(|c| c == crate::HOLE) && !value.text.is_empty());
        match operator.trim_start_matches(':') {
            "-" | "=" if missing => {
                let value = self.expand_whole(operand);
                if operator.ends_with('=') {
                    self.shell.variables.set(name, value.clone());
                }
                // A secret that this process lacks may still be set in the agent's shell.
                let secret = selected.is_none() && autogate_secrets::is_secret_name(name);
                vec![if secret { value.with_source(Source::SecretVariable(name.into())) } else { value }]
            }
            "-" | "=" => {
                if unsure {
                    self.expand_whole(operand);
                }
                or_unset(selected)
            }
            "+" if missing => vec![Value::default()],
            "+" if unsure => vec![self.expand_whole(operand).with_source(Source::Estimate)],
            "+" => vec![self.expand_whole(operand)],
            // The shell stops here rather than go on with nothing.
            "?" if missing => vec![Value::derived([&self.expand_whole(operand)])],
            "?" => or_unset(selected),
            _ => {
                let pattern = self.expand_pattern(operand);
                or_unset(selected).iter().map(|value| transform(value, operator, &pattern)).collect()
            }
        }
    }
}

fn transform(value: &Value, operator: &str, pattern: &str) -> Value {
    let text = value.text.as_str();
    if operator == ":" {
        // A few characters of a secret are not the secret.
        let short =
            pattern.rsplit(':').next().is_some_and(|length| length.trim().parse::<i8>().is_ok_and(|n| n.abs() <= 12));
        let cut = pattern.contains([':', '-']);
        return if short && cut { Value::unknown() } else { value.reshaped() };
    }
    if !value.is_known() || pattern.contains(crate::HOLE) || text.len().max(pattern.len()) > MAX_TRIMMED {
        // Without a leading `./` or a final slash, a path is the same path.
        return if matches!((operator, pattern), ("#", "./") | ("%", "/")) {
            Value::derived([value])
        } else {
            value.reshaped()
        };
    }
    let mut cuts = (0..=text.len()).filter(|&cut| text.is_char_boundary(cut));
    let prefix = |cut: &usize| wildcard::matches(pattern, &text[..*cut]);
    let suffix = |cut: &usize| wildcard::matches(pattern, &text[*cut..]);
    let (from, to) = pattern.split_once('/').unwrap_or((pattern, ""));
    let literal = !from.is_empty() && !from.contains(['*', '?', '[', '\\', '#', '%']) && !to.contains(['&', '\\']);
    value.with_text(match operator {
        "#" => text[cuts.find(prefix).unwrap_or(0)..].into(),
        "##" => text[cuts.rfind(prefix).unwrap_or(0)..].into(),
        "%" => text[..cuts.rfind(suffix).unwrap_or(text.len())].into(),
        "%%" => text[..cuts.find(suffix).unwrap_or(text.len())].into(),
        "/" if literal => text.replacen(from, to, 1),
        "//" if literal => text.replace(from, to),
        _ => crate::HOLE.to_string(),
    })
}
