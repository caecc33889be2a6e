//! What a described program runs: a command, code, a script or a task, here or on another machine.

use autogate_languages::Language;
use autogate_languages::tasks::Runner;

use super::described::Invocation;
use super::format::Role;
use crate::effect::{Kind, Place, Unknown};
use crate::reader::Reader;
use crate::shell::{FOLDER, Variables};
use crate::value::Value;

/// What a role's word holds.
#[derive(Clone, Copy)]
enum Runnable {
    Command,
    /// Shell when there is no language.
    Code(Option<Language>),
    File(Option<Language>),
    Task(Runner),
}

fn runnable(role: Role) -> Option<Runnable> {
    use Runnable::{Code, File, Task};
    Some(match role {
        Role::Command => Runnable::Command,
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
                jobs.push((Runnable::Code(language), vec![Value::joined(words, " ")]))
            }
            // After inline code, the other words are its arguments.
            Some((Runnable::File(_), words)) if has_inline_code => {
                jobs.iter_mut().for_each(|(_, given)| given.extend(words.clone()))
            }
            Some((job, words)) => jobs.push((job, words.clone())),
            None => {}
        }
        if jobs.is_empty() {
            jobs.extend(call.input.iter().filter_map(|(role, code)| Some((runnable(*role)?, vec![code.clone()]))));
            self.input = self.input.take().filter(|_| jobs.is_empty());
        }
        jobs.extend(call.default_task.filter(|_| jobs.is_empty()).and_then(runnable).map(|job| (job, Vec::new())));
        self.move_to_place(call);
        if let Some(member) = call.arguments.values("-F --filter -w --workspace").next()
            && matches!(jobs.first(), Some((Runnable::Task(Runner::Npm), _)))
        {
            self.enter_workspace(&member.text);
        }
        for (job, words) in &jobs {
            match (job, call.arguments.in_role(Role::TaskFile).last()) {
                (Runnable::Task(runner), file @ Some(_)) => self.task(*runner, words, file),
                _ => self.run_job(*job, words),
            }
        }
        !jobs.is_empty() && call.arguments.in_role(Role::Show).next().is_none()
    }

    fn run_job(&mut self, job: Runnable, words: &[Value]) {
        match (job, words) {
            (Runnable::Task(runner), _) => self.task(runner, words, None),
            (_, []) => {}
            (Runnable::Command, _) => self.spawn(words),
            (Runnable::Code(language), [code, ..]) if code.text == "-" => self.run_job(Runnable::File(language), words),
            (Runnable::Code(None), [code, ..]) => self.shell_code(code.clone(), &[]),
            (Runnable::Code(Some(language)), [code, ..]) => {
                if let Some(text) = self.code(code.clone()) {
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

    fn move_to_place(&mut self, call: &Invocation) {
        let mut mounts = Vec::new();
        let place = if let Some(host) = call.arguments.in_role(Role::Host).next() {
            let others = call.operation.contexts.iter().filter(|context| **context != host.shown());
            Place::Host(std::iter::once(host.shown()).chain(others.cloned()).collect::<Vec<_>>().join(" ").into())
        } else if let Some(container) = call.arguments.in_role(Role::Container).next() {
            for mount in call.arguments.in_role(Role::Mount) {
                let mut parts = mount.text.split(':');
                let (Some(outside), Some(inside), None | Some("rw" | "z" | "Z")) =
                    (parts.next(), parts.next(), parts.next())
                else {
                    continue;
                };
                let is_path = outside.starts_with(['/', '.', crate::HOLE]);
                let outside =
                    if is_path { self.absolute(&outside.into()).text } else { format!("{}/{outside}", crate::VOLUMES) };
                mounts.push((inside.trim_end_matches('/').into(), outside));
            }
            if self.shell.place == Place::Here {
                Place::Container(container.shown().into())
            } else {
                self.shell.place.clone()
            }
        } else if call.op == super::Op::RemoteShell {
            // A platform picks the machine itself, from the app.
            let names = call.operation.words.iter().take(1).chain(&call.operation.contexts);
            Place::Host(names.cloned().collect::<Vec<_>>().join(" ").into())
        } else {
            return;
        };
        let folder = call.arguments.values("-w --workdir").next().cloned();
        (self.shell.place, self.shell.mounts, self.shell.variables) = (place, mounts, Variables::default());
        self.shell.variables.set(FOLDER, folder.unwrap_or_else(|| "/home/~".into()));
    }
}
