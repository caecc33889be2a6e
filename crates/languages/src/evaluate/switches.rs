//! Conditions that the script's command line or variables decide, such as a dry run's.

use super::{Machine, Value};
use crate::Piece;
use crate::syntax::{Expr, Operator};

/// `a or b`, if its switches decide it.
pub fn either(options: &[Value]) -> Option<Value> {
    let is = |truth| move |option: &Value| *option == Value::Switch(truth);
    match options {
        _ if !options.iter().any(|option| matches!(option, Value::Switch(_))) => None,
        [first, ..] if is(true)(first) => Some(Value::Switch(true)),
        _ if options.iter().all(|option| matches!(option, Value::Switch(_))) => {
            Some(Value::Switch(options.iter().any(is(true))))
        }
        _ => Some(Value::one_of(options.iter().cloned().chain([Value::unknown()]))),
    }
}

/// The value of something that may also have had none.
pub fn undecided(value: Value) -> Value {
    if matches!(value, Value::Switch(_)) { Value::unknown() } else { value }
}

/// Whether an arm ends by leaving the block that it is in.
pub fn leaves(arm: &Expr) -> bool {
    match arm {
        Expr::Block(statements) => statements.last().is_some_and(leaves),
        Expr::Call { callee, .. } => match &**callee {
            Expr::Member(object, name) => {
                name == "exit" && matches!(&**object, Expr::Name(it) if it == "sys" || it == "process")
            }
            _ => false,
        },
        arm => matches!(arm, Expr::Continue | Expr::Return(_)),
    }
}

fn is_command_line(value: &Value) -> bool {
    let is_argument = |item: &Value| matches!(item, Value::Text(text) if matches!(text.0[..], [Piece::Arg(_)]));
    match value {
        Value::Library(library) => crate::library::is_argument_list(&library.name),
        Value::List(items) => {
            items.first().is_some_and(|first| *first == Value::piece(Piece::Arg(1)))
                && items.iter().all(is_argument)
                && items.len() == crate::library::KNOWN_ARGUMENTS
        }
        _ => false,
    }
}

impl Machine {
    /// The text that the launch gives a value. An argument that is not there is empty.
    fn given(&self, value: &Value) -> Option<&str> {
        let Value::Text(text) = value else { return None };
        match &text.0[..] {
            [Piece::Arg(at)] => {
                Some(self.launch.arguments.as_ref()?.get(at.checked_sub(1)?).map_or("", String::as_str))
            }
            [Piece::Env(name)] => self.launch.variables.iter().find(|(set, _)| set == name).map(|(_, value)| &**value),
            _ => None,
        }
    }

    pub(super) fn truth(&self, value: &Value) -> Option<bool> {
        if let Value::Switch(truth) = value { Some(*truth) } else { self.given(value).map(|text| !text.is_empty()) }
    }

    pub(super) fn compare(&self, operator: Operator, operands: &[Value]) -> Option<bool> {
        match (operator, operands) {
            (Operator::In, [word, list]) => self.has_argument(list, word),
            (Operator::Equal, [Value::Library(name), main])
                if name.name == "__name__" && main.plain() == Some("__main__") =>
            {
                self.launch.is_imported.then_some(false)
            }
            (Operator::Equal, [left, right]) => Some(self.given(left)? == right.plain()?),
            _ => None,
        }
    }

    /// Whether a list holds a word, if that list is the command line.
    pub(super) fn has_argument(&self, list: &Value, word: &Value) -> Option<bool> {
        let word = word.plain().filter(|word| !word.is_empty() && is_command_line(list))?;
        Some(self.launch.arguments.as_ref()?.iter().any(|argument| argument == word))
    }

    /// What argparse makes of an option without a value, which may be abbreviated or bundled.
    pub(super) fn parsed_switch(&self, definition: &[Value]) -> Option<Value> {
        let keywords = definition.last().filter(|it| it.entry("default").is_none() && it.entry("dest").is_none())?;
        let when_given = keywords.entry("action")?.plain()?.strip_prefix("store_")?.parse::<bool>().ok()?;
        let spells = |argument: &String, name: &str| match (name.starts_with("--"), argument.starts_with("--")) {
            (true, true) => argument.len() > 2 && name.starts_with(argument),
            (false, false) => argument.starts_with('-') && argument.contains(name.trim_start_matches('-')),
            _ => false,
        };
        let arguments = self.launch.arguments.as_ref()?;
        let is_given =
            definition.iter().filter_map(Value::plain).any(|name| arguments.iter().any(|it| spells(it, name)));
        Some(Value::Switch(is_given == when_given))
    }

    /// `DRY_RUN = True` is a switch too, as long as nothing sets it again.
    pub(super) fn as_dry_run_constant(&self, name: &str, value: &Value) -> Option<Value> {
        let is_first = name == "DRY_RUN"
            && self.launch.arguments.is_some()
            && self.scopes.get(self.scopes.current, name).is_none();
        (is_first && self.scopes.current == 0 && value.plain() == Some("true")).then_some(Value::Switch(true))
    }

    /// Notes that the script changes a value, in case something was decided by it.
    pub fn note_change(&mut self, old: &Value) {
        let decides = matches!(old, Value::Switch(_))
            || self.launch.arguments.is_some() && is_command_line(old)
            || self.given(old).is_some();
        let is_environment =
            matches!(old, Value::Library(it) if it.name == "environ") && !self.launch.variables.is_empty();
        let is_known = self.launch.arguments.is_some() || !self.launch.variables.is_empty() || self.launch.is_imported;
        self.is_launch_altered |= is_known && (decides || is_environment);
    }
}
