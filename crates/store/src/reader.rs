//! Streams the journal in blocks: forwards, backwards, on every core, or as it grows.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::ops::{ControlFlow, Range};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use memchr::memchr;
use memchr::memmem::Finder;

use crate::entry::VERSION;
use crate::{Entry, Text};

const BLOCK_BYTES: u64 = 256 << 10;
/// How far past its block a line is read at a time, and in all. A longer line is no entry of ours.
const OVERHANG_BYTES: u64 = 4 << 10;
const MAX_OVERHANG_BYTES: u64 = 1 << 20;
const MAX_THREADS: usize = 8;

/// A fixed stretch of the journal. Torn lines and those of other versions are skipped.
#[derive(Debug, Clone)]
pub struct Reader {
    /// Newest first.
    paths: [PathBuf; 2],
    /// Oldest first.
    parts: Vec<Part>,
    needle: Option<Finder<'static>>,
}

/// The stretch of one file. It starts and ends between lines.
#[derive(Debug, Clone)]
struct Part {
    file: Arc<File>,
    inode: u64,
    bytes: Range<u64>,
    is_in_place: bool,
}

/// The lines of a part that start within [`BLOCK_BYTES`] of `start`.
struct Block {
    part: Part,
    start: u64,
}

impl Reader {
    pub(crate) fn open(paths: [PathBuf; 2]) -> io::Result<Self> {
        let mut reader = Reader { paths, parts: Vec::new(), needle: None };
        reader.advance()?;
        Ok(reader)
    }

    /// Moves on to what has been written since this stretch ended, across any rotation.
    pub fn advance(&mut self) -> io::Result<()> {
        self.parts.retain_mut(|part| std::mem::take(&mut part.is_in_place));
        let known = self.parts.len();
        // With the newer file opened first, a rotation in between shows one file twice and hides none.
        for path in &self.paths {
            let file = match File::open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                opened => opened?,
            };
            let inode = file.metadata()?.ino();
            match self.parts.iter_mut().find(|part| part.inode == inode) {
                Some(part) => part.is_in_place = true,
                None => self.parts.insert(known, Part { file: file.into(), inode, bytes: 0..0, is_in_place: true }),
            }
        }
        for Part { file, bytes, .. } in &mut self.parts {
            // Under the lock no line is half written.
            file.lock_shared()?;
            let length = file.metadata().map(|metadata| metadata.len());
            file.unlock()?;
            let length = length?;
            *bytes = if length < bytes.end { 0..length } else { bytes.end..length };
        }
        Ok(())
    }

    /// Skips, without parsing them, the lines in which no field holds `text`.
    pub fn mentioning(self, text: &str) -> Self {
        let quoted = serde_json::Value::from(text).to_string();
        Reader { needle: Some(Finder::new(&quoted[1..quoted.len() - 1]).into_owned()), ..self }
    }

    /// Visits the entries from oldest to newest.
    pub fn oldest_first(&self, mut visit: impl FnMut(&Entry<Text>) -> io::Result<()>) -> io::Result<()> {
        let mut buffer = Vec::new();
        self.blocks().try_for_each(|block| self.parse(block.read(&mut buffer)?).try_for_each(|entry| visit(&entry)))
    }

    /// Visits the entries from newest to oldest, until `visit` breaks or about `max_bytes` have been read.
    pub fn newest_first(
        &self,
        max_bytes: u64,
        mut visit: impl FnMut(&Entry<Text>) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let (blocks, mut buffer) = (self.blocks().collect::<Vec<_>>(), Vec::new());
        for block in blocks.iter().rev().take(max_bytes.div_ceil(BLOCK_BYTES).try_into().unwrap_or(usize::MAX)) {
            let entries: Vec<_> = self.parse(block.read(&mut buffer)?).collect();
            if entries.iter().rev().try_for_each(&mut visit).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Shares the entries out between the cores, in no order, and returns what each core made of its share.
    pub fn fold<T: Default + Send>(&self, add: impl Fn(&mut T, &Entry<Text>) + Sync) -> io::Result<Vec<T>> {
        let (blocks, next) = (self.blocks().collect::<Vec<_>>(), AtomicUsize::new(0));
        let work = || {
            let (mut share, mut buffer) = (T::default(), Vec::new());
            while let Some(block) = blocks.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.parse(block.read(&mut buffer)?).for_each(|entry| add(&mut share, &entry));
            }
            Ok(share)
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(blocks.len());
        thread::scope(|scope| {
            // A thread that cannot be started leaves its share to the others.
            let others: Vec<_> = (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
            let own = work();
            let others = others.into_iter().map(|other| other.join().unwrap_or_else(|why| panic::resume_unwind(why)));
            others.chain([own]).collect()
        })
    }

    pub(crate) fn into_entries(self) -> impl Iterator<Item = Entry> {
        let (blocks, mut buffer) = (self.blocks().collect::<Vec<_>>(), Vec::new());
        let read = move |block: Block| {
            Some(self.parse(block.read(&mut buffer).ok()?).map(|entry| entry.owned()).collect::<Vec<_>>())
        };
        blocks.into_iter().map_while(read).flatten()
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        self.parts.iter().flat_map(|part| {
            part.bytes.clone().step_by(BLOCK_BYTES as usize).map(|start| Block { part: part.clone(), start })
        })
    }

    fn parse<'a>(&self, lines: &'a [u8]) -> impl Iterator<Item = Entry<Text<'a>>> {
        let mut start = 0;
        memchr::memchr_iter(b'\n', lines)
            .chain([lines.len()])
            .map(move |end| &lines[std::mem::replace(&mut start, end + 1)..end])
            .filter(|line| self.needle.as_ref().is_none_or(|needle| needle.find(line).is_some()))
            .filter_map(|line| serde_json::from_str(str::from_utf8(line).ok()?.trim_start_matches('\u{feff}')).ok())
            .filter(|entry: &Entry<Text>| entry.version == VERSION)
    }
}

impl Block {
    fn read<'a>(&self, buffer: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        let Part { file, bytes, .. } = &self.part;
        let is_first = self.start == bytes.start;
        // The byte before the block says whether a line starts with it.
        let from = if is_first { self.start } else { self.start - 1 };
        let own = ((self.start + BLOCK_BYTES).min(bytes.end) - from) as usize;
        let limit = (own as u64 + MAX_OVERHANG_BYTES).min(bytes.end - from) as usize;
        let (mut filled, mut end) = (0, None);
        while end.is_none() && filled < limit {
            let wanted = (filled.max(own) + OVERHANG_BYTES as usize).min(limit);
            buffer.resize(wanted.max(buffer.len()), 0);
            file.read_exact_at(&mut buffer[filled..wanted], from + filled as u64)?;
            let unsearched = filled.max(own - 1);
            end = memchr(b'\n', &buffer[unsearched..wanted]).map(|at| unsearched + at);
            filled = wanted;
        }
        let lines = &buffer[..end.unwrap_or(filled)];
        Ok(if is_first { lines } else { memchr(b'\n', lines).map_or(&[], |at| &lines[at + 1..]) })
    }
}
