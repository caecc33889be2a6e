//! Git's index: which files are tracked, and whether they have changed since.

mod format;
mod staged;
mod survey;

use std::ffi::OsStr;
use std::fs;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use autogate_effects::{ContentId, Repository, Tracking, Unreadable};
use rustix::fs::{AtFlags, Mode, OFlags};

use self::format::Table;
pub(crate) use self::survey::Survey;
use super::objects::SUBMODULE;
use crate::{Machine, parallel, read_bytes};

const MAX_INDEX_BYTES: u64 = 1 << 30;
/// A larger file whose recorded times differ counts as changed without being read.
const MAX_HASHED_BYTES: u64 = 64 << 20;
/// Below this many files, threads cost more than they save.
const FILES_PER_THREAD: usize = 1000;
const FILES_PER_TASK: usize = 250;

const NOT_COMPARED: u8 = 0;
const SAME: u8 = 1;
const CHANGED: u8 = 2;

pub(crate) struct Index {
    root: PathBuf,
    table: Table,
    /// A file changed in the moment that the index was written may look unchanged.
    written: (u32, u32),
    /// How each entry compares with its file, so that none is looked at twice.
    states: Vec<AtomicU8>,
    compared_singly: AtomicUsize,
}

fn modified_time(stat: &rustix::fs::Stat) -> (u32, u32) {
    (stat.st_mtime as u32, stat.st_mtime_nsec as u32)
}

/// The id that git would give the file's bytes, filters aside.
pub(super) fn content_id(file: &Path) -> Option<ContentId> {
    let link = fs::read_link(file).map(|target| target.as_os_str().as_bytes().to_vec());
    let bytes = link.or_else(|_| read_bytes(file, MAX_HASHED_BYTES)).ok()?;
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
    hash.update(&bytes);
    Some(ContentId::from_be_bytes(*hash.digest().bytes().first_chunk()?))
}

/// What the names of a folder's entries start with.
fn prefix_of(folder: &Path) -> Vec<u8> {
    folder.join("").into_os_string().into_encoded_bytes()
}

impl Index {
    pub fn read(machine: &Machine, repository: &Repository) -> Option<Index> {
        let file = repository.git_dir.join("index");
        let written = rustix::fs::stat(&file).map_or((0, 0), |stat| modified_time(&stat));
        let id_length = if repository.setting("extensions.objectformat") == Some("sha256") { 32 } else { 20 };
        let table = match read_bytes(&file, MAX_INDEX_BYTES) {
            Err(Unreadable::Missing) => Table::default(),
            Err(_) => return None,
            Ok(bytes) => Table::parse(bytes, id_length)
                .or_else(|| Table::listed(&machine.git(repository, &["ls-files", "--stage", "-z"])?))?,
        };
        let states = table.all().map(|_| NOT_COMPARED.into()).collect();
        Some(Index { root: repository.root.clone(), table, written, states, compared_singly: 0.into() })
    }

    fn path(&self, name: &[u8]) -> PathBuf {
        self.root.join(OsStr::from_bytes(name))
    }

    fn state(&self, at: usize) -> u8 {
        self.states[at].load(Ordering::Relaxed)
    }

    pub fn tracking(&self, file: &Path) -> Tracking {
        let Some(at) = self.table.find(self.table.all(), file.as_os_str().as_bytes()) else {
            return Tracking::Untracked;
        };
        if self.state(at) == NOT_COMPARED {
            // Once a good part of the files has been asked about, one sweep of all costs less than going on one by one.
            if self.compared_singly.fetch_add(1, Ordering::Relaxed) < self.states.len() / 16 + FILES_PER_TASK {
                self.compare(at, rustix::fs::lstat(self.root.join(file)).ok());
            } else {
                self.sweep(self.table.all());
            }
        }
        match self.state(at) {
            SAME => Tracking::Unchanged,
            _ => Tracking::Modified(self.table.content_id(&self.table.entries[at])),
        }
    }

    pub fn modified(&self, path: &Path) -> Vec<(PathBuf, ContentId)> {
        let table = &self.table;
        let file = table.find(table.all(), path.as_os_str().as_bytes());
        let positions = file.map_or_else(|| table.starting_with(table.all(), &prefix_of(path)), |at| at..at + 1);
        self.sweep(positions.clone());
        let changed = positions.filter(|&at| self.state(at) != SAME).map(|at| &table.entries[at]);
        changed.map(|entry| (self.path(table.name(entry)), table.content_id(entry))).collect()
    }

    /// A file that is gone has nothing left to lose.
    fn compare(&self, at: usize, stat: Option<rustix::fs::Stat>) {
        let (table, entry) = (&self.table, &self.table.entries[at]);
        let differs = stat.filter(|_| table.mode(entry) != SUBMODULE).is_some_and(|stat| {
            let as_recorded = modified_time(&stat) == table.modified(entry)
                && (stat.st_ctime as u32, stat.st_ctime_nsec as u32) == table.changed(entry)
                && stat.st_size as u32 == table.size(entry);
            !(as_recorded && table.modified(entry) < self.written)
                && content_id(&self.path(table.name(entry))) != Some(table.content_id(entry))
        });
        self.states[at].store(if differs { CHANGED } else { SAME }, Ordering::Relaxed);
    }

    fn sweep(&self, positions: Range<usize>) {
        let left = positions.clone().filter(|&at| self.state(at) == NOT_COMPARED).count();
        let starts = positions.clone().step_by(FILES_PER_TASK);
        let tasks: Vec<_> = starts.map(|start| start..positions.end.min(start + FILES_PER_TASK)).collect();
        parallel::map(&tasks, left / FILES_PER_THREAD, |task| self.compare_each(task.clone()));
    }

    /// Keeps each folder open for its files, so that the kernel looks up one name for each.
    fn compare_each(&self, positions: Range<usize>) {
        let mut open: Option<(&[u8], Option<OwnedFd>)> = None;
        for at in positions.filter(|&at| self.state(at) == NOT_COMPARED) {
            let name = self.table.name(&self.table.entries[at]);
            let (folder, file) = name.split_at(memchr::memrchr(b'/', name).map_or(0, |slash| slash + 1));
            if open.as_ref().is_none_or(|(known, _)| *known != folder) {
                let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
                open = Some((folder, rustix::fs::open(self.path(folder), flags, Mode::empty()).ok()));
            }
            let stat = match open.as_ref().and_then(|(_, handle)| handle.as_ref()) {
                Some(handle) => rustix::fs::statat(handle, file, AtFlags::SYMLINK_NOFOLLOW),
                None => rustix::fs::lstat(self.path(name)),
            };
            self.compare(at, stat.ok());
        }
    }
}
