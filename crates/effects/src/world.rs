//! What judging may ask of the machine. Nothing here changes it or runs code that a repository controls.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use crate::programs::Program;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A device, FIFO or socket.
    Special,
}

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
    pub modified: SystemTime,
    /// Not every filesystem records it.
    pub created: Option<SystemTime>,
}

/// Why a file's text is not to be had.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    /// A compiled program or other binary data.
    Binary,
    /// Too large, a FIFO, or not permitted.
    Opaque,
}

/// The filesystem and environment that a call will meet.
pub trait World {
    fn home(&self) -> &Path;
    fn var(&self, name: &str) -> Option<&str>;
    fn var_names(&self) -> Vec<&str>;
    /// Does not follow a final symlink.
    fn stat(&self, path: &Path) -> Option<Stat>;
    /// Follows symlinks as far as the path exists.
    fn real(&self, path: &Path) -> PathBuf;
    fn list(&self, folder: &Path) -> Vec<(OsString, FileKind)>;
    /// A file's text, without a byte-order mark.
    fn text(&self, file: &Path) -> Result<String, Unreadable>;
    /// The git work tree that holds this path.
    fn repository(&self, path: &Path) -> Option<Rc<Repository>>;
    /// The user's own description of a program, or what is wrong with it.
    fn described_program(&self, name: &str) -> Option<Result<Program, String>>;
    /// Whether the time for this call is used up. Long walks check it.
    fn out_of_time(&self) -> bool;
}

/// A git work tree.
#[derive(Debug, Clone, Default)]
pub struct Repository {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// Shared by all work trees of the repository.
    pub common_dir: PathBuf,
    /// `None` when `HEAD` is detached.
    pub branch: Option<String>,
    /// The user's and then the repository's settings, with section and key in lower case.
    pub config: Vec<(String, String)>,
}

impl Repository {
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.config.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// `name` is a full one, such as `refs/heads/main`.
    pub fn has_reference(&self, world: &dyn World, name: &str) -> bool {
        let is_packed = |packed: String| packed.lines().any(|line| line.split(' ').nth(1) == Some(name));
        world.stat(&self.common_dir.join(name)).is_some()
            || world.text(&self.common_dir.join("packed-refs")).is_ok_and(is_packed)
    }

    /// Each remote's name and URL.
    pub fn remotes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.config.iter().filter_map(|(key, url)| {
            let key = key.strip_prefix("remote.")?;
            Some((key.strip_suffix(".url").or(key.strip_suffix(".pushurl"))?, url.as_str()))
        })
    }
}

/// The id that git gives some contents, cut to 64 bits.
pub type ContentId = u64;

/// How a file stands to git's index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tracking {
    Untracked,
    Unchanged,
    /// Differs from these indexed contents.
    Modified(ContentId),
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub created: SystemTime,
    /// Some remote-tracking branch has it.
    pub pushed: bool,
}

/// What git knows. `None` always means that it could not be found out.
pub trait History: World {
    fn content_id(&self, file: &Path) -> Option<ContentId>;
    fn tracking(&self, repository: &Repository, file: &Path) -> Option<Tracking>;
    /// The tracked files at or under `path` whose contents differ from the index, with the indexed contents.
    fn modified(&self, repository: &Repository, path: &Path) -> Option<Vec<(PathBuf, ContentId)>>;
    /// A folder's entries without the files, and the folders of files, that are as the index has them. It looks at all
    /// of the tree at `root` at once, and gives `None` where walking is as quick.
    fn list_outside_git(&self, root: &Path, folder: &Path) -> Option<Vec<(OsString, FileKind)>>;
    /// The files whose indexed contents differ from `HEAD`, with the contents in `HEAD` if it has them.
    fn staged(&self, repository: &Repository) -> Option<Vec<(PathBuf, Option<ContentId>)>>;
    /// The files that a revision has and the index lacks.
    fn only_in(&self, repository: &Repository, revision: &str) -> Option<Vec<PathBuf>>;
    /// Untracked files and wholly untracked folders: the ignored ones, or the others.
    fn untracked(&self, repository: &Repository, ignored: bool) -> Option<Vec<PathBuf>>;
    /// The commits that `git rev-list` gives for these arguments, newest first, up to a limit.
    fn commits(&self, repository: &Repository, revisions: &[&str]) -> Option<Vec<Commit>>;
    /// Each file that the commits of `revision` which no remote has add to, with the added text.
    fn unpushed_text(&self, repository: &Repository, revision: &str) -> Option<Vec<(PathBuf, String)>>;
    /// A file's text in `HEAD`.
    fn committed_text(&self, repository: &Repository, file: &Path) -> Option<String>;
}
