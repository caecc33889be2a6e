//! Spares a long-lived gate from parsing and merging settings that have not changed.
//!
//! It compares the files' text, since two writes can share a timestamp and a size.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use autogate_policy::{Origin, Policy, SettingsError};

use super::watch::Watch;
use super::{Sources, follow_links, load_what_parses, paths, users_trust};
use crate::Environment;

/// Watching costs more than a few readings do, so it starts once this many in a row have found the same.
const READINGS_BEFORE_WATCHING: usize = 32;

#[derive(Default)]
pub struct Cache {
    /// A hook loads once, and should not pay for keeping anything.
    has_loaded: bool,
    latest: Option<Merged>,
    same_readings: usize,
    watch: Watch,
    /// The variables and the command-line file that the watched paths were worked out from.
    watched_for: (u64, Option<PathBuf>),
}

struct Merged {
    sources: Sources,
    /// Each loosening entry's file, key and value, and whether it was trusted.
    trust: Vec<(Origin, String, String, bool)>,
    policy: Arc<Policy>,
    errors: Vec<SettingsError>,
}

impl Cache {
    /// The same as [`load_what_parses`] would give now.
    pub fn load(
        &mut self,
        environment: &Environment,
        project: &Path,
        command_line: Option<&Path>,
    ) -> (Arc<Policy>, Vec<SettingsError>) {
        if !std::mem::replace(&mut self.has_loaded, true) {
            let (policy, errors) = load_what_parses(environment, project, command_line);
            return (policy.into(), errors);
        }
        self.drop_if_changed(environment, project, command_line);
        let mut trusts = users_trust(environment);
        self.latest
            .take_if(|latest| latest.trust.iter().any(|(origin, key, value, was)| trusts(origin, key, value) != *was));
        let latest = self.latest.get_or_insert_with(|| {
            let (sources, mut trust) = (Sources::read(environment, project, command_line), Vec::new());
            let (policy, errors) = sources.merge(|origin, key, value| {
                let is_trusted = trusts(origin, key, value);
                trust.push((origin.clone(), key.into(), value.into(), is_trusted));
                is_trusted
            });
            Merged { sources, trust, policy: policy.into(), errors }
        });
        follow_links(Arc::make_mut(&mut latest.policy));
        (Arc::clone(&latest.policy), latest.errors.clone())
    }

    fn drop_if_changed(&mut self, environment: &Environment, project: &Path, command_line: Option<&Path>) {
        let Some(Merged { sources, .. }) = &self.latest else { return };
        let asked_for = (environment.identity(), command_line.map(PathBuf::from));
        if sources.project.as_os_str() == project && self.watched_for == asked_for && self.watch.is_quiet() {
            return;
        }
        self.watch.stop();
        self.same_readings += 1;
        if self.same_readings.is_multiple_of(READINGS_BEFORE_WATCHING) {
            let files = sources.texts.iter().flatten().map(|(origin, _)| origin.path.clone());
            self.watch.start(&Vec::from_iter(files.chain(paths(environment, project, command_line))));
            self.watched_for = asked_for;
        }
        if *sources != Sources::read(environment, project, command_line) {
            (self.latest, self.same_readings) = (None, 0);
            self.watch.stop();
        }
    }
}
