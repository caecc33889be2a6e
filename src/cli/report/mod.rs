//! `report`: one HTML page that needs nothing else.

mod contents;

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use autogate::{Environment, Mode, Options};
use autogate_hosts::printable;
use autogate_store::{fresh_id, write_atomically};

use self::contents::{Contents, Source};
use super::journal::{self, Filter};
use super::replay::each_entry;
use super::style::grouped;

const USUAL_FILE: &str = "autogate-report.html";

#[derive(clap::Args)]
pub struct Args {
    /// Write the page here, or with `-` to standard output [default: autogate-report.html; in a pipe, standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Judge the transcripts in this mode
    #[arg(long, value_name = "MODE", requires = "paths")]
    mode: Option<Mode>,
    /// Judge the transcripts with this settings file too
    #[arg(long, value_name = "FILE", requires = "paths")]
    settings: Option<PathBuf>,
    /// Transcripts, or folders of them, to replay instead of reading the journal
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    filter: Filter,
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let mut contents = Contents::new(environment);
    let source = if args.paths.is_empty() {
        let mut order = u64::MAX;
        // Newest first, so that no row is made only to be dropped.
        let read = journal::reader(environment)?.newest_first(u64::MAX, |entry| {
            order -= 1;
            if args.filter.keeps(entry) {
                contents.add(entry, order);
            }
            ControlFlow::Continue(())
        });
        read.context("cannot read the journal")?;
        Source::Journal
    } else {
        let (options, mut order) =
            (Options { mode: args.mode, settings: args.settings.clone(), ..Options::default() }, 0);
        let coverage = each_entry(&args.paths, environment, &options, |entry, _| {
            order += 1;
            if args.filter.keeps(entry) {
                contents.add(entry, order);
            }
        })?;
        Source::Replay { skipped: coverage.skipped_records }
    };
    let verdicts = contents.total();
    let page = page(&contents.into_json(source, args.filter != Filter::default())?);

    let usual = io::stdout().is_terminal().then_some(Path::new(USUAL_FILE));
    let Some(file) = args.output.as_deref().or(usual).filter(|file| file.as_os_str() != "-") else {
        return Ok(out.write_all(page.as_bytes())?);
    };
    // A device or a pipe must be written to, not replaced.
    let is_special = file.metadata().is_ok_and(|found| !found.is_file());
    let written = if is_special { std::fs::write(file, page) } else { write_atomically(file, page.as_bytes()) };
    written.with_context(|| format!("cannot write {}", file.display()))?;
    let verdicts = format!("{} verdict{}", grouped(verdicts), if verdicts == 1 { "" } else { "s" });
    Ok(writeln!(out, "Wrote {} ({verdicts}).", printable(&file.to_string_lossy()))?)
}

/// The policy lets only the page's own script and style run, and lets nothing load.
fn page(data: &str) -> String {
    format!(
        include_str!("page.html"),
        nonce = [(); 4].map(|()| fresh_id()).concat(),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        // Only a `<` can end a script element, and JSON has one only inside a string.
        data = data.replace('<', "\\u003c"),
    )
}
