//! Letting one stopped call through, once.

use std::fs::{self, OpenOptions};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::{error, fmt, io};

use autogate_protocol::Call;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::folder::{APPROVALS, open_private};
use crate::{Entry, Store};

/// Fields of a shell call that an agent rewords on a retry, and that change nothing it does.
const INCIDENTAL_FIELDS: [&str; 2] = ["description", "timeout"];

/// Why an id could not be approved.
#[derive(Debug)]
pub enum ApproveError {
    Unknown(String),
    NotStopped(String),
    Unliftable(String),
    Io(io::Error),
}

impl fmt::Display for ApproveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ApproveError::Unknown(id) => write!(f, "no verdict has the id {id:?}; `autogate log --denied` lists them"),
            ApproveError::NotStopped(id) => write!(f, "call {id} was not stopped, so there is nothing to approve"),
            ApproveError::Unliftable(id) => {
                write!(f, "no approval lifts what stopped call {id}; `autogate log` says why")
            }
            ApproveError::Io(error) => write!(f, "cannot record the approval: {error}"),
        }
    }
}

impl error::Error for ApproveError {}

/// Stands for exactly this call in this folder.
pub fn fingerprint(cwd: &Path, call: &Call) -> String {
    let mut input = call.input.clone();
    if call.tool == "Bash" {
        input.retain(|field, _| !INCIDENTAL_FIELDS.contains(&field.as_str()));
    }
    let mut input = Value::Object(input);
    input.sort_all_objects();
    digest(&[cwd.as_os_str().as_encoded_bytes(), call.tool.as_bytes(), input.to_string().as_bytes()])
}

impl Store {
    /// Approves the stopped call with this journal id, for its own session, and returns its entry.
    pub fn approve(&self, id: &str) -> Result<Entry, ApproveError> {
        let (wanted, mut found) = (id.trim().to_ascii_lowercase(), None);
        let journal = self.journal().reader().map_err(ApproveError::Io)?.mentioning(&wanted);
        let search = journal.newest_first(u64::MAX, |entry| {
            found = (*entry.id == wanted).then(|| entry.owned());
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        search.map_err(ApproveError::Io)?;
        let entry = found.ok_or_else(|| ApproveError::Unknown(id.into()))?;
        self.approve_entry(&entry)?;
        Ok(entry)
    }

    /// As [`Store::approve`], for an entry that is at hand.
    pub fn approve_entry(&self, entry: &Entry) -> Result<(), ApproveError> {
        let fingerprint = entry.fingerprint.as_ref().filter(|_| !entry.observed);
        let fingerprint = fingerprint.ok_or_else(|| ApproveError::NotStopped(entry.id.clone()))?;
        if !entry.is_approvable() {
            return Err(ApproveError::Unliftable(entry.id.clone()));
        }
        let marker = self.marker(&entry.session, fingerprint);
        open_private(&marker, OpenOptions::new().write(true).truncate(true)).map(drop).map_err(ApproveError::Io)
    }

    /// Whether a retry of this call would find an approval.
    pub fn has_approval(&self, entry: &Entry) -> bool {
        entry.fingerprint.as_ref().is_some_and(|fingerprint| self.marker(&entry.session, fingerprint).exists())
    }

    /// Uses up the approval of this call, if there is one. Of parallel hooks, only one can remove the marker.
    pub fn spend_approval(&self, session: &str, fingerprint: &str) -> bool {
        fs::remove_file(self.marker(session, fingerprint)).is_ok()
    }

    fn marker(&self, session: &str, fingerprint: &str) -> PathBuf {
        self.root().join(APPROVALS).join(digest(&[session.as_bytes(), fingerprint.as_bytes()]))
    }
}

pub(crate) fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:.32x}", hasher.finalize())
}
