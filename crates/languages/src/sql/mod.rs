//! What text sent to a database client does: SQL, the client's own commands, Mongo shell code or Redis commands.

mod classify;
mod client;
mod condition;
mod mongo;
mod redis;
mod schema;
mod session;
#[cfg(test)]
mod tests;
mod tokens;

use autogate_words::among;

/// Longer text is reported as one [`Kind::Unknown`] statement.
pub const MAX_BYTES: usize = 4 << 20;

/// What a statement does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    Read,
    /// Inserts, or changes chosen rows.
    Write,
    /// Changes the schema and loses no data.
    Schema,
    /// Loses a whole database, schema, table or column, or every row's value.
    Wipe,
    /// Changes roles, passwords or access.
    Grant,
    DisableLogging,
    /// Runs this shell command.
    Shell(String),
    /// Runs the statements in this file.
    File(String),
    Unknown,
}

/// One thing that the text does, and the tables, collections, keys or roles that it does it to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement {
    pub kind: Kind,
    pub objects: Vec<String>,
}

impl Kind {
    fn on(self, objects: impl IntoIterator<Item = String>) -> Statement {
        Statement { kind: self, objects: objects.into_iter().collect() }
    }
}

/// Everything that `text` does, in order. A statement that does several things appears once for each.
pub fn read(text: &str) -> Vec<Statement> {
    let text = text.trim_start_matches('\u{feff}');
    if text.len() > MAX_BYTES {
        return vec![Kind::Unknown.on([])];
    }
    redis::read(text).or_else(|| mongo::read(text)).unwrap_or_else(|| session::read(text, 0))
}
