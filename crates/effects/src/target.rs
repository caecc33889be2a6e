//! The files that an effect lands on.

use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use crate::value::Value;
use crate::wildcard;
use crate::world::{FileKind, World};

/// One file or folder, many, or some that cannot be known.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    Path(Located),
    /// Left as a description, because few hazards need the walk.
    Selected(Rc<Selection>),
    /// The word, made absolute if its start is known.
    Unknown(Value),
}

/// An absolute path.
#[derive(Debug, Clone, PartialEq)]
pub struct Located {
    /// With `.` and `..` folded and nothing else changed.
    pub written: PathBuf,
    /// What the call really reaches, through symlinks.
    pub real: PathBuf,
    /// The wildcard pattern that it came from.
    pub pattern: Option<String>,
}

impl Target {
    /// The real path, if it is a single known one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Target::Path(located) => Some(&located.real),
            _ => None,
        }
    }

    /// The deepest path that is known to be the target or to hold it.
    pub fn anchor(&self) -> Option<&Path> {
        match self {
            Target::Path(located) => Some(&located.real),
            Target::Selected(selection) => Some(&selection.root),
            Target::Unknown(value) => {
                let known = value.text.split(crate::HOLE).next()?;
                known.starts_with('/').then(|| Path::new(&known[..known.rfind('/').unwrap_or(0).max(1)]))
            }
        }
    }
}

/// The entries at or under a folder that pass a test, as `find` selects them.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    pub root: PathBuf,
    /// The root as the command spelled it, which `-path` tests see.
    pub(crate) spelled: String,
    pub(crate) min_depth: usize,
    pub(crate) max_depth: usize,
    pub(crate) test: Test,
    /// A selected symlink stands for what it leads to.
    pub(crate) through_links: bool,
}

/// A `find` expression.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Test {
    Always,
    /// Depends on something that is not modelled, such as age or contents.
    Maybe,
    /// The action whose targets are wanted.
    Chosen,
    Prune,
    Empty,
    Name {
        pattern: String,
        any_case: bool,
    },
    Path(String),
    /// The file holds this literal text.
    Contains(String),
    Kind(FileKind),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

struct Entry<'a> {
    world: &'a dyn World,
    path: &'a Path,
    spelled: &'a str,
    kind: FileKind,
    chosen: bool,
    pruned: bool,
}

impl Test {
    /// `None` is "perhaps". `surely` says that this test is certain to be reached.
    fn run(&self, entry: &mut Entry, surely: bool) -> Option<bool> {
        match self {
            Test::Always => Some(true),
            Test::Maybe => None,
            Test::Chosen => {
                entry.chosen = true;
                Some(true)
            }
            Test::Prune => {
                entry.pruned |= surely;
                Some(true)
            }
            Test::Empty if entry.kind == FileKind::Folder => Some(entry.world.list(entry.path).is_empty()),
            Test::Empty => Some(entry.world.stat(entry.path).is_some_and(|stat| stat.size == 0)),
            Test::Name { pattern, any_case } => {
                let name = entry.spelled.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
                Some(wildcard::matches(pattern, &if *any_case { name.to_lowercase() } else { name.into() }))
            }
            Test::Path(pattern) => Some(wildcard::matches(pattern, entry.spelled)),
            Test::Contains(text) => Some(entry.world.text(entry.path).ok()?.contains(text)),
            Test::Kind(kind) => Some(entry.kind == *kind),
            Test::Not(test) => test.run(entry, surely).map(|passed| !passed),
            Test::All(tests) => Test::run_until(false, tests, entry, surely),
            Test::Any(tests) => Test::run_until(true, tests, entry, surely),
        }
    }

    fn run_until(decisive: bool, tests: &[Test], entry: &mut Entry, surely: bool) -> Option<bool> {
        let mut certain = true;
        for test in tests {
            match test.run(entry, surely && certain) {
                Some(result) if result == decisive => return Some(decisive),
                Some(_) => {}
                None => certain = false,
            }
        }
        certain.then_some(!decisive)
    }

    fn name_patterns<'a>(&'a self, found: &mut Vec<&'a str>) {
        match self {
            Test::Name { pattern, .. } | Test::Path(pattern) => found.push(pattern),
            Test::All(tests) if tests.contains(&Test::Prune) => {}
            // What comes after the action does not narrow it.
            Test::All(tests) => {
                tests.iter().take_while(|test| **test != Test::Chosen).for_each(|test| test.name_patterns(found))
            }
            Test::Any(tests) => tests.iter().for_each(|test| test.name_patterns(found)),
            _ => {}
        }
    }
}

impl Selection {
    /// Everything in a folder, or the file itself.
    pub fn tree(root: &Path) -> Self {
        Selection::filtered(root, Test::Always)
    }

    pub(crate) fn filtered(root: &Path, test: Test) -> Self {
        Selection {
            root: root.into(),
            spelled: root.to_string_lossy().into(),
            min_depth: 0,
            max_depth: usize::MAX,
            test: Test::All(vec![test, Test::Chosen]),
            through_links: false,
        }
    }

    /// The name patterns that narrow it. With none it takes whatever is there.
    pub fn name_patterns(&self) -> Vec<&str> {
        let mut found = Vec::new();
        self.test.name_patterns(&mut found);
        found.retain(|pattern| *pattern != "*");
        found
    }

    /// The names and the texts that it looks for.
    pub fn sought(&self) -> Vec<&str> {
        let (mut found, mut pending) = (self.name_patterns(), vec![&self.test]);
        while let Some(test) = pending.pop() {
            match test {
                Test::Contains(text) => found.push(text),
                Test::All(tests) | Test::Any(tests) => pending.extend(tests),
                _ => {}
            }
        }
        found
    }

    /// Whether an entry may be selected, if the walk reaches it.
    pub(crate) fn may_select(&self, world: &dyn World, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.root) else { return false };
        if !(self.min_depth..=self.max_depth).contains(&inside.components().count()) {
            return false;
        }
        let spelled = format!("{}/{}", self.spelled.trim_end_matches('/'), inside.display());
        let kind = world.stat(path).map_or(FileKind::File, |stat| stat.kind);
        let mut entry = Entry { world, path, spelled: &spelled, kind, chosen: false, pruned: false };
        self.test.run(&mut entry, true);
        entry.chosen
    }

    /// Calls `visit` on each entry that may be selected, until it breaks. `skip` keeps the walk out of a folder.
    pub fn walk<B>(
        &self,
        world: &dyn World,
        skip: &dyn Fn(&Path) -> bool,
        visit: &mut dyn FnMut(&Path, FileKind) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.walk_listed(world, &|folder| if skip(folder) { Vec::new() } else { world.list(folder) }, visit)
    }

    /// As [`Selection::walk`], through only those entries of a folder that `list` gives.
    pub fn walk_listed<B>(
        &self,
        world: &dyn World,
        list: &dyn Fn(&Path) -> Vec<(std::ffi::OsString, FileKind)>,
        visit: &mut dyn FnMut(&Path, FileKind) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let root = world.stat(&self.root).map(|stat| (self.root.clone(), self.spelled.clone(), stat.kind, 0));
        let (mut pending, mut has_seen_objects) = (Vec::from_iter(root), false);
        let patterns = self.name_patterns();
        let is_for_words = !patterns.is_empty() && !patterns.into_iter().any(may_match_an_id);
        while let Some((path, spelled, kind, depth)) = pending.pop() {
            let mut entry = Entry { world, path: &path, spelled: &spelled, kind, chosen: false, pruned: false };
            if depth >= self.min_depth {
                self.test.run(&mut entry, true);
            }
            if entry.chosen && self.through_links && kind == FileKind::Link {
                let real = world.real(&path);
                visit(&real, world.stat(&real).map_or(kind, |stat| stat.kind))?;
            } else if entry.chosen {
                visit(&path, kind)?;
            }
            if kind == FileKind::Folder && !entry.pruned && depth < self.max_depth {
                // Git's loose objects are all alike to such a search, so one folder of them stands for the rest.
                if is_for_words && holds_loose_objects(&path) && std::mem::replace(&mut has_seen_objects, true) {
                    continue;
                }
                let parent = spelled.trim_end_matches('/');
                pending.extend(list(&path).into_iter().map(|(name, kind)| {
                    (path.join(&name), format!("{parent}/{}", name.to_string_lossy()), kind, depth + 1)
                }));
            }
        }
        ControlFlow::Continue(())
    }
}

fn holds_loose_objects(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.len() == 2)
        && folder.parent().is_some_and(|it| it.ends_with(".git/objects"))
}

fn may_match_an_id(pattern: &str) -> bool {
    pattern.contains(['[', '/']) || pattern.chars().all(|c| c.is_ascii_hexdigit() || "*?".contains(c))
}

/// Folds `.` and `..` without asking the filesystem.
pub fn normalize(path: &Path) -> PathBuf {
    let mut folded = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(folded.pop()),
            other => folded.push(other),
        }
    }
    folded
}
