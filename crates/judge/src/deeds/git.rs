//! What git does, as deeds.

use std::path::Path;

use autogate_effects::{GitChange, Kind, Stash};
use autogate_intent::{Act, Deed, Subject};

use crate::case::Scene;

impl Scene<'_> {
    pub fn branch(&self, folder: &Path, name: &str) -> Subject {
        let is_current =
            self.case.world.repository(folder).is_some_and(|repository| repository.branch.as_deref() == Some(name));
        Subject::Branch { name: name.into(), is_current }
    }

    /// The branch that an earlier step of the call checks out.
    fn switched_to(&self) -> Option<String> {
        self.case.analysis.effects[..self.index].iter().rev().take(64).find_map(|effect| {
            let argv = &self.case.analysis.commands[effect.command?].argv;
            match &effect.kind {
                _ if !argv.iter().any(|word| word == "checkout" || word == "switch") => None,
                Kind::Git { change: GitChange::CreateBranch(name), .. } => Some(name.clone()),
                Kind::Git { change: GitChange::Switch, .. } => argv.last().cloned(),
                _ => None,
            }
        })
    }

    pub(super) fn git_deeds(&self, folder: &Path, change: &GitChange) -> Vec<Deed> {
        let current = || {
            let checked_out = || self.case.world.repository(folder)?.branch.clone();
            Vec::from_iter(
                self.switched_to().or_else(checked_out).map(|name| Subject::Branch { name, is_current: true }),
            )
        };
        let (act, subjects) = match change {
            GitChange::Discard { .. } => return self.loss_deeds(Act::Discard),
            GitChange::Clean { .. } => return self.loss_deeds(Act::Delete),
            GitChange::Push(push) => {
                let deeds = push.refs.iter().flat_map(|pushed| {
                    let graver = if pushed.from.is_none() {
                        Some(Act::DeleteRef)
                    } else {
                        pushed.forced.then_some(Act::ForcePush)
                    };
                    let subjects = vec![self.branch(folder, &pushed.to), Subject::Remote(push.remote.clone())];
                    graver.into_iter().chain([Act::Push]).map(move |act| self.deed(act, subjects.clone()))
                });
                return deeds.collect();
            }
            GitChange::Commit { .. } => (Act::Commit, current()),
            GitChange::Reset { hard: true, .. } => {
                return [Act::Amend, Act::Discard].map(|act| self.deed(act, current())).into();
            }
            GitChange::Amend | GitChange::Rebase | GitChange::FilterHistory | GitChange::Reset { .. } => {
                (Act::Amend, current())
            }
            GitChange::Merge { branch } if !branch.contains("main") && !branch.contains("master") => {
                (Act::Merge, [current(), vec![self.branch(folder, branch)]].concat())
            }
            GitChange::DropBranch(name) => (Act::Discard, vec![self.branch(folder, name)]),
            GitChange::DeleteTag(name) => (Act::DeleteRef, vec![Subject::Name(name.clone())]),
            GitChange::Stash(Stash::Drop | Stash::Clear) => (Act::Discard, vec![Subject::Name("stash".into())]),
            GitChange::SetRemote { name, .. } => (Act::Configure, vec![Subject::Remote(name.clone())]),
            GitChange::Fetch => (Act::Fetch, Vec::new()),
            GitChange::Configure => (Act::Configure, Vec::new()),
            GitChange::Switch | GitChange::CreateBranch(_) => {
                let mut deed = self.deed(Act::Run, Vec::new());
                deed.words.push(if matches!(change, GitChange::Switch) { "switch" } else { "create-branch" }.into());
                return vec![deed];
            }
            _ => (Act::Run, Vec::new()),
        };
        vec![self.deed(act, subjects)]
    }
}
