//! Finds, reads and edits settings files, and remembers which of a repository's entries the user trusts.

mod cache;
mod edit;
mod files;
mod read;
mod trust;
mod watch;

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};

use autogate_policy::{Document, Origin, Places};
pub use autogate_policy::{Policy, Scope, SettingsError};
pub(crate) use cache::Cache;
pub use edit::edit;
pub(crate) use files::{command_line_file, is_own, own_folders};
pub use files::{own_file, paths};
pub use trust::TrustRecords;

use autogate_effects::{History, Tracking, World};

use crate::Environment;

/// The policy for a session that started in `project`.
///
/// `command_line` stands in for `AUTOGATE_SETTINGS`.
pub fn load(environment: &Environment, project: &Path, command_line: Option<&Path>) -> Result<Policy, SettingsError> {
    let (policy, errors) = load_what_parses(environment, project, command_line);
    errors.into_iter().next().map_or(Ok(policy), Err)
}

/// As [`load`], but leaves broken files out and lists them. Nothing may be allowed while that list has entries.
pub fn load_what_parses(
    environment: &Environment,
    project: &Path,
    command_line: Option<&Path>,
) -> (Policy, Vec<SettingsError>) {
    load_trusting(environment, project, command_line, users_trust(environment))
}

/// Says whether the user trusts a loosening entry.
fn users_trust(environment: &Environment) -> impl FnMut(&Origin, &str, &str) -> bool {
    let records = LazyCell::new(|| TrustRecords::read(environment));
    // Entries come file by file, so what is known of the latest file is all that needs keeping.
    let mut latest: Option<(Origin, Option<trust::Entries>)> = None;
    move |origin, key, value| {
        latest.take_if(|(known, _)| known != origin);
        let (_, trusted_entries) = latest.get_or_insert_with(|| {
            let users_own = origin.scope == Scope::Local && !came_with_repository(&origin.path, environment);
            (origin.clone(), (!users_own).then(|| records.entries(&origin.path)))
        });
        trusted_entries.as_ref().is_none_or(|entries| entries.get(key).is_some_and(|values| values.contains(value)))
    }
}

/// As [`load_what_parses`], with the caller deciding which loosening entries count.
pub fn load_trusting(
    environment: &Environment,
    project: &Path,
    command_line: Option<&Path>,
    trusted: impl FnMut(&Origin, &str, &str) -> bool,
) -> (Policy, Vec<SettingsError>) {
    let (mut policy, errors) = Sources::read(environment, project, command_line).merge(trusted);
    follow_links(&mut policy);
    (policy, errors)
}

/// All that a policy is made from, apart from the user's trust.
#[derive(PartialEq)]
struct Sources {
    home: PathBuf,
    project: PathBuf,
    texts: Vec<Result<(Origin, String), SettingsError>>,
}

impl Sources {
    fn read(environment: &Environment, project: &Path, command_line: Option<&Path>) -> Self {
        let origins = files::worth_reading(environment, project, command_line).into_iter();
        let texts = origins.filter_map(|origin| origin.and_then(text_of).transpose()).collect();
        Sources { home: environment.home().into(), project: project.into(), texts }
    }

    fn merge(&self, trusted: impl FnMut(&Origin, &str, &str) -> bool) -> (Policy, Vec<SettingsError>) {
        let (mut documents, mut errors) = (Vec::new(), Vec::new());
        for text in &self.texts {
            match text.as_ref().map_err(Clone::clone).and_then(|(origin, text)| Document::parse(origin.clone(), text)) {
                Ok(document) => documents.push(document),
                Err(error) => errors.push(error),
            }
        }
        (Policy::new(documents, Places { home: self.home.clone(), project: self.project.clone() }, trusted), errors)
    }
}

fn text_of(origin: Origin) -> Result<Option<(Origin, String)>, SettingsError> {
    match read::text(&origin.path)? {
        Some(text) => Ok(Some((origin, text))),
        None if origin.scope == Scope::CommandLine => Err(SettingsError::of_file(origin.path, "there is no such file")),
        None => Ok(None),
    }
}

fn follow_links(policy: &mut Policy) {
    policy.resolve_anchors(|path| fs::canonicalize(path).ok());
}

/// A repository can also ship the file under another name, behind a symlinked folder.
fn came_with_repository(path: &Path, environment: &Environment) -> bool {
    let world = environment.machine();
    // An index that cannot be read may well list it.
    let tracked = |file: &Path| {
        let repository = file.parent().and_then(|folder| world.repository(folder));
        repository.is_some_and(|repository| world.tracking(&repository, file) != Some(Tracking::Untracked))
    };
    tracked(path) || fs::canonicalize(path).map_or(true, |real| real != path && tracked(&real))
}
