//! `read` and `mapfile`, which put their input into variables.

use super::statements::Ends;
use crate::reader::Reader;
use crate::value::{Source, Value};

impl Reader<'_> {
    pub(super) fn read_input(&mut self, builtin: &str, arguments: &[Value]) -> Ends {
        let (mut names, mut array, mut words) = (Vec::new(), builtin != "read", arguments.iter());
        let (mut elsewhere, mut descriptor) = (false, None);
        while let Some(word) = words.next() {
            match word.text.strip_prefix('-') {
                Some(flags) if flags.ends_with('C') => {
                    words.next().into_iter().for_each(|callback| drop(self.evaluate(callback.clone())))
                }
                Some(flags)
                    if flags.ends_with(['c', 'd', 'n', 'N', 'p', 'u']) || builtin == "read" && flags.ends_with('t') =>
                {
                    let value = words.next().map_or("", |value| &value.text);
                    descriptor = flags.ends_with('u').then_some(value).or(descriptor);
                    elsewhere |=
                        flags.ends_with(['n', 'N']) || flags.ends_with('d') && !matches!(value, "" | "\0" | "\n");
                }
                Some(flags) => array |= flags.contains('a'),
                None => names.push(word.text.as_str()),
            }
        }
        if names.is_empty() {
            names.push(if builtin == "read" { "REPLY" } else { "MAPFILE" });
        }
        let input = match descriptor {
            // How far into it earlier reads have gone is not followed.
            Some(descriptor) => self.read_descriptor(descriptor).map(|text| Value::derived([&text])),
            None => self.input.clone().map(|input| if elsewhere { input.reshaped() } else { input }),
        };
        let input = input.unwrap_or_else(Value::unknown);
        let mut input =
            if input.flow.iter().all(|source| matches!(source, Source::File(_))) { self.load(input) } else { input };
        if !input.is_known() {
            input.text = crate::HOLE.into();
            names.iter().for_each(|name| self.shell.variables.set(name, input.clone()));
            return self.status(None);
        }
        let (line, rest) = if builtin == "read" {
            input.text.split_once('\n').unwrap_or((&input.text, ""))
        } else {
            (input.text.as_str(), "")
        };
        let separators = if builtin == "read" { self.separators() } else { "\n".into() };
        let is_separator = |c| separators.contains(c);
        let mut line = line.trim_matches(is_separator);
        for (position, name) in names.iter().enumerate() {
            if array {
                let elements = line.split(is_separator).filter(|it| !it.is_empty()).map(|it| input.with_text(it));
                self.shell.variables.set_possibilities(name, vec![Some(elements.collect())]);
                continue;
            }
            let (field, after) =
                line.split_once(is_separator).filter(|_| position + 1 < names.len()).unwrap_or((line, ""));
            self.shell.variables.set(name, input.with_text(field));
            line = after.trim_start_matches(is_separator);
        }
        self.input = Some(input.with_text(rest));
        // A last line without a newline is read, but counts as the end.
        let is_line = builtin != "read" || input.text.contains('\n');
        self.status(Some(is_line).filter(|_| input.text.is_empty() || is_line && input.as_certain().is_some()))
    }
}
