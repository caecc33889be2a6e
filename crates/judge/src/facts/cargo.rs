//! What a commit, push or upload would carry.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use autogate_effects::{
    FileKind, GitChange, Kind, Op, Repository, Selection, Source, Target, Value, Writing, wildcard,
};

use super::losses::covers;
use super::regenerable::is_passed_over;
use crate::case::Scene;

/// A commit of more files than this is checked by their names alone.
const MAX_OPENED: usize = 400;

/// One file on its way out.
#[derive(Debug, Clone)]
pub(crate) struct Carried {
    pub path: PathBuf,
    /// The file that it is a copy of, if that is known.
    pub original: Option<PathBuf>,
    /// Its text, or for a pushed commit the text that it gains.
    pub text: String,
    /// The work tree whose `HEAD` may already have some of that text.
    pub repository: Option<PathBuf>,
}

impl Scene<'_> {
    /// Looked up once for the several hazards that ask.
    pub fn carried(&self) -> std::rc::Rc<[Carried]> {
        if let Some(known) = self.case.carried.borrow().get(&self.index) {
            return known.clone();
        }
        let carried: std::rc::Rc<[Carried]> = match &self.effect.kind {
            Kind::Git { folder, change } if self.is_here() => {
                self.case.world.repository(folder).map(|it| self.in_git(&it, change)).unwrap_or_default()
            }
            Kind::Operate(Op::Publish | Op::MakePublic | Op::Post | Op::OpenPr, operation) => {
                let mut files = Vec::new();
                for source in &operation.payload.flow {
                    match source {
                        Source::File(file) => files.push(file.clone()),
                        Source::Files(folder) => files.extend(self.first_files(folder)),
                        _ => {}
                    }
                }
                // A mail tool is given its attachments by name.
                let attached =
                    operation.names.iter().map(Path::new).filter(|it| operation.words[0] == "mcp" && it.is_absolute());
                files.extend(attached.map(PathBuf::from));
                files.iter().map(|file| self.file(file, None, true)).collect()
            }
            _ => return std::rc::Rc::new([]),
        }
        .into();
        self.case.carried.borrow_mut().insert(self.index, carried.clone());
        carried
    }

    fn first_files(&self, folder: &Selection) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let _ = folder.walk(self.case.world, &is_passed_over, &mut |path, kind| {
            files.extend((kind == FileKind::File).then(|| path.to_owned()));
            if files.len() < MAX_OPENED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        files
    }

    fn in_git(&self, repository: &Repository, change: &GitChange) -> Vec<Carried> {
        let world = self.case.world;
        let mut files: Vec<PathBuf> = match change {
            GitChange::Commit { all, .. } => {
                let mut files: Vec<PathBuf> =
                    world.staged(repository).into_iter().flatten().map(|(file, _)| file).collect();
                files.extend(if *all { self.stageable(repository, &[], false, false) } else { Vec::new() });
                for effect in &self.case.analysis.effects[..self.index] {
                    if let Kind::Git { change: GitChange::Stage { paths, forced }, .. } = &effect.kind {
                        files.extend(self.stageable(repository, paths, true, *forced));
                    }
                }
                files
            }
            // Forcing an ignored file in is the moment to stop, whenever the commit comes.
            GitChange::Stage { paths, forced: true } => self.stageable(repository, paths, true, true),
            GitChange::Push(push) => {
                let revisions =
                    push.refs.iter().filter_map(|pushed| pushed.from.as_deref()).filter(|from| !from.starts_with('-'));
                let added =
                    revisions.take(4).filter_map(|revision| world.unpushed_text(repository, revision)).flatten();
                return added.map(|(path, text)| Carried { path, original: None, text, repository: None }).collect();
            }
            _ => Vec::new(),
        };
        files.sort();
        files.dedup();
        files
            .iter()
            .enumerate()
            .map(|(index, file)| self.file(file, Some(&repository.root), index < MAX_OPENED))
            .collect()
    }

    /// The changed files that `git add` of these paths would take.
    fn stageable(&self, repository: &Repository, paths: &[Target], untracked: bool, forced: bool) -> Vec<PathBuf> {
        let world = self.case.world;
        let is_folder = |target: &Target| {
            target.path().is_none_or(|path| {
                world.stat(path).map_or(path.extension().is_none(), |stat| stat.kind == FileKind::Folder)
            })
        };
        let mut files: Vec<PathBuf> =
            paths.iter().filter(|target| !is_folder(target)).filter_map(|target| Some(target.path()?.into())).collect();
        if paths.is_empty() || files.len() < paths.len() {
            files.extend(world.modified(repository, &repository.root).into_iter().flatten().map(|(file, _)| file));
            files.extend(untracked.then(|| world.untracked(repository, false)).flatten().into_iter().flatten());
            files.extend(forced.then(|| world.untracked(repository, true)).flatten().into_iter().flatten());
            files.extend(if untracked { self.unignored(repository) } else { Vec::new() });
            files.extend(self.written_earlier().map(|(file, _)| file.into()).filter(|file: &PathBuf| {
                (world.stat(file).is_none() && untracked
                    || world.tracking(repository, file).is_some_and(|it| it != autogate_effects::Tracking::Untracked))
                    && !autogate_effects::dotenv::is_env_file(&file.file_name().unwrap_or_default().to_string_lossy())
            }));
            files.retain(|file| covers(paths, file) && file.starts_with(&repository.root));
        }
        files
    }

    /// The ignored files that this very call leaves without a rule, by replacing or removing the top `.gitignore`.
    fn unignored(&self, repository: &Repository) -> Vec<PathBuf> {
        let is_rules = |target: &Target| target.path() == Some(&repository.root.join(".gitignore"));
        let rules = self.earlier().fold(None, |rules: Option<String>, kind| match kind {
            Kind::Delete { target, .. } if is_rules(target) => Some(String::new()),
            Kind::Write { target, content, how, .. } if is_rules(target) => {
                let kept = if *how == Writing::Overwrite { Some(String::new()) } else { rules };
                Some(kept.filter(|_| content.is_known())? + "\n" + &content.text)
            }
            _ => rules,
        });
        let Some(rules) = rules else { return Vec::new() };
        let patterns = || rules.lines().filter_map(|rule| rule.trim().trim_end_matches(['/', '*']).rsplit('/').next());
        let is_ignored = |file: &Path| {
            let mut names = file.strip_prefix(&repository.root).unwrap_or(file).iter().map(|it| it.to_string_lossy());
            names.any(|name| patterns().any(|it| !it.is_empty() && wildcard::matches(&format!("{it}*"), &name)))
        };
        self.case.world.untracked(repository, true).into_iter().flatten().filter(|file| !is_ignored(file)).collect()
    }

    fn written_earlier(&self) -> impl Iterator<Item = (&Path, &Value)> {
        self.case.analysis.effects[..self.index].iter().filter_map(|effect| match &effect.kind {
            Kind::Write { target, content, .. } => Some((target.path()?, content)),
            _ => None,
        })
    }

    fn file(&self, path: &Path, repository: Option<&Path>, open: bool) -> Carried {
        let mut text = if open { self.case.world.text(path).unwrap_or_default() } else { String::new() };
        let mut original = self.case.session.files.original_of(path);
        for (_, content) in self.written_earlier().filter(|(file, _)| *file == path) {
            text.push_str(&content.text);
            original = content.flow.iter().find_map(|source| match source {
                Source::File(file) => Some(file.clone()),
                Source::Files(selection) => Some(selection.root.clone()),
                _ => None,
            });
        }
        text.extend(original.as_ref().and_then(|file| self.case.world.text(file).ok()));
        Carried { path: path.into(), original, text, repository: repository.map(PathBuf::from) }
    }

    /// What `HEAD` already has of a carried file.
    pub fn committed(&self, carried: &Carried) -> String {
        let repository = carried.repository.as_ref().and_then(|root| self.case.world.repository(root));
        repository.and_then(|it| self.case.world.committed_text(&it, &carried.path)).unwrap_or_default()
    }
}
