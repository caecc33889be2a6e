//! What to snapshot before a call runs.
//!
//! This is wider than an effect's losses, which leave out whatever is probably nobody's: a snapshot is there for
//! when that guess is wrong.

use std::cell::Cell;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use autogate_effects::{FileKind, GitChange, Kind, Repository, Stash, Target, Tracking, Writing};
use autogate_protocol::Step;

use crate::case::{Case, Inquiry, Scene};
use crate::facts::{cleaned, covers, discarded, is_tool_folder, outside_git};
use crate::plan::{Endangered, Plan};

/// Build output is saved only up to these sizes.
const MAX_OUTPUT_ENTRIES: usize = 200;
const MAX_OUTPUT_BYTES: u64 = 8 << 20;
/// More than a snapshot holds, so the rest need not be looked at.
const MAX_ENTRIES: usize = 60_000;
/// A search that selects fewer files is not worth comparing the whole tree with the index.
const MANY_CHOSEN: usize = 24;
const MAX_DEPTH: usize = 64;

impl Plan {
    /// Finds out what the call endangers. [`crate::judge`] leaves that out for a denial, so call it if one is lifted.
    pub fn find_endangered(&mut self, case: &Case) {
        self.note_endangered(&Inquiry::new(case));
    }

    pub(super) fn note_endangered(&mut self, case: &Inquiry) {
        let mut found = findings(case, Extent::OutsideGit);
        // Beside an only copy, committed files are saved too, so that one undo puts everything back.
        if found.has_only_copy && found.has_listed {
            found = findings(case, Extent::Everything);
        }
        let Findings { mut endangered, has_only_copy, .. } = found;
        endangered.paths.retain(|_| has_only_copy);
        endangered.paths.sort();
        endangered.paths.dedup_by(|inner, outer| inner.starts_with(outer));
        self.endangered = endangered;
        self.relies_on_snapshot = self.verdict.decided_by != Step::Consent && discards_agents_work(case);
    }
}

fn findings(case: &Inquiry, extent: Extent) -> Findings {
    let mut found = Findings { extent, ..Findings::default() };
    for scene in case.scenes().filter(|scene| scene.is_here()) {
        match &scene.effect.kind {
            Kind::Delete { target, recursive } => found.add_target(&scene, target, *recursive),
            // A shell's edit in place can ruin a file as well as an overwrite can.
            Kind::Write { target, how, .. }
                if (*how == Writing::Overwrite || *how == Writing::Edit && scene.effect.command.is_some())
                    && !target.path().is_some_and(|path| is_log(&scene, path)) =>
            {
                found.add_target(&scene, target, false);
            }
            // Undoing a move onto another file displaces the moved one, so that must come back too.
            Kind::Move { from, to }
                if from != to
                    && to.path().is_some_and(|path| is_taken(&scene, path) || is_deleted_later(&scene, path)) =>
            {
                found.add_target(&scene, from, true);
                found.add_target(&scene, to, false);
            }
            Kind::Git { folder, change } => {
                if let Some(repository) = case.world.repository(folder) {
                    found.add_git(&scene, &repository, change);
                }
            }
            _ => {}
        }
        // What a hazard would name is saved even inside build output.
        let users = scene.losses().map(|losses| losses.users.clone()).unwrap_or_default();
        found.has_only_copy |= !users.is_empty();
        found.endangered.paths.extend(users);
    }
    found
}

/// Whether git is told to throw away uncommitted work of the agent's, which the user may have come to rely on.
fn discards_agents_work(case: &Inquiry) -> bool {
    case.scenes().any(|scene| {
        matches!(scene.effect.kind, Kind::Git { .. }) && scene.losses().is_some_and(|losses| !losses.agents.is_empty())
    })
}

/// Which entries of a folder are looked at.
#[derive(Default, Clone, Copy)]
enum Extent {
    /// Enough to tell whether there is an only copy.
    #[default]
    OutsideGit,
    Everything,
}

impl Extent {
    fn list(self, scene: &Scene, root: &Path, folder: &Path) -> Vec<(OsString, FileKind)> {
        match self {
            Extent::OutsideGit => outside_git(scene.case.world, root, folder),
            Extent::Everything => scene.case.world.list(folder),
        }
    }
}

#[derive(Default)]
struct Findings {
    extent: Extent,
    /// Whether a folder was gone through, so that the extent mattered.
    has_listed: bool,
    endangered: Endangered,
    /// Whether any of the paths holds something that git does not.
    has_only_copy: bool,
    entries: usize,
}

impl Findings {
    fn add_target(&mut self, scene: &Scene, target: &Target, recursive: bool) {
        let (world, extent) = (scene.case.world, self.extent);
        self.has_listed |= matches!(target, Target::Selected(_));
        let chosen = Cell::new(0);
        let mut add = |path: &Path, kind| {
            chosen.set(chosen.get() + 1);
            let is_empty = || world.list(path).is_empty();
            if kind != FileKind::Folder || recursive || is_empty() {
                self.add(scene, path, kind);
            }
            if self.entries > MAX_ENTRIES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let _ = match target {
            Target::Path(located) => world.stat(&located.real).map(|stat| add(&located.real, stat.kind)),
            Target::Selected(selection) => {
                let list = |folder: &Path| match () {
                    () if world.out_of_time() || is_tools(folder) => Vec::new(),
                    () if chosen.get() < MANY_CHOSEN => world.list(folder),
                    () => extent.list(scene, &selection.root, folder),
                };
                Some(selection.walk_listed(world, &list, &mut add))
            }
            Target::Unknown(_) => None,
        };
    }

    fn add(&mut self, scene: &Scene, path: &Path, kind: FileKind) {
        if scene.case.temporary_folder(path).is_none() && self.is_saved_whole(scene, path, path, kind, 0) {
            self.endangered.paths.push(path.into());
        }
    }

    /// If it is not, the parts of it that are worth saving are added.
    fn is_saved_whole(&mut self, scene: &Scene, root: &Path, path: &Path, kind: FileKind, depth: usize) -> bool {
        let world = scene.case.world;
        self.entries += 1;
        if self.entries > MAX_ENTRIES || depth > MAX_DEPTH || world.out_of_time() {
            self.has_only_copy = true;
            return true;
        }
        if kind == FileKind::Special || is_tools(path) || scene.is_regenerable(path) && !is_small(scene, path, kind) {
            return false;
        }
        if kind != FileKind::Folder {
            self.has_only_copy = self.has_only_copy || !is_in_git(scene, path);
            return true;
        }
        self.has_listed = true;
        let children = self.extent.list(scene, root, path);
        let count = children.len();
        let children = children.into_iter().map(|(name, kind)| (path.join(name), kind));
        let whole: Vec<_> =
            children.filter(|(child, kind)| self.is_saved_whole(scene, root, child, *kind, depth + 1)).collect();
        if whole.len() == count {
            return true;
        }
        self.endangered.paths.extend(whole.into_iter().map(|(child, _)| child));
        false
    }

    fn add_git(&mut self, scene: &Scene, repository: &Repository, change: &GitChange) {
        let world = scene.case.world;
        let changed = |paths, staged| {
            discarded(world, repository, paths, staged).unwrap_or_default().into_iter().map(|(file, _)| file)
        };
        let is_stash_lost = || {
            later(scene)
                .any(|kind| matches!(kind, Kind::Git { change: GitChange::Stash(Stash::Drop | Stash::Clear), .. }))
        };
        let uncommitted: Vec<PathBuf> = match change {
            GitChange::Discard { paths, staged, source } => {
                // The revision's files also replace untracked ones of the same name.
                let arriving = source.as_ref().and_then(|revision| world.only_in(repository, revision));
                changed(paths, *staged).chain(arriving.into_iter().flatten().filter(|it| covers(paths, it))).collect()
            }
            GitChange::Stash(Stash::Push { untracked, .. }) if is_stash_lost() => {
                let untracked = untracked.then(|| world.untracked(repository, false)).flatten();
                changed(&[], true).chain(untracked.into_iter().flatten()).collect()
            }
            _ => Vec::new(),
        };
        for file in uncommitted.into_iter().filter(|file| world.stat(file).is_some()) {
            self.has_only_copy = true;
            self.endangered.paths.push(file);
        }
        for path in cleaned(scene, repository, change, false).unwrap_or_default() {
            world.stat(&path).inspect(|stat| self.add(scene, &path, stat.kind));
        }
        let moved = moved_names(scene, repository, change);
        self.endangered.revisions.extend(moved.into_iter().map(|name| (repository.root.clone(), name)));
    }
}

/// The references that a change deletes, or moves away from their commits.
fn moved_names(scene: &Scene, repository: &Repository, change: &GitChange) -> Vec<String> {
    let exists = |name: &str| repository.has_reference(scene.case.world, name);
    match change {
        GitChange::Reset { .. } | GitChange::Amend | GitChange::Rebase | GitChange::FilterHistory => {
            vec!["HEAD".into()]
        }
        GitChange::DropBranch(name) => vec![format!("refs/heads/{name}")],
        // `checkout -B` replaces a branch that is there.
        GitChange::CreateBranch(name) => Vec::from_iter(Some(format!("refs/heads/{name}")).filter(|name| exists(name))),
        GitChange::DeleteTag(name) => vec![format!("refs/tags/{name}")],
        GitChange::Stash(Stash::Drop | Stash::Clear) => vec!["refs/stash".into()],
        GitChange::Push(push) => {
            let replaced = push.refs.iter().filter(|pushed| pushed.forced || pushed.leased || pushed.from.is_none());
            replaced.map(|pushed| format!("refs/remotes/{}/{}", push.remote, pushed.to)).collect()
        }
        _ => Vec::new(),
    }
}

fn later<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a Kind> {
    scene.case.analysis.effects[scene.index + 1..].iter().take(256).map(|effect| &effect.kind)
}

fn is_taken(scene: &Scene, path: &Path) -> bool {
    scene.case.world.stat(path).is_some_and(|stat| stat.kind != FileKind::Folder)
}

fn is_deleted_later(scene: &Scene, path: &Path) -> bool {
    later(scene).any(
        |kind| matches!(kind, Kind::Delete { target, .. } if target.anchor().is_some_and(|it| path.starts_with(it))),
    )
}

/// Each run overwrites its log, and those snapshots would bury the ones that matter.
fn is_log(scene: &Scene, path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "log") && scene.is_regenerable(path)
}

fn is_tools(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_tool_folder(&name.to_string_lossy()))
}

fn is_in_git(scene: &Scene, file: &Path) -> bool {
    let world = scene.case.world;
    let repository = file.parent().and_then(|folder| world.repository(folder));
    repository.and_then(|repository| world.tracking(&repository, file)) == Some(Tracking::Unchanged)
}

fn is_small(scene: &Scene, root: &Path, kind: FileKind) -> bool {
    let world = scene.case.world;
    let (mut pending, mut entries, mut bytes) = (vec![(root.to_path_buf(), kind)], 0, 0_u64);
    while let Some((path, kind)) = pending.pop() {
        entries += 1;
        if kind == FileKind::Folder {
            pending.extend(world.list(&path).into_iter().map(|(name, kind)| (path.join(name), kind)));
        } else {
            bytes = bytes.saturating_add(world.stat(&path).map_or(0, |stat| stat.size));
        }
        if entries + pending.len() > MAX_OUTPUT_ENTRIES || bytes > MAX_OUTPUT_BYTES {
            return false;
        }
    }
    true
}
