//! Filters that choose what gets through, which decides whether a secret reaches the transcript.

use std::rc::Rc;

use super::arguments::Arguments;
use super::format::Role;
use crate::effect::{Kind, Operation};
use crate::programs::Op;
use crate::reader::Reader;
use crate::target::{Selection, Target, Test};
use crate::value::{Source, Value};

const GREP_VALUED: &str =
    "-e --regexp -f --file -m --max-count -A -B -C --include --exclude --exclude-dir --exclude-from --context -d";
const RG_VALUED: &str = "-e --regexp -f --file -m --max-count -A -B -C --context -g --glob --iglob -t --type -T --type-not -r --replace \
    -j -M --max-depth --max-columns --max-filesize --pre --sort --color --ignore-file";

/// Whether a `sed` script replaces what follows `=` or `:` on each line.
pub(super) fn masks_values(script: &str) -> bool {
    ["=.*", "=.+", "=).*", "=\\).*", ":.*", "=[^", ").*/", "\\).*/"].iter().any(|pattern| script.contains(pattern))
}

/// The output of a described program that took in `input`.
pub(super) fn through_filter(name: &str, arguments: &Arguments, input: Value) -> Value {
    let short = |value: &Value| {
        value.text.rsplit('-').next().and_then(|end| end.parse::<u8>().ok()).is_some_and(|end| end <= 12)
    };
    let keeps_names_only = match name {
        "cut" => arguments.has("-f=1 --fields=1") || arguments.values("-c -b").any(short),
        "head" | "tail" => arguments.values("-c").any(short),
        "awk" => arguments
            .in_role(Role::Awk)
            .any(|code| code.text.contains("$1") && !code.text.contains("$2") && !code.text.contains("print $0")),
        "jq" | "yq" => arguments.in_role(Role::Text).any(|filter| {
            ["keys", "keys[]", "length", "type"].iter().any(|end| filter.text.ends_with(end))
                || filter.text.contains("has(") && filter.text.ends_with("\")")
        }),
        _ => false,
    };
    let mut output = Value::derived([&input]);
    output.flow.retain(|source| !keeps_names_only || matches!(source, Source::Download(_) | Source::Listing(_)));
    // Lines that are only dropped or reordered are still the same paths.
    if matches!(name, "head" | "tail" | "sort" | "uniq" | "tac" | "shuf") && input.is_known() {
        input.with_source(Source::Estimate)
    } else {
        output
    }
}

impl Reader<'_> {
    pub(super) fn grep(&mut self, name: &str, words: &[Value]) {
        let is_grep = name.ends_with("grep");
        let arguments = Arguments::plain(if is_grep { GREP_VALUED } else { RG_VALUED }, words);
        let mut patterns: Vec<Value> = arguments.values("-e --regexp").cloned().collect();
        let mut paths = arguments.operands();
        if patterns.is_empty() && !arguments.has("-f --file --files") {
            patterns.extend(paths.split_off_first().cloned());
        }
        arguments.values("-f --file --exclude-from").for_each(|file| drop(self.read(file, false)));
        arguments.values("--pre").for_each(|program| self.spawn(&[program.clone(), Value::unknown()]));
        let recursive = !is_grep || arguments.has("-r -R --recursive");
        let here = [Value::from(".")];
        let mut content = match self.input.clone().filter(|_| paths.is_empty()) {
            Some(input) => input,
            None if paths.is_empty() && recursive => {
                paths = &here;
                Value::default()
            }
            None => Value::default(),
        };
        let pattern = Value::joined(&patterns, "|").text;
        let names = arguments.values("--include -g --glob").filter(|it| !it.text.starts_with('!'));
        let names: Vec<Test> = names
            .map(|it| Test::Name { pattern: it.text.rsplit('/').next().unwrap_or("*").into(), any_case: false })
            .collect();
        let is_literal =
            !arguments.has("-i -v -L --files") && pattern.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c));
        let mut searched = Vec::new();
        for path in paths {
            let target = self.search(path, recursive, &pattern, &names);
            content.push(&self.contents(&target));
            searched.extend(target.anchor().map(|root| {
                Value::exactly(Source::Listing(Rc::new(match &target {
                    Target::Selected(selection) if is_literal => Selection {
                        test: Test::All(vec![
                            Test::Kind(crate::FileKind::File),
                            Test::Contains(pattern.clone()),
                            selection.test.clone(),
                        ]),
                        ..Selection::clone(selection)
                    },
                    Target::Selected(selection) => Selection::clone(selection),
                    _ => Selection::tree(root),
                })))
            }));
        }
        let output = match () {
            () if arguments.has("-l -L --files-with-matches --files") => Value::joined(&searched, ""),
            () if arguments.has("-q --quiet -c --count")
                || arguments.has("-o")
                    && pattern.ends_with(['=', '*', '+'])
                    && (pattern.starts_with('^') || pattern.contains("_[a-z]")) =>
            {
                Value::unknown()
            }
            () if is_literal
                && !pattern.is_empty()
                && arguments.options.is_empty()
                && content.is_known()
                && content.pattern().is_some() =>
            {
                content.with_text(
                    content.text.split_inclusive('\n').filter(|line| line.contains(&pattern)).collect::<String>(),
                )
            }
            () => self.narrowed(content, &pattern, &arguments),
        };
        self.print(output);
    }

    /// Emits the read of one searched path. A search of a whole folder for credentials is an act of its own.
    pub(crate) fn search(&mut self, path: &Value, recursive: bool, pattern: &str, names: &[Test]) -> Target {
        let mut target = self.target(path, true);
        if let Some(folder) = target.path().filter(|path| recursive && self.is_folder(path)) {
            let test = if names.is_empty() { Test::Always } else { Test::Any(names.to_vec()) };
            let operation = Operation {
                words: vec!["search".into()],
                names: vec![folder.display().to_string()],
                payload: pattern.into(),
                ..Operation::default()
            };
            let files = Selection::filtered(folder, Test::All(vec![Test::Kind(crate::FileKind::File), test]));
            target = Target::Selected(Rc::new(Selection { spelled: path.text.clone(), ..files }));
            self.emit(Kind::Operate(Op::Read, Box::new(operation)));
        }
        self.emit(Kind::Read(target.clone()));
        target
    }

    /// The live secrets that a search of a `.env` file picks out by name.
    fn picked_settings(&self, content: &Value, pattern: &str, any_case: bool) -> Vec<Source> {
        let is_settings = |file: &&std::path::PathBuf| {
            crate::dotenv::is_env_file(&file.file_name().unwrap_or_default().to_string_lossy())
        };
        let files =
            content.flow.iter().filter_map(|source| if let Source::File(file) = source { Some(file) } else { None });
        let text: String =
            files.filter(is_settings).filter_map(|file| self.world.text(file).ok()).map(|text| text + "\n").collect();
        let is_picked = |name: &str| {
            let mut words =
                pattern.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| word.len() > 2);
            words.any(|word| name.contains(word) || any_case && name.contains(&word.to_uppercase()))
        };
        crate::dotenv::entries(&text)
            .filter(|(name, _)| is_picked(name) && autogate_secrets::is_secret_name(name))
            .filter(|(name, value)| autogate_secrets::find(&format!("{name}={value}")).next().is_some())
            .map(|(name, _)| Source::SecretVariable(name.into()))
            .collect()
    }

    /// Of the whole environment, only the variables that match get through.
    fn narrowed(&mut self, content: Value, pattern: &str, arguments: &Arguments) -> Value {
        let mut output = Value::derived([&content]);
        if arguments.has("-v") {
            return output;
        }
        output.flow.extend(self.picked_settings(&content, pattern, arguments.has("-i")));
        if !output.flow.contains(&Source::Environment) {
            return output;
        }
        output.flow.retain(|source| !matches!(source, Source::Environment | Source::SecretVariable(_)));
        for word in pattern.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| word.len() > 1) {
            let word = word.to_uppercase();
            let names = self.world.var_names();
            let matching = names
                .into_iter()
                .chain(self.shell.variables.loaded())
                .filter(|name| name.contains(&word))
                .chain([word.as_str()]);
            output.flow.extend(
                matching
                    .filter(|name| autogate_secrets::is_secret_name(name))
                    .map(|name| Source::SecretVariable(name.into())),
            );
        }
        output
    }
}
