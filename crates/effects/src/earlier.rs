//! What the call's earlier steps may have changed. Any of them can fail or be skipped, so a later step that depends on
//! one is followed both ways.

use std::path::{Path, PathBuf};

use autogate_languages::Writing;

use crate::effect::Kind;
use crate::reader::Reader;
use crate::target::{Selection, Target, normalize};
use crate::value::{Source, Value};
use crate::world::FileKind;

/// After this many removals by search, any path may be gone.
const MAX_REMOVED_SELECTIONS: usize = 32;
/// Among more matches than this, losing some matters only if one or none is left.
const FEW_MATCHES: usize = 16;

impl Reader<'_> {
    pub(crate) fn note_removal(&mut self, target: &Target) {
        match target {
            Target::Path(located) => drop(self.removed.insert(located.real.clone())),
            Target::Selected(selection) if self.removed_selections.last() != Some(selection) => {
                self.removed_selections.push(selection.clone())
            }
            _ => {}
        }
    }

    fn has_removed(&self) -> bool {
        !self.removed.is_empty() || !self.removed_selections.is_empty()
    }

    pub(crate) fn was_removed(&self, path: &Path) -> bool {
        self.removed_selections.len() > MAX_REMOVED_SELECTIONS
            || path.ancestors().any(|path| {
                self.removed.contains(path) || self.removed_selections.iter().any(|it| it.may_select(self.world, path))
            })
    }

    /// Whether this call may have taken the path away.
    pub(crate) fn may_be_gone(&self, path: &Path) -> bool {
        self.has_removed() && (self.was_removed(path) || self.was_removed(&self.real(path)))
    }

    /// A pattern's matches without those that may be gone, in the possibility that they are.
    pub(crate) fn surviving(&mut self, pattern: &str, matches: &[Value]) -> Option<Vec<Value>> {
        if !self.has_removed() || !matches.iter().all(Value::is_known) {
            return None;
        }
        let mut left = Vec::new();
        for word in matches {
            if !self.target(word, false).path().is_some_and(|path| self.was_removed(path)) {
                left.push(word.clone());
            }
            if left.len() > 1 && matches.len() > FEW_MATCHES {
                return None;
            }
        }
        // This possibility comes first, before the statement's own removals are noted.
        (left.len() < matches.len() && self.fork.choose(&format!("<{pattern}>"), 2) == Some(0)).then_some(left)
    }

    /// Where a path leads: through the call's own links, or to the file that is reached if they were not made.
    pub(crate) fn reached(&mut self, path: &Path) -> Option<PathBuf> {
        let real = self.real(path);
        if let Some(direct) = self.past_removed_link(path, &real)
            && self.fork.choose("<removed link>", 2)? == 0
        {
            return Some(direct);
        }
        if self.links.is_empty() {
            return Some(real);
        }
        let unlinked = self.world.real(path);
        // A name that is not there yet can still be made behind a link that was.
        if unlinked == real || unlinked == normalize(path) && self.world.stat(&unlinked).is_none() {
            return Some(real);
        }
        Some(if self.fork.choose("<links>", 2)? == 0 { real } else { unlinked })
    }

    /// Where a path leads once a symlink along it, which this call may have removed, is gone.
    fn past_removed_link(&self, path: &Path, real: &Path) -> Option<PathBuf> {
        (self.has_removed() && real != path).then_some(())?;
        path.ancestors().find_map(|start| {
            let place = self.real(start.parent()?).join(start.file_name()?);
            let is_gone = self.world.stat(&place)?.kind == FileKind::Link && self.was_removed(&place);
            Some(normalize(&place.join(path.strip_prefix(start).ok().filter(|_| is_gone)?)))
        })
    }

    /// A walk does not see the call's own links, so each one that it would select is a possibility of its own.
    pub(crate) fn made_link_in(&mut self, selection: &Selection) -> Option<Value> {
        self.afford(self.links.len() / 16);
        let links: Vec<_> = self.links.keys().filter(|link| selection.may_select(self.world, link)).collect();
        match self.fork.choose("<selected link>", links.len() + 1) {
            Some(index) => Some(Value::known(links[index.checked_sub(1)?].to_string_lossy())),
            None => Some(Value::unknown()),
        }
    }

    /// Runs `work`, which the steps after it cannot count on if it is `optional`.
    pub(crate) fn perhaps<T>(&mut self, optional: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let (first, exited) = (self.analysis.effects.len(), self.shell.exits_on_error);
        let result = work(self);
        if optional {
            self.shell.exits_on_error &= exited;
            self.note_optional_since(first);
        }
        result
    }

    pub(crate) fn note_optional_since(&mut self, first: usize) {
        if !self.written.is_empty() && first < self.analysis.effects.len() {
            self.optional.push(first..self.analysis.effects.len());
        }
    }

    /// Whether a file is there only if a step that may have been skipped made it.
    pub(crate) fn may_be_missing(&mut self, file: &Value) -> bool {
        let target = self.target(file, true);
        target.path().is_some_and(|path| self.contents_if_skipped(path).is_some() && self.world.stat(path).is_none())
    }

    /// Whether a folder is there only if steps that may have been skipped made it.
    pub(crate) fn may_be_unmade(&mut self, folder: &Path) -> bool {
        // In `[ -d x ] || mkdir x`, the step is skipped only if the folder is there.
        if self.optional.is_empty() || self.has_tested_for_folder || self.world.stat(folder).is_some() {
            return false;
        }
        self.afford(self.analysis.effects.len() / 256);
        let makes = |kind: &Kind| matches!(kind, Kind::Write { target, .. } if target.path() == Some(folder));
        let mut makers = self.analysis.effects.iter().enumerate().filter(|(_, effect)| makes(&effect.kind)).peekable();
        makers.peek().is_some() && makers.all(|(index, _)| self.optional.iter().any(|steps| steps.contains(&index)))
    }

    /// What a file holds if the step that last replaced it was skipped. `None` if that step was sure to run.
    pub(crate) fn contents_if_skipped(&mut self, path: &Path) -> Option<Value> {
        if self.optional.is_empty() || !self.written.contains_key(path) {
            return None;
        }
        self.afford(self.analysis.effects.len() / 256);
        let mut replacements = self.analysis.effects.iter().enumerate().rev().filter_map(|(index, effect)| {
            let Kind::Write { target, how: Writing::Overwrite, content, .. } = &effect.kind else { return None };
            (target.path() == Some(path)).then_some((index, content))
        });
        let (last, _) = replacements.next()?;
        self.optional.iter().any(|steps| steps.contains(&last)).then(|| {
            replacements.next().map_or_else(|| Value::exactly(Source::File(path.into())), |(_, text)| text.clone())
        })
    }
}
