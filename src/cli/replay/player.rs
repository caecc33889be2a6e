//! Puts a past session through a gate that stores nothing.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use autogate::{Answer, Context, Environment, Event, Gate, Options, Outcome, Verdict};
use autogate_hosts::Record;
use autogate_store::Entry;

use super::transcripts::{Coverage, Session, each_session};
use crate::cli::places::current_folder;

pub struct Player {
    gate: Gate,
    context: Context,
}

impl Player {
    pub fn new(session: &Session, environment: &Environment, options: &Options) -> anyhow::Result<Self> {
        let project = session
            .records
            .iter()
            .find_map(|record| Some(record.cwd.as_ref()?.components().collect()))
            .map_or_else(current_folder, Ok)?;
        let mut name = session.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        name.extend(session.number.map(|number| format!("-{number}")));
        let gate = Gate::new(environment.clone(), Options { dry: true, ..options.clone() });
        Ok(Player { gate, context: Context::new(session.host.name(), &name, project) })
    }

    /// The verdict, if the record is a call.
    pub fn play(&mut self, record: &Record) -> Option<Verdict> {
        if let Some(cwd) = &record.cwd {
            // Without any final slash, which would make two projects of one.
            self.context.cwd = cwd.components().collect();
        }
        self.context.subagent.clone_from(&record.subagent);
        match self.gate.handle(&self.context, &record.event) {
            Answer::Verdict(verdict) => Some(verdict),
            _ => None,
        }
    }
}

/// Visits each call as the journal would hold it, with whether the user let it run, if the transcript says.
/// A call that has no time gets 0.
pub fn each_entry(
    paths: &[PathBuf],
    environment: &Environment,
    options: &Options,
    mut visit: impl FnMut(&Entry, Option<bool>),
) -> anyhow::Result<Coverage> {
    each_session(paths, environment, |session, progress| {
        let (mut player, answers) = (Player::new(session, environment, options)?, answers(&session.records));
        for (at, record) in session.records.iter().enumerate() {
            progress.within_step(at, session.records.len());
            if let (Some(verdict), Event::Call(call)) = (player.play(record), &record.event) {
                let mut entry = Entry::new(&player.context, call, &verdict, options.mode, 0);
                entry.time = seconds(record).unwrap_or_default();
                entry.make_storable();
                visit(&entry, answers[at]);
            }
        }
        Ok(())
    })
}

/// For each record, whether the next result with its call's id says that it ran or that the user turned it down.
fn answers(records: &[Record]) -> Vec<Option<bool>> {
    let (mut answers, mut by_id) = (vec![None; records.len()], HashMap::new());
    for (record, answer) in records.iter().zip(&mut answers).rev() {
        match &record.event {
            Event::Finished { id, outcome: Outcome::Ran { .. } } => drop(by_id.insert(id, true)),
            Event::Finished { id, outcome: Outcome::Rejected { .. } } => drop(by_id.insert(id, false)),
            Event::Finished { id, .. } => drop(by_id.remove(id)),
            Event::Call(call) => *answer = by_id.get(&call.id).copied(),
            _ => {}
        }
    }
    answers
}

fn seconds(record: &Record) -> Option<u64> {
    let time = humantime::parse_rfc3339_weak(record.time.as_deref()?).ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
}
