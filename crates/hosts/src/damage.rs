//! Counts what the readers of transcripts pass over in silence.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde_json::Value;

use crate::transcript::{SUBAGENT_FOLDER, files_in, visit_lines};

/// The lines of a transcript and of its subagents' that are not JSON, are too long, or were left unfinished.
pub fn unreadable_lines(transcript: &Path) -> io::Result<usize> {
    if transcript.extension().is_some_and(|extension| extension == "db") {
        return Ok(0);
    }
    let subagents = transcript.with_extension("").join(SUBAGENT_FOLDER);
    let subagents = if subagents.is_dir() { files_in(&subagents)? } else { Vec::new() };
    subagents.iter().map(AsRef::as_ref).chain([transcript]).map(unreadable_in).sum()
}

fn unreadable_in(file: &Path) -> io::Result<usize> {
    let mut sound = 0;
    visit_lines(file, 0, |line| {
        sound +=
            usize::from(line.trim().is_empty() || serde_json::from_str::<Value>(line).is_ok_and(|row| row.is_object()));
    })?;
    let (mut reader, mut lines) = (BufReader::new(fs::File::open(file)?), 0_usize);
    while reader.skip_until(b'\n')? > 0 {
        lines += 1;
    }
    Ok(lines.saturating_sub(sound))
}
