//! The last entry that a collector has taken. It names the entry, not a place in a file, so rotation does not move it.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read};
use std::ops::Deref;
use std::os::unix::fs::FileExt;

use anyhow::{Context as _, bail};
use autogate_store::{Entry, Store, open_private};
use serde::{Deserialize, Serialize};

const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub struct Mark {
    pub id: String,
    pub time: u64,
}

impl Mark {
    pub fn is_at<S: Deref<Target = str>>(&self, entry: &Entry<S>) -> bool {
        *entry.id == *self.id && entry.time == self.time
    }
}

/// While it is open, no other export to the same collector can start.
pub struct Bookmark(File);

impl Bookmark {
    pub fn open(store: &Store, collector: &str) -> anyhow::Result<Self> {
        let name = collector.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' });
        let path = store.root().join("exports").join(String::from_iter(name.take(MAX_NAME_CHARS)));
        let unusable = || format!("cannot open {}", path.display());
        let file = open_private(&path, OpenOptions::new().read(true).write(true)).with_context(unusable)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another export to {collector} is running"),
            locked => locked.with_context(unusable)?,
        }
        Ok(Bookmark(file))
    }

    /// `None` before the first export. A damaged mark counts as none: entries are then sent twice, never lost.
    pub fn read(&mut self) -> io::Result<Option<Mark>> {
        let mut bytes = Vec::new();
        self.0.read_to_end(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes).ok())
    }

    pub fn move_to(&self, entry: &Entry) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Mark { id: entry.id.clone(), time: entry.time })?;
        self.0.write_all_at(&bytes, 0)?;
        self.0.set_len(bytes.len() as u64)
    }
}
