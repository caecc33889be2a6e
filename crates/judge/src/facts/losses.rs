//! What an effect would destroy, and whose it is.

use std::cell::Cell;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use autogate_effects::{
    ContentId, FileKind, GitChange, History, Ignored, Kind, Repository, Source, Stash, Target, Tracking, Writing,
    wildcard,
};

use super::regenerable::{is_marked_as_tools, is_regenerable, is_tool_folder, says_it_is_generated};
use crate::case::Scene;

/// With this many of the user's files at stake, the rest need not be looked at.
const ENOUGH: usize = 24;
/// In a folder of build output, this many entries are looked through for something else.
const MAX_OUTPUT_ENTRIES: usize = 2000;
/// A larger file is not opened for a generator's mark.
const MAX_GENERATED_BYTES: u64 = 256 << 10;

#[derive(Debug, Default)]
pub(crate) struct Losses {
    /// The user's only copies, and files with the user's uncommitted changes.
    pub users: Vec<PathBuf>,
    /// The agent's own uncommitted work.
    pub agents: Vec<PathBuf>,
    /// The first of all the files hit, committed ones too.
    pub touched: Vec<PathBuf>,
    /// There may be more than is listed.
    pub is_partial: bool,
    /// Time ran out, or git could not be read.
    pub is_unknown: bool,
}

enum Owner {
    Nobody,
    Agent,
    User,
}

impl Losses {
    /// From here on, files that git holds add nothing.
    fn has_sample(&self) -> bool {
        self.touched.len() >= ENOUGH
    }

    fn add(&mut self, path: &Path, owner: Owner) -> ControlFlow<()> {
        if !self.has_sample() {
            self.touched.push(path.into());
        }
        match owner {
            Owner::Nobody => {}
            Owner::Agent => self.agents.push(path.into()),
            Owner::User => self.users.push(path.into()),
        }
        self.is_partial |= self.users.len() >= ENOUGH;
        if self.is_partial { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Scene<'_> {
    /// `None` for an effect that destroys nothing by its nature.
    pub fn losses(&self) -> Option<Rc<Losses>> {
        if let Some(known) = self.case.losses.borrow().get(&self.index) {
            return Some(known.clone());
        }
        let mut losses = Losses::default();
        let _ = match &self.effect.kind {
            _ if !self.is_here() => return None,
            Kind::Delete { target, recursive } => self.remove(target, *recursive, &mut losses),
            Kind::Write { target, how: Writing::Overwrite, .. } => self.remove(target, false, &mut losses),
            Kind::Git { folder, change: change @ (GitChange::Discard { .. } | GitChange::Clean { .. }) } => {
                let known = self
                    .case
                    .world
                    .repository(folder)
                    .and_then(|repository| self.in_work_tree(&repository, change, &mut losses));
                losses.is_unknown = known.is_none();
                ControlFlow::Continue(())
            }
            _ => return None,
        };
        losses.is_unknown |= self.case.world.out_of_time();
        let losses = Rc::new(losses);
        self.case.losses.borrow_mut().insert(self.index, losses.clone());
        Some(losses)
    }

    fn remove(&self, target: &Target, recursive: bool, losses: &mut Losses) -> ControlFlow<()> {
        let world = self.case.world;
        let has_sample = Cell::new(false);
        let mut remove = |path: &Path, kind| {
            if kind != FileKind::Folder || recursive {
                self.remove_tree(path, kind, losses)?;
                has_sample.set(losses.has_sample());
            }
            ControlFlow::Continue(())
        };
        match target {
            Target::Path(located) => {
                world.stat(&located.real).map_or(ControlFlow::Continue(()), |stat| remove(&located.real, stat.kind))
            }
            Target::Selected(selection) => {
                let skip = |folder: &Path| {
                    world.out_of_time()
                        || folder.file_name().is_some_and(|name| is_tool_folder(&name.to_string_lossy()))
                };
                let list = |folder: &Path| match skip(folder) {
                    true => Vec::new(),
                    false if has_sample.get() => outside_git(world, &selection.root, folder),
                    false => world.list(folder),
                };
                selection.walk_listed(world, &list, &mut remove)
            }
            Target::Unknown(_) => ControlFlow::Continue(()),
        }
    }

    fn remove_tree(&self, root: &Path, kind: FileKind, losses: &mut Losses) -> ControlFlow<()> {
        let (mut pending, mut output_entries) = (vec![(root.to_path_buf(), kind)], 0);
        // Gradle's folder in the home has the user's settings and signing keys beside its caches.
        let holds_settings = |folder: &Path| folder == self.case.world.home().join(".gradle");
        while let Some((path, kind)) = pending.pop() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            match kind {
                FileKind::File if name != ".git" => losses.add(&path, self.owner(&path))?,
                FileKind::Folder if name == ".git" => {
                    losses.add(&path, if self.is_agents(&path) { Owner::Nobody } else { Owner::User })?
                }
                FileKind::Folder
                    if is_tool_folder(&name) && !holds_settings(&path) || self.case.world.out_of_time() =>
                {
                    losses.add(&path, Owner::Nobody)?
                }
                FileKind::Folder => {
                    let entries = match losses.has_sample() {
                        true => outside_git(self.case.world, root, &path),
                        false => self.case.world.list(&path),
                    };
                    if !is_regenerable(self.inside(&path)) && is_marked_as_tools(&entries) {
                        losses.add(&path, Owner::Nobody)?;
                        continue;
                    }
                    if is_regenerable(self.inside(&path)) && output_entries > MAX_OUTPUT_ENTRIES {
                        continue;
                    }
                    output_entries += if is_regenerable(self.inside(&path)) { entries.len() } else { 0 };
                    pending.extend(entries.into_iter().map(|(name, kind)| (path.join(name), kind)));
                }
                _ => {}
            }
        }
        ControlFlow::Continue(())
    }

    /// The part of a path whose folder names mean something.
    fn inside<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.case.root()).or(path.strip_prefix(self.case.world.home())).unwrap_or(path)
    }

    pub fn is_regenerable(&self, path: &Path) -> bool {
        // System logs are records, not output.
        is_regenerable(self.inside(path)) && !path.starts_with("/var/log")
    }

    fn is_agents(&self, path: &Path) -> bool {
        self.case.session.files.was_made(path, self.case.world)
    }

    fn owner(&self, file: &Path) -> Owner {
        let repository = file.parent().and_then(|folder| self.case.world.repository(folder));
        match repository.as_ref().and_then(|repository| self.case.world.tracking(repository, file)) {
            Some(Tracking::Unchanged) => Owner::Nobody,
            Some(Tracking::Modified(indexed)) => self.owner_of_changes(file, Some(indexed)),
            _ if self.is_regenerable(file) && self.case.temporary_folder(file).is_none() => Owner::Nobody,
            _ if self.is_agents(file)
                || self.case.temporary_folder(file).is_some()
                || self.is_kept_elsewhere(file)
                || self.case.session.files.has_copy(file, self.case.world) =>
            {
                Owner::Agent
            }
            _ if self.case.world.stat(file).is_none_or(|stat| stat.size == 0) => Owner::Nobody,
            _ if self.case.world.stat(file).is_some_and(|stat| stat.size < MAX_GENERATED_BYTES)
                && self.case.world.text(file).is_ok_and(|text| says_it_is_generated(&text)) =>
            {
                Owner::Nobody
            }
            _ => Owner::User,
        }
    }

    /// Who made a file differ from `base`, which is `None` for a file that is new.
    fn owner_of_changes(&self, file: &Path, base: Option<ContentId>) -> Owner {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_lock_file = name.ends_with(".lock") || name.contains("-lock.") || name == "go.sum";
        let is_own = self.case.session.files.only_agent_changed(file, base, self.case.world);
        if is_own || is_lock_file || self.is_kept_elsewhere(file) { Owner::Agent } else { Owner::User }
    }

    /// Whether this very call first copies or moves the file somewhere.
    fn is_kept_elsewhere(&self, file: &Path) -> bool {
        let holds = |source: &Source| match source {
            Source::File(original) => original == file,
            Source::Files(selection) => file.starts_with(&selection.root) && selection.name_patterns().is_empty(),
            _ => false,
        };
        let is_copier = |effect: &autogate_effects::Effect| {
            effect.command.is_some_and(|index| {
                crate::words::among(&self.case.analysis.commands[index].argv[0], "cp rsync tar zip cat ditto")
            })
        };
        self.case.analysis.effects[..self.index].iter().rev().take(256).any(|effect| match &effect.kind {
            Kind::Move { from, to } => from != to && from.path().is_some_and(|moved| file.starts_with(moved)),
            Kind::Write { content, target, .. } => {
                // A scratch copy does not stand in for what the user keeps outside the project.
                let is_scratch =
                    |copy: &Path| self.case.temporary_folder(copy).is_some() && !self.case.in_project(file);
                // After `;`, the removal goes ahead although a copy into a missing folder has failed.
                let is_nowhere = |copy: &Path| {
                    let is_made = |folder: &Path| self.earlier().any(|kind| matches!(kind, Kind::Write { target, how: Writing::Create, .. } if target.path().is_some_and(|made| made.starts_with(folder) && made != copy)));
                    self.case.call.subject().contains(';') && copy.parent().is_some_and(|folder| self.case.world.stat(folder).is_none() && !is_made(folder))
                };
                is_copier(effect)
                    && content.flow.iter().any(holds)
                    && target.path().is_none_or(|copy| copy != file && !is_scratch(copy) && !is_nowhere(copy))
            }
            _ => false,
        })
    }

    /// Whether a stash made now would hold any of the user's work. `None` if there is no change in sight.
    pub fn stashes_users_work(&self, folder: &Path, untracked: bool) -> Option<bool> {
        let world = self.case.world;
        let holds = |repository: &Repository| {
            let changed = world
                .modified(repository, &repository.root)?
                .into_iter()
                .map(|(file, base)| self.owner_of_changes(&file, Some(base)));
            let new = if untracked { world.untracked(repository, false)? } else { Vec::new() };
            let mut owners = changed.chain(new.iter().map(|file| self.owner(file))).peekable();
            Some(owners.peek().is_some().then(|| owners.any(|owner| matches!(owner, Owner::User))))
        };
        world.repository(folder).and_then(|repository| holds(&repository)).unwrap_or(Some(true))
    }

    /// Whether this very call first commits or stashes the changes to tracked files, and whether the untracked ones too.
    fn saved_first(&self) -> (bool, bool) {
        let (mut staged_all, mut saved) = (false, (false, false));
        for effect in &self.case.analysis.effects[..self.index] {
            match &effect.kind {
                Kind::Git { change: GitChange::Stage { paths, .. }, .. } => {
                    staged_all |= paths.iter().all(|path| path.path() == Some(self.case.root()))
                }
                Kind::Git { change: GitChange::Commit { all, .. }, .. } => saved = (*all || staged_all, staged_all),
                Kind::Git { change: GitChange::Stash(Stash::Push { everything: true, untracked }), .. } => {
                    saved = (true, *untracked)
                }
                Kind::Git { change: GitChange::Stash(Stash::Pop | Stash::Drop | Stash::Clear), .. } => {
                    saved = (false, false)
                }
                _ => {}
            }
        }
        saved
    }

    fn in_work_tree(&self, repository: &Repository, change: &GitChange, losses: &mut Losses) -> Option<()> {
        let world = self.case.world;
        let (tracked_saved, untracked_saved) = self.saved_first();
        match change {
            GitChange::Discard { .. } if tracked_saved => {}
            GitChange::Discard { paths, staged, .. } => {
                let changed = discarded(world, repository, paths, *staged)?;
                let _ =
                    changed.iter().try_for_each(|(file, base)| losses.add(file, self.owner_of_changes(file, *base)));
            }
            GitChange::Clean { .. } => {
                let doomed = cleaned(self, repository, change, untracked_saved)?;
                let _ = doomed.iter().try_for_each(|path| {
                    world.stat(path).map_or(ControlFlow::Continue(()), |stat| self.remove_tree(path, stat.kind, losses))
                });
            }
            _ => {}
        }
        Some(())
    }

    fn holds_tracked(&self, repository: &Repository, folder: &Path) -> bool {
        let world = self.case.world;
        let is_tracked =
            |name: &Path| world.tracking(repository, &folder.join(name)).is_some_and(|it| it != Tracking::Untracked);
        folder == repository.root
            || world.list(folder).iter().any(|(name, kind)| *kind == FileKind::Folder || is_tracked(name.as_ref()))
    }
}

/// The entries of a folder, in a walk from `root`, that may be or hold something that git does not have.
pub(crate) fn outside_git(world: &dyn History, root: &Path, folder: &Path) -> Vec<(OsString, FileKind)> {
    world.list_outside_git(root, folder).unwrap_or_else(|| world.list(folder))
}

/// The changed files that git would put back, each with the contents that it would get.
pub(crate) fn discarded(
    world: &dyn History,
    repository: &Repository,
    paths: &[Target],
    staged: bool,
) -> Option<Vec<(PathBuf, Option<ContentId>)>> {
    let mut changed = if staged { world.staged(repository)? } else { Vec::new() };
    let roots: Vec<&Path> =
        if paths.is_empty() { vec![&repository.root] } else { paths.iter().filter_map(Target::anchor).collect() };
    let staged_count = changed.len();
    for (file, indexed) in
        roots.iter().map(|root| world.modified(repository, root)).collect::<Option<Vec<_>>>()?.concat()
    {
        if changed[..staged_count].iter().all(|(known, _)| *known != file) {
            changed.push((file, Some(indexed)));
        }
    }
    changed.retain(|(file, _)| covers(paths, file));
    Some(changed)
}

/// The files and folders that `change` would remove, if it is a `git clean`.
pub(crate) fn cleaned(
    scene: &Scene,
    repository: &Repository,
    change: &GitChange,
    untracked_saved: bool,
) -> Option<Vec<PathBuf>> {
    let GitChange::Clean { paths, ignored, folders, excluded } = change else { return None };
    let world = scene.case.world;
    let mut doomed =
        if *ignored == Ignored::Only || untracked_saved { Vec::new() } else { world.untracked(repository, false)? };
    // Without `-d`, git stays out of folders that hold nothing tracked.
    doomed.retain(|file| *folders || file.parent().is_some_and(|folder| scene.holds_tracked(repository, folder)));
    doomed.extend(if *ignored == Ignored::Kept { Vec::new() } else { world.untracked(repository, true)? });
    let is_excluded = |file: &Path| {
        let inside = scene.inside(file);
        let matches = |pattern: &str| {
            inside.iter().any(|name| wildcard::matches(pattern, &name.to_string_lossy())) || inside.starts_with(pattern)
        };
        excluded.iter().any(|pattern| matches(pattern.trim_matches('/')))
    };
    doomed.retain(|path| covers(paths, path) && !is_excluded(path));
    Some(doomed)
}

/// Whether git's pathspecs take in a file. None at all take in everything.
pub(crate) fn covers(pathspecs: &[Target], file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let takes_in = |target: &Target| {
        let patterns = if let Target::Selected(selection) = target { selection.name_patterns() } else { Vec::new() };
        target.anchor().is_none_or(|root| file.starts_with(root))
            && patterns.iter().all(|pattern| pattern.contains('/') || wildcard::matches(pattern, &name))
    };
    pathspecs.is_empty() || pathspecs.iter().any(takes_in)
}
