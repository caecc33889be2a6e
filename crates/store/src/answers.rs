//! What the user answered when the gate asked. No host reports that, but a call that ran was approved.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use crate::Store;
use crate::approvals::digest;
use crate::folder::{APPROVALS, open_private};

/// The older file first. Each line is a journal id and `yes` or `no`.
const FILES: [&str; 2] = ["answers.1.txt", "answers.txt"];
const ROTATE_AT_BYTES: u64 = 1 << 20;

impl Store {
    /// Notes that the user is being asked about the host's call `call_id`, whose verdict has the journal id `id`.
    pub fn await_answer(&self, session: &str, call_id: &str, id: &str) -> io::Result<()> {
        let mut file = open_private(&self.question(session, call_id), OpenOptions::new().write(true).truncate(true))?;
        file.write_all(id.as_bytes())
    }

    /// Records how a call ended, if the user was asked about it.
    pub fn note_answer(&self, session: &str, call_id: &str, approved: bool) -> io::Result<()> {
        let question = self.question(session, call_id);
        let id = match fs::read_to_string(&question) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            id => id?,
        };
        fs::remove_file(question)?;
        let [older, current] = FILES.map(|name| self.root().join(name));
        let mut file = open_private(&current, OpenOptions::new().append(true))?;
        file.write_all(format!("{id} {}\n", if approved { "yes" } else { "no" }).as_bytes())?;
        if file.metadata()?.len() >= ROTATE_AT_BYTES { fs::rename(current, older) } else { Ok(()) }
    }

    /// Whether each answered ask was approved, by its journal id.
    pub fn answers(&self) -> io::Result<HashMap<String, bool>> {
        let mut answers = HashMap::new();
        for name in FILES {
            let bytes = match fs::read(self.root().join(name)) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                bytes => bytes?,
            };
            let text = String::from_utf8_lossy(&bytes);
            let lines = text.lines().filter_map(|line| line.split_once(' '));
            let whole = lines.filter(|(_, answer)| matches!(*answer, "yes" | "no"));
            answers.extend(whole.map(|(id, answer)| (id.to_owned(), answer == "yes")));
        }
        Ok(answers)
    }

    fn question(&self, session: &str, call_id: &str) -> PathBuf {
        self.root().join(APPROVALS).join(digest(&[b"asked", session.as_bytes(), call_id.as_bytes()]))
    }
}
