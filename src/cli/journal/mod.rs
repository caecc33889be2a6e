//! `log`, `approve` and `purge`: the commands that work on stored state.

mod filter;

use std::io::{self, BufWriter, Write};
use std::ops::{ControlFlow, Deref};

use anyhow::Context as _;
use autogate::{Decision, Environment};
use autogate_hosts::printable;
use autogate_store::{Entry, Reader, Text};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;

pub use self::filter::{Filter, mentions};
use super::places::open_store;
use super::style::{Style, call_summary, timestamp};

const LINES_BEFORE_FOLLOWING: usize = 10;
const FOLLOW_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

#[derive(clap::Args)]
pub struct LogArgs {
    /// Print a JSON line for each verdict
    #[arg(long)]
    json: bool,
    /// Show only the last N that match
    #[arg(long, short = 'n', value_name = "N")]
    last: Option<usize>,
    /// Show the last ten, and then each new verdict as it comes
    #[arg(long, short)]
    follow: bool,
    #[command(flatten)]
    filter: Filter,
}

#[derive(clap::Args)]
pub struct ApproveArgs {
    /// The id given with the denial, or shown by `autogate log`
    id: String,
}

pub fn log(args: &LogArgs, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let (style, mut journal) = (Style::of_stdout(environment), reader(environment)?);
    let mut printer = Printer { args, style, out: BufWriter::new(out), has_printed: false };
    match args.last.or(args.follow.then_some(LINES_BEFORE_FOLLOWING)) {
        Some(last) => {
            let latest = latest(&journal, last, |entry| args.filter.keeps(entry))?;
            latest.iter().try_for_each(|entry| printer.print(entry))?;
        }
        None => journal.oldest_first(|entry| printer.print(entry))?,
    }
    if !(printer.has_printed || args.json || args.follow) {
        writeln!(printer.out, "{}", args.filter.nothing_found())?;
    }
    printer.out.flush()?;
    while args.follow && !is_hung_up(FOLLOW_INTERVAL) {
        journal.advance().context("cannot read the journal")?;
        journal.oldest_first(|entry| printer.print(entry))?;
        printer.out.flush()?;
    }
    Ok(())
}

struct Printer<'a, W> {
    args: &'a LogArgs,
    style: Style,
    out: W,
    has_printed: bool,
}

impl<W: Write> Printer<'_, W> {
    fn print<S: Deref<Target = str> + Serialize>(&mut self, entry: &Entry<S>) -> io::Result<()> {
        let Printer { args, style, out, has_printed } = self;
        if !args.filter.keeps(entry) {
            return Ok(());
        }
        *has_printed = true;
        if args.json {
            return writeln!(out, "{}", serde_json::to_string(entry)?);
        }
        let stamp = style.faint(&format!("{}  {}", timestamp(entry.time), printable(&entry.id)));
        let (label, call) = (style.label(entry.decision), call_summary(&entry.tool, &entry.subject));
        writeln!(out, "{stamp}  {label}  {}{call}", if entry.observed { "(only observed)  " } else { "" })?;
        if entry.decision >= Decision::Ask {
            writeln!(out, "    {}", printable(&entry.reason))?;
        }
        Ok(())
    }
}

/// Waits, and says whether whoever read standard output has gone.
fn is_hung_up(wait: Timespec) -> bool {
    let out = io::stdout();
    poll(&mut [PollFd::new(&out, PollFlags::empty())], Some(&wait)).is_ok_and(|ready| ready > 0)
}

/// The last `number` entries that `keep` accepts, oldest first.
pub fn latest(journal: &Reader, number: usize, mut keep: impl FnMut(&Entry<Text>) -> bool) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    journal.newest_first(u64::MAX, |entry| {
        entries.extend((entries.len() < number && keep(entry)).then(|| entry.owned()));
        if entries.len() < number { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    entries.reverse();
    Ok(entries)
}

pub fn reader(environment: &Environment) -> anyhow::Result<Reader> {
    open_store(environment)?.journal().reader().context("cannot read the journal")
}

pub fn approve(args: &ApproveArgs, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let entry = open_store(environment)?.approve(&args.id)?;
    let call = call_summary(&entry.tool, &entry.subject);
    Ok(writeln!(out, "Approved once: {call}\nTell the agent to try that call again.")?)
}

pub fn purge(environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let store = open_store(environment)?;
    let folder = printable(&store.root().to_string_lossy());
    store.purge().with_context(|| format!("cannot erase {folder}"))?;
    Ok(writeln!(out, "Erased everything in {folder}.")?)
}
