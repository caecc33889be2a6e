//! Script files and task recipes: finding their text, and following it.

use std::path::{Path, PathBuf};

use autogate_languages::Language;
use autogate_languages::tasks::Runner;
use autogate_words::among;

use crate::effect::{Kind, Place, Unknown};
use crate::programs::{Op, bare_name};
use crate::reader::Reader;
use crate::shell::FOLDER;
use crate::value::{Source, Value};

/// How many scripts deep a call is followed.
const MAX_SCRIPTS: usize = 12;

/// Whether a name ends as a script's does.
pub(crate) fn is_script_name(name: &str) -> bool {
    language_of(name, "#!none").is_some()
}

/// A script's language by its first line or its extension: `Some(None)` for shell.
fn language_of(name: &str, text: &str) -> Option<Option<Language>> {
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

    /// Follows the recipe of the task that `words` name, in the `named` file or else the runner's usual one.
    pub(crate) fn task(&mut self, runner: Runner, words: &[Value], named: Option<&Value>) {
        let arguments: Vec<String> = words.iter().skip(1).map(|word| word.text.clone()).collect();

        let file = match named {
            Some(named) => self.named_task_file(runner, named),
            None => self.task_file(runner),
        };
        let found = file.and_then(|(file, text)| {
            self.run_unread(&Value::known(file.to_string_lossy()));
            let text = runner.with_includes(text, |pattern| self.included(&file.with_file_name(pattern)));
            Some((runner.recipe(&text, words.first().map(|task| task.text.as_str()), &arguments)?, file))
        });
        let Some((recipe, file)) = found else {
            // Package managers fall back on a file or an installed program of that name.
            match words.first().filter(|_| matches!(runner, Runner::Npm | Runner::Deno)) {
                Some(file) if file.text == "-" || matches!(language_of(&file.text, "#!"), Some(Some(_))) => {
                    self.interpret(Some(Language::JavaScript), words);
                }
                Some(task) if words.len() > 1 && self.launcher(&bare_name(&task.text), &words[1..]) => {}
                _ if runner == Runner::Pdm && !words.is_empty() => self.spawn(words),
                // The description knows those by name.
                _ if runner.has_built_in_tasks() => {}
                _ => self.unread_task(words),
            }
            return;
        };
        let key = file.join(Value::joined(words, " ").text);
        if self.running.contains(&key) || self.running.len() >= MAX_SCRIPTS {
            return self.emit(Kind::Unknown(Unknown::Dynamic));
        }
        self.running.push(key);
        let outer = self.at.via.replace(file.as_path().into());
        if recipe.incomplete {
            self.emit(Kind::Unknown(Unknown::Unreadable("its tasks are too many or nest too deep".into())));
        }
        self.isolated(|reader| {
            reader.enter(&Value::known(file.with_file_name(recipe.dir.unwrap_or_default()).to_string_lossy()));
            for (name, value) in &recipe.variables {
                reader
                    .shell
                    .variables
                    .set(name, if value.contains('$') { Value::unknown() } else { value.as_str().into() });
                reader.shell.variables.export(name);
            }
            recipe.commands.iter().for_each(|command| reader.shell_code(command.as_str().into(), &[]));
        });
        self.at.via = outer;
        self.running.pop();
    }

    /// Changes to the workspace package that has this name or folder, if it is in one of the usual places.
    pub(crate) fn enter_workspace(&mut self, member: &str) {
        let here = self.variable(FOLDER).text;
        for place in [member, "apps/*", "packages/*", "services/*", "libs/*", "*"] {
            let pattern = format!("{here}/{place}/package.json");
            for file in self.matching(&pattern, &Value::known(&pattern)) {
                let Some(text) = self.task_text(Path::new(&file.text)) else { continue };
                let package: serde_json::Value =
                    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
                let name = package["name"].as_str().unwrap_or_default();
                if place == member || name == member || name.rsplit('/').next() == Some(member) {
                    return self.enter(&Value::known(file.text.trim_end_matches("/package.json")));
                }
            }
        }
    }

    /// The text of the task files that match a pattern.
    fn included(&mut self, pattern: &Path) -> String {
        let pattern = pattern.to_string_lossy();
        let files = self.matching(&pattern, &Value::known(pattern.as_ref()));
        files.iter().filter_map(|file| self.task_text(Path::new(&file.text))).map(|text| text + "\n").collect()
    }

    pub(crate) fn task_text(&mut self, file: &Path) -> Option<String> {
        let written = self.written.get(file).map(|content| self.load(content.clone()).text);
        let text = written.map_or_else(|| self.world.text(file), Ok);
        if text == Err(crate::Unreadable::Opaque) && self.world.stat(file).is_some() {
            self.emit(Kind::Unknown(Unknown::Unreadable(format!(
                "{} is too large or not a plain file",
                file.display()
            ))));
        }
        text.ok()
    }

    /// The project's own scripts that an install runs.
    pub(crate) fn install_scripts(&mut self) {
        self.package_scripts("preinstall postinstall prepare");
    }

    /// The project's own scripts that a package manager runs around one of its commands.
    pub(crate) fn lifecycle_scripts(&mut self, command: &[String], are_ignored: bool) {
        match command {
            [manager, ..] if are_ignored || !among(manager, "npm pnpm yarn") => {}
            [_, verb] if verb == "version" => self.package_scripts("preversion version postversion"),
            [_, verb] if verb == "pack" => self.package_scripts("prepack postpack"),
            [_, verb] if verb == "publish" => self.package_scripts("prepublishOnly prepack postpublish"),
            _ => {}
        }
    }

    fn package_scripts(&mut self, names: &str) {
        let Some((_, text)) = self.task_file(Runner::Npm) else { return };
        for name in names.split(' ') {
            if text.contains(name) && Runner::Npm.recipe(&text, Some(name), &[]).is_some() {
                self.task(Runner::Npm, &[name.into()], None);
            }
        }
    }

    /// A task whose recipe cannot be read is known only by its name.
    fn unread_task(&mut self, words: &[Value]) {
        let mut operation = crate::Operation { words: vec!["task".into()], local: true, ..Default::default() };
        operation.words.extend(words.first().map(Value::shown));
        self.add_surroundings(&mut operation);
        self.emit(Kind::Unknown(Unknown::Program(Box::new(operation))));
    }

    /// The runner's file in the working folder or, for those that look there, above it.
    fn task_file(&mut self, runner: Runner) -> Option<(PathBuf, String)> {
        let folder = self.variable(FOLDER);
        let start = Path::new(folder.as_known().filter(|_| self.shell.place == Place::Here)?);
        let project = self.project;
        let folders = start
            .ancestors()
            .take_while(|folder| *folder == start || runner != Runner::Make && folder.starts_with(project));
        let found = folders.flat_map(|folder| runner.files().iter().map(|name| folder.join(name))).find_map(|file| {
            let text = self.task_text(&file)?;
            Some((file, text))
        });
        // Rails loads `lib/tasks` whatever the Rakefile says.
        found.or_else(|| (runner == Runner::Rake).then(|| (start.join("Rakefile"), String::new())))
    }

    /// A file that an option names. Make stays in the working folder, so its file is given as if it lay there.
    fn named_task_file(&mut self, runner: Runner, named: &Value) -> Option<(PathBuf, String)> {
        let file = self.target(named, false).path().filter(|_| self.shell.place == Place::Here)?.to_path_buf();
        let text = match named.text.as_str() {
            "-" | "/dev/stdin" => self.input.take().and_then(|input| self.code(input))?,
            _ => self.task_text(&file)?,
        };
        let folder = self.variable(FOLDER);
        Some((if runner == Runner::Make { Path::new(folder.as_known()?).join(file.file_name()?) } else { file }, text))
    }
}
