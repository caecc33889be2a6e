//! Word expansion: braces, tilde, substitutions, field splitting and wildcards.

use super::braces::{self, Atom};
use super::descriptors::Stream;
use super::tree::{List, Part, Word};
use crate::reader::Reader;
use crate::value::{Source, Value};
use crate::wildcard;

/// A word under construction.
#[derive(Default)]
struct Field {
    value: Value,
    /// The same text with quoted wildcards escaped.
    pattern: String,
    /// Quotes make even an empty word count.
    present: bool,
}

#[derive(Default)]
struct Fields {
    done: Vec<Field>,
    current: Field,
}

impl Fields {
    fn quoted(&mut self, value: &Value) {
        wildcard::push_escaped(&mut self.current.pattern, &value.text);
        self.current.value.push(value);
        self.current.present = true;
    }

    fn bare(&mut self, value: &Value) {
        self.current.pattern.push_str(&value.text);
        self.current.value.push(value);
        self.current.present |= !value.text.is_empty();
    }

    fn split(&mut self, value: &Value, separators: &str) {
        if !value.text.contains(|c| separators.contains(c)) {
            return self.bare(value);
        }
        for (index, piece) in value.text.split(|c| separators.contains(c)).enumerate() {
            if index > 0 {
                self.end();
            }
            self.bare(&value.with_text(piece));
        }
    }

    fn end(&mut self) {
        let field = std::mem::take(&mut self.current);
        self.done.extend(field.present.then_some(field));
    }
}

impl Reader<'_> {
    /// The arguments that these words become.
    pub(super) fn expand(&mut self, words: &[Word]) -> Vec<Value> {
        let mut arguments = Vec::with_capacity(words.len());
        for word in words {
            match word.parts.as_slice() {
                [Part::Bare(text)] if !text.contains(['{', '~', '*', '?', '[', '(']) => {
                    arguments.push(Value::known(text))
                }
                [Part::Quoted(text)] => arguments.push(Value::known(text)),
                parts => {
                    for field in self.fields(parts) {
                        self.glob(field, &mut arguments);
                    }
                }
            }
        }
        arguments
    }

    /// One string, as in an assignment: nothing is split or matched.
    pub(super) fn expand_whole(&mut self, parts: &[Part]) -> Value {
        if let [Part::Quoted(text)] = parts {
            return Value::known(text);
        }
        Value::joined(self.unsplit(parts).iter().map(|field| &field.value), " ")
    }

    /// A wildcard pattern, as in `case`.
    pub(super) fn expand_pattern(&mut self, parts: &[Part]) -> String {
        self.unsplit(parts).into_iter().map(|field| field.pattern).collect()
    }

    fn unsplit(&mut self, parts: &[Part]) -> Vec<Field> {
        let mut fields = Fields::default();
        self.parts(&parts.iter().collect::<Vec<_>>(), "", &mut fields);
        fields.done
    }

    fn fields(&mut self, parts: &[Part]) -> Vec<Field> {
        let separators = self.separators();
        let mut fields = Fields::default();
        if !parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
            self.parts(&parts.iter().collect::<Vec<_>>(), &separators, &mut fields);
            return fields.done;
        }
        let Some(words) = self.afford(1).then(|| braces::expand(parts)).flatten() else {
            let value = Value::derived([&self.expand_whole(parts)]);
            return vec![Field { value, ..Field::default() }];
        };
        for word in words {
            if !self.afford(usize::from(fields.done.len() % 4 == 3) + word.len() / 256) {
                break;
            }
            let runs: Vec<Result<Part, &Part>> = word
                .chunk_by(|one, next| matches!((one, next), (Atom::Bare(_), Atom::Bare(_))))
                .map(|run| match run {
                    [Atom::Part(part)] => Err(*part),
                    _ => Ok(Part::Bare(
                        run.iter().filter_map(|atom| if let Atom::Bare(c) = atom { Some(c) } else { None }).collect(),
                    )),
                })
                .collect();
            let parts: Vec<&Part> = runs.iter().map(|run| run.as_ref().unwrap_or_else(|part| part)).collect();
            self.parts(&parts, &separators, &mut fields);
        }
        fields.done
    }

    pub(super) fn separators(&mut self) -> String {
        match self.shell.variables.get("IFS") {
            [] => " \t\n".into(),
            _ => self.variable("IFS").text,
        }
    }

    fn parts(&mut self, parts: &[&Part], separators: &str, fields: &mut Fields) {
        for (position, part) in parts.iter().enumerate() {
            let (values, quoted) = match part {
                Part::Bare(text) => {
                    let rest = if position == 0 { self.tilde(text, parts.len() == 1, fields) } else { text };
                    fields.bare(&rest.into());
                    continue;
                }
                Part::Quoted(text) => (vec![Value::known(text)], true),
                Part::Parameter { name, index, operation, quoted } => {
                    (self.parameter(name, index.as_deref(), operation.as_ref()), *quoted)
                }
                Part::Substitution { body, quoted } => (vec![self.substitute(body)], *quoted),
                Part::ReadFrom(body) => {
                    let output = self.capture(|reader| reader.subshell(body));
                    (vec![Value::known(format!("/dev/fd/{}", self.open_spare(Stream::Text(output))))], true)
                }
                Part::WriteTo(body) => {
                    self.with_input(Some(Value::unknown()), |reader| reader.subshell(body));
                    let number = self.open_spare(Stream::Process(body.clone()));
                    (vec![Value::known(format!("/dev/fd/{number}"))], true)
                }
                Part::Assigning(arithmetic) => {
                    self.forget_named(arithmetic);
                    continue;
                }
                Part::Opaque(inner) => {
                    self.expand_whole(inner);
                    (vec![Value::unknown()], true)
                }
            };
            for (index, value) in values.iter().enumerate() {
                if index > 0 {
                    fields.end();
                }
                let splits = !quoted && !separators.is_empty() && self.afford(value.text.len() / 16);
                match (quoted, splits) {
                    (true, _) => fields.quoted(value),
                    (_, true) => fields.split(value, separators),
                    _ => fields.bare(value),
                }
            }
        }
        fields.end();
    }

    /// Expands a leading tilde, also after `name=`, and returns the rest.
    fn tilde<'t>(&mut self, text: &'t str, whole_word: bool, fields: &mut Fields) -> &'t str {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let start = text.find("=~").filter(|&at| is_name(&text[..at])).map_or(0, |at| at + 1);
        let Some(rest) = text[start..].strip_prefix('~').filter(|rest| whole_word || rest.contains('/')) else {
            return text;
        };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let home = match user {
            "" => self.variable("HOME"),
            "+" => self.variable("PWD"),
            "-" => self.variable("OLDPWD"),
            "root" => "/root".into(),
            _ if is_name(user) => Value::known(self.world.home().with_file_name(user).to_string_lossy()),
            _ => return text,
        };
        fields.bare(&text[..start].into());
        fields.quoted(&home);
        rest
    }

    fn substitute(&mut self, body: &List) -> Value {
        // A substitution does not inherit `set -e`.
        let exits_on_error = std::mem::take(&mut self.shell.exits_on_error);
        let mut output = self.capture(|reader| reader.subshell(body));
        self.shell.exits_on_error = exits_on_error;
        if output.flow.iter().all(|source| matches!(source, Source::File(_))) {
            output = self.load(output);
        }
        output.text.truncate(output.text.trim_end_matches('\n').len());
        output
    }

    fn glob(&mut self, field: Field, arguments: &mut Vec<Value>) {
        let extended = ["!(", "@(", "+(", "*(", "?("].iter().any(|opener| field.pattern.contains(opener));
        if extended && !field.value.text.contains(' ') && field.pattern.rfind(')') > field.pattern.find('(') {
            // An extended pattern matches no more than `*` would.
            let (start, end) = (field.pattern.find('(').unwrap_or(1), field.pattern.rfind(')').unwrap_or(0));
            let before = field.pattern[..start].trim_end_matches(['!', '@', '+', '*', '?']);
            let matched = self.matching(&format!("{before}*{}", &field.pattern[end + 1..]), &field.value);
            if matched.iter().any(|value| !value.text.contains('*')) {
                return arguments.extend(matched);
            }
        }
        if wildcard::is_pattern(&field.pattern) {
            let matches = self.matching(&field.pattern, &field.value);
            match self.surviving(&field.pattern, &matches) {
                Some(left) if left.is_empty() => arguments.push(matches[0].with_text(field.value.text)),
                left => arguments.extend(left.unwrap_or(matches)),
            }
        } else {
            arguments.push(field.value);
        }
    }
}
