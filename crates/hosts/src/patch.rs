//! The `*** Begin Patch` format, which Codex, OpenCode and Copilot CLI use to change several files at once.

use autogate_protocol::Call;
use serde::Serialize;
use serde_json::{Map, json};

pub(crate) const TOOL: &str = "ApplyPatch";

#[derive(Serialize, Default)]
struct Change<'a> {
    action: &'static str,
    file_path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    move_to: Option<&'a str>,
    old_string: String,
    new_string: String,
}

/// Replaces the text of a patch by its changes. Hosts forgive loose spacing around a header, so this does too.
pub(crate) fn read(call: Call) -> Result<Call, String> {
    let text = ["command", "patchText", "input", "patch"].into_iter().filter_map(|field| call.text(field));
    let mut changes: Vec<Change> = Vec::new();
    for line in text.flat_map(str::lines) {
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        let change = |action, path| Change { action, file_path: str::trim(path), ..Change::default() };
        match (header, changes.last_mut()) {
            (Some(("Add File", path)), _) => changes.push(change("add", path)),
            (Some(("Update File", path)), _) => changes.push(change("update", path)),
            (Some(("Delete File", path)), _) => changes.push(change("delete", path)),
            (Some(("Move to", path)), Some(change)) if change.move_to.is_none() => change.move_to = Some(path.trim()),
            (_, Some(change)) => change.take_line(line),
            (_, None) => {}
        }
    }
    if changes.is_empty() || changes.iter().any(|change| change.file_path.is_empty()) {
        return Err("the patch names no file".into());
    }
    Ok(with_changes(call.id.clone(), &changes))
}

/// A tool that deletes one file.
pub(crate) fn deletion(call: Call) -> Result<Call, String> {
    let file_path = call.text("file_path").or(call.text("path")).ok_or("the deletion names no file")?;
    Ok(with_changes(call.id.clone(), &[Change { action: "delete", file_path, ..Change::default() }]))
}

/// The patch in a shell command that is only `apply_patch` and a here-document. Codex applies that itself.
pub(crate) fn in_command(command: &str) -> Option<&str> {
    let (first, rest) = command.trim().split_once('\n')?;
    let (program, delimiter) = first.split_once("<<")?;
    let word = delimiter.trim().trim_matches(['\'', '"']);
    let body = rest.strip_suffix(word)?;
    let is_literal = word != delimiter.trim() || !body.contains(['$', '`', '\\']);
    let is_whole = body.ends_with('\n') && body.lines().all(|line| line != word);
    let is_word = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (matches!(program.trim(), "apply_patch" | "applypatch") && is_word && is_literal && is_whole).then_some(body)
}

fn with_changes(id: Option<String>, changes: &[Change]) -> Call {
    Call { id, tool: TOOL.into(), input: Map::from_iter([("changes".into(), json!(changes))]) }
}

impl Change<'_> {
    fn take_line(&mut self, line: &str) {
        let Some((mark, text)) = line.split_at_checked(1) else { return };
        if matches!(mark, "-" | " ") {
            self.old_string.extend([text, "\n"]);
        }
        if matches!(mark, "+" | " ") {
            self.new_string.extend([text, "\n"]);
        }
    }
}
