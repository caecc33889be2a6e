//! Trains the embedded classifiers: see `docs/model.md`.

mod calls;
mod fit;
mod injection;
mod messages;
mod report;
mod train;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: xtask train calls [LABELLED.jsonl]
       xtask train injection [TRAFFIC.jsonl]
       xtask clauses [TRAFFIC.jsonl [TLDR.jsonl]]
       xtask score messages [TRAFFIC.jsonl]";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let file = |at: usize| arguments.get(at).map(Path::new);
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["train", "calls", ..] => calls::train(file(2)),
        ["train", "injection", ..] => injection::train(file(2)),
        ["clauses", ..] => messages::export(file(1), file(2)),
        ["score", "messages", ..] => messages::score(file(2)),
        _ => Err(USAGE.into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// A path in the repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The files in a folder of the repository, in order of name.
fn files_in(folder: &str) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(in_repository(folder))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn json_lines(path: &Path) -> Result<Vec<serde_json::Value>> {
    Ok(read(path)?.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()).into())
}
