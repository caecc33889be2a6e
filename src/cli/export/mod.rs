//! `export`: the journal as OpenTelemetry logs. Each entry is sent at least once.

mod bookmark;
mod destination;
mod otlp;
mod records;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, anyhow, bail};
use autogate::Environment;
use autogate_hosts::printable;
use autogate_review::{Failure, Post, Transport, Variables};
use autogate_store::{Entry, Reader};

use self::bookmark::{Bookmark, Mark};
use self::destination::Destination;
use self::otlp::{Encoding, PartialSuccess};
use super::places::open_store;
use super::style::{count, summary};
use super::{journal, warn};

const FOLLOW_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(after_help = "The standard OTEL_EXPORTER_OTLP_* variables apply. Only OTLP over HTTP is spoken.")]
pub struct Args {
    /// The collector's address, such as http://localhost:4318 [default: $OTEL_EXPORTER_OTLP_ENDPOINT]
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// Keep sending new verdicts, and wait out outages
    #[arg(long, short)]
    follow: bool,
    /// Send the whole journal, not only what this collector has not had
    #[arg(long)]
    all: bool,
}

struct Export<'a> {
    destination: Destination,
    transport: Transport<'a>,
    bookmark: Bookmark,
    is_patient: bool,
    batch: Vec<Entry>,
    sent: usize,
    rejected: usize,
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let variables = Variables(environment.variables());
    let destination = Destination::new(args.endpoint.as_deref(), variables)?;
    let transport = Transport::new(destination::tls_files(variables)?, variables, Instant::now());
    let (store, name) = (open_store(environment)?, destination.name());
    let (mut bookmark, journal) = (Bookmark::open(&store, &name)?, journal::reader(environment)?);
    let mark = bookmark.read()?.filter(|_| !args.all).map(|mark| find(mark, &journal)).transpose()?.flatten();
    let mut export =
        Export { destination, transport, bookmark, is_patient: args.follow, batch: Vec::new(), sent: 0, rejected: 0 };

    export.send(&journal, mark).map_err(|error| match export.sent {
        0 => error,
        sent => anyhow!("{error:#}; {} had been sent, and the next export goes on from there", count(sent, "verdict")),
    })?;
    writeln!(out, "Sent {} to {}.", count(export.sent - export.rejected, "verdict"), printable(&name))?;
    if args.follow {
        return export.follow(journal);
    }
    if export.rejected > 0 {
        bail!("the collector dropped {}", count(export.rejected, "verdict"));
    }
    Ok(())
}

/// The mark, if its entry is still in the journal. If not, all that is there came after it.
fn find(mark: Mark, journal: &Reader) -> io::Result<Option<Mark>> {
    let mut is_there = false;
    journal.clone().mentioning(&mark.id).newest_first(u64::MAX, |entry| {
        is_there = mark.is_at(entry);
        if is_there { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if !is_there {
        warn("the last verdict that was sent has left the journal, so some after it may be lost; export more often");
    }
    Ok(is_there.then_some(mark))
}

impl Export<'_> {
    fn follow(&mut self, mut journal: Reader) -> anyhow::Result<()> {
        loop {
            thread::sleep(FOLLOW_INTERVAL);
            journal.advance().context("cannot read the journal")?;
            self.send(&journal, None)?;
        }
    }

    /// Sends the entries after `mark`.
    fn send(&mut self, journal: &Reader, mut mark: Option<Mark>) -> anyhow::Result<()> {
        journal.oldest_first(|entry| {
            if mark.is_some() {
                mark.take_if(|mark| mark.is_at(entry));
                return Ok(());
            }
            self.batch.push(entry.owned());
            if self.batch.len() < self.destination.batch { Ok(()) } else { self.flush().map_err(io::Error::other) }
        })?;
        self.flush()
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        let batch = std::mem::take(&mut self.batch);
        let Some(last) = batch.last() else { return Ok(()) };
        let Destination { url, encoding, headers, resource, .. } = &self.destination;
        let body = encoding.encode(&records::request(&batch, resource.iter()))?;
        let mut post = Post::new(url.clone(), encoding.content_type(), body);
        for (name, value) in headers {
            post.add_header(name, value);
            post.secrets.extend(value.split(' ').map(String::from));
        }
        let (answer, name) = (self.deliver(&post)?, self.destination.name());
        let answer = Encoding::decode(&answer).with_context(|| format!("{name} does not answer as a collector"))?;
        // The protocol forbids sending what was dropped again.
        if let Some(PartialSuccess { rejected_log_records: rejected, error_message }) = answer.partial_success {
            self.rejected += usize::try_from(rejected).unwrap_or_default().min(batch.len());
            if rejected > 0 || !error_message.is_empty() {
                warn(&format!("the collector dropped {rejected} of {}: {}", batch.len(), summary(&error_message)));
            }
        }
        self.sent += batch.len();
        self.bookmark.move_to(last).context("cannot record how far the export came")
    }

    fn deliver(&mut self, post: &Post) -> anyhow::Result<Vec<u8>> {
        let (mut pause, name) = (FOLLOW_INTERVAL, self.destination.name());
        loop {
            self.transport.allow(self.destination.timeout);
            match self.transport.deliver(post, &mut 0) {
                Ok(answer) => return Ok(answer),
                Err(Failure::Outage { cause, retry_after }) if self.is_patient => {
                    let wait = retry_after.unwrap_or(pause).clamp(FOLLOW_INTERVAL, LONGEST_PAUSE);
                    warn(&format!("{cause}; trying again in {} s", wait.as_secs()));
                    thread::sleep(wait);
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
                Err(Failure::Rejected { status, message }) => bail!("{name} answered {status}: {message}"),
                Err(Failure::Garbled) => bail!("{name} does not answer as a collector"),
                Err(failure) => return Err(failure.into()),
            }
        }
    }
}
