//! Git's state. The usual questions are answered from its files, and the rest by git itself.

mod command;
mod config;
mod index;
mod objects;
mod references;
mod unpushed;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use autogate_effects::{Commit, ContentId, FileKind, History, Repository, Tracking, World, normalize};
pub(crate) use command::Answers;
pub(crate) use index::{Index, Survey};

use self::objects::Objects;
use self::references::{References, Resolved};
use crate::Machine;

const MAX_COMMITS: &str = "--max-count=200";
/// With more paths than this, git is quicker looking everywhere.
const MAX_PATHSPECS: usize = 64;

/// The work tree whose root is exactly `root`.
pub(crate) fn open(machine: &Machine, root: &Path) -> Option<Repository> {
    let marker = root.join(".git");
    let git_dir = match machine.stat(&marker)?.kind {
        FileKind::File => normalize(&root.join(machine.text(&marker).ok()?.strip_prefix("gitdir:")?.trim())),
        _ => marker.clone(),
    };
    let head = machine.text(&git_dir.join("HEAD")).ok()?;
    let linked = (git_dir != marker).then(|| machine.text(&git_dir.join("commondir")).ok()).flatten();
    let common_dir = linked.map_or_else(|| git_dir.clone(), |common| normalize(&git_dir.join(common.trim())));
    let files = [machine.home.join(".config/git/config"), machine.home.join(".gitconfig"), common_dir.join("config")];
    let config = files.iter().flat_map(|file| config::read(machine, file, 0)).collect();
    let branch = head.trim().strip_prefix("ref: refs/heads/").map(String::from);
    let mut repository = Repository { root: root.into(), git_dir, common_dir, branch, config };
    // With the reftable format, `HEAD` is only a placeholder.
    if repository.branch.as_deref() == Some(".invalid") {
        let name = machine.git(&repository, &["symbolic-ref", "--quiet", "--short", "HEAD"]);
        repository.branch = name.map(|name| String::from_utf8_lossy(&name).trim().into());
    }
    Some(repository)
}

/// Revisions come from the command that is being judged, and an option such as `--output` would make git write.
fn is_revision(word: &str) -> bool {
    let sets = ["--not", "--all", "--branches", "--tags", "--remotes", "--exclude", "--glob", "--max-count"];
    !word.starts_with('-') || word == "-1" || sets.contains(&word.split('=').next().unwrap_or(word))
}

fn time_of(seconds: u64) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
}

fn id_from_hex(hex: &[u8]) -> Option<ContentId> {
    ContentId::from_str_radix(std::str::from_utf8(hex.get(..16)?).ok()?, 16).ok()
}

fn paths<'a>(repository: &'a Repository, listing: &'a [u8]) -> impl Iterator<Item = PathBuf> + 'a {
    listing
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .map(|name| repository.root.join(OsStr::from_bytes(name)))
}

impl Machine<'_> {
    fn index(&self, repository: &Repository) -> Option<Rc<Index>> {
        let mut indexes = self.indexes.borrow_mut();
        indexes.entry(repository.git_dir.clone()).or_insert_with(|| Index::read(self, repository).map(Rc::new)).clone()
    }

    /// The only paths in which git could find anything untracked, unless it has to look everywhere.
    fn places_of_untracked(&self, repository: &Repository) -> Option<Vec<String>> {
        let mut known = self.strangers.borrow_mut();
        let strangers = known.entry(repository.git_dir.clone()).or_insert_with(|| self.index(repository)?.strangers());
        let strangers = strangers.as_ref().filter(|strangers| strangers.len() <= MAX_PATHSPECS)?;
        // Git may compose the accents in an argument, which then names no file.
        let pathspec = |path: &PathBuf| Some(format!(":(literal){}", path.to_str().filter(|name| name.is_ascii())?));
        strangers.iter().map(pathspec).collect()
    }
}

impl History for Machine<'_> {
    fn content_id(&self, file: &Path) -> Option<ContentId> {
        index::content_id(file)
    }

    fn tracking(&self, repository: &Repository, file: &Path) -> Option<Tracking> {
        Some(self.index(repository)?.tracking(file.strip_prefix(&repository.root).ok()?))
    }

    fn modified(&self, repository: &Repository, path: &Path) -> Option<Vec<(PathBuf, ContentId)>> {
        Some(self.index(repository)?.modified(path.strip_prefix(&repository.root).unwrap_or(Path::new(""))))
    }

    fn list_outside_git(&self, root: &Path, folder: &Path) -> Option<Vec<(OsString, FileKind)>> {
        let repository = self.repository(folder)?;
        let mut surveys = self.surveys.borrow_mut();
        let survey = surveys.entry(repository.root.clone()).or_default();
        let top = root.strip_prefix(&repository.root).unwrap_or(Path::new(""));
        self.index(&repository)?.outside_git(top, folder.strip_prefix(&repository.root).ok()?, survey)
    }

    fn staged(&self, repository: &Repository) -> Option<Vec<(PathBuf, Option<ContentId>)>> {
        let read_directly = |head| {
            let objects = Objects::of(repository);
            self.index(repository)?.staged(&objects, Some(objects.commit(head)?.tree))
        };
        match References::of(repository).resolve("HEAD") {
            Resolved::Missing => return self.index(repository)?.staged(&Objects::of(repository), None),
            Resolved::Object(head) if let Some(staged) = read_directly(head) => return Some(staged),
            _ => {}
        }
        let listing = self.git(
            repository,
            &[
                "diff-index",
                "--cached",
                "--raw",
                "-z",
                "--no-ext-diff",
                "--ignore-submodules",
                "--diff-filter=d",
                "HEAD",
            ],
        )?;
        let fields: Vec<&[u8]> = listing.split(|&byte| byte == 0).collect();
        let before =
            |header: &[u8]| header.split(|&byte| byte == b' ').nth(2).and_then(id_from_hex).filter(|&id| id != 0);
        Some(
            fields
                .chunks_exact(2)
                .map(|pair| (repository.root.join(OsStr::from_bytes(pair[1])), before(pair[0])))
                .collect(),
        )
    }

    fn only_in(&self, repository: &Repository, revision: &str) -> Option<Vec<PathBuf>> {
        let command = ["diff-index", "--cached", "--name-only", "-z", "--ignore-submodules", "--diff-filter=D"];
        let listing = self.git(repository, &[&command[..], &["--end-of-options", revision, "--"]].concat())?;
        Some(paths(repository, &listing).collect())
    }

    fn untracked(&self, repository: &Repository, ignored: bool) -> Option<Vec<PathBuf>> {
        let which: &[&str] = if ignored { &["--ignored", "--directory"] } else { &[] };
        let places = self.places_of_untracked(repository);
        if places.as_ref().is_some_and(Vec::is_empty) {
            return Some(Vec::new());
        }
        let places: Vec<&str> = places.iter().flatten().map(String::as_str).collect();
        let command = ["ls-files", "-z", "--others", "--exclude-standard"];
        let listing = self.git(repository, &[&command, which, &["--"], &places].concat())?;
        Some(paths(repository, &listing).collect())
    }

    fn commits(&self, repository: &Repository, revisions: &[&str]) -> Option<Vec<Commit>> {
        let references = References::of(repository);
        revisions.iter().all(|word| is_revision(word) && references.resolve(word) != Resolved::Missing).then_some(())?;
        let read_directly = |tip| {
            let objects = Objects::of(repository);
            let pushed = unpushed::unpushed(&objects, tip, &references.remote_tips()?)?.is_empty();
            Some(Commit { created: time_of(objects.commit(tip)?.seconds)?, pushed })
        };
        if let ["-1", revision] = revisions
            && let Resolved::Object(tip) = references.resolve(revision)
            && let Some(commit) = read_directly(tip)
        {
            return Some(vec![commit]);
        }
        let list = |more: &[&str]| {
            self.git(repository, &[&["rev-list", "--timestamp", MAX_COMMITS], revisions, more, &["--"]].concat())
        };
        let all = String::from_utf8(list(&[])?).ok()?;
        let flipped = revisions.contains(&"--not");
        let unpushed = if all.is_empty() {
            Vec::new()
        } else {
            list(if flipped { &["--remotes"] } else { &["--not", "--remotes"] })?
        };
        let unpushed = String::from_utf8(unpushed).ok()?;
        let commit = |line: &str| {
            let seconds = line.split(' ').next()?.parse().ok()?;
            Some(Commit { created: time_of(seconds)?, pushed: !unpushed.contains(line) })
        };
        all.lines().map(commit).collect()
    }

    fn unpushed_text(&self, repository: &Repository, revision: &str) -> Option<Vec<(PathBuf, String)>> {
        is_revision(revision).then_some(())?;
        let references = References::of(repository);
        let read_directly =
            |tip| unpushed::added_text(&Objects::of(repository), &repository.root, tip, &references.remote_tips()?);
        match references.resolve(revision) {
            Resolved::Missing => return None,
            Resolved::Object(tip) if let Some(files) = read_directly(tip) => return Some(files),
            _ => {}
        }
        let options = [
            "log",
            "-p",
            "-U0",
            "--format=",
            "--no-ext-diff",
            "--no-textconv",
            "--no-show-signature",
            "--no-color",
            "--no-prefix",
            MAX_COMMITS,
        ];
        let patch = self.git(repository, &[&options[..], &[revision, "--not", "--remotes", "--"]].concat())?;
        let mut files: Vec<(PathBuf, String)> = Vec::new();
        for line in String::from_utf8_lossy(&patch).lines() {
            let binary = line
                .strip_prefix("Binary files ")
                .and_then(|rest| rest.strip_suffix(" differ")?.rsplit(" and ").next());
            match (line.strip_prefix("+++ ").or(binary), line.strip_prefix('+'), files.last_mut()) {
                (Some("/dev/null"), ..) => {}
                (Some(name), ..) => {
                    files.push((repository.root.join(name.trim_end().trim_matches('"')), String::new()))
                }
                (_, Some(added), Some((_, text))) => text.extend([added, "\n"]),
                _ => {}
            }
        }
        Some(files)
    }

    fn committed_text(&self, repository: &Repository, file: &Path) -> Option<String> {
        let object = format!("HEAD:{}", file.strip_prefix(&repository.root).ok()?.to_str()?);
        String::from_utf8(self.git(repository, &["cat-file", "blob", &object])?).ok()
    }
}
