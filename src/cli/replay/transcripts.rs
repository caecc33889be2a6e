//! Finds and reads transcripts, and says what in them could not be read.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io, slice};

use anyhow::{Context as _, ensure};
use autogate::{Environment, Event};
use autogate_hosts::{HOSTS, Host, Record, unreadable_lines};

use super::Progress;
use crate::cli::style::count;
use crate::cli::warn;

type Hosts = &'static [&'static dyn Host];

pub struct Session<'a> {
    pub host: &'static dyn Host,
    pub file: &'a Path,
    /// Its place among the sessions of its file, if there are several.
    pub number: Option<usize>,
    pub records: Vec<Record>,
}

struct Transcript {
    path: PathBuf,
    /// The agents that may have written it.
    hosts: Hosts,
    /// The user named this very file.
    is_named: bool,
}

/// What a replay went through.
#[derive(Default)]
pub struct Coverage {
    pub sessions: usize,
    pub skipped_records: usize,
}

/// Visits the sessions in `paths`, or with none, in the transcripts of all the user's agents.
pub fn each_session(
    paths: &[PathBuf],
    environment: &Environment,
    mut visit: impl FnMut(&Session, &mut Progress) -> anyhow::Result<()>,
) -> anyhow::Result<Coverage> {
    let own = HOSTS.iter().map(|host| (host.transcript_folder(environment), slice::from_ref(host)));
    let places: Vec<(PathBuf, Hosts)> =
        if paths.is_empty() { own.collect() } else { paths.iter().map(|path| (path.clone(), HOSTS)).collect() };
    let mut transcripts = Vec::new();
    for (path, hosts) in places.iter().filter(|(path, _)| !paths.is_empty() || path.exists()) {
        transcripts.extend(transcripts_at(path, hosts).with_context(|| format!("cannot read {}", path.display()))?);
    }

    let mut progress = Progress::new("Replaying", transcripts.len(), environment);
    let mut coverage = Coverage::default();
    for transcript in &transcripts {
        let name = transcript.path.display();
        let complaint = match transcript.read() {
            Err(error) if transcript.is_named => return Err(error).context(format!("cannot read {name}")),
            Err(error) => Some(format!("skipped {name}: {error}")),
            Ok((sessions, skipped)) => {
                sessions.iter().try_for_each(|session| visit(session, &mut progress))?;
                coverage.sessions += sessions.len();
                coverage.skipped_records += skipped;
                let is_passed_over = sessions.is_empty() && transcript.is_named && transcripts.len() > 1;
                (skipped > 0)
                    .then(|| format!("skipped {} that could not be read in {name}", count(skipped, "record")))
                    .or(is_passed_over.then(|| format!("skipped {name}: it holds no session")))
            }
        };
        if let Some(complaint) = complaint {
            progress.erase();
            warn(&complaint);
        }
        progress.step();
    }
    let searched = Vec::from_iter(places.iter().map(|(path, _)| path.display().to_string()));
    ensure!(coverage.sessions > 0, "found no session in {}", searched.join(", "));
    Ok(coverage)
}

fn transcripts_at(path: &Path, hosts: Hosts) -> io::Result<Vec<Transcript>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![Transcript { path: path.into(), hosts, is_named: true }]);
    }
    let mut files = BTreeSet::new();
    for host in hosts {
        files.extend(host.sessions_in(path)?);
    }
    Ok(files.into_iter().map(|path| Transcript { path, hosts, is_named: false }).collect())
}

impl Transcript {
    /// Its sessions, as read by the first of the hosts that finds any, and how many records were skipped.
    fn read(&self) -> io::Result<(Vec<Session<'_>>, usize)> {
        let mut sessions = Vec::new();
        for &host in self.hosts {
            let mut found = host.read_sessions(&self.path)?;
            found.retain(|records| !records.is_empty());
            let has_several = found.len() > 1;
            let session =
                |(at, records)| Session { host, file: &self.path, number: has_several.then_some(at), records };
            sessions.extend((1..).zip(found).map(session));
            if !sessions.is_empty() {
                break;
            }
        }
        // A damaged line may be the very call that a result lacks, so the two counts are not added.
        let unread_calls = sessions.iter().map(results_without_calls).sum();
        Ok((sessions, unreadable_lines(&self.path)?.max(unread_calls)))
    }
}

/// A call in a form that its reader does not know leaves only its result behind.
fn results_without_calls(session: &Session) -> usize {
    // The reader of Codex leaves out, on purpose, the calls that fire no hook.
    if session.host.name() == "codex" {
        return 0;
    }
    let (mut calls, mut results) = (HashSet::new(), HashSet::new());
    for record in &session.records {
        match &record.event {
            Event::Call(call) => calls.extend(&call.id),
            Event::Finished { id, .. } => results.extend(id),
            _ => {}
        }
    }
    results.difference(&calls).count()
}
