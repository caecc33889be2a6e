//! Small programs whose output scripts build paths from.

use std::path::Path;

use super::arguments::Arguments;
use crate::reader::Reader;
use crate::value::{HOLE, Source, Value};

impl Reader<'_> {
    /// Returns whether `name` is one of them.
    pub(super) fn utility(&mut self, name: &str, words: &[Value]) -> bool {
        if !matches!(name, "dirname" | "basename" | "realpath" | "readlink" | "mktemp" | "which" | "whoami" | "seq") {
            return false;
        }
        let arguments = Arguments::plain("-p --suffix -s --relative-to", words);
        let first = arguments.operands().first().cloned().unwrap_or_default();
        let trimmed = first.text.trim_end_matches('/');
        let output = match name {
            "dirname" if trimmed.ends_with(HOLE) && !trimmed.contains('/') => first.reshaped(),
            "dirname" => first.with_text(
                trimmed.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder }),
            ),
            "basename" => {
                let name = trimmed.rsplit('/').next().unwrap_or_default();
                Value::known(
                    arguments.operands().get(1).and_then(|suffix| name.strip_suffix(&suffix.text)).unwrap_or(name),
                )
            }
            "realpath" | "readlink"
                if arguments.options.len() < 2 && (name == "realpath") == arguments.options.is_empty() =>
            {
                self.target(&first, true)
                    .path()
                    .map_or(Value::derived([&first]), |path| Value::known(path.to_string_lossy()))
            }
            "mktemp" => {
                let folder = arguments.values("-p --tmpdir").next().map(|folder| folder.text.as_str());
                let template_folder = first.text.rsplit_once('/').map(|(folder, _)| folder);
                self.fresh_temporary(folder.or(template_folder))
            }
            // The program is found where programs are, whichever folder that is.
            "which" if first.is_known() => {
                Value::known(Path::new("/usr/bin").join(&first.text).to_string_lossy()).with_source(Source::Estimate)
            }
            "seq" => {
                let ends: Option<Vec<u32>> = words.iter().map(|word| word.text.parse().ok()).collect();
                let numbers = match ends.as_deref() {
                    Some(&[last]) => 1..=last,
                    Some(&[first, last]) => first..=last,
                    _ => 0..=u32::MAX,
                };
                // A long count is a wait or a sweep, and one unknown number stands for it as well as all would.
                if numbers.clone().nth(16).is_some() {
                    Value::unknown()
                } else {
                    Value::known(numbers.map(|number| format!("{number}\n")).collect::<String>())
                }
            }
            "whoami" => self.variable("USER"),
            _ => Value::unknown(),
        };
        self.print(output);
        true
    }
}
