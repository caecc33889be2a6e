//! Script files: finding their text, and following it.

use std::path::{Path, PathBuf};

use autogate_languages::Language;
use autogate_words::among;

use crate::effect::{Kind, Place, Unknown};
use crate::programs::{Op, bare_name};
use crate::reader::Reader;
use crate::value::{Source, Value};

/// How many scripts deep a call is followed.
pub(crate) const MAX_SCRIPTS: usize = 12;

/// Whether a name ends as a script's does.
pub(crate) fn is_script_name(name: &str) -> bool {
    language_of(name, "#!none").is_some()
}

/// A script's language by its first line or its extension: `Some(None)` for shell.
pub(crate) fn language_of(name: &str, text: &str) -> Option<Option<Language>> {
    let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    let mut clues =
        shebang.split_whitespace().map(bare_name).chain(name.rsplit_once('.').map(|(_, extension)| extension.into()));
    let named = clues.find_map(|clue: String| match clue.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "sh" | "bash" | "zsh" | "dash" | "ksh" => Some(None),
        "python" | "py" | "uv" => Some(Some(Language::Python)),
        "ts" | "mts" | "cts" | "tsx" | "deno" | "bun" | "ts-node" => Some(Some(Language::TypeScript)),
        "node" | "js" | "mjs" | "cjs" | "zx" => Some(Some(Language::JavaScript)),
        "ruby" | "rb" => Some(Some(Language::Ruby)),
        "perl" | "pl" => Some(Some(Language::Perl)),
        "php" => Some(Some(Language::Php)),
        "Rscript" | "rscript" | "R" | "r" => Some(Some(Language::R)),
        "lua" | "luajit" => Some(Some(Language::Lua)),
        "julia" | "jl" => Some(Some(Language::Julia)),
        "elixir" | "exs" => Some(Some(Language::Elixir)),
        "pwsh" | "ps" => Some(Some(Language::PowerShell)),
        _ => None,
    });
    named.or(shebang.is_empty().then_some(None))
}

impl Reader<'_> {
    /// Gives a script's text to `work`. `None` if there is no text to be had.
    pub(crate) fn script_file<T>(&mut self, file: &Value, work: impl FnOnce(&mut Self, &str) -> T) -> Option<T> {
        if file.text.starts_with("/dev/") && !file.text.starts_with("/dev/shm/")
            || crate::shell::descriptor_named_by(&file.text).is_some()
            || file.text == "-"
        {
            let content = self.read(file, false);
            let text = self.code(content)?;
            return Some(self.with_input(None, |reader| reader.indirectly(|reader| work(reader, &text))));
        }
        if file.text.starts_with("https://") || file.text.starts_with("http://") {
            let fetched = self.request("GET", file, Value::default(), Value::default());
            self.code(fetched);
            return None;
        }
        let target = self.target(file, true);
        let here = self.shell.place == Place::Here || !self.shell.mounts.is_empty();
        let Some(path) = target.path().filter(|_| here).map(Path::to_path_buf) else {
            let foreign = file.flow.iter().any(|source| matches!(source, Source::Download(_)));
            self.emit(Kind::Unknown(if foreign { Unknown::HiddenCode(file.clone()) } else { Unknown::Dynamic }));
            return None;
        };
        self.emit(Kind::Execute(path.clone()));
        let older = self.contents_if_skipped(&path).map(|older| self.load(older)).filter(Value::is_known);
        let older = older.filter(|_| self.fork.choose(&format!("<{}>", path.display()), 2) == Some(1));
        let content = older.unwrap_or_else(|| self.load(self.contents(&target)));
        if content.verbatim && content.flow.len() == 1
            || self.running.contains(&path)
            || self.running.len() >= MAX_SCRIPTS
        {
            let unread =
                matches!(self.world.text(&path), Err(crate::Unreadable::Opaque)) || self.running.len() >= MAX_SCRIPTS;
            let cause = || format!("{} is too large, too deep or not a plain file", path.display());
            self.emit(Kind::Unknown(if unread { Unknown::Unreadable(cause()) } else { Unknown::Dynamic }));
            return None;
        }
        // What a compiler has just built is project code, not hidden code.
        let built = !content.is_known()
            && content.text.len() < 8
            && !content.flow.iter().any(|it| matches!(it, Source::Download(_) | Source::Decoded));
        if built {
            self.emit(Kind::Unknown(Unknown::Dynamic));
            return None;
        }
        let (text, first) = (self.code(content)?, self.analysis.effects.len());
        let result = self.inside(path.clone(), |reader| work(reader, &text));
        // A script that is gone is read from memory, and nothing can hide in a flaw of that copy.
        for effect in self.analysis.effects[first..].iter_mut().filter(|effect| effect.via.as_deref() == Some(&path)) {
            if matches!(effect.kind, Kind::Unknown(Unknown::Unreadable(_)))
                && !self.written.contains_key(&path)
                && self.world.stat(&path).is_none()
            {
                effect.kind = Kind::Unknown(Unknown::Dynamic);
            }
        }
        Some(result)
    }

    pub(crate) fn inside<T>(&mut self, path: PathBuf, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.at.via.replace(path.as_path().into());
        self.running.push(path);
        let result = self.indirectly(work);
        self.running.pop();
        self.at.via = outer;
        result
    }

    /// Runs a file by its first line. Returns whether it could be read.
    pub(crate) fn executable(&mut self, argv: &[Value]) -> bool {
        let ran = self.script_file(&argv[0], |reader, text| match language_of(&argv[0].text, text) {
            Some(language) => reader.run_text(language, text, argv),
            None => reader.emit(Kind::Unknown(Unknown::Dynamic)),
        });
        ran.is_some()
    }

    /// Runs `argv[0]` with an interpreter. Returns whether it could be read.
    pub(crate) fn interpret(&mut self, language: Option<Language>, argv: &[Value]) -> bool {
        let name = &argv[0].text;
        if argv.len() > 1 && self.launcher(&bare_name(name), &argv[1..]) {
            return true;
        }
        // Django parses its commands' options itself, so a dry run is taken at its word.
        if let [_, command, rest @ ..] = argv
            && name.ends_with("manage.py")
            && !among(&command.text, "test runserver makemigrations check showmigrations")
            && rest.iter().all(|word| !word.text.starts_with("--dry"))
        {
            self.python_file(&format!("*/management/commands/{}.py", command.text), rest);
        }
        let typed =
            language == Some(Language::JavaScript) && language_of(name, "#!") == Some(Some(Language::TypeScript));
        let language = if typed { Some(Language::TypeScript) } else { language };
        self.script_file(&argv[0], |reader, text| reader.run_text(language, text, argv)).is_some()
    }

    fn run_text(&mut self, language: Option<Language>, text: &str, argv: &[Value]) {
        self.child_process(argv, |reader| match language {
            Some(language) => reader.script(language, text, &Value::default()),
            None => reader.shell_script(&text.replace("\r\n", "\n")),
        });
    }

    /// Building or testing in a folder that was downloaded runs its code.
    pub(crate) fn work_in_folder(&mut self, op: Op) {
        if self.written.is_empty() && self.remembered.is_empty() || !matches!(op, Op::Work | Op::Install) {
            return;
        }
        let folder = self.target(&".".into(), true);
        self.run_if_foreign(self.contents(&folder));
    }

    /// Runs a file that cannot be read, such as a library or a package. Only where it came from is known.
    pub(crate) fn run_unread(&mut self, file: &Value) {
        if !self.written.is_empty() || !self.remembered.is_empty() || !self.unpacked.is_empty() {
            let target = self.target(file, true);
            self.run_if_foreign(self.contents(&target));
        }
    }

    pub(crate) fn run_if_foreign(&mut self, code: Value) {
        if code.flow.iter().any(|source| matches!(source, Source::Download(_) | Source::Decoded)) {
            self.emit(Kind::Unknown(Unknown::HiddenCode(code)));
        }
    }
}
