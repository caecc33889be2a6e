//! The ways in which git changes a repository, as far as they differ in what can be lost or leaked.

use crate::target::Target;
use crate::value::Value;

#[derive(Debug, Clone)]
pub enum GitChange {
    /// Loses nothing and sends nothing.
    Ordinary,
    /// Brings commits from a remote.
    Fetch,
    /// Checks out another branch or commit.
    Switch,
    /// Changes one of git's settings.
    Configure,
    /// Puts tracked files back as they are in the index or, with `staged`, in a commit. No paths means all.
    Discard {
        paths: Vec<Target>,
        staged: bool,
        /// The revision that the files come from, if one is named.
        source: Option<String>,
    },
    /// Removes untracked files.
    Clean {
        paths: Vec<Target>,
        ignored: Ignored,
        folders: bool,
        excluded: Vec<String>,
    },
    /// `forced` adds ignored files too.
    Stage {
        paths: Vec<Target>,
        forced: bool,
    },
    /// `all` takes every tracked file's changes.
    Commit {
        message: Value,
        all: bool,
    },
    /// Replaces the newest commit.
    Amend,
    /// Moves the current branch to a revision, leaving later commits behind. `hard` drops their changes too.
    Reset {
        to: String,
        hard: bool,
    },
    Rebase,
    Merge {
        branch: String,
    },
    /// Rewrites every commit.
    FilterHistory,
    /// Erases the reflog or unreachable commits, which are the way back from other mistakes.
    ExpireHistory,
    CreateBranch(String),
    /// Deletes or overwrites a local branch whether or not it is merged.
    DropBranch(String),
    DeleteTag(String),
    Stash(Stash),
    Push(Box<Push>),
    SetRemote {
        name: String,
        url: Value,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    Kept,
    Too,
    Only,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stash {
    /// `everything` is false when only some paths are put away.
    Push {
        everything: bool,
        untracked: bool,
    },
    Apply,
    Pop,
    Drop,
    Clear,
}

#[derive(Debug, Clone)]
pub struct Push {
    /// As the command names it.
    pub remote: String,
    pub url: Option<String>,
    pub refs: Vec<PushedRef>,
}

#[derive(Debug, Clone)]
pub struct PushedRef {
    /// The local revision; `None` deletes the remote ref.
    pub from: Option<String>,
    /// The remote branch or tag; `*` is all of them.
    pub to: String,
    pub forced: bool,
    /// Forced only if the remote is where it was last seen.
    pub leased: bool,
}
