//! Git's references, as files and in `packed-refs`.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;

use autogate_effects::{Repository, Unreadable};

use super::objects::{Id, parse_id};
use crate::read_bytes;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Git's own limit.
const MAX_ALIASES: usize = 5;
/// Git has quicker ways through more.
const MAX_REMOTE_BRANCHES: usize = 100;
const REMOTES: &str = "refs/remotes/";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolved {
    Object(Id),
    /// Git would refuse the revision.
    Missing,
    /// Only git can tell.
    Unclear,
}

pub(super) struct References<'a> {
    repository: &'a Repository,
    packed: OnceCell<Option<String>>,
}

/// A name that can only be a reference that all work trees share, or `HEAD`.
fn is_plain(name: &str) -> bool {
    let is_plain_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
            && !part.ends_with(".lock")
            && !matches!(part, "bisect" | "rewritten" | "worktree" | "worktrees" | "main-worktree")
    };
    !name.contains("..") && name.split('/').all(is_plain_part)
}

/// Such as `4f2a9c1`, or `v1.2-3-g4f2a9c1`.
fn may_be_an_id(name: &str) -> bool {
    name.rsplit("-g").next().is_some_and(|end| end.len() >= 4 && end.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn object(hex: &str) -> Resolved {
    parse_id(hex).map_or(Resolved::Unclear, Resolved::Object)
}

impl<'a> References<'a> {
    pub fn of(repository: &'a Repository) -> Self {
        References { repository, packed: OnceCell::new() }
    }

    /// Tries the places that git tries, in its order.
    pub fn resolve(&self, revision: &str) -> Resolved {
        let is_in_files = self.repository.setting("extensions.refstorage").is_none_or(|storage| storage == "files");
        if !is_in_files || !is_plain(revision) || may_be_an_id(revision) {
            return Resolved::Unclear;
        }
        let places =
            [("", ""), ("refs/", ""), ("refs/tags/", ""), ("refs/heads/", ""), (REMOTES, ""), (REMOTES, "/HEAD")];
        let mut found = places.into_iter().map(|(start, end)| self.read(&[start, revision, end].concat(), 0));
        found.find(|found| *found != Resolved::Missing).unwrap_or(Resolved::Missing)
    }

    fn read(&self, name: &str, aliases: usize) -> Resolved {
        let folder = if name.starts_with("refs/") { &self.repository.common_dir } else { &self.repository.git_dir };
        match read_bytes(&folder.join(name), MAX_FILE_BYTES).as_deref().map(String::from_utf8_lossy) {
            Ok(text) => match text.trim_end().strip_prefix("ref: ") {
                Some(target) if is_plain(target) && aliases < MAX_ALIASES => self.read(target, aliases + 1),
                _ => object(text.trim_end()),
            },
            Err(Unreadable::Missing) => self.packed().map_or(Resolved::Unclear, |mut packed| {
                packed.find(|(_, known)| *known == name).map_or(Resolved::Missing, |(hex, _)| object(hex))
            }),
            Err(_) => Resolved::Unclear,
        }
    }

    /// Each packed reference's object and name.
    fn packed(&self) -> Option<impl Iterator<Item = (&str, &str)>> {
        let read = || match read_bytes(&self.repository.common_dir.join("packed-refs"), MAX_FILE_BYTES) {
            Err(Unreadable::Missing) => Some(String::new()),
            read => String::from_utf8(read.ok()?).ok(),
        };
        Some(self.packed.get_or_init(read).as_ref()?.lines().filter_map(|line| line.split_once(' ')))
    }

    /// What the remote-tracking branches point to.
    pub fn remote_tips(&self) -> Option<Vec<Id>> {
        let packed = self.packed()?.filter(|(_, name)| name.starts_with(REMOTES));
        let mut tips: HashMap<String, Id> =
            packed.map(|(hex, name)| Some((name.into(), parse_id(hex)?))).collect::<Option<_>>()?;
        let mut pending = vec![REMOTES.to_owned()];
        while let Some(folder) = pending.pop() {
            let entries = match fs::read_dir(self.repository.common_dir.join(&folder)) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                entries => entries.ok()?,
            };
            for entry in entries {
                let entry = entry.ok()?;
                let name = [&folder, entry.file_name().to_str()?].concat();
                if entry.file_type().ok()?.is_dir() {
                    pending.push(name + "/");
                } else if let Resolved::Object(id) = self.read(&name, 0)
                    && is_plain(&name)
                    && tips.len() < MAX_REMOTE_BRANCHES
                {
                    tips.insert(name, id);
                } else {
                    return None;
                }
            }
        }
        (tips.len() <= MAX_REMOTE_BRANCHES).then(|| tips.into_values().collect())
    }
}
