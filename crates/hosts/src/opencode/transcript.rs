//! OpenCode's sessions to records. They live in a database, which OpenCode itself is asked to read.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use autogate_protocol::Speaker;
use serde_json::Value;

use super::{NAME, VOCABULARY, without_quotes};
use crate::fields::{prompt, ran, said};
use crate::transcript::{Origin, owned, read_rows, word};
use crate::{Filter, Record};

pub(super) const DATABASE: &str = "opencode.db";
/// Each part of a message, with its message and session.
const QUERY: &str = "select session.id as session, session.parent_id as parent, session.directory, \
    instr(session.permission, 'question') as unattended, \
    json_remove(message.data, '$.summary.diffs') as message, part.data as part from part \
    join message on message.id = part.message_id join session on session.id = message.session_id \
    where json_extract(part.data, '$.type') in ('text', 'tool') order by message.time_created, part.id";

/// Reads rows of the query that were saved as JSON lines.
pub(super) fn read_from(path: &Path, offset: u64, filter: Filter) -> io::Result<(Vec<Record>, u64)> {
    read_rows(path, offset, (filter, &["text"]), records)
}

pub(super) fn read_sessions(path: &Path) -> io::Result<Vec<Vec<Record>>> {
    if path.extension().is_none_or(|extension| extension != "db") {
        return Ok(vec![read_from(path, 0, Filter::Everything)?.0]);
    }
    let mut sessions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in query(path)? {
        sessions.entry(owned(&row["parent"]).or(owned(&row["session"]))).or_default().extend(records(&row));
    }
    // Ids count down with time.
    Ok(sessions.into_values().rev().collect())
}

fn query(database: &Path) -> io::Result<Vec<Value>> {
    // OpenCode can exit before a pipe has taken all of a long output.
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(NAME);
    command.args(["db", "--pure", "--format", "json", QUERY]).env("OPENCODE_DB", std::path::absolute(database)?);
    let ran = command.stdin(Stdio::null()).stdout(output.try_clone()?).output();
    let ran = ran.map_err(|error| io::Error::other(format!("`opencode` is needed to read it: {error}")))?;
    if !ran.status.success() {
        return Err(io::Error::other(format!("`opencode db` failed: {}", String::from_utf8_lossy(&ran.stderr).trim())));
    }
    output.rewind()?;
    Ok(serde_json::from_reader(BufReader::new(output))?)
}

fn records(row: &Value) -> Vec<Record> {
    let column = |name| match &row[name] {
        Value::String(json) => serde_json::from_str(json).unwrap_or_default(),
        value => value.clone(),
    };
    let (message, part) = (column("message"), column("part"));
    let cwd = row["directory"].as_str().or(message["path"]["cwd"].as_str()).map(PathBuf::from);
    let origin = Origin { cwd, subagent: owned(&row["session"]).filter(|_| row["parent"].is_string()), time: None };
    let (text, is_main) = (owned(&part["text"]).unwrap_or_default(), origin.subagent.is_none());
    match (word(&message["role"]).as_str(), word(&part["type"]).as_str()) {
        ("user", "text") if part["synthetic"] != true => origin.records(match row["unattended"].as_u64() {
            _ if !is_main => prompt(&text, Speaker::Machine),
            Some(1..) => prompt(&without_quotes(&text), Speaker::Unattended),
            _ => prompt(&text, Speaker::Human),
        }),
        ("assistant", "text") if is_main && message["summary"] != true => origin.records(said(text)),
        ("assistant", "tool") => {
            let (id, state) = (&part["callID"], &part["state"]);
            let result =
                (word(&state["status"]) == "completed").then(|| origin.record(ran(owned(id), &state["output"])));
            origin.call(&VOCABULARY, [id, &part["tool"], &state["input"]]).into_iter().chain(result).collect()
        }
        _ => Vec::new(),
    }
}
