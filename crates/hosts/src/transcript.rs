//! Following a JSON-lines transcript while its host is still writing it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use autogate_protocol::{Call, Event, Outcome};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use walkdir::WalkDir;

use crate::fields::input_object;
use crate::vocabulary::Vocabulary;

pub(crate) const SUBAGENT_FOLDER: &str = "subagents";
/// A longer line is skipped.
const MAX_LINE_BYTES: u64 = 64 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Which records a reader wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Everything,
    /// All but calls and ordinary results, which hooks deliver anyway.
    Conversation,
}

impl Filter {
    pub(crate) fn keeps(self, event: &Event) -> bool {
        self == Filter::Everything
            || !matches!(event, Event::Call(_) | Event::Finished { outcome: Outcome::Ran { .. }, .. })
    }
}

/// One event of a transcript.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub event: Event,
    pub cwd: Option<PathBuf>,
    pub subagent: Option<String>,
    /// RFC 3339, in UTC.
    pub time: Option<String>,
}

/// Hands each complete line after `offset` to `visit`, and returns the offset after the last.
pub(crate) fn visit_lines(path: &Path, offset: u64, mut visit: impl FnMut(&str)) -> io::Result<u64> {
    let length = match fs::metadata(path) {
        Ok(found) if found.is_file() => found.len(),
        Ok(_) => return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(offset),
        Err(error) => return Err(error),
    };
    // A file that shrank has been written anew.
    let mut offset = if length < offset { 0 } else { offset };
    if offset == length {
        return Ok(offset);
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let capacity = usize::try_from(length - offset).map_or(BUFFER_BYTES, |unread| unread.min(BUFFER_BYTES));
    let mut reader = BufReader::with_capacity(capacity, file.take(length - offset));
    let mut line = Vec::new();
    loop {
        line.clear();
        let read = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}');
        if text.ends_with('\n') || serde_json::from_str::<IgnoredAny>(text).is_ok() {
            visit(text);
        } else if read == MAX_LINE_BYTES {
            offset += reader.skip_until(b'\n')? as u64;
        } else {
            return Ok(offset);
        }
        offset += read;
    }
}

/// Reads the rows after `offset` with `read`. For the conversation, only lines with one of its `marks` are parsed.
pub(crate) fn read_rows(
    path: &Path,
    offset: u64,
    (filter, marks): (Filter, &[&str]),
    mut read: impl FnMut(&Value) -> Vec<Record>,
) -> io::Result<(Vec<Record>, u64)> {
    let mut records = Vec::new();
    let offset = visit_lines(path, offset, |line| {
        if (filter == Filter::Everything || Folded::new(line).has_any(marks))
            && let Ok(row) = serde_json::from_str(line)
        {
            records.extend(read(&row).into_iter().filter(|record| filter.keeps(&record.event)));
        }
    })?;
    Ok((records, offset))
}

/// The first row, in which some hosts describe the session.
pub(crate) fn first_row<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| File::open(path).ok())?;
    let mut line = String::new();
    BufReader::with_capacity(BUFFER_BYTES, file.take(MAX_LINE_BYTES)).read_line(&mut line).ok()?;
    serde_json::from_str(line.trim_start_matches('\u{feff}')).ok()
}

/// The JSON-lines files under a folder, without those that their session's reader finds itself.
pub(crate) fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != SUBAGENT_FOLDER) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")) && path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// A line in lower case, to search before paying for a parse.
pub(crate) struct Folded(String);

impl Folded {
    pub fn new(line: &str) -> Self {
        Folded(line.to_ascii_lowercase())
    }

    pub fn has_any(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.0.contains(&mark.to_ascii_lowercase()))
    }
}

/// One of a field's fixed words, such as a record's type, in lower case. Empty if the field is missing.
pub(crate) fn word(value: &Value) -> String {
    value.as_str().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(crate) fn owned(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Content is either a string or a list of parts, of which the model's thoughts are left out.
pub(crate) fn text_of(content: &Value) -> String {
    let texts = items(content).filter(|part| part["thought"] != true).filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(texts).collect::<Vec<_>>().join("\n")
}

/// What the records of one row have in common.
#[derive(Default)]
pub(crate) struct Origin {
    pub cwd: Option<PathBuf>,
    pub subagent: Option<String>,
    pub time: Option<String>,
}

impl Origin {
    pub fn record(&self, event: Event) -> Record {
        Record { event, cwd: self.cwd.clone(), subagent: self.subagent.clone(), time: self.time.clone() }
    }

    pub fn records(&self, events: impl IntoIterator<Item = Event>) -> Vec<Record> {
        events.into_iter().map(|event| self.record(event)).collect()
    }

    /// The records of a call, given its `[id, tool, input]` in the host's names.
    pub fn call(&self, vocabulary: &Vocabulary, [id, tool, input]: [&Value; 3]) -> Vec<Record> {
        let call =
            owned(tool).zip(input_object(input.clone())).map(|(tool, input)| Call { id: owned(id), tool, input });
        let (calls, folder) = call.and_then(|call| vocabulary.translate(call).ok()).unwrap_or_default();
        let cwd = Some(self.cwd.iter().chain(&folder).collect::<PathBuf>()).filter(|cwd| cwd.is_absolute());
        calls.into_iter().map(|call| Record { cwd: cwd.clone(), ..self.record(Event::Call(call)) }).collect()
    }
}
