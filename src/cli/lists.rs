//! Adding entries to a list in a settings file.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use autogate::Environment;
use autogate::settings::{self, Policy, Scope};
use autogate_policy::KEYS;
use serde_json::Value;

/// A new list starts from the built-in one, so that adding an entry never drops `$defaults`.
pub fn add<'a>(file: &Path, key: &str, added: impl IntoIterator<Item = &'a str>) -> anyhow::Result<()> {
    settings::edit(file, key, |list| {
        let mut entries = match list {
            Value::Array(entries) => entries,
            Value::Null => built_in(key),
            lone => vec![lone],
        };
        for entry in added.into_iter().map(Value::from) {
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        entries.into()
    })
}

fn built_in(name: &str) -> Vec<Value> {
    let unset = Policy::default();
    KEYS.iter().filter(|key| key.name == name).flat_map(|key| (key.read)(&unset)).map(|it| it.value).collect()
}

/// The file for rules that are to hold in this project alone.
pub fn local_file(environment: &Environment, project: &Path) -> anyhow::Result<PathBuf> {
    let file = settings::own_file(environment, project, Scope::Local).context("The project has no local settings.")?;
    // A repository could ship a link to a file that counts for every project.
    let is_linked = file.ancestors().take(2).any(Path::is_symlink);
    ensure!(!is_linked, "{} is reached through a symlink, so add the rule yourself.", file.display());
    Ok(file)
}
