//! What the libraries of Python and JavaScript do. Names from the two languages share one table for each subject.

mod builtins;
mod cloud;
mod database;
mod files;
mod names;
mod network;
mod process;
mod services;
mod strings;

use crate::evaluate::{Library, Machine, Value};
use crate::pieces::{literal, unknown};
use crate::{Action, Text};
pub use database::query;
pub use files::{path_method, save_table};
pub use names::{KNOWN_ARGUMENTS, global, import, index, is_argument_list, member, supplied, variable};
pub use services::is_remote;
pub use strings::{percent_format, string_method};

/// A call to a library function.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The whole name, without a last `Sync`.
    name: &'a str,
    /// The package.
    root: &'a str,
    /// The last part of the name.
    method: &'a str,
    /// The arguments of the calls that made the object.
    origin: &'a [Value],
    args: &'a [Value],
}

impl<'a> Call<'a> {
    fn new(library: &'a Library, args: &'a [Value]) -> Self {
        let name = library.name.strip_suffix("Sync").unwrap_or(&library.name);
        let root = name.split(['.', '(']).next().unwrap_or(name);
        Self { name, root, method: name.rsplit('.').next().unwrap_or(name), origin: &library.args, args }
    }

    /// The arguments given by position.
    fn positional(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.args.iter().filter(|arg| !arg.is_keywords())
    }

    /// A keyword argument or option, by any of its names.
    fn option(&self, names: &[&str]) -> Option<&'a Value> {
        option(self.args, names)
    }

    fn flag(&self, name: &str) -> bool {
        self.option(&[name]).is_some_and(|value| value.plain() != Some("false"))
    }

    /// An argument by position, or else by name.
    fn arg(&self, position: usize, names: &[&str]) -> Option<&'a Value> {
        self.positional().nth(position).or_else(|| self.option(names))
    }

    fn text(&self, position: usize, names: &[&str]) -> Text {
        self.arg(position, names).map_or_else(unknown, Value::text)
    }
}

fn option<'a>(args: &'a [Value], names: &[&str]) -> Option<&'a Value> {
    let found = names.iter().find_map(|name| args.iter().rev().find_map(|arg| arg.entry(name)));
    found.filter(|value| **value != Value::Nothing)
}

pub fn call(machine: &mut Machine, library: &Library, args: &[Value]) -> Value {
    let call = Call::new(library, args);
    let subjects =
        [builtins::call, files::call, process::call, network::call, services::call, cloud::call, database::call];
    subjects.iter().find_map(|subject| subject(machine, call)).unwrap_or_else(|| {
        let args = library.args.iter().chain(args).cloned().collect();
        Value::Library(Library { name: format!("{}()", library.name), args })
    })
}

/// Sends text to an open file, connection, process or standard stream.
pub fn write_to(machine: &mut Machine, target: &Value, text: Text) {
    match target {
        Value::Handle(step, _) => machine.steps.feed(*step, text),
        Value::OneOf(targets) => targets.iter().for_each(|target| write_to(machine, target, text.clone())),
        Value::Library(library) if library.name == "stdout" => {
            machine.steps.add(Action::Print(text));
        }
        Value::Library(library) if network::is_socket(&library.name) => {
            if let Some(step) = machine.steps.connection {
                machine.steps.feed(step, text);
            }
        }
        _ => {}
    }
}

/// Records the command line that does the same as a library call: fixed words, then computed ones.
fn command(machine: &mut Machine, words: &str, rest: impl IntoIterator<Item = Text>) -> Value {
    process::spawn(machine, words.split(' ').map(literal).chain(rest).collect())
}

fn act(machine: &mut Machine, action: Action) -> Value {
    machine.steps.add(action);
    Value::unknown()
}
