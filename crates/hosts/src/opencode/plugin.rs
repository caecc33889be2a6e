//! The plugin's file in OpenCode's folder.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::{CALL_HOOK, HOOKS, NAME};
use crate::json_file::read_or_empty;
use crate::{FileError, Installer};

const SOURCE: &str = include_str!("autogate.ts");
const DECLARATION: &str = "const BINARY = ";

pub(super) struct Plugin;

impl Installer for Plugin {
    fn file(&self) -> &'static str {
        "plugins/autogate.ts"
    }

    fn install(&self, path: &Path, binary: &str) -> Result<Vec<String>, FileError> {
        let (found, wanted) = (read_or_empty(path)?, source_for(binary));
        if found == wanted {
            return Ok(Vec::new());
        }
        if !found.trim().is_empty() && binary_in(&found).is_none() {
            return Err(FileError::new(path, "another plugin has this name; move it away"));
        }
        autogate_store::write_atomically(path, wanted.as_bytes()).map_err(|error| FileError::new(path, error))?;
        Ok(hook_names())
    }

    fn uninstall(&self, path: &Path, _: &str) -> Result<Vec<String>, FileError> {
        if binary_in(&read_or_empty(path)?).is_none() {
            return Ok(Vec::new());
        }
        fs::remove_file(path).map_err(|error| FileError::new(path, error))?;
        Ok(hook_names())
    }
}

/// What the plugin runs before a call, as a shell command.
pub(super) fn call_command(path: &Path) -> Result<String, FileError> {
    let found = read_or_empty(path)?;
    let binary = binary_in(&found).filter(|binary| found.lines().eq(source_for(binary).lines()));
    let cause = "the plugin is not installed, or is out of date; run `autogate install opencode`";
    let binary = binary.ok_or_else(|| FileError::new(path, cause))?;
    shlex::try_join([&binary, "hook", NAME, CALL_HOOK]).map_err(|error| FileError::new(path, error))
}

fn source_for(binary: &str) -> String {
    SOURCE.replacen(&format!("{DECLARATION}\"autogate\""), &format!("{DECLARATION}{}", Value::from(binary)), 1)
}

fn binary_in(source: &str) -> Option<String> {
    serde_json::from_str(source.lines().find_map(|line| line.strip_prefix(DECLARATION))?.trim_end_matches(';')).ok()
}

fn hook_names() -> Vec<String> {
    HOOKS.iter().map(|(hook, _)| (*hook).to_owned()).collect()
}
