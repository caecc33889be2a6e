//! POSIX shell and bash, followed without being run.

mod audit;
mod braces;
mod builtins;
mod conditions;
mod descriptors;
mod expand;
mod functions;
mod input;
mod invocation;
mod loops;
mod lower;
mod parameters;
mod possibilities;
mod printing;
mod redirects;
mod simple;
mod statements;
mod tree;
mod variables;

use std::rc::Rc;

pub(crate) use self::descriptors::named_by as descriptor_named_by;
pub(crate) use self::possibilities::Fork;
use self::statements::Ends;
pub(crate) use self::variables::{ARGUMENTS, FOLDER, Variables};
use crate::effect::{Dialect, Place};
use crate::reader::Reader;
use crate::value::Value;

/// What a subshell copies.
#[derive(Clone, Default)]
pub(crate) struct Shell {
    pub variables: Variables,
    pub place: Place,
    /// In a container: each mounted path, and the path here that it stands for.
    pub mounts: Vec<(String, String)>,
    /// Each function's body, and whether its spans point into the call's own command.
    bodies: Rc<Vec<(Rc<tree::Statement>, bool)>>,
    /// The functions that are running, by address.
    calls: Vec<*const tree::Statement>,
    locals: Vec<String>,
    /// Variables with attributes that make their values unknown.
    untracked: Vec<String>,
    readonly: Vec<String>,
    /// The open descriptors, latest last. Standard input is kept apart, as the reader's input.
    descriptors: Vec<(String, descriptors::Stream)>,
    /// `lastpipe` is on.
    keeps_last_stage: bool,
    pub exits_on_error: bool,
    exports_all: bool,
    /// `dotglob` is on.
    pub matches_hidden: bool,
    /// Inside a function or sourced file, the variables at each `return` so far.
    returned: Option<Option<Variables>>,
    /// The variables at each `exit` so far.
    exited: Option<Variables>,
    /// The loops that are running, innermost last.
    loops: Vec<loops::Exits>,
}

impl Reader<'_> {
    fn shell_text(&mut self, text: &str) -> Ends {
        if !self.afford(text.len() / 256) {
            return self.status(None);
        }
        match lower::parse(text) {
            Ok(list) => self.list(&list),
            Err(cause) => self.unreadable(cause),
        }
    }

    /// Runs code in the present shell, as `eval` does.
    fn evaluate(&mut self, code: Value) -> Ends {
        self.code(code).map_or(self.status(None), |code| self.indirectly(|reader| reader.shell_text(&code)))
    }

    /// Runs a whole script in the present shell.
    pub(crate) fn shell_script(&mut self, text: &str) {
        self.until_exit(|reader| reader.shell_text(text));
    }

    /// Runs all that a shell or subshell does, and then its traps.
    fn until_exit(&mut self, work: impl FnOnce(&mut Self) -> Ends) {
        let outer = std::mem::take(&mut self.traps);
        self.shell.exited = None;
        let finished = work(self).any();
        if let Some(variables) = Variables::merge(finished, self.shell.exited.take()) {
            self.shell.variables = variables;
        }
        while let Some((code, at)) = self.traps.pop() {
            let current = std::mem::replace(&mut self.at, at);
            self.isolated(|reader| reader.nested(|reader| reader.indirectly(|reader| reader.shell_text(&code))));
            self.at = current;
        }
        self.traps = outer;
    }

    /// Runs `work` as a new process, whose `$0` and arguments are `argv`.
    pub(crate) fn child_process(&mut self, argv: &[Value], work: impl FnOnce(&mut Self)) {
        self.isolated(|reader| {
            let (world, parent) = (reader.world, std::mem::take(&mut reader.shell));
            let mut variables = parent.variables.for_child(|name| world.var(name).is_some());
            let (name, arguments) =
                argv.split_first().map_or((Value::unknown(), argv), |(name, rest)| (name.clone(), rest));
            variables.set("0", name.clone());
            variables.set("BASH_SOURCE", name);
            variables.set_possibilities(ARGUMENTS, vec![Some(arguments.to_vec())]);
            reader.shell = Shell {
                variables,
                place: parent.place,
                mounts: parent.mounts,
                bodies: parent.bodies,
                descriptors: parent.descriptors,
                ..Shell::default()
            };
            reader.indirectly(work);
        });
    }

    /// Runs code in a new shell, as `sh -c` does.
    pub(crate) fn shell_code(&mut self, code: Value, argv: &[Value]) {
        if let Some(text) = self.code(code) {
            self.child_process(argv, |reader| reader.shell_script(&text));
        }
    }

    /// Runs a command that another one starts.
    pub(crate) fn spawn(&mut self, argv: &[Value]) {
        if !argv.is_empty() {
            self.isolated(|reader| {
                reader.record(argv, None, Dialect::Posix);
                reader.nested(|reader| reader.indirectly(|reader| reader.builtin_or_program(argv)));
            });
        }
    }
}
