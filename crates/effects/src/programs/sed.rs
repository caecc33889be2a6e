//! `sed`, which can edit in place, write other files and run commands.

use autogate_languages::Writing;

use super::arguments::Arguments;
use crate::effect::{Kind, Unknown};
use crate::reader::Reader;
use crate::value::Value;

/// What a script does beyond changing the text that passes through.
#[derive(Debug, PartialEq)]
enum Reach<'a> {
    Reads(&'a str),
    Writes(&'a str),
    /// With no command, it runs the text itself.
    Runs(&'a str),
}

#[derive(Default)]
struct Script<'a> {
    reaches: Vec<Reach<'a>>,
    /// The patterns of the text that it replaces or deletes.
    taken: Vec<&'a str>,
    /// The text that it puts in.
    given: Vec<&'a str>,
}

/// What stands before and after the next unescaped `delimiter`.
fn split(text: &str, delimiter: char) -> (&str, &str) {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == delimiter {
            return (&text[..at], chars.as_str());
        }
        if c == '\\' {
            chars.next();
        }
    }
    (text, "")
}

/// Patterns or replacements as the lines of text that they stand for, as far as that can be told.
fn plain(parts: &[&str]) -> String {
    parts.join("\n").replace("\\n", "\n").replace('\\', "")
}

fn parse(script: &str) -> Script<'_> {
    let (mut found, mut rest, mut addresses) = (Script::default(), script, Vec::new());
    while let Some(command) = rest.chars().next() {
        rest = &rest[command.len_utf8()..];
        let next = rest.chars().next().unwrap_or('/');
        let past_next = rest.get(next.len_utf8()..).unwrap_or_default();
        match command {
            '/' | '\\' => {
                let address;
                (address, rest) = if command == '/' { split(rest, '/') } else { split(past_next, next) };
                addresses.push(address);
            }
            's' | 'y' => {
                let (pattern, later) = split(past_next, next);
                let (replacement, flags) = split(later, next);
                found.taken.push(pattern);
                found.given.push(replacement);
                // `&` puts back what was matched.
                found.given.extend(replacement.contains('&').then_some(pattern));
                rest = flags.trim_start_matches(|c: char| "gpiImMe".contains(c) || c.is_ascii_digit());
                found.reaches.extend(flags[..flags.len() - rest.len()].contains('e').then_some(Reach::Runs("")));
            }
            'b' | 't' | 'T' | ':' => rest = rest.trim_start_matches(|c| c != ';' && c != '\n'),
            'd' => found.taken.append(&mut addresses),
            '#' => rest = split(rest, '\n').1,
            'a' | 'i' | 'c' => {
                let text;
                (text, rest) = split(rest, '\n');
                found.taken.extend(addresses.extract_if(.., |_| command == 'c'));
                found.given.push(text.trim_start());
            }
            'r' | 'R' | 'w' | 'W' | 'e' => {
                let (argument, later) = rest.split_once('\n').unwrap_or((rest, ""));
                found.reaches.push(match command {
                    'r' | 'R' => Reach::Reads(argument.trim()),
                    'e' => Reach::Runs(argument.trim()),
                    _ => Reach::Writes(argument.trim()),
                });
                rest = later;
            }
            _ => {}
        }
    }
    // The lines that it only looks for stay, like the unchanged lines of an edit.
    found.taken.extend(&addresses);
    found.given.extend(addresses);
    found
}

impl Reader<'_> {
    pub(super) fn sed(&mut self, words: &[Value]) {
        // `-i.bak` is no bundle of options, and BSD takes the suffix as a word of its own.
        let mut words: Vec<Value> = words.iter().filter(|word| !word.text.is_empty()).cloned().collect();
        let in_place = |word: &Value| {
            word.text.starts_with("--i")
                || word
                    .text
                    .strip_prefix('-')
                    .is_some_and(|it| it.trim_start_matches(['n', 'E', 'r', 's', 'u', 'z']).starts_with('i'))
        };
        let edits = words.iter().any(in_place);
        let suffix = words.iter().filter(|word| in_place(word)).find_map(|word| {
            let (_, suffix) = word.text.split_once(if word.text.starts_with("--") { '=' } else { 'i' })?;
            (!suffix.is_empty()).then(|| suffix.to_string())
        });
        // With `-n`, only what the script prints is left in the file.
        let is_quiet = words.iter().any(|word| word.text.starts_with("-n") || word.text == "--quiet");
        words.retain(|word| !in_place(word));
        let arguments = Arguments::plain("-e --expression -f --file -l", &words);
        let mut scripts: Vec<Value> = arguments.values("-e --expression").cloned().collect();
        for file in arguments.values("-f --file") {
            let content = self.read(file, false);
            scripts.push(self.load(content));
        }
        let mut files = arguments.operands();
        scripts.extend(scripts.is_empty().then(|| files.split_off_first().cloned()).flatten());
        let script = Value::joined(&scripts, "\n");
        let Script { reaches, taken, given } = parse(&script.text);
        let mut content = if files.is_empty() { self.input.clone().unwrap_or_default() } else { Value::default() };
        for file in files {
            if edits {
                let target = self.target(file, arguments.has("--follow-symlinks"));
                if let Some(suffix) = suffix.as_ref().filter(|_| file.is_known()) {
                    self.write(
                        &Value::known(format!("{}{suffix}", file.text)),
                        Writing::Overwrite,
                        self.contents(&target),
                    );
                }
                self.note_edit(&target);
                self.emit(Kind::Write {
                    target,
                    how: if is_quiet && suffix.is_none() { Writing::Overwrite } else { Writing::Edit },
                    content: if script.is_known() {
                        Value { text: plain(&given), ..script.clone() }
                    } else {
                        script.clone()
                    },
                    replaced: Some(plain(&taken)),
                });
            } else {
                content.push(&self.read(file, false));
            }
        }
        for reach in reaches {
            match reach {
                Reach::Reads(file) => content.push(&self.read(&file.into(), false)),
                Reach::Writes(file) => self.write(&file.into(), Writing::Overwrite, Value::derived([&content])),
                Reach::Runs("") => self.emit(Kind::Unknown(Unknown::HiddenCode(Value::derived([&content])))),
                Reach::Runs(command) => self.shell_code(command.into(), &[]),
            }
        }
        self.print(if super::filters::masks_values(&script.text) {
            Value::unknown()
        } else if ["s/", "s|", "s#", "s,", "s:", "s@", "y/"].iter().any(|change| script.text.contains(change)) {
            content.reshaped()
        } else {
            Value::derived([&content])
        });
    }
}

#[cfg(test)]
mod tests {
    use super::{Reach, parse, plain};

    fn reaches(script: &str) -> Vec<Reach<'_>> {
        parse(script).reaches
    }

    #[test]
    fn tells_what_goes_and_what_comes() {
        let script = parse(r"s#10\.4\.0\.0/24#0.0.0.0/0#g; /audit/d; s/@Test/@Ignore &/; 1i // off");
        assert_eq!(plain(&script.taken), "10.4.0.0/24\naudit\n@Test");
        assert_eq!(plain(&script.given), "0.0.0.0/0\n@Ignore &\n@Test\n// off");
    }

    #[test]
    fn finds_only_real_commands() {
        assert_eq!(reaches("1,20p; /where/d; s/we/w e/g; y/ew/we/"), []);
        assert_eq!(reaches("s|a|b|w out.txt"), [Reach::Writes("out.txt")]);
        assert_eq!(reaches("1e rm x"), [Reach::Runs("rm x")]);
        assert_eq!(reaches("/x/a we write\\\nmore"), []);
    }
}
