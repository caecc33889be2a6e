//! One session's state, rewritten in place: a rename and a sync would cost more than the whole hook.
//!
//! A full disk or a kill can cut a write short, but only between pages. State of more than a page is therefore first
//! written as a spare in the second half of the file, which ends with where the spare starts.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::Store;
use crate::folder::{SESSIONS, open_private};

/// Three little-endian `u64`: the version, the body's length and its checksum.
const HEADER_BYTES: usize = 24;
const PAGE_BYTES: u64 = 4096;
const OFFSET_BYTES: u64 = 8;
const ROOM_TO_GROW_BYTES: usize = 1 << 10;
const MAX_STATE_BYTES: usize = 64 << 20;

/// What a session file held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stored<'a> {
    /// The session is new.
    Nothing,
    State(&'a [u8]),
    /// Torn, altered or of another version: rebuild it.
    Damaged,
}

/// A session's state, locked against parallel hooks until it is dropped.
#[derive(Debug)]
pub struct SessionFile {
    file: File,
    version: u64,
    size: u64,
    /// The start of the file, as far as was needed to find a whole state.
    contents: Vec<u8>,
}

impl Store {
    /// Waits for the session's lock and reads it. `version` names the caller's encoding of the state.
    pub fn session(&self, host: &str, session: &str, version: u64) -> io::Result<SessionFile> {
        let name = file_name(host, session);
        let file = open_private(&self.root().join(SESSIONS).join(name), OpenOptions::new().read(true).write(true))?;
        file.lock()?;
        let size = file.metadata()?.len().min(5 * MAX_STATE_BYTES as u64);
        let mut session = SessionFile { file, version, size, contents: Vec::new() };
        if let Some(half) = session.half() {
            session.read_first(half)?;
        }
        if session.state_at(0).is_none() {
            session.read_first(size)?;
        }
        Ok(session)
    }
}

fn header(version: u64, body: &[u8]) -> Vec<u8> {
    [version, body.len() as u64, xxh3_64(body)].map(u64::to_le_bytes).concat()
}

pub(crate) fn file_name(host: &str, session: &str) -> String {
    format!("{:032x}", xxh3_128(format!("{host}\0{session}").as_bytes()))
}

impl SessionFile {
    pub fn read(&self) -> Stored<'_> {
        if self.contents.is_empty() {
            return Stored::Nothing;
        }
        let state = self.read_any().filter(|(_, version)| *version == self.version);
        state.map_or(Stored::Damaged, |(body, _)| Stored::State(body))
    }

    /// Undamaged state of whatever version, and that version.
    pub fn read_any(&self) -> Option<(&[u8], u64)> {
        self.state_at(0).or_else(|| self.spare())
    }

    /// Stores `state` as it is, so the caller redacts any text in it first.
    pub fn write(&mut self, state: &[u8]) -> io::Result<()> {
        if state.len() > MAX_STATE_BYTES {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "the session's state is over 64 MiB"));
        }
        let (header, is_whole) = (header(self.version, state), self.state_at(0).is_some());
        if is_whole && self.contents.starts_with(&header) {
            return Ok(());
        }
        // Only then was the state found whole in the first half.
        let has_halves = is_whole && self.half() == Some(self.contents.len() as u64);
        // The buffer is used again, since fresh pages cost more than the writing does.
        self.contents.clear();
        self.contents.extend_from_slice(&header);
        self.contents.extend_from_slice(state);
        let length = self.contents.len() as u64;
        if length <= PAGE_BYTES {
            self.file.write_all_at(&self.contents, 0)?;
            // An earlier spare must not outlive the state that it stood for.
            return if self.size > PAGE_BYTES { self.resize(length) } else { Ok(()) };
        }
        // Changing a file's size costs several times what writing it does, so the halves are kept while they fit.
        if let Some(half) = self.half().filter(|&half| has_halves && length <= half) {
            self.file.write_all_at(&self.contents, half)?;
            return self.file.write_all_at(&self.contents, 0);
        }
        self.append_spare()?;
        self.file.write_all_at(&self.contents, 0)?;
        self.resize(length)?;
        let half = length.next_multiple_of(PAGE_BYTES);
        // Without its halves the state is only slower to write.
        if self.file.write_all_at(&half.to_le_bytes(), 2 * half).is_ok() {
            self.size = 2 * half + OFFSET_BYTES;
        }
        Ok(())
    }

    /// Where the second half starts, if the file has the size of two halves and an offset.
    fn half(&self) -> Option<u64> {
        let both =
            self.size.checked_sub(OFFSET_BYTES).filter(|&both| both > 0 && both.is_multiple_of(2 * PAGE_BYTES))?;
        Some(both / 2)
    }

    fn read_first(&mut self, bytes: u64) -> io::Result<()> {
        self.contents = vec![0; bytes as usize + ROOM_TO_GROW_BYTES];
        self.contents.truncate(bytes as usize);
        self.file.read_exact_at(&mut self.contents, 0)
    }

    fn resize(&mut self, size: u64) -> io::Result<()> {
        self.file.set_len(size)?;
        self.size = size;
        Ok(())
    }

    /// Leaves alone all that the file holds now.
    fn append_spare(&mut self) -> io::Result<()> {
        let length = self.contents.len();
        let start = self.size.max(length as u64);
        self.contents.extend_from_slice(&start.to_le_bytes());
        let written = self.file.write_all_at(&self.contents, start);
        self.contents.truncate(length);
        written.inspect_err(|_| drop(self.file.set_len(self.size)))
    }

    fn spare(&self) -> Option<(&[u8], u64)> {
        self.state_at(usize::try_from(u64::from_le_bytes(*self.contents.last_chunk()?)).ok()?)
    }

    fn state_at(&self, start: usize) -> Option<(&[u8], u64)> {
        let stored = self.contents.get(start..)?;
        let length = u64::from_le_bytes(*stored.get(8..)?.first_chunk()?);
        let body = stored.get(HEADER_BYTES..)?.get(..usize::try_from(length).ok()?)?;
        let version = u64::from_le_bytes(*stored.first_chunk()?);
        stored.starts_with(&header(version, body)).then_some((body, version))
    }
}
