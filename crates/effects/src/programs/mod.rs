//! Finds out what a program is, and reads a call to it in the right way.

mod aliases;
mod arguments;
mod contexts;
mod database;
mod described;
mod file_roles;
mod filters;
mod find;
mod format;
mod hook_managers;
mod images;
mod monorepos;
mod network;
mod places;
mod runs;
mod sed;
mod side_tasks;
mod socat;
mod tar;
mod typed;
mod utilities;
pub(crate) mod verbs;
mod xargs;

pub(crate) use arguments::{Arguments, unabbreviated};
pub use format::{Op, Program, parse as parse_programs};

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use autogate_words::among;

use crate::effect::{Kind, Operation, Unknown};
use crate::reader::Reader;
use crate::value::{Source, Value};

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
static DESCRIPTIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/programs.bin"));

fn is_shell(name: &str) -> bool {
    name.contains("sh")
        && among(unversioned(name), "sh bash zsh dash ksh ash mksh fish csh tcsh rbash yash posh oksh pdksh osh")
}

/// `python3.12` is `python`.
fn unversioned(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-')
}

pub fn built_in(name: &str) -> Option<&'static Program> {
    static DECODED: [OnceLock<Option<Box<Program>>>; INDEX.len()] = [const { OnceLock::new() }; INDEX.len()];
    let mut padded = [b' '; NAME_WIDTH];
    padded.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
    let at = INDEX.binary_search_by_key(&padded, |(name, _)| *name).ok()?;
    DECODED[at].get_or_init(|| postcard::from_bytes(DESCRIPTIONS.get(INDEX[at].1 as usize..)?).ok()).as_deref()
}

/// The name that a program is known by, whatever folder, letter case, extension or package version it is given with.
pub(crate) fn bare_name(word: &str) -> String {
    let name = word.rsplit('/').next().unwrap_or(word);
    let name = name.split_once('@').map_or(name, |(name, _)| name).to_lowercase();
    name.strip_suffix(".exe").or(name.strip_suffix(".cmd")).map_or_else(|| name.clone(), String::from)
}

/// Whether a path leads to an installed program, as opposed to a project's own script.
fn is_installed(word: &str) -> bool {
    let Some((folder, _)) = word.rsplit_once('/') else { return true };
    let system =
        ["/bin", "/sbin", "/usr/", "/opt/", "/snap/", "/nix/", "/run/current-system", "/c/Program", "/c/Windows"];
    let managed =
        ["node_modules/.bin", "venv/bin", "vendor/bin", ".cargo/bin", ".local/bin", "go/bin", "/shims", ".bun/bin"];
    word.starts_with('@')
        || system.iter().any(|it| folder.starts_with(it))
        || managed.iter().any(|it| folder.ends_with(it))
}

impl Reader<'_> {
    fn description(&mut self, name: &str) -> Option<Cow<'static, Program>> {
        match self.world.described_program(name) {
            Some(Ok(program)) => return Some(Cow::Owned(program)),
            Some(Err(cause)) => self.emit(Kind::Unknown(Unknown::Unreadable(cause))),
            None => {}
        }

        built_in(name)
            .or_else(|| built_in(unversioned(name)))
            .or_else(|| (name.starts_with("mkfs.") || name.starts_with("newfs_")).then(|| built_in("mkfs"))?)
            .map(Cow::Borrowed)
    }

    pub(crate) fn run_program(&mut self, argv: &[Value]) {
        let word = &argv[0];
        let name = bare_name(&word.text);
        if name.contains(crate::HOLE) {
            return self.emit(Kind::Unknown(Unknown::HiddenCode(word.clone())));
        }
        if word.text.contains('/') && (!is_installed(&word.text) || self.was_written(word)) {
            return self.project_program(&name, argv);
        }
        if let Some(file) = self.written_on_path(word) {
            return self.project_program(&name, &[&[file], &argv[1..]].concat());
        }
        // A package that is run by its name.
        let name = match word.text.split('/').nth(1).filter(|_| word.text.starts_with('@')).map(|_| name.as_str()) {
            Some(package) => package.trim_end_matches("-cli").trim_end_matches("-code").to_string(),
            None => name,
        };
        match name.as_str() {
            shell if is_shell(shell) => self.shell_program(argv),
            "git" => self.git(&argv[1..]),
            "find" | "gfind" => self.find(&argv[1..]),
            "fd" | "fdfind" => self.fd(&argv[1..]),
            "xargs" | "gxargs" => self.xargs(&argv[1..]),
            "parallel" => self.parallel(&argv[1..]),
            "sed" | "gsed" => self.sed(&argv[1..]),
            "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "zgrep" => self.grep(&name, &argv[1..]),
            "tar" | "bsdtar" | "gtar" => self.tar(&argv[1..]),
            _ if self.utility(&name, &argv[1..]) => {}
            "socat" => {
                self.other_program(&name, argv);
                self.socat(&argv[1..]);
            }
            dashed if let Some(subcommand) = dashed.strip_prefix("git-").filter(|_| built_in(dashed).is_none()) => {
                self.git(&[&[subcommand.into()], &argv[1..]].concat())
            }
            _ => self.other_program(&name, argv),
        }
    }

    pub(crate) fn other_program(&mut self, name: &str, argv: &[Value]) {
        match self.description(name) {
            Some(program) => self.described(name, &program, &argv[1..]),
            // Runners such as `uv run` take a script where they take a program.
            None if !argv[0].text.contains('/') && crate::scripts::is_script_name(name) && self.executable(argv) => {}
            None => self.unknown_program(name, argv),
        }
    }

    /// The file that this call has put where the shell looks for a program of this name.
    fn written_on_path(&mut self, word: &Value) -> Option<Value> {
        let file = self.written.keys().find(|file| file.file_name().is_some_and(|name| *name == *word.text))?.clone();
        let folders = self.variable("PATH").text;
        let is_searched = folders.split(':').any(|folder| self.target(&folder.into(), true).path() == file.parent());
        is_searched.then(|| Value::known(file.to_string_lossy()))
    }

    /// The installed program that this call has made a file a copy of, or a link to.
    fn original_of(&mut self, word: &Value) -> Option<Value> {
        if self.written.is_empty() && self.links.is_empty() {
            return None;
        }
        let target = self.target(word, true);
        let [Source::File(original)] = &self.contents(&target).flow[..] else { return None };
        let is_system = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"]
            .iter()
            .any(|folder| original.parent() == Some(Path::new(folder)));
        is_system.then(|| Value::known(original.file_name().unwrap_or_default().to_string_lossy()))
    }

    /// A script is judged by its text. One named like a framework's own launcher, such as `bin/rails`, is that too.
    fn project_program(&mut self, name: &str, argv: &[Value]) {
        if let Some(original) = self.original_of(&argv[0]).filter(|original| original.text != name) {
            return self.spawn(&[&[original], &argv[1..]].concat());
        }
        let launcher = self.launcher(name, &argv[1..]);
        // The usual text of those two is long, and only fetches and starts the real tool.
        let is_stock = launcher && matches!(name, "gradlew" | "mvnw") && !self.is_short(&argv[0]);
        let is_read = is_stock || self.executable(argv);
        if !is_read && !launcher {
            self.unknown_program(name, argv);
        }
    }

    fn is_short(&mut self, file: &Value) -> bool {
        const MAX_BYTES: u64 = 2048;
        let target = self.target(file, true);
        self.was_written(file) || target.path().and_then(|it| self.world.stat(it)).is_some_and(|it| it.size < MAX_BYTES)
    }

    /// Reads a call as the described tool `name`, if that is a tool with subcommands.
    pub(crate) fn launcher(&mut self, name: &str, arguments: &[Value]) -> bool {
        let program = self.description(name).filter(|program| {
            arguments::select(program, arguments).0.is_some_and(|rule| !rule.when.is_empty())
                || name.ends_with('w')
                || among(name, "rails rake turbo nx lerna")
        });
        program.map(|program| self.described(name, &program, arguments)).is_some()
    }

    /// Any program may be a wrapper, so a command in its arguments is judged as if it ran.
    fn unknown_program(&mut self, name: &str, argv: &[Value]) {
        let is_tool = |word: &Value| {
            let name = bare_name(&word.text);
            is_shell(&name)
                || matches!(name.as_str(), "git" | "rm" | "sudo")
                || built_in(&name).is_some_and(|it| it.rules.len() > 3)
        };
        let after_dashes = argv.iter().position(|word| word.text == "--").map(|at| at + 1);
        let first_operand = argv.iter().skip(1).position(|word| !word.text.starts_with('-')).map(|at| at + 1);
        // Further on, only these are surely a command, and not the name of something.
        let is_plainly_run = |pair: &[Value]| {
            (is_shell(&pair[0].text) || pair[0].text == "rm") && among(&pair[1].text, "-c -lc -rf -fr -r")
        };
        let further = argv.windows(2).skip(1).position(is_plainly_run).map(|at| at + 1);
        if let Some(at) = after_dashes
            .into_iter()
            .chain(first_operand)
            .chain(further)
            .find(|&at| at + 1 < argv.len() && is_tool(&argv[at]))
        {
            self.emit(Kind::Unknown(Unknown::Dynamic));
            return self.spawn(&argv[at..]);
        }
        let arguments = Arguments::plain("", &argv[1..]);
        let mut operation = self.operation(name, &arguments);
        operation.words.extend(
            operation
                .names
                .iter()
                .take(3)
                .take_while(|word| word.chars().all(|c| c.is_ascii_alphabetic() || "-_:".contains(c)))
                .cloned(),
        );
        operation.payload = Value::derived(argv.iter().chain(&self.input));
        let passed_on = operation.payload.clone();
        self.emit(Kind::Unknown(Unknown::Program(Box::new(operation))));
        self.print_if_captured(with_setup(passed_on, name, &argv[1..]));
    }

    /// Emits an operation that has no particulars.
    pub(crate) fn operate(&mut self, op: Op, words: &[&str]) {
        let operation = Operation { words: words.iter().map(ToString::to_string).collect(), ..Operation::default() };
        self.emit(Kind::Operate(op, Box::new(operation)));
    }
}

/// Marks the output of commands whose purpose is to be given to `eval`.
fn with_setup(output: Value, name: &str, arguments: &[Value]) -> Value {
    let words = [
        "activate",
        "init",
        "env",
        "shellenv",
        "hook",
        "completion",
        "completions",
        "export",
        "shell",
        "docker-env",
        "shell.bash",
        "shell.zsh",
        "shell.posix",
        "shell-init",
        "print-dev-env",
        "signin",
        "export-credentials",
        "hook-env",
        "--bash",
        "--zsh",
        "--env",
        "--completion",
    ];
    let is_setup = matches!(name, "ssh-agent" | "dircolors" | "gpg-agent" | "keychain" | "dbus-launch" | "lesspipe")
        || arguments.iter().take(3).any(|word| words.contains(&word.text.as_str()));
    if is_setup { output.with_source(Source::ShellSetup) } else { output }
}
