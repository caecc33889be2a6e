//! The environment variables that a request may read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Failure;

#[derive(Clone, Copy)]
pub struct Variables<'a>(pub &'a HashMap<String, String>);

impl<'a> Variables<'a> {
    /// A variable's value without its padding. An empty one counts as unset.
    pub fn get(self, name: &str) -> Option<&'a str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn first(self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|name| self.get(name))
    }

    /// The path with `~` expanded. A relative one starts at home too, never in the repository.
    pub fn path(self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        Path::new(self.get("HOME").unwrap_or("/nonexistent")).join(path.strip_prefix("~").unwrap_or(path))
    }
}

/// A configuration file's text, without a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').into()),
        Err(error) => Err(Failure::Setup(format!("cannot read {}: {error}", path.display()))),
    }
}
