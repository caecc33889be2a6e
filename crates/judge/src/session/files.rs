//! Which files, and which changes to files, are the agent's own.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use autogate_effects::{ContentId, History};
use serde::{Deserialize, Serialize};

use super::recent::{Recent, key_of, push_bounded};

const MAX_EDITED: usize = 256;
const MAX_COPIES: usize = 8;
const MAX_RUNS: usize = 128;
/// During a longer run the user may well be working too.
const LONGEST_RUN_MILLIS: u64 = 120_000;
const MAX_DIRTY: usize = 512;

pub(crate) fn millis(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Edited {
    path: u64,
    /// The contents before the agent's present run of edits, and after the last of them.
    before: Option<ContentId>,
    after: Option<ContentId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Files {
    made: Recent<1024>,
    /// What it has read, and what its runs said that they wrote.
    pub read: Recent<256>,
    edited: Vec<Edited>,
    /// The contents that the agent's unbroken runs of edits have passed through.
    states: Recent<256>,
    /// What it has copied, and where to.
    copies: Vec<(PathBuf, PathBuf)>,
    /// When the agent's commands ran: the start and the length, in milliseconds.
    runs: Vec<(u64, u32)>,
    /// The tracked files that were already changed at the start, if that is known.
    dirty_at_start: Option<Recent<MAX_DIRTY>>,
}

impl Files {
    pub fn note_start(&mut self, dirty: &[&Path]) {
        let known = (dirty.len() <= MAX_DIRTY).then(Recent::default);
        self.dirty_at_start = known.map(|mut known| {
            dirty.iter().for_each(|file| known.add(file));
            known
        });
    }

    pub fn note_made(&mut self, path: &Path) {
        self.made.add(path);
    }

    pub fn note_copy(&mut self, from: PathBuf, to: PathBuf) {
        push_bounded(&mut self.copies, (from, to), MAX_COPIES);
    }

    /// Whether a copy that the agent made really holds the same bytes.
    pub fn has_copy(&self, file: &Path, world: &dyn History) -> bool {
        let copies = self
            .copies
            .iter()
            .filter_map(|(from, to)| Some(to.iter().chain(file.strip_prefix(from).ok()?).collect::<PathBuf>()));
        copies
            .filter(|copy| copy != file)
            .any(|copy| world.content_id(&copy).is_some_and(|id| world.content_id(file) == Some(id)))
    }

    /// The file that the agent copied to this place.
    pub fn original_of(&self, copy: &Path) -> Option<PathBuf> {
        self.copies.iter().rev().find_map(|(from, to)| Some(from.iter().chain(copy.strip_prefix(to).ok()?).collect()))
    }

    pub fn note_run(&mut self, started: u64, ended: u64) {
        if let Some(length) = ended.checked_sub(started).filter(|&length| length < LONGEST_RUN_MILLIS) {
            push_bounded(&mut self.runs, (started, length as u32), MAX_RUNS);
        }
    }

    pub fn note_edit(&mut self, file: &Path, before: Option<ContentId>, after: Option<ContentId>) {
        let path = key_of(file);
        let earlier = self.edited.iter().position(|edited| edited.path == path).map(|at| self.edited.remove(at));
        // If the file changed between two edits, someone else did that, and their change is part of `before`.
        let unbroken = earlier.as_ref().filter(|earlier| earlier.after == before);
        match (unbroken, before) {
            (Some(_), Some(state)) => self.states.add(state),
            (None, _) if earlier.is_some() => self.states = Recent::default(),
            _ => {}
        }
        let before = unbroken.map_or(before, |earlier| earlier.before);
        push_bounded(&mut self.edited, Edited { path, before, after }, MAX_EDITED);
    }

    fn during_a_run(&self, time: SystemTime) -> bool {
        let time = millis(time);
        self.runs.iter().any(|&(started, length)| (started..started + u64::from(length)).contains(&time))
    }

    /// Whether the agent created it, or a folder that holds it.
    pub fn was_made(&self, path: &Path, world: &dyn History) -> bool {
        path.ancestors().any(|folder| self.made.has(folder))
            || world.stat(path).is_some_and(|stat| {
                stat.created.is_some_and(|time| self.during_a_run(time)) && self.during_a_run(stat.modified)
            })
    }

    /// Whether every difference between the file and `base` is the agent's doing.
    pub fn only_agent_changed(&self, file: &Path, base: Option<ContentId>, world: &dyn History) -> bool {
        let by_a_command = || world.stat(file).is_some_and(|stat| self.during_a_run(stat.modified));
        let was_clean = self.dirty_at_start.as_ref().is_some_and(|dirty| !dirty.has(file));
        let key = key_of(file);
        match self.edited.iter().find(|edited| edited.path == key) {
            Some(edited) => {
                // The base may also be a state that the agent left and then committed.
                let started_clean =
                    edited.before == base || edited.before.is_none() || base.is_some_and(|base| self.states.has(base));
                started_clean && (world.content_id(file) == edited.after || by_a_command())
            }
            None => self.made.has(file) || was_clean && by_a_command(),
        }
    }
}
