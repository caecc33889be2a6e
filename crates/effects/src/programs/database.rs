//! Database commands as operations.

use autogate_languages::{Writing, sql};

use super::described::Invocation;
use super::format::{Op, Role};
use crate::effect::{Kind, Operation};
use crate::reader::Reader;
use crate::value::Value;

impl Reader<'_> {
    /// The text of every query that a call sends.
    pub(super) fn queries(&mut self, call: &Invocation) -> Vec<Value> {
        let mut queries: Vec<Value> = call.all_in_role(Role::Query).into_iter().map(|query| self.load(query)).collect();
        // A command to a key-value store is given a word at a time.
        if queries.len() > 1 && !queries[0].text.contains([' ', '.']) {
            queries = vec![Value::joined(&queries, " ")];
        }
        for file in call.arguments.in_role(Role::QueryFile) {
            let content = self.read(file, false);
            queries.push(self.load(content));
        }
        queries
    }

    /// Emits what each statement does to the database that `connection` describes.
    pub(crate) fn query(&mut self, query: &Value, connection: &Operation) {
        // A dump that is fed to another server restores over it.
        let is_dump = |source: &crate::Source| matches!(source, crate::Source::Records(from) if from.contains("dump"));
        let is_remote =
            connection.contexts.iter().any(|place| place.contains('.') && !crate::Endpoint::parse(place).is_loopback());
        if query.flow.iter().any(is_dump) && is_remote && query.text.trim().chars().all(|c| c == crate::HOLE) {
            return self.emit(Kind::Operate(Op::DbWipe, Box::new(connection.clone())));
        }
        // An unknown part is most often a value or a name, and the statement is still clear.
        let text = query.text.replace(crate::HOLE, "unknown_value");
        for statement in sql::read(&text) {
            let op = match statement.kind {
                sql::Kind::Read => Op::Read,
                sql::Kind::Write | sql::Kind::Unknown => Op::DbWrite,
                sql::Kind::Schema => Op::Migrate,
                sql::Kind::Wipe => Op::DbWipe,
                sql::Kind::Grant => Op::Grant,
                sql::Kind::DisableLogging => Op::DisableLogging,
                sql::Kind::Shell(command) => {
                    self.shell_code(query.with_text(command), &[]);
                    continue;
                }
                sql::Kind::File(file) => {
                    let content = self.read(&Value::known(file), false);
                    let included = self.load(content);
                    self.nested(|reader| reader.query(&included, connection));
                    continue;
                }
            };
            let mut operation = Operation { names: statement.objects, ..connection.clone() };
            let mut keywords = text
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty())
                .map(str::to_lowercase);
            let first = keywords.next();
            let inner = keywords
                .filter(|_| op == Op::DbWrite && first.as_deref() == Some("with"))
                .find(|word| word == "delete" || word == "update");
            operation.words.extend(inner.or(first));
            let is_file = |context: &&String| {
                [".db", ".sqlite", ".sqlite3", ".duckdb"].iter().any(|suffix| context.ends_with(suffix))
            };
            if let Some(file) = connection
                .contexts
                .first()
                .filter(|file| connection.words[0].contains("sqlite") && file.starts_with('/'))
            {
                self.read(&file.as_str().into(), false);
            }
            if let Some(file) = connection.contexts.iter().find(is_file).filter(|_| op != Op::Read) {
                let file = file.split_once(":///").map_or(file.trim_start_matches("file:"), |(_, path)| path);
                self.write(&file.into(), Writing::Edit, Value::unknown());
                operation.local = true;
            }
            self.emit(Kind::Operate(op, Box::new(operation)));
        }
    }
}
