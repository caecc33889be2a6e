//! The tabs, and what each one lists.

use std::rc::Rc;

use autogate::Mode;
use autogate::settings::{Policy, SettingsError};
use autogate_intent::InForce;
use autogate_policy::{KEYS, Origin};
use autogate_store::Entry;
use autogate_undo::Summary;

use super::feed::{self, Session};
use crate::cli::undo;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Live,
    Denied,
    Sessions,
    Grants,
    Rules,
    Snapshots,
}

impl Tab {
    pub const ALL: [Tab; 6] = [Tab::Live, Tab::Denied, Tab::Sessions, Tab::Grants, Tab::Rules, Tab::Snapshots];

    pub fn title(self) -> &'static str {
        match self {
            Tab::Live => "Live",
            Tab::Denied => "Recently denied",
            Tab::Sessions => "Sessions",
            Tab::Grants => "Grants",
            Tab::Rules => "Rules",
            Tab::Snapshots => "Snapshots",
        }
    }
}

/// One row of a tab.
#[derive(Debug, Clone)]
pub enum Item {
    Verdict(Rc<Entry>),
    /// With the mode of its next call.
    Session(Session, Mode),
    Words(InForce),
    Setting(Setting),
    Snapshot(Summary),
}

/// A rule, or any other value that a settings file gives.
#[derive(Debug, Clone)]
pub struct Setting {
    pub key: &'static str,
    pub value: String,
    /// Absent for a built-in value.
    pub origin: Option<Origin>,
    /// Why it does not count.
    pub flaw: Option<Flaw>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Untrusted,
    /// Too broad for a mode in which the gate judges commands.
    Suspended,
    Ignored,
    BrokenFile,
}

impl Item {
    /// Tells it from the other rows, wherever it moves to.
    pub fn key(&self) -> String {
        match self {
            Item::Verdict(entry) => format!("{} {}", entry.id, entry.time),
            Item::Session(session, _) => format!("{} {}", session.host, session.id),
            Item::Words(words) => format!("{words:?}"),
            Item::Setting(setting) => format!("{setting:?}"),
            Item::Snapshot(snapshot) => snapshot.id.clone(),
        }
    }

    pub fn matches(&self, search: &str) -> bool {
        let text = match self {
            _ if search.is_empty() => return true,
            Item::Verdict(entry) => return feed::matches(entry, search),
            Item::Session(session, _) => format!("{} {} {}", session.host, session.id, session.project),
            Item::Words(words) => words.quote.clone(),
            Item::Setting(setting) => format!("{} {}", setting.key, setting.value),
            Item::Snapshot(it) => format!("{} {} {}", it.id, undo::cause(it), it.workspace.display()),
        };
        text.to_lowercase().contains(&search.to_lowercase())
    }
}

/// The broken files, the mode, every value that a file gives, and then the entries that do not count.
pub fn settings(policy: &Policy, errors: &[SettingsError], mode: Mode) -> Vec<Item> {
    let flawed = |key, value, origin, flaw| Setting { key, value, origin, flaw: Some(flaw) };
    let broken = errors.iter().map(|error| flawed("broken file", error.to_string(), None, Flaw::BrokenFile));
    let is_suspended =
        |text: &str| policy.allow_rules().iter().any(|rule| rule.text() == text && policy.allow(mode).suspends(rule));
    let in_force = KEYS.iter().flat_map(|key| {
        let given =
            (key.read)(policy).into_iter().filter(|it| it.origin.is_some() || key.name.ends_with("defaultMode"));
        given.map(|setting| {
            let value = setting.value.as_str().map_or_else(|| setting.value.to_string(), String::from);
            let value = autogate_secrets::redact(&value).into_owned();
            let flaw = (key.name == "permissions.allow" && is_suspended(&value)).then_some(Flaw::Suspended);
            Setting { key: key.name, value, origin: setting.origin.cloned(), flaw }
        })
    });
    let withheld = policy.withheld().iter();
    let withheld = withheld.map(|it| flawed(it.key, it.value.clone(), Some((*it.origin).clone()), Flaw::Untrusted));
    let ignored = policy.warnings().iter();
    let ignored = ignored.map(|it| flawed("warning", it.message.clone(), Some((*it.origin).clone()), Flaw::Ignored));
    broken.chain(in_force).chain(withheld).chain(ignored).map(Item::Setting).collect()
}
