//! A shell that is started as a program: its options, and where its code comes from.

use std::borrow::Cow;

use crate::effect::{Kind, Unknown};
use crate::programs::bare_name;
use crate::reader::Reader;
use crate::value::Value;

/// Bash also takes these with one dash. Read as letters, `-norc` would be a check of syntax that runs nothing.
const BASH_LONG_OPTIONS: &str =
    "-debug -debugger -init-file -login -noediting -noprofile -norc -posix -rcfile -restricted -verbose";

/// An option in its usual spelling.
fn canonical<'a>(shell: &str, option: &'a str) -> Cow<'a, str> {
    let is_long = BASH_LONG_OPTIONS.split(' ').any(|long| long == option)
        && matches!(bare_name(shell).as_str(), "bash" | "rbash" | "sh");
    if is_long { format!("-{option}").into() } else { option.into() }
}

impl Reader<'_> {
    /// A file that a shell is told to run before anything else.
    fn start_up_file(&mut self, file: &Value) {
        self.script_file(file, |reader, text| reader.child_process(&[], |reader| reader.shell_script(text)));
    }

    /// `sh`, `bash` and their kin.
    pub(crate) fn shell_program(&mut self, argv: &[Value]) {
        let (mut inline, mut from_input, mut exits_on_error) = (false, false, false);
        let (mut words, mut only_checks) = (argv[1..].iter(), false);
        while let Some(word) = words.as_slice().first().filter(|word| word.text.starts_with(['-', '+'])) {
            words.next();
            match &*canonical(&argv[0].text, &word.text) {
                "--" | "-" => break,
                "--version" | "--help" => return self.print(Value::unknown()),
                "--command" => inline = true,
                "--rcfile" | "--init-file" => words.next().into_iter().for_each(|file| self.start_up_file(file)),
                "--emulate" => drop(words.next()),
                "-C" | "--init-command" if argv[0].text.ends_with("fish") => {
                    words.next().into_iter().for_each(|code| self.shell_code(code.clone(), &[]))
                }
                long if let Some(code) = long.strip_prefix("--command=") => {
                    return self.shell_code(word.with_text(code), &[]);
                }
                long if long.starts_with("--") => {}
                letters => {
                    if letters.contains('n') {
                        only_checks = letters.starts_with('-');
                    }
                    inline |= letters.contains('c');
                    from_input |= letters.contains('s');
                    exits_on_error |= letters.contains('e');
                    if letters.contains(['o', 'O']) {
                        words.next();
                    }
                }
            }
        }
        if only_checks {
            return;
        }
        if let Some(file) = self.shell.variables.get("BASH_ENV").iter().flatten().flatten().next().cloned() {
            self.start_up_file(&file);
        }
        let run = |reader: &mut Self, text: &str| {
            reader.shell.exits_on_error = exits_on_error;
            reader.shell_script(text);
        };
        match (words.as_slice(), self.input.clone()) {
            ([code, argv @ ..], _) if inline => {
                if let Some(text) = self.code(code.clone()) {
                    self.child_process(argv, |reader| run(reader, &text));
                }
            }
            (script @ [file, ..], _) if !from_input => {
                self.script_file(file, |reader, text| reader.child_process(script, |reader| run(reader, text)));
            }
            (arguments, Some(code)) => {
                self.with_input(None, |reader| reader.shell_code(code, &[&argv[..1], arguments].concat()))
            }
            (_, None) if self.await_typed_commands() => {}
            (_, None) => self.emit(Kind::Unknown(Unknown::Dynamic)),
        }
    }
}
