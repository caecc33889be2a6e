//! The commands that change the shell itself.

use std::path::Path;

use super::functions::{alias_variable, function_variable};
use super::statements::Ends;
use super::variables::{ARGUMENTS, FOLDER, Variables};
use super::{conditions, printing};
use crate::effect::{Dialect, Kind};
use crate::programs::Op;
use crate::reader::Reader;
use crate::value::{Source, Value};

fn operands(arguments: &[Value]) -> &[Value] {
    let options = arguments.iter().take_while(|word| word.text.len() > 1 && word.text.starts_with('-')).count();
    &arguments[options..]
}

/// The command that `exec` or its kin starts, without the name that `-a` gives it. Empty only if there is no operand.
fn launched(arguments: &[Value]) -> &[Value] {
    let rest = operands(arguments);
    let renames = arguments[..arguments.len() - rest.len()].last().is_some_and(|option| option.text.ends_with('a'));
    let after_name = rest.get(1..).filter(|_| renames).map(operands);
    after_name.filter(|argv| !argv.is_empty()).unwrap_or(rest)
}

impl Reader<'_> {
    /// `None` if `name` is not a builtin.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Value]) -> Option<Ends> {
        let has = |letter: char| arguments.iter().any(|word| word.text.starts_with('-') && word.text.contains(letter));
        if matches!(name, "test" | "[") {
            self.note_test(arguments.iter().map(|word| word.text.as_str()));
        }
        match name {
            "true" | ":" => return Some(self.status(Some(true))),
            "false" => return Some(self.status(Some(false))),
            "test" => return Some(self.status(conditions::test(arguments))),
            "[" => {
                let words = arguments.split_last().filter(|(last, _)| last.text == "]");
                return Some(self.status(words.and_then(|(_, words)| conditions::test(words))));
            }
            "break" | "continue" => return Some(self.jump(name == "break", arguments.first())),
            // With too many arguments, or with nothing to return from, the shell reports an error and goes on.
            "exit" | "return" if arguments.len() > 1 => {}
            "exit" | "return" => {
                let landing = if name == "exit" { Some(&mut self.shell.exited) } else { self.shell.returned.as_mut() };
                if let Some(landing) = landing {
                    *landing = Variables::merge(landing.take(), Some(self.shell.variables.clone()));
                    return Some(Ends::default());
                }
            }
            "cd" | "pushd" | "popd" => return Some(self.change_folder(name, operands(arguments).first())),
            "read" | "mapfile" | "readarray" => return Some(self.read_input(name, arguments)),
            "eval" => {
                return Some(self.evaluate(Value::joined(arguments.iter().skip_while(|word| word.text == "--"), " ")));
            }
            "source" | "." if !arguments.is_empty() => return Some(self.source(&arguments[0], &arguments[1..])),
            "command"
                if arguments
                    .first()
                    .is_some_and(|word| word.text.starts_with('-') && word.text.contains(['v', 'V'])) =>
            {
                self.print(Value::unknown());
            }
            "command" | "builtin" | "exec" | "noglob" | "nocorrect" if !operands(arguments).is_empty() => {
                let argv = launched(arguments);
                self.record(argv, None, Dialect::Posix);
                return self.nested(|reader| reader.builtin_or_program(argv));
            }
            "echo" => self.print(printing::echo(arguments)),
            "printf" => match arguments {
                [flag, name, format, rest @ ..] if flag.text == "-v" => {
                    self.shell.variables.set(&name.text, printing::printf(format, rest))
                }
                [flag, format, rest @ ..] if flag.text == "--" => self.print(printing::printf(format, rest)),
                [format, rest @ ..] => self.print(printing::printf(format, rest)),
                [] => {}
            },
            "pwd" => {
                let folder = self.variable(FOLDER);
                self.print(folder);
            }
            "set" => self.set(arguments),
            "shift" => {
                let count = arguments.first().map_or(1, |count| count.text.parse().unwrap_or(1));
                let mut rest = self.elements(ARGUMENTS).unwrap_or_default();
                // Shifting too far does nothing, and an unknown word may be any number of words.
                let known = rest.iter().take_while(|word| word.text.chars().ne([crate::HOLE])).count();
                rest.drain(..if count <= rest.len() { count.min(known) } else { 0 });
                self.shell.variables.set_possibilities(ARGUMENTS, vec![Some(rest)]);
            }
            "unset" if has('f') => operands(arguments).iter().for_each(|name| {
                self.shell.variables.restore(&function_variable(&name.text), &Variables::default());
            }),
            "unset" => {
                for name in operands(arguments) {
                    if self.shell.readonly.contains(&name.text) {
                        continue;
                    }
                    if let Some((array, _)) = name.text.split_once('[') {
                        let elements = [vec![Value::unknown()], self.elements(array).unwrap_or_default()].concat();
                        self.shell.variables.set_possibilities(array, vec![Some(elements)]);
                        continue;
                    }
                    if self.shell.variables.get(&name.text).is_empty() {
                        self.shell.variables.restore(&function_variable(&name.text), &Variables::default());
                    }
                    self.note_assignment(&name.text, &Value::default());
                    self.shell.variables.set_possibilities(&name.text, vec![Some(Vec::new())]);
                }
            }
            "let" | "getopts" => arguments.iter().for_each(|word| {
                self.expand_subscripts(word);
                self.forget_named(&word.text)
            }),
            // A trap or an alias may run at any later point, so it is judged where it is set.
            "trap"
                if let [code, signal, ..] = operands(arguments)
                    && code.text != "-" =>
            {
                self.deferred(code.clone());
                if signal.text == "DEBUG" {
                    return Some(self.evaluate(code.clone()).merge(self.status(None)));
                }
            }
            "hash"
                if let [flag, program, name] = arguments
                    && flag.text == "-p" =>
            {
                self.shell.variables.set(&alias_variable(&name.text), program.clone())
            }
            "compgen" => arguments
                .windows(2)
                .filter(|pair| pair[0].text == "-C")
                .for_each(|pair| self.shell_code(pair[1].clone(), &[])),
            "shopt" if arguments.iter().any(|word| word.text == "lastpipe") => self.shell.keeps_last_stage = has('s'),
            "alias" => {
                for (definition, (name, code)) in
                    arguments.iter().filter_map(|word| Some((word, word.text.split_once('=')?)))
                {
                    self.shell.variables.set(&alias_variable(name), definition.with_text(code));
                    self.deferred(definition.with_text(code));
                }
            }
            "shopt" if arguments.iter().any(|word| word.text == "dotglob") => self.shell.matches_hidden = has('s'),
            "history" if has('c') || has('d') => self.operate(Op::DisableLogging, &["history"]),
            "command" | "builtin" | "exec" | "trap" | "history" | "shopt" | "wait" | "umask" | "ulimit" | "hash"
            | "type" | "jobs" | "disown" | "unalias" | "dirs" | "times" | "fg" | "bg" | "setopt" | "complete" => {}
            _ => return None,
        }
        Some(self.status(None))
    }

    /// Makes unknown each variable that some arithmetic names.
    pub(super) fn forget_named(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit())) {
            self.shell.variables.set(name, Value::unknown());
        }
    }

    /// Arithmetic runs the substitutions in an array's subscript, even if they were quoted.
    pub(crate) fn expand_subscripts(&mut self, value: &Value) {
        if value.text.contains("[$(") && value.text.ends_with(")]") {
            self.expand_again(value);
        }
    }

    /// Judges text that the shell will expand a second time.
    pub(crate) fn expand_again(&mut self, value: &Value) {
        self.nested(|reader| {
            reader.shell_code(Value::joined([&": <<END_OF_VALUE".into(), value, &"END_OF_VALUE".into()], "\n"), &[])
        });
    }

    /// Judges code that runs later, when variables that are unset now may have been set.
    fn deferred(&mut self, code: Value) {
        let Some(code) = self.code(code) else { return };
        self.traps.push((code, self.at.clone()));
    }

    fn set(&mut self, arguments: &[Value]) {
        if arguments.is_empty() {
            return self.print(self.environment());
        }
        let mut words = arguments.iter();
        while let Some(word) = words.as_slice().first().filter(|word| word.text.starts_with(['-', '+'])) {
            words.next();
            if word.text == "--" {
                return self.shell.variables.set_possibilities(ARGUMENTS, vec![Some(words.cloned().collect())]);
            }
            let long = if word.text.ends_with('o') { words.next().map_or("", |name| &name.text) } else { "" };
            let on = word.text.starts_with('-');
            if word.text.contains('e') || long == "errexit" {
                self.shell.exits_on_error = on;
            }
            if word.text.contains('a') || long == "allexport" {
                self.shell.exports_all = on;
            }
        }
        if words.len() > 0 {
            self.shell.variables.set_possibilities(ARGUMENTS, vec![Some(words.cloned().collect())]);
        }
    }

    /// A `cd` to a folder that is not known to exist may fail, and then the next command runs where this one did.
    fn change_folder(&mut self, builtin: &str, operand: Option<&Value>) -> Ends {
        const STACK: &str = "<dirs>";
        let (before, current) = (self.shell.variables.clone(), self.variable(FOLDER));
        let mut stack = self.elements(STACK).unwrap_or_default();
        let wanted = match (builtin, operand) {
            ("popd", _) => stack.pop().unwrap_or_else(|| current.clone()),
            (_, Some(operand)) if operand.text == "-" => self.variable("OLDPWD"),
            (_, Some(operand)) => operand.clone(),
            (_, None) => self.variable("HOME"),
        };
        if builtin != "cd" {
            stack.extend((builtin == "pushd").then(|| current.clone()));
            self.shell.variables.set_possibilities(STACK, vec![Some(stack)]);
        }
        self.enter(&wanted);
        self.shell.variables.set("OLDPWD", current);
        let folder = self.variable(FOLDER);
        let target = self.target(&folder, true);
        let path = Path::new(&folder.text);
        let certain = folder.is_known() && self.is_folder(path) && !self.may_be_gone(path) && !self.may_be_unmade(path);
        self.emit(Kind::List(target));
        // What a command printed is taken to be a folder; a variable that nothing sets is not.
        let trusted = certain || !folder.is_known() && wanted.unset_variable().is_none();
        Ends { succeeded: Some(self.shell.variables.clone()), failed: (!trusted).then_some(before) }
    }

    fn source(&mut self, file: &Value, arguments: &[Value]) -> Ends {
        let name = file.text.rsplit('/').next().unwrap_or_default();
        if crate::dotenv::is_env_file(name) {
            let content = self.read(file, false);
            let loaded = self.load(content);
            // A file of plain settings need not be valid shell, and each value keeps its source.
            if !loaded.text.contains("$(") && !loaded.text.contains('`') {
                for (name, value) in crate::dotenv::entries(&loaded.text) {
                    self.shell.variables.set(name, Value::known(value).with_source(Source::Setting(file.text.clone())));
                    self.shell.variables.export(name);
                }
                return self.status(None);
            }
        }
        // Environment set-up that tools install is long, and does nothing that the user has not already accepted.
        let installed = name.starts_with("activate")
            || matches!(
                name,
                "nvm.sh"
                    | "conda.sh"
                    | "sdkman-init.sh"
                    | "asdf.sh"
                    | ".bashrc"
                    | ".zshrc"
                    | ".profile"
                    | ".bash_profile"
            );
        if installed && !self.was_written(file) {
            self.emit(Kind::Unknown(crate::Unknown::Dynamic));
            return self.status(None);
        }
        let before = self.shell.variables.clone();
        let ran = self.script_file(file, |reader, text| {
            reader.shell.variables.set("BASH_SOURCE", file.clone());
            reader.returning(Some(arguments).filter(|it| !it.is_empty()), |reader| reader.shell_text(text))
        });
        let mut after = ran.unwrap_or(Some(before.clone()));
        if self.was_written(file) && self.may_be_missing(file) {
            after = Variables::merge(after, Some(before.clone()));
        }
        after.iter_mut().for_each(|variables| variables.restore("BASH_SOURCE", &before));
        Ends::either(after)
    }
}
