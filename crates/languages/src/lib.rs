//! Reads the languages that a shell command can hand work to.

mod action;
mod cautious;
mod evaluate;
mod javascript;
mod library;
mod pieces;
pub mod powershell;
mod python;
pub mod sql;
mod syntax;
pub mod tasks;

pub use action::{Action, Piece, Script, Step, Text, Writing};

/// A longer script is reported as incomplete without being read.
const MAX_SOURCE_BYTES: usize = 1 << 20;

/// A language that a script can be written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Ruby,
    Perl,
    Awk,
    Php,
    R,
    Lua,
    Julia,
    Elixir,
    PowerShell,
}

/// Finds what `source` would do, without running it.
pub fn read(language: Language, source: &str) -> Script {
    if source.len() > MAX_SOURCE_BYTES {
        return Script { steps: Vec::new(), incomplete: true };
    }
    match language {
        Language::Python => python::read(source),
        Language::JavaScript => javascript::read(source, &tree_sitter_javascript::LANGUAGE.into()),
        Language::TypeScript => javascript::read(source, &tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        Language::PowerShell => powershell::read(source),
        _ => cautious::read(language, source),
    }
}
