//! PowerShell, parsed and then followed with values that are known only in part.

mod alias;
mod arguments;
mod cmd;
mod cmdlets;
mod dotnet;
mod files;
mod interpret;
mod launch;
mod parse;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;

use crate::Script;
use autogate_words::among;

/// Finds what `source` would do, without running it.
pub fn read(source: &str) -> Script {
    let parsed = parse::parse(source);
    let mut script = interpret::run(&parsed.block);
    script.incomplete |= parsed.incomplete;
    script
}

/// Every simple command in `source`, in order, nested ones included, as its bytes and its words.
///
/// An alias is replaced by its cmdlet's lower-case name, and a word that is not constant keeps its source text. The list
/// is whole only if [`read`] does not report the source as incomplete.
pub fn commands(source: &str) -> Vec<(Range<usize>, Vec<String>)> {
    let mut commands = parse::parse(source).commands;
    commands.sort_by_key(|(span, _)| span.start);
    for name in commands.iter_mut().filter_map(|(_, words)| words.first_mut()) {
        if let Some(cmdlet) = alias::cmdlet(name) {
            *name = cmdlet;
        }
    }
    commands
}
