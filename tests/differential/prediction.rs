//! A command's effects, as the files that it may change.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use autogate::Call;
use autogate_effects::{GitChange, Kind, Setting, Target, World, Writing, analyse};

use crate::tree::Tree;

/// The paths at or under which a call may change what is there, and those where it may add files.
#[derive(Default)]
pub struct Prediction {
    changed: BTreeSet<PathBuf>,
    changed_within: BTreeSet<PathBuf>,
    added_within: BTreeSet<PathBuf>,
}

impl Prediction {
    /// `None` if the call is marked unknown.
    pub fn of(command: &str, tree: &Tree) -> Option<Prediction> {
        let world = tree.environment.machine();
        let setting = Setting { world: &world, project: &tree.project, cwd: &tree.project, remembered: &[] };
        let mut all = Prediction::default();
        for effect in &analyse(&Call::shell(command), &setting).effects {
            match &effect.kind {
                Kind::Unknown(_) => return None,
                Kind::Write { target, how, .. } => {
                    all.added_within.insert(target.anchor()?.into());
                    let paths = paths(target, &world)?;
                    all.added_within.extend(paths.clone());
                    all.changed.extend(paths.into_iter().filter(|_| *how != Writing::Create));
                }
                Kind::Delete { target, recursive: false } | Kind::Access { target, recursive: false } => {
                    all.changed.extend(paths(target, &world)?);
                }
                Kind::Delete { target, .. } | Kind::Access { target, .. } | Kind::Move { from: target, .. } => {
                    all.changed_within.extend(paths(target, &world)?);
                }
                Kind::Git {
                    change: GitChange::Discard { paths: targets, .. } | GitChange::Clean { paths: targets, .. },
                    ..
                } if !targets.is_empty() => {
                    for target in targets {
                        all.changed_within.extend(paths(target, &world)?);
                    }
                }
                Kind::Git { change: GitChange::Discard { .. } | GitChange::Stash(_), .. } => {
                    all.changed_within.insert(tree.project.clone());
                }
                _ => {}
            }
        }
        Some(all)
    }

    pub fn covers(&self, path: &Path, is_new: bool) -> bool {
        let within = |folders: &BTreeSet<PathBuf>| path.ancestors().any(|folder| folders.contains(folder));
        self.changed.contains(path) || within(&self.changed_within) || is_new && within(&self.added_within)
    }
}

fn paths(target: &Target, world: &dyn World) -> Option<Vec<PathBuf>> {
    let Target::Selected(selection) = target else { return Some(vec![target.path()?.into()]) };
    let mut found = Vec::new();
    let _ = selection.walk::<()>(world, &|_| false, &mut |path, _| {
        found.push(path.into());
        ControlFlow::Continue(())
    });
    Some(found)
}
