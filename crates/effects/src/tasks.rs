//! Task recipes: finding their text, and following it.

use std::path::{Path, PathBuf};

use autogate_languages::Language;
use autogate_languages::tasks::Runner;
use autogate_words::among;

use crate::effect::{Kind, Place, Unknown};
use crate::programs::bare_name;
use crate::reader::Reader;
use crate::scripts::{MAX_SCRIPTS, language_of};
use crate::shell::FOLDER;
use crate::value::Value;

impl Reader<'_> {
    /// Follows the recipe of the task that `words` name, in the `named` file or else the runner's usual one.
    pub(crate) fn task(&mut self, runner: Runner, words: &[Value], named: Option<&Value>) {
        let arguments: Vec<String> = words.iter().skip(1).map(|word| word.text.clone()).collect();

        let found = self.chosen_task_file(runner, named).and_then(|(file, text)| {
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
        self.package_scripts(Runner::Npm, "preinstall postinstall prepare");
    }

    /// The project's own scripts that a package manager runs around one of its commands.
    pub(crate) fn lifecycle_scripts(&mut self, command: &[String], are_ignored: bool) {
        match command {
            _ if are_ignored => {}
            [manager, verb] if manager == "composer" && among(verb, "install update") => {
                self.package_scripts(Runner::Composer, &format!("pre-{verb}-cmd post-autoload-dump post-{verb}-cmd"));
            }
            [manager, ..] if !among(manager, "npm pnpm yarn") => {}
            [_, verb] if verb == "version" => self.package_scripts(Runner::Npm, "preversion version postversion"),
            [_, verb] if verb == "pack" => self.package_scripts(Runner::Npm, "prepack postpack"),
            [_, verb] if verb == "publish" => self.package_scripts(Runner::Npm, "prepublishOnly prepack postpublish"),
            _ => {}
        }
    }

    fn package_scripts(&mut self, runner: Runner, names: &str) {
        let Some((_, text)) = self.task_file(runner) else { return };
        for name in names.split(' ') {
            if text.contains(name) && runner.recipe(&text, Some(name), &[]).is_some() {
                self.task(runner, &[name.into()], None);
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
    pub(crate) fn task_file(&mut self, runner: Runner) -> Option<(PathBuf, String)> {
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

    pub(crate) fn chosen_task_file(&mut self, runner: Runner, named: Option<&Value>) -> Option<(PathBuf, String)> {
        match named {
            Some(named) => self.named_task_file(runner, named),
            None => self.task_file(runner),
        }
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
