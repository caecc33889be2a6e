//! From words to the paths that they name.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::effect::Place;
use crate::reader::Reader;
use crate::shell::FOLDER;
use crate::target::{Located, Selection, Target, Test, normalize};
use crate::value::{HOLE, Source, Value};
use crate::wildcard;
use crate::world::FileKind;

/// Past this many matches, a pattern is kept as a description.
const MAX_MATCHES: usize = 2000;
/// How long a chain of the call's own symlinks is followed.
const MAX_MADE_LINKS: usize = 8;
/// More than the kernel takes in one path. Each folder above a path is looked up, so the cost is their square.
const MAX_PATH_PARTS: usize = 2048;

impl Reader<'_> {
    pub(crate) fn absolute(&mut self, word: &Value) -> Value {
        if word.text.starts_with(['/', HOLE]) {
            return word.clone();
        }
        let mut path = self.variable(FOLDER);
        path.text.push('/');
        path.push(word);
        path
    }

    /// Changes the working folder.
    pub(crate) fn enter(&mut self, folder: &Value) {
        let mut folder = self.absolute(folder);
        if folder.is_known() {
            folder = Value::known(normalize(Path::new(&folder.text)).to_string_lossy());
        }
        self.shell.variables.set(FOLDER, folder);
    }

    /// `follow` says whether a final symlink is followed, as it is by everything but removing and renaming.
    pub(crate) fn target(&mut self, word: &Value, follow: bool) -> Target {
        if word.listings().next().is_some() && word.text.trim_end_matches('/').chars().eq([HOLE]) {
            // A line of several searches' output may come from any of them.
            let chosen = self.fork.choose("<listing>", word.listings().count() + usize::from(word.lists_more()));
            let Some(selection) = chosen.and_then(|index| word.listings().nth(index)) else {
                return Target::Unknown(word.reshaped());
            };
            if self.has_moved_since(selection) {
                return Target::Unknown(word.reshaped());
            }
            if let Some(link) = follow.then(|| self.made_link_in(selection)).flatten() {
                return self.target(&link, true);
            }
            return Target::Selected(Rc::new(Selection { through_links: follow, ..Selection::clone(selection) }));
        }
        let mut path = self.absolute(word);
        if path.text.len() > MAX_PATH_PARTS && path.text.split('/').nth(MAX_PATH_PARTS).is_some() {
            self.give_up(format!("it names a path of more than {MAX_PATH_PARTS} parts"));
            return Target::Unknown(Value::unknown());
        }
        if !path.is_known() {
            return Target::Unknown(path);
        }
        let mounted = self.shell.mounts.iter().find(|(inside, _)| Path::new(&path.text).starts_with(inside));
        if let Some((inside, outside)) = mounted {
            path.text.replace_range(..inside.len(), outside);
        }
        let spelled = Path::new(&path.text);
        let written = normalize(spelled);
        let follow = follow || word.text.ends_with(['/', '.']);
        let real =
            match (spelled.parent().zip(spelled.file_name()), self.shell.place == Place::Here || mounted.is_some()) {
                (_, false) => Some(written.clone()),
                (Some((parent, name)), true) if !follow => self.reached(parent).map(|parent| parent.join(name)),
                (_, true) => self.reached(spelled),
            };
        let Some(real) = real else { return Target::Unknown(Value::derived([word])) };
        Target::Path(Located { written, real, pattern: word.pattern().map(String::from) })
    }

    /// Whether the relative names that a search printed mean something else in the present folder.
    fn has_moved_since(&mut self, search: &Selection) -> bool {
        let start = self.absolute(&search.spelled.as_str().into());
        let start = Path::new(&start.text);
        let is_here = self.shell.place == Place::Here && !search.spelled.is_empty();
        is_here && normalize(start) != search.root && self.real(start) != self.real(&search.root)
    }

    /// Follows the symlinks that exist, and those that this call has made, which may have replaced them.
    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        if self.links.is_empty() {
            return self.world.real(path);
        }
        let mut real = PathBuf::new();
        for part in path.components() {
            real.push(part);
            if self.made_link(&real).is_none() {
                real = self.world.real(&real);
            }
            for _ in 0..MAX_MADE_LINKS {
                let Some(next) = self.made_link(&real) else { break };
                real = self.world.real(&next);
            }
        }
        real
    }

    fn made_link(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find_map(|link| Some(self.links.get(link)?.join(path.strip_prefix(link).ok()?)))
    }

    /// Whether a path of this machine is, or by now will be, a folder.
    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        let on_disk = || match self.world.stat(path).map(|stat| stat.kind) {
            Some(FileKind::Link) if self.was_removed(path) => None,
            Some(FileKind::Link) => self.world.stat(&self.world.real(path)).map(|stat| stat.kind),
            kind => kind,
        };
        self.written.get(path).is_some_and(|content| content.text.ends_with('/')) || on_disk() == Some(FileKind::Folder)
    }

    pub(crate) fn names_folder(&mut self, word: &Value) -> bool {
        let target = self.target(word, true);
        let Some(folder) = target.path().filter(|path| self.is_folder(path)) else { return false };
        // A link whose folder has gone is a name like any other.
        !(self.was_removed(folder) && self.names_link(word) && self.fork.choose("<dangling link>", 2) == Some(1))
    }

    pub(crate) fn names_link(&mut self, word: &Value) -> bool {
        self.target(word, false).path() != self.target(word, true).path()
    }

    /// The words that a wildcard pattern becomes. With no match it stays as it is.
    pub(crate) fn matching(&mut self, pattern: &str, word: &Value) -> Vec<Value> {
        let folder = if pattern.starts_with('/') { Value::default() } else { self.variable(FOLDER) };
        let base = format!("{}/", folder.text);
        let absolute = normalize(Path::new(&format!("{base}{pattern}"))).to_string_lossy().into_owned();
        // Under a container's mount, it is this machine's files that match.
        let mount = self.shell.mounts.iter().find(|(inside, _)| Path::new(&absolute).starts_with(inside));
        if let Some((inside, outside)) = mount.filter(|_| self.shell.place != Place::Here && word.is_known()) {
            let outer = format!("{outside}{}", &absolute[inside.len()..]);
            return self.isolated(|reader| {
                reader.shell.place = Place::Here;
                reader.matching(&outer, &word.with_text(&outer))
            });
        }
        let unmatched = word.clone().with_source(Source::Pattern(absolute.clone()));
        if !word.is_known() || !folder.is_known() || self.shell.place != Place::Here || pattern.contains("://") {
            return vec![unmatched];
        }
        let mut found = vec![String::new()];
        let mut segments = pattern.split('/').peekable();
        while let Some(segment) = segments.next() {
            let slash = if segments.peek().is_some() { "/" } else { "" };
            if segment == "**" || found.len() > MAX_MATCHES {
                return vec![self.described_by(&absolute)];
            }
            found = match wildcard::is_pattern(segment) {
                true => found.iter().flat_map(|parent| self.children(&base, parent, segment, slash)).collect(),
                false => found.iter().map(|parent| format!("{parent}{}{slash}", wildcard::unescape(segment))).collect(),
            };
        }
        if found.len() > MAX_MATCHES {
            return vec![self.described_by(&absolute)];
        }
        if !pattern.rsplit('/').next().is_some_and(wildcard::is_pattern) {
            found.retain(|path| self.world.stat(Path::new(&format!("{base}{path}"))).is_some());
        }
        found.sort_unstable();
        self.afford(found.len() / 16);
        if found.is_empty() {
            vec![unmatched]
        } else {
            found.into_iter().map(|path| unmatched.with_text(path)).collect()
        }
    }

    fn children(&self, base: &str, parent: &str, segment: &str, slash: &str) -> Vec<String> {
        let folder = self.real(Path::new(&format!("{base}{parent}")));
        let mut entries = self.world.list(&folder);
        let made = self.written_under(&folder).map(|(path, _)| path).chain(self.links.keys());
        let made = made.filter(|path| path.parent() == Some(&folder)).filter_map(|path| path.file_name());
        let made: Vec<_> = made
            .filter(|name| !entries.iter().any(|(known, _)| known == name))
            .map(|name| (name.into(), FileKind::Link))
            .collect();
        entries.extend(made);
        let wanted = |name: &str| {
            wildcard::matches(segment, name)
                && (!name.starts_with('.') || segment.starts_with('.') || self.shell.matches_hidden)
        };
        let names = entries
            .iter()
            .filter(|(_, kind)| slash.is_empty() || *kind != FileKind::File)
            .map(|(name, _)| name.to_string_lossy());
        names.filter(|name| wanted(name)).map(|name| format!("{parent}{name}{slash}")).collect()
    }

    /// One word that stands for every match of an absolute pattern.
    fn described_by(&self, pattern: &str) -> Value {
        let fixed = pattern.find(['*', '?', '[']).and_then(|at| pattern[..at].rfind('/')).unwrap_or(0);
        let (root, rest) = (Path::new(&pattern[..fixed.max(1)]), &pattern[fixed..]);
        let (root, depth) = (self.world.real(root), rest.matches('/').count());
        let mut whole = String::new();
        wildcard::push_escaped(&mut whole, root.to_string_lossy().trim_end_matches('/'));
        let name = Test::Name { pattern: rest.rsplit('/').next().unwrap_or("*").into(), any_case: false };
        let test =
            if rest.starts_with("/**/") && depth == 2 { name } else { Test::Path(whole + &rest.replace("**/", "*")) };
        let (min_depth, max_depth) = if rest.contains("**") { (1, usize::MAX) } else { (depth, depth) };
        Value::exactly(Source::Listing(Rc::new(Selection { min_depth, max_depth, ..Selection::filtered(&root, test) })))
    }
}
