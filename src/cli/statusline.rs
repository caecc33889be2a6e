//! `autogate statusline`: one session's mode and counts, in one line.

use std::io::{self, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use autogate::{Decision, Environment, Mode, settings};
use autogate_policy::HostModes;
use autogate_store::{Entry, Reader, Store};
use serde_json::Value;

use super::places::current_folder;
use super::stats::tally::Counts;
use super::style::{Style, grouped, home_relative};

/// How much of the journal's end is counted: about 25,000 verdicts.
const MAX_JOURNAL_BYTES: u64 = 16 << 20;
/// A status bar may leave standard input open and write nothing.
const INPUT_WAIT: Duration = Duration::from_millis(200);
const MAX_INPUT_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = "It shows the session named by Claude Code's status-line JSON on standard input, or else the \
    latest session of the current folder.")]
pub struct Args {}

/// What the journal says of one session.
#[derive(Default)]
struct Seen {
    counts: Counts,
    latest: Option<Entry>,
    first_host_mode: Option<Mode>,
}

pub fn run(_: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let (status, store) = (status_on_stdin().unwrap_or_default(), environment.store()?);
    let journal = store.journal().reader()?;
    let folder = status["workspace"]["project_dir"].as_str().or(status["cwd"].as_str());
    let folder = folder.map_or_else(current_folder, |folder| Ok(PathBuf::from(folder)))?;
    let named = status["session_id"].as_str();
    let session = named.map_or_else(|| latest_session(&journal, &folder), |id| Ok(Some(id.into())))?;
    let seen = session.map_or_else(|| Ok(Seen::default()), |session| seen_of(journal, &session))?;

    // Claude Code shows colours, though it reads them from a pipe.
    let style = if named.is_some() { Style::as_wanted(environment) } else { Style::of_stdout(environment) };
    let project = seen.latest.as_ref().map_or(&*folder, |entry| Path::new(entry.project()));
    let mut parts = vec![format!("autogate: {}", state(&seen, project, &store, environment, style))];
    let words = [
        (Decision::Allow, "allowed"),
        (Decision::Defer, "deferred"),
        (Decision::Ask, "asked"),
        (Decision::Deny, "denied"),
    ];
    for (decision, word) in words {
        match (seen.counts.get(decision), decision) {
            (0, Decision::Defer) => {}
            (number @ 0, _) | (number, Decision::Allow) => parts.push(format!("{} {word}", grouped(number))),
            (number, _) => parts.push(style.tint(decision, &format!("{} {word}", grouped(number)))),
        }
    }
    if named.is_none() && !folder.starts_with(project) {
        parts.push(home_relative(&project.to_string_lossy(), environment));
    }
    Ok(writeln!(out, "{}", parts.join(" · "))?)
}

/// The mode that the session's next call would be judged in, or what stands in its place.
fn state(seen: &Seen, project: &Path, store: &Store, environment: &Environment, style: Style) -> String {
    let (policy, errors) = settings::load_what_parses(environment, project, None);
    let now = seen.latest.as_ref().and_then(|entry| entry.host_mode);
    let host = HostModes { now, at_start: seen.first_host_mode, attended: true };
    let switch = seen.latest.as_ref().and_then(|entry| store.mode_switch(&entry.host, &entry.session).ok()?);
    let switched =
        switch.filter(|switch| switch.holds_under(now)).and_then(|switch| policy.switched_posture(switch.mode, host));
    match switched.map_or_else(|| policy.posture(environment.var("AUTOGATE_MODE"), host), Ok) {
        Ok(posture) if errors.is_empty() && policy.observes_only() => {
            format!("{} ({})", style.tint(Decision::Ask, "OBSERVE ONLY"), posture.mode.name())
        }
        Ok(posture) if errors.is_empty() => style.bold(posture.mode.name()),
        _ => style.tint(Decision::Deny, "broken settings"),
    }
}

/// The first JSON value on standard input, if one comes at once.
fn status_on_stdin() -> Option<Value> {
    if io::stdin().is_terminal() {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    let read = move || {
        // Anything before the object, such as a byte-order mark, is passed over.
        let mut input = io::stdin().lock().take(MAX_INPUT_BYTES);
        io::BufRead::skip_until(&mut input, b'{').ok()?;
        let mut values = serde_json::Deserializer::from_reader(b"{".chain(input)).into_iter::<Value>();
        sender.send(values.next()?.ok()?).ok()
    };
    thread::Builder::new().spawn(read).ok()?;
    receiver.recv_timeout(INPUT_WAIT).ok()
}

/// The latest session whose project holds `folder`, or else the latest of all.
fn latest_session(journal: &Reader, folder: &Path) -> io::Result<Option<String>> {
    let mut session = None;
    journal.newest_first(MAX_JOURNAL_BYTES, |entry| {
        let is_here = folder.starts_with(entry.project());
        // A payload that could not be read has no session.
        if entry.session.is_empty() || !is_here && session.is_some() {
            return ControlFlow::Continue(());
        }
        session = Some(entry.session.to_string());
        if is_here { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(session)
}

fn seen_of(journal: Reader, session: &str) -> io::Result<Seen> {
    let mut seen = Seen::default();
    journal.mentioning(session).newest_first(MAX_JOURNAL_BYTES, |entry| {
        if *entry.session == *session {
            seen.counts += Counts::of(entry);
            if entry.subagent.is_none() {
                seen.latest.get_or_insert_with(|| entry.owned());
                seen.first_host_mode = entry.host_mode.or(seen.first_host_mode);
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(seen)
}
