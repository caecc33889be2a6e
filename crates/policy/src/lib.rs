//! Settings, scopes, modes and the rule grammar.
//!
//! Nothing here touches the system. Each settings file is handed over as text and parsed to a [`Document`];
//! a [`Policy`] merges the documents and answers which rule, if any, covers an action.

mod document;
mod listing;
mod managed;
mod merge;
mod policy;
mod protected;
mod reviewer;
mod rules;
mod sandbox;
mod schema;
mod stance;
mod undo;

pub use document::{Document, Origin, Scope, SettingsError, Warning};
pub use listing::{KEYS, Key, Setting, Shape};
pub use merge::Loosening;
pub use policy::{Places, Policy, Prose, ProseList};
pub use protected::{AgentFiles, protected};
pub use reviewer::{Provider, ReviewerSettings, Timeout};
pub use rules::{Access, Allowances, Idle, Idleness, PathUse, Restrictions, Rule, Shell, SimpleCommand};
pub use sandbox::{CredentialMode, Host, HostPattern, Hosts, PathPattern, Sandbox, Switch};
pub use stance::{HostModes, Posture, Stance};
pub use undo::UndoLimits;
