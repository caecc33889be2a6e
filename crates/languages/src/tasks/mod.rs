//! The shell commands that a task runner would run for a task.

mod compose;
mod embedded;
mod fastlane;
mod gradle;
mod graphs;
mod hooks;
mod just;
mod make;
mod mise;
mod mix;
mod plan;
mod playbook;
mod python;
mod rake;
mod scripts;
mod tables;
mod taskfile;
#[cfg(test)]
mod tests;
mod tox;
mod yaml;

pub use compose::{compose_profiled, compose_volumes};
pub use graphs::{nx_commands, turbo_tasks};
pub(crate) use plan::{UNKNOWN, quote, with_arguments};
pub use playbook::ad_hoc_calls;
pub(crate) use yaml::document as yaml_document;

/// A program that runs named tasks from a project file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Npm,
    Deno,
    Composer,
    Make,
    Just,
    Mise,
    Task,
    Rake,
    Poe,
    Pdm,
    Gradle,
    Fastlane,
    Tox,
    Mix,
    /// Its tasks are the commands of its services.
    Compose,
    /// Its tasks are git's hooks.
    Lefthook,
    /// Its tasks are stages, and the arguments pick hooks.
    PreCommit,
    /// It has one task.
    LintStaged,
    /// Invoke, Fabric and Nox.
    Python,
    Pixi,
    Pipenv,
    /// Rye and Hatch.
    Pyproject,
    CargoMake,
    Babashka,
    Nimble,
    Snakemake,
    Mage,
    Doit,
    Earthly,
    Bazel,
}

/// What running a task comes to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Recipe {
    /// POSIX shell commands, in order, each run in a shell of its own.
    pub commands: Vec<String>,
    /// The environment that the runner adds. A `$NAME` or `$(command)` in a value is not known until run time.
    pub variables: Vec<(String, String)>,
    /// The folder that the commands run in, from the task file's folder.
    pub dir: Option<String>,
    /// A limit was passed, so commands may be missing.
    pub incomplete: bool,
}

impl Runner {
    /// The names of the runner's file, in the order that it looks for them.
    pub fn files(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &["package.json"],
            Self::Deno => &["deno.json", "deno.jsonc"],
            Self::Composer => &["composer.json"],
            Self::Rake => &["Rakefile", "rakefile", "Rakefile.rb"],
            Self::Poe | Self::Pdm | Self::Pyproject => &["pyproject.toml"],
            Self::Pixi => &["pixi.toml", "pyproject.toml"],
            Self::Pipenv => &["Pipfile"],
            Self::CargoMake => &["Makefile.toml"],
            Self::Babashka => &["bb.edn"],
            Self::Nimble => &["*.nimble"],
            Self::Snakemake => &["Snakefile", "workflow/Snakefile"],
            Self::Mage => &["magefile.go", "magefiles/magefile.go"],
            Self::Doit => &["dodo.py"],
            Self::Earthly => &["Earthfile"],
            Self::Bazel => &["BUILD.bazel", "BUILD"],
            Self::Gradle => &["build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"],
            Self::Fastlane => &["fastlane/Fastfile", "Fastfile"],
            Self::Tox => &["tox.ini"],
            Self::Mix => &["mix.exs"],
            Self::Compose => &["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"],
            Self::Lefthook => &["lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml"],
            Self::PreCommit => &[".pre-commit-config.yaml"],
            Self::LintStaged => {
                &[".lintstagedrc", ".lintstagedrc.json", ".lintstagedrc.yaml", ".lintstagedrc.yml", "package.json"]
            }
            Self::Python => &["tasks.py", "fabfile.py", "noxfile.py"],
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
            Self::Just => &["justfile", "Justfile", ".justfile", "JUSTFILE"],
            Self::Mise => &["mise.local.toml", "mise.toml", ".mise.toml", "mise/config.toml", ".config/mise.toml"],
            Self::Task => &["Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml"],
        }
    }

    /// Whether most of its tasks come from libraries, so that one which the file does not define is nothing to wonder at.
    pub fn has_built_in_tasks(self) -> bool {
        use Runner::*;
        !matches!(self, Npm | Deno | Composer | Make | Just | Mise | Task | Poe | Pdm)
    }

    /// The file's text with the task files that it loads. `load` gives the text of all the files that match a pattern.
    pub fn with_includes(self, text: String, mut load: impl FnMut(&str) -> String) -> String {
        match self {
            Self::Rake => {
                [text, load("lib/tasks/*.rake"), load("lib/tasks/*/*.rake"), load("rakelib/*.rake")].join("\n")
            }
            Self::Python => [text, load("noxfile.py")].join("\n"),
            Self::Gradle => [text, load("*/build.gradle*")].join("\n"),
            Self::Make if text.contains("include ") => {
                let mut expand = |line: &str| match line.trim_start_matches(['-', 's']).strip_prefix("include ") {
                    // An included `.env` holds secrets, not rules.
                    Some(files) => {
                        files.split_whitespace().filter(|file| !file.contains("env")).map(&mut load).collect()
                    }
                    None => format!("{line}\n"),
                };
                text.trim_start_matches('\u{feff}').lines().map(&mut expand).collect()
            }
            _ => text,
        }
    }

    /// The recipe of `task`, or of the default task. `None` when the file has no such task or does not parse.
    ///
    /// `arguments` are the other operands. They may hold `NAME=value` overrides and further tasks, for the runners that
    /// take those; `task` may be such an override too.
    pub fn recipe(self, file_text: &str, task: Option<&str>, arguments: &[String]) -> Option<Recipe> {
        let text = file_text.trim_start_matches('\u{feff}');
        let words = || task.into_iter().chain(arguments.iter().map(String::as_str)).collect::<Vec<_>>();
        let passed = arguments.strip_prefix(&["--".to_string()]).unwrap_or(arguments);
        match self {
            Self::Npm => scripts::npm(text, task?, passed),
            Self::Deno => scripts::deno(text, task?, passed),
            Self::Composer => scripts::composer(text, task?, passed),
            Self::Rake => rake::recipe(text, &words()),
            Self::Gradle => gradle::recipe(text, &words()),
            Self::Fastlane => fastlane::recipe(text, &words()),
            Self::Tox => tox::recipe(text, &words()),
            Self::Mix => mix::recipe(text, task?),
            Self::Compose => compose::recipe(text, task?),
            Self::Lefthook => hooks::lefthook(text, task?),
            Self::PreCommit => hooks::pre_commit(text, task?, arguments),
            Self::LintStaged => hooks::lint_staged(text),
            Self::Python => python::recipe(text, &words()),
            Self::Poe => tables::recipe(text, "tool.poe.tasks", task?, passed),
            Self::Pdm => tables::recipe(text, "tool.pdm.scripts", task?, passed),
            Self::Pixi => tables::recipe(text, "tasks tool.pixi.tasks", task?, passed),
            Self::Pipenv => tables::recipe(text, "scripts", task?, passed),
            Self::Pyproject => tables::recipe(text, "tool.rye.scripts tool.hatch.envs.default.scripts", task?, passed),
            Self::CargoMake => tables::recipe(text, "tasks", task.unwrap_or("default"), &[]),
            Self::Babashka => embedded::recipe(text, &embedded::BABASHKA, &[task?]),
            Self::Nimble => embedded::recipe(text, &embedded::NIMBLE, &[task?]),
            Self::Snakemake => embedded::recipe(text, &embedded::SNAKEMAKE, &words()),
            Self::Mage => embedded::recipe(text, &embedded::MAGE, &words()),
            Self::Doit => embedded::recipe(text, &embedded::DOIT, &words()),
            Self::Earthly => embedded::earthly(text, &words()),
            Self::Bazel => embedded::bazel(text, task?, passed),
            Self::Make => make::recipe(text, &words()),
            Self::Just => just::recipe(text, &words()),
            Self::Mise => mise::recipe(text, task.unwrap_or("default"), passed),
            Self::Task => taskfile::recipe(text, &words()),
        }
    }
}
