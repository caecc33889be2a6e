//! The part of the journal that the console holds: its end, kept up to date.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::ops::{ControlFlow, Deref};
use std::rc::Rc;
use std::thread::{self, JoinHandle};

use autogate::{Context, Decision, Gate, Mode};
use autogate_store::{Entry, Reader, Store, Text};

use crate::cli::journal::{latest, mentions};
use crate::cli::stats::tally::{Counts, Tally};

const MAX_RECENT: usize = 2000;
const MAX_DENIED: usize = 200;
const MAX_SESSIONS: usize = 200;
/// How much of the journal's end is looked through for denials and sessions: about 50,000 verdicts.
const OPENING_BYTES: u64 = 32 << 20;

/// A session, as the journal shows it.
#[derive(Debug, Clone)]
pub struct Session {
    pub host: String,
    pub id: String,
    pub project: String,
    pub last_time: u64,
    /// The gate's mode and the host's at the latest call.
    pub mode: Mode,
    pub host_mode: Option<Mode>,
    pub counts: Counts,
}

impl Session {
    /// A call that could not be read belongs to none.
    pub fn of<S: Deref<Target = str>>(entry: &Entry<S>) -> Option<Self> {
        Some(Session {
            mode: entry.mode?,
            host: entry.host.to_string(),
            id: entry.session.to_string(),
            project: entry.project().into(),
            last_time: entry.time,
            host_mode: entry.host_mode.filter(|_| entry.subagent.is_none()),
            counts: Counts::of(entry),
        })
    }

    pub fn is(&self, host: &str, id: &str) -> bool {
        self.host == host && self.id == id
    }

    pub fn context(&self) -> Context {
        Context::new(&self.host, &self.id, &self.project)
    }

    fn add_earlier(&mut self, earlier: &Session) {
        self.counts += earlier.counts;
        self.host_mode = self.host_mode.or(earlier.host_mode);
    }
}

/// Each list has the newest first.
pub struct Feed {
    journal: Reader,
    pub recent: VecDeque<Rc<Entry>>,
    pub denied: VecDeque<Rc<Entry>>,
    pub sessions: Vec<Session>,
    counts: Counts,
    /// Counts what the journal held at the start.
    counting: Option<JoinHandle<io::Result<Tally>>>,
    /// What a search of the whole journal has found.
    found: Vec<Rc<Entry>>,
    searching: Option<JoinHandle<io::Result<Vec<Entry>>>>,
}

impl Feed {
    pub fn open(store: &Store) -> io::Result<Self> {
        let journal = store.journal().reader()?;
        let (mut recent, mut denied, mut sessions) = (VecDeque::new(), VecDeque::new(), Vec::<Session>::new());
        let mut places = HashMap::new();
        journal.newest_first(OPENING_BYTES, |entry| {
            recent.extend((recent.len() < MAX_RECENT).then(|| Rc::new(entry.owned())));
            denied.extend((denied.len() < MAX_DENIED && was_denied(entry)).then(|| Rc::new(entry.owned())));
            if let Some(session) = Session::of(entry) {
                let place = *places.entry((session.host.clone(), session.id.clone())).or_insert(sessions.len());
                match sessions.get_mut(place) {
                    Some(later) => later.add_earlier(&session),
                    None => sessions.extend((place < MAX_SESSIONS).then_some(session)),
                }
            }
            ControlFlow::Continue(())
        })?;
        let whole = journal.clone();
        let counting = Some(thread::Builder::new().spawn(move || Tally::of_journal(&whole, |_| true))?);
        let (counts, found) = Default::default();
        Ok(Feed { journal, recent, denied, sessions, counts, counting, found, searching: None })
    }

    /// Takes in what is new, and says whether there was anything.
    pub fn poll(&mut self) -> io::Result<bool> {
        let mut has_changed = false;
        if let Some(tally) = finished(&mut self.counting)? {
            self.counts += tally.all;
            has_changed = true;
        }
        if let Some(found) = finished(&mut self.searching)? {
            self.found = found.into_iter().rev().map(Rc::new).collect();
            has_changed = true;
        }
        self.journal.advance()?;
        self.journal.clone().oldest_first(|entry| {
            self.add(entry);
            has_changed = true;
            Ok(())
        })?;
        Ok(has_changed)
    }

    fn add(&mut self, entry: &Entry<Text>) {
        self.counts += Counts::of(entry);
        if let Some(mut session) = Session::of(entry) {
            if let Some(place) = self.sessions.iter().position(|known| known.is(&entry.host, &entry.session)) {
                session.add_earlier(&self.sessions.remove(place));
            }
            self.sessions.insert(0, session);
            self.sessions.truncate(MAX_SESSIONS);
        }
        let owned = Rc::new(entry.owned());
        if was_denied(entry) {
            self.denied.push_front(Rc::clone(&owned));
            self.denied.truncate(MAX_DENIED);
        }
        self.recent.push_front(owned);
        self.recent.truncate(MAX_RECENT);
    }

    /// The counts of the whole journal, once they are known.
    pub fn counts(&self) -> Option<Counts> {
        self.counting.is_none().then_some(self.counts)
    }

    /// The entry's session as it is now.
    pub fn session_of(&self, entry: &Entry) -> Option<Session> {
        let known = self.sessions.iter().find(|session| session.is(&entry.host, &entry.session));
        known.cloned().or_else(|| Session::of(entry))
    }

    /// Starts to look through the whole journal, for what is older than `recent`.
    pub fn search(&mut self, store: &Store, text: String) -> io::Result<()> {
        let journal = store.journal().reader()?;
        let search = move || latest(&journal, MAX_RECENT, |entry| matches(entry, &text));
        self.searching = Some(thread::Builder::new().spawn(search)?);
        Ok(())
    }

    pub fn end_search(&mut self) {
        (self.found, self.searching) = Default::default();
    }

    pub fn is_searching(&self) -> bool {
        self.searching.is_some()
    }

    /// The recent entries, and then the older ones that a search has found.
    pub fn known(&self) -> impl Iterator<Item = &Rc<Entry>> {
        let recent: HashSet<_> = self.recent.iter().filter(|_| !self.found.is_empty()).map(|it| &it.id).collect();
        self.recent.iter().chain(self.found.iter().filter(move |entry| !recent.contains(&entry.id)))
    }
}

/// Whether a search for `text` finds the entry.
pub fn matches<S: Deref<Target = str>>(entry: &Entry<S>, text: &str) -> bool {
    let names = [&*entry.id, &*entry.host, &*entry.tool, entry.decision.name(), entry.rule.as_deref().unwrap_or("")];
    text.is_empty()
        || names.iter().any(|name| name.eq_ignore_ascii_case(text))
        || entry.session.starts_with(text)
        || entry.project().contains(text)
        || mentions(entry, text)
}

fn was_denied(entry: &Entry<Text>) -> bool {
    !entry.observed
        && (entry.decision == Decision::Deny || entry.decision == Decision::Ask && Gate::cannot_prompt(&entry.host))
}

fn finished<T>(work: &mut Option<JoinHandle<io::Result<T>>>) -> io::Result<Option<T>> {
    let result = work.take_if(|work| work.is_finished()).map(JoinHandle::join);
    result.map(|result| result.map_err(|_| io::Error::other("reading it failed"))?).transpose()
}
