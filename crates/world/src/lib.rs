//! Answers questions about the real filesystem and git. It only reads, and runs nothing that a repository controls.

mod git;
mod links;
mod parallel;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant, UNIX_EPOCH};

use autogate_effects::{FileKind, Program, Repository, Stat, Unreadable, World, parse_programs};
use rustix::fs::{Access, Mode, OFlags};

const MAX_TEXT_BYTES: u64 = 4 << 20;
/// Well inside the hook's deadline, so that a slow walk ends in a verdict that says why.
const TIME_FOR_FACTS: Duration = Duration::from_secs(4);

/// This machine, as one call finds it. Answers are cached, so make a new one for each call.
pub struct Machine<'a> {
    home: &'a Path,
    variables: &'a HashMap<String, String>,
    programs_folder: PathBuf,
    started: Instant,
    has_programs: OnceCell<bool>,
    links: RefCell<links::Links>,
    repositories: RefCell<HashMap<PathBuf, Option<Rc<Repository>>>>,
    indexes: RefCell<HashMap<PathBuf, Option<Rc<git::Index>>>>,
    surveys: RefCell<HashMap<PathBuf, git::Survey>>,
    strangers: RefCell<HashMap<PathBuf, Option<Vec<PathBuf>>>>,
    git_answers: RefCell<git::Answers>,
}

impl<'a> Machine<'a> {
    /// `programs_folder` holds the user's own descriptions of programs.
    pub fn new(home: &'a Path, variables: &'a HashMap<String, String>, programs_folder: PathBuf) -> Self {
        Machine {
            home,
            variables,
            programs_folder,
            started: Instant::now(),
            has_programs: OnceCell::new(),
            links: RefCell::default(),
            repositories: RefCell::default(),
            indexes: RefCell::default(),
            surveys: RefCell::default(),
            strangers: RefCell::default(),
            git_answers: RefCell::default(),
        }
    }
}

fn kind_of(kind: FileType) -> FileKind {
    match () {
        () if kind.is_file() => FileKind::File,
        () if kind.is_dir() => FileKind::Folder,
        () if kind.is_symlink() => FileKind::Link,
        () => FileKind::Special,
    }
}

/// A regular file and its size. Opening does not wait, so a FIFO cannot hang the gate.
fn open_regular(file: &Path) -> Result<(File, u64), Unreadable> {
    let opened =
        rustix::fs::open(file, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY, Mode::empty());
    let file = File::from(opened.map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => Unreadable::Missing,
        _ => Unreadable::Opaque,
    })?);
    let found = file.metadata().map_err(|_| Unreadable::Opaque)?;
    if !found.is_file() {
        return Err(if found.is_dir() { Unreadable::Missing } else { Unreadable::Opaque });
    }
    Ok((file, found.len()))
}

fn read_bytes(file: &Path, limit: u64) -> Result<Vec<u8>, Unreadable> {
    let (mut file, size) = open_regular(file)?;
    if size > limit {
        let mut start = [0; 256];
        return Err(if file.read_exact(&mut start).is_ok() && start.contains(&0) {
            Unreadable::Binary
        } else {
            Unreadable::Opaque
        });
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit).read_to_end(&mut bytes).map_err(|_| Unreadable::Opaque)?;
    Ok(bytes)
}

impl World for Machine<'_> {
    fn home(&self) -> &Path {
        self.home
    }

    fn var(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    fn var_names(&self) -> Vec<&str> {
        self.variables.keys().map(String::as_str).collect()
    }

    fn stat(&self, path: &Path) -> Option<Stat> {
        let found = fs::symlink_metadata(path).ok()?;
        Some(Stat {
            kind: kind_of(found.file_type()),
            size: found.len(),
            modified: found.modified().unwrap_or(UNIX_EPOCH),
            created: found.created().ok(),
        })
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.links.borrow_mut().real(path)
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, FileKind)> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| (entry.file_name(), entry.file_type().map_or(FileKind::Special, kind_of))).collect()
    }

    fn text(&self, file: &Path) -> Result<String, Unreadable> {
        let bytes = read_bytes(file, MAX_TEXT_BYTES)?;
        // A shell refuses a file only if its first line has a NUL.
        if bytes.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) {
            return Err(Unreadable::Binary);
        }
        Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }

    fn repository(&self, path: &Path) -> Option<Rc<Repository>> {
        let mut known = self.repositories.borrow_mut();
        let mut passed = Vec::new();
        let found = path.ancestors().find_map(|folder| {
            passed.push(folder);
            known.get(folder).cloned().or_else(|| git::open(self, folder).map(|repository| Some(Rc::new(repository))))
        });
        let found = found.flatten();
        known.extend(passed.into_iter().map(|folder| (folder.into(), found.clone())));
        found
    }

    fn described_program(&self, name: &str) -> Option<Result<Program, String>> {
        self.has_programs
            .get_or_init(|| rustix::fs::access(&self.programs_folder, Access::EXISTS).is_ok())
            .then_some(())?;
        let file = self.programs_folder.join(format!("{name}.toml"));
        let parsed = match self.text(&file) {
            Ok(text) => parse_programs(&text).map_err(|error| error.to_string()),
            Err(Unreadable::Missing) => return None,
            // Skipping it would allow what the user described as a hazard.
            Err(Unreadable::Binary | Unreadable::Opaque) => Err("it cannot be read as UTF-8 text".into()),
        };
        match parsed {
            Ok(programs) => programs
                .into_iter()
                .find(|it| it.names.split_whitespace().any(|own| own.eq_ignore_ascii_case(name)))
                .map(Ok),
            Err(error) => Some(Err(format!("{}: {error}", file.display()))),
        }
    }

    fn out_of_time(&self) -> bool {
        self.started.elapsed() > TIME_FOR_FACTS
    }
}
