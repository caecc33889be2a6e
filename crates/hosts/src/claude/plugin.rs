//! The plugin brings the same hooks as `install`. With both, each call would be judged twice.

use std::path::Path;

use super::REGISTRY;
use crate::fields::Moment;
use crate::reply::CALL_HOOK;
use crate::{FileError, Installer, JsonFile};

/// The plugin's name, and that of the program which it looks for on the `PATH`.
const NAME: &str = "autogate";

/// Adds the hooks to the user's settings, unless those enable the plugin.
pub(super) struct UnlessEnabled;

impl Installer for UnlessEnabled {
    fn file(&self) -> &'static str {
        REGISTRY.file
    }

    fn install(&self, settings: &Path, binary: &str) -> Result<Vec<String>, FileError> {
        if is_enabled(settings)? { Ok(Vec::new()) } else { REGISTRY.install(settings, binary) }
    }

    fn uninstall(&self, settings: &Path, binary: &str) -> Result<Vec<String>, FileError> {
        REGISTRY.uninstall(settings, binary)
    }
}

/// The command that runs before a call, from the settings or from the plugin.
pub(super) fn call_command(settings: &Path, binary: &str) -> Result<String, FileError> {
    match (REGISTRY.call_command(settings, binary), is_enabled(settings)?) {
        (own, false) => own,
        (Err(_), true) => Ok(REGISTRY.command_for(NAME, CALL_HOOK, Moment::Call)),
        (Ok(_), true) => {
            let cause = "the plugin is enabled too, so each call is judged twice; run `autogate uninstall claude`";
            Err(FileError::new(settings, cause))
        }
    }
}

fn is_enabled(settings: &Path) -> Result<bool, FileError> {
    let file = JsonFile::open(settings)?;
    let mut plugins = file.root.get("enabledPlugins").and_then(|plugins| plugins.as_object()).into_iter().flatten();
    Ok(plugins.any(|(id, enabled)| id.split('@').next() == Some(NAME) && enabled == true))
}
