//! Reading and changing files, with what the call and the session have put in them carried along.

use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use autogate_languages::Writing;

use crate::effect::{Kind, Place};
use crate::reader::Reader;
use crate::shell::descriptor_named_by;
use crate::target::{Located, Selection, Target};
use crate::value::{Source, Value};
use crate::world::FileKind;

/// A larger file is not opened just because something is added to it.
const MAX_APPENDED_TO: u64 = 64 << 10;

/// `host:port`, for the paths through which bash opens a connection.
fn socket(word: &Value) -> Option<Value> {
    let address = word.text.strip_prefix("/dev/tcp/").or(word.text.strip_prefix("/dev/udp/"))?;
    Some(word.with_text(address.replacen('/', ":", 1)))
}

fn is_own_environment(path: &str) -> bool {
    let process = path.strip_prefix("/proc/").and_then(|rest| rest.strip_suffix("/environ"));
    process.is_some_and(|process| process.ends_with("self") || process.contains(crate::HOLE))
}

impl Reader<'_> {
    pub(crate) fn list_path(&mut self, word: &Value) {
        let target = self.target(word, true);
        self.emit(Kind::List(target));
    }

    /// Emits a read, and returns the contents.
    pub(crate) fn read(&mut self, word: &Value, recursive: bool) -> Value {
        if let Some(address) = socket(word) {
            return self.request("CONNECT", &address, Value::default(), Value::default());
        }
        match word.text.as_str() {
            "/dev/null" => return Value::default(),
            "/dev/stdin" | "-" => return self.input.clone().unwrap_or_default(),
            path if let Some(number) = descriptor_named_by(path) => {
                return self
                    .read_descriptor(number)
                    .or(self.input.clone().filter(|_| number == "0"))
                    .unwrap_or_else(Value::unknown);
            }
            path if is_own_environment(path) => return Value::from_source(Source::Environment),
            _ => {}
        }
        let mut target = self.target(word, true);
        target.path().map(|path| self.parked.remove(path));
        if let Some(folder) = target.path().filter(|path| recursive && self.is_folder(path)) {
            target = Target::Selected(Rc::new(Selection::tree(folder)));
        }
        self.emit(Kind::Read(target.clone()));
        let mut contents = self.contents(&target);
        // If the step that replaced the file was skipped, it holds what it did before.
        let older = target.path().and_then(|path| {
            self.contents_if_skipped(path).filter(|older| older.is_known() || self.world.stat(path).is_some())
        });
        older.iter().for_each(|older| contents.push(&Value::derived([older])));
        contents
    }

    /// What a target holds, as far as that is known without opening it.
    pub(crate) fn contents(&self, target: &Target) -> Value {
        let (path, mut content) = match target {
            Target::Path(Located { real, .. }) => match self.written.get(real) {
                Some(content) => return content.clone(),
                None => (real, Value::exactly(Source::File(real.clone()))),
            },
            Target::Selected(selection) => (&selection.root, Value::from_source(Source::Files(selection.clone()))),
            Target::Unknown(word) => return Value::derived([word]),
        };
        let many = matches!(target, Target::Selected(_));
        let remembered =
            self.remembered.iter().filter(|(other, _)| path.starts_with(other) || many && other.starts_with(path));
        let above = path.ancestors().filter_map(|folder| self.written.get(folder));
        let below = self.written_under(path).take_while(|_| many).map(|(_, earlier)| earlier);
        let unpacked =
            self.unpacked.iter().filter(|(folder, _)| path.starts_with(folder) && self.world.stat(path).is_none());
        remembered
            .chain(unpacked)
            .map(|(_, earlier)| earlier)
            .chain(above)
            .chain(below)
            .for_each(|earlier| content.absorb(earlier));
        content
    }

    pub(crate) fn written_under<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = (&'s PathBuf, &'s Value)> {
        let later = self.written.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later.take_while(move |(path, _)| path.starts_with(folder))
    }

    /// Notes that a file is changed in place. A script is still read as it was.
    pub(crate) fn note_edit(&mut self, target: &Target) {
        if let Some(path) = target.path() {
            self.written.insert(path.into(), self.contents(target).with_source(Source::Estimate));
        }
    }

    /// What a file holds before something is added to it.
    fn appended_to(&mut self, path: &Path, target: &Target) -> Value {
        let before = self.written.remove(path).unwrap_or_else(|| self.contents(target));
        match self.world.stat(path).filter(|_| before.verbatim).map(|stat| stat.size) {
            None if before.flow == [Source::File(path.into())] && before.verbatim && self.text(path).is_none() => {
                Value::default()
            }
            Some(size) if size > MAX_APPENDED_TO => before.with_text(format!("{}\n", crate::HOLE)),
            _ => self.load(before),
        }
    }

    /// Opens the file that a value is the exact contents of.
    pub(crate) fn load(&self, value: Value) -> Value {
        if !value.verbatim || self.shell.place != Place::Here && self.shell.mounts.is_empty() && self.at.via.is_some() {
            return value;
        }
        let files: Vec<&Path> = value
            .flow
            .iter()
            .filter_map(|source| if let Source::File(file) = source { Some(&**file) } else { None })
            .collect();
        let texts: Option<Vec<String>> = files.iter().map(|file| self.text(file)).collect();
        texts.filter(|texts| !texts.is_empty()).map_or_else(|| value.clone(), |texts| value.with_text(texts.concat()))
    }

    /// A file's text. Where the file is gone, as in a replay, the session may remember what was put there.
    fn text(&self, file: &Path) -> Option<String> {
        let remembered = || self.remembered.iter().rev().find(|(path, content)| path == file && content.is_known());
        self.world.text(file).ok().or_else(|| remembered().map(|(_, content)| content.text.clone()))
    }

    pub(crate) fn was_written(&mut self, word: &Value) -> bool {
        !self.written.is_empty() && self.target(word, true).path().is_some_and(|path| self.written.contains_key(path))
    }

    pub(crate) fn write(&mut self, word: &Value, how: Writing, content: Value) {
        if let Some(address) = socket(word) {
            return drop(self.request("CONNECT", &address, Value::default(), content));
        }
        match word.text.as_str() {
            "/dev/null" | "" | "NUL" => return,
            "/dev/stdout" => return self.print(content),
            "/dev/stderr" | "/dev/tty" => return self.emit(Kind::Print(content)),
            path if descriptor_named_by(path) == Some("1") => return self.print(content),
            path if let Some(number) = descriptor_named_by(path) => return self.write_descriptor(number, content),
            _ => {}
        }
        let target = self.target(word, true);
        self.write_to(target, how, content);
    }

    pub(crate) fn write_to(&mut self, target: Target, how: Writing, content: Value) {
        if let Some(path) = target.path() {
            let mut after = match how {
                Writing::Overwrite => Value::default(),
                Writing::Append => self.appended_to(path, &target),
                _ => self.contents(&target),
            };
            after.push(&content);
            if how == Writing::Create && content.flow.is_empty() {
                // It may be a folder, and a file that was there keeps its contents.
                after.text.push('/');
            }
            // Unpacking into a folder that is already there does not make everything in it foreign.
            if how != Writing::Create || self.world.stat(path).is_none() {
                self.written.insert(path.into(), after);
            } else if !content.flow.is_empty() {
                self.unpacked.push((path.into(), Value::derived([&content])));
            }
        }
        self.emit_on_file(Kind::Write { target, how, content, replaced: None });
    }

    pub(crate) fn delete(&mut self, word: &Value, recursive: bool) {
        if !word.text.is_empty() {
            let target = self.target(word, false);
            self.note_removal(&target);
            if let Some(path) = target.path() {
                self.lose_parked(path, recursive);
            }
            self.emit_on_file(Kind::Delete { target, recursive });
        }
    }

    /// The file that this call has moved here. A folder is not one, since a later move would go into it.
    fn parked_file(&self, path: &Path) -> Option<&Path> {
        let Kind::Move { from, .. } = &self.analysis.effects[*self.parked.get(path)?].kind else { return None };
        from.path().filter(|from| self.world.stat(from).is_some_and(|stat| stat.kind == FileKind::File))
    }

    /// Moving a file and then deleting it from its new place is deleting it.
    fn lose_parked(&mut self, deleted: &Path, recursive: bool) {
        let later = self.parked.range::<Path, _>((Bound::Included(deleted), Bound::Unbounded));
        for (_, &index) in later.take_while(|(path, _)| *path == deleted || recursive && path.starts_with(deleted)) {
            let kind = &mut self.analysis.effects[index].kind;
            if let Kind::Move { from, .. } = kind {
                *kind = Kind::Delete { target: from.clone(), recursive };
            }
        }
    }

    /// In a container, a change under a mount happens on this machine.
    fn emit_on_file(&mut self, kind: Kind) {
        let (Kind::Write { target, .. } | Kind::Delete { target, .. }) = &kind else { return self.emit(kind) };
        let mounted =
            target.anchor().is_some_and(|path| self.shell.mounts.iter().any(|(_, outside)| path.starts_with(outside)));
        self.emit(kind);
        if let Some(effect) = self.analysis.effects.last_mut().filter(|_| mounted) {
            effect.place = Place::Here;
        }
    }

    /// A symlink that is moved, or copied as it is, leads on from its new place.
    pub(crate) fn carry_link(&mut self, from: &Value, to: &Value) {
        if self.names_link(from) {
            let (original, arrival) = (self.target(from, true), self.target(to, false));
            self.links
                .extend(arrival.path().zip(original.path()).map(|(link, original)| (link.into(), original.into())));
        }
    }

    /// `keeps` is for a copy or move that leaves an existing file alone.
    pub(crate) fn rename(&mut self, from: &Value, to: &Value, content: Value, keeps: bool) {
        let (source, arrival) = (self.target(from, false), self.target(to, false));
        let replaces = !keeps && (self.names_link(to) || !self.names_folder(to));
        self.carry_link(from, to);
        // One move may be followed once for each possibility, and does not replace itself.
        let is_other = |parked: &Path| source.path() != Some(parked) || self.written.contains_key(parked);
        let holds_other = |path: &&Path| self.parked_file(path).is_some_and(is_other);
        if let Some(path) = arrival.path().filter(|path| replaces && source != arrival && holds_other(path)) {
            self.lose_parked(path, false);
        }
        self.note_removal(&source);
        self.parked.extend(arrival.path().map(|path| (path.into(), self.analysis.effects.len())));
        self.emit(Kind::Move { from: source, to: arrival.clone() });
        self.write_to(arrival, if replaces { Writing::Overwrite } else { Writing::Create }, content);
    }

    /// A folder's copy replaces each file of the same name, and a mirror also deletes the rest.
    pub(crate) fn copy(&mut self, from: &Value, to: &Value, content: Value, keeps: bool, mirrors: bool) {
        let (source, arrival) = (self.target(from, true), self.target(to, true));
        let Some(existing) = arrival.path().filter(|path| self.is_folder(path)) else {
            return self.write(to, if keeps { Writing::Create } else { Writing::Overwrite }, content);
        };
        self.write(to, Writing::Create, content);
        let mut pending = Vec::from_iter((!keeps).then(PathBuf::new));
        while let Some(inside) = pending.pop().filter(|_| self.afford(1)) {
            for (name, kind) in self.world.list(&existing.join(&inside)) {
                let (inside, original) =
                    (inside.join(&name), source.path().map(|folder| folder.join(&inside).join(&name)));
                let word = Value::known(existing.join(&inside).to_string_lossy());
                match original.filter(|it| self.world.stat(it).is_some() || self.written.contains_key(it)) {
                    Some(_) if kind == FileKind::Folder => pending.push(inside),
                    Some(original) => self.write(&word, Writing::Overwrite, Value::exactly(Source::File(original))),
                    None if mirrors => self.delete(&word, true),
                    None => {}
                }
            }
        }
    }

    pub(crate) fn link(&mut self, from: &Value, to: &Value, force: bool, symbolic: bool) {
        let target = self.target(to, false);
        let original = match target.path().and_then(Path::parent) {
            Some(folder) if symbolic && from.is_known() => {
                self.target(&Value::known(folder.join(&from.text).to_string_lossy()), true)
            }
            _ => self.target(from, true),
        };
        let is_free = |link: &&Path| force || self.world.stat(link).is_none() || self.may_be_gone(link);
        let made = target.path().filter(is_free).zip(original.path());
        self.links.extend(made.map(|(link, original)| (link.into(), original.into())));
        let how = if force { Writing::Overwrite } else { Writing::Create };
        self.emit(Kind::Write { target, how, content: Value::derived([&self.contents(&original)]), replaced: None });
    }

    /// A file or folder that did not exist before, as `mktemp` gives.
    pub(crate) fn fresh_temporary(&mut self, folder: Option<&str>) -> Value {
        let path = Value::known(format!("{}/tmp.new-{}", folder.unwrap_or("/tmp"), self.written.len()));
        self.write(&path, Writing::Create, Value::default());
        path
    }
}
