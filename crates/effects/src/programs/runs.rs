//! What a described program runs: a command, code, a script or a task, here or on another machine.

use autogate_languages::Language;
use autogate_languages::tasks::Runner;
use autogate_words::among;

use super::described::Invocation;
use super::format::Role;
use super::images::entry_point;
use super::monorepos::{members, passed_on};
use crate::effect::{Kind, Unknown};
use crate::reader::Reader;
use crate::value::Value;

/// What a role's word holds.
#[derive(Clone, Copy)]
enum Runnable {
    Command,
    /// Shell code, and more arguments for it.
    CommandLine,
    /// Code in a language that has no reader, and a file of it.
    Unread,
    UnreadFile,
    /// Shell when there is no language.
    Code(Option<Language>),
    File(Option<Language>),
    Task(Runner),
}

fn runnable(role: Role) -> Option<Runnable> {
    use Runnable::{Code, File, Task};
    Some(match role {
        Role::Command => Runnable::Command,
        Role::CommandLine => Runnable::CommandLine,
        Role::Code => Runnable::Unread,
        Role::CodeFile => Runnable::UnreadFile,
        Role::Shell | Role::EachShell => Code(None),
        Role::Powershell => Code(Some(Language::PowerShell)),
        Role::Python => Code(Some(Language::Python)),
        Role::Javascript => Code(Some(Language::JavaScript)),
        Role::Ruby => Code(Some(Language::Ruby)),
        Role::Perl => Code(Some(Language::Perl)),
        Role::Awk => Code(Some(Language::Awk)),
        Role::Php => Code(Some(Language::Php)),
        Role::R => Code(Some(Language::R)),
        Role::Lua => Code(Some(Language::Lua)),
        Role::Julia => Code(Some(Language::Julia)),
        Role::Elixir => Code(Some(Language::Elixir)),
        Role::ShellFile => File(None),
        Role::PowershellFile => File(Some(Language::PowerShell)),
        Role::PythonFile => File(Some(Language::Python)),
        Role::JavascriptFile => File(Some(Language::JavaScript)),
        Role::RubyFile => File(Some(Language::Ruby)),
        Role::PerlFile => File(Some(Language::Perl)),
        Role::AwkFile => File(Some(Language::Awk)),
        Role::PhpFile => File(Some(Language::Php)),
        Role::RFile => File(Some(Language::R)),
        Role::LuaFile => File(Some(Language::Lua)),
        Role::JuliaFile => File(Some(Language::Julia)),
        Role::ElixirFile => File(Some(Language::Elixir)),
        Role::RakeTask => Task(Runner::Rake),
        Role::GradleTask => Task(Runner::Gradle),
        Role::FastlaneTask => Task(Runner::Fastlane),
        Role::ToxTask => Task(Runner::Tox),
        Role::MixTask => Task(Runner::Mix),
        Role::PythonTask => Task(Runner::Python),
        Role::PoeTask => Task(Runner::Poe),
        Role::PdmTask => Task(Runner::Pdm),
        Role::NpmTask => Task(Runner::Npm),
        Role::DenoTask => Task(Runner::Deno),
        Role::MakeTask => Task(Runner::Make),
        Role::JustTask => Task(Runner::Just),
        Role::MiseTask => Task(Runner::Mise),
        Role::TaskTask => Task(Runner::Task),
        Role::ComposerTask => Task(Runner::Composer),
        _ => return None,
    })
}

/// Whether code for an interpreter is really a shell command. It would fail, but the next try would not.
fn is_shell_by_mistake(code: &str) -> bool {
    code.split_once(' ').is_some_and(|(first, rest)| {
        among(first, "rm git dd find shred sudo")
            && rest.starts_with(|c: char| c.is_ascii_lowercase() || "-/.".contains(c))
            && !code.contains(['\n', '('])
    })
}

/// What follows each of these in editors, debuggers and small languages is a shell command.
const SHELL_ESCAPES: [&str; 8] =
    ["do shell script ", "(shell-command ", "(async-shell-command ", "spawn ", "exec ", "shell ", "system(", "!"];

pub(super) fn is_runnable(role: Role) -> bool {
    runnable(role).is_some()
}

impl Reader<'_> {
    /// Returns whether the call's output is that of what it ran.
    pub(super) fn runs(&mut self, call: &Invocation) -> bool {
        let roles = &call.arguments.roles;
        let mut jobs: Vec<(Runnable, Vec<Value>)> = Vec::new();
        for (job, word) in roles.iter().filter_map(|(role, word)| Some((runnable(*role)?, word.clone()))) {
            match (job, jobs.last_mut()) {
                (Runnable::Task(_), Some((Runnable::Task(_), words))) => words.push(word),
                _ => jobs.push((job, vec![word])),
            }
        }
        for code in call.all_in_role(Role::Encoded).into_iter().filter(|_| call.arguments.rest.is_none()) {
            self.emit(Kind::Unknown(Unknown::HiddenCode(code.with_source(crate::Source::Decoded))));
        }
        let has_inline_code = jobs.iter().any(|(job, _)| matches!(job, Runnable::Code(_)));
        match call.arguments.rest.as_ref().and_then(|(role, words)| Some((runnable(*role)?, words))) {
            Some((Runnable::Code(language), words)) => {
                jobs.push((Runnable::Code(language), vec![Value::joined(words, " ")]));
                // Some versions keep the words apart, and whoever quoted one of them meant that.
                let is_quoted = language.is_none()
                    && !words[0].text.contains(' ')
                    && words.iter().any(|word| word.text.contains(' '));
                jobs.extend(is_quoted.then(|| (Runnable::Command, words.clone())));
            }
            // After inline code, the other words are its arguments.
            Some((Runnable::File(_), words)) if has_inline_code => {
                jobs.iter_mut().for_each(|(_, given)| given.extend(words.clone()))
            }
            Some((job, words)) => jobs.push((job, words.clone())),
            None => {}
        }
        if jobs.iter().all(|(job, _)| matches!(job, Runnable::UnreadFile))
            && call.input.as_ref().is_some_and(|(role, _)| *role != Role::Code)
            || jobs.is_empty()
        {
            jobs.extend(call.input.iter().filter_map(|(role, code)| Some((runnable(*role)?, vec![code.clone()]))));
            self.input = self.input.take().filter(|_| jobs.is_empty());
        }
        jobs.extend(call.default_task.filter(|_| jobs.is_empty()).and_then(runnable).map(|job| (job, Vec::new())));
        let proxies =
            call.arguments.values("-o").filter_map(|option| Some((option, option.text.split_once(['=', ' '])?)));
        // A transport that is not `ssh` is a command in its own right.
        for command in call
            .arguments
            .values("-e --rsh --rsync-path")
            .filter(|it| call.operation.words[0] == "rsync" && !it.text.starts_with("ssh"))
        {
            self.shell_code(command.clone(), &[]);
        }
        for (option, (_, command)) in
            proxies.filter(|(_, (name, _))| among(name, "ProxyCommand LocalCommand KnownHostsCommand"))
        {
            self.shell_code(option.with_text(command), &[]);
        }
        self.orchestrated_tasks(call);
        let own = &call.operation.words;
        if jobs.is_empty() && own.last().is_some_and(|it| it == "run") && own.iter().any(|it| it.ends_with("compose")) {
            self.task(Runner::Compose, &call.all_in_role(Role::Container), call.arguments.values("-f --file").last());
        }
        self.requested_services(call);
        self.side_tasks(call);
        let command = jobs.iter().find(|(job, _)| matches!(job, Runnable::Command)).map_or(&[][..], |(_, words)| words);
        if let Some(program) = entry_point(call, command) {
            let entered = (Runnable::Command, [&[program], command].concat());
            // Many entry points run their arguments, so that reading stands too.
            if command.first().is_some_and(|first| first.text.starts_with('-')) {
                jobs.clear();
            }
            jobs.push(entered);
        }
        self.move_to_place(call);
        for (job, words) in &jobs {
            match (job, call.arguments.in_role(Role::TaskFile).last()) {
                (Runnable::Task(runner), file @ Some(_)) => self.task(*runner, words, file),
                (Runnable::Task(Runner::Npm), None)
                    if let Some(members) = members(call, words)
                        && self.task_in_members(&members, words) => {}
                (Runnable::Task(runner), None)
                    if among(&call.operation.words[0], "npm-run-all npm-run-all2 run-s run-p") =>
                {
                    words.chunks(1).for_each(|task| self.task(*runner, task, None))
                }
                (Runnable::Code(None), None)
                    if let Some((manager, task)) = words[0].text.split_once(':')
                        && among(manager, "npm pnpm yarn bun") =>
                {
                    self.task(Runner::Npm, &[task.into()], None)
                }
                (Runnable::Command, None)
                    if call.operation.words[0].starts_with("py")
                        && call.arguments.has("-m")
                        && super::built_in(&words[0].text).is_none()
                        && self.python_file(&format!("{}.py", words[0].text.replace('.', "/")), &words[1..]) => {}
                (Runnable::Task(Runner::Npm), None) => self.task(Runner::Npm, &passed_on(call, words), None),
                (Runnable::Command, None) if self.command_in_members(call, words) => {}
                _ => self.run_job(*job, words),
            }
        }
        jobs.iter().any(|(job, _)| !matches!(job, Runnable::Unread | Runnable::UnreadFile))
            && call.arguments.in_role(Role::Show).next().is_none()
    }

    fn run_job(&mut self, job: Runnable, words: &[Value]) {
        match (job, words) {
            (Runnable::Task(runner), _) => self.task(runner, words, None),
            (_, []) => {}
            (Runnable::Command, _) => self.spawn(words),
            (Runnable::CommandLine, [code, ..]) => self.shell_code(Value::joined([code, &"\"$@\"".into()], " "), words),
            (Runnable::Unread, [code, ..]) => self.unread_code(code),
            (Runnable::UnreadFile, [file, ..]) if file.text == "-" => {
                self.unread_code(&self.input.clone().unwrap_or_default())
            }
            (Runnable::UnreadFile, [file, ..]) => {
                self.run_unread(file);
                self.scan_program(file, words);
            }
            (Runnable::Code(language), [code, ..])
                if code.text == "-"
                    || language == Some(Language::Ruby) && code.text.ends_with(".rb") && !code.text.contains(' ') =>
            {
                self.run_job(Runnable::File(language), words)
            }
            (Runnable::Code(None), [code, ..]) => self.shell_code(code.clone(), &[]),
            (Runnable::Code(Some(language)), [code, ..]) => {
                if language != Language::PowerShell && is_shell_by_mistake(&code.text) {
                    self.shell_code(code.clone(), &[]);
                } else if let Some(text) = self.code(code.clone()) {
                    self.child_process(&[&["-c".into()], &words[1..]].concat(), |reader| {
                        reader.script(language, &text, code)
                    });
                }
            }
            // PHP's tools, such as artisan and composer.phar, are programs in their own right.
            (Runnable::File(Some(Language::Php)), [file, ..]) if !file.text.ends_with(".php") && file.text != "-" => {
                self.spawn(words)
            }
            (Runnable::File(language), [file, ..]) => {
                if !self.interpret(language, words) && !file.is_known() {
                    self.emit(Kind::Unknown(Unknown::Dynamic));
                }
            }
        }
    }

    fn unread_code(&mut self, code: &Value) {
        self.run_if_foreign(code.clone());
        for line in self.load(code.clone()).text.lines().map(|line| line.trim_start_matches([' ', '\t', ':', '+'])) {
            let Some(command) = SHELL_ESCAPES.iter().find_map(|escape| line.strip_prefix(escape)) else { continue };
            let quoted = command.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
            self.shell_code(code.with_text(quoted.map_or(command, |(inside, _)| inside).replace("\\\"", "\"")), &[]);
        }
    }
}
