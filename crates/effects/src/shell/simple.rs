//! Simple commands: assignments, function calls, and the hand-over to builtins and programs.

use super::functions::function_variable;
use super::statements::Ends;
use super::tree::{Assigned, Assignment, Part, Word};
use crate::effect::{Dialect, Written};
use crate::reader::Reader;
use crate::value::{Source, Value};

impl Reader<'_> {
    pub(super) fn simple(&mut self, assignments: &[Assignment], words: &[Word]) -> Ends {
        let mut argv = self.expand(words);
        if words
            .iter()
            .flat_map(|word| &word.parts)
            .any(|part| matches!(part, Part::Substitution { quoted: false, .. }))
        {
            argv = self.with_split_names(&argv.clone(), argv);
        }
        let before = self.shell.variables.clone();
        for assignment in assignments {
            self.assign(assignment);
        }
        if argv.is_empty() {
            return self.status(None);
        }
        assignments.iter().for_each(|assignment| self.shell.variables.export(&assignment.name));
        self.record(&argv, self.written(assignments, words.iter().map(|word| word.written.clone())), Dialect::Posix);
        let mut ends = self.alias_function_or_command(&argv);
        for variables in ends.succeeded.iter_mut().chain(&mut ends.failed) {
            assignments.iter().for_each(|assignment| variables.restore(&assignment.name, &before));
        }
        ends
    }

    fn written(&self, assignments: &[Assignment], words: impl Iterator<Item = String>) -> Option<Written> {
        let assignments = assignments.iter().map(|assignment| assignment.written.clone());
        self.at.direct.then(|| Written { assignments: assignments.collect(), words: words.collect() })
    }

    pub(super) fn builtin_or_program(&mut self, argv: &[Value]) -> Ends {
        self.builtin(&argv[0].text, &argv[1..]).unwrap_or_else(|| {
            self.run_program(argv);
            self.status(None)
        })
    }

    fn assign(&mut self, assignment: &Assignment) {
        let name = assignment.name.as_str();
        let mut elements = if assignment.append { self.elements(name).unwrap_or_default() } else { Vec::new() };
        match &assignment.value {
            Assigned::Array(words) => elements.extend(self.expand(words)),
            Assigned::Element(index, word) => {
                let value = self.expand_whole(&word.parts);
                elements = self.elements(name).unwrap_or_default();
                match *index {
                    Some(index) if index == elements.len() => elements.push(value),
                    Some(index) if index < elements.len() && !assignment.append => elements[index] = value,
                    // The values are kept for `${name[@]}`, though not their places.
                    _ => elements.splice(..0, [Value::unknown(), value]).for_each(drop),
                }
            }
            Assigned::Scalar(word) => {
                let value = self.expand_whole(&word.parts);
                match elements.first_mut() {
                    Some(first) => first.push(&value),
                    None => elements.push(value),
                }
            }
        }
        elements.first().cloned().into_iter().for_each(|value| self.note_assignment(name, &value));
        // Shells differ on whether they go on after refusing to change a read-only variable.
        let is_refused = self.shell.readonly.iter().any(|fixed| fixed == name)
            && self.shell.variables.get(name).iter().flatten().any(|before| *before != elements);
        if is_refused || self.shell.untracked.iter().any(|untracked| untracked == name) {
            elements = vec![Value::derived(&elements)];
        }
        self.shell.variables.set_possibilities(name, vec![Some(elements)]);
        if self.shell.exports_all {
            self.shell.variables.export(name);
        }
    }

    pub(super) fn declare(&mut self, builtin: &str, words: &[Word], assignments: &[Assignment]) -> Ends {
        let operands = self.expand(words);
        // Outside a function, bash refuses `local` and zsh does not.
        let refused = (builtin == "local" && self.shell.calls.is_empty()).then(|| self.shell.variables.clone());
        let spelled =
            words.iter().map(|word| word.written.clone()).chain(assignments.iter().map(|it| it.written.clone()));
        let argv: Vec<Value> = std::iter::once(builtin.into()).chain(spelled.clone().map(Value::known)).collect();
        self.record(&argv, self.written(&[], std::iter::once(builtin.into()).chain(spelled)), Dialect::Posix);

        let (flags, operands): (Vec<_>, Vec<_>) = operands.iter().partition(|word| word.text.starts_with('-'));
        let has_flag = |letters: &[char]| flags.iter().any(|flag| flag.text.contains(letters));
        if operands.is_empty() && assignments.is_empty() && !has_flag(&['f', 'F']) {
            self.print(self.environment());
        }
        let mut names: Vec<&str> = assignments.iter().map(|assignment| assignment.name.as_str()).collect();
        if has_flag(&['n', 'l', 'u', 'i', 'A']) {
            // References, case folding, arithmetic and associative arrays are not followed.
            self.shell.untracked.extend(names.iter().map(ToString::to_string));
        }
        if has_flag(&['n']) {
            for referred in assignments.iter().filter_map(|assignment| assignment.written.split_once('=')) {
                let referred = referred.1.trim_matches(['"', '\'']);
                self.shell.variables.set(referred, Value::unknown());
                self.shell.untracked.push(referred.into());
            }
        }
        if has_flag(&['f']) && (builtin == "export" || has_flag(&['x'])) {
            operands.iter().for_each(|name| self.shell.variables.export(&function_variable(&name.text)));
            return self.status(None);
        }
        assignments.iter().for_each(|assignment| self.assign(assignment));
        for operand in operands {
            let (name, value) =
                operand.text.split_once('=').map_or((operand.text.as_str(), None), |(name, value)| (name, Some(value)));
            match value {
                Some(value) => self.shell.variables.set(name, operand.with_text(value.trim_matches(['"', '\'']))),
                None if builtin == "local" => self.shell.variables.set_possibilities(name, vec![Some(Vec::new())]),
                None if has_flag(&['p']) => {
                    let value = self.variable(name);
                    self.print(value);
                }
                None => self.load_variables(operand),
            }
            names.push(name);
        }
        for name in names {
            if (builtin == "readonly" || has_flag(&['r']))
                && self.shell.calls.is_empty()
                && self.shell.loops.is_empty()
                && !self.fork.is_open()
            {
                self.shell.readonly.push(name.into());
            }
            if builtin == "export" || has_flag(&['x']) {
                self.shell.variables.export(name);
            } else if builtin != "readonly" && !has_flag(&['g']) {
                self.shell.locals.push(name.into());
            }
        }
        self.status(None).merge(Ends { succeeded: None, failed: refused })
    }

    /// `export $(grep -v '^#' .env | xargs)` sets what the file holds.
    fn load_variables(&mut self, operand: &Value) {
        for source in &operand.flow {
            let Source::File(file) = source else { continue };
            for (name, value) in crate::dotenv::entries(&self.world.text(file).unwrap_or_default()) {
                self.shell.variables.set(name, operand.with_text(value));
                self.shell.variables.export(name);
            }
        }
    }
}
