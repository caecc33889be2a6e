//! Asks that wait for the console.
//!
//! Both sides show that they are alive by holding a lock, which a crash lets go of. A question is a file that the
//! console answers by renaming it and the hook withdraws by removing it, so only one of the two can succeed.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::folder::{QUESTIONS, open_private};
use crate::{Entry, Store};

const CONSOLE_LOCK: &str = "console.lock";
const WAITING: &str = "json";
const POLL: Duration = Duration::from_millis(25);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub entry: Entry,
    /// When the hook stops waiting.
    pub until: SystemTime,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Yes,
    No,
}

impl Reply {
    fn extension(self) -> &'static str {
        match self {
            Reply::Yes => "yes",
            Reply::No => "no",
        }
    }
}

/// Hooks put their asks to the console until this is dropped.
#[derive(Debug)]
pub struct Presence {
    _lock: File,
}

impl Store {
    pub fn open_console(&self) -> io::Result<Presence> {
        let file = open_private(&self.root().join(CONSOLE_LOCK), OpenOptions::new().read(true).write(true))?;
        file.lock_shared()?;
        Ok(Presence { _lock: file })
    }

    pub fn is_console_open(&self) -> bool {
        File::open(self.root().join(CONSOLE_LOCK))
            .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Waits for the console's reply. There is none if `wait` passes or the console closes first.
    pub fn ask_console(&self, mut entry: Entry, wait: Duration) -> io::Result<Option<Reply>> {
        entry.make_storable();
        let (path, started) = (self.question_file(&entry.id), Instant::now());
        let mut file = open_private(&path, OpenOptions::new().write(true).truncate(true))?;
        file.lock()?;
        file.write_all(&serde_json::to_vec(&Question { entry, until: SystemTime::now() + wait })?)?;
        while path.exists() && started.elapsed() < wait && self.is_console_open() {
            thread::sleep(POLL);
        }
        if fs::remove_file(&path).is_ok() {
            return Ok(None);
        }
        Ok([Reply::No, Reply::Yes].into_iter().find(|it| fs::remove_file(path.with_extension(it.extension())).is_ok()))
    }

    /// The questions whose hooks still wait, the most urgent first.
    pub fn questions(&self) -> Vec<Question> {
        let files = fs::read_dir(self.root().join(QUESTIONS)).into_iter().flatten().flatten();
        let mut questions: Vec<_> = files.filter_map(|file| waiting(&file.path())).collect();
        questions.sort_by_key(|question| question.until);
        questions
    }

    /// Fails with [`io::ErrorKind::NotFound`] if the hook has stopped waiting.
    pub fn reply(&self, question: &Question, reply: Reply) -> io::Result<()> {
        let path = self.question_file(&question.entry.id);
        fs::rename(&path, path.with_extension(reply.extension()))
    }

    fn question_file(&self, id: &str) -> PathBuf {
        self.root().join(QUESTIONS).join(id).with_extension(WAITING)
    }
}

fn waiting(path: &Path) -> Option<Question> {
    let file = File::open(path).ok().filter(|_| path.extension().is_some_and(|it| it == WAITING))?;
    let question: Question = serde_json::from_reader(io::BufReader::new(&file)).ok()?;
    let is_own = path.file_stem().is_some_and(|stem| *stem == *question.entry.id);
    (is_own && matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))).then_some(question)
}
