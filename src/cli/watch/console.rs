//! What the console shows at one moment.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use autogate::settings::{self, Policy, SettingsError};
use autogate::{Environment, Gate, Mode, Options};
use autogate_store::{Presence, Question, Store};
use autogate_undo::Snapshots;

use super::actions::Action;
use super::feed::{Feed, Session};
use super::items::{self, Item, Tab};
use crate::cli::places::{current_folder, open_store};
use crate::cli::undo;

/// How often ages, settings and snapshots are read again.
const TICK: Duration = Duration::from_secs(1);
const MESSAGE_LIFE: Duration = Duration::from_secs(6);
/// An ask is held back this long after a key, so that the next key of a run does not answer it unread.
const QUIET_BEFORE_ASKING: Duration = Duration::from_millis(400);

pub struct Console {
    pub gate: Gate,
    pub store: Store,
    _presence: Presence,
    pub feed: Feed,
    pub tab: Tab,
    pub items: Vec<Item>,
    pub cursors: [Cursor; Tab::ALL.len()],
    pub search: String,
    pub input: Input,
    /// The selected session, and the mode of its next call.
    pub session: Option<(Session, Mode)>,
    /// The selected session's project, or else the console's own folder.
    pub project: PathBuf,
    pub policy: Policy,
    pub settings_errors: Vec<SettingsError>,
    /// The ids of the denials whose retry would pass.
    pub approved: HashSet<String>,
    /// A snapshot's id, and what restoring it would change.
    pub preview: Option<(String, String)>,
    pub questions: Vec<Question>,
    pub message: Option<Message>,
    /// The first line in view of the window that is open.
    pub scroll: usize,
    /// How many rows were in view when the list was last drawn.
    pub page: usize,
    pub last_key: Option<Instant>,
    last_refresh: Instant,
    pub is_closing: bool,
}

#[derive(Debug, Default)]
pub struct Cursor {
    pub row: usize,
    /// The key of the item that it stays on as rows come and go. Without one it stays on the first row.
    pub held: Option<String>,
    pub first_in_view: usize,
}

/// What keys go to.
#[derive(Debug)]
pub enum Input {
    List,
    Search,
    Help,
    Details(Item),
    Confirm(Action),
    Question(Box<Question>),
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
    since: Instant,
}

impl Console {
    pub fn open(environment: &Environment) -> anyhow::Result<Self> {
        let store = open_store(environment)?;
        Ok(Console {
            gate: Gate::new(environment.clone(), Options::default()),
            _presence: store.open_console().context("cannot write to the state folder")?,
            feed: Feed::open(&store).context("cannot read the journal")?,
            store,
            tab: Tab::Live,
            items: Vec::new(),
            cursors: Default::default(),
            search: String::new(),
            input: Input::List,
            session: None,
            project: current_folder()?,
            policy: Policy::default(),
            settings_errors: Vec::new(),
            approved: HashSet::new(),
            preview: None,
            questions: Vec::new(),
            message: None,
            scroll: 0,
            page: 1,
            last_key: None,
            last_refresh: Instant::now(),
            is_closing: false,
        })
    }

    pub fn environment(&self) -> &Environment {
        &self.gate.environment
    }

    pub fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursors[self.tab as usize]
    }

    pub fn selected(&self) -> Option<&Item> {
        self.items.get(self.cursors[self.tab as usize].row)
    }

    /// Keeps the cursor on its item from now on.
    pub fn hold(&mut self) {
        self.cursor().held = self.selected().map(Item::key);
    }

    pub fn has_window(&self) -> bool {
        !matches!(self.input, Input::List | Input::Search)
    }

    pub fn open_window(&mut self, input: Input) {
        (self.input, self.scroll) = (input, 0);
    }

    pub fn say(&mut self, outcome: anyhow::Result<String>) {
        let is_error = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        self.message = Some(Message { text, is_error, since: Instant::now() });
    }

    pub fn snapshots(&self) -> Snapshots {
        Snapshots::new(&self.store, self.policy.undo_limits())
    }

    /// Looks for news, and says whether the screen is out of date.
    pub fn poll(&mut self) -> bool {
        let has_news = self.feed.poll().context("cannot read the journal").unwrap_or_else(|error| {
            self.say(Err(error));
            false
        });
        self.poll_questions() | has_news | (self.last_refresh.elapsed() >= TICK)
    }

    fn poll_questions(&mut self) -> bool {
        let before = std::mem::replace(&mut self.questions, self.store.questions());
        let is_quiet = self.last_key.is_none_or(|key| key.elapsed() >= QUIET_BEFORE_ASKING);
        match (&self.input, self.questions.first()) {
            (Input::Question(shown), _) if !self.questions.contains(shown) => {
                (self.input, self.last_key) = (Input::List, Some(Instant::now()));
                self.say(Err(anyhow::anyhow!(
                    "That ask is over. Unless it was answered, it is under Recently denied."
                )));
            }
            (Input::List | Input::Help | Input::Details(_), Some(next)) if is_quiet => {
                self.open_window(Input::Question(next.clone().into()));
            }
            _ => return before != self.questions,
        }
        true
    }

    /// Reads again all that the present tab shows.
    pub fn refresh(&mut self) {
        self.last_refresh = Instant::now();
        self.message.take_if(|message| message.since.elapsed() > MESSAGE_LIFE);
        let approved = self.feed.denied.iter().filter(|entry| self.store.has_approval(entry));
        self.approved = approved.map(|entry| entry.id.clone()).collect();
        // These lists choose the session, and the others depend on it.
        let chooses_session = matches!(self.tab, Tab::Live | Tab::Denied | Tab::Sessions);
        if chooses_session {
            self.list();
        }
        self.select_session(chooses_session);
        if !chooses_session {
            self.list();
        }
        self.preview = match (self.selected().cloned(), self.preview.take()) {
            (Some(Item::Snapshot(snapshot)), known) => {
                let known = known.filter(|(id, _)| *id == snapshot.id);
                let changes = || self.changes(&snapshot.id).unwrap_or_else(|error| error.to_string());
                known.or_else(|| Some((snapshot.id.clone(), changes())))
            }
            _ => None,
        };
    }

    /// What restoring a snapshot would change.
    pub fn changes(&self, id: &str) -> anyhow::Result<String> {
        let snapshots = self.snapshots();
        let restoration = snapshots.restoration(id)?;
        Ok(undo::preview(&restoration, &restoration.summary.workspace))
    }

    fn list(&mut self) {
        self.items = self.tab_items().unwrap_or_else(|error| {
            self.say(Err(error));
            Vec::new()
        });
        self.items.retain(|item| item.matches(&self.search));
        let cursor = &mut self.cursors[self.tab as usize];
        let held = cursor.held.as_ref().map(|held| self.items.iter().position(|item| item.key() == *held));
        cursor.row = held.map_or(0, |row| row.unwrap_or(cursor.row.min(self.items.len().saturating_sub(1))));
        // Only the live list follows the newest. Elsewhere a new row must not slip under the user's key.
        if self.tab != Tab::Live || held.is_some() {
            self.hold();
        }
    }

    fn tab_items(&self) -> anyhow::Result<Vec<Item>> {
        Ok(match (self.tab, &self.session) {
            (Tab::Live, _) => self.feed.known().cloned().map(Item::Verdict).collect(),
            (Tab::Denied, _) => self.feed.denied.iter().cloned().map(Item::Verdict).collect(),
            (Tab::Sessions, _) => {
                self.feed.sessions.iter().map(|session| Item::Session(session.clone(), self.mode_of(session))).collect()
            }
            (Tab::Grants, None) => Vec::new(),
            (Tab::Grants, Some((session, _))) => {
                self.gate.in_force(&session.context())?.into_iter().map(Item::Words).collect()
            }
            (Tab::Rules, session) => {
                let mode = session.as_ref().map_or(self.policy.default_mode(), |(_, mode)| *mode);
                items::settings(&self.policy, &self.settings_errors, mode)
            }
            (Tab::Snapshots, _) => self.snapshots().list()?.into_iter().map(Item::Snapshot).collect(),
        })
    }

    fn select_session(&mut self, by_row: bool) {
        let chosen = match self.selected().filter(|_| by_row) {
            Some(Item::Verdict(entry)) => self.feed.session_of(entry),
            Some(Item::Session(session, _)) => Some(session.clone()),
            _ => None,
        };
        let kept = self.session.take().map(|(kept, _)| {
            self.feed.sessions.iter().find(|session| session.is(&kept.host, &kept.id)).cloned().unwrap_or(kept)
        });
        let session = chosen.or(kept).or_else(|| self.feed.sessions.first().cloned());
        if let Some(session) = &session {
            self.project = session.project.clone().into();
        }
        (self.policy, self.settings_errors) = settings::load_what_parses(self.environment(), &self.project, None);
        self.session = session.map(|session| {
            let mode = self.policy.available(self.mode_of(&session));
            (session, mode)
        });
    }

    fn mode_of(&self, session: &Session) -> Mode {
        let switch = self.store.mode_switch(&session.host, &session.id).ok().flatten();
        switch.filter(|switch| switch.holds_under(session.host_mode)).map_or(session.mode, |switch| switch.mode)
    }
}
