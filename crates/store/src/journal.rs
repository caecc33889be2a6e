//! The record of every verdict, as JSON lines.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;

use crate::folder::open_private;
use crate::{Entry, Reader, Store};

/// The present journal file and the one before it.
#[derive(Debug)]
pub struct Journal {
    current: PathBuf,
    rotate_at: u64,
}

impl Store {
    /// A journal that never rotates, since a writer that does not know the user's limit must not drop their history.
    pub fn journal(&self) -> Journal {
        Journal { current: self.root().join("journal.jsonl"), rotate_at: u64::MAX }
    }
}

impl Journal {
    /// Sets the size at which the present file becomes the previous one.
    pub fn limited_to(self, rotate_at: u64) -> Self {
        Journal { rotate_at, ..self }
    }

    /// Redacts and shortens the entry's texts, appends it, and returns its id.
    pub fn append(&self, mut entry: Entry) -> io::Result<String> {
        entry.make_storable();
        let mut line = serde_json::to_vec(&entry)?;
        line.push(b'\n');

        let mut file = open_private(&self.current, OpenOptions::new().read(true).append(true))?;
        file.lock()?;
        let before = file.metadata()?;
        if ends_torn(&file, before.len())? {
            line.insert(0, b'\n');
        }
        file.write_all(&line)?;
        // A writer that waited for the lock may hold a file that has been rotated since.
        if before.len() >= self.rotate_at && fs::metadata(&self.current).is_ok_and(|now| now.ino() == before.ino()) {
            fs::rename(&self.current, self.previous())?;
        }
        Ok(entry.id)
    }

    /// The entries from oldest to newest, without torn lines and those of other versions.
    pub fn entries(&self) -> io::Result<impl Iterator<Item = Entry> + use<>> {
        Ok(self.reader()?.into_entries())
    }

    /// The journal as it is now, for streaming or following.
    pub fn reader(&self) -> io::Result<Reader> {
        Reader::open([self.current.clone(), self.previous()])
    }

    fn previous(&self) -> PathBuf {
        self.current.with_extension("1.jsonl")
    }
}

fn ends_torn(file: &File, length: u64) -> io::Result<bool> {
    let mut last = [b'\n'];
    if length > 0 {
        file.read_exact_at(&mut last, length - 1)?;
    }
    Ok(last != [b'\n'])
}
