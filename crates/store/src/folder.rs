//! The private folder that holds all state.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{Access, access};
use rustix::process::geteuid;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const SESSION_LIFE: Duration = DAY.saturating_mul(30);
const MAX_SESSIONS: usize = 2000;
pub(crate) const SESSIONS: &str = "sessions";
pub(crate) const MEMOS: &str = "memos";
pub(crate) const APPROVALS: &str = "approvals";
pub(crate) const MODES: &str = "modes";
pub(crate) const QUESTIONS: &str = "questions";

/// The state folder, readable by its user alone.
#[derive(Debug, Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// Opens or makes `folder`. If it is read-only, or lies in a `home` that does not exist, the store is under `temp`.
    pub fn open(folder: &Path, home: &Path, temp: &Path) -> io::Result<Self> {
        let writable = || access(folder, Access::WRITE_OK).is_ok();
        let may_make = || !folder.starts_with(home) || home.is_dir();
        if writable() || (may_make() && make_private(folder).is_ok() && writable()) {
            return Ok(Store { root: folder.into() });
        }
        let user = geteuid().as_raw();
        let root = temp.join(format!("autogate-{user}"));
        make_private(&root)?;
        // Anyone can claim a name in a shared temporary folder first.
        let found = fs::symlink_metadata(&root)?;
        if found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0 {
            Ok(Store { root })
        } else {
            Err(io::Error::new(ErrorKind::PermissionDenied, format!("{} is not private to you", root.display())))
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Removes idle sessions, unspent approvals and old memos. It reads whole folders, so it belongs at session start.
    pub fn prune(&self) {
        prune_folder(&self.root.join(SESSIONS), SESSION_LIFE);
        prune_folder(&self.root.join(MODES), SESSION_LIFE);
        prune_folder(&self.root.join(APPROVALS), DAY);
        prune_folder(&self.root.join(QUESTIONS), DAY);
        prune_folder(&self.root.join(MEMOS), DAY);
    }

    /// Erases everything stored.
    pub fn purge(self) -> io::Result<()> {
        // The folder itself stays, since it may be a symlink or a mount point.
        fs::read_dir(&self.root)?.try_for_each(|entry| {
            let entry = entry?;
            if entry.file_type()?.is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) }
        })
    }
}

/// Opens a file, making it and its folder private if they are new.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).mode(0o600);
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            make_private(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn prune_folder(folder: &Path, life: Duration) {
    let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| (age(&entry).unwrap_or_default(), entry.path())).collect();
    files.sort_unstable();
    for (rank, (age, path)) in files.into_iter().enumerate() {
        if age > life || rank >= MAX_SESSIONS {
            // A parallel session may have pruned it already.
            let _ = fs::remove_file(path);
        }
    }
}
