//! A machine that exists only in memory, so that fuzzing runs nothing and touches nothing.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use autogate_effects::{
    Analysis, FileKind, Program, Repository, Setting, Stat, Unreadable, World, analyse, command_of, normalize,
};
use autogate_hosts::Surroundings;
use autogate_protocol::Call;

pub const HOME: &str = "/home/dev";
pub const PROJECT: &str = "/home/dev/project";
/// Stands in for the clock, so that a finding can be repeated.
const LOOKS_AT_THE_CLOCK: usize = 100;

pub struct Memory<'a> {
    /// Each file's text. A folder has none.
    entries: BTreeMap<PathBuf, Option<&'a str>>,
    looks: Cell<usize>,
}

impl<'a> Memory<'a> {
    /// A small project, with these files added.
    pub fn with(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let usual = [("README.md", "# Shop\n"), ("src/app.py", "x = 1\n"), (".env", "KEY=a\n"), ("../.ssh/id_rsa", "")];
        let mut entries = BTreeMap::new();
        for (name, text) in usual.into_iter().chain(files) {
            let path = normalize(&Path::new(PROJECT).join(name));
            entries.extend(path.ancestors().map(|folder| (folder.into(), None)));
            entries.insert(path, Some(text));
        }
        Memory { entries, looks: Cell::new(0) }
    }

    /// Works out a call's effects, whose spans must be ones that its command can be cut at.
    pub fn analyse(&self, call: &Call) -> Analysis {
        let project = Path::new(PROJECT);
        let analysis = analyse(call, &Setting { world: self, project, cwd: project, remembered: &[] });
        let command = command_of(call).unwrap_or_default();
        for effect in &analysis.effects {
            assert!(command.get(effect.span.clone()).is_some(), "{effect:?} lies outside {command:?}");
        }
        analysis
    }
}

fn kind_of(text: Option<&str>) -> FileKind {
    if text.is_some() { FileKind::File } else { FileKind::Folder }
}

impl World for Memory<'_> {
    fn home(&self) -> &Path {
        Path::new(HOME)
    }

    fn var(&self, name: &str) -> Option<&str> {
        (name == "HOME").then_some(HOME)
    }

    fn var_names(&self) -> Vec<&str> {
        vec!["HOME"]
    }

    fn stat(&self, path: &Path) -> Option<Stat> {
        let text = *self.entries.get(path)?;
        Some(Stat { kind: kind_of(text), size: text.map_or(0, str::len) as u64, modified: UNIX_EPOCH, created: None })
    }

    fn real(&self, path: &Path) -> PathBuf {
        normalize(path)
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, FileKind)> {
        let inside = self.entries.iter().filter(|(path, _)| path.parent() == Some(folder));
        inside.filter_map(|(path, text)| Some((path.file_name()?.into(), kind_of(*text)))).collect()
    }

    fn text(&self, file: &Path) -> Result<String, Unreadable> {
        self.entries.get(file).copied().flatten().map(String::from).ok_or(Unreadable::Missing)
    }

    fn repository(&self, path: &Path) -> Option<Rc<Repository>> {
        let git = Path::new(PROJECT).join(".git");
        path.starts_with(PROJECT).then(|| {
            Rc::new(Repository {
                root: PROJECT.into(),
                git_dir: git.clone(),
                common_dir: git,
                branch: Some("main".into()),
                config: vec![("remote.origin.url".into(), "https://example.com/shop.git".into())],
            })
        })
    }

    fn described_program(&self, _: &str) -> Option<Result<Program, String>> {
        None
    }

    fn out_of_time(&self) -> bool {
        self.looks.replace(self.looks.get() + 1) > LOOKS_AT_THE_CLOCK
    }
}

/// A process with no variables.
pub struct Bare;

impl Surroundings for Bare {
    fn var(&self, _: &str) -> Option<&str> {
        None
    }

    fn claude_dir(&self) -> PathBuf {
        "/nonexistent".into()
    }
}
